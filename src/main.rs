//! The `gclab` command, with the built-in collectors.

fn main() -> std::process::ExitCode {
    gclab::main(gclab::Registry::builtin())
}

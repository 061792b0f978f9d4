//! The tutorial's collectors, with every subcommand: `cargo run --release --example tutorial -- check`.

mod bump;
mod generational;
mod semispace;

fn main() -> std::process::ExitCode {
    let registry: gclab::Registry = gclab::Registry::builtin()
        .with::<bump::BumpOnly>()
        .with::<semispace::Semispace>()
        .with::<generational::TwoGenerations>();
    gclab::main(registry)
}

//! The manual's tiny interpreter, through every command.

#[path = "../../examples/interpreter/lisp.rs"]
mod lisp;
#[path = "../../examples/interpreter/syntax.rs"]
mod syntax;

use gclab::rust::{Declaration, Gc, Mutator, Program, Result};
use gclab::{Compiled, Registry};

use crate::harness::{Desk, Ran};
use crate::semispace::Semispace;

/// Set, to what the interpreter is compiled for, when this executable is to be the example.
const AS_EXAMPLE: &str = "GCLAB_TEST_INTERPRETER";

/// The example's registry with a collector of one's own, if that is what this executable is to be.
pub fn registry() -> Option<Registry> {
    let registry = Registry::builtin().with::<Semispace>();
    Some(match &*std::env::var(AS_EXAMPLE).ok()? {
        "all" => registry.with_program(Compiled::from(lisp::Lisp).under::<Semispace>()),
        "endless" => registry.with_program(Compiled::shared(Endless)),
        _ => registry.with_program(lisp::Lisp),
    })
}

/// Recurses for ever, and never calls the mutator.
struct Endless;

impl Program for Endless {
    fn declare(&self) -> Declaration {
        Declaration::new("endless", "")
    }

    fn run<C: Gc>(&self, mutator: &mut Mutator<C>) -> Result<()> {
        fn depth(from: u64) -> u64 {
            if from == u64::MAX { 0 } else { std::hint::black_box(depth(from + 1)) + 1 }
        }
        writeln!(mutator, "{}", depth(0))
    }
}

pub fn a_stack_overflow_gets_a_message_and_a_status() {
    let desk = Desk::new();
    for command in ["run --max-stack 1M", "profile --max-stack 1M", "map --max-stack 1M", "compare"]
    {
        example(&desk, "endless", &format!("{command} endless"))
            .expect(1, &["the program overflowed its stack"]);
    }
}

fn example(desk: &Desk, compiled_for: &str, line: &str) -> Ran {
    Ran::of(desk.program(std::env::current_exe().unwrap(), line).env(AS_EXAMPLE, compiled_for))
}

pub fn the_manuals_commands_run() {
    let desk = Desk::new();
    // An executable often has its program's name, and is not taken for it.
    desk.write("lisp", "");
    let page = include_str!("../../docs/rust.md");
    let lines: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("my-lab ")).collect();
    assert!(lines.last().unwrap().starts_with("compare"));
    for line in lines {
        let line = line
            .replace("lisp", "lisp n=4")
            .replace("compare", "compare --runs 1 --heap 1M --out r");
        let ran = example(&desk, "all", &line).expect(0, &[]);
        assert!(!ran.stderr.contains("not compiled"), "{}", ran.stderr);
    }
    assert!(desk.records("r", "timed").iter().all(|record| record["outcome"] == "ok"));
    assert!(desk.read("r/experiment.toml").contains("\"lisp\""));
    example(&desk, "all", "list workloads").expect(0, &["A tiny Lisp", "[n=16]", "rust-splay"]);
    example(&desk, "all", "run lisq").expect(2, &["did you mean `lisp`"]);
    for line in ["run lisp --trace", "disasm lisp", "compile rust-cache"] {
        example(&desk, "all", line).expect(2, &["runs as Rust"]);
    }
}

pub fn programs_in_rust_run_under_ones_own_collector() {
    let desk = Desk::new();
    // Nine trees, of 2^7 leaves each.
    let line = "run lisp n=7 --gc my-semispace --heap 64K --stats --json";
    let [fast, slow] = ["all", "built-in"].map(|compiled_for| {
        example(&desk, compiled_for, &format!("{line} {compiled_for}.json")).expect(0, &["1152\n"])
    });
    let warning = "`lisp` is not compiled for `my-semispace`";
    assert!(slow.stderr.contains(warning) && !fast.stderr.contains(warning), "{}", slow.stderr);
    assert_eq!(desk.json("all.json")["counters"], desk.json("built-in.json")["counters"]);
    example(&desk, "all", "run rust-binary-trees depth=6 --gc my-semispace --heap 64K --explain")
        .expect(0, &["check: 127", "binary_trees.rs:"]);
    desk.write("a.lisp", "(car 1)");
    example(&desk, "all", "run lisp --input a.lisp")
        .expect(1, &["expected a `pair` record", " in eval"]);
}

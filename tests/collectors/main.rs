//! `gclab check`, on sound collectors and on broken ones.
//!
//! This executable is also an out-of-tree `gclab`, which the tests start with a subcommand.

mod broken;
mod broken_weak;
#[path = "../../examples/tutorial/bump.rs"]
mod bump;
#[path = "../../examples/tutorial/generational.rs"]
mod generational;
#[expect(dead_code, reason = "the command-line tests use the rest")]
#[path = "../cli/harness.rs"]
mod harness;
mod interpreter;
#[path = "../cli/page.rs"]
mod page;
#[path = "../../examples/tutorial/parts.rs"]
mod parts;
#[path = "../../examples/tutorial/semispace.rs"]
mod semispace;
#[path = "../../examples/tutorial/sticky.rs"]
mod sticky;

use std::process::ExitCode;

use broken::{Broken, MISTAKES, Mistake};
use gclab::Registry;
use harness::{Desk, Ran};
use libtest_mimic::{Arguments, Trial};

/// Set for this executable when it is to be `gclab`.
const AS_GCLAB: &str = "GCLAB_TEST_COLLECTORS";

fn main() -> ExitCode {
    if std::env::var_os(AS_GCLAB).is_some() {
        let tutorial = Registry::builtin()
            .with::<bump::BumpOnly>()
            .with::<semispace::Semispace>()
            .with::<generational::TwoGenerations>()
            .with::<sticky::StickyMarks>();
        return gclab::main(
            tutorial
                .with::<Broken>()
                .with_barrier("my-set", |_| Box::<parts::SetBarrier>::default()),
        );
    }
    if let Some(registry) = interpreter::registry() {
        return gclab::main(registry);
    }
    let mut tests = vec![
        test("the_manuals_commands_for_rust_run", interpreter::the_manuals_commands_run),
        test(
            "programs_in_rust_run_under_ones_own_collector",
            interpreter::programs_in_rust_run_under_ones_own_collector,
        ),
        test(
            "a_stack_overflow_gets_a_message_and_a_status",
            interpreter::a_stack_overflow_gets_a_message_and_a_status,
        ),
        test("a_failure_is_shrunk_and_reproduces", a_failure_is_shrunk_and_reproduces),
        test(
            "a_sweep_says_who_watched_weak_objects_and_who_held_them",
            a_sweep_says_who_watched_weak_objects_and_who_held_them,
        ),
        test("a_wrong_output_or_a_crash_fails_a_sweep", a_wrong_output_or_a_crash_fails_a_sweep),
        test("a_stale_reference_is_not_called_a_copy", a_stale_reference_is_not_called_a_copy),
        test("the_tutorial_shows_what_check_says", the_tutorial_shows_what_check_says),
        test("sticky_marks_spare_the_old_objects", sticky_marks_spare_the_old_objects),
        test("the_tutorial_ends_in_a_comparison", the_tutorial_ends_in_a_comparison),
        test("a_map_needs_no_code_from_a_collector", a_map_needs_no_code_from_a_collector),
    ];
    let built_in =
        Registry::builtin().collectors().iter().map(|each| each.name).collect::<Vec<_>>();
    for spec in built_in.into_iter().chain([
        "my-bump",
        "my-semispace",
        "my-generational",
        "my-sticky",
        "gen-immix:barrier=my-set:order=depth",
        "page-linked:order=depth",
        "mark-compact:threads=2",
        "generational:barrier=slot:nursery-sizing=adaptive:order=depth",
    ]) {
        tests.push(test(&format!("passes::{spec}"), move || {
            drop(
                own(&Desk::new(), &format!("check --gc {spec} --cases 6"))
                    .expect(0, &[" 0 failed"]),
            )
        }));
    }
    for (index, &(mistake, case, text)) in MISTAKES.iter().enumerate() {
        let line = format!(
            "check --gc broken:mistake={index} --only {case} --shrink 0{}",
            if mistake == Mistake::Hangs { " --timeout 1" } else { "" }
        );
        tests.push(test(&format!("is_caught::{mistake:?}"), move || {
            drop(own(&Desk::new(), &line).expect(4, &[text, "1 failed"]))
        }));
    }
    libtest_mimic::run(&Arguments::from_args(), tests).exit_code()
}

fn test(name: &str, body: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        body();
        Ok(())
    })
}

fn own(desk: &Desk, line: &str) -> Ran {
    Ran::of(desk.program(std::env::current_exe().unwrap(), line).env(AS_GCLAB, "1"))
}

fn spec_of(wanted: Mistake) -> String {
    format!("broken:mistake={}", MISTAKES.iter().position(|entry| entry.0 == wanted).unwrap())
}

/// No one seed is sure to catch a mistake, so this holds the generator to a rate.
fn a_failure_is_shrunk_and_reproduces() {
    let desk = Desk::new();
    let check = |flags, json| {
        own(&desk, &format!("check --gc my-generational:barrier=0 {flags} --json {json}"))
            .expect(4, &[]);
        desk.json(json)["cases"].as_array().unwrap().clone()
    };
    let mut random = check("--shrink 0", "all.json");
    random.retain(|case| case["name"].as_str().unwrap().starts_with("random-"));
    let caught: Vec<_> = random.iter().filter(|case| case["verdict"] == "fail").collect();
    assert!(2 * caught.len() > random.len(), "only {} of {}", caught.len(), random.len());

    // A late failure depends on the count of all allocations before it, so few of their lines can go.
    let collection = |case: &&&serde_json::Value| {
        let (_, rest) = case["message"].as_str()?.split_once("after collection ")?;
        Some(std::cmp::Reverse(rest.split(' ').next()?.parse::<u32>().ok()?))
    };
    let name = caught.iter().max_by_key(collection).unwrap()["name"].as_str().unwrap();
    let cases = check(&format!("--only {name},sharing --shrink 600"), "c.json");
    assert_eq!((&cases[1]["name"], &cases[1]["verdict"]), (&name.into(), &"fail".into()));
    let file = cases[1]["file"].as_str().unwrap();
    let command = cases[1]["command"].as_str().unwrap();
    assert!(desk.read(file).lines().count() < 25, "{}", desk.read(file));
    own(&desk, command.split_once(' ').unwrap().1)
        .expect(4, &["after collection", "allocated at", "path", "stored by", file]);
}

fn a_stale_reference_is_not_called_a_copy() {
    let desk = Desk::new();
    desk.write("a.asm", "pack r1, nil\ngc\npack r0, 11\nset r1, 0, r0\ngcstep\ncall 2, print");
    own(&desk, "run a.asm --gc my-generational:barrier=0 --verify")
        .expect(4, &["in memory that was released", "stored by     a.asm:4"]);
}

fn a_wrong_output_or_a_crash_fails_a_sweep() {
    let desk = Desk::new();
    desk.write("a.asm", "loadc r0, \"nine long\"\ngc\ncall 1, print");
    let sweep = |mistake| {
        own(&desk, &format!("compare a.asm --gc {} --heap 1M --runs 1", spec_of(mistake)))
    };
    sweep(Mistake::LastWordNotCopied).expect(4, &["WRONG OUTPUT"]);
    sweep(Mistake::Aborts).expect(4, &["a.asm, crashed"]);
}

fn a_sweep_says_who_watched_weak_objects_and_who_held_them() {
    let desk = Desk::new();
    desk.write(
        "a.scm",
        "(define box (make-weak-box (list 1)))
        (display (do ((i 0 (+ i 1))) ((or (= i 50000) (weak-box-cleared? box)) i) (make-vector 9)))",
    );
    let held = "has not opted in to weak objects";
    let ran = own(
        &desk,
        "compare a.scm --gc generational:nursery=8K --gc my-bump --heap 8M --runs 1 --tables",
    )
    .expect(0, &["no collector is blamed", held, "has no explanation"]);
    assert!(!ran.stdout.contains("WRONG"), "{}", ran.stdout);
    own(&desk, "run a.scm --gc my-bump").expect(0, &[held]);
    own(&desk, "run a.scm --gc generational:nursery=8K --explain")
        .expect(0, &["saw weak objects die"]);
}

fn the_tutorial_shows_what_check_says() {
    let page = include_str!("../../docs/tutorial.md").replace("\r\n", "\n");
    let line = "check --gc my-generational:barrier=0 --only store-through-view --out bugs";
    let desk = Desk::new();
    // A busy machine must not cut the shrinking short.
    let ran = own(&desk, &format!("{line} --shrink 600")).expect(4, &[]);
    let executable = std::env::current_exe().unwrap();
    let said = format!("$ my-gc {line}\n{}{}", ran.stdout, ran.stderr)
        .replace(executable.file_stem().unwrap().to_str().unwrap(), "my-gc");
    assert!(page.contains(&said), "{said}");
    let program = desk.read(&format!("bugs/{}", desk.files("bugs")[0]));
    assert!(page.contains(&program), "{program}");
}

fn the_tutorial_ends_in_a_comparison() {
    let desk = Desk::new();
    own(&desk, "minheap binary-trees depth=6 --gc my-semispace").expect(0, &["my-semispace"]);
    own(&desk, "slices keep-prefix count=100 --gc my-generational --slices trim --runs 1")
        .expect(0, &["trim finishes"]);
    own(&desk, "compare binary-trees depth=9 --gc my-generational --runs 1 --out r")
        .expect(0, &["my-generational"]);
    let records = desk.records("r", "timed");
    assert_eq!(records.len(), 3, "one run in each default heap");
    for record in records {
        assert_eq!(
            (&record["outcome"], &record["counters"]["barrier_hits"]),
            (&"ok".into(), &0.into())
        );
    }
    assert!(include_str!("../../examples/tutorial/semispace.rs").lines().count() < 100);
}

fn sticky_marks_spare_the_old_objects() {
    let desk = Desk::new();
    let marked = |gc| {
        own(
            &desk,
            &format!("run big-array length=100000 stores=2000 --heap 2M --gc {gc} --json {gc}"),
        )
        .expect(0, &[]);
        desk.json(gc)["counters"]["bytes_marked"].as_u64().unwrap()
    };
    // The array's 800 KB are marked once, and not by every collection.
    let [sticky, whole] = ["my-sticky", "mark-sweep"].map(marked);
    assert!(sticky < 900_000 && whole > 5 * 800_000, "{sticky} {whole}");
    assert!(include_str!("../../examples/tutorial/sticky.rs").lines().count() < 100);
}

/// A minor collection with sticky marks frees the young dead and writes nothing where they were.
fn a_map_needs_no_code_from_a_collector() {
    let desk = Desk::new();
    desk.write(
        "a.asm",
        "array r0, 3, nil\ngc\nlen r1, r0\narray r0, 3, nil\narray r0, 3, nil\ngcstep\ncall 1, print",
    );
    own(&desk, "map a.asm --gc my-sticky,my-generational,my-semispace --heap 1M").expect(0, &[]);
    let page = page::Page::read(&desk.read("gclab-map.html"));
    let objects_after_last_pause = |pane: usize| {
        let frames = page.index["panes"][pane]["frames"].as_array().unwrap();
        let last = frames.iter().rposition(|frame| frame["event"] == "after").unwrap();
        let picture = page.picture(pane, last);
        let objects = picture["graph"]["objects"].as_array().unwrap().iter();
        let mut found: Vec<_> = objects
            .map(|object| (object["number"].as_u64().unwrap(), object["is_live"] == true))
            .collect();
        found.sort_unstable();
        found
    };
    assert_eq!(objects_after_last_pause(0), [(1, false), (3, true)]);
    assert_eq!(objects_after_last_pause(1), [(1, false), (3, true)]);
    assert_eq!(objects_after_last_pause(2), [(3, true)]);
}

use std::fs::File;

use crate::harness::*;

#[test]
fn every_collector_gets_the_same_multiple_of_the_peak_live_size() {
    let desk = Desk::new();
    desk.write(
        "a.asm",
        ".param n = 1, \"size\"\nloadc r0, n\nbuffer r0, r0\nlen r0, r0\ncall 1, print",
    );
    desk.gclab("compare a.asm n=1999992 --runs 2 --heap-factors 1.5,3 --no-spread --tables")
        .expect(0, &["a.asm n=1999992", "out of memory", "noise floor"]);
    let seen: Vec<_> = desk
        .records("gclab-results-1", "timed")
        .iter()
        .map(|record| {
            format!(
                "{} {} {}",
                record["settings"]["gc"], record["settings"]["heap_bytes"], record["outcome"]
            )
            .replace('"', "")
        })
        .collect();
    let mut expected = vec!["fixed-arena 3000000 out-of-memory".to_owned()];
    for cell in
        ["fixed-arena 6", "page-linked 3", "page-linked 6", "generational 3", "generational 6"]
    {
        expected.extend(vec![format!("{cell}000000 ok"); 2]);
    }
    assert_eq!(seen, expected);
}

#[test]
fn a_parameter_goes_to_the_programs_before_it() {
    let desk = Desk::new();
    desk.gclab("compare binary-trees gcbench depth=4 binary-trees depth=5 --gc generational --heap auto --runs 1 --out r").expect(0, &[]);
    let labels: Vec<_> =
        desk.records("r", "timed").iter().map(|record| record["job"]["label"].clone()).collect();
    assert_eq!(labels, ["binary-trees depth=4", "gcbench depth=4", "binary-trees depth=5"]);
}

#[test]
fn piped_input_reaches_every_run_and_is_kept() {
    let desk = Desk::new();
    desk.write("t.txt", "b a b");
    let mut command =
        desk.command("compare words --input - --gc page-linked --heap 1M --runs 2 --out r");
    Ran::of(command.stdin(File::open(desk.path("t.txt")).unwrap())).expect(0, &[]);
    desk.gclab("compare r/experiment.toml --out again").expect(0, &[]);
    for record in [desk.records("r", "timed"), desk.records("again", "timed")].concat() {
        assert_eq!((&record["outcome"], &record["output"]["bytes"]), (&"ok".into(), &4.into()));
    }
}

#[test]
fn a_program_that_faults_fails_the_command() {
    Desk::new()
        .write("a.asm", "div r0, 1, 0")
        .gclab("compare a.asm --gc generational")
        .expect(1, &["division by zero", "a.asm:1"]);
}

#[test]
fn earlier_results_are_never_overwritten() {
    let desk = Desk::new();
    desk.write("r/notes.txt", "mine")
        .gclab("compare fib --out r")
        .expect(2, &["never overwritten"]);
    assert_eq!(desk.files("r"), ["notes.txt"]);
}

#[test]
fn an_empty_experiment_file_is_refused() {
    for text in ["", "\u{feff} \r\n", "# runs = 3\n"] {
        let desk = Desk::new();
        desk.write("e.toml", text)
            .gclab("compare e.toml")
            .expect(2, &["e.toml: the experiment is empty"]);
        assert_eq!(desk.files("."), ["e.toml"]);
    }
}

#[test]
fn an_empty_name_in_an_experiment_file_is_called_empty() {
    for (keys, message) in [
        ("program = ''", "the program's name is empty in workload 2"),
        ("program = 'words'\ninput = ''", "the input's name is empty in workload 2"),
    ] {
        Desk::new()
            .write("lab/e.toml", format!("[[workload]]\nprogram = 'fib'\n[[workload]]\n{keys}"))
            .gclab("compare lab/e.toml")
            .expect(2, &["e.toml", message]);
    }
}

#[test]
fn an_experiment_file_may_quote_its_numbers_and_is_told_of_lookalikes() {
    let desk = Desk::new();
    let keys =
        "gc = ['no-gc']\nheap-base = 'LIVE'\nheap-factors = ['1.5']\nruns = '1'\nspread = 'False'";
    desk.write("e.toml", keys).gclab("compare e.toml fib n=1 --out r").expect(0, &[]);
    let written = desk.read("r/experiment.toml");
    assert!(written.contains("[1.5]\nheap-base = \"live\"\nruns = 1\nspread = false"), "{written}");
    for (keys, cause) in [
        ("runs = 1\nheap-base =\u{a0}'live'", "no-break space"),
        ("heap-base = “live”", "curly quotes"),
        ("spread = 'no'", "expected `true` or `false`, not `no`"),
        ("runs = 2.5", "expected a whole number"),
    ] {
        desk.write("e.toml", keys).gclab("compare e.toml").expect(2, &["e.toml", cause]);
    }
}

#[test]
fn a_huge_experiment_file_gets_a_short_refusal() {
    let desk = Desk::new();
    desk.write("e.toml", "x".repeat(2 << 20))
        .gclab("compare e.toml")
        .expect(2, &["at most 1.0 MiB"]);
    assert!(
        desk.write("e.toml", "x".repeat(900_000))
            .gclab("compare e.toml")
            .expect(2, &["e.toml"])
            .stderr
            .len()
            < 4000
    );
    desk.write("e.toml", format!("heap = [{}]", "1,".repeat(20_000)))
        .gclab("compare e.toml")
        .expect(2, &["10000 entries"]);
}

#[cfg(unix)]
#[test]
fn the_command_in_a_report_reproduces_any_parameter() {
    let desk = Desk::new();
    desk.write("a.asm", ".param p = \"\", \"help\"\nhalt");
    let value = "a\nb\t'\\\u{1b}é\n";
    Ran::of(
        desk.command("compare a.asm --gc no-gc --heap 1M --runs 1 --out r")
            .arg(format!("p={value}")),
    )
    .expect(0, &[]);
    let summary = desk.read("r/summary.md");
    let arguments = summary.lines().find_map(|line| line.strip_prefix("    gclab ")).unwrap();
    desk.shell(&format!("\"$0\" {arguments} --out again")).expect(0, &[]);
    assert_eq!(desk.records("again", "timed")[0]["job"]["params"]["p"], value);
}

#[test]
fn a_sweep_explains_one_heap_unless_all_or_none_are_asked_for() {
    let desk = Desk::new();
    // 1.5 MB stay live, which is too much for 1M, and for two arenas in 2M.
    desk.write("a.asm", "buffer r1, 1500000\npack r0, 1\ngc\nlen r0, r1");
    let sweep = "compare a.asm --gc fixed-arena,mark-compact --heap 16M,1M,8M,2M,4M --runs 1";
    let explained = |folder| {
        let heap = |record: &serde_json::Value| {
            assert!(record["explanation"]["peak_live_bytes"].as_u64().unwrap() > 1_500_000);
            record["settings"]["heap_bytes"].as_u64().unwrap() >> 20
        };
        desk.records(folder, "explanation").iter().map(heap).collect::<Vec<_>>()
    };
    for (folder, flag, heaps) in [
        ("one", "", &[8, 8][..]),
        ("all", "--explain all", &[16, 8, 4, 16, 8, 2, 4]),
        ("none", "--explain none", &[]),
    ] {
        desk.gclab(&format!("{sweep} {flag} --out {folder}")).expect(0, &["1 run,"]);
        assert_eq!(explained(folder), heaps);
        let chart = desk.path(&format!("{folder}/charts/01-a-asm-live-1.svg"));
        assert_eq!(chart.exists(), !heaps.is_empty());
    }
    std::fs::remove_file(desk.path("all/records/w001-a-asm-c02-mark-compact-h04-explanation.json"))
        .unwrap();
    desk.gclab("compare --resume all").expect(0, &[]);
    assert_eq!(explained("all").len(), 7);
}

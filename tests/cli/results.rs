//! Sweeps that are interrupted, merged, damaged and compared, and the files of their reports.

use base64::Engine;
use hdrhistogram::serialization::Deserializer;
use hdrhistogram::serialization::interval_log::{IntervalLogIterator, LogEntry};
use serde_json::{Value, json};

use crate::forged::*;
use crate::harness::*;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1");
const QUICK: &str = "--gc generational --heap 2M --runs 2";

/// Every file is well formed, and no figure is missing from one.
fn assert_sound_report(desk: &Desk, folder: &str) {
    let charts =
        desk.files(&format!("{folder}/charts")).into_iter().map(|name| format!("charts/{name}"));
    for name in
        charts.chain(["report.html", "summary.md", "runs.csv", "cells.csv"].map(str::to_owned))
    {
        let text = desk.read(&format!("{folder}/{name}"));
        let mut words = text.split(|character: char| !character.is_alphanumeric());
        assert!(!words.any(|word| word == "NaN" || word == "inf"), "{name}");
        if name.ends_with(".svg") {
            roxmltree::Document::parse(&text).expect(&name);
        }
    }
}

#[test]
fn a_difference_needs_both_the_test_and_the_noise_floor() {
    for (slow, noise, verdict) in [
        ([199, 200, 201], 101, "a is fastest, by 2.0×"),
        ([199, 200, 201], 250, "No collector is shown to be fastest"),
        ([20, 200, 380], 101, "No collector is shown to be fastest"),
    ] {
        let desk = Desk::new();
        forge(&desk, "in", ("work", "a", "timed"), &[99, 100, 101]);
        forge(&desk, "in", ("work", "b", "timed"), &slow);
        forge(&desk, "in", ("idle", "a", "noise-floor"), &[100]);
        forge(&desk, "in", ("idle", "b", "noise-floor"), &[noise]);
        desk.gclab("report in --out r").expect(0, &[verdict]);
        // The least time outside pauses is 90 ms, and t(0.975, 2) is 4.303.
        let cell = &csv_rows(&desk, "r/cells.csv")[0];
        assert_eq!((&cell["lbo"][..5], &cell["half_interval_ns"][..4]), ("1.111", "2484"));
    }
}

#[test]
fn a_report_warns_of_a_cut_nursery_and_of_cells_that_never_collected() {
    let desk = Desk::new();
    let sweep = "--gc generational,no-gc --sweep nursery=256K,4M --heap 6M --runs 1";
    // The 1.2 MB that it allocates overflow only the smaller nursery.
    desk.write(
        "a.asm",
        "mov r1, 50000
again: pack r0, 1, 2
sub r1, r1, 1
bgt r1, 0, again",
    );
    desk.gclab(&format!("compare a.asm {sweep} --out r")).expect(
        0,
        &["generational:nursery=4M had a nursery of only 2.9 MiB", "its cost: a.asm (1 of 3)"],
    );
    assert!(!desk.read("r/summary.md").contains("256K had"));
    desk.gclab("compare a.asm --gc generational --runs 1 --tables --out small")
        .expect(0, &["heap factors multiply 1.0 MiB"]);
}

#[test]
fn a_workloads_failures_of_one_kind_make_one_sentence() {
    // 2.4 MB stay live, so two arenas need 4.8 MB.
    Desk::new()
        .write("a.asm", "mov r0, nil\nmov r1, 100000\nagain: pack r0, r0, 1\nsub r1, r1, 1\nbgt r1, 0, again")
        .gclab("compare a.asm --gc fixed-arena,mark-compact --heap 1M,2M,4M,8M --runs 1")
        .expect(0, &["a.asm, out of memory: fixed-arena and mark-compact at 1.0 MiB and 2.0 MiB; fixed-arena at 4.0 MiB."]);
}

#[test]
fn one_run_or_no_variance_or_nothing_in_common_gives_an_honest_report() {
    let desk = Desk::new();
    forge(&desk, "single", ("work", "a", "timed"), &[100]);
    forge(&desk, "single", ("work", "b", "timed"), &[300]);
    forge(&desk, "flat", ("work", "a", "timed"), &[100, 100]);
    forge(&desk, "flat", ("work", "b", "timed"), &[100, 100]);
    forge(&desk, "apart", ("one", "a", "timed"), &[100, 101]);
    forge(&desk, "apart", ("other", "b", "timed"), &[100, 101]);
    for (folder, text) in [
        ("single", "one run is too few to tell"),
        ("flat", "they are within 1%"),
        ("apart", "none is ranked"),
    ] {
        desk.gclab(&format!("report {folder} --out {folder}-report")).expect(0, &[text]);
        assert_sound_report(&desk, &format!("{folder}-report"));
    }
    desk.gclab("compare fib n=3 --gc generational --runs 1 --minheap --out quiet").expect(0, &[]);
    assert_sound_report(&desk, "quiet");
}

#[test]
fn the_stored_format_1_folder_still_opens_whole() {
    let desk = Desk::new();
    let ran = desk
        .gclab(&format!("report '{FIXTURE}' '{FIXTURE}' --tables --out r"))
        .expect(0, &["out of memory", "Minimum heaps"]);
    // It has no count of what was traced, and no explanation.
    for claim in ["mark/cons", "traces", "textbook", "misses", "dead", "phase"] {
        assert!(!ran.stdout.contains(claim), "{claim}: {}", ran.stdout);
    }
    assert_sound_report(&desk, "r");
    let stored = std::fs::read_dir(format!("{FIXTURE}/records"))
        .unwrap()
        .map(|entry| std::fs::read(entry.unwrap().path()).unwrap());
    let timed = stored
        .map(|bytes| serde_json::from_slice::<Value>(&bytes).unwrap())
        .filter(|record| record["placement"]["role"] == "timed");
    let mut times: Vec<_> = timed
        .filter(|record| record["outcome"] == "ok")
        .map(|record| record["timing"]["wall_ns"].to_string())
        .collect();
    let mut reported: Vec<_> = csv_rows(&desk, "r/runs.csv")
        .iter()
        .map(|row| row["wall_ns"].clone())
        .filter(|time| !time.is_empty())
        .collect();
    times.sort();
    reported.sort();
    assert!(times.len() > 4 && times == reported, "{times:?} {reported:?}");
    for chart in ["time", "lbo", "pauses", "bmu", "latency-metered", "minheap", "occupancy-1"] {
        assert!(desk.path(&format!("r/charts/01-cache-{chart}.svg")).exists(), "{chart}");
    }
}

#[test]
fn a_damaged_or_newer_record_is_named() {
    let desk = Desk::new();
    forge(&desk, "in", ("work", "a", "timed"), &[100]);
    let good = desk.read("in/work-a-timed-0.json");
    desk.write("in/bad.json", &good[..200]).gclab("report in").expect(2, &["bad.json is damaged"]);
    desk.write("in/bad.json", good.replace("\"gc_ns\":1", "\"gc_ns\":91"))
        .gclab("report in")
        .expect(2, &["bad.json is damaged"]);
    desk.write("in/bad.json", r#"{"format": 2, "runs": []}"#)
        .gclab("report in")
        .expect(2, &["bad.json has format 2", "newer"]);
}

#[test]
fn other_hosts_are_never_pooled() {
    let desk = Desk::new();
    forge(&desk, "in", ("work", "a", "timed"), &[100, 102]);
    let mut record = desk.json("in/work-a-timed-1.json");
    record["host"]["id"] = json!("elsewhere");
    desk.write("in/work-a-timed-1.json", record.to_string())
        .gclab("report in --out r")
        .expect(0, &["work (host elsewhere)"]);
    assert_eq!(
        csv_rows(&desk, "r/cells.csv").iter().map(|row| &*row["runs"]).collect::<Vec<_>>(),
        ["1", "1"]
    );
}

#[cfg(unix)]
#[test]
fn a_users_text_stays_text() {
    let desk = Desk::new();
    let name = "=<img src=x onerror=a()>|*&\u{1}.asm";
    desk.write(name, ".param p = \"\", \"help\"\nbuffer r0, 10\ngc");
    desk.gclab(&format!("compare '{name}' 'p=</text><script>' {QUICK} --out r")).expect(0, &[]);
    assert_sound_report(&desk, "r");
    for file in ["r/report.html", "r/summary.md"] {
        let prose: String =
            desk.read(file).lines().filter(|line| !line.starts_with("    gclab")).collect();
        assert!(
            !prose.contains("<img")
                && !prose.contains("<script")
                && prose.contains("&lt;script&gt;"),
            "{file}"
        );
    }
    assert!(csv_rows(&desk, "r/runs.csv")[0]["workload"].starts_with("'=<img"));
}

#[test]
fn shards_merge_into_the_whole_sweep() {
    let desk = Desk::new();
    for shard in 1..=2 {
        desk.gclab(&format!("compare fib n=3 life size=4 queue operations=9 length=3 {QUICK} --shard {shard}/2 --out s{shard}")).expect(0, &[]);
    }
    desk.gclab("report s1 s2 --out all").expect(0, &[]);
    let workloads = |folder| csv_rows(&desk, &format!("{folder}/cells.csv")).len();
    assert_eq!(["s1", "s2", "all"].map(workloads), [2, 1, 3]);
    desk.gclab("run fib n=4 --json loose.json").expect(0, &[]);
    desk.gclab("report all loose.json --out more").expect(0, &[]);
    desk.gclab("report more s1 --out again").expect(0, &[]);
    assert_eq!(csv_rows(&desk, "again/runs.csv").len(), 3 * 2 + 1);
    assert_eq!(desk.read("again/summary.md"), desk.read("more/summary.md"));
    desk.gclab("diff all again --fail-above 0").expect(0, &[]);
    desk.gclab("compare --shard 0/2").expect(2, &["from 1 to N"]);
}

#[test]
fn an_experiment_file_sweeps_an_option_and_finds_its_own_programs() {
    let desk = Desk::new();
    desk.write("lab/a.asm", ".param n = 1, \"help\"\nloadc r0, n\ncall 1, print");
    desk.write(
        "lab/e.toml",
        "\u{feff}gc = [\"generational\"]\r\nheap = [\"1M\"]\r\nruns = 1\r\nbaseline = \"generational:nursery=64K\"\r\n\
         [sweep]\r\nnursery = [\"32K\", 65536]\r\n[[workload]]\r\nprogram = \"a.asm\"\r\nparams = { n = 7 }\r\n",
    );
    desk.gclab("compare lab/e.toml --tables --out r")
        .expect(0, &["a.asm n=7", "generational:nursery=32K", "against generational:nursery=64K"]);
    desk.write("typo.toml", "run = 3")
        .gclab("compare typo.toml")
        .expect(2, &["typo.toml", "unknown field `run`"]);
}

#[test]
fn resuming_makes_only_the_missing_runs_and_refuses_changes() {
    let desk = Desk::new();
    desk.write("a.asm", "pack r0, 1")
        .gclab(&format!("compare a.asm {QUICK} --out r"))
        .expect(0, &[]);
    let names: Vec<_> =
        desk.files("r/records").iter().map(|name| format!("r/records/{name}")).collect();
    let first = desk.read(&names[0]);
    std::fs::remove_file(desk.path(&names[1])).unwrap();
    desk.gclab("compare --resume r --runs 3").expect(2, &["settings have changed"]);
    desk.gclab(&format!("compare a.asm {QUICK} --out r --resume")).expect(0, &["2 runs,"]);
    assert_eq!(desk.read(&names[0]), first);
    desk.write("a.asm", "pack r0, 2")
        .gclab("compare --resume r")
        .expect(2, &["a.asm or its input has changed"]);
}

#[test]
fn a_hang_is_one_failed_cell() {
    let desk = Desk::new();
    desk.write("spin.asm", "again: jmp again");
    desk.gclab(&format!("compare spin.asm fib n=3 {QUICK} --timeout 1 --out r"))
        .expect(0, &["spin.asm, timeout"]);
    assert_eq!(
        csv_rows(&desk, "r/cells.csv").iter().map(|row| &*row["outcome"]).collect::<Vec<_>>(),
        ["timeout", "ok"]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn no_child_outlives_an_interrupted_or_killed_sweep() {
    for signal in ["INT", "KILL"] {
        let desk = Desk::new();
        desk.write("spin.asm", "again: jmp again");
        let mut parent =
            desk.command("compare spin.asm").stderr(std::process::Stdio::null()).spawn().unwrap();
        let children = || child_of(parent.id());
        wait_for(|| !children().is_empty());
        let status = format!("/proc/{}/status", children());
        desk.shell(&format!("kill -{signal} {}", parent.id())).expect(0, &[]);
        assert!(!parent.wait().unwrap().success());
        wait_for(|| {
            std::fs::read_to_string(&status).ok().is_none_or(|text| text.contains("zombie"))
        });
        assert_eq!(desk.files("gclab-results-1/records"), [""; 0]);
    }
}

#[cfg(unix)]
#[test]
fn a_sweep_stops_when_its_executable_is_replaced_and_blames_no_collector() {
    let desk = Desk::new();
    desk.write("a.asm", "array r0, 9, 0").write("broken", "#!/bin/sh\nexit 1\n");
    desk.shell("cp \"$0\" copy && chmod +x broken").expect(0, &[]);
    let mut sweep =
        desk.program(desk.path("copy"), "compare a.asm --gc immix --heap 1M --runs 500 --out out");
    let ran = std::thread::scope(|scope| {
        let sweep = scope.spawn(|| Ran::of(&mut sweep));
        wait_for(|| desk.files("out/records").len() > 1);
        std::fs::rename(desk.path("broken"), desk.path("copy")).unwrap();
        sweep.join().unwrap()
    });
    ran.expect(2, &["this executable changed during the runs"]);
    assert!(desk.records("out", "timed").iter().all(|record| record["outcome"] == "ok"));
}

#[test]
fn diff_gates_on_counters_alone() {
    let desk = Desk::new();
    for (folder, length) in [("old", 99), ("same", 99), ("new", 109)] {
        desk.write("a.asm", format!("array r0, {length}, 0"))
            .gclab(&format!("compare a.asm --gc no-gc --heap 1M --runs 2 --out {folder}"));
    }
    desk.gclab("diff old same --fail-above 0").expect(0, &["identical"]);
    desk.gclab("diff old new --fail-above 9.9").expect(1, &["bytes_allocated +10.0%"]);
    desk.gclab("diff old new --fail-above 10").expect(0, &["800", "880"]);
    desk.gclab("diff new old --fail-above 0").expect(0, &[]);
    desk.gclab(&format!("diff old '{FIXTURE}' --fail-above 5")).expect(2, &["no cell in common"]);
}

#[test]
fn the_minimum_heap_of_two_arenas_is_twice_the_live_size() {
    let desk = Desk::new();
    desk.write("a.asm", "buffer r0, 999992")
        .gclab("minheap a.asm --gc fixed-arena,page-linked --json m.json")
        .expect(0, &[]);
    let found = |row| desk.json("m.json")["min_heaps"][row]["min_heap_bytes"].as_u64().unwrap();
    assert!(
        (2_000_000..2_022_000).contains(&found(0)) && (1_000_000..1_011_000).contains(&found(1))
    );
}

#[test]
fn the_exports_hold_every_pause() {
    let desk = Desk::new();
    desk.gclab("run cache requests=3000 --gc generational:nursery=32K --json r.json --trace-events t.json --hdr-log p.hlog --stats")
        .expect(0, &["requests, metered"]);
    let record = desk.json("r.json");
    let pauses = record["counters"]["collections"].as_u64().unwrap();
    assert!(pauses > 50 && record["timing"]["latency"]["simple_ns"]["count"] == 3000);

    let events = desk.json("t.json")["traceEvents"].as_array().unwrap().clone();
    // The run and the phases are spans too, but only a pause has a cause.
    let is_pause = |event: &&Value| event["ph"] == "X" && event["args"]["cause"].is_string();
    let spans: Vec<_> = events.iter().filter(is_pause).collect();
    let total: f64 = spans.iter().map(|span| span["dur"].as_f64().unwrap()).sum();
    assert_eq!(
        (spans.len() as u64, (total * 1e3).round()),
        (pauses, record["timing"]["gc_ns"].as_f64().unwrap())
    );

    let log = desk.read("p.hlog");
    let count = |entry| match entry {
        Ok(LogEntry::Interval(interval)) => {
            let bytes = base64::engine::general_purpose::STANDARD
                .decode(interval.encoded_histogram())
                .unwrap();
            Deserializer::new().deserialize::<u64, _>(&mut &bytes[..]).unwrap().len()
        }
        other => other.map(|_| 0).unwrap(),
    };
    assert_eq!(IntervalLogIterator::new(log.as_bytes()).map(count).sum::<u64>(), pauses);
}

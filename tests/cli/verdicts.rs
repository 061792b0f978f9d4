//! Reports and `diff` say no more than their records support.

use serde_json::json;

use crate::collections::{DOUBLE, STEADY};
use crate::forged::*;
use crate::harness::*;

#[test]
fn on_a_busy_host_verdicts_rest_on_processor_time() {
    let desk = Desk::new();
    forge_with(&desk, "in", ("work", "a", "timed"), &STEADY, |record, index| {
        preempt(record, 300 + index as u64)
    });
    forge(&desk, "in", ("work", "b", "timed"), &DOUBLE);
    desk.gclab("report in --out r").expect(
        0,
        &["a is fastest", "a has the shortest pauses", "The host was busy: 3 of 6 runs"],
    );
    assert!(desk.read("r/summary.md").contains("The host was busy"));
    assert!(desk.read("r/report.html").contains(">busy host</a>"));
    let cell = &csv_rows(&desk, "r/cells.csv")[0];
    assert_eq!(
        ["clock", "mean_ns", "mean_wall_ns", "pause_max_ns"].map(|name| &cell[name]),
        ["processor", "100000000", "401000000", "10100000"]
    );
}

#[test]
fn waiting_makes_no_winner_and_no_pause() {
    for (wait, is_busy) in [(100, true), (4, false)] {
        let desk = Desk::new();
        forge(&desk, "in", ("work", "a", "timed"), &STEADY);
        forge_with(&desk, "in", ("work", "b", "timed"), &STEADY, |record, _| preempt(record, wait));
        let ran = desk.gclab("report in --out r").expect(0, &[]);
        assert_eq!(ran.stdout.contains("busy"), is_busy);
        assert!(!ran.stdout.contains("shortest pauses"));
        assert!(!is_busy || ran.stdout.contains("No collector is shown to be fastest"));
    }
}

#[test]
fn diff_makes_no_claim_when_its_control_has_moved() {
    let desk = Desk::new();
    for (folder, work, control) in
        [("old", STEADY, STEADY), ("worse", DOUBLE, STEADY), ("loaded", DOUBLE, DOUBLE)]
    {
        forge(&desk, folder, ("work", "a", "timed"), &work);
        forge(&desk, folder, ("idle", "a", "noise-floor"), &control);
    }
    desk.gclab("diff old worse").expect(0, &["slower"]);
    let ran = desk.gclab("diff old loaded").expect(0, &["moved to 2.00× its old time"]);
    assert!(!ran.stdout.contains("slower"));
}

#[test]
fn the_gate_fails_on_a_cell_that_hangs_or_is_gone() {
    let desk = Desk::new();
    for folder in ["old", "hung", "refused", "gone"] {
        forge(&desk, folder, ("work", "a", "timed"), &STEADY);
    }
    forge(&desk, "old", ("work", "b", "timed"), &STEADY);
    forge_failure(&desk, "hung", ("work", "b", "timed"), "timeout");
    forge_failure(&desk, "refused", ("work", "b", "timed"), "heap-refused");
    forge_failure(&desk, "unsurveyed", ("work", "a", "survey"), "timeout");
    for (new, cause) in [
        ("hung", "timeout now"),
        ("refused", "heap refused now"),
        ("gone", "only in the old"),
        ("unsurveyed", "work: timeout"),
    ] {
        desk.gclab(&format!("diff old {new} --fail-above 1000")).expect(1, &[cause]);
    }
    desk.gclab("diff gone old --fail-above 0").expect(0, &[]);
    desk.gclab("diff hung old --fail-above 0").expect(0, &[]);
}

#[test]
fn a_collector_that_finishes_nothing_leaves_the_others_ranked() {
    let desk = Desk::new();
    for workload in ["one", "two"] {
        forge_failure(&desk, "in", (workload, "a", "timed"), "out-of-memory");
        forge(&desk, "in", (workload, "b", "timed"), &STEADY);
        forge(&desk, "in", (workload, "c", "timed"), &DOUBLE);
        for (gc, size) in [("b", 3000), ("c", 2000)] {
            forge_with(&desk, "in", (workload, gc, "min-heap"), &[1], |record, _| {
                record["settings"]["max_heap_bytes"] = json!(size)
            });
        }
        forge_with(&desk, "in", (workload, "a", "survey"), &[1], |record, _| {
            record["survey"] = survey(1000)
        });
    }
    desk.gclab("report in --baseline a --tables --out r").expect(
        0,
        &[
            "b is fastest. Against b's time: c 2.00×",
            "too many workloads: a",
            "so ratios are against b",
            "c needs least memory",
        ],
    );
}

#[test]
fn nothing_is_said_of_memory_when_nothing_finished() {
    let desk = Desk::new();
    forge_failure(&desk, "in", ("work", "a", "timed"), "timeout");
    let ran = desk.gclab("report in --out r").expect(0, &["No run finished", "work, timeout"]);
    assert!(!ran.stdout.contains("memory"));
}

#[test]
fn a_heap_at_the_floor_is_not_called_a_multiple_of_the_live_size() {
    let desk = Desk::new();
    for (workload, live) in [("small", 1000), ("large", 5_000_000)] {
        forge_with(&desk, workload, (workload, "a", "survey"), &[1], |record, _| {
            record["survey"] = survey(live)
        });
        forge_with(&desk, workload, (workload, "a", "timed"), &[1], |record, _| {
            record["placement"]["heap_factor"] = json!(1.1)
        });
    }
    desk.gclab("report small").expect(0, &["1 run, heap 1.1 MiB"]);
    desk.gclab("report large").expect(0, &["1 run, heap 1.1× live size"]);
    desk.gclab("report small large --out r").expect(0, &[]);
    assert!(desk.read("r/summary.md").contains("1.1× the peak live size (1.0 MiB for small)"));
}

#[test]
fn each_mean_has_its_own_count_and_a_line_joins_only_like_means() {
    let desk = Desk::new();
    for (heap, workloads) in
        [(1000, &["one"][..]), (2000, &["one", "two"]), (3000, &["one", "two"])]
    {
        for workload in workloads {
            for gc in ["a", "b"] {
                forge_with(
                    &desk,
                    &heap.to_string(),
                    (workload, gc, "timed"),
                    &STEADY,
                    |record, _| {
                        record["settings"]["heap_bytes"] = json!(heap);
                        if *workload == "two" {
                            record["timing"]["gc_ns"] = json!(0);
                            record["pauses"]["rows"] = json!([]);
                        }
                    },
                );
            }
        }
    }
    desk.gclab("report 1000 2000 3000 --out r").expect(0, &[]);
    // The overheads are 10 / 9 and 1, and the root of their product is 1.054.
    assert!(
        desk.read("r/summary.md")
            .contains("| 2.0 KiB | a | 2 | 1 | 1 | 1.05 (1.04 to 1.07) | 1 | 1 | 1 | 2 of 2 |"),
        "{}",
        desk.read("r/summary.md")
    );
    let longest_line = |chart| {
        let svg = desk.read(&format!("r/charts/summary-{chart}.svg"));
        let svg = roxmltree::Document::parse(&svg).unwrap();
        let lines = svg.descendants().filter(|node| node.attribute("stroke-width") == Some("2"));
        let lengths =
            lines.filter_map(|line| Some(line.attribute("points")?.split_whitespace().count()));
        // A hollow marker's outline has more points.
        lengths.filter(|&length| length <= 3).max()
    };
    assert_eq!(["time", "pauses"].map(longest_line), [Some(2), Some(3)]);
}

#[test]
fn runs_with_other_limits_or_a_trace_are_not_pooled() {
    let desk = Desk::new();
    let flags = [
        "",
        "--max-heap 64M",
        "--trace",
        "--gc-log",
        "--max-stack 1M",
        "--max-instructions 99",
        "",
    ];
    for (index, flag) in flags.iter().enumerate() {
        desk.gclab(&format!("run fib n=2 {flag} --json {index}.json")).expect(0, &[]);
    }
    desk.gclab("report . --tables --out r")
        .expect(0, &["resizing up to 64.0 MiB", "generational + trace"]);
    let cells = csv_rows(&desk, "r/cells.csv");
    assert_eq!(cells.len(), 6);
    // Nothing is allocated, so there is no overhead to bound.
    assert!(cells.iter().all(|cell| cell["lbo"].is_empty()));
}

#[test]
fn an_overhead_within_the_noise_is_marked() {
    let desk = Desk::new();
    forge(&desk, "in", ("work", "a", "timed"), &[50, 100, 150]);
    forge(&desk, "in", ("work", "b", "timed"), &[100, 150, 200]);
    desk.gclab("report in --tables --out r").expect(0, &["1.67 (0."]);
    assert!(desk.read("r/summary.md").contains(") \\~ | 10.0%"));
}

#[test]
fn an_option_that_cannot_act_is_refused_and_identical_work_is_named() {
    let desk = Desk::new();
    desk.write("a.asm", "pack r0, 1");
    for line in [
        "compare a.asm --sweep growth=110,1000",
        "compare a.asm --heap auto --sweep memory-cost=1,9",
        "minheap a.asm --gc immix:growth=200",
        "slices a.asm --gc immix:growth=200 --heap 1M",
        "run a.asm --gc immix:growth=200 --heap 1M",
    ] {
        desk.gclab(line).expect(2, &["can do nothing"]);
    }
    desk.gclab("compare a.asm --gc immix --sweep growth=110,1000 --heap 1M,auto --runs 1")
        .expect(0, &["immix:growth=110 and immix:growth=1000 did identical work on a.asm:"]);
}

#[test]
fn a_sweep_that_measured_nothing_fails() {
    let desk = Desk::new();
    desk.write("spin.asm", "again: jmp again").write("big.asm", "buffer r0, 2M");
    desk.gclab("compare spin.asm --gc no-gc --runs 1 --timeout 0.2")
        .expect(1, &["nothing was measured"]);
    desk.gclab("compare big.asm --gc no-gc --runs 1 --heap 1M")
        .expect(3, &["nothing was measured"]);
    desk.gclab("slices big.asm --slices share --runs 1 --heap 1M").expect(3, &["out of memory"]);
}

#[test]
fn a_sweep_in_which_a_collector_crashed_fails() {
    let desk = Desk::new();
    desk.gclab("compare fib n=2 --gc no-gc --heap 1M,2M --runs 1 --out r").expect(0, &[]);
    let name = "r/records/w001-fib-c01-no-gc-h01-r001.json";
    for outcome in ["crashed", "collector-fault"] {
        let mut record = desk.json(name);
        record["outcome"] = json!(outcome);
        desk.write(name, record.to_string())
            .gclab("compare --resume r")
            .expect(4, &["fib n=2 under no-gc"]);
    }
}

#[test]
fn the_gaps_between_kept_slices_are_no_leak() {
    let desk = Desk::new();
    // Of each 1000 bytes, 980 are kept.
    desk.write("a.asm", ".param n = 4000, \"strings\"\n.scale n\n.reg kept, left\nmov kept, nil\nloadc left, n\n\
    again: buffer r0, 1000\ncall 1, decode\nslice r0, r0, 0, 980\npack kept, kept, r0\nsub left, left, 1\nbgt left, 0, again\nlen r0, kept");
    let ran = desk.gclab("slices a.asm --slices share --runs 1").expect(0, &["1.02×"]);
    assert!(!ran.stdout.contains("pinned grows"), "{}", ran.stdout);
}

#[test]
fn threads_are_charged_their_processor_time_and_are_no_sign_of_a_busy_host() {
    let desk = Desk::new();
    forge(&desk, "in", ("work", "a", "timed"), &DOUBLE);
    // The program's thread works for all but 10 ms, and its helper for 210.
    forge_with(&desk, "in", ("work", "a:threads=2", "timed"), &STEADY, |record, _| {
        let counters = record["counters"].as_object_mut().unwrap();
        let count = counters.remove("a:threads=2").unwrap();
        counters.insert("a".to_owned(), count);
        record["timing"]["threads"] = serde_json::json!({
            "most": 2, "shared_steps": 1, "steals": 3, "stack_bytes": 0,
            "helpers_cpu_ns": 210 * MS, "waited_ns": 10 * MS,
        });
    });
    let expected = ["a:threads=2 against a: time 0.50", "threads 1.50×", "300 ms"];
    let ran = desk.gclab("report in --tables --out r").expect(0, &expected);
    assert!(!ran.stdout.contains("busy") && !ran.stdout.contains("identical"), "{}", ran.stdout);
    let cells = csv_rows(&desk, "r/cells.csv");
    assert_eq!(cells[1]["mean_all_threads_cpu_ns"], "300000000");
}

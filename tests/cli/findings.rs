//! The answer and the findings, on records whose verdicts are worked by hand.

use serde_json::json;

use crate::collections::*;
use crate::forged::*;
use crate::harness::*;

/// The report's first line in a terminal.
fn answer(desk: &Desk) -> String {
    desk.gclab("report in").expect(0, &[]).stdout.lines().next().unwrap().to_owned()
}

/// Writes the times of `a` and of `b` on some workloads, in seconds. The noise floor is 5%.
fn race(times: &[(&str, f64, f64)]) -> Desk {
    let desk = Desk::new();
    forge(&desk, "in", ("idle", "a", "noise-floor"), &[100]);
    forge(&desk, "in", ("idle", "b", "noise-floor"), &[105]);
    for &(workload, a, b) in times {
        for (gc, scale) in [("a", a), ("b", b)] {
            let times = [999.0, 1000.0, 1001.0].map(|time| (time * scale) as u64);
            cell(&desk, [workload, gc], &times, &[fulls(10, 100, 30)]);
        }
    }
    desk
}

#[test]
fn every_form_of_the_report_gives_the_same_verdicts() {
    let desk = Desk::new();
    // Of 1000 MiB, `b` traces 60 on `young` and 810 on `old`, where `a` traces 300 on each.
    cell(&desk, ["young", "a"], &DOUBLE, &[fulls(10, 100, 30)]);
    cell(&desk, ["young", "b"], &STEADY, &[minors(20, 50, 3)]);
    cell(&desk, ["old", "a"], &STEADY, &[fulls(10, 100, 30)]);
    cell(&desk, ["old", "b"], &DOUBLE, &[minors(18, 50, 45), fulls(1, 100, 0)]);
    let ran = desk.gclab("report in --tables --out r").expect(0, &[]);
    let in_order = [
        "With 95% confidence, which collector is fastest depends on the workload.",
        "The mean hides a split: a loses to b on young.",
        "a is fastest. b takes 2.00×",
        "b traces 2.70× (2.70 to 2.70) as much as a, because 90% of what is allocated survives b's nursery.",
        "b is fastest. a takes 2.00×",
        "a traces 5.00× (5.00 to 5.00) as much as b, because at least 94% of what is allocated dies in b's nursery.",
    ];
    for text in [ran.stdout, desk.read("r/summary.md"), desk.read("r/report.html")] {
        let places = in_order.map(|part| text.rfind(part).expect(&text));
        assert!(places.is_sorted(), "{text}");
    }
    assert!(desk.read("r/summary.md").contains("| a | 1.00× | 2.00× |\n| b | 2.00× | 1.00× |"));
    let cells = csv_rows(&desk, "r/cells.csv");
    let figures = ["mark_cons", "minor_collections", "full_collections"];
    assert_eq!(figures.map(|name| &cells[1][name]), ["0.81", "18", "1"]);
    assert_eq!(csv_rows(&desk, "r/runs.csv")[0]["mark_cons"], "0.3");
}

#[test]
fn the_answer_says_when_a_mean_hides_a_split() {
    // The cube roots of 1.25³, of 8 × 0.8², of 8 × 1 × 0.98 and of 8 × 1.05² are 1.25, 1.72, 1.99 and 2.07.
    for (times, expected) in [
        (
            [1.25, 1.25, 1.25],
            "a is fastest on average, by 25%; a has the shortest pauses on average.",
        ),
        (
            [8.0, 0.8, 0.8],
            "a is fastest on average, by 1.7×, but loses on 2 of 3 workloads; the best for pauses depends on the workload.",
        ),
        (
            [8.0, 1.0, 0.98],
            "a is fastest on average, by 2.0×, but owes that to x; a has the shortest pauses, thanks to x.",
        ),
        (
            [8.0, 1.05, 1.05],
            "a is fastest on average, by 2.1×, but owes that to x; a has the shortest pauses, thanks to x.",
        ),
    ] {
        let desk = race(&[("x", 1.0, times[0]), ("y", 1.0, times[1]), ("z", 1.0, times[2])]);
        assert_eq!(answer(&desk), format!("With 95% confidence, {expected}"));
    }
}

#[test]
fn the_answer_says_why_there_is_no_winner() {
    for (a, b, control, doubt) in [
        (&[100][..], &[300][..], 100, "one run is too few to tell"),
        (&[300, 365, 430], &[400, 737, 1074], 100, "3 runs are too few to tell"),
        (&STEADY, &DOUBLE, 250, "the gap is under the noise floor, 150.0%"),
        // t(0.975, 4) × √2 × 1 ms / √3 is 2.3 ms.
        (&STEADY, &STEADY, 100, "with 95% confidence, they are within 3%"),
    ] {
        let desk = Desk::new();
        for (gc, times, idle) in [("a", a, 100), ("b", b, control)] {
            forge(&desk, "in", ("work", gc, "timed"), times);
            forge(&desk, "in", ("idle", gc, "noise-floor"), &[idle]);
        }
        assert_eq!(answer(&desk), format!("No collector is shown to be fastest: {doubt}."));
    }
}

#[test]
fn a_collector_too_noisy_to_judge_may_be_the_best() {
    for (a, c, contenders) in [
        ([99, 100, 101], [20, 300, 580], "a or c"),
        // The first is told from neither, and yet `b` beats `c`.
        ([10, 100, 190], [299, 300, 301], "a or b"),
    ] {
        let desk = Desk::new();
        for (gc, times) in [("a", a), ("b", DOUBLE), ("c", c)] {
            forge(&desk, "in", ("work", gc, "timed"), &times);
        }
        let expected = format!("{contenders} is fastest (3 runs are too few to tell which)");
        assert!(answer(&desk).contains(&expected), "{}", answer(&desk));
    }
}

#[test]
fn a_program_that_failed_is_not_counted_as_measured() {
    let desk = race(&[("x", 1.0, 2.0), ("y", 1.0, 2.0)]);
    forge_failure(&desk, "in", ("broken", "a", "survey"), "fault");
    desk.gclab("report in --out r")
        .expect(0, &["2 of 3 workloads", "broken failed, and is in no figure (fault)"]);
    assert!(desk.read("r/report.html").contains(">broken failed</a>"));

    cell_with(&desk, ["z", "a"], &[1], &[fulls(1, 1, 1)], |record| {
        record["outcome"] = json!("out-of-memory")
    });
    cell(&desk, ["z", "b"], &STEADY, &[fulls(1, 1, 1)]);
    desk.gclab("report in").expect(0, &["but fails on 1 of 3 workloads"]);
}

#[test]
fn the_answer_is_for_a_heap_in_which_the_fastest_had_to_collect() {
    let desk = Desk::new();
    // All three finish only in the larger heap, where `a` never collects.
    for (factor, gc, times) in
        [(2, "a", DOUBLE), (2, "b", STEADY), (5, "a", STEADY), (5, "b", DOUBLE), (5, "c", DOUBLE)]
    {
        forge_with(&desk, &factor.to_string(), ("work", gc, "timed"), &times, |record, _| {
            record["placement"]["heap_factor"] = json!(factor);
            if (factor, gc) == (5, "a") {
                record["timing"]["gc_ns"] = json!(0);
                record["pauses"]["rows"] = json!([]);
            }
        });
    }
    let change = "The heap's size changes the answer: in a heap of 5× the peak live size, a is faster than b.";
    desk.gclab("report 2 5 --tables")
        .expect(0, &["confidence, b is fastest", "heap 2× live size", change]);
    desk.gclab("report 5").expect(0, &["but never has to collect."]);
}

#[test]
fn work_differs_only_if_it_does_wherever_collections_fall() {
    // Against 10 collections that trace 30 MiB each, in three runs.
    for (counts, is_spread, verdict) in [
        ([20, 20, 20], true, "a traces least"),
        ([20, 20, 20], false, "these runs did not vary where collections fall"),
        ([11, 11, 11], true, "no difference is shown"),
        ([9, 30, 31], true, "no difference is shown"),
    ] {
        let desk = Desk::new();
        for (gc, counts) in [("a", [10; 3]), ("b", counts)] {
            forge_with(&desk, "in", ("work", gc, "timed"), &STEADY, |record, index| {
                collect(record, &[fulls(counts[index], 1, 30)]);
                record["counters"]["bytes_allocated"] = json!(1000 * MIB);
                if is_spread {
                    spread(record, index);
                }
            });
        }
        let text = desk.gclab("report in --tables").stdout;
        let line = text.lines().find(|line| line.contains("By mark/cons")).expect(&text);
        assert!(line.contains(verdict), "{line}");
        assert_eq!(text.contains("0.300 (0.300 to 0.300)"), is_spread, "{text}");
    }
}

#[test]
fn collections_that_may_lock_in_step_with_the_live_size_show_no_difference_in_work() {
    // Ten traces could each owe the whole swing to luck, and the gap is 200 MiB.
    for (swing, texts) in
        [(25, ["no difference is shown (where", "lock in step"]), (1, ["a traces least"; 2])]
    {
        let desk = Desk::new();
        forge_with(&desk, "in", ("work", "a", "survey"), &[1], |record, _| {
            record["survey"] = survey(30 * MIB);
            record["survey"]["live_swing_bytes"] = json!(swing * MIB);
        });
        cell(&desk, ["work", "a"], &STEADY, &[fulls(10, 100, 10)]);
        cell(&desk, ["work", "b"], &STEADY, &[fulls(10, 100, 30)]);
        desk.gclab("report in --tables").expect(0, &texts);
    }
}

#[test]
fn two_builds_of_a_collector_are_compared_on_one_workload() {
    let desk = Desk::new();
    for (build, times, idle) in [("old", DOUBLE, 100), ("new", STEADY, 104)] {
        for (cell, times) in
            [(("work", "a", "timed"), &times[..]), (("idle", "a", "noise-floor"), &[idle])]
        {
            forge_with(&desk, build, cell, times, |record, _| {
                record["build"]["executable_digest"] = json!(build)
            });
        }
    }
    let expected = ["a (build 2) is fastest", "work, 3 runs", "0.500×", "The noise floor is 4.0%"];
    let ran = desk.gclab("report old new --tables").expect(0, &expected);
    assert!(!ran.stdout.contains("not measured"), "{}", ran.stdout);
}

#[test]
fn settings_of_one_collector_are_not_collectors_and_keep_distinct_names() {
    let desk = Desk::new();
    for (nursery, tenure) in [(1, 1), (1, 2), (2, 1), (2, 2)] {
        let gc = format!("generational:nursery={nursery}M:tenure={tenure}:barrier=card");
        forge(&desk, "in", ("work", &gc, "timed"), &STEADY);
    }
    let ran =
        desk.gclab("report in").expect(0, &["No configuration is shown", " nursery=2M:tenure=1 "]);
    assert!(!ran.stdout.contains("barrier"), "{}", ran.stdout);
    for policy in ["share", "trim"] {
        forge_with(&desk, policy, ("work", "a", "timed"), &STEADY, |record, _| {
            record["settings"]["slices"] = json!(policy)
        });
    }
    desk.gclab("report share trim").expect(0, &["No slice policy is shown", "parents trimmed"]);
}

#[test]
fn thirteen_collectors_fit_one_screen_of_a_terminal() {
    let desk = Desk::new();
    for number in 1..=13 {
        let times = STEADY.map(|time| time * number);
        cell(&desk, ["work", &format!("gc{number:02}")], &times, &[fulls(1, 1, 1)]);
    }
    let ran = desk.gclab("report in --out r").expect(0, &["gc01 is fastest", "gc07", "1.30 s"]);
    assert!(ran.stdout.lines().count() <= 26 && !ran.stdout.contains("LBO"), "{}", ran.stdout);
}

#[test]
fn the_first_screen_keeps_to_120_words_beside_a_long_answer_and_failures() {
    let desk = Desk::new();
    let registry = gclab::Registry::builtin();
    let collectors = registry.collectors().iter().filter(|collector| collector.reclaims);
    for (number, collector) in (1..).zip(collectors) {
        for (workload, scale) in [("x", number), ("y", if number == 2 { 1 } else { number + 1 })] {
            cell_with(
                &desk,
                [workload, collector.name],
                &[999 * scale, 1000 * scale],
                &[fulls(1, 1, 1)],
                |record| {
                    record["outcome"] = json!(if number > 9 { "out-of-memory" } else { "ok" });
                },
            );
        }
    }
    desk.gclab("report in --out r").expect(0, &["semispace copying", "out-of-memory"]);
    let page = desk.read("r/report.html");
    let first = page.split_once("<header").unwrap().1.split_once("</header>").unwrap().0;
    let texts = first
        .split('<')
        .filter(|tag| !tag.starts_with("title>"))
        .filter_map(|tag| tag.split_once('>'));
    let words: usize = texts.map(|(_, text)| text.split_whitespace().count()).sum();
    assert!((100..=120).contains(&words), "{words}");
}

#[test]
fn a_sweeps_folder_says_what_its_collectors_are_and_what_its_programs_model() {
    let desk = Desk::new();
    desk.gclab("compare fib n=2 --gc no-gc --heap 1M --runs 1 --out r")
        .expect(0, &["never collects ", "Recursive Fibonacci"]);
    let mut manifest = desk.json("r/sweep.json");
    manifest["collectors"]["no-gc"] = json!("from <another> crate; and more");
    desk.write("r/sweep.json", manifest.to_string());
    let ran = desk.gclab("report r").expect(0, &["from <another> crate "]);
    assert!(!ran.stdout.contains("and more"));
    assert!(desk.read("r/report.html").contains(">from &lt;another&gt; crate<"));
}

#[test]
fn a_collector_that_counts_references_does_not_win_by_tracing_nothing() {
    let desk = Desk::new();
    cell(&desk, ["work", "a"], &STEADY, &[fulls(10, 100, 30)]);
    cell_with(&desk, ["work", "b"], &STEADY, &[fulls(10, 100, 0)], |record| {
        record["counters"]["objects_allocated"] = json!(1000);
        record["counters"]["count_changes"] = json!(2500);
    });
    let ran = desk
        .gclab("report in --tables --out r")
        .expect(0, &["for counting references", "counts/object"]);
    assert!(!ran.stdout.contains("traces least"));
    assert_eq!(csv_rows(&desk, "r/cells.csv")[1]["count_changes_per_object"], "2.5");
}

#[test]
fn a_nursery_that_goes_unused_is_named_unless_the_program_asked() {
    let desk = Desk::new();
    cell(&desk, ["work", "plain"], &STEADY, &[fulls(10, 80, 20)]);
    cell(&desk, ["work", "starved"], &STEADY, &[minors(2, 80, 1), fulls(8, 80, 20)]);
    cell_with(
        &desk,
        ["work", "obedient"],
        &STEADY,
        &[minors(1, 20, 1), fulls(39, 20, 20)],
        |record| {
            let rows = record["pauses"]["rows"].as_array_mut().unwrap();
            rows.iter_mut().for_each(|row| row[3] = json!("forced"));
        },
    );
    let ran =
        desk.gclab("report in --tables").expect(0, &["starved makes mostly full collections"]);
    assert_eq!(ran.stdout.matches("mostly full").count(), 1);
}

#[test]
fn the_laws_are_drawn_only_where_the_live_size_fits() {
    for (live, laws) in [(20, [true, true]), (120, [false, true])] {
        let desk = Desk::new();
        surveyed(&desk, "work", live * MIB);
        cell(&desk, ["work", "a"], &STEADY, &[fulls(10, 80, live)]);
        desk.gclab("report in --out r").expect(0, &[]);
        let chart = desk.read("r/charts/01-fib-work.svg");
        assert_eq!(["L/(H/2−L)", "L/(H−L)"].map(|law| chart.contains(law)), laws);
    }
}

#[test]
fn work_outside_pauses_counts_as_collection() {
    let desk = Desk::new();
    for (gc, times, outside) in [("a", STEADY, 0), ("b", DOUBLE, 80)] {
        cell_with(&desk, ["work", gc], &times, &[fulls(10, 100, 30)], |record| {
            let paused = record["timing"]["gc_ns"].as_u64().unwrap();
            record["timing"]["phase_ns"] =
                json!([["roots", paused / 4], ["trace", paused / 4 * 3]]);
            record["timing"]["outside_pauses_ns"] = json!(outside * MS);
        });
    }
    desk.gclab("report in --tables --out r").expect(
        0,
        &["b collects for 100 ms against 10.0 ms: the excess is mostly between pauses."],
    );
    // 100 ms over 1,024,000 KiB.
    let cell = &csv_rows(&desk, "r/cells.csv")[1];
    let names =
        ["gc_share", "gc_ns_per_kib", "mean_gc_ns", "mean_trace_ns", "mean_outside_pauses_ns"];
    assert_eq!(
        names.map(|name| &cell[name]),
        ["0.5", "97.65625", "100000000", "15000000", "80000000"]
    );
    assert!(desk.read("r/charts/01-fib-phases.svg").contains("outside pauses"));
}

#[test]
fn memory_over_time_weighs_each_workload_by_its_length() {
    let desk = Desk::new();
    for (gc, scale) in [("immix:growth=150", 1), ("immix:growth=300", 2)] {
        for (workload, instructions, limit) in [("short", 1000, 40), ("long", 3000, 8)] {
            forge_with(&desk, "r", (workload, gc, "timed"), &STEADY, |record, _| {
                record["counters"]["instructions"] = json!(instructions);
                record["counters"]["mean_limit_bytes"] = json!(limit * scale * MIB);
                record["counters"]["bytes_traced"] = json!(12 / scale * MIB);
            });
        }
    }
    desk.gclab("report r --tables --out out")
        .expect(0, &["Heaps that resize themselves, over 2 workloads"]);
    // (40 + 3 * 8) / 4 is 16, and the rounds pause for 19.8, 20 and 20.2 ms.
    let summary = desk.read("out/summary.md");
    assert!(
        summary.contains("| immix:growth=150 | 16.0 MiB | 24.0 MiB | 20.0 ms ± 0.5 |"),
        "{summary}"
    );
    assert!(summary.contains("| immix:growth=300 | 32.0 MiB | 12.0 MiB |"), "{summary}");
    assert!(!desk.read("out/charts/summary-resizing.svg").contains("growth="));
}

#[test]
fn runs_of_one_program_are_named_by_the_parameters_in_which_they_differ() {
    let desk = Desk::new();
    for rounds in ["1", "2"] {
        for (gc, times) in [("a", &STEADY), ("b", &DOUBLE)] {
            let label = format!("fib depth=7 rounds={rounds}");
            forge_with(&desk, "r", (&label, gc, "timed"), times, |record, _| {
                record["job"]["params"] = json!({ "depth": "7", "rounds": rounds });
            });
        }
    }
    desk.gclab("report r --out out").expect(0, &[]);
    let summary = desk.read("out/summary.md");
    assert!(summary.contains("| collector | fib rounds=1 | fib rounds=2 |"), "{summary}");
}

#[test]
fn own_time_leaves_out_pauses_and_lazy_sweeping() {
    let desk = Desk::new();
    forge(&desk, "r", ("w", "a", "timed"), &STEADY);
    // Of 200 ms, 20 are paused and 45 swept, which leaves 135 against 90.
    forge_with(&desk, "r", ("w", "b", "timed"), &DOUBLE, |record, _| {
        record["timing"]["outside_pauses_ns"] = json!(45 * MS);
    });
    desk.gclab("report r --baseline a --out out").expect(0, &[]);
    let summary = desk.read("out/summary.md");
    assert!(summary.contains("| 2.00× | 1.50× |"), "{summary}");
}

#[test]
fn own_time_does_not_take_waiting_for_sweeping() {
    let desk = Desk::new();
    forge(&desk, "r", ("w", "a", "timed"), &STEADY);
    // The same run, at half speed between its pauses. So sweeping seems to take twice its 45 ms.
    forge_with(&desk, "r", ("w", "b", "timed"), &DOUBLE, |record, index| {
        record["timing"]["wall_ns"] = json!(DOUBLE[index] * MS * 19 / 10);
        record["timing"]["outside_pauses_ns"] = json!(90 * MS);
    });
    desk.gclab("report r --baseline a --out out").expect(0, &["busy"]);
    let summary = desk.read("out/summary.md");
    assert!(summary.contains("| 2.00× | 1.50× |"), "{summary}");
}

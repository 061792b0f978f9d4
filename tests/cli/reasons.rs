//! Each kind of reason, on a case that is built to have that cause and on one that is built to have another.

use serde_json::{Value, json};

use crate::collections::*;
use crate::forged::*;
use crate::harness::*;

/// Checks what follows "because" in the finding on a figure. There, `a` must beat `b`.
#[track_caller]
fn assert_reason(desk: &Desk, figure: &str, expected: Option<&str>) {
    let text = desk.gclab("report in --tables").expect(0, &[]).stdout;
    let line = text.lines().find(|line| line.contains(&format!("By {figure}"))).expect(&text);
    assert!(line.contains(": a ") && line.contains(". b"), "{line}");
    let reason = line.split_once(", because ").map(|(_, reason)| reason.trim_end_matches('.'));
    assert_eq!(reason, expected, "{line}");
}

/// Gives a record one pause of so many milliseconds, all in one phase, that traces so many MiB in a hundred steps.
fn pause(record: &mut Value, (phase, time, traced): (&str, u64, u64)) {
    record["timing"]["gc_ns"] = json!(time * MS);
    collect(record, &[fulls(100, 10, traced)]);
    record["timing"]["phase_ns"] = json!([[phase, time * MS]]);
    record["timing"]["outside_pauses_ns"] = json!(0);
}

#[test]
fn a_gap_in_time_is_put_down_to_the_part_that_holds_most_of_it() {
    // `a` takes 100 ms, of which it traces 1 MiB at a time for 10. `b` takes 200.
    for (collecting, reason) in [
        (("trace", 100, 10), "b collects for 100 ms against 10.0 ms: it traces 10× as much"),
        (
            ("trace", 100, 1),
            "b collects for 100 ms against 10.0 ms: each byte takes it 10× as long to trace",
        ),
        (("trace", 100, 3), "b collects for 100 ms against 10.0 ms"),
        (
            ("roots", 100, 10),
            "b collects for 100 ms against 10.0 ms: the excess is mostly in its roots phase",
        ),
        (
            ("trace", 20, 10),
            "the program itself runs slower under b: its own time is 180 ms against 90.0 ms",
        ),
        (
            ("trace", 60, 10),
            "b collects for 60.0 ms against 10.0 ms, and the program's own time is 140 ms against 90.0 ms",
        ),
    ] {
        let desk = Desk::new();
        cell_with(&desk, ["work", "a"], &STEADY, &[], |record| pause(record, ("trace", 10, 1)));
        cell_with(&desk, ["work", "b"], &DOUBLE, &[], |record| pause(record, collecting));
        assert_reason(&desk, "time", Some(reason));
    }
}

#[test]
fn a_longer_pause_is_put_down_to_its_tracing_only_if_that_is_in_proportion() {
    for (traced, reason) in
        [(10, Some("b traces up to 10.0 MiB in one pause, against 1.0 MiB")), (2, None)]
    {
        let desk = Desk::new();
        cell_with(&desk, ["work", "a"], &DOUBLE, &[], |record| pause(record, ("trace", 10, 1)));
        cell_with(&desk, ["work", "b"], &DOUBLE, &[], |record| {
            pause(record, ("trace", 100, traced))
        });
        assert_reason(&desk, "longest pause", reason);
    }
}

#[test]
fn a_gap_in_work_is_put_down_to_survival_or_to_room_only_where_that_makes_it() {
    let repeating = Pauses { kept: 1, ..minors(20, 50, 45) };
    for (a, b, reason) in [
        (
            &[fulls(10, 100, 20)][..],
            &[minors(20, 50, 45)][..],
            Some("90% of what is allocated survives b's nursery"),
        ),
        // Its minor collections trace as much, but for some other cause, as next to nothing survives.
        (&[fulls(10, 100, 20)], &[repeating], None),
        // Much survives, but the gap is in its full collections.
        (&[fulls(10, 100, 20)], &[minors(2, 50, 45), fulls(9, 100, 90)], None),
        (
            &[minors(20, 50, 5)],
            &[fulls(10, 100, 30)],
            Some("at least 90% of what is allocated dies in a's nursery"),
        ),
        // It has a nursery, but most of what is allocated never sees that.
        (&[minors(2, 50, 1), fulls(5, 180, 10)], &[fulls(10, 100, 30)], None),
        (
            &[fulls(5, 180, 20)],
            &[fulls(10, 90, 20)],
            Some("b collects when objects fill 90.0 MiB, against 180.0 MiB, and so more often"),
        ),
        // It collects as often, and finds more live.
        (&[fulls(10, 90, 10)], &[fulls(10, 90, 20)], None),
    ] {
        let desk = Desk::new();
        cell(&desk, ["work", "a"], &STEADY, a);
        cell(&desk, ["work", "b"], &STEADY, b);
        assert_reason(&desk, "mark/cons", reason);
    }
}

#[test]
fn trimming_and_never_collecting_are_reasons_for_a_gap_in_work() {
    for (trimmed, reason) in
        [(100, Some("b traces 100.0 MiB to find the slices to trim")), (10, None)]
    {
        let desk = Desk::new();
        cell(&desk, ["work", "a"], &STEADY, &[fulls(10, 90, 10)]);
        cell_with(&desk, ["work", "b"], &STEADY, &[fulls(10, 90, 20)], |record| {
            record["counters"]["trim_bytes_traced"] = json!(trimmed * MIB);
        });
        assert_reason(&desk, "mark/cons", reason);
    }
    let desk = Desk::new();
    cell_with(&desk, ["work", "a"], &STEADY, &[], |record| {
        record["timing"]["gc_ns"] = json!(0);
        record["counters"]["bytes_allocated"] = json!(900 * MIB);
    });
    cell(&desk, ["work", "b"], &STEADY, &[fulls(10, 90, 20)]);
    assert_reason(&desk, "mark/cons", Some("a never has to collect"));
}

/// Writes a minimum heap, with some counters, all in MiB.
fn min_heap(desk: &Desk, (gc, policy): (&str, &str), budget: u64, counters: &[(&str, u64)]) {
    forge_with(desk, "in", ("work", gc, "min-heap"), &[1], |record, _| {
        record["settings"]["slices"] = json!(policy);
        record["settings"]["max_heap_bytes"] = json!(budget * MIB);
        record["counters"] = counters.iter().map(|&(name, size)| (name, size * MIB)).collect();
    });
}

#[test]
fn a_gap_in_memory_is_put_down_to_the_part_that_holds_most_of_it() {
    let full = ("bytes_at_end", 10);
    for (budget, counters, reason) in [
        (
            10,
            [full, ("native_overshoot_bytes", 20)],
            Some("20.0 MiB of b's 30.0 MiB is a native's overshoot, against 0 B"),
        ),
        (
            10,
            [full, ("scratch_bytes", 20)],
            Some("20.0 MiB of b's 30.0 MiB is work lists and remembered sets, against 0 B"),
        ),
        (
            30,
            [full, ("scratch_bytes", 0)],
            Some(
                "20.0 MiB of b's 30.0 MiB is room that objects never fill, such as a copy reserve, against 0 B",
            ),
        ),
        (
            30,
            [("bytes_at_end", 30), ("scratch_bytes", 0)],
            Some("30.0 MiB of b's 30.0 MiB is objects, live or dead, against 10.0 MiB"),
        ),
        (20, [full, ("scratch_bytes", 10)], None),
    ] {
        let desk = Desk::new();
        min_heap(&desk, ("a", "share"), 10, &[full]);
        min_heap(&desk, ("b", "share"), budget, &counters);
        assert_reason(&desk, "minimum heap", reason);
    }
}

#[test]
fn pinning_is_the_reason_only_where_a_policy_frees_most_of_the_gap() {
    let pinning =
        "18.0 MiB is pinned by slices under share, so 20.0 MiB is live, against 2.0 MiB under trim";
    let reserve = "21.0 MiB of b's 41.0 MiB is room that objects never fill, such as a copy reserve, against 1.0 MiB";
    // `b` shares, and has 20 MiB live in two semispaces. In the last case `a` has less live, but not by trimming.
    for (pinned, trimmed_live, for_memory, for_work) in
        [(18, 2, Some(pinning), Some(pinning)), (1, 19, Some(reserve), None), (1, 2, None, None)]
    {
        let desk = Desk::new();
        for (gc, policy, live, pinned) in
            [("b", "share", 20, pinned), ("a", "trim", trimmed_live, 0)]
        {
            forge_with(&desk, "in", ("work", gc, "survey"), &[1], |record, _| {
                record["settings"]["slices"] = json!(policy);
                record["survey"] = survey(live * MIB);
                record["survey"]["pinning"]["held_bytes"] = json!(pinned * MIB);
            });
            min_heap(
                &desk,
                (gc, policy),
                if gc == "b" { 41 } else { live + 1 },
                &[("bytes_at_end", live)],
            );
            cell_with(
                &desk,
                ["work", gc],
                &STEADY,
                &[fulls(10, 90, if gc == "b" { 20 } else { 2 })],
                |record| {
                    record["settings"]["slices"] = json!(policy);
                    record["counters"]["slice_bytes_copied"] = json!(u64::from(policy == "trim"));
                },
            );
        }
        assert_reason(&desk, "minimum heap", for_memory);
        assert_reason(&desk, "mark/cons", for_work);
    }
}

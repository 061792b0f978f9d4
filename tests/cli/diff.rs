//! `gclab diff`: its summary, its gate under a spread of runs, and its page.

use serde_json::json;

use crate::forged::*;
use crate::harness::*;

/// Writes a cell whose runs have these heaps, in KiB, and trace these bytes.
fn forge_spread(desk: &Desk, folder: &str, runs: &[(u64, u64)]) {
    forge_with(desk, folder, ("work", "a", "timed"), &vec![100; runs.len()], |record, index| {
        let (heap, traced) = runs[index];
        record["placement"]["heap_factor"] = json!(3.0);
        record["settings"]["heap_bytes"] = json!(heap << 10);
        record["counters"]["bytes_traced"] = json!(traced);
    });
}

const SPREAD: [(u64, u64); 5] =
    [(3000, 2000), (2800, 500), (3200, 2500), (2900, 1000), (3100, 4000)];

#[test]
fn the_gate_finds_a_small_rise_within_a_wide_spread_and_ignores_luck() {
    let desk = Desk::new();
    forge_spread(&desk, "old", &SPREAD);
    forge_spread(&desk, "same", &[SPREAD[0], SPREAD[4], SPREAD[3], SPREAD[2], SPREAD[1]]);
    desk.gclab("diff old same --fail-above 0").expect(0, &["Counters: identical"]);

    // Its heaps are a little larger too, as they are when a program's live size has changed.
    forge_spread(&desk, "worse", &SPREAD.map(|(heap, traced)| (heap + 10, traced * 11 / 10)));
    desk.gclab("diff old worse --fail-above 9")
        .expect(1, &["Bytes traced rose in 1 (by 10.0%)", "bytes_traced +10.0%"]);
    desk.gclab("diff old worse --fail-above 10").expect(0, &[]);

    forge_spread(
        &desk,
        "lucky",
        &[(3000, 4000), (2800, 2500), (3200, 500), (2900, 4000), (3100, 1000)],
    );
    desk.gclab("diff old lucky --fail-above 0").expect(0, &["no change is shown", "~+20.0%"]);

    // One run that went the other way does not hide a rise that the rest make plain.
    let tripled = [(3000, 6000), (2800, 499), (3200, 7500), (2900, 5000), (3100, 9000)];
    forge_spread(&desk, "tripled", &tripled);
    desk.gclab("diff old tripled --fail-above 100").expect(1, &["bytes_traced +180%"]);
}

#[test]
fn results_that_were_not_spread_are_compared_with_the_run_in_the_same_heap() {
    let desk = Desk::new();
    forge_spread(&desk, "spread", &SPREAD);
    forge_spread(&desk, "plain", &[(3000, 2000); 3]);
    forge_spread(&desk, "better", &[(3000, 1900); 3]);
    for line in ["plain spread", "spread plain"] {
        desk.gclab(&format!("diff {line} --fail-above 0")).expect(0, &["Counters: identical"]);
    }
    desk.gclab("diff better spread --fail-above 5").expect(1, &["bytes_traced +5.26%"]);

    // With an even number of runs, none has the stated heap.
    forge_spread(&desk, "even", &[(2900, 2100), (3100, 2500)]);
    forge_spread(&desk, "far", &[(2900, 4100), (3100, 4500)]);
    desk.gclab("diff plain even --fail-above 0").expect(0, &["the same --runs", "~+15.0%"]);
    desk.gclab("diff plain far --fail-above 100").expect(1, &["bytes_traced +115%"]);
}

#[test]
fn sweeps_that_differ_by_their_slice_policy_are_compared() {
    let desk = Desk::new();
    desk.write("a.asm", "buffer r0, 4000\ncall 1, decode\nslice r0, r0, 0, 1000");
    for (folder, flags) in [
        ("share", "--slices share"),
        ("copy", "--slices copy"),
        ("both", "--slices copy,trim"),
        ("other", "--gc immix"),
    ] {
        let gc = if flags.contains("--gc") { "" } else { "--gc no-gc" };
        desk.gclab(&format!("compare a.asm {gc} {flags} --heap 1M --runs 1 --out {folder}"))
            .expect(0, &[]);
    }
    let ran =
        desk.gclab("diff share copy --html d.html").expect(0, &["slice_bytes_copied", "from 0"]);
    let opening = "copy (slices: copy) against share (slices: share): 1 cell finished in both.";
    assert!(
        ran.stdout.starts_with(opening) && desk.read("d.html").contains(opening),
        "{}",
        ran.stdout
    );
    desk.gclab("diff share both").expect(0, &["no-gc + share → copy", "no-gc + share → trim"]);
    // A policy in common is compared with itself, and the other is missing.
    desk.gclab("diff both copy --fail-above 0")
        .expect(1, &["identical", "no-gc + trim, heap 1.0 MiB: only in the old"]);
    desk.gclab("diff share other").expect(2, &["no cell in common", "the new have immix"]);

    desk.gclab("diff copy share --html d.html").expect(0, &[]);
    desk.gclab("diff copy share --html share/report.html").expect(2, &["not replaced"]);
}

#[test]
fn many_changes_are_summed_up_unless_all_are_asked_for() {
    let desk = Desk::new();
    for (folder, value) in [("old", 100), ("new", 150)] {
        for gc in ["a", "b", "c"] {
            forge_with(&desk, folder, ("work", gc, "timed"), &[100], |record, _| {
                (0..10).for_each(|number| {
                    record["counters"][format!("count_{number}")] = json!(value)
                });
                record["counters"]["stores"] = json!(if gc == "b" { value * value } else { 1 });
            });
        }
    }
    let summary =
        ["too few runs to tell in 3 cells", "changed in 3 of 3 cells", "stores +125%, in work, b,"];
    let ran = desk.gclab("diff old new --html d.html").expect(0, &summary);
    assert!(
        ran.stdout.lines().count() < 15 && ran.stdout.contains("the 31 changes"),
        "{}",
        ran.stdout
    );
    let whole = desk.gclab("diff old new --tables").stdout;
    assert_eq!([whole, desk.read("d.html")].map(|text| text.matches("count_7").count()), [3, 4]);
}

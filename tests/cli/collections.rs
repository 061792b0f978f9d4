//! Forged cells whose collections are given, so that their work is known by hand.

use serde_json::{Value, json};

use crate::forged::*;
use crate::harness::*;

pub const MIB: u64 = 1 << 20;
pub const STEADY: [u64; 3] = [99, 100, 101];
pub const DOUBLE: [u64; 3] = [199, 200, 201];

/// Some pauses alike, in MiB: each comes after so much allocation, and adds `kept` to the heap.
#[derive(Clone, Copy)]
pub struct Pauses {
    pub kind: &'static str,
    pub count: u64,
    pub after: u64,
    pub traced: u64,
    pub kept: u64,
}

pub const fn fulls(count: u64, after: u64, traced: u64) -> Pauses {
    Pauses { kind: "full", count, after, traced, kept: 0 }
}

pub const fn minors(count: u64, after: u64, traced: u64) -> Pauses {
    Pauses { kind: "minor", count, after, traced, kept: traced }
}

/// Gives a record these pauses in a heap of 200 MiB. The first takes all the time that is paused.
pub fn collect(record: &mut Value, all: &[Pauses]) {
    let paused = record["timing"]["gc_ns"].as_u64().unwrap();
    let mut rows = Vec::new();
    let mut left = 0;
    for pauses in all {
        for _ in 0..pauses.count {
            let length = if rows.is_empty() { paused } else { 0 };
            let before = left + pauses.after * MIB;
            left += pauses.kept * MIB;
            let traced = pauses.traced * MIB;
            rows.push(json!([
                paused - length,
                length,
                pauses.kind,
                "allocation",
                before,
                left,
                0,
                traced,
                0,
                0,
                length
            ]));
        }
    }
    let sum = |each: &dyn Fn(&Pauses) -> u64| -> u64 {
        all.iter().map(|pauses| pauses.count * each(pauses)).sum()
    };
    for (name, value) in [
        ("bytes_allocated", sum(&|pauses| pauses.after * MIB)),
        ("bytes_traced", sum(&|pauses| pauses.traced * MIB)),
        ("collections", sum(&|_| 1)),
        ("minor_collections", sum(&|pauses| u64::from(pauses.kind == "minor"))),
        ("full_collections", sum(&|pauses| u64::from(pauses.kind == "full"))),
    ] {
        record["counters"][name] = json!(value);
    }
    record["counters"].as_object_mut().unwrap().remove("nursery_bytes");
    record["pauses"]["rows"] = json!(rows);
    record["settings"]["heap_bytes"] = json!(200 * MIB);
    record["settings"]["max_heap_bytes"] = json!(200 * MIB);
}

/// Makes a record one of the runs of a sweep that moves the collections.
pub fn spread(record: &mut Value, index: usize) {
    record["placement"]["is_spread"] = json!(true);
    record["settings"]["prefill_bytes"] = json!(index);
}

/// Writes a cell into the folder `in`. All its runs do the same work, wherever their collections fall.
pub fn cell(desk: &Desk, [workload, gc]: [&str; 2], times: &[u64], pauses: &[Pauses]) {
    cell_with(desk, [workload, gc], times, pauses, |_| {});
}

pub fn cell_with(
    desk: &Desk,
    [workload, gc]: [&str; 2],
    times: &[u64],
    pauses: &[Pauses],
    edit: impl Fn(&mut Value),
) {
    forge_with(desk, "in", (workload, gc, "timed"), times, |record, index| {
        collect(record, pauses);
        spread(record, index);
        edit(record);
    });
}

pub fn surveyed(desk: &Desk, workload: &str, peak_live: u64) {
    forge_with(desk, "in", (workload, "a", "survey"), &[1], |record, _| {
        record["survey"] = survey(peak_live)
    });
}

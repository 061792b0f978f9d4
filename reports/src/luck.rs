//! Simulated sweeps, which count how often collectors that do the same work are told apart.

use gclab_record::{Bytes, Placement, Record, Role};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::analysis::{Analysis, Metric};
use crate::results::Results;

const COLLECTORS: usize = 13;
const WORKLOADS: usize = 6;
const RUNS: u32 = 5;
const SWEEPS: usize = 60;
const ALLOCATED: f64 = 1e9;

/// One round of a sweep that spreads its heaps, with no time or work yet.
fn record(workload: usize, collector: usize, repetition: u32) -> Record {
    let job = json!({ "label": workload.to_string(), "program": { "name": "p", "digest": "" }, "params": {}, "seed": 1 });
    let settings = json!({
        "gc": collector.to_string(), "options": {}, "heap_bytes": repetition, "max_heap_bytes": 0,
        "slices": "share", "max_stack_bytes": 1 << 30,
    });
    let placement = Placement {
        heap_factor: Some(4.0),
        repetition,
        is_spread: true,
        ..Placement::untimed(Role::Timed)
    };
    let record = json!({
        "format": 1, "outcome": "ok", "job": job, "settings": settings, "placement": placement,
        "output": gclab_record::Output::default(), "timing": gclab_record::Timing::default(),
        "counters": { "bytes_allocated": ALLOCATED as u64, "bytes_traced": 0 },
        "build": { "version": "", "profile": "release" },
        "host": { "id": "", "os": "", "arch": "", "cpu": "", "cores": 1, "memory_bytes": 0 },
        "pauses": { "columns": [], "rows": [] },
    });
    serde_json::from_str(&record.to_string()).unwrap()
}

/// A run's mark/cons, and that of one of its collections. It is given its heap's place in the spread and
/// its collector's own offset, both from 0 to 1.
type Model = fn(f64, f64, &mut Random) -> (f64, f64);

/// In how many of some sweeps any difference in work is shown. The last collector traces `scale` times as much.
fn told_apart(model: Model, scale: f64, sweeps: usize) -> usize {
    let mut results = Results::default();
    for (workload, collector) in
        (0..WORKLOADS).flat_map(|workload| (0..COLLECTORS).map(move |each| (workload, each)))
    {
        (1..=RUNS).for_each(|repetition| results.add(&record(workload, collector, repetition)));
    }
    let mut random = Random::seed_from_u64(1);
    let mut shows_any = || {
        for workload in &mut results.workloads {
            let heaps: Vec<_> = (0..RUNS)
                .map(|stratum| (f64::from(stratum) + random.random::<f64>()) / f64::from(RUNS))
                .collect();
            for (index, cell) in workload.cells.iter_mut().enumerate() {
                let offset = random.random();
                let scale = if index + 1 == COLLECTORS { scale } else { 1.0 };
                for (work, &heap) in
                    cell.runs.iter_mut().filter_map(|run| run.work.as_mut()).zip(&heaps)
                {
                    let (all, one) = model(heap, offset, &mut random);
                    [work.traced, work.largest_pause] =
                        [all, one].map(|part| Bytes((part * scale * ALLOCATED) as u64));
                }
            }
        }
        let analysis = Analysis::new(&results);
        let level = results.levels[0];
        let mut parts = results
            .workloads
            .iter()
            .map(|workload| analysis.verdict_on(Metric::MarkCons, level, workload));
        parts.any(|verdict| verdict.is_decisive())
            || analysis.verdict(Metric::MarkCons, level).is_decisive()
    };
    (0..sweeps).filter(|_| shows_any()).count()
}

/// Whether the program ends just before its fourth collection or just after. Most cells do not vary at all.
const LAST_COLLECTION: Model = |heap, offset, _| (0.1 * (3.4 + 0.2 * heap + offset).floor(), 0.1);
/// Collections lock in step with the live size, so work swings fivefold over the spread of heaps.
const SAWTOOTH: Model = |heap, offset, _| (0.05 + 0.2 * (heap + offset).fract(), 0.005);
/// Each run is a fresh draw from that swing.
const SCATTERED: Model = |_, _, random| (0.05 + 0.2 * random.random::<f64>(), 0.005);

#[test]
fn collectors_that_do_the_same_work_are_told_apart_in_under_one_sweep_in_twenty() {
    for model in [LAST_COLLECTION, SAWTOOTH, SCATTERED] {
        let count = told_apart(model, 1.0, SWEEPS);
        assert!(20 * count < SWEEPS, "{count} of {SWEEPS}");
    }
}

#[test]
fn one_whose_work_lies_beyond_the_spread_is_told_apart() {
    for (model, scale) in [(LAST_COLLECTION, 3.0), (SAWTOOTH, 8.0)] {
        assert_eq!(told_apart(model, scale, 3), 3);
    }
}

//! The textbook's laws, which the collectors' counters must obey within 10%.
//!
//! The program is the radioactive-decay model: each new object takes the place of a random one in a pool.

use gclab_gc::Bytes;
use gclab_lab::run::{Finished, Job};
use gclab_record::Outcome;

use crate::harness::*;

/// The pool's objects. Each is a line of Immix and a size class of the free lists, so neither wastes any.
const POOL: f64 = (1 << 20) as f64;
/// The live size: those objects, and a word for each in the pool.
const LIVE: f64 = POOL * (1.0 + 8.0 / 128.0);

fn decay(spec: &str, heap: f64) -> Finished {
    let job = job(
        "synthetic survival=1 mutation=0 text-share=0 large-share=0 min-size=128 max-size=128 live=1M objects=400000",
    );
    let finished = quietly(&job, &in_heap(spec, Bytes(heap as u64)));
    assert_eq!(finished.outcome, Outcome::Ok, "{spec}");
    finished
}

fn over_allocated(finished: &Finished, counter: &str) -> f64 {
    finished.counters[counter] as f64 / finished.counters["bytes_allocated"] as f64
}

#[track_caller]
fn assert_near(measured: f64, law: f64, context: &str) {
    assert!((measured / law - 1.0).abs() <= 0.1, "{context}: {measured} against {law}");
}

#[test]
fn a_semispace_traces_the_live_size_for_each_half_heap_less_that() {
    for spec in ["fixed-arena", "page-linked"] {
        for heap in [3.0 * LIVE, 4.0 * LIVE, 7.0 * LIVE] {
            let mark_cons = over_allocated(&decay(spec, heap), "bytes_traced");
            assert_near(mark_cons, LIVE / (heap / 2.0 - LIVE), &format!("{spec} in {heap}"));
        }
    }
}

#[test]
fn marking_in_place_traces_the_live_size_for_each_heap_less_that() {
    for spec in ["mark-sweep", "mark-compact", "immix"] {
        for heap in [2.0 * LIVE, 3.0 * LIVE, 5.0 * LIVE] {
            let mark_cons = over_allocated(&decay(spec, heap), "bytes_traced");
            assert_near(mark_cons, LIVE / (heap - LIVE), &format!("{spec} in {heap}"));
        }
    }
}

#[test]
fn what_survives_a_nursery_follows_the_decay() {
    for collector in ["generational", "gen-immix"] {
        for nursery in [POOL / 4.0, POOL, POOL * 3.0] {
            let spec = format!("{collector}:tenure=1:nursery={nursery}");
            let finished = decay(&spec, 150.0 * POOL);
            assert_eq!(finished.counters["nursery_bytes"], nursery as u64);
            let law = POOL / nursery * (1.0 - (-nursery / POOL).exp());
            assert_near(over_allocated(&finished, "bytes_promoted"), law, &spec);
        }
    }
}

#[test]
fn tracing_at_a_rate_needs_the_live_size_over_it_as_headroom() {
    for rate in [1.0, 4.0, 16.0] {
        let counters = decay(&format!("incremental:quantum=8K:rate={rate}"), 5.0 * LIVE).counters;
        assert_eq!(counters["cycles_rushed"] + counters["full_collections"], 0);
        let headroom = counters["bytes_allocated_black"] as f64 / counters["cycles"] as f64;
        assert_near(headroom, LIVE / rate, &format!("rate {rate}"));
    }
}

/// The flip comes early by the cycle's headroom, with the pacer's margin of a quarter on it twice over.
#[test]
fn baker_is_a_semispace_that_flips_early_by_its_headroom() {
    for (rate, heap) in [(16.0, 7.0 * LIVE), (4.0, 9.0 * LIVE)] {
        let finished = decay(&format!("baker:quantum=8K:rate={rate}"), heap);
        assert_eq!(finished.counters["cycles_rushed"] + finished.counters["full_collections"], 0);
        let law = LIVE / (heap / 2.0 - LIVE - 1.25 * 1.25 * LIVE / rate);
        assert_near(over_allocated(&finished, "bytes_traced"), law, &format!("rate {rate}"));
    }
}

/// Each minor collection keeps the share `(L/N)(1 - e^(-N/L))` of the N that it finds.
#[test]
fn sticky_marks_trace_only_what_survives_the_decay() {
    let finished = decay("sticky-immix:evacuate=off", 9.0 * POOL);
    let counters = &finished.counters;
    let interval = counters["bytes_allocated"] as f64 / (counters["collections"] as f64 + 0.5);
    let law = POOL / interval * (1.0 - (-interval / POOL).exp());
    assert_near(over_allocated(&finished, "bytes_traced"), law, "sticky-immix");
}

/// An epoch of N allocations promotes `L(1 - e^(-N/L))`, so the goal G is met when N = -L ln(1 - G/L). Each
/// survivor takes a logged slot of the pool, which counts towards the goal too.
#[test]
fn a_pause_goal_sets_the_epoch_by_the_decay() {
    for goal in [POOL / 4.0, POOL / 2.0] {
        let finished = decay(&format!("lxr:goal={goal}"), 100.0 * POOL);
        let counters = &finished.counters;
        let epoch = counters["bytes_allocated"] as f64 / counters["minor_collections"] as f64;
        assert_near(epoch, -POOL * (1.0 - goal / LIVE).ln(), &format!("goal {goal}"));
    }
}

/// A young pause copies the eden's survivors S, and those of the last pause that have lived through N more.
#[test]
fn g1_copies_a_survivor_twice_within_its_goal() {
    for goal in [POOL / 2.0, POOL] {
        let finished = decay(&format!("g1:goal={goal}"), 200.0 * POOL);
        let counters = &finished.counters;
        let pauses = counters["minor_collections"] as f64;
        let lasting = (-(counters["bytes_allocated"] as f64) / pauses / POOL).exp();
        let law = POOL * (1.0 - lasting) * (1.0 + lasting);
        let copied = counters["bytes_copied"] as f64 / pauses;
        assert_near(copied, law, &format!("goal {goal}"));
        assert!(copied <= goal && copied > 0.8 * goal, "{copied} for a goal of {goal}");
    }
}

#[test]
fn appels_collector_makes_no_more_full_collections_than_a_semispace() {
    for line in [
        "header-table requests=3000 slots=100",
        "queue length=5000 operations=100000",
        "binary-trees depth=10",
        "fragment batch=100K rounds=6",
        "splay nodes=100 depth=3 steps=20",
        "synthetic objects=30000 live=200K survival=0.5 large-share=0.01",
    ] {
        let job = job(line);
        let least = least_heap(&job, "page-linked");
        for heap in [least * 21 / 20, least * 13 / 10, least * 3].map(Bytes) {
            let fulls = |spec: &str| {
                checked(&job, &in_heap(spec, heap)).counters["full_collections"] as f64
            };
            let most = 1.15 * fulls("page-linked") + 1.0;
            for options in ["", ":nursery=8K", ":nursery=1G:tenure=4:survivor=100"] {
                let made = fulls(&format!("generational{options}"));
                assert!(made <= most, "{line} in {heap}{options}: {made} against {most}");
            }
        }
    }
}

/// A stack of 50,000 frames, each with a pair, and then a full collection.
fn deep() -> Job {
    assembly(
        "mov r0, 50000 | call 1, down | ret | .func down(left) | .reg held | pack held, 1, 2 | beq left, 0, bottom | sub left, left, 1 | call 1, down | get r0, held, 0 | ret | bottom: gc | get r0, held, 0 | ret",
    )
}

#[test]
fn the_proportional_limit_counts_each_root_once() {
    // Each frame has two slots of 16 bytes: its link, and the register that holds its pair.
    let roots = 50_000.0 * 32.0;
    let pairs = 50_000.0 * 24.0;
    for (collector, copies) in [
        ("mark-sweep", 1.0),
        ("mark-compact", 1.0),
        ("immix", 1.0),
        ("fixed-arena", 2.0),
        ("generational", 2.0),
    ] {
        let pauses = quietly(&deep(), &settings(&format!("{collector}:growth=1000"))).pauses;
        assert_near(
            pauses.last().unwrap().limit_bytes.0 as f64,
            10.0 * (copies * pairs + roots),
            collector,
        );
    }
}

#[test]
fn membalancer_takes_its_speed_from_full_collections_alone() {
    // Beside a list of 100,000 pairs, a ring of 20,000 gives every minor collection work.
    let job = assembly(
        "mov r1, nil | mov r2, 100000 | build: pack r1, r1, 0 | sub r2, r2, 1 | bgt r2, 0, build | array r3, 20000, nil | gc | mov r2, 400000 | churn: pack r0, 1, 2 | mod r4, r2, 20000 | set r3, r4, r0 | sub r2, r2, 1 | bgt r2, 0, churn | gc | len r0, r1 | len r0, r3 | ret",
    );
    let spec = "gen-immix:sizing=membalancer:memory-cost=50:nursery=256K";
    let pauses = quietly(&job, &settings(spec)).pauses;
    assert!(pauses.iter().filter(|pause| pause.kind == "minor").count() > 30);
    // In MiB: the loop allocates 3 words in 5 instructions, and a full collection scans 260,000 slots and
    // traces 380,000 words.
    let speed = 380_000.0 / (260_000.0 + 380_000.0 / 8.0);
    let live = (120_000.0 * 24.0 + 160_000.0) / POOL;
    let limit = live + (live * 3.0 / (5.0 + 3.0 / 8.0) / (50e-6 * speed)).sqrt();
    assert_near(pauses.last().unwrap().limit_bytes.0 as f64 / POOL, limit, spec);
}

#[test]
fn membalancer_gives_less_room_to_a_heap_that_has_nothing_to_scan() {
    // Each holds 8 MiB. The array's work is 9/8 for each word and the buffer's 1/8, and the root of 9 is 3.
    let room = |make| {
        let job = assembly(&format!(
            "{make} | gc | mov r2, 1000 | churn: pack r0, 1, 2 | sub r2, r2, 1 | bgt r2, 0, churn | gc | len r0, r1 | ret"
        ));
        let spec = "mark-sweep:sizing=membalancer:memory-cost=100";
        quietly(&job, &settings(spec)).pauses.last().unwrap().limit_bytes.0 as f64 / POOL - 8.0
    };
    assert_near(room("array r1, 1048576, 0") / room("buffer r1, 8388608"), 3.0, "the ratio");
}

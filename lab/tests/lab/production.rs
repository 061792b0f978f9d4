//! What the designs of today's runtimes must show, by counters.

use std::cell::RefCell;
use std::rc::Rc;

use gclab_gc::{Bytes, CollectionKind, Pause};
use gclab_lab::run::{Finished, Watch, run};

use crate::harness::*;

fn with_pauses(line: &str, spec: &str, heap: Bytes) -> (Finished, Vec<Pause>) {
    let job = job(line);
    let pauses = Rc::new(RefCell::new(Vec::new()));
    let seen = pauses.clone();
    let listener = Box::new(move |pause: &Pause| seen.borrow_mut().push(*pause));
    let finished =
        run(&job, &in_heap(spec, heap), Watch { listener: Some(listener), ..Watch::quietly() });
    assert_printed(&finished, &job.expected_output().unwrap(), spec);
    (finished, pauses.take())
}

fn work(pause: &Pause) -> Bytes {
    pause.bytes_copied + pause.bytes_marked
}

#[test]
fn sticky_marks_do_a_third_of_the_work_of_immix_in_less_memory_than_a_nursery() {
    let trees = job("binary-trees depth=12");
    let [sticky, whole] = ["sticky-immix", "immix"]
        .map(|spec| checked(&trees, &in_heap(spec, Bytes::kib(1536))).counters["bytes_traced"]);
    assert!(sticky * 3 <= whole, "{sticky} {whole}");
    let queue = job("queue operations=100000");
    let [sticky, nursery] = ["sticky-immix", "gen-immix"].map(|spec| least_heap(&queue, spec));
    assert!(sticky < nursery, "{sticky} {nursery}");
}

#[test]
fn the_pauses_of_g1_do_not_grow_with_the_live_size() {
    let [small, large] = [150, 16 * 150].map(|nodes| {
        let line = format!("splay nodes={nodes} depth=3 steps=200");
        let heap = peak_live(&job(&format!("splay nodes={nodes} depth=3 steps=1"))) * 4;
        let (finished, pauses) = with_pauses(&line, "g1:goal=128K:quantum=16K", heap);
        assert_eq!(finished.counters["full_collections"], 0, "{nodes}");
        assert!(finished.counters["mixed_collections"] > 0, "{nodes}");
        let mut work: Vec<_> = pauses.iter().map(work).collect();
        work.sort_unstable();
        work[work.len() * 95 / 100]
    });
    assert!(large <= small * 2, "{small} {large}");
}

#[test]
fn cycles_count_the_pauses_that_end_one_whether_the_heap_grows_or_is_tight() {
    let growing = job("long-list length=300000 rounds=2");
    let tight = job("synthetic objects=20000 live=600K max-size=600");
    for spec in ["incremental", "g1", "baker", "lxr"] {
        for (job, settings) in [(&growing, settings(spec)), (&tight, in_heap(spec, Bytes::mib(2)))]
        {
            let Finished { counters, pauses, .. } = checked(job, &settings);
            let ends = pauses.iter().filter(|pause| pause.kind == "cycle").count();
            assert_eq!(counters["cycles"], ends as u64, "{} under {spec}", job.label());
        }
    }
}

#[test]
fn the_largest_increment_of_baker_includes_its_flip() {
    let (finished, pauses) =
        with_pauses("deep-stack depth=30000 rounds=2", "baker:quantum=16K", Bytes::mib(4));
    let increments = pauses.iter().filter(|pause| pause.kind == CollectionKind::Increment);
    let most_copied = increments.map(|pause| pause.bytes_copied.0).max().unwrap();
    assert!(most_copied > 100_000 && finished.counters["largest_increment_bytes"] >= most_copied);
}

/// A list of 1,000 pairs in `r1`, some steps, and then a body that is run ten times.
fn ten_times_in_a_cycle(spec: &str, steps: &str, body: &str) -> gclab_gc::Counters {
    let job = assembly(&format!(
        "pack r1, 0, nil | mov r0, r1 | call 1, weak-box | mov r3, r0 | mov r2, 1000
        build: pack r1, 0, r1 | sub r2, r2, 1 | bgt r2, 0, build | {steps} | mov r2, 10
        again: {body} | sub r2, r2, 1 | bgt r2, 0, again | len r0, r1 | ret"
    ));
    quietly(&job, &in_heap(spec, Bytes::mib(8))).counters
}

#[test]
fn what_a_cycle_does_is_counted_though_it_never_ends() {
    let counters = ten_times_in_a_cycle("incremental", "gcstep | gcstep", "pack r0, 1, 2");
    assert_eq!((counters["cycles"], counters["bytes_allocated_black"]), (0, 240));
    let counters = ten_times_in_a_cycle("baker", "gcstep", "mov r0, r3 | call 1, weak-key");
    assert_eq!((counters["cycles"], counters["read_barrier_tests"]), (0, 10));
}

#[test]
fn g1_compacts_in_place_as_its_last_resort() {
    let job = job("splay nodes=400 depth=3 steps=3");
    let finished = checked(&job, &in_heap("g1", peak_live(&job) * 5 / 4));
    assert!(finished.counters["full_collections"] > 0);
}

#[test]
fn every_pause_of_baker_is_bounded_and_its_barrier_works_just_after_a_flip() {
    for line in ["binary-trees depth=13", "big-array length=100000 stores=3000"] {
        let (finished, pauses) = with_pauses(line, "baker:quantum=16K", Bytes::mib(6));
        let counters = &finished.counters;
        assert!(counters["cycles"] > 2, "{line}");
        assert_eq!(counters["cycles_rushed"] + counters["full_collections"], 0, "{line}");
        assert!(pauses.iter().all(|pause| pause.bytes_copied <= Bytes::kib(20)), "{line}");
    }

    let (finished, pauses) =
        with_pauses("splay nodes=500 depth=2 steps=100", "baker:quantum=16K", Bytes::mib(4));
    let counters = &finished.counters;
    assert!(counters["bytes_copied_by_barrier"] > 0);
    assert!(counters["read_barrier_tests"] > counters["read_barrier_hits"]);
    // What the program allocates between two pauses is its share of the machine.
    let allocated = |pair: &[Pause]| pair[1].bytes_before - pair[0].bytes_after;
    let (before_flip, after_flip): (Vec<_>, Vec<_>) =
        pauses.windows(2).partition(|pair| pair[0].kind == CollectionKind::Cycle);
    let longest = after_flip.into_iter().map(allocated).max().unwrap();
    assert!(before_flip.into_iter().all(|pair| allocated(pair) > longest * 10), "{longest}");
}

#[test]
fn testing_every_load_changes_no_other_counter_of_baker() {
    let job = job("cache requests=3000 capacity=600 keys=2000");
    let [mut some, mut all] = ["baker", "baker:test=always"]
        .map(|spec| checked(&job, &in_heap(spec, peak_live(&job) * 4)).counters);
    assert!(some["cycles"] > 0);
    assert!(some.remove("read_barrier_tests") < all.remove("read_barrier_tests"));
    assert_eq!(some, all);
}

#[test]
fn the_reserve_of_baker_allows_only_for_the_sizes_that_it_has_seen() {
    // Objects of an eighth of a region waste at most a seventh of their size, and not a half.
    let job = job("header-table requests=20000");
    let traced = |spec| checked(&job, &in_heap(spec, Bytes::mib(4))).counters["bytes_traced"];
    assert!(traced("baker") < 6 * traced("fixed-arena"));
}

#[test]
fn the_work_of_lxr_does_not_grow_with_a_static_old_heap() {
    let work = |spec, kept: u64, rounds: u64| {
        let job = assembly(
            &STATIC_HEAP.replace("KEPT", &kept.to_string()).replace("ROUNDS", &rounds.to_string()),
        );
        let finished = quietly(&job, &in_heap(spec, Bytes(kept * 26 + (3 << 20))));
        assert_printed(&finished, "1\n", spec);
        let counters = finished.counters;
        counters["bytes_traced"] + 8 * counters["count_changes"]
    };
    let for_more_rounds = |spec, kept| work(spec, kept, 1000) - work(spec, kept, 400);
    let [small, large] = [20_000, 320_000].map(|kept| for_more_rounds("lxr:goal=64K", kept));
    assert!(large * 4 < small * 5, "{small} {large}");
    let [small, large] = [20_000, 320_000].map(|kept| for_more_rounds("immix", kept));
    assert!(large > small * 8, "{small} {large}");
}

/// Keeps one list for good, and replaces the pairs of a small array again and again.
const STATIC_HEAP: &str = "
    mov r1, nil | mov r2, KEPT
    keep: | pack r1, r1, r2 | sub r2, r2, 1 | bgt r2, 0, keep
    mov r4, ROUNDS | array r3, 1000, nil
    round: | mov r2, 4000
    build: | pack r0, 0, r2 | mod r5, r2, 1000 | set r3, r5, r0 | sub r2, r2, 1 | bgt r2, 0, build
    sub r4, r4, 1 | bgt r4, 0, round
    get r0, r1, 1 | call 1, print";

#[test]
fn evacuation_lets_lxr_finish_fragment_in_less_memory_than_free_lists() {
    let job = job("fragment batch=256K rounds=3");
    let [lines, lists] = ["lxr", "refcount"].map(|spec| least_heap(&job, spec));
    assert!(lines < lists, "{lines} {lists}");
}

#[test]
fn without_minor_collections_sticky_marks_differ_from_immix_only_by_the_barrier() {
    let job = job("splay nodes=200 depth=3 steps=40");
    let [with, without] = ["sticky-immix:minor=off", "immix"]
        .map(|spec| checked(&job, &in_heap(spec, Bytes::mib(1))).counters);
    assert!(with["barrier_hits"] > 0 && without["full_collections"] > 3);
    for name in ["collections", "full_collections", "bytes_traced", "stores"] {
        assert_eq!(with[name], without[name], "{name}");
    }
}

use gclab_gc::Bytes;
use gclab_lab::analysis::explain;
use gclab_lab::run::{Job, Settings};
use gclab_record::Explanation;
use gclab_record::explanation::Law;

use crate::harness::*;

fn explained(job: &Job, settings: &Settings) -> Explanation {
    let geometry = "l1=1K/2,l2=4K/4,l3=64K/8".parse().unwrap();
    explain(job, settings, geometry, None, &|_| {}).unwrap()
}

/// The explanation of a run, after checking it against the timed run.
pub fn explained_as_timed(job: &Job, settings: &Settings) -> Explanation {
    let timed = checked(job, settings);
    let found = explained(job, settings);
    let context = format!("{} {} {}", job.label(), settings.spec, settings.slices);
    assert_eq!(
        [found.pauses, found.bytes_traced.0, found.bytes_allocated.0],
        ["collections", "bytes_traced", "bytes_allocated"].map(|name| timed.counters[name]),
        "{context}"
    );
    if timed.pauses.iter().all(|pause| pause.kind == "full") {
        assert_eq!([found.peak_floating_bytes.0, found.dead_bytes_traced.0], [0, 0], "{context}");
    }
    found
}

#[test]
fn an_explanation_is_of_the_run_that_was_timed_under_every_collector_and_policy() {
    for line in [
        "splay nodes=150 depth=2 steps=10",
        "keep-field records=600",
        "deep-stack depth=2000 rounds=2",
    ] {
        let job = job(line);
        let heap = peak_live(&job) * 3 + Bytes::kib(160);
        for (collector, policy) in
            collectors().into_iter().flat_map(|name| [(name, "share"), (name, "trim")])
        {
            let settings = Settings { slices: policy.parse().unwrap(), ..in_heap(collector, heap) };
            let found = explained_as_timed(&job, &settings);
            if policy == "share" {
                assert_eq!(found.unjudged_bytes_traced.0, 0, "{line} {collector}");
            }
        }
    }
}

#[test]
fn a_dead_old_object_makes_a_minor_collection_copy_its_dead_child() {
    // The parent has 16 bytes and its child 808. The array of 32 bytes is young and live.
    let job = assembly(
        "pack r1, nil | gc | gc | array r2, 100, 0 | set r1, 0, r2 | pack r3, 1, 2, 3 | gcstep | len r0, r3 | ret",
    );
    let found = explained(&job, &settings("generational"));
    assert_eq!((found.dead_bytes_traced.0, found.peak_floating_bytes.0), (808, 824));
    assert_eq!((found.pauses, found.mean_floating_bytes.0), (3, 272));
}

#[test]
fn with_a_steady_live_size_textbook_work_is_the_law() {
    // L is 160 KiB and H is 1 MiB, and 32 MB are allocated.
    let job = assembly(
        "array r1, 4096, nil | mov r2, 1000000 | again: pack r0, 1, 2, 3 | and r3, r2, 4095 | set r1, r3, r0
        sub r2, r2, 1 | bgt r2, 0, again | ret",
    );
    for (collector, law, room) in
        [("fixed-arena", Law::Semispace, 512.0), ("mark-compact", Law::InPlace, 1024.0)]
    {
        let found = explained(&job, &in_heap(collector, Bytes::mib(1)));
        let textbook = found.textbook.unwrap();
        let expected = 32e6 * 160.0 / (room - 160.0);
        assert_eq!(textbook.law, law);
        assert!((textbook.bytes_traced.0 as f64 / expected - 1.0).abs() < 0.05, "{textbook:?}");
        assert!((found.mean_live_bytes.0 as f64 / (160.0 * 1024.0) - 1.0).abs() < 0.01);
    }
}

#[test]
fn misses_go_to_the_lines_that_make_them() {
    // The array is 2048 lines, and twice the last level. One pass reads a word of each line.
    let job = assembly(
        "array r1, 16383, 0 | mov r2, 7 | again: get r0, r1, r2 | add r2, r2, 8 | blt r2, 16383, again | ret",
    );
    let cache = explained(&job, &settings("no-gc")).cache;
    let lines: Vec<_> =
        cache.lines.iter().map(|line| (&*line.place, line.misses.last_level_misses)).collect();
    assert_eq!(lines, [("test.asm:1 in <entry>", 2048), ("test.asm:3 in <entry>", 2048)]);
    assert_eq!((cache.misses.last_level_misses, cache.misses.allocation_misses), (4096, 2048));
}

#[test]
fn a_pause_evicts_what_the_program_was_using() {
    // Marking reads the small array first, and then one of four times the last level.
    let misses = |pause| {
        let job = assembly(&format!(
            "array r2, 32768, 0 | array r1, 7, 0 | set r1, 0, r2 | mov r2, nil | {pause} | len r0, r1 | ret"
        ));
        let cache = explained(&job, &settings("mark-sweep")).cache;
        cache.misses.last_level_misses - cache.misses.allocation_misses
    };
    assert_eq!((misses("mov r2, nil"), misses("gc")), (0, 1));
}

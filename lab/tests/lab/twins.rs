//! The built-in programs in Rust, against their twins in assembly.

use gclab_gc::Bytes;
use gclab_lab::analysis::{map, profile};
use gclab_lab::run::{Job, Settings};
use gclab_record::Outcome;
use gclab_workloads::Twin;

use crate::explanations::explained_as_timed;
use crate::harness::*;

/// Each program in assembly, and in Rust.
fn pairs() -> [(Job, Job); 4] {
    Twin::ALL.map(|twin| {
        let line =
            SMALL.iter().find(|line| job(line).program.name == twin.workload().name).unwrap();
        (job(line), job(&format!("rust-{line}")))
    })
}

#[test]
fn a_twin_has_the_parameters_the_output_and_the_objects_of_its_assembly() {
    let corners = [
        "binary-trees depth=0",
        "splay nodes=1 depth=0 steps=2",
        "cache requests=90 capacity=1 keys=3 items=0",
    ];
    let corners = corners.map(|line| (job(line), job(&format!("rust-{line}"))));
    for (assembly, rust) in pairs().into_iter().chain(corners) {
        let [theirs, ours] = [&assembly, &rust].map(|job| &job.program.unit);
        assert_eq!((ours.params(), ours.scale()), (theirs.params(), theirs.scale()));
        let expected = checked(&assembly, &settings("no-gc"));
        let steps = checked(&rust, &settings("no-gc")).counters["instructions"];
        let heap = peak_live(&assembly) * 3 + Bytes::kib(160);
        for collector in collectors() {
            let found = checked(&rust, &in_heap(collector, heap));
            let context = format!("{} under {collector}", rust.label());
            assert_eq!(found.output.digest, expected.output.digest, "{context}");
            assert_eq!(found.counters["instructions"], steps, "{context}");
            assert_eq!(
                found.timing.latency.is_some(),
                expected.timing.latency.is_some(),
                "{context}"
            );
            for name in ["objects_allocated", "bytes_allocated"] {
                assert_eq!(found.counters[name], expected.counters[name], "{context}");
            }
        }
    }
}

#[test]
fn a_twin_has_the_sizes_and_the_live_heap_of_its_assembly() {
    for (assembly, rust) in pairs() {
        let [theirs, ours] =
            [&assembly, &rust].map(|job| profile(job, &settings("generational"), &|_| {}).unwrap());
        let sizes = |found: &gclab_record::profile::Profile| format!("{:?}", found.sizes);
        assert_eq!(sizes(&ours), sizes(&theirs));
        let ratio = ours.survey.peak_live_bytes.0 as f64 / theirs.survey.peak_live_bytes.0 as f64;
        assert!((0.95..1.05).contains(&ratio), "{}: {ratio}", rust.label());
    }
}

#[test]
fn twins_pass_the_verifier_under_stress() {
    for line in [
        "rust-splay nodes=40 depth=1 steps=2",
        "rust-cache requests=300 capacity=30 keys=90 items=4",
    ] {
        for collector in collectors() {
            checked(
                &job(line),
                &Settings { verify: true, stress: Some(23), ..settings(collector) },
            );
        }
    }
}

#[test]
fn explanations_and_maps_are_of_the_run_that_was_timed() {
    let job = job("rust-splay nodes=100 depth=2 steps=6");
    let heap = peak_live(&job) * 3 + Bytes::kib(160);
    for collector in collectors() {
        let settings = in_heap(collector, heap);
        let found = explained_as_timed(&job, &settings);
        assert!(found.pauses > 0, "{collector}");
        assert!(
            found.cache.lines.iter().any(|line| line.place.ends_with(" in splay")),
            "{collector}"
        );
        if collector == "baker" {
            let drawn =
                map(&job, std::slice::from_ref(&settings), Some(settings.heap), &|_| {}).unwrap();
            assert_eq!(
                (drawn.panes[0].outcome, drawn.panes[0].pauses),
                (Outcome::Ok, found.pauses)
            );
            assert!(drawn.lines.iter().any(|line| line.text.contains("mutator.array(10, 7)")));
        }
    }
}

#[test]
fn running_out_of_memory_describes_what_the_roots_then_held() {
    let ended =
        quietly(&job("rust-binary-trees depth=16"), &in_heap("mark-compact", Bytes::mib(1)));
    let message = ended.message.unwrap();
    assert_eq!(ended.outcome, Outcome::OutOfMemory);
    for text in ["50%", "binary_trees.rs:", " in branch  mutator.record(NODE, (left, right))"] {
        assert!(message.replace("49%", "50%").contains(text), "{message}");
    }
}

#[test]
fn a_limit_on_instructions_counts_steps() {
    let job = job("rust-binary-trees depth=4");
    let steps = checked(&job, &settings("immix")).counters["instructions"];
    let limited = |most| Settings { max_instructions: Some(most), ..settings("immix") };
    checked(&job, &limited(steps));
    let stopped = quietly(&job, &limited(steps - 1));
    assert_eq!((stopped.outcome, stopped.counters["instructions"]), (Outcome::Fault, steps - 1));
    assert!(stopped.message.unwrap().contains("long lived tree"));
}

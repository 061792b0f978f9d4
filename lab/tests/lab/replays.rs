//! The steps by which a map replays a pause, against the heap that the pause really left and against the
//! pauses of a run that nothing watched.

use std::collections::BTreeSet;
use std::ops::Range;

use gclab_gc::{Bytes, SlicePolicy};
use gclab_lab::analysis::map;
use gclab_lab::run::{Job, Settings};
use gclab_record::map::{Deed, Event, Frame, Graph, Object, Pane};
use gclab_record::{Outcome, Pause};

use crate::harness::{assembly, collectors, in_heap, job, quietly, settings};

const POLICIES: [&str; 4] = ["share", "copy", "copy-below:16", "trim"];

/// It keeps a ring of objects of every kind, each with a slice of a string that nothing else holds, and
/// overwrites the ring's slots. Now and then it makes a large object, reads the ring, or collects.
const RING: &str = ".global ring | .reg round, slot, item, text | \
    array item, 7, nil | setg ring, item | mov round, 60 | \
    more: mod r0, round, 5 | mul r0, r0, 24 | add r0, r0, 48 | buffer r0, r0 | call 1, decode | \
    mod r1, round, 3 | mul r1, r1, 8 | add r1, r1, 12 | slice text, r0, 4, r1 | \
    getg r1, ring | add slot, round, 3 | mod slot, slot, 7 | get r0, r1, slot | \
    mod r1, round, 4 | beq r1, 0, linked | mov r0, nil | \
    linked: loadc r1, 1.5 | pack item, text, r0, r1 | getg r1, ring | mod slot, round, 7 | set r1, slot, item | \
    mod r1, round, 11 | bne r1, 0, small | array item, 150, item | \
    small: mod r1, round, 4 | bne r1, 0, stepped | gcstep | \
    stepped: mod r1, round, 25 | bne r1, 0, next | gc | \
    next: sub round, round, 1 | bgt round, 0, more";

/// Where each object of the frame before a pause is after all its steps, and in which space.
fn replayed(before: &Graph) -> Vec<(Range<usize>, u8)> {
    let mut places: Vec<_> = before.objects.iter().map(|it| (it.at.clone(), it.space)).collect();
    for step in &before.trace {
        let has_moved = step.at != places[step.object].0;
        assert!(!has_moved || matches!(step.deed, Deed::Copied | Deed::Slid | Deed::Trimmed));
        places[step.object] = (step.at.clone(), step.space);
    }
    places
}

/// The frame after a pause traces the real heap from the roots, and reads each live object's own header.
/// So walking both graphs from the roots pairs the objects up, with no help from the collector's log.
fn assert_leads_to(before: &Graph, after: &Graph, name: &str) {
    let places = replayed(before);
    let index = |graph: &Graph, start| {
        graph.objects.iter().position(|it| it.at.start == start).expect("an arrow has a target")
    };
    let targets =
        |it: &Object| it.fields.iter().map(|field| field.pointer.target).collect::<Vec<_>>();
    let roots =
        |graph: &Graph| graph.roots.iter().map(|root| root.pointer.target).collect::<Vec<_>>();
    let mut pairs: Vec<_> = roots(before).into_iter().zip(roots(after)).collect();
    let mut seen = BTreeSet::new();
    while let Some((old, new)) = pairs.pop() {
        let old_index = index(before, old);
        let (old, new) = (&before.objects[old_index], &after.objects[index(after, new)]);
        let (at, space) = &places[old_index];
        assert_eq!((at, old.line, old.number), (&new.at, new.line, new.number), "{name}");
        assert!(new.number > 0, "{name}");
        assert!(old.at == new.at || *space == new.space, "{name}");
        if seen.insert(old_index) {
            pairs.extend(targets(old).into_iter().zip(targets(new)));
        }
    }
}

fn assert_counts_as(before: &Graph, pause: &Pause, trims: bool, name: &str) {
    let size = |deeds: &[Deed]| -> u64 {
        let steps = before.trace.iter().filter(|step| deeds.contains(&step.deed));
        steps.map(|step| step.at.len() as u64).sum()
    };
    assert_eq!(size(&[Deed::Copied, Deed::Slid]), pause.bytes_copied.0, "{name}");
    // What slides was marked first, and counts as copied. Trimming has a trace of its own, which is no step.
    let marked = size(&[Deed::Marked]) - size(&[Deed::Slid]);
    assert!(marked == pause.bytes_marked.0 || trims && marked < pause.bytes_marked.0, "{name}");
}

/// Checks each pause that can be replayed, and gives the deeds in them.
fn check_replays(job: &Job, settings: &Settings) -> Vec<Deed> {
    let drawn = map(job, std::slice::from_ref(settings), Some(settings.heap), &|_| {}).unwrap();
    let plain = quietly(job, settings);
    let mut deeds = Vec::new();
    for [before, after] in drawn.panes[0].frames.array_windows() {
        if let (Event::Before(_), Some(old), Some(new)) =
            (&before.event, &before.graph, &after.graph)
        {
            let name = format!(
                "{}, {}, {}, pause {}",
                job.label(),
                settings.spec,
                settings.slices,
                after.pauses
            );
            let trims = matches!(settings.slices, SlicePolicy::Trim(_));
            assert_leads_to(old, new, &name);
            assert_counts_as(old, &plain.pauses[before.pauses as usize], trims, &name);
            deeds.extend(old.trace.iter().map(|step| step.deed));
        }
    }
    deeds
}

#[test]
fn a_replay_ends_in_the_real_heap_under_every_collector_and_policy() {
    let ring = assembly(RING);
    for spec in collectors() {
        for policy in POLICIES {
            let settings =
                Settings { slices: policy.parse().unwrap(), ..in_heap(spec, Bytes::kib(48)) };
            let deeds = check_replays(&ring, &settings);
            assert!(deeds.len() > 50, "{spec}, {policy}");
            assert_eq!(deeds.contains(&Deed::Trimmed), policy == "trim", "{spec}, {policy}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn replays_of_workloads_end_in_the_real_heap() {
    let workloads = [
        "binary-trees depth=6",
        "splay nodes=20 depth=1 steps=30",
        "cache requests=1500 capacity=20 keys=80",
        "keep-prefix count=100 size=1000",
        "header-table requests=300 slots=10",
        "queue length=100 operations=4000",
    ];
    for spec in collectors() {
        let mut steps = 0;
        for line in workloads {
            for (policy, heap) in [("share", 24), ("trim", 32), ("trim", 64)] {
                let settings =
                    Settings { slices: policy.parse().unwrap(), ..in_heap(spec, Bytes::kib(heap)) };
                steps += check_replays(&job(line), &settings).len();
            }
        }
        assert!(steps > 1000, "{spec}");
    }
}

/// 1 and 3 are kept, and 2 is dead. 3 is a string of 100 bytes, of which a slice shows 10.
const KEPT: &str = ".global first, second | pack r0, 0 | setg first, r0 | buffer r0, 100 | \
    call 1, decode | slice r0, r0, 10, 20 | setg second, r0 | gc";

fn story(spec: &str, policy: &str) -> Vec<String> {
    let settings = Settings { slices: policy.parse().unwrap(), ..in_heap(spec, Bytes::kib(1)) };
    let drawn = map(&assembly(KEPT), std::slice::from_ref(&settings), Some(settings.heap), &|_| {});
    let Pane { frames, spaces, .. } = &drawn.unwrap().panes[0];
    let is_before = |frame: &&Frame| matches!(frame.event, Event::Before(_));
    let graph = frames.iter().rfind(is_before).unwrap().graph.as_ref().unwrap();
    let tell = |step: &gclab_record::map::Step| {
        let space = usize::from(step.space).checked_sub(1).map_or("", |index| &spaces[index]);
        format!("{} {:?} {:?} {space}", graph.objects[step.object].number, step.deed, step.at)
    };
    graph.trace.iter().map(|step| tell(step).trim().to_owned()).collect()
}

#[test]
fn a_pause_that_trims_copies_there_and_back() {
    assert_eq!(
        story("fixed-arena", "trim"),
        [
            "1 Copied 512..528 upper semispace",
            "3 Copied 528..640 upper semispace",
            "3 SetAside 528..640",
            "1 Copied 0..16 lower semispace",
            "3 Trimmed 16..40 lower semispace",
        ]
    );
}

#[test]
fn a_compaction_marks_each_object_and_then_slides_it() {
    assert_eq!(
        story("mark-compact", "share"),
        ["1 Marked 0..16 heap", "3 Marked 128..240", "1 Stayed 0..16 heap", "3 Slid 16..128 heap"]
    );
}

#[test]
fn a_program_too_small_to_fill_any_heap_gets_a_collection_unless_its_heap_is_given() {
    let job = assembly(
        ".global kept | pack r0, 0 | pack r0, 0 | setg kept, r0 | pack r0, 0 | pack r0, 0",
    );
    let panes: Vec<_> = collectors().into_iter().chain(["no-gc"]).map(settings).collect();
    let drawn = map(&job, &panes, None, &|_| {}).unwrap();
    for pane in &drawn.panes {
        let replays =
            pane.frames.iter().filter(|frame| !frame.graph.as_ref().unwrap().trace.is_empty());
        let has_replay = replays.count() > 0;
        assert_eq!((pane.outcome, has_replay), (Outcome::Ok, pane.gc != "no-gc"), "{}", pane.gc);
        let plain = quietly(&job, &in_heap(&pane.gc, Bytes(drawn.heap.unwrap().0)));
        assert_eq!(pane.has_added_pause, has_replay && plain.pauses.is_empty(), "{}", pane.gc);
    }
    let given = in_heap("mark-sweep", Bytes::kib(64));
    let drawn = map(&job, std::slice::from_ref(&given), Some(given.heap), &|_| {}).unwrap();
    assert_eq!(drawn.panes[0].pauses, 0);
}

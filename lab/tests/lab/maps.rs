//! Maps' frames, against the counters of a run that nothing watched and against heaps worked by hand.

use gclab_gc::collectors::MarkSweep;
use gclab_gc::options::{OptionSpec, Options};
use gclab_gc::spaces::Bump;
use gclab_gc::{
    BLOCK, Collection, CollectionKind, Collector, Goal, Header, HeapSize, Memory, Plan, Ref, Roots,
    Site, SlicePolicy, Words,
};
use gclab_lab::analysis::map;
use gclab_lab::run::{Job, Registry, Settings, Watch, run};
use gclab_record::map::{Cells, Event, Frame, Graph, HeapMap, Pane};
use gclab_record::{Bytes, Outcome};

use crate::harness::{assembly, collectors, in_heap, job, settings};

const HEAP: gclab_gc::Bytes = gclab_gc::Bytes::kib(384);

fn draw(job: &Job, panes: &[Settings]) -> HeapMap {
    let given = Some(panes[0].heap).filter(|heap| matches!(heap, HeapSize::Fixed(_)));
    map(job, panes, given, &|_| {}).unwrap()
}

fn sum(column: &[u32]) -> Bytes {
    Bytes(column.iter().copied().map(u64::from).sum())
}

fn reachable(frame: &Frame) -> Bytes {
    sum(&frame.cells.live) + sum(&frame.cells.pinned)
}

fn assert_agrees_with_a_plain_run(job: &Job, settings: &Settings, pane: &Pane, cell: Bytes) {
    let name = format!("{} under {} and {}", job.label(), pane.gc, pane.slices);
    let plain = run(job, settings, Watch::quietly());
    assert_eq!((pane.outcome, pane.pauses), (plain.outcome, plain.pauses.len() as u64), "{name}");
    for frame in &pane.frames {
        let Cells { live, pinned, dead, unused, reserve, free, .. } = &frame.cells;
        let columns = [live, pinned, dead, unused, reserve, free];
        let occupied = reachable(frame) + sum(dead);
        match frame.event {
            Event::Before(_) => {
                assert_eq!(occupied, plain.pauses[frame.pauses as usize].bytes_before, "{name}");
            }
            Event::After(_) => {
                let pause = &plain.pauses[frame.pauses as usize - 1];
                assert_eq!(occupied, pause.bytes_after, "{name}");
                assert!(pause.kind != "full" || reachable(frame) == occupied, "{name}");
            }
            Event::End => {
                let counters = ["bytes_at_end", "bytes_allocated"].map(|it| plain.counters[it]);
                assert_eq!([occupied.0, frame.allocated.0], counters, "{name}");
            }
            Event::Running => {}
        }
        // A native may pass the limit until the pause that follows it.
        let whole: Bytes = columns.iter().map(|column| sum(column)).sum();
        assert!(whole.0 == HEAP.0 || whole.0 > HEAP.0 && pane.gc == "page-linked", "{name}");
        for index in 0..live.len() {
            let held: u32 = columns.iter().map(|column| column[index]).sum();
            assert!(u64::from(held) <= cell.0, "{name}");
        }
    }
}

#[test]
fn the_cells_add_up_to_the_counters() {
    let programs = [
        ("binary-trees depth=8", "share"),
        ("fragment batch=30K rounds=4", "share"),
        ("cache requests=2000 capacity=100 keys=400", "share"),
        ("keep-prefix count=150 size=3000", "trim"),
        ("array-views rounds=6 length=300", "share"),
    ];
    for (line, policy) in programs {
        let job = job(line);
        let slices = policy.parse().unwrap();
        let specs =
            collectors().into_iter().chain(["refcount:epoch=16K", "generational:nursery=16K"]);
        let panes: Vec<_> = specs.map(|spec| Settings { slices, ..in_heap(spec, HEAP) }).collect();
        let drawn = draw(&job, &panes);
        for (settings, pane) in panes.iter().zip(&drawn.panes) {
            assert_agrees_with_a_plain_run(&job, settings, pane, drawn.cell_bytes);
        }
    }
}

#[test]
fn side_by_side_the_same_is_reachable_at_every_moment() {
    let panes = ["fixed-arena", "incremental", "gen-immix"].map(|spec| in_heap(spec, HEAP));
    let drawn = draw(&job("splay nodes=150 depth=2 steps=10"), &panes);
    let moments = |pane: &Pane| {
        let mut moments: Vec<_> =
            pane.frames.iter().map(|frame| (frame.instructions, reachable(frame))).collect();
        moments.dedup();
        moments
    };
    assert!(drawn.panes.iter().all(|pane| pane.outcome == Outcome::Ok && pane.pauses > 0));
    assert_eq!(moments(&drawn.panes[0]), moments(&drawn.panes[1]));
    assert_eq!(moments(&drawn.panes[0]), moments(&drawn.panes[2]));
}

#[test]
fn a_policy_that_copies_is_on_the_clock_of_the_first() {
    let panes = [SlicePolicy::Share, SlicePolicy::Copy]
        .map(|slices| Settings { slices, ..in_heap("mark-compact", HEAP) });
    let drawn = draw(&job("keep-prefix count=50 size=1000 keep=800"), &panes);
    let [shared, copied] = [0, 1].map(|pane| drawn.panes[pane].frames.last().unwrap());
    assert!(copied.allocated > shared.allocated + Bytes(30_000));
    assert_eq!(copied.clock, shared.allocated);
}

#[test]
fn a_heap_that_gaps_exhaust_is_chosen_and_one_that_a_reserve_exhausts_is_not() {
    let job = job("fragment batch=600K rounds=3");
    let drawn = draw(&job, &["mark-sweep", "mark-compact"].map(settings));
    let outcomes = |drawn: &HeapMap| [0, 1].map(|pane| drawn.panes[pane].outcome);
    assert_eq!(outcomes(&drawn), [Outcome::OutOfMemory, Outcome::Ok]);
    let ample = in_heap("mark-sweep", drawn.ample_heap.unwrap().parse().unwrap());
    assert_eq!(run(&job, &ample, Watch::quietly()).outcome, Outcome::Ok);

    let drawn = draw(&job, &["page-linked:page=256K", "mark-compact"].map(settings));
    assert_eq!((outcomes(&drawn), drawn.ample_heap), ([Outcome::Ok; 2], None));
}

#[test]
fn trimming_gets_a_heap_in_which_it_acts() {
    let panes = ["share", "trim"]
        .map(|policy| Settings { slices: policy.parse().unwrap(), ..settings("generational") });
    let drawn = draw(&job("keep-prefix count=200"), &panes);
    let [shared, trimmed] = [0, 1].map(|pane| {
        drawn.panes[pane].frames.iter().map(|frame| frame.totals.pinned.0).max().unwrap()
    });
    let each = 50 * 1024 - 20;
    assert!(shared.is_multiple_of(each) && shared > 190 * each && trimmed < 100 * each);
}

/// The graphs before and after the last pause.
fn last_pause(program: &str, spec: &str) -> [Graph; 2] {
    let drawn = draw(&assembly(program), &[in_heap(spec, HEAP)]);
    let frames = &drawn.panes[0].frames;
    let after = frames.iter().rposition(|frame| matches!(frame.event, Event::After(_))).unwrap();
    [after - 1, after].map(|frame| frames[frame].graph.clone().unwrap())
}

fn numbers(graph: &Graph, is_live: bool) -> Vec<u64> {
    graph.objects.iter().filter(|it| it.is_live == is_live).map(|it| it.number).collect()
}

#[test]
fn cheney_copies_breadth_first() {
    // 5 refers to 2 and 4, and 2 to 1. Nothing refers to 3.
    let program = ".global root | pack r0, 0 | pack r0, r0 | pack r1, 0 | pack r1, 0 | \
                   pack r0, r0, r1 | setg root, r0 | gc";
    let [before, after] = last_pause(program, "fixed-arena");
    assert_eq!((numbers(&before, true), numbers(&before, false)), (vec![1, 2, 4, 5], vec![3]));
    let arrows = before.objects[4].fields.iter().map(|it| (it.offset, it.pointer.target));
    assert_eq!(arrows.collect::<Vec<_>>(), [(8, 16), (16, 48)]);
    assert_eq!((&*before.roots[0].name, before.roots[0].pointer.target), ("global `root`", 64));
    assert_eq!(numbers(&after, true), [5, 2, 4, 1]);
    assert_eq!(
        before.trace.iter().map(|step| before.objects[step.object].at.start).collect::<Vec<_>>(),
        [64, 16, 48, 0]
    );
    assert_eq!(after.objects[0].age, Some(Bytes(24)));
}

#[test]
fn a_minor_collection_leaves_the_old_dead_and_takes_the_young() {
    let program = ".global root | pack r0, 0 | setg root, r0 | gc | pack r0, 0 | pack r0, 0 | \
                   setg root, r0 | gcstep";
    for spec in ["generational", "gen-immix"] {
        let [_, after] = last_pause(program, spec);
        assert_eq!((numbers(&after, true), numbers(&after, false)), (vec![3], vec![1]), "{spec}");
    }
}

#[test]
fn what_dies_during_a_cycle_floats() {
    // 1 is dead at the snapshot. 2 dies after it, and 3 is born after it.
    let program = ".global root | pack r0, 0 | pack r0, 0 | setg root, r0 | gcstep | \
                   setg root, nil | pack r0, 0 | gcstep";
    let [before, after] = last_pause(program, "incremental");
    assert_eq!((numbers(&before, false), numbers(&after, false)), (vec![1, 2, 3], vec![2, 3]));
}

#[test]
fn a_slice_pins_the_bytes_on_each_side_of_it() {
    let program = ".global first, second | buffer r0, 100 | call 1, decode | \
                   slice r1, r0, 10, 20 | setg first, r1 | slice r1, r0, 50, 55 | setg second, r1 | gc";
    let [_, after] = last_pause(program, "mark-compact");
    assert_eq!(after.pinned, [8..18, 28..58, 63..108]);
    assert_eq!(after.roots[0].pointer.slice, Some(18..28));
}

#[test]
fn a_weak_box_keeps_nothing_and_has_no_arrow() {
    let program = ".global root | pack r0, 0 | call 1, weak-box | setg root, r0 | gc";
    let [before, _] = last_pause(program, "mark-compact");
    assert_eq!((numbers(&before, true), numbers(&before, false)), (vec![2], vec![1]));
    assert!(before.objects[1].fields.is_empty());
}

/// It copies what the roots hold, each an object with no references, and tells nobody.
struct Silent {
    space: Bump,
}

impl Plan for Silent {
    const NAME: &'static str = "silent";
    const SUMMARY: &'static str = "";

    fn new(memory: &mut Memory, _: &Options) -> Silent {
        Silent { space: Bump::new(memory.acquire(BLOCK).unwrap()) }
    }
}

impl Collector for Silent {
    fn allocate(&mut self, _: &mut Memory, size: Words) -> Option<Ref> {
        self.space.allocate(size).map(Ref)
    }

    fn collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, _: Goal) -> Collection {
        let old = std::mem::replace(&mut self.space, Bump::new(memory.acquire(BLOCK).unwrap()));
        roots.trace(|object| {
            let size = memory.header(object).size();
            let copy = self.space.allocate(size).unwrap();
            memory.copy(object.0, copy, size);
            Ref(copy)
        });
        memory.release(old.extent());
        Collection::full(self.space.used())
    }
}

/// Mark-sweep, but it writes over the header of each object that it finds dead. It keeps the header's shape
/// or not, and leaves a site that no program has.
struct Scribbler {
    collector: MarkSweep,
    objects: Vec<Ref>,
}

impl Plan for Scribbler {
    const NAME: &'static str = "scribbler";
    const SUMMARY: &'static str = "";
    const OPTIONS: &'static [OptionSpec] = MarkSweep::OPTIONS;

    fn new(memory: &mut Memory, options: &Options) -> Scribbler {
        Scribbler { collector: MarkSweep::new(memory, options), objects: Vec::new() }
    }
}

impl Collector for Scribbler {
    fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        self.collector.allocate(memory, size).inspect(|&object| self.objects.push(object))
    }

    /// It frees nothing, as a collector does that leaves its dead to wait.
    fn collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, _: Goal) -> Collection {
        let mut live = Vec::new();
        roots.inspect(|_, value| live.extend(value.word.target()));
        for (index, &object) in self.objects.iter().enumerate().filter(|(_, it)| !live.contains(it))
        {
            let shape = if index % 2 == 0 { memory.header(object) } else { Header::record(999, 1) };
            memory.set_header(object, shape.with_site(Site(5000)));
        }
        Collection::new(CollectionKind::Increment, memory.allocated())
    }
}

#[test]
fn what_a_collector_writes_over_dead_objects_is_never_taken_for_a_header() {
    let job =
        assembly(".global kept | pack r0, 0 | pack r0, 0 | pack r0, 0 | setg kept, r0 | gcstep");
    let spec = Registry::builtin().with::<Scribbler>().parse("scribbler").unwrap();
    let drawn = draw(&job, &[Settings { spec, ..in_heap("no-gc", HEAP) }]);
    let end = drawn.panes[0].frames.last().unwrap();
    let objects = end.graph.iter().flat_map(|graph| &graph.objects);
    let places: Vec<_> = objects.map(|it| &drawn.lines[usize::from(it.line)].place[..10]).collect();
    assert_eq!((places, end.totals.unplaced), (vec!["test.asm:2", "test.asm:4"], Bytes(16)));

    // Reference counting links its free cells through their headers, while other dead objects wait.
    let settings = in_heap("refcount:epoch=16K", gclab_gc::Bytes::mib(2));
    let drawn = draw(&crate::harness::job("binary-trees depth=11"), &[settings]);
    assert!(drawn.lines.iter().all(|line| line.place.starts_with("binary-trees.asm")));
}

#[test]
fn objects_that_move_in_silence_are_found_and_get_no_false_age() {
    // Each round's survivor dies between two pauses, and the second copy lands where another was born.
    let job = assembly(
        ".global root | mov r1, 2000 | more: pack r0, 0 | setg root, r0 | gc | gc | \
         setg root, nil | gc | sub r1, r1, 1 | bgt r1, 0, more",
    );
    let spec = Registry::builtin().with::<Silent>().parse("silent").unwrap();
    let drawn = draw(&job, &[Settings { spec, ..in_heap("no-gc", gclab_gc::Bytes::kib(1)) }]);
    let frames = &drawn.panes[0].frames;
    let afters = frames.iter().filter(|frame| matches!(frame.event, Event::After(_)));
    let survivors: Vec<_> =
        afters.flat_map(|frame| &frame.graph.as_ref().unwrap().objects).collect();
    assert!(!survivors.is_empty() && survivors.iter().all(|it| it.is_live && it.age.is_none()));
    let lost = |frame: &Frame| frame.totals.unplaced == Bytes(16) && sum(&frame.cells.dead).0 == 0;
    assert!(frames.iter().any(lost));
}

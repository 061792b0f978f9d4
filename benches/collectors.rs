//! Allocation, the write barrier and collection, for each collector, without a machine.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::measurement::WallTime;
use criterion::{Bencher, BenchmarkGroup, Criterion, Throughput};
use gclab::gc::collectors::{
    FixedArena, GenImmix, Generational, Immix, Incremental, MarkCompact, MarkSweep, PageLinked,
    RefCount,
};
use gclab::gc::options::Options;
use gclab::gc::{
    Bytes, Cause, Goal, Header, Heap, HeapSize, Memory, Plan, Recovery, Ref, Scope, Site, Value,
    Word,
};
use gclab::vm::Random;

const PAIR: Header = Header::record(0, 2);
const PAIR_BYTES: usize = 24;
/// The live heap of a full collection: 64 MiB.
const OLD_PAIRS: usize = (64 << 20) / PAIR_BYTES;
/// The survivors of a minor collection, which fit in any nursery here.
const YOUNG_PAIRS: usize = (128 << 10) / PAIR_BYTES;

#[derive(Clone, Copy, Debug)]
enum Shape {
    List,
    Tree,
    /// A tree whose nodes were allocated in a random order.
    Shuffled,
}

struct Mutator<C: Plan> {
    heap: Heap<C>,
    roots: Vec<Value>,
}

impl<C: Plan> Mutator<C> {
    fn new(budget: Bytes) -> Mutator<C> {
        let mut memory: Memory = Memory::new(HeapSize::Fixed(budget)).expect("the heap is mapped");
        memory.touch_budget();
        let collector: C =
            C::new(&mut memory, &Options::parse(C::OPTIONS, []).expect("the defaults are valid"));
        Mutator { heap: Heap::new(memory, collector), roots: Vec::new() }
    }

    #[inline(always)]
    fn pair(&mut self) -> Ref {
        self.heap
            .allocate_fields(PAIR, &[Word::NIL; 2])
            .unwrap_or_else(|_| self.pair_after_collecting())
    }

    #[cold]
    fn pair_after_collecting(&mut self) -> Ref {
        let mut recovery: Recovery = self.heap.begin_attempt();
        loop {
            self.heap.enter_scope(Scope::Retry);
            let made: Result<Ref, gclab::gc::NoRoom> = if recovery.is_retry() {
                self.heap.allocate_fields(PAIR, &[Word::NIL; 2])
            } else {
                Err(gclab::gc::NoRoom(PAIR.size()))
            };
            self.heap.leave_scope();
            match made {
                Ok(pair) => return pair,
                Err(lack) => self
                    .heap
                    .make_room(&mut self.roots, &mut recovery, lack, Cause::Allocation)
                    .expect("there is room"),
            }
        }
    }

    /// Makes a structure of pairs the only root.
    fn build(&mut self, shape: Shape, count: usize) {
        self.roots.clear();
        for _ in 0..count {
            let pair: Ref = self.pair();
            self.roots.push(Value::object(pair));
        }
        if matches!(shape, Shape::Shuffled) {
            Random::new(1).shuffle(&mut self.roots);
        }
        // Each entry is a subtree: its root's position, and the position after its last node.
        let mut pending: Vec<(usize, usize)> = vec![(0, count)];
        while let Some((first, end)) = pending.pop() {
            let middle: usize =
                if matches!(shape, Shape::List) { first + 1 } else { (first + 1).midpoint(end) };
            for (field, child, child_end) in [(0, first + 1, middle), (1, middle, end)] {
                if child < child_end {
                    self.link(first, field, child);
                    pending.push((child, child_end));
                }
            }
        }
        self.roots.truncate(1);
    }

    #[inline(always)]
    fn link(&mut self, owner: usize, field: usize, target: usize) {
        let owner: Ref = self.roots[owner].word.as_object().expect("a root is a pair");
        self.heap.store(owner, field, self.roots[target].word, Site(0));
    }

    fn timed_collection(&mut self, goal: Goal) -> Duration {
        let start: Instant = Instant::now();
        self.heap.force_collection(&mut self.roots, goal).expect("there is room");
        start.elapsed()
    }
}

fn collector<C: Plan>(criterion: &mut Criterion) {
    let mut group: BenchmarkGroup<'_, WallTime> = criterion.benchmark_group(C::NAME);
    group.throughput(Throughput::Bytes(PAIR_BYTES as u64)).bench_function(
        "allocate",
        |bencher: &mut Bencher<'_>| {
            let mut mutator: Mutator<C> = Mutator::new(Bytes::mib(16));
            bencher.iter(|| mutator.pair());
        },
    );
    group.throughput(Throughput::Elements(1)).bench_function(
        "barrier",
        |bencher: &mut Bencher<'_>| {
            let mut mutator: Mutator<C> = Mutator::new(Bytes::mib(16));
            mutator.build(Shape::List, 1);
            mutator.timed_collection(Goal::Full);
            let young: Ref = mutator.pair();
            mutator.roots.push(Value::object(young));
            bencher.iter(|| mutator.link(black_box(0), 0, black_box(1)));
        },
    );
    for shape in [Shape::List, Shape::Tree, Shape::Shuffled] {
        for (name, goal, count) in
            [("step", Goal::Step, YOUNG_PAIRS), ("full", Goal::Full, OLD_PAIRS)]
        {
            let mut mutator: Option<Mutator<C>> = None;
            group.throughput(Throughput::Bytes((count * PAIR_BYTES) as u64));
            group.bench_function(
                format!("{name}/{shape:?}").to_lowercase(),
                |bencher: &mut Bencher<'_>| {
                    let mutator: &mut Mutator<C> =
                        mutator.get_or_insert_with(|| Mutator::new(Bytes::mib(256)));
                    // A copying collection sorts a heap, so each one measured gets a fresh structure.
                    let once = |_: u64| -> Duration {
                        mutator.roots.clear();
                        mutator.timed_collection(Goal::Full);
                        mutator.build(shape, count);
                        mutator.timed_collection(goal)
                    };
                    let mut once = once;
                    bencher.iter_custom(|count: u64| (0..count).map(&mut once).sum());
                },
            );
        }
    }
}

/// What the full collections are held against.
fn memcpy(criterion: &mut Criterion) {
    let (from, mut to): (Vec<u8>, Vec<u8>) =
        (vec![1; OLD_PAIRS * PAIR_BYTES], vec![2; OLD_PAIRS * PAIR_BYTES]);
    criterion
        .benchmark_group("memcpy")
        .throughput(Throughput::Bytes(from.len() as u64))
        .bench_function("full/tree", |bencher: &mut Bencher<'_>| {
            bencher.iter(|| black_box(&mut to).copy_from_slice(black_box(&from)))
        });
}

fn main() {
    let mut criterion: Criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    memcpy(&mut criterion);
    collector::<FixedArena>(&mut criterion);
    collector::<PageLinked>(&mut criterion);
    collector::<Generational>(&mut criterion);
    collector::<MarkSweep>(&mut criterion);
    collector::<MarkCompact>(&mut criterion);
    collector::<Immix>(&mut criterion);
    collector::<GenImmix>(&mut criterion);
    collector::<Incremental>(&mut criterion);
    collector::<RefCount>(&mut criterion);
    criterion.final_summary();
}

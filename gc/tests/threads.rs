//! Parallel marking, in the built-in collectors and in one that has only the public interface.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, ThreadId};
use std::time::Duration;

use gclab_gc::collectors::{Immix, MarkCompact, MarkSweep, StickyImmix};
use gclab_gc::options::{OptionSpec, Options};
use gclab_gc::spaces::Arena;
use gclab_gc::{
    Addr, BitField, Bytes, Collection, Collector, Counters, Goal, Grey, Header, Heap, HeapSize,
    Kind, Marked, Marker, Memory, ParallelTrace, Plan, Ref, Roots, SharedMemory, Site,
    THREADS_OPTION, Trace, Value, Word, Words,
};

const MARK: BitField = BitField::new("mark", 1);
/// A tree of this depth is larger than the lead.
const DEPTH: u32 = 18;
const TREE_BYTES: u64 = 24 * ((1 << DEPTH) - 1);

/// It marks in headers, once, and frees nothing.
struct Outsider {
    arena: Arena,
    marks: Marks,
    grey: Grey,
}

#[derive(Default)]
struct Marks {
    panics_in_helper: bool,
    panics_in_first: bool,
    has_helper_marked: AtomicBool,
    /// What each marker counted.
    tallies: Mutex<Vec<Words>>,
}

impl Plan for Outsider {
    const NAME: &'static str = "outsider";
    const SUMMARY: &'static str = "marks in headers";
    const OPTIONS: &'static [OptionSpec] = &[THREADS_OPTION];

    fn new(_: &mut Memory, options: &Options) -> Outsider {
        Outsider { arena: Arena::at(Addr(0)), marks: Marks::default(), grey: Grey::new(options) }
    }
}

impl Collector for Outsider {
    fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        let room = memory.available();
        self.arena.allocate(size).or_else(|| self.arena.grow_for(memory, size, room)).map(Ref)
    }

    fn collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, _: Goal) -> Collection {
        self.grey.trace_roots(memory, roots, &mut self.marks);
        self.grey.drain_in_parallel(memory, &mut self.marks);
        Collection::full(memory.work().marked.words())
    }

    fn counters(&self, counters: &mut Counters) {
        let tallies = self.marks.tallies.lock().unwrap();
        let busy = tallies.iter().filter(|&&tally| tally > Words(0)).count();
        counters.insert("busy_markers".to_owned(), busy as u64);
    }
}

impl Trace for Marks {
    fn trace_object(&mut self, memory: &mut Memory, grey: &mut Grey, object: Ref) -> Ref {
        if MARK.replace(memory, object, 1) == 0 {
            grey.push_marked(memory, object, memory.header(object).size());
        }
        object
    }

    fn survivor(&self, memory: &Memory, object: Ref) -> Option<Ref> {
        (MARK.get(memory.header(object)) == 1).then_some(object)
    }
}

impl ParallelTrace for Marks {
    fn marker(&mut self) -> impl Marker {
        HeaderMarker { marks: self, first: thread::current().id(), marked: Words(0) }
    }
}

#[derive(Clone)]
struct HeaderMarker<'a> {
    marks: &'a Marks,
    first: ThreadId,
    marked: Words,
}

impl Marker for HeaderMarker<'_> {
    fn mark(&mut self, memory: SharedMemory<'_>, object: Ref, _: Header) -> bool {
        if thread::current().id() != self.first {
            self.marks.has_helper_marked.store(true, Relaxed);
            assert!(!self.marks.panics_in_helper, "the helper's fault");
        } else if self.marks.has_helper_marked.load(Relaxed) {
            assert!(!self.marks.panics_in_first, "the first thread's fault");
        } else if self.marked > Words(20_000) {
            // However busy the host is, a helper gets some of the work.
            thread::sleep(Duration::from_millis(1));
        }
        let header = Header(memory.at(object.0).fetch_or(MARK.with(Header(0), 1).0, Relaxed));
        let was_clear = MARK.get(header) == 0;
        if was_clear {
            self.marked += header.size();
        }
        was_clear
    }

    fn finish(self, _: SharedMemory<'_>) -> Marked {
        self.marks.tallies.lock().unwrap().push(self.marked);
        self.marked.into()
    }
}

fn heap_with<C: Plan>(threads: usize, adjust: impl FnOnce(&mut C)) -> Heap<C> {
    let mut memory = Memory::new(HeapSize::Fixed(Bytes::mib(64))).unwrap();
    let options = Options::parse(C::OPTIONS, [&*format!("threads={threads}")]).unwrap();
    let mut collector = C::new(&mut memory, &options);
    adjust(&mut collector);
    Heap::new(memory, collector)
}

fn pair<C: Plan>(heap: &mut Heap<C>, fields: [Word; 2]) -> Word {
    Word::object(heap.allocate_fields(Header::record(0, 2), &fields).unwrap())
}

fn tree<C: Plan>(heap: &mut Heap<C>, depth: u32) -> Word {
    if depth == 0 {
        return Word::NIL;
    }
    let children = [tree(heap, depth - 1), tree(heap, depth - 1)];
    pair(heap, children)
}

fn collect<C: Plan>(heap: &mut Heap<C>, root: Word) -> Word {
    let mut roots = vec![Value::narrow(root)];
    heap.force_collection(&mut roots, Goal::Full).unwrap();
    roots[0].word
}

#[test]
fn an_outside_collector_marks_with_threads() {
    let mut heap = heap_with::<Outsider>(2, |_| {});
    let root = tree(&mut heap, DEPTH);
    collect(&mut heap, root);
    assert_eq!(heap.memory().work().marked, Bytes(TREE_BYTES));
    assert_eq!(heap.memory().work().slots, TREE_BYTES / 24 * 2);
    assert!(heap.counters()["busy_markers"] >= 2);
    let used = heap.memory().thread_use();
    assert!(used.steals > 0 && used.helpers > Duration::ZERO, "{used:?}");
}

#[test]
fn a_panic_in_any_thread_stops_them_all_and_reaches_the_caller() {
    for (in_helper, expected) in
        [(true, "in a helper thread: the helper's fault"), (false, "the first thread's fault")]
    {
        let mut heap = heap_with::<Outsider>(4, |collector| {
            collector.marks.panics_in_helper = in_helper;
            collector.marks.panics_in_first = !in_helper;
        });
        let root = tree(&mut heap, DEPTH);
        let payload = catch_unwind(AssertUnwindSafe(|| collect(&mut heap, root))).unwrap_err();
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        assert_eq!(owned.or(payload.downcast_ref::<&str>().copied()), Some(expected));
    }
}

#[test]
fn a_list_or_a_small_tree_starts_no_thread() {
    let mut heap = heap_with::<MarkSweep>(4, |_| {});
    let list = (0..500_000).fold(Word::NIL, |next, _| pair(&mut heap, [Word::NIL, next]));
    collect(&mut heap, list);
    let small = tree(&mut heap, 14);
    collect(&mut heap, small);
    assert_eq!(heap.memory().work().marked, Bytes(24 * (500_000 + (1 << 14) - 1)));
    assert_eq!(heap.memory().thread_use().shared_steps, 0);
}

#[test]
fn a_stack_that_grows_with_the_heap_is_charged_its_bound() {
    let mut heap = heap_with::<MarkSweep>(1, |_| {});
    let comb = (0..500_000).fold(Word::NIL, |next, _| {
        let tooth = pair(&mut heap, [Word::NIL; 2]);
        pair(&mut heap, [next, tooth])
    });
    collect(&mut heap, comb);
    // A full list, and a bit for each word.
    let bound = 32_768 * 8 + 500_000 * 48 / 64;
    let charged = heap.memory().work().peak_scratch.0;
    assert!((bound..bound + bound / 10).contains(&charged), "{charged}");
}

/// Objects of many sizes that refer to each other at random, with garbage between, held by one long array. Returns
/// the counters and every live word with its address, after two collections.
fn tangle<C: Plan>(threads: usize) -> (Counters, Vec<(Ref, Vec<Word>)>) {
    const OBJECTS: usize = 60_000;
    let mut heap = heap_with::<C>(threads, |_| {});
    let mut state = 1_u64;
    let mut random = |below: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % below
    };
    let mut make = |length| {
        heap.allocate_fields(Header::new(Kind::Array, length), &vec![Word::int(7); length]).unwrap()
    };
    let all = make(OBJECTS);
    let mut objects = Vec::new();
    for number in 0..OBJECTS {
        objects.push(make(if number % 9000 == 0 { 40_000 } else { random(24) }));
        if number > 2000 && random(3) == 0 {
            make(random(90));
        }
    }
    for (number, &object) in objects.iter().enumerate() {
        heap.store(all, number, Word::object(object), Site(0));
        for field in (0..heap.memory().header(object).length()).step_by(3) {
            heap.store(object, field, Word::object(objects[random(OBJECTS)]), Site(0));
        }
    }
    let all = (0..2).fold(Word::object(all), |all, _| collect(&mut heap, all));

    let memory = heap.memory();
    assert_eq!(memory.thread_use().most_threads > 1, threads > 1, "{}", C::NAME);
    let objects = memory.fields(all.as_object().unwrap()).map(|word| word.as_object().unwrap());
    let contents = objects.map(|object| (object, memory.fields(object).collect())).collect();
    let mut counters = heap.counters();
    counters.insert("slots".to_owned(), memory.work().slots);
    (counters, contents)
}

#[test]
fn threads_leave_the_same_heap_and_counters_as_one_thread() {
    for tangle in
        [tangle::<MarkSweep>, tangle::<MarkCompact>, tangle::<Immix>, tangle::<StickyImmix>]
    {
        let (counters, contents) = tangle(1);
        for threads in [2, 7] {
            let shared = tangle(threads);
            assert_eq!(shared.0, counters);
            assert!(shared.1 == contents);
        }
    }
}

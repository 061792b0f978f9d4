//! The scratch memory that collectors count, against what the system's allocator sees them take.

use gclab_gc::collectors::*;
use gclab_gc::options::Options;
use gclab_gc::{
    Bytes, Collector, Goal, Header, Heap, HeapSize, Kind, Memory, NoRoom, Plan, Ref, Scope, Site,
    SlicePolicy, Span, Trimming, Value, Word,
};

const HEAP: Bytes = Bytes::mib(32);
const ELEMENTS: usize = 60_000;

type AnyHeap = Heap<Trimming<Box<dyn Collector>>>;
/// Makes one element of a long array.
type Shape = fn(&mut AnyHeap, Ref) -> Result<Word, NoRoom>;

fn leaf(heap: &mut AnyHeap, _: Ref) -> Result<Word, NoRoom> {
    heap.allocate_filled(Header::new(Kind::Array, 1), Word::NIL).map(Word::object)
}

/// More references to one object than a header can count.
fn popular(heap: &mut AnyHeap, array: Ref) -> Result<Word, NoRoom> {
    let target = leaf(heap, array)?;
    heap.allocate_filled(Header::new(Kind::Array, 34), target).map(Word::object)
}

fn ephemeron(heap: &mut AnyHeap, array: Ref) -> Result<Word, NoRoom> {
    let datum = leaf(heap, array)?;
    heap.ephemeron_of(Word::object(array), datum, Site(0)).map(Word::object)
}

fn slice(heap: &mut AnyHeap, _: Ref) -> Result<Word, NoRoom> {
    let text = heap.allocate_string(&[b'a'; 100], Site(0))?;
    let whole = heap.sequence(Value::object(text)).unwrap();
    let part = heap.slice(gclab_gc::Sequence { span: Span::new(0, 5), ..whole }, Site(0))?;
    heap.word_for(part, Site(0))
}

fn fill_and_collect(heap: &mut AnyHeap, shape: Shape, elements: usize) {
    let array = heap.attempt(&mut Vec::new(), Scope::Retry, |_, heap| {
        heap.allocate_filled(Header::new(Kind::Array, elements), Word::NIL)
    });
    let mut roots = vec![Value::object(array.unwrap())];
    for index in 0..elements {
        let step = |roots: &mut Vec<Value>, heap: &mut AnyHeap| {
            let array = roots[0].word.target().unwrap();
            shape(heap, array).map(|element| heap.store(array, index, element, Site(0)))
        };
        heap.attempt(&mut roots, Scope::Retry, step).unwrap();
    }
    for goal in [Goal::Step, Goal::Full] {
        heap.force_collection(&mut roots, goal).unwrap();
    }
}

fn assert_counted<C: Plan>() {
    /// A collector's state of fixed size.
    const FIXED: u64 = 8 << 10;
    let shapes: [(Shape, usize); 4] =
        [(leaf, 4 * ELEMENTS), (popular, ELEMENTS / 2), (ephemeron, ELEMENTS), (slice, ELEMENTS)];
    for (number, (shape, elements)) in shapes.into_iter().enumerate() {
        let mut memory = Memory::new(HeapSize::Fixed(HEAP)).unwrap();
        let collector: Box<dyn Collector> =
            Box::new(C::new(&mut memory, &Options::parse(C::OPTIONS, []).unwrap()));
        let mut heap = Heap::new(memory, Trimming::new(collector, SlicePolicy::Trim(0.5)));
        let taken = allocation_counter::measure(|| fill_and_collect(&mut heap, shape, elements));
        let counted = heap.counters()["scratch_bytes"];
        // Its side tables are outside the heap too, but they are charged to the budget.
        let tables = if C::NAME == "mark-compact" { HEAP.0 / 32 } else { 0 };
        // While a vector doubles, it has three times the room that it uses.
        assert!(
            taken.bytes_max <= 3 * counted + tables + FIXED,
            "{} took {} and counted {counted} for shape {number}",
            C::NAME,
            taken.bytes_max
        );
    }
}

#[test]
fn the_scratch_that_is_counted_covers_what_each_collector_really_allocates() {
    assert_counted::<FixedArena>();
    assert_counted::<PageLinked>();
    assert_counted::<Generational>();
    assert_counted::<MarkSweep>();
    assert_counted::<MarkCompact>();
    assert_counted::<Immix>();
    assert_counted::<GenImmix>();
    assert_counted::<Incremental>();
    assert_counted::<RefCount>();
    assert_counted::<StickyImmix>();
    assert_counted::<G1>();
    assert_counted::<Baker>();
    assert_counted::<Lxr>();
}

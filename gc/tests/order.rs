//! How the collectors trace a small tree: the order of the copies, and the slots that they count.

use gclab_gc::collectors::{FixedArena, G1, GenImmix, Generational, Lxr, PageLinked, StickyImmix};
use gclab_gc::options::Options;
use gclab_gc::{Bytes, Goal, Header, Heap, HeapSize, Memory, Plan, Value, Word};

/// The node `number` has the children twice that and one more, up to 15.
fn tree<C: Plan>(heap: &mut Heap<C>, number: i64) -> Word {
    if number > 15 {
        return Word::NIL;
    }
    let fields = [tree(heap, 2 * number), tree(heap, 2 * number + 1), Word::int(number)];
    Word::object(heap.allocate_fields(Header::record(0, 3), &fields).unwrap())
}

fn after_one_step<C: Plan>(option: &str) -> (Heap<C>, Word) {
    let mut memory = Memory::new(HeapSize::Fixed(Bytes::mib(1))).unwrap();
    let collector = C::new(&mut memory, &Options::parse(C::OPTIONS, [option]).unwrap());
    let mut heap = Heap::new(memory, collector);
    let mut roots = vec![Value::narrow(tree(&mut heap, 1))];
    heap.force_collection(&mut roots, Goal::Step).unwrap();
    (heap, roots[0].word)
}

fn layout<C: Plan>(order: &str) -> Vec<i64> {
    let (mut heap, top) = after_one_step::<C>(order);
    let mut nodes = Vec::new();
    let mut pending = vec![top];
    while let Some(word) = pending.pop() {
        if let Some(node) = word.as_object() {
            nodes.push(node);
            pending.extend([heap.load(node, 0), heap.load(node, 1)]);
        }
    }
    nodes.sort();
    nodes.into_iter().map(|node| heap.load(node, 2).as_int().unwrap()).collect()
}

#[test]
fn copies_are_laid_out_level_by_level_or_subtree_by_subtree() {
    for layout in
        [layout::<FixedArena>, layout::<PageLinked>, layout::<Generational>, layout::<GenImmix>]
    {
        assert_eq!(layout("order=breadth"), Vec::from_iter(1..=15));
        assert_eq!(layout("order=depth"), [1, 3, 2, 5, 4, 9, 8, 11, 10, 7, 6, 13, 12, 15, 14]);
    }
}

#[test]
fn a_minor_collection_counts_each_slot_of_each_survivor_once() {
    fn slots<C: Plan>(option: &str) -> u64 {
        after_one_step::<C>(option).0.counters()["minor_slots_traced"]
    }
    let counted = [
        slots::<Generational>("order=breadth"),
        slots::<Generational>("order=depth"),
        slots::<GenImmix>("order=breadth"),
        slots::<StickyImmix>("evacuate=on"),
        slots::<StickyImmix>("evacuate=off"),
        slots::<G1>("goal=1M"),
        slots::<Lxr>("goal=1M"),
    ];
    assert_eq!(counted, [15 * 3; 7]);
}

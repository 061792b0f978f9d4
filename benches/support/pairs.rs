//! Structures of pairs, built as any program in Rust would build them, and the time to collect one.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use gclab::gc::options::Options;
use gclab::gc::{Bytes, Goal, Heap, HeapSize, Memory, Plan, SlicePolicy, Trimming};
use gclab::rust::{Declaration, Field, Mutator, NIL, Record, Result, Root};

pub(crate) const PAIR: Record<2> = Record::new(0, "pair", &["left", "right"]);
pub(crate) const LEFT: Field = PAIR.field("left");
const RIGHT: Field = PAIR.field("right");
pub(crate) const PAIR_BYTES: usize = 24;
/// The live heap of a full collection: 64 MiB.
pub(crate) const OLD_PAIRS: usize = (64 << 20) / PAIR_BYTES;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    List,
    Tree,
    /// A tree whose nodes were each allocated after their children.
    BottomUp,
    /// A tree whose nodes were allocated in a random order.
    Shuffled,
}

pub(crate) struct Pairs<C: Plan> {
    pub(crate) mutator: Mutator<'static, Trimming<C>>,
    last_pause: Rc<Cell<Duration>>,
}

impl<C: Plan> Pairs<C> {
    pub(crate) fn new(budget: Bytes) -> Pairs<C> {
        Pairs::with_options(budget, [])
    }

    pub(crate) fn with_options<const N: usize>(budget: Bytes, options: [&str; N]) -> Pairs<C> {
        let mut memory = Memory::new(HeapSize::Fixed(budget)).expect("the heap is mapped");
        memory.touch_budget().expect("the heap is mapped");
        let options = Options::parse(C::OPTIONS, options).expect("the options are valid");
        let collector = Trimming::new(C::new(&mut memory, &options), SlicePolicy::Share);
        let mut heap = Heap::new(memory, collector);
        let last_pause: Rc<Cell<Duration>> = Rc::default();
        let last = Rc::clone(&last_pause);
        heap.start_clock(Box::new(move |pause| last.set(Duration::from_nanos(pause.duration_ns))));
        let declaration = Declaration::new("pairs", "").record(PAIR);
        Pairs { mutator: Mutator::new(&declaration, heap, Box::new(std::io::sink())), last_pause }
    }

    /// It holds few roots at once, since the timed pause would have to tidy their slots away.
    fn build(&mut self, shape: Shape, count: usize) -> Result<Root> {
        if let Shape::BottomUp = shape {
            // Without one store, `refcount` would know that there is no cycle, and trace nothing.
            let top = self.mutator.record(PAIR, (NIL, NIL))?;
            let tree = self.build_bottom_up(count - 1)?;
            self.mutator.scope().set_field(&top, LEFT, &tree)?;
            return Ok(top);
        }
        let mut shuffled =
            matches!(shape, Shape::Shuffled).then(|| self.stock(count)).transpose()?;
        let mut new_pair = |mutator: &mut Mutator<_>| match &mut shuffled {
            None => mutator.record(PAIR, (NIL, NIL)),
            Some((stock, order)) => {
                let mut scope = mutator.scope();
                let pair = scope.element(&*stock, order.pop().expect("there are enough"))?;
                Ok(scope.root(pair))
            }
        };
        let top = new_pair(&mut self.mutator)?;
        // Each entry is a field that lacks its subtree, and that subtree's size.
        let mut pending = Vec::new();
        let mut next = Some((top.clone(), count));
        while let Some((pair, size)) = next.take() {
            let left = if matches!(shape, Shape::List) { 0 } else { (size - 1) / 2 };
            let children = [(RIGHT, size - 1 - left), (LEFT, left)].into_iter();
            pending
                .extend(children.filter(|&(_, size)| size > 0).map(|child| (pair.clone(), child)));
            if let Some((parent, (field, size))) = pending.pop() {
                let child = new_pair(&mut self.mutator)?;
                self.mutator.scope().set_field(parent, field, &child)?;
                next = Some((child, size));
            }
        }
        Ok(top)
    }

    fn build_bottom_up(&mut self, count: usize) -> Result<Root> {
        let Some(below) = count.checked_sub(1) else { return Ok(self.mutator.root(NIL)) };
        let children = (self.build_bottom_up(below / 2)?, self.build_bottom_up(below - below / 2)?);
        self.mutator.record(PAIR, children)
    }

    /// An array of new pairs, and its indices in a random order.
    fn stock(&mut self, count: usize) -> Result<(Root, Vec<usize>)> {
        let stock = self.mutator.array(count, NIL)?;
        for index in 0..count {
            let pair = self.mutator.record(PAIR, (NIL, NIL))?;
            self.mutator.scope().set_element(&stock, index, pair)?;
        }
        let mut order: Vec<_> = (0..count).collect();
        self.mutator.random().shuffle(&mut order);
        Ok((stock, order))
    }

    /// Times one collection of a fresh structure, because a copying collection sorts a heap.
    pub(crate) fn collect_fresh(&mut self, shape: Shape, count: usize, goal: Goal) -> Duration {
        self.mutator.collect(Goal::Full).expect("there is room");
        let _structure = self.build(shape, count).expect("there is room");
        self.last_pause.take();
        self.mutator.collect(goal).expect("there is room");
        self.last_pause.take()
    }
}

/// Calls a function that is generic over a collector, for each that collects.
macro_rules! for_each_collector {
    ($function:ident $arguments:tt) => {{
        use gclab::gc::collectors::*;
        $function::<FixedArena> $arguments;
        $function::<PageLinked> $arguments;
        $function::<Generational> $arguments;
        $function::<MarkSweep> $arguments;
        $function::<MarkCompact> $arguments;
        $function::<Immix> $arguments;
        $function::<GenImmix> $arguments;
        $function::<Incremental> $arguments;
        $function::<RefCount> $arguments;
        $function::<StickyImmix> $arguments;
        $function::<G1> $arguments;
        $function::<Baker> $arguments;
        $function::<Lxr> $arguments;
    }};
}
pub(crate) use for_each_collector;

//! Semispace copying.
//!
//! The program bump-allocates in one of two arenas. When that reaches half the heap's limit, the
//! roots' objects are copied to the other, and a scan pointer chases the free pointer through the
//! copies, copying what they refer to. The copies between the two pointers are the work list, so
//! the traversal needs no other memory. Then the arenas change roles.
//!
//! Invariant: the copy reserve equals the current arena's size, so a collection always fits.
//!
//! C. J. Cheney, "A nonrecursive list compacting algorithm", CACM 13(11), 1970.

use crate::options::{OptionSpec, Options};
use crate::spaces::Arena;
use crate::{
    Addr, BLOCK, Collection, Collector, CopyOrder, Extent, Goal, Memory, ORDER_OPTION, Plan, Ref,
    Roots, ToSpace, WeakScope, Words,
};

/// The `fixed-arena` collector.
#[derive(Debug)]
pub struct FixedArena {
    arena: Arena,
    order: CopyOrder,
}

impl Plan for FixedArena {
    const NAME: &'static str = "fixed-arena";
    const SUMMARY: &'static str =
        "semispace copying; two arenas with a hard limit, bump allocation, Cheney's scan";
    const OPTIONS: &'static [OptionSpec] = &[ORDER_OPTION];

    fn new(memory: &mut Memory, options: &Options) -> FixedArena {
        memory.enable_weak();
        FixedArena { arena: Arena::at(Addr(0)), order: CopyOrder::new(options) }
    }
}

impl FixedArena {
    /// The other arena is below this one if it fits there, and otherwise in the heap's upper half.
    fn other_start(&self, memory: &Memory) -> Addr {
        let extent = self.arena.extent();
        // Room that is withheld from the limit may come back before the arenas change places again.
        let most = if memory.can_grow() { memory.limit() } else { memory.budget() };
        let middle = Addr(0) + (most / 2).round_down(BLOCK);
        if Addr(0) + extent.size <= extent.start { Addr(0) } else { extent.end().max(middle) }
    }

    #[cold]
    fn grow(&mut self, memory: &mut Memory, size: Words) -> Option<Addr> {
        let address = self.arena.grow_for(memory, size, memory.available() / 2)?;
        self.match_reserve(memory);
        Some(address)
    }

    fn match_reserve(&self, memory: &mut Memory) {
        assert!(memory.try_set_reserve(self.arena.extent().size), "an arena passed half the limit");
    }
}

impl Collector for FixedArena {
    #[inline(always)]
    fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        self.arena.allocate(size).or_else(|| self.grow(memory, size)).map(Ref)
    }

    fn collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, _: Goal) -> Collection {
        let from_space = self.arena;
        let arena = Arena::from_reserve(memory, self.other_start(memory), from_space.used());
        let mut to_space = Copies { scan: arena.top(), arena };

        to_space.trace_roots(memory, roots);
        self.order.drain(memory, &mut to_space);
        self.order.process_weak(memory, &mut to_space, WeakScope::All);

        self.arena = to_space.arena;
        memory.release(self.arena.shrink());
        memory.release(from_space.extent());
        self.match_reserve(memory);
        Collection::full(self.arena.used())
    }

    fn space_of(&self, _: Ref, _: Words) -> &'static str {
        if self.arena.extent().start == Addr(0) { "lower semispace" } else { "upper semispace" }
    }
}

/// The to-space. The copies from `scan` to the arena's top are grey.
struct Copies {
    arena: Arena,
    scan: Addr,
}

impl ToSpace for Copies {
    #[inline(always)]
    fn trace_object(&mut self, memory: &mut Memory, object: Ref) -> Ref {
        let header = memory.header(object);
        if let Some(copy) = header.forwarded() {
            return copy;
        }
        let size = header.size();
        let to = self.arena.allocate(size).expect("the to-space holds the from-space");
        memory.forward_sized(object, header, size, to)
    }

    #[inline(always)]
    fn next_run(&mut self, _: &Memory) -> Option<Extent> {
        Extent::catch_up(&mut self.scan, self.arena.top())
    }
}

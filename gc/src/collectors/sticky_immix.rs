//! Generations by sticky mark bits, over the Immix space.
//!
//! There is no nursery: new objects go into the free lines among the old ones. A minor collection leaves all
//! marks set, so its trace stops at old objects, and starts from the roots and the slots that the barrier
//! remembered. It copies the young survivors while there are clean blocks, and marks the rest where they are.
//! So no reserve need cover them. A full collection is that of `immix`. It comes once the old objects have taken half
//! of the room, or the free lines lie in holes that are too small for the program.
//!
//! Departures from the paper: those of `immix`, and large arrays are remembered a card at a time.
//!
//! Invariant: an object is old if it is marked, and every old slot that refers to a young object is remembered.
//!
//! S. Blackburn and K. McKinley, "Immix", PLDI 2008, after A. Demers and others, "Combining generational and
//! conservative garbage collection", POPL 1990.

use super::immix::Regions;
use super::triggers::OldGrowth;
use crate::options::{OptionKind, OptionSpec, Options};
use crate::parts::{BARRIER_OPTION, Barrier, CARD_OPTION, REMEMBERED};
use crate::spaces::{AfterSweep, BLOCK_OPTION, EVACUATE_OPTION, LargeSpace, LineSpace};
use crate::{
    Addr, BulkStore, Collection, CollectionKind, Collector, Counters, Goal, Grey, Memory, Phase,
    Plan, Ref, Reserve, Roots, Store, THREADS_OPTION, Trace, WeakScope, Words,
};

const MINOR_OPTION: OptionSpec = OptionSpec {
    name: "minor",
    kind: OptionKind::Choice(&["on", "off"]),
    default: "on",
    help: "off makes every collection full, so that only the barrier sets it apart from immix",
};

/// The heap is too fragmented for minor collections once the program can use under 1/8 of its free lines.
const LEAST_USABLE_SHARE: usize = 8;

/// The `sticky-immix` collector.
pub struct StickyImmix {
    lines: LineSpace,
    large: LargeSpace,
    /// How many large objects are old. They come first.
    old_large: usize,
    grey: Grey,
    barrier: Box<dyn Barrier>,
    headroom: Reserve,
    growth: OldGrowth,
    has_minor_collections: bool,
    is_full_due: bool,
    /// The allocation total at the last collection, and the size of the free lines and blocks that it left.
    allocated: Words,
    room: Words,
    barrier_hits: u64,
}

impl Plan for StickyImmix {
    const NAME: &'static str = "sticky-immix";
    const SUMMARY: &'static str =
        "in-place generational Immix; sticky marks, and survivors move if there is room";
    const OPTIONS: &'static [OptionSpec] =
        &[BLOCK_OPTION, EVACUATE_OPTION, BARRIER_OPTION, CARD_OPTION, MINOR_OPTION, THREADS_OPTION];

    fn new(memory: &mut Memory, options: &Options) -> StickyImmix {
        memory.enable_weak();
        memory.claim(REMEMBERED);
        let lines = LineSpace::new(memory, options);
        let mut headroom = Reserve::default();
        headroom.set_up_to(memory, lines.headroom(memory));
        StickyImmix {
            lines,
            large: LargeSpace::default(),
            old_large: 0,
            grey: Grey::new(options),
            barrier: options.barrier(),
            headroom,
            growth: OldGrowth::default(),
            has_minor_collections: options.choice(MINOR_OPTION.name) == "on",
            is_full_due: false,
            allocated: Words(0),
            room: Words(0),
            barrier_hits: 0,
        }
    }
}

impl Collector for StickyImmix {
    #[inline(always)]
    fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        if self.lines.is_large(size) {
            self.allocate_large(memory, size)
        } else {
            self.lines.allocate(memory, size).map(Ref)
        }
    }

    #[inline(always)]
    fn write_barrier(&mut self, memory: &mut Memory, store: Store) {
        if let Some(target) = store.new.target()
            && is_old(memory, store.owner)
            && !is_old(memory, target)
        {
            self.remember(memory, store.owner, store.slot);
        }
    }

    fn bulk_barrier(&mut self, memory: &mut Memory, bulk: BulkStore) {
        if is_old(memory, bulk.owner) {
            bulk.as_single_stores(self, memory);
        }
    }

    fn collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, goal: Goal) -> Collection {
        self.headroom.give_up(memory);
        // The heap's last resort evacuates for as long as that frees blocks, which is the cure.
        let goal = if self.is_fragmented(memory) { Goal::Full } else { goal };
        let collection = if goal == Goal::Full || self.is_full_due || !self.has_minor_collections {
            self.collect_all(memory, roots, goal)
        } else {
            self.collect_young(memory, roots)
        };
        for &object in &self.large.objects()[self.old_large..] {
            self.lines.note_survivor(memory, object);
        }
        self.old_large = self.large.count();

        let taken = self.lines.lines_in_use() + self.large.used();
        if collection.kind == CollectionKind::Full {
            self.growth.restart(taken);
        }
        self.is_full_due = self.growth.is_due(memory, taken);
        let regions = Regions { lines: &mut self.lines, large: &mut self.large };
        self.headroom.set_up_to(memory, regions.headroom(memory, goal));
        self.allocated = memory.allocated();
        self.room = memory.limit().saturating_sub(taken + self.headroom.size());
        collection
    }

    fn space_of(&self, _: Ref, size: Words) -> &'static str {
        if self.lines.is_large(size) { LargeSpace::NAME } else { LineSpace::NAME }
    }

    fn counters(&self, counters: &mut Counters) {
        self.lines.counters(counters);
        counters.insert("barrier_hits".to_owned(), self.barrier_hits);
    }
}

#[inline(always)]
fn is_old(memory: &Memory, object: Ref) -> bool {
    LineSpace::has_survived(memory.header(object))
}

impl StickyImmix {
    /// Free lines count as room, but their holes may be too small for the program's objects, and minor collections
    /// cannot join them. So this goes by how much the program really allocated before the heap was full.
    fn is_fragmented(&self, memory: &Memory) -> bool {
        let used = memory.allocated() - self.allocated;
        memory.refused().is_some_and(|refused| (used + refused) * LEAST_USABLE_SHARE < self.room)
    }

    #[cold]
    fn allocate_large(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        self.large.allocate(memory, size, self.barrier.trailer(size))
    }

    #[cold]
    #[inline(never)]
    fn remember(&mut self, memory: &mut Memory, owner: Ref, slot: Addr) {
        self.barrier_hits += 1;
        let is_large = self.lines.is_large(memory.header(owner).size());
        self.barrier.remember(memory, owner, slot, is_large);
    }

    fn collect_young(&mut self, memory: &mut Memory, roots: &mut Roots<'_>) -> Collection {
        self.lines.prepare_for_young(memory);
        let mut heap = Regions { lines: &mut self.lines, large: &mut self.large };
        let grey = &mut self.grey;

        roots.trace_recent(|object| (heap.trace_object(memory, grey, object), true));
        memory.timed(Phase::Remembered, |memory| {
            self.barrier.retain(memory, &mut |memory, first, count| {
                memory.trace_slots(first, count, |memory, child| {
                    heap.trace_object(memory, grey, child)
                });
                false
            });
        });
        grey.drain_in_parallel(memory, &mut heap);
        grey.process_weak(memory, &mut heap, WeakScope::Recent);

        self.large.start_sweeping(self.old_large, AfterSweep::KeepMarks);
        while self.large.sweep_one(memory) {}
        Collection::new(CollectionKind::Minor, self.lines.release(memory) + self.large.used())
    }

    fn collect_all(
        &mut self,
        memory: &mut Memory,
        roots: &mut Roots<'_>,
        goal: Goal,
    ) -> Collection {
        self.barrier.retain(memory, &mut |_, _, _| false);
        self.large.clear_marks(memory);
        self.old_large = 0;
        let mut heap = Regions { lines: &mut self.lines, large: &mut self.large };
        Collection::full(heap.collect(memory, roots, &mut self.grey, goal, AfterSweep::KeepMarks))
    }
}

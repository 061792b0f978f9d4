//! Immix: mark-region collection, with opportunistic evacuation.
//!
//! The heap is blocks of 128-byte lines. Marking an object marks its lines, and the program
//! bump-allocates into the runs of unmarked ones. An object of more than a line that does not fit
//! the current run goes to an overflow block instead. The blocks that one collection finds sparse are
//! emptied by the next, which copies their objects as it marks them, for as long as there is room.
//!
//! Departures from the paper: lines are marked exactly, and candidates are chosen by their live bytes. More
//! than 2.5% is held back while many blocks are sparse. And if the allocation that is waiting would fail,
//! the same pause traces again to evacuate.
//!
//! Invariant: every line that holds part of a live object was marked by the last collection, or has
//! been handed out since.
//!
//! S. Blackburn and K. McKinley, "Immix", PLDI 2008.

use crate::options::{OptionSpec, Options};
use crate::spaces::{AfterSweep, BLOCK_OPTION, EVACUATE_OPTION, LargeSpace, LineSpace};
use crate::{
    Collection, Collector, Counters, Goal, Grey, Marker, Memory, ParallelTrace, Plan, Ref, Reserve,
    Roots, THREADS_OPTION, Trace, WeakScope, Words,
};

/// The `immix` collector.
#[derive(Debug)]
pub struct Immix {
    lines: LineSpace,
    large: LargeSpace,
    grey: Grey,
    /// Held back so that evacuation can begin in a full heap.
    headroom: Reserve,
}

impl Plan for Immix {
    const NAME: &'static str = "immix";
    const SUMMARY: &'static str =
        "defragmenting mark-region; bump allocation into free lines, opportunistic evacuation";
    const OPTIONS: &'static [OptionSpec] = &[BLOCK_OPTION, EVACUATE_OPTION, THREADS_OPTION];

    fn new(memory: &mut Memory, options: &Options) -> Immix {
        memory.enable_weak();
        let lines = LineSpace::new(memory, options);
        let mut headroom = Reserve::default();
        headroom.set_up_to(memory, lines.headroom(memory));
        Immix { lines, large: LargeSpace::default(), grey: Grey::new(options), headroom }
    }
}

impl Collector for Immix {
    #[inline(always)]
    fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        if self.lines.is_large(size) {
            self.large.allocate(memory, size, Words(0))
        } else {
            self.lines.allocate(memory, size).map(Ref)
        }
    }

    fn collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, goal: Goal) -> Collection {
        self.headroom.give_up(memory);
        let mut regions = Regions { lines: &mut self.lines, large: &mut self.large };
        let live = regions.collect(memory, roots, &mut self.grey, goal, AfterSweep::ClearMarks);
        self.headroom.set_up_to(memory, regions.headroom(memory, goal));
        Collection::full(live)
    }

    fn space_of(&self, _: Ref, size: Words) -> &'static str {
        if self.lines.is_large(size) { LargeSpace::NAME } else { LineSpace::NAME }
    }

    fn counters(&self, counters: &mut Counters) {
        self.lines.counters(counters);
    }
}

/// The spaces that Immix collects.
pub(super) struct Regions<'a> {
    pub(super) lines: &'a mut LineSpace,
    pub(super) large: &'a mut LargeSpace,
}

impl Regions<'_> {
    /// Evacuates as it marks, sweeps, and returns the size of the live objects.
    pub(super) fn collect(
        &mut self,
        memory: &mut Memory,
        roots: &mut Roots<'_>,
        grey: &mut Grey,
        goal: Goal,
        after: AfterSweep,
    ) -> Words {
        let room = self.lines.room_to_risk(memory, memory.available());
        self.lines.choose_candidates(memory, room);
        let live = self.trace(memory, roots, grey, after);
        self.evacuate_until_room(memory, roots, grey, goal, after);
        live
    }

    /// Marks and sweeps both spaces, and returns the size of the live objects.
    fn trace(
        &mut self,
        memory: &mut Memory,
        roots: &mut Roots<'_>,
        grey: &mut Grey,
        after: AfterSweep,
    ) -> Words {
        self.lines.prepare(memory);
        grey.trace_roots(memory, roots, self);
        grey.drain_in_parallel(memory, self);
        grey.process_weak(memory, self, WeakScope::All);
        self.large.sweep(memory, after);
        self.lines.release(memory) + self.large.used()
    }

    /// Traces an object that has not been forwarded.
    #[inline(always)]
    pub(super) fn trace_sized(
        &mut self,
        memory: &mut Memory,
        grey: &mut Grey,
        object: Ref,
        size: Words,
    ) -> Ref {
        if self.lines.is_large(size) {
            self.large.shade(memory, grey, object);
            return object;
        }
        self.lines.trace_sized(memory, grey, object, size)
    }

    /// Traces again for as long as the waiting allocation would fail and evacuation frees blocks.
    pub(super) fn evacuate_until_room(
        &mut self,
        memory: &mut Memory,
        roots: &mut Roots<'_>,
        grey: &mut Grey,
        goal: Goal,
        after: AfterSweep,
    ) {
        let mut blocks_before = usize::MAX;
        while !memory.can_grow()
            && self.would_fail(memory, goal, self.lines.least_headroom(memory))
            && self.lines.blocks() < blocks_before
            && self.lines.choose_candidates(memory, memory.available())
        {
            blocks_before = self.lines.blocks();
            self.large.clear_marks(memory);
            self.trace(memory, roots, grey, after);
        }
    }

    /// What to hold back until the next collection. The waiting allocation comes first.
    pub(super) fn headroom(&self, memory: &Memory, goal: Goal) -> Words {
        let wanted = self.lines.headroom(memory);
        if self.would_fail(memory, goal, wanted) {
            self.lines.least_headroom(memory)
        } else {
            wanted
        }
    }

    /// Whether the waiting allocation would fail with this much held back. A full collection is the heap's
    /// last resort, for a step that may need more than it has asked for so far.
    fn would_fail(&self, memory: &Memory, goal: Goal, held_back: Words) -> bool {
        let Some(size) = memory.refused() else { return false };
        let room = memory.available().saturating_sub(held_back);
        let fits = if self.lines.is_large(size) {
            room >= LargeSpace::footprint(size)
        } else {
            room >= self.lines.block_size() || self.lines.has_hole_for(memory, size)
        };
        !fits || goal == Goal::Full
    }
}

impl Trace for Regions<'_> {
    fn survivor(&self, memory: &Memory, object: Ref) -> Option<Ref> {
        let header = memory.header(object);
        if header.forwarded().is_none() && self.lines.is_large(header.size()) {
            return self.large.is_marked(memory, object).then_some(object);
        }
        self.lines.survivor(memory, object)
    }

    #[inline(always)]
    fn prefetch_marks(&self, memory: &Memory, object: Ref) {
        self.lines.prefetch_marks(memory, object);
    }

    #[inline(always)]
    fn trace_object(&mut self, memory: &mut Memory, grey: &mut Grey, object: Ref) -> Ref {
        let header = memory.header(object);
        match header.forwarded() {
            Some(copy) => copy,
            None => self.trace_sized(memory, grey, object, header.size()),
        }
    }
}

impl ParallelTrace for Regions<'_> {
    fn marker(&mut self) -> impl Marker {
        LargeSpace::marker(self.lines.largest(), self.lines.marker())
    }

    fn is_moving(&self) -> bool {
        self.lines.is_moving()
    }
}

//! Mark and sweep, with segregated free lists.
//!
//! A collection marks what is reachable, in bitmaps beside the objects, and frees the blocks in which
//! nothing is marked. The rest are swept lazily, by the allocation that next needs a cell of their
//! size class. That is no pause, but it is timed. Nothing ever moves.
//!
//! Invariant: a block is allocated from only after it has been swept.
//!
//! J. McCarthy, "Recursive functions of symbolic expressions", CACM 3(4), 1960; lazy sweeping is from
//! R. J. M. Hughes, "A semi-incremental garbage collection algorithm", SP&E 12(11), 1982.

use crate::options::{OptionSpec, Options};
use crate::spaces::{AfterSweep, BLOCK_OPTION, NonMoving};
use crate::{
    Collection, Collector, Counters, Goal, Grey, Memory, Plan, Ref, Roots, THREADS_OPTION,
    WeakScope, Words,
};

/// The `mark-sweep` collector.
#[derive(Debug)]
pub struct MarkSweep {
    space: NonMoving,
    grey: Grey,
}

impl Plan for MarkSweep {
    const NAME: &'static str = "mark-sweep";
    const SUMMARY: &'static str =
        "non-moving free lists; size classes, side mark bits, lazy sweeping";
    const OPTIONS: &'static [OptionSpec] = &[BLOCK_OPTION, THREADS_OPTION];

    fn new(memory: &mut Memory, options: &Options) -> MarkSweep {
        memory.enable_weak();
        MarkSweep { space: NonMoving::new(memory, options), grey: Grey::new(options) }
    }
}

impl Collector for MarkSweep {
    #[inline(always)]
    fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        self.space.allocate(memory, size, Words(0))
    }

    fn collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, _: Goal) -> Collection {
        self.space.clear_marks(memory);
        self.grey.trace_roots(memory, roots, &mut self.space);
        self.grey.drain_in_parallel(memory, &mut self.space);
        self.grey.process_weak(memory, &mut self.space, WeakScope::All);
        Collection::full(self.space.release(memory, AfterSweep::ClearMarks))
    }

    fn space_of(&self, _: Ref, size: Words) -> &'static str {
        self.space.name_for(size)
    }

    fn counters(&self, counters: &mut Counters) {
        self.space.counters(counters);
    }
}

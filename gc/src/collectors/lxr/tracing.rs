//! The snapshot trace, and the evacuation that ends it.

use super::counting::AllSurvive;
use super::heap::{CountedHeap, Stage, is_old};
use crate::spaces::AfterSweep;
use crate::{Addr, Grey, Memory, Phase, Ref, Roots, Trace, WeakScope, Words};

impl CountedHeap {
    pub(super) fn start_marking(&mut self, memory: &mut Memory, most_evacuated: Words) {
        self.space.start_marking(memory, most_evacuated);
        self.stage = Stage::Marking;
    }

    /// While a trace marks, marks an old object and makes it grey, unless it is marked.
    #[inline(always)]
    pub(super) fn shade(&mut self, memory: &mut Memory, grey: &mut Grey, object: Ref) {
        if self.stage != Stage::Marking || !is_old(memory, object) {
            return;
        }
        let extent = memory.extent(object);
        if self.is_large(extent.size) {
            self.large.shade(memory, grey, object);
        } else if !self.space.marks.is_marked(memory, object) {
            self.space.marks.mark(memory, extent);
            grey.push_marked(memory, object, extent.size);
        }
    }

    /// Sees that a slot of an old object refers to `target`.
    #[inline(always)]
    pub(super) fn remember(&mut self, memory: &mut Memory, slot: Addr, target: Ref) {
        if self.space.has_candidates()
            && !self.is_large(memory.header(target).size())
            && self.space.is_in_candidate(memory, target)
        {
            self.remembered.insert(memory, Ref(slot));
        }
    }

    pub(super) fn evacuate(&mut self, memory: &mut Memory, roots: &mut Roots<'_>) {
        let moved =
            |memory: &mut Memory, object: Ref| memory.header(object).forwarded().unwrap_or(object);
        memory.timed(Phase::Compact, |memory| {
            self.space.evacuate(memory, |memory, copy| self.unscanned.push(memory, copy));
            while let Some(copy) = self.unscanned.pop() {
                memory.trace_fields(copy, moved);
            }
            while let Some(Ref(slot)) = self.remembered.pop() {
                memory.trace_slots(slot, 1, moved);
            }
        });
        roots.trace(|object| moved(memory, object));
        memory.process_weak(WeakScope::All, &mut AllSurvive);
    }

    pub(super) fn start_sweeping(&mut self, memory: &mut Memory) {
        self.space.end_marking(memory);
        self.space.publish(memory);
        self.space.start_sweeping();
        self.large.sweep(memory, AfterSweep::ClearMarks);
        self.stage = Stage::Sweeping;
    }

    pub(super) fn drop_marking(&mut self, memory: &mut Memory) {
        self.space.end_marking(memory);
        self.remembered.clear();
        self.large.clear_marks(memory);
        self.stage = Stage::Counting;
    }
}

impl Trace for CountedHeap {
    fn survivor(&self, memory: &Memory, object: Ref) -> Option<Ref> {
        let is_marked = if self.is_large(memory.header(object).size()) {
            self.large.is_marked(memory, object)
        } else {
            self.space.marks.is_marked(memory, object)
        };
        is_marked.then_some(object)
    }

    #[inline(always)]
    fn prefetch_marks(&self, memory: &Memory, object: Ref) {
        self.space.prefetch(memory, object);
    }

    #[inline(always)]
    fn trace_object(&mut self, memory: &mut Memory, grey: &mut Grey, object: Ref) -> Ref {
        self.shade(memory, grey, object);
        object
    }

    #[inline(always)]
    fn updated(&mut self, memory: &mut Memory, slot: Addr, target: Ref) {
        self.remember(memory, slot, target);
    }
}

//! Marking a snapshot of the old regions, and what follows from the marks.

use super::spaces::{FIRST_CANDIDATE, Spaces};
use crate::spaces::{AfterSweep, Turn};
use crate::{Extent, Grey, Memory, Phase, Ref, Trace, Words};

/// A fuller region is not worth evacuating. This and the next are HotSpot's defaults.
const MOST_LIVE_PERCENT: usize = 85;
/// The garbage that is left in the fullest candidates, in percent of the old regions.
const WASTE_PERCENT: usize = 5;

impl Spaces {
    /// Marks an object of the snapshot and makes it grey, unless it is marked. Says whether it did.
    #[inline(always)]
    pub(super) fn shade(&mut self, memory: &mut Memory, grey: &mut Grey, object: Ref) -> bool {
        let size = self.mark(memory, object);
        size.inspect(|&size| grey.push_marked(memory, object, size)).is_some()
    }

    /// Returns the object's size, if it was unmarked.
    #[inline(always)]
    fn mark(&mut self, memory: &mut Memory, object: Ref) -> Option<Words> {
        let extent = memory.extent(object);
        if self.regions.is_large(extent.size) {
            return self.large.set_mark(memory, object).then_some(extent.size);
        }
        let is_white =
            self.is_in_snapshot(memory, object.0) && !self.marks.is_marked(memory, object);
        is_white.then(|| {
            self.marks.mark(memory, extent);
            extent.size
        })
    }

    /// Frees what marking has found wholly dead, and returns the regions to evacuate, the emptiest first.
    pub(super) fn clean_up(&mut self, memory: &mut Memory) -> Vec<Extent> {
        memory.timed(Phase::Sweep, |memory| {
            self.large.sweep(memory, AfterSweep::ClearMarks);
            let size = self.regions.size();
            let mut sparse = Vec::new();
            self.in_judged = Words(0);
            for region in std::mem::take(&mut self.judged) {
                let live = self.marked_in(memory, region);
                self.in_judged += live;
                if live == Words(0) {
                    self.regions.release(memory, region.start);
                } else if live * 100 < size * MOST_LIVE_PERCENT {
                    sparse.push((live, region));
                } else {
                    self.judged.push(region);
                }
            }
            sparse.sort_unstable_by_key(|&(live, region)| (live, region.start));

            let mut tolerated = self.regions.footprint() * WASTE_PERCENT / 100;
            while let Some((live, region)) = sparse.pop_if(|(live, _)| size - *live <= tolerated) {
                tolerated -= size - live;
                self.judged.push(region);
            }
            for (turn, (_, region)) in (FIRST_CANDIDATE.0..).zip(&sparse) {
                self.regions.set_turn(region.start, Turn(turn));
            }
            sparse.into_iter().map(|(_, region)| region).collect()
        })
    }
}

impl Trace for Spaces {
    fn survivor(&self, memory: &Memory, object: Ref) -> Option<Ref> {
        let is_live = if self.regions.is_large(memory.header(object).size()) {
            self.large.is_marked(memory, object)
        } else {
            !self.is_in_snapshot(memory, object.0) || self.marks.is_marked(memory, object)
        };
        is_live.then_some(object)
    }

    #[inline(always)]
    fn prefetch_marks(&self, memory: &Memory, object: Ref) {
        self.marks.prefetch(memory, object);
    }

    #[inline(always)]
    fn trace_object(&mut self, memory: &mut Memory, grey: &mut Grey, object: Ref) -> Ref {
        self.shade(memory, grey, object);
        object
    }
}

/// The same marking, for a full collection. A small object is counted once it is known whether it slides.
pub(super) struct BeforeSliding<'a>(pub(super) &'a mut Spaces);

impl Trace for BeforeSliding<'_> {
    fn survivor(&self, memory: &Memory, object: Ref) -> Option<Ref> {
        self.0.survivor(memory, object)
    }

    #[inline(always)]
    fn prefetch_marks(&self, memory: &Memory, object: Ref) {
        self.0.prefetch_marks(memory, object);
    }

    #[inline(always)]
    fn trace_object(&mut self, memory: &mut Memory, grey: &mut Grey, object: Ref) -> Ref {
        match self.0.mark(memory, object) {
            Some(size) if self.0.regions.is_large(size) => grey.push_marked(memory, object, size),
            Some(_) => {
                memory.note_reached(object);
                grey.push(memory, object);
            }
            None => {}
        }
        object
    }
}

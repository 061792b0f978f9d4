//! Scanning objects that lie end to end, as copying and sliding do.

use crate::{Addr, Extent, Memory, Ref, Words};

/// How far ahead of a scan its targets are prefetched. Neighbours may refer to objects that are far apart.
pub(crate) const LOOK_AHEAD: Words = Words(192);

/// Where a compaction puts the live objects.
pub(crate) trait NewAddresses {
    fn new_address(&self, memory: &Memory, object: Ref) -> Ref;

    /// Starts to fetch what that will read. It may be given any address.
    fn prefetch(&self, memory: &Memory, object: Ref);
}

impl Memory {
    /// Traces the fields of the objects that lie end to end from `start` up to `end`, with prefetching:
    /// one step of [`ToSpace::drain`](crate::ToSpace::drain).
    #[inline(always)]
    pub fn trace_run(
        &mut self,
        start: Addr,
        end: Addr,
        mut trace: impl FnMut(&mut Memory, Ref) -> Ref,
    ) {
        let run = Extent { start, size: end.max(start) - start };
        self.scan_run(run, end, Memory::prefetch, |memory, _, _, child| trace(memory, child));
    }

    /// Updates a run of live objects where it is, and then moves it down whole. Objects, live or dead, go on
    /// up to `top`.
    #[inline(always)]
    pub(crate) fn slide(&mut self, run: Extent, to: Addr, top: Addr, plan: &impl NewAddresses) {
        self.scan_run(
            run,
            top,
            |memory, coming| plan.prefetch(memory, coming),
            |memory, _, _, child| plan.new_address(memory, child),
        );
        if to != run.start {
            self.copy(run.start, to, run.size);
        }
        self.count_slid(run, to);
    }

    /// `trace` gets an object, one of its slots, and that slot's target. `prefetch` gets what seem to be the
    /// targets of coming slots. It looks no further than `top`, where a page may never have been written.
    #[inline(always)]
    pub(super) fn scan_run(
        &mut self,
        run: Extent,
        top: Addr,
        prefetch: impl Fn(&Memory, Ref),
        mut trace: impl FnMut(&mut Memory, Ref, Addr, Ref) -> Ref,
    ) {
        let mut next = run.start;
        while next < run.end() {
            let owner = Ref(next);
            let header = self.header(owner);
            next = next + header.size();
            self.work_mut().slots += header.traced_fields() as u64;
            for slot in (owner.field(0).0..owner.field(header.traced_fields()).0).map(Addr) {
                let word = self.load(slot);
                if slot + LOOK_AHEAD < top {
                    prefetch(self, self.load(slot + LOOK_AHEAD).target_or_zero());
                }
                if let Some(child) = word.target() {
                    let moved = trace(self, owner, slot, child);
                    self.store(slot, word.retarget(moved));
                }
            }
        }
    }
}

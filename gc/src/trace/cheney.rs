//! Draining grey objects with a scan pointer, as in Cheney's algorithm.

use crate::{Addr, Extent, Memory, Phase, Ref, Roots};

/// Where a copying trace puts the survivors. The copies that have not been scanned are the grey objects,
/// so the trace needs no other memory.
pub trait ToSpace: Sized {
    /// Where an object is after this trace. The first call for an object copies it, if it moves.
    fn trace_object(&mut self, memory: &mut Memory, object: Ref) -> Ref;

    /// Where an object is, if this trace has reached it or does not judge it. By default, it has been copied.
    fn survivor(&self, memory: &Memory, object: Ref) -> Option<Ref> {
        memory.header(object).forwarded()
    }

    /// Whether the next minor collection will judge a survivor.
    fn is_young(&self, _object: Ref) -> bool {
        false
    }

    /// Moves the scan pointer past some copies that lie end to end, and returns where they are.
    fn next_run(&mut self, memory: &Memory) -> Option<Extent>;

    /// Takes a grey object that stays where it is, such as a large one.
    #[inline(always)]
    fn next_grey(&mut self) -> Option<Ref> {
        None
    }

    /// Sees that a slot of `owner` now refers to `target`.
    #[inline(always)]
    fn updated(&mut self, _memory: &mut Memory, _owner: Ref, _slot: Addr, _target: Ref) {}

    /// Traces the objects that the roots refer to.
    fn trace_roots(&mut self, memory: &mut Memory, roots: &mut Roots<'_>) {
        roots.trace(|object| self.trace_object(memory, object));
    }

    /// Scans grey objects until none is left.
    fn drain(&mut self, memory: &mut Memory) {
        memory.timed(Phase::Trace, |memory| {
            while let Some(run) =
                self.next_run(memory).or_else(|| Some(memory.extent(self.next_grey()?)))
            {
                memory.scan_run(run, run.end(), Memory::prefetch, |memory, owner, slot, child| {
                    let moved = self.trace_object(memory, child);
                    self.updated(memory, owner, slot, moved);
                    moved
                });
            }
        })
    }
}

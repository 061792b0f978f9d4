//! Draining grey objects with several threads, so that no counter depends on how many.
//!
//! A trace begins with a *lead* on the program's thread, which a small heap never gets past. After that, it
//! is shared out whenever several objects are grey, and taken back when one thread is left with a list.
//!
//! Which objects get marked does not depend on the order, but the stack's depth does. So the stack is metered
//! exactly up to the point at which the trace could first be shared, which is the same for any number of threads.
//! A trace that goes on from there is charged the most that its stack can take, even if it has one thread. What the
//! stacks really took is in [`ThreadUse`](crate::ThreadUse).

use super::grey::{Grey, Stop, Trace, WIDE};
use super::stealing;
use crate::{Header, Memory, Phase, Ref, SharedMemory, Words};

/// Scanning this much takes some ten times as long as starting and joining a thread.
const LEAD: Words = Words(1 << 18);
/// Under stress, a heap of a few objects is shared out too, so that `check` tries the markers.
const STRESSED_LEAD: Words = Words(256);

/// A space, or several together, that threads can mark at once.
pub trait ParallelTrace: Trace {
    /// What marks for one thread. Each thread gets a clone.
    fn marker(&mut self) -> impl Marker;

    /// Hears the sum of what the markers [finished](Marker::finish) with.
    fn add_marked(&mut self, _size: Words) {}

    /// Whether this trace may move objects. If so one thread does it all, or addresses would not repeat.
    fn is_moving(&self) -> bool {
        false
    }
}

/// One thread's means of marking, with its own tallies.
pub trait Marker: Clone + Send {
    /// Marks an object, and says whether this thread must scan it. That must be true for some thread if the
    /// object was unmarked, and at most once for each. The header was read a moment ago.
    fn mark(&mut self, memory: SharedMemory<'_>, object: Ref, header: Header) -> bool;

    /// [`Trace::prefetch_marks`], for this thread.
    #[inline(always)]
    fn prefetch_marks(&self, _memory: SharedMemory<'_>, _object: Ref) {}

    /// Writes out anything that it has kept back.
    fn finish(self, memory: SharedMemory<'_>) -> Marked;
}

/// What one thread has marked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marked {
    /// The size to count as marked, to which each object contributes in one thread only.
    pub size: Words,
    /// The slots that it scanned in objects that another thread turned out to have marked first.
    pub repeated_slots: u64,
}

impl From<Words> for Marked {
    fn from(size: Words) -> Marked {
        Marked { size, repeated_slots: 0 }
    }
}

impl Grey {
    /// [`Grey::drain`], with as many threads as [`Grey::new`] was given.
    pub fn drain_in_parallel(&mut self, memory: &mut Memory, space: &mut impl ParallelTrace) {
        if space.is_moving() {
            return self.drain(memory, space);
        }
        memory.timed(Phase::Trace, |memory| {
            let lead = if memory.is_stressed { STRESSED_LEAD } else { LEAD };
            if self.scan_about(memory, space, lead) || self.scan_while_narrow(memory, space, WIDE) {
                return;
            }
            memory.note_scratch(self.stack.room_to_grow(memory));
            let stack_bytes = memory.unmetered(|memory| self.take().finish(memory, space, lead));
            memory.note_stacks(stack_bytes);
        });
    }

    /// Scans until `wide` objects are grey, and says whether the trace has ended. One thread runs the same
    /// code to the end, so a list takes the same time with any number.
    #[inline(never)]
    fn scan_while_narrow(
        &mut self,
        memory: &mut Memory,
        space: &mut impl Trace,
        wide: usize,
    ) -> bool {
        self.scan::<{ Stop::WHEN_WIDE }, _>(memory, space, wide) > 0
    }

    /// Says whether the trace has ended.
    #[inline(never)]
    fn scan_about(&mut self, memory: &mut Memory, space: &mut impl Trace, budget: Words) -> bool {
        self.scan::<{ Stop::NEAR_BUDGET }, _>(memory, space, budget.0) > 0
    }

    fn finish(mut self, memory: &mut Memory, space: &mut impl ParallelTrace, lead: Words) {
        // An analysis must hear of each object, in an order that repeats.
        let is_alone = self.threads() == 1 || memory.is_watched();
        let wide = if is_alone { usize::MAX } else { WIDE };
        let mut alone = lead / 8;
        while !self.scan_while_narrow(memory, space, wide) {
            while let Some(object) = space.next_grey() {
                self.push(memory, object);
            }
            let marked = stealing::drain(&mut self, memory, space.marker());
            memory.work_mut().marked += marked.bytes();
            space.add_marked(marked);
            // What is left could not be shared. A heap that only looks wide starts threads ever more rarely.
            alone = alone * 2;
            if self.scan_about(memory, space, alone) {
                return;
            }
        }
    }
}

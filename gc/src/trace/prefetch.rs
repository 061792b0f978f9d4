//! Fetching objects into the cache before a trace reaches them.

use prefetch_index::prefetch_index;

use crate::{Addr, Extent, Memory, Ref, Words};

/// How many objects a marking trace waits for at once.
const DELAYED: usize = 16;
/// An object within this many words of its slot, or of the last that was followed, is part of a *stream*: the
/// trace is walking through memory in order.
const NEAR: usize = 512;
/// How many words ahead a stream is fetched. It runs down through what was built from the leaves, and otherwise up.
/// Many streams are only a few KiB long, and looking further would fetch nothing of them.
const AHEAD: usize = 128;
/// Putting a far object off breaks a stream up. So one is followed at once for each so many near ones, whose
/// savings may pile up to pay for a path from the top of a tree.
const NEAR_FOR_FAR: usize = 64;
const MOST_SAVED: usize = 32 * NEAR_FOR_FAR;
const CACHE_LINE: Words = Words(8);

impl Memory {
    /// Starts to fetch an object's header and first fields.
    #[inline(always)]
    pub fn prefetch(&self, object: Ref) {
        prefetch_object(self.words(), object);
    }

    /// Starts to fetch one word. Any address will do.
    #[inline(always)]
    pub fn prefetch_word(&self, address: Addr) {
        prefetch_index(self.words(), address.0);
    }
}

/// Starts to fetch a run that is about to be read from its end, but for the line that is read first.
#[inline(always)]
pub(super) fn prefetch_backwards<T>(words: &[T], mut run: Extent) {
    while run.size > CACHE_LINE {
        run.size -= CACHE_LINE;
        prefetch_index(words, run.end().0);
    }
}

/// Two lines, since the object's size is not known yet.
#[inline(always)]
fn prefetch_object<T>(words: &[T], object: Ref) {
    prefetch_index(words, object.index());
    prefetch_index(words, (object.0 + CACHE_LINE).0);
}

/// The references that a marking trace has seen and will follow shortly, once their objects are in the
/// cache. Each is a slot and its target. It must be emptied before the program runs again.
#[derive(Debug)]
pub struct PrefetchQueue {
    waiting: [(Addr, Ref); DELAYED],
    added: usize,
    taken: usize,
    pub(super) stream: Stream,
}

/// Where a trace has got to, and how orderly its way has been.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stream {
    followed: Addr,
    saved: usize,
}

impl Default for PrefetchQueue {
    fn default() -> PrefetchQueue {
        PrefetchQueue {
            waiting: [(Addr(0), Ref(Addr(0))); DELAYED],
            added: 0,
            taken: 0,
            stream: Stream::default(),
        }
    }
}

impl PrefetchQueue {
    /// Sees a slot, and returns a reference that is due to be followed, if any is.
    #[inline(always)]
    pub fn exchange(&mut self, memory: &Memory, slot: Addr) -> Option<(Addr, Ref)> {
        let target = memory.load(slot).target()?;
        self.delay(memory.words(), slot, target, || {})
    }

    /// The same, for a slot that has been read. If its object must wait, `fetch_marks` is called too.
    #[inline(always)]
    pub(crate) fn delay<T>(
        &mut self,
        words: &[T],
        slot: Addr,
        target: Ref,
        fetch_marks: impl FnOnce(),
    ) -> Option<(Addr, Ref)> {
        let is_near = |to: Addr| target.index().wrapping_sub(to.0).wrapping_add(NEAR) < 2 * NEAR;
        if is_near(slot) || is_near(self.stream.followed) {
            prefetch_index(words, target.index().wrapping_add(AHEAD));
            prefetch_index(words, target.index().wrapping_sub(AHEAD));
            self.stream.followed = target.0;
            self.stream.saved += 1;
            return Some((slot, target));
        }
        if self.stream.saved >= NEAR_FOR_FAR {
            let saved = self.stream.saved.min(MOST_SAVED) - NEAR_FOR_FAR;
            self.stream = Stream { followed: target.0, saved };
            return Some((slot, target));
        }
        prefetch_object(words, target);
        fetch_marks();
        let due = if self.added - self.taken == DELAYED { self.take() } else { None };
        self.waiting[self.added % DELAYED] = (slot, target);
        self.added += 1;
        due
    }

    /// The reference that has waited longest.
    #[inline(always)]
    pub fn take(&mut self) -> Option<(Addr, Ref)> {
        if self.taken == self.added {
            return None;
        }
        let (slot, target) = self.waiting[self.taken % DELAYED];
        self.taken += 1;
        self.stream.followed = target.0;
        Some((slot, target))
    }
}

//! The mark bitmap, for one thread or several.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;

use prefetch_index::prefetch_index;

use crate::memory::{masks, next_bit};
use crate::trace::PendingBits;
use crate::{
    Addr, Grey, Header, Marked, Marker, Memory, ParallelTrace, Ref, SharedMemory, SideTable, Trace,
    Words,
};

/// What one thread slides at a time. It stays in that thread's cache between being read and written.
pub(super) const CHUNK: Words = Words(1 << 14);

/// A bit for each word of the arena, set in every word of a marked object.
#[derive(Debug)]
pub(super) struct Bitmap {
    pub(super) bits: SideTable,
    /// For each chunk, the marked object that reaches into it from below. The bits do not say where it ends.
    pub(super) straddlers: Vec<OnceLock<(Ref, Header)>>,
}

impl Bitmap {
    pub(super) fn clear(&mut self) {
        self.bits.fill(0);
        self.straddlers.clear();
        self.straddlers.resize((self.bits.len() * 64).div_ceil(CHUNK.0), OnceLock::new());
    }

    /// The first word from `word` on whose bit is `wanted`, or else `end`.
    pub(super) fn next(&self, Addr(word): Addr, end: Addr, wanted: bool) -> Addr {
        Addr(next_bit(|index| self.bits[index], word, end.0, wanted))
    }
}

/// Gives `set` each index and mask of an object's bits, and notes the chunks that it reaches into.
#[inline(always)]
fn cover(
    object: Ref,
    header: Header,
    straddlers: &[OnceLock<(Ref, Header)>],
    set: impl FnMut(usize, u64),
) {
    let size = header.size();
    masks(object.index(), size.0, set);
    if object.index() % CHUNK.0 + size.0 > CHUNK.0 {
        std::hint::cold_path();
        for straddler in
            &straddlers[object.index() / CHUNK.0 + 1..(object.0 + size).0.div_ceil(CHUNK.0)]
        {
            straddler.get_or_init(|| (object, header));
        }
    }
}

impl Trace for Bitmap {
    fn survivor(&self, _: &Memory, object: Ref) -> Option<Ref> {
        (self.bits[object.index() / 64] & 1 << (object.index() % 64) != 0).then_some(object)
    }

    #[inline(always)]
    fn prefetch_marks(&self, _: &Memory, object: Ref) {
        prefetch_index(&self.bits[..], object.index() / 64);
    }

    #[inline(always)]
    fn trace_object(&mut self, memory: &mut Memory, grey: &mut Grey, object: Ref) -> Ref {
        if self.bits[object.index() / 64] & 1 << (object.index() % 64) == 0 {
            let header = memory.header(object);
            cover(object, header, &self.straddlers, |index, mask| self.bits[index] |= mask);
            // It counts as marked or as copied once it is known whether it slides.
            memory.note_reached(object);
            grey.push(memory, object);
        }
        object
    }
}

impl ParallelTrace for Bitmap {
    fn marker(&mut self) -> impl Marker {
        let bits = self.bits.shared();
        BitmapMarker { bits, straddlers: &self.straddlers, pending: PendingBits::default() }
    }
}

#[derive(Clone)]
struct BitmapMarker<'a> {
    bits: &'a [AtomicU64],
    straddlers: &'a [OnceLock<(Ref, Header)>],
    pending: PendingBits,
}

impl Marker for BitmapMarker<'_> {
    #[inline(always)]
    fn mark(&mut self, _: SharedMemory<'_>, object: Ref, header: Header) -> bool {
        let first = self.pending.word(self.bits, object.index() / 64, |_, _| {});
        let offset = object.index() % 64;
        if *first & 1 << offset != 0 {
            return false;
        }
        if offset + header.size().0 <= 64 {
            *first |= u64::MAX >> (64 - header.size().0) << offset;
        } else {
            self.mark_across_words(object, header);
        }
        true
    }

    #[inline(always)]
    fn prefetch_marks(&self, _: SharedMemory<'_>, object: Ref) {
        prefetch_index(self.bits, object.index() / 64);
    }

    fn finish(self, _: SharedMemory<'_>) -> Marked {
        self.pending.finish(self.bits, |_, _| {});
        // Objects are counted as they slide.
        Marked::default()
    }
}

impl BitmapMarker<'_> {
    #[inline(never)]
    fn mark_across_words(&mut self, object: Ref, header: Header) {
        cover(object, header, self.straddlers, |index, mask| {
            *self.pending.word(self.bits, index, |_, _| {}) |= mask;
        });
    }
}

//! Sliding compaction, with a mark bitmap and an offset table.
//!
//! Marking sets a bit for every word of every live object. The table then gives, for each 64 words,
//! how many live words come before. So an object's new address is a table entry plus a count of
//! bits, no forwarding word is needed, and one pass both updates references and slides objects down. The
//! *dense prefix*, which has no dead object, stays where it is.
//!
//! Invariants: objects stay in the order of their allocation, and both tables cover the arena.
//!
//! H. Kermany and E. Petrank, "The Compressor", PLDI 2006.

mod bitmap;
mod parallel;

use prefetch_index::prefetch_index;

use crate::options::{OptionSpec, Options};
use crate::spaces::Arena;
use crate::trace::NewAddresses;
use crate::{
    Addr, Collection, Collector, Counters, Extent, Goal, Grey, Memory, Phase, Plan, Ref, Roots,
    SideTable, THREADS_OPTION, WeakScope, Words,
};
use bitmap::Bitmap;

/// The `mark-compact` collector.
#[derive(Debug)]
pub struct MarkCompact {
    arena: Arena,
    bitmap: Bitmap,
    offsets: SideTable,
    /// The end of the dense prefix.
    settled: Addr,
    grey: Grey,
    left_in_place: Words,
}

impl Plan for MarkCompact {
    const NAME: &'static str = "mark-compact";
    const SUMMARY: &'static str =
        "sliding compaction; order-preserving, with a bitmap and an offset table";
    const OPTIONS: &'static [OptionSpec] = &[THREADS_OPTION];

    fn new(memory: &mut Memory, options: &Options) -> MarkCompact {
        memory.enable_weak();
        MarkCompact {
            arena: Arena::at(Addr(0)),
            bitmap: Bitmap {
                bits: SideTable::prepared(memory, memory.budget() / 64),
                straddlers: Vec::new(),
            },
            offsets: SideTable::prepared(memory, memory.budget() / 64),
            settled: Addr(0),
            grey: Grey::new(options),
            left_in_place: Words(0),
        }
    }
}

impl Collector for MarkCompact {
    #[inline(always)]
    fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        self.arena.allocate(size).or_else(|| self.grow(memory, size)).map(Ref)
    }

    fn collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, _: Goal) -> Collection {
        memory.timed(Phase::Prepare, |_| self.bitmap.clear());
        self.grey.trace_roots(memory, roots, &mut self.bitmap);
        // Slots are counted as they slide, since two threads may both scan one here.
        let slots = memory.work().slots;
        self.grey.drain_in_parallel(memory, &mut self.bitmap);
        memory.work_mut().slots = slots;
        self.grey.process_weak(memory, &mut self.bitmap, WeakScope::All);

        let live = memory.timed(Phase::Compact, |_| self.sum_offsets());
        roots.trace(|object| self.moved(object));
        memory.relocate_weak(|_, object| self.moved(object));
        memory.timed(Phase::Compact, |memory| {
            if self.shares_sliding(memory, live) {
                self.slide_in_parallel(memory, live)
            } else {
                self.slide(memory)
            }
        });

        memory.poison(self.arena.truncate(live));
        memory.release(self.arena.shrink());
        self.fit_tables(memory);
        Collection::full(live)
    }

    fn counters(&self, counters: &mut Counters) {
        counters.insert("bytes_left_in_place".to_owned(), self.left_in_place.bytes().0);
    }
}

impl MarkCompact {
    #[cold]
    fn grow(&mut self, memory: &mut Memory, size: Words) -> Option<Addr> {
        // Each 64 words need two more for the tables.
        let address = self.arena.grow_for(memory, size, memory.available() / 66 * 64)?;
        self.fit_tables(memory);
        Some(address)
    }

    fn fit_tables(&mut self, memory: &mut Memory) {
        let length = self.arena.extent().size / 64;
        assert!(
            self.bitmap.bits.try_resize(memory, length) && self.offsets.try_resize(memory, length),
            "the tables have no room"
        );
    }

    /// Fills the offset table, and returns the size of the live objects.
    fn sum_offsets(&mut self) -> Words {
        self.settled = self.bitmap.next(Addr(0), self.arena.top(), false);
        self.left_in_place += self.settled - Addr(0);
        let mut live = 0;
        for (offset, bits) in self.offsets.iter_mut().zip(self.bitmap.bits.iter()) {
            *offset = live;
            live += u64::from(bits.count_ones());
        }
        Words(live as usize)
    }

    #[inline(always)]
    fn moved(&self, object: Ref) -> Ref {
        if object.0 < self.settled {
            return object;
        }
        let word = object.index();
        let before = self.bitmap.bits[word / 64] & !(u64::MAX << (word % 64));
        Ref(Addr(self.offsets[word / 64] as usize + before.count_ones() as usize))
    }

    #[inline(always)]
    fn prefetch_tables(&self, object: Ref) {
        prefetch_index(&self.bitmap.bits[..], object.index() / 64);
        prefetch_index(&self.offsets[..], object.index() / 64);
    }

    fn slide(&self, memory: &mut Memory) {
        let mut to = Addr(0);
        let top = self.arena.top();
        let mut start = self.bitmap.next(Addr(0), top, true);
        while start < top {
            let run = Extent { start, size: self.bitmap.next(start, top, false) - start };
            memory.slide(run, to, top, self);
            to = to + run.size;
            start = self.bitmap.next(run.end(), top, true);
        }
    }
}

impl NewAddresses for MarkCompact {
    #[inline(always)]
    fn new_address(&self, _: &Memory, object: Ref) -> Ref {
        self.moved(object)
    }

    #[inline(always)]
    fn prefetch(&self, _: &Memory, object: Ref) {
        self.prefetch_tables(object);
    }
}

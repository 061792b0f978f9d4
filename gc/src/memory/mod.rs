//! The array of words that holds every object.

mod bits;
mod blocks;
mod budget;
mod forwarding;
mod mapping;
mod object_sets;
mod occasion;
mod phases;
mod reserve;
mod shared;
mod side_table;
mod trace_log;
mod work;

use memmap2::MmapMut;

use crate::weak::WeakLists;
use crate::{Addr, BitField, Payload, ThreadUse, Word, Words};
pub(crate) use bits::{masks, next_bit};
use blocks::FreeBlocks;
pub use blocks::{BLOCK, Extent};
use budget::Budget;
pub use budget::HeapSize;
pub use mapping::MapError;
use mapping::Resident;
pub(crate) use object_sets::OwnMeter;
pub use object_sets::{ObjectSet, ObjectStack};
use occasion::Occasion;
pub use occasion::{Cause, Scope};
use phases::PhaseClock;
pub use phases::{Phase, PhaseTimes};
pub use reserve::Reserve;
pub use shared::SharedMemory;
pub use side_table::SideTable;
pub use trace_log::Traced;
pub use work::{ScratchMeter, Work, WorkList};

/// What released memory holds while a collector is verified. It is no reference and no valid header.
pub(crate) const POISON: Word = Word(0xdead_dead_dead_dffe);

/// The heap's words, the block allocator that hands them to spaces, and the budget.
///
/// An access outside the array panics. Only a faulty collector can cause one, and the runner
/// reports it as such.
pub struct Memory {
    map: MmapMut,
    free: FreeBlocks,
    budget: Budget,
    work: Work,
    /// What has been traced, once an analysis has asked.
    trace_log: Option<Vec<Traced>>,
    /// Whether that or a pass over weak objects must hear of each object that is traced.
    is_watched: bool,
    pub(crate) weak: WeakLists,
    is_forwarding: bool,
    poisons: bool,
    /// Whether collections are being forced to find faults, so that even a short one is shared among threads.
    pub(crate) is_stressed: bool,
    pub(crate) thread_use: ThreadUse,
    is_touched: bool,
    resident: Resident,
    /// The reserve of a collector whose spaces hold none.
    reserve: Reserve,
    pub(crate) claimed_bits: Vec<BitField>,
    pub(crate) occasion: Occasion,
    pub(crate) clock: PhaseClock,
}

impl Memory {
    /// Maps a heap. Its pages cost nothing until they are touched.
    pub fn new(size: HeapSize) -> Result<Memory, MapError> {
        let map = mapping::first(size.budget())?;
        mapping::ask_for_huge_pages(&map, 0..map.len());
        Ok(Memory {
            map,
            free: FreeBlocks::default(),
            budget: Budget::new(size),
            work: Work::default(),
            trace_log: None,
            is_watched: false,
            weak: WeakLists::default(),
            is_forwarding: false,
            poisons: false,
            is_stressed: false,
            thread_use: ThreadUse::default(),
            is_touched: false,
            resident: Resident::default(),
            reserve: Reserve::default(),
            claimed_bits: Vec::new(),
            occasion: Occasion::default(),
            clock: PhaseClock::default(),
        })
    }

    pub(crate) fn poison_from_now_on(&mut self) {
        self.poisons = true;
    }

    /// Whether [`Memory::poison`] does anything.
    #[inline]
    pub fn poisons(&self) -> bool {
        self.poisons
    }

    /// Says that some words hold nothing any more, though the collector keeps them. Under
    /// verification they are overwritten, so that a reference to them is found at once.
    #[inline]
    pub fn poison(&mut self, extent: Extent) {
        if self.poisons {
            self.fill(extent.start, extent.size, POISON);
        }
    }

    /// Whether all of an extent has been acquired and not released.
    pub(crate) fn is_acquired(&self, extent: Extent) -> bool {
        self.free.is_taken(extent)
    }

    /// The word at an address.
    #[inline]
    pub fn load(&self, address: Addr) -> Word {
        Word(u64::from_ne_bytes(self.words()[address.0]))
    }

    /// Writes a word, with no barrier.
    #[inline]
    pub fn store(&mut self, address: Addr, word: Word) {
        self.words_mut()[address.0] = word.0.to_ne_bytes();
    }

    /// Adds to a size that is kept in the heap.
    #[inline(always)]
    pub(crate) fn add_to(&mut self, total: Addr, size: Words) {
        self.store(total, Word(self.load(total).0 + size.0 as u64));
    }

    /// A run of words.
    #[inline]
    pub fn run(&self, start: Addr, size: Words) -> &Payload {
        &self.words()[start.0..start.0 + size.0]
    }

    /// A run of words, to write with no barrier.
    #[inline]
    pub fn run_mut(&mut self, start: Addr, size: Words) -> &mut Payload {
        &mut self.words_mut()[start.0..start.0 + size.0]
    }

    /// Writes one word over a run, with no barrier.
    pub fn fill(&mut self, start: Addr, size: Words, word: Word) {
        self.run_mut(start, size).fill(word.0.to_ne_bytes());
    }

    /// Copies a run of words, with no barrier. The runs may overlap.
    #[inline]
    pub fn copy(&mut self, from: Addr, to: Addr, size: Words) {
        self.words_mut().copy_within(from.0..from.0 + size.0, to.0);
    }

    #[inline]
    pub(crate) fn raw(&self) -> &[u8] {
        &self.map
    }

    #[inline]
    pub(crate) fn raw_mut(&mut self) -> &mut [u8] {
        &mut self.map
    }

    #[inline]
    pub(crate) fn words(&self) -> &Payload {
        self.map.as_chunks().0
    }

    #[inline]
    pub(crate) fn words_mut(&mut self) -> &mut Payload {
        self.map.as_chunks_mut().0
    }
}

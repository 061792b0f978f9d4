//! The budget: what spaces may acquire and reserve. No collector reports its own footprint.

use super::{BLOCK, Extent, Memory, Traced};
use crate::{Addr, Bytes, Words};

/// The room that a heap which resizes itself always has after a full collection.
const MIN_HEADROOM: Bytes = Bytes::mib(4);

/// How large the heap may be: spaces, copy reserve and side tables together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeapSize {
    /// Always this large.
    Fixed(Bytes),
    /// Resized between collections, up to this size.
    UpTo(Bytes),
}

impl HeapSize {
    /// The most that the heap may ever take.
    pub fn budget(self) -> Bytes {
        let (HeapSize::Fixed(size) | HeapSize::UpTo(size)) = self;
        size
    }
}

/// Invariant: `footprint <= limit + overshoot_ceiling`, and `limit + withheld <= size.budget()`.
pub(super) struct Budget {
    size: HeapSize,
    limit: Words,
    /// The part of the budget that is kept for a program to release dead weak objects in.
    withheld: Words,
    min_headroom: Words,
    overshoot_ceiling: Words,
    footprint: Words,
    pub(super) reserved: Words,
    peak_footprint: Words,
    peak_overshoot: Words,
}

impl Budget {
    pub(super) fn new(size: HeapSize) -> Budget {
        let limit = match size {
            HeapSize::Fixed(budget) => budget,
            HeapSize::UpTo(budget) => budget.min(MIN_HEADROOM),
        };
        Budget {
            size,
            limit: limit.words(),
            withheld: Words(0),
            min_headroom: MIN_HEADROOM.words(),
            overshoot_ceiling: Words(0),
            footprint: Words(0),
            reserved: Words(0),
            peak_footprint: Words(0),
            peak_overshoot: Words(0),
        }
    }
}

impl Memory {
    /// How the heap is sized.
    pub fn heap_size(&self) -> HeapSize {
        self.budget.size
    }

    /// The most that the heap may ever take.
    pub fn budget(&self) -> Words {
        self.budget.size.budget().words()
    }

    /// The most that the heap may take until it is next resized.
    pub fn limit(&self) -> Words {
        self.budget.limit
    }

    /// What is charged to the budget now: blocks acquired or reserved, and side tables.
    pub fn footprint(&self) -> Words {
        self.budget.footprint
    }

    /// The part of the footprint that reserves hold back.
    pub fn held_back(&self) -> Words {
        self.budget.reserved
    }

    /// The runs of blocks that spaces hold, lowest first.
    pub fn acquired(&self) -> impl Iterator<Item = Extent> {
        self.free.taken().filter(|run| run.size > Words(0))
    }

    /// The address after the highest block that a space holds.
    pub fn top(&self) -> Addr {
        self.free.top()
    }

    /// What can still be acquired or reserved.
    pub fn available(&self) -> Words {
        (self.budget.limit + self.budget.overshoot_ceiling).saturating_sub(self.footprint())
    }

    /// Whether the limit can rise because more is live. It may be a little under the budget when it cannot, if the
    /// program has weak objects.
    pub fn can_grow(&self) -> bool {
        self.limit() + self.withheld() < self.budget()
    }

    pub(crate) fn withheld(&self) -> Words {
        self.budget.withheld
    }

    /// Keeps the limit `size` under the budget from now on. That must leave room for the footprint.
    pub(crate) fn withhold(&mut self, size: Words) {
        let limit = if self.can_grow() { self.limit() } else { self.budget() };
        self.budget.withheld = size;
        self.budget.limit = limit.min(self.budget() - size);
    }

    /// The greatest footprint so far.
    pub fn peak_footprint(&self) -> Words {
        self.budget.peak_footprint
    }

    /// The most by which the footprint has exceeded the limit.
    pub fn peak_overshoot(&self) -> Words {
        self.budget.peak_overshoot
    }

    /// Takes the lowest free blocks that hold `size` words, if the limit allows. They hold whatever
    /// was last written there.
    pub fn acquire(&mut self, size: Words) -> Option<Extent> {
        let size = size.round_up(BLOCK);
        self.acquire_at(self.free.lowest_fit(size), size)
    }

    /// Takes `size` words at a multiple of `size`, as low as it finds, if the limit allows.
    pub fn acquire_aligned(&mut self, size: Words) -> Option<Extent> {
        self.acquire_at(self.free.aligned_fit(size), size)
    }

    /// Takes the blocks at a given address, if they are free and the limit allows.
    pub fn acquire_at(&mut self, start: Addr, size: Words) -> Option<Extent> {
        let extent = Extent { start, size: size.round_up(BLOCK) };
        if extent.size > self.available() || !self.free.is_free(extent) {
            return None;
        }

        self.take(extent);
        Some(extent)
    }

    /// Gives blocks back.
    pub fn release(&mut self, extent: Extent) {
        if extent.size > Words(0) {
            self.free.give_back(extent);
            self.poison(extent);
            self.log(Traced::Release(extent));
            self.budget.footprint -= extent.size;
        }
    }

    /// Changes what a reserve or a side table is charged, unless that needs more than is available.
    pub(super) fn try_recharge(&mut self, old: Words, new: Words) -> bool {
        let fits = new <= old + self.available();
        if fits {
            self.budget.footprint -= old;
            self.charge(new);
        }
        fits
    }

    /// Lets the footprint pass the limit by up to `ceiling`, until the current scope ends.
    pub fn allow_overshoot(&mut self, ceiling: Words) {
        self.budget.overshoot_ceiling = ceiling;
    }

    /// Asks that a heap which resizes itself have this much room, now and after each resizing.
    pub fn keep_headroom(&mut self, headroom: Words) {
        self.budget.min_headroom = self.budget.min_headroom.max(headroom);
        self.resize(self.budget.limit);
    }

    /// Moves the limit as near to `limit` as the budget and the least headroom allow.
    pub(crate) fn resize(&mut self, limit: Words) {
        self.set_limit(limit.max(self.footprint() + self.budget.min_headroom));
    }

    /// Moves the limit of a heap that resizes itself, within the budget.
    pub(crate) fn set_limit(&mut self, limit: Words) {
        if let HeapSize::UpTo(budget) = self.budget.size {
            self.budget.limit = limit.min(budget.words() - self.withheld());
        }
    }

    pub(crate) fn least_headroom(&self) -> Words {
        self.budget.min_headroom
    }

    pub(super) fn take(&mut self, extent: Extent) {
        self.map_up_to(extent.end());
        self.free.take(extent);
        self.resident.add(extent);
        self.charge(extent.size);
    }

    pub(super) fn charge(&mut self, size: Words) {
        let budget = &mut self.budget;
        budget.footprint += size;
        let footprint = budget.footprint;
        budget.peak_footprint = budget.peak_footprint.max(footprint);
        budget.peak_overshoot = budget.peak_overshoot.max(footprint.saturating_sub(budget.limit));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Word;

    fn blocks(count: usize) -> Memory {
        Memory::new(HeapSize::Fixed((BLOCK * count).bytes())).unwrap()
    }

    #[test]
    fn the_reserve_counts_against_the_limit() {
        let mut memory = blocks(4);
        assert!(memory.try_set_reserve(BLOCK * 3));
        assert!(memory.acquire(BLOCK + Words(1)).is_none());
        assert!(memory.acquire(Words(1)).is_some());
        assert!(!memory.try_set_reserve(BLOCK * 4));
        assert_eq!(memory.acquire_reserved(None, BLOCK * 3).start, Addr(64));
        assert_eq!(memory.peak_footprint(), BLOCK * 4);
    }

    #[test]
    fn overshoot_is_measured_and_has_a_ceiling() {
        let mut memory = blocks(4);
        memory.allow_overshoot(BLOCK * 2);
        assert!(memory.acquire(BLOCK * 5).is_some());
        assert!(memory.acquire(BLOCK * 2).is_none());
        assert_eq!(memory.peak_overshoot(), BLOCK);
    }

    #[test]
    fn fragmented_addresses_do_not_shrink_the_budget() {
        let mut memory = blocks(8);
        let pinned = memory.acquire_at(Addr(64 * 5), BLOCK).unwrap();
        memory.acquire_at(Addr(64 * 11), BLOCK).unwrap();
        memory.store(pinned.start, Word::int(7));
        let large = memory.acquire(BLOCK * 6).unwrap();
        memory.fill(large.start, large.size, Word::NIL);
        assert_eq!(large.start, Addr(64 * 12));
        assert_eq!(memory.load(pinned.start), Word::int(7));
    }
}

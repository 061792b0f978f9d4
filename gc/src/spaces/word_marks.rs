//! A bitmap in each block's header, with a bit for every word of every marked object.

use std::ops::Range;

use super::block::BlockSize;
use crate::memory::next_bit;
use crate::{Addr, Extent, Memory, Ref, Traced, Word, Words};

/// The round in which the block's bitmap was last cleared, and how many of its bits are set.
const ROUND: Words = Words(0);
const TOTAL: Words = Words(1);
const BITS: Words = Words(2);

/// Marks that also tell where the marked objects and the gaps between them are. A block's bitmap is cleared
/// when a round first marks something in it, so starting a round costs nothing.
#[derive(Clone, Copy, Debug)]
pub struct WordMarks {
    block_size: BlockSize,
    /// Where the marks are in a block's header, which must be zero at first.
    offset: Words,
    round: u64,
}

impl WordMarks {
    pub(super) fn new(block_size: BlockSize, offset: Words) -> WordMarks {
        WordMarks { block_size, offset, round: 1 }
    }

    /// The offset in a block's header at which the marks end.
    pub(super) fn end(&self) -> Words {
        self.offset + BITS + Words(self.groups())
    }

    /// How many groups of 64 words a block has.
    pub fn groups(&self) -> usize {
        self.block_size.words.0 / 64
    }

    /// Unmarks every object.
    pub fn start_round(&mut self) {
        self.round += 1;
    }

    #[inline(always)]
    fn is_current(&self, memory: &Memory, block: Addr) -> bool {
        memory.load(block + self.offset + ROUND) == Word(self.round)
    }

    /// The size of a block's marked objects.
    #[inline(always)]
    pub fn total(&self, memory: &Memory, block: Addr) -> Words {
        let total = memory.load(block + self.offset + TOTAL);
        Words(if self.is_current(memory, block) { total.0 as usize } else { 0 })
    }

    /// The marks of a block's `index`th 64 words.
    #[inline(always)]
    pub fn group(&self, memory: &Memory, block: Addr, index: usize) -> u64 {
        let Word(bits) = memory.load(block + self.offset + BITS + Words(index));
        if self.is_current(memory, block) { bits } else { 0 }
    }

    /// Whether an object is marked.
    #[inline(always)]
    pub fn is_marked(&self, memory: &Memory, object: Ref) -> bool {
        let (block, offset) = self.block_size.split(object.0);
        self.group(memory, block, offset / 64) & 1 << (offset % 64) != 0
    }

    /// Starts to fetch what marking an object will read.
    #[inline(always)]
    pub fn prefetch(&self, memory: &Memory, object: Ref) {
        let (block, offset) = self.block_size.split(object.0);
        memory.prefetch_word(block + self.offset + ROUND);
        memory.prefetch_word(block + self.offset + BITS + Words(offset / 64));
    }

    /// Marks an object that is not marked.
    #[inline(always)]
    pub fn mark(&self, memory: &mut Memory, object: Extent) {
        let (block, _) = self.block_size.split(object.start);
        if !self.is_current(memory, block) {
            self.clear(memory, block);
        }
        self.set(memory, object, true);
    }

    #[cold]
    fn clear(&self, memory: &mut Memory, block: Addr) {
        memory.fill(block + self.offset, self.end() - self.offset, Word(0));
        memory.store(block + self.offset + ROUND, Word(self.round));
    }

    /// Unmarks an object that is marked.
    #[inline(always)]
    pub fn unmark(&self, memory: &mut Memory, object: Extent) {
        self.set(memory, object, false);
    }

    #[inline(always)]
    fn set(&self, memory: &mut Memory, object: Extent, on: bool) {
        let (block, word) = self.block_size.split(object.start);
        let total = block + self.offset + TOTAL;
        let Word(before) = memory.load(total);
        let size = object.size.0 as u64;
        memory.store(total, Word(if on { before + size } else { before - size }));
        memory.set_bits(block + self.offset + BITS, word, object.size.0, on);
    }

    /// Unmarks the objects of a block that `other` has not marked.
    pub(super) fn retain(&self, memory: &mut Memory, block: Addr, other: &WordMarks) {
        let mut total = 0;
        for index in 0..self.groups() {
            let before = self.group(memory, block, index);
            let bits = before & other.group(memory, block, index);
            if memory.is_watched() {
                for word in (0..64).filter(|word| (before ^ bits) >> word & 1 != 0) {
                    let start = block + Words(index * 64 + word);
                    memory.log(Traced::Release(Extent { start, size: Words(1) }));
                }
            }
            memory.store(block + self.offset + BITS + Words(index), Word(bits));
            total += u64::from(bits.count_ones());
        }
        memory.store(block + self.offset + TOTAL, Word(total));
    }

    /// The first marked object of a block from `from` on, which must not be inside one.
    #[inline]
    pub fn next(&self, memory: &Memory, block: Addr, from: Addr) -> Option<Ref> {
        let end = block + self.block_size.words;
        Some(self.find(memory, block, from..end, true)).filter(|&start| start < end).map(Ref)
    }

    /// The first run of marked objects from `from` on, cut off at `end`, which is within the same block.
    #[inline]
    pub fn next_run(&self, memory: &Memory, from: Addr, end: Addr) -> Option<Extent> {
        let (block, _) = self.block_size.split(from);
        let start = self.find(memory, block, from..end, true);
        (start < end)
            .then(|| Extent { start, size: self.find(memory, block, start..end, false) - start })
    }

    #[inline]
    fn find(&self, memory: &Memory, block: Addr, within: Range<Addr>, is_marked: bool) -> Addr {
        let groups = |index| self.group(memory, block, index);
        block + Words(next_bit(groups, (within.start - block).0, (within.end - block).0, is_marked))
    }
}

//! Bitmaps, in the heap or beside it.

use super::Memory;
use crate::{Addr, Word, Words};

impl Memory {
    /// Whether a bit is set, in a bitmap that is in the heap.
    #[inline(always)]
    pub fn bit(&self, bitmap: Addr, index: usize) -> bool {
        self.load(bitmap + Words(index / 64)).0 & 1 << (index % 64) != 0
    }

    /// Sets or clears a bit of such a bitmap, and says whether it was set.
    #[inline(always)]
    pub fn replace_bit(&mut self, bitmap: Addr, index: usize, on: bool) -> bool {
        let address = bitmap + Words(index / 64);
        let bit = 1 << (index % 64);
        let Word(bits) = self.load(address);
        self.store(address, Word(if on { bits | bit } else { bits & !bit }));
        bits & bit != 0
    }

    /// Sets or clears `count` bits of such a bitmap, from `first` on. `count` must not be zero.
    #[inline(always)]
    pub fn set_bits(&mut self, bitmap: Addr, first: usize, count: usize, on: bool) {
        let words = self.words_mut();
        masks(first, count, |index, mask| {
            let word = &mut words[bitmap.0 + index];
            let bits = u64::from_ne_bytes(*word);
            *word = if on { bits | mask } else { bits & !mask }.to_ne_bytes();
        });
    }
}

/// Shows the index and the mask of each word that has any of `count` bits from `first` on.
#[inline(always)]
pub(crate) fn masks(mut first: usize, mut count: usize, mut see: impl FnMut(usize, u64)) {
    while first % 64 + count > 64 {
        std::hint::cold_path();
        see(first / 64, u64::MAX << (first % 64));
        count -= 64 - first % 64;
        first += 64 - first % 64;
    }
    see(first / 64, u64::MAX >> (64 - count) << (first % 64));
}

/// The first bit from `from` on that is `wanted`, or else `end`. `word` gives the bitmap's words by index.
#[inline(always)]
pub(crate) fn next_bit(
    word: impl Fn(usize) -> u64,
    mut from: usize,
    end: usize,
    wanted: bool,
) -> usize {
    while from < end {
        let bits = if wanted { word(from / 64) } else { !word(from / 64) };
        match bits >> (from % 64) {
            0 => from = (from + 1).next_multiple_of(64),
            found => return end.min(from + found.trailing_zeros() as usize),
        }
    }
    end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_of_bits_is_found_where_it_was_set() {
        for (first, count) in (0..130).flat_map(|first| (1..130).map(move |count| (first, count))) {
            let mut bitmap = [0_u64; 5];
            masks(first, count, |index, mask| bitmap[index] |= mask);
            let set = (0..320).filter(|bit| bitmap[bit / 64] >> (bit % 64) & 1 == 1);
            assert!(set.eq(first..first + count));
            let next = |from, end, wanted| next_bit(|index| bitmap[index], from, end, wanted);
            assert_eq!([next(0, 320, true), next(first, 320, false)], [first, first + count]);
            assert_eq!(next(first + count, 300, true), 300);
        }
    }
}

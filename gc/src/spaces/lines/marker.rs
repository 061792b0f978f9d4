//! Marking objects and their lines with several threads.
//!
//! The thread that changes an object's header has marked it. It adds the lines and the size to a tally of its own,
//! and writes that to the block's header only when it has moved on to other blocks.

use std::sync::atomic::Ordering::Relaxed;

use super::{LINE, LINE_MARKS, LIVE, LineSpace, MARK};
use crate::spaces::block::BlockSize;
use crate::{Addr, Header, Marked, Marker, Ref, SharedMemory, Words};

/// Enough for the places that a depth-first trace goes back and forth between.
const TALLIES: usize = 16;
/// What one word of line marks covers.
const STRETCH: usize = 64 * LINE.0;

/// What a thread has marked in one stretch of a block.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    /// The address of the stretch's line marks.
    marks: Addr,
    lines: u64,
    live: Words,
}

#[derive(Clone, Debug)]
struct LineMarker {
    block_size: BlockSize,
    epoch: u8,
    tallies: [Tally; TALLIES],
    marked: Words,
}

impl LineSpace {
    /// What marks small objects for one thread, in a trace that is not [moving](LineSpace::is_moving).
    pub fn marker(&self) -> impl Marker + use<> {
        LineMarker {
            block_size: self.block_size,
            epoch: self.epoch,
            tallies: [Tally::default(); TALLIES],
            marked: Words(0),
        }
    }
}

impl Marker for LineMarker {
    #[inline(always)]
    fn mark(&mut self, memory: SharedMemory<'_>, object: Ref, header: Header) -> bool {
        let marked = MARK.with(header, self.epoch);
        if header == marked || memory.at(object.0).swap(marked.0, Relaxed) != header.0 {
            return false;
        }
        let size = header.size();
        if object.index() % STRETCH + size.0 <= STRETCH {
            self.tally(memory, object.0, size);
        } else {
            self.tally_in_two(memory, object.0, size);
        }
        true
    }

    #[inline(always)]
    fn prefetch_marks(&self, memory: SharedMemory<'_>, object: Ref) {
        let (block, _) = self.block_size.split(object.0);
        memory.prefetch_word(block);
    }

    fn finish(mut self, memory: SharedMemory<'_>) -> Marked {
        self.tallies.into_iter().for_each(|tally| self.write(memory, tally));
        self.marked.into()
    }
}

impl LineMarker {
    /// Counts some words that are within one stretch.
    #[inline(always)]
    fn tally(&mut self, memory: SharedMemory<'_>, start: Addr, size: Words) {
        let (block, offset) = self.block_size.split(start);
        let marks = block + LINE_MARKS + Words(offset / STRETCH);
        let place = start.0 / STRETCH % TALLIES;
        if self.tallies[place].marks != marks {
            let old =
                std::mem::replace(&mut self.tallies[place], Tally { marks, ..Tally::default() });
            self.write(memory, old);
        }
        let first = offset / LINE.0 % 64;
        let last = (offset + size.0 - 1) / LINE.0 % 64;
        let tally = &mut self.tallies[place];
        tally.lines |= u64::MAX << first & u64::MAX >> (63 - last);
        tally.live += size;
    }

    /// No small object is longer than a stretch.
    #[cold]
    fn tally_in_two(&mut self, memory: SharedMemory<'_>, start: Addr, size: Words) {
        let head = Words(STRETCH - start.0 % STRETCH);
        self.tally(memory, start, head);
        self.tally(memory, start + head, size - head);
    }

    #[inline(never)]
    fn write(&mut self, memory: SharedMemory<'_>, tally: Tally) {
        if tally.live == Words(0) {
            return;
        }
        if memory.load(tally.marks).0 & tally.lines != tally.lines {
            memory.at(tally.marks).fetch_or(tally.lines, Relaxed);
        }
        let (block, _) = self.block_size.split(tally.marks);
        memory.at(block + LIVE).fetch_add(tally.live.0 as u64, Relaxed);
        self.marked += tally.live;
    }
}

//! The Immix space for a collector that frees objects one at a time.
//!
//! A bitmap in each block's header says which words are *in use*. A block's free lines are worked out from it
//! again only when something in the block has changed, so a pause need not visit the rest of the heap.

use std::collections::BTreeSet;

use super::{IS_CANDIDATE, LINE, LINE_MARKS, LIVE, LineSpace, marked_lines};
use crate::options::Options;
use crate::spaces::WordMarks;
use crate::{Addr, Counters, Extent, Memory, Phase, Ref, Trace, Traced, Word, Words};

/// Words of a block's header: whether it was there at the last pause, and whether it is among the changed.
const IS_OLD: Words = Words(6);
const HAS_CHANGED: Words = Words(7);

/// Blocks of lines. A new object's room is free again after [`CountedLines::publish`], unless it is occupied.
#[derive(Debug)]
pub struct CountedLines {
    lines: LineSpace,
    in_use: WordMarks,
    /// The marks of a trace.
    pub marks: WordMarks,
    /// The blocks that were there at the last pause. The space's own list has the newer ones.
    old: BTreeSet<Addr>,
    changed: Vec<Addr>,
    unswept: Vec<Addr>,
    candidates: Vec<Addr>,
    used: Words,
}

impl CountedLines {
    /// An empty space. It reads the options of a [`LineSpace`].
    pub fn new(memory: &mut Memory, options: &Options) -> CountedLines {
        let mut lines = LineSpace::new(memory, options);
        let in_use = WordMarks::new(lines.block_size, HAS_CHANGED + Words(1));
        let marks = WordMarks::new(lines.block_size, in_use.end());
        lines.head = marks.end().round_up(LINE);
        CountedLines {
            lines,
            in_use,
            marks,
            old: BTreeSet::new(),
            changed: Vec::new(),
            unswept: Vec::new(),
            candidates: Vec::new(),
            used: Words(0),
        }
    }

    /// The space underneath, for its sizes and its holes.
    #[inline(always)]
    pub fn lines(&self) -> &LineSpace {
        &self.lines
    }

    /// The size of the objects that occupy the space.
    pub fn used(&self) -> Words {
        self.used
    }

    /// How many blocks the last pause left.
    pub fn blocks(&self) -> usize {
        self.old.len()
    }

    /// Finds room for a small object.
    #[inline(always)]
    pub fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Addr> {
        self.lines.allocate(memory, size)
    }

    /// Starts a pause. Copies will not go into the lines that the program has been using.
    pub fn stop_allocating(&mut self) {
        self.lines.drop_holes();
    }

    /// Whether a survivor is worth moving because its block holds only new objects.
    #[inline(always)]
    pub fn is_in_new_block(&self, memory: &Memory, object: Ref) -> bool {
        self.lines.evacuates && self.header_word(memory, object.0, IS_OLD) == Word(0)
    }

    /// Whether an object's block is to be evacuated.
    #[inline(always)]
    pub fn is_in_candidate(&self, memory: &Memory, object: Ref) -> bool {
        self.header_word(memory, object.0, IS_CANDIDATE) != Word(0)
    }

    #[inline(always)]
    fn header_word(&self, memory: &Memory, address: Addr, word: Words) -> Word {
        let (block, _) = self.lines.block_size.split(address);
        memory.load(block + word)
    }

    /// Starts to fetch an object's mark, and its block's flags.
    #[inline(always)]
    pub fn prefetch(&self, memory: &Memory, object: Ref) {
        self.marks.prefetch(memory, object);
        if self.has_candidates() {
            self.lines.prefetch_marks(memory, object);
        }
    }

    /// Keeps an object's room from being used again.
    #[inline(always)]
    pub fn occupy(&mut self, memory: &mut Memory, object: Extent) {
        self.in_use.mark(memory, object);
        self.used += object.size;
    }

    /// Undoes that.
    #[inline(always)]
    pub fn vacate(&mut self, memory: &mut Memory, object: Extent) {
        self.in_use.unmark(memory, object);
        memory.log(Traced::Release(object));
        self.used -= object.size;
        let (block, _) = self.lines.block_size.split(object.start);
        self.note_change(memory, block);
    }

    #[inline(always)]
    fn note_change(&mut self, memory: &mut Memory, block: Addr) {
        if !memory.replace_bit(block + HAS_CHANGED, 0, true) {
            self.changed.push(block);
        }
    }

    /// Frees the empty blocks and lines of those that have changed. No new object may be waiting to be occupied.
    pub fn publish(&mut self, memory: &mut Memory) {
        memory.timed(Phase::Sweep, |memory| {
            self.lines.drop_holes();
            // Allocation adds to this list, which only a trace of the space underneath would use up.
            self.lines.sparse.clear();
            let used =
                [std::mem::take(&mut self.lines.blocks), std::mem::take(&mut self.lines.recycled)];
            used.into_iter().flatten().for_each(|block| self.note_change(memory, block));
            while let Some(block) = self.changed.pop() {
                if memory.load(block + IS_OLD) != Word(0) {
                    self.lines.recyclable.remove(&block);
                    self.lines.in_lines -= marked_lines(memory, block) + self.lines.head;
                }
                if self.in_use.total(memory, block) == Words(0) {
                    self.old.remove(&block);
                    self.lines.block_size.release(memory, block);
                } else {
                    self.keep(memory, block);
                }
            }
        })
    }

    fn keep(&mut self, memory: &mut Memory, block: Addr) {
        memory.fill(block + LINE_MARKS, LIVE, Word(0));
        let lines_in_group = 64 / LINE.0;
        for group in 0..self.in_use.groups() {
            let words = self.in_use.group(memory, block, group);
            for line in (0..lines_in_group).filter(|line| (words >> (line * LINE.0)) as u16 != 0) {
                memory.replace_bit(block + LINE_MARKS, group * lines_in_group + line, true);
            }
        }
        memory.store(block + IS_OLD, Word(1));
        memory.store(block + HAS_CHANGED, Word(0));
        self.old.insert(block);
        let in_lines = self.lines.recycle(memory, block);
        self.lines.in_lines += in_lines + self.lines.head;
    }

    /// Starts a trace, just after publishing. The emptiest blocks that are under half full, and that hold no
    /// more than `most` together, become candidates. Nothing is allocated in them.
    pub fn start_marking(&mut self, memory: &mut Memory, most: Words) {
        memory.timed(Phase::Prepare, |memory| {
            self.marks.start_round();
            let half =
                if self.lines.evacuates { self.lines.block_size.words / 2 } else { Words(0) };
            let with_total = |&block| (self.in_use.total(memory, block), block);
            let mut sparse: Vec<_> =
                self.old.iter().map(with_total).filter(|&(used, _)| used < half).collect();
            sparse.sort_unstable();
            let mut needed = Words(0);
            sparse.retain(|&(used, _)| {
                needed += used;
                needed <= most
            });
            // One block emptied into another gains nothing.
            for &(_, block) in if sparse.len() < 2 { &[] } else { &sparse[..] } {
                memory.store(block + IS_CANDIDATE, Word(1));
                self.lines.recyclable.remove(&block);
                self.candidates.push(block);
            }
        })
    }

    /// Whether there are any candidates.
    pub fn has_candidates(&self) -> bool {
        !self.candidates.is_empty()
    }

    /// Copies the candidates' marked objects for as long as there is room, and shows each copy. What they
    /// leave behind can be read until the next publication.
    pub fn evacuate(&mut self, memory: &mut Memory, mut see: impl FnMut(&mut Memory, Ref)) {
        for index in 0..self.candidates.len() {
            let block = self.candidates[index];
            let mut from = block;
            while let Some(object) = self.marks.next(memory, block, from) {
                let extent = memory.extent(object);
                let Some(start) = self.allocate(memory, extent.size) else { return };
                let copy = memory.forward(object, memory.header(object), start);
                self.vacate(memory, extent);
                self.occupy(memory, Extent { start, ..extent });
                self.marks.mark(memory, Extent { start, ..extent });
                see(memory, copy);
                from = extent.end();
            }
            self.lines.blocks_evacuated += 1;
        }
    }

    /// Ends a trace or drops it. The candidates become ordinary blocks.
    pub fn end_marking(&mut self, memory: &mut Memory) {
        while let Some(block) = self.candidates.pop() {
            memory.store(block + IS_CANDIDATE, Word(0));
            self.note_change(memory, block);
        }
    }

    /// Leaves every block to be swept. What is occupied from now on must be marked too, until that is done.
    pub fn start_sweeping(&mut self) {
        self.unswept = self.old.iter().copied().collect();
    }

    /// Vacates the unmarked objects of one block, unless none is left.
    pub fn sweep_one(&mut self, memory: &mut Memory) -> bool {
        let Some(block) = self.unswept.pop() else { return false };
        // It may have been freed meanwhile.
        if self.old.contains(&block) {
            let before = self.in_use.total(memory, block);
            self.in_use.retain(memory, block, &self.marks);
            let freed = before - self.in_use.total(memory, block);
            if freed > Words(0) {
                self.used -= freed;
                self.note_change(memory, block);
            }
        }
        true
    }

    /// Adds the space's counters.
    pub fn counters(&self, counters: &mut Counters) {
        self.lines.counters(counters);
    }
}

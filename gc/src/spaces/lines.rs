//! The Immix space: blocks of lines, with bump allocation into the runs of free lines.
//!
//! A block's first line is its header: a mark for each line, the size of its marked objects, and
//! whether it is being evacuated. An object's own mark is the number of the last trace that reached it.

mod counted;
mod marker;
mod tracing;

use std::collections::BTreeSet;

use super::block::BlockSize;
use super::bump::Bump;
use crate::memory::next_bit;
use crate::options::{OptionKind, OptionSpec, Options};
use crate::{Addr, BitField, Counters, Extent, Header, Memory, Phase, Ref, Word, Words};

pub use counted::CountedLines;

/// The option that turns evacuation off.
pub const EVACUATE_OPTION: OptionSpec = OptionSpec {
    name: "evacuate",
    kind: OptionKind::Choice(&["on", "off"]),
    default: "on",
    help: "move the objects out of sparse blocks, with at least 2.5% of the heap held back for that",
};

/// The number of the last trace that reached an object: 1 and 2 in turn, and 0 for none.
const MARK: BitField = BitField::new("line space mark", 0b11_0000);

const LINE: Words = Words(16);
const LINE_MARKS: Words = Words(0);
const LIVE: Words = Words(4);
const IS_CANDIDATE: Words = Words(5);

/// The heap's limit over the least that is held back for evacuation, as in the paper.
const HEADROOM_SHARE: usize = 40;
/// A block is worth evacuating if that frees this share of it, beyond the lines that the program can use.
const WASTE_SHARE: usize = 3;

/// What a trace evacuates, for as long as there is room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Moving {
    Nothing,
    Candidates,
    Everything,
}

/// Blocks of 128-byte lines.
#[derive(Debug)]
pub struct LineSpace {
    /// The hole that is being filled.
    hole: Bump,
    /// A clean block, for objects of more than a line that the hole cannot take, and for copies.
    overflow: Bump,
    block_size: BlockSize,
    /// The lines at the start of a block that hold no objects.
    head: Words,
    blocks: Vec<Addr>,
    /// The blocks with free lines that have not been used since the last collection, and those that have.
    recyclable: BTreeSet<Addr>,
    recycled: Vec<Addr>,
    /// The size of the lines that the last collection left in use, with the blocks' headers.
    in_lines: Words,
    /// The holes that are left in the block that is being recycled, lowest last.
    holes: Vec<Extent>,
    /// What objects that were too large for them have left of the holes of that block.
    skipped: Words,
    /// The blocks whose marked lines the last collection found largely empty, and those whose holes have since
    /// proved too small.
    sparse: Vec<Addr>,
    /// What the former hold.
    live_in_sparse: Words,

    /// How many more clean blocks this trace may evacuate into.
    spare_blocks: usize,
    evacuates: bool,
    moving: Moving,
    epoch: u8,

    holes_used: u64,
    overflows: u64,
    blocks_evacuated: u64,
}

impl LineSpace {
    /// What [`Collector::space_of`](crate::Collector::space_of) calls this space.
    pub const NAME: &str = "blocks of lines";

    /// An empty space. It reads [`BLOCK_OPTION`](super::BLOCK_OPTION) and [`EVACUATE_OPTION`].
    pub fn new(memory: &mut Memory, options: &Options) -> LineSpace {
        memory.claim(MARK);
        LineSpace {
            hole: Bump::default(),
            overflow: Bump::default(),
            block_size: BlockSize::new(memory, options),
            head: LINE,
            blocks: Vec::new(),
            recyclable: BTreeSet::new(),
            recycled: Vec::new(),
            in_lines: Words(0),
            holes: Vec::new(),
            skipped: Words(0),
            sparse: Vec::new(),
            live_in_sparse: Words(0),

            spare_blocks: 0,
            evacuates: options.choice(EVACUATE_OPTION.name) == "on",
            moving: Moving::Nothing,
            epoch: 1,

            holes_used: 0,
            overflows: 0,
            blocks_evacuated: 0,
        }
    }

    /// The size of a block.
    pub fn block_size(&self) -> Words {
        self.block_size.words
    }

    /// Whether an object of this size belongs in a large-object space instead.
    #[inline(always)]
    pub fn is_large(&self, size: Words) -> bool {
        size > LINE && size > self.largest()
    }

    /// The size of the largest object that is not.
    pub fn largest(&self) -> Words {
        self.block_size.words / 4
    }

    /// The least to keep in a reserve, so that evacuation can begin in a full heap.
    pub fn least_headroom(&self, memory: &Memory) -> Words {
        if self.evacuates {
            (memory.limit() / HEADROOM_SHARE).round_up(self.block_size.words)
        } else {
            Words(0)
        }
    }

    /// The part of `room` for copies that may free no block, since nobody knows yet what is live. The rest lets a
    /// second trace begin to evacuate, however the first turns out.
    pub fn room_to_risk(&self, memory: &Memory, room: Words) -> Words {
        room.saturating_sub((self.least_headroom(memory) / 2).round_up(self.block_size.words))
    }

    /// What to keep after a collection: room to evacuate the sparse blocks, within half of what is available.
    pub fn headroom(&self, memory: &Memory) -> Words {
        let wanted =
            self.live_in_sparse.min(memory.available() / 2).round_down(self.block_size.words);
        wanted.max(self.least_headroom(memory))
    }

    /// Whether a hole that has not been used holds a small object of this size.
    pub fn has_hole_for(&self, memory: &Memory, size: Words) -> bool {
        self.recyclable
            .iter()
            .any(|&block| self.holes_in(memory, block).any(|hole| hole.size >= size))
    }

    /// The most that this many more words of objects, none larger than `largest`, can take in blocks.
    pub fn worst_case(&self, words: Words, largest: Words) -> Words {
        if words == Words(0) {
            return words;
        }
        self.block_size.words * (words.0.div_ceil((self.block_size.words - LINE - largest).0) + 2)
    }

    /// Allocates a small object.
    #[inline(always)]
    pub fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Addr> {
        self.hole.allocate(size).or_else(|| self.allocate_slowly(memory, size))
    }

    #[cold]
    fn allocate_slowly(&mut self, memory: &mut Memory, size: Words) -> Option<Addr> {
        // A medium object would skip many holes that small ones can fill.
        if size > LINE
            && let Some(address) = self.allocate_in_clean_block(memory, size)
        {
            self.overflows += 1;
            return Some(address);
        }
        while let Some(hole) = self.next_hole(memory).or_else(|| self.clean_block(memory)) {
            self.hole = Bump::new(hole);
            if let Some(address) = self.hole.allocate(size) {
                return Some(address);
            }
        }
        self.overflow.allocate(size)
    }

    fn allocate_in_clean_block(&mut self, memory: &mut Memory, size: Words) -> Option<Addr> {
        self.overflow.allocate(size).or_else(|| {
            self.overflow = Bump::new(self.clean_block(memory)?);
            self.overflow.allocate(size)
        })
    }

    fn clean_block(&mut self, memory: &mut Memory) -> Option<Extent> {
        let block = self.block_size.acquire(memory, self.head)?;
        self.blocks.push(block);
        Some(Extent { start: block + self.head, size: self.block_size.words - self.head })
    }

    fn next_hole(&mut self, memory: &mut Memory) -> Option<Extent> {
        self.skipped += self.hole.end - self.hole.cursor;
        self.hole = Bump::default();
        if self.holes.is_empty() {
            if std::mem::take(&mut self.skipped) >= self.block_size.words / WASTE_SHARE {
                self.sparse.extend(self.recycled.last());
            }
            let block = self.recyclable.pop_first()?;
            self.recycled.push(block);
            memory.timed(Phase::Sweep, |memory| {
                self.holes.extend(self.holes_in(memory, block));
                self.holes.reverse();
            });
        }
        self.holes_used += 1;
        self.holes.pop()
    }

    /// How many blocks the space has.
    pub fn blocks(&self) -> usize {
        self.blocks.len()
    }

    /// The size of the lines that the last collection left in use, with their blocks' headers.
    pub fn lines_in_use(&self) -> Words {
        self.in_lines
    }

    /// Flags the blocks that the next trace empties into no more than `room`, the emptiest first, and says
    /// whether there are any. They are the sparse blocks, and those whose holes the program has not used.
    pub fn choose_candidates(&mut self, memory: &mut Memory, room: Words) -> bool {
        let size = self.block_size.words;
        let with_live = |&block| (Words(memory.load(block + LIVE).0 as usize), block);
        let mut blocks: Vec<_> =
            self.sparse.iter().chain(&self.recyclable).map(with_live).collect();
        blocks.retain(|&(live, _)| self.evacuates && live + size / WASTE_SHARE <= size);
        blocks.sort_unstable();
        blocks.dedup();
        self.spare_blocks = room.0 / size.0;
        let mut needed = Words(0);
        blocks.retain(|&(live, _)| {
            needed += live;
            needed <= (size - LINE) * self.spare_blocks
        });
        // One block emptied into another gains nothing.
        if blocks.len() < 2 {
            return false;
        }
        blocks.iter().for_each(|&(_, block)| memory.store(block + IS_CANDIDATE, Word(1)));
        self.blocks_evacuated += blocks.len() as u64;
        self.moving = Moving::Candidates;
        true
    }

    /// Whether this trace may move objects.
    pub fn is_moving(&self) -> bool {
        self.moving != Moving::Nothing
    }

    /// Starts a trace: every object and line is unmarked.
    pub fn prepare(&mut self, memory: &mut Memory) {
        memory.timed(Phase::Prepare, |memory| {
            self.drop_holes();
            self.epoch ^= 0b11;
            self.blocks.iter().for_each(|&block| memory.fill(block, IS_CANDIDATE, Word(0)));
        })
    }

    /// Starts a trace in which the marks are *sticky*: it stops at the objects that have survived before, and
    /// moves the rest for as long as there are clean blocks.
    pub fn prepare_for_young(&mut self, memory: &Memory) {
        self.drop_holes();
        let room = self.room_to_risk(memory, memory.available());
        self.spare_blocks = room.0 / self.block_size.words.0;
        self.moving = if self.evacuates { Moving::Everything } else { Moving::Nothing };
    }

    fn drop_holes(&mut self) {
        self.hole = Bump::default();
        self.overflow = Bump::default();
        self.holes.clear();
        self.skipped = Words(0);
    }

    /// Whether the object with this header has survived a trace.
    #[inline(always)]
    pub fn has_survived(header: Header) -> bool {
        MARK.get(header) != 0
    }

    /// Makes that true of an object in another space.
    pub fn note_survivor(&self, memory: &mut Memory, object: Ref) {
        MARK.replace(memory, object, self.epoch);
    }

    /// Ends a trace: frees the empty blocks and lists those with free lines, reading only their headers.
    /// Returns the size of the marked objects.
    pub fn release(&mut self, memory: &mut Memory) -> Words {
        memory.timed(Phase::Sweep, |memory| {
            self.mark_copies(memory, self.hole);
            self.mark_copies(memory, self.overflow);
            self.drop_holes();
            self.moving = Moving::Nothing;
            self.in_lines = Words(0);
            self.recycled.clear();
            self.recyclable.clear();
            self.sparse.clear();
            self.live_in_sparse = Words(0);
            let mut total = Words(0);
            for block in std::mem::take(&mut self.blocks) {
                let live = Words(memory.load(block + LIVE).0 as usize);
                if live == Words(0) {
                    self.block_size.release(memory, block);
                    continue;
                }
                total += live;
                memory.store(block + IS_CANDIDATE, Word(0));
                self.blocks.push(block);
                let in_lines = self.recycle(memory, block);
                self.in_lines += in_lines + self.head;
                if self.evacuates && in_lines - live >= self.block_size.words / WASTE_SHARE {
                    self.sparse.push(block);
                    self.live_in_sparse += live;
                }
            }
            total
        })
    }

    /// Lists a block if it has free lines, and returns the size of its marked ones.
    fn recycle(&mut self, memory: &mut Memory, block: Addr) -> Words {
        let in_lines = marked_lines(memory, block);
        if in_lines + self.head < self.block_size.words {
            self.recyclable.insert(block);
            if memory.poisons() {
                let holes: Vec<_> = self.holes_in(memory, block).collect();
                holes.into_iter().for_each(|hole| memory.poison(hole));
            }
        }
        in_lines
    }

    fn holes_in<'m>(
        &self,
        memory: &'m Memory,
        block: Addr,
    ) -> impl Iterator<Item = Extent> + use<'m> {
        holes(memory, block, self.head, self.block_size.words)
    }

    /// Adds the space's counters.
    pub fn counters(&self, counters: &mut Counters) {
        let own = [
            ("block_bytes", self.block_size.words.bytes().0),
            ("holes_used", self.holes_used),
            ("overflow_allocations", self.overflows),
            ("blocks_evacuated", self.blocks_evacuated),
        ];
        counters.extend(own.map(|(name, count)| (name.to_owned(), count)));
    }
}

fn marked_lines(memory: &Memory, block: Addr) -> Words {
    let marks = (0..LIVE.0).map(|word| memory.load(block + LINE_MARKS + Words(word)));
    LINE * marks.map(|Word(marks)| marks.count_ones() as usize).sum()
}

/// The runs of unmarked lines after the head of a block of this size.
fn holes(memory: &Memory, block: Addr, head: Words, size: Words) -> impl Iterator<Item = Extent> {
    let lines = size.0 / LINE.0;
    let marks = move |index| memory.load(block + LINE_MARKS + Words(index)).0;
    let mut end = head.0 / LINE.0;
    std::iter::from_fn(move || {
        let first = next_bit(marks, end, lines, false);
        end = next_bit(marks, first, lines, true);
        (first < end).then(|| Extent { start: block + LINE * first, size: LINE * (end - first) })
    })
}

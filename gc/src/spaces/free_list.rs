//! Segregated free lists: each block is cut into cells of one size class.
//!
//! A block's header has its class, its free list, its count of cells in use, and a mark bit for
//! each word. After marking, a block is *unswept*: its marks say which cells are free. Sweeping turns
//! the marks into a free list, or gives an empty block back for any class to reuse.

mod marker;

use std::collections::BTreeSet;

use super::block::BlockSize;
use super::marks::AfterSweep;
use crate::options::Options;
use crate::{Addr, Extent, Memory, Phase, Ref, Word, Words};

const CLASS: Words = Words(0);
const FREE: Words = Words(1);
const IN_USE: Words = Words(2);
const MARKS: Words = Words(3);
/// Ends a free list. No cell has this address, because a header comes first.
const END: Addr = Addr(0);
/// Each size up to this has its own class. Above it there are four classes to each doubling.
const EXACT: usize = 16;
const CLASSES: usize = 64;

#[inline(always)]
fn class_of(size: Words) -> usize {
    if size.0 <= EXACT {
        return size.0;
    }
    let shift = (size.0 - 1).ilog2() - 2;
    4 * shift as usize + ((size.0 - 1) >> shift) + 5
}

fn cell_size(class: usize) -> Words {
    Words(if class <= EXACT { class } else { ((class - 1) % 4 + 5) << ((class - 9) / 4) })
}

#[derive(Debug, Default)]
struct Class {
    swept: BTreeSet<Addr>,
    /// Those of the swept blocks that have a free list.
    open: BTreeSet<Addr>,
    unswept: BTreeSet<Addr>,
}

/// A space in which nothing moves.
#[derive(Debug)]
pub struct FreeListSpace {
    /// For each class, the list that is being allocated from. Its block counts those cells as in use.
    free: [Addr; CLASSES],
    classes: Vec<Class>,
    block_size: BlockSize,
    after_sweep: AfterSweep,
    blocks_swept: u64,
}

fn read(memory: &Memory, address: Addr) -> usize {
    memory.load(address).0 as usize
}

fn write(memory: &mut Memory, address: Addr, number: usize) {
    memory.store(address, Word(number as u64));
}

impl FreeListSpace {
    /// An empty space, with the block size that [`BLOCK_OPTION`](super::BLOCK_OPTION) gives.
    pub fn new(memory: &Memory, options: &Options) -> FreeListSpace {
        let block_size = BlockSize::new(memory, options);
        let classes = (0..=class_of(block_size.words / 8)).map(|_| Class::default()).collect();
        FreeListSpace {
            free: [END; CLASSES],
            classes,
            block_size,
            after_sweep: AfterSweep::default(),
            blocks_swept: 0,
        }
    }

    /// The size of a block.
    pub fn block_size(&self) -> Words {
        self.block_size.words
    }

    /// Whether an object of this size belongs in a large-object space instead.
    #[inline(always)]
    pub fn is_large(&self, size: Words) -> bool {
        size.0 > EXACT && size > self.largest()
    }

    /// The size of the largest object that is not.
    #[inline(always)]
    pub fn largest(&self) -> Words {
        self.block_size.words / 8
    }

    /// How many blocks have been swept.
    pub fn blocks_swept(&self) -> u64 {
        self.blocks_swept
    }

    /// Whether a block that has been swept has a free cell for a small object of this size.
    pub fn has_cell_for(&self, size: Words) -> bool {
        !self.classes[class_of(size)].open.is_empty()
    }

    /// Takes a cell for a small object, sweeping lazily if its class has none at hand.
    #[inline(always)]
    pub fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        let class = class_of(size) % CLASSES;
        let cell =
            if self.free[class] == END { self.refill(memory, class)? } else { self.free[class] };
        self.free[class] = Addr(read(memory, cell));
        Some(Ref(cell))
    }

    #[cold]
    fn refill(&mut self, memory: &mut Memory, class: usize) -> Option<Addr> {
        memory.timed(Phase::Sweep, |memory| {
            loop {
                if let Some(block) = self.classes[class].open.pop_first() {
                    let list = Addr(read(memory, block + FREE));
                    write(memory, block + FREE, END.0);
                    write(memory, block + IN_USE, self.capacity(class));
                    return Some(list);
                }
                if let Some(block) = self.classes[class].unswept.pop_first() {
                    self.blocks_swept += 1;
                    self.thread(memory, block);
                } else if let Some(block) = self.block_size.acquire(memory, self.header_size()) {
                    write(memory, block + CLASS, class);
                    self.thread(memory, block);
                } else if !self.sweep_one(memory) {
                    return None;
                }
            }
        })
    }

    fn header_size(&self) -> Words {
        MARKS + self.block_size.words / 64
    }

    fn capacity(&self, class: usize) -> usize {
        (self.block_size.words - self.header_size()).0 / cell_size(class).0
    }

    /// Links a block's unmarked cells in order of address.
    fn thread(&mut self, memory: &mut Memory, block: Addr) {
        let class = read(memory, block + CLASS);
        let size = cell_size(class);
        let first = self.header_size();
        let mut list = END;
        let mut in_use = 0;
        for offset in (0..self.capacity(class)).rev().map(|index| first + size * index) {
            if memory.bit(block + MARKS, offset.0) {
                in_use += 1;
            } else {
                memory.poison(Extent { start: block + offset, size });
                write(memory, block + offset, std::mem::replace(&mut list, block + offset).0);
            }
        }
        write(memory, block + FREE, list.0);
        write(memory, block + IN_USE, in_use);
        if self.after_sweep == AfterSweep::ClearMarks {
            memory.fill(block + MARKS, first - MARKS, Word(0));
        }
        self.classes[class].swept.insert(block);
        if list != END {
            self.classes[class].open.insert(block);
        }
    }

    /// The word that has an object's mark.
    #[inline(always)]
    pub(super) fn mark_word(&self, object: Ref) -> Addr {
        mark_word(self.block_size, object)
    }

    /// Whether an object is marked.
    #[inline(always)]
    pub fn is_marked(&self, memory: &Memory, object: Ref) -> bool {
        let (block, offset) = self.block_size.split(object.0);
        memory.bit(block + MARKS, offset)
    }

    /// Marks an object, and says whether it was unmarked.
    #[inline(always)]
    pub fn set_mark(&mut self, memory: &mut Memory, object: Ref) -> bool {
        let (block, offset) = self.block_size.split(object.0);
        !memory.replace_bit(block + MARKS, offset, true)
    }

    /// Ends marking, or drops its results: every block is unswept, and the free lists are forgotten.
    pub fn start_sweeping(&mut self, after: AfterSweep) {
        self.after_sweep = after;
        self.free = [END; CLASSES];
        for class in &mut self.classes {
            class.unswept.append(&mut class.swept);
            class.open.clear();
        }
    }

    /// Clears all marks, for a marking during which nothing is allocated.
    pub fn clear_marks(&mut self, memory: &mut Memory) {
        self.start_sweeping(self.after_sweep);
        for &block in self.classes.iter().flat_map(|class| &class.unswept) {
            memory.fill(block + MARKS, self.header_size() - MARKS, Word(0));
        }
    }

    /// Gives back the unswept blocks in which nothing is marked. It reads only their headers.
    pub fn release_empty_blocks(&mut self, memory: &mut Memory) {
        let block_size = self.block_size;
        for class in &mut self.classes {
            class.unswept.retain(|&block| !release_if_unmarked(memory, block_size, block));
        }
    }

    /// Sweeps one block of any class, unless none is left.
    pub fn sweep_one(&mut self, memory: &mut Memory) -> bool {
        let Some(block) = self.classes.iter_mut().find_map(|class| class.unswept.pop_first())
        else {
            return false;
        };
        self.blocks_swept += 1;
        if !release_if_unmarked(memory, self.block_size, block) {
            self.thread(memory, block);
        }
        true
    }

    /// Returns the cells that are waiting to be allocated to their blocks.
    pub fn return_free_cells(&mut self, memory: &mut Memory) {
        for mut cell in std::mem::replace(&mut self.free, [END; CLASSES]) {
            while cell != END {
                let next = Addr(read(memory, cell));
                self.free(memory, Ref(std::mem::replace(&mut cell, next)));
            }
        }
    }

    /// Frees one cell of a swept block, and the block with its last.
    #[inline]
    pub fn free(&mut self, memory: &mut Memory, Ref(cell): Ref) {
        let (block, _) = self.block_size.split(cell);
        let [class, list, in_use] = [CLASS, FREE, IN_USE].map(|field| read(memory, block + field));
        if in_use == 1 {
            self.classes[class].swept.remove(&block);
            self.classes[class].open.remove(&block);
            return self.block_size.release(memory, block);
        }
        if memory.poisons() {
            memory.poison(Extent { start: cell, size: cell_size(class) });
        }
        write(memory, cell, list);
        write(memory, block + FREE, cell.0);
        write(memory, block + IN_USE, in_use - 1);
        if list == END.0 {
            self.classes[class].open.insert(block);
        }
    }
}

#[inline(always)]
fn mark_word(block_size: BlockSize, object: Ref) -> Addr {
    let (block, offset) = block_size.split(object.0);
    block + MARKS + Words(offset / 64)
}

fn release_if_unmarked(memory: &mut Memory, size: BlockSize, block: Addr) -> bool {
    let is_empty = memory.run(block + MARKS, size.words / 64).iter().all(|bits| *bits == [0; 8]);
    if is_empty {
        size.release(memory, block);
    }
    is_empty
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_gets_the_least_class_that_holds_it() {
        assert_eq!(
            (16..26).map(|class| cell_size(class).0).collect::<Vec<_>>(),
            [16, 20, 24, 28, 32, 40, 48, 56, 64, 80]
        );
        for size in (1..=512).map(Words) {
            assert!(
                cell_size(class_of(size)) >= size && cell_size(class_of(size) - 1) < size,
                "{size:?}"
            );
        }
    }
}

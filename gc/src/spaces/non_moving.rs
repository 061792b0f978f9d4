//! Free lists and large objects together: a whole heap in which nothing moves.

use super::free_list::FreeListSpace;
use super::large::LargeSpace;
use super::marks::AfterSweep;
use crate::options::Options;
use crate::{Counters, Grey, Marker, Memory, ParallelTrace, Phase, Ref, Trace, Words};

/// Sweeping a large object takes about as long as sweeping this much of a block.
const LARGE_SWEEP: Words = Words(256);

/// Objects of every size, each with a mark.
#[derive(Debug)]
pub struct NonMoving {
    /// The small objects.
    pub cells: FreeListSpace,
    /// The rest.
    pub large: LargeSpace,
    /// The size of the marked objects.
    marked: Words,
}

impl NonMoving {
    /// An empty heap.
    pub fn new(memory: &Memory, options: &Options) -> NonMoving {
        NonMoving {
            cells: FreeListSpace::new(memory, options),
            large: LargeSpace::default(),
            marked: Words(0),
        }
    }

    /// Allocates an unmarked object. A large one is followed by `trailer` zeroed words.
    #[inline(always)]
    pub fn allocate(&mut self, memory: &mut Memory, size: Words, trailer: Words) -> Option<Ref> {
        if !self.cells.is_large(size)
            && let Some(object) = self.cells.allocate(memory, size)
        {
            return Some(object);
        }
        self.allocate_slowly(memory, size, trailer)
    }

    #[cold]
    fn allocate_slowly(&mut self, memory: &mut Memory, size: Words, trailer: Words) -> Option<Ref> {
        loop {
            let object = if self.cells.is_large(size) {
                self.large.allocate(memory, size, trailer)
            } else {
                self.cells.allocate(memory, size)
            };
            if object.is_some() || self.sweep_one(memory).is_none() {
                return object;
            }
        }
    }

    /// Sweeps a large object or a block, unless none is left. Returns the work, as words of a block.
    pub fn sweep_one(&mut self, memory: &mut Memory) -> Option<Words> {
        memory.timed(Phase::Sweep, |memory| {
            if self.large.sweep_one(memory) {
                Some(LARGE_SWEEP)
            } else {
                self.cells.sweep_one(memory).then(|| self.cells.block_size())
            }
        })
    }

    /// Frees one object.
    #[inline(always)]
    pub fn free(&mut self, memory: &mut Memory, object: Ref) {
        if self.cells.is_large(memory.header(object).size()) {
            self.large.free(memory, object);
        } else {
            self.cells.free(memory, object);
        }
    }

    /// Whether an object is marked.
    #[inline(always)]
    pub fn is_marked(&self, memory: &Memory, object: Ref) -> bool {
        if self.cells.is_large(memory.header(object).size()) {
            self.large.is_marked(memory, object)
        } else {
            self.cells.is_marked(memory, object)
        }
    }

    /// Marks an object of a known size without making it grey, and says whether it was unmarked.
    #[inline(always)]
    pub fn set_mark(&mut self, memory: &mut Memory, object: Ref, size: Words) -> bool {
        let was_clear = if self.cells.is_large(size) {
            self.large.set_mark(memory, object)
        } else {
            self.cells.set_mark(memory, object)
        };
        if was_clear {
            self.marked += size;
        }
        was_clear
    }

    /// Marks an object and makes it grey, unless it is marked already. Says whether it did.
    #[inline(always)]
    pub fn shade(&mut self, memory: &mut Memory, grey: &mut Grey, object: Ref) -> bool {
        let size = memory.header(object).size();
        let was_clear = self.set_mark(memory, object, size);
        if was_clear {
            grey.push_marked(memory, object, size);
        }
        was_clear
    }

    /// Unmarks every object, for a trace during which nothing is allocated.
    pub fn clear_marks(&mut self, memory: &mut Memory) {
        memory.timed(Phase::Prepare, |memory| {
            self.cells.clear_marks(memory);
            self.large.clear_marks(memory);
            self.marked = Words(0);
        })
    }

    /// Ends a trace: leaves every block and large object to be swept, and returns the size of the marked objects.
    pub fn start_sweeping(&mut self, after: AfterSweep) -> Words {
        self.large.start_sweeping(0, after);
        self.cells.start_sweeping(after);
        match after {
            AfterSweep::ClearMarks => std::mem::take(&mut self.marked),
            AfterSweep::KeepMarks => self.marked,
        }
    }

    /// The same, and frees at once the unmarked large objects and the blocks in which nothing is marked.
    pub fn release(&mut self, memory: &mut Memory, after: AfterSweep) -> Words {
        memory.timed(Phase::Sweep, |memory| {
            let marked = self.start_sweeping(after);
            while self.large.sweep_one(memory) {}
            self.cells.release_empty_blocks(memory);
            marked
        })
    }

    /// The name of the part that holds objects of this size.
    pub fn name_for(&self, size: Words) -> &'static str {
        if self.cells.is_large(size) { LargeSpace::NAME } else { "size-class blocks" }
    }

    /// Adds `block_bytes` and `blocks_swept`.
    pub fn counters(&self, counters: &mut Counters) {
        counters.insert("block_bytes".to_owned(), self.cells.block_size().bytes().0);
        counters.insert("blocks_swept".to_owned(), self.cells.blocks_swept());
    }
}

impl Trace for NonMoving {
    fn survivor(&self, memory: &Memory, object: Ref) -> Option<Ref> {
        self.is_marked(memory, object).then_some(object)
    }

    #[inline(always)]
    fn prefetch_marks(&self, memory: &Memory, object: Ref) {
        memory.prefetch_word(self.cells.mark_word(object));
    }

    #[inline(always)]
    fn trace_object(&mut self, memory: &mut Memory, grey: &mut Grey, object: Ref) -> Ref {
        self.shade(memory, grey, object);
        object
    }
}

impl ParallelTrace for NonMoving {
    fn marker(&mut self) -> impl Marker {
        LargeSpace::marker(self.cells.largest(), self.cells.marker())
    }

    fn add_marked(&mut self, size: Words) {
        self.marked += size;
    }
}

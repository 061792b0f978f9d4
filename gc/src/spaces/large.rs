//! Objects that are too large to copy: each has blocks of its own, and is marked where it is.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::marks::AfterSweep;
use crate::{
    Addr, BLOCK, Extent, Grey, Header, Marked, Marker, Memory, Phase, Ref, SharedMemory, Word,
    Words, WorkList,
};

/// Before each object come its place in the list, its extent's size, and its mark.
const PREFIX: Words = Words(3);
const PLACE: Words = Words(0);
const SIZE: Words = Words(1);
const MARK: Words = Words(2);

/// The bytes that an object takes outside the heap: in this space's list, and in a collector's list of young ones.
const LIST_ENTRIES: usize = 2 * size_of::<Ref>();

fn prefix(object: Ref, field: Words) -> Addr {
    Addr(object.index() - PREFIX.0) + field
}

/// A list of large objects. A sweep relinks those that were marked and frees the rest.
#[derive(Debug, Default)]
pub struct LargeSpace {
    objects: Vec<Ref>,
    /// The places of the objects that a sweep has yet to look at.
    unswept: Range<usize>,
    after_sweep: AfterSweep,
    used: Words,
    grey: WorkList<Ref>,
}

impl LargeSpace {
    /// What [`Collector::space_of`](crate::Collector::space_of) calls this space.
    pub const NAME: &str = "large objects";

    /// Allocates an object, followed by `trailer` zeroed words for the collector's own use.
    pub fn allocate(&mut self, memory: &mut Memory, size: Words, trailer: Words) -> Option<Ref> {
        let extent = memory.acquire(PREFIX + size + trailer)?;
        let object = Ref(extent.start + PREFIX);
        memory.store(prefix(object, PLACE), Word(self.objects.len() as u64));
        memory.store(prefix(object, SIZE), Word(extent.size.0 as u64));
        memory.store(prefix(object, MARK), Word(0));
        memory.fill(object.0 + size, trailer, Word(0));
        self.objects.push(object);
        memory.add_scratch(LIST_ENTRIES);
        self.used += size;
        Some(object)
    }

    /// What an object of this size takes of the budget, with no trailer.
    pub fn footprint(size: Words) -> Words {
        (PREFIX + size).round_up(BLOCK)
    }

    /// The size of all objects in the space.
    pub fn used(&self) -> Words {
        self.used
    }

    /// Whether an object is marked.
    pub fn is_marked(&self, memory: &Memory, object: Ref) -> bool {
        memory.load(prefix(object, MARK)) != Word(0)
    }

    /// Marks an object, and says whether it was unmarked.
    pub fn set_mark(&mut self, memory: &mut Memory, object: Ref) -> bool {
        let was_clear = !self.is_marked(memory, object);
        memory.store(prefix(object, MARK), Word(1));
        was_clear
    }

    /// What marks for one thread: objects over `largest_small` as large ones, and the rest with `small`.
    pub fn marker(largest_small: Words, small: impl Marker) -> impl Marker {
        LargeOrSmall { largest_small, small, marked: Words(0) }
    }

    /// Marks an object. The first time, it also becomes grey.
    pub fn mark(&mut self, memory: &mut Memory, object: Ref) {
        if self.set_mark(memory, object) {
            let size = memory.header(object).size();
            memory.count_marked(object, size);
            self.grey.push(memory, object);
        }
    }

    /// The same, but the object goes on the trace's own stack.
    pub fn shade(&mut self, memory: &mut Memory, grey: &mut Grey, object: Ref) {
        if self.set_mark(memory, object) {
            let size = memory.header(object).size();
            grey.push_marked(memory, object, size);
        }
    }

    /// Takes an object that is marked but whose fields have not been traced.
    pub fn next_grey(&mut self) -> Option<Ref> {
        self.grey.pop()
    }

    /// How many objects there are.
    pub fn count(&self) -> usize {
        self.objects.len()
    }

    /// The objects. Those that a sweep has spared keep their places, and new ones come last.
    pub fn objects(&self) -> &[Ref] {
        &self.objects
    }

    /// Frees the objects that are not marked.
    pub fn sweep(&mut self, memory: &mut Memory, after: AfterSweep) {
        memory.timed(Phase::Sweep, |memory| {
            self.start_sweeping(0, after);
            while self.sweep_one(memory) {}
        })
    }

    /// Leaves the objects to be swept, but for the `spared` that were made first.
    pub fn start_sweeping(&mut self, spared: usize, after: AfterSweep) {
        self.unswept = spared..self.objects.len();
        self.after_sweep = after;
    }

    /// Sweeps one object, unless none is left.
    pub fn sweep_one(&mut self, memory: &mut Memory) -> bool {
        let Some(place) = self.unswept.next_back() else { return false };
        let object = self.objects[place];
        if !self.is_marked(memory, object) {
            self.free(memory, object);
        } else if self.after_sweep == AfterSweep::ClearMarks {
            memory.store(prefix(object, MARK), Word(0));
        }
        true
    }

    /// Unmarks every object, and drops a sweep that is under way.
    pub fn clear_marks(&mut self, memory: &mut Memory) {
        self.unswept = 0..0;
        self.objects.iter().for_each(|&object| memory.store(prefix(object, MARK), Word(0)));
    }

    /// Frees one object. No sweep may be waiting for it.
    pub fn free(&mut self, memory: &mut Memory, object: Ref) {
        let place = memory.load(prefix(object, PLACE));
        self.objects.swap_remove(place.0 as usize);
        if let Some(&moved) = self.objects.get(place.0 as usize) {
            memory.store(prefix(moved, PLACE), place);
        }
        memory.remove_scratch(LIST_ENTRIES);
        self.used -= memory.header(object).size();
        memory.release(Extent {
            start: prefix(object, Words(0)),
            size: Words(memory.load(prefix(object, SIZE)).0 as usize),
        });
    }
}

#[derive(Clone)]
struct LargeOrSmall<M> {
    largest_small: Words,
    small: M,
    marked: Words,
}

impl<M: Marker> Marker for LargeOrSmall<M> {
    #[inline(always)]
    fn mark(&mut self, memory: SharedMemory<'_>, object: Ref, header: Header) -> bool {
        if header.size() <= self.largest_small {
            return self.small.mark(memory, object, header);
        }
        let mark = memory.at(prefix(object, MARK));
        let was_clear = mark.load(Relaxed) == 0 && mark.swap(1, Relaxed) == 0;
        if was_clear {
            self.marked += header.size();
        }
        was_clear
    }

    #[inline(always)]
    fn prefetch_marks(&self, memory: SharedMemory<'_>, object: Ref) {
        self.small.prefetch_marks(memory, object);
    }

    fn finish(self, memory: SharedMemory<'_>) -> Marked {
        let small = self.small.finish(memory);
        Marked { size: self.marked + small.size, ..small }
    }
}

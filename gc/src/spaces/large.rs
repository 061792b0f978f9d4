//! Objects that are too large to copy: each has blocks of its own, and is marked where it is.

use crate::{Addr, Extent, Memory, Ref, Word, Words, WorkList};

/// Before each object come the next object's extent, this extent's size, and the mark.
const PREFIX: Words = Words(3);
const NEXT: Words = Words(0);
const SIZE: Words = Words(1);
const MARK: Words = Words(2);

/// A linked list of large objects. A sweep relinks those that were marked and frees the rest.
#[derive(Debug, Default)]
pub struct LargeSpace {
    first: Addr,
    count: usize,
    used: Words,
    grey: WorkList<Ref>,
}

impl LargeSpace {
    /// Allocates an object, followed by `trailer` zeroed words for the collector's own use.
    pub fn allocate(&mut self, memory: &mut Memory, size: Words, trailer: Words) -> Option<Ref> {
        let extent: Extent = memory.acquire(PREFIX + size + trailer)?;
        memory.store(extent.start + SIZE, Word(extent.size.0 as u64));
        memory.fill(extent.start + PREFIX + size, trailer, Word(0));
        self.link(memory, extent.start, size);
        Some(Ref(extent.start + PREFIX))
    }

    /// The size of all objects in the space.
    pub fn used(&self) -> Words {
        self.used
    }

    /// Marks an object. The first time, it also becomes grey.
    pub fn mark(&mut self, memory: &mut Memory, object: Ref) {
        let mark: Addr = Addr(object.0.0 - PREFIX.0) + MARK;
        if memory.load(mark) == Word(0) {
            memory.store(mark, Word(1));
            let size: Words = memory.header(object).size();
            memory.work_mut().marked += size.bytes();
            self.grey.push(memory, object);
        }
    }

    /// Takes an object that is marked but whose fields have not been traced.
    pub fn next_grey(&mut self) -> Option<Ref> {
        self.grey.pop()
    }

    /// Frees the objects that are not marked, and clears the marks.
    pub fn sweep(&mut self, memory: &mut Memory) {
        let mut start: Addr = self.first;
        self.used = Words(0);
        for _ in 0..std::mem::take(&mut self.count) {
            let next: Addr = Addr(memory.load(start + NEXT).0 as usize);
            if memory.load(start + MARK) == Word(0) {
                memory.release(Extent { start, size: Words(memory.load(start + SIZE).0 as usize) });
            } else {
                self.link(memory, start, memory.header(Ref(start + PREFIX)).size());
            }
            start = next;
        }
    }

    fn link(&mut self, memory: &mut Memory, start: Addr, size: Words) {
        memory.store(start + NEXT, Word(self.first.0 as u64));
        memory.store(start + MARK, Word(0));
        self.first = start;
        self.count += 1;
        self.used += size;
    }
}

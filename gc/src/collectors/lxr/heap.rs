//! The spaces, and each object's count.

use crate::options::Options;
use crate::spaces::{CountedLines, LargeSpace};
use crate::{BitField, Extent, Memory, ObjectSet, ObjectStack, Ref, Words};

/// Zero in a new object. Once it reaches its greatest value it is *stuck*, and only a trace can free the object.
pub(super) const COUNT: BitField = BitField::new("sticky count", 0b1111);

#[inline(always)]
pub(super) fn is_old(memory: &Memory, object: Ref) -> bool {
    COUNT.get(memory.header(object)) != 0
}

/// How far a trace has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    /// There is none.
    Counting,
    Marking,
    Sweeping,
    /// The next pause frees what was swept.
    Swept,
}

#[derive(Debug)]
pub(super) struct CountedHeap {
    pub(super) space: CountedLines,
    pub(super) large: LargeSpace,
    /// The large objects of this epoch.
    new_large: Vec<Ref>,
    in_new_large: Words,
    pub(super) stage: Stage,
    /// The slots that a trace knows to refer to candidates.
    pub(super) remembered: ObjectSet,
    /// The survivors whose fields have yet to be counted, and the copies whose fields have yet to be updated.
    pub(super) unscanned: ObjectStack,
}

impl CountedHeap {
    pub(super) fn new(memory: &mut Memory, options: &Options) -> CountedHeap {
        memory.claim(COUNT);
        CountedHeap {
            space: CountedLines::new(memory, options),
            large: LargeSpace::default(),
            new_large: Vec::new(),
            in_new_large: Words(0),
            stage: Stage::Counting,
            remembered: ObjectSet::default(),
            unscanned: ObjectStack::default(),
        }
    }

    #[inline(always)]
    pub(super) fn is_large(&self, size: Words) -> bool {
        self.space.lines().is_large(size)
    }

    /// The size of the old objects, and of the room that they take.
    pub(super) fn used(&self) -> Words {
        self.space.used() + self.large.used() - self.in_new_large
    }

    pub(super) fn taken(&self) -> Words {
        self.space.lines().lines_in_use() + self.large.used()
    }

    #[inline(always)]
    pub(super) fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        if self.is_large(size) {
            self.allocate_large(memory, size)
        } else {
            self.space.allocate(memory, size).map(Ref)
        }
    }

    #[cold]
    fn allocate_large(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        let object = self.large.allocate(memory, size, Words(0))?;
        self.new_large.push(object);
        self.in_new_large += size;
        Some(object)
    }

    /// Adds one to an object's count, and returns where it is. The first count makes it old.
    #[inline(always)]
    pub(super) fn increment(&mut self, memory: &mut Memory, mut object: Ref) -> Ref {
        memory.work_mut().count_changes += 1;
        object = memory.header(object).forwarded().unwrap_or(object);
        let header = memory.header(object);
        match COUNT.get(header) {
            0 => return self.promote(memory, object),
            count if count < COUNT.most() => {
                memory.set_header(object, COUNT.with(header, count + 1))
            }
            _ => {}
        }
        object
    }

    #[inline(always)]
    fn promote(&mut self, memory: &mut Memory, mut object: Ref) -> Ref {
        let header = COUNT.with(memory.header(object), 1);
        let size = header.size();
        let is_small = !self.is_large(size);
        if is_small
            && self.space.is_in_new_block(memory, object)
            && let Some(to) = self.space.allocate(memory, size)
        {
            object = memory.forward_sized(object, header, size, to);
        } else {
            memory.set_header(object, header);
            memory.count_marked(object, size);
        }
        // It was not in the snapshot, so a trace must spare it.
        let extent = Extent { start: object.0, size };
        if is_small {
            self.space.occupy(memory, extent);
            if self.stage != Stage::Counting {
                self.space.marks.mark(memory, extent);
            }
        } else if self.stage == Stage::Marking {
            self.large.set_mark(memory, object);
        }
        self.unscanned.push(memory, object);
        object
    }

    /// Takes one from an object's count, and says whether it is dead.
    #[inline(always)]
    pub(super) fn decrement(&mut self, memory: &mut Memory, object: Ref) -> bool {
        memory.work_mut().count_changes += 1;
        let header = memory.header(object);
        let count = COUNT.get(header);
        if count < COUNT.most() {
            memory.set_header(object, COUNT.with(header, count - 1));
        }
        count == 1
    }

    #[inline(always)]
    pub(super) fn free(&mut self, memory: &mut Memory, object: Ref) {
        let extent = memory.extent(object);
        if self.is_large(extent.size) {
            self.large.free(memory, object);
        } else {
            self.space.vacate(memory, extent);
        }
    }

    pub(super) fn free_new_large(&mut self, memory: &mut Memory) {
        self.in_new_large = Words(0);
        for object in self.new_large.drain(..) {
            if !is_old(memory, object) {
                self.large.free(memory, object);
            }
        }
    }
}

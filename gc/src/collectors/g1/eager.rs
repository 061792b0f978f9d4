//! Eager reclamation: a humongous object with no references in it is young until its first pause.

use crate::spaces::LargeSpace;
use crate::{BitField, Memory, Ref, Words, WorkList};

const FRESH: BitField = BitField::new("fresh", 1);

/// Those that no pause has reached yet. Every old slot that refers to one is dirty.
#[derive(Debug)]
pub(super) struct Fresh {
    objects: WorkList<Ref>,
    size: Words,
}

impl Fresh {
    pub(super) fn new(memory: &mut Memory) -> Fresh {
        memory.claim(FRESH);
        Fresh { objects: WorkList::default(), size: Words(0) }
    }

    /// The size of all that have been made since the last pause.
    pub(super) fn size(&self) -> Words {
        self.size
    }

    pub(super) fn add(&mut self, memory: &mut Memory, object: Ref) {
        FRESH.replace(memory, object, 1);
        self.objects.push(memory, object);
        self.size += memory.header(object).size();
    }

    /// The object must not have been forwarded.
    #[inline(always)]
    pub(super) fn contains(&self, memory: &Memory, object: Ref) -> bool {
        !self.objects.is_empty() && FRESH.get(memory.header(object)) != 0
    }

    /// Makes an object old, if it is fresh.
    #[inline(always)]
    pub(super) fn reach(&self, memory: &mut Memory, object: Ref) {
        if self.contains(memory, object) {
            FRESH.replace(memory, object, 0);
            memory.count_marked(object, memory.header(object).size());
        }
    }

    /// Ends an evacuation.
    pub(super) fn free_unreached(&mut self, memory: &mut Memory, large: &mut LargeSpace) {
        self.size = Words(0);
        while let Some(object) = self.objects.pop() {
            if FRESH.get(memory.header(object)) != 0 {
                large.free(memory, object);
            }
        }
    }

    /// Leaves them all to a full collection.
    pub(super) fn make_old(&mut self, memory: &mut Memory) {
        self.size = Words(0);
        while let Some(object) = self.objects.pop() {
            FRESH.replace(memory, object, 0);
        }
    }
}

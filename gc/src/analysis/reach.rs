//! Finding the live objects without moving or marking them.

use std::collections::HashMap;

use super::ties::guardian_ties;
use crate::{Addr, Header, Memory, Ref, Roots, Word};

/// The slots through which an object keeps others alive. Every analysis takes reachability from here.
#[inline]
pub fn strong_slots(memory: &Memory, object: Ref) -> impl DoubleEndedIterator<Item = Addr> + use<> {
    (0..memory.header(object).traced_fields()).map(move |index| object.field(index))
}

/// The objects that a bitmap has a bit for, lowest first.
pub fn objects_in(bitmap: &[u64]) -> impl Iterator<Item = Ref> {
    bitmap.iter().enumerate().flat_map(|(index, &bits)| {
        let mut rest = bits;
        std::iter::from_fn(move || {
            let lowest = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(Ref(Addr(index * 64 + lowest)))
        })
    })
}

/// The marks and the work list of a traversal, outside the heap. Reuse one: clearing it costs only
/// as much as the last traversal did, however large the heap is.
#[derive(Debug, Default)]
pub struct Marks {
    bits: Vec<u64>,
    /// The elements of `bits` that are not zero.
    dirty: Vec<usize>,
    grey: Vec<Ref>,
    /// What is to be shaded when an object is reached: the data of the ephemerons whose key it is, and what
    /// it guards.
    waiting: HashMap<Ref, Vec<Word>>,
}

impl Marks {
    /// Marks the reachable objects and no others, and shows each to `see`.
    pub fn mark_live(
        &mut self,
        memory: &Memory,
        roots: &mut Roots<'_>,
        mut see: impl FnMut(Ref, Header),
    ) {
        self.start(memory);
        roots.inspect(|_, value| self.shade(value.word));
        while let Some(object) = self.next_grey() {
            see(object, memory.header(object));
            self.shade_children(memory, object);
        }
    }

    /// Whether an object is marked.
    #[inline]
    pub fn is_marked(&self, object: Ref) -> bool {
        self.bits
            .get(object.index() / 64)
            .is_some_and(|bits| bits & 1 << (object.index() % 64) != 0)
    }

    /// The marked objects, lowest first.
    pub fn marked(&self) -> impl Iterator<Item = Ref> {
        objects_in(&self.bits)
    }

    /// Clears the marks for a traversal that also reaches what guardians watch.
    pub(crate) fn start(&mut self, memory: &Memory) {
        self.clear();
        for tie in guardian_ties(memory) {
            self.waiting.entry(tie.key).or_default().push(tie.word);
        }
    }

    /// The memory that it keeps between traversals.
    pub(crate) fn size(&self) -> usize {
        size_of::<u64>() * (self.bits.len() + self.dirty.capacity() + self.grey.capacity())
            + size_of::<(Ref, Vec<Word>)>() * self.waiting.capacity()
    }

    fn clear(&mut self) {
        self.waiting.clear();
        for index in self.dirty.drain(..) {
            self.bits[index] = 0;
        }
    }

    /// Marks what a word refers to. If it was unmarked, it becomes grey.
    #[inline]
    pub(crate) fn shade(&mut self, word: Word) {
        let Some(object) = word.target().filter(|&object| !self.is_marked(object)) else {
            return;
        };
        let index = object.index() / 64;
        if index >= self.bits.len() {
            self.bits.resize(index + 1, 0);
        }
        if self.bits[index] == 0 {
            self.dirty.push(index);
        }
        self.bits[index] |= 1 << (object.index() % 64);
        self.grey.push(object);
    }

    #[inline]
    pub(super) fn shade_children(&mut self, memory: &Memory, object: Ref) {
        strong_slots(memory, object).for_each(|slot| self.shade(memory.peek(slot)));
        match memory.ephemeron(object) {
            Some((key, datum)) if self.is_marked(key) => self.shade(datum),
            Some((key, datum)) => self.waiting.entry(key).or_default().push(datum),
            None => {}
        }
    }

    #[inline]
    pub(crate) fn next_grey(&mut self) -> Option<Ref> {
        let object = self.grey.pop()?;
        if !self.waiting.is_empty() {
            self.waiting.remove(&object).into_iter().flatten().for_each(|datum| self.shade(datum));
        }
        Some(object)
    }
}

//! Finding the live objects without moving or marking them.

use crate::{Header, Memory, Ref, RootName, Roots, Value, Word, Words};

/// A traversal with marks of its own, outside the heap. Reuse one: clearing it costs only as much
/// as the last traversal did, however large the heap is.
#[derive(Debug, Default)]
pub struct Reach {
    marks: Vec<u64>,
    /// The elements of `marks` that are not zero.
    dirty: Vec<usize>,
    grey: Vec<Ref>,
}

impl Reach {
    /// The size of all reachable objects, and how many there are.
    pub fn live(&mut self, memory: &Memory, roots: &mut Roots<'_>) -> (Words, u64) {
        let (mut size, mut count): (Words, u64) = (Words(0), 0);
        self.for_each_live(memory, roots, |_: Ref, header: Header| {
            size += header.size();
            count += 1;
        });
        (size, count)
    }

    /// Shows each reachable object to `see`, once.
    pub fn for_each_live(
        &mut self,
        memory: &Memory,
        roots: &mut Roots<'_>,
        mut see: impl FnMut(Ref, Header),
    ) {
        self.clear();
        roots.inspect(|_: RootName, value: Value| self.shade(value.word));
        while let Some(object) = self.grey.pop() {
            see(object, memory.header(object));
            for word in memory.fields(object) {
                self.shade(word);
            }
        }
    }

    fn clear(&mut self) {
        for index in self.dirty.drain(..) {
            self.marks[index] = 0;
        }
    }

    #[inline]
    fn shade(&mut self, word: Word) {
        if let Some(object) = word.target()
            && self.mark(object)
        {
            self.grey.push(object);
        }
    }

    /// Marks an object, and says whether it was unmarked.
    #[inline]
    fn mark(&mut self, object: Ref) -> bool {
        let (index, bit): (usize, u64) = (object.0.0 / 64, 1 << (object.0.0 % 64));
        if index >= self.marks.len() {
            self.marks.resize(index + 1, 0);
        }
        let marks: u64 = self.marks[index];
        if marks == 0 {
            self.dirty.push(index);
        }
        self.marks[index] = marks | bit;
        marks & bit == 0
    }
}

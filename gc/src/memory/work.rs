//! Meters for a collector's work, and for the memory that it uses outside the heap.

use super::Memory;
use crate::Bytes;

/// Work done so far. The tracing helpers and the spaces count it, so a collector need not.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    /// Bytes of objects that were moved.
    pub copied: Bytes,
    /// Bytes of objects that were found live and left in place.
    pub marked: Bytes,
    /// Slots that were looked at for references.
    pub slots: u64,
    /// Changes to reference counts.
    pub count_changes: u64,
    /// The most that work lists, remembered sets and lists of blocks took at once. It is not charged to the budget.
    pub peak_scratch: Bytes,
    scratch: Bytes,
}

impl Work {
    /// Bytes of objects that were traced, whether they then moved or not.
    pub fn traced(&self) -> Bytes {
        self.copied + self.marked
    }
}

impl Memory {
    /// The work done so far.
    #[inline]
    pub fn work(&self) -> Work {
        self.work
    }

    /// The meters, for a collector that copies or marks without the helpers.
    #[inline]
    pub fn work_mut(&mut self) -> &mut Work {
        &mut self.work
    }

    /// Meters memory outside the heap that is kept from now on.
    pub(crate) fn add_scratch(&mut self, bytes: usize) {
        self.work.scratch += Bytes(bytes as u64);
        self.note_scratch(Bytes(0));
    }

    /// Says that some of that memory is no longer kept.
    pub(crate) fn remove_scratch(&mut self, bytes: usize) {
        self.work.scratch -= Bytes(bytes as u64);
    }

    /// Does some work whose scratch memory is not to be counted, and returns what that was.
    pub(crate) fn unmetered(&mut self, work: impl FnOnce(&mut Memory)) -> Bytes {
        let before = self.work;
        work(self);
        self.work.peak_scratch = before.peak_scratch;
        std::mem::replace(&mut self.work.scratch, before.scratch) - before.scratch
    }

    /// Notes what the unmetered stacks of one trace took.
    pub(crate) fn note_stacks(&mut self, size: Bytes) {
        self.thread_use.stack_bytes = self.thread_use.stack_bytes.max(size);
    }

    /// Meters memory outside the heap that is used for a moment, on top of all that is kept. For memory that is
    /// kept while other work goes on, use a [`WorkList`] or a [`ScratchMeter`].
    pub fn note_scratch(&mut self, size: Bytes) {
        self.work.peak_scratch = self.work.peak_scratch.max(self.work.scratch + size);
    }
}

/// Meters a structure outside the heap that grows and shrinks, such as a table. Keep it with the structure.
#[derive(Debug, Default)]
pub struct ScratchMeter {
    bytes: usize,
}

impl ScratchMeter {
    /// Says how many bytes the structure takes from now on.
    pub fn set(&mut self, memory: &mut Memory, bytes: usize) {
        memory.remove_scratch(std::mem::replace(&mut self.bytes, bytes));
        memory.add_scratch(bytes);
    }
}

/// A stack whose greatest length is metered as scratch memory. Keep it for the whole run.
#[derive(Debug)]
pub struct WorkList<T> {
    items: Vec<T>,
    metered: usize,
}

impl<T> Default for WorkList<T> {
    fn default() -> WorkList<T> {
        WorkList { items: Vec::new(), metered: 0 }
    }
}

impl<T> WorkList<T> {
    /// Adds an item.
    #[inline]
    pub fn push(&mut self, memory: &mut Memory, item: T) {
        if self.items.len() == self.metered {
            self.metered += 1;
            memory.add_scratch(size_of::<T>());
        }
        self.items.push(item);
    }

    /// Takes the item that was added last.
    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        self.items.pop()
    }

    /// Moves the items to a list with a meter of its own.
    pub(crate) fn take(&mut self) -> WorkList<T> {
        WorkList { metered: self.items.len(), items: std::mem::take(&mut self.items) }
    }

    /// How many items there are.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Removes every item.
    pub fn clear(&mut self) {
        self.items.clear();
    }

    /// Keeps the items for which `keep` says true.
    pub fn retain(&mut self, keep: impl FnMut(&T) -> bool) {
        self.items.retain(keep);
    }

    /// Sorts the items, keeps one of each, and returns how many that leaves.
    pub fn remove_repeats(&mut self) -> usize
    where
        T: Ord,
    {
        self.items.sort_unstable();
        self.items.dedup();
        self.items.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }
}

//! The counts, and the logs of what has changed in this epoch.
//!
//! Every log is bounded. Those of objects spill into bitmaps. When that of decrements is full, they are made
//! early, and what reaches zero goes in a *zero count table*, since an increment may yet save it.

use std::ops::Range;

use crate::spaces::{Counts, NonMoving};
use crate::{
    Addr, BitField, Counters, Memory, ObjectSet, ObjectStack, Phase, PrefetchQueue, Ref, Roots,
    Store, WeakScope, WeakTracer, Word, Words, WorkList,
};

/// Whether an object is [`NEW`], [`COUNTED`] or [`LOGGED`].
const STATE: BitField = BitField::new("counting state", 0b110_0000);
const NEW: u8 = 0;
const COUNTED: u8 = 1;
/// It is counted, and its children will be counted again.
const LOGGED: u8 = 2;

#[derive(Debug, Default)]
pub(super) struct Ledger {
    counts: Counts,
    /// The size of the counted objects.
    counted: Words,
    new: ObjectStack,
    /// Objects whose children are to be counted.
    modified: ObjectStack,
    modified_slots: WorkList<Slots>,
    decrements: WorkList<Ref>,
    zero_counts: ObjectStack,
    /// What the roots referred to at the last collection, and room for the next.
    roots: ObjectSet,
    old_roots: ObjectSet,
    /// Dead objects whose children have not been uncounted, and how far that has got in the first.
    dead: ObjectStack,
    dying: Option<(Ref, usize)>,
    increments_made: u64,
    decrements_made: u64,
    barrier_hits: u64,
}

/// Up to 64 slots of a large object. A word of its trailer says which are logged.
#[derive(Clone, Copy, Debug)]
struct Slots {
    first: Addr,
    flags: Addr,
}

impl Ledger {
    pub(super) fn new(memory: &mut Memory) -> Ledger {
        memory.claim(STATE);
        Ledger { counts: Counts::new(memory), ..Ledger::default() }
    }

    /// What must follow a large object of this size.
    #[inline(always)]
    pub(super) fn trailer(size: Words) -> Words {
        Words(size.0.div_ceil(64))
    }

    pub(super) fn counted(&self) -> Words {
        self.counted
    }

    #[inline(always)]
    pub(super) fn log_new(&mut self, memory: &mut Memory, object: Ref) {
        self.new.push(memory, object);
    }

    #[inline(always)]
    pub(super) fn log_store(&mut self, memory: &mut Memory, space: &NonMoving, store: Store) {
        if STATE.get(memory.header(store.owner)) == COUNTED {
            self.log_old_values(memory, space, store.owner, store.slot);
        }
    }

    #[cold]
    fn log_old_values(&mut self, memory: &mut Memory, space: &NonMoving, owner: Ref, slot: Addr) {
        let header = memory.header(owner);
        if space.cells.is_large(header.size()) {
            let index = (slot - owner.field(0)).0;
            let flags = memory.trailer(owner) + Words(index / 64);
            if memory.load(flags) == Word(0) {
                self.modified_slots
                    .push(memory, Slots { first: owner.field(index - index % 64), flags });
            }
            if memory.replace_bit(flags, index % 64, true) {
                return;
            }
            self.log_decrement(memory, slot);
        } else {
            STATE.replace(memory, owner, LOGGED);
            self.modified.push(memory, owner);
            for index in 0..header.traced_fields() {
                self.log_decrement(memory, owner.field(index));
            }
        }
        self.barrier_hits += 1;
    }

    #[inline(always)]
    fn log_decrement(&mut self, memory: &mut Memory, slot: Addr) {
        let Some(child) = memory.load(slot).target() else { return };
        self.decrements.push(memory, child);
        if self.decrements.len() >= memory.longest_list() {
            memory.timed(Phase::Count, |memory| self.decrement_early(memory));
        }
    }

    fn decrement_early(&mut self, memory: &mut Memory) {
        while let Some(object) = self.decrements.pop() {
            self.decrements_made += 1;
            if self.counts.decrement(memory, object) {
                self.zero_counts.push(memory, object);
            }
        }
    }

    /// Notes that a root refers to an object, and says whether it is the first. Only that one is counted.
    pub(super) fn log_root(&mut self, memory: &mut Memory, object: Ref) -> bool {
        self.roots.insert(memory, object)
    }

    /// Makes all increments and then all decrements, so that a count of zero means dead.
    pub(super) fn update_counts(&mut self, memory: &mut Memory, roots: &mut Roots<'_>) {
        std::mem::swap(&mut self.roots, &mut self.old_roots);
        roots.trace(|object| self.keep(memory, object));
        memory.timed(Phase::Count, |memory| {
            memory.for_each_datum(|memory, datum| {
                self.keep(memory, datum);
            });
            self.count_modified(memory);
            self.find_dead(memory);
        });
    }

    /// Uncounts dead objects for about `budget` words, and then has the weak objects' fate decided. Until
    /// that is known they stay whole, as new objects again, since a guardian may save them. Dead objects that
    /// the budget does not reach count as alive for this epoch.
    pub(super) fn process_weak(&mut self, memory: &mut Memory, budget: Words) {
        memory.timed(Phase::Count, |memory| {
            self.forget_counted_new(memory);
            let mut done = Words(0);
            let mut queue = PrefetchQueue::default();
            while let Some((object, first)) = self.next_dead(memory, &mut queue) {
                let header = memory.header(object);
                if done > budget {
                    self.keep(memory, object);
                    continue;
                }
                self.uncount_children(memory, &mut queue, object, first..header.traced_fields());
                STATE.replace(memory, object, NEW);
                self.counted -= header.size();
                self.new.push(memory, object);
                done += Words(1 + header.traced_fields());
            }
        });
        memory.process_weak(WeakScope::All, self);
    }

    /// A new object may be counted and die in one epoch. It is then listed as new again, and must not be twice.
    fn forget_counted_new(&mut self, memory: &mut Memory) {
        let mut listed = std::mem::take(&mut self.new);
        while let Some(object) = listed.pop() {
            if STATE.get(memory.header(object)) == NEW {
                self.new.push(memory, object);
            }
        }
    }

    fn count_modified(&mut self, memory: &mut Memory) {
        while let Some(Slots { first, flags }) = self.modified_slots.pop() {
            let Word(mut logged) = memory.load(flags);
            memory.store(flags, Word(0));
            while logged != 0 {
                let slot = first + Words(logged.trailing_zeros() as usize);
                memory.trace_slots(slot, 1, |memory, child| self.increment(memory, child));
                logged &= logged - 1;
            }
        }
        while let Some(object) = self.modified.pop() {
            STATE.replace(memory, object, COUNTED);
            memory.trace_fields(object, |memory, child| self.increment(memory, child));
        }
    }

    fn free_uncounted(&mut self, memory: &mut Memory, space: &mut NonMoving) {
        space.cells.return_free_cells(memory);
        while let Some(object) = self.new.pop() {
            if STATE.get(memory.header(object)) == NEW {
                space.free(memory, object);
            }
        }
    }

    fn find_dead(&mut self, memory: &mut Memory) {
        while let Some(object) = self.zero_counts.pop() {
            if self.counts.is_zero(memory, object) {
                self.dead.push(memory, object);
            }
        }
        while let Some(object) = self.decrements.pop().or_else(|| self.old_roots.pop()) {
            self.decrement(memory, object);
        }
    }

    /// Frees the new objects that nothing counts, and then dead objects and those that die with them, for
    /// `budget` words. Says whether any may be left.
    pub(super) fn free_dead(
        &mut self,
        memory: &mut Memory,
        space: &mut NonMoving,
        budget: Words,
    ) -> bool {
        memory.timed(Phase::Sweep, |memory| {
            self.free_uncounted(memory, space);
            let mut queue = PrefetchQueue::default();
            let mut left = budget.0;
            while let Some((object, first)) = self.next_dead(memory, &mut queue) {
                let header = memory.header(object);
                let count = (header.traced_fields() - first).min(left);
                self.uncount_children(memory, &mut queue, object, first..first + count);
                if count == left {
                    while let Some((_, child)) = queue.take() {
                        self.decrement(memory, child);
                    }
                    self.dying = Some((object, first + count));
                    return true;
                }
                left -= count + 1;
                self.counted -= header.size();
                space.free(memory, object);
            }
            false
        })
    }

    /// A dead object, and the first of its fields that is still counted. With none, the queue is empty too.
    #[inline(always)]
    fn next_dead(
        &mut self,
        memory: &mut Memory,
        queue: &mut PrefetchQueue,
    ) -> Option<(Ref, usize)> {
        loop {
            if let Some(dead) = self.dying.take().or_else(|| Some((self.dead.pop()?, 0))) {
                return Some(dead);
            }
            let (_, child) = queue.take()?;
            self.decrement(memory, child);
        }
    }

    #[inline(always)]
    fn uncount_children(
        &mut self,
        memory: &mut Memory,
        queue: &mut PrefetchQueue,
        object: Ref,
        fields: Range<usize>,
    ) {
        for index in fields.rev() {
            if let Some((_, child)) = queue.exchange(memory, object.field(index)) {
                self.decrement(memory, child);
            }
        }
    }

    #[inline(always)]
    fn increment(&mut self, memory: &mut Memory, object: Ref) -> Ref {
        let header = memory.header(object);
        if STATE.get(header) == NEW {
            memory.set_header(object, STATE.with(header, LOGGED));
            self.counted += header.size();
            memory.count_marked(object, header.size());
            self.modified.push(memory, object);
        }
        self.counts.increment(memory, object);
        self.increments_made += 1;
        object
    }

    #[inline(always)]
    fn decrement(&mut self, memory: &mut Memory, object: Ref) {
        self.decrements_made += 1;
        if self.counts.decrement(memory, object) {
            self.dead.push(memory, object);
        }
    }

    /// Forgets every log, before a trace makes the counts afresh.
    pub(super) fn clear(&mut self, memory: &mut Memory) {
        while let Some(Slots { flags, .. }) = self.modified_slots.pop() {
            memory.store(flags, Word(0));
        }
        for log in [&mut self.new, &mut self.modified, &mut self.zero_counts, &mut self.dead] {
            log.clear();
        }
        self.dying = None;
        self.decrements.clear();
        self.roots.clear();
        self.counts.clear();
    }

    /// Counts a reference that the trace has followed. The first to an object drops its old count.
    #[inline(always)]
    pub(super) fn recount(&mut self, memory: &mut Memory, object: Ref, is_first: bool) {
        if is_first {
            let header = memory.header(object).with_bits(0);
            memory.set_header(object, STATE.with(header, COUNTED));
        }
        self.counts.increment(memory, object);
    }

    /// Ends that trace.
    pub(super) fn set_counted(&mut self, live: Words) {
        self.counted = live;
    }

    pub(super) fn counters(&self, counters: &mut Counters) {
        let own = [
            ("count_increments", self.increments_made),
            ("count_decrements", self.decrements_made),
            ("barrier_hits", self.barrier_hits),
        ];
        counters.extend(own.map(|(name, count)| (name.to_owned(), count)));
    }
}

impl WeakTracer for Ledger {
    fn survivor(&self, memory: &Memory, object: Ref) -> Option<Ref> {
        (!self.counts.is_zero(memory, object)).then_some(object)
    }

    /// Counts an object for this epoch alone.
    fn keep(&mut self, memory: &mut Memory, object: Ref) -> Ref {
        if self.log_root(memory, object) { self.increment(memory, object) } else { object }
    }

    fn drain(&mut self, memory: &mut Memory) {
        self.count_modified(memory);
    }
}

//! The logs of an epoch, the increments of a pause, and the lazy decrements.

use super::decrements::Decrements;
use super::heap::{COUNT, CountedHeap, is_old};
use crate::{
    Addr, Bytes, Counters, Memory, ObjectSet, ObjectStack, Phase, PrefetchQueue, Ref, Roots, Store,
    Trace, WeakScope, WeakTracer, Words,
};

#[derive(Debug, Default)]
pub(super) struct Logs {
    /// The fields that this epoch has stored to, and what they held before.
    fields: ObjectSet,
    overwritten: Decrements,
    /// What the roots referred to at the last pause. Each object is counted once.
    roots: ObjectSet,
    /// The decrements whose epoch has ended.
    due: Decrements,
    /// Dead objects whose children have not been uncounted, and how far that has got in the first.
    dead: ObjectStack,
    dying: Option<(Ref, usize)>,
    barrier_hits: u64,
}

impl Logs {
    /// Logs a field, and says whether this is the epoch's first store to it.
    pub(super) fn log(&mut self, memory: &mut Memory, store: Store) -> bool {
        let is_first = self.fields.insert(memory, Ref(store.slot));
        self.barrier_hits += u64::from(is_first);
        if is_first
            && let Some(overwritten) = store.old.target()
            && COUNT.get(memory.header(overwritten)) < COUNT.most()
        {
            self.overwritten.push(memory, overwritten);
        }
        is_first
    }

    /// Ends an epoch: makes its increments, and leaves its decrements due. Returns the work that it caused.
    pub(super) fn count(
        &mut self,
        memory: &mut Memory,
        roots: &mut Roots<'_>,
        heap: &mut CountedHeap,
    ) -> Words {
        let traced_before = memory.work().traced();
        let mut logged = Words(0);
        heap.space.stop_allocating();
        while let Some(object) = self.overwritten.pop().or_else(|| self.roots.pop()) {
            self.due.push(memory, object);
        }
        roots.trace(|object| {
            let mut object = memory.header(object).forwarded().unwrap_or(object);
            if !is_old(memory, object) {
                object = heap.increment(memory, object);
                self.roots.insert(memory, object);
            } else if self.roots.insert(memory, object) {
                heap.increment(memory, object);
            }
            object
        });
        memory.timed(Phase::Count, |memory| {
            for object in memory.weakly_held(WeakScope::Recent) {
                let object = heap.increment(memory, object);
                COUNT.replace(memory, object, COUNT.most());
            }
            let mut queue = PrefetchQueue::default();
            while let Some(Ref(slot)) = self.fields.pop() {
                logged += Words(1);
                if let Some(due) = queue.exchange(memory, slot) {
                    count_slot(memory, heap, due);
                }
            }
            while let Some(due) = queue.take() {
                count_slot(memory, heap, due);
            }
            memory.work_mut().slots += logged.0 as u64;
            while let Some(object) = heap.unscanned.pop() {
                let fields = memory.header(object).traced_fields();
                memory.work_mut().slots += fields as u64;
                for slot in (0..fields).rev().map(|index| object.field(index)) {
                    if let Some(child) = memory.load(slot).target() {
                        count_slot(memory, heap, (slot, child));
                    }
                }
            }
        });
        memory.process_weak(WeakScope::Recent, &mut AllSurvive);
        heap.free_new_large(memory);
        (memory.work().traced() - traced_before).words() + logged
    }

    pub(super) fn has_decrements(&self) -> bool {
        !self.due.is_empty() || self.is_freeing()
    }

    /// Whether any object is dead and not yet freed.
    pub(super) fn is_freeing(&self) -> bool {
        self.dying.is_some() || !self.dead.is_empty()
    }

    /// Makes about `budget` decrements, and frees what dies.
    pub(super) fn decrement(&mut self, memory: &mut Memory, heap: &mut CountedHeap, budget: Words) {
        memory.timed(Phase::Count, |memory| {
            let mut left = budget.0;
            while left > 0 {
                if let Some((object, first)) =
                    self.dying.take().or_else(|| Some((self.dead.pop()?, 0)))
                {
                    let fields = memory.header(object).traced_fields();
                    let end = fields.min(first.saturating_add(left));
                    for index in (first..end).rev() {
                        if let Some(child) = memory.load(object.field(index)).target() {
                            self.uncount(memory, heap, child);
                        }
                    }
                    left -= end - first;
                    if end == fields {
                        heap.free(memory, object);
                    } else {
                        self.dying = Some((object, end));
                    }
                } else if let Some(object) = self.due.pop() {
                    self.uncount(memory, heap, object);
                } else {
                    return;
                }
                left = left.saturating_sub(1);
            }
        })
    }

    #[inline(always)]
    fn uncount(&mut self, memory: &mut Memory, heap: &mut CountedHeap, object: Ref) {
        if heap.decrement(memory, object) {
            self.dead.push(memory, object);
        }
    }

    /// Forgets the decrements of objects that a trace is about to free whatever their counts.
    pub(super) fn drop_unmarked(&mut self, memory: &mut Memory, heap: &CountedHeap) {
        self.revise_due(memory, |memory, object| heap.survivor(memory, object));
    }

    /// Only in a pause, when nothing is logged as overwritten.
    fn revise_due(&mut self, memory: &mut Memory, revised: impl Fn(&Memory, Ref) -> Option<Ref>) {
        std::mem::swap(&mut self.due, &mut self.overwritten);
        while let Some(object) = self.overwritten.pop() {
            if let Some(object) = revised(memory, object) {
                self.due.push(memory, object);
            }
        }
    }

    /// Updates the logs after an evacuation.
    pub(super) fn follow_copies(&mut self, memory: &mut Memory) {
        let moved =
            |memory: &Memory, object: Ref| memory.header(object).forwarded().unwrap_or(object);
        self.revise_due(memory, |memory, object| Some(moved(memory, object)));
        let roots: Vec<_> = std::iter::from_fn(|| self.roots.pop()).collect();
        memory.note_scratch(Bytes(size_of_val(&roots[..]) as u64));
        for object in roots {
            self.roots.insert(memory, moved(memory, object));
        }
    }

    pub(super) fn counters(&self, counters: &mut Counters) {
        counters.insert("barrier_hits".to_owned(), self.barrier_hits);
    }
}

#[inline(always)]
fn count_slot(memory: &mut Memory, heap: &mut CountedHeap, (slot, child): (Addr, Ref)) {
    let moved = heap.increment(memory, child);
    if moved != child {
        memory.store(slot, memory.load(slot).retarget(moved));
    }
    heap.remember(memory, slot, moved);
}

/// A pass that only follows the objects that have moved.
pub(super) struct AllSurvive;

impl WeakTracer for AllSurvive {
    fn survivor(&self, memory: &Memory, object: Ref) -> Option<Ref> {
        memory.header(object).forwarded().or(Some(object))
    }

    fn keep(&mut self, _: &mut Memory, object: Ref) -> Ref {
        object
    }

    fn drain(&mut self, _: &mut Memory) {}
}

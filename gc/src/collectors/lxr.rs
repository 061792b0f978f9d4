//! LXR: reference counts over Immix lines, in short pauses.
//!
//! The barrier logs each field of an old object once in an *epoch*. A pause counts what the roots and the logged
//! fields now refer to. A new object that gets its first count survives, and is copied if its block holds only
//! new ones. The rest are never looked at. What the fields held before is uncounted *lazily*, in increments.
//!
//! Counts that have stuck, and cycles, are left to a snapshot trace, for which the same log shades what was
//! overwritten. The trace remembers the slots that refer to sparse blocks, and its last pause evacuates those.
//!
//! Departures from the paper: increments are on the program's thread. A count is four bits of the header, not
//! two in a table. Decrements wait while a trace marks. Epochs aim at a goal in work, and a trace starts when old
//! objects have taken half of the room. As in MMTk, only a trace clears weak references.
//!
//! Invariant: after a pause an old object's count is no less than its references from roots and old objects.
//!
//! W. Zhao, S. Blackburn and K. McKinley, "Low-latency, high-throughput garbage collection", PLDI 2022.

mod counting;
mod decrements;
mod heap;
mod tracing;

use super::pacer::{self, Pacer, QUANTUM_OPTION, RATE_OPTION};
use super::triggers::{GOAL_OPTION, OldGrowth, PauseGoal};
use crate::options::{OptionSpec, Options};
use crate::spaces::{BLOCK_OPTION, EVACUATE_OPTION, LargeSpace, LineSpace};
use crate::{
    Cause, Collection, CollectionKind, Collector, Counters, Goal, Grey, Memory, Phase, Plan, Ref,
    Reserve, Roots, Store, WeakScope, Words,
};
use counting::Logs;
use heap::{CountedHeap, Stage};

/// A trace's last pause evacuates at most this many times the goal, since it does so only once in a cycle.
const EVACUATION_GOALS: usize = 2;
/// A block's words over the work of sweeping it, which reads only its bitmaps.
const SWEEP_SHARE: usize = 16;

/// The `lxr` collector.
#[derive(Debug)]
pub struct Lxr {
    heap: CountedHeap,
    logs: Logs,
    grey: Grey,
    pacer: Pacer,
    goal: PauseGoal,
    growth: OldGrowth,
    headroom: Reserve,
    /// What this epoch may allocate, and what it has.
    epoch: Words,
    allocated: Words,
    cycles: u64,
}

impl Plan for Lxr {
    const NAME: &'static str = "lxr";
    const SUMMARY: &'static str =
        "reference-counted Immix; short pauses, with a snapshot trace for cycles";
    const OPTIONS: &'static [OptionSpec] =
        &[BLOCK_OPTION, EVACUATE_OPTION, GOAL_OPTION, QUANTUM_OPTION, RATE_OPTION];

    fn new(memory: &mut Memory, options: &Options) -> Lxr {
        memory.enable_weak();
        let mut collector = Lxr {
            heap: CountedHeap::new(memory, options),
            logs: Logs::default(),
            grey: Grey::default(),
            pacer: Pacer::new(options),
            goal: PauseGoal::new(options),
            growth: OldGrowth::default(),
            headroom: Reserve::default(),
            epoch: Words(0),
            allocated: Words(0),
            cycles: 0,
        };
        collector.start_epoch(memory, Words(0));
        collector
    }
}

impl Collector for Lxr {
    #[inline(always)]
    fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        if (self.allocated >= self.epoch || !self.pacer.allows(size)) && !memory.in_scope() {
            return None;
        }
        let object = self.heap.allocate(memory, size)?;
        self.allocated += size;
        self.pacer.spend(size);
        Some(object)
    }

    #[inline(always)]
    fn write_barrier(&mut self, memory: &mut Memory, store: Store) {
        if heap::is_old(memory, store.owner)
            && (store.old.target().is_some() || store.new.target().is_some())
        {
            self.log(memory, store);
        }
    }

    fn weak_barrier(&mut self, memory: &mut Memory, target: Ref) -> Option<Ref> {
        self.heap.shade(memory, &mut self.grey, target);
        Some(target)
    }

    fn collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, goal: Goal) -> Collection {
        let coming = memory.refused().unwrap_or_default();
        let was_asked = memory.cause().was_asked();
        let mut kind = CollectionKind::Increment;
        if goal == Goal::Step && self.has_lazy_work() && (was_asked || !self.pacer.allows(coming)) {
            let room = self.goal.allocation_for(memory.available() / 2).max(memory.available() / 2);
            let budget = self.pacer.plan(room, pacer::Stage::Marking, self.heap.used(), coming);
            let needs_pause = self.work_lazily(memory, budget)
                || self.allocated >= self.epoch
                || !self.has_room(memory)
                || was_asked
                || memory.cause() == Cause::NativeRetry;
            if !needs_pause {
                if !self.has_lazy_work() {
                    self.pacer.rest();
                }
                return Collection::new(kind, self.heap.used() + self.allocated);
            }
        }

        self.headroom.give_up(memory);
        let work = self.logs.count(memory, roots, &mut self.heap);
        self.goal.note(self.allocated, work);
        if goal == Goal::Full {
            self.collect_all(memory, roots);
            kind = CollectionKind::Full;
        } else {
            kind = self.advance_cycle(memory, roots);
        }
        if kind.covers_heap() {
            self.growth.restart(self.heap.taken());
        }
        self.start_epoch(memory, roots.size());
        Collection::new(kind, self.heap.used())
    }

    fn leave_scope(&mut self, _: &mut Memory) -> bool {
        self.allocated >= self.epoch || !self.pacer.allows(Words(0))
    }

    fn space_of(&self, _: Ref, size: Words) -> &'static str {
        if self.heap.is_large(size) { LargeSpace::NAME } else { LineSpace::NAME }
    }

    fn counters(&self, counters: &mut Counters) {
        self.heap.space.counters(counters);
        self.logs.counters(counters);
        counters.insert("cycles".to_owned(), self.cycles);
    }
}

impl Lxr {
    #[inline(never)]
    fn log(&mut self, memory: &mut Memory, store: Store) {
        if self.logs.log(memory, store)
            && let Some(overwritten) = store.old.target()
        {
            self.heap.shade(memory, &mut self.grey, overwritten);
        }
    }

    fn has_lazy_work(&self) -> bool {
        self.heap.stage != Stage::Counting || self.logs.has_decrements()
    }

    /// Does about `budget` words of what is done between pauses, and says whether a pause must follow.
    fn work_lazily(&mut self, memory: &mut Memory, budget: Words) -> bool {
        if self.heap.stage == Stage::Marking {
            self.grey.drain_up_to(memory, &mut self.heap, budget);
            return self.grey.is_empty();
        }
        let mut left = budget;
        let block = self.heap.space.lines().block_size() / SWEEP_SHARE;
        while self.heap.stage == Stage::Sweeping && left > Words(0) {
            if !memory.timed(Phase::Sweep, |memory| self.heap.space.sweep_one(memory)) {
                self.heap.stage = Stage::Swept;
                return true;
            }
            left = left.saturating_sub(block);
        }
        self.logs.decrement(memory, &mut self.heap, left);
        false
    }

    /// Ends a pause in which the counts have been brought up to date.
    fn advance_cycle(&mut self, memory: &mut Memory, roots: &mut Roots<'_>) -> CollectionKind {
        self.heap.space.publish(memory);
        // With no room, nothing can be left for later.
        let is_starved = !self.has_room(memory);
        if self.heap.stage == Stage::Marking && (is_starved || self.grey.is_empty()) {
            self.finish_marking(memory, roots);
        }
        if is_starved {
            self.finish_lazy_work(memory);
        }
        if self.heap.stage == Stage::Swept {
            self.heap.stage = Stage::Counting;
            self.cycles += 1;
            return CollectionKind::Cycle;
        }
        let is_due = self.growth.is_due(memory, self.heap.taken()) || memory.cause().was_asked();
        if self.heap.stage == Stage::Counting && is_due && !self.logs.is_freeing() {
            let most = (self.goal.goal * EVACUATION_GOALS).min(memory.available() / 2);
            self.start_marking(memory, roots, most);
        }
        CollectionKind::Minor
    }

    fn start_marking(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, most_evacuated: Words) {
        self.heap.start_marking(memory, most_evacuated);
        self.grey.trace_roots(memory, roots, &mut self.heap);
        self.pacer.start_cycle(Words(0));
    }

    fn finish_marking(&mut self, memory: &mut Memory, roots: &mut Roots<'_>) {
        self.grey.drain(memory, &mut self.heap);
        self.grey.process_weak(memory, &mut self.heap, WeakScope::All);
        self.logs.drop_unmarked(memory, &self.heap);
        if self.heap.space.has_candidates() {
            self.heap.evacuate(memory, roots);
            self.logs.follow_copies(memory);
        }
        self.heap.start_sweeping(memory);
        self.pacer.end_marking(memory, self.heap.used());
    }

    fn finish_lazy_work(&mut self, memory: &mut Memory) {
        while self.heap.stage == Stage::Sweeping || self.logs.has_decrements() {
            self.work_lazily(memory, Words(usize::MAX));
        }
        self.heap.space.publish(memory);
    }

    /// Traces at once, and again for as long as the waiting allocation needs it and evacuation frees blocks.
    fn collect_all(&mut self, memory: &mut Memory, roots: &mut Roots<'_>) {
        if self.heap.stage == Stage::Marking {
            self.grey.clear();
            self.heap.drop_marking(memory);
        }
        self.finish_lazy_work(memory);
        for round in 0.. {
            let blocks_before = self.heap.space.blocks();
            self.start_marking(memory, roots, memory.limit());
            self.finish_marking(memory, roots);
            self.finish_lazy_work(memory);
            let has_gained = round == 0 || self.heap.space.blocks() < blocks_before;
            if memory.can_grow() || memory.refused().is_none() || !has_gained {
                break;
            }
        }
        self.heap.stage = Stage::Counting;
    }

    /// Whether the allocation that is waiting will find room.
    fn has_room(&self, memory: &Memory) -> bool {
        let lines = self.heap.space.lines();
        let size = memory.refused().unwrap_or_default();
        let held_back = lines.least_headroom(memory).saturating_sub(self.headroom.size());
        memory.available() >= held_back + lines.block_size() + size * 2
            || !lines.is_large(size) && lines.has_hole_for(memory, size)
    }

    /// Every pause scans all the roots, so they lengthen the epoch.
    fn start_epoch(&mut self, memory: &mut Memory, roots: Words) {
        let lines = self.heap.space.lines();
        self.headroom.set_up_to(memory, lines.least_headroom(memory));
        let half_of_room = memory.limit().saturating_sub(self.heap.taken()) / 2;
        let wanted = self.goal.allocation_for(self.goal.goal).min(half_of_room);
        self.epoch = wanted.max(roots * 2).max(lines.block_size());
        self.allocated = Words(0);
        if !self.has_lazy_work() {
            self.pacer.rest();
        } else if self.heap.stage != Stage::Marking {
            self.pacer.start_cycle(Words(0));
        }
    }
}

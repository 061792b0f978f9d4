//! Incremental mark and sweep, with a snapshot barrier.
//!
//! A cycle shades the roots, marks and sweeps, each a quantum at a time. A [`Pacer`] spreads that work over
//! the program's allocation, so that it ends before memory does. If memory runs out all the same, the cycle
//! is *rushed*: finished at once.
//!
//! The stack is scanned a few frames at a time, and a frame again if it has run since. The moment at which
//! no frame is left is the *snapshot*. Until then nothing is black, so no barrier is needed.
//!
//! Invariant: all that was reachable at the snapshot will be marked. From then on the barrier shades
//! whatever a store overwrites, and new objects are black, so the roots need no second look. It also shades what
//! the program gets from a weak object, which the snapshot may not hold.
//!
//! T. Yuasa, "Real-time garbage collection on general-purpose machines", J. Systems and Software
//! 11(3), 1990.

use super::pacer::{Pacer, QUANTUM_OPTION, RATE_OPTION, Stage};
use crate::options::{OptionSpec, Options};
use crate::spaces::{AfterSweep, BLOCK_OPTION, NonMoving};
use crate::{
    BulkStore, Cause, Collection, CollectionKind, Collector, Counters, Goal, Grey, Memory, Plan,
    Ref, Roots, Store, Trace, WeakScope, Words,
};

/// The footprint over what blocks lose to headers and rounding, roughly.
const BLOCK_OVERHEAD: usize = 16;

/// The `incremental` collector.
#[derive(Debug)]
pub struct Incremental {
    space: NonMoving,
    grey: Grey,
    stage: Stage,
    pacer: Pacer,
    /// The size of all objects, but for those that the last marking found dead.
    occupied: Words,
    occupied_at_snapshot: Words,
    tally: Tally,
}

#[derive(Debug, Default)]
struct Tally {
    cycles: u64,
    cycles_rushed: u64,
    barrier_hits: u64,
    largest_increment: Words,
    allocated_black: Words,
}

impl Plan for Incremental {
    const NAME: &'static str = "incremental";
    const SUMMARY: &'static str =
        "mark-sweep in steps; tri-colour marking, with a snapshot barrier";
    const OPTIONS: &'static [OptionSpec] = &[BLOCK_OPTION, QUANTUM_OPTION, RATE_OPTION];

    fn new(memory: &mut Memory, options: &Options) -> Incremental {
        memory.enable_weak();
        Incremental {
            space: NonMoving::new(memory, options),
            grey: Grey::default(),
            stage: Stage::Waiting,
            pacer: Pacer::new(options),
            occupied: Words(0),
            occupied_at_snapshot: Words(0),
            tally: Tally::default(),
        }
    }
}

impl Collector for Incremental {
    #[inline(always)]
    fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        if !self.pacer.allows(size) && self.is_increment_due(memory, size) && !memory.in_scope() {
            return None;
        }
        let object = self.space.allocate(memory, size, Words(0))?;
        self.pacer.spend(size);
        self.occupied += size;
        if self.stage == Stage::Marking {
            self.space.set_mark(memory, object, size);
            self.tally.allocated_black += size;
        }
        Some(object)
    }

    #[inline(always)]
    fn write_barrier(&mut self, memory: &mut Memory, store: Store) {
        if self.stage == Stage::Marking
            && let Some(overwritten) = store.old.target()
        {
            self.keep(memory, overwritten);
        }
    }

    fn bulk_barrier(&mut self, memory: &mut Memory, bulk: BulkStore) {
        if self.stage == Stage::Marking {
            bulk.as_single_stores(self, memory);
        }
    }

    fn weak_barrier(&mut self, memory: &mut Memory, target: Ref) -> Option<Ref> {
        if memory.is_clearing_weak() {
            return self.space.survivor(memory, target);
        }
        if self.stage == Stage::Marking {
            self.keep(memory, target);
        }
        Some(target)
    }

    fn collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, goal: Goal) -> Collection {
        let coming = memory.refused().unwrap_or_default();
        let is_starved = memory.refused().is_some()
            && (goal == Goal::Full
                || memory.cause() == Cause::NativeRetry
                || self.pacer.allows(coming));
        if is_starved && self.stage != Stage::Waiting {
            self.tally.cycles_rushed += 1;
        }
        if goal == Goal::Full || is_starved && self.stage == Stage::Waiting {
            return self.collect_all(memory, roots);
        }

        if self.stage == Stage::Waiting {
            roots.unsettle();
            self.pacer.start_cycle(roots.size_bound());
            self.stage = Stage::Roots;
        }
        if is_starved {
            while self.stage != Stage::Waiting {
                self.advance(memory, roots, Words(usize::MAX));
            }
        } else {
            let budget = self.pacer.plan(self.room(memory), self.stage, self.occupied, coming);
            let work = self.advance(memory, roots, budget);
            self.tally.largest_increment = self.tally.largest_increment.max(work);
        }
        let kind = if self.stage == Stage::Waiting {
            CollectionKind::Cycle
        } else {
            CollectionKind::Increment
        };
        Collection::new(kind, self.occupied)
    }

    fn leave_scope(&mut self, memory: &mut Memory) -> bool {
        !self.pacer.allows(Words(0)) && self.is_increment_due(memory, Words(0))
    }

    fn space_of(&self, _: Ref, size: Words) -> &'static str {
        self.space.name_for(size)
    }

    fn counters(&self, counters: &mut Counters) {
        self.space.counters(counters);
        let own = [
            ("cycles", self.tally.cycles),
            ("cycles_rushed", self.tally.cycles_rushed),
            ("barrier_hits", self.tally.barrier_hits),
            ("largest_increment_bytes", self.tally.largest_increment.bytes().0),
            ("bytes_allocated_black", self.tally.allocated_black.bytes().0),
        ];
        counters.extend(own.map(|(name, count)| (name.to_owned(), count)));
    }
}

impl Incremental {
    /// What can be allocated. Free cells count for half, because they may be of the wrong sizes.
    fn room(&self, memory: &Memory) -> Words {
        let footprint = memory.footprint();
        memory.available()
            + footprint.saturating_sub(self.occupied + footprint / BLOCK_OVERHEAD) / 2
    }

    /// The pacer's allowance does not cover an object of this size.
    #[cold]
    fn is_increment_due(&mut self, memory: &Memory, size: Words) -> bool {
        self.stage != Stage::Waiting
            || !self.pacer.wait_longer(self.room(memory), self.occupied, size)
    }

    #[cold]
    fn keep(&mut self, memory: &mut Memory, overwritten: Ref) {
        self.tally.barrier_hits += u64::from(self.space.shade(memory, &mut self.grey, overwritten));
    }

    /// Does about `budget` words of the current stage, and returns how many.
    fn advance(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, budget: Words) -> Words {
        let mut work = Words(0);
        match self.stage {
            Stage::Waiting => {}
            Stage::Roots => {
                work = self.grey.trace_some_roots(memory, roots, &mut self.space, budget);
                if !roots.has_unsettled() {
                    self.occupied_at_snapshot = self.occupied;
                    self.stage = Stage::Marking;
                }
            }
            Stage::Marking => {
                let (traced, has_ended) = self.grey.advance(memory, &mut self.space, budget);
                work = traced;
                if has_ended {
                    let black = self.occupied - self.occupied_at_snapshot;
                    self.occupied = self.space.start_sweeping(AfterSweep::ClearMarks);
                    self.pacer.end_marking(memory, self.occupied - black);
                    self.stage = Stage::Sweeping;
                }
            }
            Stage::Sweeping => {
                while work == Words(0) || work + self.space.cells.block_size() <= budget {
                    let Some(swept) = self.space.sweep_one(memory) else {
                        self.tally.cycles += 1;
                        self.end_cycle();
                        break;
                    };
                    work += swept;
                }
            }
        }
        work
    }

    fn end_cycle(&mut self) {
        self.stage = Stage::Waiting;
        self.pacer.end_cycle();
    }

    /// Drops any cycle that is under way, because its snapshot keeps what has died since.
    fn collect_all(&mut self, memory: &mut Memory, roots: &mut Roots<'_>) -> Collection {
        self.grey.clear();
        self.space.clear_marks(memory);
        self.grey.trace_roots(memory, roots, &mut self.space);
        self.grey.drain(memory, &mut self.space);
        self.grey.process_weak(memory, &mut self.space, WeakScope::All);
        self.occupied = self.space.release(memory, AfterSweep::ClearMarks);
        while self.space.sweep_one(memory).is_some() {}
        self.pacer.end_marking(memory, self.occupied);
        self.end_cycle();
        Collection::full(self.occupied)
    }
}

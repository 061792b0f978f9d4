//! Stopping the program: one collection, timed, counted and reported.

use std::time::Instant;

use cpu_time::ThreadTime;

use super::{Heap, OutOfMemory, OutOfMemoryReason};

use crate::{
    Bytes, Cause, Collection, CollectionKind, Collector, Goal, Phase, PhaseTimes, RootSet, Roots,
    Words,
};

/// One interval in which the program was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pause {
    /// When it began, from the start of the run.
    pub start_ns: u64,
    /// How long it took.
    pub duration_ns: u64,
    /// How much was collected.
    pub kind: CollectionKind,
    /// Why.
    pub cause: Cause,
    /// The size of all objects, live or dead, when it began.
    pub bytes_before: Bytes,
    /// The size of all objects when it ended.
    pub bytes_after: Bytes,
    /// The heap's limit when it ended.
    pub limit_bytes: Bytes,
    /// The size of the objects that were moved.
    pub bytes_copied: Bytes,
    /// The size of the objects that were found live and left in place.
    pub bytes_marked: Bytes,
    /// How many root slots were looked at.
    pub roots_scanned: u64,
    /// For how much of its length it had the processors that it wanted.
    pub cpu_ns: u64,
    /// Where its time went, as far as is known.
    pub phases: PhaseTimes,
}

/// Hears of each pause just after it ends.
pub type PauseListener = Box<dyn FnMut(&Pause)>;

pub(super) struct PauseLog {
    epoch: Instant,
    cpu_epoch: ThreadTime,
    phases: PhaseTimes,
    listener: Option<PauseListener>,
    /// What the last collection left, and the allocation total at that moment.
    occupied: Words,
    allocated: Words,
    /// Objects made by attempts that were abandoned since then.
    pub(super) abandoned: Words,
    pub(super) collections: u64,
    pub(super) minor_collections: u64,
    pub(super) full_collections: u64,
    pub(super) roots_scanned: u64,
    pub(super) minor_slots: u64,
    pub(super) increments: u64,
    fell_short: bool,
}

impl PauseLog {
    pub(super) fn new() -> PauseLog {
        PauseLog {
            epoch: Instant::now(),
            cpu_epoch: ThreadTime::now(),
            phases: PhaseTimes::default(),
            listener: None,
            occupied: Words(0),
            allocated: Words(0),
            abandoned: Words(0),
            collections: 0,
            minor_collections: 0,
            full_collections: 0,
            roots_scanned: 0,
            minor_slots: 0,
            increments: 0,
            fell_short: false,
        }
    }
}

impl<C: Collector + ?Sized> Heap<C> {
    /// Starts the run's clock, and sends every later pause to `listener`.
    pub fn start_clock(&mut self, listener: PauseListener) {
        self.log.listener = Some(listener);
        self.log.cpu_epoch = ThreadTime::now();
        self.log.epoch = Instant::now();
    }

    /// The time on the run's clock.
    pub fn elapsed_ns(&self) -> u64 {
        self.log.epoch.elapsed().as_nanos() as u64
    }

    /// The part of that time for which the run has had a processor, or has waited for threads that had.
    pub fn cpu_ns(&self) -> u64 {
        (self.log.cpu_epoch.elapsed() + self.memory.thread_use.waited).as_nanos() as u64
    }

    /// The time of the collector's work between pauses, such as lazy sweeping.
    pub fn outside_pauses_ns(&self) -> u64 {
        self.memory.clock.times.total() - self.log.phases.total()
    }

    /// Where the time of all pauses went, as far as is known.
    pub fn phase_times(&self) -> PhaseTimes {
        self.log.phases
    }

    /// The size of all objects in the heap, live or dead.
    pub fn occupied(&self) -> Words {
        self.log.occupied + (self.allocation.size - self.log.allocated) + self.log.abandoned
    }

    /// The size of the objects that remained after the last collection, by the collector's account.
    pub fn left_by_last_collection(&self) -> Words {
        self.log.occupied
    }

    /// Whether a collection has run out of room itself, after which the program cannot go on.
    pub fn is_ruined(&self) -> bool {
        self.log.fell_short
    }

    /// Collects. After a full collection, a heap that resizes itself gets at least `headroom`.
    pub(super) fn pause(
        &mut self,
        roots: &mut dyn RootSet,
        goal: Goal,
        cause: Cause,
        refused: Option<Words>,
        headroom: Words,
    ) -> Result<Collection, OutOfMemory> {
        let before = self.occupied();
        self.sizer.note_occupied(before);
        let work_before = self.memory.work();
        self.memory.occasion.cause = cause;
        self.memory.occasion.refused = refused;
        self.memory.occasion.allocated = self.allocation.size;
        self.memory.occasion.has_sliced = self.allocation.slices > 0;
        let mut roots = Roots::new(roots);
        let times_before = self.memory.clock.times;
        let cpu_before = self.cpu_ns();
        let start_ns = self.elapsed_ns();
        let collection = self.collector.collect(&mut self.memory, &mut roots, goal);
        if collection.shortfall == Words(0) {
            self.deliver_saved();
        }
        let traced = (self.memory.work().traced() - work_before.traced()).words();
        let slots = self.memory.work().slots - work_before.slots;
        self.sizer.integrate(self.memory.limit(), roots.instructions());
        let resizes = std::mem::take(&mut self.memory.occasion.asks_for_limit)
            || collection.kind.covers_heap();
        // A minor collection says nothing of what it costs to judge the whole heap.
        if resizes || collection.kind != CollectionKind::Minor {
            self.sizer.note(traced, slots, &roots);
        }
        let extends = std::mem::take(&mut self.memory.occasion.asks_for_room);
        if resizes {
            self.resize(collection, roots.instructions(), headroom);
        } else if extends {
            self.extend_limit(headroom);
        }
        if collection.kind != CollectionKind::Nothing {
            self.give_back_if_due(collection.kind);
        }
        let duration_ns = self.elapsed_ns() - start_ns;
        let cpu_ns = duration_ns.min(self.cpu_ns() - cpu_before);
        // A root's object may be copied to a hole that takes time to find, which then counts twice.
        let untimed_ns =
            duration_ns.saturating_sub((self.memory.clock.times - times_before).total());
        self.memory.clock.times.add(Phase::Roots, untimed_ns.min(roots.time.as_nanos() as u64));
        let phases = self.memory.clock.times - times_before;

        match collection.kind {
            CollectionKind::Nothing => return Ok(collection),
            CollectionKind::Minor => {
                self.log.minor_collections += 1;
                self.log.minor_slots += slots;
            }
            CollectionKind::Increment | CollectionKind::Cycle => self.log.increments += 1,
            CollectionKind::Full => self.log.full_collections += 1,
        }
        self.log.roots_scanned += roots.scanned();
        let log = &mut self.log;
        log.collections += 1;
        log.phases += phases;
        log.occupied = collection.occupied;
        log.allocated = self.allocation.size;
        log.abandoned = Words(0);
        if let Some(listener) = &mut log.listener {
            let work = self.memory.work();
            listener(&Pause {
                start_ns,
                duration_ns,
                cpu_ns,
                phases,
                kind: collection.kind,
                cause: self.memory.cause(),
                bytes_before: before.bytes(),
                bytes_after: collection.occupied.bytes(),
                limit_bytes: self.memory.limit().bytes(),
                bytes_copied: work.copied - work_before.copied,
                bytes_marked: work.marked - work_before.marked,
                roots_scanned: roots.scanned(),
            });
        }
        match collection.shortfall {
            Words(0) => Ok(collection),
            lacking => {
                self.log.fell_short = true;
                Err(OutOfMemory { requested: lacking.bytes(), reason: OutOfMemoryReason::NoRoom })
            }
        }
    }
}

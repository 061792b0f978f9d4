//! Garbage-first: the heap is regions, and a pause empties those that give most room for its work.
//!
//! Every pause evacuates the young regions, whose number is chosen to meet a goal. When the old ones have
//! grown, a young pause also takes a snapshot, which increments then mark. The *remark* pause frees the regions
//! in which nothing is marked and ranks the sparse ones. More increments build remembered sets for those, and
//! each *mixed* pause then evacuates the emptiest with the young. Humongous objects never move. If the heap
//! fills all the same, a full collection slides everything together.
//!
//! Departures from HotSpot's: the goal is in work, and marking is done on the program's thread. Remembered
//! sets hold slots, not cards, and are refined in pauses. Survivors are promoted by their second pause, and by
//! one that starts or ends marking. A reserve covers the young regions, so evacuation cannot fail. An object
//! is humongous from a quarter of a region, and is not rounded up to whole ones. Only its first pause can
//! reclaim it eagerly.
//!
//! Invariant: a slot that refers to a region whose turn comes before its own is remembered, once the sets are
//! built.
//!
//! D. Detlefs, C. Flood, S. Heller and T. Printezis, "Garbage-first garbage collection", ISMM 2004. Building
//! remembered sets only after marking is from JDK 11.

mod compaction;
mod eager;
mod evacuation;
mod marking;
mod remembered;
mod spaces;

use super::pacer::{self, Pacer, QUANTUM_OPTION, RATE_OPTION};
use super::triggers::{GOAL_OPTION, OldGrowth, PauseGoal};
use crate::options::{OptionSpec, Options};
use crate::spaces::{BLOCK_OPTION, LargeSpace, Turn};
use crate::{
    Cause, Collection, CollectionKind, Collector, Counters, Goal, Grey, Memory, Plan, Ref, Roots,
    Store, WeakScope, Words,
};
use evacuation::Evacuation;
use remembered::Remembered;
use spaces::{EDEN, SURVIVOR, Spaces};

/// In a mixed pause the young regions get one part in this many of the goal, so that the old shrink faster
/// than promotion adds to them.
const YOUNG_SHARE: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    YoungOnly,
    Marking,
    Remembering,
    Mixed,
}

/// The `g1` collector.
#[derive(Debug)]
pub struct G1 {
    spaces: Spaces,
    remembered: Remembered,
    /// The grey objects of marking and of evacuation.
    marked: Grey,
    copied: Grey,
    stage: Stage,
    pacer: Pacer,
    goal: PauseGoal,
    growth: OldGrowth,
    /// Whether the newest object is humongous.
    is_born_old: bool,
    tally: Tally,
}

#[derive(Debug, Default)]
struct Tally {
    cycles: u64,
    mixed_collections: u64,
    regions_evacuated: u64,
    barrier_hits: u64,
}

impl Plan for G1 {
    const NAME: &'static str = "g1";
    const SUMMARY: &'static str =
        "evacuates emptiest regions; garbage-first, with young and mixed pauses within a goal";
    const OPTIONS: &'static [OptionSpec] =
        &[BLOCK_OPTION, GOAL_OPTION, QUANTUM_OPTION, RATE_OPTION];

    fn new(memory: &mut Memory, options: &Options) -> G1 {
        memory.enable_weak();
        let mut collector = G1 {
            spaces: Spaces::new(memory, options),
            remembered: Remembered::default(),
            marked: Grey::default(),
            copied: Grey::default(),
            stage: Stage::YoungOnly,
            pacer: Pacer::new(options),
            goal: PauseGoal::new(options),
            growth: OldGrowth::default(),
            is_born_old: false,
            tally: Tally::default(),
        };
        collector.pacer.rest();
        collector.size_eden(memory);
        collector
    }
}

impl Collector for G1 {
    #[inline(always)]
    fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        if !self.pacer.allows(size) && !memory.in_scope() {
            return None;
        }
        let small = self.spaces.eden.allocate(size).map(Ref);
        let object = small.or_else(|| self.allocate_slowly(memory, size))?;
        self.pacer.spend(size);
        Some(object)
    }

    #[inline(always)]
    fn initialised(&mut self, memory: &mut Memory, object: Ref) {
        if self.is_born_old {
            self.is_born_old = false;
            if memory.header(object).traced_fields() == 0 {
                self.spaces.fresh.add(memory, object);
            }
            self.remembered.record_fields(memory, &self.spaces, object);
        }
    }

    #[inline(always)]
    fn write_barrier(&mut self, memory: &mut Memory, store: Store) {
        if self.stage == Stage::Marking
            && let Some(overwritten) = store.old.target()
        {
            self.keep(memory, overwritten);
        }
        if let Some(target) = store.new.target()
            && remembered::is_needed(memory, &self.spaces, store.slot, target)
        {
            self.tally.barrier_hits += 1;
            self.remembered.dirty(memory, store.slot);
        }
    }

    fn weak_barrier(&mut self, memory: &mut Memory, target: Ref) -> Option<Ref> {
        if self.stage == Stage::Marking {
            self.keep(memory, target);
        }
        Some(target)
    }

    fn collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, goal: Goal) -> Collection {
        let kind = if goal == Goal::Full {
            self.collect_all(memory, roots)
        } else {
            self.step(memory, roots)
        };
        if kind.covers_heap() {
            self.growth.restart(self.spaces.old_footprint());
        }
        self.size_eden(memory);
        self.remembered.meter_entries(memory);
        // A heap that may grow does so, and is spared the last resort.
        if memory.can_grow() && !self.spaces.has_room(memory) {
            memory.ask_for_room();
        }
        Collection::new(kind, self.spaces.occupied())
    }

    fn leave_scope(&mut self, _: &mut Memory) -> bool {
        !self.pacer.allows(Words(0)) || self.spaces.is_eden_overdrawn()
    }

    fn space_of(&self, object: Ref, size: Words) -> &'static str {
        match self.spaces.regions.turn(object.0) {
            _ if self.spaces.regions.is_large(size) => LargeSpace::NAME,
            EDEN => "eden",
            SURVIVOR => "survivors",
            Turn::NEVER => "old regions",
            _ => "old regions, to be evacuated",
        }
    }

    fn counters(&self, counters: &mut Counters) {
        let own = [
            ("block_bytes", self.spaces.regions.size().bytes().0),
            ("cycles", self.tally.cycles),
            ("mixed_collections", self.tally.mixed_collections),
            ("blocks_evacuated", self.tally.regions_evacuated),
            ("barrier_hits", self.tally.barrier_hits),
        ];
        counters.extend(own.map(|(name, count)| (name.to_owned(), count)));
    }
}

impl G1 {
    #[inline(never)]
    fn allocate_slowly(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        let is_humongous = self.spaces.regions.is_large(size);
        if is_humongous && !memory.in_scope() && self.is_pause_due_for_humongous(memory) {
            return None;
        }
        let object = self.spaces.allocate(memory, size)?;
        self.is_born_old = is_humongous;
        if self.is_born_old && self.stage == Stage::Marking {
            self.spaces.large.set_mark(memory, object);
        }
        Some(object)
    }

    /// Humongous objects cost a pause no work, so the goal alone would let them fill the heap before a cycle had
    /// started or ended. As in HotSpot, allocating one can start marking.
    fn is_pause_due_for_humongous(&mut self, memory: &Memory) -> bool {
        match self.stage {
            Stage::YoungOnly => self.growth.is_due(memory, self.spaces.old_footprint()),
            Stage::Marking | Stage::Remembering => false,
            Stage::Mixed => self.spaces.new_large >= self.goal.goal / YOUNG_SHARE,
        }
    }

    #[inline(never)]
    fn keep(&mut self, memory: &mut Memory, object: Ref) {
        self.tally.barrier_hits += u64::from(self.spaces.shade(memory, &mut self.marked, object));
    }

    /// An increment if one is due, and an evacuation unless that was all that the program stopped for.
    fn step(&mut self, memory: &mut Memory, roots: &mut Roots<'_>) -> CollectionKind {
        let coming = memory.refused().unwrap_or_default();
        let was_asked = memory.cause().was_asked();
        let is_in_background = matches!(self.stage, Stage::Marking | Stage::Remembering);
        if is_in_background && (was_asked || !self.pacer.allows(coming)) {
            if self.increment(memory, coming) {
                return self.remark(memory, roots);
            }
            let has_room = self.spaces.has_room(memory) && !self.spaces.is_eden_overdrawn();
            if has_room && !was_asked && memory.cause() != Cause::NativeRetry {
                return CollectionKind::Increment;
            }
        }

        let taken = self.spaces.old_footprint();
        if self.stage == Stage::YoungOnly && (self.growth.is_due(memory, taken) || was_asked) {
            self.evacuate(memory, roots, Evacuation::PromoteAll);
            self.spaces.take_snapshot(memory);
            self.marked.trace_roots(memory, roots, &mut self.spaces);
            self.start(Stage::Marking);
            return CollectionKind::Minor;
        }
        if self.stage != Stage::Mixed {
            self.evacuate(memory, roots, Evacuation::Young);
            return CollectionKind::Minor;
        }
        let budget = self.goal.goal - self.goal.goal / YOUNG_SHARE;
        self.evacuate(memory, roots, Evacuation::Mixed(budget));
        self.tally.mixed_collections += 1;
        if self.remembered.has_candidates() { CollectionKind::Minor } else { self.end_cycle() }
    }

    /// Marks or builds remembered sets, and says whether marking has run out of work.
    fn increment(&mut self, memory: &mut Memory, coming: Words) -> bool {
        // Only what survives takes room for good.
        let room = self.goal.allocation_for(memory.available() / 2).max(memory.available() / 2);
        let budget = self.pacer.plan(room, pacer::Stage::Marking, self.spaces.occupied(), coming);
        if self.stage == Stage::Marking {
            self.marked.drain_up_to(memory, &mut self.spaces, budget);
            return self.marked.is_empty();
        }
        if self.remembered.build(memory, &self.spaces, budget) {
            self.start(Stage::Mixed);
        }
        false
    }

    fn remark(&mut self, memory: &mut Memory, roots: &mut Roots<'_>) -> CollectionKind {
        self.evacuate(memory, roots, Evacuation::PromoteAll);
        self.marked.process_weak(memory, &mut self.spaces, WeakScope::All);
        let candidates = self.spaces.clean_up(memory);
        self.pacer.end_marking(memory, self.spaces.occupied());
        if candidates.is_empty() {
            return self.end_cycle();
        }
        self.remembered.start_building(&self.spaces, candidates);
        self.start(Stage::Remembering);
        CollectionKind::Minor
    }

    fn evacuate(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, what: Evacuation) {
        let done = evacuation::evacuate(
            memory,
            roots,
            &mut self.spaces,
            &mut self.remembered,
            &mut self.copied,
            what,
        );
        self.goal.note(done.allocated, done.young_work);
        self.tally.regions_evacuated += done.old_regions;
    }

    fn start(&mut self, stage: Stage) {
        self.stage = stage;
        match stage {
            Stage::Marking | Stage::Remembering => self.pacer.start_cycle(Words(0)),
            Stage::YoungOnly | Stage::Mixed => self.pacer.rest(),
        }
    }

    fn end_cycle(&mut self) -> CollectionKind {
        self.tally.cycles += 1;
        self.start(Stage::YoungOnly);
        CollectionKind::Cycle
    }

    fn size_eden(&mut self, memory: &mut Memory) {
        let share = if self.stage == Stage::Mixed { YOUNG_SHARE } else { 1 };
        self.spaces.set_eden(memory, self.goal.allocation_for(self.goal.goal / share));
    }

    /// The last resort. It drops any cycle that is under way.
    fn collect_all(&mut self, memory: &mut Memory, roots: &mut Roots<'_>) -> CollectionKind {
        self.marked.clear();
        self.spaces.judged.append(&mut self.remembered.clear());
        self.spaces.make_all_old(memory);
        self.spaces.take_snapshot(memory);
        let mut marking = marking::BeforeSliding(&mut self.spaces);
        self.marked.trace_roots(memory, roots, &mut marking);
        self.marked.drain(memory, &mut marking);
        self.marked.process_weak(memory, &mut marking, WeakScope::All);
        compaction::compact(memory, roots, &mut self.spaces);
        self.pacer.end_marking(memory, self.spaces.occupied());
        self.start(Stage::YoungOnly);
        CollectionKind::Full
    }
}

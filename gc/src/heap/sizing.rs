//! Gathering the facts from which a rule sets the heap's limit.

use super::Heap;
use super::backlog::{Backlog, Collected};
use crate::parts::{HeapFacts, HeapSizing, Proportional, WORDS_IN_A_STEP};
use crate::{Cause, Collection, CollectionKind, Collector, Memory, Phase, Roots, Words};

/// A collector may hold room that it does not use. Beyond this many times its objects' size, that is no
/// reason to give it more.
const MOST_OVERHEAD: usize = 4;

pub(super) struct Sizer {
    rule: Box<dyn HeapSizing>,
    backlog: Backlog,
    /// The limit that the last sizing chose, and the room that this gave the program.
    limit: Words,
    room: Words,
    /// The most that objects have taken since then.
    most_occupied: Words,
    /// Whether the program may have a backlog, so that part of the budget is withheld from it.
    withholds: bool,
    /// How many weak objects it had made at the last sizing.
    weak_made: u64,
    /// The size of the roots, each once.
    roots: Words,
    /// The work since the last sizing, but for that of minor collections.
    work: u64,
    /// The program's totals at the last sizing.
    allocated: Words,
    instructions: u64,
    /// The allocation total when far more came to be resident than the limit needs.
    oversized_since: Option<Words>,
    /// The limit in words, summed over this many instructions.
    limit_integral: u128,
    integrated: u64,
}

impl Default for Sizer {
    fn default() -> Sizer {
        let rule = Box::new(Proportional { percent: 200 });
        Sizer {
            rule,
            backlog: Backlog::default(),
            limit: Words(0),
            room: Words(0),
            most_occupied: Words(0),
            withholds: false,
            weak_made: 0,
            roots: Words(0),
            work: 0,
            allocated: Words(0),
            instructions: 0,
            oversized_since: None,
            limit_integral: 0,
            integrated: 0,
        }
    }
}

impl Sizer {
    /// Hears that the heap has had this limit since the last call, and may now get another.
    pub(super) fn integrate(&mut self, limit: Words, instructions: u64) {
        self.limit_integral = self.integral_at(limit, instructions);
        self.integrated = instructions;
    }

    fn integral_at(&self, limit: Words, instructions: u64) -> u128 {
        self.limit_integral
            + limit.0 as u128 * u128::from(instructions.saturating_sub(self.integrated))
    }

    /// Hears what objects take at the start of a pause.
    pub(super) fn note_occupied(&mut self, occupied: Words) {
        self.most_occupied = self.most_occupied.max(occupied);
    }

    /// Hears of a collection's work.
    pub(super) fn note(&mut self, traced: Words, slots: u64, roots: &Roots<'_>) {
        self.work += slots + traced.0 as u64 / WORDS_IN_A_STEP + roots.scanned();
        self.roots = if roots.has_seen_all() { roots.size() } else { self.roots + roots.size() };
    }
}

impl<C: Collector + ?Sized> Heap<C> {
    /// Replaces the rule by which a heap resizes itself.
    pub fn set_sizing(&mut self, rule: Box<dyn HeapSizing>) {
        self.sizer.rule = rule;
    }

    /// The heap's limit, averaged over a run that is now this many instructions long.
    pub fn mean_limit(&self, instructions: u64) -> Words {
        let limit = self.memory.limit();
        let mean = self.sizer.integral_at(limit, instructions).checked_div(instructions.into());
        mean.map_or(limit, |words| Words(words as usize))
    }

    /// Sets the limit, after the whole heap has been judged, so that at least `headroom` is free.
    pub(super) fn resize(&mut self, collection: Collection, instructions: u64, headroom: Words) {
        let Collection { kind, occupied, .. } = collection;
        let footprint = self.memory.footprint();
        let least_headroom = self.memory.least_headroom();
        let in_use = footprint.min(occupied * MOST_OVERHEAD + least_headroom);
        let sizer = &mut self.sizer;
        let freed = std::mem::take(&mut sizer.most_occupied).saturating_sub(occupied);
        // Roots count as live data, or a deep stack over a small heap would be scanned again and again.
        let roots = std::mem::take(&mut sizer.roots);
        let facts = HeapFacts {
            live: in_use + roots,
            allocated: self.allocation.size.saturating_sub(sizer.allocated),
            instructions: instructions - sizer.instructions,
            work: std::mem::take(&mut sizer.work),
        };
        sizer.allocated = self.allocation.size;
        sizer.instructions = instructions;
        let wanted = sizer.rule.limit(facts).max(in_use + least_headroom);
        let heap = Collected {
            survivors: occupied + roots,
            in_use,
            freed,
            is_full: kind == CollectionKind::Full,
            last_limit: sizer.limit,
            least_headroom,
        };
        sizer.backlog.note(facts.allocated, self.memory.weak.tally.deaths(), heap);
        let limit = sizer.backlog.restrain(wanted, heap);
        sizer.limit = limit;
        sizer.room = limit.saturating_sub(in_use);
        self.withhold_again(freed, headroom);
        self.memory.set_limit(limit.max(footprint + headroom));
    }

    /// Raises the limit in the middle of a cycle, when nothing new is known of the live size.
    pub(super) fn extend_limit(&mut self, headroom: Words) {
        self.memory.resize(self.memory.footprint() + headroom.max(self.sizer.room / 2));
    }

    /// Hears that the program has made a weak object, so that it may have a backlog by the next collection.
    pub(super) fn start_withholding(&mut self) {
        if !std::mem::replace(&mut self.sizer.withholds, true) {
            self.sizer.backlog.expect_the_worst();
            let room = self.memory.budget().saturating_sub(self.memory.footprint());
            self.memory.withhold(self.sizer.backlog.room_to_withhold(room));
        }
    }

    /// Decides what is withheld until the next sizing. The waiting allocation's `headroom` comes first.
    fn withhold_again(&mut self, freed: Words, headroom: Words) {
        let memory = &mut self.memory;
        let sizer = &mut self.sizer;
        let made = memory.weak.tally.made;
        let has_made_more = made > std::mem::replace(&mut sizer.weak_made, made);
        sizer.withholds &= has_made_more || memory.weak_count() > 0;

        let unused = memory.budget().saturating_sub(memory.footprint());
        // What a non-moving collector frees within its blocks is room too, though the footprint does not show it.
        let room = unused.max(memory.withheld() + freed);
        let wanted = if sizer.withholds { sizer.backlog.room_to_withhold(room) } else { Words(0) };
        memory.withhold(wanted.min(unused.saturating_sub(headroom)));
    }

    /// Gives memory back if the program asked for this collection, or has allocated as much as is resident
    /// while the heap was oversized. A heap that soon grows again is spared the copy and the page faults.
    pub(super) fn give_back_if_due(&mut self, kind: CollectionKind) {
        let Some(resident) = self.memory.oversized() else {
            self.sizer.oversized_since = None;
            return;
        };
        let since = *self.sizer.oversized_since.get_or_insert(self.allocation.size);
        let was_asked = kind == CollectionKind::Full && self.memory.cause() == Cause::Forced;
        if was_asked || self.allocation.size > since + resident {
            self.memory.timed(Phase::Resize, Memory::give_back);
        }
    }
}

//! Gathering the facts from which a rule sets the heap's limit.

use super::Heap;
use crate::parts::{HeapFacts, HeapSizing, Proportional, WORDS_IN_A_STEP};
use crate::{Cause, CollectionKind, Collector, Memory, Phase, Roots, Words};

/// A collector may hold room that it does not use. Beyond this many times its objects' size, that is no
/// reason to give it more.
const MOST_OVERHEAD: usize = 4;

pub(super) struct Sizer {
    rule: Box<dyn HeapSizing>,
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
    pub(super) fn resize(&mut self, occupied: Words, instructions: u64, headroom: Words) {
        let footprint = self.memory.footprint();
        let least_headroom = self.memory.least_headroom();
        let in_use = footprint.min(occupied * MOST_OVERHEAD + least_headroom);
        let sizer = &mut self.sizer;
        // Roots count as live data, or a deep stack over a small heap would be scanned again and again.
        let facts = HeapFacts {
            live: in_use + std::mem::take(&mut sizer.roots),
            allocated: self.allocation.size.saturating_sub(sizer.allocated),
            instructions: instructions - sizer.instructions,
            work: std::mem::take(&mut sizer.work),
        };
        sizer.allocated = self.allocation.size;
        sizer.instructions = instructions;
        let least = (in_use + least_headroom).max(footprint + headroom);
        self.memory.set_limit(sizer.rule.limit(facts).max(least));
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

//! Allowing for dead objects that only the program can release.
//!
//! An object that a guardian has saved stays reachable until the program takes it. So does the entry of a weak
//! table, with all that hangs from it, until the program finds it cleared. This *backlog* survives the collection
//! that discovers it, and its size is in proportion to the allocation before that collection. Two things follow.
//!
//! - A heap that resizes itself must not grow because of the backlog. If it did, a larger limit would bring a larger
//!   backlog, and that a larger limit. [`Backlog::restrain`] lets it grow only on evidence.
//! - A heap that cannot grow must collect before it is full, or the program would have no room in which to release
//!   anything. [`Backlog::room_to_withhold`] says how much earlier.
//!
//! No collector can tell which survivors the program is about to drop, so both rules rest on bounds. Neither acts
//! on a program that has no weak objects.

use crate::Words;

/// A dead object is freed within this many collections of the whole heap. A guarded key of a weak table needs three:
/// one saves it, one clears its entry, and one frees that. An object born during an incremental cycle needs one more.
const WINDOW: usize = 4;

/// While weak objects die, the limit rises by at most this factor at a time, in percent. A steady program may give
/// evidence for growth by chance, late in its run, and that must not change its footprint much.
const MOST_GROWTH: usize = 140;
/// Up to this many times the least headroom, the limit is too small for a backlog to matter, and is not restrained.
const UNRESTRAINED: usize = 2;
/// A program is cramped if it has under 1/4 of the least headroom. It then gets twice that, which leaves a margin.
const CRAMPED_SHARE: usize = 4;

/// The share of the free room that is withheld: a quarter if a recent collection freed little, and otherwise a sixteenth.
const MOST_WITHHELD: usize = 4;
const LEAST_WITHHELD: usize = 16;

/// A bound on the backlog, from the last few collections of the whole heap.
#[derive(Debug, Default)]
pub(super) struct Backlog {
    /// The latest first.
    intervals: [Interval; WINDOW],
    /// The run's total of weak deaths at the last collection, and what that left.
    deaths: u64,
    survivors: Words,
}

/// What happened from the end of one collection to the end of the next.
#[derive(Clone, Copy, Debug, Default)]
struct Interval {
    allocated: Words,
    has_deaths: bool,
    /// Whether the survivors grew by more than was freed.
    has_freed_little: bool,
}

impl Backlog {
    /// Hears of a collection: what was allocated since the one before, and the run's total of weak deaths.
    pub(super) fn note(&mut self, allocated: Words, deaths: u64, heap: Collected) {
        // Between two collections in a row the program had no chance to release anything, so they count as one.
        if allocated > Words(0) {
            self.intervals.rotate_right(1);
            self.intervals[0] = Interval { allocated, ..Interval::default() };
        }
        let latest = &mut self.intervals[0];
        latest.has_deaths |= deaths > self.deaths;
        latest.has_freed_little |= heap.survivors > self.survivors + heap.freed;
        self.deaths = deaths;
        self.survivors = heap.survivors;
    }

    /// Hears that the program has begun to make weak objects, so that past collections say nothing of the next.
    pub(super) fn expect_the_worst(&mut self) {
        self.intervals[0].has_freed_little = true;
    }

    /// How much of the free `room` to keep from the program until after the next collection. Should that free
    /// nothing, the program then has this much in which to release its backlog.
    pub(super) fn room_to_withhold(&self, room: Words) -> Words {
        let is_at_risk = self.intervals.iter().any(|interval| interval.has_freed_little);
        room / if is_at_risk { MOST_WITHHELD } else { LEAST_WITHHELD }
    }

    /// The limit to set, where a sizing rule that knows nothing of backlogs has `wanted` one.
    ///
    /// The backlog was all allocated within the window. So if more than that has survived, a good share is really
    /// live, and growing on such evidence keeps the heap in proportion to the live size. A heap that is kept from
    /// growing still allocates its survivors' size in every window, so the work of collection stays linear.
    pub(super) fn restrain(&self, wanted: Words, heap: Collected) -> Words {
        if !self.intervals.iter().any(|interval| interval.has_deaths) {
            return wanted;
        }
        let in_window = Words(self.intervals.iter().map(|interval| interval.allocated.0).sum());
        let most = if heap.survivors > in_window {
            heap.last_limit.max(heap.in_use) * MOST_GROWTH / 100
        } else {
            heap.last_limit
        };
        let limit = wanted.min(most.max(heap.least_headroom * UNRESTRAINED));

        // Free cells and lines count as in use, and a counting collector frees more after its cycle. So room is added
        // only if the program is seen to lack it, or the limit would creep up.
        let too_little = heap.least_headroom / CRAMPED_SHARE;
        let room = limit.saturating_sub(heap.in_use).max(heap.freed);
        let is_cramped =
            self.intervals[0].allocated < too_little || heap.is_full && room < too_little;
        if is_cramped { limit.max(heap.in_use + too_little * 2) } else { limit }
    }
}

/// A heap that has just been collected.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Collected {
    /// The size of the objects that remain, and of the roots.
    pub(super) survivors: Words,
    /// What those objects take of the budget.
    pub(super) in_use: Words,
    /// The size of the objects that were freed.
    pub(super) freed: Words,
    /// Whether it was a full collection, after which nothing more will be freed.
    pub(super) is_full: bool,
    /// The limit that was chosen the last time.
    pub(super) last_limit: Words,
    /// The room that a heap with no backlog always gets.
    pub(super) least_headroom: Words,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The next limit of a heap of 1,000 words, whose rule doubles what survives.
    fn next_limit(backlog: &Backlog, survivors: usize) -> usize {
        let heap = Collected {
            survivors: Words(survivors),
            in_use: Words(survivors),
            is_full: true,
            last_limit: Words(1000),
            least_headroom: Words(40),
            ..Collected::default()
        };
        backlog.restrain(Words(2 * survivors), heap).0
    }

    #[test]
    fn after_weak_deaths_a_heap_grows_only_if_more_survives_than_was_lately_allocated() {
        let mut backlog = Backlog::default();
        backlog.note(Words(500), 0, Collected::default());
        assert_eq!(next_limit(&backlog, 900), 1800);
        for allocated in [100, 0, 0, 0, 0, 100, 100] {
            backlog.note(Words(allocated), 7, Collected::default());
        }
        assert_eq!(
            [300, 800, 801].map(|survivors| next_limit(&backlog, survivors)),
            [600, 1000, 1400]
        );
        backlog.note(Words(900), 7, Collected::default());
        assert_eq!([990, 991].map(|survivors| next_limit(&backlog, survivors)), [1000, 1011]);
        backlog.note(Words(900), 7, Collected::default());
        assert_eq!(next_limit(&backlog, 990), 1980);
    }
}

//! Allowing for dead objects that only the program can release.
//!
//! An object that a guardian has saved stays reachable until the program takes it. So does the entry of a weak
//! table, with all that hangs from it, until the program finds it cleared. This *backlog* survives the collection
//! that discovers it, and its size is in proportion to the allocation before that collection. Two things follow.
//!
//! - A heap that resizes itself must not grow because of the backlog. If it did, a larger limit would bring a larger
//!   backlog, and that a larger limit. [`Backlog`] says when the survivors are no reason to grow.
//! - A heap that cannot grow must collect before it is full, or the program would have no room in which to release
//!   anything. [`room_to_withhold`] says how much earlier.
//!
//! No collector can tell which survivors the program is about to drop, so both rules rest on bounds. Neither acts
//! on a program that has no weak objects.

use crate::Words;

/// A dead object is freed within this many collections of the whole heap. A guarded key of a weak table needs three:
/// one saves it, one clears its entry, and one frees that. An object born during an incremental cycle needs one more.
const WINDOW: usize = 4;

/// The share of the free room that is withheld: a quarter while collections free little, and at least a sixteenth.
const MOST_WITHHELD: usize = 4;
const LEAST_WITHHELD: usize = 16;

/// A bound on the backlog, from the last few collections of the whole heap.
#[derive(Debug, Default)]
pub(super) struct Backlog {
    /// The latest first.
    intervals: [Interval; WINDOW],
    /// The run's total of weak deaths, at the last collection.
    deaths: u64,
}

/// What happened from the end of one collection to the end of the next.
#[derive(Clone, Copy, Debug, Default)]
struct Interval {
    allocated: Words,
    has_deaths: bool,
}

impl Backlog {
    /// Hears of a collection: what was allocated since the one before, and the run's total of weak deaths.
    pub(super) fn note(&mut self, allocated: Words, deaths: u64) {
        // Between two collections in a row the program had no chance to release anything, so they count as one.
        if allocated > Words(0) {
            self.intervals.rotate_right(1);
            self.intervals[0] = Interval { allocated, has_deaths: false };
        }
        self.intervals[0].has_deaths |= deaths > std::mem::replace(&mut self.deaths, deaths);
    }

    /// Whether all that the collection left might be backlog. If more survived than was allocated in the window, a
    /// good share of it is really live, so growing on that evidence keeps the heap in proportion to the live size.
    /// And a heap that is kept from growing still allocates its survivors' size in every window, so the work of
    /// collection stays linear.
    pub(super) fn might_be(&self, survivors: Words) -> bool {
        let allocated = Words(self.intervals.iter().map(|interval| interval.allocated.0).sum());
        self.intervals.iter().any(|interval| interval.has_deaths) && survivors <= allocated
    }
}

/// How much of the free `room` to keep from the program until after the next collection, given what the last one
/// `freed`. Should the next one free nothing, the program then has that much in which to release its backlog.
pub(super) fn room_to_withhold(room: Words, freed: Words) -> Words {
    (room / MOST_WITHHELD).saturating_sub(freed).max(room / LEAST_WITHHELD)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backlog_is_at_most_the_recent_allocation_and_follows_a_recent_death() {
        let mut backlog = Backlog::default();
        backlog.note(Words(100), 0);
        assert!(!backlog.might_be(Words(1)));
        for allocated in [10, 0, 0, 0, 0, 20, 30] {
            backlog.note(Words(allocated), 7);
        }
        assert!(backlog.might_be(Words(160)) && !backlog.might_be(Words(161)));
        backlog.note(Words(40), 7);
        assert!(backlog.might_be(Words(100)) && !backlog.might_be(Words(101)));
        backlog.note(Words(50), 7);
        assert!(!backlog.might_be(Words(1)));
    }
}

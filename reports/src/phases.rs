//! Where a collector's time goes: the phases of its pauses, and its work outside them.

use crate::cell::{Cell, Clock, Run};
use crate::results::Results;
use crate::stats;

/// The part that is no phase of a pause.
pub(crate) const OUTSIDE: &str = "outside pauses";

impl Run {
    /// The time of one part. Parts are measured in wall time, so by another clock each keeps its share
    /// of the pauses, or of the time between them.
    pub(crate) fn part_ns(&self, part: &str, clock: Clock) -> f64 {
        let time = self.time(clock);
        let scaled = |part: u64, whole: u64, wall: u64| {
            part.min(wall) as f64 * (whole as f64 / wall.max(1) as f64)
        };
        if part == OUTSIDE {
            let outside = self.outside_pauses_ns.unwrap_or(0);
            return scaled(outside, time.between_pauses_ns(), self.wall.between_pauses_ns());
        }
        let phase = self.phase_ns.iter().find(|(name, _)| name == part);
        phase.map_or(0.0, |&(_, phase_ns)| scaled(phase_ns, time.gc_ns, self.wall.gc_ns))
    }
}

impl Cell {
    /// Whether its records say where its collector's time went.
    pub(crate) fn has_parts(&self) -> bool {
        self.runs.iter().all(|run| run.outside_pauses_ns.is_some())
    }

    /// The parts that took any time. A name may come more than once.
    fn parts(&self) -> impl Iterator<Item = &str> {
        let phases = self.runs.iter().flat_map(|run| &run.phase_ns);
        let outside = self.runs.iter().any(|run| run.outside_pauses_ns > Some(0));
        phases.map(|(name, _)| name.as_ref()).chain(outside.then_some(OUTSIDE))
    }

    pub(crate) fn mean_part_ns(&self, part: &str) -> f64 {
        self.runs.iter().map(|run| run.part_ns(part, self.clock)).sum::<f64>()
            / self.runs.len() as f64
    }

    /// The collector's time in each run, in pauses and outside them.
    pub(crate) fn collecting_times(&self) -> Vec<f64> {
        let time = |run: &Run| run.time(self.clock).gc_ns as f64 + run.part_ns(OUTSIDE, self.clock);
        self.runs.iter().map(time).collect()
    }

    pub(crate) fn mean_collecting_ns(&self) -> f64 {
        stats::mean(&self.collecting_times())
    }

    /// Each run's time outside all that. Allocation and barriers remain.
    pub(crate) fn own_times(&self) -> Vec<f64> {
        self.sample(|run| {
            let between = run.time(self.clock).between_pauses_ns();
            between.saturating_sub(run.part_ns(OUTSIDE, self.clock) as u64)
        })
    }

    pub(crate) fn gc_share(&self) -> f64 {
        self.mean_collecting_ns() / self.mean_time()
    }

    /// The part in which it takes most time beyond another's, and how much.
    pub(crate) fn costliest_part_against(&self, other: &Cell) -> Option<(&str, f64)> {
        let gap = |part| (part, self.mean_part_ns(part) - other.mean_part_ns(part));
        self.parts().map(gap).max_by(|(_, left), (_, right)| left.total_cmp(right))
    }
}

impl Results {
    /// Every part in which any finished cell spent time, with the work outside pauses last.
    pub(crate) fn parts(&self) -> Vec<&str> {
        let mut parts = Vec::new();
        for cell in self.all_cells().filter(|cell| cell.is_ok()) {
            // Each run lists its phases in their usual order, so a new one goes after its predecessor.
            let mut place = 0;
            for part in cell.parts() {
                place = 1 + parts.iter().position(|&known| known == part).unwrap_or_else(|| {
                    parts.insert(place, part);
                    place
                });
            }
        }
        parts
    }
}

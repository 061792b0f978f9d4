//! Which of a sweep's heaps a report describes.

use gclab_record::experiment::typical_heap;

use crate::analysis::{Analysis, Metric};
use crate::cell::{Cell, Level};
use crate::results::Workload;
use crate::verdict::Verdict;

impl Cell {
    /// Whether it finished, and every run collected.
    pub(crate) fn has_collected(&self) -> bool {
        self.is_ok() && self.runs.iter().all(|run| run.pauses.count > 0)
    }
}

impl<'a> Analysis<'a> {
    /// The heap that the answer and the findings are about, if anything finished.
    pub(crate) fn focus(&self) -> Option<Level> {
        self.focus
    }

    /// A heap in which there is something to compare, and the fastest had to collect. No test is consulted,
    /// since the tests depend on this choice.
    pub(crate) fn choose_focus(&self) -> Option<Level> {
        typical_heap(&self.results.levels, |level| {
            let tally = self.tally(&self.results.workloads, level)?;
            let time = self.verdict(Metric::Time, level);
            // One that collects in no heap is no reason to prefer any.
            let can_collect = |variant| {
                self.results.all_cells().any(|cell| cell.variant == variant && cell.has_collected())
            };
            let is_unearned = self.idle_winner(&time).is_some_and(can_collect);
            Some((time.places.len() > 1, !is_unearned, tally))
        })
    }

    /// The first in a ranking, if it went without collecting on at least half of the workloads.
    pub(crate) fn idle_winner(&self, verdict: &Verdict<'a>) -> Option<&'a str> {
        let (first, level) = (verdict.places.first()?.variant, verdict.level?);
        let cells = verdict.workloads.iter().filter_map(|workload| workload.finished(first, level));
        let idle = cells.filter(|cell| !cell.has_collected()).count();
        (2 * idle >= verdict.workloads.len()).then_some(first)
    }

    /// How many cells collected, were explained, and finished, if any finished.
    fn tally(&self, workloads: &[Workload], level: Level) -> Option<[usize; 3]> {
        let mut tally = [0; 3];
        for workload in workloads {
            for cell in self.results.finished_at(workload, level) {
                tally[0] += usize::from(cell.has_collected());
                tally[1] += usize::from(workload.explanation(cell).is_some());
                tally[2] += 1;
            }
        }
        (tally[2] > 0).then_some(tally)
    }

    /// The heap in which to show the details of some workloads. It is the focus, unless none of their
    /// cells finished there.
    pub(crate) fn typical_level(&self, workloads: &[Workload]) -> Option<Level> {
        let focus = self.focus.filter(|&level| self.tally(workloads, level).is_some());
        focus.or_else(|| typical_heap(&self.results.levels, |level| self.tally(workloads, level)))
    }
}

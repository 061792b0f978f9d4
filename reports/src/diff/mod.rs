//! Two sets of results against each other: counters exactly, and timings with intervals.

mod counters;
mod matching;
mod summary;
mod tables;
mod times;

use std::collections::BTreeSet;

use gclab_record::Outcome;

use crate::cell::Clock;
use crate::format::list;
use crate::results::{Results, Workload};
use counters::{Change, Runs};
use matching::{Match, Matching};
use times::Timing;

/// The kind of page, for [`opening`](crate::page::opening).
pub const PAGE: &str = "diff";

/// One cell that finished in both results.
struct Compared<'a> {
    labels: [String; 2],
    timing: Timing,
    changes: Vec<Change<'a>>,
}

impl Compared<'_> {
    fn name(&self) -> String {
        self.labels.join(", ")
    }
}

/// What changed.
pub struct Diff<'a> {
    /// What the user calls the old results and the new, with their slice policies if those are compared.
    sides: [String; 2],
    clock: Clock,
    cells: Vec<Compared<'a>>,
    /// A clause on each cell that finished before, and is now gone or does not.
    lost: Vec<String>,
    /// A clause on each other cell that could not be compared, unless it failed in the same way in both.
    uncompared: Vec<String>,
    /// How many cells failed in the same way in both.
    still_failing: usize,
    /// What a reader must know before trusting the figures.
    doubts: BTreeSet<String>,
    /// Why no cell has a counterpart, if none has.
    mismatch: Option<NothingInCommon>,
}

/// Two sets of results that cannot be compared.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the two results have no cell in common: {0}")]
pub struct NothingInCommon(String);

impl<'a> Diff<'a> {
    /// Compares the cells that both have. It is an error if they share no workload.
    pub fn of(
        old: &'a Results,
        new: &'a Results,
        names: [&str; 2],
    ) -> Result<Diff<'a>, NothingInCommon> {
        let is_in_new = |workload: &Workload| {
            new.workloads.iter().any(|other| other.job.label == workload.job.label)
        };
        if !old.workloads.iter().filter(|workload| !workload.cells.is_empty()).any(is_in_new) {
            return Err(NothingInCommon("no workload is in both".to_owned()));
        }
        let Matching { matches, only_old, only_new, policies } = Matching::of(old, new);
        let side = |side: usize| match &policies {
            Some(policies) => format!("{} (slices: {})", names[side], list(&policies[side])),
            None => names[side].to_owned(),
        };
        let mut diff = Diff {
            sides: [0, 1].map(side),
            clock: old.clock.max(new.clock),
            cells: Vec::new(),
            lost: Vec::new(),
            uncompared: Vec::new(),
            still_failing: 0,
            doubts: old.warnings.iter().chain(&new.warnings).cloned().collect(),
            mismatch: matches.is_empty().then(|| mismatch(old, new)),
        };
        let (finished, failed): (Vec<_>, Vec<_>) =
            matches.into_iter().partition(|found| found.old.is_ok() && found.new.is_ok());
        for found in failed {
            let [before, now] = [found.old.outcome, found.new.outcome];
            if before == now {
                diff.still_failing += 1;
            } else {
                diff.leave_out(
                    before,
                    format!("{}: {} before, {} now", found.name(), before.name(), now.name()),
                );
            }
        }
        for lone in only_old {
            diff.leave_out(lone.cell.outcome, format!("{}: only in the old results", lone.name));
        }
        diff.uncompared
            .extend(only_new.iter().map(|lone| format!("{}: only in the new results", lone.name)));
        for workload in &new.workloads {
            let failure = workload.survey_failure.as_ref();
            diff.doubts.extend(failure.map(|(outcome, _)| {
                format!("{}: {} in the new results", workload.label, outcome.name())
            }));
        }
        diff.compare(finished, [old, new]);
        Ok(diff)
    }

    fn leave_out(&mut self, before: Outcome, clause: String) {
        if before == Outcome::Ok { &mut self.lost } else { &mut self.uncompared }.push(clause);
    }

    fn compare(&mut self, matches: Vec<Match<'a>>, results: [&Results; 2]) {
        let timings = times::timings(&matches, results, self.clock, &mut self.doubts);
        let mut unshared = [BTreeSet::new(), BTreeSet::new()];
        for (found, timing) in matches.into_iter().zip(timings) {
            let [old, new] = found.workloads;
            if !old.job.same_contents(&new.job) {
                self.doubts.insert(format!(
                    "{}: the source, a default, the seed or the input differs",
                    old.label
                ));
            }
            let runs = Runs::of(found.old, found.new);
            if !runs.is_paired {
                self.doubts.insert(
                    "some cells have no run with the same heap on both sides, so only a change that is wider than their \
                     spread is shown; give both sweeps the same --runs".to_owned(),
                );
            }
            unshared.iter_mut().zip(runs.unshared()).for_each(|(all, names)| all.extend(names));
            self.cells.push(Compared { labels: found.labels, timing, changes: runs.changes() });
        }
        for (names, side) in
            unshared.iter().zip(["old", "new"]).filter(|(names, _)| !names.is_empty())
        {
            self.doubts.insert(format!("only the {side} results count {}", list(names)));
        }
    }

    /// Why nothing could be compared, if no cell of one side is in the other.
    pub fn mismatch(&self) -> Option<&NothingInCommon> {
        self.mismatch.as_ref()
    }

    /// A clause on each cell that is lost, and on each cost that has risen by more than a percentage.
    pub fn regressions(&self, most_percent: f64) -> Vec<String> {
        let mut regressions = self.lost.clone();
        for cell in &self.cells {
            let rises = cell
                .changes
                .iter()
                .filter(|change| change.is_rise_in_cost() && change.percent() > most_percent);
            regressions
                .extend(rises.map(|change| {
                    format!("{}: {} {}", cell.name(), change.counter, change.text())
                }));
        }
        regressions
    }
}

/// Says what each side ran, for results that share a workload and no cell.
fn mismatch(old: &Results, new: &Results) -> NothingInCommon {
    let [old, new] = [old, new].map(|results| match &results.levels[..] {
        [] => "no timed run".to_owned(),
        levels => {
            let heaps = list(levels.iter().map(|level| level.name()));
            format!("{} (heap: {heaps})", list(&results.variants))
        }
    });
    NothingInCommon(format!(
        "the old have {old}, and the new have {new}; `report OLD NEW` sets different collectors side by side"
    ))
}

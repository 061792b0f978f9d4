//! Figures over the best that any collector reached in any heap.
//!
//! A ratio to a baseline in the same heap hides what a larger heap buys, and does not exist where the baseline
//! ran out of memory. With one divisor for all heaps, each collector's figures trace its time-space curve.

use gclab_record::Outcome;

use crate::analysis::{Analysis, Field, Metric};
use crate::cell::{Cell, Level};
use crate::results::Workload;
use crate::stats::{self, Estimate};

/// Why a collector has no figure in a heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    Failed(Outcome),
    NeverCollected,
}

impl Gap {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Gap::Failed(outcome) => outcome.name(),
            Gap::NeverCollected => "no collection",
        }
    }
}

/// The figures in one heap.
pub(crate) struct Normalised<'a> {
    pub(crate) level: Level,
    /// The indices of the workloads that the means are over. Only means over the same ones form a curve.
    pub(crate) workloads: Vec<usize>,
    /// For each collector, the geometric mean of its ratios. The interval takes the best figures as exact.
    pub(crate) figures: Vec<(&'a str, Result<Estimate, Gap>)>,
}

/// A cell's figure in each run, unless it cannot be a ratio's divisor.
fn values(cell: &Cell, metric: Metric) -> Option<Vec<f64>> {
    // A collector that never collects still times the finding of its first holes.
    let has_figure = cell.is_ok() && (metric != Metric::GcTime || cell.pauses.count() > 0);
    cell.values(metric).filter(|values| has_figure && stats::mean(values) > 0.0)
}

impl Workload {
    /// The cell with the least mean, and that mean.
    pub(crate) fn best(&self, metric: Metric) -> Option<(&Cell, f64)> {
        let mean = |cell| Some((cell, stats::mean(&values(cell, metric)?)));
        self.cells.iter().filter_map(mean).min_by(|(_, left), (_, right)| left.total_cmp(right))
    }
}

impl Cell {
    /// Its figure over the best of its workload.
    pub(crate) fn over_best(&self, metric: Metric, best: f64) -> Option<Estimate> {
        Some(Estimate::of(&ratios(self, metric, best)?))
    }
}

fn ratios(cell: &Cell, metric: Metric, best: f64) -> Option<Vec<f64>> {
    Some(values(cell, metric)?.into_iter().map(|value| value / best).collect())
}

impl<'a> Analysis<'a> {
    /// The figures over some workloads, in each heap.
    pub(crate) fn normalised(&self, metric: Metric, all: &'a [Workload]) -> Vec<Normalised<'a>> {
        let bests: Vec<_> = all.iter().map(|each| Some(each.best(metric)?.1)).collect();
        let in_heap = |&level: &Level| {
            let workloads = self.covered(metric, all, level);
            let figure = |variant| {
                let sample = |&index: &usize| {
                    ratios(all[index].cell(variant, level)?, metric, bests[index]?)
                };
                let samples: Option<Vec<_>> = workloads.iter().map(sample).collect();
                let figure = match samples.as_deref() {
                    None | Some([]) => Err(gap(metric, all, &workloads, variant, level)?),
                    Some([only]) => Ok(Estimate::of(only)),
                    Some(samples) => Ok(Estimate::of_geometric_mean(samples)),
                };
                Some((variant, figure))
            };
            let figures = self.variants_at(level).into_iter().filter_map(figure).collect();
            Normalised { level, workloads, figures }
        };
        self.results.levels.iter().map(in_heap).collect()
    }

    /// The workloads of a heap's means: those of the collector that finished most, so that a curve begins in
    /// the first heap in which its collector runs them all. One on which collectors finished without the
    /// figure is left out instead, or they would be missing for having needed no collection.
    fn covered(&self, metric: Metric, all: &'a [Workload], level: Level) -> Vec<usize> {
        let has_figure = |variant: &str, workload: &Workload| {
            workload.cell(variant, level).and_then(|cell| values(cell, metric)).is_some()
        };
        let mut variants = self.variants_at(level);
        variants.retain(|variant| all.iter().any(|workload| has_figure(variant, workload)));
        let field = Field::new(variants, all, |variant, workload| {
            workload.finished(variant, level).is_none() || has_figure(variant, workload)
        });
        let is_in_field = |workload| field.workloads.iter().any(|&its| std::ptr::eq(its, workload));
        let finished = |variant: &&str| -> Vec<_> {
            let is_its = |&at: &usize| is_in_field(&all[at]) && has_figure(variant, &all[at]);
            (0..all.len()).filter(is_its).collect()
        };
        field.variants.iter().rev().map(finished).max_by_key(Vec::len).unwrap_or_default()
    }
}

/// Why a collector lacks a mean over the `covered` workloads, or over all if none is. `None` if it was not run.
fn gap(
    metric: Metric,
    all: &[Workload],
    covered: &[usize],
    variant: &str,
    level: Level,
) -> Option<Gap> {
    let wanted = (0..all.len()).filter(|index| covered.is_empty() || covered.contains(index));
    let cells = wanted.filter_map(|index| all[index].cell(variant, level));
    let lacking = cells.filter(|cell| values(cell, metric).is_none());
    lacking
        .map(|cell| if cell.is_ok() { Gap::NeverCollected } else { Gap::Failed(cell.outcome) })
        .min()
}

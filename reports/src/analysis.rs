//! The comparisons that a report makes, and which of them show a difference.
//!
//! Every pair of collectors is tested, on each workload and across them, and Holm's procedure allows
//! for all those tests. So it is sound to pick out the winner afterwards.

use crate::cell::{Cell, Level};
pub(crate) use crate::contrast::Contrast;
pub(crate) use crate::metric::Metric;
use crate::results::{Results, Workload};
use crate::stats;
use crate::work::share;

/// Each family's share of the chance of a false finding. The answer rests on times in the focus, where gaps
/// are narrowest against the noise, so those tests get half. Then come the other figures in the focus, and
/// last all the other heaps.
const FAMILY_SHARES: [f64; 3] = [0.5, 0.3, 0.2];

/// Collectors that can be ranked, and the workloads for which all of them have some figure.
pub(crate) struct Field<'a> {
    pub(crate) variants: Vec<&'a str>,
    pub(crate) workloads: Vec<&'a Workload>,
    /// Those that have it for under half as many workloads as another. To keep them would leave too
    /// few workloads, or none, to rank the rest by.
    pub(crate) unranked: Vec<&'a str>,
}

impl<'a> Field<'a> {
    pub(crate) fn new(
        variants: Vec<&'a str>,
        workloads: &'a [Workload],
        has_figure: impl Fn(&str, &Workload) -> bool,
    ) -> Field<'a> {
        let reach = |variant: &&str| {
            workloads.iter().filter(|workload| has_figure(variant, workload)).count()
        };
        let widest = variants.iter().map(reach).max().unwrap_or(0);
        let (variants, unranked): (Vec<_>, Vec<_>) =
            variants.into_iter().partition(|variant| 2 * reach(variant) >= widest);
        let is_common = |workload: &&Workload| {
            widest > 0 && variants.iter().all(|variant| has_figure(variant, workload))
        };
        Field { workloads: workloads.iter().filter(is_common).collect(), variants, unranked }
    }
}

/// Results, with the comparisons among them.
pub struct Analysis<'a> {
    pub(crate) results: &'a Results,
    /// How many tests were made.
    pub(crate) tests: usize,
    /// For each family, the greatest p-value that passes.
    thresholds: [Option<f64>; 3],
    /// Whether any run shared a pause among threads.
    pub(crate) has_threads: bool,
    pub(crate) focus: Option<Level>,
    /// Of each workload, or 0 if none was measured.
    noise_floors: Vec<f64>,
}

impl<'a> Analysis<'a> {
    /// Makes every comparison.
    pub fn new(results: &'a Results) -> Analysis<'a> {
        let has_threads = results.all_cells().any(Cell::used_threads);
        let noise_floors = results
            .workloads
            .iter()
            .map(|workload| results.noise_floor(workload).unwrap_or(0.0))
            .collect();
        let mut analysis = Analysis {
            results,
            tests: 0,
            thresholds: [None; 3],
            has_threads,
            focus: None,
            noise_floors,
        };
        analysis.focus = analysis.choose_focus();
        let mut families: [Vec<f64>; 3] = Default::default();
        for &level in &results.levels {
            for metric in Metric::ALL {
                families[analysis.family(metric, Some(level))]
                    .extend(analysis.p_values(metric, level));
            }
        }
        for (index, p_values) in families.into_iter().enumerate() {
            analysis.tests += p_values.len();
            analysis.thresholds[index] =
                stats::holm_threshold_at(stats::ALPHA * FAMILY_SHARES[index], p_values);
        }
        analysis
    }

    /// An index into [`FAMILY_SHARES`].
    fn family(&self, metric: Metric, level: Option<Level>) -> usize {
        match metric {
            _ if level != self.focus => 2,
            Metric::Time => 0,
            _ => 1,
        }
    }

    /// The tests by one figure in one heap. A figure that no verdict ranks by is only ever set against
    /// the baseline, across workloads.
    fn p_values(&self, metric: Metric, level: Level) -> Vec<f64> {
        let is_ranked = match metric {
            Metric::Time | Metric::LongestPause | Metric::MarkCons => true,
            Metric::ProcessorTime => self.has_threads,
            Metric::Memory => matches!(level, Level::Resizing(_)),
            Metric::OwnTime | Metric::GcTime | Metric::P99Pause => false,
        };
        let singles = self.results.workloads.iter().filter(|_| is_ranked);
        let mut groups: Vec<_> = singles.map(|workload| vec![workload]).collect();
        let common = self.field(metric, level).workloads;
        if common.len() > 1 || !is_ranked {
            groups.push(common);
        }
        let variants = &self.results.variants;
        let baseline = self.results.baseline();
        let mut p_values = Vec::new();
        for (index, left) in variants.iter().enumerate() {
            for right in &variants[..index] {
                if is_ranked || left == baseline || right == baseline {
                    let test = |group: &Vec<_>| {
                        self.contrast(metric, group, level, left, right)?.p_value()
                    };
                    p_values.extend(groups.iter().filter_map(test));
                }
            }
        }
        p_values
    }

    /// The collectors that were run at a level.
    pub(crate) fn variants_at(&self, level: Level) -> Vec<&'a str> {
        let ran = |variant: &&str| {
            self.results.workloads.iter().any(|workload| workload.cell(variant, level).is_some())
        };
        self.results.variants.iter().map(String::as_str).filter(ran).collect()
    }

    /// Who can be ranked at a level, and over what.
    pub(crate) fn field(&self, metric: Metric, level: Level) -> Field<'a> {
        self.contest(metric, level, &self.results.workloads)
    }

    /// The same among some workloads. To rank a collector that counts references by what it traces would
    /// leave out most of its work.
    pub(crate) fn contest(
        &self,
        metric: Metric,
        level: Level,
        workloads: &'a [Workload],
    ) -> Field<'a> {
        Field::new(self.variants_at(level), workloads, |variant, workload| {
            workload.finished(variant, level).is_some_and(|cell| {
                cell.values(metric).is_some()
                    && !(metric == Metric::MarkCons && cell.counts_references())
            })
        })
    }

    /// `None` unless there are workloads and both collectors have the figure for all of them.
    pub(crate) fn contrast(
        &self,
        metric: Metric,
        workloads: &[&Workload],
        level: Level,
        left: &str,
        right: &str,
    ) -> Option<Contrast> {
        let cells: Option<Vec<_>> = (workloads.iter())
            .map(|workload| workload.finished(left, level).zip(workload.finished(right, level)))
            .collect();
        let cells = cells?;
        let locks = workloads.iter().zip(&cells).filter(|_| metric == Metric::MarkCons);
        let luck = locks.map(|(workload, &(left, right))| {
            workload.lock_luck(left).max(workload.lock_luck(right))
        });
        Some(Contrast::new(metric, &cells, self.noise_floor(workloads))?.with_more_luck(luck.sum()))
    }

    /// Whether the runs show a difference, allowing for all the tests that the report makes.
    pub(crate) fn is_shown(&self, contrast: &Contrast) -> bool {
        contrast.is_shown(self.thresholds[self.family(contrast.metric, contrast.level)])
    }

    /// A collector's lower-bound overhead: its time over each workload's least time outside pauses.
    /// A program that allocates nothing has none, as all that differs there is noise. Among others it
    /// counts as exactly 1.
    pub(crate) fn overhead(
        &self,
        workloads: &[&Workload],
        level: Level,
        variant: &str,
    ) -> Option<Contrast> {
        let distilled: Vec<_> =
            workloads.iter().map(|workload| workload.distilled_times()).collect();
        distilled.iter().flatten().next()?;
        let mut samples = Vec::new();
        for (workload, distilled) in workloads.iter().zip(distilled) {
            let times = workload.finished(variant, level)?.times();
            samples.push(
                distilled.map_or((vec![1.0; 2], vec![1.0; 2]), |distilled| (times, distilled)),
            );
        }
        Some(Contrast::of_times(samples, self.noise_floor(workloads)))
    }

    /// The highest noise floor of some workloads, or 0 if none was measured.
    pub(crate) fn noise_floor(&self, workloads: &[&Workload]) -> f64 {
        let all = self.results.workloads.iter().zip(&self.noise_floors);
        let wanted =
            all.filter(|&(each, _)| workloads.iter().any(|&workload| std::ptr::eq(workload, each)));
        wanted.fold(0.0, |highest, (_, &floor)| floor.max(highest))
    }
}

impl Workload {
    /// The most that a cell's mark/cons can owe to collections that lock in step with the rise and fall of
    /// the live size, so that each finds it at a peak, or each in a trough. Only a change to the heap's size
    /// breaks that, and a sweep makes none unless the heap is a multiple.
    pub(crate) fn lock_luck(&self, cell: &Cell) -> f64 {
        let swing = self.survey.as_ref().and_then(|survey| survey.live_swing_bytes);
        match swing.zip(cell.work).filter(|_| cell.level.factor().is_none()) {
            Some((swing, work)) if work.whole_traces > 1 => {
                work.whole_traces as f64 * share(swing, work.allocated)
            }
            _ => 0.0,
        }
    }

    /// Whether any of its cells finished, or any minimum heap was found.
    pub(crate) fn is_measured(&self) -> bool {
        self.cells.iter().any(Cell::is_ok) || self.min_heaps.values().any(Result::is_ok)
    }

    /// The times outside pauses of the cell in which they are least, if any had a heap to manage.
    fn distilled_times(&self) -> Option<Vec<f64>> {
        let finished = || self.cells.iter().filter(|cell| cell.is_ok());
        finished().find(|cell| cell.counter("bytes_allocated") > 0 || cell.pauses.count() > 0)?;
        finished()
            .map(Cell::times_outside_pauses)
            .min_by(|left, right| stats::mean(left).total_cmp(&stats::mean(right)))
    }
}

//! The comparisons that a report makes, and which of them show a difference.
//!
//! Every pair of collectors is tested, in each cell and across workloads, and all those tests form
//! one family for Holm's procedure. So it is sound to pick out the winner afterwards.

use gclab_record::experiment::typical_heap;

use crate::cell::{Cell, Level};
pub(crate) use crate::contrast::Contrast;
pub(crate) use crate::metric::Metric;
use crate::results::{Results, Workload};
use crate::stats;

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
    threshold: Option<f64>,
    /// Whether any run shared a pause among threads.
    pub(crate) has_threads: bool,
}

impl<'a> Analysis<'a> {
    /// Makes every comparison.
    pub fn new(results: &'a Results) -> Analysis<'a> {
        let has_threads = results.all_cells().any(Cell::used_threads);
        let untested = Analysis { results, tests: 0, threshold: None, has_threads };
        let mut p_values = Vec::new();
        for &level in &results.levels {
            let single = results.workloads.iter().map(|workload| (Metric::Time, vec![workload]));
            let mut groups: Vec<_> = single.collect();
            for metric in [Metric::Time, Metric::LongestPause, Metric::P99Pause] {
                let common = untested.field(metric, level).workloads;
                if common.len() > 1 || metric != Metric::Time {
                    groups.push((metric, common));
                }
            }
            if untested.has_threads {
                let metric = Metric::ProcessorTime;
                groups.extend(results.workloads.iter().map(|workload| (metric, vec![workload])));
                let common = untested.field(metric, level).workloads;
                if common.len() > 1 {
                    groups.push((metric, common));
                }
            }
            for (metric, workloads) in groups {
                for (index, left) in results.variants.iter().enumerate() {
                    let contrasts = results.variants[..index].iter().filter_map(|right| {
                        untested.contrast(metric, &workloads, level, left, right)
                    });
                    p_values.extend(contrasts.filter_map(|contrast| contrast.p_value()));
                }
            }
        }
        Analysis { tests: p_values.len(), threshold: stats::holm_threshold(p_values), ..untested }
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
        Field::new(self.variants_at(level), &self.results.workloads, |variant, workload| {
            workload.finished(variant, level).and_then(|cell| cell.values(metric)).is_some()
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
        Contrast::new(metric, &cells?, self.noise_floor(workloads))
    }

    /// Whether the runs show a difference, allowing for all the tests that the report makes.
    pub(crate) fn is_shown(&self, contrast: &Contrast) -> bool {
        contrast.is_shown(self.threshold)
    }

    /// Some collectors, from the best to the worst over workloads for which all have the figure.
    pub(crate) fn ranking(
        &self,
        metric: Metric,
        variants: &[&'a str],
        workloads: &[&Workload],
        level: Level,
    ) -> Vec<&'a str> {
        let score = |variant| {
            self.contrast(metric, workloads, level, variant, variants[0])
                .as_ref()
                .map_or(f64::MAX, Contrast::ratio)
        };
        let mut ranking = variants.to_vec();
        ranking.sort_by(|left, right| score(left).total_cmp(&score(right)));
        ranking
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
        let floors = workloads.iter().filter_map(|workload| self.results.noise_floor(workload));
        floors.fold(0.0, f64::max)
    }

    /// The level at which to show detail: of those with the most explained cells, and then the most
    /// finished ones, the middle one.
    pub(crate) fn typical_level(&self, workloads: &[Workload]) -> Option<Level> {
        let tally = |level: Level| {
            let mut explained = 0;
            let mut finished = 0;
            for workload in workloads {
                for cell in self.results.finished_at(workload, level) {
                    explained += usize::from(workload.explanation(cell).is_some());
                    finished += 1;
                }
            }
            (finished > 0).then_some((explained, finished))
        };
        typical_heap(&self.results.levels, tally)
    }
}

impl Workload {
    /// The times outside pauses of the cell in which they are least, if any had a heap to manage.
    fn distilled_times(&self) -> Option<Vec<f64>> {
        let finished = || self.cells.iter().filter(|cell| cell.is_ok());
        finished().find(|cell| cell.counter("bytes_allocated") > 0 || cell.pauses.count() > 0)?;
        finished()
            .map(Cell::times_outside_pauses)
            .min_by(|left, right| stats::mean(left).total_cmp(&stats::mean(right)))
    }
}

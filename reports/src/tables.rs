//! The tables of a report, whatever they are printed on.

use gclab_record::{Bytes, LEAST_HEAP_BASE, Quantiles};

use crate::analysis::{Analysis, Contrast, Field, Metric};
use crate::cell::{Cell, Level};
use crate::format::{count, duration, interval, one_line, percent, significant, time_unit, times};
use crate::results::Workload;
use crate::stats::{self, Estimate};
use crate::table::Table;
use crate::work::{Need, share};

/// What follows a ratio that is not shown to differ from 1.
pub(crate) const NOT_SHOWN: &str = " ~";
const PROCESSOR: &str = "processor time";

/// A mean time and its interval, such as `125 ms ± 3.1`.
pub(crate) fn mean_time(sample: &[f64]) -> String {
    let mean = stats::mean(sample);
    let (_, unit) = time_unit(mean);
    let interval = |half| {
        let decimals = significant(mean / unit).split('.').nth(1).map_or(0, str::len);
        format!(" ± {:.*}", decimals.max(1), half / unit)
    };
    duration(mean) + &stats::half_width(sample).map(interval).unwrap_or_default()
}

/// A quantile of some lengths, or a dash if there are none.
pub(crate) fn length(quantiles: &Quantiles, nanoseconds: u64) -> String {
    if quantiles.count == 0 { "-".to_owned() } else { duration(nanoseconds as f64) }
}

/// A figure, or a dash if there is none.
pub(crate) fn or_dash(figure: Option<impl ToString>) -> String {
    figure.map_or("-".to_owned(), |figure| figure.to_string())
}

pub(crate) fn mark_cons(cell: &Cell) -> String {
    or_dash(cell.estimate(Metric::MarkCons).map(|mean| significant(mean.value)))
}

/// A figure and its interval, such as `0.125 (0.101 to 0.149)`.
fn with_interval(Estimate { value, interval: ends }: Estimate) -> String {
    significant(value) + &interval(ends)
}

/// How often something happens in a run: one count, or the fewest and the most.
fn count_range(cell: &Cell, counter: &str) -> String {
    let counts = || cell.variations().map(|run| run.counters.get(counter).copied().unwrap_or(0));
    match (counts().min().unwrap_or(0), counts().max().unwrap_or(0)) {
        (fewest, most) if fewest == most => count(most),
        (fewest, most) => format!("{}–{}", count(fewest), count(most)),
    }
}

/// The headings of what a run needs beyond its budget, and those sizes.
pub(crate) const EXCESSES: [&str; 3] = ["overshoot", "scratch", "holes"];

pub(crate) fn excesses(need: &Need) -> [String; 3] {
    [need.overshoot, need.scratch, need.holes]
        .map(|size| or_dash(Some(size).filter(|&size| size > Bytes(0))))
}

impl Cell {
    /// The heap's size, and the factor that chose it.
    pub(crate) fn heap_name(&self) -> String {
        match (self.level.factor(), self.stated_heap) {
            (Some(_), Some(size)) => format!("{} = {size}", self.level.name()),
            _ => self.level.name(),
        }
    }

    pub(crate) fn gc_ns_per_kib(&self) -> Option<f64> {
        let allocated = self.counter("bytes_allocated");
        (allocated > 0).then(|| self.mean_collecting_ns() * 1024.0 / allocated as f64)
    }
}

impl Workload {
    /// The label, and what is known of the job.
    pub(crate) fn title(&self) -> String {
        let input = self.job.input.iter().map(|input| format!(", on {}", input.name));
        let live =
            self.survey.iter().map(|survey| format!(", peak live {}", survey.peak_live_bytes));
        let floor = self
            .is_below_heap_base()
            .then(|| format!(" (heap factors multiply {LEAST_HEAP_BASE})"));
        std::iter::once(self.label.clone()).chain(input).chain(live).chain(floor).collect()
    }
}

impl Analysis<'_> {
    /// How to read the tables.
    pub(crate) fn legend(&self) -> String {
        format!(
            "Ratios are against {}, with {} a cell, and less is better. ± and (a to b) give the 95% interval; ~ marks a ratio for which no difference was shown.",
            one_line(self.results.baseline()),
            self.results.runs_per_cell()
        )
    }

    fn against_baseline(
        &self,
        metric: Metric,
        workloads: &[&Workload],
        level: Level,
        variant: &str,
    ) -> String {
        let baseline = self.results.baseline();
        let shown = |contrast: Contrast| {
            let figure = if workloads.len() == 1 {
                times(contrast.ratio())
            } else {
                contrast.with_interval()
            };
            match self.is_shown(&contrast) {
                _ if variant == baseline => "1".to_owned(),
                true => figure,
                false => figure + NOT_SHOWN,
            }
        };
        self.contrast(metric, workloads, level, variant, baseline).map_or("-".to_owned(), shown)
    }

    /// Geometric means across workloads, against the baseline. Work can be 0, so its means are plain.
    pub(crate) fn summary_table(&self) -> Table {
        let headings = [
            "workloads",
            "time",
            PROCESSOR,
            "own time",
            "LBO",
            "mark/cons",
            "counts/object",
            "workloads with pauses",
            "p99 pause",
            "longest pause",
            "finished",
        ];
        let mut table = Table::new(&["heap", self.results.noun()], &headings);
        for &level in &self.results.levels {
            let timed = self.field(Metric::Time, level);
            let traced = self.field(Metric::MarkCons, level);
            let paused = self.field(Metric::LongestPause, level);
            for variant in self.variants_at(level) {
                let extent = |field: &Field<'_>| {
                    if field.variants.contains(&variant) {
                        field.workloads.len().to_string()
                    } else {
                        "-".to_owned()
                    }
                };
                let cells = || {
                    self.results
                        .all_cells()
                        .filter(|cell| cell.variant == variant && cell.level == level)
                };
                let rate = |workload: &&Workload| {
                    Some(workload.finished(variant, level)?.work?.counts_per_object.unwrap_or(0.0))
                };
                let rates: Option<Vec<_>> = traced.workloads.iter().map(rate).collect();
                let counts = rates.as_deref().map(stats::mean);
                let work = self.mean(Metric::MarkCons, &traced.workloads, level, variant);
                table.push([
                    level.name(),
                    variant.to_owned(),
                    extent(&timed),
                    self.against_baseline(Metric::Time, &timed.workloads, level, variant),
                    self.processor_ratio(&timed.workloads, level, variant),
                    self.against_baseline(Metric::OwnTime, &timed.workloads, level, variant),
                    self.overhead_figure(&timed.workloads, level, variant),
                    or_dash(work.map(with_interval)),
                    or_dash(counts.filter(|&counts| counts > 0.0).map(significant)),
                    extent(&paused),
                    self.against_baseline(Metric::P99Pause, &paused.workloads, level, variant),
                    self.against_baseline(Metric::LongestPause, &paused.workloads, level, variant),
                    format!(
                        "{} of {}",
                        cells().filter(|cell| cell.is_ok()).count(),
                        cells().count()
                    ),
                ]);
            }
        }
        table.without_blank(&[PROCESSOR, "mark/cons", "counts/object"])
    }

    /// With one thread, processor time says nothing that the time does not.
    fn processor_ratio(&self, workloads: &[&Workload], level: Level, variant: &str) -> String {
        let ratio = || self.against_baseline(Metric::ProcessorTime, workloads, level, variant);
        or_dash(self.has_threads.then(ratio))
    }

    fn overhead_figure(&self, workloads: &[&Workload], level: Level, variant: &str) -> String {
        let Some(overhead) = self.overhead(workloads, level, variant) else {
            return "-".to_owned();
        };
        let mark = if overhead.is_clear_of_noise() { "" } else { NOT_SHOWN };
        significant(overhead.ratio()) + &interval(overhead.interval()) + mark
    }

    /// A row for each cell of a workload. One that did not finish shows its outcome.
    pub(crate) fn cell_table(
        &self,
        workload: &Workload,
        headings: &[impl AsRef<str>],
        figures: impl Fn(&Cell) -> Vec<String>,
    ) -> Table {
        let mut table = Table::new(&["heap", self.results.noun()], headings);
        for cell in self.results.cells(workload) {
            let figures =
                if cell.is_ok() { figures(cell) } else { vec![cell.outcome.name().to_owned()] };
            table.push([cell.heap_name(), cell.variant.clone()].into_iter().chain(figures));
        }
        table
    }

    /// The main figures of each cell.
    pub(crate) fn workload_table(&self, workload: &Workload) -> Table {
        let headings = [
            "time",
            "time ratio",
            PROCESSOR,
            "its ratio",
            "LBO",
            "GC share",
            "GC ns/KiB",
            "mark/cons",
            "counts/object",
            "minor GCs",
            "full GCs",
            "increments",
            "p99 pause",
            "longest pause",
            "memory needed",
        ];
        let table = self.cell_table(workload, &headings, |cell| {
            let pause = |metric| or_dash(cell.estimate(metric).map(|mean| duration(mean.value)));
            // Within a fixed heap, what is needed says little more than the heap's size does.
            let is_news = |need: &Need| cell.settings.heap_bytes.is_none() || need.is_past_budget();
            vec![
                mean_time(&cell.times()),
                self.against_baseline(Metric::Time, &[workload], cell.level, &cell.variant),
                or_dash(
                    cell.processor_times().filter(|_| self.has_threads).as_deref().map(mean_time),
                ),
                self.processor_ratio(&[workload], cell.level, &cell.variant),
                self.overhead_figure(&[workload], cell.level, &cell.variant),
                percent(cell.gc_share()),
                or_dash(cell.gc_ns_per_kib().map(significant)),
                or_dash(cell.estimate(Metric::MarkCons).map(with_interval)),
                or_dash(cell.work.and_then(|work| work.counts_per_object).map(significant)),
                count_range(cell, "minor_collections"),
                count_range(cell, "full_collections"),
                or_dash((cell.counter("increments") > 0).then(|| count_range(cell, "increments"))),
                pause(Metric::P99Pause),
                pause(Metric::LongestPause),
                or_dash(cell.need.filter(is_news).map(|need| need.total)),
            ]
        });
        table.without_blank(&[
            PROCESSOR,
            "its ratio",
            "mark/cons",
            "counts/object",
            "increments",
            "memory needed",
        ])
    }

    /// The memory that each collector needs in its minimum heap, for each of some workloads.
    pub(crate) fn min_heap_table(&self, workloads: &[Workload]) -> Table {
        let headings = ["peak live", "memory needed", "bytes", "over peak live", "budget"];
        let mut table =
            Table::new(&["workload", self.results.noun()], &[&headings[..], &EXCESSES].concat());
        for workload in workloads {
            let live = workload.survey.as_ref().map(|survey| survey.peak_live_bytes);
            for variant in &self.results.variants {
                let mut row = vec![workload.label.clone(), variant.clone(), or_dash(live)];
                match workload.min_heaps.get(variant) {
                    None => continue,
                    Some(Err(outcome)) => row.push(outcome.name().to_owned()),
                    Some(Ok(need)) => {
                        let live = live.filter(|&live| live > Bytes(0));
                        row.extend([
                            need.total.to_string(),
                            count(need.total.0),
                            or_dash(live.map(|live| times(share(need.total, live)))),
                            need.budget.to_string(),
                        ]);
                        row.extend(excesses(need));
                    }
                }
                table.push(row);
            }
        }
        table.without_blank(&EXCESSES)
    }

    /// The spread of times where no collector has anything to do.
    pub(crate) fn noise_sentences(&self) -> Vec<String> {
        let sentence = |noise: &Workload| {
            let mut cells: Vec<_> = noise.cells.iter().filter(|cell| cell.is_ok()).collect();
            cells.sort_by(|left, right| left.mean_time().total_cmp(&right.mean_time()));
            let [fastest, slowest] = [cells.first()?, cells.last()?]
                .map(|cell| format!("{} {}", cell.variant, mean_time(&cell.times())));
            let floor = percent(self.results.noise_floor(noise)?);
            Some(format!(
                "The noise floor is {floor}: the spread of {}, which allocates nothing (from {fastest} to {slowest}).",
                noise.label,
            ))
        };
        self.results.noise.iter().filter_map(sentence).collect()
    }
}

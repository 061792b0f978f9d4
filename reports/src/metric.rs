//! The figures by which collectors are compared.

use crate::cell::{Cell, Run};
use crate::stats::Estimate;

/// A figure of which each run gives one, and of which less is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Metric {
    Time,
    /// Of all threads together.
    ProcessorTime,
    /// Outside all the collector's timed work.
    OwnTime,
    /// The collector's timed work: its pauses, and such work between them as lazy sweeping.
    GcTime,
    LongestPause,
    P99Pause,
    /// Bytes traced for each byte allocated.
    MarkCons,
    /// The memory that a run needed.
    Memory,
}

impl Metric {
    pub(crate) const ALL: [Metric; 8] = [
        Metric::Time,
        Metric::ProcessorTime,
        Metric::OwnTime,
        Metric::GcTime,
        Metric::LongestPause,
        Metric::P99Pause,
        Metric::MarkCons,
        Metric::Memory,
    ];

    /// Its name in a sentence or a heading.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Metric::Time => "time",
            Metric::ProcessorTime => "processor time",
            Metric::OwnTime => "own time",
            Metric::GcTime => "GC time",
            Metric::LongestPause => "longest pause",
            Metric::P99Pause => "p99 pause",
            Metric::MarkCons => "mark/cons",
            Metric::Memory => "memory needed",
        }
    }

    /// Its name in an exported file, with its unit.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Metric::Time => "time_ns",
            Metric::ProcessorTime => "processor_time_ns",
            Metric::OwnTime => "own_time_ns",
            Metric::GcTime => "gc_time_ns",
            Metric::LongestPause => "longest_pause_ns",
            Metric::P99Pause => "p99_pause_ns",
            Metric::MarkCons => "mark_cons",
            Metric::Memory => "memory_needed_bytes",
        }
    }

    /// Whether it comes from counters, and so varies only with where collections fall.
    pub(crate) fn is_counted(self) -> bool {
        matches!(self, Metric::MarkCons | Metric::Memory)
    }

    /// How its mean across workloads is taken.
    pub(crate) fn kind_of_mean(self) -> &'static str {
        if self.can_be_zero() { "arithmetic" } else { "geometric" }
    }

    /// Whether a run that never collects has none of it. Such a figure has no logarithm, so its
    /// mean across workloads is plain, where that of the others is geometric.
    pub(crate) fn can_be_zero(self) -> bool {
        matches!(self, Metric::GcTime | Metric::MarkCons)
    }
}

impl Cell {
    /// The figure in each run, if every run has it.
    ///
    /// A figure from counters is given once for each variation, since to repeat a run tells nothing new of
    /// it. So runs that were not varied give one value, which has no interval and passes no test.
    pub(crate) fn values(&self, metric: Metric) -> Option<Vec<f64>> {
        match metric {
            Metric::Time => Some(self.times()),
            Metric::ProcessorTime => self.processor_times(),
            Metric::OwnTime => Some(self.own_times()),
            Metric::GcTime => Some(self.collecting_times()),
            Metric::LongestPause | Metric::P99Pause if !self.has_collected() => None,
            Metric::LongestPause => Some(self.sample(|run| run.pauses.max)),
            Metric::P99Pause => Some(self.sample(|run| run.pauses.p99)),
            Metric::MarkCons => self.counted(|run| Some(run.work?.mark_cons())),
            Metric::Memory => self.counted(|run| Some(run.need?.total.0.max(1) as f64)),
        }
    }

    pub(crate) fn counts_references(&self) -> bool {
        self.work.is_some_and(|work| work.counts_per_object.is_some())
    }

    /// A run of each variation. Where a sweep found no collection to move, every run is its own.
    fn counted_runs(&self) -> Vec<&Run> {
        match self.is_spread && self.is_ok() && self.pauses.count() == 0 {
            true => self.runs.iter().collect(),
            false => self.variations().collect(),
        }
    }

    /// A figure from the counters of each variation, if all have it.
    pub(crate) fn counted(&self, figure: impl Fn(&Run) -> Option<f64>) -> Option<Vec<f64>> {
        self.counted_runs()
            .into_iter()
            .map(figure)
            .collect::<Option<Vec<_>>>()
            .filter(|values| !values.is_empty())
    }

    /// The figure's mean and interval, if the cell finished and has it.
    pub(crate) fn estimate(&self, metric: Metric) -> Option<Estimate> {
        Some(Estimate::of(&self.values(metric).filter(|_| self.is_ok())?))
    }

    /// The same for a counter.
    pub(crate) fn counter_estimate(&self, name: &str) -> Option<Estimate> {
        let values = self.counted(|run| Some(*run.counters.get(name)? as f64));
        Some(Estimate::of(&values.filter(|_| self.is_ok())?))
    }
}

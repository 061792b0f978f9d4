//! What is kept of the runs of one workload under one collector in one heap.

use std::collections::BTreeMap;

use gclab_record::experiment::HeapBase;
use gclab_record::{
    Build, Bytes, Counters, Distribution, Outcome, Phases, Quantiles, Record, SettingsRecord,
    Timing,
};

use crate::curves::{Occupancy, Timeline};
use crate::means::Total;
use crate::stats;
use crate::work::{Need, Work};

/// Counters that only state a setting.
pub(crate) const SETTING_COUNTERS: [&str; 5] =
    ["mean_limit_bytes", "block_bytes", "page_bytes", "nursery_bytes", "mean_nursery_bytes"];

/// A heap size, in the terms in which it was chosen. One level spans workloads.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Level {
    /// A multiple of the workload's peak live size, or of the least base.
    Factor(f64),
    /// A multiple of the least of the workload's minimum heaps.
    OfMinimum(f64),
    Fixed(Bytes),
    /// Up to this size.
    Resizing(Bytes),
}

impl Level {
    pub(crate) const USUAL: Level = Level::Resizing(SettingsRecord::DEFAULT_MAX_HEAP);

    pub(crate) fn of(record: &Record) -> Level {
        let factor = record.placement.and_then(|placement| match placement.heap_base {
            HeapBase::Live => placement.heap_factor.map(Level::Factor),
            HeapBase::Minheap => placement.heap_factor.map(Level::OfMinimum),
        });
        let fixed = record.settings.heap_bytes.map(Level::Fixed);
        factor.or(fixed).unwrap_or(Level::Resizing(record.settings.max_heap_bytes))
    }

    /// The multiple, if it is one of anything.
    pub(crate) fn factor(self) -> Option<f64> {
        match self {
            Level::Factor(factor) | Level::OfMinimum(factor) => Some(factor),
            Level::Fixed(_) | Level::Resizing(_) => None,
        }
    }

    pub(crate) fn name(self) -> String {
        match self {
            Level::Factor(factor) => format!("{factor}×"),
            Level::OfMinimum(factor) => format!("{factor}× minimum"),
            Level::Fixed(size) => size.to_string(),
            _ if self == Level::USUAL => "resizing".to_owned(),
            Level::Resizing(most) => format!("resizing up to {most}"),
        }
    }
}

/// What the times of runs are read from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Clock {
    #[default]
    Wall,
    /// For a host that was busy. A run that did not measure this has its wall time.
    Processor,
}

/// A run's time by one clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Time {
    pub(crate) total_ns: u64,
    pub(crate) gc_ns: u64,
}

impl Time {
    pub(crate) fn between_pauses_ns(self) -> u64 {
        self.total_ns - self.gc_ns
    }
}

/// What a sweep changes between a cell's runs, so that their collections fall in different places. Runs of
/// one variation have the same counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Variation {
    pub(crate) heap_bytes: Option<Bytes>,
    pub(crate) prefill_bytes: Bytes,
}

/// What is kept of one run.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub(crate) outcome: Outcome,
    pub(crate) variation: Variation,
    pub(crate) counters: Counters,
    pub(crate) work: Option<Work>,
    pub(crate) need: Option<Need>,
    pub(crate) wall: Time,
    pub(crate) processor: Option<Time>,
    /// The processor time of all threads together, if that was measured.
    pub(crate) all_threads_ns: Option<u64>,
    pub(crate) used_threads: bool,
    pub(crate) phase_ns: Phases,
    /// The collector's work between pauses, if that was measured.
    pub(crate) outside_pauses_ns: Option<u64>,
    pub(crate) is_disturbed: bool,
    pub(crate) peak_resident_bytes: Option<Bytes>,
    /// Without the time for which the host ran something else.
    pub(crate) pauses: Quantiles,
    /// At each of the curves' windows.
    pub(crate) bmu: Vec<f64>,
}

impl Run {
    pub(crate) fn time(&self, clock: Clock) -> Time {
        self.processor.filter(|_| clock == Clock::Processor).unwrap_or(self.wall)
    }
}

/// One kind of latency, over a cell's runs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lengths {
    pub(crate) all: Distribution,
    /// The 99th percentile of each run.
    pub(crate) p99s: Vec<f64>,
}

impl Lengths {
    fn add(&mut self, run: &Distribution) {
        self.all.merge(run);
        self.p99s.push(run.quantile(0.99) as f64);
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Latencies {
    pub(crate) simple: Lengths,
    pub(crate) metered: Lengths,
    /// Over how long the pace was taken, unless it was the whole run.
    pub(crate) window_ns: Option<u64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Cell {
    /// The collector's spec, and any other setting that differs from its default. If two builds ran
    /// that on one workload, it ends with the build's number.
    pub(crate) variant: String,
    pub(crate) build: Build,
    pub(crate) level: Level,
    /// Of the first run.
    pub(crate) settings: SettingsRecord,
    /// The size about which its runs' heaps are spread, unless they resized themselves.
    pub(crate) stated_heap: Option<Bytes>,
    /// Whether a sweep set out to move the collections from run to run.
    pub(crate) is_spread: bool,
    /// The worst outcome of its runs. Figures are shown only if that is `Ok`.
    pub(crate) outcome: Outcome,
    pub(crate) message: Option<String>,
    pub(crate) runs: Vec<Run>,
    /// The same for all the cells of a report.
    pub(crate) clock: Clock,
    /// This and the next two are means over the variations.
    pub(crate) counters: Counters,
    pub(crate) work: Option<Work>,
    pub(crate) need: Option<Need>,
    /// The pauses of all runs.
    pub(crate) pauses: Distribution,
    pub(crate) latency: Option<Latencies>,
    /// Of the first run.
    pub(crate) occupancy: Occupancy,
    /// For each variation, the index of its first run to finish.
    first_runs: BTreeMap<Variation, usize>,
    total_counters: Total<Counters>,
    total_work: Total<Option<Work>>,
    total_need: Total<Option<Need>>,
}

impl Cell {
    /// A cell for runs like this one, with none in it yet.
    pub(crate) fn new(record: &Record, variant: String, clock: Clock) -> Cell {
        Cell {
            variant,
            build: record.build.clone(),
            level: Level::of(record),
            settings: record.settings.clone(),
            stated_heap: record.stated_heap(),
            is_spread: record.placement.is_some_and(|placement| placement.is_spread),
            outcome: Outcome::Ok,
            message: None,
            runs: Vec::new(),
            clock,
            counters: record.counters.clone(),
            work: Work::of(record),
            need: Need::of(record),
            pauses: Distribution::default(),
            latency: None,
            occupancy: Timeline::of(record).occupancy(record),
            first_runs: BTreeMap::new(),
            total_counters: Total::default(),
            total_work: Total::default(),
            total_need: Total::default(),
        }
    }

    pub(crate) fn is_ok(&self) -> bool {
        self.outcome == Outcome::Ok
    }

    /// One figure from each run. A clock's reading is at least 1 ns, so that ratios exist.
    pub(crate) fn sample(&self, figure: impl Fn(&Run) -> u64) -> Vec<f64> {
        self.runs.iter().map(|run| figure(run).max(1) as f64).collect()
    }

    pub(crate) fn times_by(&self, clock: Clock) -> Vec<f64> {
        self.sample(|run| run.time(clock).total_ns)
    }

    pub(crate) fn times(&self) -> Vec<f64> {
        self.times_by(self.clock)
    }

    /// The processor time of all threads in each run, if every run has it.
    pub(crate) fn processor_times(&self) -> Option<Vec<f64>> {
        self.runs.iter().map(|run| Some(run.all_threads_ns?.max(1) as f64)).collect()
    }

    pub(crate) fn used_threads(&self) -> bool {
        self.runs.iter().any(|run| run.used_threads)
    }

    pub(crate) fn mean_time(&self) -> f64 {
        stats::mean(&self.times())
    }

    pub(crate) fn times_outside_pauses(&self) -> Vec<f64> {
        self.sample(|run| run.time(self.clock).between_pauses_ns())
    }

    pub(crate) fn mean_gc_ns(&self) -> f64 {
        self.runs.iter().map(|run| run.time(self.clock).gc_ns as f64).sum::<f64>()
            / self.runs.len() as f64
    }

    pub(crate) fn counter(&self, name: &str) -> u64 {
        self.counters.get(name).copied().unwrap_or(0)
    }

    /// Whether every count of work is equal. A counter that is not kept counts as 0.
    pub(crate) fn did_the_same_as(&self, other: &Cell) -> bool {
        let names = self.counters.keys().chain(other.counters.keys());
        let mut work = names.filter(|name| !SETTING_COUNTERS.contains(&name.as_str()));
        work.all(|name| self.counter(name) == other.counter(name))
    }

    /// One finished run of each variation, in the order of the variations.
    pub(crate) fn variations(&self) -> impl Iterator<Item = &Run> {
        self.first_runs.values().map(|&index| &self.runs[index])
    }

    /// Takes the latest run into the means, if it is the first of its variation to finish.
    fn update_means(&mut self) {
        let index = self.runs.len() - 1;
        let run = &self.runs[index];
        if run.outcome == Outcome::Ok
            && *self.first_runs.entry(run.variation).or_insert(index) == index
        {
            self.counters = self.total_counters.add(&run.counters);
            self.work = self.total_work.add(&run.work);
            self.need = self.total_need.add(&run.need);
        }
    }

    pub(crate) fn add(&mut self, record: &Record) {
        let mut pauses = Distribution::default();
        record.pauses.iter().for_each(|pause| pauses.add(pause.own_ns()));
        self.pauses.merge(&pauses);
        let timeline = Timeline::of(record);
        let (heap_bytes, prefill_bytes) = record.settings.variation();
        let variation = Variation { heap_bytes, prefill_bytes };
        let measured = record.processor_timing();
        self.runs.push(Run {
            outcome: record.outcome,
            variation,
            counters: record.counters.clone(),
            work: Work::of(record),
            need: Need::of(record),
            wall: Time { total_ns: record.timing.wall_ns, gc_ns: record.timing.gc_ns },
            processor: measured
                .map(|_| Time { total_ns: timeline.length_ns, gc_ns: timeline.paused_ns }),
            all_threads_ns: record.timing.all_threads_cpu_ns(),
            used_threads: record.timing.threads.is_some(),
            phase_ns: record.timing.phase_ns.clone(),
            outside_pauses_ns: record.timing.outside_pauses_ns,
            is_disturbed: record.outcome == Outcome::Ok
                && measured.is_some_and(Timing::is_disturbed),
            peak_resident_bytes: record.timing.peak_resident_bytes,
            pauses: pauses.quantiles(),
            bmu: timeline.bmu(),
        });
        self.update_means();
        if record.outcome > self.outcome {
            self.outcome = record.outcome;
            self.message = record.message.clone();
        }
        if let Some(latency) = &record.timing.latency {
            let all = self.latency.get_or_insert_default();
            all.simple.add(&latency.simple);
            all.metered.add(&latency.metered);
            all.window_ns = latency.window_ns;
        }
    }
}

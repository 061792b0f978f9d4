//! What a reader must know before trusting a report's figures.

use std::collections::BTreeMap;

use gclab_record::{Build, Bytes, Timing};

use super::lines;
use crate::analysis::Analysis;
use crate::cell::{Cell, Level, Run};
use crate::format::{list, plural};
use crate::results::{Results, Workload};
use crate::snapshot::NO_LIFETIMES;
use crate::work::{Need, share};

/// Luck is worth a warning once it could be this share of a cell's tracing.
const MUCH_LUCK: f64 = 0.5;
/// A sound generational collector in a tight heap makes as many full collections as minor ones.
const MOSTLY_FULL: f64 = 0.6;
/// In a handful of collections, one more or less changes any ratio.
const LEAST_COLLECTIONS: u64 = 5;

impl Results {
    fn busy_host(&self) -> Option<String> {
        let disturbed = self.timed_runs().filter(|run| run.is_disturbed).count();
        let mut sentence = format!(
            "The host was busy: {disturbed} of {} waited for a processor for over {}% of the time. So all times and verdicts here rest on processor time, which other work can still inflate.",
            plural(self.timed_runs().count(), "run"),
            Timing::DISTURBED_SHARE * 100.0
        );
        if self.timed_runs().any(|run| run.processor.is_none()) {
            sentence += " Runs that recorded none have their wall time.";
        }
        if self.all_cells().any(|cell| cell.latency.is_some()) {
            sentence += " Request latencies include the waiting.";
        }
        (disturbed > 0).then_some(sentence)
    }
}

impl Analysis<'_> {
    /// A word or two on each warning that could overturn the answer.
    pub(crate) fn alerts(&self) -> Vec<String> {
        let results = self.results;
        let mut alerts = Vec::new();
        let failed: Vec<_> =
            results.workloads.iter().filter(|workload| !workload.is_measured()).collect();
        match failed[..] {
            [] => {}
            [only] => alerts.push(format!("{} failed", only.name)),
            _ => alerts.push(format!("{} workloads failed", failed.len())),
        }
        let measured = results.workloads.iter().filter(|workload| workload.is_measured());
        let worst = measured.flat_map(|workload| &workload.cells).map(|cell| cell.outcome).max();
        alerts.extend(
            worst.filter(|outcome| outcome.is_a_mistake()).map(|outcome| outcome.name().to_owned()),
        );
        alerts.extend(results.builds.iter().any(Build::is_debug).then(|| "debug build".to_owned()));
        alerts.extend(results.busy_host().map(|_| "busy host".to_owned()));
        lines(alerts)
    }

    /// All that qualifies the verdicts, with the gravest first.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let workloads = &self.results.workloads;
        let mut warnings = Vec::from_iter(self.results.busy_host());
        if self.results.builds.iter().any(Build::is_debug) {
            warnings.push(
                "These timings are from a debug build, and are worthless. Build with --release."
                    .to_owned(),
            );
        }
        warnings.extend(self.failures());
        warnings.extend(self.results.warnings.iter().cloned());
        let snapshots: Vec<_> = workloads
            .iter()
            .filter(|workload| workload.job.is_snapshot)
            .map(|workload| &workload.name)
            .collect();
        if !snapshots.is_empty() {
            warnings.push(format!(
                "{NO_LIFETIMES} On {}, all of the graph lives and all else dies at once.",
                list(snapshots)
            ));
        }
        let is_unfloored = |workload: &Workload| {
            workload.is_measured() && self.results.noise_floor(workload).is_none()
        };
        if self.tests > 0 && workloads.iter().any(is_unfloored) {
            warnings.push("The noise floor was not measured, so a small difference may come from code layout.".to_owned());
        }
        let baseline = self.results.baseline();
        if let Some(chosen) = &self.results.baseline
            && chosen != baseline
            && self.results.variants.contains(chosen)
        {
            warnings.push(format!(
                "The baseline, {chosen}, finished nothing, so ratios are against {baseline}."
            ));
        }
        warnings.extend(self.locked_in_step());
        warnings.extend(self.past_budget());
        warnings.extend(self.identical_work());
        warnings.extend(self.cut_options());
        warnings.extend(self.idle_collectors());
        lines(warnings)
    }

    /// The workloads on which the exact size of the heap may decide much of some collector's work.
    fn locked_in_step(&self) -> Option<String> {
        let may_lock = |workload: &&Workload| {
            let mut cells = workload
                .cells
                .iter()
                .filter(|cell| cell.is_ok() && matches!(cell.level, Level::Fixed(_)));
            cells.any(|cell| {
                cell.work
                    .is_some_and(|work| workload.lock_luck(cell) > MUCH_LUCK * work.mark_cons())
            })
        };
        let names =
            list(self.results.workloads.iter().filter(may_lock).map(|workload| &workload.name));
        (!names.is_empty()).then(|| format!(
            "The live size of {names} rises and falls, so collections can lock in step with it in a heap of one exact size. A slightly different heap may give other figures; --heap-factors averages that out."
        ))
    }

    /// For each collector that finished only by taking much more than its budget, the worst case.
    fn past_budget(&self) -> Vec<String> {
        let sentence = |variant: &String| {
            let needs = self.results.workloads.iter().flat_map(|workload| {
                let cells = workload.cells.iter().filter(|cell| cell.variant == *variant);
                cells.flat_map(Cell::variations).filter_map(move |run| Some((workload, run.need?)))
            });
            let excess = |(_, need): &(_, Need)| share(need.total, need.budget);
            let (workload, need) =
                needs.max_by(|left, right| excess(left).total_cmp(&excess(right)))?;
            need.is_past_budget().then(|| format!(
                "{variant} finished only by passing its budget: at worst, it needed {} in a heap of {} on {}.",
                need.total, need.budget, workload.name
            ))
        };
        self.results.variants.iter().filter_map(sentence).collect()
    }

    /// The collectors that have a nursery, but make mostly full collections in every run of some heap.
    pub(super) fn unused_nurseries(&self, workload: &Workload) -> Vec<String> {
        let is_mostly_full = |run: &Run| {
            run.work.is_some_and(|work| {
                let (fulls, minors) = (work.unforced_fulls, work.minors.count);
                (minors > 0 || run.counters.contains_key("nursery_bytes"))
                    && fulls >= LEAST_COLLECTIONS
                    && fulls as f64 > MOSTLY_FULL * (fulls + minors) as f64
            })
        };
        let sentence = |variant: &String| {
            let cells =
                self.results.levels.iter().filter_map(|&level| workload.finished(variant, level));
            let heaps = list(
                cells
                    .filter(|cell| cell.runs.iter().all(is_mostly_full))
                    .map(|cell| cell.level.name()),
            );
            (!heaps.is_empty()).then(|| {
                format!(
                    "{variant} makes mostly full collections at {heaps}, in spite of its nursery."
                )
            })
        };
        self.results.variants.iter().filter_map(sentence).collect()
    }

    /// The specs that did the very same work, as when an option cannot act in a small heap.
    fn identical_work(&self) -> Vec<String> {
        let results = self.results;
        let mut places: BTreeMap<Vec<&str>, Vec<String>> = BTreeMap::new();
        for workload in &results.workloads {
            let mut heaps: BTreeMap<Vec<&str>, Vec<String>> = BTreeMap::new();
            for &level in &results.levels {
                let mut rest: Vec<_> = results.finished_at(workload, level).collect();
                // Threads are meant to change no count.
                rest.retain(|cell| !cell.used_threads());
                while let Some(&first) = rest.first() {
                    let alike = rest.extract_if(.., |cell| cell.did_the_same_as(first));
                    heaps
                        .entry(alike.map(|cell| cell.variant.as_str()).collect())
                        .or_default()
                        .push(level.name());
                }
            }
            for (alike, heaps) in heaps.into_iter().filter(|(alike, _)| alike.len() > 1) {
                let place = match heaps.len() == results.levels.len() {
                    true => workload.label.clone(),
                    false => format!("{} (at {})", workload.label, list(heaps)),
                };
                places.entry(alike).or_default().push(place);
            }
        }
        let sentence = |(alike, places)| {
            format!(
                "{} did identical work on {}: every count is equal, so what sets them apart changed nothing that is counted there.",
                list(alike),
                list(places)
            )
        };
        places.into_iter().map(sentence).collect()
    }

    /// Where a size option, such as `nursery`, came to under nine tenths of that, by its counter,
    /// `nursery_bytes`. Less is lost to the ends of pages.
    fn cut_options(&self) -> Vec<String> {
        let mut cuts: BTreeMap<(&str, &str), Vec<Bytes>> = BTreeMap::new();
        for cell in self.results.all_cells() {
            for (option, value) in &cell.settings.options {
                if let Some(Bytes(asked)) = Bytes::parse(value)
                    && let Some(&given) = ["mean_", ""]
                        .iter()
                        .find_map(|sort| cell.counters.get(&format!("{sort}{option}_bytes")))
                    && given < asked - asked / 10
                {
                    cuts.entry((&cell.variant, option)).or_default().push(Bytes(given));
                }
            }
        }
        let sentence = |((variant, option), sizes): (_, Vec<Bytes>)| {
            let size = match sizes.iter().min().zip(sizes.iter().max()) {
                Some((least, most)) if least < most => format!("{least} to {most}"),
                _ => sizes[0].to_string(),
            };
            format!(
                "{variant} had a {option} of only {size}, where that was cut to fit the heap or rounded."
            )
        };
        cuts.into_iter().map(sentence).collect()
    }

    fn idle_collectors(&self) -> Option<String> {
        let tally = |workload: &Workload| {
            let finished = workload.cells.iter().filter(|cell| cell.is_ok());
            let idle = finished
                .clone()
                .filter(|cell| cell.pauses.count() == 0 && cell.settings.gc != "no-gc");
            let idle = idle.count();
            let all = finished.count();
            (idle > 0).then(|| format!("{} ({idle} of {all})", workload.label))
        };
        let tallies: Vec<_> = self.results.workloads.iter().filter_map(tally).collect();
        (!tallies.is_empty()).then(|| {
            format!(
                "Some cells finished without a collection, so they say nothing of its cost: {}. \
                 More work or a smaller heap would make them collect, if the program makes garbage.",
                list(tallies)
            )
        })
    }
}

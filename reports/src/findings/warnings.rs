//! What a reader must know before trusting a report's figures.

use std::collections::BTreeMap;

use gclab_record::{Bytes, Outcome, Timing};

use crate::analysis::Analysis;
use crate::cell::Cell;
use crate::format::{list, plural};
use crate::results::{Results, Workload};
use crate::snapshot::NO_LIFETIMES;

impl Results {
    /// What opens a report, if runs stayed disturbed.
    pub(crate) fn busy_host(&self) -> Option<String> {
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
    pub(super) fn warnings(&self) -> Vec<String> {
        let workloads = &self.results.workloads;
        let mut warnings = self.results.warnings.clone();
        for workload in workloads {
            let wrong = workload.cells.iter().filter(|cell| cell.outcome == Outcome::WrongOutput);
            warnings.extend(wrong.map(|cell| {
                let variant = &cell.variant;
                let heap = self.results.phrase(cell.level);
                format!(
                    "WRONG OUTPUT: {} printed the wrong answer under {variant} in {heap}.",
                    workload.label
                )
            }));
        }
        if self.results.builds.iter().any(gclab_record::Build::is_debug) {
            warnings.push(
                "These timings are from a debug build, and are worthless. Build with --release."
                    .to_owned(),
            );
        }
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
        let compares = self.results.variants.len() > 1 && !self.results.levels.is_empty();
        let unfloored = |workload: &Workload| {
            !workload.cells.is_empty() && self.results.noise_floor(workload).is_none()
        };
        if compares && self.tests == 0 && self.results.all_cells().any(Cell::is_ok) {
            warnings.push("No two cells with more than one run each can be compared, so no difference can be shown.".to_owned());
        } else if compares && workloads.iter().any(unfloored) {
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
        warnings.extend(self.identical_work());
        warnings.extend(self.cut_options());
        warnings.extend(self.idle_collectors());
        warnings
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

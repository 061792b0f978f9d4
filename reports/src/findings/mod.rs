//! What the verdicts say, in sentences.
//!
//! Nothing here judges. A sentence states a [`Verdict`], and a reason follows from measured figures and
//! never from a collector's name, so it holds for any collector.

mod answer;
mod failures;
mod reasons;
mod threads;
mod warnings;
mod wording;

pub(crate) use wording::FEW;

use crate::analysis::{Analysis, Metric};
use crate::cell::Level;
use crate::format::{list, one_line, plural};
use crate::results::Workload;
use crate::verdict::{Doubt, Verdict};

/// The sentences on one subject.
pub(crate) struct Finding {
    pub(crate) topic: &'static str,
    pub(crate) sentences: Vec<String>,
}

fn lines(sentences: impl IntoIterator<Item = String>) -> Vec<String> {
    sentences.into_iter().map(|sentence| one_line(&sentence)).collect()
}

impl<'a> Analysis<'a> {
    /// The verdicts that a report puts into words, under their topics.
    fn topics(&self) -> Vec<(&'static str, Verdict<'a>)> {
        let topics =
            [("Time", Metric::Time), ("Pauses", Metric::LongestPause), ("Work", Metric::MarkCons)];
        let verdict = |(topic, metric)| Some((topic, self.verdict(metric, self.focus()?)));
        let resizing =
            self.results.levels.iter().rfind(|level| matches!(level, Level::Resizing(_)));
        let resizing =
            self.focus().filter(|level| matches!(level, Level::Resizing(_))).or(resizing.copied());
        let memory = self.memory_verdict(resizing).map(|verdict| ("Memory", verdict));
        topics.into_iter().filter_map(verdict).chain(memory).collect()
    }

    /// Who wins by each figure, how sure that is, and why.
    pub(crate) fn findings(&self) -> Vec<Finding> {
        let topics =
            self.topics().into_iter().map(|(topic, verdict)| (topic, self.account(&verdict)));
        let others = [
            ("Heap size", self.other_heaps()),
            ("Threads", self.focus().map(|level| self.thread_costs(level)).unwrap_or_default()),
        ];
        let finding = |(topic, sentences)| Finding { topic, sentences: lines(sentences) };
        topics.chain(others).map(finding).filter(|finding| !finding.sentences.is_empty()).collect()
    }

    /// A verdict across workloads, what its mean hides or leaves out, and the widest gap on any one.
    fn account(&self, verdict: &Verdict<'a>) -> Vec<String> {
        let mut sentences = match self.results.workloads.len() {
            1 => Vec::from_iter(self.verdict_in_full(verdict)),
            _ => self.across_workloads(verdict),
        };
        if !verdict.places.is_empty() && !verdict.unranked.is_empty() {
            let lack = match verdict.metric {
                Metric::MarkCons => "for counting references, which is not tracing, or for failing",
                Metric::LongestPause => "for failing or never pausing on too many workloads",
                _ => "for failing on too many workloads",
            };
            sentences.push(format!("Not ranked, {lack}: {}.", list(&verdict.unranked)));
        }
        sentences
    }

    fn across_workloads(&self, verdict: &Verdict<'a>) -> Vec<String> {
        let mut sentences = Vec::new();
        if let Some(claim) = self.claim(verdict) {
            let is_left_out = |workload: &&Workload| {
                !verdict.workloads.iter().any(|kept| std::ptr::eq(*kept, *workload))
            };
            let left_out = self.results.workloads.iter().filter(is_left_out);
            let extent = match list(left_out.map(|workload| &workload.name)) {
                names if names.is_empty() => "On average".to_owned(),
                names => format!(
                    "Over {} (not all {} {names})",
                    plural(verdict.workloads.len(), "workload"),
                    if verdict.metric == Metric::LongestPause {
                        "finished and paused on"
                    } else {
                        "were measured on"
                    }
                ),
            };
            sentences.push(format!("{extent}, {claim}.{}", wording::margins(verdict)));
        }
        let first = verdict.places.first().map_or("", |place| place.variant);
        let losses = self.losses(verdict).into_iter();
        let losses =
            list(losses.map(|(workload, winner)| format!("to {winner} on {}", workload.name)));
        if !losses.is_empty() {
            sentences.push(format!("The mean hides a split: {first} loses {losses}."));
        }
        sentences.extend(verdict.carrier().map(|workload| {
            format!(
                "One workload carries that mean: without {}, {first} would lose most of its lead.",
                workload.name
            )
        }));
        let parts = self.results.workloads.iter().map(|workload| self.part_of(verdict, workload));
        let gaps = parts.filter_map(|part| Some((part.widest_gap()?.1.behind.ratio(), part)));
        if let Some((_, part)) = gaps.max_by(|(left, _), (right, _)| left.total_cmp(right)) {
            let name = &part.workloads[0].name;
            sentences.extend(
                self.gap(&part).map(|gap| format!("The widest gap shown is on {name}: {gap}.")),
            );
        }
        sentences
    }

    /// A verdict on one workload, with its widest gap and the reason for that.
    fn verdict_in_full(&self, verdict: &Verdict<'a>) -> Option<String> {
        let gap = self.gap(verdict).map(|gap| format!(" {gap}.")).unwrap_or_default();
        Some(format!("{}: {}.{gap}", wording::figure(verdict), self.claim(verdict)?))
    }

    /// The other heaps in which whoever comes first by time is shown to be beaten.
    fn other_heaps(&self) -> Vec<String> {
        let sentence = |&level| {
            let first = self.verdict(Metric::Time, self.focus()?).places.first()?.variant;
            let there = self.verdict(Metric::Time, level);
            Some(format!(
                "The heap's size changes the answer: in {}, {} is faster than {first}.",
                self.results.phrase(level),
                there.place(first)?.beaten_by?
            ))
        };
        self.results.levels.iter().filter_map(sentence).collect()
    }

    /// The verdicts on one workload, unless they are the report's own findings, and its oddities.
    pub(crate) fn workload_findings(&self, workload: &'a Workload) -> Vec<String> {
        let mut sentences = Vec::new();
        if self.results.workloads.len() > 1 {
            let parts =
                self.topics().into_iter().map(|(_, verdict)| self.part_of(&verdict, workload));
            // What holds of the whole sweep has been said once already.
            let parts = parts
                .filter(|part| !matches!(part.doubt(), Some(Doubt::OneRun | Doubt::NotVaried)));
            sentences.extend(parts.filter_map(|part| self.verdict_in_full(&part)));
        }
        sentences.extend(reasons::pinning_in(workload));
        sentences.extend(self.unused_nurseries(workload));
        lines(sentences.into_iter().chain(workload.unexplained.iter().cloned()))
    }
}

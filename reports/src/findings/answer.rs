//! The one sentence that opens a report.

use super::wording::{FEW, merit, one_of};
use crate::analysis::{Analysis, Metric};
use crate::cell::Cell;
use crate::format::{one_line, rough, rough_percent};
use crate::names::policy;
use crate::results::Workload;
use crate::stats;
use crate::verdict::{Doubt, Verdict};

/// The answer drops a later clause that would take it past this many words,
const MOST_WORDS: usize = 40;
/// or past this many, if the scorecard needs the rest of the screen for over [`MANY`] collectors.
const MOST_WORDS_BESIDE_MANY: usize = 28;
const MANY: usize = 9;

impl<'a> Analysis<'a> {
    /// Who is fastest and how sure that is, and then who is best by pauses and by memory.
    pub(crate) fn answer(&self) -> String {
        let Some(level) = self.focus() else {
            return "No run finished, so there is nothing to compare.".to_owned();
        };
        let time = self.verdict(Metric::Time, level);
        let noun = self.results.noun();
        let sentence = match &time.places[..] {
            [] => format!("No workload was finished by every {noun}, so none is ranked"),
            [only] if self.results.variants.len() == 1 => {
                let cells = time
                    .workloads
                    .iter()
                    .filter_map(|workload| workload.finished(only.variant, level));
                let share =
                    rough_percent(stats::mean(&cells.map(Cell::gc_share).collect::<Vec<_>>()));
                format!(
                    "Only {} was run, and it spends {share} of the time collecting{}",
                    only.variant,
                    on_average(&time)
                )
            }
            [only] => format!("Only {} finished enough to be ranked", only.variant),
            _ => {
                let others = [
                    Some(self.verdict(Metric::LongestPause, level)),
                    self.memory_verdict(Some(level)),
                ];
                let others =
                    others.iter().flatten().filter_map(|verdict| self.other_winner(verdict));
                let most = if self.results.variants.len() > MANY {
                    MOST_WORDS_BESIDE_MANY
                } else {
                    MOST_WORDS
                };
                others.fold(self.fastest(&time), |sentence, clause| {
                    let longer = format!("{sentence}; {clause}");
                    if longer.split_whitespace().count() <= most { longer } else { sentence }
                })
            }
        };
        one_line(&(sentence + "."))
    }

    /// The contenders, if they can be named in a few words: by the slice policy that sets them apart, or
    /// one by one if there are at most so many.
    fn contenders_in_brief(&self, verdict: &Verdict<'a>, most: usize) -> Option<String> {
        let contenders = verdict.contenders();
        let common = policy(contenders.first()?);
        let has_it = verdict
            .places
            .iter()
            .map(|place| place.variant)
            .filter(|variant| policy(variant) == common);
        if contenders.len() > 1 && has_it.eq(contenders.iter().copied()) {
            return Some(format!("the {common} policy"));
        }
        let names: Vec<_> =
            contenders.iter().map(|variant| self.results.short_name(variant)).collect();
        (names.len() <= most).then(|| one_of(&names))
    }

    fn fastest(&self, time: &Verdict<'a>) -> String {
        let noun = self.results.noun();
        let on_average = on_average(time);
        let doubt = self.doubt(time);
        if !time.is_decisive() {
            if self.is_split(time) {
                return format!(
                    "With 95% confidence, which {noun} is fastest depends on the workload"
                );
            }
            let sureness = if matches!(time.doubt(), Some(Doubt::Close(_))) {
                "with 95% confidence, "
            } else {
                ""
            };
            return format!(
                "No {noun} is shown to be fastest{on_average}: {sureness}{}",
                doubt.unwrap_or_default()
            );
        }
        let Some(contenders) = self.contenders_in_brief(time, FEW) else {
            let count = time.contenders().len();
            let nouns =
                noun.strip_suffix('y').map_or(format!("{noun}s"), |stem| format!("{stem}ies"));
            return format!(
                "Any of {count} {nouns} may be fastest{on_average} ({})",
                doubt.unwrap_or_default()
            );
        };
        let extent = match (self.caveat(time), doubt) {
            (Some(caveat), None) => format!(", by {}, but {caveat}", lead(time)),
            (None, None) => format!(", by {}", lead(time)),
            (Some(caveat), Some(_)) => {
                format!(", but {} {caveat}", self.results.short_name(time.places[0].variant))
            }
            (None, Some(doubt)) => format!(" ({doubt})"),
        };
        format!("With 95% confidence, {contenders} is fastest{on_average}{extent}")
    }

    /// Whether each contender is shown to be beaten on some workload.
    fn is_split(&self, verdict: &Verdict<'a>) -> bool {
        let mut unbeaten = verdict.contenders();
        for workload in &verdict.workloads {
            let contenders = self.part_of(verdict, workload).contenders();
            unbeaten.retain(|variant| contenders.contains(variant));
        }
        unbeaten.is_empty()
    }

    /// The gravest thing that coming first by time does not say of a collector.
    fn caveat(&self, time: &Verdict<'a>) -> Option<String> {
        let (finished, all) = self.finished(time.places[0].variant, time.level?);
        if finished < all {
            return Some(format!("fails on {} of {all} workloads", all - finished));
        }
        if self.idle_winner(time).is_some() {
            return Some(
                if all > 1 { "often never has to collect" } else { "never has to collect" }
                    .to_owned(),
            );
        }
        match self.losses(time).len() {
            0 => Some(format!("owes that to {}", time.carrier()?.name)),
            losses => Some(format!("loses on {losses} of {} workloads", time.workloads.len())),
        }
    }

    /// A clause on the best by another figure, if few can be.
    fn other_winner(&self, verdict: &Verdict<'a>) -> Option<String> {
        let contenders =
            self.contenders_in_brief(verdict, FEW - 1).filter(|_| verdict.is_decisive())?;
        // A collector that finishes without a pause is not ranked, but none has shorter ones.
        let has_finished =
            |variant: &&str| verdict.level.is_some_and(|level| self.finished(variant, level).0 > 0);
        if verdict.metric == Metric::LongestPause && verdict.unranked.iter().any(has_finished) {
            return None;
        }
        let first = verdict.places[0].variant;
        let leads = |workload: &&&'a Workload| {
            self.part_of(verdict, workload)
                .places
                .first()
                .is_some_and(|place| place.variant == first)
        };
        let is_minority =
            2 * verdict.workloads.iter().filter(leads).count() <= verdict.workloads.len();
        let is_split = self.is_split(verdict);
        if is_split && is_minority {
            let figure = if verdict.metric == Metric::Memory { "memory" } else { "pauses" };
            return Some(format!("the best for {figure} depends on the workload"));
        }
        let extent = match verdict.carrier() {
            _ if is_split => ", but not on every workload".to_owned(),
            Some(workload) => format!(", thanks to {}", workload.name),
            None if verdict.workloads.len() > 1 => " on average".to_owned(),
            None if self.results.workloads.len() > 1 => {
                format!(" on {}", verdict.workloads[0].name)
            }
            None => String::new(),
        };
        Some(format!("{contenders} {}{extent}", merit(verdict)))
    }
}

fn on_average(verdict: &Verdict<'_>) -> &'static str {
    if verdict.workloads.len() > 1 { " on average" } else { "" }
}

/// How much longer the second takes, as an interval: `9–15%`, or `1.8–2.2×`.
fn lead(time: &Verdict<'_>) -> String {
    let behind = &time.places[1].behind;
    let (low, high) = behind.interval().unwrap_or((behind.ratio(), behind.ratio()));
    let (ends, unit) = match high {
        ..1.5 => ([low, high].map(|end| format!("{:.0}", 100.0 * (end - 1.0).max(0.0))), "%"),
        _ => ([low, high].map(rough), "×"),
    };
    if ends[0] == ends[1] { format!("{}{unit}", ends[0]) } else { ends.join("–") + unit }
}

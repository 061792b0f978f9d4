//! The words for a verdict. Every sentence that names a winner is put together from these.

use super::reasons::reason;
use crate::analysis::{Analysis, Metric};
use crate::format::{list_with, percent, rough_percent};
use crate::verdict::{Doubt, Place, Verdict};

/// A sentence names all of some collectors only if there are this few.
pub(crate) const FEW: usize = 3;

/// What a verdict ranks by, and in which heap.
pub(super) fn figure(verdict: &Verdict<'_>) -> String {
    match verdict.level {
        Some(level) => format!("By {} ({})", verdict.metric.name(), level.heap()),
        None => "By minimum heap".to_owned(),
    }
}

/// What is said of the best.
pub(super) fn merit(verdict: &Verdict<'_>) -> &'static str {
    match verdict.metric {
        Metric::LongestPause | Metric::P99Pause => "has the shortest pauses",
        Metric::MarkCons => "traces least",
        Metric::Memory if verdict.level.is_none() => "needs least memory",
        Metric::Memory => "takes least memory",
        _ => "is fastest",
    }
}

/// Such as `a, b or c`, or `a or one of 5 others`.
pub(super) fn one_of(names: &[impl AsRef<str>]) -> String {
    match names {
        [first, others @ ..] if names.len() > FEW => {
            format!("{} or one of {} others", first.as_ref(), others.len())
        }
        _ => list_with(names, "or"),
    }
}

/// A sentence on how far the nearest and the furthest of the beaten are behind, or nothing.
pub(super) fn margins(verdict: &Verdict<'_>) -> String {
    let first = verdict.places.first().map(|place| place.variant);
    let is_beaten =
        |place: &&Place<'_>| place.beaten_by == first && place.behind.ratio().is_finite();
    let beaten = verdict.places.iter().filter(is_beaten);
    let margins: Vec<_> =
        beaten.map(|place| format!("{} {}", place.variant, place.behind.with_interval())).collect();
    let margins = match &margins[..] {
        [] => return String::new(),
        [nearest, _, _, .., furthest] => format!("from {nearest} to {furthest}"),
        _ => margins.join(", "),
    };
    format!(" Against {}'s {}: {margins}.", first.unwrap_or_default(), verdict.metric.name())
}

impl<'a> Analysis<'a> {
    /// A clause on why the contenders are not told apart.
    pub(super) fn doubt(&self, verdict: &Verdict<'a>) -> Option<String> {
        Some(match (verdict.doubt()?, verdict.metric) {
            (Doubt::OneRun, _) => "one run is too few to tell".to_owned(),
            (Doubt::NotVaried, _) => {
                "these runs did not vary where collections fall, so any gap may be luck".to_owned()
            }
            (Doubt::Close(share), _) => {
                format!(
                    "they are within {}",
                    rough_percent((share * 100.0).ceil().max(1.0) / 100.0)
                )
            }
            (Doubt::Narrow, Metric::MarkCons) => {
                "where collections fall could make the gap".to_owned()
            }
            (Doubt::Narrow, Metric::Memory) => "they differ by a few percent at most".to_owned(),
            (Doubt::Narrow, _) => {
                format!(
                    "the gap is under the noise floor, {}",
                    percent(self.noise_floor(&verdict.workloads))
                )
            }
            (Doubt::FewRuns, _) => {
                let which = if verdict.is_decisive() { " which" } else { "" };
                format!("{} are too few to tell{which}", self.results.runs_per_cell())
            }
        })
    }

    /// A clause on who is best, if at least two are ranked.
    pub(super) fn claim(&self, verdict: &Verdict<'a>) -> Option<String> {
        verdict.places.get(1)?;
        let best = format!("{} {}", one_of(&verdict.contenders()), merit(verdict));
        Some(match self.doubt(verdict) {
            None => best,
            Some(doubt) if verdict.is_decisive() => format!("{best} ({doubt})"),
            Some(doubt) => format!("no difference is shown ({doubt})"),
        })
    }

    /// A clause on the widest gap that is shown on one workload, with its reason if that is established.
    pub(super) fn gap(&self, verdict: &Verdict<'a>) -> Option<String> {
        let (best, Place { variant: worst, behind, .. }) = verdict.widest_gap()?;
        let ratio = behind.with_interval();
        let gap = match verdict.metric {
            Metric::MarkCons if behind.ratio().is_infinite() => {
                format!("{worst} traces and {best} does not")
            }
            Metric::MarkCons => format!("{worst} traces {ratio} as much as {best}"),
            Metric::Memory => format!("{worst} uses {ratio} as much memory as {best}"),
            Metric::Time => format!("{worst} takes {ratio} as long as {best}"),
            metric => format!("{worst}'s {} is {ratio} as long as {best}'s", metric.name()),
        };
        let reason = reason(self, verdict, [best, worst], behind.ratio());
        Some(gap + &reason.map(|reason| format!(", because {reason}")).unwrap_or_default())
    }
}

//! Who is best by a geometric mean across workloads.

use super::FEW;
use super::groups::some_of;
use crate::analysis::{Analysis, Contrast, Metric};
use crate::cell::Level;
use crate::format::{list, plural, times};
use crate::results::Workload;

/// More margins than this are easier to read from a chart.
const MOST_MARGINS: usize = 6;

/// How the collectors rank by one figure in one heap.
pub(super) struct Verdict<'a> {
    metric: Metric,
    heap: String,
    /// How many are ranked. There are none without a workload that all of them have the figure for.
    pub(super) ranked: usize,
    /// The best, and then those that are not shown to be worse.
    leaders: Vec<&'a str>,
    /// The rest, best first, against the best.
    beaten: Vec<(&'a str, Contrast)>,
    /// Whether any two differ. A noisy best may be told from none of the others, though they do.
    pub(super) any_differ: bool,
    unranked: Vec<&'a str>,
    /// A sentence on the workloads that the mean leaves out, or nothing.
    left_out: String,
}

impl Metric {
    /// What a collector must have done in a workload to have the figure.
    fn condition(self) -> &'static str {
        if self == Metric::Time { "finished" } else { "finished and paused in" }
    }
}

impl<'a> Verdict<'a> {
    pub(super) fn sole_winner(&self) -> Option<&'a str> {
        self.leaders.first().copied().filter(|_| self.leaders.len() == 1 && self.ranked > 1)
    }

    /// The best, and the worst of those that it is shown to beat.
    pub(super) fn best_and_worst(&self) -> Option<[&'a str; 2]> {
        let &(worst, _) = self.beaten.last()?;
        Some([self.leaders[0], worst])
    }

    /// In brief, it takes the figure as known, and shortens a long list.
    fn clause(&self, is_brief: bool) -> String {
        let figure = self.metric.name();
        let about = |word| if is_brief { String::new() } else { format!(" {word} {figure}") };
        match self.leaders[..] {
            [] => format!(
                "there is no workload that every collector {}, so none is ranked",
                self.metric.condition()
            ),
            [only] if self.ranked == 1 => {
                let how = if self.unranked.is_empty() { "was run" } else { "is ranked" };
                format!("only {only} {how}, so there is no {figure} to compare")
            }
            [best] if self.metric == Metric::Time => format!("{best} is the fastest"),
            [best] => format!("{best} pauses least{}", about("by")),
            _ if !self.any_differ && self.ranked > FEW => {
                format!(
                    "no difference{} was shown among the {} collectors",
                    about("in"),
                    self.ranked
                )
            }
            _ if !self.any_differ => {
                format!("no difference{} was shown between {}", about("in"), list(&self.leaders))
            }
            [best, ref tied @ ..] => format!(
                "{best} comes first{}, but no difference from {} was shown",
                about("by"),
                if is_brief { some_of(tied) } else { list(tied) }
            ),
        }
    }

    /// The nearest and the furthest that are beaten, such as ` (b 1.25×, up to c 3.00×)`.
    pub(super) fn span(&self) -> String {
        let margin =
            |(name, contrast): &(&str, Contrast)| format!("{name} {}", times(contrast.ratio()));
        match &self.beaten[..] {
            [] => String::new(),
            [only] => format!(" ({})", margin(only)),
            [first, second] => format!(" ({}, {})", margin(first), margin(second)),
            [first, .., last] => format!(" (from {} to {})", margin(first), margin(last)),
        }
    }

    /// A clause with no intervals.
    pub(super) fn in_brief(&self) -> String {
        let is_partial = !self.left_out.is_empty() || !self.unranked.is_empty();
        let caveat = if is_partial && self.ranked > 1 { ", in a partial ranking" } else { "" };
        self.clause(true) + &self.span() + caveat
    }

    /// Sentences with the margins, and all that is left out.
    pub(super) fn in_full(&self) -> String {
        let figure = self.metric.name();
        let mut text = format!("In {}, {}.", self.heap, self.clause(false));
        let margin =
            |(name, contrast): &(&str, Contrast)| format!("{name} {}", contrast.with_interval());
        let mut margins: Vec<_> = self.beaten.iter().map(margin).collect();
        if margins.len() > MOST_MARGINS {
            let last = margins.len() - 1;
            margins[last] = format!("and {} more, up to {}", margins.len() - FEW, margins[last]);
            margins.drain(FEW..last);
        }
        if !margins.is_empty() {
            text += &format!(" Against {}'s {figure}: {}.", self.leaders[0], margins.join(", "));
        }
        text += &self.left_out;
        if !self.unranked.is_empty() {
            text += &format!(
                " Not ranked, having {} too few workloads: {}.",
                self.metric.condition(),
                list(&self.unranked)
            );
        }
        text
    }
}

impl<'a> Analysis<'a> {
    /// Who is best at one level, over the workloads that all finished.
    pub(super) fn verdict(&self, metric: Metric, level: Level) -> Verdict<'a> {
        let field = self.field(metric, level);
        let common = &field.workloads;
        let mut ranking = self.ranking(metric, &field.variants, common, level);
        if common.is_empty() && ranking.len() > 1 {
            ranking.clear();
        }
        let shown = |left, right| {
            self.contrast(metric, common, level, left, right)
                .filter(|contrast| self.is_shown(contrast))
        };
        let mut leaders = Vec::new();
        let mut beaten = Vec::new();
        for &variant in &ranking {
            match shown(variant, ranking[0]).filter(|_| variant != ranking[0]) {
                Some(contrast) => beaten.push((variant, contrast)),
                None => leaders.push(variant),
            }
        }
        let differs = |left| ranking.iter().any(|right| shown(left, right).is_some());
        Verdict {
            metric,
            heap: self.results.phrase(level),
            ranked: ranking.len(),
            leaders,
            beaten,
            any_differ: ranking.iter().copied().any(differs),
            unranked: field.unranked,
            left_out: match ranking.len() {
                0 | 1 => String::new(),
                _ => self.left_out(common, level, metric.condition()),
            },
        }
    }

    fn left_out(&self, common: &[&Workload], level: Level, condition: &str) -> String {
        let is_left_out = |workload: &&Workload| {
            workload.cells.iter().any(|cell| cell.level == level)
                && !common.iter().any(|kept| kept.label == workload.label)
        };
        let names: Vec<_> = self
            .results
            .workloads
            .iter()
            .filter(is_left_out)
            .map(|workload| workload.label.as_str())
            .collect();
        match names.is_empty() {
            true => String::new(),
            false => format!(
                " This is over {}, and leaves out {}, which not every ranked collector {condition}.",
                plural(common.len(), "workload"),
                list(names)
            ),
        }
    }
}

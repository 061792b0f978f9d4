//! How a cell's counters have changed.
//!
//! A sweep varies where collections fall between a cell's runs, so a counter has a value for each variation.
//! Each run is compared with the run that was varied in the same way. Unchanged code then gives exactly the
//! same counters, however wide their spread.

use std::collections::BTreeSet;

use crate::cell::{Cell, Run, SETTING_COUNTERS};
use crate::format::significant;
use crate::stats;

/// Counters that state a moment or a saving, and are no cost.
const NOT_COSTS: [&str; 2] = ["bytes_left_in_place", "bytes_at_end"];

/// A counter that both sides keep, and whose value differs.
pub(super) struct Change<'a> {
    pub(super) counter: &'a str,
    /// The means of the runs that are compared.
    pub(super) old: f64,
    pub(super) new: f64,
    /// Whether the change holds across the runs, so that it is not the luck of where collections fell.
    pub(super) is_shown: bool,
}

impl Change<'_> {
    /// It is infinite for a counter that was 0.
    pub(super) fn percent(&self) -> f64 {
        (self.new - self.old) * 100.0 / self.old
    }

    /// Whether the gate counts it against the new results.
    pub(super) fn is_rise_in_cost(&self) -> bool {
        let is_cost =
            !NOT_COSTS.iter().chain(&SETTING_COUNTERS).any(|known| *known == self.counter);
        is_cost && self.is_shown && self.new > self.old
    }

    /// Such as `+12.0%`. A change that may be luck is marked with `~`.
    pub(super) fn text(&self) -> String {
        format!("{}{}", if self.is_shown { "" } else { "~" }, signed(self.percent()))
    }
}

pub(super) fn signed(percent: f64) -> String {
    match percent {
        f64::INFINITY => "from 0".to_owned(),
        _ => format!("{}{}%", if percent > 0.0 { "+" } else { "" }, significant(percent)),
    }
}

/// The runs of two cells whose counters are compared.
pub(super) struct Runs<'a> {
    sides: [Vec<&'a Run>; 2],
    /// Whether each run has its counterpart at the same index on the other side.
    pub(super) is_paired: bool,
}

impl<'a> Runs<'a> {
    /// Sweeps with equally many runs vary them alike, though the sizes follow the program and the collector.
    /// Otherwise the variations that both have are taken, as the first run often is. Failing that, all are.
    pub(super) fn of(old: &'a Cell, new: &'a Cell) -> Runs<'a> {
        let all = [old, new].map(|cell| cell.variations().collect::<Vec<_>>());
        if all[0].len() == all[1].len() {
            return Runs { sides: all, is_paired: true };
        }
        let is_shared = |run: &&Run| {
            all.iter().all(|side| side.iter().any(|other| other.variation == run.variation))
        };
        let shared =
            all.each_ref().map(|side| side.iter().copied().filter(is_shared).collect::<Vec<_>>());
        let is_paired = !shared[0].is_empty();
        Runs { sides: if is_paired { shared } else { all }, is_paired }
    }

    fn names(&self) -> [BTreeSet<&'a str>; 2] {
        self.sides.each_ref().map(|runs| {
            runs.iter().flat_map(|run| run.counters.keys()).map(String::as_str).collect()
        })
    }

    /// The counters that only the old side keeps, and those that only the new one does.
    pub(super) fn unshared(&self) -> [BTreeSet<&'a str>; 2] {
        let [old, new] = self.names();
        [&old - &new, &new - &old]
    }

    pub(super) fn changes(&self) -> Vec<Change<'a>> {
        let [old, new] = self.names();
        old.intersection(&new).filter_map(|counter| self.change(counter)).collect()
    }

    fn change(&self, counter: &'a str) -> Option<Change<'a>> {
        let value = |run: &&Run| run.counters.get(counter).copied().unwrap_or(0) as f64;
        let [before, after] =
            self.sides.each_ref().map(|runs| runs.iter().map(value).collect::<Vec<_>>());
        let [old, new] = [&before, &after].map(|values| stats::mean(values));
        let is_shown = if self.is_paired {
            holds_in_pairs(&before, &after)
        } else {
            are_far_apart(&before, &after)
        };
        (old != new).then_some(Change { counter, old, new, is_shown })
    }
}

/// Whether no pair of runs moved against the rest, or else the mean change's 95% interval leaves out 0.
fn holds_in_pairs(before: &[f64], after: &[f64]) -> bool {
    let changes: Vec<_> = before.iter().zip(after).map(|(old, new)| new - old).collect();
    let mean = stats::mean(&changes);
    changes.iter().all(|change| change * mean >= 0.0)
        || stats::half_width(&changes).is_some_and(|margin| mean.abs() > margin)
}

/// Whether the gap between two sides' ranges is wider than either range. A few runs do not reach the ends of
/// all that luck can give, so it is not enough that the ranges are apart.
fn are_far_apart(before: &[f64], after: &[f64]) -> bool {
    let range = |values: &[f64]| {
        values
            .iter()
            .fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)))
    };
    let [(old_low, old_high), (new_low, new_high)] = [before, after].map(range);
    (new_low - old_high).max(old_low - new_high) > (old_high - old_low).max(new_high - new_low)
}

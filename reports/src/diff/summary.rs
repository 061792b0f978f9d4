//! The few sentences with which a diff opens.

use super::counters::Change;
use super::times::Claim;
use super::{Compared, Diff};
use crate::format::{count, list, plural, significant, times};

impl Diff<'_> {
    /// What is compared with what.
    pub(super) fn scope(&self) -> String {
        let [old, new] = &self.sides;
        let cells = match self.cells.len() {
            0 => "no cell".to_owned(),
            cells => plural(cells, "cell"),
        };
        let mut text = format!("{new} against {old}: {cells} finished in both");
        if self.still_failing > 0 {
            text += &format!(", and {} in neither", count(self.still_failing as u64));
        }
        text + "."
    }

    /// What is lost, and what happened to times and to counters.
    pub(super) fn summary(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        if !self.lost.is_empty() {
            let (cells, verb) =
                (plural(self.lost.len(), "cell"), if self.lost.len() == 1 { "is" } else { "are" });
            sentences
                .push(format!("Lost: {cells} that finished before {verb} now missing or failing."));
        }
        if !self.cells.is_empty() {
            sentences.extend([self.on_time(), self.on_counters()]);
        }
        sentences
    }

    fn on_time(&self) -> String {
        let clause = |claim: Claim| {
            let cells = || self.cells.iter().filter(move |cell| cell.timing.claim == claim);
            let gap = |cell: &&Compared<'_>| cell.timing.contrast.ratio().ln().abs();
            let widest = cells().max_by(|left, right| gap(left).total_cmp(&gap(right)))?;
            let mut text = format!("{} in {}", claim.name(), plural(cells().count(), "cell"));
            if matches!(claim, Claim::Slower | Claim::Faster) {
                let ratio = times(widest.timing.contrast.ratio());
                let most = if cells().count() > 1 { "most of all " } else { "" };
                text += &format!(" ({most}{}, at {ratio} its old time)", widest.name());
            }
            if claim == Claim::Withheld {
                text += ", for the reason in the notes";
            }
            Some(text)
        };
        format!(
            "Time: {}.",
            Claim::ALL.into_iter().filter_map(clause).collect::<Vec<_>>().join("; ")
        )
    }

    /// In how many cells a counter is shown to have risen and fallen, and how far.
    fn movement(&self, counter: &str) -> Option<String> {
        let way = |(verb, sign): (&str, f64)| {
            let (cells, largest) = self.moved(counter, sign)?;
            let size = match significant(largest.abs()) {
                _ if largest.is_infinite() => "from 0".to_owned(),
                percent if cells > 1 => format!("by up to {percent}%"),
                percent => format!("by {percent}%"),
            };
            Some(format!("{verb} in {} ({size})", count(cells as u64)))
        };
        let ways: Vec<_> = [("rose", 1.0), ("fell", -1.0)].into_iter().filter_map(way).collect();
        (!ways.is_empty()).then(|| list(ways))
    }

    /// How many cells show a change of this sign in a counter, and the largest percentage of any.
    pub(super) fn moved(&self, counter: &str, sign: f64) -> Option<(usize, f64)> {
        let shown = self.changes().filter(|change| change.counter == counter && change.is_shown);
        let percents: Vec<_> =
            shown.map(Change::percent).filter(|percent| percent * sign > 0.0).collect();
        let largest = percents.iter().max_by(|left, right| left.abs().total_cmp(&right.abs()))?;
        Some((percents.len(), *largest))
    }

    fn on_counters(&self) -> String {
        let cells_with = |passes: &dyn Fn(&Change<'_>) -> bool| {
            self.cells.iter().filter(|cell| cell.changes.iter().any(passes)).count()
        };
        let all = plural(self.cells.len(), "cell");
        let changed = cells_with(&|change| change.is_shown);
        if changed == 0 {
            return match cells_with(&|_| true) {
                0 => format!("Counters: identical in the {all} that finished in both."),
                _ => "Counters: no change is shown, since each is within the luck of where collections fall.".to_owned(),
            };
        }
        let mut text = format!("Counters: changed in {} of {all}.", count(changed as u64));
        text.extend(self.movement("bytes_traced").map(|ways| format!(" Bytes traced {ways}.")));
        text.extend(
            self.movement("memory_needed_bytes").map(|ways| format!(" Memory needed {ways}.")),
        );
        let changes = self
            .cells
            .iter()
            .flat_map(|cell| cell.changes.iter().map(move |change| (cell, change)));
        let rises: Vec<_> = changes.filter(|(_, change)| change.is_rise_in_cost()).collect();
        // A rise from 0 has no size to rank it by, so it is named only if there is no other.
        let size = |change: &Change<'_>| if change.old > 0.0 { change.percent() } else { 0.0 };
        text + &match rises
            .iter()
            .max_by(|(_, left), (_, right)| size(left).total_cmp(&size(right)))
        {
            Some((cell, change)) => format!(
                " The largest rise of any counter is {} {}, in {}.",
                change.counter,
                change.text(),
                cell.name()
            ),
            None => " No cost is shown to have risen.".to_owned(),
        }
    }
}

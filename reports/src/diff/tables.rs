//! A diff for a person to read: in a terminal, and as a page.

use std::collections::BTreeSet;

use maud::html;

use super::counters::{Change, signed};
use super::times::Claim;
use super::{Diff, PAGE};
use crate::cell::Clock;
use crate::format::{count, one_line, plural, significant};
use crate::page::{bullets, document, prose, table};
use crate::table::Table;

/// Unless all is asked for, a terminal gets no list of changes or of cells left out that is longer than this.
const LONGEST_LIST: usize = 12;
const LABELS: [&str; 2] = ["workload", "collector, heap"];
const LUCK: &str = "~ marks a change that does not hold across the runs, and may be the luck of where collections fell.";

/// A counter's mean over some runs.
fn mean(value: f64) -> String {
    if value.fract() == 0.0 || value >= 100.0 {
        count(value.round() as u64)
    } else {
        significant(value)
    }
}

impl Diff<'_> {
    pub(super) fn changes(&self) -> impl Iterator<Item = &Change<'_>> {
        self.cells.iter().flat_map(|cell| &cell.changes)
    }

    fn has_luck(&self) -> bool {
        self.changes().any(|change| !change.is_shown)
    }

    fn cells_title(&self) -> String {
        let time =
            if self.clock == Clock::Wall { "Time" } else { "The host was busy. Processor time" };
        format!("{time} (new over old, with 95% intervals), and the change in work and memory")
    }

    fn by_cell(&self) -> Table {
        let mut table = Table::new(
            &LABELS,
            &["old time", "new time", "ratio", "verdict on time", "bytes traced", "memory needed"],
        );
        for (row, cell) in self.cells.iter().enumerate() {
            let change = |counter| {
                cell.changes
                    .iter()
                    .find(|change| change.counter == counter)
                    .map_or("same".to_owned(), Change::text)
            };
            let timing = &cell.timing;
            let verdict = [timing.contrast.with_interval(), timing.claim.name().to_owned()];
            let changes = ["bytes_traced", "memory_needed_bytes"].map(change);
            table.push([cell.labels.clone(), timing.means.clone(), verdict, changes].concat());
            if timing.claim == Claim::Faster {
                table.stressed.push([row, 5]);
            }
        }
        table
    }

    /// A row for each counter that is shown to have changed anywhere.
    fn by_counter(&self) -> Table {
        let counters: BTreeSet<_> =
            self.changes().filter(|change| change.is_shown).map(|change| change.counter).collect();
        let mut table =
            Table::new(&["counter"], &["cells up", "largest rise", "cells down", "largest fall"]);
        for counter in counters {
            let side = |sign| {
                let moved = self.moved(counter, sign);
                moved.map_or(Default::default(), |(cells, largest)| {
                    [count(cells as u64), signed(largest)]
                })
            };
            table.push([counter.to_owned()].into_iter().chain(side(1.0)).chain(side(-1.0)));
        }
        table
    }

    fn every_change(&self) -> Table {
        let mut table = Table::new(&["cell", "counter"], &["old", "new", "change"]);
        for cell in &self.cells {
            for change in &cell.changes {
                table.push([
                    cell.name(),
                    change.counter.to_owned(),
                    mean(change.old),
                    mean(change.new),
                    change.text(),
                ]);
            }
        }
        table
    }

    /// The summary and a row for each cell. Long lists are cut or summed up, unless `is_whole`.
    pub fn terminal(&self, is_whole: bool) -> String {
        let mut lines = vec![self.scope()];
        lines.extend(self.summary());
        lines.extend(self.doubts.iter().map(|doubt| format!("Note: {doubt}")));
        let mut text: String = lines.iter().map(|line| one_line(line) + "\n").collect();
        if !self.cells.is_empty() {
            text += &format!("\n{}\n{}", self.cells_title(), self.by_cell().terminal());
        }
        match self.changes().count() {
            0 => {}
            changes if is_whole || changes <= LONGEST_LIST => {
                text += &format!("\nCounters that changed\n{}", self.every_change().terminal())
            }
            changes => {
                text += &format!(
                    "\n--tables or --html FILE lists the {} to counters.\n",
                    plural(changes, "change")
                )
            }
        }
        if self.has_luck() && text.contains('~') {
            text += &format!("{LUCK}\n");
        }
        for (title, clauses) in self.left_out() {
            let shown = if is_whole { clauses.len() } else { clauses.len().min(LONGEST_LIST) };
            text += &format!("\n{title}\n");
            text.extend(clauses[..shown].iter().map(|clause| format!("  {}\n", one_line(clause))));
            if shown < clauses.len() {
                text += &format!(
                    "  and {} more, which --tables lists\n",
                    count((clauses.len() - shown) as u64)
                );
            }
        }
        text
    }

    fn left_out(&self) -> impl Iterator<Item = (&'static str, &[String])> {
        let lists = [("Lost", &self.lost[..]), ("Not compared", &self.uncompared[..])];
        lists.into_iter().filter(|(_, clauses)| !clauses.is_empty())
    }

    /// All of it as a page that needs nothing else, with what a gate at some percentage finds.
    pub fn page(&self, gate_percent: Option<f64>) -> String {
        let by_counter = self.by_counter();
        let doubts: Vec<_> = self.doubts.iter().map(|doubt| format!("Note: {doubt}")).collect();
        let body = html! {
            h1 { "What changed" }
            p { (one_line(&self.scope())) " " span.muted { "A cell is one workload under one collector in one heap. A heap of 3× has three times a base size, which is usually the peak live size." } }
            @for sentence in self.summary() { p.answer { (prose(&sentence)) } }
            @if let Some(mismatch) = &self.mismatch { p.warning { (one_line(&mismatch.to_string())) } }
            @if let Some(most) = gate_percent {
                @let regressions = self.regressions(most);
                @if regressions.is_empty() {
                    @if self.mismatch.is_none() { p { "The gate passes: no cell is lost, and no cost is shown to have risen by more than " (most) "%." } }
                } @else {
                    details.warning open[regressions.len() <= LONGEST_LIST] {
                        summary { "The gate fails, with " (plural(regressions.len(), "regression")) " above " (most) "%." }
                        (bullets(&regressions))
                    }
                }
            }
            @if !doubts.is_empty() { div.warning { (bullets(&doubts)) } }
            @if !self.cells.is_empty() {
                h2 { "Each cell" }
                p.muted { (self.cells_title()) ". Less is better. " @if self.has_luck() { (LUCK) } }
                (table(&self.by_cell()))
            }
            @for (title, clauses) in self.left_out() { h2 { (title) } (bullets(clauses)) }
            @if self.changes().next().is_some() {
                h2 { "Each counter" }
                p.muted { "Counters are counted, not timed, so they are the same on any machine. Each is a mean over the runs that are compared." }
                @if !by_counter.is_empty() { (table(&by_counter)) }
                h3 { "Every change" }
                (table(&self.every_change()))
            }
        };
        let [old, new] = &self.sides;
        document(PAGE, &format!("{new} against {old} - gclab diff"), "", body)
    }
}

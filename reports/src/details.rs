//! The tables that explain one workload's result.

use std::collections::BTreeSet;

use gclab_workloads::record::{Distribution, Quantiles, Survey};

use crate::format::{count, counter, times};
use crate::results::{Cell, Workload};
use crate::tables::length;
use crate::{Analysis, Table};

const QUANTILES: [&str; 6] = ["count", "p50", "p90", "p99", "p99.9", "max"];

fn quantiles(lengths: &Distribution) -> Vec<String> {
    let all: Quantiles = lengths.quantiles();
    let figures: [String; 5] =
        [all.p50, all.p90, all.p99, all.p999, all.max].map(|time: u64| length(&all, time));
    std::iter::once(count(all.count)).chain(figures).collect()
}

impl Analysis<'_> {
    /// Each table that has something to show, under its title.
    pub(crate) fn details(&self, workload: &Workload) -> Vec<(String, Table)> {
        let mut tables: Vec<(String, Table)> = vec![(
            "Pause lengths, over all runs".to_owned(),
            self.cell_table(workload, &QUANTILES, |cell: &Cell| quantiles(&cell.pauses)),
        )];
        if workload.cells.iter().any(|cell: &Cell| cell.latency.is_some()) {
            for (title, is_metered) in
                [("Simple request latency", false), ("Metered request latency", true)]
            {
                let figures = |cell: &Cell| -> Vec<String> {
                    let both = cell.latency.iter();
                    both.flat_map(|(simple, metered): &(Distribution, Distribution)| {
                        quantiles(if is_metered { metered } else { simple })
                    })
                    .collect()
                };
                tables.push((title.to_owned(), self.cell_table(workload, &QUANTILES, figures)));
            }
        }
        tables
            .push(("Minimum heap".to_owned(), self.min_heap_table(std::slice::from_ref(workload))));
        tables.push(("Slice retention, when most is pinned".to_owned(), retention(workload)));
        for &level in &self.results.levels {
            let cells: Vec<&Cell> = self
                .results
                .cells(workload)
                .filter(|cell: &&Cell| cell.level == level && cell.is_ok())
                .collect();
            tables.extend(cells.first().map(|cell: &&Cell| {
                (format!("Counters, heap {}", cell.heap_name()), counters(&cells))
            }));
        }
        tables.retain(|(_, table): &(String, Table)| !table.is_empty());
        tables
    }
}

fn retention(workload: &Workload) -> Table {
    let mut table: Table =
        Table::new(&["policy"], &["peak live", "held", "visible", "pinned", "ratio"]);
    for (policy, Survey { peak_live_bytes, pinning, .. }) in workload
        .policies
        .iter()
        .filter(|(_, survey): &&(gclab_gc::SlicePolicy, Survey)| survey.slices_taken > 0)
    {
        let sizes: [gclab_gc::Bytes; 4] =
            [*peak_live_bytes, pinning.held_bytes, pinning.visible_bytes, pinning.pinned()];
        let is_notable: bool = pinning.pinned() >= gclab_gc::analysis::Retention::NOTABLE;
        let ratio: String = if is_notable { times(pinning.ratio()) } else { "-".to_owned() };
        table.push(
            std::iter::once(policy.to_string())
                .chain(sizes.iter().map(ToString::to_string))
                .chain([ratio]),
        );
    }
    table
}

/// A column for each cell, and a row for each counter that any of them keeps.
fn counters(cells: &[&Cell]) -> Table {
    let variants: Vec<&str> = cells.iter().map(|cell: &&Cell| cell.variant.as_str()).collect();
    let mut table: Table = Table::new(&["counter"], &variants);
    for name in
        cells.iter().flat_map(|cell: &&Cell| cell.counters.keys()).collect::<BTreeSet<&String>>()
    {
        let figure = |cell: &&Cell| -> String {
            cell.counters.get(name).map_or("-".to_owned(), |&value: &u64| counter(name, value))
        };
        table.push(std::iter::once(name.replace('_', " ")).chain(cells.iter().map(figure)));
    }
    table
}

//! The tables that explain one workload's result.

use std::collections::BTreeSet;

use gclab_record::explanation::{Cache, Law};
use gclab_record::{Distribution, Survey};

use crate::analysis::Analysis;
use crate::cell::{Cell, Latencies, Lengths};
use crate::format::{count, counter, duration, list, percent, times};
use crate::results::Workload;
use crate::table::Table;
use crate::tables::{EXCESSES, excesses, length, mean_time, or_dash};
use crate::work::share;

/// The headings of [`quantiles`] of some things, such as pauses.
fn quantile_headings(thing: &str) -> Vec<String> {
    let ranks = ["median", "p90", "p99", "p99.9", "worst"].map(|rank| format!("{rank} {thing}"));
    std::iter::once(format!("{thing}s")).chain(ranks).collect()
}

fn quantiles(lengths: &Distribution) -> Vec<String> {
    let all = lengths.quantiles();
    let figures = [all.p50, all.p90, all.p99, all.p999, all.max].map(|time| length(&all, time));
    std::iter::once(count(all.count)).chain(figures).collect()
}

impl Analysis<'_> {
    /// Each table that has something to show, under its title.
    pub(crate) fn details(&self, workload: &Workload) -> Vec<(String, Table)> {
        let mut tables = vec![
            ("Where the collector's time goes, in a run".to_owned(), self.phases(workload)),
            ("Work, by exact lifetimes".to_owned(), self.lifetimes(workload)),
            (cache_title(workload), self.misses(workload)),
            ("Memory needed".to_owned(), self.needs(workload)),
            (
                "Pause lengths, over all runs".to_owned(),
                self.cell_table(workload, &quantile_headings("pause"), |cell| {
                    quantiles(&cell.pauses)
                }),
            ),
        ];
        if let Some(any) = workload.cells.iter().find_map(|cell| cell.latency.as_ref()) {
            let headings =
                [vec!["p99 request of a run".to_owned()], quantile_headings("request")].concat();
            let table = |kind: fn(&Latencies) -> &Lengths| {
                let row = |lengths: &Lengths| {
                    [vec![mean_time(&lengths.p99s)], quantiles(&lengths.all)].concat()
                };
                self.cell_table(workload, &headings, |cell| {
                    cell.latency.as_ref().map(kind).map(row).unwrap_or_default()
                })
            };
            let has_paused =
                |cell: &Cell| cell.latency.is_none() || !cell.is_ok() || cell.pauses.count() > 0;
            let drift = match workload.cells.iter().all(has_paused) {
                true => "",
                false => " (where there is no pause, it shows only changes of pace)",
            };
            let window =
                any.window_ns.map_or("the whole run".to_owned(), |window| duration(window as f64));
            tables.push(("Simple request latency".to_owned(), table(|latency| &latency.simple)));
            tables.push((
                format!("Metered request latency, at the pace over {window}{drift}"),
                table(|latency| &latency.metered),
            ));
        }
        tables
            .push(("Minimum heap".to_owned(), self.min_heap_table(std::slice::from_ref(workload))));
        tables.push(("Slice retention, when most is pinned".to_owned(), retention(workload)));
        for &level in &self.results.levels {
            let cells: Vec<_> = self
                .results
                .cells(workload)
                .filter(|cell| cell.level == level && cell.is_ok())
                .collect();
            tables.extend(cells.first().map(|cell| {
                (
                    format!("Counters, heap {}, as means over the runs", cell.heap_name()),
                    counters(&cells),
                )
            }));
        }
        tables.retain(|(_, table)| !table.is_empty());
        tables
    }

    /// A row for each finished cell that has the figures.
    fn sparse_table(
        &self,
        workload: &Workload,
        headings: &[&str],
        figures: impl Fn(&Cell) -> Option<Vec<String>>,
    ) -> Table {
        let mut table = Table::new(&["heap", self.results.noun()], headings);
        for cell in self.results.cells(workload).filter(|cell| cell.is_ok()) {
            if let Some(figures) = figures(cell) {
                table.push([cell.heap_name(), cell.variant.clone()].into_iter().chain(figures));
            }
        }
        table
    }

    fn phases(&self, workload: &Workload) -> Table {
        let parts = self.results.parts();
        let table = self.sparse_table(workload, &[&["all"], &parts[..]].concat(), |cell| {
            let all = cell.mean_collecting_ns();
            let part = |part: &&str| Some(cell.mean_part_ns(part)).filter(|&time| time > 0.0);
            let figures = parts.iter().map(part).map(|time| or_dash(time.map(duration)));
            (cell.has_parts() && all > 0.0)
                .then(|| std::iter::once(duration(all)).chain(figures).collect())
        });
        table.without_blank(&parts)
    }

    fn lifetimes(&self, workload: &Workload) -> Table {
        let headings = [
            "traced",
            "over the textbook's",
            "law",
            "dead when traced",
            "not judged",
            "mean live",
            "mean floating",
            "peak floating",
        ];
        let table = self.sparse_table(workload, &headings, |cell| {
            let found = workload.explanation(cell)?;
            let law = found.textbook.map(|textbook| match textbook.law {
                Law::Semispace => "semispace",
                Law::InPlace => "in place",
            });
            let of_traced = |part| percent(share(part, found.bytes_traced));
            Some(vec![
                found.bytes_traced.to_string(),
                or_dash(found.work_over_textbook().map(times)),
                or_dash(law),
                of_traced(found.dead_bytes_traced),
                or_dash(Some(found.unjudged_bytes_traced).filter(|size| size.0 > 0).map(of_traced)),
                found.mean_live_bytes.to_string(),
                found.mean_floating_bytes.to_string(),
                found.peak_floating_bytes.to_string(),
            ])
        });
        table.without_blank(&["not judged"])
    }

    fn misses(&self, workload: &Workload) -> Table {
        let headings = [
            "accesses",
            "first level",
            "second level",
            "last level",
            "of those, allocating",
            "TLB",
            "last level, in pauses",
        ];
        self.sparse_table(workload, &headings, |cell| {
            let Cache { misses, last_level_misses_in_pauses, .. } =
                &workload.explanation(cell)?.cache;
            let counts = [
                misses.accesses,
                misses.first_level_misses,
                misses.second_level_misses,
                misses.last_level_misses,
                misses.allocation_misses,
                misses.tlb_misses,
                *last_level_misses_in_pauses,
            ];
            Some(counts.map(count).to_vec())
        })
    }

    fn needs(&self, workload: &Workload) -> Table {
        let headings = [&["memory needed", "objects at most"][..], &EXCESSES].concat();
        let table = self.sparse_table(workload, &headings, |cell| {
            let need = cell.need?;
            let sizes = [need.total, need.fullest].map(|size| size.to_string());
            Some(sizes.into_iter().chain(excesses(&need)).collect())
        });
        table.without_blank(&EXCESSES)
    }
}

fn cache_title(workload: &Workload) -> String {
    let explained = workload.cells.iter().filter_map(|cell| workload.explanation(cell));
    let geometries: BTreeSet<_> = explained.map(|found| &found.cache.geometry).collect();
    format!("Misses in the cache model ({})", list(geometries))
}

fn retention(workload: &Workload) -> Table {
    let mut table = Table::new(&["policy"], &["peak live", "held", "visible", "pinned", "ratio"]);
    for (policy, Survey { peak_live_bytes, pinning, .. }) in
        workload.policies.iter().filter(|(_, survey)| survey.slices_taken > 0)
    {
        let sizes = [*peak_live_bytes, pinning.held_bytes, pinning.visible_bytes, pinning.pinned()];
        let is_notable = pinning.pinned() >= gclab_record::Pinning::NOTABLE;
        let ratio = if is_notable { times(pinning.ratio()) } else { "-".to_owned() };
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
    let variants: Vec<_> = cells.iter().map(|cell| cell.variant.as_str()).collect();
    let mut table = Table::new(&["counter"], &variants);
    for name in cells.iter().flat_map(|cell| cell.counters.keys()).collect::<BTreeSet<_>>() {
        let figure = |cell: &&Cell| {
            cell.counters.get(name).map_or("-".to_owned(), |&value| counter(name, value))
        };
        table.push(std::iter::once(name.replace('_', " ")).chain(cells.iter().map(figure)));
    }
    table
}

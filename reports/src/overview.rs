//! Every collector against every workload in one heap, so that no mean hides who wins where.

use crate::analysis::{Analysis, Metric};
use crate::cell::{Cell, Level};
use crate::format::{list_with, times};
use crate::table::Table;
use crate::tables::{NOT_SHOWN, mark_cons};
use crate::verdict::Verdict;

/// How to read the grids.
pub(crate) const GRID_LEGEND: &str = "Less is better. ~ marks a figure that is not shown to be worse than any other of its workload.";

impl<'a> Analysis<'a> {
    /// Grids under their titles. There are none for a single workload or collector.
    pub(crate) fn overview(&self) -> Vec<(String, Table)> {
        let is_wide = self.results.workloads.len() > 1 && self.results.variants.len() > 1;
        let Some(level) = self.focus().filter(|_| is_wide) else { return Vec::new() };
        let grids = [
            (Metric::Time, "Time, over the best"),
            (Metric::LongestPause, "Longest pause, over the best"),
            (Metric::MarkCons, "Mark/cons"),
        ];
        let has_figures = |&(metric, _): &(Metric, &str)| {
            self.results.all_cells().any(|cell| cell.estimate(metric).is_some())
        };
        let grid =
            |(metric, title)| (format!("{title} ({})", level.heap()), self.grid(metric, level));
        grids.into_iter().filter(has_figures).map(grid).collect()
    }

    fn grid(&self, metric: Metric, level: Level) -> Table {
        let workloads = &self.results.workloads;
        let names: Vec<_> = workloads.iter().map(|workload| &workload.name).collect();
        let mut table = Table::new(&[self.results.noun()], &names);
        let verdicts: Vec<_> =
            workloads.iter().map(|workload| self.verdict_on(metric, level, workload)).collect();
        for (row, variant) in self.variants_at(level).into_iter().enumerate() {
            let won = (1..).zip(&verdicts).filter(|(_, verdict)| verdict.favours(variant));
            table.stressed.extend(won.map(|(column, _)| [row, column]));
            let entries = workloads.iter().zip(&verdicts).map(|(workload, verdict)| {
                workload.cell(variant, level).map_or("-".to_owned(), |cell| entry(verdict, cell))
            });
            table.push(std::iter::once(variant.to_owned()).chain(entries));
        }
        table
    }

    /// What each workload models, and who may be fastest on it.
    pub(crate) fn workload_list(&self) -> Table {
        let mut table = Table::new(&["workload", "fastest", "what it models"], &[""; 0]);
        for workload in &self.results.workloads {
            let verdict = self.focus().map(|level| self.verdict_on(Metric::Time, level, workload));
            let verdict = verdict.filter(Verdict::is_decisive);
            let fastest = match verdict.map(|verdict| verdict.contenders()).as_deref() {
                _ if !workload.is_measured() => "(failed)".to_owned(),
                None => "(not shown)".to_owned(),
                Some(few @ ([_] | [_, _])) => {
                    list_with(few.iter().map(|name| self.results.short_name(name)), "or")
                }
                Some(many) => format!("(one of {})", many.len()),
            };
            let models = self.results.what_it_models(workload).unwrap_or_default();
            table.push([workload.name.clone(), fastest, models.to_owned()]);
        }
        table
    }
}

fn entry(verdict: &Verdict<'_>, cell: &Cell) -> String {
    let place = verdict.place(&cell.variant);
    let is_tied =
        place.is_some_and(|place| place.beaten_by.is_none()) && verdict.contenders().len() > 1;
    let figure = match place {
        _ if !cell.is_ok() => cell.outcome.name().to_owned(),
        // Tracing is not all the work of a collector that counts references.
        _ if verdict.metric == Metric::MarkCons && cell.counts_references() => {
            mark_cons(cell) + " + counts"
        }
        _ if verdict.metric == Metric::MarkCons => mark_cons(cell),
        Some(place) => times(place.behind.ratio()),
        None => "-".to_owned(),
    };
    figure + if is_tied { NOT_SHOWN } else { "" }
}

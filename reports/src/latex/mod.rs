//! The tables of a report that a paper would print. Their figures are those of the CSV files.

mod syntax;

use gclab_record::Bytes;
use gclab_record::file::slug;

use crate::analysis::{Analysis, Metric};
use crate::cell::{Cell, Level};
use crate::format::{plural, significant, time_unit};
use crate::results::Workload;
use crate::stats::Estimate;
use crate::summary::Summary;
use crate::table::Table;
use syntax::file;

/// The columns of figures. With their intervals, no more fit across a page.
const METRICS: [Metric; 4] = [Metric::Time, Metric::GcTime, Metric::MarkCons, Metric::LongestPause];
const MISSING: &str = "–";
const NOT_SHOWN: &str = "†";

/// A figure and its interval, counted in `unit`, such as `1.25 [1.21, 1.30]`.
fn with_interval(Estimate { value, interval }: Estimate, unit: f64) -> String {
    let number = |value: f64| significant(value / unit);
    let ends = interval.map(|(low, high)| format!(" [{}, {}]", number(low), number(high)));
    number(value) + &ends.unwrap_or_default()
}

/// What a figure of some cells leaves out. Most of a reference counter's work is no tracing.
fn omission<'a>(metric: Metric, mut cells: impl Iterator<Item = &'a Cell>) -> &'static str {
    if metric == Metric::MarkCons && cells.any(Cell::counts_references) { " + counts" } else { "" }
}

/// The tables across workloads, each with the stem of its file's name.
pub(crate) fn summary_tables(analysis: &Analysis<'_>) -> Vec<(String, String)> {
    let summaries = analysis.summaries();
    let in_heap = |(number, &level): (u32, &Level)| {
        let name = format!("summary-{number}-{}", slug(&level.name().replace('×', "x")));
        Some((name, ratios(analysis, level, &summaries)?))
    };
    let mut tables: Vec<_> = (1..).zip(&analysis.results.levels).filter_map(in_heap).collect();
    tables.extend(workloads(analysis).map(|table| ("workloads".to_owned(), table)));
    tables.extend(min_heaps(analysis).map(|table| ("minimum-heaps".to_owned(), table)));
    tables
}

/// Each collector's means in one heap: as ratios to the baseline's where that has one, and otherwise as they are.
fn ratios(analysis: &Analysis<'_>, level: Level, summaries: &[Summary<'_>]) -> Option<String> {
    let results = analysis.results;
    let variants = analysis.variants_at(level);
    let mut headings = Vec::new();
    let mut rows: Vec<_> =
        variants.iter().map(|variant| vec![results.short_name(variant)]).collect();
    let mut notes =
        vec![format!("Means across workloads in {}, with 95% intervals.", results.phrase(level))];
    for metric in METRICS {
        let is_wanted = |found: &&Summary<'_>| (found.level, found.metric) == (level, metric);
        let column: Vec<_> = summaries.iter().filter(is_wanted).collect();
        let Some(first) = column.first() else { continue };
        let has_ratios =
            metric != Metric::MarkCons && column.iter().all(|found| found.ratio.is_some());
        let (heading, unit) = match has_ratios {
            true => (format!("{} ratio", metric.name()), 1.0),
            false => heading(metric, column.iter().map(|found| found.mean)),
        };
        let figure = |found: &&Summary<'_>| match found.ratio.filter(|_| has_ratios) {
            Some(_) if found.variant == results.baseline() => "1".to_owned(),
            Some(ratio) => with_interval(ratio, 1.0) + if found.is_shown { "" } else { NOT_SHOWN },
            None => {
                let cells = results.all_cells().filter(|cell| cell.variant == found.variant);
                with_interval(found.mean, unit) + omission(metric, cells)
            }
        };
        for (row, variant) in rows.iter_mut().zip(&variants) {
            let found = column.iter().find(|found| found.variant == *variant);
            row.push(found.map_or(MISSING.to_owned(), figure));
        }
        let kind = metric.kind_of_mean();
        notes.push(format!("{heading}: {kind} mean of {}.", plural(first.workloads, "workload")));
        headings.push(heading);
    }
    headings.first()?;
    notes.push(format!(
        "Ratios are against {}. A dagger marks one for which no difference was shown.",
        results.baseline()
    ));
    notes.push(
        "A dash is a collector that did not finish those workloads, or never paused.".to_owned(),
    );
    let mut table = Table::new(&[results.noun()], &headings);
    rows.into_iter().for_each(|row| table.push(row));
    Some(file(&table, &notes))
}

/// A column's heading with the unit that suits its figures, and that unit.
fn heading(metric: Metric, figures: impl Iterator<Item = Estimate>) -> (String, f64) {
    if metric == Metric::MarkCons {
        return (metric.name().to_owned(), 1.0);
    }
    let (name, unit) = time_unit(figures.map(|figure| figure.value).fold(0.0, f64::max));
    (format!("{} ({name})", metric.name()), unit)
}

/// One workload's cells.
pub(crate) fn workload_table(analysis: &Analysis<'_>, workload: &Workload) -> Option<String> {
    let results = analysis.results;
    let cells: Vec<_> = results.cells(workload).collect();
    cells.first()?;
    let (headings, units): (Vec<_>, Vec<_>) = METRICS
        .map(|metric| heading(metric, cells.iter().filter_map(|cell| cell.estimate(metric))))
        .into_iter()
        .unzip();
    let mut table = Table::new(&["heap", results.noun()], &headings);
    for cell in cells {
        let figure = |(metric, &unit)| {
            let figure = cell.estimate(metric).map(|found| with_interval(found, unit));
            figure.unwrap_or(MISSING.to_owned()) + omission(metric, [cell].into_iter())
        };
        let figures = match cell.is_ok() {
            true => METRICS.into_iter().zip(&units).map(figure).collect(),
            false => vec![cell.outcome.name().to_owned()],
        };
        table.push(
            [cell.level.name(), results.short_name(&cell.variant)].into_iter().chain(figures),
        );
    }
    let note =
        format!("{}: means of {}, with 95% intervals.", workload.label, results.runs_per_cell());
    Some(file(&table, &[note]))
}

fn size(size: Option<Bytes>) -> String {
    size.map_or(MISSING.to_owned(), |size| size.to_string())
}

/// What each workload keeps and allocates.
fn workloads(analysis: &Analysis<'_>) -> Option<String> {
    let mut table = Table::new(&["workload"], &["peak live", "mean live", "allocated"]);
    for workload in &analysis.results.workloads {
        let shares = |cell: &&Cell| cell.is_ok() && cell.settings.slices.is_share();
        let allocated = workload
            .cells
            .iter()
            .find(shares)
            .and_then(|cell| cell.counters.get("bytes_allocated"));
        let peak = workload.survey.as_ref().map(|survey| survey.peak_live_bytes);
        let sizes = [peak, workload.mean_live(), allocated.copied().map(Bytes)];
        table.push([workload.label.clone()].into_iter().chain(sizes.map(size)));
    }
    let note = "Sizes include objects' headers, and are under the slice policy share.".to_owned();
    (!table.is_empty()).then(|| file(&table, &[note]))
}

fn min_heaps(analysis: &Analysis<'_>) -> Option<String> {
    let results = analysis.results;
    let mut table = Table::new(&["workload", results.noun()], &["minimum heap"]);
    for workload in &results.workloads {
        for variant in &results.variants {
            let figure = match workload.min_heaps.get(variant) {
                Some(Ok(need)) => need.total.to_string(),
                Some(Err(outcome)) => outcome.name().to_owned(),
                None => continue,
            };
            table.push([workload.name.clone(), results.short_name(variant), figure]);
        }
    }
    let note = "The least memory in which each finishes, to within 1%.".to_owned();
    (!table.is_empty()).then(|| file(&table, &[note]))
}

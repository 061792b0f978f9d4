//! The results as tidy CSV: a row for each run, for each cell, and for each mean across workloads.
//!
//! Each column has a line in `docs/exports.md`.

use std::collections::{BTreeMap, BTreeSet};

use gclab_record::explanation::Explanation;
use gclab_record::{Outcome, Quantiles};

use crate::analysis::{Analysis, Contrast, Metric};
use crate::cell::{Cell, Clock, Level};
use crate::results::{Results, Workload};
use crate::stats::{self, Estimate};

type Row = Vec<(String, String)>;

/// The figures that are also given over their best in any heap.
const OVER_BEST: [(&str, Metric); 2] =
    [("time_over_best", Metric::Time), ("gc_time_over_best", Metric::GcTime)];

/// Text that a spreadsheet will not run as a formula.
fn text(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r', '\n']);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

fn column(name: &str, value: Option<impl ToString>) -> (String, String) {
    (text(name), value.map(|value| value.to_string()).unwrap_or_default())
}

/// A figure and the ends of its interval.
fn estimate(name: &str, found: Option<Estimate>) -> Row {
    let ends = found.and_then(|found| found.interval);
    vec![
        column(name, found.map(|found| found.value)),
        column(&format!("{name}_low"), ends.map(|(low, _)| low)),
        column(&format!("{name}_high"), ends.map(|(_, high)| high)),
    ]
}

fn factor(level: Level) -> Row {
    let (factor, base) = match level {
        Level::Factor(factor) => Some((factor, "live")),
        Level::OfMinimum(factor) => Some((factor, "minheap")),
        Level::Fixed(_) | Level::Resizing(_) => None,
    }
    .unzip();
    vec![column("heap_factor", factor), column("heap_base", base)]
}

/// The columns that name a cell. They are the same in all its runs, so they join the files.
fn keys(workload: &Workload, cell: &Cell) -> Row {
    let heap = cell.stated_heap;
    let mut row = vec![
        column("workload", Some(text(&workload.label))),
        column("collector", Some(text(&cell.settings.gc))),
        column("slices", Some(text(&cell.settings.slices.0))),
    ];
    row.extend(factor(cell.level));
    row.extend([
        column("heap_bytes", heap.map(|size| size.0)),
        column("peak_live_bytes", workload.survey.as_ref().map(|survey| survey.peak_live_bytes.0)),
        column("host", Some(text(&workload.host.id))),
        column("variant", Some(text(&cell.variant))),
        column("max_heap_bytes", Some(heap.unwrap_or(cell.settings.max_heap_bytes).0)),
        column("build", cell.build.executable_digest.as_deref().map(text)),
    ]);
    row
}

fn quantiles(prefix: &str, found: Option<Quantiles>) -> Row {
    let all = found.unwrap_or_default();
    let lengths = [
        ("p50", all.p50),
        ("p90", all.p90),
        ("p99", all.p99),
        ("p999", all.p999),
        ("max", all.max),
    ];
    let lengths = lengths.map(|(name, time)| {
        column(&format!("{prefix}_{name}_ns"), (all.count > 0).then_some(time))
    });
    std::iter::once(column(&format!("{prefix}_count"), found.map(|_| all.count)))
        .chain(lengths)
        .collect()
}

fn work(finished: Option<&Cell>) -> Row {
    let work = finished.and_then(|cell| cell.work);
    let mut row = estimate("mark_cons", finished.and_then(|cell| cell.estimate(Metric::MarkCons)));
    let counts = work.map(|work| work.counts_per_object.unwrap_or(0.0));
    row.push(column("count_changes_per_object", counts));
    // There may be so few collections that a rounded mean would mislead.
    row.extend(["minor_collections", "full_collections", "increments"].map(|name| {
        column(name, finished.and_then(|cell| Some(cell.counter_estimate(name)?.value)))
    }));
    let sizes =
        ["bytes_allocated", "bytes_traced", "memory_needed_bytes", "native_overshoot_bytes"];
    row.extend(sizes.map(|name| column(name, finished.and_then(|cell| cell.counters.get(name)))));
    row
}

fn explanation(found: Option<&Explanation>) -> Row {
    let misses = found.map(|found| found.cache.misses);
    vec![
        column("work_over_textbook", found.and_then(Explanation::work_over_textbook)),
        column("dead_bytes_traced", found.map(|found| found.dead_bytes_traced.0)),
        column("mean_live_bytes", found.map(|found| found.mean_live_bytes.0)),
        column("mean_floating_bytes", found.map(|found| found.mean_floating_bytes.0)),
        column("cache_accesses", misses.map(|misses| misses.accesses)),
        column("first_level_misses", misses.map(|misses| misses.first_level_misses)),
        column("second_level_misses", misses.map(|misses| misses.second_level_misses)),
        column("last_level_misses", misses.map(|misses| misses.last_level_misses)),
        column("tlb_misses", misses.map(|misses| misses.tlb_misses)),
    ]
}

fn all_cells(results: &Results) -> impl Iterator<Item = (&Workload, &Cell)> {
    results
        .workloads
        .iter()
        .flat_map(|workload| results.cells(workload).map(move |cell| (workload, cell)))
}

fn write(rows: impl Iterator<Item = Row>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for (index, row) in rows.enumerate() {
        let (names, values): (Vec<String>, Vec<String>) = row.into_iter().unzip();
        if index == 0 {
            writer.write_record(names).expect("writing to memory cannot fail");
        }
        writer.write_record(values).expect("every row has the same columns");
    }
    writer.into_inner().expect("writing to memory cannot fail")
}

/// A run that did not finish has its outcome and no figures.
pub(crate) fn runs(results: &Results) -> Vec<u8> {
    let counters: BTreeSet<_> =
        all_cells(results).flat_map(|(_, cell)| cell.counters.keys()).collect();
    let mut rows = Vec::new();
    for (workload, cell) in all_cells(results) {
        for (number, run) in (1..).zip(&cell.runs) {
            let finished = run.outcome == Outcome::Ok;
            let mut row = keys(workload, cell);
            row.extend([
                column("run", Some::<u32>(number)),
                column("budget_bytes", run.variation.heap_bytes.map(|size| size.0)),
                column("prefill_bytes", Some(run.variation.prefill_bytes.0)),
                column("outcome", Some(run.outcome.name().replace(' ', "-"))),
            ]);
            let times = [
                ("wall_ns", run.wall.total_ns),
                ("mutator_ns", run.wall.between_pauses_ns()),
                ("gc_ns", run.wall.gc_ns),
            ];
            row.extend(times.map(|(name, time)| column(name, finished.then_some(time))));
            row.push(column("outside_pauses_ns", run.outside_pauses_ns.filter(|_| finished)));
            let processor = run.processor.filter(|_| finished);
            row.extend([
                column("cpu_ns", processor.map(|time| time.total_ns)),
                column("gc_cpu_ns", processor.map(|time| time.gc_ns)),
                column("all_threads_cpu_ns", run.all_threads_ns.filter(|_| finished)),
                column("disturbed", processor.map(|_| run.is_disturbed)),
                column(
                    "peak_resident_bytes",
                    run.peak_resident_bytes.filter(|_| finished).map(|size| size.0),
                ),
            ]);
            row.push(column(
                "mark_cons",
                run.work.filter(|_| finished).map(|work| work.mark_cons()),
            ));
            row.extend(quantiles("pause", finished.then_some(run.pauses)));
            row.extend(
                counters
                    .iter()
                    .map(|name| column(name, run.counters.get(*name).filter(|_| finished))),
            );
            rows.push(row);
        }
    }
    write(rows.into_iter())
}

pub(crate) fn cells(analysis: &Analysis<'_>) -> Vec<u8> {
    let parts = analysis.results.parts();
    write(all_cells(analysis.results).map(|(workload, cell)| {
        let gc_times = cell.is_ok().then(|| cell.collecting_times());
        let finished = Some(cell).filter(|cell| cell.is_ok());
        let overhead = analysis.overhead(&[workload], cell.level, &cell.variant);
        let mut row = keys(workload, cell);
        row.extend([
            column("outcome", Some(cell.outcome.name().replace(' ', "-"))),
            column("runs", Some(cell.runs.len())),
            column("mean_wall_ns", finished.map(|cell| stats::mean(&cell.times_by(Clock::Wall)))),
            column("clock", Some(if cell.clock == Clock::Wall { "wall" } else { "processor" })),
            column("mean_ns", finished.map(Cell::mean_time)),
            column("half_interval_ns", finished.and_then(|cell| stats::half_width(&cell.times()))),
            column(
                "mean_all_threads_cpu_ns",
                finished.and_then(Cell::processor_times).as_deref().map(stats::mean),
            ),
            column("mean_gc_ns", gc_times.as_deref().map(stats::mean)),
            column("gc_half_interval_ns", gc_times.as_deref().and_then(stats::half_width)),
            column("mean_paused_ns", finished.map(Cell::mean_gc_ns)),
        ]);
        for (name, metric) in OVER_BEST {
            let best = workload.best(metric);
            row.extend(estimate(name, best.and_then(|(_, best)| cell.over_best(metric, best))));
        }
        row.extend(estimate("lbo", overhead.as_ref().and_then(Contrast::estimate)));
        row.extend([
            column("gc_ns_per_kib", finished.and_then(Cell::gc_ns_per_kib)),
            column(
                "min_heap_bytes",
                workload.min_heaps.get(&cell.variant).and_then(|found| Some(found.ok()?.total.0)),
            ),
        ]);
        row.push(column("gc_share", finished.map(Cell::gc_share)));
        row.extend(parts.iter().map(|part| {
            let time = finished.filter(|cell| cell.has_parts()).map(|cell| cell.mean_part_ns(part));
            column(&format!("mean_{}_ns", part.replace(' ', "_")), time)
        }));
        row.extend(work(finished));
        row.extend(explanation(workload.explanation(cell)));
        row.extend(quantiles("pause", finished.map(|cell| cell.pauses.quantiles())));
        let latency = finished.and_then(|cell| cell.latency.as_ref());
        for (name, lengths) in [
            ("simple_latency", latency.map(|both| &both.simple)),
            ("metered_latency", latency.map(|both| &both.metered)),
        ] {
            row.extend(quantiles(name, lengths.map(|lengths| lengths.all.quantiles())));
            let p99s = lengths.map(|lengths| &lengths.p99s[..]);
            row.push(column(&format!("{name}_mean_p99_ns"), p99s.map(stats::mean)));
            row.push(column(
                &format!("{name}_p99_half_interval_ns"),
                p99s.and_then(stats::half_width),
            ));
        }
        row
    }))
}

/// The means across workloads, as the report has them, and then those of its charts against heap size.
pub(crate) fn summary(analysis: &Analysis<'_>) -> Vec<u8> {
    let cells = analysis.results.all_cells();
    let settings: BTreeMap<_, _> = cells.map(|cell| (&*cell.variant, &cell.settings)).collect();
    let row = |level: Level, variant: &str, metric: &str, workloads: usize, kind: &str| {
        let size = if let Level::Fixed(size) = level { Some(size.0) } else { None };
        let settings = settings.get(variant);
        let mut row = vec![
            column("collector", settings.map(|settings| text(&settings.gc))),
            column("slices", settings.map(|settings| text(&settings.slices.0))),
            column("variant", Some(text(variant))),
            column("heap", Some(level.name())),
        ];
        row.extend(factor(level));
        row.extend([
            column("heap_bytes", size),
            column("metric", Some(metric)),
            column("workloads", Some(workloads)),
            column("mean_kind", Some(kind)),
        ]);
        row
    };
    let against = |ratio: Option<Estimate>, is_shown: Option<bool>| {
        let baseline = ratio.map(|_| text(analysis.results.baseline()));
        [
            vec![column("baseline", baseline)],
            estimate("ratio", ratio),
            vec![column("differs", is_shown)],
        ]
        .concat()
    };
    let mut rows = Vec::new();
    for found in analysis.summaries() {
        let kind = found.metric.kind_of_mean();
        let keys = row(found.level, found.variant, found.metric.key(), found.workloads, kind);
        let verdict = against(found.ratio, found.ratio.map(|_| found.is_shown));
        rows.push([keys, estimate("mean", Some(found.mean)), verdict].concat());
    }
    for (name, metric) in OVER_BEST {
        for heap in analysis.normalised(metric, &analysis.results.workloads) {
            for (variant, mean) in heap.figures {
                let Ok(mean) = mean else { continue };
                let keys = row(heap.level, variant, name, heap.workloads.len(), "geometric");
                rows.push([keys, estimate("mean", Some(mean)), against(None, None)].concat());
            }
        }
    }
    write(rows.into_iter())
}

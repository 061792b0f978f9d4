//! The results as tidy CSV: a row for each run, and a row for each cell.

use std::collections::BTreeSet;

use gclab_record::explanation::Explanation;
use gclab_record::{Outcome, Quantiles};

use crate::analysis::{Analysis, Contrast};
use crate::cell::{Cell, Clock, Level};
use crate::results::{Results, Workload};
use crate::stats;

type Row = Vec<(String, String)>;

/// Text that a spreadsheet will not run as a formula.
fn text(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r', '\n']);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

fn column(name: &str, value: Option<impl ToString>) -> (String, String) {
    (text(name), value.map(|value| value.to_string()).unwrap_or_default())
}

fn keys(workload: &Workload, cell: &Cell) -> Row {
    vec![
        column("workload", Some(text(&workload.label))),
        column("collector", Some(text(&cell.settings.gc))),
        column("slices", Some(text(&cell.settings.slices.0))),
        column(
            "heap_factor",
            if let Level::Factor(factor) = cell.level { Some(factor) } else { None },
        ),
        column("heap_bytes", cell.settings.heap_bytes.map(|size| size.0)),
        column("peak_live_bytes", workload.survey.as_ref().map(|survey| survey.peak_live_bytes.0)),
        column("host", Some(text(&workload.host.id))),
        column("variant", Some(text(&cell.variant))),
        column("max_heap_bytes", Some(cell.settings.max_heap_bytes.0)),
        column("build", cell.build.executable_digest.as_deref().map(text)),
    ]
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
    let counters = [
        "minor_collections",
        "full_collections",
        "increments",
        "bytes_allocated",
        "bytes_traced",
        "memory_needed_bytes",
        "native_overshoot_bytes",
    ];
    let mut row = vec![
        column("mark_cons", work.map(|work| work.mark_cons())),
        column("count_changes_per_object", work.map(|work| work.counts_per_object.unwrap_or(0.0))),
    ];
    row.extend(
        counters.map(|name| column(name, finished.and_then(|cell| cell.counters.get(name)))),
    );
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
                cell.work.filter(|_| finished).map(|work| work.mark_cons()),
            ));
            row.extend(quantiles("pause", finished.then_some(run.pauses)));
            row.extend(
                counters
                    .iter()
                    .map(|name| column(name, cell.counters.get(*name).filter(|_| finished))),
            );
            rows.push(row);
        }
    }
    write(rows.into_iter())
}

pub(crate) fn cells(analysis: &Analysis<'_>) -> Vec<u8> {
    let parts = analysis.results.parts();
    write(all_cells(analysis.results).map(|(workload, cell)| {
        let finished = Some(cell).filter(|cell| cell.is_ok());
        let overhead = analysis.overhead(&[workload], cell.level, &cell.variant);
        let ends = overhead.as_ref().and_then(Contrast::interval);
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
            column("mean_gc_ns", finished.map(Cell::mean_gc_ns)),
            column("lbo", overhead.as_ref().map(Contrast::ratio)),
            column("lbo_low", ends.map(|(low, _)| low)),
            column("lbo_high", ends.map(|(_, high)| high)),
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

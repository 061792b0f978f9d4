//! A study of slice policies for a person to read: in a terminal, and as a page.

use gclab_record::slices::{Cost, PolicyResult, ProgramResult, SliceStudy, Spread};
use gclab_record::{Bytes, Pinning, PolicyName};
use maud::html;

use super::verdict::Verdict;
use super::{PAGE, pinned};
use crate::format::{one_line, times};
use crate::page::{bullets, document, prose, table};
use crate::table::Table;
use crate::tables::mean_time;

const PARTS_OF_WORK: [&str; 4] = ["allocated", "policy copied", "GC copied", "GC marked"];
const GROWTH: &str = "as the input grows";

fn or_dash(figure: Option<impl ToString>) -> String {
    figure.map_or("-".to_owned(), |figure| figure.to_string())
}

/// The memory needed and the work. A run that failed says so in their place.
fn totals(result: &PolicyResult, show: fn(Spread) -> String) -> [String; 2] {
    match result.cost {
        Some(cost) => [cost.memory_needed_bytes, cost.work_bytes].map(show),
        None => [result.trial.outcome.name(), "-"].map(str::to_owned),
    }
}

fn parts_of_work(result: &PolicyResult) -> [String; 4] {
    let parts = |cost: Cost| {
        [cost.allocated_bytes, cost.policy_copied_bytes, cost.gc_copied_bytes, cost.gc_marked_bytes]
    };
    std::array::from_fn(|part| or_dash(result.cost.map(|cost| parts(cost)[part])))
}

/// What an ordinary run pins. Under `trim`, also what a collection at each moment would leave.
fn pinned_text(result: &PolicyResult) -> String {
    match (pinned(result), result.pinned_bytes) {
        (Some(most), Some(left)) if most >= left + Pinning::NOTABLE => {
            format!("{most} ({left} if trimmed)")
        }
        (None, Some(left)) if result.policy.is_trim() => format!("{left} if trimmed"),
        (most, left) => or_dash(most.or(left)),
    }
}

fn growth_text(result: &PolicyResult) -> String {
    match result.growth.map(|growth| (growth.pinned_grows, growth.work_outgrows_input)) {
        Some((true, true)) => "pinned grows, work grows faster",
        Some((true, false)) => "pinned grows",
        Some((false, true)) => "work grows faster",
        Some((false, false)) | None => "",
    }
    .to_owned()
}

/// The heading of the times, and each policy's.
fn timings(program: &ProgramResult) -> (&'static str, Vec<String>) {
    let is_busy = program.policies.iter().any(|result| result.trial.disturbed);
    let time = |result: &PolicyResult| {
        let times = if is_busy { &result.trial.cpu_ns } else { &result.trial.wall_ns };
        or_dash(result.cost.map(|_| mean_time(times)))
    };
    (
        if is_busy { "processor time (busy host)" } else { "time" },
        program.policies.iter().map(time).collect(),
    )
}

/// The two sizes between which growth was measured.
fn sizes(program: &ProgramResult) -> Option<String> {
    let result = program.policies.first()?;
    let other = result.other_size.as_ref()?.scale?;
    Some(format!("{}={} against {other}", program.scale.as_ref()?, result.trial.scale?))
}

/// A program's table, under its title.
pub fn describe(program: &ProgramResult) -> String {
    let (time, timings) = timings(program);
    let headings =
        [&["memory needed", "work"][..], &PARTS_OF_WORK, &["pinned", "ratio", time, GROWTH]];
    let mut table = Table::new(&["policy"], &headings.concat());
    for (result, timing) in program.policies.iter().zip(timings) {
        let mut row = vec![result.policy.to_string()];
        row.extend(totals(result, |spread| spread.mean.to_string()));
        row.extend(parts_of_work(result));
        row.extend([
            pinned_text(result),
            or_dash(result.notable_ratio().map(times)),
            timing,
            growth_text(result),
        ]);
        table.push(row);
    }
    let sizes = sizes(program).map(|sizes| format!(" (growth from {sizes})")).unwrap_or_default();
    let table = table.without_blank(&["ratio", GROWTH]);
    format!("{}{sizes}\n{}\n", one_line(&program.job.label), table.terminal())
}

/// What the verdict rests on, with a bar behind each size.
fn judged(program: &ProgramResult) -> Table {
    let with_range = |Spread { least, mean, most }| match (least.to_string(), most.to_string()) {
        (least, most) if least == most => mean.to_string(),
        (least, most) => format!("{mean} ({least} to {most})"),
    };
    let mut table = Table::new(&["policy"], &["memory needed", "work", "pinned", GROWTH]);
    for result in &program.policies {
        let [memory, work] = totals(result, with_range);
        let is_best = program.best.contains(&result.policy) && program.policies.len() > 1;
        let name = format!("{}{}", result.policy, if is_best { " ★" } else { "" });
        table.push([name, memory, work, pinned_text(result), growth_text(result)]);
    }
    let column = |size: fn(&PolicyResult) -> Option<Bytes>| {
        program.policies.iter().map(move |result| size(result).unwrap_or_default().0 as f64)
    };
    // What is pinned is a part of the memory needed, so the two share a scale.
    let memory = || column(|result| Some(result.cost?.memory_needed_bytes.mean));
    table
        .without_blank(&[GROWTH])
        .with_bars(1, memory())
        .with_bars(2, column(|result| Some(result.cost?.work_bytes.mean)))
        .with_bars(3, column(pinned).chain(memory()))
}

fn breakdown(program: &ProgramResult) -> Table {
    let (time, timings) = timings(program);
    let mut table =
        Table::new(&["policy"], &[&PARTS_OF_WORK[..], &["retention ratio", time]].concat());
    for (result, timing) in program.policies.iter().zip(timings) {
        let rest = [or_dash(result.notable_ratio().map(times)), timing];
        table
            .push([result.policy.to_string()].into_iter().chain(parts_of_work(result)).chain(rest));
    }
    table
}

fn meaning(policy: &PolicyName) -> String {
    match policy.0.split_once(':').unwrap_or((&policy.0, "")) {
        ("share", _) => "a slice always shares.".to_owned(),
        ("copy", _) => "it is always copied.".to_owned(),
        ("copy-below", length) => {
            format!("it is copied if its size in bytes is under {length}.")
        }
        _ => {
            "it shares, and a full collection cuts its string down to what slices show.".to_owned()
        }
    }
}

/// The whole study, as a page that needs nothing else.
pub fn page(study: &SliceStudy) -> String {
    let heap = study
        .heap_bytes
        .map_or("a heap that resizes itself".to_owned(), |size| format!("a heap of {size}"));
    let programs =
        || study.programs.iter().map(|program| (program, Verdict::of(&program.policies).clauses()));
    let body = html! {
        h1 { "Which slice policy is best?" }
        p.muted {
            (prose("A slice shares the bytes of the string that it was cut from, so it can keep the rest pinned. "))
            "Each policy ran under the collector " (one_line(&study.gc)) ", in " (heap) ". None touches a slice of an array."
        }
        p.muted { @for result in study.programs.iter().take(1).flat_map(|program| &program.policies) {
            b { (result.policy) } ": " (meaning(&result.policy)) " "
        } }
        @if study.programs.len() > 1 {
            ul { @for (number, (program, clauses)) in programs().enumerate() {
                li { a href={ "#p" (number) } { (one_line(&program.job.label)) } ": " (clauses[0]) "." }
            } }
        }
        @for (number, (program, clauses)) in programs().enumerate() {
            h2 id={ "p" (number) } { (one_line(&program.job.label)) }
            p.answer { (clauses[0]) "." }
            (bullets(&clauses[1..].iter().map(|clause| format!("{clause}.")).collect::<Vec<_>>()))
            (table(&judged(program)))
            p.muted {
                "Less is better, and ★ marks the best. Work is the bytes allocated, copied and traced. "
                "A range is over runs whose collections fell in different places."
                @let has_grown = program.policies.iter().any(|result| !growth_text(result).is_empty());
                @if let Some(sizes) = sizes(program).filter(|_| has_grown) { " Growth compares " (one_line(&sizes)) "." }
            }
            details open[study.programs.len() == 1] { summary { "What the work is made of, and the time" } (table(&breakdown(program))) }
        }
        h2 { "The rule" }
        p { (prose(study.rule)) }
    };
    document(PAGE, "gclab slices", "", body)
}

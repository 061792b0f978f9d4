//! Results as a terminal shows them.

use crate::analysis::Analysis;
use crate::findings::Finding;
use crate::format::{one_line, plural};
use crate::glossary::footnotes;
use crate::table::Table;

/// More warnings than this, or more workloads, are left to the long form.
const MOST_WARNINGS: usize = 6;
const MOST_WORKLOADS: usize = 8;

fn topics(findings: Vec<Finding>) -> String {
    let topic = |Finding { topic, sentences }| {
        format!("{topic}\n{}\n", sentences.iter().map(|line| indented(line)).collect::<String>())
    };
    findings.into_iter().map(topic).collect()
}

fn indented(sentence: &str) -> String {
    format!("  {sentence}\n")
}

fn titled(title: &str, table: &Table) -> String {
    if table.is_empty() {
        String::new()
    } else {
        format!("{}\n{}\n", one_line(title), table.terminal())
    }
}

/// The answer, the scorecard, the workloads and at most so many warnings.
fn opening(analysis: &Analysis<'_>, most_workloads: usize, most_warnings: usize) -> String {
    let mut text = format!("{}\n\n", analysis.answer());
    if let Some(card) = analysis.scorecard() {
        text += &format!(
            "{}\n{} {}\n\n",
            one_line(&analysis.scope()),
            card.table().terminal(),
            card.legend()
        );
    }
    if analysis.results.workloads.len() <= most_workloads {
        text += &format!("{}\n", analysis.workload_list().terminal());
    }
    let mut sentences = analysis.warnings();
    if sentences.len() > most_warnings {
        let more = sentences.drain(most_warnings - 1..).count();
        sentences.push(format!("And {} more.", plural(more, "warning")));
    }
    text + &topics(Vec::from_iter(
        (!sentences.is_empty()).then_some(Finding { topic: "Warnings", sentences }),
    ))
}

/// What the report's first screen says, in about one screen.
pub fn comparison(analysis: &Analysis<'_>) -> String {
    opening(analysis, MOST_WORKLOADS, MOST_WARNINGS).trim_end().to_owned() + "\n"
}

/// The same, then the findings, a table for each workload and the summary across them.
pub fn comparison_with_tables(analysis: &Analysis<'_>) -> String {
    let workloads = &analysis.results.workloads;
    let mut text = opening(analysis, usize::MAX, usize::MAX);
    let findings = analysis.findings();
    if !findings.is_empty() {
        text += &format!("{}\n\n{}", analysis.preface(), topics(findings));
    }
    for workload in workloads {
        text += &titled(&workload.title(), &analysis.workload_table(workload));
        let sentences = analysis.workload_findings(workload);
        if !sentences.is_empty() {
            text.extend(sentences.iter().map(|sentence| indented(sentence)));
            text += "\n";
        }
    }
    text += &titled("Minimum heaps", &analysis.min_heap_table(workloads));
    if workloads.len() > 1 {
        text += &titled("Means across workloads", &analysis.summary_table());
    }
    let (title, trades) = analysis.trade_table();
    text += &titled(&title, &trades);
    if analysis.results.all_cells().any(|cell| cell.is_ok()) {
        let notes = std::iter::once(analysis.legend()).chain(footnotes(&text));
        text.extend(notes.map(|note| note + "\n"));
    }
    for sentence in analysis.noise_sentences() {
        text += &format!("{}\n", one_line(&sentence));
    }
    text
}

/// Each collector's minimum heap for each workload.
pub fn min_heaps(analysis: &Analysis<'_>) -> String {
    let workloads = &analysis.results.workloads;
    let mut text = analysis.min_heap_table(workloads).terminal();
    for workload in workloads {
        text.extend(
            workload
                .failed_searches
                .iter()
                .map(|search| one_line(&format!("On {}, {search}", workload.label)) + "\n"),
        );
    }
    text
}

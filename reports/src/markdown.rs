//! The report's findings and main tables, as Markdown.

use crate::analysis::Analysis;
use crate::findings::Finding;
use crate::format::one_line;
use crate::glossary::footnotes;
use crate::overview::GRID_LEGEND;
use crate::table::Table;

/// Text that no renderer takes for markup, a link or a formula.
fn escaped(text: &str) -> String {
    let escape = |character| match character {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' | '@' | '!' => {
            format!("\\{character}")
        }
        _ => character.to_string(),
    };
    one_line(text)
        .chars()
        .map(escape)
        .collect::<String>()
        .replace("://", "\\://")
        .replace("www.", "www\\.")
}

fn table(table: &Table) -> String {
    let line = |cells: &Vec<String>| {
        cells.iter().map(|cell| format!("| {} ", escaped(cell))).collect::<String>() + "|\n"
    };
    let rule: String = (0..table.headings.len())
        .map(|column| if column < table.labels { "|---" } else { "|--:" })
        .collect();
    format!("{}{rule}|\n{}", line(&table.headings), table.rows.iter().map(line).collect::<String>())
}

fn heading(title: &str) -> String {
    format!("## {}\n", escaped(title))
}

fn bullets(sentences: &[String]) -> String {
    sentences.iter().map(|sentence| format!("- {}\n", escaped(sentence))).collect()
}

fn topics(findings: Vec<Finding>) -> impl Iterator<Item = String> {
    findings.into_iter().flat_map(|finding| [heading(finding.topic), bullets(&finding.sentences)])
}

fn titled((title, contents): (String, Table)) -> Vec<String> {
    if contents.is_empty() { Vec::new() } else { vec![heading(&title), table(&contents)] }
}

pub(crate) fn summary(analysis: &Analysis<'_>) -> String {
    let workloads = &analysis.results.workloads;
    let mut blocks = vec!["# gclab report\n".to_owned()];
    blocks.extend([analysis.answer(), analysis.scope()].map(|line| escaped(&line) + "\n"));
    if let Some(card) = analysis.scorecard() {
        blocks.extend([table(&card.table()), escaped(&card.legend()) + "\n"]);
    }
    let warnings = Some(analysis.warnings()).filter(|warnings| !warnings.is_empty());
    blocks.extend(topics(Vec::from_iter(
        warnings.map(|sentences| Finding { topic: "Warnings", sentences }),
    )));
    blocks.extend(topics(analysis.findings()));
    blocks.extend(titled(("Workloads".to_owned(), analysis.workload_list())));
    let grids = analysis.overview();
    let legend = (!grids.is_empty()).then(|| escaped(GRID_LEGEND) + "\n");
    blocks.extend(grids.into_iter().flat_map(titled).chain(legend));
    blocks.extend(titled(("Summary across workloads".to_owned(), analysis.summary_table())));
    blocks.extend(titled(analysis.trade_table()));
    for workload in workloads {
        blocks.extend(titled((workload.title(), analysis.workload_table(workload))));
        let sentences = analysis.workload_findings(workload);
        if !sentences.is_empty() {
            blocks.push(bullets(&sentences));
        }
    }
    blocks.extend(titled(("Minimum heaps".to_owned(), analysis.min_heap_table(workloads))));
    let footnotes = bullets(&footnotes(&blocks.concat()));
    blocks.extend([heading("Method"), footnotes]);
    blocks.extend([analysis.preface(), analysis.legend()].map(|line| escaped(&line) + "\n"));
    blocks.extend(analysis.method().iter().map(|paragraph| escaped(paragraph) + "\n"));
    for command in &analysis.results.commands {
        blocks.push(command.lines().map(|line| format!("    {}\n", one_line(line))).collect());
    }
    blocks.join("\n")
}

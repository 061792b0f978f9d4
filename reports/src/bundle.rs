//! All the files of a report.

use gclab_record::file::slug;

use crate::analysis::Analysis;
use crate::chart::{Chart, Section, summary_charts, workload_charts};
use crate::html::Figure;
use crate::{html, latex, markdown, tidy};

/// The folders, within a report's, that hold the charts and the LaTeX tables.
const CHARTS: &str = "charts";
const TABLES: &str = "tables";
/// The folders that the files need.
pub const FOLDERS: [&str; 2] = [CHARTS, TABLES];
/// The page to open.
pub const PAGE: &str = "report.html";

fn drawn(prefix: &str, charts: Section<Chart>) -> Section<Figure> {
    charts.map(|chart| Figure {
        file: format!("{CHARTS}/{prefix}-{}.svg", chart.id),
        description: format!("{}: {}", chart.title, chart.subtitle),
        svg: chart.svg(),
    })
}

/// Each file's relative path and contents.
pub fn files(analysis: &Analysis<'_>) -> Vec<(String, Vec<u8>)> {
    let mut sections = vec![drawn("summary", summary_charts(analysis))];
    let mut tables = latex::summary_tables(analysis);
    for (number, workload) in (1u32..).zip(&analysis.results.workloads) {
        let prefix = format!("{number:02}-{}", slug(&workload.job.program.name));
        sections.push(drawn(&prefix, workload_charts(analysis, workload)));
        tables.extend(latex::workload_table(analysis, workload).map(|table| (prefix, table)));
    }
    let mut files = vec![
        (PAGE.to_owned(), html::page(analysis, &sections).into()),
        ("summary.md".to_owned(), markdown::summary(analysis).into()),
        ("runs.csv".to_owned(), tidy::runs(analysis.results)),
        ("cells.csv".to_owned(), tidy::cells(analysis)),
        ("summary.csv".to_owned(), tidy::summary(analysis)),
    ];
    files.extend(
        tables.into_iter().map(|(name, text)| (format!("{TABLES}/{name}.tex"), text.into())),
    );
    let figures = sections.into_iter().flat_map(Section::into_all);
    files.extend(figures.map(|figure| (figure.file, figure.svg.into())));
    files
}

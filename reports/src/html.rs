//! The report as one page that needs nothing else. The template escapes all text.

use maud::{Markup, PreEscaped, html};

use crate::analysis::Analysis;
use crate::chart::{Section, highlighting};
use crate::findings::Finding;
use crate::format::one_line;
use crate::map::map_command;
use crate::page::{bullets, document, table};
use crate::results::Workload;
use crate::tables::LEGEND;

/// A chart that has been drawn.
pub(crate) struct Figure {
    pub(crate) file: String,
    pub(crate) description: String,
    pub(crate) svg: String,
}

fn charts(figures: &[Figure]) -> Markup {
    html! {
        div.charts {
            @for figure in figures { figure role="img" aria-label=(one_line(&figure.description)) { (PreEscaped(&figure.svg)) } }
        }
    }
}

fn topics(findings: &[Finding]) -> Markup {
    html! {
        @for finding in findings {
            section.finding.warning[finding.is_warning()] { h3 { (finding.topic) } (bullets(&finding.sentences)) }
        }
    }
}

/// A chart for each collector. More than a row of them stay folded.
fn multiples(title: &str, figures: &[Figure], may_open: bool) -> Markup {
    html! {
        @if !figures.is_empty() {
            details open[may_open && figures.len() <= 3] { summary { (title) } (charts(figures)) }
        }
    }
}

fn section(
    analysis: &Analysis<'_>,
    number: usize,
    workload: &Workload,
    figures: &Section<Figure>,
) -> Markup {
    let cells = analysis.results.cells(workload).filter_map(|cell| {
        Some((
            format!("{} at {}: {}", cell.variant, cell.level.name(), cell.outcome.name()),
            cell.message.as_ref()?,
        ))
    });
    let survey = workload.survey_failure.iter().map(|(outcome, message)| {
        (format!("Finding the peak live size: {}", outcome.name()), message)
    });
    html! {
        h2 id={ "w" (number) } { (one_line(&workload.title())) }
        (bullets(&analysis.workload_findings(workload)))
        (charts(&figures.main))
        @if !workload.cells.is_empty() { (table(&analysis.workload_table(workload))) }
        (multiples("Occupancy over the live size", &figures.over_live, true))
        (multiples("Occupancy and pauses over time", &figures.over_time, figures.over_live.is_empty()))
        @if let Some(command) = map_command(analysis.results, workload) { p { "To watch its heap: " code { (command) } } }
        @for (title, contents) in analysis.details(workload) { details { summary { (title) } (table(&contents)) } }
        @for (title, message) in survey.chain(cells) {
            details { summary { (one_line(&title)) } pre { @for line in message.lines() { (one_line(line)) "\n" } } }
        }
    }
}

/// `figures` has the summary's charts, and then each workload's.
pub(crate) fn page(analysis: &Analysis<'_>, figures: &[Section<Figure>]) -> String {
    let workloads = &analysis.results.workloads;
    let summary = analysis.summary_table();
    let (trade_title, trades) = analysis.trade_table();
    let overview = analysis.overview();
    let page = html! {
                h1 { "gclab report" }
                @if let Some(sentence) = analysis.results.busy_host() { section.warning { p { (sentence) } } }
                p { (analysis.scope()) }
                (topics(&analysis.opening()))
                nav {
                    "Go to: "
                    @for (number, workload) in (1..).zip(workloads) { a href={ "#w" (number) } { (one_line(&workload.name)) } " " }
                    a href="#method" { "Method" }
                }
                @if !overview.is_empty() {
                    h2 { "Who wins where" }
                    div.overview {
                        @for (title, contents) in &overview { div { h3 { (title) } (table(contents)) } }
                    }
                    p { "Less is better, and each workload's best is picked out. ~ marks a ratio for which no difference was shown." }
                }
                h2 { "Further findings" }
                (topics(&analysis.further_findings()))
                @if !summary.is_empty() {
                    h2 { "Summary across workloads" }
                    p { "Ratios are against " (one_line(analysis.results.baseline())) ", and less is better. " (LEGEND) }
                    p {
                        "A ratio can be marked ~ though its interval leaves out 1, because the test also allows for "
                        "noise and for the number of comparisons. Each heap size covers only the workloads that every "
                        "ranked collector finished in it, and a line joins only means over the same ones. Pauses "
                        "are over those in which each also paused. Own time is the program's, with allocation and barriers but no collecting. Mark/cons is a plain mean, and no ratio. LBO, the lower-bound overhead, is time over the "
                        "workload's best time without pauses, where it allocates. Point at a name in a legend to pick out its line."
                    }
                    (charts(&figures[0].main))
                    (table(&summary))
                    @if !trades.is_empty() { h3 { (trade_title) } (table(&trades)) }
                }
                @for (number, workload) in (1..).zip(workloads) { (section(analysis, number, workload, &figures[number])) }
                h2 #method { "Method" }
                @for paragraph in analysis.method() { p { (paragraph) } }
                @if !analysis.results.commands.is_empty() {
                    h3 { "To reproduce" }
                    pre { @for command in &analysis.results.commands { @for line in command.lines() { (one_line(line)) "\n" } } }
                }
    };
    document("report", "gclab report", &highlighting(), page)
}

//! The report as one page that needs nothing else. The template escapes all text.

use maud::{Markup, PreEscaped, html};

use crate::analysis::Analysis;
use crate::chart::{Section, highlighting};
use crate::findings::Finding;
use crate::first_screen::first_screen;
use crate::format::one_line;
use crate::glossary::pieces;
use crate::map::map_command;
use crate::overview::GRID_LEGEND;
use crate::page::{bullets, document, prose, table};
use crate::results::Workload;

const SUMMARY_NOTE: &str = "Each ratio is a geometric mean, over the workloads that every ranked collector finished in \
    that heap. A ratio can be marked ~ though its interval leaves out 1, because the test also allows for the noise \
    floor and for the number of comparisons.";

/// A chart that has been drawn.
pub(crate) struct Figure {
    pub(crate) file: String,
    pub(crate) description: String,
    pub(crate) svg: String,
}

fn charts(figures: &[Figure]) -> Markup {
    html! {
        div.charts {
            @for figure in figures {
                figure {
                    div role="img" aria-label=(one_line(&figure.description)) { (PreEscaped(&figure.svg)) }
                    // A chart's own text can hold no button, so a term in its title is repeated below it.
                    @let title = figure.description.split(':').next().unwrap_or_default();
                    @if let Some((term, _)) = pieces(title).into_iter().find(|(_, term)| term.is_some()) {
                        figcaption { "What is " (prose(&term.to_lowercase())) "?" }
                    }
                }
            }
        }
    }
}

fn topics(findings: &[Finding]) -> Markup {
    html! { @for finding in findings { section.finding { h3 { (finding.topic) } (bullets(&finding.sentences)) } } }
}

/// What each workload models, with a link to its section.
fn contents(analysis: &Analysis<'_>) -> Markup {
    html! {
        dl.workloads {
            @for (number, workload) in (1..).zip(&analysis.results.workloads) {
                dt { a href={ "#w" (number) } { (one_line(&workload.name)) } }
                dd { (one_line(analysis.results.what_it_models(workload).unwrap_or_default())) }
            }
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

fn section<'a>(
    analysis: &Analysis<'a>,
    number: usize,
    workload: &'a Workload,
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
        @if let Some(models) = analysis.results.what_it_models(workload) { p.muted { (one_line(models)) } }
        (bullets(&analysis.workload_findings(workload)))
        (charts(&figures.main))
        @if !workload.cells.is_empty() {
            h3 { "Every heap" }
            p.muted { (prose(&analysis.legend())) }
            (table(&analysis.workload_table(workload)))
        }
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
    let warnings = analysis.warnings();
    let findings = analysis.findings();
    let page = html! {
        (first_screen(analysis))
        main #details {
            @if !warnings.is_empty() { h2 #warnings { "Warnings" } div.warning { (bullets(&warnings)) } }
            @if !findings.is_empty() {
                h2 { "Findings" }
                p.muted { (prose(&analysis.preface())) }
                (topics(&findings))
            }
            h2 { "What the workloads model" }
            (contents(analysis))
            @if !overview.is_empty() {
                h2 { "Who wins where" }
                p.muted { (GRID_LEGEND) " Shaded figures are possibly the best, where some other is shown not to be." }
                div.overview {
                    @for (title, contents) in &overview { div { h3 { (prose(title)) } (table(contents)) } }
                }
            }
            @if !summary.is_empty() {
                h2 { "Summary across workloads" }
                (charts(&figures[0].main))
                p.muted { (prose(&analysis.legend())) " " (prose(SUMMARY_NOTE)) }
                (table(&summary))
                @if !trades.is_empty() { h3 { (trade_title) } (table(&trades)) }
            }
            @for (number, workload) in (1..).zip(workloads) { (section(analysis, number, workload, &figures[number])) }
            h2 #method { "Method" }
            @for paragraph in analysis.method() { p { (prose(&paragraph)) } }
            @if !analysis.results.commands.is_empty() {
                h3 { "To reproduce" }
                pre { @for command in &analysis.results.commands { @for line in command.lines() { (one_line(line)) "\n" } } }
            }
        }
    };
    let style = include_str!("first_screen.css").to_owned() + &highlighting();
    document("report", "gclab report", &style, page)
}

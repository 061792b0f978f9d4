//! What all pages share: the frame, tables, and terms that explain themselves. None of it needs a
//! script, and the template escapes all text.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::format::one_line;
use crate::glossary::{self, TERMS};
use crate::table::Table;

/// A generous width for a character. The unit `ch` would be wider in the bold headings than in the rows.
const CHARACTER_EM: f64 = 0.62;

/// How every page of one kind starts, so that no other file is taken for one.
pub fn opening(kind: &str) -> String {
    format!("<!DOCTYPE html><html lang=\"en\" data-gclab=\"{kind}\">")
}

fn term_id(index: usize) -> String {
    format!("term-{index}")
}

/// A whole page that needs nothing else.
pub(crate) fn document(kind: &str, title: &str, extra_css: &str, body: Markup) -> String {
    let is_used = |index| body.0.contains(&format!("popovertarget=\"{}\"", term_id(index)));
    let page = html! {
        (DOCTYPE)
        html lang="en" data-gclab=(kind) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (one_line(title)) }
                style { (PreEscaped(include_str!("theme.css"))) (PreEscaped(include_str!("report.css"))) (PreEscaped(extra_css)) }
            }
            body {
                (body)
                // On paper these are a glossary.
                aside.glossary {
                    @for (index, term) in TERMS.iter().enumerate() {
                        @if is_used(index) { p id=(term_id(index)) popover { b { (term.name) ". " } (term.meaning) } }
                    }
                }
            }
        }
    };
    page.into_string()
}

/// A line of text in which each term is a button that shows its meaning.
pub(crate) fn prose(text: &str) -> Markup {
    let text = one_line(text);
    html! {
        @for (piece, term) in glossary::pieces(&text) {
            @match term {
                Some(index) => button.term type="button" popovertarget=(term_id(index)) title=(TERMS[index].meaning) { (piece) },
                None => (piece),
            }
        }
    }
}

pub(crate) fn bullets(sentences: &[String]) -> Markup {
    html! { @if !sentences.is_empty() { ul { @for sentence in sentences { li { (prose(sentence)) } } } } }
}

/// The style of a cell that has a bar behind its figure.
pub(crate) fn bar(share: f64) -> String {
    format!("--bar:{:.1}%", share * 100.0)
}

/// A table whose headings and labels stay in view as it scrolls.
///
/// A row's labels share one cell, because a second sticky column would need to know the width of the
/// first. Each but the last is padded to its column's width, so that they line up.
pub(crate) fn table(table: &Table) -> Markup {
    let width = |column: usize| {
        let cells = table.rows.iter().chain([&table.headings]);
        cells.map(|cells| cells[column].chars().count()).max().unwrap_or(0)
    };
    let paddings: Vec<_> = (0..table.labels)
        .map(|column| {
            (column + 1 < table.labels)
                .then(|| format!("--width:{:.1}em", width(column) as f64 * CHARACTER_EM))
        })
        .collect();
    let labels = |scope: &str, cells: &[String]| {
        html! {
            @if table.labels > 0 {
                th.label scope=(scope) { @for (cell, padding) in cells.iter().zip(&paddings) { span style=[padding] { (cell) } " " } }
            }
        }
    };
    html! {
        div.scroll tabindex="0" {
            table {
                thead { tr {
                    (labels("col", &table.headings))
                    @for heading in &table.headings[table.labels..] { th scope="col" { (prose(heading)) } }
                } }
                tbody {
                    @for (index, row) in table.rows.iter().enumerate() {
                        tr.group[table.labels > 1 && index > 0 && table.rows[index - 1][0] != row[0]] {
                            (labels("row", row))
                            @for (column, cell) in row.iter().enumerate().skip(table.labels) { td style=[table.bars.get(&[index, column]).copied().map(bar)] {
                                @if table.stressed.contains(&[index, column]) { mark { (cell) } } @else { (cell) }
                            } }
                        }
                    }
                }
            }
        }
    }
}

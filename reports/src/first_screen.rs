//! The first screen of a report: the answer, one picture and the scorecard, in few enough words to take
//! in at a glance.

use maud::{Markup, html};

use crate::analysis::Analysis;
use crate::chart::{TradeOff, key};
use crate::format::{one_line, plural};
use crate::glossary::pieces;
use crate::page::prose;
use crate::scorecard::{Column, Scorecard};

/// The most words on the first screen. A number counts as one.
const MOST_WORDS: usize = 120;
/// The picture names this many collectors before the scorecard gets any more of its numbers.
const FIRST_NAMES: usize = 3;
/// Shading that went unexplained could be misread, so there is none without this.
const SHADED: &str = "Shaded: possibly best.";

/// The words that may still be shown.
struct Words(usize);

impl Words {
    fn count<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> usize {
        texts.into_iter().map(|text| text.as_ref().split_whitespace().count()).sum()
    }

    /// Takes the words of what must be shown.
    fn spend<S: AsRef<str>>(&mut self, texts: impl IntoIterator<Item = S>) {
        self.0 = self.0.saturating_sub(Words::count(texts));
    }

    /// Takes the words of what may be shown, if there are enough left.
    fn afford<S: AsRef<str>>(&mut self, texts: impl IntoIterator<Item = S>) -> bool {
        let left = self.0.checked_sub(Words::count(texts));
        self.0 = left.unwrap_or(self.0);
        left.is_some()
    }
}

/// How much of a column is shown as text, besides why a row has no bar.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Numbers {
    None,
    /// The best and the worst, which give the scale of the bars.
    Ends,
    All,
}

impl Column {
    /// The least [`Numbers`] that show a row's text.
    fn rank(&self, row: usize) -> Numbers {
        let values =
            || self.scores.iter().enumerate().filter_map(|(row, score)| Some((row, score.value?)));
        let best = values().min_by(|(_, left), (_, right)| left.total_cmp(right));
        let worst = values().rev().max_by(|(_, left), (_, right)| left.total_cmp(right));
        match self.scores[row].value {
            None => Numbers::None,
            _ if [best, worst].iter().flatten().any(|&(end, _)| end == row) => Numbers::Ends,
            _ => Numbers::All,
        }
    }

    /// The texts of one rank. A dash is drawn as an empty cell.
    fn texts(&self, rank: Numbers) -> impl Iterator<Item = &str> {
        let rows = (0..self.scores.len()).filter(move |&row| self.rank(row) == rank);
        rows.map(|row| self.scores[row].text.as_str()).filter(|&text| text != "-")
    }

    fn cell(&self, row: usize, numbers: Numbers, is_shading: bool) -> Markup {
        let score = &self.scores[row];
        let longest = self.scores.iter().filter_map(|score| score.value).fold(0.0, f64::max);
        html! {
            td.favoured[is_shading && score.is_favoured] title=(score.text) {
                @if let Some(value) = score.value {
                    span.bar role="img" aria-label=(score.text) style=(format!("--share:{:.3}", value / longest)) {}
                }
                @if self.rank(row) <= numbers && score.text != "-" { span.figure { (score.text) } }
            }
        }
    }
}

fn scorecard(
    analysis: &Analysis<'_>,
    card: &Scorecard<'_>,
    numbers: &[Numbers],
    is_shading: bool,
) -> Markup {
    let results = analysis.results;
    html! {
        table.scorecard {
            thead { tr {
                th.label scope="col" { (one_line(&card.subject)) " " span.muted { (one_line(&card.phrase)) } }
                @for column in &card.columns { th.label scope="col" { (prose(column.heading)) } }
            } }
            tbody {
                @for (index, row) in card.rows.iter().enumerate() {
                    tr {
                        th.label scope="row" title=(one_line(results.description(row.variant))) {
                            b { (key(results.variants.iter().position(|variant| variant == row.variant).unwrap_or(0))) (one_line(&row.name)) } " "
                            span.muted { (one_line(&row.phrase)) }
                            @if let Some(failures) = &row.failures { " " span.alert { (failures) } }
                        }
                        @for (column, &numbers) in card.columns.iter().zip(numbers) { (column.cell(index, numbers, is_shading)) }
                    }
                }
            }
        }
    }
}

/// With many collectors there are too few words for everything. The answer and what each collector is
/// always stay. The picture then does without some names, and the scorecard's bars without some numbers.
pub(crate) fn first_screen(analysis: &Analysis<'_>) -> Markup {
    let scope = format!("gclab: {}", one_line(&analysis.scope()));
    let answer = analysis.answer();
    let mut alerts = analysis.alerts();
    let warnings = analysis.warnings().len();
    if alerts.is_empty() && warnings > 0 {
        alerts.push(plural(warnings, "warning"));
    }
    let card = analysis.scorecard();
    let picture = TradeOff::new(analysis);
    let onward = "Details↓";
    let mut words = Words(MOST_WORDS);
    words.spend(alerts.iter().map(String::as_str).chain([onward]));
    // A stop after a term stands apart from it, so it is counted too.
    words
        .spend([&scope, &answer].into_iter().flat_map(|text| pieces(text)).map(|(piece, _)| piece));
    words.spend(picture.iter().flat_map(TradeOff::text));
    let columns = card.as_ref().map_or(&[][..], |card| &card.columns);
    if let Some(card) = &card {
        words.spend([&card.subject, &card.phrase]);
        words.spend(
            card.rows
                .iter()
                .flat_map(|row| [&row.name, &row.phrase].into_iter().chain(&row.failures)),
        );
        words.spend(
            columns.iter().flat_map(|column| column.texts(Numbers::None).chain([column.heading])),
        );
    }

    let mut names = picture.iter().flat_map(TradeOff::names).peekable();
    let mut named = 0;
    let mut name_up_to = |most: usize, words: &mut Words| {
        while named < most && names.next_if(|name| words.afford([name])).is_some() {
            named += 1;
        }
    };
    let mut numbers = vec![Numbers::None; columns.len()];
    let mut number_up_to = |from: Numbers, to: Numbers, words: &mut Words| {
        for (column, shown) in columns.iter().zip(&mut numbers) {
            if *shown == from && words.afford(column.texts(to)) {
                *shown = to;
            }
        }
    };
    number_up_to(Numbers::None, Numbers::Ends, &mut words);
    name_up_to(FIRST_NAMES, &mut words);
    let is_any_favoured =
        columns.iter().flat_map(|column| &column.scores).any(|score| score.is_favoured);
    let is_shading = is_any_favoured && words.afford([SHADED]);
    number_up_to(Numbers::Ends, Numbers::All, &mut words);
    let notes = [
        (card.as_ref().is_some_and(|card| card.is_relative), "Means, relative to the best."),
        (card.is_some(), "Less is better."),
        (picture.is_some() && analysis.tests > 0, "Crosses are 95% intervals."),
    ];
    let notes = notes.into_iter().filter(|&(applies, note)| applies && words.afford([note]));
    let notes: Vec<_> =
        is_shading.then_some(SHADED).into_iter().chain(notes.map(|(_, note)| note)).collect();
    name_up_to(usize::MAX, &mut words);

    html! {
        header.first {
            div.scope {
                h1 { (prose(&scope)) }
                @for alert in &alerts { a.alert href="#warnings" { (alert) } " " }
            }
            p.answer { (prose(&answer)) }
            div.glance {
                @if let Some(picture) = &picture { (picture.svg(named)) }
                @if let Some(card) = &card {
                    div {
                        (scorecard(analysis, card, &numbers, is_shading))
                        p.muted { (notes.join(" ")) }
                    }
                }
            }
            a.onward href="#details" { (onward) }
        }
    }
}

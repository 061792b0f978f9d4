//! The scorecard: what each collector is, and its time, pauses and memory in the heap that a report opens with.

use std::collections::HashSet;

use gclab_record::{Bytes, LEAST_HEAP_BASE, Outcome};

use crate::analysis::{Analysis, Metric};
use crate::cell::Level;
use crate::format::{duration, plural, times};
use crate::results::Workload;
use crate::table::Table;
use crate::verdict::Verdict;

/// With more rows than this, a phrase is given only in the first row that it is true of.
const MOST_REPEATING: usize = 4;

/// One collector by one figure.
pub(crate) struct Score {
    /// Less is better. There is none if it is not ranked, and then the text says why.
    pub(crate) value: Option<f64>,
    pub(crate) text: String,
    /// Whether it may be the best, where some other is shown not to be.
    pub(crate) is_favoured: bool,
}

impl Score {
    /// The cause is written as one word, as words are scarce on the first screen.
    fn lacking(why: &str) -> Score {
        Score { value: None, text: why.replace(' ', "-"), is_favoured: false }
    }
}

/// One figure, with a score for each row.
pub(crate) struct Column {
    pub(crate) heading: &'static str,
    pub(crate) scores: Vec<Score>,
}

pub(crate) struct Row<'a> {
    pub(crate) variant: &'a str,
    pub(crate) name: String,
    /// What it is. Empty if that is unknown, or has been said.
    pub(crate) phrase: String,
    /// Such as `failed 2/6`, if it is ranked though it did not finish every workload.
    pub(crate) failures: Option<String>,
}

pub(crate) struct Scorecard<'a> {
    /// What the rows are: a noun, or the one collector that they are all settings of.
    pub(crate) subject: String,
    /// What that one collector is.
    pub(crate) phrase: String,
    /// The fastest first.
    pub(crate) rows: Vec<Row<'a>>,
    pub(crate) columns: Vec<Column>,
    /// Whether times are ratios to the best, as they must be across workloads.
    pub(crate) is_relative: bool,
}

impl Scorecard<'_> {
    /// As text. A star marks a score that may be the best.
    pub(crate) fn table(&self) -> Table {
        let headings: Vec<_> =
            self.columns.iter().map(|column| format!("{}  ", column.heading)).collect();
        let mut table = Table::new(&[&self.subject, &self.phrase], &headings);
        for (index, row) in self.rows.iter().enumerate() {
            let failures = row.failures.iter().map(|failures| format!(" ({failures})"));
            let name = std::iter::once(row.name.clone()).chain(failures).collect();
            let scores = self.columns.iter().map(|column| &column.scores[index]);
            let scores = scores.map(|score| {
                format!("{} {}", score.text, if score.is_favoured { "*" } else { " " })
            });
            table.push([name, row.phrase.clone()].into_iter().chain(scores));
        }
        table
    }

    /// How to read the table.
    pub(crate) fn legend(&self) -> String {
        let mut scores = self.columns.iter().flat_map(|column| &column.scores);
        let star = if scores.any(|score| score.is_favoured) {
            " * marks those that may be the best."
        } else {
            ""
        };
        let means =
            if self.is_relative { " Ratios are to the best, by the geometric mean." } else { "" };
        format!("Less is better.{means}{star}")
    }
}

impl<'a> Analysis<'a> {
    /// How many workloads a collector finished in a heap, and how many it was given. One that no
    /// collector finished in any heap is the program's failure, and counts in neither.
    pub(crate) fn finished(&self, variant: &str, level: Level) -> (usize, usize) {
        let workloads = self.results.workloads.iter().filter(|workload| workload.is_measured());
        let cells: Vec<_> =
            workloads.filter_map(|workload| workload.cell(variant, level)).collect();
        (cells.iter().filter(|cell| cell.is_ok()).count(), cells.len())
    }

    /// What the answer and the scorecard rest on.
    pub(crate) fn scope(&self) -> String {
        let all = &self.results.workloads;
        let Some(level) = self.focus() else { return plural(all.len(), "workload") };
        let workloads = match (&all[..], self.verdict(Metric::Time, level).workloads.len()) {
            ([only], _) => only.name.clone(),
            (_, ranked) if ranked == all.len() => plural(ranked, "workload"),
            (_, ranked) => format!("{ranked} of {} workloads", all.len()),
        };
        let heap = match level {
            Level::Factor(_) => format!("heap {}", self.heap_size(level, "live size")),
            _ => level.heap(),
        };
        format!("{workloads}, {}, {heap}", self.results.runs_per_cell())
    }

    /// A heap's name, with what a factor multiplies, lest it be taken for a ratio to the best.
    fn heap_size(&self, level: Level, live: &str) -> String {
        let mut measured = self.results.workloads.iter().filter(|workload| workload.is_measured());
        match level {
            Level::Factor(factor) if measured.all(Workload::is_below_heap_base) => {
                Bytes((LEAST_HEAP_BASE.0 as f64 * factor) as u64).to_string()
            }
            Level::Factor(_) => format!("{} {live}", level.name()),
            _ => level.name(),
        }
    }

    /// There is none if nothing finished.
    pub(crate) fn scorecard(&self) -> Option<Scorecard<'a>> {
        let level = self.focus()?;
        let results = self.results;
        let time = self.verdict(Metric::Time, level);
        let mut variants: Vec<_> = time.places.iter().map(|place| place.variant).collect();
        let others = results.variants.iter().map(String::as_str);
        variants.extend(others.filter(|variant| time.place(variant).is_none()));
        let mut said = HashSet::new();
        let row = |&variant: &&'a str| {
            let mut phrases = results.own_phrases(variant);
            phrases
                .retain(|phrase| said.insert(phrase.clone()) || variants.len() <= MOST_REPEATING);
            let (finished, all) = self.finished(variant, level);
            Row {
                variant,
                name: results.short_name(variant),
                phrase: phrases.join(", "),
                failures: (finished < all && time.place(variant).is_some())
                    .then(|| format!("failed {}/{all}", all - finished)),
            }
        };
        let column = |heading, verdict: &Verdict<'a>| Column {
            heading,
            scores: variants.iter().map(|variant| self.score(verdict, variant)).collect(),
        };
        let memory = match self.memory_verdict(Some(level)) {
            Some(verdict) if verdict.level.is_none() => Some(column("minimum heap", &verdict)),
            Some(verdict) => Some(column(Metric::Memory.name(), &verdict)),
            None => self.smallest_heaps(&variants),
        };
        let pauses = self.verdict(Metric::LongestPause, level);
        let timed = [&time, &pauses].map(|verdict| column(verdict.metric.name(), verdict));
        let shared = results.only_collector();
        Some(Scorecard {
            subject: shared.unwrap_or(results.noun()).to_owned(),
            phrase: shared.map(|name| results.collector_phrase(name)).unwrap_or_default(),
            rows: variants.iter().map(row).collect(),
            columns: timed.into_iter().chain(memory).collect(),
            is_relative: results.workloads.len() > 1,
        })
    }

    fn score(&self, verdict: &Verdict<'a>, variant: &str) -> Score {
        let Some(place) = verdict.place(variant) else {
            let cells = self.results.all_cells().filter(|cell| cell.variant == variant);
            let cells: Vec<_> = cells.filter(|cell| Some(cell.level) == verdict.level).collect();
            let worst = cells.iter().map(|cell| cell.outcome).max();
            return Score::lacking(match (verdict.metric, worst) {
                (Metric::Time, Some(failure)) if failure != Outcome::Ok => failure.name(),
                (Metric::LongestPause, Some(Outcome::Ok))
                    if cells.iter().all(|cell| cell.pauses.count() == 0) =>
                {
                    "none"
                }
                _ => "-",
            });
        };
        let value = place.behind.left_mean();
        let text = match verdict.metric {
            _ if self.results.workloads.len() > 1 => times(place.behind.ratio()),
            Metric::Memory => Bytes(value.round() as u64).to_string(),
            _ => duration(value),
        };
        Score { value: Some(value), text, is_favoured: verdict.favours(variant) }
    }

    /// For want of a measure of memory: the smallest heap tried in which each finished everything. There is
    /// no such column unless the heaps are sizes of one kind.
    fn smallest_heaps(&self, variants: &[&str]) -> Option<Column> {
        let sizes = self.results.comparable_levels(self.focus()?);
        sizes.first()?;
        let score = |variant: &&str| {
            let fits = |level| matches!(self.finished(variant, level), (finished, all) if finished == all && all > 0);
            let Some(&(level, size)) = sizes.iter().find(|&&(level, _)| fits(level)) else {
                return Score::lacking("-");
            };
            let text = format!("≤{}", self.heap_size(level, "live"));
            Score { value: Some(size), text, is_favoured: false }
        };
        Some(Column { heading: "smallest heap", scores: variants.iter().map(score).collect() })
    }
}

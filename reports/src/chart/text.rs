//! Fitting text into a chart. No font is at hand, so widths are estimates that suit a wide one.

use std::collections::BTreeMap;

use plotters::coord::ranged1d::Ranged;

use super::{Axis, Chart};
use crate::format::{clipped, list, one_line};
use crate::normalised::Gap;

/// About how many pixels wide a character of a name is, and one of a number.
pub(super) const CHARACTER: usize = 7;
pub(super) const DIGIT: usize = 8;
/// The rows that the labels of a horizontal axis may take.
const TICK_ROWS: usize = 2;
/// A name is cut only past this many characters, which no collector's spec reaches.
const LONGEST_NAME: usize = 200;

pub(super) fn length(text: &str) -> usize {
    text.chars().count()
}

/// A name on one line.
pub(super) fn name(text: &str) -> String {
    clipped(&one_line(text), LONGEST_NAME)
}

/// Text in lines of at most `room` characters, broken at spaces where there are any.
pub(super) fn wrapped(text: &str, room: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in one_line(text).split_whitespace() {
        let characters: Vec<_> = name(word).chars().collect();
        for piece in characters.chunks(room) {
            match lines.last_mut().filter(|line| length(line) + 1 + piece.len() <= room) {
                Some(line) => line.extend([' '].iter().chain(piece)),
                None => lines.push(String::from_iter(piece)),
            }
        }
    }
    lines
}

/// A tick's label, and where it goes.
pub(super) struct TickLabel<'a> {
    pub(super) centre: i32,
    pub(super) row: usize,
    pub(super) text: &'a str,
}

impl Axis {
    /// The labels of a horizontal axis between two pixels. Each takes the highest row in which it is clear of its
    /// neighbour. One that fits in none is left out, and its tick stays.
    pub(super) fn tick_labels(&self, ends: (i32, i32)) -> Vec<TickLabel<'_>> {
        let mut taken = [i32::MIN; TICK_ROWS];
        let mut labels = Vec::new();
        for (value, text) in &self.ticks {
            let centre = self.map(value, ends);
            let half = ((length(text) + 1) * DIGIT / 2) as i32;
            if let Some(row) = taken.iter().position(|&right| right <= centre - half) {
                taken[row] = centre + half;
                labels.push(TickLabel { centre, row, text });
            }
        }
        labels
    }
}

impl Chart {
    /// Who lacks a figure at which heaps, and why. In words, since a mark could be told from another only by colour.
    pub(super) fn gap_notes(&self) -> Vec<String> {
        let mut groups: BTreeMap<(Gap, Vec<usize>), Vec<&str>> = BTreeMap::new();
        for series in &self.series {
            let mut ticks: BTreeMap<Gap, Vec<usize>> = BTreeMap::new();
            for &(x, gap) in &series.gaps {
                let tick = self.x.ticks.iter().position(|&(at, _)| at == x);
                ticks.entry(gap).or_default().extend(tick);
            }
            for key in ticks {
                groups.entry(key).or_default().push(&series.name);
            }
        }
        // A tick's label may end with a count in brackets.
        let heap = |&tick: &usize| self.x.ticks[tick].1.split(" (").next().unwrap_or_default();
        let span = |run: &[usize]| match run {
            [first, _, .., last] => vec![format!("{} to {}", heap(first), heap(last))],
            _ => run.iter().map(|tick| heap(tick).to_owned()).collect(),
        };
        let note = |((gap, ticks), names): ((Gap, Vec<usize>), Vec<&str>)| {
            let heaps = ticks.chunk_by(|tick, next| tick + 1 == *next).flat_map(span);
            format!("{} at {}: {}", gap.name(), list(heaps), names.join(", "))
        };
        groups.into_iter().map(note).collect()
    }
}

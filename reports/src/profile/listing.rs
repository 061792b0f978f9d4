//! A program's source, with what each line allocates, keeps and pins beside it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use gclab_record::Bytes;
use gclab_record::profile::{PinnedLine, Position, Profile, Tally};
use maud::{Markup, html};

use super::{excerpt, share};
use crate::format::{clipped, count, one_line, plural};
use crate::page::{bar, prose};

/// A longer file is shown only around its lines that allocate, with `CONTEXT` lines on each side.
const LONGEST_WHOLE_FILE: usize = 2000;
const CONTEXT: usize = 3;
/// A line is cut after this many characters. Generated source may have a whole data set on one.
const LONGEST_LINE: usize = 400;

/// One of the texts that a program was made from.
#[derive(Clone, Copy, Debug)]
pub struct SourceFile<'a> {
    /// The name that places call it by.
    pub name: &'a str,
    /// The text.
    pub text: &'a str,
}

/// The figures of one line, over all the functions that are written on it.
#[derive(Default)]
pub(super) struct Figures<'a> {
    /// The line's text as the profile has it, for a file that is not at hand.
    text: &'a str,
    pub(super) allocated: Tally,
    pub(super) live: Bytes,
    pinned: Vec<&'a PinnedLine>,
}

impl Figures<'_> {
    pub(super) fn pinned(&self) -> Bytes {
        self.pinned.iter().map(|line| line.pinned()).sum()
    }

    /// The columns that have bars.
    fn sizes(&self) -> [Bytes; 3] {
        [self.allocated.bytes, self.live, self.pinned()]
    }
}

pub(super) struct Listing<'a> {
    lines: BTreeMap<&'a Position, Figures<'a>>,
    /// The files that allocate, from the one that allocates most down.
    files: Vec<&'a str>,
    /// The sum of each of [`Figures::sizes`] over all lines.
    totals: [Bytes; 3],
}

impl<'a> Listing<'a> {
    pub(super) fn of(profile: &'a Profile) -> Listing<'a> {
        let mut lines: BTreeMap<_, Figures<'_>> = BTreeMap::new();
        let mut by_file: BTreeMap<&str, Tally> = BTreeMap::new();
        for line in &profile.lines {
            let figures = lines.entry(&line.position).or_default();
            figures.text = &line.text;
            figures.allocated += line.tally;
            *by_file.entry(&line.position.file).or_default() += line.tally;
        }
        for line in &profile.live_at_peak {
            let figures = lines.entry(&line.position).or_default();
            figures.live = figures.live + line.tally.bytes;
        }
        for line in &profile.pinned {
            lines.entry(&line.position).or_default().pinned.push(line);
        }
        for position in lines.keys() {
            by_file.entry(&position.file).or_default();
        }
        let mut files: Vec<_> = by_file.keys().copied().collect();
        files.sort_by_key(|file| Reverse(by_file[file].bytes));
        let totals =
            std::array::from_fn(|column| lines.values().map(|line| line.sizes()[column]).sum());
        Listing { lines, files, totals }
    }

    /// A link to the line that has most of some size, with its text, and its share of all lines' sum. There is none if that is 0.
    pub(super) fn leader(&self, size: impl Fn(&Figures<'_>) -> Bytes) -> Option<(Markup, f64)> {
        let (&position, figures) =
            self.lines.iter().rev().max_by_key(|(_, figures)| size(figures))?;
        let name = match position.line {
            0 => "the constants".to_owned(),
            line => format!("{}:{line}", one_line(&position.file)),
        };
        let link = html! { a href={ "#" (self.id(position)) } { (name) } " " code.muted { (one_line(&excerpt(figures.text))) } };
        let total = self.lines.values().map(&size).sum();
        (total > Bytes(0)).then(|| (link, share(size(figures), total)))
    }

    fn id(&self, Position { file, line }: &Position) -> String {
        format!("f{}-{line}", self.files.iter().position(|known| known == file).unwrap_or(0))
    }

    /// A table for each file that allocates.
    pub(super) fn tables(&self, sources: &[SourceFile<'_>]) -> Markup {
        html! {
            @for &file in &self.files {
                h3 { (one_line(file)) }
                (self.table(file, sources.iter().find(|source| source.name == file).map_or("", |source| source.text)))
            }
        }
    }

    fn table(&self, file: &str, text: &str) -> Markup {
        let texts: Vec<_> = text.lines().collect();
        let own = self.lines.iter().filter(|(position, _)| position.file == file);
        let figures: BTreeMap<_, _> =
            own.map(|(&position, figures)| (position.line, (position, figures))).collect();
        let mut shown: BTreeSet<_> = figures.keys().copied().collect();
        let context = if texts.len() > LONGEST_WHOLE_FILE { CONTEXT } else { 0 };
        for &line in figures.keys().filter(|&&line| line > 0) {
            shown.extend(line.saturating_sub(context).max(1)..=texts.len().min(line + context));
        }
        if texts.len() <= LONGEST_WHOLE_FILE {
            shown.extend(1..=texts.len());
        }
        let previous = [0].into_iter().chain(shown.iter().copied());
        html! {
            div.scroll.listing tabindex="0" { table {
                thead { tr {
                    th.label scope="col" { "line" }
                    @for heading in ["allocated", "live at the peak", "pinned", "objects"] { th scope="col" { (prose(heading)) } }
                    th.source scope="col" { "source" }
                } }
                tbody {
                    @for (previous, &line) in previous.zip(&shown) {
                        @if line > previous + 1 {
                            tr { td colspan="5" {} td.source.muted { "⋯ " (plural(line - previous - 1, "line")) " with no allocation" } }
                        }
                        (self.row(line, line.checked_sub(1).and_then(|index| texts.get(index).copied()), figures.get(&line).copied()))
                    }
                }
            } }
        }
    }

    fn row(
        &self,
        line: usize,
        text: Option<&str>,
        found: Option<(&Position, &Figures<'_>)>,
    ) -> Markup {
        let Some((position, figures)) = found else {
            return html! { tr { th.label scope="row" { (line) } td colspan="4" {} td.source { code { (code(text.unwrap_or_default())) } } } };
        };
        html! {
            tr.allocates id=(self.id(position)) {
                th.label scope="row" { @if line > 0 { (line) } }
                @for ((size, total), class) in figures.sizes().into_iter().zip(self.totals).zip(["allocated", "live", "pinned"]) {
                    td class=(class) style=(bar(share(size, total))) { @if size > Bytes(0) { (size) } }
                }
                td { (count(figures.allocated.objects)) }
                td.source {
                    @if line == 0 { span.muted { "Constants, made before the program starts" } }
                    code { (code(text.unwrap_or(figures.text))) }
                    @for pinned in &figures.pinned { p.holder { (holder(pinned)) } }
                }
            }
        }
    }
}

/// A line of source with its indentation, and nothing else that a reader could not see.
fn code(text: &str) -> String {
    one_line(&clipped(text, LONGEST_LINE).replace('\t', "    "))
}

fn holder(line: &PinnedLine) -> String {
    let parents = plural(line.parents as usize, if line.arrays { "array" } else { "string" });
    let path = line
        .path
        .as_ref()
        .map(|path| format!(" One such slice is held by {path}."))
        .unwrap_or_default();
    one_line(&format!(
        "Slices show {} of {parents} made here, and keep {} alive.{path}",
        line.visible_bytes, line.held_bytes
    ))
}

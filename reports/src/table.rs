//! A table of text, and how it looks in a terminal.

use std::collections::BTreeMap;

use comfy_table::{CellAlignment, presets};

use crate::format::one_line;

/// Rows under headings. The first few columns are labels, and the rest are figures.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) headings: Vec<String>,
    pub(crate) labels: usize,
    pub(crate) rows: Vec<Vec<String>>,
    /// The row and column of each figure that a page picks out.
    pub(crate) stressed: Vec<[usize; 2]>,
    /// By row and column, the share of its cell's width that a page fills behind a figure.
    pub(crate) bars: BTreeMap<[usize; 2], f64>,
}

impl Table {
    /// An empty table. Labels are aligned left, and figures right.
    pub fn new<S: AsRef<str>>(labels: &[&str], figures: &[S]) -> Table {
        let headings = labels.iter().copied().chain(figures.iter().map(S::as_ref));
        Table {
            headings: headings.map(one_line).collect(),
            labels: labels.len(),
            rows: Vec::new(),
            stressed: Vec::new(),
            bars: BTreeMap::new(),
        }
    }

    /// Adds a row. Cells that it lacks are empty.
    pub fn push(&mut self, cells: impl IntoIterator<Item = String>) {
        let mut row: Vec<_> = cells.into_iter().map(|cell| one_line(&cell)).collect();
        row.resize(self.headings.len(), String::new());
        self.rows.push(row);
    }

    /// Gives a column bars, from the first row down, on one scale from 0 to the greatest of the values.
    pub(crate) fn with_bars(
        mut self,
        column: usize,
        values: impl IntoIterator<Item = f64>,
    ) -> Table {
        let values: Vec<_> = values.into_iter().collect();
        let most = values.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        self.bars
            .extend(values.iter().enumerate().map(|(row, value)| ([row, column], value / most)));
        self
    }

    /// Drops those of some columns in which no row has a figure.
    pub(crate) fn without_blank(mut self, optional: &[&str]) -> Table {
        for column in (0..self.headings.len()).rev() {
            let is_blank = self.rows.iter().all(|row| matches!(row[column].as_str(), "" | "-"));
            if is_blank && optional.contains(&self.headings[column].as_str()) {
                self.headings.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The table as lines of text.
    pub fn terminal(&self) -> String {
        let mut table = comfy_table::Table::new();
        table.load_preset(presets::NOTHING).set_header(&self.headings).add_rows(&self.rows);
        for column in table.column_iter_mut().skip(self.labels) {
            column.set_cell_alignment(CellAlignment::Right);
        }
        table.trim_fmt() + "\n"
    }
}

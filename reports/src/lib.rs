//! Statistics, tables, charts and exports. All are pure functions of run records.
//!
//! Records are added to [`Results`] one at a time, and only a summary of each is kept. An
//! [`Analysis`] makes the comparisons and gives the verdicts, and everything that a reader sees comes
//! from those two.

mod analysis;
pub mod bundle;
mod cell;
mod chart;
mod contrast;
mod curves;
mod details;
pub mod diff;
pub mod drift;
pub mod explanation;
pub mod exports;
mod findings;
mod first_screen;
mod focus;
pub mod format;
mod glossary;
mod html;
mod latex;
#[cfg(test)]
mod luck;
pub mod map;
mod markdown;
mod means;
mod method;
mod metric;
mod names;
mod normalised;
mod overview;
pub mod page;
mod phases;
pub mod profile;
mod resizing;
mod results;
pub mod run;
mod scorecard;
pub mod slices;
pub mod snapshot;
pub mod stats;
mod summary;
mod table;
mod tables;
pub mod terminal;
mod tidy;
pub mod utilisation;
mod verdict;
pub mod weak;
mod work;

pub use analysis::Analysis;
pub use results::{Results, UnknownBaseline};
pub use table::Table;

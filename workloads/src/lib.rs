//! The built-in programs, the runner, and the record of a run.
//!
//! A [`Job`] is a [`Program`] with its parameters and input. [`run`] runs one under some
//! [`Settings`], whose collector comes from a [`Registry`], and gives a [`Record`].

mod catalog;
mod census;
pub mod conformance;
mod digest;
mod explain;
mod job;
mod launch;
mod models;
mod panics;
pub mod profile;
mod program;
pub mod record;
mod registry;
mod runner;
mod settings;
mod survey;

pub use catalog::{WORKLOADS, Workload};
pub use census::{Line, PinnedLine, Tally};
pub use digest::digest;
pub use job::{Input, Job};
pub use launch::check_ram;
pub use program::Program;
pub use record::{Outcome, Record};
pub use registry::{CollectorInfo, Registry, Spec};
pub use runner::{Finished, Watch, run};
pub use settings::Settings;
pub use survey::{survey, untimed};

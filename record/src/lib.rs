//! What a run, a sweep or an analysis leaves behind: plain data, its files and their versions.
//!
//! A [`Record`] is one run. A results [`folder`] has one for each run of an [`experiment`]. Nothing
//! here knows of collectors or of the machine, so stored results outlive changes to both.

pub mod check;
mod claim;
pub mod experiment;
pub mod explanation;
pub mod file;
pub mod folder;
mod host;
mod json;
pub mod map;
pub mod min_heap;
mod pause;
pub mod profile;
mod run;
pub mod shell;
pub mod slices;
pub mod snapshot;
mod timing;
mod typed;
mod units;

pub use claim::Claim;
pub use explanation::Explanation;
pub use file::{FORMAT, FileError};
pub use host::{Build, Host};
pub use pause::{Pause, Phases};
pub use run::{
    FileRecord, JobRecord, LEAST_HEAP_BASE, Outcome, Output, Pinning, Placement, Record, Role,
    SettingsRecord, Survey,
};
pub use timing::{Distribution, Latency, Quantiles, Threads, Timing};
pub use units::{Bytes, Counters, PolicyName};

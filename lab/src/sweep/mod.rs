//! Sweeps: many runs, each in a fresh process, each saved as it ends.

mod cell;
pub(crate) mod crew;
mod driver;
mod experiment;
mod folder;
mod minheap;
mod plan;
mod rerun;
pub(crate) mod spread;
mod subject;

pub use driver::run;
pub use experiment::{full_experiment, read_experiment};
pub use folder::Folder;
pub use plan::Plan;
pub use rerun::{Earlier, Reuse};
pub(crate) use subject::Subject;

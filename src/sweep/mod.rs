//! Sweeps: many runs, each in a fresh process, each saved as it ends.

mod child;
mod driver;
mod experiment;
mod flags;
mod folder;
mod minheap;
mod plan;
mod reading;
mod subject;

pub(crate) use child::{Children, end_with_parent, run_arguments};
pub(crate) use driver::run;
pub(crate) use experiment::Experiment;
pub(crate) use flags::{ExperimentArguments, WorkloadArguments};
pub(crate) use folder::Folder;
pub(crate) use plan::{Plan, named_specs};
pub(crate) use reading::{copy_results, is_sweep, read_results};
pub(crate) use subject::Subject;

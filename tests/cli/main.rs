//! The `gclab` binary, as a user runs it.

mod advice;
mod charts;
mod check;
mod collections;
mod compare;
mod diff;
mod everything;
mod exports;
mod findings;
mod forged;
mod harness;
mod manual;
mod map;
mod outputs;
mod page;
mod reasons;
mod rerun;
mod results;
mod run;
mod slices;
#[path = "../../lab/tests/lab/small.rs"]
mod small;
mod snapshots;
mod spread;
mod verdicts;

//! The workloads and the runner, tested in this process.

mod answers;
mod harness;
mod records;
mod surveys;

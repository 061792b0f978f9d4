//! The `gclab` binary, as a user runs it.

mod check;
mod compare;
mod harness;
mod manual;
mod results;
mod run;
mod slices;

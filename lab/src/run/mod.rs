//! One run, in this process or in a fresh one.
//!
//! A [`Job`] is a [`Program`] with its parameters and input. [`run`] runs one under some
//! [`Settings`], whose collector comes from a [`Registry`].

mod built_in;
pub(crate) mod census;
mod child;
mod command;
mod company;
pub(crate) mod digest;
pub(crate) mod explain;
mod host;
mod job;
mod latency;
pub(crate) mod launch;
mod overflow;
pub(crate) mod panics;
pub(crate) mod patience;
mod prefill;
mod program;
mod rebuild;
mod registry;
mod runner;
mod rust;
mod settings;
pub(crate) mod stored;

pub use child::{Children, become_child, time_limit};
pub use command::run_command;
pub use digest::digest;
pub(crate) use host::available_memory;
pub use host::{command_name, this_build, this_host};
pub use job::{Input, Job};
pub use overflow::{OVERFLOW_MESSAGE, has_overflowed, run_in_child};
pub use program::Program;
pub use registry::{CollectorInfo, Registry, Spec, check_options_act};
pub use runner::{Finished, Watch, run};
pub use rust::{Compiled, RustCode};
pub use settings::{Settings, heap_size};
pub use stored::stored_pause;

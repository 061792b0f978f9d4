//! The arguments that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use gclab_gc::{Bytes, HeapSize};
use gclab_lab::Error;
use gclab_lab::run::{
    Input, Job, OVERFLOW_MESSAGE, Program, Registry, Settings, has_overflowed, heap_size,
    run_in_child, time_limit,
};
use gclab_vm::limits;

use crate::failure::{Failure, Status};

/// One program and what it is given.
#[derive(Args)]
pub(crate) struct JobArguments {
    /// A built-in workload's name, or a path
    program: String,
    /// Values for the program's parameters
    #[arg(value_name = "NAME=VALUE")]
    params: Vec<String>,
    /// The file that the program reads; `-` is standard input
    #[arg(long, value_name = "FILE")]
    input: Option<String>,
    /// The seed of the program's random numbers
    #[arg(long, value_name = "N", default_value_t = Job::DEFAULT_SEED)]
    seed: u64,
}

impl JobArguments {
    /// The program, if it is a heap snapshot.
    pub(crate) fn snapshot(&self) -> Option<&str> {
        Program::names_a_snapshot(&self.program).then_some(&self.program)
    }

    /// Each argument but the program, and whether it was given.
    pub(crate) fn extras(&self) -> [(&'static str, bool); 3] {
        [
            ("parameters", !self.params.is_empty()),
            ("--input", self.input.is_some()),
            ("--seed", self.seed != Job::DEFAULT_SEED),
        ]
    }

    /// For a user's program in Rust, hands the whole command to a child process and exits as that does, so that a
    /// stack overflow gets a message. The built-in ones recurse only through steps, at which the stack is checked.
    pub(crate) fn survive_overflow(&self, registry: &Registry) -> Result<(), Failure> {
        if !registry.has_added_program(&self.program) {
            return Ok(());
        }
        let Some(status) = run_in_child()? else { return Ok(()) };
        match status.code() {
            Some(code) => std::process::exit(code),
            None if has_overflowed(status) => Err(Status::Fault.because(OVERFLOW_MESSAGE)),
            None => Err(Status::Fault.because(format!("the process died ({status})"))),
        }
    }

    pub(crate) fn open(&self, registry: &Registry) -> Result<Job, Error> {
        let job = Job::new(registry.open(&self.program)?, &self.params)?;
        Ok(Job {
            seed: self.seed,
            input: self.input.as_deref().map(Input::read).transpose()?,
            ..job
        })
    }
}

/// Refuses a program in Rust, for something that shows instructions.
pub(crate) fn refuse_rust(program: &Program, what: &str) -> Result<(), Error> {
    match program.rust {
        Some(_) => Err(Error::Invalid(format!(
            "{} runs as Rust, so it has no instructions or frames for {what} to show",
            program.name
        ))),
        None => Ok(()),
    }
}

/// The limits at which a program is stopped.
#[derive(Args)]
pub(crate) struct LimitArguments {
    /// How far a heap that resizes itself may grow [default: 4G]
    #[arg(long, value_name = "SIZE", value_parser = heap_size)]
    max_heap: Option<Bytes>,
    /// Fault when the stack would be larger [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = stack_size)]
    max_stack: Option<Bytes>,
    /// Fault after this many instructions
    #[arg(long, value_name = "N")]
    max_instructions: Option<u64>,
}

impl LimitArguments {
    /// Each flag, and whether it was given.
    pub(crate) fn given(&self) -> [(&'static str, bool); 3] {
        [
            ("--max-heap", self.max_heap.is_some()),
            ("--max-stack", self.max_stack.is_some()),
            ("--max-instructions", self.max_instructions.is_some()),
        ]
    }

    pub(crate) fn has_max_heap(&self) -> bool {
        self.max_heap.is_some()
    }

    pub(crate) fn settings(&self, registry: &Registry, spec: &str) -> Result<Settings, Error> {
        Ok(Settings {
            heap: HeapSize::UpTo(self.max_heap.unwrap_or(Settings::DEFAULT_MAX_HEAP)),
            max_stack: self.max_stack.unwrap_or(limits::DEFAULT_STACK),
            max_instructions: self.max_instructions,
            ..Settings::new(registry.parse(spec)?)
        })
    }
}

fn stack_size(text: &str) -> Result<Bytes, String> {
    let size = text.parse::<Bytes>().map_err(|error| error.to_string())?;
    let least = Bytes::kib(8);
    let allowed = (least..=limits::MAX_STACK).contains(&size);
    if allowed {
        Ok(size)
    } else {
        Err(format!("the limit must be from {least} to {}", limits::MAX_STACK))
    }
}

/// Reads a number of seconds, or a time such as `500ms` or `2m`.
pub(crate) fn seconds(text: &str) -> Result<f64, String> {
    let with_unit = || humantime::parse_duration(text).as_ref().ok().map(Duration::as_secs_f64);
    let seconds = text
        .parse()
        .ok()
        .or_else(with_unit)
        .ok_or("write seconds, or a time such as 500ms or 2m")?;
    time_limit(seconds).map(|_| seconds).map_err(|error| error.to_string())
}

pub(crate) fn folder(text: &str) -> Result<PathBuf, &'static str> {
    match text {
        "" | "-" => Err("results need a folder; for one that is called `-`, write ./-"),
        _ => Ok(text.into()),
    }
}

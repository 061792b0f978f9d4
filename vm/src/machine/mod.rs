//! The machine's state outside the heap.

pub(crate) mod backtrace;
mod deaths;
mod names;
pub(crate) mod roots;
pub(crate) mod stack;

use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use gclab_gc::{Collector, Heap, Site, Value, Word};

pub use deaths::DeathsSeen;

use crate::code::{Code, EXIT};
use crate::fault::{Ending, Fault, FaultKind};
use crate::identities::Identities;
use crate::random::Random;
use crate::rust::guest::Guest;
use stack::Stack;

/// The heap under any collector.
pub(crate) type AnyHeap = Heap<dyn Collector>;

/// A change of frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    /// A frame was pushed.
    Call,
    /// The running frame was replaced.
    TailCall,
    /// So many frames were popped.
    Return(usize),
}

/// What natives reach of the world.
pub(crate) struct Host {
    pub(crate) output: Box<dyn Write>,
    pub(crate) errors: Box<dyn Write>,
    pub(crate) input: Option<Arc<Vec<u8>>>,
    pub(crate) files_read: BTreeSet<PathBuf>,
    pub(crate) random: Random,
    /// The unit that each text given to `load` became.
    pub(crate) loaded: HashMap<Arc<str>, usize>,
    pub(crate) loaded_size: usize,
    pub(crate) request_start: Option<u64>,
    /// The times of the requests that have ended, if they are being kept.
    pub(crate) requests: Option<Vec<Range<u64>>>,
}

impl Host {
    pub(crate) fn start_request(&mut self, now: u64) -> Result<(), Fault> {
        match self.request_start.replace(now) {
            Some(_) => {
                Err(FaultKind::Failed.fault("`request-start` came again before `request-end`"))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn end_request(&mut self, now: u64) -> Result<(), Fault> {
        let start = self.request_start.take();
        let start = start
            .ok_or_else(|| FaultKind::Failed.fault("`request-end` came with no `request-start`"))?;
        if let Some(requests) = &mut self.requests {
            requests.push(start..now);
        }
        Ok(())
    }
}

/// The code, the stack, the globals and the constants: everything that holds roots.
pub struct Machine {
    pub(crate) code: Code,
    pub(crate) stack: Stack,
    /// The next instruction.
    pub(crate) pc: usize,
    pub(crate) globals: Vec<Value>,
    /// The program's constants. Those of a loaded unit are in the heap.
    pub(crate) constants: Vec<Value>,
    pub(crate) instructions: u64,
    pub(crate) max_instructions: u64,
    pub(crate) deaths_seen: DeathsSeen,
    pub(crate) identities: Identities,
    pub(crate) host: Host,
    /// The function that the next mistake calls.
    pub(crate) trap: Option<usize>,
    /// Space for a call's arguments, kept to save allocating it. It is never live at a collection.
    pub(crate) arguments: Vec<Value>,
    /// If the program is in Rust, its roots and lines. `pc` is then the site of one of those.
    pub(crate) guest: Option<Guest>,
}

impl Machine {
    /// How many instructions have finished.
    pub fn instructions(&self) -> u64 {
        self.instructions
    }

    /// What the program has seen die.
    pub fn deaths_seen(&self) -> DeathsSeen {
        self.deaths_seen
    }

    /// Whether the program has begun and not ended.
    pub fn is_running(&self) -> bool {
        self.pc != EXIT
    }

    /// Keeps the times of the program's requests from now on.
    pub fn keep_requests(&mut self) {
        self.host.requests = Some(Vec::new());
    }

    /// Sends what the program gives `write-error` to a writer. Until then it is thrown away.
    pub fn show_errors(&mut self, errors: Box<dyn Write>) {
        self.host.errors = errors;
    }

    /// When each of those requests started and ended, on the run's clock.
    pub fn requests(&self) -> &[Range<u64>] {
        self.host.requests.as_deref().unwrap_or_default()
    }

    /// The files that the program has opened.
    pub fn files_read(&self) -> &BTreeSet<PathBuf> {
        &self.host.files_read
    }

    /// Writes out what the program has printed.
    pub fn flush(&mut self) -> std::io::Result<()> {
        self.host.output.flush()
    }

    /// The next instruction, be it the program's or the library's.
    pub fn next_instruction(&self) -> Site {
        Site(self.pc as u32)
    }

    /// The site that the next instruction is charged to: itself, or in the library the program's call.
    #[inline]
    pub fn site(&self) -> Site {
        self.stack.site(&self.code, self.stack.base, self.pc)
    }

    /// Whether the program is in Rust, and so has no frames that can be seen.
    pub fn is_rust(&self) -> bool {
        self.guest.is_some()
    }

    /// Whether a panic in a source file is the program's own. Only a program in Rust can panic.
    pub fn owns_panic(&self, file: &str) -> bool {
        self.guest
            .as_ref()
            .is_some_and(|guest| !guest.is_in_heap && !gclab_gc::has_source_file(file))
    }

    pub(crate) fn instruction_limit(&self) -> Ending {
        let message = format!("the program ran {} instructions", self.instructions);
        Ending::Fault(FaultKind::InstructionLimit.fault(message))
    }

    pub(crate) fn note_death(&mut self, heap: &AnyHeap, is_seen: bool) {
        if is_seen {
            self.deaths_seen.add(self.instructions, heap.guarded_wait_bytes());
        }
    }

    pub(crate) fn identity_hash(&mut self, heap: &mut AnyHeap, value: Value) -> Word {
        self.identities.hash(heap, value, self.code.instructions.len())
    }
}

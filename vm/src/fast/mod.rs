//! The fast executor: the common case of each common instruction, compiled for each collector.
//!
//! Every instruction has one [`Op`] at its own address. A handler either does the whole
//! instruction or changes nothing and gives up, and the general executor then takes that step.

mod fusion;
mod handlers;
mod lower;
mod op;
mod state;

use gclab_gc::{Collector, Heap};

use crate::Machine;
use crate::code::{Callee, Code};
use op::{Entry, Op};
use state::State;

/// The code in the form that the fast executor reads.
#[derive(Debug, Default)]
pub(crate) struct FastCode {
    ops: Vec<Op>,
    /// One for each function.
    entries: Vec<Entry>,
}

impl FastCode {
    /// Lowers the code that has been linked since the last call.
    pub(crate) fn extend(&mut self, code: &Code) {
        let first: usize = self.ops.len();
        let new_functions: &[Callee] = &code.callees[self.entries.len()..];
        self.entries.extend(new_functions.iter().map(Entry::new));
        self.ops.extend((first..code.instructions.len()).map(|pc: usize| lower::lower(code, pc)));
        fusion::fuse(&mut self.ops[first..]);
    }
}

/// Runs instructions until one needs the general executor, or the count nears `limit`.
#[inline(never)]
pub(crate) fn run<C: Collector>(machine: &mut Machine, heap: &mut Heap<C>, limit: u64) {
    // Straight-line code is not counted as it runs: the count is always `origin + pc - fuel`, and
    // a jump moves `fuel` as far as it moves `pc`. While `fuel` is not negative, no straight run
    // can pass the limit.
    let limit: i64 = limit.min(1 << 62) as i64;
    let origin: i64 = limit - machine.code.instructions.len() as i64;
    let fuel: i64 = origin + machine.pc as i64 - machine.instructions as i64;
    let Some(mut state) = State::new(machine, heap, fuel) else { return };
    while fusion::dispatch(&mut state).is_some() {}
    let State { pc, base, sp, fuel, .. }: State<'_, C> = state;
    (machine.pc, machine.stack.base, machine.stack.sp) = (pc, base, sp);
    machine.instructions = (origin + pc as i64 - fuel) as u64;
}

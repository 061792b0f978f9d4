//! The general executor: the definition of every instruction, one step at a time.
//!
//! An instruction allocates all that it needs before it has any effect. So when an allocation
//! fails, the machine is still as it was before the instruction, and can collect and start again.

mod calls;
mod natives;
mod numbers;
mod objects;
mod operations;
mod sequences;
mod start;
mod step;

use gclab_gc::Scope;

use crate::code::EXIT;
use crate::fault::{Ending, Stop};
use crate::isa::Opcode;
use crate::machine::{AnyHeap, Machine, Transfer};
use operations::Action;
pub(crate) use start::start;
use step::Step;

/// Runs one instruction, and says whether it entered or left a frame.
pub(crate) fn step(machine: &mut Machine, heap: &mut AnyHeap) -> Result<Option<Transfer>, Ending> {
    if machine.pc == EXIT {
        return Err(Ending::Finished);
    }
    if machine.instructions >= machine.max_instructions {
        return Err(machine.instruction_limit());
    }
    heap.begin_instruction(|| machine.site());
    let scope = if calls::calls_native(machine) { Scope::Native } else { Scope::Retry };
    let attempt = |machine: &mut Machine, heap: &mut AnyHeap| {
        heap.counting_on_success(|heap| execute(machine, heap))
    };
    match heap.attempt(machine, scope, attempt) {
        Err(Ending::Fault(fault))
            if fault.kind.is_trapped()
                && let Some(function) = machine.trap.take() =>
        {
            heap.attempt(machine, Scope::Retry, |machine, heap| {
                calls::enter_trap(machine, heap, function, &fault)
            })?;
            machine.instructions += 1;
            Ok(Some(Transfer::TailCall))
        }
        result => result,
    }
}

fn execute(machine: &mut Machine, heap: &mut AnyHeap) -> Result<Option<Transfer>, Stop> {
    let opcode = machine.code.instructions[machine.pc].opcode;
    let mut transfer = None;
    // Most steps here are calls of natives, which have no use for a `Step`.
    let is_call = opcode == Opcode::Call;
    match if is_call { Action::Call } else { Step::new(machine, heap).perform(opcode)? } {
        Action::Next => machine.pc += 1,
        Action::Jump(target) => machine.pc = target,
        Action::Call => transfer = calls::call(machine, heap)?,
        Action::Return(result) => transfer = Some(calls::finish_frame(machine, result)),
        Action::Unwind(frame, result) => {
            transfer = Some(calls::unwind(machine, heap, frame, result)?)
        }
        Action::Collect(goal) => {
            heap.force_collection(machine, goal).map_err(Stop::OutOfMemory)?;
            machine.pc += 1;
        }
        Action::Trap(function) => {
            machine.trap = function;
            machine.pc += 1;
        }
        Action::Halt => machine.pc = EXIT,
    }
    machine.instructions += 1;
    Ok(transfer)
}

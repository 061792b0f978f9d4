//! Entering and leaving frames, and calling natives.

use gclab_gc::{Kind, Ref, Value, WeakSort, Word};

use super::natives;
use crate::code::Callee;
use crate::fault::{Fault, FaultKind, Stop, wrong_arity, wrong_type};
use crate::isa::{Flow, Opcode};
use crate::layout::{LINK, RETURN, ReturnWord, SLOT};
use crate::limits::REGISTER_ARGUMENTS;
use crate::lists::{self, Links};
use crate::machine::stack::{Saved, Stack};
use crate::machine::{AnyHeap, Machine, Transfer};
use crate::unit::{Instruction, Operand};
use crate::values;

fn callee_operand(instruction: &Instruction) -> Option<Operand> {
    match instruction.opcode {
        Opcode::Call | Opcode::TailCall => Some(instruction.operands[1]),
        Opcode::Apply | Opcode::TailApply => Some(instruction.operands[0]),
        _ => None,
    }
}

/// The native that the next instruction calls, if it calls one.
fn native(machine: &Machine) -> Option<usize> {
    match callee_operand(&machine.code.instructions[machine.pc])? {
        Operand::Native(index) => Some(index as usize),
        register @ Operand::Register(_) => values::as_native(machine.stack.operand(register).word),
        _ => None,
    }
}

pub(super) fn calls_native(machine: &Machine) -> bool {
    native(machine).is_some()
}

/// The constants of the loaded unit that is running. Its frame holds them, or a closure that does.
pub(super) fn loaded_constants(stack: &Stack, heap: &mut AnyHeap) -> Ref {
    let environment = stack.environment();
    if !heap.header(environment).is(Kind::Closure) {
        return environment;
    }
    heap.load(environment, 1).as_object().expect("a closure was damaged")
}

/// Any of the four call instructions.
pub(super) fn call(machine: &mut Machine, heap: &mut AnyHeap) -> Result<Option<Transfer>, Stop> {
    let opcode = machine.code.instructions[machine.pc].opcode;
    let is_tail = opcode.definition().flow == Flow::Leave;
    let sp_after = gather_arguments(machine, heap)?;
    let Some(index) = native(machine) else {
        enter_function(machine, heap, sp_after, is_tail)?;
        return Ok(Some(if is_tail { Transfer::TailCall } else { Transfer::Call }));
    };
    let result = natives::run(index, machine, heap)?;
    if is_tail {
        return Ok(Some(finish_frame(machine, result)));
    }
    machine.stack.sp = sp_after;
    machine.stack.set(machine.stack.register_slot(0), result);
    machine.pc += 1;
    Ok(None)
}

/// Copies the arguments out, and returns where the working stack ends without them.
fn gather_arguments(machine: &mut Machine, heap: &mut AnyHeap) -> Result<usize, Stop> {
    let Machine { code, stack, arguments, pc, .. } = machine;
    let instruction = &code.instructions[*pc];
    arguments.clear();
    let Operand::Count(count) = instruction.operands[0] else {
        let value = stack.operand(instruction.operands[1]);
        if let Some(array) = heap.sequence(value).filter(|sequence| sequence.kind == Kind::Array) {
            stack.ensure(stack.sp + SLOT * array.length())?;
            heap.count_bulk_words(array.length());
            arguments.extend(array.span.range().map(|at| heap.read(array.parent, at)));
            return Ok(stack.sp);
        }
        let length = list_length(heap, value)
            .ok_or_else(|| wrong_type(heap, "an array of arguments", value))?;
        stack.ensure(stack.sp + SLOT * length)?;
        let mut list = value.word;
        while let Some(link) = list.as_object() {
            arguments.push(heap.read(link, 0));
            list = heap.load(link, 1);
        }
        return Ok(stack.sp);
    };
    let pushed = (count as usize).saturating_sub(REGISTER_ARGUMENTS);
    let held = stack.working_depth(code.callee_at(*pc));
    if held < pushed {
        return Err(FaultKind::Arity.stop(format!(
            "a call with {count} arguments takes {pushed} from the working stack, which holds {held}"
        )));
    }
    let first = stack.register_slot(0);
    let registers = (first..first + SLOT * instruction.register_arguments()).step_by(SLOT);
    let start = stack.sp - SLOT * pushed;
    arguments.extend(registers.chain((start..stack.sp).step_by(SLOT)).map(|at| stack.get(at)));
    Ok(start)
}

/// The length of a list of records with two fields, all of the first one's type.
fn list_length(heap: &mut AnyHeap, list: Value) -> Option<usize> {
    let shape = heap.header(list.word.as_object()?).shape();
    let is_pair =
        shape.is(Kind::Record) && WeakSort::of(shape).is_none() && shape.traced_fields() == 2;
    let links = is_pair.then_some(Links { shape, rest: 1 })?;
    Some(lists::walk(heap, Opcode::ListLen, list.word, links, Value::NIL).ok()?.as_int()? as usize)
}

/// Where a frame that the instruction at `pc` makes will start, and what it saves. With no `sp_after`, it replaces
/// the running frame.
fn new_frame(
    stack: &Stack,
    running: &Callee,
    pc: usize,
    sp_after: Option<usize>,
    environment: Word,
) -> (usize, Saved) {
    let return_word = ReturnWord::of_call(pc, sp_after.is_none(), running.function.is_library)
        .after(stack.words[stack.base + RETURN]);
    let (start, link) = match sp_after {
        Some(start) => (start, stack.base as u64),
        None => (stack.arguments_start(stack.base, running), stack.words[stack.base + LINK]),
    };
    (start, Saved { return_word, link, environment })
}

/// Calls a trap's function in place of the frame that has faulted, which could not go on.
pub(super) fn enter_trap(
    machine: &mut Machine,
    heap: &mut AnyHeap,
    function: usize,
    fault: &Fault,
) -> Result<(), Stop> {
    let site = machine.site();
    let message = heap.allocate_string(fault.message.as_bytes(), site)?;
    let place = heap.allocate_string(machine.place(site).to_string().as_bytes(), site)?;
    let Machine { code, stack, pc, .. } = machine;
    let callee = &code.callees[function];
    let (start, saved) = new_frame(stack, code.callee_at(*pc), *pc, None, Word::NIL);
    stack.enter(start, callee, &[message, place].map(Value::object), saved)?;
    *pc = callee.entry;
    Ok(())
}

fn enter_function(
    machine: &mut Machine,
    heap: &mut AnyHeap,
    sp_after: usize,
    is_tail: bool,
) -> Result<(), Stop> {
    let Machine { code, stack, arguments, pc, .. } = machine;
    let running = code.callee_at(*pc);
    let (callee, environment) = match callee_operand(&code.instructions[*pc]) {
        Some(Operand::Function(index)) if running.unit == 0 => {
            (&code.callees[index as usize], Word::NIL)
        }
        Some(Operand::Function(index)) => {
            (&code.callees[index as usize], Word::object(loaded_constants(stack, heap)))
        }
        register => {
            let value = stack.operand(register.expect("a call has a callee"));
            let closure = values::as_closure(heap, value.word)
                .ok_or_else(|| wrong_type(heap, "a function", value))?;
            (code.callee_of(heap, closure), value.word)
        }
    };
    let least = callee.function.arity;
    let most = if callee.function.variadic { usize::MAX } else { least };
    if !(least..=most).contains(&arguments.len()) {
        return Err(wrong_arity(callee.function.name.shown(), least..=most, arguments.len()));
    }
    let (start, saved) =
        new_frame(stack, running, *pc, (!is_tail).then_some(sp_after), environment);
    stack.enter(start, callee, arguments, saved)?;
    *pc = callee.entry;
    Ok(())
}

/// Returns from the frame whose base is `base`.
pub(super) fn unwind(
    machine: &mut Machine,
    heap: &AnyHeap,
    base: i64,
    result: Value,
) -> Result<Transfer, Stop> {
    let found = machine.frames().enumerate().find(|(_, frame)| frame.base as i64 == base);
    let (above, frame) = found
        .ok_or_else(|| FaultKind::Bounds.stop(format!("there is no frame {base} on the stack")))?;
    heap.count_bulk_words(above);
    machine.stack.base = frame.base;
    machine.pc = frame.current();
    finish_frame(machine, result);
    Ok(Transfer::Return(above + 1))
}

/// Returns from the running frame.
pub(super) fn finish_frame(machine: &mut Machine, result: Value) -> Transfer {
    let stack = &mut machine.stack;
    let running = stack.top(machine.pc).expect("a frame is running");
    let caller = stack.return_state(&machine.code, running);
    stack.base = caller.base;
    stack.sp = caller.sp;
    machine.pc = caller.pc;
    stack.set(stack.register_slot(0), result);
    Transfer::Return(1)
}

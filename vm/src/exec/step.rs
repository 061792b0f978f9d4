//! What one instruction sees of the machine, and the reading of its operands.

use gclab_gc::{Site, Value};

use crate::code::{Callee, Code};
use crate::fault::{Stop, expect_int, wrong_type};
use crate::identities::Identities;
use crate::machine::stack::Stack;
use crate::machine::{AnyHeap, Machine};
use crate::unit::Operand;

/// One attempt at one instruction.
pub(super) struct Step<'a> {
    pub(super) operands: &'a [Operand],
    pub(super) code: &'a Code,
    pub(super) function: &'a Callee,
    pub(super) stack: &'a mut Stack,
    pub(super) heap: &'a mut AnyHeap,
    pub(super) identities: &'a mut Identities,
    pub(super) pc: usize,
    pub(super) site: Site,
    pub(super) globals: &'a mut [Value],
    pub(super) constants: &'a [Value],
}

impl<'a> Step<'a> {
    #[inline]
    pub(super) fn new(machine: &'a mut Machine, heap: &'a mut AnyHeap) -> Step<'a> {
        Step {
            pc: machine.pc,
            site: machine.site(),
            operands: &machine.code.instructions[machine.pc].operands,
            code: &machine.code,
            function: machine.code.callee_at(machine.pc),
            stack: &mut machine.stack,
            heap,
            identities: &mut machine.identities,
            globals: &mut machine.globals,
            constants: &machine.constants,
        }
    }

    #[inline]
    pub(super) fn value(&self, position: usize) -> Value {
        self.stack.operand(self.operands[position])
    }

    pub(super) fn int(&self, position: usize) -> Result<i64, Stop> {
        expect_int(self.heap, self.value(position))
    }

    pub(super) fn wrong_type(&self, expected: &str, position: usize) -> Stop {
        wrong_type(self.heap, expected, self.value(position))
    }

    pub(super) fn index(&self, position: usize) -> usize {
        self.operands[position].index()
    }
}

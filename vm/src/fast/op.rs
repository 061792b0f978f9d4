//! An instruction with its operands decoded ahead of time.

use gclab_gc::Word;

use super::table::Handler;
use crate::code::Callee;
use crate::layout::{ReturnWord, SLOT};
use crate::unit::Operand;

/// A register, as its offset in words from `r0`. Any byte lies within the window.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Register(pub(super) u8);

impl Register {
    #[inline(always)]
    pub(super) const fn new(number: usize) -> Register {
        Register((number * SLOT) as u8)
    }
}

/// A register or a small immediate. No immediate has its low bit set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Either(i32);

impl Either {
    /// As the first input of a load, it says that a box stays shut.
    pub(super) const KEEP_BOX: Either = Either(1);

    pub(super) fn new(operand: Operand) -> Option<Either> {
        match operand {
            Operand::Register(number) => {
                Some(Either(i32::from(Register::new(number.into()).0) << 8 | 1))
            }
            Operand::Immediate(word) => i32::try_from(word.0 as i64).ok().map(Either),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn register(self) -> Option<Register> {
        (self.0 & 1 != 0).then_some(Register((self.0 >> 8) as u8))
    }

    #[inline(always)]
    pub(super) fn immediate(self) -> Word {
        Word(i64::from(self.0) as u64)
    }
}

/// Each handler says which fields it reads.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(super) struct Op {
    pub(super) handler: Handler,
    pub(super) a: Register,
    pub(super) b: Register,
    pub(super) c: Register,
    /// An index or an address.
    pub(super) x: u32,
    /// An immediate, a header or a size.
    pub(super) k: u64,
    pub(super) inputs: [Either; 4],
}

impl Op {
    /// A call has no inputs, and keeps this in their place.
    pub(super) fn with_return_word(self, ReturnWord { kept, added }: ReturnWord) -> Op {
        let inputs = [kept, kept >> 32, added, added >> 32].map(|half| Either(half as i32));
        Op { inputs, ..self }
    }

    #[inline(always)]
    pub(super) fn return_word(&self) -> ReturnWord {
        let half = |index: usize| u64::from(self.inputs[index].0 as u32);
        ReturnWord { kept: half(0) | half(1) << 32, added: half(2) | half(3) << 32 }
    }
}

/// What a call through a closure needs to know of its function.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) pc: u32,
    pub(super) frame_size: u16,
    /// More than any call passes, unless the function is simple.
    pub(super) arity: u16,
}

impl Entry {
    pub(super) fn new(callee: &Callee) -> Entry {
        Entry {
            pc: callee.entry as u32,
            frame_size: callee.frame_size as u16,
            arity: if callee.is_simple() { callee.function.arity as u16 } else { u16::MAX },
        }
    }
}

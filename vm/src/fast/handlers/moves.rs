//! Moving values between registers, globals, locals and the working stack.

use std::cell::Cell;

use gclab_gc::{Collector, Word};

use crate::fast::op::Op;
use crate::fast::state::{Flow, State, copy, load, store};
use crate::layout::{ENVIRONMENT, SLOT};
use crate::limits::REGISTER_ARGUMENTS;

impl<'a, C: Collector> State<'_, 'a, C> {
    #[inline(always)]
    pub(in crate::fast) fn general(&mut self, _: &Op) -> Option<Flow> {
        None
    }

    #[inline(always)]
    pub(in crate::fast) fn mov(&mut self, op: &Op) -> Option<Flow> {
        copy(self.window, op.b, self.window, op.a);
        self.next()
    }

    #[inline(always)]
    pub(in crate::fast) fn immediate(&mut self, op: &Op) -> Option<Flow> {
        self.give_word(op.a, Word(op.k))
    }

    #[inline(always)]
    pub(in crate::fast) fn constant(&mut self, op: &Op) -> Option<Flow> {
        self.give(op.a, *self.shared.constants.get(op.x as usize)?)
    }

    #[inline(always)]
    pub(in crate::fast) fn get_global(&mut self, op: &Op) -> Option<Flow> {
        self.give(op.a, *self.shared.globals.get(op.x as usize)?)
    }

    #[inline(always)]
    pub(in crate::fast) fn set_global(&mut self, op: &Op) -> Option<Flow> {
        *self.shared.globals.get_mut(op.x as usize)? = self.input(op.inputs[0]);
        self.next()
    }

    /// `x` is the local's offset in the frame. An argument on the stack has a negative one.
    #[inline(always)]
    pub(in crate::fast) fn get_local(&mut self, op: &Op) -> Option<Flow> {
        let [word, extra] =
            self.slot(self.shared.base.wrapping_add_signed(op.x as i32 as isize))?;
        self.give(op.a, load(word, extra))
    }

    /// In a variadic function, as is the next.
    #[inline(always)]
    pub(in crate::fast) fn argument_count(&mut self, op: &Op) -> Option<Flow> {
        self.give_word(op.a, Word::int(self.arguments(op) as i64))
    }

    /// The input is the index, and `x` the offset of the saved arguments.
    #[inline(always)]
    pub(in crate::fast) fn argument(&mut self, op: &Op) -> Option<Flow> {
        let index = self.input_word(op.inputs[0]).as_int()? as usize;
        let count = self.arguments(op);
        let position = match index {
            _ if index >= count => return None,
            ..REGISTER_ARGUMENTS => self.shared.base + op.x as usize + SLOT * index,
            _ => self.shared.base - SLOT * (count - index),
        };
        let [word, extra] = self.slot(position)?;
        self.give(op.a, load(word, extra))
    }

    #[inline(always)]
    pub(in crate::fast) fn set_local(&mut self, op: &Op) -> Option<Flow> {
        let [word, extra] = self.slot(self.shared.base + op.x as usize)?;
        store(word, extra, self.input(op.inputs[0]));
        self.next()
    }

    /// `x` is the field of the closure.
    #[inline(always)]
    pub(in crate::fast) fn get_capture(&mut self, op: &Op) -> Option<Flow> {
        let closure = Word(self.window[ENVIRONMENT].get()).as_object()?;
        self.give_field(op, closure, op.x as usize)
    }

    #[inline(always)]
    pub(in crate::fast) fn running(&mut self, op: &Op) -> Option<Flow> {
        self.give_word(op.a, Word(self.window[ENVIRONMENT].get()))
    }

    #[inline(always)]
    pub(in crate::fast) fn push(&mut self, op: &Op) -> Option<Flow> {
        let [word, extra] = self.slot(self.shared.sp)?;
        store(word, extra, self.input(op.inputs[0]));
        self.shared.sp += SLOT;
        self.next()
    }

    /// `x` is the frame's size without its working stack.
    #[inline(always)]
    pub(in crate::fast) fn pop(&mut self, op: &Op) -> Option<Flow> {
        if self.shared.sp == self.shared.base + op.x as usize {
            return None;
        }
        let [word, extra] = self.slot(self.shared.sp - SLOT)?;
        self.shared.sp -= SLOT;
        self.give(op.a, load(word, extra))
    }

    #[inline(always)]
    fn slot(&self, position: usize) -> Option<&'a [Cell<u64>; SLOT]> {
        self.shared.stack.get(position..)?.first_chunk()
    }
}

//! The frames that are not simple: with locals, saved arguments or arguments on the stack. This code is the same
//! for every collector.

use std::cell::Cell;

use gclab_gc::Word;

use crate::code::Callee;
use crate::layout::{ENVIRONMENT, HEADER, LINK, RETURN, SLOT};
use crate::limits::REGISTER_ARGUMENTS;
use crate::machine::stack::WINDOW;

/// A call, and the frame that makes it.
pub(super) struct Call<'a> {
    pub(super) base: usize,
    pub(super) sp: usize,
    pub(super) caller: &'a Callee,
    pub(super) callee: &'a Callee,
    pub(super) count: usize,
    pub(super) environment: Word,
    pub(super) return_word: u64,
    pub(super) is_tail: bool,
}

/// The words that so many arguments take on the stack.
#[inline(always)]
pub(super) fn pushed_words(count: usize) -> usize {
    SLOT * count.saturating_sub(REGISTER_ARGUMENTS)
}

/// Builds the callee's frame and returns its base, or changes nothing.
#[inline(never)]
pub(super) fn enter(stack: &[Cell<u64>], call: &Call<'_>) -> Option<usize> {
    let &Call { base, sp, caller, callee, count, environment, return_word, is_tail } = call;
    let function = &callee.function;
    let pushed = pushed_words(count);
    let fits = count == function.arity || function.variadic && count > function.arity;
    if !fits || sp - base - caller.frame_size < pushed {
        return None;
    }
    let (start, link) = if is_tail {
        let own = if caller.function.variadic {
            stack[base + caller.count_offset()].get() as usize
        } else {
            caller.function.arity
        };
        (base - pushed_words(own), stack[base + LINK].get())
    } else {
        (sp - pushed, base as u64)
    };
    let frame = stack.get(start + pushed..)?.get(..callee.frame_size.max(WINDOW))?;

    let registers: &[Cell<u64>; SLOT * REGISTER_ARGUMENTS] =
        stack[base + HEADER..].first_chunk()?;
    let registers = registers.clone();
    if start != sp - pushed {
        copy(&stack[sp - pushed..sp], &stack[start..]);
    }
    frame[RETURN].set(return_word);
    frame[LINK].set(link);
    frame[ENVIRONMENT].set(environment.0);
    copy(&registers[..SLOT * function.arity.min(REGISTER_ARGUMENTS)], &frame[HEADER..]);
    if function.variadic {
        frame[callee.count_offset()].set(count as u64);
    }
    for local in 0..function.locals {
        frame[callee.locals_offset + SLOT * local].set(Word::NIL.0);
    }
    if function.saves_arguments {
        copy(&registers, &frame[callee.saved_arguments_offset..]);
    }
    Some(start + pushed)
}

/// Copies from the first word up, so `to` may overlap from below.
#[inline(always)]
fn copy(from: &[Cell<u64>], to: &[Cell<u64>]) {
    let to = &to[..from.len()];
    for index in 0..from.len() {
        to[index].set(from[index].get());
    }
}

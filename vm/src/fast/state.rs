//! The machine's hot state, as handlers see it while the fast executor runs.

use std::cell::Cell;

use gclab_gc::{Collector, Heap, Ref, Site, Value, Word};

use super::op::{Either, Entry, Op, Register};
use super::table::Handler;
use crate::boxes;
use crate::code::Code;
use crate::layout::{HEADER, RETURN, ReturnWord};
use crate::machine::stack::WINDOW;

/// The stack from a frame's base. Its fixed length spares registers a bounds check.
pub(super) type Window = [Cell<u64>; WINDOW];

/// Runs the rest of a chain. The arguments are the fields of a [`State`], apart so that they stay in
/// the processor's registers.
pub(super) type Link<C> = for<'a> fn(&mut Shared<'a, C>, &'a Window, &'a [Op], i64) -> End;

/// A link for each value of a [`Handler`]'s byte.
pub(super) type Links<C> = [Link<C>; 256];

/// Where a chain ended. If it has fuel left, a handler gave up.
pub(super) struct End {
    pub(super) pc: usize,
    pub(super) fuel: i64,
}

/// What the links of a chain reach through one pointer.
pub(super) struct Shared<'a, C: Collector> {
    pub(super) links: &'a Links<C>,
    pub(super) ops: &'a [Op],
    pub(super) entries: &'a [Entry],
    pub(super) code: &'a Code,
    pub(super) fields: &'a mut Vec<Word>,
    pub(super) base: usize,
    pub(super) sp: usize,
    pub(super) stack: &'a [Cell<u64>],
    pub(super) heap: &'a mut Heap<C>,
    pub(super) globals: &'a mut [Value],
    pub(super) constants: &'a [Value],
}

/// What one link hands to the next.
pub(super) struct State<'s, 'a, C: Collector> {
    pub(super) shared: &'s mut Shared<'a, C>,
    pub(super) window: &'a Window,
    /// The ops from the running one to the last.
    pub(super) rest: &'a [Op],
    /// Each instruction takes one.
    pub(super) fuel: i64,
}

/// Reads a slot. The second word is touched only when it matters.
#[inline(always)]
pub(super) fn load(word: &Cell<u64>, extra: &Cell<u64>) -> Value {
    let word = Word(word.get());
    Value { word, extra: if word.is_wide() { extra.get() } else { 0 } }
}

#[inline(always)]
pub(super) fn store(word: &Cell<u64>, extra: &Cell<u64>, value: Value) {
    word.set(value.word.0);
    if value.word.is_wide() {
        extra.set(value.extra);
    }
}

/// Copies a register, within one frame or between two.
#[inline(always)]
pub(super) fn copy(from: &Window, source: Register, to: &Window, target: Register) {
    let source = source.slot();
    let target = target.slot();
    let word = from[source].get();
    to[target].set(word);
    if Word(word).is_wide() {
        std::hint::cold_path();
        to[target + 1].set(from[source + 1].get());
    }
}

impl Register {
    #[inline(always)]
    pub(super) fn slot(self) -> usize {
        HEADER + usize::from(self.0)
    }
}

impl<'a, C: Collector> Shared<'a, C> {
    /// `None` if the stack must grow first.
    #[inline(always)]
    pub(super) fn window_at(&self, base: usize) -> Option<&'a Window> {
        let base = base as u32 as usize;
        self.stack.get(base..base + WINDOW)?.first_chunk()
    }
}

impl<C: Collector> State<'_, '_, C> {
    #[inline(always)]
    pub(super) fn pc(&self) -> usize {
        self.shared.ops.len() - self.rest.len()
    }

    #[inline(always)]
    pub(super) fn heap(&self) -> &Heap<C> {
        self.shared.heap
    }

    /// As [`Machine::site`](crate::Machine::site).
    #[inline(always)]
    pub(super) fn site(&self) -> Site {
        let pc = self.pc();
        if self.shared.code.is_in_library(pc) { self.callers_site() } else { Site(pc as u32) }
    }

    /// The same, for a handler that runs only in the library.
    #[inline(always)]
    pub(super) fn callers_site(&self) -> Site {
        ReturnWord::site(self.window[RETURN].get())
    }

    #[inline(always)]
    pub(super) fn word(&self, register: Register) -> Word {
        Word(self.window[register.slot()].get())
    }

    #[inline(always)]
    pub(super) fn extra(&self, register: Register) -> u64 {
        self.window[register.slot() + 1].get()
    }

    #[inline(always)]
    pub(super) fn value(&self, register: Register) -> Value {
        Value { word: self.word(register), extra: self.extra(register) }
    }

    #[inline(always)]
    pub(super) fn input_word(&self, input: Either) -> Word {
        input.register().map_or(input.immediate(), |register| self.word(register))
    }

    #[inline(always)]
    pub(super) fn input(&self, input: Either) -> Value {
        let immediate = Value::narrow(input.immediate());
        input.register().map_or(immediate, |register| self.value(register))
    }

    /// Ends an instruction that goes on to the next.
    #[inline(always)]
    pub(super) fn next(&mut self) -> Option<Flow> {
        self.rest = &self.rest[1..];
        self.fuel -= 1;
        Some(Flow::Next)
    }

    /// Ends an instruction whose result needs no second word.
    #[inline(always)]
    pub(super) fn give_word(&mut self, register: Register, word: Word) -> Option<Flow> {
        self.window[register.slot()].set(word.0);
        self.next()
    }

    #[inline(always)]
    pub(super) fn give(&mut self, register: Register, value: Value) -> Option<Flow> {
        store(&self.window[register.slot()], &self.window[register.slot() + 1], value);
        self.next()
    }

    /// Ends an instruction whose result is in a field, perhaps in a box.
    #[inline(always)]
    pub(super) fn give_field(&mut self, op: &Op, owner: Ref, index: usize) -> Option<Flow> {
        let word = self.shared.heap.load(owner, index);
        if word.is_wide() {
            std::hint::cold_path();
            self.window[op.a.slot()].set(word.0);
            return Some(Flow::Rare(Handler::Unbox));
        }
        self.give_word(op.a, word)
    }

    /// Ends one that has left a box in its register.
    #[inline(always)]
    pub(super) fn unbox(&mut self, op: &Op) -> Option<Flow> {
        let word = self.word(op.a);
        let keeps_box = op.inputs[0] == Either::KEEP_BOX;
        let value = if keeps_box { boxes::unopened(word) } else { self.shared.heap.unbox(word) };
        self.give(op.a, value)
    }

    /// Ends an instruction that goes elsewhere.
    #[inline(always)]
    pub(super) fn jump(&mut self, target: u32) -> Option<Flow> {
        self.rest = &self.shared.ops[target as usize..];
        self.fuel -= 1;
        Some(Flow::Jumped)
    }

    #[inline(always)]
    pub(super) fn branch(&mut self, taken: bool, target: u32) -> Option<Flow> {
        if taken { self.jump(target) } else { self.next() }
    }
}

/// How a handler left the program counter. With `None` instead, the fast executor stops.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Next,
    Jumped,
    /// Another handler is to do this op. Rare cases are kept apart, or the common one would save registers for them.
    Rare(Handler),
}

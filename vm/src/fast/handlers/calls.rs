//! Calls and returns. Most are among functions whose arguments are all in registers.

use gclab_gc::{Collector, Word};

use crate::fast::frames;
use crate::fast::op::{Entry, Op, Register};
use crate::fast::state::{Flow, State, Window, copy, store};
use crate::fast::table::Handler;
use crate::isa::Opcode;
use crate::layout::{ENVIRONMENT, HEADER, LINK, RETURN};
use crate::limits::REGISTER_ARGUMENTS;
use crate::unit::{Instruction, Operand};
use crate::values;

impl<'a, C: Collector> State<'_, 'a, C> {
    /// `x` is the callee's entry, and `k` its frame size.
    #[inline(always)]
    pub(in crate::fast) fn call<const ARGUMENTS: usize>(&mut self, op: &Op) -> Option<Flow> {
        self.push_frame(op, ARGUMENTS, op.k as usize)?;
        self.jump(op.x)
    }

    /// As `call`, with `c` arguments.
    #[inline(always)]
    pub(in crate::fast) fn call_many(&mut self, op: &Op) -> Option<Flow> {
        self.push_frame(op, op.c.0.into(), op.k as usize)?;
        self.jump(op.x)
    }

    /// The closure is in the register `b`, and there are `c` arguments.
    #[inline(always)]
    pub(in crate::fast) fn call_closure(&mut self, op: &Op) -> Option<Flow> {
        let closure = self.word(op.b);
        let Some(entry) = self.entry(closure, op) else {
            return Some(Flow::Rare(Handler::CallAny));
        };
        self.push_frame(op, op.c.0.into(), entry.frame_size.into())?;
        self.window[ENVIRONMENT].set(closure.0);
        self.jump(entry.pc)
    }

    /// The arguments are already where the callee expects them.
    #[inline(always)]
    pub(in crate::fast) fn tail_call(&mut self, op: &Op) -> Option<Flow> {
        self.shared.sp = self.shared.base + op.k as usize;
        self.jump(op.x)
    }

    /// The same, from the program to the library, which must be told the site.
    #[inline(always)]
    pub(in crate::fast) fn tail_call_library(&mut self, op: &Op) -> Option<Flow> {
        self.window[RETURN].set(self.return_word(op));
        self.tail_call(op)
    }

    #[inline(always)]
    pub(in crate::fast) fn tail_call_closure(&mut self, op: &Op) -> Option<Flow> {
        let closure = self.word(op.b);
        let Some(entry) = self.entry(closure, op) else {
            return Some(Flow::Rare(Handler::CallAny));
        };
        self.window[RETURN].set(self.return_word(op));
        self.window[ENVIRONMENT].set(closure.0);
        self.shared.sp = self.shared.base + usize::from(entry.frame_size);
        self.jump(entry.pc)
    }

    /// Returns the register `b`.
    #[inline(always)]
    pub(in crate::fast) fn ret(&mut self, op: &Op) -> Option<Flow> {
        let finished = self.pop_frame()?;
        copy(finished, op.b, self.window, Register::new(0));
        self.jump(finished[RETURN].get() as u32)
    }

    /// Returns `k`.
    #[inline(always)]
    pub(in crate::fast) fn ret_immediate(&mut self, op: &Op) -> Option<Flow> {
        let finished = self.pop_frame()?;
        self.window[HEADER].set(op.k);
        self.jump(finished[RETURN].get() as u32)
    }

    /// Any `call` or `tailcall` of a function. It reads the instruction itself.
    #[inline(always)]
    pub(in crate::fast) fn call_any(&mut self, op: &Op) -> Option<Flow> {
        let code = self.shared.code;
        let pc = self.pc();
        let caller = code.callee_at(pc);
        let Instruction { opcode, operands } = &code.instructions[pc];
        let (function, environment) = match operands[1] {
            Operand::Function(index) if caller.unit == 0 => (index as usize, Word::NIL),
            Operand::Register(number) => {
                let closure = self.word(Register::new(number.into()));
                (self.function_of(closure)?, closure)
            }
            _ => return None,
        };
        let callee = code.callees.get(function)?;
        let call = frames::Call {
            base: self.shared.base,
            sp: self.shared.sp,
            caller,
            callee,
            count: operands[0].index(),
            environment,
            return_word: self.return_word(op),
            is_tail: *opcode == Opcode::TailCall,
        };
        let base = frames::enter(self.shared.stack, &call)?;
        self.window = self.shared.window_at(base).expect("a frame has room for a window");
        self.shared.base = base;
        self.shared.sp = base + callee.frame_size;
        self.jump(callee.entry as u32)
    }

    /// Returns the input from a function that has `x` arguments, or with an `x` of 0 is variadic and has
    /// their number at the offset `k`.
    #[inline(always)]
    pub(in crate::fast) fn ret_any(&mut self, op: &Op) -> Option<Flow> {
        let result = self.input(op.inputs[0]);
        let count = if op.x == 0 { self.arguments(op) } else { op.x as usize };
        let finished = self.pop_frame()?;
        self.shared.sp -= frames::pushed_words(count);
        store(&self.window[HEADER], &self.window[HEADER + 1], result);
        self.jump(finished[RETURN].get() as u32)
    }

    /// How many a variadic function was given. `k` is where its frame has that.
    #[inline(always)]
    pub(super) fn arguments(&self, op: &Op) -> usize {
        self.window[op.k as usize].get() as usize
    }

    #[inline(always)]
    fn return_word(&self, call: &Op) -> u64 {
        call.return_word().after(self.window[RETURN].get())
    }

    #[inline(always)]
    fn function_of(&self, closure: Word) -> Option<usize> {
        let closure = values::as_closure(self.heap(), closure)?;
        Some(self.heap().load_raw(closure.field(0)).as_int()? as usize)
    }

    #[inline(always)]
    fn entry(&self, closure: Word, op: &Op) -> Option<Entry> {
        let entry = *self.shared.entries.get(self.function_of(closure)?)?;
        (entry.arity == u16::from(op.c.0)).then_some(entry)
    }

    #[inline(always)]
    fn push_frame(&mut self, op: &Op, arguments: usize, frame_size: usize) -> Option<()> {
        let window = self.shared.window_at(self.shared.sp)?;
        window[RETURN].set(self.return_word(op));
        window[LINK].set(self.shared.base as u64);
        for register in (0..arguments.min(REGISTER_ARGUMENTS)).map(Register::new) {
            copy(self.window, register, window, register);
        }
        self.window = window;
        self.shared.base = self.shared.sp;
        self.shared.sp += frame_size;
        Some(())
    }

    /// Returns the frame that has ended.
    #[inline(always)]
    fn pop_frame(&mut self) -> Option<&'a Window> {
        let finished = self.window;
        let base = self.window[LINK].get() as u32 as usize;
        self.window = self.shared.window_at(base)?;
        self.shared.sp = self.shared.base;
        self.shared.base = base;
        Some(finished)
    }
}

//! The stack and its frames.

use gclab_gc::{Bytes, Ref, Site, Value, Word, Words};

use crate::code::{Callee, Code, EXIT};
use crate::fault::{FaultKind, Stop};
use crate::layout::{ENVIRONMENT, HEADER, LINK, RETURN, ReturnWord, SLOT};
use crate::limits::{self, REGISTER_ARGUMENTS};
use crate::unit::Operand;

/// The stack always extends this far past the base, so that no byte can index past its end.
pub(crate) const WINDOW: usize = HEADER + 256 + 1;
/// The first frame's base. Below it is a stub, whose `r0` takes the entry code's result.
pub(crate) const BOTTOM: usize = HEADER + SLOT;
const INITIAL_SIZE: usize = 1024;

pub(crate) struct Stack {
    pub(crate) words: Vec<u64>,
    pub(crate) base: usize,
    pub(crate) sp: usize,
    limit: Bytes,
    pub(super) watermark: Watermark,
}

/// Which frames a collector need not look at again.
///
/// A frame whose link holds `stamp` in its upper half has callers that are all settled, but for those from
/// a frame in `skipped` down. A caller cannot run until the frame is gone, and a new frame starts with no
/// stamp, so the watermark needs no barrier.
#[derive(Default)]
pub(super) struct Watermark {
    /// How often it has fallen to the bottom of the stack.
    falls: u32,
    /// Where scans in pieces ran out of time. The last is sure to be still there once the scan from the top
    /// has met a stamp above it.
    pub(super) skipped: Vec<Frame>,
}

impl Watermark {
    pub(super) fn fall(&mut self) {
        self.falls = (self.falls + 1) % u32::MAX;
        self.skipped.clear();
    }

    fn stamp(&self) -> u64 {
        u64::from(self.falls) + 1
    }
}

/// What a new frame saves at its base.
pub(crate) struct Saved {
    pub(crate) return_word: u64,
    pub(crate) link: u64,
    pub(crate) environment: Word,
}

/// One frame, as a walk of the stack finds it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub(crate) base: usize,
    /// The next instruction that it will run.
    pub(crate) pc: usize,
    /// The end of its working stack.
    pub(crate) sp: usize,
    /// Whether it is waiting for a call to return.
    pub(crate) suspended: bool,
}

impl Frame {
    /// The instruction that it is in the middle of.
    pub(crate) fn current(self) -> usize {
        self.pc - usize::from(self.suspended)
    }
}

impl Stack {
    pub(crate) fn new(limit: Bytes) -> Stack {
        let limit = limit.clamp(Words(INITIAL_SIZE).bytes(), limits::MAX_STACK);
        Stack {
            words: vec![0; INITIAL_SIZE],
            base: 0,
            sp: BOTTOM,
            limit,
            watermark: Watermark::default(),
        }
    }

    #[inline]
    pub(crate) fn get(&self, slot: usize) -> Value {
        Value { word: Word(self.words[slot]), extra: self.words[slot + 1] }
    }

    #[inline]
    pub(crate) fn set(&mut self, slot: usize, value: Value) {
        self.words[slot..slot + SLOT].copy_from_slice(&[value.word.0, value.extra]);
    }

    #[inline]
    pub(crate) fn register_slot(&self, register: u8) -> usize {
        self.base + HEADER + SLOT * usize::from(register)
    }

    /// A register of the running frame, or an immediate.
    #[inline]
    pub(crate) fn operand(&self, operand: Operand) -> Value {
        match operand {
            Operand::Immediate(word) => Value::narrow(word),
            register => self.get(self.register_slot(register.index() as u8)),
        }
    }

    /// The running frame's closure or constants. Only code for which they are live may ask.
    pub(crate) fn environment(&self) -> Ref {
        Word(self.words[self.base + ENVIRONMENT]).as_object().expect("the environment is live")
    }

    /// How many values the running frame, which runs `callee`, has on its working stack.
    pub(crate) fn working_depth(&self, callee: &Callee) -> usize {
        (self.sp - self.base - callee.frame_size) / SLOT
    }

    /// Builds a frame from `start` up, and makes it the running one.
    pub(crate) fn enter(
        &mut self,
        start: usize,
        callee: &Callee,
        arguments: &[Value],
        saved: Saved,
    ) -> Result<(), Stop> {
        let (in_registers, pushed) = arguments.split_at(arguments.len().min(REGISTER_ARGUMENTS));
        let base = start + SLOT * pushed.len();
        self.ensure(base + callee.frame_size.max(WINDOW))?;
        self.set_all(start, pushed);
        self.words[base + RETURN] = saved.return_word;
        self.words[base + LINK] = saved.link;
        self.words[base + ENVIRONMENT] = saved.environment.0;
        self.set_all(base + HEADER, &in_registers[..in_registers.len().min(callee.function.arity)]);
        if callee.function.variadic {
            self.words[base + callee.count_offset()] = arguments.len() as u64;
        }
        for local in 0..callee.function.locals {
            self.set(base + callee.locals_offset + SLOT * local, Value::NIL);
        }
        if callee.function.saves_arguments {
            self.set_all(base + callee.saved_arguments_offset, in_registers);
        }
        self.base = base;
        self.sp = base + callee.frame_size;
        Ok(())
    }

    fn set_all(&mut self, first: usize, values: &[Value]) {
        for (index, &value) in values.iter().enumerate() {
            self.set(first + SLOT * index, value);
        }
    }

    /// Makes the stack at least `size` words long.
    #[inline]
    pub(crate) fn ensure(&mut self, size: usize) -> Result<(), Stop> {
        if size <= self.words.len() { Ok(()) } else { self.grow(size) }
    }

    /// Lengthens the stack a little at a time, so that memory is touched only as it is needed.
    #[cold]
    fn grow(&mut self, size: usize) -> Result<(), Stop> {
        let limit = self.limit;
        if size > limit.words().0 {
            return Err(FaultKind::StackLimit.stop(format!(
                "the stack would pass {limit}; if the recursion does end, `run --max-stack` can raise that"
            )));
        }
        let size = (size + size / 8).min(limit.words().0);
        self.words.try_reserve(size - self.words.len()).map_err(|_| {
            let wanted = Words(size).bytes();
            FaultKind::StackLimit
                .stop(format!("the system refused the memory for a stack of {wanted}"))
        })?;
        self.words.resize(size, 0);
        Ok(())
    }

    /// The number of arguments of the frame at `base`, which runs `callee`.
    pub(crate) fn argument_count(&self, base: usize, callee: &Callee) -> usize {
        if callee.function.variadic {
            self.words[base + callee.count_offset()] as usize
        } else {
            callee.function.arity
        }
    }

    /// Where that frame's stack arguments start, which is where its caller's working stack ends.
    pub(crate) fn arguments_start(&self, base: usize, callee: &Callee) -> usize {
        base - SLOT * self.argument_count(base, callee).saturating_sub(REGISTER_ARGUMENTS)
    }

    /// The site of the frame at `base`, which is in the middle of the instruction at `pc`: that instruction, or in
    /// the library the program's call.
    #[inline]
    pub(crate) fn site(&self, code: &Code, base: usize, pc: usize) -> Site {
        if code.is_in_library(pc) {
            ReturnWord::site(self.words[base + RETURN])
        } else {
            Site(pc as u32)
        }
    }

    /// Whether a frame's callers are settled.
    pub(super) fn is_stamped(&self, frame: Frame) -> bool {
        self.words[frame.base + LINK] >> 32 == self.watermark.stamp()
    }

    /// Says that they are.
    pub(super) fn stamp(&mut self, frame: Frame) {
        let link = &mut self.words[frame.base + LINK];
        *link = self.watermark.stamp() << 32 | u64::from(*link as u32);
    }

    /// The running frame, unless the program has ended or not begun.
    pub(crate) fn top(&self, pc: usize) -> Option<Frame> {
        (pc != EXIT).then_some(Frame { base: self.base, pc, sp: self.sp, suspended: false })
    }

    /// The state to which a frame returns. For the first frame, that is the stub and [`EXIT`].
    pub(crate) fn return_state(&self, code: &Code, frame: Frame) -> Frame {
        Frame {
            base: self.words[frame.base + LINK] as u32 as usize,
            pc: self.words[frame.base + RETURN] as u32 as usize,
            sp: self.arguments_start(frame.base, code.callee_at(frame.pc)),
            suspended: true,
        }
    }

    pub(crate) fn caller(&self, code: &Code, frame: Frame) -> Option<Frame> {
        Some(self.return_state(code, frame)).filter(|caller| caller.pc != EXIT)
    }
}

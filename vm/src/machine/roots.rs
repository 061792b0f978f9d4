//! The machine's roots: live registers, the rest of each frame, globals and constants.

use std::cell::Cell;
use std::ops::Range;

use gclab_gc::{
    Area, Changed, Ref, RootName, RootScan, RootSet, RootVisitor, Site, Value, Word, Words,
};

use super::Machine;
use super::stack::{Frame, Stack};
use crate::boxes;
use crate::code::Code;
use crate::layout::{ENVIRONMENT, HEADER, SLOT};
use crate::unit::{ARGUMENTS_ARE_LIVE, CLOSURE_IS_LIVE, FRAME_BITS, Live};

/// The registers of a frame that will be read again. A call's result is not there yet.
pub(crate) fn live_registers(code: &Code, frame: Frame) -> Live {
    code.live[frame.pc] & !Live::from(frame.suspended)
}

/// Whether the slots of one of a frame's areas may be read again, and so are roots.
pub(crate) fn is_rooted(area: Area, live: Live) -> bool {
    area != Area::Argument || live & ARGUMENTS_ARE_LIVE != 0
}

/// The parts of a frame besides its registers, each with the number of its first slot.
pub(crate) fn areas(stack: &Stack, code: &Code, frame: Frame) -> [(Area, usize, Range<usize>); 4] {
    let callee = code.callee_at(frame.pc);
    let base = frame.base;
    let saved = base + callee.saved_arguments_offset;
    let working = base + callee.frame_size;
    let saved_end = working.min(saved + SLOT * stack.argument_count(base, callee));
    [
        (
            Area::Argument,
            crate::limits::REGISTER_ARGUMENTS,
            stack.arguments_start(base, callee)..base,
        ),
        (Area::Local, 0, base + callee.locals_offset..saved),
        (Area::Argument, 0, saved..saved_end),
        (Area::Stack, 0, working..frame.sp),
    ]
}

struct Scanner<'a, 'v> {
    visit: &'a mut RootVisitor<'v>,
    slots: u64,
    /// Whether every root of the current frame is settled so far.
    settled: bool,
}

impl Scanner<'_, '_> {
    #[inline]
    fn root(&mut self, area: Area, index: usize, site: Site, value: &mut Value) {
        self.slots += 1;
        let name = RootName { area, index: index as u32, site };
        if let Some(boxed) = boxes::box_of(*value) {
            let mut whole = Value::object(boxed);
            self.settled &= (self.visit)(name, &mut whole);
            value.word = value.word.retarget(whole.word.target().unwrap_or(boxed));
        } else if value.word.is_root() {
            self.settled &= (self.visit)(name, value);
        }
    }

    fn statics(&mut self, globals: &mut [Value], constants: &mut [Value]) {
        for (area, values) in [(Area::Global, globals), (Area::Constant, constants)] {
            for (index, value) in values.iter_mut().enumerate() {
                self.root(area, index, Site(0), value);
            }
        }
    }

    /// Scans a frame, and says whether all its roots are settled.
    fn frame(&mut self, stack: &mut Stack, code: &Code, frame: Frame) -> bool {
        let site = stack.site(code, frame.base, frame.current());
        let is_library = code.is_in_library(frame.current());
        let shown = |area| if is_library { Area::Library } else { area };
        let live = live_registers(code, frame);
        self.settled = true;
        self.slots += 1;
        if live & CLOSURE_IS_LIVE != 0 {
            let mut environment = Value::narrow(Word(stack.words[frame.base + ENVIRONMENT]));
            self.root(shown(Area::Environment), 0, site, &mut environment);
            stack.words[frame.base + ENVIRONMENT] = environment.word.0;
        }
        let mut slot = |stack: &mut Stack, area: Area, index: usize, slot: usize| {
            let mut value = stack.get(slot);
            self.root(shown(area), index, site, &mut value);
            stack.set(slot, value);
        };
        let mut registers = live & !FRAME_BITS;
        while registers != 0 {
            let register = registers.trailing_zeros() as usize;
            slot(stack, Area::Register, register, frame.base + HEADER + SLOT * register);
            registers &= registers - 1;
        }
        for (area, first, slots) in areas(stack, code, frame) {
            if !is_rooted(area, live) {
                continue;
            }
            for (index, position) in (first..).zip(slots.step_by(SLOT)) {
                slot(stack, area, index, position);
            }
        }
        self.settled
    }

    fn all_frames(&mut self, stack: &mut Stack, code: &Code, pc: usize) {
        let mut next = stack.top(pc);
        while let Some(frame) = next {
            self.frame(stack, code, frame);
            next = stack.caller(code, frame);
        }
    }

    fn recent_frames(&mut self, stack: &mut Stack, code: &Code, pc: usize) {
        if !stack.watermark.skipped.is_empty() {
            stack.watermark.fall();
        }
        let mut next = stack.top(pc);
        let mut lowest_unsettled = next;
        while let Some(frame) = next {
            if !self.frame(stack, code, frame) {
                lowest_unsettled = Some(frame);
            }
            next = stack.caller(code, frame).filter(|_| !stack.is_stamped(frame));
        }
        // Every frame from there down is stamped, so that the watermark outlives their returns.
        while let Some(frame) = lowest_unsettled.filter(|&frame| !stack.is_stamped(frame)) {
            stack.stamp(frame);
            lowest_unsettled = stack.caller(code, frame);
        }
    }

    /// Scans from the top down to a stamp, and then from where earlier scans stopped, for about `slots`.
    fn some_frames(&mut self, stack: &mut Stack, code: &Code, pc: usize, slots: u64) {
        let most = self.slots.saturating_add(slots);
        let mut next = stack.top(pc);
        if next.is_none() {
            stack.watermark.skipped.clear();
        }
        while let Some(frame) = next {
            self.frame(stack, code, frame);
            next = stack.caller(code, frame).filter(|_| !stack.is_stamped(frame));
            stack.stamp(frame);
            let skipped = &mut stack.watermark.skipped;
            if next.is_none() {
                // Any from here up have been scanned, or have returned.
                skipped.retain(|other| other.base < frame.base);
                next = skipped.pop();
            }
            if self.slots >= most {
                skipped.extend(next.take());
            }
        }
    }
}

impl RootSet for Machine {
    fn instructions(&self) -> u64 {
        self.instructions
    }

    fn scan(&mut self, scan: RootScan, visit: &mut RootVisitor<'_>) -> u64 {
        let now = self.site();
        if let Some(guest) = &mut self.guest {
            return guest.scan(scan, now, visit);
        }
        let mut scanner = Scanner { visit, slots: 0, settled: true };
        scanner.statics(&mut self.globals, &mut self.constants);
        let stack = &mut self.stack;
        let code = &self.code;
        match scan {
            RootScan::Inspect => scanner.all_frames(stack, code, self.pc),
            RootScan::All => {
                stack.watermark.fall();
                scanner.all_frames(stack, code, self.pc);
            }
            RootScan::Recent => scanner.recent_frames(stack, code, self.pc),
            RootScan::Some(slots) => scanner.some_frames(stack, code, self.pc, slots),
        }
        scanner.slots
    }

    fn scan_changed(&mut self, see: &mut dyn FnMut(usize, Ref)) -> Changed {
        let position = Cell::new(usize::MAX);
        let visit = &mut |_, value: &mut Value| {
            value.word.target().into_iter().for_each(|object| see(position.get(), object));
            true
        };
        if self.is_rust() {
            return Changed { lowest_frame: 0, slots: self.scan(RootScan::Inspect, visit) };
        }
        let mut scanner = Scanner { visit, slots: 0, settled: true };
        scanner.statics(&mut self.globals, &mut self.constants);
        let mut next = self.stack.top(self.pc);
        while let Some(frame) = next {
            position.set(frame.base);
            scanner.frame(&mut self.stack, &self.code, frame);
            next = self.stack.caller(&self.code, frame);
            if self.stack.is_stamped(frame) {
                break;
            }
            self.stack.stamp(frame);
        }
        Changed { lowest_frame: next.map_or(0, |caller| caller.base + 1), slots: scanner.slots }
    }

    fn unsettle(&mut self) {
        self.stack.watermark.fall();
    }

    fn has_unsettled(&self) -> bool {
        !self.stack.watermark.skipped.is_empty()
    }

    fn size_bound(&self) -> Words {
        if let Some(guest) = &self.guest {
            return guest.size_bound();
        }
        Words(self.stack.sp + SLOT * (self.globals.len() + self.constants.len()))
    }
}

//! Watching a program run: each instruction, and the stack at each call and return.

use std::io::{self, Write};
use std::ops::Range;

use gclab_gc::{Area, Collector, Heap, Site, Value};

use crate::asm::liveness;
use crate::boxes;
use crate::code::LinkedUnit;
use crate::disasm;
use crate::layout::{HEADER, SLOT};
use crate::limits;
use crate::machine::roots::{areas, is_rooted, live_registers};
use crate::machine::stack::Frame;
use crate::machine::{Machine, Transfer};
use crate::render::Renderer;
use crate::unit::Operand;

/// How much of a value is shown, in bytes.
const SHOWN: usize = 32;
/// How many slots of one part of a frame are shown.
const SHOWN_SLOTS: usize = 16;

/// Sees every step of a run. An error ends the run.
pub trait Monitor {
    /// An instruction is about to run.
    fn instruction(&mut self, machine: &Machine, heap: &Heap<dyn Collector>) -> io::Result<()>;

    /// The instruction that has just run changed the frame.
    fn transfer(
        &mut self,
        transfer: Transfer,
        machine: &Machine,
        heap: &Heap<dyn Collector>,
    ) -> io::Result<()>;
}

/// A monitor that writes what it sees.
pub struct Tracer<W> {
    /// Where the lines go.
    pub log: W,
    /// Whether to show each instruction, with the registers that it reads.
    pub instructions: bool,
    /// Whether to show the running frame after each call and return.
    pub frames: bool,
}

impl<W: Write> Monitor for Tracer<W> {
    fn instruction(&mut self, machine: &Machine, heap: &Heap<dyn Collector>) -> io::Result<()> {
        if !self.instructions {
            return Ok(());
        }
        let pc = machine.pc;
        let LinkedUnit { unit, first_instruction, .. } =
            &machine.code.units[machine.code.callee_at(pc).unit];
        let reads = liveness::uses(&machine.code.instructions[pc]);
        let inputs: Vec<String> = (0..limits::REGISTERS)
            .filter(|register| reads & 1 << register != 0)
            .map(|register| {
                let value = machine.stack.operand(Operand::Register(register));
                format!("r{register}={}", show(machine, heap, value))
            })
            .collect();
        let line = format!(
            "{:>8}  {:<32} {:<32} {}",
            machine.instructions + 1,
            machine.place(machine.next_instruction()).to_string(),
            disasm::instruction(&unit.contents, pc - first_instruction),
            inputs.join(" "),
        );
        self.log.write_all(format!("{}\n", line.trim_end()).as_bytes())
    }

    fn transfer(
        &mut self,
        transfer: Transfer,
        machine: &Machine,
        heap: &Heap<dyn Collector>,
    ) -> io::Result<()> {
        let Some(frame) = machine.stack.top(machine.pc).filter(|_| self.frames) else {
            return Ok(());
        };
        let verb = match transfer {
            Transfer::Call => "call",
            Transfer::TailCall => "tail call",
            Transfer::Return(_) => "return to",
        };
        let name = machine.code.callee_at(frame.pc).function.name.shown();
        let text = format!("{verb} {name}\n{}", describe(machine, heap, frame));
        self.log.write_all(text.as_bytes())
    }
}

fn show(machine: &Machine, heap: &Heap<dyn Collector>, value: Value) -> String {
    let value = boxes::box_of(value).map_or(value, |_| heap.memory().peek_in_box(value.word));
    Renderer::literal(heap, &machine.code, value, SHOWN)
}

/// A frame from the bottom up. Positions count words from the bottom of the stack.
fn describe(machine: &Machine, heap: &Heap<dyn Collector>, frame: Frame) -> String {
    let Machine { stack, code, .. } = machine;
    let callee = code.callee_at(frame.pc);
    let live = live_registers(code, frame);
    let slot = |position| show(machine, heap, stack.get(position));
    let list = |(area, first, slots): (Area, usize, Range<usize>)| {
        let prefix = match area {
            Area::Argument => "arg",
            Area::Local => "local",
            _ => "stack",
        };
        let more = if slots.len() > SLOT * SHOWN_SLOTS { " ..." } else { "" };
        let shown = (first..).zip(slots.step_by(SLOT)).take(SHOWN_SLOTS);
        let item = |(index, at)| {
            let is_stale = !is_rooted(area, live) && stack.get(at).word.is_root();
            format!(" {prefix}{index}={}", if is_stale { "-".to_owned() } else { slot(at) })
        };
        shown.map(item).collect::<String>() + more
    };
    let [arguments, locals, copies, working] = areas(stack, code, frame).map(list);
    let registers: String = (0..callee.function.registers)
        .map(|register| match live & 1 << register {
            0 => format!(" r{register}=-"),
            _ => format!(" r{register}={}", slot(frame.base + HEADER + SLOT * register)),
        })
        .collect();
    let returns = match stack.caller(code, frame) {
        Some(caller) => {
            let place = machine.place(Site(caller.current() as u32)).to_string();
            format!("return to {place}, previous frame at {}", caller.base)
        }
        None => "the first frame".to_owned(),
    };
    let count = stack.argument_count(frame.base, callee);
    [
        ("ARG", stack.arguments_start(frame.base, callee), arguments),
        ("saved", frame.base, format!(" {returns}, {count} argument(s)")),
        ("LCL", frame.base + HEADER, registers + &locals + &copies + &working),
        ("SP", frame.sp, String::new()),
    ]
    .map(|(name, at, contents)| {
        format!("  {name:<5} {at:>6} {contents}").trim_end().to_owned() + "\n"
    })
    .concat()
}

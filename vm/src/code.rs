//! The code of a run: the program and all that it has loaded, linked into one array.

use std::collections::HashMap;
use std::sync::Arc;

use gclab_gc::{Collector, Header, Heap, Kind, Ref, WeakSort};

use crate::fault::{FaultKind, Stop};
use crate::isa::Opcode;
use crate::layout::{HEADER, SLOT};
use crate::limits::{self, REGISTER_ARGUMENTS};
use crate::unit::{
    CLOSURE_IS_LIVE, Function, Identifier, Instruction, Live, Operand, RecordType, Unit,
};

/// The address to which the entry code returns. It holds a `halt` that is not counted.
pub(crate) const EXIT: usize = 0;

/// A linked function. Offsets count words from the frame's base.
#[derive(Debug)]
pub(crate) struct Callee {
    pub(crate) function: Function,
    /// Which unit it belongs to; 0 is the program.
    pub(crate) unit: usize,
    pub(crate) entry: usize,
    pub(crate) locals_offset: usize,
    pub(crate) saved_arguments_offset: usize,
    /// Where the working stack starts.
    pub(crate) frame_size: usize,
}

impl Callee {
    /// Whether its frames have no arguments on the stack.
    pub(crate) fn takes_only_registers(&self) -> bool {
        !self.function.variadic && self.function.arity <= REGISTER_ARGUMENTS
    }

    /// Whether its frames also need nothing initialised but the arguments.
    pub(crate) fn is_simple(&self) -> bool {
        self.takes_only_registers() && self.frame_size == self.locals_offset
    }

    /// Where a variadic function's frame has the number of its arguments.
    pub(crate) fn count_offset(&self) -> usize {
        self.locals_offset - 1
    }

    /// A closure holds its function's number, then a loaded unit's constants, then the captures.
    pub(crate) fn first_capture(&self) -> usize {
        if self.unit == 0 { 1 } else { 2 }
    }
}

#[derive(Debug)]
pub(crate) struct LinkedUnit {
    pub(crate) unit: Arc<Unit>,
    pub(crate) first_instruction: usize,
    pub(crate) first_function: usize,
}

/// Names that mean the same in every unit, numbered in order of first use.
#[derive(Debug)]
struct Interned<T> {
    items: Vec<T>,
    numbers: HashMap<T, usize>,
}

impl<T: Clone + Eq + std::hash::Hash> Interned<T> {
    fn new() -> Interned<T> {
        Interned { items: Vec::new(), numbers: HashMap::new() }
    }

    fn number_all(&mut self, items: &[T]) -> Vec<usize> {
        let number = |item: &T| {
            *self.numbers.entry(item.clone()).or_insert_with(|| {
                self.items.push(item.clone());
                self.items.len() - 1
            })
        };
        items.iter().map(number).collect()
    }
}

#[derive(Debug)]
pub(crate) struct Code {
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) live: Vec<Live>,
    pub(crate) keeps_box: Vec<bool>,
    /// The function that each instruction is in.
    owners: Vec<u32>,
    in_library: Vec<bool>,
    pub(crate) callees: Vec<Callee>,
    pub(crate) units: Vec<LinkedUnit>,
    globals: Interned<Identifier>,
    records: Interned<RecordType>,
}

impl Code {
    /// Links a program. The assembler has kept it within the limits.
    pub(crate) fn new(program: Arc<Unit>) -> Code {
        let mut code = Code {
            instructions: vec![Instruction { opcode: Opcode::Halt, operands: Box::new([]) }],
            live: vec![0],
            keeps_box: vec![false],
            owners: vec![0],
            in_library: vec![false],
            callees: Vec::new(),
            units: Vec::new(),
            globals: Interned::new(),
            records: Interned::new(),
        };
        code.append(program);
        code
    }

    /// Links a loaded unit, and returns its number. Identity hashes have `taken` so many of the sites.
    pub(crate) fn link(&mut self, unit: Arc<Unit>, taken: usize) -> Result<usize, Stop> {
        let most = limits::INSTRUCTIONS - taken;
        if self.instructions.len() - 1 + unit.contents.instructions.len() > most {
            return Err(
                FaultKind::SizeLimit.stop(format!("a run has at most {most} instructions of code"))
            );
        }
        self.records.number_all(&unit.contents.records);
        if self.records.items.len() > limits::ITEMS {
            return Err(FaultKind::SizeLimit
                .stop(format!("a run has at most {} record types", limits::ITEMS)));
        }
        self.append(unit);
        Ok(self.units.len() - 1)
    }

    fn append(&mut self, unit: Arc<Unit>) {
        let contents = &unit.contents;
        let first_instruction = self.instructions.len();
        let first_function = self.callees.len();
        let globals = self.globals.number_all(&contents.globals);
        let tags = self.records.number_all(&contents.records);
        let relocate = |&operand| match operand {
            Operand::Label(target) => Operand::Label(target + first_instruction as u32),
            Operand::Function(index) => Operand::Function(index + first_function as u32),
            Operand::Global(index) => Operand::Global(globals[index as usize] as u32),
            Operand::Record(index) => Operand::Record(tags[usize::from(index)] as u16),
            Operand::Field(index, field) => Operand::Field(tags[usize::from(index)] as u16, field),
            other => other,
        };
        self.instructions.extend(contents.instructions.iter().map(|instruction| Instruction {
            opcode: instruction.opcode,
            operands: instruction.operands.iter().map(relocate).collect(),
        }));
        // A frame of a loaded unit holds that unit's constants for as long as it exists.
        let always = if self.units.is_empty() { 0 } else { CLOSURE_IS_LIVE };
        self.live.extend(contents.live.iter().map(|live| live | always));
        self.keeps_box.extend(&contents.keeps_box);
        for function in &contents.functions {
            self.owners.resize(first_instruction + function.code.end, self.callees.len() as u32);
            self.in_library.resize(self.owners.len(), function.is_library);
            let locals_offset = HEADER + SLOT * function.registers + usize::from(function.variadic);
            let saved_arguments_offset = locals_offset + SLOT * function.locals;
            let saved = if function.saves_arguments { REGISTER_ARGUMENTS } else { 0 };
            self.callees.push(Callee {
                function: function.clone(),
                unit: self.units.len(),
                entry: first_instruction + function.code.start,
                locals_offset,
                saved_arguments_offset,
                frame_size: saved_arguments_offset + SLOT * saved,
            });
        }
        self.units.push(LinkedUnit { unit, first_instruction, first_function });
    }

    /// The function that holds an instruction.
    #[inline]
    pub(crate) fn callee_at(&self, pc: usize) -> &Callee {
        &self.callees[self.owners[pc] as usize]
    }

    /// Whether an instruction is in a library function. It cannot panic, so an unused answer costs nothing.
    #[inline(always)]
    pub(crate) fn is_in_library(&self, pc: usize) -> bool {
        self.in_library.get(pc).is_some_and(|&is| is)
    }

    /// The function that a closure runs.
    pub(crate) fn callee_of(&self, heap: &Heap<dyn Collector>, closure: Ref) -> &Callee {
        let number = heap.load_raw(closure.field(0)).as_int().expect("a closure was damaged");
        &self.callees[number as usize]
    }

    pub(crate) fn globals(&self) -> &[Identifier] {
        &self.globals.items
    }

    #[inline]
    pub(crate) fn record(&self, tag: u16) -> &RecordType {
        &self.records.items[usize::from(tag)]
    }

    /// A record's type, or else the object's kind.
    pub(crate) fn type_name(&self, header: Header) -> &str {
        match WeakSort::of(header) {
            Some(sort) => sort.name(),
            None if header.is(Kind::Record) => self.record(header.tag()).name.shown(),
            None => header.kind().name(),
        }
    }

    /// The kind, tag and length that every record of a type has.
    #[inline]
    pub(crate) fn shape(&self, tag: u16) -> Header {
        Header::record(tag, self.record(tag).fields.len() as u16)
    }
}

//! An assembled program.

use std::ops::Range;

use gclab_gc::{Span, Word};

use crate::isa::Opcode;
use crate::limits::REGISTER_ARGUMENTS;
use crate::params::{Param, ParamError, ParamValue};
use crate::source::{Location, Origin, Source};
use crate::values::Type;

/// A set of registers, one bit each.
pub(crate) type Live = u128;
/// The bit of a live set that stands for the frame's closure.
pub(crate) const CLOSURE_IS_LIVE: Live = 1 << crate::limits::REGISTERS;
/// The bit that stands for the arguments that `arg` reads.
pub(crate) const ARGUMENTS_ARE_LIVE: Live = CLOSURE_IS_LIVE << 1;
/// The bits that stand for no register.
pub(crate) const FRAME_BITS: Live = CLOSURE_IS_LIVE | ARGUMENTS_ARE_LIVE;

/// An operand with its names resolved. Indices count within the unit until it is linked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    Register(u8),
    Immediate(Word),
    Constant(u32),
    Label(u32),
    Count(u32),
    Function(u32),
    Native(u32),
    Global(u32),
    Local(u32),
    Capture(u32),
    Record(u16),
    Field(u16, u16),
    Type(Type),
}

impl Operand {
    /// The number in an operand that is a position in some table.
    #[inline]
    pub(crate) fn index(self) -> usize {
        use Operand::*;
        match self {
            Register(number) => number.into(),
            Record(tag) | Field(tag, _) => tag.into(),
            Constant(index) | Label(index) | Count(index) | Function(index) | Native(index)
            | Global(index) | Local(index) | Capture(index) => index as usize,
            Immediate(_) | Type(_) => unreachable!("the assembler checks each operand's slot"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Instruction {
    pub(crate) opcode: Opcode,
    pub(crate) operands: Box<[Operand]>,
}

impl Instruction {
    pub(crate) fn label(&self) -> Option<usize> {
        match self.operands.last() {
            Some(&Operand::Label(target)) => Some(target as usize),
            _ => None,
        }
    }

    /// How many registers, from `r0`, carry a call's arguments.
    pub(crate) fn register_arguments(&self) -> usize {
        match self.operands.first() {
            Some(&Operand::Count(count)) => REGISTER_ARGUMENTS.min(count as usize),
            _ => 0,
        }
    }
}

/// What `loadc` loads. A unit holds only those that its code mentions, each once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Constant {
    Immediate(Word),
    Float(u64),
    Text(Vec<u8>),
    Param(u32),
    Function(u32),
}

/// What a function, a global, a record type or a field is called.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Identifier {
    /// As the assembly spells it.
    pub(crate) spelling: String,
    /// The user's own name, where a compiler had to make another of it.
    pub(crate) title: Option<String>,
}

impl Identifier {
    /// What messages call it.
    pub(crate) fn shown(&self) -> &str {
        self.title.as_deref().unwrap_or(&self.spelling)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RecordType {
    pub(crate) name: Identifier,
    pub(crate) fields: Vec<Identifier>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Function {
    pub(crate) name: Identifier,
    /// The exact number of arguments, or the least if the function is variadic.
    pub(crate) arity: usize,
    pub(crate) variadic: bool,
    /// Whether what it does is charged to the line of the program that called it.
    pub(crate) is_library: bool,
    pub(crate) registers: usize,
    pub(crate) locals: usize,
    pub(crate) captures: usize,
    /// Whether `arg` may ask for an argument that came in a register, so the frame keeps a copy.
    pub(crate) saves_arguments: bool,
    pub(crate) code: Range<usize>,
}

/// Everything that decides what a unit does. Function 0 is the entry point.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Contents {
    pub(crate) functions: Vec<Function>,
    pub(crate) instructions: Vec<Instruction>,
    /// What is live before each instruction.
    pub(crate) live: Vec<Live>,
    /// For each instruction, whether its result is only ever stored in objects.
    pub(crate) keeps_box: Vec<bool>,
    pub(crate) constants: Vec<Constant>,
    pub(crate) globals: Vec<Identifier>,
    pub(crate) records: Vec<RecordType>,
    pub(crate) params: Vec<Param>,
    pub(crate) scale: Option<usize>,
}

/// An assembled program, with its sources.
#[derive(Clone, Debug)]
pub struct Unit {
    pub(crate) contents: Contents,
    pub(crate) sources: Vec<Source>,
    /// Where each instruction was written.
    pub(crate) locations: Vec<Location>,
    /// For each instruction that a compiler wrote, the line that it came from.
    pub(crate) origins: Vec<Option<Origin>>,
    /// For each constant that is text, where the first source holds those very bytes.
    pub(crate) verbatim: Vec<Option<Span>>,
}

impl Unit {
    /// The main source, then each one that was included.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The parameters, in the order of their declarations.
    pub fn params(&self) -> &[Param] {
        &self.contents.params
    }

    /// The position of the parameter that sets the size of the input, if one is declared to.
    pub fn scale(&self) -> Option<usize> {
        self.contents.scale
    }

    /// Whether two units have the same code and declarations, however they were written.
    pub fn is_equivalent(&self, other: &Unit) -> bool {
        self.contents == other.contents
    }

    /// The position of the parameter that a user means by `name`.
    pub fn find_param(&self, name: &str) -> Option<usize> {
        let names = || self.params().iter().map(|param| param.name.as_str());
        names()
            .position(|known| known == name)
            .or_else(|| names().position(|known| known.eq_ignore_ascii_case(name)))
    }

    /// A value for each parameter: the last one given, or the default.
    pub fn bind<'a>(
        &self,
        given: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Vec<ParamValue>, ParamError> {
        let mut values = self.defaults();
        for (name, text) in given {
            let index = self.find_param(name).ok_or_else(|| {
                let names = self.params().iter().map(|param| param.name.as_str());
                ParamError::unknown("parameter", name, names)
            })?;
            values[index] = self.params()[index].parse(text)?;
        }
        Ok(values)
    }

    /// The constants, with each parameter replaced by its value.
    pub(crate) fn bound_constants(&self, params: &[ParamValue]) -> Vec<Constant> {
        let bind = |constant: &Constant| {
            let Constant::Param(index) = *constant else { return constant.clone() };
            match &params[index as usize] {
                ParamValue::Int(number) => Constant::Immediate(Word::int(*number)),
                ParamValue::Size(size) => Constant::Immediate(Word::int(size.0 as i64)),
                ParamValue::Float(number) => {
                    Constant::Float(crate::arithmetic::float(*number).extra)
                }
                ParamValue::Bool(truth) => Constant::Immediate(crate::values::boolean(*truth)),
                ParamValue::Text(text) => Constant::Text(text.clone().into_bytes()),
            }
        };
        self.contents.constants.iter().map(bind).collect()
    }

    pub(crate) fn defaults(&self) -> Vec<ParamValue> {
        self.params().iter().map(|param| param.default.clone()).collect()
    }
}

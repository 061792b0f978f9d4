//! Choosing a handler for each instruction. One with unusual operands gets the general executor.

use gclab_gc::{Header, Kind, Site, Word};

use super::op::{Either, Op, Register};
use super::table::{Handler, RUNS};
use crate::code::{Callee, Code};
use crate::isa::Opcode;
use crate::layout::{ReturnWord, SLOT};
use crate::limits::REGISTER_ARGUMENTS;
use crate::unit::{Constant, Instruction, Operand};
use crate::values;

pub(super) fn lower(code: &Code, pc: usize) -> Op {
    let mirrored = mirrored(&code.instructions[pc]);
    let Instruction { opcode, operands } = mirrored.as_ref().unwrap_or(&code.instructions[pc]);
    let lowering = Lowering { code, function: code.callee_at(pc), operands, pc };
    let mut op = lowering.op(*opcode).unwrap_or_default();
    if code.keeps_box[pc]
        && matches!(opcode, Opcode::GetF | Opcode::GetCap | Opcode::Get | Opcode::AGet)
    {
        op.inputs[0] = Either::KEEP_BOX;
    }
    op.x |= u32::from(matches!(opcode, Opcode::ALen | Opcode::AGet | Opcode::ASet));
    op
}

/// An instruction that does the same with its immediate on the right, where handlers take one.
fn mirrored(instruction: &Instruction) -> Option<Instruction> {
    use Opcode::*;
    let (opcode, left) = match instruction.opcode {
        same @ (Add | Mul | And | Or | Xor) => (same, 1),
        same @ (Beq | Bne | Bsame | Bdiff | BeqNum | BneNum) => (same, 0),
        BltNum => (BgtNum, 0),
        BleNum => (BgeNum, 0),
        BgtNum => (BltNum, 0),
        BgeNum => (BleNum, 0),
        Blt => (Bgt, 0),
        Ble => (Bge, 0),
        Bgt => (Blt, 0),
        Bge => (Ble, 0),
        _ => return None,
    };
    matches!(instruction.operands[left], Operand::Immediate(_)).then(|| {
        let mut operands = instruction.operands.clone();
        operands.swap(left, left + 1);
        Instruction { opcode, operands }
    })
}

/// Gives each op the handler of the longest run that starts there.
pub(super) fn fuse(ops: &mut [Op]) {
    for start in 0..ops.len() {
        let matches = |(_, run): &&(Handler, &[Handler])| {
            let here = ops[start..].iter().take(run.len());
            here.map(|op| op.handler).eq(run.iter().copied())
        };
        let longest = RUNS.iter().filter(matches).max_by_key(|(_, run)| run.len());
        if let Some(&(fused, _)) = longest {
            ops[start].handler = fused;
        }
    }
}

struct Lowering<'a> {
    code: &'a Code,
    function: &'a Callee,
    operands: &'a [Operand],
    pc: usize,
}

impl Op {
    fn new(handler: Handler) -> Op {
        Op { handler, ..Op::default() }
    }

    fn with_inputs(mut self, operands: &[Operand]) -> Option<Op> {
        for (index, &operand) in operands.iter().enumerate() {
            *self.inputs.get_mut(index)? = Either::new(operand)?;
        }
        Some(self)
    }
}

impl Lowering<'_> {
    fn register(&self, position: usize) -> Option<Register> {
        match self.operands[position] {
            Operand::Register(number) => Some(Register::new(number.into())),
            _ => None,
        }
    }

    fn index(&self, position: usize) -> u32 {
        self.operands[position].index() as u32
    }

    /// An op that writes the first operand.
    fn writing(&self, handler: Handler) -> Option<Op> {
        Some(Op { a: self.register(0)?, ..Op::new(handler) })
    }

    /// An op that writes the first operand and reads the second.
    fn unary(&self, handler: Handler) -> Option<Op> {
        Some(Op { b: self.register(1)?, ..self.writing(handler)? })
    }

    /// An op that reads the first operand.
    fn reading(&self, handler: Handler) -> Option<Op> {
        Some(Op { b: self.register(0)?, ..Op::new(handler) })
    }

    /// An op that may ask how many arguments its variadic function was given.
    fn counting_arguments(&self, op: Op) -> Op {
        Op { k: self.function.count_offset() as u64, ..op }
    }

    fn is_in_library(&self) -> bool {
        self.function.function.is_library
    }

    fn operands_from(&self, position: usize) -> &[Operand] {
        &self.operands[position..]
    }

    fn op(&self, opcode: Opcode) -> Option<Op> {
        use Opcode::*;
        let local = |position: usize| {
            (self.function.locals_offset + SLOT * self.operands[position].index()) as u32
        };
        Some(match opcode {
            Mov => match self.operands[1] {
                Operand::Immediate(word) => Op { k: word.0, ..self.writing(Handler::Immediate)? },
                _ => self.unary(Handler::Mov)?,
            },
            LoadC => self.constant()?,
            GetG => Op { x: self.index(1), ..self.writing(Handler::GetGlobal)? },
            SetG => Op { x: self.index(0), ..Op::new(Handler::SetGlobal) }
                .with_inputs(self.operands_from(1))?,
            GetL => Op { x: local(1), ..self.writing(Handler::GetLocal)? },
            SetL => Op { x: local(0), ..Op::new(Handler::SetLocal) }
                .with_inputs(self.operands_from(1))?,
            GetCap => {
                let x = self.function.first_capture() as u32 + self.index(1);
                Op { x, ..self.writing(Handler::GetCapture)? }
            }
            Running => self.writing(Handler::Running)?,
            Push => Op::new(Handler::Push).with_inputs(self.operands_from(0))?,
            Pop => Op { x: self.function.frame_size as u32, ..self.writing(Handler::Pop)? },
            Neg | Add | Sub | Mul | Div | Mod | Quot | Rem | And | Or | Xor | Shl | Shr | Float
            | IQuot | IRem | IMod | Int | Char | Eq | Ne | Lt | Le | Gt | Ge => {
                self.arithmetic(opcode.lenient()).or_else(|| {
                    Op { x: opcode as u32, ..self.writing(Handler::ComputeAny)? }
                        .with_inputs(self.operands_from(1))
                })?
            }
            CodePoint => self.unary(Handler::CodePoint)?,
            Expect => match self.operands[1] {
                Operand::Type(built_in) => {
                    Op { k: built_in as u64, ..self.reading(Handler::Expect)? }
                }
                _ => return None,
            },
            Not => self.unary(Handler::Not)?,
            Hash => self.unary(Handler::Hash)?,
            Jmp => Op { x: self.index(0), ..Op::new(Handler::Goto) },
            Bt | Bf | Beq | Bne | Blt | Ble | Bgt | Bge | Bsame | Bdiff | Bis | Bisnt => {
                Op { x: self.index(self.operands.len() - 1), ..self.branch(opcode)? }
            }
            BltNum | BleNum | BgtNum | BgeNum | BeqNum | BneNum => {
                let op = Op { x: self.index(2), ..self.branch(opcode.lenient())? };
                match self.operands[1] {
                    Operand::Immediate(word) => word.is_int().then_some(op)?,
                    _ => Op { k: 1, ..op },
                }
            }
            Record | Pack | Closure => self.construct(opcode)?,
            GetF => self.field(self.unary(Handler::GetField)?, 2)?,
            SetF => self
                .field(self.reading(Handler::SetField)?, 1)?
                .with_inputs(self.operands_from(2))?,
            Array => self.writing(Handler::NewArray)?.with_inputs(self.operands_from(1))?,
            Len | ALen => self.unary(Handler::Length)?,
            Get | AGet => self.get()?,
            Set | ASet => self.reading(Handler::Set)?.with_inputs(self.operands_from(1))?,
            GetFloat => self.unary(Handler::GetFloat)?.with_inputs(self.operands_from(2))?,
            SetFloat => self.reading(Handler::SetFloat)?.with_inputs(self.operands_from(1))?,
            Slice => self.unary(Handler::Slice)?.with_inputs(self.operands_from(2))?,
            ListLen | Member | Assoc => {
                let op = Op { c: Register(opcode as u8), ..self.unary(Handler::Walk)? };
                self.field(op, 2)?.with_inputs(self.operands_from(3))?
            }
            Alike => {
                let k = self.code.shape(self.index(3) as u16).0;
                Op { k, ..self.writing(Handler::Alike)? }.with_inputs(&self.operands[1..3])?
            }
            Argc if self.function.function.variadic => {
                self.counting_arguments(self.writing(Handler::ArgumentCount)?)
            }
            Arg => self.argument()?,
            Call | TailCall if matches!(self.operands[1], Operand::Native(_)) => return None,
            Call | TailCall => {
                let is_tail = opcode == TailCall;
                let op = self.call(is_tail).unwrap_or(Op::new(Handler::CallAny));
                op.with_return_word(ReturnWord::of_call(self.pc, is_tail, self.is_in_library()))
            }
            Ret if self.function.takes_only_registers() => match self.operands[0] {
                Operand::Immediate(word) => Op { k: word.0, ..Op::new(Handler::RetImmediate) },
                _ => self.reading(Handler::Ret)?,
            },
            Ret => {
                let function = &self.function.function;
                let x = if function.variadic { 0 } else { function.arity as u32 };
                self.counting_arguments(Op { x, ..Op::new(Handler::RetAny) })
                    .with_inputs(self.operands_from(0))?
            }
            _ => return None,
        })
    }

    fn get(&self) -> Option<Op> {
        let mut op = match self.operands[2] {
            Operand::Immediate(index) => {
                Op { k: index.as_int()? as u64, ..self.unary(Handler::GetImmediate)? }
            }
            _ => Op { c: self.register(2)?, ..self.unary(Handler::Get)? },
        };
        op.inputs[1] = Either::new(self.operands[2])?;
        Some(op)
    }

    fn argument(&self) -> Option<Op> {
        let Callee { function, saved_arguments_offset, .. } = self.function;
        if function.variadic {
            let op = Op { x: *saved_arguments_offset as u32, ..self.writing(Handler::Argument)? };
            return self.counting_arguments(op).with_inputs(self.operands_from(1));
        }
        let Operand::Immediate(index) = self.operands[1] else { return None };
        let pushed = REGISTER_ARGUMENTS..function.arity;
        let index = usize::try_from(index.as_int()?).ok().filter(|index| pushed.contains(index))?;
        let below_base = (SLOT * (function.arity - index)) as u32;
        Some(Op { x: below_base.wrapping_neg(), ..self.writing(Handler::GetLocal)? })
    }

    fn constant(&self) -> Option<Op> {
        let unit = self.function.unit;
        match self.code.units[unit].unit.contents.constants[self.operands[1].index()] {
            Constant::Immediate(word) => {
                Some(Op { k: word.0, ..self.writing(Handler::Immediate)? })
            }
            _ if unit == 0 => Some(Op { x: self.index(1), ..self.writing(Handler::Constant)? }),
            _ => None,
        }
    }

    /// Chooses between the form with the register `c` and the form with the integer `k`.
    fn binary(&self, op: Op, position: usize, with_immediate: Handler) -> Option<Op> {
        match self.operands[position] {
            Operand::Immediate(word) => {
                word.is_int().then_some(Op { handler: with_immediate, k: word.0, ..op })
            }
            _ => Some(Op { c: self.register(position)?, ..op }),
        }
    }

    fn arithmetic(&self, opcode: Opcode) -> Option<Op> {
        let (registers, immediate) = match opcode {
            Opcode::Char => return self.unary(Handler::Character),
            Opcode::Add => (Handler::Add, Handler::AddImmediate),
            Opcode::Sub => (Handler::Sub, Handler::SubImmediate),
            Opcode::Mul => (Handler::Mul, Handler::MulImmediate),
            Opcode::Div => (Handler::Div, Handler::DivImmediate),
            Opcode::Mod => (Handler::Mod, Handler::ModImmediate),
            Opcode::Quot => (Handler::Quot, Handler::QuotImmediate),
            Opcode::Rem => (Handler::Rem, Handler::RemImmediate),
            Opcode::And => (Handler::And, Handler::AndImmediate),
            Opcode::Or => (Handler::Or, Handler::OrImmediate),
            Opcode::Xor => (Handler::Xor, Handler::XorImmediate),
            Opcode::Shl => (Handler::Shl, Handler::ShlImmediate),
            Opcode::Shr => (Handler::Shr, Handler::ShrImmediate),
            _ => return None,
        };
        self.binary(self.unary(registers)?, 2, immediate)
    }

    fn branch(&self, opcode: Opcode) -> Option<Op> {
        use Handler::*;
        let (plain, other) = match opcode {
            Opcode::Bt => return self.reading(IfTrue),
            Opcode::Bf => return self.reading(IfFalse),
            Opcode::Beq => (IfEqual, IfEqualImmediate),
            Opcode::Bne => (IfUnequal, IfUnequalImmediate),
            Opcode::Blt => (IfLess, IfLessImmediate),
            Opcode::Ble => (IfAtMost, IfAtMostImmediate),
            Opcode::Bgt => (IfGreater, IfGreaterImmediate),
            Opcode::Bge => (IfAtLeast, IfAtLeastImmediate),
            Opcode::Bsame => (IfSame, IfSameImmediate),
            Opcode::Bdiff => (IfDifferent, IfDifferentImmediate),
            Opcode::Bis => (IfType, IfRecord),
            _ => (IfNotType, IfNotRecord),
        };
        match (opcode, self.operands[1]) {
            (_, Operand::Type(built_in)) => Some(Op { k: built_in as u64, ..self.reading(plain)? }),
            (_, Operand::Record(tag)) => {
                Some(Op { k: self.code.shape(tag).0, ..self.reading(other)? })
            }
            (Opcode::Beq | Opcode::Bne, Operand::Immediate(word)) => {
                Some(Op { k: word.0, ..self.reading(other)? })
            }
            (_, Operand::Immediate(word)) if values::as_character(word).is_some() => {
                Some(Op { k: word.0, ..self.reading(other)? })
            }
            _ => self.binary(self.reading(plain)?, 1, other),
        }
    }

    fn field(&self, op: Op, position: usize) -> Option<Op> {
        let Operand::Field(tag, field) = self.operands[position] else { return None };
        Some(Op { k: self.code.shape(tag).0, x: field.into(), ..op })
    }

    fn construct(&self, opcode: Opcode) -> Option<Op> {
        let mut fields = self.operands_from(1).to_vec();
        let header = match opcode {
            Opcode::Record => self.code.shape(fields.remove(0).index() as u16),
            Opcode::Pack => Header::new(Kind::Array, fields.len()),
            _ if self.function.unit == 0 => {
                fields[0] = Operand::Immediate(Word::int(fields[0].index() as i64));
                Header::new(Kind::Closure, fields.len())
            }
            _ => return None,
        };
        // The program's sites are known now, and the library's only when it is called.
        let (site, pair, sized) = if self.is_in_library() {
            let sized = [None, Some(Handler::Library2), None, Some(Handler::Library4)];
            (Site(0), Handler::LibraryPair, sized)
        } else {
            let sized = [Handler::New1, Handler::New2, Handler::New3, Handler::New4];
            (Site(self.pc as u32), Handler::NewPair, sized.map(Some))
        };
        let op = Op { k: header.at(site).0, ..self.writing(pair)? };
        if let [Operand::Register(first), Operand::Register(second)] = fields[..] {
            return Some(Op {
                b: Register::new(first.into()),
                c: Register::new(second.into()),
                ..op
            });
        }
        match sized.get(fields.len().checked_sub(1)?) {
            Some(&Some(handler)) => Op { handler, ..op }.with_inputs(&fields),
            _ => {
                let x = (self.operands.len() - fields.len()) as u32;
                Some(Op { handler: Handler::NewMany, x, k: header.0, ..op })
            }
        }
    }

    /// A call that needs only registers, unless its closure turns out to need more.
    fn call(&self, is_tail: bool) -> Option<Op> {
        if is_tail && !self.function.takes_only_registers() {
            return None;
        }
        let count = Some(self.operands[0].index()).filter(|&count| count <= REGISTER_ARGUMENTS)?;
        let c = Register(count as u8);
        let Operand::Function(index) = self.operands[1] else {
            let handler = if is_tail { Handler::TailCallClosure } else { Handler::CallClosure };
            return Some(Op { b: self.register(1)?, c, ..Op::new(handler) });
        };
        let callee = &self.code.callees[index as usize];
        let handler = match count {
            _ if is_tail && callee.function.is_library && !self.is_in_library() => {
                Handler::TailCallLibrary
            }
            _ if is_tail => Handler::TailCall,
            1 => Handler::Call1,
            2 => Handler::Call2,
            3 => Handler::Call3,
            _ => Handler::CallMany,
        };
        (callee.is_simple() && callee.unit == 0 && callee.function.arity == count).then_some(Op {
            c,
            x: callee.entry as u32,
            k: callee.frame_size as u64,
            ..Op::new(handler)
        })
    }
}

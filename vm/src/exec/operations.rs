//! Choosing what an instruction does, and the instructions that only move values or branch.

use std::cmp::Ordering;

use gclab_gc::{Goal, Value, Word};

use super::calls;
use super::step::Step;
use crate::code::Callee;
use crate::fault::{FaultKind, Stop};
use crate::isa::Opcode;
use crate::layout::SLOT;
use crate::likeness::are_alike;
use crate::limits::REGISTER_ARGUMENTS;
use crate::render::Renderer;
use crate::unit::Operand;
use crate::values::{self, Type, boolean, is_true};

/// What is left to do once an instruction has its operands.
pub(super) enum Action {
    Next,
    Jump(usize),
    Call,
    Return(Value),
    Unwind(i64, Value),
    Collect(Goal),
    Trap(Option<usize>),
    Halt,
}

impl Step<'_> {
    /// Does the instruction, but for any change of frame or collection.
    pub(super) fn perform(&mut self, opcode: Opcode) -> Result<Action, Stop> {
        use Opcode::*;
        let truth = |truth| Value::narrow(boolean(truth));
        let result = match opcode {
            Mov => self.value(1),
            LoadC => self.constant(self.index(1)),
            GetG => self.globals[self.index(1)],
            GetL => self.stack.get(self.local(1)),
            GetCap => {
                let closure = self.stack.environment();
                self.load(closure, self.function.first_capture() + self.index(1))
            }
            Running => Value::object(self.stack.environment()),
            Frame => Value::int(self.stack.base as i64),
            Pop => {
                self.stack.sp = self.working_slot(0)?;
                self.stack.get(self.stack.sp)
            }
            Peek => self.stack.get(self.working_slot(self.int(1)?)?),
            Argc => Value::int(self.stack.argument_count(self.stack.base, self.function) as i64),
            Arg => self.argument(self.int(1)?)?,
            Add | Sub | Mul | Div | Mod | Quot | Rem | And | Or | Xor | Shl | Shr => {
                self.arithmetic(opcode)?
            }
            IQuot | IRem | IMod => self.divide_whole_numbers(opcode)?,
            Neg | Float | Int | CodePoint | Char => self.convert(opcode)?,
            Eq | Ne | Lt | Le | Gt | Ge | Is => truth(self.test(opcode, 1)?),
            Not => truth(!is_true(self.value(1).word)),
            Cmp => self.order(1)?.map_or(Value::NIL, |order| Value::int(order as i64)),
            Hash => Value::narrow(
                values::hash(self.heap, self.value(1))
                    .ok_or_else(|| self.wrong_type("an immutable value", 1))?,
            ),
            Record | Pack | Closure => self.construct(opcode)?,
            GetF => {
                let (record, field) = self.field(1)?;
                self.load(record, field)
            }
            Array => self.array()?,
            Buffer => self.buffer()?,
            Len => Value::int(self.sequence(1)?.length() as i64),
            Get => self.get(self.sequence(1)?)?,
            ALen => Value::int(self.array_at(1)?.length() as i64),
            AGet => self.get(self.array_at(1)?)?,
            ListLen | Member | Assoc => Value::narrow(self.walk(opcode)?),
            Alike => {
                let parts = [3, 4].map(|position| self.part(position));
                let [left, right] = [1, 2].map(|position| self.value(position));
                truth(are_alike(self.heap, left, right, parts))
            }
            Digest => Value::narrow(self.digest()),
            GetFloat => self.get_float()?,
            Slice => self.slice()?,
            Concat => self.concat()?,
            Clone => self.duplicate()?,

            SetCap | SetG | SetL | Push | SetF | Set | ASet | SetFloat | Fill | Copy => {
                self.store(opcode)?;
                return Ok(Action::Next);
            }
            Jmp => return Ok(Action::Jump(self.index(0))),
            Bt | Bf | Beq | Bne | Blt | Ble | Bgt | Bge | Bsame | Bdiff | Bis | Bisnt => {
                let target = self.index(self.operands.len() - 1);
                return Ok(if self.test(opcode, 0)? { Action::Jump(target) } else { Action::Next });
            }
            BltNum | BleNum | BgtNum | BgeNum | BeqNum | BneNum => {
                self.number(0)?;
                self.number(1)?;
                return self.perform(opcode.lenient());
            }
            Expect if self.has_type(self.value(0).word, self.operands[1]) => {
                return Ok(Action::Next);
            }
            Expect => return Err(self.unexpected(0, self.operands[1])),
            Call | TailCall | Apply | TailApply => return Ok(Action::Call),
            Ret => return Ok(Action::Return(self.value(0))),
            Unwind => return Ok(Action::Unwind(self.int(0)?, self.value(1))),
            Gc => return Ok(Action::Collect(Goal::Full)),
            GcStep => return Ok(Action::Collect(Goal::Step)),
            Fail => return Err(self.failure()),
            Trap => return self.trap().map(Action::Trap),
            Halt => return Ok(Action::Halt),
        };
        self.stack.set(self.stack.register_slot(self.index(0) as u8), result);
        Ok(Action::Next)
    }

    fn store(&mut self, opcode: Opcode) -> Result<(), Stop> {
        match opcode {
            Opcode::SetG => self.globals[self.index(0)] = self.value(1),
            Opcode::SetL => self.stack.set(self.local(0), self.value(1)),
            Opcode::Push => {
                self.stack.ensure(self.stack.sp + SLOT)?;
                self.stack.set(self.stack.sp, self.value(0));
                self.stack.sp += SLOT;
            }
            Opcode::SetF => {
                let (record, field) = self.field(0)?;
                self.store_operand(record, field, 2)?;
            }
            Opcode::SetCap => self.set_capture()?,
            Opcode::Set => self.set(self.mutable(0)?)?,
            Opcode::ASet => self.set(self.array_at(0)?)?,
            Opcode::SetFloat => self.set_float()?,
            Opcode::Fill => self.fill()?,
            _ => self.copy()?,
        }
        Ok(())
    }

    /// The condition of a comparison or a branch, whose operands start at `first`.
    fn test(&self, opcode: Opcode, first: usize) -> Result<bool, Stop> {
        use Opcode::*;
        let subject = self.value(first);
        Ok(match opcode {
            Bt | Bf => is_true(subject.word) == (opcode == Bt),
            Eq | Beq => values::equal(self.heap, subject, self.value(first + 1)),
            Ne | Bne => !values::equal(self.heap, subject, self.value(first + 1)),
            Is | Bis | Bisnt => {
                self.has_type(subject.word, self.operands[first + 1]) != (opcode == Bisnt)
            }
            _ => values::satisfies(opcode, self.order(first)?),
        })
    }

    fn has_type(&self, word: Word, kind: Operand) -> bool {
        match kind {
            Operand::Type(built_in) => Type::of(self.heap, word) == built_in,
            record => {
                values::as_record(self.heap, word, self.code.shape(record.index() as u16)).is_some()
            }
        }
    }

    fn order(&self, first: usize) -> Result<Option<Ordering>, Stop> {
        let left = self.value(first);
        let right = self.value(first + 1);
        values::compare(self.heap, left, right).ok_or_else(|| {
            let [left, right] =
                [left, right].map(|value| Type::of(self.heap, value.word).with_article());
            FaultKind::Type.stop(format!("{left} and {right} have no order"))
        })
    }

    fn constant(&mut self, index: usize) -> Value {
        match self.function.unit {
            0 => self.constants[index],
            _ => {
                let constants = calls::loaded_constants(self.stack, self.heap);
                self.heap.read(constants, index)
            }
        }
    }

    fn local(&self, position: usize) -> usize {
        self.stack.base + self.function.locals_offset + SLOT * self.index(position)
    }

    /// The slot `depth` below the top of the working stack.
    fn working_slot(&self, depth: i64) -> Result<usize, Stop> {
        let held = self.stack.working_depth(self.function);
        if depth as u64 >= held as u64 {
            return Err(FaultKind::Bounds.stop(format!(
                "the working stack holds {held} value(s), so it has none at depth {depth}"
            )));
        }
        Ok(self.stack.sp - SLOT * (depth as usize + 1))
    }

    fn argument(&self, index: i64) -> Result<Value, Stop> {
        let base = self.stack.base;
        let count = self.stack.argument_count(base, self.function);
        if index as u64 >= count as u64 {
            return Err(FaultKind::Bounds
                .stop(format!("there is no argument {index}: {count} were passed")));
        }
        Ok(self.stack.get(match (index as usize).checked_sub(REGISTER_ARGUMENTS) {
            Some(pushed) => self.stack.arguments_start(base, self.function) + SLOT * pushed,
            None => base + self.function.saved_arguments_offset + SLOT * index as usize,
        }))
    }

    /// The function that the operand of `trap` is.
    fn trap(&self) -> Result<Option<usize>, Stop> {
        let word = self.value(0).word;
        if !is_true(word) {
            return Ok(None);
        }
        let number = values::as_closure(self.heap, word)
            .and_then(|closure| self.heap.load_raw(closure.field(0)).as_int());
        let fits = |&number: &usize| {
            let Callee { function, unit, .. } = &self.code.callees[number];
            *unit == 0 && function.captures == 0 && function.arity == 2
        };
        let expected = "a function of the program with two parameters and no captures";
        let function = number.map(|number| number as usize).filter(fits);
        function.map(Some).ok_or_else(|| self.wrong_type(expected, 0))
    }

    fn failure(&self) -> Stop {
        const SHOWN: usize = 2000;
        let message = self.value(0);
        FaultKind::Failed.stop(match self.heap.text(message) {
            Some(text) => String::from_utf8_lossy(&text[..text.len().min(SHOWN)]).into_owned(),
            None => Renderer::literal(self.heap, self.code, message, SHOWN),
        })
    }
}

//! Arithmetic and conversions, with their faults.

use gclab_gc::{Value, Word};

use super::step::Step;
use crate::arithmetic::{float, on_floats, on_integers};
use crate::fault::{FaultKind, Stop};
use crate::isa::Opcode;
use crate::render::float_literal;
use crate::values;

impl Step<'_> {
    pub(super) fn number(&self, position: usize) -> Result<f64, Stop> {
        values::as_number(self.value(position)).ok_or_else(|| self.wrong_type("a number", position))
    }

    pub(super) fn arithmetic(&self, opcode: Opcode) -> Result<Value, Stop> {
        let left = self.value(1).word;
        let right = self.value(2).word;
        let takes_floats = on_floats(opcode, 1.0, 1.0).is_some();
        if takes_floats
            && !(left.is_int() && right.is_int())
            && let Some(result) = on_floats(opcode, self.number(1)?, self.number(2)?)
        {
            return Ok(result);
        }
        let operands = [self.int(1)?, self.int(2)?];
        on_integers(opcode, left, right)
            .map(Value::narrow)
            .ok_or_else(|| integer_fault(opcode, operands))
    }

    /// `iquot`, `irem` and `imod`.
    pub(super) fn divide_whole_numbers(&self, opcode: Opcode) -> Result<Value, Stop> {
        let [left, right] = [self.number(1)?, self.number(2)?];
        if let Some(other) = [left, right].into_iter().find(|number| number.fract() != 0.0) {
            let other = float_literal(other);
            return Err(FaultKind::Type.stop(format!("expected a whole number, found {other}")));
        }
        if right == 0.0 && !(self.value(1).word.is_int() && self.value(2).word.is_int()) {
            let mnemonic = opcode.lenient().definition().mnemonic;
            return Err(FaultKind::DivisionByZero.stop(format!("`{mnemonic}` of {left} and 0")));
        }
        self.arithmetic(opcode.lenient())
    }

    pub(super) fn convert(&self, opcode: Opcode) -> Result<Value, Stop> {
        let value = self.value(1);
        let too_large = |number| {
            FaultKind::Overflow.stop(format!("{number:?} is not within the 61-bit integers"))
        };
        match (opcode, value.word.as_int()) {
            (Opcode::Neg, Some(number)) => Word::checked_int(-number)
                .map(Value::narrow)
                .ok_or_else(|| integer_fault(Opcode::Sub, [0, number])),
            (Opcode::Neg, None) => Ok(float(-self.number(1)?)),
            (Opcode::Float, _) => self.number(1).map(Value::float),
            (Opcode::CodePoint, _) => values::as_character(value.word)
                .map(|character| Value::int(character as i64))
                .ok_or_else(|| self.wrong_type("a character", 1)),
            (Opcode::Int, Some(_)) => Ok(value),
            (Opcode::Int, None) => match values::as_character(value.word) {
                Some(character) => Ok(Value::int(character as i64)),
                None => {
                    let number = self.number(1)?;
                    let word = Word::checked_int(number as i64);
                    word.filter(|_| !number.is_nan())
                        .map(Value::narrow)
                        .ok_or_else(|| too_large(number))
                }
            },
            _ => {
                let code = self.int(1)?;
                let character = u32::try_from(code).ok().and_then(char::from_u32);
                character.map(values::character).map(Value::narrow).ok_or_else(|| {
                    FaultKind::Bounds.stop(format!("no character has the code point {code}"))
                })
            }
        }
    }
}

fn integer_fault(opcode: Opcode, [left, right]: [i64; 2]) -> Stop {
    let operation = format!("`{}` of {left} and {right}", opcode.definition().mnemonic);
    match opcode {
        Opcode::Shl | Opcode::Shr if right < 0 => {
            FaultKind::Bounds.stop(format!("{operation}: a shift cannot be negative"))
        }
        _ if right == 0 => FaultKind::DivisionByZero.stop(operation),
        _ => FaultKind::Overflow.stop(format!("{operation} does not fit in 61 bits")),
    }
}

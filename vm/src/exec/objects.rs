//! Making objects, and reaching a record's fields.

use gclab_gc::{Header, Kind, Ref, Value, Word};

use super::calls::loaded_constants;
use super::step::Step;
use crate::boxes;
use crate::digest::Digest;
use crate::fault::{FaultKind, Stop, checked_header};
use crate::isa::Opcode;
use crate::likeness::Part;
use crate::lists::{self, Links, NoList};
use crate::machine::AnyHeap;
use crate::unit::Operand;
use crate::values;

impl Step<'_> {
    /// An operand as it is stored in the heap, boxed if need be.
    pub(super) fn boxed(&mut self, position: usize) -> Result<Word, Stop> {
        let value = self.value(position);
        Ok(boxes::word_for(self.heap, value, self.site)?)
    }

    /// The value in a field, still in its box if it will only be stored again.
    pub(super) fn load(&mut self, owner: Ref, index: usize) -> Value {
        if self.code.keeps_box[self.pc] {
            boxes::unopened(self.heap.load(owner, index))
        } else {
            self.heap.read(owner, index)
        }
    }

    /// `listlen`, `member` and `assoc`.
    pub(super) fn walk(&mut self, opcode: Opcode) -> Result<Word, Stop> {
        let Operand::Field(tag, rest) = self.operands[2] else {
            unreachable!("the assembler puts a field after the list")
        };
        let links = Links { shape: self.code.shape(tag), rest: rest.into() };
        let wanted = if opcode == Opcode::ListLen { Value::NIL } else { self.value(3) };
        let list = self.value(1).word;
        match lists::walk(self.heap, opcode, list, links, wanted) {
            Ok(result) => Ok(result),
            Err(NoList) => {
                let name = self.code.record(tag).name.shown();
                let items = if opcode == Opcode::Assoc {
                    format!(" of `{name}` records")
                } else {
                    String::new()
                };
                Err(FaultKind::Type.stop(format!("expected a list{items}")))
            }
        }
    }

    pub(super) fn store_operand(
        &mut self,
        owner: Ref,
        index: usize,
        position: usize,
    ) -> Result<(), Stop> {
        let word = self.boxed(position)?;
        self.heap.store(owner, index, word, self.site);
        Ok(())
    }

    /// `record`, `pack` and `closure`.
    pub(super) fn construct(&mut self, opcode: Opcode) -> Result<Value, Stop> {
        let mut fields = Vec::with_capacity(self.operands.len());
        if opcode == Opcode::Closure {
            fields.push(Word::int(self.operands[1].index() as i64));
            if self.function.unit != 0 {
                fields.push(Word::object(loaded_constants(self.stack, self.heap)));
            }
        }
        for position in if opcode == Opcode::Pack { 1 } else { 2 }..self.operands.len() {
            fields.push(self.boxed(position)?);
        }
        let header = match opcode {
            Opcode::Record => self.code.shape(self.operands[1].index() as u16),
            Opcode::Pack => Header::new(Kind::Array, fields.len()),
            _ => Header::new(Kind::Closure, fields.len()),
        };
        Ok(Value::object(self.heap.allocate_fields(header.at(self.site), &fields)?))
    }

    pub(super) fn array(&mut self) -> Result<Value, Stop> {
        let header = checked_header(Kind::Array, self.int(1)?, self.site)?;
        let element = self.boxed(2)?;
        Ok(Value::object(self.heap.allocate_filled(header, element)?))
    }

    pub(super) fn buffer(&mut self) -> Result<Value, Stop> {
        let header = checked_header(Kind::Buffer, self.int(1)?, self.site)?;
        Ok(Value::object(self.heap.allocate_filled(header, Word(0))?))
    }

    pub(super) fn set_capture(&mut self) -> Result<(), Stop> {
        let closure = values::as_closure(self.heap, self.value(0).word)
            .ok_or_else(|| self.wrong_type("a closure", 0))?;
        let callee = self.code.callee_of(self.heap, closure);
        let index = self.int(1)?;
        if index as u64 >= callee.function.captures as u64 {
            return Err(FaultKind::Bounds
                .stop(format!("`{}` has no capture {index}", callee.function.name.shown())));
        }
        self.store_operand(closure, callee.first_capture() + index as usize, 2)
    }

    /// The record at `position`, and the index of the field that the next operand names.
    pub(super) fn field(&self, position: usize) -> Result<(Ref, usize), Stop> {
        let Operand::Field(tag, field) = self.operands[position + 1] else {
            unreachable!("the assembler puts a field after the record")
        };
        let word = self.value(position).word;
        if let Some(record) = values::as_record(self.heap, word, self.code.shape(tag)) {
            return Ok((record, usize::from(field)));
        }
        Err(self.unexpected(position, Operand::Record(tag)))
    }

    /// The fault for an operand that is not of a built-in type or a record type.
    pub(super) fn unexpected(&self, position: usize, wanted: Operand) -> Stop {
        let expected = match wanted {
            Operand::Type(built_in) => built_in.with_article().to_owned(),
            record => {
                format!("a `{}` record", self.code.record(record.index() as u16).name.shown())
            }
        };
        match self.value(position).word.as_object().map(|object| self.heap.header(object)) {
            Some(header) if header.is(Kind::Record) => {
                let found = self.code.type_name(header);
                FaultKind::Type.stop(format!("expected {expected}, found a `{found}` record"))
            }
            _ => self.wrong_type(&expected, position),
        }
    }

    pub(super) fn part(&self, position: usize) -> Part {
        Part::new(self.code, self.operands[position])
    }

    pub(super) fn digest(&mut self) -> Word {
        let parts = [2, 3, 4].map(|position| self.part(position));
        let value = self.value(1);
        let instructions = self.code.instructions.len();
        let hash_atom =
            &mut |heap: &mut AnyHeap, atom| self.identities.hash(heap, atom, instructions);
        Digest { heap: self.heap, parts, hash_atom }.of(value)
    }
}

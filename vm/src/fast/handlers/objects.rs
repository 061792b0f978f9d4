//! Allocation, and loads and stores in the heap. The object is in the register `b`.

use gclab_gc::{Addr, Collector, Header, Kind, Ref, Sequence, Word};

use crate::arithmetic::float;
use crate::boxes;
use crate::fast::op::{Either, Op, Register};
use crate::fast::state::{Flow, State, Window};
use crate::fast::table::Handler;
use crate::isa::INSTRUCTIONS;
use crate::likeness::{Part, are_alike};
use crate::lists::{self, Links};
use crate::unit::Operand;
use crate::values;

/// A longer array is worth the general executor's time.
const SHORT_ARRAY: u64 = 1 << 12;

impl<C: Collector> State<'_, '_, C> {
    /// An object with the header `k` and the registers `b` and `c` as its fields.
    #[inline(always)]
    pub(in crate::fast) fn new_pair(&mut self, op: &Op) -> Option<Flow> {
        self.new_object(op, [self.word(op.b), self.word(op.c)])
    }

    /// An object with the header `k` and the inputs as its fields.
    #[inline(always)]
    pub(in crate::fast) fn new_small<const FIELDS: usize>(&mut self, op: &Op) -> Option<Flow> {
        let mut fields = [Word::NIL; FIELDS];
        for (field, input) in fields.iter_mut().zip(op.inputs) {
            *field = self.input_word(input);
        }
        self.new_object(op, fields)
    }

    /// As `new_pair`, in the library, where `k` lacks the site.
    #[inline(always)]
    pub(in crate::fast) fn library_pair(&mut self, op: &Op) -> Option<Flow> {
        self.new_pair(&Op { k: Header(op.k).at(self.callers_site()).0, ..*op })
    }

    /// The same for `new_small`.
    #[inline(always)]
    pub(in crate::fast) fn library_small<const FIELDS: usize>(&mut self, op: &Op) -> Option<Flow> {
        self.new_small::<FIELDS>(&Op { k: Header(op.k).at(self.callers_site()).0, ..*op })
    }

    /// An object with the shape `k`, whose fields are the instruction's operands from `x` on.
    #[inline(always)]
    pub(in crate::fast) fn new_many(&mut self, op: &Op) -> Option<Flow> {
        let operands = &self.shared.code.instructions[self.pc()].operands[op.x as usize..];
        gather(self.window, operands, self.shared.fields)?;
        let header = Header(op.k).at(self.site());
        let object = self.shared.heap.allocate_fields(header, self.shared.fields).ok()?;
        self.give_word(op.a, Word::object(object))
    }

    /// The list is in `b`, `k` is its shape and `x` its link. `c` is the opcode, and the input what is wanted.
    #[inline(always)]
    pub(in crate::fast) fn walk(&mut self, op: &Op) -> Option<Flow> {
        let links = Links { shape: Header(op.k), rest: op.x as usize };
        let opcode = INSTRUCTIONS[usize::from(op.c.0)].opcode;
        let list = self.word(op.b);
        let wanted = self.input(op.inputs[0]);
        let result = lists::walk(self.shared.heap, opcode, list, links, wanted);
        self.give_word(op.a, result.ok()?)
    }

    /// On two inputs. `k` is one type's shape. The other is read from the instruction.
    #[inline(always)]
    pub(in crate::fast) fn alike(&mut self, op: &Op) -> Option<Flow> {
        let code = self.shared.code;
        let other = code.instructions[self.pc()].operands[4];
        let parts = [Part::whole(Header(op.k)), Part::new(code, other)];
        let left = self.input(op.inputs[0]);
        let right = self.input(op.inputs[1]);
        let result = are_alike(self.shared.heap, left, right, parts);
        self.give_word(op.a, values::boolean(result))
    }

    #[inline(always)]
    fn new_object<const FIELDS: usize>(&mut self, op: &Op, fields: [Word; FIELDS]) -> Option<Flow> {
        if Word(fields.iter().fold(0, |bits, field| bits | field.0)).is_wide() {
            return None;
        }
        let object = self.shared.heap.allocate_fields(Header(op.k), &fields).ok()?;
        self.give_word(op.a, Word::object(object))
    }

    #[inline(always)]
    pub(in crate::fast) fn new_array(&mut self, op: &Op) -> Option<Flow> {
        let length = self.input_word(op.inputs[0]).as_int()? as u64;
        let element = self.input_word(op.inputs[1]);
        if length > SHORT_ARRAY || element.is_wide() {
            return None;
        }
        let header = Header::new(Kind::Array, length as usize).at(self.site());
        let array = self.shared.heap.allocate_filled(header, element).ok()?;
        self.give_word(op.a, Word::object(array))
    }

    /// The register `b`, if it is a record of the shape `k`. The common handlers leave a numbered one to others.
    #[inline(always)]
    fn record<const MAY_BE_NUMBERED: bool>(&self, op: &Op) -> Option<Ref> {
        if MAY_BE_NUMBERED {
            return values::as_record(self.heap(), self.word(op.b), Header(op.k));
        }
        let object = self.word(op.b).as_object()?;
        if !self.heap().header(object).has_plain_shape(Header(op.k)) {
            return None;
        }
        Some(object)
    }

    /// `x` is the field.
    #[inline(always)]
    pub(in crate::fast) fn get_field<const MAY_BE_NUMBERED: bool>(
        &mut self,
        op: &Op,
    ) -> Option<Flow> {
        let Some(record) = self.record::<MAY_BE_NUMBERED>(op) else {
            std::hint::cold_path();
            return (!MAY_BE_NUMBERED).then_some(Flow::Rare(Handler::GetNumberedField));
        };
        self.give_field(op, record, op.x as usize)
    }

    #[inline(always)]
    pub(in crate::fast) fn set_field<const MAY_BE_NUMBERED: bool>(
        &mut self,
        op: &Op,
    ) -> Option<Flow> {
        let Some(record) = self.record::<MAY_BE_NUMBERED>(op) else {
            std::hint::cold_path();
            return (!MAY_BE_NUMBERED).then_some(Flow::Rare(Handler::SetNumberedField));
        };
        self.store_input(record, op.x as usize, op.inputs[0])
    }

    #[inline(always)]
    fn store_input(&mut self, owner: Ref, index: usize, input: Either) -> Option<Flow> {
        let mut word = self.input_word(input);
        if word.is_wide() {
            std::hint::cold_path();
            let value = self.input(input);
            let site = self.site();
            word = boxes::word_for(self.shared.heap, value, site).ok()?;
        }
        self.shared.heap.store(owner, index, word, self.site());
        self.next()
    }

    /// The register `b`. If `x` is not 0, it must be an array.
    #[inline(always)]
    fn sequence(&self, op: &Op) -> Option<Sequence> {
        self.heap()
            .sequence(self.value(op.b))
            .filter(|found| op.x == 0 || found.kind == Kind::Array)
    }

    /// The register `b`, if it is a whole array with an element `index`.
    #[inline(always)]
    fn element(&self, op: &Op, index: i64) -> Option<Ref> {
        let array = self.word(op.b).as_object()?;
        self.heap().header(array).has_element(index).then_some(array)
    }

    #[inline(always)]
    pub(in crate::fast) fn length(&mut self, op: &Op) -> Option<Flow> {
        self.give_word(op.a, Word::int(self.sequence(op)?.length() as i64))
    }

    /// The index is in the register `c`.
    #[inline(always)]
    pub(in crate::fast) fn get(&mut self, op: &Op) -> Option<Flow> {
        self.get_at(op, self.word(op.c).as_int()?)
    }

    /// The index is `k`.
    #[inline(always)]
    pub(in crate::fast) fn get_immediate(&mut self, op: &Op) -> Option<Flow> {
        self.get_at(op, op.k as i64)
    }

    #[inline(always)]
    fn get_at(&mut self, op: &Op, index: i64) -> Option<Flow> {
        let Some(whole) = self.word(op.b).as_object() else {
            return Some(Flow::Rare(Handler::GetFromSlice));
        };
        let header = self.heap().header(whole);
        if header.has_element(index) {
            return self.give_field(op, whole, index as usize);
        }
        if op.x != 0 || !header.has_byte(index) {
            return Some(Flow::Rare(Handler::GetFromSlice));
        }
        self.give_word(op.a, Word::int(self.heap().byte(whole, index as usize).into()))
    }

    /// From any sequence, such as a slice or a numbered array. The index is the second input.
    #[inline(always)]
    pub(in crate::fast) fn get_from_slice(&mut self, op: &Op) -> Option<Flow> {
        let sequence = self.sequence(op)?;
        let item = sequence.position(self.input_word(op.inputs[1]).as_int()?)?;
        if sequence.kind == Kind::Array {
            return self.give_field(op, sequence.parent, item);
        }
        self.give_word(op.a, Word::int(self.heap().byte(sequence.parent, item).into()))
    }

    /// The inputs are the index and the item.
    #[inline(always)]
    pub(in crate::fast) fn set(&mut self, op: &Op) -> Option<Flow> {
        let index = self.input_word(op.inputs[0]).as_int()?;
        let (array, item) = match self.element(op, index) {
            Some(array) => (array, index as usize),
            None => {
                let sequence = self.sequence(op).filter(|found| found.kind != Kind::String)?;
                let item = sequence.position(index)?;
                if sequence.kind == Kind::Buffer {
                    let byte: u8 = self.input_word(op.inputs[1]).as_int()?.try_into().ok()?;
                    self.shared.heap.set_byte(sequence.parent, item, byte);
                    return self.next();
                }
                (sequence.parent, item)
            }
        };
        self.store_input(array, item, op.inputs[1])
    }

    #[inline(always)]
    fn raw_float(&self, op: &Op) -> Option<Addr> {
        self.sequence(op)?.raw_float(self.input_word(op.inputs[0]).as_int()?)
    }

    #[inline(always)]
    pub(in crate::fast) fn get_float(&mut self, op: &Op) -> Option<Flow> {
        self.give(op.a, float(f64::from_bits(self.heap().load_raw(self.raw_float(op)?).0)))
    }

    #[inline(always)]
    pub(in crate::fast) fn set_float(&mut self, op: &Op) -> Option<Flow> {
        let number = values::as_number(self.input(op.inputs[1]))?;
        self.shared.heap.store_raw(self.raw_float(op)?, Word(number.to_bits()));
        self.next()
    }

    /// The inputs are the start and the end.
    #[inline(always)]
    pub(in crate::fast) fn slice(&mut self, op: &Op) -> Option<Flow> {
        let whole = self.sequence(op).filter(|whole| whole.kind != Kind::Buffer)?;
        let start = self.input_word(op.inputs[0]);
        let end = self.input_word(op.inputs[1]);
        let slice = self
            .shared
            .heap
            .slice(whole.part(start.as_int()?, end.as_int()?)?, self.site())
            .ok()?;
        self.give(op.a, slice)
    }
}

/// Puts the words of some operands in `fields`, unless one needs a box.
#[inline(never)]
fn gather(window: &Window, operands: &[Operand], fields: &mut Vec<Word>) -> Option<()> {
    fields.clear();
    for &operand in operands {
        let word = match operand {
            Operand::Register(number) => Word(window[Register::new(number.into()).slot()].get()),
            Operand::Immediate(word) => word,
            function => Word::int(function.index() as i64),
        };
        if word.is_wide() {
            return None;
        }
        fields.push(word);
    }
    Some(())
}

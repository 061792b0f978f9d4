//! Arithmetic, comparisons and branches. A branch's target is `x`.

use std::cmp::Ordering;

use gclab_gc::{Collector, Header, Value, Word};

use crate::arithmetic::{on_floats, on_integers};
use crate::fast::op::Op;
use crate::fast::state::{Flow, State};
use crate::fast::table::Handler;
use crate::isa::{INSTRUCTIONS, Opcode};
use crate::values::{self, Type, boolean, is_true};

/// A const parameter cannot be an enum, so handlers take an opcode as its number.
#[inline(always)]
const fn opcode(number: u8) -> Opcode {
    INSTRUCTIONS[number as usize].opcode
}

#[inline(always)]
fn are_ints(left: Word, right: Word) -> bool {
    Word(left.0 | right.0).is_int()
}

/// Gives up on quotients and remainders. They need a call, for which a link would save registers on every path. So
/// the same handlers serve `iquot` and its kin, which differ only on floats.
#[inline(always)]
fn inline_on_floats<const OPCODE: u8>(left: f64, right: f64) -> Option<Value> {
    match const { opcode(OPCODE) } {
        Opcode::Quot | Opcode::Mod | Opcode::Rem => None,
        other => on_floats(other, left, right),
    }
}

impl<C: Collector> State<'_, '_, C> {
    /// On the registers `b` and `c`.
    #[inline(always)]
    pub(in crate::fast) fn compute<const OPCODE: u8>(&mut self, op: &Op) -> Option<Flow> {
        let left = self.word(op.b);
        let right = self.word(op.c);
        if are_ints(left, right) {
            return self.give_word(op.a, on_integers(const { opcode(OPCODE) }, left, right)?);
        }
        std::hint::cold_path();
        let left = values::as_number(self.value(op.b))?;
        let right = values::as_number(self.value(op.c))?;
        self.give(op.a, inline_on_floats::<OPCODE>(left, right)?)
    }

    /// On the register `b` and the integer `k`.
    #[inline(always)]
    pub(in crate::fast) fn compute_immediate<const OPCODE: u8>(&mut self, op: &Op) -> Option<Flow> {
        let left = self.word(op.b);
        if !left.is_int() {
            std::hint::cold_path();
            let left = self.value(op.b).as_float()?;
            let right = Word(op.k).as_int()? as f64;
            return self.give(op.a, inline_on_floats::<OPCODE>(left, right)?);
        }
        self.give_word(op.a, on_integers(const { opcode(OPCODE) }, left, Word(op.k & !7))?)
    }

    /// The instruction `x`, on two inputs.
    #[inline(always)]
    pub(in crate::fast) fn compute_any(&mut self, op: &Op) -> Option<Flow> {
        let left = self.input(op.inputs[0]);
        let right = self.input(op.inputs[1]);
        self.give(op.a, compute_any(self.heap(), opcode(op.x as u8), left, right)?)
    }

    #[inline(always)]
    pub(in crate::fast) fn character(&mut self, op: &Op) -> Option<Flow> {
        self.give_word(
            op.a,
            values::character(char::from_u32(self.word(op.b).as_int()?.try_into().ok()?)?),
        )
    }

    #[inline(always)]
    pub(in crate::fast) fn code_point(&mut self, op: &Op) -> Option<Flow> {
        self.give_word(op.a, Word::int(values::as_character(self.word(op.b))? as i64))
    }

    /// `k` is the type's number.
    #[inline(always)]
    pub(in crate::fast) fn expect(&mut self, op: &Op) -> Option<Flow> {
        if Type::of(self.heap(), self.word(op.b)) as u64 == op.k { self.next() } else { None }
    }

    #[inline(always)]
    pub(in crate::fast) fn not(&mut self, op: &Op) -> Option<Flow> {
        self.give_word(op.a, boolean(!is_true(self.word(op.b))))
    }

    #[inline(always)]
    pub(in crate::fast) fn hash(&mut self, op: &Op) -> Option<Flow> {
        self.give_word(op.a, values::hash(self.heap(), self.value(op.b))?)
    }

    #[inline(always)]
    pub(in crate::fast) fn goto(&mut self, op: &Op) -> Option<Flow> {
        self.jump(op.x)
    }

    #[inline(always)]
    pub(in crate::fast) fn branch_truth<const WANTED: bool>(&mut self, op: &Op) -> Option<Flow> {
        self.branch(is_true(self.word(op.b)) == WANTED, op.x)
    }

    #[inline(always)]
    pub(in crate::fast) fn branch_equal<const WANTED: bool>(&mut self, op: &Op) -> Option<Flow> {
        match values::plainly_equal(self.heap(), self.value(op.b), self.value(op.c)) {
            Some(equal) => self.branch(equal == WANTED, op.x),
            None if WANTED => Some(Flow::Rare(Handler::IfEqualContents)),
            None => Some(Flow::Rare(Handler::IfUnequalContents)),
        }
    }

    #[inline(always)]
    pub(in crate::fast) fn branch_contents<const WANTED: bool>(&mut self, op: &Op) -> Option<Flow> {
        let equal = values::equal(self.heap(), self.value(op.b), self.value(op.c));
        self.branch(equal == WANTED, op.x)
    }

    #[inline(always)]
    pub(in crate::fast) fn branch_equal_immediate<const WANTED: bool>(
        &mut self,
        op: &Op,
    ) -> Option<Flow> {
        self.branch((self.word(op.b).0 == op.k) == WANTED, op.x)
    }

    /// If `k` is not 0, it takes only numbers.
    #[inline(always)]
    pub(in crate::fast) fn branch_order<const OPCODE: u8>(&mut self, op: &Op) -> Option<Flow> {
        let left = self.word(op.b);
        let right = self.word(op.c);
        if are_ints(left, right) {
            return self.branch_on::<OPCODE>(Some((left.0 as i64).cmp(&(right.0 as i64))), op);
        }
        std::hint::cold_path();
        if left != Word::FLOAT && !left.is_int() && op.k != 0 {
            return None;
        }
        self.branch_on::<OPCODE>(values::compare_scalars(self.value(op.b), self.value(op.c))?, op)
    }

    /// `k` is an integer or a character. Two of either are in the order of their words.
    #[inline(always)]
    pub(in crate::fast) fn branch_order_immediate<const OPCODE: u8>(
        &mut self,
        op: &Op,
    ) -> Option<Flow> {
        let left = self.word(op.b);
        if !values::are_alike(left, Word(op.k)) {
            std::hint::cold_path();
            return self.branch_on::<OPCODE>(
                values::compare_scalars(self.value(op.b), Value::narrow(Word(op.k)))?,
                op,
            );
        }
        self.branch_on::<OPCODE>(Some((left.0 as i64).cmp(&(op.k as i64))), op)
    }

    #[inline(always)]
    fn branch_on<const OPCODE: u8>(&mut self, order: Option<Ordering>, op: &Op) -> Option<Flow> {
        self.branch(values::satisfies(const { opcode(OPCODE) }, order), op.x)
    }

    /// `k` is the record's shape.
    #[inline(always)]
    pub(in crate::fast) fn branch_record<const WANTED: bool>(&mut self, op: &Op) -> Option<Flow> {
        let Some(object) = self.word(op.b).as_object() else { return self.branch(!WANTED, op.x) };
        let header = self.heap().header(object);
        if header.has_plain_shape(Header(op.k)) {
            return self.branch(WANTED, op.x);
        }
        if header.is_numbered() {
            std::hint::cold_path();
            let rare =
                if WANTED { Handler::IfNumberedRecord } else { Handler::IfNotNumberedRecord };
            return Some(Flow::Rare(rare));
        }
        self.branch(!WANTED, op.x)
    }

    #[inline(always)]
    pub(in crate::fast) fn branch_numbered_record<const WANTED: bool>(
        &mut self,
        op: &Op,
    ) -> Option<Flow> {
        let is = values::as_record(self.heap(), self.word(op.b), Header(op.k)).is_some();
        self.branch(is == WANTED, op.x)
    }

    /// `k` is the type's number.
    #[inline(always)]
    pub(in crate::fast) fn branch_type<const WANTED: bool>(&mut self, op: &Op) -> Option<Flow> {
        let is = Type::of(self.heap(), self.word(op.b)) as u64 == op.k;
        self.branch(is == WANTED, op.x)
    }
}

/// The rarer operations share this one copy, whatever the collector.
#[inline(never)]
fn compute_any(
    heap: &gclab_gc::Heap<impl Collector>,
    opcode: Opcode,
    left: Value,
    right: Value,
) -> Option<Value> {
    let word = match opcode {
        Opcode::Eq | Opcode::Ne => {
            boolean(values::equal(heap, left, right) == (opcode == Opcode::Eq))
        }
        Opcode::Lt | Opcode::Le | Opcode::Gt | Opcode::Ge => {
            boolean(values::satisfies(opcode, values::compare(heap, left, right)?))
        }
        Opcode::Neg if left.word.is_int() => on_integers(Opcode::Sub, Word::int(0), left.word)?,
        Opcode::Neg => return Some(crate::arithmetic::float(-left.as_float()?)),
        Opcode::Float => return values::as_number(left).map(Value::float),
        Opcode::Int => Word::int(values::as_character(left.word)? as i64),
        _ if are_ints(left.word, right.word) => {
            on_integers(opcode.lenient(), left.word, right.word)?
        }
        _ => return on_floats(opcode, values::as_number(left)?, values::as_number(right)?),
    };
    Some(Value::narrow(word))
}

//! What the machine's values mean: immediates, types, equality, order and hashing.

use std::cmp::Ordering;

use gclab_gc::{Collector, Header, Heap, Kind, Ref, Sequence, Value, Word};
use xxhash_rust::xxh3::xxh3_64;

use crate::isa::Opcode;

/// An immediate's code is a class in its low two bits, and data above them.
const CLASS_BITS: u32 = 2;
const SPECIAL: u64 = 0;
const CHARACTER: u64 = 1;
const NATIVE: u64 = 2;

#[inline]
const fn immediate(class: u64, data: u64) -> Word {
    Word::immediate(data << CLASS_BITS | class)
}

#[inline]
fn data(word: Word, class: u64) -> Option<u64> {
    let code = word.as_immediate()?;
    (code % (1 << CLASS_BITS) == class).then_some(code >> CLASS_BITS)
}

/// Differs from nil in one bit, so that one comparison finds both.
pub(crate) const FALSE: Word = immediate(SPECIAL, 1);
pub(crate) const TRUE: Word = immediate(SPECIAL, 2);

#[inline]
pub(crate) const fn boolean(truth: bool) -> Word {
    if truth { TRUE } else { FALSE }
}

#[inline]
pub(crate) const fn is_true(word: Word) -> bool {
    word.0 | (FALSE.0 ^ Word::NIL.0) != FALSE.0
}

#[inline]
pub(crate) const fn character(character: char) -> Word {
    immediate(CHARACTER, character as u64)
}

#[inline]
pub(crate) fn as_character(word: Word) -> Option<char> {
    char::from_u32(data(word, CHARACTER)? as u32)
}

pub(crate) const fn native(index: usize) -> Word {
    immediate(NATIVE, index as u64)
}

#[inline]
pub(crate) fn as_native(word: Word) -> Option<usize> {
    Some(data(word, NATIVE)? as usize)
}

/// Whether a word is of the same type as an integer or a character.
#[inline(always)]
pub(crate) fn are_alike(word: Word, model: Word) -> bool {
    if model.is_int() { word.is_int() } else { data(word, CHARACTER).is_some() }
}

/// A number as a float.
#[inline]
pub(crate) fn as_number(value: Value) -> Option<f64> {
    value.as_float().or_else(|| Some(value.word.as_int()? as f64))
}

/// The object that a word refers to, if it is a record of this shape.
#[inline(always)]
pub(crate) fn as_record(
    heap: &Heap<impl Collector + ?Sized>,
    word: Word,
    shape: Header,
) -> Option<Ref> {
    // `filter` would leave a flag to set and test in the hottest handlers.
    let object = word.as_object()?;
    if !heap.header(object).has_shape(shape) {
        return None;
    }
    Some(object)
}

/// The object that a word refers to, if it is a closure.
#[inline(always)]
pub(crate) fn as_closure(heap: &Heap<impl Collector + ?Sized>, word: Word) -> Option<Ref> {
    word.as_object().filter(|&object| heap.header(object).is(Kind::Closure))
}

/// The types that a program can tell apart. A slice has the type of its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Nil,
    Bool,
    Char,
    Int,
    Float,
    Text,
    Array,
    Buffer,
    Record,
    Function,
}

impl Type {
    pub(crate) const ALL: [Type; 10] = {
        use Type::*;
        [Nil, Bool, Char, Int, Float, Text, Array, Buffer, Record, Function]
    };

    #[inline]
    pub(crate) fn of(heap: &Heap<impl Collector + ?Sized>, word: Word) -> Type {
        if let Some(object) = word.target() {
            return match heap.header(object).kind() {
                Kind::String => Type::Text,
                Kind::Array => Type::Array,
                Kind::Buffer => Type::Buffer,
                Kind::Closure => Type::Function,
                Kind::Record | Kind::SliceBox | Kind::FloatBox => Type::Record,
            };
        }
        match word {
            _ if word.is_int() => Type::Int,
            Word::FLOAT => Type::Float,
            Word::NIL => Type::Nil,
            TRUE | FALSE => Type::Bool,
            _ if data(word, CHARACTER).is_some() => Type::Char,
            _ => Type::Function,
        }
    }

    pub(crate) fn named(name: &str) -> Option<Type> {
        Type::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(name))
    }

    /// Its name in source.
    pub(crate) fn name(self) -> &'static str {
        ["nil", "bool", "char", "int", "float", "text", "array", "buffer", "record", "function"]
            [self as usize]
    }

    /// Its name in messages.
    pub(crate) fn with_article(self) -> &'static str {
        match self {
            Type::Nil | Type::Text => self.name(),
            Type::Bool => "a boolean",
            Type::Char => "a character",
            Type::Int => "an integer",
            Type::Float => "a float",
            Type::Array => "an array",
            Type::Buffer => "a buffer",
            Type::Record => "a record",
            Type::Function => "a function",
        }
    }
}

#[inline(always)]
pub(crate) fn equal(heap: &Heap<impl Collector + ?Sized>, left: Value, right: Value) -> bool {
    plainly_equal(heap, left, right).unwrap_or_else(|| equal_sequences(heap, left, right))
}

/// The same, unless that depends on the contents of text or on the ranges of slices.
#[inline(always)]
pub(crate) fn plainly_equal(
    heap: &Heap<impl Collector + ?Sized>,
    left: Value,
    right: Value,
) -> Option<bool> {
    if left.word == right.word && (!left.word.is_wide() || left.extra == right.extra) {
        return Some(true);
    }
    let (Some(_), Some(object)) = (left.word.target(), right.word.target()) else {
        return Some(false);
    };
    // Two whole objects are equal only as text. The right one is often a constant, and so in the cache.
    if Word(left.word.0 | right.word.0).is_wide() || heap.header(object).is(Kind::String) {
        return None;
    }
    Some(false)
}

#[inline(never)]
fn equal_sequences(heap: &Heap<impl Collector + ?Sized>, left: Value, right: Value) -> bool {
    let (Some(left), Some(right)) = (heap.sequence(left), heap.sequence(right)) else {
        return false;
    };
    let bytes = |text: Sequence| heap.bytes(text.parent, text.span);
    if left.kind == Kind::String && right.kind == Kind::String {
        left.length() == right.length() && compare_bytes(heap, bytes(left), bytes(right)).is_eq()
    } else {
        left == right
    }
}

/// The order of two runs of bytes. Those before the first difference count as bulk work.
#[inline]
pub(crate) fn compare_bytes(
    heap: &Heap<impl Collector + ?Sized>,
    left: &[u8],
    right: &[u8],
) -> Ordering {
    /// Whole chunks are compared at the speed of `memcmp`, and only the one that differs byte by byte.
    const CHUNK: usize = 256;
    let mut same = 0;
    for (left, right) in left.chunks(CHUNK).zip(right.chunks(CHUNK)) {
        if left != right {
            same += left.iter().zip(right).take_while(|(left, right)| left == right).count();
            break;
        }
        same += left.len();
    }
    heap.count_bulk(same);
    left.get(same).cmp(&right.get(same))
}

/// The order of two values: `None` if they have no order, and `Some(None)` if one is a NaN.
pub(crate) fn compare(
    heap: &Heap<impl Collector + ?Sized>,
    left: Value,
    right: Value,
) -> Option<Option<Ordering>> {
    compare_scalars(left, right)
        .or_else(|| Some(Some(compare_bytes(heap, heap.text(left)?, heap.text(right)?))))
}

/// As [`compare`], for two numbers or two characters.
#[inline(always)]
pub(crate) fn compare_scalars(left: Value, right: Value) -> Option<Option<Ordering>> {
    match (left.word.as_int(), right.word.as_int()) {
        (Some(left), Some(right)) => return Some(Some(left.cmp(&right))),
        (Some(left), None) => return Some(compare_mixed(left, right.as_float()?)),
        (None, Some(right)) => {
            return Some(compare_mixed(right, left.as_float()?).map(Ordering::reverse));
        }
        (None, None) => {}
    }
    if let Some(left) = left.as_float() {
        return Some(left.partial_cmp(&right.as_float()?));
    }
    Some(Some(as_character(left.word)?.cmp(&as_character(right.word)?)))
}

/// Whether an order makes `lt`, `le`, `gt`, `ge` or one of their branches true.
#[inline(always)]
pub(crate) fn satisfies(opcode: Opcode, order: Option<Ordering>) -> bool {
    if opcode == Opcode::Bdiff {
        return order != Some(Ordering::Equal);
    }
    order.is_some_and(match opcode {
        Opcode::Bsame => Ordering::is_eq,
        Opcode::Lt | Opcode::Blt => Ordering::is_lt,
        Opcode::Le | Opcode::Ble => Ordering::is_le,
        Opcode::Gt | Opcode::Bgt => Ordering::is_gt,
        _ => Ordering::is_ge,
    })
}

/// Exact, even where the integer has more bits than a float holds.
#[inline(always)]
fn compare_mixed(int: i64, float: f64) -> Option<Ordering> {
    Some((int as f64).partial_cmp(&float)?.then(int.cmp(&(float as i64))))
}

/// XXH3 of an immutable value's content, which is the same on every machine.
#[inline(never)]
pub(crate) fn hash(heap: &Heap<impl Collector + ?Sized>, value: Value) -> Option<Word> {
    let hash = match value.word {
        word if word.target().is_some() => hash_bytes(heap, heap.text(value)?),
        word if as_native(word).is_some() => return None,
        Word::FLOAT => xxh3_64(&value.extra.to_le_bytes()),
        word => xxh3_64(&word.0.to_le_bytes()),
    };
    Some(Word::int(hash as i64 & Word::MAX_INT))
}

#[inline]
pub(crate) fn hash_bytes(heap: &Heap<impl Collector + ?Sized>, bytes: &[u8]) -> u64 {
    heap.count_bulk(bytes.len());
    xxh3_64(bytes)
}

//! The two-word value that fills a register or a stack slot.

use std::ops::Range;

use crate::{Ref, Word};

/// A range of bytes or elements in a parent: the range of a slice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The offset of the first item from the parent's start.
    pub start: u32,
    /// How many items there are.
    pub len: u32,
}

impl Span {
    /// The items `start..end`, which must lie below 2^32, as they do in any object.
    #[inline]
    pub const fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, len: (end - start) as u32 }
    }

    /// The offset just past the last item.
    #[inline]
    pub const fn end(self) -> usize {
        self.start as usize + self.len as usize
    }

    /// The same items, for indexing.
    #[inline]
    pub const fn range(self) -> Range<usize> {
        self.start as usize..self.end()
    }

    /// The part of this span that `inner` picks, counting from this span's start.
    #[inline]
    pub const fn narrow(self, inner: Span) -> Span {
        Span { start: self.start + inner.start, len: inner.len }
    }

    /// The span packed in one word.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        (self.len as u64) << 32 | self.start as u64
    }

    /// The inverse of [`Span::to_bits`].
    #[inline]
    pub const fn from_bits(bits: u64) -> Span {
        Span { start: bits as u32, len: (bits >> 32) as u32 }
    }
}

/// A tagged word and a second word for a slice's range or a float's bits.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    /// What the value is. For a slice it refers to the parent's start, never to its interior.
    pub word: Word,
    /// Meaningful only when `word` is wide.
    pub extra: u64,
}

impl Value {
    /// The absence of a value.
    pub const NIL: Value = Value::narrow(Word::NIL);

    /// A value that needs no second word.
    #[inline]
    pub const fn narrow(word: Word) -> Value {
        Value { word, extra: 0 }
    }

    /// An integer, cut to 61 bits.
    #[inline]
    pub const fn int(number: i64) -> Value {
        Value::narrow(Word::int(number))
    }

    /// A reference to a whole object.
    #[inline]
    pub const fn object(object: Ref) -> Value {
        Value::narrow(Word::object(object))
    }

    /// A float.
    #[inline]
    pub const fn float(number: f64) -> Value {
        Value { word: Word::FLOAT, extra: number.to_bits() }
    }

    /// A slice of a string or an array.
    #[inline]
    pub const fn slice(parent: Ref, span: Span) -> Value {
        Value { word: Word::slice(parent), extra: span.to_bits() }
    }

    /// The float, if this is one.
    #[inline]
    pub fn as_float(self) -> Option<f64> {
        (self.word == Word::FLOAT).then_some(f64::from_bits(self.extra))
    }

    /// The parent and range, if this is a slice.
    #[inline]
    pub fn as_slice(self) -> Option<(Ref, Span)> {
        Some((self.word.as_slice()?, Span::from_bits(self.extra)))
    }
}

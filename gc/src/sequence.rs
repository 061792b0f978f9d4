//! One view of everything that is indexed: strings, arrays, buffers and slices.

use crate::{Addr, Kind, Memory, Ref, Span, Value};

/// Some or all of the items of a string, an array or a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sequence {
    /// The object that holds the items.
    pub parent: Ref,
    /// What that object is.
    pub kind: Kind,
    /// Which of its items.
    pub span: Span,
}

impl Sequence {
    /// How many items there are.
    #[inline]
    pub fn length(self) -> usize {
        self.span.len as usize
    }

    /// Where in the parent the item `index` is, if there is one.
    #[inline]
    pub fn position(self, index: i64) -> Option<usize> {
        ((index as u64) < u64::from(self.span.len))
            .then(|| self.span.start as usize + index as usize)
    }

    /// The address of an array's first element.
    #[inline]
    pub fn first(self) -> Addr {
        self.parent.field(self.span.start as usize)
    }

    /// The address of the raw float `index`, if this is a buffer that has one.
    #[inline]
    pub fn raw_float(self, index: i64) -> Option<Addr> {
        (self.kind == Kind::Buffer && (index as u64) < u64::from(self.span.len / 8))
            .then(|| self.parent.field(index as usize))
    }

    /// The items `start..end`, if there are such.
    #[inline]
    pub fn part(self, start: i64, end: i64) -> Option<Sequence> {
        (start as u64 <= end as u64 && end as u64 <= u64::from(self.span.len)).then(|| Sequence {
            span: self.span.narrow(Span::new(start as usize, end as usize)),
            ..self
        })
    }
}

impl Memory {
    /// The items of a value, if it has any.
    #[inline(always)]
    pub fn sequence(&self, value: Value) -> Option<Sequence> {
        let parent = value.word.target()?;
        let header = self.header(parent);
        let whole = Span::new(0, header.items()?);
        let span = if value.word.is_wide() { Span::from_bits(value.extra) } else { whole };
        Some(Sequence { parent, kind: header.kind(), span })
    }

    /// The bytes of a value, if it is a string or a slice of one.
    #[inline]
    pub fn text(&self, value: Value) -> Option<&[u8]> {
        let text = self.sequence(value)?;
        (text.kind == Kind::String).then(|| self.bytes(text.parent, text.span))
    }
}

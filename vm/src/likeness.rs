//! `alike`: equality of structure, which neither allocates in the heap nor writes to it.
//!
//! It ends on cycles, and is linear on shared structure, by interleaving many plain steps with a few that merge
//! the two objects in a union-find forest. No object moves within an instruction, so addresses are its keys.
//!
//! M. Adams and R. K. Dybvig, "Efficient nondestructive equality checking for trees and graphs", ICFP 2008.

use std::collections::BTreeMap;

use gclab_gc::{Collector, Header, Heap, Kind, Ref, Sequence, Span, Value};

use crate::code::Code;
use crate::unit::Operand;
use crate::values::{self, as_record};

/// Few comparisons are this long, so most never start a forest.
const FIRST_PLAIN_STEPS: i32 = 10_000;
/// After those, so many merges in a row earn so many plain steps.
const MERGES: i32 = 20;
const PLAIN_STEPS: i32 = 1000;

/// Some fields of an object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Fields {
    pub(crate) owner: Ref,
    pub(crate) span: Span,
}

impl Fields {
    /// Loads the first, which counts as a word of bulk work, and leaves the rest.
    #[inline]
    pub(crate) fn take_first(&mut self, heap: &mut Heap<dyn Collector + '_>) -> Value {
        let index = self.span.start as usize;
        self.span = Span::new(index + 1, self.span.end());
        heap.count_bulk_words(1);
        heap.read(self.owner, index)
    }
}

/// A type of record that counts by its contents, and the fields that count.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub(crate) shape: Header,
    pub(crate) span: Span,
}

impl Part {
    /// From an operand that is a record type, or one of its fields.
    #[inline]
    pub(crate) fn new(code: &Code, operand: Operand) -> Part {
        let shape = code.shape(operand.index() as u16);
        match operand {
            Operand::Field(_, field) => {
                Part { shape, span: Span::new(field.into(), usize::from(field) + 1) }
            }
            _ => Part::whole(shape),
        }
    }

    #[inline]
    pub(crate) fn whole(shape: Header) -> Part {
        Part { shape, span: Span::new(0, shape.length()) }
    }

    /// The record that a value is and the one of `parts` that it has, if there is one.
    #[inline]
    pub(crate) fn of(
        heap: &Heap<dyn Collector + '_>,
        value: Value,
        parts: &[Part],
    ) -> Option<(Ref, Part)> {
        let record = value.word.as_object()?;
        let header = heap.header(record);
        Some((record, *parts.iter().find(|part| header.has_shape(part.shape))?))
    }
}

/// Whether two values are `eq`, or are arrays, buffers or records of the `parts` whose contents are alike.
pub(crate) fn are_alike(
    heap: &mut Heap<dyn Collector + '_>,
    mut left: Value,
    mut right: Value,
    parts: [Part; 2],
) -> bool {
    let mut forest = Forest { parents: BTreeMap::new(), fuel: FIRST_PLAIN_STEPS };
    let mut current = None;
    let mut waiting = Vec::new();
    loop {
        if !values::equal(heap, left, right) {
            let Some(both) = contents(heap, left, right, parts) else { return false };
            if both[0].span.len > 0
                && !forest.has_met(both)
                && let Some(outer) = current.replace(both)
            {
                waiting.push(outer);
            }
        }
        let Some([mut lefts, mut rights]) = current.or_else(|| waiting.pop()) else { return true };
        left = lefts.take_first(heap);
        right = rights.take_first(heap);
        current = (lefts.span.len > 0).then_some([lefts, rights]);
    }
}

/// What is left to compare of two values, or `None` if they differ already.
#[inline]
fn contents(
    heap: &Heap<dyn Collector + '_>,
    left: Value,
    right: Value,
    parts: [Part; 2],
) -> Option<[Fields; 2]> {
    if let Some((record, Part { shape, span })) = Part::of(heap, left, &parts) {
        let other = as_record(heap, right.word, shape)?;
        return Some([Fields { owner: record, span }, Fields { owner: other, span }]);
    }
    let left = heap.sequence(left)?;
    let right = heap.sequence(right)?;
    let span = |span| match left.kind {
        Kind::Array => span,
        _ => Span::default(),
    };
    let bytes = |buffer: Sequence| heap.bytes(buffer.parent, buffer.span);
    let may_be_alike = left.kind == right.kind
        && left.length() == right.length()
        && (left.kind == Kind::Array
            || left.kind == Kind::Buffer
                && values::compare_bytes(heap, bytes(left), bytes(right)).is_eq());
    may_be_alike
        .then(|| [left, right].map(|each| Fields { owner: each.parent, span: span(each.span) }))
}

/// The classes of objects that are taken to be alike, unless a difference turns up.
struct Forest {
    parents: BTreeMap<Fields, Fields>,
    /// Steps are plain while this is positive.
    fuel: i32,
}

impl Forest {
    /// Whether two objects are known to need no more comparing.
    #[inline]
    fn has_met(&mut self, both: [Fields; 2]) -> bool {
        self.fuel -= 1;
        self.fuel < 0 && self.merge(both)
    }

    fn merge(&mut self, both: [Fields; 2]) -> bool {
        let [left, right] = both.map(|each| self.root(each));
        if left == right {
            self.fuel = 0;
            return true;
        }
        self.parents.insert(left, right);
        if self.fuel <= -MERGES {
            self.fuel = PLAIN_STEPS;
        }
        false
    }

    fn root(&mut self, mut node: Fields) -> Fields {
        while let Some(&parent) = self.parents.get(&node) {
            if let Some(&grandparent) = self.parents.get(&parent) {
                self.parents.insert(node, grandparent);
            }
            node = parent;
        }
        node
    }
}

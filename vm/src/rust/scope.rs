//! Loads and stores, between two points at which a collection may happen.

use std::ops::Range;
use std::panic::Location;

use gclab_gc::{Addr, Header, Incoming, Kind, Ref, Sequence, Site, Span, WeakSort, Word};

use super::error::{Caller, Error, Result};
use super::records::{Field, Record};
use super::roots::Root;
use super::run::{Gc, Run};
use super::values::{Local, Operand, Sort, word};
use crate::fault::FaultKind;
use crate::values;

/// Some sorts of object that have items, and their name in messages.
type Wanted = (&'static [Kind], &'static str);

const ANY: Wanted = (&[Kind::String, Kind::Array, Kind::Buffer], "text, an array or a buffer");
const ARRAY: Wanted = (&[Kind::Array], "an array");
const BYTES: Wanted = (&[Kind::String, Kind::Buffer], "text or a buffer");
const BUFFER: Wanted = (&[Kind::Buffer], "a buffer");

/// A stretch in which nothing is collected. It borrows the [`Mutator`](super::Mutator) for as long as it or
/// any of its [`Local`]s is in use. Every load and store runs the collector's barrier.
pub struct Scope<'s, C: Gc> {
    pub(super) run: &'s mut Run<C>,
}

// Left to choose, the compiler inlines loads and stores under only some collectors, and so charges a barrier for a call.
impl<'s, C: Gc> Scope<'s, C> {
    /// What a root holds.
    #[inline(always)]
    #[track_caller]
    pub fn local(&self, value: impl Operand) -> Local<'s> {
        Local::new(word(value))
    }

    /// A new root, which outlasts the scope.
    #[inline(always)]
    #[track_caller]
    pub fn root(&mut self, value: impl Operand) -> Root {
        self.run.hold(word(value), Location::caller())
    }

    /// What a value is.
    #[inline]
    #[track_caller]
    pub fn sort(&mut self, value: impl Operand) -> Sort {
        self.run.access(Location::caller());
        let local = self.local(value);
        let Some(object) = self.run.heap.value_of(word(local)).word.target() else {
            let sort = local.as_int().map(Sort::Int).or(local.as_bool().map(Sort::Bool));
            let other = if local.is_nil() { Sort::Nil } else { Sort::Float };
            return sort.or_else(|| local.as_char().map(Sort::Char)).unwrap_or(other);
        };
        let header = self.run.heap.header(object);
        match header.kind() {
            Kind::String => Sort::Text,
            Kind::Array => Sort::Array,
            Kind::Buffer => Sort::Buffer,
            _ => WeakSort::of(header).map_or(Sort::Record(header.tag()), Sort::Weak),
        }
    }

    /// The integer that a value must be.
    #[inline(always)]
    #[track_caller]
    pub fn int(&mut self, value: impl Operand) -> Result<i64> {
        let value = word(value);
        match value.as_int() {
            Some(number) => Ok(number),
            None => Err(self.run.any().wrong_type("an integer", value, Location::caller())),
        }
    }

    /// The float that a value must be.
    #[inline]
    #[track_caller]
    pub fn float(&mut self, value: impl Operand) -> Result<f64> {
        let (value, caller) = (word(value), Location::caller());
        self.run.access(caller);
        let number = self.run.heap.value_of(value).as_float();
        number.ok_or_else(|| self.run.any().wrong_type("a float", value, caller))
    }

    /// Whether a value is a record of a type.
    #[inline(always)]
    #[track_caller]
    pub fn is<const N: usize>(&mut self, value: impl Operand, record: Record<N>) -> bool {
        self.run.access(Location::caller());
        values::as_record(&self.run.heap, word(value), record.shape).is_some()
    }

    /// Loads a field of a record.
    #[inline(always)]
    #[track_caller]
    pub fn field(&mut self, record: impl Operand, field: Field) -> Result<Local<'s>> {
        let (record, _) = self.expect_record(word(record), field.shape)?;
        Ok(Local::new(self.run.heap.load(record, field.index)))
    }

    /// Loads a field that must hold an integer.
    #[inline(always)]
    #[track_caller]
    pub fn int_field(&mut self, record: impl Operand, field: Field) -> Result<i64> {
        let value = self.field(record, field)?;
        self.int(value)
    }

    /// Loads every field of a record.
    #[inline(always)]
    #[track_caller]
    pub fn fields<const N: usize>(
        &mut self,
        value: impl Operand,
        record: Record<N>,
    ) -> Result<[Local<'s>; N]> {
        let (object, _) = self.expect_record(word(value), record.shape)?;
        let mut fields = [Local::new(Word::NIL); N];
        for (index, field) in fields.iter_mut().enumerate() {
            *field = Local::new(self.run.heap.load(object, index));
        }
        Ok(fields)
    }

    /// Stores in a field of a record.
    #[inline(always)]
    #[track_caller]
    pub fn set_field(
        &mut self,
        record: impl Operand,
        field: Field,
        value: impl Operand,
    ) -> Result<()> {
        let (record, site) = self.expect_record(word(record), field.shape)?;
        self.run.heap.store(record, field.index, word(value), site);
        Ok(())
    }

    /// How many elements an array has, or bytes a string or a buffer.
    #[inline]
    #[track_caller]
    pub fn length(&mut self, items: impl Operand) -> Result<usize> {
        Ok(self.expect_items(word(items), ANY)?.0.length())
    }

    /// Loads an element of an array.
    #[inline(always)]
    #[track_caller]
    pub fn element(&mut self, array: impl Operand, index: usize) -> Result<Local<'s>> {
        let (array, _) = self.expect_items(word(array), ARRAY)?;
        Ok(Local::new(self.run.heap.load(array.parent, position(array, index)?)))
    }

    /// Stores in an element of an array.
    #[inline(always)]
    #[track_caller]
    pub fn set_element(
        &mut self,
        array: impl Operand,
        index: usize,
        value: impl Operand,
    ) -> Result<()> {
        let (array, site) = self.expect_items(word(array), ARRAY)?;
        self.run.heap.store(array.parent, position(array, index)?, word(value), site);
        Ok(())
    }

    /// Stores one value in some elements of an array, with one call of the barrier.
    #[track_caller]
    pub fn fill(
        &mut self,
        array: impl Operand,
        range: Range<usize>,
        value: impl Operand,
    ) -> Result<()> {
        let (array, site) = self.expect_items(word(array), ARRAY)?;
        self.run.heap.store_many(
            array.parent,
            part(array, range)?.span,
            Incoming::Fill(word(value)),
            site,
        );
        Ok(())
    }

    /// Copies some elements of an array into the same or another, from index `at`.
    #[track_caller]
    pub fn copy_elements(
        &mut self,
        from: impl Operand,
        range: Range<usize>,
        to: impl Operand,
        at: usize,
    ) -> Result<()> {
        let from = part(self.expect_items(word(from), ARRAY)?.0, range)?;
        let (to, site) = self.expect_items(word(to), ARRAY)?;
        let span = part(to, at..at.saturating_add(from.length()))?.span;
        self.run.heap.store_many(to.parent, span, Incoming::Copy(from.first()), site);
        Ok(())
    }

    /// The bytes of a string or a buffer. To `--explain`, this reads them all.
    #[inline]
    #[track_caller]
    pub fn bytes(&mut self, text: impl Operand) -> Result<&[u8]> {
        let (text, _) = self.expect_items(word(text), BYTES)?;
        Ok(self.run.heap.bytes(text.parent, text.span))
    }

    /// One byte of a string or a buffer.
    #[inline]
    #[track_caller]
    pub fn byte(&mut self, text: impl Operand, index: usize) -> Result<u8> {
        let (text, _) = self.expect_items(word(text), BYTES)?;
        Ok(self.run.heap.byte(text.parent, position(text, index)?))
    }

    /// Writes bytes into a buffer, from index `at`.
    #[inline]
    #[track_caller]
    pub fn set_bytes(&mut self, buffer: impl Operand, at: usize, bytes: &[u8]) -> Result<()> {
        let (buffer, _) = self.expect_items(word(buffer), BUFFER)?;
        let span = part(buffer, at..at.saturating_add(bytes.len()))?.span;
        for (index, &byte) in span.range().zip(bytes) {
            self.run.heap.set_byte(buffer.parent, index, byte);
        }
        Ok(())
    }

    /// Loads one of the floats in a buffer, which take eight bytes each.
    #[inline]
    #[track_caller]
    pub fn float_at(&mut self, buffer: impl Operand, index: usize) -> Result<f64> {
        let address = self.raw_float(word(buffer), index)?;
        Ok(f64::from_bits(self.run.heap.load_raw(address).0))
    }

    /// Stores one of them.
    #[inline]
    #[track_caller]
    pub fn set_float_at(&mut self, buffer: impl Operand, index: usize, number: f64) -> Result<()> {
        let address = self.raw_float(word(buffer), index)?;
        self.run.heap.store_raw(address, Word(number.to_bits()));
        Ok(())
    }

    /// A hash that is the same under every collector and is not negative: of the content of text or a number,
    /// and of the identity of any other object.
    #[track_caller]
    pub fn hash(&mut self, value: impl Operand) -> i64 {
        self.run.access(Location::caller());
        let run = self.run.any();
        let value = run.heap.value_of(word(value));
        run.machine.identity_hash(&mut run.heap, value).as_int().unwrap_or_default()
    }

    #[inline(always)]
    #[track_caller]
    fn expect_record(&mut self, value: Word, shape: Header) -> Result<(Ref, Site)> {
        let caller = Location::caller();
        let site = self.run.access(caller);
        match value.as_object() {
            Some(record) if self.run.heap.header(record).has_shape(shape) => Ok((record, site)),
            _ => Err(self.run.any().wrong_record(shape, value, caller)),
        }
    }

    #[inline(always)]
    #[track_caller]
    fn expect_items(&mut self, value: Word, wanted: Wanted) -> Result<(Sequence, Site)> {
        let site = self.run.access(Location::caller());
        if let Some(object) = value.as_object()
            && let header = self.run.heap.header(object)
            && wanted.0.contains(&header.kind())
        {
            let span = Span::new(0, header.length());
            return Ok((Sequence { parent: object, kind: header.kind(), span }, site));
        }
        Ok((self.expect_slice(value, wanted)?, site))
    }

    #[inline(never)]
    #[track_caller]
    fn expect_slice(&mut self, value: Word, (kinds, name): Wanted) -> Result<Sequence> {
        let unboxed = self.run.heap.value_of(value);
        match self.run.heap.sequence(unboxed) {
            Some(items) if kinds.contains(&items.kind) => Ok(items),
            _ => Err(self.run.any().wrong_type(name, value, Location::caller())),
        }
    }

    #[inline]
    #[track_caller]
    fn raw_float(&mut self, buffer: Word, index: usize) -> Result<Addr> {
        let (buffer, _) = self.expect_items(buffer, BUFFER)?;
        let caller = Location::caller();
        buffer.raw_float(index as i64).ok_or_else(|| bad_index(index, buffer.length() / 8, caller))
    }
}

#[inline(always)]
#[track_caller]
fn position(items: Sequence, index: usize) -> Result<usize> {
    let caller = Location::caller();
    items.position(index as i64).ok_or_else(|| bad_index(index, items.length(), caller))
}

#[track_caller]
fn part(items: Sequence, range: Range<usize>) -> Result<Sequence> {
    let caller = Location::caller();
    items.part(range.start as i64, range.end as i64).ok_or_else(|| {
        let message = format!("the range {range:?} is not within 0..{}", items.length());
        Error::fault(FaultKind::Bounds, message, caller)
    })
}

#[cold]
fn bad_index(index: usize, length: usize, caller: Caller) -> Error {
    let message = format!("the index {index} is not within a length of {length}");
    Error::fault(FaultKind::Bounds, message, caller)
}

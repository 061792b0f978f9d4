//! The stretch of a native's run, in which no collection happens.
//!
//! Objects cannot move or die in it, so a native holds references in plain locals and roots
//! nothing. A [`Local`] carries the scope's lifetime, and nothing outside this file can take the
//! reference out of one, so none outlives the scope.

use std::borrow::Cow;
use std::io::Write;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use gclab_gc::{Header, Kind, Ref, Sequence, Value, Word};

use crate::arithmetic;
use crate::code::Code;
use crate::fault::{Stop, bad_range, checked_header, expect_int, wrong_type};
use crate::machine::{AnyHeap, Host, Machine};
use crate::render::Renderer;
use crate::unit::Unit;
use crate::values;

/// What a native returns. The lifetime keeps it within the scope.
pub(super) type Outcome<'s> = Result<Local<'s>, Stop>;

/// A value that is valid until its scope ends.
#[derive(Clone, Copy)]
pub(super) struct Local<'s> {
    value: Value,
    scope: PhantomData<&'s ()>,
}

impl Local<'_> {
    pub(super) const NIL: Self = Local::new(Value::NIL);

    const fn new(value: Value) -> Self {
        Local { value, scope: PhantomData }
    }

    /// An integer or another value that holds no reference.
    pub(super) fn immediate(word: Word) -> Self {
        assert!(word.target().is_none(), "a reference comes only from a scope");
        Local::new(Value::narrow(word))
    }

    pub(super) fn int(number: usize) -> Self {
        Local::immediate(Word::int(number as i64))
    }

    pub(super) fn float(number: f64) -> Self {
        Local::new(arithmetic::float(number))
    }

    pub(super) fn is_nil(self) -> bool {
        self.value.word == Word::NIL
    }

    fn object(object: Ref) -> Self {
        Local::new(Value::object(object))
    }
}

/// A native's arguments, and its access to the heap and the world.
pub(super) struct Scope<'s> {
    machine: &'s mut Machine,
    heap: &'s mut AnyHeap,
}

impl<'s> Scope<'s> {
    pub(super) fn run(
        machine: &mut Machine,
        heap: &mut AnyHeap,
        body: impl for<'any> FnOnce(&mut Scope<'any>) -> Outcome<'any>,
    ) -> Result<Value, Stop> {
        Ok(body(&mut Scope { machine, heap })?.value)
    }

    /// Works on the heap itself, with the arguments. `act` must keep no reference.
    pub(super) fn on_heap(
        &mut self,
        act: impl FnOnce(&mut Machine, &mut AnyHeap, &[Value]) -> Result<Value, Stop>,
    ) -> Outcome<'s> {
        let arguments = std::mem::take(&mut self.machine.arguments);
        let result = act(self.machine, self.heap, &arguments);
        self.machine.arguments = arguments;
        Ok(Local::new(result?))
    }

    /// Counts bytes that the native has gone through, apart from those of the objects that it makes.
    pub(super) fn count_bulk(&self, bytes: usize) {
        self.heap.count_bulk(bytes);
    }

    pub(super) fn host(&mut self) -> &mut Host {
        &mut self.machine.host
    }

    /// The run's clock. It is for the record, and must never reach the program.
    pub(super) fn now_ns(&self) -> u64 {
        self.heap.elapsed_ns()
    }

    pub(super) fn code(&self) -> &Code {
        &self.machine.code
    }

    /// Adds a unit to the run's code, and returns its number.
    pub(super) fn link(&mut self, unit: Arc<Unit>) -> Result<usize, Stop> {
        let number = self.machine.code.link(unit, self.machine.identities.taken())?;
        self.machine.globals.resize(self.machine.code.globals().len(), Value::NIL);
        Ok(number)
    }

    pub(super) fn instructions(&self) -> u64 {
        self.machine.instructions
    }

    pub(super) fn character(&self, index: usize) -> Result<char, Stop> {
        let value = self.argument(index).value;
        values::as_character(value.word).ok_or_else(|| wrong_type(self.heap, "a character", value))
    }

    pub(super) fn argument_count(&self) -> usize {
        self.machine.arguments.len()
    }

    pub(super) fn argument(&self, index: usize) -> Local<'s> {
        Local::new(self.machine.arguments[index])
    }

    pub(super) fn int(&self, index: usize) -> Result<i64, Stop> {
        expect_int(self.heap, self.argument(index).value)
    }

    pub(super) fn number(&self, index: usize) -> Result<f64, Stop> {
        let value = self.argument(index).value;
        values::as_number(value).ok_or_else(|| wrong_type(self.heap, "a number", value))
    }

    fn sequence(&self, local: Local<'s>, kind: Kind) -> Result<Sequence, Stop> {
        let found = self.heap.sequence(local.value);
        found.filter(|sequence| sequence.kind == kind).ok_or_else(|| {
            let expected = match kind {
                Kind::String => "text",
                Kind::Array => "an array",
                _ => "a buffer",
            };
            wrong_type(self.heap, expected, local.value)
        })
    }

    /// The bytes of text.
    pub(super) fn bytes(&self, text: Local<'s>) -> Result<&[u8], Stop> {
        let text = self.sequence(text, Kind::String)?;
        Ok(self.heap.bytes(text.parent, text.span))
    }

    /// The bytes of an argument that the native goes through from end to end.
    pub(super) fn scanned(&self, index: usize) -> Result<&[u8], Stop> {
        self.bytes(self.argument(index)).inspect(|bytes| self.count_bulk(bytes.len()))
    }

    pub(super) fn elements(&mut self, array: Local<'s>) -> Result<Vec<Local<'s>>, Stop> {
        let Sequence { parent, span, .. } = self.sequence(array, Kind::Array)?;
        self.heap.count_bulk_words(span.len as usize);
        Ok(span.range().map(|at| Local::new(self.heap.read(parent, at))).collect())
    }

    /// A value as `write` shows it.
    pub(super) fn printed(&self, local: Local<'s>) -> Cow<'_, [u8]> {
        printed(self.heap, &self.machine.code, local.value)
    }

    /// Writes a value to the program's output, after some bytes.
    pub(super) fn write(&mut self, before: &[u8], local: Option<Local<'s>>) -> Result<(), Stop> {
        let Machine { code, host, .. } = self.machine;
        let text = local.map(|local| printed(self.heap, code, local.value));
        self.heap.count_bulk(text.as_ref().map_or(0, |text| text.len()));
        host.output.write_all(before).map_err(Stop::Output)?;
        host.output.write_all(&text.unwrap_or_default()).map_err(Stop::Output)
    }

    pub(super) fn new_string(&mut self, bytes: &[u8]) -> Outcome<'s> {
        checked_header(Kind::String, bytes.len() as i64, self.machine.site())?;
        Ok(Local::object(self.heap.allocate_string(bytes, self.machine.site())?))
    }

    /// A string of a buffer's bytes, or of the first `count`.
    pub(super) fn string_of_buffer(
        &mut self,
        buffer: Local<'s>,
        count: Option<i64>,
    ) -> Outcome<'s> {
        let buffer = self.sequence(buffer, Kind::Buffer)?;
        let count = count.unwrap_or(buffer.length() as i64);
        let bytes = buffer.part(0, count).ok_or_else(|| bad_range(0, count, buffer.length()))?;
        Ok(Local::object(self.heap.copy_text(bytes, self.machine.site())?))
    }

    /// Part of some text, by the slice policy. The range must lie within it.
    pub(super) fn slice(&mut self, text: Local<'s>, range: Range<usize>) -> Outcome<'s> {
        let whole = self.sequence(text, Kind::String)?;
        let part =
            whole.part(range.start as i64, range.end as i64).expect("the range is within the text");
        Ok(Local::new(self.heap.slice(part, self.machine.site())?))
    }

    /// An array of nils.
    pub(super) fn new_array(&mut self, length: usize) -> Outcome<'s> {
        let header = checked_header(Kind::Array, length as i64, self.machine.site())?;
        Ok(Local::object(self.heap.allocate_filled(header, Word::NIL)?))
    }

    /// Stores in an array that this native made, which is therefore no effect.
    pub(super) fn set(
        &mut self,
        array: Local<'s>,
        index: usize,
        element: Local<'s>,
    ) -> Result<(), Stop> {
        let array = self.sequence(array, Kind::Array)?.parent;
        let word = self.heap.word_for(element.value, self.machine.site())?;
        self.heap.store(array, index, word, self.machine.site());
        Ok(())
    }

    /// A closure of a loaded function that captures nothing.
    pub(super) fn new_closure(&mut self, function: usize, constants: Local<'s>) -> Outcome<'s> {
        let header = Header::new(Kind::Closure, 2).at(self.machine.site());
        let fields = [Word::int(function as i64), constants.value.word];
        Ok(Local::object(self.heap.allocate_fields(header, &fields)?))
    }
}

fn printed<'m>(heap: &'m AnyHeap, code: &Code, value: Value) -> Cow<'m, [u8]> {
    match heap.text(value) {
        Some(text) => Cow::Borrowed(text),
        None => Cow::Owned(Renderer::printed(heap, code, value).into_bytes()),
    }
}

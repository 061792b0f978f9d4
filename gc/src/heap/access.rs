//! The program's loads and stores, which a probe may ask to see.

use std::ops::Range;

use super::Heap;
use crate::object::byte_range;
use crate::{
    Access, Addr, BulkStore, Collector, Extent, Header, Incoming, Kind, Ref, Sequence, Site, Span,
    Store, Value, Word, Words,
};

#[inline(always)]
fn words(start: Addr, count: usize) -> Range<usize> {
    Extent { start, size: Words(count) }.bytes()
}

impl<C: Collector + ?Sized> Heap<C> {
    /// From now on, shows every access to [`Collector::accessed`], and lists what the collector traces
    /// for [`Memory::take_traced`](crate::Memory::take_traced).
    pub fn show_accesses(&mut self) {
        self.shows_accesses = true;
        self.list_traced();
    }

    /// Only the second of those, which is much cheaper. It gives what has been listed and not yet taken.
    pub fn list_traced(&mut self) -> Vec<crate::Traced> {
        self.memory.take_traced()
    }

    /// For a known collector that ignores accesses this compiles to nothing. For a `dyn` one it is a test.
    #[inline(always)]
    pub(super) fn show(&self, access: impl FnOnce() -> Access) {
        if self.shows_accesses {
            std::hint::cold_path();
            self.collector.accessed(access());
        }
    }

    /// Shows a read of every item.
    #[inline]
    pub(super) fn show_items(&self, items: Sequence) {
        self.show(|| match items.kind {
            Kind::Array => Access::Load(words(items.first(), items.length())),
            _ => Access::Load(byte_range(items.parent, items.span)),
        });
    }

    /// Says which instruction the accesses that follow belong to. Finding it sooner would cost every
    /// handler a load.
    #[inline(always)]
    pub fn begin_instruction(&self, site: impl FnOnce() -> Site) {
        self.show(|| Access::Instruction(site()));
    }

    /// Counts bytes that one instruction has gone through in a loop of its own, as a comparison of texts does.
    #[inline(always)]
    pub fn count_bulk(&self, bytes: usize) {
        self.bulk_bytes.set(self.bulk_bytes.get() + bytes as u64);
    }

    /// The same for fields, elements or links.
    #[inline(always)]
    pub fn count_bulk_words(&self, words: usize) {
        self.count_bulk(Words(words).bytes().0 as usize);
    }

    /// Runs an instruction, and takes back its bulk work if it fails: that is, if it faults or must start again.
    #[inline(always)]
    pub fn counting_on_success<T, E>(
        &mut self,
        instruction: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let before = self.bulk_bytes.get();
        instruction(self).inspect_err(|_| self.bulk_bytes.set(before))
    }

    /// An object's header.
    #[inline(always)]
    pub fn header(&self, object: Ref) -> Header {
        self.show(|| Access::Load(words(object.0, 1)));
        self.memory.header(object)
    }

    /// The items of a value, if it has any.
    #[inline(always)]
    pub fn sequence(&self, value: Value) -> Option<Sequence> {
        let parent = value.word.target()?;
        self.show(|| Access::Load(words(parent.0, 1)));
        self.memory.sequence(value)
    }

    /// The word in a field, which may refer to a box.
    #[inline(always)]
    pub fn load(&mut self, owner: Ref, index: usize) -> Word {
        self.show(|| Access::Load(words(owner.field(index), 1)));
        let word = self.memory.load(owner.field(index));
        self.collector.read_barrier(&mut self.memory, owner.field(index), word)
    }

    /// The slice or float that a wide word in the heap refers to.
    #[inline(always)]
    pub fn unbox(&mut self, word: Word) -> Value {
        self.show(|| {
            Access::Load(words(word.address().field(0), 1 + usize::from(word.as_slice().is_some())))
        });
        let mut value = self.memory.unbox(word);
        if let Some(boxed) = word.as_slice() {
            let parent = self.memory.load(boxed.field(0));
            let parent = self.collector.read_barrier(&mut self.memory, boxed.field(0), parent);
            value.word = Word::slice(parent.address());
        }
        value
    }

    /// The value in a field, taken out of its box if it has one.
    #[inline]
    pub fn read(&mut self, owner: Ref, index: usize) -> Value {
        let word = self.load(owner, index);
        self.value_of(word)
    }

    /// The value that a word from the heap stands for.
    #[inline]
    pub fn value_of(&mut self, word: Word) -> Value {
        if word.is_wide() { self.unbox(word) } else { Value::narrow(word) }
    }

    /// The value in a field, to show. Any reference in it must not reach the program.
    pub fn peek(&self, owner: Ref, index: usize) -> Value {
        self.show(|| Access::Load(words(owner.field(index), 1)));
        self.memory.read(owner.field(index))
    }

    /// Stores a word in a field, after the barrier.
    #[inline(always)]
    pub fn store(&mut self, owner: Ref, index: usize, new: Word, site: Site) {
        let slot = owner.field(index);
        self.show(|| Access::Store(words(slot, 1)));
        let old = self.memory.load(slot);
        self.stores += 1;
        self.collector.write_barrier(&mut self.memory, Store { owner, slot, old, new, site });
        self.memory.store(slot, new);
    }

    /// Fills or copies into some of an array's elements, after the barrier.
    pub fn store_many(&mut self, owner: Ref, elements: Span, incoming: Incoming, site: Site) {
        let first = owner.field(elements.start as usize);
        let count = elements.len as usize;
        let bulk = BulkStore { owner, first, count, incoming, site };
        if let Incoming::Copy(from) = incoming {
            self.show(|| Access::Load(words(from, count)));
            let slots = Extent { start: from, size: Words(count) };
            self.collector.bulk_read_barrier(&mut self.memory, slots);
        }
        self.show(|| Access::Store(words(first, count)));
        self.stores += count as u64;
        self.count_bulk_words(count);
        self.collector.bulk_barrier(&mut self.memory, bulk);
        match incoming {
            Incoming::Fill(word) => self.memory.fill(first, Words(count), word),
            Incoming::Copy(from) => self.memory.copy(from, first, Words(count)),
        }
    }

    /// A word that holds no reference, such as a float in a buffer.
    #[inline(always)]
    pub fn load_raw(&self, address: Addr) -> Word {
        self.show(|| Access::Load(words(address, 1)));
        self.memory.load(address)
    }

    /// Writes a word of a buffer.
    #[inline(always)]
    pub fn store_raw(&mut self, address: Addr, word: Word) {
        self.show(|| Access::Store(words(address, 1)));
        self.memory.store(address, word);
    }

    /// One byte of a string or a buffer.
    #[inline(always)]
    pub fn byte(&self, object: Ref, index: usize) -> u8 {
        self.show(|| Access::Load(byte_range(object, Span::new(index, index + 1))));
        self.memory.byte(object, index)
    }

    /// Some bytes of a string or a buffer.
    #[inline]
    pub fn bytes(&self, object: Ref, span: Span) -> &[u8] {
        self.show(|| Access::Load(byte_range(object, span)));
        self.memory.bytes(object, span)
    }

    /// The bytes of a value, if it is a string or a slice of one.
    #[inline]
    pub fn text(&self, value: Value) -> Option<&[u8]> {
        let text = self.sequence(value)?;
        (text.kind == Kind::String).then(|| self.bytes(text.parent, text.span))
    }

    /// Writes one byte of a buffer.
    #[inline(always)]
    pub fn set_byte(&mut self, buffer: Ref, index: usize, byte: u8) {
        self.show(|| Access::Store(byte_range(buffer, Span::new(index, index + 1))));
        self.memory.set_byte(buffer, index, byte);
    }

    /// Writes one byte over part of a buffer.
    pub fn fill_bytes(&mut self, buffer: Ref, span: Span, byte: u8) {
        self.show(|| Access::Store(byte_range(buffer, span)));
        self.count_bulk(span.len as usize);
        self.memory.bytes_mut(buffer, span).fill(byte);
    }

    /// Copies bytes into a buffer. The ranges may overlap.
    pub fn copy_bytes(&mut self, from: Sequence, buffer: Ref, offset: usize) {
        self.show_items(from);
        self.show(|| Access::Store(byte_range(buffer, Span::new(offset, offset + from.length()))));
        self.count_bulk(from.length());
        self.memory.copy_bytes(from.parent, from.span, buffer, offset);
    }
}

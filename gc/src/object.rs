//! The layout of an object: one header word, then its fields or bytes.

use std::ops::Range;

use crate::{Addr, Bytes, Extent, Memory, Ref, Span, Value, Word, Words};

/// The most that one object's contents may take.
pub const MAX_OBJECT_SIZE: Bytes = Bytes::mib(2048);

/// The words after an object's header, as raw memory.
pub type Payload = [[u8; 8]];

/// What an object is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// Mutable fields, with a type tag.
    Record,
    /// Mutable elements.
    Array,
    /// A function and the values that it captured.
    Closure,
    /// A slice stored in the heap: a reference to the parent, then the raw range.
    SliceBox,
    /// A float stored in the heap.
    FloatBox,
    /// Immutable bytes.
    String,
    /// Mutable bytes.
    Buffer,
}

impl Kind {
    /// The kind's name in messages.
    pub const fn name(self) -> &'static str {
        match self {
            Kind::Record => "record",
            Kind::Array => "array",
            Kind::Closure => "closure",
            Kind::SliceBox => "boxed slice",
            Kind::FloatBox => "boxed float",
            Kind::String => "string",
            Kind::Buffer => "buffer",
        }
    }
}

/// A number that stands for a place in the program. The machine gives it its meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site(pub u32);

impl Site {
    /// How many sites a header can tell apart.
    pub const COUNT: usize = 1 << SITE_BITS;
    /// Only a [numbered](Header::numbered) object has a site from here up.
    pub const FIRST_NUMBERED: Site = Site(1 << (SITE_BITS - 1));
}

/// An object's first word.
///
/// | Bits | Hold |
/// |---|---|
/// | 0 | set when the rest of the word is a forwarding reference |
/// | 1-7 | the collector's bits, zero in a new object |
/// | 8-10 | the kind |
/// | 11-31 | the allocation site |
/// | 32-63 | the length; for a record, 16 bits of length and then 16 of tag |
///
/// A short object's top byte is zero, so an identity hash can keep a serial number there. The highest bit of the
/// site says that it has: see [`Header::numbered`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header(pub u64);

const COLLECTOR_BITS: u64 = 0x7f << 1;
const KIND_SHIFT: u32 = 8;
const KIND_BITS: u64 = 0b111 << KIND_SHIFT;
const SITE_SHIFT: u32 = 11;
const SITE_BITS: u32 = 21;
const LENGTH_SHIFT: u32 = 32;
const TAG_SHIFT: u32 = 48;
const SITE_FIELD: u64 = (Site::COUNT as u64 - 1) << SITE_SHIFT;
const NUMBERED: u64 = (Site::FIRST_NUMBERED.0 as u64) << SITE_SHIFT;
const SERIAL_SHIFT: u32 = 56;
const SHAPE_BITS: u64 = u64::MAX << LENGTH_SHIFT | KIND_BITS;

impl Header {
    /// The header of anything but a record. `len` counts bytes in a string or a buffer, and words
    /// otherwise; the caller keeps it within [`MAX_OBJECT_SIZE`].
    #[inline]
    pub const fn new(kind: Kind, len: usize) -> Header {
        Header((len as u64) << LENGTH_SHIFT | (kind as u64) << KIND_SHIFT)
    }

    /// The header of a record.
    #[inline]
    pub const fn record(tag: u16, fields: u16) -> Header {
        Header(Header::new(Kind::Record, fields as usize).0 | (tag as u64) << TAG_SHIFT)
    }

    /// This header with another site.
    #[inline]
    pub const fn with_site(self, site: Site) -> Header {
        Header(self.0 & !SITE_FIELD).at(site)
    }

    /// Whether the object is short enough to be [numbered](Header::numbered): a record with a tag under 256, or
    /// anything else with a length under 65,536.
    pub const fn can_be_numbered(self) -> bool {
        self.shape().0 >> if self.is(Kind::Record) { SERIAL_SHIFT } else { TAG_SHIFT } == 0
    }

    /// This header, which [can be](Header::can_be_numbered), with a site from [`Site::FIRST_NUMBERED`] up and a serial
    /// number. Its kind, length and tag read as before.
    pub const fn numbered(self, site: Site, serial: u8) -> Header {
        Header(self.with_site(site).0 | (serial as u64) << SERIAL_SHIFT)
    }

    /// The serial number of a numbered object, and 0 for any other.
    #[inline]
    pub const fn serial(self) -> u8 {
        if self.is_numbered() { (self.0 >> SERIAL_SHIFT) as u8 } else { 0 }
    }

    /// Whether the object is [numbered](Header::numbered).
    #[inline]
    pub const fn is_numbered(self) -> bool {
        self.0 & NUMBERED != 0
    }

    /// This header with the site and the serial number of another, which an identity hash may have changed.
    pub const fn with_identity_of(self, other: Header) -> Header {
        self.shape().with_bits(self.bits()).numbered(other.site(), other.serial())
    }

    /// This header, which has no site yet, with one.
    #[inline]
    pub const fn at(self, site: Site) -> Header {
        Header(self.0 | (site.0 as u64) << SITE_SHIFT)
    }

    /// Where the object has moved, if it has. No other part of such a header means anything.
    #[inline]
    pub fn forwarded(self) -> Option<Ref> {
        Word(self.0).target()
    }

    /// What the object is.
    #[inline]
    pub const fn kind(self) -> Kind {
        // A `match` would become a jump table in the interpreter's handlers.
        use Kind::*;
        const KINDS: [Kind; 8] =
            [Record, Array, Closure, SliceBox, FloatBox, String, Buffer, Buffer];
        KINDS[((self.0 & KIND_BITS) >> KIND_SHIFT) as usize]
    }

    /// Whether the object is of this kind.
    #[inline]
    pub const fn is(self, kind: Kind) -> bool {
        self.0 & KIND_BITS == (kind as u64) << KIND_SHIFT
    }

    /// The kind, length and tag alone.
    #[inline]
    pub const fn shape(self) -> Header {
        Header((self.0 ^ (self.serial() as u64) << SERIAL_SHIFT) & SHAPE_BITS)
    }

    /// Whether that is `shape`. This is quicker than finding it, for an object that is not numbered.
    #[inline(always)]
    pub const fn has_shape(self, shape: Header) -> bool {
        if self.has_plain_shape(shape) {
            return true;
        }
        if !self.is_numbered() {
            return false;
        }
        std::hint::cold_path();
        self.shape().0 == shape.0
    }

    /// The same, but false for a numbered object. It is for a fast path.
    #[inline(always)]
    pub const fn has_plain_shape(self, shape: Header) -> bool {
        self.0 & (SHAPE_BITS | NUMBERED) == shape.0
    }

    /// Where the object was allocated.
    #[inline]
    pub const fn site(self) -> Site {
        Site(self.0 as u32 >> SITE_SHIFT)
    }

    /// A record's type tag.
    #[inline]
    pub const fn tag(self) -> u16 {
        (self.shape().0 >> TAG_SHIFT) as u16
    }

    /// How many bytes a string or a buffer has, or how many words anything else has.
    #[inline]
    pub const fn length(self) -> usize {
        let bits = self.0 >> LENGTH_SHIFT;
        // One test finds both: a record's kind is 0, and the mark of a numbered object is the sign bit.
        let is_record_or_numbered = (self.0 & (KIND_BITS | NUMBERED)) as i32 <= 0;
        if is_record_or_numbered { bits as u16 as usize } else { bits as usize }
    }

    /// Whether the object is a string or a buffer.
    #[inline]
    const fn holds_bytes(self) -> bool {
        self.0 & KIND_BITS >= (Kind::String as u64) << KIND_SHIFT
    }

    /// How many items the object has, if it is an array, a string or a buffer.
    #[inline]
    pub(crate) const fn items(self) -> Option<usize> {
        let has_items = self.is(Kind::Array) || self.holds_bytes();
        if has_items { Some(self.length()) } else { None }
    }

    /// Whether the object is an array with an element `index`, and is not numbered. It is for a fast path.
    #[inline]
    pub const fn has_element(self, index: i64) -> bool {
        self.0 & (KIND_BITS | NUMBERED) == (Kind::Array as u64) << KIND_SHIFT
            && (index as u64) < self.0 >> LENGTH_SHIFT
    }

    /// Whether it is a string or a buffer with a byte `index`, on the same terms.
    #[inline]
    pub const fn has_byte(self, index: i64) -> bool {
        // The mark of a numbered object is the sign bit.
        (self.0 & (KIND_BITS | NUMBERED)) as i32 >= (Kind::String as i32) << KIND_SHIFT
            && (index as u64) < self.0 >> LENGTH_SHIFT
    }

    /// The size of the whole object, header included.
    #[inline]
    pub const fn size(self) -> Words {
        Words(1 + if self.holds_bytes() { self.length().div_ceil(8) } else { self.length() })
    }

    /// How many words after the header are tagged, and so must be traced.
    #[inline]
    pub const fn traced_fields(self) -> usize {
        if self.0 & KIND_BITS < (Kind::SliceBox as u64) << KIND_SHIFT {
            self.length()
        } else {
            self.is(Kind::SliceBox) as usize
        }
    }

    /// The seven bits that belong to the collector.
    #[inline]
    pub const fn bits(self) -> u8 {
        ((self.0 & COLLECTOR_BITS) >> 1) as u8
    }

    /// This header with other collector bits.
    #[inline]
    pub const fn with_bits(self, bits: u8) -> Header {
        Header(self.0 & !COLLECTOR_BITS | (bits as u64) << 1 & COLLECTOR_BITS)
    }
}

impl Memory {
    /// An object's header.
    #[inline]
    pub fn header(&self, object: Ref) -> Header {
        Header(self.load(object.0).0)
    }

    /// Replaces an object's header.
    #[inline]
    pub fn set_header(&mut self, object: Ref, header: Header) {
        self.store(object.0, Word(header.0));
    }

    /// The words of an object.
    #[inline]
    pub fn extent(&self, object: Ref) -> Extent {
        Extent { start: object.0, size: self.header(object).size() }
    }

    /// The address after an object, where a large one has the words that its collector asked for.
    #[inline]
    pub fn trailer(&self, object: Ref) -> Addr {
        self.extent(object).end()
    }

    /// The value in a field, taken out of its box if it has one, for an analysis.
    #[inline]
    pub fn read(&self, slot: Addr) -> Value {
        let word = self.peek(slot);
        if word.is_wide() { self.peek_in_box(word) } else { Value::narrow(word) }
    }

    /// [`Memory::unbox`] for an analysis: a slice refers to where its parent is now.
    #[inline]
    pub fn peek_in_box(&self, word: Word) -> Value {
        let value = self.unbox(word);
        Value { word: self.updated(value.word), ..value }
    }

    /// The slice or float that a wide word in the heap refers to.
    #[inline(always)]
    pub fn unbox(&self, word: Word) -> Value {
        let first = self.load(word.address().field(0));
        match word.as_slice() {
            Some(boxed) => {
                Value::slice(first.address(), Span::from_bits(self.load(boxed.field(1)).0))
            }
            None => Value { word: Word::FLOAT, extra: first.0 },
        }
    }

    /// One byte of a string or a buffer.
    #[inline]
    pub fn byte(&self, object: Ref, index: usize) -> u8 {
        self.raw()[object.field(0).0 * 8 + index]
    }

    /// Writes one byte of a buffer.
    #[inline]
    pub fn set_byte(&mut self, object: Ref, index: usize, byte: u8) {
        self.raw_mut()[object.field(0).0 * 8 + index] = byte;
    }

    /// Some bytes of a string or a buffer.
    #[inline]
    pub fn bytes(&self, object: Ref, span: Span) -> &[u8] {
        &self.raw()[byte_range(object, span)]
    }

    /// Some bytes of a buffer, or of a string that is being initialised.
    #[inline]
    pub fn bytes_mut(&mut self, object: Ref, span: Span) -> &mut [u8] {
        &mut self.raw_mut()[byte_range(object, span)]
    }

    /// Copies bytes between strings or buffers. The ranges may overlap.
    #[inline]
    pub fn copy_bytes(&mut self, from: Ref, span: Span, to: Ref, offset: usize) {
        self.raw_mut().copy_within(byte_range(from, span), to.field(0).0 * 8 + offset);
    }
}

#[inline]
pub(crate) fn byte_range(object: Ref, span: Span) -> Range<usize> {
    let start = object.field(0).0 * 8;
    start + span.start as usize..start + span.end()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_a_header_and_whole_words() {
        assert_eq!(Header::record(9, 2).size().bytes(), Bytes(24));
        let sizes = [0, 1, 8, 9].map(|len| Header::new(Kind::String, len).size().0);
        assert_eq!(sizes, [1, 2, 2, 3]);
        assert_eq!(Header::new(Kind::Array, 1 << 28).size(), Words((1 << 28) + 1));
    }

    #[test]
    fn a_serial_number_changes_nothing_else_about_a_short_object() {
        let others =
            [Kind::Array, Kind::Closure, Kind::Buffer].map(|kind| Header::new(kind, 65535));
        for plain in others.into_iter().chain([Header::record(255, 65535), Header::record(0, 0)]) {
            let read = |header: Header| {
                (
                    header.shape(),
                    header.size(),
                    header.traced_fields(),
                    header.tag(),
                    header.items(),
                )
            };
            let numbered = plain.with_bits(5).numbered(Site::FIRST_NUMBERED, 255);
            assert!(plain.can_be_numbered() && numbered.has_shape(plain));
            assert!(!numbered.has_shape(Header(plain.0 | 255 << SERIAL_SHIFT)));
            assert!(!numbered.has_element(65535) && !numbered.has_byte(65535));
            assert_eq!((read(numbered), numbered.serial()), (read(plain), 255));
            assert_eq!(plain.with_bits(5).with_identity_of(numbered), numbered);
        }
        assert!(!Header::record(256, 1).can_be_numbered());
        assert!(!Header::new(Kind::Array, 65536).can_be_numbered());
    }

    #[test]
    fn the_parts_of_a_header_do_not_disturb_each_other() {
        let site = Site(Site::FIRST_NUMBERED.0 - 1);
        let header = Header::record(u16::MAX, 3).at(site).with_bits(0x7f);
        assert_eq!(header.forwarded(), None);
        assert_eq!((header.kind(), header.tag(), header.length()), (Kind::Record, u16::MAX, 3));
        assert_eq!((header.site(), header.bits()), (site, 0x7f));
        assert_eq!(header.shape(), Header::record(u16::MAX, 3));
    }
}

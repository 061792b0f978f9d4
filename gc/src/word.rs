//! The tagged word that fills a heap slot.

use crate::{Addr, Ref};

/// A 64-bit word whose low three bits say what it holds.
///
/// | Tag | In a heap slot | In a register |
/// |---|---|---|
/// | `000` | a 61-bit integer | the same |
/// | `010` | an immediate, such as nil | the same |
/// | `001` | an object | the same |
/// | `101` | a slice's box | a slice's parent |
/// | `111` | a float's box | |
/// | `110` | | a float |
/// | `100` | a reference that a weak object hides from tracing | a slice that is being trimmed |
///
/// So bit 0 says "holds a reference", which is all that a collector asks, and bit 2 says "wide":
/// boxed in the heap, and using the second word of a [`Value`](crate::Value) in a register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Word(pub u64);

const TAG_BITS: u32 = 3;
const TAG: u64 = 0b111;
const REFERENCE: u64 = 0b001;
const IMMEDIATE: u64 = 0b010;
const WIDE: u64 = 0b100;

impl Word {
    /// The least integer that a word holds.
    pub const MIN_INT: i64 = i64::MIN >> TAG_BITS;
    /// The greatest integer that a word holds.
    pub const MAX_INT: i64 = i64::MAX >> TAG_BITS;
    /// The absence of a value.
    pub const NIL: Word = Word::immediate(0);
    /// The first word of a float in a register.
    pub const FLOAT: Word = Word(IMMEDIATE | WIDE);

    /// What a weak object holds once it has been cleared.
    pub(crate) const CLEARED: Word = Word(WIDE);

    /// An integer, cut to 61 bits.
    #[inline]
    pub const fn int(number: i64) -> Word {
        Word((number << TAG_BITS) as u64)
    }

    /// An integer, if it fits in 61 bits.
    #[inline]
    pub fn checked_int(number: i64) -> Option<Word> {
        number.checked_mul(1 << TAG_BITS).map(|bits| Word(bits as u64))
    }

    /// A value that is neither a number nor a reference. The machine gives `code` its meaning.
    #[inline]
    pub const fn immediate(code: u64) -> Word {
        Word(code << TAG_BITS | IMMEDIATE)
    }

    /// A reference to an object.
    #[inline]
    pub const fn object(object: Ref) -> Word {
        Word(REFERENCE).retarget(object)
    }

    /// A reference to a slice's parent (in a register) or to its box (in the heap).
    #[inline]
    pub const fn slice(target: Ref) -> Word {
        Word(REFERENCE | WIDE).retarget(target)
    }

    /// A reference to a float's box.
    #[inline]
    pub const fn boxed_float(object: Ref) -> Word {
        Word(REFERENCE | IMMEDIATE | WIDE).retarget(object)
    }

    /// The same kind of reference, to another object.
    #[inline]
    pub const fn retarget(self, object: Ref) -> Word {
        Word((object.index() as u64) << TAG_BITS | self.0 & TAG)
    }

    /// The object that this word keeps alive, whatever the kind of reference.
    #[inline]
    pub fn target(self) -> Option<Ref> {
        (self.0 & REFERENCE != 0).then_some(self.address())
    }

    /// That object, or else address zero. It takes no branch, which a prefetch is not worth.
    #[inline]
    pub(crate) fn target_or_zero(self) -> Ref {
        std::hint::select_unpredictable(self.0 & REFERENCE != 0, self, Word(0)).address()
    }

    /// Whether this is an integer.
    #[inline]
    pub const fn is_int(self) -> bool {
        self.0 & TAG == 0
    }

    /// Whether this is a slice or a float.
    #[inline]
    pub const fn is_wide(self) -> bool {
        self.0 & WIDE != 0
    }

    /// The integer, if this is one.
    #[inline]
    pub fn as_int(self) -> Option<i64> {
        self.is_int().then_some(self.0 as i64 >> TAG_BITS)
    }

    /// The code given to [`Word::immediate`], if this is an immediate.
    #[inline]
    pub fn as_immediate(self) -> Option<u64> {
        (self.0 & TAG == IMMEDIATE).then_some(self.0 >> TAG_BITS)
    }

    /// The object given to [`Word::object`], if this is such a word.
    #[inline]
    pub fn as_object(self) -> Option<Ref> {
        (self.0 & TAG == REFERENCE).then_some(self.address())
    }

    /// The object given to [`Word::slice`], if this is such a word.
    #[inline]
    pub fn as_slice(self) -> Option<Ref> {
        (self.0 & TAG == REFERENCE | WIDE).then_some(self.address())
    }

    /// A slice whose parent is being replaced. It keeps nothing alive.
    pub(crate) const fn detached(number: usize) -> Word {
        Word((number as u64) << TAG_BITS | WIDE)
    }

    pub(crate) fn as_detached(self) -> Option<usize> {
        (self.0 & TAG == WIDE).then_some((self.0 >> TAG_BITS) as usize)
    }

    /// This reference in a form that no trace follows. Any other word stays as it is.
    pub(crate) fn hide(self) -> Word {
        if self.target().is_some() { Word(self.0 << TAG_BITS | WIDE) } else { self }
    }

    /// The reference that a field of a weak object hides, if it hides one.
    #[inline]
    pub fn hidden(self) -> Option<Word> {
        Some(Word(self.as_detached()? as u64)).filter(|word| word.target().is_some())
    }

    /// Whether a [`RootSet`](crate::RootSet) must visit a slot that holds this word.
    #[inline]
    pub fn is_root(self) -> bool {
        self.target().is_some() || self.as_detached().is_some()
    }

    #[inline]
    pub(crate) const fn address(self) -> Ref {
        Ref(Addr((self.0 >> TAG_BITS) as usize))
    }
}

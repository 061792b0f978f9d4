//! Sharing out the seven header bits that belong to the collector.

use crate::{Header, Memory, Ref};

/// Some neighbouring bits of [`Header::bits`], read as a number. Changing one field leaves the rest
/// alone, so parts that [claim](Memory::claim) different bits can work on the same object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    name: &'static str,
    mask: u8,
}

impl BitField {
    /// The bits that are set in `mask`. The name is for messages.
    pub const fn new(name: &'static str, mask: u8) -> BitField {
        assert!(mask != 0 && mask < 1 << 7, "a header has seven bits for the collector");
        BitField { name, mask }
    }

    /// The greatest number that the field holds.
    pub const fn most(self) -> u8 {
        self.mask >> self.mask.trailing_zeros()
    }

    /// The field's value in a header.
    #[inline(always)]
    pub const fn get(self, header: Header) -> u8 {
        (header.bits() & self.mask) >> self.mask.trailing_zeros()
    }

    /// A header with another value in the field.
    #[inline(always)]
    pub const fn with(self, header: Header, value: u8) -> Header {
        let mask = Header(0).with_bits(self.mask).0;
        Header(header.0 & !mask | (value as u64) << mask.trailing_zeros() & mask)
    }

    /// Sets the field of an object, and returns what it was.
    #[inline(always)]
    pub fn replace(self, memory: &mut Memory, object: Ref, value: u8) -> u8 {
        let header = memory.header(object);
        memory.set_header(object, self.with(header, value));
        self.get(header)
    }
}

impl Memory {
    /// Says that a part of the collector uses some header bits.
    ///
    /// # Panics
    /// If another field that was claimed has any of them.
    pub fn claim(&mut self, field: BitField) {
        for other in self.claimed_bits.iter().filter(|&&other| other != field) {
            let names = format!("`{}` and `{}`", other.name, field.name);
            assert!(other.mask & field.mask == 0, "{names} claim the same header bits");
        }
        self.claimed_bits.push(field);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Bytes, HeapSize};

    const LOW: BitField = BitField::new("low", 0b0111);
    const HIGH: BitField = BitField::new("high", 0b1_1000);

    #[test]
    fn a_field_leaves_its_neighbours_alone() {
        let header = HIGH.with(Header::record(1, 2).with_bits(0x7f), 1);
        assert_eq!((header.bits(), LOW.get(header), HIGH.get(header)), (0b110_1111, 7, 1));
    }

    #[test]
    #[should_panic(expected = "`high` and `clash` claim the same header bits")]
    fn two_fields_cannot_claim_one_bit() {
        let mut memory = Memory::new(HeapSize::Fixed(Bytes::kib(1))).unwrap();
        for field in [LOW, HIGH, LOW, BitField::new("clash", 0b11_0000)] {
            memory.claim(field);
        }
    }
}

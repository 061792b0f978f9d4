//! Reference counts in the header's collector bits, with a table for those that overflow them.

use std::collections::BTreeMap;

use crate::{BitField, Memory, Ref, ScratchMeter};

/// The bits that hold a count. The other two are the collector's.
const COUNT: BitField = BitField::new("reference count", 0b1_1111);

/// The bytes of a key and its value, in a B-tree whose nodes may be half full.
const EXCESS_ENTRY: usize = 2 * size_of::<(Ref, u64)>();

/// Exact reference counts.
#[derive(Debug, Default)]
pub struct Counts {
    /// What an object has beyond the most that its header holds.
    excess: BTreeMap<Ref, u64>,
    meter: ScratchMeter,
}

impl Counts {
    /// Counts that are all zero. They claim the five low bits of each header.
    pub fn new(memory: &mut Memory) -> Counts {
        memory.claim(COUNT);
        Counts::default()
    }

    /// Whether nothing counts an object.
    #[inline(always)]
    pub fn is_zero(&self, memory: &Memory, object: Ref) -> bool {
        COUNT.get(memory.header(object)) == 0
    }

    /// Adds one.
    #[inline(always)]
    pub fn increment(&mut self, memory: &mut Memory, object: Ref) {
        memory.work_mut().count_changes += 1;
        let header = memory.header(object);
        if COUNT.get(header) == COUNT.most() {
            *self.excess.entry(object).or_default() += 1;
            self.meter.set(memory, EXCESS_ENTRY * self.excess.len());
        } else {
            memory.set_header(object, header.with_bits(header.bits() + 1));
        }
    }

    /// Takes one away, and says whether none is left.
    #[inline(always)]
    pub fn decrement(&mut self, memory: &mut Memory, object: Ref) -> bool {
        memory.work_mut().count_changes += 1;
        let header = memory.header(object);
        if COUNT.get(header) == COUNT.most()
            && let Some(excess) = self.excess.remove(&object)
        {
            if excess > 1 {
                self.excess.insert(object, excess - 1);
            }
            return false;
        }
        memory.set_header(object, header.with_bits(header.bits() - 1));
        COUNT.get(header) == 1
    }

    /// Forgets the overflows, before the counts are made again from nothing.
    pub fn clear(&mut self) {
        self.excess.clear();
    }
}

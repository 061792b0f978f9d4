//! The old objects that may refer to young ones.

use crate::{Addr, Header, Memory, Ref, Word, Words, WorkList};

/// The collector bit that says a small object is in the set.
const REMEMBERED: u8 = 1 << 6;

/// A small object is remembered whole. A large one is remembered a *card* at a time, so that a
/// few stores into a huge array cost a few cards' scanning. Its card bits follow it in its extent.
#[derive(Debug)]
pub struct RememberedSet {
    card_size: Words,
    entries: WorkList<Entry>,
    draining: WorkList<Entry>,
    slots_scanned: u64,
}

#[derive(Clone, Copy, Debug)]
enum Entry {
    Object(Ref),
    Card(Ref, u32),
}

impl RememberedSet {
    /// An empty set.
    pub fn new(card_size: Words) -> RememberedSet {
        RememberedSet {
            card_size,
            entries: WorkList::default(),
            draining: WorkList::default(),
            slots_scanned: 0,
        }
    }

    /// The words that must follow a large object of this size, for its card bits.
    pub fn card_table_size(&self, size: Words) -> Words {
        Words(size.0.div_ceil(self.card_size.0).div_ceil(64))
    }

    /// Remembers a small object.
    pub fn remember_object(&mut self, memory: &mut Memory, object: Ref) {
        self.remember(memory, Entry::Object(object));
    }

    /// Remembers the card of a large object that holds `slot`.
    pub fn remember_card(&mut self, memory: &mut Memory, object: Ref, slot: Addr) {
        let card: usize = (slot - object.field(0)).0 / self.card_size.0;
        self.remember(memory, Entry::Card(object, card as u32));
    }

    /// Offers each remembered run of slots, as its first address and its length, to `scan`. Those
    /// for which it returns true stay in the set.
    pub fn retain(
        &mut self,
        memory: &mut Memory,
        mut scan: impl FnMut(&mut Memory, Addr, usize) -> bool,
    ) {
        std::mem::swap(&mut self.entries, &mut self.draining);
        while let Some(entry) = self.draining.pop() {
            let (object, first, most): (Ref, usize, usize) = match entry {
                Entry::Object(object) => (object, 0, usize::MAX),
                Entry::Card(object, card) => {
                    (object, card as usize * self.card_size.0, self.card_size.0)
                }
            };
            let count: usize = most.min(memory.header(object).traced_fields() - first);
            self.slots_scanned += count as u64;
            if scan(memory, object.field(first), count) {
                self.entries.push(memory, entry);
            } else {
                entry.set_flag(memory, false);
            }
        }
    }

    /// Forgets everything. Call it before any remembered object moves.
    pub fn clear(&mut self, memory: &mut Memory) {
        while let Some(entry) = self.entries.pop() {
            entry.set_flag(memory, false);
        }
    }

    /// How many slots [`RememberedSet::retain`] has offered.
    pub fn slots_scanned(&self) -> u64 {
        self.slots_scanned
    }

    fn remember(&mut self, memory: &mut Memory, entry: Entry) {
        if !entry.set_flag(memory, true) {
            self.entries.push(memory, entry);
        }
    }
}

impl Entry {
    /// Sets the bit that says this entry is in the set, and returns what it was.
    fn set_flag(self, memory: &mut Memory, on: bool) -> bool {
        let (address, bit): (Addr, u64) = match self {
            Entry::Object(object) => (object.0, Header(0).with_bits(REMEMBERED).0),
            Entry::Card(object, card) => {
                let table: Addr = object.0 + memory.header(object).size();
                (table + Words(card as usize / 64), 1 << (card % 64))
            }
        };
        let bits: u64 = memory.load(address).0;
        memory.store(address, Word(if on { bits | bit } else { bits & !bit }));
        bits & bit != 0
    }
}

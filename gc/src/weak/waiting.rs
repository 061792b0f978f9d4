//! The ephemerons and registrations that wait for an object to be reached: themselves, or their keys.
//!
//! Whatever counts an object as traced also wakes those that wait for it. So a pass takes linear time in any
//! order. The table's chains run through the weak objects, so it needs little memory of its own.

use super::layout::{KEY, LINK};
use super::lists::{link_to, linked};
use crate::{Memory, Ref, Word};

/// The objects for each chain of the table.
const LOAD: usize = 4;

#[derive(Debug, Default)]
pub(super) struct Waiting {
    /// The start of each chain, as a link. It is empty unless anything may wait.
    chains: Vec<u64>,
    /// The chains before this one have been emptied.
    emptied: usize,
    /// How many objects have been reached.
    pub(super) reached: u64,
}

impl Waiting {
    pub(super) fn firsts(&self) -> impl Iterator<Item = Option<Ref>> {
        self.chains.iter().map(|&link| linked(Word(link)))
    }

    pub(super) fn is_open(&self) -> bool {
        !self.chains.is_empty()
    }

    /// Fibonacci hashing, scaled to the table.
    fn chain_of(&self, object: Ref) -> usize {
        let hash = (object.index() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((u128::from(hash) * self.chains.len() as u128) >> 64) as usize
    }
}

impl Memory {
    /// Makes a table for this many objects, or none.
    pub(super) fn open_waiting(&mut self, count: usize) {
        let chains = vec![0; count.div_ceil(LOAD)];
        self.remove_scratch(size_of_val(&self.weak.pass.waiting.chains[..]));
        self.add_scratch(size_of_val(&chains[..]));
        self.weak.pass.waiting = Waiting { chains, ..Waiting::default() };
        self.update_watching();
    }

    pub(crate) fn has_waiting(&self) -> bool {
        self.weak.pass.waiting.is_open()
    }

    pub(super) fn wait(&mut self, waiter: Ref, awaited: Ref) {
        let waiting = &mut self.weak.pass.waiting;
        let chain = waiting.chain_of(awaited);
        waiting.emptied = 0;
        let next = std::mem::replace(&mut waiting.chains[chain], link_to(Some(waiter)).0);
        self.store(waiter.field(LINK), Word(next));
    }

    /// Hears that a trace has reached the object that was at this address.
    pub(crate) fn wake(&mut self, object: Ref) {
        let waiting = &mut self.weak.pass.waiting;
        if !waiting.is_open() {
            return;
        }
        waiting.reached += 1;
        let chain = waiting.chain_of(object);
        let mut next = linked(Word(std::mem::take(&mut waiting.chains[chain])));
        while let Some(waiter) = next {
            next = linked(self.load(waiter.field(LINK)));
            if waiter == object || self.hidden(waiter, KEY) == Some(object) {
                self.examine_again(waiter);
            } else {
                self.wait(waiter, object);
            }
        }
    }

    /// Takes any object out of the table.
    pub(super) fn take_waiting(&mut self) -> Option<Ref> {
        loop {
            let waiting = &self.weak.pass.waiting;
            let chain = waiting.emptied;
            if let Some(waiter) = linked(Word(*waiting.chains.get(chain)?)) {
                self.weak.pass.waiting.chains[chain] = self.load(waiter.field(LINK)).0;
                return Some(waiter);
            }
            self.weak.pass.waiting.emptied += 1;
        }
    }
}

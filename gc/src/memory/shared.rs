//! The heap as several threads see it at once.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use prefetch_index::prefetch_index;
use zerocopy::{FromBytes, IntoBytes};

use super::{Memory, SideTable};
use crate::{Addr, Header, Ref, Word};

/// The heap's words, as atomics. Starting and joining the threads orders their accesses with all others, so
/// `Relaxed` is enough for a mark.
#[derive(Clone, Copy, Debug)]
pub struct SharedMemory<'a> {
    words: &'a [AtomicU64],
}

impl<'a> SharedMemory<'a> {
    /// Every word, by address.
    #[inline(always)]
    pub fn words(self) -> &'a [AtomicU64] {
        self.words
    }

    /// The word at an address, for an atomic operation.
    #[inline(always)]
    pub fn at(self, address: Addr) -> &'a AtomicU64 {
        &self.words[address.0]
    }

    /// What that word holds.
    #[inline(always)]
    pub fn load(self, address: Addr) -> Word {
        Word(self.at(address).load(Relaxed))
    }

    /// An object's header.
    #[inline(always)]
    pub fn header(self, object: Ref) -> Header {
        Header(self.load(object.0).0)
    }

    /// Starts to fetch one word. Any address will do.
    #[inline(always)]
    pub fn prefetch_word(self, address: Addr) {
        prefetch_index(self.words, address.0);
    }
}

fn atomics(bytes: &mut [u8]) -> &[AtomicU64] {
    <[AtomicU64]>::mut_from_bytes(bytes).expect("words are aligned")
}

impl Memory {
    pub(crate) fn shared(&mut self) -> SharedMemory<'_> {
        SharedMemory { words: atomics(self.words_mut().as_flattened_mut()) }
    }
}

impl SideTable {
    /// The table's words, for several threads to change at once.
    pub fn shared(&mut self) -> &[AtomicU64] {
        atomics(self[..].as_mut_bytes())
    }
}

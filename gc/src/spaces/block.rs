//! Blocks that are aligned to their size, so that an object's address gives its block's header.

use crate::options::{AUTO, OptionKind, OptionSpec, Options};
use crate::{Addr, Bytes, Extent, Memory, Word, Words};

const LEAST: Bytes = Bytes::kib(2);
const MOST: Bytes = Bytes::kib(32);

/// The bytes that a block takes in its space's lists, outside the heap: an entry in the list of all blocks, and one
/// in a set of those that are to be swept, reused or evacuated.
const LIST_ENTRIES: usize = 24;

/// The option that the block-structured spaces read.
pub const BLOCK_OPTION: OptionSpec = OptionSpec {
    name: "block",
    kind: OptionKind::Size(LEAST, MOST),
    default: AUTO,
    help: "size of a block or region, rounded down to a power of two (auto: 32K, or 1/128 of a smaller budget)",
};

/// The size of a space's blocks.
#[derive(Clone, Copy, Debug)]
pub(super) struct BlockSize {
    pub(super) words: Words,
}

impl BlockSize {
    pub(super) fn new(memory: &Memory, options: &Options) -> BlockSize {
        let size = options
            .size(BLOCK_OPTION.name)
            .unwrap_or((memory.budget().bytes() / 128).clamp(LEAST, MOST));
        BlockSize { words: Words(1 << size.words().0.ilog2()) }
    }

    /// The start of the block that holds an address, and the address's offset in it.
    #[inline(always)]
    pub(super) fn split(self, address: Addr) -> (Addr, usize) {
        let offset = address.0 & (self.words.0 - 1);
        (Addr(address.0 - offset), offset)
    }

    /// A new block whose header is zero.
    pub(super) fn acquire(self, memory: &mut Memory, header: Words) -> Option<Addr> {
        let block = memory.acquire_aligned(self.words)?.start;
        memory.add_scratch(LIST_ENTRIES);
        memory.fill(block, header, Word(0));
        Some(block)
    }

    pub(super) fn release(self, memory: &mut Memory, block: Addr) {
        memory.remove_scratch(LIST_ENTRIES);
        memory.release(Extent { start: block, size: self.words });
    }
}

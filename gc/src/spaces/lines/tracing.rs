//! Tracing one object: marking it and its lines, or copying it to a clean block.

use super::{IS_CANDIDATE, LINE, LINE_MARKS, LIVE, LineSpace, MARK, Moving};
use crate::spaces::bump::Bump;
use crate::{Addr, Grey, Memory, Ref, Trace, Word, Words};

/// Evacuation is opportunistic: an object in a candidate block stays where it is if there is no room.
impl Trace for LineSpace {
    fn survivor(&self, memory: &Memory, object: Ref) -> Option<Ref> {
        let header = memory.header(object);
        header.forwarded().or((MARK.get(header) == self.epoch).then_some(object))
    }

    #[inline(always)]
    fn prefetch_marks(&self, memory: &Memory, object: Ref) {
        let (block, _) = self.block_size.split(object.0);
        memory.prefetch_word(block);
    }

    #[inline(always)]
    fn trace_object(&mut self, memory: &mut Memory, grey: &mut Grey, object: Ref) -> Ref {
        let header = memory.header(object);
        match header.forwarded() {
            Some(copy) => copy,
            None => self.trace_sized(memory, grey, object, header.size()),
        }
    }
}

impl LineSpace {
    /// [`Trace::trace_object`], for an object that has not been forwarded.
    #[inline(always)]
    pub(crate) fn trace_sized(
        &mut self,
        memory: &mut Memory,
        grey: &mut Grey,
        object: Ref,
        size: Words,
    ) -> Ref {
        let header = memory.header(object);
        if MARK.get(header) == self.epoch {
            return object;
        }
        let marked = MARK.with(header, self.epoch);
        if self.is_in_candidate(memory, object)
            && let Some(to) = self.evacuation_room(memory, size)
        {
            let copy = memory.forward_sized(object, marked, size, to);
            grey.push(memory, copy);
            return copy;
        }
        memory.set_header(object, marked);
        self.mark_lines(memory, object.0, size);
        grey.push_marked(memory, object, size);
        object
    }

    #[inline(always)]
    fn is_in_candidate(&self, memory: &Memory, object: Ref) -> bool {
        let (block, _) = self.block_size.split(object.0);
        match self.moving {
            Moving::Nothing => false,
            Moving::Candidates => memory.load(block + IS_CANDIDATE) != Word(0),
            Moving::Everything => true,
        }
    }

    /// Room for a copy of an object in a candidate block, if any is left.
    #[inline(always)]
    fn evacuation_room(&mut self, memory: &mut Memory, size: Words) -> Option<Addr> {
        if let Some(address) = self.overflow.allocate(size) {
            return Some(address);
        }
        self.spare_blocks = self.spare_blocks.checked_sub(1)?;
        self.overflow = self.block_after(memory, self.overflow)?;
        self.overflow.allocate(size)
    }

    /// During a trace, copies an object from another space to a clean block, for which there must be room.
    #[inline(always)]
    pub fn take_in(
        &mut self,
        memory: &mut Memory,
        grey: &mut Grey,
        object: Ref,
        size: Words,
    ) -> Ref {
        let header = MARK.with(memory.header(object).with_bits(0), self.epoch);
        let to = loop {
            match self.hole.allocate(size) {
                Some(to) => break to,
                None => {
                    self.hole =
                        self.block_after(memory, self.hole).expect("there is room for the copy")
                }
            }
        };
        let copy = memory.forward_sized(object, header, size, to);
        grey.push(memory, copy);
        copy
    }

    /// A clean block for copies, in place of one that is full.
    #[cold]
    fn block_after(&mut self, memory: &mut Memory, full: Bump) -> Option<Bump> {
        let clean = self.clean_block(memory)?;
        self.mark_copies(memory, full);
        Some(Bump::new(clean))
    }

    /// Copies lie end to end, so their lines are marked all at once, when no more will join them.
    pub(super) fn mark_copies(&self, memory: &mut Memory, copies: Bump) {
        if copies.used() > Words(0) {
            self.mark_lines(memory, copies.start, copies.used());
        }
    }

    #[inline(always)]
    fn mark_lines(&self, memory: &mut Memory, start: Addr, size: Words) {
        let (block, offset) = self.block_size.split(start);
        let first = offset / LINE.0;
        let last = (offset + size.0 - 1) / LINE.0;
        memory.add_to(block + LIVE, size);
        if size <= LINE && first / 64 == last / 64 {
            let marks = block + LINE_MARKS + Words(first / 64);
            memory.store(marks, Word(memory.load(marks).0 | 1 << (first % 64) | 1 << (last % 64)));
        } else {
            std::hint::cold_path();
            memory.set_bits(block + LINE_MARKS, first, last + 1 - first, true);
        }
    }
}

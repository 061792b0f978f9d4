//! Marking cells with several threads.

use super::{FreeListSpace, MARKS, mark_word};
use crate::spaces::block::BlockSize;
use crate::trace::PendingBits;
use crate::{Addr, Header, Marked, Marker, Ref, SharedMemory, Words};

#[derive(Clone)]
struct CellMarker {
    block_size: BlockSize,
    pending: PendingBits,
    /// It includes objects whose bits are pending, until another thread is found to have set those first.
    marked: Marked,
}

impl FreeListSpace {
    /// What marks small objects for one thread.
    pub fn marker(&self) -> impl Marker + use<> {
        CellMarker {
            block_size: self.block_size,
            pending: PendingBits::default(),
            marked: Marked::default(),
        }
    }
}

impl Marker for CellMarker {
    #[inline(always)]
    fn mark(&mut self, memory: SharedMemory<'_>, object: Ref, header: Header) -> bool {
        let word = mark_word(self.block_size, object);
        let bits = self.pending.word(memory.words(), word.0, |word, lost| {
            uncount(&mut self.marked, memory, self.block_size, Addr(word), lost);
        });
        let bit = 1 << (object.index() % 64);
        let was_clear = *bits & bit == 0;
        if was_clear {
            *bits |= bit;
            self.marked.size += header.size();
        }
        was_clear
    }

    #[inline(always)]
    fn prefetch_marks(&self, memory: SharedMemory<'_>, object: Ref) {
        memory.prefetch_word(mark_word(self.block_size, object));
    }

    fn finish(mut self, memory: SharedMemory<'_>) -> Marked {
        self.pending.finish(memory.words(), |word, lost| {
            uncount(&mut self.marked, memory, self.block_size, Addr(word), lost);
        });
        self.marked
    }
}

/// Takes back the objects that some bits of a word of marks stand for.
#[cold]
fn uncount(
    marked: &mut Marked,
    memory: SharedMemory<'_>,
    blocks: BlockSize,
    word: Addr,
    bits: u64,
) {
    let (block, offset) = blocks.split(word);
    let first = block + Words((offset - MARKS.0) * 64);
    let objects = (0..64).filter(|bit| bits & 1 << bit != 0).map(|bit| Ref(first + Words(bit)));
    for header in objects.map(|object| memory.header(object)) {
        marked.size -= header.size();
        marked.repeated_slots += header.traced_fields() as u64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::Options;
    use crate::spaces::BLOCK_OPTION;
    use crate::{Bytes, HeapSize, Memory};

    #[test]
    fn an_object_that_two_threads_mark_at_once_is_counted_once() {
        let mut memory = Memory::new(HeapSize::Fixed(Bytes::mib(8))).unwrap();
        let mut space = FreeListSpace::new(&memory, &Options::parse(&[BLOCK_OPTION], []).unwrap());
        let pair = Header::record(0, 2);
        let objects: Vec<_> =
            (0..100).map(|_| space.allocate(&mut memory, Words(3)).unwrap()).collect();
        objects.iter().for_each(|&object| memory.set_header(object, pair));

        let shared = memory.shared();
        let mut markers = [space.marker(), space.marker()];
        for (marker, own) in markers.iter_mut().zip([&objects[..70], &objects[40..]]) {
            assert!(own.iter().all(|&object| marker.mark(shared, object, pair)));
            assert!(!marker.mark(shared, own[0], pair));
        }
        assert_eq!(
            markers.map(|marker| marker.finish(shared)),
            [Words(210).into(), Marked { size: Words(90), repeated_slots: 60 }]
        );
        assert!(objects.iter().all(|&object| space.is_marked(&memory, object)));
    }
}

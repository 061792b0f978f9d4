//! Sliding with several threads.
//!
//! Threads take the arena's chunks in order. Each updates the references in its chunk, lifts the live words into
//! a buffer, and sets them down at their new address once the chunks that were there have been lifted too. Those
//! are lower, so they were taken earlier, and lifting waits for nothing: no thread waits long, or for ever.
//!
//! The Compressor gets room to move into from virtual memory. Here it is one chunk's buffer for each thread.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::MarkCompact;
use super::bitmap::CHUNK;
use crate::crew::Worker;
use crate::trace::LOOK_AHEAD;
use crate::{Addr, Extent, Memory, Ref, SharedMemory, Words};

/// Sliding less than this takes too little time to pay for starting a thread.
const LEAST_SHARED: Words = Words(1 << 18);

struct Slide<'a> {
    collector: &'a MarkCompact,
    next_chunk: AtomicUsize,
    is_lifted: Vec<AtomicBool>,
}

impl MarkCompact {
    pub(super) fn shares_sliding(&self, memory: &Memory, live: Words) -> bool {
        let least = if memory.is_stressed { CHUNK } else { LEAST_SHARED };
        self.grey.threads() > 1 && live >= least && !memory.is_watched()
    }

    pub(super) fn slide_in_parallel(&self, memory: &mut Memory, live: Words) {
        let top = self.arena.top();
        let slide = Slide {
            collector: self,
            next_chunk: AtomicUsize::new(0),
            is_lifted: (0..top.0.div_ceil(CHUNK.0)).map(|_| AtomicBool::new(false)).collect(),
        };
        let buffers = vec![Vec::new(); self.grey.threads()];
        memory.note_stacks((CHUNK * buffers.len()).bytes());
        let slots = memory.share_out(buffers, |worker, buffer| slide.work(worker, buffer));

        let in_place = self.settled - Addr(0);
        let work = memory.work_mut();
        work.slots += slots.into_iter().sum::<u64>();
        work.marked += in_place.bytes();
        work.copied += (live - in_place).bytes();
    }
}

impl Slide<'_> {
    /// Returns how many slots it looked at.
    fn work(&self, worker: &mut Worker<'_>, mut buffer: Vec<u64>) -> u64 {
        let mut slots = 0;
        loop {
            let chunk = self.next_chunk.fetch_add(1, Relaxed);
            if chunk >= self.is_lifted.len() {
                return slots;
            }
            worker.recruit();
            buffer.clear();
            slots += self.lift(worker.memory, chunk, &mut buffer) as u64;
            self.is_lifted[chunk].store(true, Release);
            if buffer.is_empty() {
                continue;
            }
            let lowest_moved = self.collector.settled.max(Addr(chunk * CHUNK.0));
            let to = self.collector.moved(Ref(lowest_moved)).index();
            let below = &self.is_lifted[to / CHUNK.0..(to + buffer.len()).div_ceil(CHUNK.0)];
            let is_clear = || below.iter().all(|is_lifted| is_lifted.load(Acquire)).then_some(());
            if worker.wait_for(is_clear).is_none() {
                return slots;
            }
            for (place, &word) in worker.memory.words()[to..].iter().zip(&buffer) {
                place.store(word, Relaxed);
            }
        }
    }

    /// Updates a chunk's live words and adds those that move to `buffer`. Returns how many are slots.
    fn lift(&self, memory: SharedMemory<'_>, chunk: usize, buffer: &mut Vec<u64>) -> usize {
        let bitmap = &self.collector.bitmap;
        let chunk_start = Addr(chunk * CHUNK.0);
        let chunk_end = self.collector.arena.top().min(chunk_start + CHUNK);
        let update = |start: Addr, end: Addr| {
            self.update(memory, Extent { start, size: end.min(chunk_end).max(start) - start })
        };
        let mut slots = 0;
        let mut object = chunk_start;
        if let Some(&(straddler, header)) = bitmap.straddlers[chunk].get() {
            slots += update(chunk_start, straddler.field(header.traced_fields()));
            object = straddler.0 + header.size();
        }
        let mut start = bitmap.next(chunk_start, chunk_end, true);
        while start < chunk_end {
            let end = bitmap.next(start, chunk_end, false);
            object = object.max(start);
            while object < end {
                let header = memory.header(Ref(object));
                slots += update(Ref(object).field(0), Ref(object).field(header.traced_fields()));
                object = object + header.size();
            }
            if start >= self.collector.settled {
                buffer.extend(memory.words()[start.0..end.0].iter().map(|word| word.load(Relaxed)));
            }
            start = bitmap.next(end, chunk_end, true);
        }
        slots
    }

    #[inline(always)]
    fn update(&self, memory: SharedMemory<'_>, slots: Extent) -> usize {
        for slot in (slots.start.0..slots.end().0).map(Addr) {
            if slot + LOOK_AHEAD < self.collector.arena.top() {
                self.collector.prefetch_tables(memory.load(slot + LOOK_AHEAD).target_or_zero());
            }
            let word = memory.load(slot);
            if let Some(target) = word.target() {
                memory.at(slot).store(word.retarget(self.collector.moved(target)).0, Relaxed);
            }
        }
        slots.size.0
    }
}

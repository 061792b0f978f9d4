//! Marking by work stealing.
//!
//! Each thread scans from a private stack, as one thread alone does. Now and then it looks at its deque, and if
//! that is empty puts about half of its work there, for an idle thread to steal. So a thread from which nobody
//! steals pays almost nothing.
//!
//! Invariant: `Market::outstanding` counts the busy threads and the batches in deques.
//!
//! T. Endo, K. Taura and A. Yonezawa, "A scalable mark-sweep garbage collector on large-scale shared-memory
//! machines", SC 1997.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use crossbeam_deque::{Stealer, Worker as Deque};

use super::grey::{Grey, PIECE, Rest};
use super::parallel::Marker;
use super::prefetch::{PrefetchQueue, Stream, prefetch_backwards};
use crate::crew::Worker;
use crate::memory::OwnMeter;
use crate::{Addr, Bytes, Extent, Memory, ObjectStack, Ref, SharedMemory, Words};

/// The words scanned between two looks at the deque: some microseconds, beside which a steal is cheap.
const STINT: usize = 4096;
/// A thread whose offers have been used up within a stint, this many times running, is better off alone.
const LONELY_STINTS: usize = 16;

/// Some slots of a long object.
#[derive(Clone, Copy)]
struct Slots {
    start: Addr,
    end: Addr,
}

enum Batch {
    Objects(Vec<Ref>),
    Slots(Slots),
}

struct Market {
    stealers: Vec<Stealer<Batch>>,
    outstanding: AtomicUsize,
}

/// One thread's grey objects.
struct Scanner {
    stack: ObjectStack,
    unfinished: Vec<Slots>,
    stream: Stream,
    meter: OwnMeter,
    deque: Deque<Batch>,
    is_busy: bool,
    steals: u64,
    slots: u64,
}

/// Marks until nothing is grey, or until the rest cannot be shared, which it leaves in `grey`. Returns the size
/// that the markers counted.
pub(super) fn drain(grey: &mut Grey, memory: &mut Memory, marker: impl Marker) -> Words {
    let mut scanners: Vec<_> = (0..grey.threads()).map(|_| Scanner::new(memory)).collect();
    let first = &mut scanners[0];
    first.is_busy = true;
    first.stack = grey.stack.take();
    while let Some(Rest { object, first: field }) = grey.unfinished.pop() {
        let end = object.field(memory.header(object).traced_fields());
        first.unfinished.push(Slots { start: object.field(field), end });
    }
    let market = Market {
        stealers: scanners.iter().map(|scanner| scanner.deque.stealer()).collect(),
        outstanding: AtomicUsize::new(1),
    };
    let kits = scanners.into_iter().map(|scanner| (scanner, marker.clone())).collect();
    let ended = memory.share_out(kits, |worker, (mut scanner, mut marker)| {
        scanner.work(worker, &market, &mut marker);
        (scanner, marker.finish(worker.memory))
    });

    let mut marked = Words(0);
    let mut stack_bytes = Bytes(0);
    let mut slots = memory.work().slots;
    let mut repeated_slots = 0;
    for (scanner, own) in ended {
        marked += own.size;
        slots += scanner.slots;
        repeated_slots += own.repeated_slots;
        stack_bytes += scanner.meter.used;
        memory.thread_use.steals += scanner.steals;
        if !scanner.stack.is_empty() {
            grey.stack = scanner.stack;
        }
    }
    memory.work_mut().slots = slots.saturating_sub(repeated_slots);
    memory.note_stacks(stack_bytes);
    marked
}

impl Scanner {
    fn new(memory: &Memory) -> Scanner {
        Scanner {
            stack: ObjectStack::default(),
            unfinished: Vec::new(),
            stream: Stream::default(),
            meter: OwnMeter::new(memory),
            deque: Deque::new_lifo(),
            is_busy: false,
            steals: 0,
            slots: 0,
        }
    }

    fn work(&mut self, worker: &mut Worker<'_>, market: &Market, marker: &mut impl Marker) {
        while self.is_busy || self.find_work(worker, market) {
            worker.recruit();
            let mut lonely = 0;
            while !worker.is_abandoned() && !self.scan_stint(worker.memory, marker) {
                lonely = if market.outstanding.load(Acquire) == 1 { lonely + 1 } else { 0 };
                if lonely >= LONELY_STINTS && self.unfinished.is_empty() {
                    break;
                }
                if self.deque.is_empty()
                    && let Some(batch) = self.split()
                {
                    market.outstanding.fetch_add(1, AcqRel);
                    self.deque.push(batch);
                }
            }
            self.is_busy = false;
            market.outstanding.fetch_sub(1, AcqRel);
        }
    }

    /// Takes a batch, and with it the batch's place in the count. Says false once there will be no more.
    fn find_work(&mut self, worker: &mut Worker<'_>, market: &Market) -> bool {
        let batch = worker.wait_for(|| {
            let batch = self.deque.pop().or_else(|| {
                let stolen = market.stealers.iter().find_map(|other| other.steal().success());
                stolen.inspect(|_| self.steals += 1)
            });
            (batch.is_some() || market.outstanding.load(Acquire) == 0).then_some(batch)
        });
        match batch.flatten() {
            Some(Batch::Slots(slots)) => self.unfinished.push(slots),
            Some(Batch::Objects(objects)) => {
                objects.into_iter().for_each(|object| self.stack.push_to(&mut self.meter, object));
            }
            None => return false,
        }
        true
    }

    /// Gives up about half of the work, if it has parts.
    fn split(&mut self) -> Option<Batch> {
        if let Some(oldest) = self.unfinished.first_mut()
            && oldest.end - oldest.start >= Words(2 * PIECE)
        {
            let middle = oldest.start + (oldest.end - oldest.start) / 2;
            let end = std::mem::replace(&mut oldest.end, middle);
            return Some(Batch::Slots(Slots { start: middle, end }));
        }
        let objects = self.stack.split();
        if objects.is_empty() {
            self.unfinished.pop().map(Batch::Slots)
        } else {
            Some(Batch::Objects(objects))
        }
    }

    /// Scans about [`STINT`] words, and says whether that left this thread nothing.
    #[inline(never)]
    fn scan_stint(&mut self, memory: SharedMemory<'_>, marker: &mut impl Marker) -> bool {
        let mut queue = PrefetchQueue::default();
        queue.stream = self.stream;
        let mut scanned = 0;
        loop {
            while scanned < STINT
                && let Some(Slots { start, mut end }) = self.pop(memory)
            {
                if end.0 - start.0 > PIECE {
                    self.unfinished.push(Slots { start: start + Words(PIECE), end });
                    end = start + Words(PIECE);
                }
                scanned += end.0 - start.0 + 1;
                self.slots += (end.0 - start.0) as u64;
                prefetch_backwards(memory.words(), Extent { start, size: end - start });
                for slot in (start.0..end.0).rev().map(Addr) {
                    if let Some(target) = memory.load(slot).target()
                        && let Some((_, due)) = queue.delay(memory.words(), slot, target, || {
                            marker.prefetch_marks(memory, target)
                        })
                    {
                        self.follow(memory, marker, due);
                    }
                }
            }
            let Some((_, due)) = queue.take() else {
                self.stream = queue.stream;
                return scanned < STINT;
            };
            self.follow(memory, marker, due);
        }
    }

    #[inline(always)]
    fn pop(&mut self, memory: SharedMemory<'_>) -> Option<Slots> {
        let Some(object) = self.stack.pop() else { return self.unfinished.pop() };
        let end = object.field(memory.header(object).traced_fields());
        Some(Slots { start: object.field(0), end })
    }

    #[inline(always)]
    fn follow(&mut self, memory: SharedMemory<'_>, marker: &mut impl Marker, object: Ref) {
        if marker.mark(memory, object, memory.header(object)) {
            self.stack.push_to(&mut self.meter, object);
        }
    }
}

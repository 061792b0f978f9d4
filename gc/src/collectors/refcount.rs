//! Deferred, coalescing reference counting, with a backup trace for cycles.
//!
//! Counts are brought up to date only at a collection, which ends an *epoch*. *Deferred*: the roots
//! are counted then, and uncounted at the next. *Coalescing*: the first store to an object in an
//! epoch logs what it held, and the collection counts what it holds by then, so the stores between
//! cost nothing. A large array is logged a slot at a time. A new object counts its children only
//! once something counts it, so one that dies young is freed with no counting at all.
//!
//! Freeing is *lazy*: a pause frees no more than twice what the epoch allocated, and the other dead objects
//! wait. Only a store can close a cycle. If there has been one, a trace frees cycles and makes the counts
//! afresh, when the heap is full and much of what it holds is new since the last.
//!
//! What weak objects keep alive is counted as roots are. So an epoch clears the references to what it frees,
//! and a datum that refers to its own key is a cycle like any other.
//!
//! Invariant: after an epoch, a count is the number of references from roots and from counted objects, dead
//! ones that are waiting included.
//!
//! L. Deutsch and D. Bobrow, CACM 19(9), 1976; Y. Levanoni and E. Petrank, OOPSLA 2001;
//! R. Shahriyar, S. Blackburn and D. Frampton, "Down for the count?", ISMM 2012.

mod ledger;

use crate::options::{OptionKind, OptionSpec, Options};
use crate::spaces::{AfterSweep, BLOCK_OPTION, NonMoving};
use crate::{
    Bytes, Cause, Collection, CollectionKind, Collector, Counters, Goal, Grey, Memory, Plan, Ref,
    Roots, Store, Trace, WeakScope, WeakTracer, Words,
};
use ledger::Ledger;

/// A pause frees this many times what its epoch allocated, so that it outruns the program.
const FREEING_RATE: usize = 2;

/// Every epoch visits all weak objects, as it does the roots, so they lengthen it by about their size.
const WEAK_OBJECT: Words = Words(4);

/// The `refcount` collector.
#[derive(Debug)]
pub struct RefCount {
    space: NonMoving,
    ledger: Ledger,
    grey: Grey,
    /// The `epoch` option, and the length of this epoch.
    least_epoch: Words,
    epoch: Words,
    /// What this epoch has allocated.
    allocated: Words,
    may_have_cycles: bool,
    live_at_last_trace: Words,
    /// The footprint when the heap could last be resized.
    sized_footprint: Words,
    backup_traces: u64,
}

impl Plan for RefCount {
    const NAME: &'static str = "refcount";
    const SUMMARY: &'static str =
        "deferred reference counting; coalescing, with a backup trace for cycles";
    const OPTIONS: &'static [OptionSpec] = &[
        BLOCK_OPTION,
        OptionSpec {
            name: "epoch",
            kind: OptionKind::Size(Bytes::kib(1), Bytes::mib(1 << 16)),
            default: "1M",
            help: "allocation between two updates of the counts, or twice the roots' size if more",
        },
    ];

    fn new(memory: &mut Memory, options: &Options) -> RefCount {
        memory.enable_weak();
        let epoch = options.size("epoch").expect("the epoch has a default").words();
        RefCount {
            space: NonMoving::new(memory, options),
            ledger: Ledger::new(memory),
            grey: Grey::default(),
            least_epoch: epoch,
            epoch,
            allocated: Words(0),
            may_have_cycles: false,
            live_at_last_trace: Words(0),
            sized_footprint: Words(0),
            backup_traces: 0,
        }
    }
}

impl Collector for RefCount {
    #[inline(always)]
    fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        if self.allocated >= self.epoch && !memory.in_scope() {
            return None;
        }
        let object = self.space.allocate(memory, size, Ledger::trailer(size))?;
        self.allocated += size;
        self.ledger.log_new(memory, object);
        Some(object)
    }

    #[inline(always)]
    fn write_barrier(&mut self, memory: &mut Memory, store: Store) {
        self.may_have_cycles |= store.new.target().is_some();
        self.ledger.log_store(memory, &self.space, store);
    }

    fn collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, goal: Goal) -> Collection {
        let kind = match goal {
            Goal::Full if self.may_have_cycles || memory.weak_count() > 0 => {
                self.trace(memory, roots)
            }
            Goal::Full => {
                self.ledger.update_counts(memory, roots);
                self.ledger.free_dead(memory, &mut self.space, Words(usize::MAX));
                CollectionKind::Full
            }
            Goal::Step => self.end_epoch(memory, roots),
        };
        if kind.covers_heap() {
            self.sized_footprint = memory.footprint();
        }
        self.epoch = self.least_epoch.max((roots.size() + WEAK_OBJECT * memory.weak_count()) * 2);
        self.allocated = Words(0);
        Collection::new(kind, self.ledger.counted())
    }

    fn leave_scope(&mut self, _: &mut Memory) -> bool {
        self.allocated >= self.epoch
    }

    fn space_of(&self, _: Ref, size: Words) -> &'static str {
        self.space.name_for(size)
    }

    fn counters(&self, counters: &mut Counters) {
        self.space.counters(counters);
        self.ledger.counters(counters);
        counters.insert("backup_traces".to_owned(), self.backup_traces);
    }
}

impl RefCount {
    fn end_epoch(&mut self, memory: &mut Memory, roots: &mut Roots<'_>) -> CollectionKind {
        let was_due = self.allocated >= self.epoch && memory.cause() != Cause::NativeRetry;
        let lacking = memory.refused().filter(|_| !was_due);
        let budget = self.allocated.max(self.epoch) * FREEING_RATE;

        self.ledger.update_counts(memory, roots);
        if memory.weak_count() > 0 {
            self.ledger
                .process_weak(memory, if lacking.is_some() { Words(usize::MAX) } else { budget });
        }
        while self.ledger.free_dead(memory, &mut self.space, budget) {
            if lacking.is_none_or(|size| self.has_room_for(memory, size)) {
                return CollectionKind::Increment;
            }
        }

        // Counting has done all that it can. Cycles may have doubled the heap, or taken half of its room.
        let live = self.live_at_last_trace;
        let suspect = self.ledger.counted().saturating_sub(live);
        let is_suspicious = suspect > live.min(memory.limit().saturating_sub(live) / 2);
        if lacking.is_some() && (self.may_have_cycles || memory.weak_count() > 0) && is_suspicious {
            return self.trace(memory, roots);
        }
        if lacking.is_some() && memory.can_grow() || memory.footprint() * 2 < self.sized_footprint {
            self.sized_footprint = memory.footprint();
            memory.ask_for_new_limit();
        }
        CollectionKind::Increment
    }

    fn has_room_for(&self, memory: &Memory, size: Words) -> bool {
        let cells = &self.space.cells;
        memory.available() >= size + Ledger::trailer(size) + cells.block_size()
            || !cells.is_large(size) && cells.has_cell_for(size)
    }

    /// Marks and sweeps, and counts each reference that it follows.
    fn trace(&mut self, memory: &mut Memory, roots: &mut Roots<'_>) -> CollectionKind {
        self.ledger.clear(memory);
        self.space.clear_marks(memory);
        let recount = Recount { space: &mut self.space, ledger: &mut self.ledger };
        let mut retrace = Retrace { recount, grey: &mut self.grey };
        roots.trace(|object| retrace.keep(memory, object));
        retrace.drain(memory);
        memory.process_weak(WeakScope::All, &mut retrace);
        self.live_at_last_trace = self.space.release(memory, AfterSweep::ClearMarks);
        while self.space.sweep_one(memory).is_some() {}
        self.ledger.set_counted(self.live_at_last_trace);
        self.backup_traces += 1;
        CollectionKind::Full
    }
}

struct Recount<'a> {
    space: &'a mut NonMoving,
    ledger: &'a mut Ledger,
}

impl Trace for Recount<'_> {
    fn survivor(&self, memory: &Memory, object: Ref) -> Option<Ref> {
        self.space.survivor(memory, object)
    }

    #[inline(always)]
    fn prefetch_marks(&self, memory: &Memory, object: Ref) {
        self.space.prefetch_marks(memory, object);
    }

    #[inline(always)]
    fn trace_object(&mut self, memory: &mut Memory, grey: &mut Grey, object: Ref) -> Ref {
        let is_first = self.space.shade(memory, grey, object);
        self.ledger.recount(memory, object, is_first);
        object
    }
}

/// The backup trace, which counts roots and what weak objects keep alive once for each object.
struct Retrace<'a> {
    recount: Recount<'a>,
    grey: &'a mut Grey,
}

impl WeakTracer for Retrace<'_> {
    fn survivor(&self, memory: &Memory, object: Ref) -> Option<Ref> {
        self.recount.survivor(memory, object)
    }

    fn keep(&mut self, memory: &mut Memory, object: Ref) -> Ref {
        if self.recount.ledger.log_root(memory, object) {
            self.recount.trace_object(memory, self.grey, object);
        }
        object
    }

    fn drain(&mut self, memory: &mut Memory) {
        self.grey.drain(memory, &mut self.recount);
    }
}

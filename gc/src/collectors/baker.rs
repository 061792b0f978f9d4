//! Incremental copying, behind a read barrier.
//!
//! A *flip* makes every region from-space and copies what the roots refer to. The program goes on at once,
//! and each increment scans some copies. If the program loads a reference to from-space first, the barrier
//! copies that object and mends the slot. New objects are made in to-space, and need no scan.
//!
//! Departures from the paper: the semispaces are sets of regions, so that the heap can grow. Grey copies are
//! on a stack. Large objects are marked where they are, so that no load copies much. The flip scans the whole
//! stack. And it comes early enough for the reserve to cover the cycle's new objects too, so a cycle that
//! falls behind is finished at once, where the original would fail.
//!
//! Invariant: the program sees only to-space, and so stores only references to it.
//!
//! H. G. Baker, "List processing in real time on a serial computer", CACM 21(4), 1978.

use super::pacer::{Pacer, QUANTUM_OPTION, RATE_OPTION, Stage};
use crate::options::{OptionKind, OptionSpec, Options};
use crate::spaces::{AfterSweep, BLOCK_OPTION, Filling, LargeSpace, Load, RegionSpace, Turn};
use crate::{
    Addr, Cause, Collection, CollectionKind, Collector, Counters, Extent, Goal, Grey, Memory,
    Phase, Plan, Ref, Roots, Trace, WeakScope, Word, Words,
};

const FROM_SPACE: Turn = Turn(0);
const TO_SPACE: Turn = Turn(1);

/// An increment looks at how much it has copied whenever it has scanned this much.
const STEP: Words = Words(128);

const TEST_OPTION: OptionSpec = OptionSpec {
    name: "test",
    kind: OptionKind::Choice(&["in-cycle", "always"]),
    default: "in-cycle",
    help: "when the barrier looks up a loaded reference; always changes only the barrier's cost",
};

/// The `baker` collector.
#[derive(Debug)]
pub struct Baker {
    spaces: Semispaces,
    grey: Grey,
    /// Between a flip and the end of its cycle.
    is_copying: bool,
    /// Whether the barrier looks at what is loaded: now, and between cycles.
    is_testing: bool,
    always_tests: bool,
    pacer: Pacer,
    tally: Tally,
}

#[derive(Debug)]
struct Semispaces {
    regions: RegionSpace,
    from: Vec<Extent>,
    /// What the last flip condemned, or once its cycle has ended, what survived.
    older: Load,
    copies: Filling,
    new: Filling,
    large: LargeSpace,
}

#[derive(Debug, Default)]
struct Tally {
    cycles: u64,
    cycles_rushed: u64,
    barrier_tests: u64,
    barrier_hits: u64,
    copied_by_barrier: Words,
    largest_increment: Words,
}

impl Plan for Baker {
    const NAME: &'static str = "baker";
    const SUMMARY: &'static str = "copying in steps; a semispace behind a read barrier";
    const OPTIONS: &'static [OptionSpec] =
        &[BLOCK_OPTION, QUANTUM_OPTION, RATE_OPTION, TEST_OPTION];

    fn new(memory: &mut Memory, options: &Options) -> Baker {
        memory.enable_weak();
        let always_tests = options.choice(TEST_OPTION.name) == "always";
        Baker {
            spaces: Semispaces {
                regions: RegionSpace::new(memory, options),
                from: Vec::new(),
                older: Load::default(),
                copies: Filling::new(TO_SPACE),
                new: Filling::new(TO_SPACE),
                large: LargeSpace::default(),
            },
            grey: Grey::default(),
            is_copying: false,
            is_testing: always_tests,
            always_tests,
            pacer: Pacer::new(options),
            tally: Tally::default(),
        }
    }
}

impl Collector for Baker {
    #[inline(always)]
    fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        if !self.pacer.allows(size) && self.is_increment_due(memory, size) && !memory.in_scope() {
            return None;
        }
        let small = self.spaces.new.allocate(size).map(Ref);
        let object = small.or_else(|| self.spaces.allocate(memory, size, self.is_copying))?;
        self.pacer.spend(size);
        Some(object)
    }

    #[inline(always)]
    fn read_barrier(&mut self, memory: &mut Memory, slot: Addr, word: Word) -> Word {
        if self.is_testing
            && let Some(object) = word.target()
        {
            self.tally.barrier_tests += 1;
            if self.spaces.regions.turn(object.0) != TO_SPACE && self.is_copying {
                let word = word.retarget(self.rescue(memory, object));
                memory.store(slot, word);
                return word;
            }
        }
        word
    }

    fn weak_barrier(&mut self, memory: &mut Memory, target: Ref) -> Option<Ref> {
        if memory.is_clearing_weak() {
            return self.spaces.survivor(memory, target);
        }
        self.tally.barrier_tests += u64::from(self.is_testing);
        Some(if self.is_copying { self.rescue(memory, target) } else { target })
    }

    fn collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, goal: Goal) -> Collection {
        let coming = memory.refused().unwrap_or_default();
        let is_starved = memory.refused().is_some()
            && (goal == Goal::Full
                || memory.cause() == Cause::NativeRetry
                || self.pacer.allows(coming));
        self.tally.cycles_rushed += u64::from(is_starved && self.is_copying);

        let kind = if goal == Goal::Full || is_starved && !self.is_copying {
            self.collect_all(memory, roots);
            CollectionKind::Full
        } else if is_starved {
            self.finish(memory);
            CollectionKind::Cycle
        } else {
            self.step(memory, roots, coming)
        };
        self.tally.cycles += u64::from(kind == CollectionKind::Cycle);
        Collection::new(kind, self.spaces.occupied())
    }

    fn leave_scope(&mut self, memory: &mut Memory) -> bool {
        !self.pacer.allows(Words(0)) && self.is_increment_due(memory, Words(0))
    }

    fn space_of(&self, object: Ref, _: Words) -> &'static str {
        match self.spaces.regions.turn(object.0) {
            FROM_SPACE => "from-space",
            TO_SPACE => "to-space",
            _ => LargeSpace::NAME,
        }
    }

    fn counters(&self, counters: &mut Counters) {
        let own = [
            ("block_bytes", self.spaces.regions.size().bytes().0),
            ("cycles", self.tally.cycles),
            ("cycles_rushed", self.tally.cycles_rushed),
            ("read_barrier_tests", self.tally.barrier_tests),
            ("read_barrier_hits", self.tally.barrier_hits),
            ("bytes_copied_by_barrier", self.tally.copied_by_barrier.bytes().0),
            ("largest_increment_bytes", self.tally.largest_increment.bytes().0),
        ];
        counters.extend(own.map(|(name, count)| (name.to_owned(), count)));
    }
}

impl Baker {
    #[cold]
    fn is_increment_due(&mut self, memory: &Memory, size: Words) -> bool {
        self.is_copying
            || !self.pacer.wait_longer(self.spaces.room(memory), self.spaces.occupied(), size)
    }

    /// A barrier's slow path.
    #[inline(never)]
    fn rescue(&mut self, memory: &mut Memory, object: Ref) -> Ref {
        let copied_before = memory.work().copied;
        let moved = self.spaces.trace_object(memory, &mut self.grey, object);
        self.tally.barrier_hits += u64::from(moved != object);
        self.tally.copied_by_barrier += (memory.work().copied - copied_before).words();
        moved
    }

    fn flip(&mut self, memory: &mut Memory, roots: &mut Roots<'_>) {
        memory.timed(Phase::Prepare, |_| self.spaces.flip());
        self.is_copying = true;
        self.is_testing = true;
        memory.set_forwarding(true);
        self.pacer.start_cycle(Words(0));
        self.grey.trace_roots(memory, roots, &mut self.spaces);
    }

    /// An increment, after a flip if no cycle is under way.
    fn step(
        &mut self,
        memory: &mut Memory,
        roots: &mut Roots<'_>,
        coming: Words,
    ) -> CollectionKind {
        let copied_before = memory.work().copied;
        if !self.is_copying {
            self.flip(memory, roots);
        }
        let in_flip = roots.size().max((memory.work().copied - copied_before).words());
        let (work, has_ended) = self.increment(memory, coming);
        self.tally.largest_increment = self.tally.largest_increment.max(in_flip + work);
        if !has_ended {
            return CollectionKind::Increment;
        }
        self.end_cycle(memory);
        CollectionKind::Cycle
    }

    /// Scans until it has scanned or copied what the pacer asks for. Returns how much, and whether that was all.
    fn increment(&mut self, memory: &mut Memory, coming: Words) -> (Words, bool) {
        let room = self.spaces.room(memory);
        let budget = self.pacer.plan(room, Stage::Marking, self.spaces.occupied(), coming);
        let copied_before = memory.work().copied;
        let mut scanned = Words(0);
        let mut work = Words(0);
        let has_ended = memory.timed(Phase::Trace, |memory| {
            while work < budget {
                let (done, has_ended) =
                    self.grey.advance(memory, &mut self.spaces, STEP.min(budget - work));
                scanned += done;
                work = scanned.max((memory.work().copied - copied_before).words());
                if has_ended {
                    return true;
                }
            }
            false
        });
        (work, has_ended)
    }

    fn finish(&mut self, memory: &mut Memory) {
        self.grey.drain(memory, &mut self.spaces);
        while let (_, false) = self.grey.advance(memory, &mut self.spaces, Words(usize::MAX / 2)) {}
        self.end_cycle(memory);
    }

    fn end_cycle(&mut self, memory: &mut Memory) {
        self.spaces.release(memory);
        self.is_copying = false;
        self.is_testing = self.always_tests;
        memory.set_forwarding(false);
        self.pacer.end_marking(memory, self.spaces.survivors_work(memory));
        self.pacer.end_cycle();
    }

    /// A cycle that is under way cannot be dropped. It keeps what has died since its flip, so it leaves the
    /// fate of weak objects to the next.
    fn collect_all(&mut self, memory: &mut Memory, roots: &mut Roots<'_>) {
        if self.is_copying {
            if !memory.is_clearing_weak() {
                for object in memory.weakly_held(WeakScope::All) {
                    self.spaces.trace_object(memory, &mut self.grey, object);
                }
            }
            self.finish(memory);
        }
        self.flip(memory, roots);
        self.finish(memory);
    }
}

impl Semispaces {
    /// Each small object counts once, whether it has been copied or not.
    fn occupied(&self) -> Words {
        self.older.all + self.new.load().all + self.large.used()
    }

    /// What a cycle takes to copy and scan the last one's survivors. Large text and buffers are neither copied nor
    /// scanned. Were they counted, a heap of them would seem short of headroom, and flip at every allocation.
    fn survivors_work(&self, memory: &Memory) -> Words {
        let scanned = |&object: &Ref| 1 + memory.header(object).traced_fields();
        self.older.all + Words(self.large.objects().iter().map(scanned).sum())
    }

    /// What can be allocated, each word with its share of the reserve.
    fn room(&self, memory: &Memory) -> Words {
        memory.available().saturating_sub(self.regions.size() * 2) * 2 / 5
    }

    #[inline(never)]
    fn allocate(&mut self, memory: &mut Memory, size: Words, is_black: bool) -> Option<Ref> {
        if self.regions.is_large(size) {
            let object = self.large.allocate(memory, size, Words(0))?;
            if is_black {
                self.large.set_mark(memory, object);
            }
            return Some(object);
        }
        let reserve_for = |regions: &RegionSpace, new, footprint| {
            (regions.worst_case(self.older + new) * 2).saturating_sub(footprint)
        };
        self.regions.allocate(memory, &mut self.new, size, reserve_for).map(Ref)
    }

    fn flip(&mut self) {
        self.older += self.new.load();
        self.from = self.copies.take();
        self.from.append(&mut self.new.take());
        self.from.iter().for_each(|region| self.regions.set_turn(region.start, FROM_SPACE));
    }

    fn release(&mut self, memory: &mut Memory) {
        memory.timed(Phase::Sweep, |memory| {
            self.from.drain(..).for_each(|region| self.regions.release(memory, region.start));
            self.large.sweep(memory, AfterSweep::ClearMarks);
        });
        self.older = self.copies.load();
        let open = Load { all: self.new.left(), medium: Words(0) };
        let both = self.regions.worst_case(self.older + self.new.load() + open) * 2;
        let reserve = both.saturating_sub(self.regions.footprint());
        self.regions.reserve.set_up_to(memory, reserve);
    }
}

impl Trace for Semispaces {
    fn survivor(&self, memory: &Memory, object: Ref) -> Option<Ref> {
        match self.regions.turn(object.0) {
            FROM_SPACE => memory.header(object).forwarded(),
            TO_SPACE => Some(object),
            _ => self.large.is_marked(memory, object).then_some(object),
        }
    }

    #[inline(always)]
    fn trace_object(&mut self, memory: &mut Memory, grey: &mut Grey, object: Ref) -> Ref {
        match self.regions.turn(object.0) {
            FROM_SPACE => {
                let header = memory.header(object);
                if let Some(copy) = header.forwarded() {
                    return copy;
                }
                let copy = self.regions.copy(memory, &mut self.copies, object, header);
                grey.push(memory, copy);
                copy
            }
            TO_SPACE => object,
            _ => {
                self.large.shade(memory, grey, object);
                object
            }
        }
    }
}

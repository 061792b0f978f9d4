//! Collectors with one deliberate mistake each, chosen by `broken:mistake=N`.

use std::collections::HashMap;

use gclab::gc::collectors::*;
use gclab::gc::options::{OptionKind, OptionSpec, Options};
use gclab::gc::parts::{Barrier, CardBarrier, Scan};
use gclab::gc::*;

use crate::broken_weak::BadWeak;
use crate::generational::TwoGenerations;
use crate::semispace::{Semispace, copy};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mistake {
    NoBarrier,
    NoBulkBarrier,
    BornOldIgnored,
    SliceParentNotForwarded,
    RootSkipped,
    CopiedTwice,
    LastFieldSkipped,
    TagLost,
    LastWordNotCopied,
    AllocationsOverlap,
    Recurses,
    Leaks,
    Panics,
    Aborts,
    Hangs,
    CardClearedEarly,
    GenImmixNoBarrier,
    NoSnapshotBarrier,
    NoBulkSnapshotBarrier,
    NoCountingBarrier,
    NoBulkCountingBarrier,
    HidesCollections,
    HidesSweeps,
    KeepsGarbage,
    FullIsMinor,
    MinorCalledFull,
    ReportsTwice,
    ReportsTwiceAfterMinor,
    LeaksABlock,
    LeaksRarely,
    LeaksReserve,
    BarrierWearsOut,
    StampOutlastsCollection,
    StampWraps,
    CountsNoCopies,
    CountsHalfTheMarks,
    CountsTwice,
    NoWeakBarrier,
    NoDatumBarrier,
    OldTargetsTakenForDead,
    NeverClears,
    EphemeronsAreQuadratic,
    DataAreStrong,
    SavedObjectsAreNotScanned,
    GuardsTheLiving,
    StickyNoBarrier,
    StickyNoBulkBarrier,
    G1NoSnapshotBarrier,
    G1NoRememberingBarrier,
    G1NoBulkBarrier,
    G1NoWeakBarrier,
    G1HumongousIgnored,
    NoReadBarrier,
    NoBulkReadBarrier,
    ReadBarrierOnlyMends,
    BakerNoWeakBarrier,
    LxrNoBarrier,
    LxrNoBulkBarrier,
    LxrIgnoresOldValues,
    LxrNoWeakBarrier,
}

/// Each mistake, a case that must fail, and what the failure must say.
pub const MISTAKES: &[(Mistake, &str, &str)] = &[
    (Mistake::NoBarrier, "store-through-view", "stored by"),
    (Mistake::NoBulkBarrier, "bulk-store", "stored by"),
    (Mistake::BornOldIgnored, "born-old", "released"),
    (Mistake::SliceParentNotForwarded, "sharing", "-> slice"),
    (Mistake::RootSkipped, "stale-frame", "released"),
    (Mistake::CopiedTwice, "sharing", "sharing is lost"),
    (Mistake::LastFieldSkipped, "sharing", "released"),
    (Mistake::TagLost, "sharing", "lost its tag"),
    (Mistake::LastWordNotCopied, "sharing", "has changed"),
    (Mistake::AllocationsOverlap, "empty-at-the-end", "overlaps a live object"),
    (Mistake::Recurses, "long-list", "overflow"),
    (Mistake::Leaks, "reclaims-cycles", "the collector leaks"),
    (Mistake::Panics, "sharing", "panic at"),
    (Mistake::Aborts, "sharing", "the process died"),
    (Mistake::Hangs, "sharing", "stopped after"),
    (Mistake::CardClearedEarly, "huge-array", "stored by"),
    (Mistake::GenImmixNoBarrier, "store-through-view", "stored by"),
    (Mistake::NoSnapshotBarrier, "hidden-during-marking", "stored by"),
    (Mistake::NoBulkSnapshotBarrier, "hidden-during-marking", "stored by"),
    (Mistake::NoCountingBarrier, "store-through-view", "stored by"),
    (Mistake::NoBulkCountingBarrier, "bulk-store", "stored by"),
    (Mistake::HidesCollections, "sharing", "moved objects but says that it did nothing"),
    (Mistake::HidesSweeps, "sharing", "traced objects but says that it did nothing"),
    (Mistake::KeepsGarbage, "long-run", "must leave no garbage"),
    (Mistake::FullIsMinor, "sharing", "asked for a full collection"),
    (Mistake::MinorCalledFull, "long-run", "after collection"),
    (Mistake::ReportsTwice, "sharing", "live or dead, come to"),
    (Mistake::ReportsTwiceAfterMinor, "long-run", "live or dead, come to"),
    (Mistake::LeaksABlock, "long-run", "live data did not fill the heap"),
    (Mistake::LeaksRarely, "long-run", "memory leaks"),
    (Mistake::LeaksReserve, "long-run", "live data did not fill the heap"),
    (Mistake::BarrierWearsOut, "long-run", "stored by"),
    (Mistake::StampOutlastsCollection, "long-run", "stored by"),
    (Mistake::StampWraps, "long-run", "stored by"),
    (Mistake::CountsNoCopies, "sharing", "its work is not counted: it moved"),
    (Mistake::CountsHalfTheMarks, "sharing", "its work is not counted"),
    (Mistake::CountsTwice, "sharing", "its work is overcounted"),
    (Mistake::NoWeakBarrier, "weak-read-during-marking", "though it is alive"),
    (Mistake::NoDatumBarrier, "datum-copied", "ephemeron.datum"),
    (Mistake::OldTargetsTakenForDead, "weak-old-target", "though it is alive"),
    (Mistake::NeverClears, "weak-clearing", "after collection"),
    (Mistake::EphemeronsAreQuadratic, "ephemeron-chain", "more than linear"),
    (Mistake::DataAreStrong, "datum-holds-key", "has not cleared"),
    (Mistake::SavedObjectsAreNotScanned, "guardian-cycle", "after collection"),
    (Mistake::GuardsTheLiving, "guarded-again", "strongly reachable"),
    (Mistake::StickyNoBarrier, "store-through-view", "stored by"),
    (Mistake::StickyNoBulkBarrier, "bulk-store", "stored by"),
    (Mistake::G1NoSnapshotBarrier, "hidden-during-marking", "are live"),
    (Mistake::G1NoRememberingBarrier, "store-through-view", "stored by"),
    (Mistake::G1NoBulkBarrier, "bulk-store", "stored by"),
    (Mistake::G1NoWeakBarrier, "weak-read-during-marking", "though it is alive"),
    (Mistake::G1HumongousIgnored, "born-old", "released"),
    (Mistake::NoReadBarrier, "loads-after-a-flip", "collection"),
    (Mistake::NoBulkReadBarrier, "loads-after-a-flip", "collection"),
    (Mistake::ReadBarrierOnlyMends, "loads-after-a-flip", "a load gives the program"),
    (Mistake::BakerNoWeakBarrier, "weak-read-during-marking", "collection"),
    (Mistake::LxrNoBarrier, "store-through-view", "stored by"),
    (Mistake::LxrNoBulkBarrier, "bulk-store", "stored by"),
    (Mistake::LxrIgnoresOldValues, "hidden-during-marking", "are live"),
    (Mistake::LxrNoWeakBarrier, "weak-read-during-marking", "though it is alive"),
];

pub struct Broken {
    mistake: Mistake,
    inner: Box<dyn Collector>,
    full_collections: u64,
    /// The pauses so far, and the number of the last full one.
    pauses: u64,
    last_full: u64,
    /// For the site of each object that has been stored to, the pauses and the full ones before its last store.
    stamps: HashMap<u32, (u64, u64)>,
    kept: Vec<Value>,
    leaked: Reserve,
}

fn boxed<C: Plan>(memory: &mut Memory) -> Box<dyn Collector> {
    Box::new(C::new(memory, &Options::parse(C::OPTIONS, []).unwrap()))
}

impl Plan for Broken {
    const NAME: &'static str = "broken";
    const SUMMARY: &'static str = "makes one mistake";
    const OPTIONS: &'static [OptionSpec] = &[OptionSpec {
        name: "mistake",
        kind: OptionKind::Count(0, MISTAKES.len() as u64 - 1),
        default: "0",
        help: "which",
    }];

    fn new(memory: &mut Memory, options: &Options) -> Broken {
        let mistake = MISTAKES[options.count("mistake") as usize].0;
        let inner = match mistake {
            Mistake::BornOldIgnored => boxed::<TwoGenerations>(memory),
            Mistake::HidesCollections
            | Mistake::LeaksABlock
            | Mistake::CountsNoCopies
            | Mistake::CountsTwice => boxed::<Semispace>(memory),
            Mistake::HidesSweeps
            | Mistake::KeepsGarbage
            | Mistake::ReportsTwice
            | Mistake::LeaksRarely
            | Mistake::LeaksReserve
            | Mistake::CountsHalfTheMarks => boxed::<MarkSweep>(memory),
            Mistake::NoBarrier
            | Mistake::NoBulkBarrier
            | Mistake::FullIsMinor
            | Mistake::MinorCalledFull
            | Mistake::ReportsTwiceAfterMinor
            | Mistake::BarrierWearsOut => boxed::<Generational>(memory),
            Mistake::StampOutlastsCollection | Mistake::StampWraps => boxed::<StickyImmix>(memory),
            Mistake::StickyNoBarrier | Mistake::StickyNoBulkBarrier => boxed::<StickyImmix>(memory),
            Mistake::G1NoSnapshotBarrier
            | Mistake::G1NoRememberingBarrier
            | Mistake::G1NoBulkBarrier
            | Mistake::G1NoWeakBarrier
            | Mistake::G1HumongousIgnored => boxed::<G1>(memory),
            Mistake::NoReadBarrier
            | Mistake::NoBulkReadBarrier
            | Mistake::ReadBarrierOnlyMends
            | Mistake::BakerNoWeakBarrier => boxed::<Baker>(memory),
            Mistake::LxrNoBarrier
            | Mistake::LxrNoBulkBarrier
            | Mistake::LxrIgnoresOldValues
            | Mistake::LxrNoWeakBarrier => boxed::<Lxr>(memory),
            Mistake::GenImmixNoBarrier => boxed::<GenImmix>(memory),
            Mistake::OldTargetsTakenForDead
            | Mistake::NeverClears
            | Mistake::EphemeronsAreQuadratic
            | Mistake::DataAreStrong
            | Mistake::SavedObjectsAreNotScanned
            | Mistake::GuardsTheLiving => Box::new(BadWeak::new(memory, mistake)),
            Mistake::NoSnapshotBarrier
            | Mistake::NoBulkSnapshotBarrier
            | Mistake::NoWeakBarrier
            | Mistake::NoDatumBarrier => boxed::<Incremental>(memory),
            Mistake::NoCountingBarrier | Mistake::NoBulkCountingBarrier => {
                boxed::<RefCount>(memory)
            }
            Mistake::CardClearedEarly => {
                let mut parts = parts::Parts::default();
                parts
                    .barriers
                    .push(("card", |options| Box::new(ForgetfulCards(CardBarrier::new(options)))));
                Box::new(Generational::new(
                    memory,
                    &Options::parse_with(Generational::OPTIONS, &parts, []).unwrap(),
                ))
            }
            _ => Box::new(BadCopier {
                mistake,
                halves: Semispace::default(),
                to: spaces::Bump::default(),
            }),
        };
        Broken {
            mistake,
            inner,
            full_collections: 0,
            pauses: 0,
            last_full: 0,
            stamps: HashMap::new(),
            kept: Vec::new(),
            leaked: Reserve::default(),
        }
    }
}

impl Wrapper for Broken {
    type Inner = dyn Collector;

    fn inner(&self) -> &Self::Inner {
        &*self.inner
    }

    fn inner_mut(&mut self) -> &mut Self::Inner {
        &mut *self.inner
    }

    fn on_initialised(&mut self, memory: &mut Memory, object: Ref) {
        if self.mistake == Mistake::KeepsGarbage && self.kept.len() < 100 {
            self.kept.push(Value::object(object));
        }
        if !matches!(self.mistake, Mistake::BornOldIgnored | Mistake::G1HumongousIgnored) {
            self.inner.initialised(memory, object);
        }
    }

    fn on_write_barrier(&mut self, memory: &mut Memory, store: Store) {
        use Mistake::*;
        let now = (self.pauses, self.full_collections);
        let before = self.stamps.insert(memory.header(store.owner).site().0, now);
        let store = match self.mistake {
            StampOutlastsCollection
                if self.full_collections >= 256
                    && self.pauses == self.last_full
                    && before.is_some_and(|(pauses, _)| pauses + 1 == self.pauses) =>
            {
                return;
            }
            StampWraps if before.is_some_and(|(_, full)| full + 256 == self.full_collections) => {
                return;
            }
            BarrierWearsOut if self.full_collections >= 256 => return,
            NoBarrier | GenImmixNoBarrier | NoSnapshotBarrier | NoCountingBarrier
            | StickyNoBarrier | LxrNoBarrier => return,
            G1NoSnapshotBarrier | LxrIgnoresOldValues => Store { old: Word::NIL, ..store },
            G1NoRememberingBarrier => Store { new: Word::NIL, ..store },
            _ => store,
        };
        self.inner.write_barrier(memory, store);
    }

    fn on_read_barrier(&mut self, memory: &mut Memory, slot: Addr, word: Word) -> Word {
        if self.mistake == Mistake::NoReadBarrier {
            return word;
        }
        let seen = self.inner.read_barrier(memory, slot, word);
        if self.mistake == Mistake::ReadBarrierOnlyMends { word } else { seen }
    }

    fn on_bulk_read_barrier(&mut self, memory: &mut Memory, slots: Extent) {
        if self.mistake != Mistake::NoBulkReadBarrier {
            self.inner.bulk_read_barrier(memory, slots);
        }
    }

    fn on_collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, goal: Goal) -> Collection {
        use Mistake::*;
        let inner_goal =
            if matches!(self.mistake, FullIsMinor | MinorCalledFull) { Goal::Step } else { goal };
        let before = memory.work();
        let mut said =
            roots.with_extra(&mut self.kept, |roots| self.inner.collect(memory, roots, inner_goal));
        let after = memory.work();
        self.pauses += 1;
        if said.kind == CollectionKind::Full {
            self.full_collections += 1;
            self.last_full = self.pauses;
        }
        match self.mistake {
            HidesCollections | HidesSweeps => said.kind = CollectionKind::Nothing,
            MinorCalledFull if goal == Goal::Full => said.kind = CollectionKind::Full,
            ReportsTwice => said.occupied = said.occupied * 2,
            ReportsTwiceAfterMinor if said.kind == CollectionKind::Minor => {
                said.occupied = said.occupied * 2
            }
            LeaksABlock => drop(memory.acquire(BLOCK)),
            LeaksRarely if self.full_collections.is_multiple_of(10) => drop(memory.acquire(BLOCK)),
            LeaksReserve => self.leaked.set_up_to(memory, self.leaked.size() + Words(8)),
            CountsNoCopies => memory.work_mut().copied = before.copied,
            CountsHalfTheMarks => memory.work_mut().marked -= (after.marked - before.marked) / 2,
            CountsTwice => memory.work_mut().marked += after.copied - before.copied,
            _ => {}
        }
        said
    }

    fn on_weak_barrier(&mut self, memory: &mut Memory, target: Ref) -> Option<Ref> {
        match self.mistake {
            Mistake::NoWeakBarrier
            | Mistake::NoDatumBarrier
            | Mistake::G1NoWeakBarrier
            | Mistake::BakerNoWeakBarrier
            | Mistake::LxrNoWeakBarrier
                if !memory.is_clearing_weak() =>
            {
                Some(target)
            }
            _ => self.inner.weak_barrier(memory, target),
        }
    }

    fn on_bulk_barrier(&mut self, memory: &mut Memory, bulk: BulkStore) {
        if !matches!(
            self.mistake,
            Mistake::NoBulkBarrier
                | Mistake::NoBulkSnapshotBarrier
                | Mistake::NoBulkCountingBarrier
                | Mistake::StickyNoBulkBarrier
                | Mistake::G1NoBulkBarrier
                | Mistake::LxrNoBulkBarrier
        ) {
            self.inner.bulk_barrier(memory, bulk);
        }
    }
}

/// Cleans a card once it is scanned, though what it refers to may still be young.
struct ForgetfulCards(CardBarrier);

impl Barrier for ForgetfulCards {
    fn trailer(&self, size: Words) -> Words {
        self.0.trailer(size)
    }

    fn remember(&mut self, memory: &mut Memory, owner: Ref, slot: Addr, is_large: bool) {
        self.0.remember(memory, owner, slot, is_large);
    }

    fn retain(&mut self, memory: &mut Memory, scan: &mut Scan<'_>) {
        self.0.retain(memory, &mut |memory, first, count| {
            scan(memory, first, count);
            false
        });
    }
}

/// The tutorial's semispace, with its copying spoilt.
struct BadCopier {
    mistake: Mistake,
    halves: Semispace,
    to: spaces::Bump,
}

impl BadCopier {
    fn copy(&mut self, memory: &mut Memory, object: Ref) -> Ref {
        let header = memory.header(object);
        let moved = copy(memory, &mut self.to, object);
        match self.mistake {
            _ if header.forwarded().is_some() => {}
            Mistake::CopiedTwice if header.is(Kind::Array) => memory.set_header(object, header),
            Mistake::LastWordNotCopied
                if header.is(Kind::String) && !header.length().is_multiple_of(8) =>
            {
                memory.store(moved.field(header.length() / 8), Word(0));
            }
            Mistake::Recurses => self.scan(memory, moved),
            _ => {}
        }
        std::hint::black_box(moved)
    }

    fn scan(&mut self, memory: &mut Memory, object: Ref) {
        let header = memory.header(object);
        let count = match self.mistake {
            Mistake::SliceParentNotForwarded if header.is(Kind::SliceBox) => 0,
            Mistake::LastFieldSkipped => header.traced_fields().saturating_sub(1),
            _ => header.traced_fields(),
        };
        for slot in (0..count).map(|index| object.field(index)) {
            let word = memory.load(slot);
            if let Some(child) = word.target() {
                let moved = self.copy(memory, child);
                memory.store(
                    slot,
                    if self.mistake == Mistake::TagLost {
                        Word::object(moved)
                    } else {
                        word.retarget(moved)
                    },
                );
            }
        }
    }
}

impl Collector for BadCopier {
    fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        let object = self.halves.allocate(memory, size)?;
        if self.mistake == Mistake::AllocationsOverlap && size == Words(1) {
            self.halves.space.cursor = object.0;
        }
        Some(object)
    }

    fn collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, _: Goal) -> Collection {
        match self.mistake {
            Mistake::Leaks if memory.limit() == memory.budget() => {
                return Collection::full(self.halves.space.used());
            }
            Mistake::Panics => panic!("a deliberate mistake"),
            Mistake::Aborts => std::process::abort(),
            Mistake::Hangs => loop {
                std::thread::park();
            },
            _ => {}
        }
        self.to = spaces::Bump::new(memory.acquire_reserved(None, memory.reserve()));
        let mut scan = self.to.start;
        let mut seen = 0;
        roots.trace(|object| {
            seen += 1;
            if self.mistake == Mistake::RootSkipped && seen == 20 {
                object
            } else {
                self.copy(memory, object)
            }
        });
        while self.mistake != Mistake::Recurses && scan < self.to.cursor {
            self.scan(memory, Ref(scan));
            scan = scan + memory.header(Ref(scan)).size();
        }
        self.halves.flip(memory, self.to)
    }
}

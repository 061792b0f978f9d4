//! Generation scavenging over a semispace old generation.
//!
//! Most objects die young, so a *minor* collection traces only the nursery, from the roots and the
//! remembered set. A survivor is copied within the nursery until it reaches the tenuring age, or
//! the survivor space overflows; then it is promoted. A *full* collection copies everything to a
//! fresh old space. Large objects are born old and never move.
//!
//! Invariants:
//! - Every old field that refers to a young object is in the remembered set.
//! - The old space's reserve covers promoting the whole nursery and then copying it all. So the old
//!   space may fill in the middle of a minor collection, and promotion goes on into the reserve.
//!   Less of the eden can then be opened; below half of it, the next collection is full.
//!
//! D. Ungar, "Generation scavenging", SDE 1, 1984; the shrinking eden is from A. Appel, "Simple
//! generational garbage collection and fast allocation", SP&E 19(2), 1989.

use crate::options::{AUTO, OptionKind, OptionSpec, Options};
use crate::spaces::{
    LargeSpace, Nursery, PAGE_OPTION, PageCursor, PagedSpace, RememberedSet, evacuate,
};
use crate::{
    Addr, BulkStore, Bytes, Collection, CollectionKind, Collector, Counters, Goal, Header, Memory,
    Plan, Ref, Roots, Scope, Store, Word, Words,
};

const AUTO_NURSERY: Bytes = Bytes::mib(1);

/// The `generational` collector.
#[derive(Debug)]
pub struct Generational {
    generations: Generations,
    large: LargeSpace,
    remembered: RememberedSet,
    in_scope: bool,
    /// Whether the budget, rather than the eden's size, refused the last allocation.
    starved: bool,
    barrier_hits: u64,
}

/// The spaces between which a minor collection copies.
#[derive(Debug)]
struct Generations {
    nursery: Nursery,
    old: PagedSpace,
    tenuring_age: u8,
    promoted: Words,
}

impl Plan for Generational {
    const NAME: &'static str = "generational";
    const SUMMARY: &'static str =
        "copying nursery with ageing over a semispace old space; remembered set and cards";
    const OPTIONS: &'static [OptionSpec] = &[
        OptionSpec {
            name: "nursery",
            kind: OptionKind::Size(Bytes::kib(1), Bytes::mib(1 << 16)),
            default: AUTO,
            help: "size of the eden, cut to 1/4 of the budget (auto: 1M, cut to 1/10 of the budget)",
        },
        OptionSpec {
            name: "tenure",
            kind: OptionKind::Count(1, 15),
            default: "2",
            help: "an object is promoted by the Nth minor collection that it survives",
        },
        OptionSpec {
            name: "survivor",
            kind: OptionKind::Count(1, 100),
            default: "25",
            help: "size of each survivor space, in percent of the eden; the overflow is promoted",
        },
        OptionSpec {
            name: "card",
            kind: OptionKind::Size(Bytes(8), Bytes::mib(1)),
            default: "512",
            help: "how much of a large array one store makes a minor collection scan",
        },
        PAGE_OPTION,
    ];

    fn new(memory: &mut Memory, options: &Options) -> Generational {
        let eden: Words = match options.size("nursery") {
            Some(size) => size.words().min(memory.budget() / 4),
            None => AUTO_NURSERY.words().min(memory.budget() / 10),
        };
        let tenuring_age: u8 = options.count("tenure") as u8;
        let percent: u64 = if tenuring_age == 1 { 0 } else { options.count("survivor") };
        let survivors: Words = eden * percent as usize / 100;
        let nursery: Nursery = Nursery::new(memory, eden, survivors);
        // Room to promote a full nursery, with its copy reserve, and to fill the eden again.
        memory.keep_headroom((eden + survivors) * 5);
        let old: PagedSpace = PagedSpace::new(memory, options);
        let card: Bytes = options.size("card").expect("the card size has a default");
        Generational {
            generations: Generations { nursery, old, tenuring_age, promoted: Words(0) },
            large: LargeSpace::default(),
            remembered: RememberedSet::new(card.words()),
            in_scope: false,
            starved: false,
            barrier_hits: 0,
        }
    }
}

impl Collector for Generational {
    #[inline(always)]
    fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        if self.generations.old.admits(size)
            && let Some(address) = self.generations.nursery.allocate(size)
        {
            return Some(Ref(address));
        }
        self.allocate_slowly(memory, size)
    }

    #[inline(always)]
    fn initialised(&mut self, memory: &mut Memory, object: Ref) {
        if !self.is_young(object) {
            self.remember_born_old(memory, object);
        }
    }

    #[inline(always)]
    fn write_barrier(&mut self, memory: &mut Memory, store: Store) {
        if self.refers_to_young(store.new) && !self.is_young(store.owner) {
            self.remember(memory, store.owner, store.slot);
        }
    }

    fn bulk_barrier(&mut self, memory: &mut Memory, bulk: BulkStore) {
        if !self.is_young(bulk.owner) {
            for index in 0..bulk.count {
                let store: Store = bulk.store(memory, index);
                self.write_barrier(memory, store);
            }
        }
    }

    fn collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, goal: Goal) -> Collection {
        let nursery: &Nursery = &self.generations.nursery;
        let old_is_full: bool =
            std::mem::take(&mut self.starved) && nursery.eden_free() * 2 >= nursery.eden_size();
        let kind: CollectionKind = if goal == Goal::Full || old_is_full {
            self.collect_all(memory, roots);
            CollectionKind::Full
        } else {
            self.collect_nursery(memory, roots);
            CollectionKind::Minor
        };
        let Generations { nursery, old, .. } = &mut self.generations;
        nursery.flip(memory);
        old.settle(memory, nursery.used());
        Collection::new(kind, nursery.used() + old.used() + self.large.used())
    }

    fn enter_scope(&mut self, _: &mut Memory, _: Scope) {
        self.in_scope = true;
    }

    fn leave_scope(&mut self, _: &mut Memory) -> bool {
        self.in_scope = false;
        false
    }

    fn counters(&self, counters: &mut Counters) {
        let own: [(&str, u64); 5] = [
            ("barrier_hits", self.barrier_hits),
            ("bytes_promoted", self.generations.promoted.bytes().0),
            ("nursery_bytes", self.generations.nursery.eden_size().bytes().0),
            ("page_bytes", self.generations.old.page_size().bytes().0),
            ("remembered_slots_scanned", self.remembered.slots_scanned()),
        ];
        counters.extend(own.map(|(name, count): (&str, u64)| (name.to_owned(), count)));
    }
}

impl Generational {
    #[inline(always)]
    fn is_young(&self, object: Ref) -> bool {
        self.generations.nursery.contains(object)
    }

    #[inline(always)]
    fn refers_to_young(&self, word: Word) -> bool {
        word.target().is_some_and(|target: Ref| self.is_young(target))
    }

    #[cold]
    fn allocate_slowly(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        let Generations { nursery, old, .. } = &mut self.generations;
        let object: Option<Ref> = if old.is_large(size) {
            self.large.allocate(memory, size, self.remembered.card_table_size(size))
        } else if size <= nursery.eden_free() {
            let step: Words = old.page_size().min(nursery.eden_free());
            old.reserve_for(memory, nursery.used() + step, size).then(|| {
                nursery.open(step);
                Ref(nursery.allocate(size).expect("the step holds any small object"))
            })
        } else if self.in_scope || size > nursery.eden_size() {
            nursery.open(Words(0));
            let fits: bool = old.reserve_for(memory, nursery.used() + size, size);
            fits.then(|| Ref(old.place(memory, size)))
        } else {
            return None;
        };
        self.starved = object.is_none();
        object
    }

    #[cold]
    fn remember(&mut self, memory: &mut Memory, owner: Ref, slot: Addr) {
        self.barrier_hits += 1;
        if self.generations.old.is_large(memory.header(owner).size()) {
            self.remembered.remember_card(memory, owner, slot);
        } else {
            self.remembered.remember_object(memory, owner);
        }
    }

    #[cold]
    fn remember_born_old(&mut self, memory: &mut Memory, object: Ref) {
        for index in 0..memory.header(object).traced_fields() {
            if self.refers_to_young(memory.load(object.field(index))) {
                self.remember(memory, object, object.field(index));
            }
        }
    }

    /// Cheney's algorithm with two to-spaces: the survivor space and the end of the old space.
    fn collect_nursery(&mut self, memory: &mut Memory, roots: &mut Roots<'_>) {
        let generations: &mut Generations = &mut self.generations;
        let mut young_scan: Addr = generations.nursery.to_space().start;
        let mut old_scan: PageCursor = generations.old.end();

        roots.trace_recent(|object: Ref| {
            let moved: Ref = generations.scavenge(memory, object);
            (moved, !generations.nursery.contains(moved))
        });
        self.remembered.retain(memory, |memory: &mut Memory, first: Addr, count: usize| {
            generations.scavenge_slots(memory, first, count)
        });
        loop {
            while young_scan < generations.nursery.to_space().cursor {
                young_scan = young_scan + generations.scavenge_fields(memory, Ref(young_scan)).0;
            }
            let Some((mut promoted, end)) = generations.old.next_run(memory, &mut old_scan) else {
                break;
            };
            while promoted.0 < end {
                let (size, holds_young): (Words, bool) =
                    generations.scavenge_fields(memory, promoted);
                if holds_young {
                    self.remembered.remember_object(memory, promoted);
                }
                promoted.0 = promoted.0 + size;
            }
        }
    }

    fn collect_all(&mut self, memory: &mut Memory, roots: &mut Roots<'_>) {
        self.remembered.clear(memory);
        let Generations { nursery, old, promoted, .. } = &mut self.generations;
        evacuate(memory, roots, old, &mut self.large, |object: Ref, size: Words| {
            if nursery.contains(object) {
                *promoted += size;
            }
        });
    }
}

impl Generations {
    /// Where an object is after this minor collection. A young object's bits are its age.
    #[inline(always)]
    fn scavenge(&mut self, memory: &mut Memory, object: Ref) -> Ref {
        if !self.nursery.contains(object) {
            return object;
        }
        let header: Header = memory.header(object);
        if let Some(copy) = header.forwarded() {
            return copy;
        }
        let age: u8 = header.bits() + 1;
        if age < self.tenuring_age
            && let Some(to) = self.nursery.to_space().allocate(header.size())
        {
            return memory.forward(object, header.with_bits(age), to);
        }
        self.promoted += header.size();
        let to: Addr = self.old.place(memory, header.size());
        memory.forward(object, header.with_bits(0), to)
    }

    /// Scavenges what some slots refer to, and says whether any of that is still young.
    #[inline(always)]
    fn scavenge_slots(&mut self, memory: &mut Memory, first: Addr, count: usize) -> bool {
        let mut holds_young: bool = false;
        memory.trace_slots(first, count, |memory: &mut Memory, child: Ref| {
            let moved: Ref = self.scavenge(memory, child);
            holds_young |= self.nursery.contains(moved);
            moved
        });
        holds_young
    }

    /// Does that for an object's fields, and also gives its size.
    #[inline(always)]
    fn scavenge_fields(&mut self, memory: &mut Memory, object: Ref) -> (Words, bool) {
        let header: Header = memory.header(object);
        (header.size(), self.scavenge_slots(memory, object.field(0), header.traced_fields()))
    }
}

//! Generation scavenging, with Appel's nursery.
//!
//! Most objects die young, so a *minor* collection traces only the nursery, from the roots and the
//! remembered set. A survivor is copied within the nursery until it reaches the tenuring age, or the
//! survivors overflow their share; then it is promoted. A large object is promoted where it is.
//!
//! The nursery takes all that the old generation leaves. Once that is little, the heap is left to fill, and
//! the collection that follows is *full*. So there are no more of those than with no nursery at all. The old
//! generation is any [`Mature`] space; that of `generational` is a semispace.
//!
//! Invariants:
//! - Every old slot that refers to a young object is remembered.
//! - The reserve covers promoting the whole nursery.
//! - A large object is marked if it is old.
//!
//! D. Ungar, "Generation scavenging", SDE 1, 1984; A. Appel, "Simple generational garbage collection and
//! fast allocation", SP&E 19(2), 1989.

mod eden;
pub(crate) mod mature;
pub(crate) mod pages;
mod spaces;

use crate::options::{OptionSpec, Options};
use crate::parts::{Barrier, REMEMBERED};
use crate::spaces::AfterSweep;
use crate::{
    Addr, BitField, BulkStore, Collection, CollectionKind, Collector, CopyOrder, Counters, Extent,
    Goal, Memory, Phase, Plan, Ref, Roots, Store, ToSpace, WeakScope, Words,
};
use eden::Eden;
use mature::Mature;
use spaces::Spaces;

/// How many minor collections a young object has survived.
const AGE: BitField = BitField::new("age", 0b1111);

/// The `generational` collector.
pub type Generational = Generations<pages::MaturePages>;

/// A generational collector, whose old generation is `Old`.
pub struct Generations<Old> {
    spaces: Spaces<Old>,
    eden: Eden,
    barrier: Box<dyn Barrier>,
    order: CopyOrder,
    tenuring_age: u8,
    /// Whether the object that is being made had to go to the old generation.
    is_born_old: bool,
    promoted: Words,
    barrier_hits: u64,
    remembered_slots_scanned: u64,
}

impl<Old: Mature> Plan for Generations<Old> {
    const NAME: &'static str = Old::NAME;
    const SUMMARY: &'static str = Old::SUMMARY;
    const OPTIONS: &'static [OptionSpec] = Old::OPTIONS;

    fn new(memory: &mut Memory, options: &Options) -> Self {
        memory.claim(AGE);
        memory.claim(REMEMBERED);
        let spaces = Spaces::new(Old::new(memory, options));
        Generations {
            eden: Eden::new(memory, options, spaces.old.unit()),
            spaces,
            barrier: options.barrier(),
            order: CopyOrder::new(options),
            tenuring_age: options.count("tenure") as u8,
            is_born_old: false,
            promoted: Words(0),
            barrier_hits: 0,
            remembered_slots_scanned: 0,
        }
    }
}

impl<Old: Mature> Collector for Generations<Old> {
    #[inline(always)]
    fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        self.spaces.allocate(size).or_else(|| self.allocate_slowly(memory, size))
    }

    #[inline(always)]
    fn initialised(&mut self, memory: &mut Memory, object: Ref) {
        if self.is_born_old {
            self.remember_fields(memory, object);
        }
    }

    #[inline(always)]
    fn write_barrier(&mut self, memory: &mut Memory, store: Store) {
        if let Some(target) = store.new.target()
            && self.spaces.is_old_to_young(store.owner, target)
        {
            self.barrier_hits += 1;
            self.spaces.remember(memory, &mut *self.barrier, store.owner, store.slot);
        }
    }

    fn bulk_barrier(&mut self, memory: &mut Memory, bulk: BulkStore) {
        if !self.spaces.nursery.contains(bulk.owner) {
            bulk.as_single_stores(self, memory);
        }
    }

    fn collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, goal: Goal) -> Collection {
        let eden = self.eden.close(memory, self.spaces.nursery.used());
        let traced_before = memory.work().traced();
        self.spaces.old.start_promoting(memory);
        let kind = if goal == Goal::Full || eden.has_filled_heap {
            self.collect_all(memory, roots, goal);
            CollectionKind::Full
        } else {
            self.collect_nursery(memory, roots, eden.survivor_room);
            CollectionKind::Minor
        };
        self.spaces.settle(memory);
        let survived = (memory.work().traced() - traced_before).words();
        self.eden.reopen(memory, kind, survived, self.spaces.nursery.used());
        Collection::new(kind, self.spaces.used())
    }

    fn leave_scope(&mut self, _: &mut Memory) -> bool {
        self.eden.is_overdrawn(self.spaces.nursery.used())
    }

    fn space_of(&self, object: Ref, size: Words) -> &'static str {
        match (self.spaces.nursery.contains(object), self.spaces.old.is_large(size)) {
            (true, false) => "nursery",
            (true, true) => "young large objects",
            (false, false) => "old generation",
            (false, true) => "old large objects",
        }
    }

    fn counters(&self, counters: &mut Counters) {
        self.spaces.old.counters(counters);
        self.eden.counters(counters);
        let own = [
            ("barrier_hits", self.barrier_hits),
            ("bytes_promoted", self.promoted.bytes().0),
            ("remembered_slots_scanned", self.remembered_slots_scanned),
        ];
        counters.extend(own.map(|(name, count)| (name.to_owned(), count)));
    }
}

impl<Old: Mature> Generations<Old> {
    /// Cheney's algorithm with two to-spaces: fresh pages of the nursery, and the old generation.
    fn collect_nursery(
        &mut self,
        memory: &mut Memory,
        roots: &mut Roots<'_>,
        survivor_room: Words,
    ) {
        let old_large = self.spaces.large.count() - self.spaces.nursery.large_count();
        let survivor_pages = self.spaces.nursery.held();
        let condemned = self.spaces.nursery.flip();
        let mut scavenger = Scavenger {
            spaces: &mut self.spaces,
            tenuring_age: self.tenuring_age,
            survivor_room,
            survivor_pages,
            promoted: Words(0),
        };

        roots.trace_recent(|object| {
            let moved = scavenger.scavenge(memory, object);
            (moved, !scavenger.spaces.nursery.contains(moved))
        });
        memory.timed(Phase::Remembered, |memory| {
            self.barrier.retain(memory, &mut |memory, first, count| {
                self.remembered_slots_scanned += count as u64;
                scavenger.scavenge_slots(memory, first, count)
            })
        });
        let mut minor = Minor { scavenger, barrier: &mut *self.barrier };
        self.order.drain(memory, &mut minor);
        self.order.process_weak(memory, &mut minor, WeakScope::Recent);

        self.promoted += minor.scavenger.promoted;
        self.spaces.nursery.release(memory, condemned);
        self.spaces.large.start_sweeping(old_large, AfterSweep::KeepMarks);
        memory.timed(Phase::Sweep, |memory| while self.spaces.large.sweep_one(memory) {});
    }

    fn collect_all(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, goal: Goal) {
        self.barrier.retain(memory, &mut |_, _, _| false);
        let Spaces { nursery, old, large, .. } = &mut self.spaces;
        large.clear_marks(memory);
        self.promoted += old.collect(memory, roots, nursery, large, goal);
    }

    #[cold]
    fn allocate_slowly(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        let room = self.eden.room_for(memory, self.spaces.nursery.used(), size)?;
        let is_large = self.spaces.old.is_large(size);
        loop {
            let object = if is_large {
                self.spaces.allocate_large(memory, size, self.barrier.trailer(size), room)
            } else {
                self.spaces.allocate_small(memory, size, room)
            };
            if object.is_some() {
                self.eden.count_large(if is_large { size } else { Words(0) });
                return object;
            }
            if !self.eden.give_up_slack(memory) {
                break;
            }
        }
        if is_large || !self.eden.must_use_all(memory) {
            return None;
        }
        let object = self.spaces.allocate_old(memory, size);
        self.is_born_old = object.is_some();
        object
    }

    /// The first stores to an object have no barrier.
    #[cold]
    fn remember_fields(&mut self, memory: &mut Memory, owner: Ref) {
        self.is_born_old = false;
        let header = memory.header(owner);
        for slot in (0..header.traced_fields()).map(|index| owner.field(index)) {
            let new = memory.load(slot);
            self.write_barrier(memory, Store { owner, slot, old: new, new, site: header.site() });
        }
    }
}

/// Moves the young objects that a minor collection reaches.
struct Scavenger<'a, Old> {
    spaces: &'a mut Spaces<Old>,
    tenuring_age: u8,
    /// How much more may stay young, and in how many words of pages in all.
    survivor_room: Words,
    survivor_pages: Words,
    promoted: Words,
}

impl<Old: Mature> Scavenger<'_, Old> {
    /// Where an object is after this collection.
    #[inline(always)]
    fn scavenge(&mut self, memory: &mut Memory, object: Ref) -> Ref {
        if !self.spaces.nursery.is_condemned(object) {
            return object;
        }
        let header = memory.header(object);
        if let Some(copy) = header.forwarded() {
            return copy;
        }
        let size = header.size();
        if self.spaces.old.is_large(size) {
            self.spaces.nursery.promote_large(memory, object);
            self.spaces.large.mark(memory, object);
            return object;
        }
        let age = AGE.get(header) + 1;
        if age < self.tenuring_age
            && size <= self.survivor_room
            && let Some(to) = self.spaces.allocate_survivor(memory, size, self.survivor_pages)
        {
            self.survivor_room -= size;
            return memory.forward_sized(object, AGE.with(header, age), size, to);
        }
        self.promoted += size;
        let to = self.spaces.old.promote(memory, size);
        memory.forward_sized(object, AGE.with(header, 0), size, to)
    }

    /// Scavenges what some remembered slots refer to, and says whether any of that is still young.
    fn scavenge_slots(&mut self, memory: &mut Memory, first: Addr, count: usize) -> bool {
        let mut holds_young = false;
        memory.trace_slots(first, count, |memory, child| {
            let moved = self.scavenge(memory, child);
            holds_young |= self.spaces.nursery.contains(moved);
            moved
        });
        holds_young
    }
}

/// The scan of the survivors. One that was promoted is remembered if it refers to one that was not.
struct Minor<'a, Old> {
    scavenger: Scavenger<'a, Old>,
    barrier: &'a mut dyn Barrier,
}

impl<Old: Mature> ToSpace for Minor<'_, Old> {
    fn survivor(&self, memory: &Memory, object: Ref) -> Option<Ref> {
        if self.scavenger.spaces.nursery.is_condemned(object) {
            memory.header(object).forwarded()
        } else {
            Some(object)
        }
    }

    fn is_young(&self, object: Ref) -> bool {
        self.scavenger.spaces.nursery.contains(object)
    }

    #[inline(always)]
    fn trace_object(&mut self, memory: &mut Memory, object: Ref) -> Ref {
        self.scavenger.scavenge(memory, object)
    }

    #[inline(always)]
    fn next_run(&mut self, memory: &Memory) -> Option<Extent> {
        let Spaces { nursery, old, .. } = self.scavenger.spaces;
        nursery.next_run().or_else(|| old.next_promoted(memory))
    }

    fn next_grey(&mut self) -> Option<Ref> {
        self.scavenger.spaces.large.next_grey()
    }

    #[inline(always)]
    fn updated(&mut self, memory: &mut Memory, owner: Ref, slot: Addr, target: Ref) {
        if self.scavenger.spaces.is_old_to_young(owner, target) {
            self.scavenger.spaces.remember(memory, self.barrier, owner, slot);
        }
    }
}

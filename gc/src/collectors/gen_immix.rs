//! A copying nursery over the Immix space.
//!
//! The nursery, its barrier and its minor collections are those of `generational`. Survivors are
//! promoted into the holes of the Immix space, which is collected in place. So the copy reserve need
//! cover only the nursery, and not the whole old generation. A full collection is one trace, which marks the
//! old objects and copies the young ones to clean blocks.
//!
//! Invariant: the reserve has clean blocks for all young objects, and the headroom for evacuation.
//!
//! S. Blackburn and K. McKinley, "Immix", PLDI 2008.

use super::generational::Generations;
use super::generational::mature::{Mature, Young, young_options};
use super::immix::Regions;
use crate::options::{OptionSpec, Options};
use crate::spaces::{AfterSweep, BLOCK_OPTION, EVACUATE_OPTION, LargeSpace, LineSpace, Nursery};
use crate::{
    Addr, Counters, Extent, Goal, Grey, Memory, ObjectStack, Ref, Reserve, Roots, Trace, WeakScope,
    Words,
};

/// The `gen-immix` collector.
pub type GenImmix = Generations<MatureLines>;

/// The Immix space as an old generation.
#[derive(Debug)]
pub struct MatureLines {
    lines: LineSpace,
    used: Words,

    /// The objects that this minor collection has promoted and not yet scanned.
    promoted: ObjectStack,
    grey: Grey,
    reserve: Reserve,
    /// What the reserve has for the young objects, and for evacuation.
    for_young: Words,
    headroom: Words,
}

impl Mature for MatureLines {
    const NAME: &'static str = "gen-immix";
    const SUMMARY: &'static str = "nursery over Immix; the nursery copies, with ageing";
    const OPTIONS: &'static [OptionSpec] = &young_options![BLOCK_OPTION, EVACUATE_OPTION];

    fn new(memory: &mut Memory, options: &Options) -> MatureLines {
        memory.enable_weak();
        MatureLines {
            lines: LineSpace::new(memory, options),
            used: Words(0),

            promoted: ObjectStack::default(),
            grey: Grey::default(),
            reserve: Reserve::default(),
            for_young: Words(0),
            headroom: Words(0),
        }
    }

    fn unit(&self) -> Words {
        self.lines.block_size()
    }

    #[inline(always)]
    fn is_large(&self, size: Words) -> bool {
        self.lines.is_large(size)
    }

    fn acquire_unit(&self, memory: &mut Memory) -> Option<Extent> {
        memory.acquire_aligned(self.unit())
    }

    fn used(&self) -> Words {
        self.used
    }

    fn try_reserve_for(&mut self, memory: &mut Memory, young: Young) -> bool {
        let for_young = self.lines.worst_case(young.objects, young.largest);
        let headroom = self.headroom.max(self.lines.least_headroom(memory));
        let fits = self.reserve.try_set(memory, for_young + headroom);
        if fits {
            self.for_young = for_young;
        }
        fits
    }

    fn settle(&mut self, memory: &mut Memory, young: Young) {
        self.for_young = self.lines.worst_case(young.objects, young.largest);
        self.reserve.set_up_to(memory, self.for_young + self.headroom);
    }

    fn allocate(&mut self, memory: &mut Memory, size: Words, _: Young) -> Option<Addr> {
        let address = self.lines.allocate(memory, size)?;
        self.used += size;
        Some(address)
    }

    fn start_promoting(&mut self, memory: &mut Memory) {
        self.reserve.give_up(memory);
    }

    #[inline(always)]
    fn promote(&mut self, memory: &mut Memory, size: Words) -> Addr {
        let address = self.lines.allocate(memory, size).expect("the reserve covers the nursery");
        self.used += size;
        self.promoted.push(memory, Ref(address));
        address
    }

    #[inline(always)]
    fn next_promoted(&mut self, memory: &Memory) -> Option<Extent> {
        self.promoted.pop().map(|object| memory.extent(object))
    }

    fn collect(
        &mut self,
        memory: &mut Memory,
        roots: &mut Roots<'_>,
        nursery: &mut Nursery,
        large: &mut LargeSpace,
        goal: Goal,
    ) -> Words {
        let condemned = nursery.flip();
        let risked =
            self.lines.room_to_risk(memory, memory.available().saturating_sub(self.for_young));
        self.lines.choose_candidates(memory, risked);
        self.lines.prepare(memory);
        let regions = Regions { lines: &mut self.lines, large };
        let mut heap = WholeHeap { regions, nursery, promoted: Words(0) };

        self.grey.trace_roots(memory, roots, &mut heap);
        self.grey.drain(memory, &mut heap);
        self.grey.process_weak(memory, &mut heap, WeakScope::All);

        let WholeHeap { mut regions, promoted, .. } = heap;
        nursery.release(memory, condemned);
        regions.large.sweep(memory, AfterSweep::KeepMarks);
        self.used = regions.lines.release(memory);
        regions.evacuate_until_room(memory, roots, &mut self.grey, goal, AfterSweep::KeepMarks);
        self.headroom = regions.headroom(memory, goal);
        promoted
    }

    fn counters(&self, counters: &mut Counters) {
        self.lines.counters(counters);
    }
}

struct WholeHeap<'a, 'n> {
    regions: Regions<'a>,
    nursery: &'n Nursery,
    promoted: Words,
}

impl Trace for WholeHeap<'_, '_> {
    fn survivor(&self, memory: &Memory, object: Ref) -> Option<Ref> {
        self.regions.survivor(memory, object)
    }

    #[inline(always)]
    fn prefetch_marks(&self, memory: &Memory, object: Ref) {
        self.regions.prefetch_marks(memory, object);
    }

    #[inline(always)]
    fn trace_object(&mut self, memory: &mut Memory, grey: &mut Grey, object: Ref) -> Ref {
        let header = memory.header(object);
        if let Some(copy) = header.forwarded() {
            return copy;
        }
        let size = header.size();
        if self.nursery.contains(object) && !self.regions.lines.is_large(size) {
            self.promoted += size;
            return self.regions.lines.take_in(memory, grey, object, size);
        }
        self.regions.trace_sized(memory, grey, object, size)
    }
}

//! The full collection's second half: sliding the marked objects into the lowest regions, with no reserve.
//!
//! The objects that start in one group of 64 words stay together. So an object's new address is its group's
//! entry in a table, plus the marked words before it in the group.

use prefetch_index::prefetch_index;

use super::spaces::Spaces;
use crate::spaces::{AfterSweep, Turn};
use crate::trace::NewAddresses;
use crate::{Addr, Bytes, Extent, Memory, Phase, Ref, Roots, Words};

pub(super) fn compact(memory: &mut Memory, roots: &mut Roots<'_>, spaces: &mut Spaces) {
    let mut from = std::mem::take(&mut spaces.judged);
    from.sort_unstable_by_key(|region| region.start);
    // For now a region's turn is its place in that order.
    (0..).zip(&from).for_each(|(place, region)| spaces.regions.set_turn(region.start, Turn(place)));
    spaces.large.sweep(memory, AfterSweep::ClearMarks);

    let plan = memory.timed(Phase::Compact, |memory| Plan::new(memory, spaces, &from));
    memory
        .note_scratch(Bytes((size_of_val(&plan.bases[..]) + size_of_val(&plan.moves[..])) as u64));
    roots.trace(|object| plan.new_address(memory, object));
    memory.relocate_weak(|memory, object| plan.new_address(memory, object));
    memory.timed(Phase::Compact, |memory| {
        for &object in spaces.large.objects() {
            memory.trace_fields(object, |memory, child| plan.new_address(memory, child));
        }
        plan.moves.iter().for_each(|&(objects, to)| plan.slide(memory, objects, to));
    });

    let filled = plan.filled;
    for region in &filled {
        spaces.regions.set_turn(region.start, Turn::NEVER);
        let room = spaces.regions.room_in(region.start);
        memory.poison(Extent { start: region.end(), size: room.size - region.size });
    }
    from[filled.len()..].iter().for_each(|region| spaces.regions.release(memory, region.start));
    spaces.in_judged = Words(filled.iter().map(|region| region.size.0).sum());
    spaces.judged = filled;
}

struct Plan<'a> {
    spaces: &'a Spaces,
    /// For each group of each region, where its first word would go if it were marked.
    bases: Vec<usize>,
    /// Each region's objects, in one part or two, and where the live ones among them go.
    moves: Vec<(Extent, Addr)>,
    /// What the regions will hold, but for those that will be empty.
    filled: Vec<Extent>,
}

impl<'a> Plan<'a> {
    fn new(memory: &Memory, spaces: &'a Spaces, from: &[Extent]) -> Plan<'a> {
        let bases = vec![0; from.len() * spaces.marks.groups()];
        let mut plan = Plan { spaces, bases, moves: Vec::new(), filled: Vec::new() };
        for &region in from {
            let capacity = spaces.regions.room_in(region.start).size;
            let room = plan.filled.last().map_or(Words(0), |last| capacity - last.size);
            let cut = plan.end_of_what_fits(memory, region, room);
            plan.append(memory, region.start, cut);
            if cut < region.end() {
                // The rest fits where it is, so it never goes to a later region.
                plan.filled.push(Extent { start: from[plan.filled.len()].start, size: Words(0) });
                plan.append(memory, cut, region.end());
            }
        }
        plan
    }

    /// The first live object of the first group that `room` cannot take, or else the region's end.
    fn end_of_what_fits(&self, memory: &Memory, region: Extent, mut room: Words) -> Addr {
        let mut first_of_group = Addr(usize::MAX);
        let mut next = region.start;
        if self.spaces.marked_in(memory, region) <= room {
            return region.end();
        }
        loop {
            let Ref(object) = self.spaces.next_live(memory, region, next).expect("some do not fit");
            if object.0 / 64 != first_of_group.0 / 64 {
                first_of_group = object;
            }
            let size = memory.header(Ref(object)).size();
            if size > room {
                return first_of_group;
            }
            room -= size;
            next = object + size;
        }
    }

    /// Sends the live objects between two addresses of a region to the end of the last that is being filled.
    fn append(&mut self, memory: &Memory, start: Addr, end: Addr) {
        let Some(to) = self.filled.last().map(|last| last.end()).filter(|_| start < end) else {
            return;
        };
        let (entry, before) = self.place(memory, start);
        let groups = end.0.div_ceil(64) - start.0 / 64;
        let mut base = to.0.wrapping_sub(before);
        for group in 0..groups {
            self.bases[entry + group] = base;
            let first = Addr((start.0 / 64 + group) * 64);
            let wanted = u64::MAX >> (64 - (end - first).0.min(64));
            base = base.wrapping_add((self.marks_of(memory, first) & wanted).count_ones() as usize);
        }
        self.moves.push((Extent { start, size: end - start }, to));
        self.filled.last_mut().expect("it has been read").size += Addr(base) - to;
    }

    #[inline(always)]
    fn marks_of(&self, memory: &Memory, address: Addr) -> u64 {
        let start = self.spaces.regions.start_of(address);
        self.spaces.marks.group(memory, start, (address - start).0 / 64)
    }

    #[inline(always)]
    fn entry(&self, address: Addr) -> usize {
        let Spaces { regions, marks, .. } = self.spaces;
        let group = (address - regions.start_of(address)).0 / 64;
        (regions.turn(address).0 as usize).wrapping_mul(marks.groups()).wrapping_add(group)
    }

    /// An address's entry in the table, and how many words of its group are marked before it.
    #[inline(always)]
    fn place(&self, memory: &Memory, address: Addr) -> (usize, usize) {
        let before = self.marks_of(memory, address) & !(u64::MAX << (address.0 % 64));
        (self.entry(address), before.count_ones() as usize)
    }

    fn slide(&self, memory: &mut Memory, objects: Extent, mut to: Addr) {
        let mut next = objects.start;
        while next < objects.end()
            && let Some(run) = self.spaces.marks.next_run(memory, next, objects.end())
        {
            memory.slide(run, to, objects.end(), self);
            to = to + run.size;
            next = run.end();
        }
    }
}

impl NewAddresses for Plan<'_> {
    #[inline(always)]
    fn new_address(&self, memory: &Memory, object: Ref) -> Ref {
        if self.spaces.regions.turn(object.0) == Turn::NEVER {
            return object;
        }
        let (entry, before) = self.place(memory, object.0);
        Ref(Addr(self.bases[entry].wrapping_add(before)))
    }

    #[inline(always)]
    fn prefetch(&self, memory: &Memory, object: Ref) {
        self.spaces.marks.prefetch(memory, object);
        prefetch_index(&self.bases, self.entry(object.0));
    }
}

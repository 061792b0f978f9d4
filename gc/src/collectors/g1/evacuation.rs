//! An evacuation pause: the young regions, and perhaps the emptiest old ones.

use super::remembered::{Candidate, Remembered};
use super::spaces::{CONDEMNED, CONDEMNED_EDEN, SURVIVOR, Spaces};
use crate::spaces::Load;
use crate::{Addr, Grey, Memory, Phase, Ref, Roots, Trace, WeakScope, Words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Evacuation {
    Young,
    /// Nothing is young afterwards.
    PromoteAll,
    /// With old regions for this much work, and at least one if there is room.
    Mixed(Words),
}

/// What a pause did.
pub(super) struct Done {
    /// What had been allocated since the last, and the work that this caused.
    pub(super) allocated: Words,
    pub(super) young_work: Words,
    pub(super) old_regions: u64,
}

pub(super) fn evacuate(
    memory: &mut Memory,
    roots: &mut Roots<'_>,
    spaces: &mut Spaces,
    remembered: &mut Remembered,
    grey: &mut Grey,
    what: Evacuation,
) -> Done {
    let allocated = spaces.eden.load().all + std::mem::take(&mut spaces.new_large);
    let copied_before = memory.work().copied;
    let mut pause = Pause { spaces, remembered };
    let old = match what {
        Evacuation::Mixed(budget) => pause.choose_old(memory, budget),
        _ => Vec::new(),
    };
    let in_old = Words(old.iter().map(|old| pause.spaces.marked_in(memory, old.region).0).sum());
    let mut condemned = pause.spaces.eden.take();
    let eden_turn = if what == Evacuation::PromoteAll { CONDEMNED } else { CONDEMNED_EDEN };
    let in_eden = condemned.len();
    condemned.append(&mut pause.spaces.survivors.take());
    condemned.extend(old.iter().map(|old| old.region));
    for (index, region) in condemned.iter().enumerate() {
        pause
            .spaces
            .regions
            .set_turn(region.start, if index < in_eden { eden_turn } else { CONDEMNED });
    }
    pause.remembered.start_refining();

    if old.is_empty() {
        roots.trace_recent(|object| {
            let moved = pause.trace_object(memory, grey, object);
            (moved, !pause.is_young(moved))
        });
    } else {
        grey.trace_roots(memory, roots, &mut pause);
    }
    let mut dirty = Words(0);
    memory.timed(Phase::Remembered, |memory| {
        while let Some(Ref(slot)) = pause.remembered.refining.pop() {
            dirty += Words(1);
            pause.trace_slot(memory, grey, slot, true);
        }
        for &slot in old.iter().flat_map(|old| &old.slots) {
            pause.trace_slot(memory, grey, slot, false);
        }
    });
    grey.drain(memory, &mut pause);
    grey.process_weak(
        memory,
        &mut pause,
        if old.is_empty() { WeakScope::Recent } else { WeakScope::All },
    );

    memory.timed(Phase::Sweep, |memory| {
        condemned.iter().for_each(|region| spaces.regions.release(memory, region.start));
        spaces.fresh.free_unreached(memory, &mut spaces.large);
    });
    spaces.in_judged -= in_old;
    let copied = (memory.work().copied - copied_before).words();
    Done {
        allocated,
        young_work: copied.saturating_sub(in_old) + dirty,
        old_regions: old.len() as u64,
    }
}

struct Pause<'a> {
    spaces: &'a mut Spaces,
    remembered: &'a mut Remembered,
}

impl Pause<'_> {
    fn choose_old(&mut self, memory: &Memory, budget: Words) -> Vec<Candidate> {
        let spaces = &*self.spaces;
        let room = memory.available() + spaces.regions.reserve.size();
        let mut load = spaces.young();
        let mut work = Words(0);
        let mut fits = |candidate: &Candidate| {
            let is_first = work == Words(0);
            let live = spaces.marked_in(memory, candidate.region);
            load += Load { all: live, medium: live };
            work += live + Words(candidate.slots.len());
            (is_first || work <= budget) && spaces.regions.worst_case(load) <= room
        };
        std::iter::from_fn(|| self.remembered.take_candidate(&mut fits)).collect()
    }

    /// A slot that is not `is_dirty` has been filed already, unless its target moves.
    #[inline(always)]
    fn trace_slot(&mut self, memory: &mut Memory, grey: &mut Grey, slot: Addr, is_dirty: bool) {
        memory.work_mut().slots += 1;
        let word = memory.load(slot);
        if self.spaces.regions.turn(slot) > CONDEMNED
            && let Some(target) = word.target()
        {
            let moved = self.trace_object(memory, grey, target);
            memory.store(slot, word.retarget(moved));
            if is_dirty || moved != target {
                self.remembered.record(memory, self.spaces, slot, moved);
            }
        }
    }
}

impl Trace for Pause<'_> {
    const IS_ORDERED: bool = true;

    #[inline(always)]
    fn trace_object(&mut self, memory: &mut Memory, grey: &mut Grey, object: Ref) -> Ref {
        let Spaces { regions, survivors, promoted, fresh, .. } = &mut *self.spaces;
        let turn = regions.turn(object.0);
        if turn > CONDEMNED {
            fresh.reach(memory, object);
            return object;
        }
        let header = memory.header(object);
        if let Some(copy) = header.forwarded() {
            return copy;
        }
        let to = if turn == CONDEMNED_EDEN { survivors } else { promoted };
        let copy = regions.copy(memory, to, object, header);
        grey.push(memory, copy);
        copy
    }

    fn survivor(&self, memory: &Memory, object: Ref) -> Option<Ref> {
        if self.spaces.regions.turn(object.0) > CONDEMNED {
            (!self.spaces.fresh.contains(memory, object)).then_some(object)
        } else {
            memory.header(object).forwarded()
        }
    }

    fn is_young(&self, object: Ref) -> bool {
        self.spaces.regions.turn(object.0) == SURVIVOR
    }

    #[inline(always)]
    fn updated(&mut self, memory: &mut Memory, slot: Addr, target: Ref) {
        self.remembered.record(memory, self.spaces, slot, target);
    }
}

//! The slots through which a region can be evacuated without tracing the rest of the heap.

use std::collections::VecDeque;

use super::spaces::{FIRST_CANDIDATE, SURVIVOR, Spaces};
use crate::spaces::Turn;
use crate::{Addr, Extent, Memory, ObjectSet, Phase, Ref, ScratchMeter, Words};

/// Whether a slot must be remembered if it refers to `target`. Otherwise its own object is copied first, and
/// the copy is scanned. All young regions go together.
#[inline(always)]
pub(super) fn is_needed(memory: &Memory, spaces: &Spaces, slot: Addr, target: Ref) -> bool {
    let is_fresh = spaces.fresh.contains(memory, target);
    let turn = if is_fresh { SURVIVOR } else { spaces.regions.turn(target.0) };
    turn.max(SURVIVOR) < spaces.regions.turn(slot)
}

/// An old region that a mixed pause will evacuate.
#[derive(Debug)]
pub(super) struct Candidate {
    pub(super) region: Extent,
    pub(super) slots: Vec<Addr>,
}

#[derive(Debug, Default)]
pub(super) struct Remembered {
    /// The slots that the next pause looks at, and room for those of the pause after.
    dirty: ObjectSet,
    pub(super) refining: ObjectSet,
    /// In turn, and how many have had theirs.
    candidates: VecDeque<Candidate>,
    evacuated: u32,
    entries: usize,
    meter: ScratchMeter,
    /// What building the sets has yet to scan: regions, humongous objects, and the rest of one of each.
    unscanned: Vec<Extent>,
    unscanned_large: Vec<Ref>,
    cursor: Option<Addr>,
    slots: Extent,
}

impl Remembered {
    #[inline(never)]
    pub(super) fn dirty(&mut self, memory: &mut Memory, slot: Addr) {
        self.dirty.insert(memory, Ref(slot));
    }

    /// Files a slot that now refers to `target`, if need be.
    #[inline(always)]
    pub(super) fn record(&mut self, memory: &mut Memory, spaces: &Spaces, slot: Addr, target: Ref) {
        if !is_needed(memory, spaces, slot, target) {
            return;
        }
        let turn = Some(spaces.regions.turn(target.0)).filter(|&turn| turn != Turn::NEVER);
        match turn.and_then(|turn| turn.0.checked_sub(FIRST_CANDIDATE.0)) {
            Some(rank) => {
                self.candidates[(rank - self.evacuated) as usize].slots.push(slot);
                self.entries += 1;
                self.meter_entries(memory);
            }
            None => self.dirty(memory, slot),
        }
    }

    /// Meters the slots that the candidates have now.
    pub(super) fn meter_entries(&mut self, memory: &mut Memory) {
        self.meter.set(memory, self.entries * size_of::<Addr>());
    }

    #[cold]
    pub(super) fn record_fields(&mut self, memory: &mut Memory, spaces: &Spaces, object: Ref) {
        self.record_all(memory, spaces, fields(memory, object));
    }

    #[inline(always)]
    fn record_all(&mut self, memory: &mut Memory, spaces: &Spaces, slots: Extent) {
        for slot in slots.addresses() {
            if let Some(target) = memory.load(slot).target() {
                self.record(memory, spaces, slot, target);
            }
        }
    }

    /// Starts a pause, whose dirty slots are then in `refining`.
    pub(super) fn start_refining(&mut self) {
        std::mem::swap(&mut self.dirty, &mut self.refining);
    }

    pub(super) fn has_candidates(&self) -> bool {
        !self.candidates.is_empty()
    }

    /// Takes the emptiest candidate, if `fits` accepts it.
    pub(super) fn take_candidate(
        &mut self,
        fits: impl FnOnce(&Candidate) -> bool,
    ) -> Option<Candidate> {
        self.candidates.front().filter(|&candidate| fits(candidate))?;
        let candidate = self.candidates.pop_front()?;
        self.evacuated += 1;
        self.entries -= candidate.slots.len();
        Some(candidate)
    }

    /// Forgets every slot, and returns the regions that were candidates.
    pub(super) fn clear(&mut self) -> Vec<Extent> {
        self.dirty.clear();
        self.entries = 0;
        self.candidates.drain(..).map(|candidate| candidate.region).collect()
    }

    pub(super) fn start_building(&mut self, spaces: &Spaces, candidates: Vec<Extent>) {
        self.unscanned = spaces.promoted.regions().chain(spaces.judged.iter().copied()).collect();
        self.unscanned.extend(&candidates);
        self.unscanned_large = spaces.large.objects().to_vec();
        self.cursor = None;
        self.slots = Extent::default();
        self.evacuated = 0;
        self.candidates =
            candidates.into_iter().map(|region| Candidate { region, slots: Vec::new() }).collect();
    }

    /// Scans about `budget` words of the objects that were live at the remark, and says whether that was all.
    pub(super) fn build(
        &mut self,
        memory: &mut Memory,
        spaces: &Spaces,
        mut budget: Words,
    ) -> bool {
        memory.timed(Phase::Remembered, |memory| {
            while budget > Words(0) {
                if self.slots.size == Words(0) {
                    let Some(object) = self.next_object(memory, spaces) else { return true };
                    self.slots = fields(memory, object);
                }
                let piece = Extent { size: self.slots.size.min(budget), ..self.slots };
                self.slots = Extent { start: piece.end(), size: self.slots.size - piece.size };
                self.record_all(memory, spaces, piece);
                memory.work_mut().slots += piece.size.0 as u64;
                budget = budget.saturating_sub(piece.size + Words(1));
            }
            false
        })
    }

    #[inline(always)]
    fn next_object(&mut self, memory: &Memory, spaces: &Spaces) -> Option<Ref> {
        while let Some(&region) = self.unscanned.last() {
            let object = spaces.next_live(memory, region, self.cursor.unwrap_or(region.start));
            self.cursor = object.map(|object| memory.extent(object).end());
            if object.is_some() {
                return object;
            }
            self.unscanned.pop();
        }
        self.unscanned_large.pop()
    }
}

fn fields(memory: &Memory, object: Ref) -> Extent {
    Extent { start: object.field(0), size: Words(memory.header(object).traced_fields()) }
}

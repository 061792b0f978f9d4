//! The regions of each role, and the humongous objects.

use super::eager::Fresh;
use crate::options::Options;
use crate::spaces::{Filling, LargeSpace, Load, RegionSpace, Turn, WordMarks};
use crate::{Addr, Extent, Memory, Ref, Word, Words};

/// The regions that this pause is emptying: those whose survivors stay young, and the rest.
pub(super) const CONDEMNED_EDEN: Turn = Turn(0);
pub(super) const CONDEMNED: Turn = Turn(1);
pub(super) const EDEN: Turn = Turn(2);
pub(super) const SURVIVOR: Turn = Turn(3);
/// The emptiest old region. The other candidates follow.
pub(super) const FIRST_CANDIDATE: Turn = Turn(4);

#[derive(Debug)]
pub(super) struct Spaces {
    pub(super) regions: RegionSpace,
    pub(super) marks: WordMarks,
    pub(super) eden: Filling,
    pub(super) survivors: Filling,
    /// The old regions that have been filled since the last snapshot. All that they hold counts as live.
    pub(super) promoted: Filling,
    /// The other old regions but for the candidates, each as its objects, and the size of all that are live.
    pub(super) judged: Vec<Extent>,
    pub(super) in_judged: Words,
    pub(super) large: LargeSpace,
    pub(super) fresh: Fresh,
    /// How many snapshots have been taken. A region that one holds has its number in this word of its head.
    snapshots: u64,
    snapshot_word: Words,
    /// What may be allocated between two evacuations, and how much of it has gone on humongous objects.
    eden_size: Words,
    pub(super) new_large: Words,
}

impl Spaces {
    pub(super) fn new(memory: &mut Memory, options: &Options) -> Spaces {
        let mut regions = RegionSpace::new(memory, options);
        Spaces {
            snapshot_word: regions.add_word(),
            marks: regions.add_marks(),
            regions,
            eden: Filling::new(EDEN),
            survivors: Filling::new(SURVIVOR),
            promoted: Filling::new(Turn::NEVER),
            judged: Vec::new(),
            in_judged: Words(0),
            large: LargeSpace::default(),
            fresh: Fresh::new(memory),
            snapshots: 0,
            eden_size: Words(0),
            new_large: Words(0),
        }
    }

    pub(super) fn young(&self) -> Load {
        self.eden.load() + self.survivors.load()
    }

    pub(super) fn occupied(&self) -> Words {
        self.young().all + self.promoted.load().all + self.in_judged + self.large.used()
    }

    /// What only marking can reclaim.
    pub(super) fn old_footprint(&self) -> Words {
        (self.regions.footprint() + self.large.used())
            .saturating_sub(self.young().all + self.fresh.size())
    }

    fn allocated(&self) -> Words {
        self.eden.load().all + self.new_large
    }

    pub(super) fn is_eden_overdrawn(&self) -> bool {
        self.allocated() > self.eden_size + self.regions.size()
    }

    /// Whether the allocation that is waiting will surely find room, with its reserve.
    pub(super) fn has_room(&self, memory: &Memory) -> bool {
        memory.available() >= (self.regions.size() + memory.refused().unwrap_or_default()) * 3
    }

    /// Ends a pause: sets the eden's size, and the reserve for what is still young.
    pub(super) fn set_eden(&mut self, memory: &mut Memory, size: Words) {
        self.eden_size = size.max(Words(1));
        let young = self.young() + Load { all: self.eden.left(), medium: Words(0) };
        let reserve = if young.all == Words(0) { Words(0) } else { self.regions.worst_case(young) };
        self.regions.reserve.set_up_to(memory, reserve);
    }

    pub(super) fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        if self.allocated() >= self.eden_size && !memory.in_scope() {
            return None;
        }
        if self.regions.is_large(size) {
            let object = self.large.allocate(memory, size, Words(0))?;
            self.new_large += size;
            return Some(object);
        }
        let survivors = self.survivors.load();
        let reserve_for = |regions: &RegionSpace, eden, _| regions.worst_case(eden + survivors);
        self.regions.allocate(memory, &mut self.eden, size, reserve_for).map(Ref)
    }

    /// For a full collection.
    pub(super) fn make_all_old(&mut self, memory: &mut Memory) {
        self.regions.reserve.give_up(memory);
        self.large.clear_marks(memory);
        self.fresh.make_old(memory);
        self.new_large = Words(0);
        self.judged.append(&mut self.eden.take());
        self.judged.append(&mut self.survivors.take());
    }

    /// Leaves all old objects to be judged by a new marking. None may be young.
    pub(super) fn take_snapshot(&mut self, memory: &mut Memory) {
        self.in_judged += self.promoted.load().all;
        self.judged.append(&mut self.promoted.take());
        self.marks.start_round();
        self.snapshots += 1;
        for region in &self.judged {
            let word = self.regions.start_of(region.start) + self.snapshot_word;
            memory.store(word, Word(self.snapshots));
        }
    }

    /// Whether the last snapshot holds the region with this address.
    #[inline(always)]
    pub(super) fn is_in_snapshot(&self, memory: &Memory, address: Addr) -> bool {
        memory.load(self.regions.start_of(address) + self.snapshot_word) == Word(self.snapshots)
    }

    /// The size of a region's marked objects.
    pub(super) fn marked_in(&self, memory: &Memory, region: Extent) -> Words {
        self.marks.total(memory, self.regions.start_of(region.start))
    }

    /// The first live object of a region from `from` on.
    #[inline]
    pub(super) fn next_live(&self, memory: &Memory, region: Extent, from: Addr) -> Option<Ref> {
        if self.is_in_snapshot(memory, region.start) {
            self.marks.next(memory, self.regions.start_of(region.start), from)
        } else {
            (from < region.end()).then_some(Ref(from))
        }
    }
}

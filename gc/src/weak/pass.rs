//! Deciding the fate of weak objects, once a trace has found all that is strongly reachable.
//!
//! Until an object's fate is known, the pass has it at the address that it had before the trace, where its
//! fields are still intact.
//!
//! B. Hayes, "Ephemerons: a new finalization mechanism", OOPSLA 1997; R. K. Dybvig, C. Bruggeman and D. Eby,
//! "Guardians in a generation-based garbage collector", PLDI 1993.

use super::layout::{DATUM, KEY, SAVED, SERIAL, WeakSort};
use super::lists::{BySort, List};
use super::waiting::Waiting;
use crate::{Bytes, Memory, Phase, Ref, Word};

/// A trace, as the pass over weak objects sees it. Each method gets an object's address from before it.
pub trait WeakTracer {
    /// Where an object is now, if the trace has reached it or does not judge it.
    fn survivor(&self, memory: &Memory, object: Ref) -> Option<Ref>;

    /// Traces an object, and returns where it is.
    fn keep(&mut self, memory: &mut Memory, object: Ref) -> Ref;

    /// Traces the fields of grey objects until none is left.
    fn drain(&mut self, memory: &mut Memory);

    /// Whether a pass over [`WeakScope::Recent`] will judge the survivor that is now at this address.
    fn is_young(&self, _object: Ref) -> bool {
        false
    }
}

/// Which weak objects a pass visits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WeakScope {
    /// For a minor collection: those that are new, young, or refer to a young object.
    Recent,
    /// All.
    All,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Idle,
    /// Tracing the data of ephemerons whose keys have been reached.
    Ephemerons,
    /// Noting which wards are dead. Nothing is traced, so that one ward does not save another.
    Judging,
    /// Tracing wards, and the data of the ephemerons that they lead to.
    Saving,
    /// Nothing more will be reached.
    Clearing,
}

#[derive(Debug, Default)]
pub(super) struct Pass {
    stage: Stage,
    /// What has yet to be visited. The list of ephemerons gets the registrations too, once they are judged.
    pub(super) unseen: BySort,
    pub(super) waiting: Waiting,
    /// Whether the collector traces without waking, so that all who wait must be visited after each round.
    is_blind: bool,
    has_traced_this_round: bool,
}

/// The sort of a weak object, which may have moved.
fn sort_of(memory: &Memory, object: Ref) -> WeakSort {
    let header = memory.header(object);
    WeakSort::of(header.forwarded().map_or(header, |copy| memory.header(copy)))
        .expect("a weak object was damaged")
}

impl Memory {
    /// Traces the data of live ephemerons and the objects that guardians save, and then clears or updates
    /// every weak reference. Call it when nothing is grey, and before anything is freed.
    pub fn process_weak(&mut self, scope: WeakScope, tracer: &mut impl WeakTracer) {
        if self.weak.tally.made == 0 {
            return;
        }
        self.timed(Phase::Weak, |memory| {
            memory.start_weak(scope);
            let mut visits = usize::MAX;
            while !memory.advance_weak(tracer, &mut visits) {
                tracer.drain(memory);
            }
        });
    }

    /// The weak objects that a pass would visit and all that they hide, for a collector that is to hold
    /// them strongly for once.
    pub fn weakly_held(&mut self, scope: WeakScope) -> Vec<Ref> {
        let mut held = Vec::new();
        for object in self.listed_in(scope) {
            held.push(object);
            let fields = KEY..sort_of(self, object) as usize;
            held.extend(fields.filter_map(|index| self.hidden(object, index)));
        }
        self.note_scratch(Bytes(size_of_val(&held[..]) as u64));
        held
    }

    /// Starts a pass, and drops any that is under way.
    pub(crate) fn start_weak(&mut self, scope: WeakScope) {
        while let Some(waiter) = self.take_waiting() {
            self.examine_again(waiter);
        }
        let mut unseen = std::mem::take(&mut self.weak.pass.unseen);
        self.with_shelves(|shelves, memory| {
            unseen.take_from(memory, &mut shelves.recent);
            if scope == WeakScope::All {
                unseen.take_from(memory, &mut shelves.settled);
            }
            unseen.ephemerons.take_from(memory, &mut shelves.saved);
        });
        let may_wait = unseen.ephemerons.length + unseen.registrations.length;
        let waiting = std::mem::take(&mut self.weak.pass.waiting);
        self.weak.pass = Pass { stage: Stage::Ephemerons, unseen, waiting, ..Pass::default() };
        self.open_waiting(may_wait);
    }

    pub(crate) fn is_in_weak_pass(&self) -> bool {
        self.weak.pass.stage != Stage::Idle
    }

    /// Whether a pass in increments has found all that will survive, so that the rest must not be read.
    pub fn is_clearing_weak(&self) -> bool {
        self.weak.pass.stage == Stage::Clearing
    }

    /// Makes up to `visits` visits, and says whether the pass has ended. Nothing may be grey.
    pub(crate) fn advance_weak(
        &mut self,
        tracer: &mut impl WeakTracer,
        visits: &mut usize,
    ) -> bool {
        let mut has_traced = false;
        while *visits > 0 {
            let stage = self.weak.pass.stage;
            let next = match stage {
                Stage::Idle => return true,
                Stage::Ephemerons | Stage::Saving => self.pop_unseen(WeakSort::Ephemeron),
                Stage::Judging => self.pop_unseen(WeakSort::Registration),
                Stage::Clearing => self.pop_unseen(WeakSort::Box).or_else(|| self.take_waiting()),
            };
            let Some(object) = next else {
                if has_traced {
                    return false;
                }
                self.end_stage();
                continue;
            };
            *visits -= 1;
            self.weak.tally.visits += 1;
            match stage {
                Stage::Judging => self.judge(tracer, object),
                Stage::Clearing => self.clear_or_update(tracer, object),
                _ => has_traced |= self.examine(tracer, object),
            }
        }
        false
    }

    fn end_stage(&mut self) {
        let pass = &mut self.weak.pass;
        if std::mem::take(&mut pass.has_traced_this_round) && pass.is_blind {
            while let Some(waiter) = self.take_waiting() {
                self.examine_again(waiter);
            }
            return;
        }
        pass.stage = match pass.stage {
            Stage::Ephemerons => Stage::Judging,
            Stage::Judging => Stage::Saving,
            Stage::Saving => Stage::Clearing,
            Stage::Clearing | Stage::Idle => Stage::Idle,
        };
        if pass.stage == Stage::Idle {
            self.open_waiting(0);
        }
    }

    fn with_unseen<T>(
        &mut self,
        sort: WeakSort,
        change: impl FnOnce(&mut List, &mut Memory) -> T,
    ) -> T {
        let mut list = *self.weak.pass.unseen.of(sort);
        let result = change(&mut list, self);
        *self.weak.pass.unseen.of(sort) = list;
        result
    }

    fn pop_unseen(&mut self, sort: WeakSort) -> Option<Ref> {
        self.with_unseen(sort, |list, memory| list.pop(memory))
    }

    pub(super) fn examine_again(&mut self, object: Ref) {
        self.with_unseen(WeakSort::Ephemeron, |list, memory| list.push(memory, object));
    }

    /// Traces an ephemeron's datum, or a registration's ward and representative, if its key has been reached.
    /// Says whether it did.
    fn examine(&mut self, tracer: &mut impl WeakTracer, object: Ref) -> bool {
        let sort = sort_of(self, object);
        let is_saved = sort.is_registration() && self.serial(object) & SAVED != 0;
        if sort.is_registration() && !is_saved && self.weak.pass.stage == Stage::Ephemerons {
            // A pass that was dropped had got further.
            self.with_unseen(sort, |list, memory| list.push(memory, object));
            return false;
        }
        if sort == WeakSort::Ephemeron && tracer.survivor(self, object).is_none() {
            self.wait(object, object);
            return false;
        }
        let old_key = self.hidden(object, KEY).expect("a listed object hides its key");
        let Some(key) = tracer.survivor(self, old_key) else {
            self.wait(object, old_key);
            return false;
        };
        let object = self.keep(tracer, object);
        self.redirect(object, KEY, key);
        for index in DATUM..sort as usize {
            if let Some(held) = self.hidden(object, index) {
                let held = self.keep(tracer, held);
                self.redirect(object, index, held);
            }
        }
        if is_saved {
            self.with_shelves(|shelves, memory| shelves.saved.push(memory, object));
        } else {
            self.shelve(tracer, object, sort);
        }
        true
    }

    fn keep(&mut self, tracer: &mut impl WeakTracer, object: Ref) -> Ref {
        tracer.survivor(self, object).unwrap_or_else(|| {
            let reached_before = self.weak.pass.waiting.reached;
            let moved = tracer.keep(self, object);
            let pass = &mut self.weak.pass;
            pass.is_blind |= pass.waiting.reached == reached_before;
            pass.has_traced_this_round = true;
            moved
        })
    }

    fn judge(&mut self, tracer: &mut impl WeakTracer, registration: Ref) {
        let ward = self.hidden(registration, DATUM).expect("a registration hides its ward");
        if tracer.survivor(self, ward).is_none() {
            self.store(registration.field(SERIAL), Word::int(self.serial(registration) | SAVED));
        }
        self.examine_again(registration);
    }

    /// For a weak box, or an object that has waited in vain.
    fn clear_or_update(&mut self, tracer: &mut impl WeakTracer, old: Ref) {
        let sort = sort_of(self, old);
        let Some(object) = tracer.survivor(self, old) else { return };
        let key = self.hidden(old, KEY).and_then(|key| tracer.survivor(self, key));
        if let Some(key) = key.filter(|_| sort == WeakSort::Box) {
            self.redirect(object, KEY, key);
            self.shelve(tracer, object, sort);
        } else {
            for index in (KEY..sort as usize).filter(|&index| index != SERIAL) {
                self.store(object.field(index), Word::CLEARED);
            }
            self.weak.tally.cleared += u64::from(!sort.is_registration());
        }
    }

    fn shelve(&mut self, tracer: &impl WeakTracer, object: Ref, sort: WeakSort) {
        let targets = (KEY..sort as usize).filter_map(|index| self.hidden(object, index));
        let is_recent = targets.chain([object]).any(|object| tracer.is_young(object));
        self.with_shelves(|shelves, memory| {
            let lists = if is_recent { &mut shelves.recent } else { &mut shelves.settled };
            lists.of(sort).push(memory, object);
        });
    }
}

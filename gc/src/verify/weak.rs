//! The order of the verifier's walk, from which follow the two bounds on clearing.
//!
//! It reaches first what is strongly reachable, the data of live ephemerons included; then what guardians
//! keep; and last what is only weakly reachable, which must be intact for as long as it can be read.

use std::collections::{BTreeMap, HashMap};

use super::shadow::{Arrival, Id, Registration, Shadow};
use crate::weak::{DATUM, KEY, SAVED};
use crate::{Addr, Area, Memory, Ref, RootName, Site, WeakSort, Word, Words};

pub(super) struct Walk {
    reached: Vec<Id>,
    compared: usize,
    is_full: bool,
    /// The weak boxes and ephemerons that have been reached, and that hid their keys.
    weak: Vec<Id>,
    /// The ephemerons and registrations that go on once a key has been reached.
    waiting: HashMap<Id, Vec<Id>>,
    ready: Vec<Id>,
    /// Where the collector has each registration.
    listed: HashMap<Id, Ref>,
}

impl Shadow {
    fn hidden(&self, id: Id, index: usize) -> Option<Id> {
        Some(self.objects[id].words.get(index)?.hidden()?.target()?.index())
    }

    fn is_reached(&self, id: Id) -> bool {
        self.objects[id].arrival.is_some()
    }

    fn is_cleared(&self, memory: &Memory, id: Id) -> bool {
        memory.load(self.objects[id].address.field(KEY)) == Word::CLEARED
    }
}

impl Walk {
    /// Starts from the objects that the roots refer to.
    pub(super) fn new(reached: Vec<Id>, is_full: bool) -> Walk {
        Walk {
            reached,
            compared: 0,
            is_full,
            weak: Vec::new(),
            waiting: HashMap::new(),
            ready: Vec::new(),
            listed: HashMap::new(),
        }
    }

    /// Returns the size of what a full collection must leave.
    pub(super) fn finish(&mut self, shadow: &mut Shadow, memory: &Memory) -> Words {
        let saved_before: Vec<_> = shadow.registrations.values().copied().collect();
        self.find_registrations(shadow, memory);
        for Registration { id, .. } in saved_before.iter().filter(|known| known.is_saved) {
            self.wait_for_key(shadow, *id);
        }
        self.spread(shadow, memory);
        self.check_saving(shadow);

        for Registration { id, .. } in saved_before.iter().filter(|known| !known.is_saved) {
            self.wait_for_key(shadow, *id);
        }
        self.spread(shadow, memory);
        self.check_clearing(shadow, memory);
        let live = Words(self.reached.iter().map(|&id| shadow.objects[id].header.size().0).sum());

        self.follow_the_rest(shadow, memory);
        live
    }

    fn find_registrations(&mut self, shadow: &mut Shadow, memory: &Memory) {
        if shadow.registrations.is_empty() {
            return;
        }
        // A damaged list may have no end. A sound one may be longer than the shadow, since it has dead objects too.
        let mut found = BTreeMap::new();
        for object in memory.listed_weak().take(memory.footprint().0) {
            if memory.header(object).is_registration()
                && found.insert(memory.serial(object) & !SAVED, object).is_some()
            {
                shadow.fail(None, "an object is registered with a guardian twice over".to_owned());
            }
        }
        for (serial, registration) in &mut shadow.registrations {
            if let Some(&object) = found.get(serial) {
                registration.is_saved = memory.serial(object) & SAVED != 0;
                self.listed.insert(registration.id, object);
            }
        }
    }

    fn wait_for_key(&mut self, shadow: &Shadow, id: Id) {
        match shadow.hidden(id, KEY) {
            Some(key) if !shadow.is_reached(key) => self.waiting.entry(key).or_default().push(id),
            Some(_) => self.ready.push(id),
            None => {}
        }
    }

    /// Compares all that the reached objects lead to, through ephemerons and registrations with live keys.
    fn spread(&mut self, shadow: &mut Shadow, memory: &Memory) {
        loop {
            if let Some(&id) = self.reached.get(self.compared) {
                self.compared += 1;
                shadow.compare_contents(memory, id, &mut self.reached);
                if !self.waiting.is_empty() {
                    self.ready.extend(self.waiting.remove(&id).into_iter().flatten());
                }
                match WeakSort::of(shadow.objects[id].header) {
                    Some(sort @ (WeakSort::Box | WeakSort::Ephemeron))
                        if shadow.hidden(id, KEY).is_some() =>
                    {
                        self.weak.push(id);
                        if sort == WeakSort::Ephemeron && !shadow.is_cleared(memory, id) {
                            self.wait_for_key(shadow, id);
                        }
                    }
                    _ => {}
                }
            } else if let Some(id) = self.ready.pop() {
                if !shadow.is_reached(id) {
                    self.reach_registration(shadow, memory, id);
                }
                self.follow_hidden(shadow, memory, id);
            } else {
                return;
            }
        }
    }

    fn reach_registration(&mut self, shadow: &mut Shadow, memory: &Memory, id: Id) {
        let Some(&address) = self.listed.get(&id) else {
            shadow.fail(
                shadow.hidden(id, DATUM),
                "a live guardian no longer watches this object, and has not got it".to_owned(),
            );
        };
        let arrival = Arrival::Root(RootName { area: Area::Held, index: 0, site: Site(0) });
        shadow.follow(
            memory,
            arrival,
            Word::object(Ref(Addr(id))),
            Word::object(address),
            &mut self.reached,
        );
    }

    fn follow_hidden(&mut self, shadow: &mut Shadow, memory: &Memory, id: Id) {
        for index in KEY..shadow.objects[id].words.len() {
            let wanted = shadow.objects[id].words[index].hidden();
            let found = memory.load(shadow.objects[id].address.field(index)).hidden();
            if let Some((wanted, found)) = wanted.zip(found) {
                shadow.follow(memory, Arrival::Field(id, index), wanted, found, &mut self.reached);
            }
        }
    }

    /// Just the strongly reachable objects have been reached.
    fn check_saving(&self, shadow: &mut Shadow) {
        let mut registrations = std::mem::take(&mut shadow.registrations);
        for registration in
            registrations.values_mut().filter(|known| self.listed.contains_key(&known.id))
        {
            let ward = shadow.hidden(registration.id, DATUM);
            let is_dead = ward.is_some_and(|ward| !shadow.is_reached(ward));
            registration.was_dead |= is_dead;
            if registration.is_saved && !registration.was_dead {
                shadow.fail(
                    ward,
                    "a guardian is given an object that is strongly reachable".to_owned(),
                );
            }
            if self.is_full && is_dead && !registration.is_saved {
                shadow.fail(
                    ward,
                    "a full collection has not given a dead object to its guardian".to_owned(),
                );
            }
        }
        shadow.registrations = registrations;
    }

    /// Just the objects that must survive have been reached.
    fn check_clearing(&self, shadow: &mut Shadow, memory: &Memory) {
        for &id in &self.weak {
            let key = shadow.hidden(id, KEY).filter(|&key| shadow.is_reached(key));
            match (key, shadow.is_cleared(memory, id)) {
                (Some(key), true) => shadow.fail(
                    Some(key),
                    "a weak reference to this object was cleared, though it is alive".to_owned(),
                ),
                (None, false) if self.is_full => shadow.fail(
                    Some(id),
                    "a full collection has not cleared this weak reference to a dead object"
                        .to_owned(),
                ),
                _ => {}
            }
        }
        if let Some(id) =
            std::mem::take(&mut shadow.denied).into_iter().find(|&id| shadow.is_reached(id))
        {
            shadow.fail(Some(id), "the weak barrier said that this object is dead".to_owned());
        }
    }

    /// Follows what has not been cleared, and notes what has.
    fn follow_the_rest(&mut self, shadow: &mut Shadow, memory: &Memory) {
        shadow.registrations.retain(|_, registration| self.listed.contains_key(&registration.id));
        self.waiting.retain(|_, waiters| {
            waiters.retain(|&id| self.listed.contains_key(&id));
            self.ready.append(waiters);
            false
        });
        // The table's order must not decide which finding comes first.
        self.ready.sort_unstable();
        loop {
            self.spread(shadow, memory);
            let Some(id) = self.weak.pop() else { return };
            if shadow.is_cleared(memory, id) {
                shadow.objects[id].words[KEY..].fill(Word::CLEARED);
            } else {
                self.follow_hidden(shadow, memory, id);
            }
        }
    }
}

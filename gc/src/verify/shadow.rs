//! A copy of the heap that no collector touches. Its references are the objects' numbers.

use std::collections::BTreeMap;

use super::Finding;
use crate::analysis::Path;
use crate::weak::{KEY, SAVED};
use crate::{Addr, Extent, Header, Kind, Memory, Ref, RootName, Site, Store, Word, Words};

pub(super) type Id = usize;

/// The edge by which the last traversal first reached an object.
#[derive(Clone, Copy)]
pub(super) enum Arrival {
    Root(RootName),
    Field(Id, usize),
}

pub(super) struct Object {
    pub(super) address: Ref,
    pub(super) header: Header,
    pub(super) words: Vec<Word>,
    /// The last store to each field that has had one.
    stores: BTreeMap<usize, Site>,
    pub(super) arrival: Option<Arrival>,
}

/// One that has not been handed to its guardian. They are filed by serial number.
#[derive(Clone, Copy)]
pub(super) struct Registration {
    pub(super) id: Id,
    /// Whether its ward has been unreachable at any comparison, and whether the collector has saved it.
    pub(super) was_dead: bool,
    pub(super) is_saved: bool,
}

/// Invariant: it has the objects that were live at the last collection, and all made since. So the
/// collector cannot know that any of them is dead.
pub(super) struct Shadow {
    pub(super) objects: Vec<Object>,
    /// The numbers that are free for new objects.
    unused: Vec<Id>,
    pub(super) by_address: BTreeMap<Ref, Id>,
    /// The sizes of the objects that are dead, but that the collector has not said that it collected.
    uncollected: BTreeMap<Ref, Words>,
    pub(super) registrations: BTreeMap<i64, Registration>,
    /// The objects that a weak barrier has said are dead since the last comparison.
    pub(super) denied: Vec<Id>,
    pub(super) when: String,
}

impl Default for Shadow {
    fn default() -> Shadow {
        Shadow {
            objects: Vec::new(),
            unused: Vec::new(),
            by_address: BTreeMap::new(),
            uncollected: BTreeMap::new(),
            registrations: BTreeMap::new(),
            denied: Vec::new(),
            when: "before any collection".to_owned(),
        }
    }
}

impl Shadow {
    /// Reports a problem, with the edge that leads to the object if one is given.
    pub(super) fn fail_at(&self, object: Option<Id>, last: Option<Arrival>, problem: String) -> ! {
        let mut steps = Vec::new();
        let mut arrival = last;
        while let Some(Arrival::Field(owner, index)) = arrival {
            steps.push((self.objects[owner].header, index));
            arrival = self.objects[owner].arrival;
        }
        steps.reverse();
        let finding = Finding {
            when: self.when.clone(),
            problem,
            object: object.map(|id| (self.objects[id].header, self.objects[id].address)),
            path: if let Some(Arrival::Root(root)) = arrival {
                Some(Path { root, steps })
            } else {
                None
            },
            store: match last {
                Some(Arrival::Field(owner, index)) => {
                    self.objects[owner].stores.get(&index).copied()
                }
                _ => None,
            },
        };
        std::panic::resume_unwind(Box::new(finding))
    }

    pub(super) fn fail(&self, object: Option<Id>, problem: String) -> ! {
        self.fail_at(object, object.and_then(|id| self.objects[id].arrival), problem)
    }

    /// A word of the heap as the shadow holds it.
    pub(super) fn translate(&self, word: Word) -> Word {
        if let Some(hidden) = word.hidden() {
            return self.translate(hidden).hide();
        }
        let Some(target) = word.target() else { return word };
        word.retarget(Ref(Addr(self.id(target))))
    }

    pub(super) fn id(&self, object: Ref) -> Id {
        self.by_address.get(&object).copied().unwrap_or_else(|| {
            self.fail(
                None,
                format!(
                    "the program has come by a reference to word {}, where no object starts",
                    object.index()
                ),
            )
        })
    }

    pub(super) fn check_room(&self, memory: &Memory, object: Ref, size: Words) {
        let place = format!("a new object of {} bytes at word {}", size.bytes().0, object.index());
        if !memory.is_acquired(Extent { start: object.0, size }) {
            self.fail(None, format!("{place} is not in memory that the collector has acquired"));
        }
        if let Some((before, &id)) = self.by_address.range(..Ref(object.0 + size)).next_back()
            && before.0 + self.objects[id].header.size() > object.0
        {
            self.fail(Some(id), format!("{place} overlaps a live object"));
        }
        if let Some((before, &size)) = self.uncollected.range(..Ref(object.0 + size)).next_back()
            && before.0 + size > object.0
        {
            self.fail(None, format!("{place} takes the place of another, though the collector says that it did nothing"));
        }
    }

    pub(super) fn add(&mut self, memory: &Memory, address: Ref) {
        let header = memory.header(address);
        let word = |index| {
            let word = memory.load(address.field(index));
            if index < header.traced_fields() { self.translate(word) } else { word }
        };
        let words: Vec<Word> = (0..header.size().0 - 1).map(word).collect();
        let object = Object { address, header, words, stores: BTreeMap::new(), arrival: None };
        let id = self.unused.pop().unwrap_or(self.objects.len());
        match self.objects.get_mut(id) {
            Some(slot) => *slot = object,
            None => self.objects.push(object),
        }
        self.by_address.insert(address, id);
        if header.is_registration() && memory.hidden(address, KEY).is_some() {
            self.registrations.insert(
                memory.serial(address) & !SAVED,
                Registration { id, was_dead: false, is_saved: false },
            );
        }
    }

    pub(super) fn store(&mut self, memory: &Memory, store: Store) {
        let id = self.id(store.owner);
        let new = self.translate(store.new);
        let object = &mut self.objects[id];
        let index = (store.slot - store.owner.field(0)).0;
        object.words[index] = new;
        object.stores.insert(index, store.site);
        if object.header.is_registration() {
            self.registrations.remove(&(memory.serial(store.owner) & !SAVED));
        }
        // Trimming gives a box a new range along with a new parent.
        if object.header.is(Kind::SliceBox) {
            object.words[1] = memory.load(store.owner.field(1));
        }
    }

    /// Forgets the objects that the last traversal did not reach, and files the rest by address.
    pub(super) fn drop_unreached(&mut self, has_collected: bool) {
        if has_collected {
            self.uncollected.clear();
        }
        let mut live = Vec::new();
        for id in std::mem::take(&mut self.by_address).into_values() {
            let object = &mut self.objects[id];
            if object.arrival.is_some() {
                live.push((object.address, id));
            } else {
                if !has_collected {
                    self.uncollected.insert(object.address, object.header.size());
                }
                object.words = Vec::new();
                object.stores.clear();
                self.unused.push(id);
            }
        }
        live.sort_unstable();
        for pair in live.windows(2) {
            let [(first, id), (second, other)] = [pair[0], pair[1]];
            if first.0 + self.objects[id].header.size() > second.0 {
                self.fail(
                    Some(other),
                    format!(
                        "the reference leads into another live object, which starts at word {}",
                        first.index()
                    ),
                );
            }
        }
        self.by_address = live.into_iter().collect();
    }
}

//! Walking the heap and its shadow together, from the roots.

use super::shadow::{Arrival, Id, Object, Shadow};
use super::weak::Walk;
use crate::memory::POISON;
use crate::weak::{KEY, LINK, SERIAL};
use crate::{Extent, Header, Kind, Memory, Ref, RootName, Roots, Value, WeakSort, Word, Words};

/// A root, with its reference as the shadow holds it.
pub(super) type Root = (RootName, Value);

/// The size of the reachable objects, and of those among them that are not where they were.
#[derive(Default)]
pub(super) struct Reached {
    pub(super) live: Words,
    pub(super) moved: Words,
}

impl Shadow {
    /// Notes the roots, and what the program writes with no barrier: buffers, and the sites that stand for
    /// identity hashes.
    pub(super) fn prepare(&mut self, memory: &Memory, roots: &mut Roots<'_>) -> Vec<Root> {
        for &id in self.by_address.values() {
            let Object { address, header, words, .. } = &mut self.objects[id];

            if memory.header(*address).shape() == header.shape() {
                *header = header.with_identity_of(memory.header(*address));
            }
            if header.is(Kind::Buffer) {
                words
                    .iter_mut()
                    .enumerate()
                    .for_each(|(index, word)| *word = memory.load(address.field(index)));
            }
        }
        let mut expected = Vec::new();
        roots.inspect(|name, value| {
            expected.push((name, Value { word: self.translate(value.word), ..value }))
        });
        expected
    }

    /// Checks that the reachable graph is the shadow's, learns where each object now is, and
    /// returns their size. The walk is breadth first, so paths are short.
    pub(super) fn compare(
        &mut self,
        memory: &Memory,
        roots: &mut Roots<'_>,
        expected: &[Root],
        is_full: bool,
    ) -> Reached {
        for &id in self.by_address.values() {
            self.objects[id].arrival = None;
        }
        let mut reached = Vec::new();
        let mut expected = expected.iter();
        roots.inspect(|name, value| {
            let (_, wanted) = expected.next().expect("a collector cannot add a root");
            self.follow(memory, Arrival::Root(name), wanted.word, value.word, &mut reached);
        });
        let mut walk = Walk::new(reached, is_full);
        let live = walk.finish(self, memory);
        let has_moved = |(&was, &id): (&Ref, &Id)| {
            Some(&self.objects[id]).filter(|object| object.address != was)
        };
        let moved =
            self.by_address.iter().filter_map(has_moved).map(|object| object.header.size().0).sum();
        Reached { live, moved: Words(moved) }
    }

    /// Checks an object's contents and follows its references, but for those that it hides.
    pub(super) fn compare_contents(&mut self, memory: &Memory, id: Id, reached: &mut Vec<Id>) {
        let Object { address, header, .. } = self.objects[id];
        let is_weak = WeakSort::of(header).is_some();
        for index in 0..header.size().0 - 1 {
            let wanted = self.objects[id].words[index];
            let found = memory.load(address.field(index));
            let is_reference = index < header.traced_fields() && wanted.target().is_some();
            let is_the_collectors = is_weak
                && (matches!(index, LINK | SERIAL) && found.is_int() && wanted.is_int()
                    || wanted.hidden().is_some() && found.hidden().is_some()
                    || found == Word::CLEARED && self.objects[id].words[KEY].hidden().is_some());
            if is_reference && found.target().is_some() {
                self.follow(memory, Arrival::Field(id, index), wanted, found, reached);
            } else if is_reference || wanted != found && !is_the_collectors {
                let how = if found == POISON {
                    "was released".to_owned()
                } else {
                    format!("has changed to {:#x}", found.0)
                };
                let problem = format!("word {index} of the object's contents {how}");
                self.fail_at(Some(id), Some(Arrival::Field(id, index)), problem);
            }
        }
    }

    pub(super) fn follow(
        &mut self,
        memory: &Memory,
        arrival: Arrival,
        wanted: Word,
        found: Word,
        reached: &mut Vec<Id>,
    ) {
        let id = wanted.address().index();
        let is_root = matches!(arrival, Arrival::Root(_));
        let target = if is_root { found.address() } else { current(memory, found.address()) };
        let object = &self.objects[id];
        let problem = if found != wanted.retarget(found.address()) {
            "the reference has lost its tag; move one with `Word::retarget`".to_owned()
        } else if object.arrival.is_some() && object.address == target {
            return;
        } else if let Some(damage) = damage(memory, target, object.header) {
            // This comes before sharing, or a reference that was never updated would pass for a second copy.
            format!("the reference leads to word {}, {damage}", target.index())
        } else if object.arrival.is_some() {
            let [here, there] = [target.index(), object.address.index()];
            format!(
                "sharing is lost: this reference leads to word {here}, and another to the same object at word {there}"
            )
        } else {
            self.objects[id].address = target;
            self.objects[id].arrival = Some(arrival);
            return reached.push(id);
        };
        self.fail_at(Some(id), Some(arrival), problem)
    }
}

impl Shadow {
    /// The object that a word refers to, before a barrier sees it. If the word leads to none, the next
    /// comparison will say how that came about.
    pub(super) fn about_to_load(&self, memory: &Memory, word: Word) -> Option<Id> {
        self.by_address.get(&current(memory, word.target()?)).copied()
    }

    /// Checks what a barrier gives the program for that word, and learns where the object now is.
    pub(super) fn loaded(&mut self, memory: &Memory, wanted: Option<Id>, found: Word) {
        let Some(id) = wanted else { return };
        let Object { address, header, .. } = self.objects[id];
        let Some(target) = found.target() else {
            self.fail(Some(id), "a barrier has replaced a reference to this object".to_owned());
        };
        if target == address && current(memory, address) == address {
            return;
        }
        let header = header.with_identity_of(memory.header(current(memory, target)));
        let is_another = current(memory, address) != target;
        let damage =
            damage(memory, target, header).or(is_another.then_some("where that object is not"));
        if let Some(damage) = damage {
            let word = target.index();
            self.fail(
                Some(id),
                format!("a load gives the program a reference to word {word}, {damage}"),
            );
        }
        self.by_address.remove(&address);
        self.check_room(memory, target, header.size());
        self.by_address.insert(target, id);
        self.objects[id].address = target;
    }
}

/// [`Memory::current`], for a reference that may lead anywhere.
fn current(memory: &Memory, object: Ref) -> Ref {
    let is_in_heap = memory.is_acquired(Extent { start: object.0, size: Words(1) });
    if is_in_heap { memory.current(object) } else { object }
}

/// Why the object with this header is not at an address, if it is not.
fn damage(memory: &Memory, address: Ref, wanted: Header) -> Option<&'static str> {
    if !memory.is_acquired(Extent { start: address.0, size: Words(1) })
        || memory.load(address.0) == POISON
    {
        return Some("in memory that was released");
    }
    match memory.header(address) {
        found if found.forwarded().is_some() => Some("from where the object has moved"),
        found if found.with_bits(0) != wanted.with_bits(0) => {
            Some("which is not the start of that object")
        }
        _ if !memory.is_acquired(Extent { start: address.0, size: wanted.size() }) => {
            Some("and the object's end was released")
        }
        _ => None,
    }
}

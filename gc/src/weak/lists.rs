//! The lists in which every weak object that hides a reference is, exactly once.

use super::layout::{DATUM, KEY, LINK, WeakSort};
use super::pass::{Pass, WeakScope};
use crate::{Addr, Counters, Memory, Ref, Word};

/// Objects that are chained through their links.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct List {
    pub(super) first: Option<Ref>,
    last: Option<Ref>,
    pub(super) length: usize,
}

pub(super) fn link_to(next: Option<Ref>) -> Word {
    Word::int(next.map_or(0, |next| next.index() as i64 + 1))
}

pub(super) fn linked(link: Word) -> Option<Ref> {
    Some(Ref(Addr(usize::try_from(link.as_int()? - 1).ok()?)))
}

/// The objects from `first` to the end of its chain.
pub(super) fn chain(memory: &Memory, first: Option<Ref>) -> impl Iterator<Item = Ref> {
    std::iter::successors(first, |object| linked(memory.load(object.field(LINK))))
}

impl List {
    pub(super) fn push(&mut self, memory: &mut Memory, object: Ref) {
        memory.store(object.field(LINK), link_to(self.first));
        self.first = Some(object);
        self.last.get_or_insert(object);
        self.length += 1;
    }

    pub(super) fn pop(&mut self, memory: &Memory) -> Option<Ref> {
        let object = self.first?;
        self.first = linked(memory.load(object.field(LINK)));
        self.last = self.first.and(self.last);
        self.length -= 1;
        Some(object)
    }

    /// Moves all of another list to the front of this one.
    pub(super) fn take_from(&mut self, memory: &mut Memory, other: &mut List) {
        let other = std::mem::take(other);
        if let Some(last) = other.last {
            memory.store(last.field(LINK), link_to(self.first));
            self.first = other.first;
            self.last.get_or_insert(last);
            self.length += other.length;
        }
    }
}

/// A list for each sort.
#[derive(Debug, Default)]
pub(super) struct BySort {
    pub(super) boxes: List,
    pub(super) ephemerons: List,
    pub(super) registrations: List,
}

impl BySort {
    pub(super) fn of(&mut self, sort: WeakSort) -> &mut List {
        match sort {
            WeakSort::Box => &mut self.boxes,
            WeakSort::Ephemeron => &mut self.ephemerons,
            _ => &mut self.registrations,
        }
    }

    pub(super) fn take_from(&mut self, memory: &mut Memory, other: &mut BySort) {
        self.boxes.take_from(memory, &mut other.boxes);
        self.ephemerons.take_from(memory, &mut other.ephemerons);
        self.registrations.take_from(memory, &mut other.registrations);
    }

    fn lists(&self) -> [List; 3] {
        [self.boxes, self.ephemerons, self.registrations]
    }
}

#[derive(Debug, Default)]
pub(super) struct Shelves {
    /// Those that are young or refer to a young object, and the rest.
    pub(super) recent: BySort,
    pub(super) settled: BySort,
    /// The registrations whose wards have been saved, until the heap hands them to their guardians.
    pub(super) saved: List,
}

/// The weak objects of a heap.
#[derive(Debug, Default)]
pub(crate) struct WeakLists {
    pub(crate) is_enabled: bool,
    pub(super) shelves: Shelves,
    pub(super) pass: Pass,
    pub(crate) tally: Tally,
}

#[derive(Debug, Default)]
pub(crate) struct Tally {
    pub(crate) made: u64,
    pub(crate) held_strongly: u64,
    pub(super) visits: u64,
    pub(super) cleared: u64,
    pub(crate) saved: u64,
    pub(crate) returned: u64,
    pub(crate) waited_bytes: u64,
}

impl Tally {
    /// The weak references that have been cleared, and the objects that guardians have saved.
    pub(crate) fn deaths(&self) -> u64 {
        self.cleared + self.saved
    }

    pub(crate) fn add_to(&self, counters: &mut Counters) {
        let own = [
            ("weak_objects_made", self.made),
            ("weak_held_strongly", self.held_strongly),
            ("weak_visits", self.visits),
            ("weak_cleared", self.cleared),
            ("guarded_saved", self.saved),
            ("guarded_returned", self.returned),
            ("guarded_wait_bytes", self.waited_bytes),
        ];
        if self.made > 0 {
            counters.extend(own.map(|(name, count)| (name.to_owned(), count)));
        }
    }
}

impl Memory {
    /// Opts in to weak objects. The collector must then [process](Memory::process_weak) them after every
    /// trace, before it frees anything. Call it in `Plan::new`.
    pub fn enable_weak(&mut self) {
        self.weak.is_enabled = true;
    }

    /// How many weak objects a pass over all of them would visit.
    pub fn weak_count(&self) -> usize {
        let shelves = &self.weak.shelves;
        let lists = [shelves.recent.lists(), shelves.settled.lists()];
        lists.as_flattened().iter().map(|list| list.length).sum::<usize>() + shelves.saved.length
    }

    pub(crate) fn list_weak(&mut self, object: Ref, sort: WeakSort) {
        self.with_shelves(|shelves, memory| shelves.recent.of(sort).push(memory, object));
    }

    /// Takes a registration whose ward has been saved.
    pub(crate) fn take_saved(&mut self) -> Option<Ref> {
        self.weak.shelves.saved.first?;
        self.with_shelves(|shelves, memory| shelves.saved.pop(memory))
    }

    pub(super) fn with_shelves<T>(
        &mut self,
        change: impl FnOnce(&mut Shelves, &mut Memory) -> T,
    ) -> T {
        let mut shelves = std::mem::take(&mut self.weak.shelves);
        let result = change(&mut shelves, self);
        self.weak.shelves = shelves;
        result
    }

    /// Every weak object that is in a list, whether it is reachable or not.
    pub(crate) fn listed_weak(&self) -> impl Iterator<Item = Ref> {
        self.listed_in(WeakScope::All).map(|object| self.current(object))
    }

    pub(super) fn listed_in(&self, scope: WeakScope) -> impl Iterator<Item = Ref> {
        let WeakLists { shelves, pass, .. } = &self.weak;
        let settled = (scope == WeakScope::All).then_some(&shelves.settled);
        let lists =
            [&shelves.recent, &pass.unseen].into_iter().chain(settled).flat_map(BySort::lists);
        let firsts =
            lists.chain([shelves.saved]).map(|list| list.first).chain(pass.waiting.firsts());
        firsts.flat_map(|first| chain(self, first))
    }

    /// Shows the datum of every ephemeron that has not been broken, between passes.
    pub fn for_each_datum(&mut self, mut see: impl FnMut(&mut Memory, Ref)) {
        let shelves = &self.weak.shelves;
        for mut list in [shelves.recent.ephemerons, shelves.settled.ephemerons] {
            while let Some(ephemeron) = list.pop(self) {
                if let Some(datum) = self.hidden(ephemeron, DATUM) {
                    see(self, datum);
                }
            }
        }
    }

    /// For a collector that moves objects after its pass, such as a sliding one: replaces every hidden
    /// reference with what `moved` returns for it. Call it just before the objects move.
    pub fn relocate_weak(&mut self, mut moved: impl FnMut(&Memory, Ref) -> Ref) {
        self.with_shelves(|Shelves { recent, settled, saved }, memory| {
            let sorts = [recent, settled]
                .map(|lists| [&mut lists.boxes, &mut lists.ephemerons, &mut lists.registrations]);
            for list in sorts.into_iter().flatten().chain([saved]) {
                let mut rest = *list;
                while let Some(object) = rest.pop(memory) {
                    memory.store(
                        object.field(LINK),
                        link_to(rest.first.map(|next| moved(memory, next))),
                    );
                    for index in KEY..memory.header(object).length() {
                        if let Some(target) = memory.hidden(object, index) {
                            memory.redirect(object, index, moved(memory, target));
                        }
                    }
                }
                list.first = list.first.map(|first| moved(memory, first));
                list.last = list.last.map(|last| moved(memory, last));
            }
        });
    }
}

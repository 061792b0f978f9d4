//! Which dead objects are still in a heap.
//!
//! Tracing finds the live ones. Of the dead, a collector says only how much remains. An object has surely
//! gone once it has moved, been written over or had its blocks released. If more than the collector's
//! account is left after that, those go that it has least reason to keep: first the ones that a minor
//! collection did not trace when they were new, and then those last made or traced longest ago.
//!
//! A collector may write anything over a dead object, as a free list does with its links. So a copy of each
//! header is kept here, and a dead object's size, type and site are never read from the heap.

use std::collections::{BTreeMap, VecDeque};

use gclab_gc::analysis::{Births, Marks, objects_in};
use gclab_gc::{CollectionKind, Extent, Header, Memory, Ref, Traced, Words};

/// When an object was last known to be in the heap. A later one is greater.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Stamp {
    bits: u32,
}

impl Stamp {
    fn survived(pause: u64) -> Stamp {
        Stamp { bits: (pause * 2).min(u64::from(u32::MAX - 1)) as u32 }
    }

    fn born_after(pause: u64) -> Stamp {
        Stamp { bits: Stamp::survived(pause).bits + 1 }
    }

    fn is_of_a_birth(self) -> bool {
        self.bits % 2 == 1
    }
}

/// The objects that have been made and are not known to have gone.
#[derive(Default)]
pub(super) struct Occupants {
    /// A bit for each word, set where an object starts.
    starts: Vec<u64>,
    /// For each word where one starts, its stamp and its header.
    stamps: Vec<Stamp>,
    headers: Vec<Header>,
    births: Births,
    /// The births of the strings that trimming has set aside. Their replacements inherit them.
    set_aside: VecDeque<Option<Words>>,
    pauses: u64,
    last_minor: Stamp,
}

impl Occupants {
    /// What it takes to follow some addresses: a word for each birth and header, and half of one for each stamp.
    pub(super) fn size_for(addresses: Words) -> Words {
        addresses * 2 + addresses / 2
    }

    pub(super) fn add(&mut self, object: Ref, header: Header, birth: Words) {
        self.births.add(object, header, birth);
        self.place(object, header, Stamp::born_after(self.pauses));
    }

    /// An occupant's header, as it was when the object was last known to be whole.
    pub(super) fn header(&self, object: Ref) -> Header {
        self.headers[object.index()]
    }

    pub(super) fn extent(&self, object: Ref) -> Extent {
        Extent { start: object.0, size: self.header(object).size() }
    }

    pub(super) fn birth(&self, object: Ref) -> Option<Words> {
        self.births.get(object, self.header(object))
    }

    pub(super) fn contains(&self, object: Ref) -> bool {
        self.is_start(object.index())
    }

    /// Counts a collection, before what it traced is followed.
    pub(super) fn count_collection(&mut self, kind: CollectionKind) {
        self.pauses += 1;
        if kind == CollectionKind::Minor {
            self.last_minor = Stamp::survived(self.pauses);
        }
    }

    pub(super) fn follow(&mut self, memory: &Memory, traced: Traced) {
        self.births.follow(traced);
        let now = Stamp::survived(self.pauses);
        match traced {
            Traced::Object { from, to, header } => {
                self.forget(from);
                self.place(to, header, now);
            }
            Traced::Run { from, to } => {
                let inside = (from.start.0..from.end().0).filter(|&word| self.is_start(word));
                let moved: Vec<_> =
                    inside.map(|word| (Words(word - from.start.0), self.headers[word])).collect();
                self.clear(from);
                self.clear(Extent { start: to, size: from.size });
                for (offset, header) in moved {
                    self.place(Ref(to + offset), header, now);
                }
            }
            Traced::SetAside(string) => {
                self.set_aside.push_back(self.births.get(string, memory.header(string)));
                self.forget(string);
            }
            Traced::Replacement(string) => {
                let header = memory.header(string);
                if let Some(birth) = self.set_aside.pop_front().flatten() {
                    self.births.add(string, header, birth);
                }
                self.place(string, header, now);
            }
            Traced::Release(blocks) => self.clear(blocks),
            Traced::Reached(_) | Traced::Touch(_) => {}
        }
    }

    /// Keeps the marked objects, and as many dead ones as make up no more than `occupied`.
    pub(super) fn reconcile(&mut self, memory: &Memory, marks: &Marks, occupied: Words) {
        let mut room = occupied;
        for object in marks.marked() {
            let header = memory.header(object);
            let known = self.contains(object).then(|| self.stamps[object.index()]);
            if known.is_none() {
                // It was moved in silence, so any birth on record here is another object's.
                self.births.follow(Traced::Replacement(object));
            }
            self.place(object, header, known.unwrap_or_default().max(Stamp::survived(self.pauses)));
            room = room.saturating_sub(header.size());
        }
        self.forget_overwritten(memory, marks);

        let starts = self.starts.clone();
        let dead = || objects_in(&starts).filter(|&object| !marks.is_marked(object));
        let mut by_claim: BTreeMap<Option<Stamp>, Words> = BTreeMap::new();
        for object in dead() {
            *by_claim.entry(self.claim(object)).or_default() += self.header(object).size();
        }
        let mut claims = by_claim.into_iter().rev();
        let weakest = loop {
            let Some((claim, size)) = claims.next() else { return };
            if size > room {
                break claim;
            }
            room -= size;
        };
        for object in dead() {
            let claim = self.claim(object);
            let size = self.header(object).size();
            if claim == weakest && size <= room {
                room -= size;
            } else if claim <= weakest {
                self.forget(object);
            }
        }
    }

    /// The objects, lowest first.
    pub(super) fn iter(&self) -> impl Iterator<Item = Ref> {
        objects_in(&self.starts)
    }

    /// How good a reason the collector has to keep a dead object.
    fn claim(&self, object: Ref) -> Option<Stamp> {
        let stamp = self.stamps[object.index()];
        (!stamp.is_of_a_birth() || stamp > self.last_minor).then_some(stamp)
    }

    /// Forgets the dead objects whose headers are no longer theirs, or in which another now starts.
    fn forget_overwritten(&mut self, memory: &Memory, marks: &Marks) {
        let starts = self.starts.clone();
        let mut objects = objects_in(&starts).peekable();
        while let Some(object) = objects.next() {
            if marks.is_marked(object) {
                continue;
            }
            let header = memory.header(object);
            let is_intact = header.forwarded().is_none()
                && header.shape() == self.header(object).shape()
                && objects.peek().is_none_or(|next| self.extent(object).end() <= next.0);
            if !is_intact {
                self.forget(object);
            }
        }
    }

    fn is_start(&self, word: usize) -> bool {
        self.starts.get(word / 64).is_some_and(|bits| bits & 1 << (word % 64) != 0)
    }

    fn forget(&mut self, object: Ref) {
        self.clear(Extent { start: object.0, size: Words(1) });
    }

    fn place(&mut self, object: Ref, header: Header, stamp: Stamp) {
        let word = object.index();
        if word >= self.stamps.len() {
            self.starts.resize(word / 64 + 1, 0);
            self.stamps.resize(self.starts.len() * 64, Stamp::default());
            self.headers.resize(self.stamps.len(), Header(0));
        }
        self.clear(Extent { start: object.0, size: header.size() });
        self.starts[word / 64] |= 1 << (word % 64);
        self.stamps[word] = stamp;
        self.headers[word] = header;
    }

    fn clear(&mut self, extent: Extent) {
        let end = extent.end().0.min(self.stamps.len());
        let mut word = extent.start.0;
        while word < end {
            let count = (end - word).min(64 - word % 64);
            self.starts[word / 64] &= !(u64::MAX >> (64 - count) << (word % 64));
            word += count;
        }
    }
}

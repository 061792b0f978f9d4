//! The interface between a collector and everything else.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::options::{OptionSpec, Options};
use crate::{Addr, Extent, Header, Memory, Ref, Roots, Scope, Site, Word, Words};

/// Named counts. All are the same from run to run, so none may depend on a clock.
pub type Counters = BTreeMap<String, u64>;

/// A garbage collector.
///
/// The machine calls [`allocate`](Self::allocate), writes the header and every field, and calls
/// [`initialised`](Self::initialised), with no other call between. It calls a barrier just before
/// each later store, again with no call between. Objects may die only in [`collect`](Self::collect).
/// They may move there too, or in a barrier that is about to give the program its first reference to them.
pub trait Collector {
    /// Finds room for an object of `size` words, header included.
    ///
    /// `None` asks for a call to [`collect`](Self::collect), whether because memory is short or
    /// because an increment is due. The same request may come again before that call.
    fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref>;

    /// Sees a new object once its fields are written. Those first stores have no barrier.
    #[inline]
    fn initialised(&mut self, _memory: &mut Memory, _object: Ref) {}

    /// Sees a store that is about to happen.
    #[inline]
    fn write_barrier(&mut self, _memory: &mut Memory, _store: Store) {}

    /// Sees a fill or a copy that is about to happen. By default, as so many single stores.
    fn bulk_barrier(&mut self, memory: &mut Memory, bulk: BulkStore) {
        bulk.as_single_stores(self, memory);
    }

    /// Sees the word that the program is loading from a slot, and returns the one that it gets. To leave
    /// references to moved objects in the heap, see [`Memory::set_forwarding`].
    #[inline(always)]
    fn read_barrier(&mut self, _memory: &mut Memory, _slot: Addr, word: Word) -> Word {
        word
    }

    /// Sees that the program is about to copy a run of slots as they then are. By default, each gets what
    /// the read barrier returns for it.
    #[inline]
    fn bulk_read_barrier(&mut self, memory: &mut Memory, slots: Extent) {
        for slot in slots.addresses() {
            let word = memory.load(slot);
            let seen = self.read_barrier(memory, slot, word);
            if seen != word {
                memory.store(slot, seen);
            }
        }
    }

    /// Sees that the program is about to get an object from a weak one, and says where it is, or `None` if it
    /// is dead. Only a collector that traces in increments need do anything.
    #[inline]
    fn weak_barrier(&mut self, _memory: &mut Memory, target: Ref) -> Option<Ref> {
        Some(target)
    }

    /// Collects, wholly or in part. The program is stopped, and the time counts as a pause.
    /// [`Memory::cause`] and [`Memory::refused`] say why.
    fn collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, goal: Goal) -> Collection;

    /// Starts a stretch in which no collection can happen. While [`Memory::in_scope`] holds,
    /// `allocate` should use any room within the budget and put off increments.
    fn enter_scope(&mut self, _memory: &mut Memory, _scope: Scope) {}

    /// Ends that stretch, and says whether a collection should follow at once.
    fn leave_scope(&mut self, _memory: &mut Memory) -> bool {
        false
    }

    /// Sees each of the program's accesses, after [`Heap::show_accesses`](crate::Heap::show_accesses).
    /// It is for probes: a collector that does not override it pays nothing.
    #[inline(always)]
    fn accessed(&self, _access: Access) {}

    /// Names the space that holds an object of this size, live or dead, for pictures of the heap.
    fn space_of(&self, _object: Ref, _size: Words) -> &'static str {
        "heap"
    }

    /// Adds the counters that are particular to this collector.
    fn counters(&self, _counters: &mut Counters) {}
}

/// A collector that can be chosen by name: its name, help and options, and how to make one.
pub trait Plan: Collector + Sized + 'static {
    /// The name that `--gc` takes.
    const NAME: &'static str;
    /// One line for `gclab list collectors`. A report's scorecard shows it up to its first semicolon.
    const SUMMARY: &'static str;
    /// The options that a spec may set.
    const OPTIONS: &'static [OptionSpec] = &[];
    /// False for a baseline that never frees anything.
    const RECLAIMS: bool = true;

    /// Makes the collector. With too small a budget, make one whose allocations fail.
    fn new(memory: &mut Memory, options: &Options) -> Self;
}

/// What the program does to the heap. Addresses here count bytes.
#[derive(Clone, Debug)]
pub enum Access {
    /// It begins an instruction, to which the accesses that follow belong.
    Instruction(Site),
    /// It reads.
    Load(Range<usize>),
    /// It writes to an object that it made before.
    Store(Range<usize>),
    /// It has made an object, and written all of it.
    New {
        /// The object.
        object: Ref,
        /// Its header.
        header: Header,
        /// How much the program had allocated before.
        birth: Words,
    },
}

/// A store to one field.
#[derive(Clone, Copy, Debug)]
pub struct Store {
    /// The object that has the field. For a store through a view, the parent array.
    pub owner: Ref,
    /// The field's address.
    pub slot: Addr,
    /// What the field holds.
    pub old: Word,
    /// What it will hold.
    pub new: Word,
    /// Where the program is.
    pub site: Site,
}

/// A store to a run of an array's elements.
#[derive(Clone, Copy, Debug)]
pub struct BulkStore {
    /// The array.
    pub owner: Ref,
    /// The address of the first element.
    pub first: Addr,
    /// How many elements there are.
    pub count: usize,
    /// What they will hold.
    pub incoming: Incoming,
    /// Where the program is.
    pub site: Site,
}

/// The new contents in a [`BulkStore`].
#[derive(Clone, Copy, Debug)]
pub enum Incoming {
    /// One word, repeated.
    Fill(Word),
    /// The words that start at this address.
    Copy(Addr),
}

impl BulkStore {
    /// Runs a collector's write barrier for each element.
    #[inline]
    pub fn as_single_stores(self, collector: &mut (impl Collector + ?Sized), memory: &mut Memory) {
        for index in 0..self.count {
            let store = self.store(memory, index);
            collector.write_barrier(memory, store);
        }
    }
    /// The single store that this makes to its `index`th element.
    #[inline]
    pub fn store(self, memory: &Memory, index: usize) -> Store {
        let slot = self.first + Words(index);
        let new = match self.incoming {
            Incoming::Fill(word) => word,
            Incoming::Copy(from) => memory.load(from + Words(index)),
        };
        Store { owner: self.owner, slot, old: memory.load(slot), new, site: self.site }
    }
}

/// How much a collection must do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Whatever the collector would do next: a minor collection, an increment, or everything.
    Step,
    /// Free everything that is unreachable now.
    Full,
}

/// How much a collection did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CollectionKind {
    /// Nothing at all; no pause is recorded.
    Nothing,
    /// Part of the heap.
    Minor,
    /// A step of work that is spread over many pauses.
    Increment,
    /// The last such step of a pass over the whole heap. Some garbage may remain.
    Cycle,
    /// The whole heap, at once: only what is reachable now remains.
    Full,
}

impl CollectionKind {
    /// Whether the whole heap has now been judged, so that it is time to trim and to resize.
    pub const fn covers_heap(self) -> bool {
        matches!(self, CollectionKind::Cycle | CollectionKind::Full)
    }

    /// The kind's name in logs and records.
    pub const fn name(self) -> &'static str {
        match self {
            CollectionKind::Nothing => "nothing",
            CollectionKind::Minor => "minor",
            CollectionKind::Increment => "increment",
            CollectionKind::Cycle => "cycle",
            CollectionKind::Full => "full",
        }
    }
}

/// What a collector says of a collection.
#[derive(Clone, Copy, Debug)]
pub struct Collection {
    /// How much it did.
    pub kind: CollectionKind,
    /// The size of the objects that remain: after a full collection, the live ones.
    pub occupied: Words,

    /// What the collection had to allocate and could not. If there is any, the run ends.
    pub shortfall: Words,
}

impl Collection {
    /// A collection that left `occupied` words of objects.
    pub fn new(kind: CollectionKind, occupied: Words) -> Collection {
        Collection { kind, occupied, shortfall: Words(0) }
    }

    /// A full collection that found `live` words of objects.
    pub fn full(live: Words) -> Collection {
        Collection::new(CollectionKind::Full, live)
    }
}

//! Standing around any collector to time its pauses by allocation, and to take frames before and after them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use gclab_gc::{
    Collection, CollectionKind, Collector, Goal, Memory, Ref, Roots, SlicePolicy, Traced, Trimming,
    Words, Wrapper,
};
use gclab_record::map::{Collected, Event};

use super::camera::{Camera, Negative, Reading};
use super::history::{History, Stop};
use super::replay::Replay;
use crate::run::stored::stored;

/// What is known of a run so far.
pub(super) struct Seen {
    pub(super) reading: Reading,
    pub(super) history: History,
    /// A rehearsal has none.
    pub(super) camera: Option<Camera>,
    /// The pauses to take frames of: the instructions before each, by its number.
    pub(super) wanted: BTreeMap<u64, u64>,
    pub(super) negatives: Vec<Negative>,
    /// Whether the collection under way is one that the map has added to the run.
    pub(super) is_adding: bool,
    /// The pause under way, if its objects are few enough to replay.
    replay: Option<Replay>,
    /// How many strings have been trimmed.
    trimmed: usize,
}

impl Seen {
    pub(super) fn new(camera: Option<Camera>, wanted: BTreeMap<u64, u64>) -> Seen {
        Seen {
            reading: Reading::default(),
            history: History::new(),
            camera,
            wanted,
            negatives: Vec::new(),
            is_adding: false,
            replay: None,
            trimmed: 0,
        }
    }

    pub(super) fn measure(&mut self, memory: &Memory) {
        let needed = Words(memory.top().0).max(memory.limit()).max(memory.footprint());
        self.history.span = self.history.span.max(needed);
        self.history.most_occupied = self.history.most_occupied.max(self.reading.occupied);
    }

    /// Follows what the collector has traced and released.
    pub(super) fn follow(&mut self, collector: &dyn Collector, memory: &Memory, log: Vec<Traced>) {
        let Some(camera) = &mut self.camera else { return };
        for traced in log {
            camera.occupants.follow(memory, traced);
            self.trimmed += usize::from(matches!(traced, Traced::Replacement(_)));
            if let Some(replay) = &mut self.replay {
                replay.follow(memory, traced);
            }
        }
        if let Some(replay) = &mut self.replay {
            replay.name_spaces(|object| {
                if camera.occupants.contains(object) { camera.space(collector, object) } else { 0 }
            });
        }
    }

    fn catch_up(&mut self, collector: &dyn Collector, memory: &mut Memory) {
        if memory.has_traced() {
            let log = memory.take_traced();
            self.follow(collector, memory, log);
        }
    }

    pub(super) fn shoot(
        &mut self,
        collector: &dyn Collector,
        memory: &Memory,
        roots: &mut Roots<'_>,
    ) -> Option<Negative> {
        Some(self.camera.as_mut()?.shoot(collector, memory, roots, self.reading))
    }
}

/// A collector that is watched. It does just what it would do alone.
///
/// A pause that trims has two collections. So this stands outside the trimming to see each pause, and
/// [`Followed`] stands inside it to see each collection.
pub(super) struct Watched {
    collector: Trimming<Followed>,
    seen: Rc<RefCell<Seen>>,
}

impl Watched {
    /// Watches a collector that does not trim yet, and makes it trim if that is the policy.
    pub(super) fn new(
        collector: Box<dyn Collector>,
        policy: SlicePolicy,
        seen: Rc<RefCell<Seen>>,
    ) -> Watched {
        Watched {
            collector: Trimming::new(Followed { collector, seen: seen.clone() }, policy),
            seen,
        }
    }

    /// The frame before a pause, if that is wanted.
    fn begin_pause(&self, memory: &mut Memory, roots: &mut Roots<'_>) -> Option<Negative> {
        let seen = &mut *self.seen.borrow_mut();
        seen.catch_up(&self.collector, memory);
        seen.measure(memory);
        seen.reading.allocated = memory.allocated();
        seen.trimmed = 0;
        if seen.wanted.get(&(seen.reading.pauses + 1)) != Some(&roots.instructions()) {
            return None;
        }
        let before = seen.shoot(&self.collector, memory, roots)?;
        seen.replay = before.frame.graph.as_ref().map(Replay::starting_from);
        Some(before)
    }
}

impl Wrapper for Watched {
    type Inner = Trimming<Followed>;

    fn inner(&self) -> &Self::Inner {
        &self.collector
    }

    fn inner_mut(&mut self) -> &mut Self::Inner {
        &mut self.collector
    }

    fn on_initialised(&mut self, memory: &mut Memory, object: Ref) {
        let seen = &mut *self.seen.borrow_mut();
        let header = memory.header(object);
        seen.catch_up(&self.collector, memory);
        match &mut seen.camera {
            Some(camera) => camera.occupants.add(object, header, seen.reading.allocated),
            None => seen.measure(memory),
        }
        seen.reading.allocated += header.size();
        seen.reading.occupied += header.size();
        self.collector.initialised(memory, object);
    }

    fn on_collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, goal: Goal) -> Collection {
        let before = self.begin_pause(memory, roots);
        let work = memory.work();
        let collection = self.collector.collect(memory, roots, goal);
        let seen = &mut *self.seen.borrow_mut();
        seen.catch_up(&self.collector, memory);
        let replay = seen.replay.take();
        let Collection { kind, occupied: after, .. } = collection;
        if kind == CollectionKind::Nothing {
            return collection;
        }

        let Reading { allocated, occupied, pauses } = seen.reading;
        let number = pauses + 1;
        seen.reading = Reading { allocated, occupied: after, pauses: number };
        let instructions = roots.instructions();
        let covers_heap = kind.covers_heap();
        seen.history.add(Stop {
            number,
            instructions,
            allocated,
            before: occupied,
            after,
            covers_heap,
        });

        let Some(mut before) = before else { return collection };
        let collected = Collected {
            kind: kind.name(),
            cause: memory.cause().name(),
            is_added: seen.is_adding,
            before: stored(occupied.bytes()),
            after: stored(after.bytes()),
            copied: stored(memory.work().copied - work.copied),
            marked: stored(memory.work().marked - work.marked),
            trimmed: seen.trimmed,
        };
        before.frame.event = Event::Before(collected.clone());
        if let Some((graph, replay)) = before.frame.graph.as_mut().zip(replay) {
            graph.trace = replay.into_steps();
        }
        seen.negatives.push(before);
        if let Some(mut after) = seen.shoot(&self.collector, memory, roots) {
            after.frame.event = Event::After(collected);
            seen.negatives.push(after);
        }
        collection
    }
}

/// A collector whose log is followed on each side of every collection.
pub(super) struct Followed {
    collector: Box<dyn Collector>,
    seen: Rc<RefCell<Seen>>,
}

impl Wrapper for Followed {
    type Inner = dyn Collector;

    fn inner(&self) -> &Self::Inner {
        &*self.collector
    }

    fn inner_mut(&mut self) -> &mut Self::Inner {
        &mut *self.collector
    }

    fn on_collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, goal: Goal) -> Collection {
        let seen = &mut *self.seen.borrow_mut();
        seen.catch_up(&*self.collector, memory);
        let collection = self.collector.collect(memory, roots, goal);
        if let Some(camera) =
            seen.camera.as_mut().filter(|_| collection.kind != CollectionKind::Nothing)
        {
            camera.occupants.count_collection(collection.kind);
        }
        seen.catch_up(&*self.collector, memory);
        collection
    }
}

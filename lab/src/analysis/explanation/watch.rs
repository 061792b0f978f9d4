//! Watching any collector's run: its accesses, its pauses, and the objects that they trace.

use std::cell::RefCell;
use std::rc::Rc;

use gclab_gc::analysis::{Births, Caches, Geometry, Traffic};
use gclab_gc::{
    Access, Bytes, Collection, CollectionKind, Collector, Goal, Memory, Ref, Roots, Site, Traced,
    Words, Wrapper,
};

/// An object that a pause traced.
#[derive(Clone, Copy)]
pub(super) struct Suspect {
    pub(super) birth: Words,
    pub(super) size: Words,
    /// When, in instructions.
    pub(super) at: u64,
}

/// What a pause did.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub(super) instructions: u64,
    pub(super) clock: Words,
    pub(super) kind: CollectionKind,
    pub(super) was_forced: bool,
    pub(super) has_trimmed: bool,
    /// The heap's limit until then.
    pub(super) limit: Words,
    /// The size of the objects afterwards.
    pub(super) occupied: Words,
    pub(super) copied: Bytes,
    pub(super) marked: Bytes,
}

/// The accesses of one instruction, over the run.
#[derive(Clone, Copy, Default)]
pub(super) struct SiteTraffic {
    pub(super) old: Traffic,
    /// The first writes to new objects.
    pub(super) new: Traffic,
}

pub(super) struct Seen {
    caches: Caches,
    births: Births,
    site: Site,
    pub(super) sites: Vec<SiteTraffic>,
    pub(super) collector_traffic: Traffic,
    pub(super) unjudged: Bytes,
    /// The pauses and their objects, until they are taken.
    pub(super) stops: Vec<Stop>,
    pub(super) suspects: Vec<Suspect>,
}

impl Seen {
    pub(super) fn new(geometry: Geometry) -> Seen {
        Seen {
            caches: Caches::new(geometry),
            births: Births::default(),
            site: Site(0),
            sites: vec![SiteTraffic::default()],
            collector_traffic: Traffic::default(),
            unjudged: Bytes(0),
            stops: Vec::new(),
            suspects: Vec::new(),
        }
    }

    #[inline]
    fn access(&mut self, access: Access) {
        match access {
            Access::Instruction(site) => {
                self.site = site;
                if site.0 as usize >= self.sites.len() {
                    self.sites.resize(site.0 as usize + 1, SiteTraffic::default());
                }
            }
            Access::Load(bytes) | Access::Store(bytes) => {
                self.caches.touch(bytes, &mut self.sites[self.site.0 as usize].old);
            }
            Access::New { object, header, birth } => {
                self.births.add(object, header, birth);
                let bytes = gclab_gc::Extent { start: object.0, size: header.size() }.bytes();
                self.caches.touch(bytes, &mut self.sites[self.site.0 as usize].new);
            }
        }
    }

    fn follow(&mut self, traced: Traced) {
        self.births.follow(traced);
        self.caches.replay(traced, &mut self.collector_traffic);
    }

    /// Follows what a barrier has traced. The program had just reached it, so it was live.
    #[cold]
    fn catch_up(&mut self, memory: &mut Memory) {
        memory.take_traced().into_iter().for_each(|traced| self.follow(traced));
    }

    fn pause(&mut self, mut stop: Stop, log: Vec<Traced>) {
        // A full collection leaves only what is live, so it traced something else only if it traced more.
        let work = stop.copied + stop.marked;
        let most_dead = match stop.kind {
            // Until an instruction has run there are only constants, which have no tick each.
            _ if stop.instructions == 0 => Words(0),
            CollectionKind::Full => work.words().saturating_sub(stop.occupied),
            _ => work.words(),
        };
        let mut judged = Words(0);
        let mut listed = Words(0);
        let mut moved = Words(0);
        for traced in log {
            match traced {
                Traced::Object { from, to, header } => {
                    let size = header.size();
                    listed += size;
                    moved += if from == to { Words(0) } else { size };
                    if most_dead > Words(0)
                        && let Some(birth) = self.births.get(from, header)
                    {
                        self.suspects.push(Suspect { birth, size, at: stop.instructions });
                        judged += size;
                    }
                }
                Traced::Run { from, to } => {
                    listed += from.size;
                    moved += if from.start == to { Words(0) } else { from.size };
                }
                Traced::Replacement(_) => stop.has_trimmed = true,
                Traced::Reached(_)
                | Traced::SetAside(_)
                | Traced::Touch(_)
                | Traced::Release(_) => {}
            }
            self.follow(traced);
        }
        self.unjudged += work.words().saturating_sub(judged).min(most_dead).bytes();
        let unlisted_copies = stop.copied.words().saturating_sub(moved);
        if unlisted_copies > Words(0) {
            self.births.clear();
        }
        let unlisted = work.words().saturating_sub(listed) + unlisted_copies;
        self.caches.displace(unlisted.bytes(), &mut self.collector_traffic);
        if stop.kind != CollectionKind::Nothing {
            self.stops.push(stop);
        }
    }
}

/// A collector that is watched. It does just what it would do alone.
pub(super) struct Watched {
    pub(super) collector: Box<dyn Collector>,
    pub(super) seen: Rc<RefCell<Seen>>,
}

impl Wrapper for Watched {
    type Inner = dyn Collector;

    fn inner(&self) -> &Self::Inner {
        &*self.collector
    }

    fn inner_mut(&mut self) -> &mut Self::Inner {
        &mut *self.collector
    }

    fn on_allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        if memory.has_traced() {
            self.seen.borrow_mut().catch_up(memory);
        }
        self.collector.allocate(memory, size)
    }

    fn on_accessed(&self, access: Access) {
        self.seen.borrow_mut().access(access);
    }

    fn on_collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, goal: Goal) -> Collection {
        self.seen.borrow_mut().catch_up(memory);
        let before = memory.work();
        let limit = memory.limit();
        let collection = self.collector.collect(memory, roots, goal);
        let stop = Stop {
            instructions: roots.instructions(),
            clock: memory.allocated(),
            kind: collection.kind,
            was_forced: memory.cause().was_asked(),
            has_trimmed: false,
            limit,
            occupied: collection.occupied,
            copied: memory.work().copied - before.copied,
            marked: memory.work().marked - before.marked,
        };
        self.seen.borrow_mut().pause(stop, memory.take_traced());
        collection
    }
}

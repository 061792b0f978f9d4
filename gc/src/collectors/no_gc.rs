//! Bump allocation that never collects: the baseline for cost, and the oracle for output.

use crate::options::Options;
use crate::spaces::Arena;
use crate::{Addr, Collection, CollectionKind, Collector, Goal, Memory, Plan, Ref, Roots, Words};

/// The `no-gc` collector.
#[derive(Debug)]
pub struct NoGc {
    arena: Arena,
}

impl Plan for NoGc {
    const NAME: &'static str = "no-gc";
    const SUMMARY: &'static str = "never collects; the baseline and the oracle";
    const RECLAIMS: bool = false;

    fn new(memory: &mut Memory, _: &Options) -> NoGc {
        memory.keep_headroom(memory.budget());
        NoGc { arena: Arena::at(Addr(0)) }
    }
}

impl NoGc {
    #[cold]
    fn grow(&mut self, memory: &mut Memory, size: Words) -> Option<Addr> {
        self.arena.grow_for(memory, size, memory.available())
    }
}

impl Collector for NoGc {
    #[inline(always)]
    fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        self.arena.allocate(size).or_else(|| self.grow(memory, size)).map(Ref)
    }

    fn collect(&mut self, _: &mut Memory, _: &mut Roots<'_>, _: Goal) -> Collection {
        Collection::new(CollectionKind::Nothing, self.arena.used())
    }
}

//! Step 1: allocate, and never collect.

use gclab::gc::options::Options;
use gclab::gc::spaces::Bump;
use gclab::gc::{Collection, CollectionKind, Collector, Goal, Memory, Plan, Ref, Roots, Words};

/// Memory is acquired this much at a time.
const CHUNK: Words = Words(1024);

pub struct BumpOnly {
    chunk: Bump,
}

impl Plan for BumpOnly {
    const NAME: &'static str = "my-bump";
    const SUMMARY: &'static str = "tutorial: bump allocation alone";
    const RECLAIMS: bool = false;

    fn new(memory: &mut Memory, _: &Options) -> BumpOnly {
        memory.keep_headroom(memory.budget());
        BumpOnly { chunk: Bump::default() }
    }
}

impl Collector for BumpOnly {
    #[inline]
    fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        if self.chunk.cursor + size > self.chunk.end {
            self.chunk = Bump::new(memory.acquire(size.max(CHUNK))?);
        }
        self.chunk.allocate(size).map(Ref)
    }

    fn collect(&mut self, _: &mut Memory, _: &mut Roots<'_>, _: Goal) -> Collection {
        Collection::new(CollectionKind::Nothing, Words(0))
    }
}

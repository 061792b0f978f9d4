//! Step 2: when one half of the heap is full, copy what is live to the other (Cheney's algorithm).

use gclab::gc::options::Options;
use gclab::gc::spaces::Bump;
use gclab::gc::{
    Addr, BLOCK, Collection, Collector, Extent, Goal, Header, Memory, Plan, Ref, Roots, Words,
};

pub struct Semispace {
    /// The program allocates here. As much again is reserved, so a collection always fits.
    pub space: Bump,
}

impl Plan for Semispace {
    const NAME: &'static str = "my-semispace";
    const SUMMARY: &'static str = "tutorial: Cheney copying between two halves";

    fn new(memory: &mut Memory, _: &Options) -> Semispace {
        let half: Words = (memory.available() / 2).round_down(BLOCK);
        assert!(memory.try_set_reserve(half * 2));
        Semispace { space: Bump::new(memory.acquire_reserved(None, half)) }
    }
}

impl Collector for Semispace {
    #[inline]
    fn allocate(&mut self, _: &mut Memory, size: Words) -> Option<Ref> {
        self.space.allocate(size).map(Ref)
    }

    fn collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, _: Goal) -> Collection {
        // Without --heap the limit moves between collections, and the halves follow it.
        let from: Extent = self.space.extent();
        let half: Words = (from.size + memory.available() / 2).round_down(BLOCK);
        assert!(memory.try_set_reserve(half * 2 - from.size));
        self.space = Bump::new(memory.acquire_reserved(None, half));

        // The copies between `scan` and the cursor still refer to the old half.
        let mut scan: Addr = self.space.start;
        roots.trace(|object: Ref| copy(memory, &mut self.space, object));
        while scan < self.space.cursor {
            let size: Words = memory.trace_fields(Ref(scan), |memory: &mut Memory, child: Ref| {
                copy(memory, &mut self.space, child)
            });
            scan = scan + size;
        }

        memory.release_to_reserve(from);
        Collection::full(self.space.used())
    }
}

/// Where an object is in `to`. The first call copies it, and leaves a forwarding reference.
pub fn copy(memory: &mut Memory, to: &mut Bump, object: Ref) -> Ref {
    let header: Header = memory.header(object);
    header.forwarded().unwrap_or_else(|| {
        let address: Addr =
            to.allocate(header.size()).expect("there is room for all that may survive");
        memory.forward(object, header, address)
    })
}

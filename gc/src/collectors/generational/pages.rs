//! The old generation of `generational`. A full collection is that of `page-linked`.
//!
//! Invariant: the reserve covers promoting the whole nursery and then copying it all.

use super::mature::{Mature, Young, young_options};
use crate::collectors::page_linked::copy_reachable;
use crate::options::{OptionSpec, Options};
use crate::spaces::{AfterSweep, LargeSpace, Nursery, PAGE_OPTION, PageCursor, PagedSpace};
use crate::{Addr, CopyOrder, Counters, Extent, Goal, Memory, Roots, Words};

/// A paged semispace as an old generation.
#[derive(Debug)]
pub struct MaturePages {
    pages: PagedSpace,
    /// Cheney's scan pointer: the objects after it are promoted and not yet scanned.
    scan: PageCursor,
    order: CopyOrder,
}

impl Mature for MaturePages {
    const NAME: &'static str = "generational";
    const SUMMARY: &'static str = "nursery over semispace; ageing, a remembered set and cards";
    const OPTIONS: &'static [OptionSpec] = &young_options![PAGE_OPTION];

    fn new(memory: &mut Memory, options: &Options) -> MaturePages {
        memory.enable_weak();
        let pages = PagedSpace::new(memory, options);
        MaturePages { scan: pages.end(), pages, order: CopyOrder::new(options) }
    }

    fn unit(&self) -> Words {
        self.pages.page_size()
    }

    #[inline(always)]
    fn is_large(&self, size: Words) -> bool {
        self.pages.is_large(size)
    }

    fn acquire_unit(&self, memory: &mut Memory) -> Option<Extent> {
        memory.acquire(self.unit())
    }

    fn used(&self) -> Words {
        self.pages.used()
    }

    fn try_reserve_for(&mut self, memory: &mut Memory, young: Young) -> bool {
        self.pages.try_reserve_beside(memory, young.objects, young.largest, young.pages)
    }

    fn settle(&mut self, memory: &mut Memory, young: Young) {
        assert!(self.try_reserve_for(memory, young), "a collection made the heap larger");
    }

    fn allocate(&mut self, memory: &mut Memory, size: Words, young: Young) -> Option<Addr> {
        let more =
            Young { objects: young.objects + size, largest: young.largest.max(size), ..young };
        (size <= self.pages.rest() && self.try_reserve_for(memory, more))
            .then(|| self.pages.place(memory, size))
    }

    fn start_promoting(&mut self, memory: &mut Memory) {
        self.pages.give_up_reserve(memory);
        self.scan = self.pages.end();
    }

    #[inline(always)]
    fn promote(&mut self, memory: &mut Memory, size: Words) -> Addr {
        self.pages.place(memory, size)
    }

    #[inline(always)]
    fn next_promoted(&mut self, memory: &Memory) -> Option<Extent> {
        self.pages.next_run(memory, &mut self.scan)
    }

    fn collect(
        &mut self,
        memory: &mut Memory,
        roots: &mut Roots<'_>,
        nursery: &mut Nursery,
        large: &mut LargeSpace,
        _: Goal,
    ) -> Words {
        let condemned = nursery.flip();
        let mut promoted = Words(0);
        copy_reachable(memory, roots, &mut self.pages, large, &mut self.order, |object, size| {
            if nursery.contains(object) {
                promoted += size;
            }
        });
        nursery.release(memory, condemned);
        large.sweep(memory, AfterSweep::KeepMarks);
        promoted
    }

    fn counters(&self, counters: &mut Counters) {
        counters.insert("page_bytes".to_owned(), self.pages.page_size().bytes().0);
    }
}

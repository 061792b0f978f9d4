//! Copying between linked lists of pages.
//!
//! The program bump-allocates in the last page of a list, and links another when that is full. At
//! the heap's limit, the survivors are copied to a fresh list by Cheney's algorithm and the old
//! pages are freed. A large object has blocks of its own; it is relinked, never copied.
//!
//! Because the heap need not be contiguous, a native that finds it full is not abandoned: it gets
//! more pages, up to a ceiling, and the collection follows its return.
//!
//! Invariant: the copy reserve covers the small objects in their worst packing.
//!
//! The layout is that of S. Marlow, T. Harris, R. James and S. Peyton Jones, "Parallel
//! generational-copying garbage collection with a block-structured heap", ISMM 2008.

use crate::options::{AUTO, OptionKind, OptionSpec, Options};
use crate::spaces::{AfterSweep, LargeSpace, PAGE_OPTION, PageCursor, PagedSpace};
use crate::{
    Bytes, Collection, Collector, CopyOrder, Counters, Extent, Goal, Memory, ORDER_OPTION, Plan,
    Ref, Roots, Scope, ToSpace, WeakScope, Words,
};

/// The `page-linked` collector.
#[derive(Debug)]
pub struct PageLinked {
    small: PagedSpace,
    large: LargeSpace,
    order: CopyOrder,
    overshoot_ceiling: Option<Words>,
}

impl Plan for PageLinked {
    const NAME: &'static str = "page-linked";
    const SUMMARY: &'static str =
        "copying between pages; large objects stay put, and natives may overshoot";
    const OPTIONS: &'static [OptionSpec] = &[
        PAGE_OPTION,
        ORDER_OPTION,
        OptionSpec {
            name: "overshoot",
            kind: OptionKind::Size(Bytes(0), Bytes::mib(1 << 20)),
            default: AUTO,
            help: "how far a native may pass the heap's limit (auto: by the limit again)",
        },
    ];

    fn new(memory: &mut Memory, options: &Options) -> PageLinked {
        memory.enable_weak();
        PageLinked {
            small: PagedSpace::new(memory, options),
            large: LargeSpace::default(),
            order: CopyOrder::new(options),
            overshoot_ceiling: options.size("overshoot").map(Bytes::words),
        }
    }
}

impl PageLinked {
    #[cold]
    fn allocate_slowly(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        if self.small.is_large(size) {
            self.large.allocate(memory, size, Words(0))
        } else {
            self.small.open_page(memory, size).map(Ref)
        }
    }
}

impl Collector for PageLinked {
    #[inline(always)]
    fn allocate(&mut self, memory: &mut Memory, size: Words) -> Option<Ref> {
        self.small.allocate(size).map(Ref).or_else(|| self.allocate_slowly(memory, size))
    }

    fn collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, _: Goal) -> Collection {
        copy_reachable(memory, roots, &mut self.small, &mut self.large, &mut self.order, |_, _| {});
        self.small.settle(memory, Words(0));
        self.large.sweep(memory, AfterSweep::ClearMarks);
        Collection::full(self.small.used() + self.large.used())
    }

    fn enter_scope(&mut self, memory: &mut Memory, scope: Scope) {
        if scope == Scope::Native {
            memory.allow_overshoot(self.overshoot_ceiling.unwrap_or(memory.limit()));
        }
    }

    fn space_of(&self, _: Ref, size: Words) -> &'static str {
        if self.small.is_large(size) { LargeSpace::NAME } else { "pages" }
    }

    fn counters(&self, counters: &mut Counters) {
        counters.insert("page_bytes".to_owned(), self.small.page_size().bytes().0);
    }
}

/// Copies every reachable small object, wherever it is, to fresh pages of `small`, and frees the
/// old pages and the unreachable large objects. `copied` sees each object that moves.
///
/// A copy's collector bits are zero. The reserve of `small` must allow for all small objects.
pub fn evacuate(
    memory: &mut Memory,
    roots: &mut Roots<'_>,
    small: &mut PagedSpace,
    large: &mut LargeSpace,
    copied: impl FnMut(Ref, Words),
) {
    copy_reachable(memory, roots, small, large, &mut CopyOrder::Breadth, copied);
    small.settle(memory, Words(0));
    large.sweep(memory, AfterSweep::ClearMarks);
}

/// Cheney's algorithm. It marks the reachable large objects, and leaves the old pages in the reserve.
pub(super) fn copy_reachable(
    memory: &mut Memory,
    roots: &mut Roots<'_>,
    small: &mut PagedSpace,
    large: &mut LargeSpace,
    order: &mut CopyOrder,
    copied: impl FnMut(Ref, Words),
) {
    let from_space = small.flip();
    let mut to_space = Copies { scan: small.end(), small, large, copied };

    to_space.trace_roots(memory, roots);
    order.drain(memory, &mut to_space);
    order.process_weak(memory, &mut to_space, WeakScope::All);

    small.release(memory, from_space);
}

struct Copies<'a, F> {
    small: &'a mut PagedSpace,
    large: &'a mut LargeSpace,
    scan: PageCursor,
    copied: F,
}

impl<F: FnMut(Ref, Words)> ToSpace for Copies<'_, F> {
    fn survivor(&self, memory: &Memory, object: Ref) -> Option<Ref> {
        let header = memory.header(object);
        if header.forwarded().is_none() && self.small.is_large(header.size()) {
            return self.large.is_marked(memory, object).then_some(object);
        }
        header.forwarded()
    }

    #[inline(always)]
    fn trace_object(&mut self, memory: &mut Memory, object: Ref) -> Ref {
        let header = memory.header(object);
        if let Some(copy) = header.forwarded() {
            return copy;
        }
        let size = header.size();
        if !self.small.take_size(size) {
            self.large.mark(memory, object);
            return object;
        }
        (self.copied)(object, size);
        let to = self.small.place(memory, size);
        memory.forward_sized(object, header.with_bits(0), size, to)
    }

    #[inline(always)]
    fn next_run(&mut self, memory: &Memory) -> Option<Extent> {
        self.small.next_run(memory, &mut self.scan)
    }

    fn next_grey(&mut self) -> Option<Ref> {
        self.large.next_grey()
    }
}

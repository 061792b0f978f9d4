//! The young generation: any pages and large objects that are flagged as young.

use super::bump::Bump;
use crate::{Addr, BLOCK, Extent, Memory, Phase, Ref, Words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
enum Flag {
    Old,
    Young,
    /// It is young, and the minor collection that is under way has copied it.
    Copied,
}

/// Bump allocation in pages that the collector supplies, so it can take any share of the heap.
///
/// A table has a byte for each block of the heap, so "is it young?" does not touch the object. New objects
/// follow the survivors of the last collection, and are the *eden*.
#[derive(Debug, Default)]
pub struct Nursery {
    flags: Vec<Flag>,
    /// The part of the last page that may be allocated, and that page's end.
    open: Bump,
    page_end: Addr,
    /// The pages before it, each with its objects.
    full_pages: Vec<Bump>,
    in_full_pages: Words,
    held: Words,
    large: Vec<Ref>,
    is_copying: bool,
    /// Cheney's scan pointer: the number of a page, and what has been scanned of it.
    scan_page: usize,
    scanned: Words,
}

/// What was young when a collection began.
#[derive(Debug)]
pub struct Condemned {
    pages: Vec<Bump>,
    large: Vec<Ref>,
}

impl Nursery {
    /// Whether an object is young.
    #[inline(always)]
    pub fn contains(&self, object: Ref) -> bool {
        self.flag(object) != Flag::Old
    }

    /// Whether an object is young, and is not a copy that this collection has made.
    #[inline(always)]
    pub fn is_condemned(&self, object: Ref) -> bool {
        self.flag(object) == Flag::Young
    }

    #[inline(always)]
    fn flag(&self, object: Ref) -> Flag {
        self.flags.get(object.index() / BLOCK.0).copied().unwrap_or(Flag::Old)
    }

    fn set_flags(&mut self, memory: &mut Memory, extent: Extent, flag: Flag) {
        let end = extent.end().0.div_ceil(BLOCK.0);
        if end > self.flags.len() {
            memory.add_scratch(end - self.flags.len());
            self.flags.resize(end, Flag::Old);
        }
        self.flags[extent.start.0 / BLOCK.0..end].fill(flag);
    }

    /// Allocates in the open part of the last page.
    #[inline(always)]
    pub fn allocate(&mut self, size: Words) -> Option<Addr> {
        self.open.allocate(size)
    }

    /// What is left of the last page.
    pub fn rest(&self) -> Words {
        self.page_end - self.open.cursor
    }

    /// Lets the next `size` words of the last page be allocated, and no more.
    pub fn open(&mut self, size: Words) {
        self.open.end = self.open.cursor + size.min(self.rest());
    }

    /// Closes what is open beyond the next `size` words.
    pub fn narrow(&mut self, size: Words) {
        self.open(size.min(self.open.end - self.open.cursor));
    }

    /// Goes on in a page that the caller has acquired. None of it is open.
    pub fn add_page(&mut self, memory: &mut Memory, page: Extent) {
        self.close_page();
        memory.add_scratch(size_of::<Bump>());
        self.set_flags(memory, page, if self.is_copying { Flag::Copied } else { Flag::Young });
        self.open = Bump::new(Extent { size: Words(0), ..page });
        self.page_end = page.end();
        self.held += page.size;
    }

    fn close_page(&mut self) {
        if self.held > Words(0) {
            self.in_full_pages += self.open.used();
            self.full_pages.push(Bump { end: self.page_end, ..self.open });
        }
    }

    /// Flags as young an object that has blocks of its own.
    pub fn add_large(&mut self, memory: &mut Memory, object: Ref) {
        self.set_flags(memory, header_of(object), Flag::Young);
        self.large.push(object);
    }

    /// Makes such an object old, where it is.
    pub fn promote_large(&mut self, memory: &mut Memory, object: Ref) {
        self.set_flags(memory, header_of(object), Flag::Old);
    }

    /// The size of the objects in the pages.
    pub fn used(&self) -> Words {
        self.in_full_pages + self.open.used()
    }

    /// The size of the pages.
    pub fn held(&self) -> Words {
        self.held
    }

    /// How many large objects are young.
    pub fn large_count(&self) -> usize {
        self.large.len()
    }

    /// Starts a collection. The pages that are added from now on are the survivor space.
    pub fn flip(&mut self) -> Condemned {
        self.close_page();
        let Nursery { flags, full_pages: pages, large, .. } = std::mem::take(self);
        *self = Nursery { flags, is_copying: true, ..Nursery::default() };
        Condemned { pages, large }
    }

    /// The next run of copies in the survivor space that have not been scanned.
    #[inline]
    pub fn next_run(&mut self) -> Option<Extent> {
        loop {
            let page = self.full_pages.get(self.scan_page).unwrap_or(&self.open);
            if self.scanned < page.used() {
                let start = page.start + std::mem::replace(&mut self.scanned, page.used());
                return Some(Extent { start, size: page.cursor - start });
            }
            if self.scan_page == self.full_pages.len() {
                return None;
            }
            self.scan_page += 1;
            self.scanned = Words(0);
        }
    }

    /// Ends a collection: frees the condemned pages, and leaves the survivors as all that is young.
    pub fn release(&mut self, memory: &mut Memory, condemned: Condemned) {
        memory.timed(Phase::Sweep, |memory| {
            for object in condemned.large {
                self.promote_large(memory, object);
            }
            memory.remove_scratch(size_of_val(&condemned.pages[..]));
            for run in condemned.pages.chunk_by(|page, next| page.end == next.start) {
                let extent =
                    Extent { start: run[0].start, size: run[run.len() - 1].end - run[0].start };
                self.set_flags(memory, extent, Flag::Old);
                memory.release(extent);
            }
            self.is_copying = false;
            self.open(Words(0));
            let last = Bump { end: self.page_end, ..self.open };
            for index in 0..=self.full_pages.len() {
                self.set_flags(
                    memory,
                    self.full_pages.get(index).unwrap_or(&last).extent(),
                    Flag::Young,
                );
            }
        })
    }
}

fn header_of(object: Ref) -> Extent {
    Extent { start: object.0, size: Words(1) }
}

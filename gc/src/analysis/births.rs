//! When each object in any collector's heap was made.

use crate::{Header, Ref, Site, Traced, Words};

/// An entry is the birth and one more, above the site. Zero is an unknown object.
const SITE_BITS: u32 = Site::COUNT.ilog2();

/// The allocation clock at each object's birth, by its address. That gives its age, and its name in
/// [`Lifetimes`](super::Lifetimes). It takes as much memory as the heap's addresses do.
#[derive(Debug, Default)]
pub struct Births {
    entries: Vec<u64>,
    /// The highest site that has made an object. One above it is an identity hash, which replaced the site.
    last_site: u32,
}

impl Births {
    /// Notes a new object, from [`Access::New`](crate::Access::New).
    #[inline]
    pub fn add(&mut self, object: Ref, header: Header, birth: Words) {
        self.last_site = self.last_site.max(header.site().0);
        self.set(object, (birth.0 as u64 + 1) << SITE_BITS | u64::from(header.site().0));
    }

    /// An object's birth. It is unknown if the collector made the object, or moved it without saying so.
    #[inline]
    pub fn get(&self, object: Ref, header: Header) -> Option<Words> {
        let entry = self.entry(object);
        let Site(site) = header.site();
        let may_be_same = entry as usize % Site::COUNT == site as usize || site > self.last_site;
        (entry >> SITE_BITS)
            .checked_sub(1)
            .filter(|_| may_be_same)
            .map(|birth| Words(birth as usize))
    }

    /// Follows what a collector did, from [`Memory::take_traced`](crate::Memory::take_traced).
    #[inline]
    pub fn follow(&mut self, traced: Traced) {
        match traced {
            Traced::Object { from, to, .. } => self.set(to, self.entry(from)),
            Traced::Run { from, to } => {
                self.cover(from.end().0.max(to.0 + from.size.0));
                self.entries.copy_within(from.start.0..from.end().0, to.0);
            }
            Traced::Replacement(string) => self.set(string, 0),
            Traced::Reached(_) | Traced::SetAside(_) | Traced::Touch(_) | Traced::Release(_) => {}
        }
    }

    /// Forgets every object, because any may have moved.
    pub fn clear(&mut self) {
        self.entries.clear();
    }

    #[inline]
    fn entry(&self, object: Ref) -> u64 {
        self.entries.get(object.index()).copied().unwrap_or(0)
    }

    #[inline]
    fn set(&mut self, object: Ref, entry: u64) {
        self.cover(object.index() + 1);
        self.entries[object.index()] = entry;
    }

    #[inline]
    fn cover(&mut self, end: usize) {
        if end > self.entries.len() {
            self.entries.resize(end.next_multiple_of(1 << 10), 0);
        }
    }
}

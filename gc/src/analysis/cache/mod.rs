//! A model of the memory system: three levels of set-associative cache, and a TLB.
//!
//! Each evicts its least recently used entry. A level is asked only when the one before has missed, and
//! keeps whatever it is asked for, so a store is like a load. Addresses are the heap's own, from zero.

mod geometry;

use std::ops::Range;

use crate::{Bytes, Extent, Traced, Words};
pub use geometry::{Geometry, GeometryError};

/// No address has this number.
const EMPTY: usize = usize::MAX;
/// Where the model puts memory whose real address it was not told. No heap reaches it.
const ELSEWHERE: usize = 1 << (usize::BITS - 2);

/// What some accesses came to. One that spans lines counts once for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// The lines asked for.
    pub accesses: u64,
    /// Those that each level did not have.
    pub misses: [u64; 3],
    /// Those whose page the TLB did not have.
    pub tlb_misses: u64,
}

/// One cache or TLB.
struct Sets {
    /// Each set's entries, the most recently used first.
    entries: Vec<usize>,
    ways: usize,
    mask: usize,
}

impl Sets {
    fn new(entries: u64, ways: u64) -> Sets {
        Sets {
            entries: vec![EMPTY; entries as usize],
            ways: ways as usize,
            mask: (entries / ways - 1) as usize,
        }
    }

    /// Uses a line or a page, and says whether it was there.
    #[inline]
    fn hits(&mut self, number: usize) -> bool {
        let mut displaced = number;
        for entry in &mut self.entries[(number & self.mask) * self.ways..][..self.ways] {
            displaced = std::mem::replace(entry, displaced);
            if displaced == number {
                return true;
            }
        }
        false
    }
}

/// The state of the caches and the TLB.
pub struct Caches {
    levels: [Sets; 3],
    tlb: Sets,
    line_bits: u32,
    lines_per_page_bits: u32,
    last_line: usize,
    /// The next address that stands for an unknown one.
    elsewhere: usize,
}

impl Caches {
    /// Empty caches.
    pub fn new(geometry: Geometry) -> Caches {
        let Geometry { levels, line, tlb, page } = geometry;
        Caches {
            levels: levels.map(|level| Sets::new(level.size / line.0, level.ways)),
            tlb: Sets::new(tlb.size, tlb.ways),
            line_bits: line.0.ilog2(),
            lines_per_page_bits: (page.0 / line.0).ilog2(),
            last_line: EMPTY,
            elsewhere: ELSEWHERE,
        }
    }

    /// Reads or writes some bytes, and adds what that comes to.
    #[inline]
    pub fn touch(&mut self, bytes: Range<usize>, traffic: &mut Traffic) {
        if bytes.is_empty() {
            return;
        }
        for line in bytes.start >> self.line_bits..((bytes.end - 1) >> self.line_bits) + 1 {
            traffic.accesses += 1;
            if std::mem::replace(&mut self.last_line, line) != line {
                self.fetch(line, traffic);
            }
        }
    }

    fn fetch(&mut self, line: usize, traffic: &mut Traffic) {
        traffic.tlb_misses += u64::from(!self.tlb.hits(line >> self.lines_per_page_bits));
        for (level, misses) in self.levels.iter_mut().zip(&mut traffic.misses) {
            if level.hits(line) {
                return;
            }
            *misses += 1;
        }
    }

    /// Touches what a collector did: the header and references of an object that it marked, and both places
    /// of what it copied.
    pub fn replay(&mut self, traced: Traced, traffic: &mut Traffic) {
        match traced {
            Traced::Object { from, to, header } if from == to => {
                let size = Words(1 + header.traced_fields());
                self.touch(Extent { start: from.0, size }.bytes(), traffic);
            }
            Traced::Object { from, to, header } => {
                for start in [from.0, to.0] {
                    self.touch(Extent { start, size: header.size() }.bytes(), traffic);
                }
            }
            Traced::Run { from, to } => {
                self.touch(from.bytes(), traffic);
                if to != from.start {
                    self.touch(Extent { start: to, ..from }.bytes(), traffic);
                }
            }
            Traced::Touch(extent) => self.touch(extent.bytes(), traffic),
            Traced::Reached(_)
            | Traced::SetAside(_)
            | Traced::Replacement(_)
            | Traced::Release(_) => {}
        }
    }

    /// Touches this much memory that nothing else does, for work whose addresses are unknown.
    pub fn displace(&mut self, size: Bytes, traffic: &mut Traffic) {
        let start = self.elsewhere;
        self.elsewhere += size.0 as usize;
        self.touch(start..self.elsewhere, traffic);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The levels have 16, 64 and 256 lines, and the TLB has 8 pages of 16 lines.
    fn small() -> Caches {
        Caches::new("l1=1K/2,l2=4K/4,l3=16K/8,tlb=8/8,page=1K".parse().unwrap())
    }

    fn read(caches: &mut Caches, addresses: impl IntoIterator<Item = usize>) -> Traffic {
        let mut traffic = Traffic::default();
        addresses.into_iter().for_each(|address| caches.touch(address..address + 8, &mut traffic));
        traffic
    }

    #[test]
    fn a_loop_misses_every_time_in_each_level_that_it_does_not_fit() {
        for (lines, misses, tlb_misses) in [
            (16, [16, 16, 16], 1),
            (64, [640, 64, 64], 4),
            (256, [2560, 2560, 256], 160),
            (512, [5120, 5120, 5120], 320),
        ] {
            let words = (0..10).flat_map(|_| (0..lines * 64).step_by(8));
            let accesses = 80 * lines as u64;
            assert_eq!(read(&mut small(), words), Traffic { accesses, misses, tlb_misses });
        }
    }

    #[test]
    fn lines_of_one_set_conflict_once_they_outnumber_its_ways() {
        for (lines, misses) in
            [(2, [2, 2, 2]), (3, [30, 3, 3]), (5, [50, 50, 5]), (9, [90, 90, 90])]
        {
            let addresses = (0..10).flat_map(|_| (0..lines).map(|line| line << 20));
            assert_eq!(read(&mut small(), addresses).misses, misses);
        }
    }

    #[test]
    fn the_least_recently_used_line_goes_and_not_the_oldest() {
        let addresses = [0, 1, 0, 2, 0, 1].map(|line| line << 20);
        assert_eq!(read(&mut small(), addresses).misses[0], 4);
    }

    #[test]
    fn an_access_counts_for_each_line_that_it_spans() {
        assert_eq!(
            read(&mut small(), [56, 124]),
            Traffic { accesses: 3, misses: [3; 3], tlb_misses: 1 }
        );
    }

    #[test]
    fn unknown_work_evicts_by_its_size() {
        let mut caches = small();
        read(&mut caches, [0]);
        caches.displace(Bytes::kib(4), &mut Traffic::default());
        assert_eq!(read(&mut caches, [0]).misses, [1, 1, 0]);
    }
}

//! Identity hashes, which take no room in an object and need nothing of a collector.
//!
//! At an object's first hash, the site in its header gives way to an *alias*: a spare site, which a table here
//! maps back to the real one. Nearly every object also has room for a [serial number](Header::numbered) of eight
//! bits, so 256 objects share an alias. The two make the hash.
//!
//! An alias stands for one site for the whole run, so no object's site is ever lost. A site takes a new alias as
//! long as it has fewer than are still free, and then goes round its own again. So the busiest site tells 2^27
//! objects apart, and still leaves half of the aliases for those that come later.

use std::collections::BTreeMap;

use gclab_gc::{Header, Site, Value, Word};

use crate::machine::AnyHeap;
use crate::values;

const SERIALS: usize = 256;
const FIRST_NUMBERED: usize = Site::FIRST_NUMBERED.0 as usize;

/// Whether an object has room for a serial number, which decides where its alias comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Pool {
    /// The sites from [`Site::FIRST_NUMBERED`] up.
    Numbered,
    /// The sites below that which no instruction has, from the top down.
    Plain,
}

/// What one site has from one pool.
#[derive(Debug, Default)]
struct Share {
    aliases: Vec<Site>,
    /// How many objects it has numbered in this round of its aliases.
    objects: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Identities {
    /// For each pool, the real site of each alias that is taken.
    real_sites: [Vec<Site>; 2],
    shares: BTreeMap<(Site, Pool), Share>,
}

impl Identities {
    /// How many sites are taken that could have been instructions.
    pub(crate) fn taken(&self) -> usize {
        self.real_sites[Pool::Plain as usize].len()
    }

    /// The instruction that made an object whose header has this site.
    pub(crate) fn real(&self, site: Site) -> Site {
        let (pool, index) = match (site.0 as usize).checked_sub(FIRST_NUMBERED) {
            Some(index) => (Pool::Numbered, index),
            None => (Pool::Plain, FIRST_NUMBERED - 1 - site.0 as usize),
        };
        self.real_sites[pool as usize].get(index).copied().unwrap_or(site)
    }

    /// A hash that agrees with `eq`, in code of this many instructions. A view equals another of the same parent and
    /// range, and a whole array equals a view of all of it.
    pub(crate) fn hash(&mut self, heap: &mut AnyHeap, value: Value, instructions: usize) -> Word {
        values::hash(heap, value).unwrap_or_else(|| {
            let Some(object) = value.word.target() else {
                return Word::int(values::as_native(value.word).unwrap_or_default() as i64);
            };
            let mut header = heap.header(object);
            if self.real(header.site()) == header.site() {
                header = self.identify(header, instructions);
                heap.set_identity(object, header);
            }
            let Some((_, span)) = value.as_slice() else { return Word::int(number(header)) };
            let is_whole = span.len as usize == header.length();
            let range = if is_whole { [0, 0] } else { [span.start + 1, span.len] };
            // Any large odd multipliers keep the views of one parent apart, and apart from its neighbours'.
            let offset = i64::from(range[0]) * 0x2545_f491 + i64::from(range[1]) * 0x1b87_3593;
            Word::int(number(header) + offset)
        })
    }

    /// The header that an object is to have from its first hash on.
    fn identify(&mut self, header: Header, instructions: usize) -> Header {
        let (pool, aliases, per_alias) = if header.can_be_numbered() {
            (Pool::Numbered, Site::COUNT - FIRST_NUMBERED, SERIALS)
        } else {
            (Pool::Plain, FIRST_NUMBERED - instructions, 1)
        };
        let real_sites = &mut self.real_sites[pool as usize];
        let share = self.shares.entry((header.site(), pool)).or_default();
        if share.objects == share.aliases.len() * per_alias {
            if share.aliases.len() < aliases - real_sites.len() {
                share.aliases.push(Site(match pool {
                    Pool::Numbered => FIRST_NUMBERED + real_sites.len(),
                    Pool::Plain => FIRST_NUMBERED - 1 - real_sites.len(),
                } as u32));
                real_sites.push(header.site());
            } else {
                share.objects = 0;
            }
        }
        // With no alias left at all, the object's own site must serve.
        let Some(&alias) = share.aliases.get(share.objects / per_alias) else { return header };
        let serial = share.objects % per_alias;
        share.objects += 1;
        header.numbered(alias, serial as u8)
    }
}

/// An odd stride keeps the low bits of different aliases apart, which a table may use alone.
fn number(header: Header) -> i64 {
    i64::from(header.site().0) * (SERIALS as i64 + 1) + i64::from(header.serial())
}

#[cfg(test)]
mod tests {
    use gclab_gc::Kind;

    use super::*;

    #[test]
    fn millions_of_objects_have_different_numbers_and_keep_their_sites() {
        let mut identities = Identities::default();
        let mut numbers = Vec::new();
        for index in 0..2_500_000 {
            let site = Site(1 + index % 3);
            let header = identities.identify(Header::new(Kind::Array, 2).at(site), 10);
            assert_eq!(identities.real(header.site()), site);
            numbers.push(number(header));
        }
        numbers.sort();
        assert!(numbers.is_sorted_by(|left, right| left < right));
    }

    #[test]
    fn a_busy_site_repeats_its_own_numbers_and_leaves_some_for_the_next() {
        let mut identities = Identities::default();
        let mut distinct = |site| {
            let long = Header::new(Kind::Array, 1 << 20).at(Site(site));
            let mut headers = [(); 20].map(|()| identities.identify(long, FIRST_NUMBERED - 8));
            assert!(headers.iter().all(|header| identities.real(header.site()) == Site(site)));
            headers.sort_by_key(|&header| number(header));
            headers.chunk_by(|left, right| left == right).count()
        };
        assert_eq!([1, 2, 3, 4, 5].map(&mut distinct), [4, 2, 1, 1, 1]);
    }
}

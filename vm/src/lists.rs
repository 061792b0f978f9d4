//! Walking a list. Both executors use this, and it reaches the heap as single instructions do, so barriers and
//! probes see every load.

use gclab_gc::{Collector, Header, Heap, Kind, Value, Word};

use crate::isa::Opcode;
use crate::values::{self, FALSE, as_record};

/// How lists are made: of records of one shape, with the item in the first field.
#[derive(Clone, Copy)]
pub(crate) struct Links {
    pub(crate) shape: Header,
    /// The field that holds the rest of the list.
    pub(crate) rest: usize,
}

/// The walk of `member` or `assoc` found that this is no list.
pub(crate) struct NoList;

/// The result of `listlen`, `member` or `assoc`. Each link that it passes counts as a word of bulk work.
#[inline(never)]
pub(crate) fn walk(
    heap: &mut Heap<impl Collector + ?Sized>,
    opcode: Opcode,
    list: Word,
    links: Links,
    wanted: Value,
) -> Result<Word, NoList> {
    heap.counting_on_success(|heap| {
        let mut count = 0;
        // Each gets a loop of its own, with no test of the opcode in it.
        let found = match opcode {
            Opcode::ListLen => search(heap, Opcode::ListLen, list, links, wanted, &mut count),
            Opcode::Member => search(heap, Opcode::Member, list, links, wanted, &mut count),
            _ => search(heap, Opcode::Assoc, list, links, wanted, &mut count),
        };
        heap.count_bulk_words(count);
        found.or((opcode == Opcode::ListLen).then_some(Word::NIL)).ok_or(NoList)
    })
}

/// `None` if this is no list.
#[inline(always)]
fn search(
    heap: &mut Heap<impl Collector + ?Sized>,
    opcode: Opcode,
    mut list: Word,
    links: Links,
    wanted: Value,
    count: &mut usize,
) -> Option<Word> {
    let has_content = wanted.word.is_wide()
        || wanted.word.as_object().is_some_and(|object| heap.header(object).is(Kind::String));
    // Brent's method: the mark moves up at each power of two, so a cycle comes round to it.
    let mut mark = list;
    while list != Word::NIL {
        let link = as_record(heap, list, links.shape)?;
        if opcode != Opcode::ListLen {
            let mut holder = link;
            if opcode == Opcode::Assoc {
                let item = heap.load(link, 0);
                holder = as_record(heap, item, links.shape)?;
            }
            let key = heap.load(holder, 0);
            if key == wanted.word || (has_content || key.is_wide()) && is_equal(heap, key, wanted) {
                return Some(Word::object(holder));
            }
        }
        if *count & count.wrapping_sub(1) == 0 {
            mark = list;
        }
        *count += 1;
        list = heap.load(link, links.rest);
        if list == mark {
            return None;
        }
    }
    Some(if opcode == Opcode::ListLen { Word::int(*count as i64) } else { FALSE })
}

#[inline(never)]
fn is_equal(heap: &mut Heap<impl Collector + ?Sized>, stored: Word, wanted: Value) -> bool {
    let value = if stored.is_wide() { heap.unbox(stored) } else { Value::narrow(stored) };
    values::equal(heap, value, wanted)
}

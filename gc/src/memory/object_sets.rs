//! Collections of objects whose size is bounded by a small share of the heap's.

use super::Memory;
use crate::{Addr, Bytes, Ref};

/// The words of heap that one chunk of an [`ObjectSet`] covers.
const CHUNK: usize = 64 * 64;
/// The heap's limit, over the most that one list may take.
const LIST_SHARE: usize = 256;
/// A shorter list would spill all the time, and a longer one would not stay in the cache.
const SHORTEST_LIST: usize = 64;
const LONGEST_LIST: usize = 32_768;
/// Spilling more at once would show in a short pause.
const MOST_SPILLED: usize = 2048;
/// A stack that is no longer than this is taken to be a path through a tree.
const LONGEST_PATH: usize = 64;

impl Memory {
    /// How many one-word entries a work list may have before its owner must do something about it.
    pub fn longest_list(&self) -> usize {
        (self.limit().0 / LIST_SHARE).clamp(SHORTEST_LIST, LONGEST_LIST)
    }
}

/// What limits a list's length, and hears of its growth.
pub(crate) trait Meter {
    fn longest(&self) -> usize;
    fn add(&mut self, bytes: usize);
}

impl Meter for Memory {
    fn longest(&self) -> usize {
        self.longest_list()
    }

    fn add(&mut self, bytes: usize) {
        self.add_scratch(bytes);
    }
}

/// The meter of one thread among several.
pub(crate) struct OwnMeter {
    longest: usize,
    pub(crate) used: Bytes,
}

impl OwnMeter {
    pub(crate) fn new(memory: &Memory) -> OwnMeter {
        OwnMeter { longest: memory.longest_list(), used: Bytes(0) }
    }
}

impl Meter for OwnMeter {
    fn longest(&self) -> usize {
        self.longest
    }

    fn add(&mut self, bytes: usize) {
        self.used += Bytes(bytes as u64);
    }
}

#[derive(Clone, Debug)]
struct Chunk {
    /// Which of `bits` are not zero.
    summary: u64,
    bits: [u64; 64],
}

/// A set with a bit for each word of the parts of the heap that have a member. So it takes at most about
/// 1/64 of the heap's size, which is metered as scratch. Keep it for the whole run.
#[derive(Debug, Default)]
pub struct ObjectSet {
    chunks: Vec<Option<Box<Chunk>>>,
    /// The numbers of the chunks that there are.
    in_use: Vec<usize>,
    metered: usize,
}

impl ObjectSet {
    /// Adds an object, and says whether it is new to the set.
    pub fn insert(&mut self, memory: &mut Memory, object: Ref) -> bool {
        self.insert_to(memory, object)
    }

    fn insert_to(&mut self, meter: &mut impl Meter, object: Ref) -> bool {
        let number = object.index() / CHUNK;
        if number >= self.chunks.len() {
            meter.add((number + 1 - self.chunks.len()) * size_of::<usize>());
            self.chunks.resize(number + 1, None);
        }
        let chunk = self.chunks[number].get_or_insert_with(|| {
            if self.in_use.len() == self.metered {
                self.metered += 1;
                meter.add(size_of::<Chunk>() + size_of::<usize>());
            }
            self.in_use.push(number);
            Box::new(Chunk { summary: 0, bits: [0; 64] })
        });
        let word = object.index() % CHUNK / 64;
        let bit = 1 << (object.index() % 64);
        let is_new = chunk.bits[word] & bit == 0;
        chunk.bits[word] |= bit;
        chunk.summary |= 1 << word;
        is_new
    }

    /// Takes out any one object. Neighbours come together.
    pub fn pop(&mut self) -> Option<Ref> {
        let number = *self.in_use.last()?;
        let chunk = self.chunks[number].as_mut().expect("a chunk that is in use exists");
        let word = chunk.summary.trailing_zeros() as usize;
        let bit = chunk.bits[word].trailing_zeros() as usize;
        chunk.bits[word] ^= 1 << bit;
        if chunk.bits[word] == 0 {
            chunk.summary ^= 1 << word;
        }
        if chunk.summary == 0 {
            self.chunks[number] = None;
            self.in_use.pop();
        }
        Some(Ref(Addr(number * CHUNK + word * 64 + bit)))
    }

    /// Whether there are no objects.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.in_use.is_empty()
    }

    /// Moves the objects to a set with a meter of its own.
    fn take(&mut self) -> ObjectSet {
        let in_use = std::mem::take(&mut self.in_use);
        let chunks = self.chunks.iter_mut().map(Option::take).collect();
        ObjectSet { chunks, metered: in_use.len(), in_use }
    }

    /// Removes every object.
    pub fn clear(&mut self) {
        for number in self.in_use.drain(..) {
            self.chunks[number] = None;
        }
    }
}

/// A stack of distinct objects. When it has grown to [`Memory::longest_list`], its oldest objects spill into
/// an [`ObjectSet`], so no shape of heap can make it large.
#[derive(Debug, Default)]
pub struct ObjectStack {
    /// The places that have been metered. The first `recent` hold objects.
    places: Vec<Ref>,
    recent: usize,
    spilled: ObjectSet,
}

impl ObjectStack {
    /// Adds an object that is not in the stack.
    #[inline(always)]
    pub fn push(&mut self, memory: &mut Memory, object: Ref) {
        self.push_to(memory, object);
    }

    #[inline(always)]
    pub(crate) fn push_to(&mut self, meter: &mut impl Meter, object: Ref) {
        let recent = self.recent;
        match self.places.get_mut(recent) {
            Some(place) => {
                *place = object;
                self.recent = recent + 1;
            }
            None => self.make_room_for(meter, object),
        }
    }

    #[cold]
    #[inline(never)]
    fn make_room_for(&mut self, meter: &mut impl Meter, object: Ref) {
        if self.places.len() < meter.longest() {
            self.places.push(object);
            meter.add(size_of::<Ref>());
        } else {
            for oldest in self.take_oldest() {
                self.spilled.insert_to(meter, oldest);
            }
        }
        self.places[self.recent] = object;
        self.recent += 1;
    }

    /// Takes out half of the recent objects, or as many as may be spilled at once.
    fn take_oldest(&mut self) -> Vec<Ref> {
        let count = MOST_SPILLED.min(self.recent / 2);
        let oldest = self.places[..count].to_vec();
        self.places.copy_within(count..self.recent, 0);
        self.recent -= count;
        oldest
    }

    /// Takes the object that was added last, or else one that was spilled.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<Ref> {
        let last = self.recent.wrapping_sub(1);
        if let Some(&object) = self.places.get(last) {
            self.recent = last;
            return Some(object);
        }
        if self.spilled.is_empty() { None } else { self.spilled.pop() }
    }

    /// Whether there are no objects.
    pub fn is_empty(&self) -> bool {
        self.recent == 0 && self.spilled.is_empty()
    }

    /// How many objects it has, apart from those that were spilled.
    #[inline(always)]
    pub(crate) fn recent(&self) -> usize {
        self.recent
    }

    /// How much more than it has been metered for it can take, with a bit for every word that is in use.
    pub(crate) fn room_to_grow(&self, memory: &Memory) -> Bytes {
        let entries = memory.longest_list().saturating_sub(self.places.len());
        let in_use = (memory.footprint() - memory.held_back()).0.div_ceil(CHUNK);
        let chunks = in_use.saturating_sub(self.spilled.metered);
        let for_each_chunk = size_of::<Chunk>() + 2 * size_of::<usize>();
        Bytes((entries * size_of::<Ref>() + chunks * for_each_chunk) as u64)
    }

    /// Moves the objects to a stack with a meter of its own.
    pub(crate) fn take(&mut self) -> ObjectStack {
        let recent = std::mem::take(&mut self.recent);
        ObjectStack { places: self.places[..recent].to_vec(), recent, spilled: self.spilled.take() }
    }

    /// Takes out objects that are likely to lead to about half of the work, or to a good share of a large amount.
    pub(crate) fn split(&mut self) -> Vec<Ref> {
        if !self.spilled.is_empty() {
            std::iter::from_fn(|| self.spilled.pop()).take(MOST_SPILLED).collect()
        } else if self.recent > LONGEST_PATH {
            self.take_oldest()
        } else {
            // On a path, each object leads to as much as all the later ones. The last is being followed.
            let mut taken = Vec::new();
            for index in 0..self.recent {
                if index % 2 == 0 && index + 1 < self.recent {
                    taken.push(self.places[index]);
                } else {
                    self.places[index - taken.len()] = self.places[index];
                }
            }
            self.recent -= taken.len();
            taken
        }
    }

    /// Removes every object.
    pub fn clear(&mut self) {
        self.recent = 0;
        self.spilled.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Bytes, HeapSize};

    #[test]
    fn a_stack_of_every_object_gives_each_back_once_and_stays_small() {
        let heap = Bytes::mib(8);
        let mut memory = Memory::new(HeapSize::Fixed(heap)).unwrap();
        let words = heap.words().0;
        let mut stack = ObjectStack::default();
        // An odd step visits every word of a power of two, in a scattered order.
        for index in 0..words {
            stack.push(&mut memory, Ref(Addr(index * 7919 % words)));
        }
        let mut popped: Vec<usize> = std::iter::from_fn(|| stack.pop()).map(Ref::index).collect();
        popped.sort_unstable();
        assert!(popped.into_iter().eq(0..words));
        assert!(memory.work().peak_scratch < heap / 40, "{}", memory.work().peak_scratch);
    }
}

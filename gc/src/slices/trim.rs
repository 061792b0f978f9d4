//! The `trim` policy, written once for every collector.
//!
//! After a full collection it finds the strings that only slices reach, sorts those slices' ranges
//! and merges the ones that touch. Where enough would be freed, it copies the covered bytes to
//! scratch memory, detaches the slices, collects again, allocates one short string for each parent,
//! and reattaches the slices. So it needs no free room, and slices that overlapped still share.
//!
//! All of that is one pause. So after a cycle of increments it is done only if the cycle's trace met slices
//! that may hide a good part of the heap.
//!
//! The merging of ranges is that of Icon's string collector: D. Hanson, "A portable storage
//! management system for the Icon programming language", SP&E 10(6), 1980.

use std::ops::Range;

use super::SlicePolicy;
use crate::analysis::Marks;
use crate::{
    Bytes, Collection, CollectionKind, Collector, Counters, Goal, Header, Kind, Memory, Phase, Ref,
    Roots, Scope, ScratchMeter, Span, Store, Traced, Value, Word, Words, Wrapper,
};

/// After a cycle, trimming must be able to free this share of the heap, and more by this share than when it
/// last came to nothing.
const WORTHWHILE: u64 = 8;

/// A collector that trims, if that is the policy. Otherwise it adds no cost.
pub struct Trimming<C> {
    collector: C,
    fraction: Option<f64>,
    marks: Marks,
    meter: ScratchMeter,
    strings_trimmed: u64,
    copied: Bytes,
    traced: Words,
    /// What slices seemed to hide when trimming last freed little.
    false_hope: Bytes,
}

/// A live slice of a string.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Slice {
    parent: Ref,
    span: Span,
    /// Its box, unless it is a root.
    boxed: Option<Ref>,
}

/// A parent that is to be replaced.
struct Cut {
    parent: Ref,
    header: Header,
    /// Where its covered bytes are in the scratch memory.
    bytes: Range<usize>,
    /// For each merged range, its start in the old string and in the new.
    moves: Vec<(u32, u32)>,
}

impl Cut {
    fn moved(&self, span: Span) -> Span {
        let before = self.moves.partition_point(|&(old, _)| old <= span.start);
        let (old, new) = self.moves[before - 1];
        Span { start: span.start - old + new, ..span }
    }
}

impl<C: Collector> Trimming<C> {
    /// Wraps a collector.
    pub fn new(collector: C, policy: SlicePolicy) -> Trimming<C> {
        let fraction = if let SlicePolicy::Trim(fraction) = policy { Some(fraction) } else { None };
        Trimming {
            collector,
            fraction,
            marks: Marks::default(),
            meter: ScratchMeter::default(),
            strings_trimmed: 0,
            copied: Bytes(0),
            traced: Words(0),
            false_hope: Bytes(0),
        }
    }

    #[inline(never)]
    fn trim(
        &mut self,
        memory: &mut Memory,
        roots: &mut Roots<'_>,
        fraction: f64,
        first: Collection,
    ) -> Collection {
        let (slices, traced) =
            memory.timed(Phase::Trim, |memory| lone_slices(&mut self.marks, memory, roots));
        self.traced += traced;
        memory.work_mut().marked += traced.bytes();
        let mut scratch = Vec::new();
        let cuts: Vec<Cut> = slices
            .chunk_by(|left, right| left.parent == right.parent)
            .filter_map(|siblings| plan_cut(memory, siblings, fraction, &mut scratch))
            .collect();
        // A slice has at most one range in a cut and one box among the roots, and a cut has one new string.
        let for_slices =
            slices.len() * (size_of::<Slice>() + size_of::<Span>() + size_of::<Value>());
        let for_cuts = cuts.len() * (size_of::<Cut>() + size_of::<Ref>()) + scratch.len();
        self.meter.set(memory, self.marks.size() + for_slices + for_cuts);
        if cuts.is_empty() {
            return first;
        }
        self.strings_trimmed += cuts.len() as u64;
        self.copied += Bytes(scratch.len() as u64);
        cuts.iter().for_each(|cut| memory.log(Traced::SetAside(cut.parent)));

        let mut boxes =
            memory.timed(Phase::Trim, |memory| self.detach(memory, roots, &slices, &cuts));
        memory.occasion.refused = None;
        let mut second =
            roots.with_extra(&mut boxes, |roots| self.collector.collect(memory, roots, Goal::Full));

        memory.occasion.in_scope = true;
        self.collector.enter_scope(memory, Scope::Retry);
        let strings: Vec<Ref> =
            cuts.iter().map_while(|cut| self.replacement(memory, cut, &scratch)).collect();
        let size = |cuts: &[Cut]| Words(cuts.iter().map(|cut| cut.header.size().0).sum());
        second.occupied += size(&cuts);
        second.shortfall = size(&cuts[strings.len()..]);
        if strings.len() == cuts.len() {
            self.reattach(memory, roots, &boxes, &strings);
        }
        memory.occasion.in_scope = false;
        self.collector.leave_scope(memory);
        second
    }

    /// Gives each slice of a cut parent its new range, and the cut's number in place of the parent.
    fn detach(
        &mut self,
        memory: &mut Memory,
        roots: &mut Roots<'_>,
        slices: &[Slice],
        cuts: &[Cut],
    ) -> Vec<Value> {
        let find = |parent| cuts.binary_search_by_key(&parent, |cut| cut.parent).ok();
        roots.rewrite(|value| {
            if let Some((parent, span)) = value.as_slice()
                && let Some(number) = find(parent)
            {
                *value = Value {
                    word: Word::detached(number),
                    extra: cuts[number].moved(span).to_bits(),
                };
            }
        });
        let mut boxes = Vec::new();
        for slice in slices {
            if let Some((boxed, number)) = slice.boxed.zip(find(slice.parent)) {
                memory.store(boxed.field(1), Word(cuts[number].moved(slice.span).to_bits()));
                self.set_parent(memory, boxed, Word::int(number as i64));
                boxes.push(Value::object(boxed));
            }
        }
        boxes
    }

    fn replacement(&mut self, memory: &mut Memory, cut: &Cut, scratch: &[u8]) -> Option<Ref> {
        let size = cut.header.size();
        let string = self.collector.allocate(memory, size).or_else(|| {
            memory.resize((memory.limit() + size) * 2);
            self.collector.allocate(memory, size)
        })?;
        memory.fill(string.0, size, Word(0));
        memory.set_header(string, cut.header);
        memory
            .bytes_mut(string, Span::new(0, cut.bytes.len()))
            .copy_from_slice(&scratch[cut.bytes.clone()]);
        self.collector.initialised(memory, string);
        memory.log(Traced::Replacement(string));
        Some(string)
    }

    fn reattach(
        &mut self,
        memory: &mut Memory,
        roots: &mut Roots<'_>,
        boxes: &[Value],
        strings: &[Ref],
    ) {
        roots.rewrite(|value| {
            if let Some(number) = value.word.as_detached() {
                value.word = Word::slice(strings[number]);
            }
        });
        for boxed in boxes.iter().filter_map(|boxed| boxed.word.target()) {
            let number = memory.load(boxed.field(0)).as_int().expect("a detached box was damaged");
            self.set_parent(memory, boxed, Word::object(strings[number as usize]));
        }
    }

    fn set_parent(&mut self, memory: &mut Memory, owner: Ref, new: Word) {
        let store = Store {
            owner,
            slot: owner.field(0),
            old: memory.load(owner.field(0)),
            new,
            site: memory.header(owner).site(),
        };
        self.collector.write_barrier(memory, store);
        memory.store(store.slot, new);
    }
}

impl<C: Collector> Wrapper for Trimming<C> {
    type Inner = C;

    #[inline(always)]
    fn inner(&self) -> &C {
        &self.collector
    }

    #[inline(always)]
    fn inner_mut(&mut self) -> &mut C {
        &mut self.collector
    }

    fn on_collect(&mut self, memory: &mut Memory, roots: &mut Roots<'_>, goal: Goal) -> Collection {
        let collection = self.collector.collect(memory, roots, goal);
        let is_sizing = collection.kind.covers_heap() || memory.occasion.asks_for_limit;
        let Some(fraction) = self.fraction.filter(|_| is_sizing) else {
            return collection;
        };
        let occupied = collection.occupied.bytes();
        let hope =
            memory.occasion.hidden_by_slices.take().map_or(occupied, |hidden| hidden.min(occupied));
        let is_worthwhile = collection.kind == CollectionKind::Full
            || hope > self.false_hope + occupied / WORTHWHILE;
        if !memory.occasion.has_sliced || !is_worthwhile {
            return collection;
        }
        let trimmed = self.trim(memory, roots, fraction, collection);
        self.meter.set(memory, self.marks.size());
        let has_gained = trimmed.occupied.bytes() + occupied / WORTHWHILE <= occupied;
        self.false_hope = if has_gained { Bytes(0) } else { hope };
        trimmed
    }

    fn on_counters(&self, counters: &mut Counters) {
        self.collector.counters(counters);
        if self.fraction.is_some() {
            counters.insert("strings_trimmed".to_owned(), self.strings_trimmed);
            counters.insert("slice_bytes_copied".to_owned(), self.copied.0);
            counters.insert("trim_bytes_traced".to_owned(), self.traced.bytes().0);
        }
    }
}

/// The live slices of strings that nothing else reaches, in order; and the size of what was traced.
fn lone_slices(marks: &mut Marks, memory: &Memory, roots: &mut Roots<'_>) -> (Vec<Slice>, Words) {
    let mut slices = Vec::new();
    let mut follow = |marks: &mut Marks, value: Value, boxed: Option<Ref>| match value.as_slice() {
        Some((parent, span)) if memory.header(parent).is(Kind::String) => {
            slices.push(Slice { parent, span, boxed })
        }
        _ => marks.shade(value.word),
    };
    marks.start(memory);
    roots.inspect(|_, value| follow(marks, value, None));
    let mut traced = Words(0);
    while let Some(object) = marks.next_grey() {
        traced += memory.header(object).size();
        if memory.header(object).is(Kind::SliceBox) {
            follow(marks, memory.unbox(Word::slice(object)), Some(object));
        } else {
            // The program can still read whatever a reachable weak object hides, so its slices must follow too.
            memory.fields(object).for_each(|word| marks.shade(word.hidden().unwrap_or(word)));
        }
    }
    slices.retain(|slice| !marks.is_marked(slice.parent));
    slices.sort_unstable();
    (slices, traced)
}

/// Decides on one parent, given its slices in order, and saves its covered bytes if it is to be cut.
fn plan_cut(
    memory: &Memory,
    slices: &[Slice],
    fraction: f64,
    scratch: &mut Vec<u8>,
) -> Option<Cut> {
    let mut merged: Vec<Span> = Vec::new();
    for &Slice { span, .. } in slices {
        match merged.last_mut() {
            Some(last) if span.start as usize <= last.end() => {
                *last = Span::new(last.start as usize, last.end().max(span.end()))
            }
            _ => merged.push(span),
        }
    }
    let parent = slices[0].parent;
    let old = memory.header(parent);
    let covered = merged.iter().map(|span| span.len as usize).sum();
    let header = Header::new(Kind::String, covered).at(old.site());
    if header.size() >= old.size()
        || ((old.length() - covered) as f64) < fraction * old.length() as f64
    {
        return None;
    }
    let start = scratch.len();
    let save = |span: &Span| {
        let new_start = (scratch.len() - start) as u32;
        scratch.extend_from_slice(memory.bytes(parent, *span));
        (span.start, new_start)
    };
    let moves: Vec<(u32, u32)> = merged.iter().map(save).collect();
    Some(Cut { parent, header, bytes: start..start + covered, moves })
}

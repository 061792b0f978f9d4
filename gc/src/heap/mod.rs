//! The program's only door to its objects: allocation, loads and stores, with the collector's hooks.

mod access;
mod backlog;
mod pause;
mod recovery;
mod sizing;
mod weak;

use std::cell::Cell;

use crate::{
    Access, Bytes, Collector, Counters, Extent, Header, Kind, Memory, Ref, Sequence, Site, Span,
    Value, Word, Words,
};
use pause::PauseLog;
pub use pause::{Pause, PauseListener};
use recovery::Progress;
pub use recovery::{OutOfMemory, OutOfMemoryReason, StepError};
use sizing::Sizer;

/// An allocation failed. [`Heap::attempt`] collects, and starts the step again.
#[derive(Clone, Copy, Debug)]
pub struct NoRoom(pub Words);

/// What the program has allocated.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allocation {
    /// Objects, boxes included.
    pub objects: u64,
    /// Their size, headers included.
    pub size: Words,
    /// Boxes for slices and floats.
    pub boxes: u64,
    /// Slices taken, whether or not the policy copied them.
    pub slices: u64,
    /// The bytes that the policy copied as slices were taken.
    pub slice_bytes_copied: Bytes,
}

/// Memory and the collector that manages it. A `&mut Heap<C>` coerces to a
/// `&mut Heap<dyn Collector>`, so that only hot code need be compiled for each collector.
pub struct Heap<C: Collector + ?Sized> {
    memory: Memory,
    allocation: Allocation,
    stores: u64,
    bulk_bytes: Cell<u64>,
    log: PauseLog,
    progress: Progress,
    copies_below: u64,
    shows_accesses: bool,
    sizer: Sizer,
    collector: C,
}

impl<C: Collector> Heap<C> {
    /// Joins a collector to the memory that it was made for.
    pub fn new(memory: Memory, collector: C) -> Heap<C> {
        Heap {
            memory,
            allocation: Allocation::default(),
            stores: 0,
            bulk_bytes: Cell::new(0),
            log: PauseLog::new(),
            progress: Progress::default(),
            copies_below: 0,
            shows_accesses: false,
            sizer: Sizer::default(),
            collector,
        }
    }
}

impl<C: Collector + ?Sized> Heap<C> {
    /// Sets what [`Heap::slice`] copies. For `trim`, also wrap the collector in [`Trimming`](crate::Trimming).
    pub fn set_slice_policy(&mut self, policy: crate::SlicePolicy) {
        self.copies_below = policy.copies_below();
    }

    /// What the program has allocated, not counting abandoned attempts.
    pub fn allocation(&self) -> Allocation {
        self.allocation
    }

    /// The words, for an analysis. A program's own accesses go through the other methods.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// The collector, for an analysis.
    pub fn collector(&self) -> &C {
        &self.collector
    }

    /// Makes an object with one word in all its fields.
    #[inline(always)]
    pub fn allocate_filled(&mut self, header: Header, word: Word) -> Result<Ref, NoRoom> {
        let size = header.size();
        self.allocate_sized(header, size, |memory, object| {
            memory.fill(object.field(0), size - Words(1), word);
        })
    }

    /// Makes an object whose fields are all at hand.
    #[inline(always)]
    pub fn allocate_fields(&mut self, header: Header, fields: &[Word]) -> Result<Ref, NoRoom> {
        self.allocate_sized(header, Words(1 + fields.len()), |memory, object| {
            for (slot, field) in
                memory.run_mut(object.field(0), Words(fields.len())).iter_mut().zip(fields)
            {
                *slot = field.0.to_ne_bytes();
            }
        })
    }

    /// Makes an object with the items of `parts`, which are all of its kind and add up to its length.
    pub fn allocate_joined(&mut self, header: Header, parts: &[Sequence]) -> Result<Ref, NoRoom> {
        for &part in parts {
            self.show_items(part);
            if part.kind == Kind::Array {
                let slots = Extent { start: part.first(), size: Words(part.length()) };
                self.collector.bulk_read_barrier(&mut self.memory, slots);
            }
        }
        self.allocate_padded(header, |memory, object| {
            let mut offset = 0;
            for part in parts {
                match part.kind {
                    Kind::Array => {
                        memory.copy(part.first(), object.field(offset), Words(part.length()))
                    }
                    _ => memory.copy_bytes(part.parent, part.span, object, offset),
                }
                offset += part.length();
            }
        })
    }

    /// `initialise` must write every item. The padding after the last byte is zero.
    #[inline]
    fn allocate_padded(
        &mut self,
        header: Header,
        initialise: impl FnOnce(&mut Memory, Ref),
    ) -> Result<Ref, NoRoom> {
        self.allocate_sized(header, header.size(), |memory, object| {
            if let Some(last) = header.size().0.checked_sub(2) {
                memory.store(object.field(last), Word(0));
            }
            initialise(memory, object);
        })
    }

    /// Makes a string of bytes from outside the heap.
    pub fn allocate_string(&mut self, text: &[u8], site: Site) -> Result<Ref, NoRoom> {
        let header = Header::new(Kind::String, text.len()).at(site);
        self.allocate_padded(header, |memory, string| {
            memory.bytes_mut(string, Span::new(0, text.len())).copy_from_slice(text);
        })
    }

    #[inline(always)]
    fn allocate_sized(
        &mut self,
        header: Header,
        size: Words,
        initialise: impl FnOnce(&mut Memory, Ref),
    ) -> Result<Ref, NoRoom> {
        let object = self.collector.allocate(&mut self.memory, size).ok_or(NoRoom(size))?;
        self.memory.set_header(object, header);
        initialise(&mut self.memory, object);
        self.show(|| Access::New { object, header, birth: self.allocation.size });
        self.collector.initialised(&mut self.memory, object);
        self.allocation.objects += 1;
        self.allocation.size += size;
        Ok(object)
    }

    /// The one word that stands for a value in the heap. A slice or a float gets a new box.
    #[inline(always)]
    pub fn word_for(&mut self, value: Value, site: Site) -> Result<Word, NoRoom> {
        if value.word.is_wide() { self.allocate_box(value, site) } else { Ok(value.word) }
    }

    #[inline(never)]
    fn allocate_box(&mut self, value: Value, site: Site) -> Result<Word, NoRoom> {
        let word =
            match value.word.as_slice() {
                Some(parent) => Word::slice(self.allocate_fields(
                    Header::new(Kind::SliceBox, 2).at(site),
                    &[Word::object(parent), Word(value.extra)],
                )?),
                None => Word::boxed_float(self.allocate_fields(
                    Header::new(Kind::FloatBox, 1).at(site),
                    &[Word(value.extra)],
                )?),
            };
        self.allocation.boxes += 1;
        Ok(word)
    }

    /// Part of a string or an array: a slice, or a copy if the policy says so.
    #[inline(always)]
    pub fn slice(&mut self, part: Sequence, site: Site) -> Result<Value, NoRoom> {
        let mut value = Value::slice(part.parent, part.span);
        if u64::from(part.span.len) < self.copies_below && part.kind == Kind::String {
            value = Value::object(self.copy_text(part, site)?);
            self.allocation.slice_bytes_copied += Bytes(part.span.len.into());
        }
        self.allocation.slices += 1;
        Ok(value)
    }

    /// Makes a string with the same bytes as some text or part of a buffer.
    #[inline(never)]
    pub fn copy_text(&mut self, text: Sequence, site: Site) -> Result<Ref, NoRoom> {
        self.show_items(text);
        let header = Header::new(Kind::String, text.length()).at(site);
        self.allocate_padded(header, |memory, string| {
            memory.copy_bytes(text.parent, text.span, string, 0);
        })
    }

    /// The counters that every collector has, and this collector's own.
    pub fn counters(&self) -> Counters {
        let mut counters = Counters::new();
        self.collector.counters(&mut counters);
        self.memory.weak.tally.add_to(&mut counters);
        *counters.entry("slice_bytes_copied".to_owned()).or_default() +=
            self.allocation.slice_bytes_copied.0;
        let work = self.memory.work();
        let sizes = [
            ("bytes_at_end", self.occupied().bytes()),
            ("bytes_allocated", self.allocation.size.bytes()),
            ("bytes_copied", work.copied),
            ("bytes_marked", work.marked),
            ("bytes_traced", work.traced()),
            ("memory_needed_bytes", self.memory.needed()),
            ("scratch_bytes", work.peak_scratch),
            ("peak_footprint_bytes", self.memory.peak_footprint().bytes()),
            ("native_overshoot_bytes", self.memory.peak_overshoot().bytes()),
        ];
        let counts = [
            ("increments", self.log.increments),
            ("count_changes", work.count_changes),
            ("minor_slots_traced", self.log.minor_slots),
            ("slices_taken", self.allocation.slices),
            ("objects_allocated", self.allocation.objects),
            ("boxes_allocated", self.allocation.boxes),
            ("stores", self.stores),
            ("bulk_bytes", self.bulk_bytes.get()),
            ("collections", self.log.collections),
            ("minor_collections", self.log.minor_collections),
            ("full_collections", self.log.full_collections),
            ("roots_scanned", self.log.roots_scanned),
            ("native_retries", self.progress.native_retries),
        ];
        counters.extend(sizes.map(|(name, size)| (name.to_owned(), size.0)));
        counters.extend(counts.map(|(name, count)| (name.to_owned(), count)));
        counters
    }
}

//! What a run's counters and pauses say of its work and its memory. None of it needs a clock.

use gclab_record::explanation::Law;
use gclab_record::{Bytes, Record};

use crate::means::{Counts, Operation};

/// A run that needs this many times its budget has not really run in it.
const PAST_BUDGET: f64 = 1.1;

/// One size over another, which is taken to be at least a byte.
pub(crate) fn share(part: Bytes, whole: Bytes) -> f64 {
    part.0 as f64 / whole.0.max(1) as f64
}

/// The mark/cons that a law gives, if the live objects fit.
pub(crate) fn law(law: Law, live: f64, heap: f64) -> Option<f64> {
    let room = match law {
        Law::Semispace => heap / 2.0 - live,
        Law::InPlace => heap - live,
    };
    (room > 0.0).then(|| live / room)
}

/// A run's minor collections.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Minors {
    pub(crate) count: u64,
    /// What was allocated between each and the pause before it.
    pub(crate) allocated: Bytes,
    pub(crate) traced: Bytes,
    /// By how much the heap grew from the pause before each to its end, which is no more than survived.
    pub(crate) kept: Bytes,
}

/// What a collector traced in one run, and when.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    pub(crate) allocated: Bytes,
    pub(crate) traced: Bytes,
    objects: u64,
    count_changes: u64,
    /// Changes to reference counts for each object allocated, if there were any.
    pub(crate) counts_per_object: Option<f64>,
    pub(crate) minors: Minors,
    /// Traces of the whole heap, whether in one pause or in many.
    pub(crate) whole_traces: u64,
    /// Full collections that the program did not ask for.
    pub(crate) unforced_fulls: u64,
    /// The most that one pause traced.
    pub(crate) largest_pause: Bytes,
}

impl Work {
    /// `None` if nothing was allocated, or the record does not say what was traced.
    pub(crate) fn of(record: &Record) -> Option<Work> {
        let count_changes = record.counter("count_changes");
        let objects = record.counter("objects_allocated");
        let mut work = Work {
            allocated: Bytes(record.counter("bytes_allocated")),
            traced: Bytes(*record.counters.get("bytes_traced")?),
            objects,
            count_changes,
            counts_per_object: per_object(count_changes, objects),
            ..Work::default()
        };
        let mut left = Bytes(0);
        for pause in &record.pauses {
            let traced = pause.bytes_copied + pause.bytes_marked;
            let is_forced = pause.cause == "forced";
            if pause.kind == "minor" {
                let minors = &mut work.minors;
                minors.count += 1;
                minors.allocated = minors.allocated + (pause.bytes_before - left);
                minors.traced = minors.traced + traced;
                minors.kept = minors.kept + (pause.bytes_after - left);
            }
            work.whole_traces += u64::from(pause.kind == "full" || pause.kind == "cycle");
            work.unforced_fulls += u64::from(pause.kind == "full" && !is_forced);
            work.largest_pause = work.largest_pause.max(traced);
            left = pause.bytes_after;
        }
        (work.allocated > Bytes(0)).then_some(work)
    }

    /// What one collection more or less would do to the mark/cons.
    pub(crate) fn mark_cons_of_one_collection(&self) -> f64 {
        let whole = Bytes(self.traced_whole().0.checked_div(self.whole_traces).unwrap_or(0));
        share(whole.max(self.largest_pause), self.allocated)
    }

    pub(crate) fn mark_cons(&self) -> f64 {
        share(self.traced, self.allocated)
    }

    /// What was traced other than by minor collections.
    pub(crate) fn traced_whole(&self) -> Bytes {
        self.traced - self.minors.traced
    }
}

fn per_object(count_changes: u64, objects: u64) -> Option<f64> {
    (count_changes > 0).then(|| count_changes as f64 / objects.max(1) as f64)
}

impl Counts for Work {
    fn combine(&self, other: &Work, operation: Operation<'_>) -> Work {
        let size = |size: fn(&Work) -> Bytes| size(self).combine(&size(other), operation);
        let objects = operation(self.objects, other.objects);
        let count_changes = operation(self.count_changes, other.count_changes);
        Work {
            allocated: size(|work| work.allocated),
            traced: size(|work| work.traced),
            objects,
            count_changes,
            counts_per_object: per_object(count_changes, objects),
            minors: Minors {
                count: operation(self.minors.count, other.minors.count),
                allocated: size(|work| work.minors.allocated),
                traced: size(|work| work.minors.traced),
                kept: size(|work| work.minors.kept),
            },
            whole_traces: operation(self.whole_traces, other.whole_traces),
            unforced_fulls: operation(self.unforced_fulls, other.unforced_fulls),
            largest_pause: size(|work| work.largest_pause),
        }
    }
}

/// The memory that a run needed, and what that is made of.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Need {
    pub(crate) total: Bytes,
    pub(crate) budget: Bytes,
    /// The most by which a native passed the budget.
    pub(crate) overshoot: Bytes,
    pub(crate) scratch: Bytes,
    /// Resident pages that held nothing.
    pub(crate) holes: Bytes,
    /// The most that objects, live or dead, occupied.
    pub(crate) fullest: Bytes,
}

impl Need {
    /// `None` if the record does not say.
    pub(crate) fn of(record: &Record) -> Option<Need> {
        Some(Need::with_total(Bytes(*record.counters.get("memory_needed_bytes")?), record))
    }

    pub(crate) fn is_past_budget(&self) -> bool {
        share(self.total, self.budget) >= PAST_BUDGET
    }

    pub(crate) fn with_total(total: Bytes, record: &Record) -> Need {
        let size = |name| Bytes(record.counter(name));
        let occupied = record.pauses.iter().map(|pause| pause.bytes_before);
        Need {
            total,
            budget: record.settings.max_heap_bytes,
            overshoot: size("native_overshoot_bytes"),
            scratch: size("scratch_bytes"),
            holes: size("memory_needed_bytes")
                - size("scratch_bytes")
                - size("peak_footprint_bytes"),
            fullest: occupied.fold(size("bytes_at_end"), Bytes::max),
        }
    }
}

impl Counts for Need {
    fn combine(&self, other: &Need, operation: Operation<'_>) -> Need {
        let size = |size: fn(&Need) -> Bytes| size(self).combine(&size(other), operation);
        Need {
            total: size(|need| need.total),
            budget: size(|need| need.budget),
            overshoot: size(|need| need.overshoot),
            scratch: size(|need| need.scratch),
            holes: size(|need| need.holes),
            fullest: size(|need| need.fullest),
        }
    }
}

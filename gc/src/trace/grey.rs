//! Draining grey objects from a stack, as a marking trace does.

use super::prefetch::{PrefetchQueue, Stream, prefetch_backwards};
use crate::options::Options;
use crate::{
    Addr, Bytes, Extent, Kind, Memory, ObjectStack, Phase, Ref, RootScan, Roots, THREADS_OPTION,
    Value, Word, Words, WorkList,
};

/// A longer object is scanned this many fields at a time, so that its children do not flood the stack.
pub(super) const PIECE: usize = 512;

/// Following a list whose items are small objects keeps the stack shorter than this.
pub(super) const WIDE: usize = 4;

/// When a scan stops, other than for lack of grey objects. A const parameter cannot be an enum.
pub(super) struct Stop;

impl Stop {
    const NEVER: u8 = 0;
    /// In the middle of an object if need be, to let the program run.
    const AT_BUDGET: u8 = 1;
    /// After the piece that uses the budget up, which costs less to keep track of.
    pub(super) const NEAR_BUDGET: u8 = 2;
    /// Once the stack is as long as the budget, or a long object suggests that it could be.
    pub(super) const WHEN_WIDE: u8 = 3;
}

/// A space, or several together, as a marking trace sees it.
pub trait Trace {
    /// Whether objects must be traced in the order in which they are met. If not, some wait for the cache.
    const IS_ORDERED: bool = false;

    /// Where an object is after this trace. The first call for an object marks or copies it, and puts it
    /// in `grey`.
    fn trace_object(&mut self, memory: &mut Memory, grey: &mut Grey, object: Ref) -> Ref;

    /// Where an object is, if this trace has reached it.
    fn survivor(&self, memory: &Memory, object: Ref) -> Option<Ref>;

    /// Whether the next minor collection will judge a survivor.
    fn is_young(&self, _object: Ref) -> bool {
        false
    }

    /// Takes a grey object that the space keeps in a list of its own.
    #[inline(always)]
    fn next_grey(&mut self) -> Option<Ref> {
        None
    }

    /// Starts to fetch whatever [`Trace::trace_object`] will read apart from the object. In a large heap each
    /// such word is as likely to miss the cache as the object is.
    #[inline(always)]
    fn prefetch_marks(&self, _memory: &Memory, _object: Ref) {}

    /// Sees an object whose slots come next, if the trace is ordered.
    #[inline(always)]
    fn scanning(&mut self, _owner: Ref) {}

    /// Sees that a slot now refers to `target`.
    #[inline(always)]
    fn updated(&mut self, _memory: &mut Memory, _slot: Addr, _target: Ref) {}
}

/// The objects that a trace has reached, but whose fields it has not yet traced. Keep one for the whole
/// run.
#[derive(Debug, Default)]
pub struct Grey {
    pub(super) stack: ObjectStack,
    pub(super) unfinished: WorkList<Rest>,
    stream: Stream,
    /// The threads that may work beside the program's.
    helpers: usize,
}

/// The fields of an object from `first` on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rest {
    pub(super) object: Ref,
    pub(super) first: usize,
}

impl Grey {
    /// One whose [`Grey::drain_in_parallel`] has the threads that [`THREADS_OPTION`] gives. The default has one.
    pub fn new(options: &Options) -> Grey {
        Grey { helpers: options.count(THREADS_OPTION.name) as usize - 1, ..Grey::default() }
    }

    /// The most threads that may drain it.
    pub fn threads(&self) -> usize {
        self.helpers + 1
    }

    /// Moves the grey objects to another, whose growth leaves this one's meters as they are.
    pub(super) fn take(&mut self) -> Grey {
        Grey { stack: self.stack.take(), unfinished: self.unfinished.take(), ..*self }
    }

    /// Adds an object that has just been marked where it is, and counts that work.
    #[inline(always)]
    pub fn push_marked(&mut self, memory: &mut Memory, object: Ref, size: Words) {
        memory.count_marked(object, size);
        self.push(memory, object);
    }

    /// Adds an object whose fields are to be traced, such as a copy or a remembered object.
    #[inline(always)]
    pub fn push(&mut self, memory: &mut Memory, object: Ref) {
        self.stack.push(memory, object);
    }

    /// Whether no object is grey.
    pub fn is_empty(&self) -> bool {
        self.unfinished.is_empty() && self.stack.is_empty()
    }

    /// Drops a trace that is under way.
    pub fn clear(&mut self) {
        self.stack.clear();
        self.unfinished.clear();
    }

    /// Traces the objects that the roots refer to.
    pub fn trace_roots(
        &mut self,
        memory: &mut Memory,
        roots: &mut Roots<'_>,
        space: &mut impl Trace,
    ) {
        roots.trace(|object| space.trace_object(memory, self, object));
    }

    /// Traces about `budget` words of the roots that are not settled, and returns how many. Start with
    /// [`Roots::unsettle`]. Once [`Roots::has_unsettled`] is false, all that the roots refer to now has been
    /// traced. Objects must not move.
    pub fn trace_some_roots(
        &mut self,
        memory: &mut Memory,
        roots: &mut Roots<'_>,
        space: &mut impl Trace,
        budget: Words,
    ) -> Words {
        let before = roots.scanned();
        roots.scan(RootScan::Some(budget.0 as u64 / 2), |value, object| {
            note_slice(memory, value);
            (space.trace_object(memory, self, object), true)
        });
        Words(2 * (roots.scanned() - before) as usize)
    }

    /// Traces the fields of grey objects until none is left.
    pub fn drain(&mut self, memory: &mut Memory, space: &mut impl Trace) {
        memory.timed(Phase::Trace, |memory| {
            self.scan::<{ Stop::NEVER }, _>(memory, space, usize::MAX)
        });
    }

    /// The same, but stops after `budget` words, in the middle of an object if need be. Returns the words
    /// scanned, which are fewer only if nothing is grey any more.
    pub fn drain_up_to(
        &mut self,
        memory: &mut Memory,
        space: &mut impl Trace,
        budget: Words,
    ) -> Words {
        memory.occasion.hidden_by_slices.get_or_insert_default();
        budget
            - Words(memory.timed(Phase::Trace, |memory| {
                self.scan::<{ Stop::AT_BUDGET }, _>(memory, space, budget.0)
            }))
    }

    /// Returns what is left of the budget, or 0 if it stopped.
    #[inline(always)]
    pub(super) fn scan<const STOP: u8, T: Trace>(
        &mut self,
        memory: &mut Memory,
        space: &mut T,
        mut left: usize,
    ) -> usize {
        let mut queue = PrefetchQueue::default();
        queue.stream = self.stream;
        // The object in which the last increment stopped comes first, or such objects would pile up.
        let mut resumed = if STOP == Stop::AT_BUDGET { self.unfinished.pop() } else { None };
        loop {
            let Some(Rest { object, first }) = resumed.take().or_else(|| self.pop(space)) else {
                let Some(due) = queue.take() else { return left };
                self.follow(memory, space, due);
                continue;
            };
            let header = memory.header(object);
            let mut count = header.traced_fields() - first;
            let most = if STOP == Stop::AT_BUDGET { left.min(PIECE) } else { PIECE };
            if count > most {
                std::hint::cold_path();
                count = most;
                self.unfinished.push(memory, Rest { object, first: first + count });
                if STOP == Stop::WHEN_WIDE && left <= WIDE {
                    left = 0;
                }
            }
            if STOP == Stop::AT_BUDGET && header.is(Kind::SliceBox) {
                note_slice(memory, memory.peek_in_box(Word::slice(object)));
            }
            memory.work_mut().slots += count as u64;
            space.scanning(object);
            let start = object.field(first);
            prefetch_backwards(memory.words(), Extent { start, size: Words(count) });
            // The first field is pushed last, so it is scanned first, as a program most often makes them.
            let mut slot = start + Words(count);
            while slot != start {
                slot.0 -= 1;
                let Some(target) = memory.load(slot).target() else { continue };
                let due = if T::IS_ORDERED {
                    Some((slot, target))
                } else {
                    queue.delay(memory.words(), slot, target, || {
                        space.prefetch_marks(memory, target)
                    })
                };
                if let Some(due) = due {
                    self.follow(memory, space, due);
                }
            }
            let scanned = count + usize::from(STOP == Stop::NEAR_BUDGET || first == 0);
            let must_stop = match STOP {
                Stop::NEVER => false,
                Stop::WHEN_WIDE => self.stack.recent() >= left,
                _ => left <= scanned,
            };
            if must_stop {
                while let Some(due) = queue.take() {
                    self.follow(memory, space, due);
                }
                self.stream = queue.stream;
                return 0;
            }
            if STOP == Stop::AT_BUDGET || STOP == Stop::NEAR_BUDGET {
                left -= scanned;
            }
        }
    }

    #[inline(always)]
    fn pop(&mut self, space: &mut impl Trace) -> Option<Rest> {
        let whole = |object| Rest { object, first: 0 };
        if let Some(object) = self.stack.pop() {
            return Some(whole(object));
        }
        self.unfinished.pop().or_else(|| space.next_grey().map(whole))
    }

    #[inline(always)]
    fn follow(&mut self, memory: &mut Memory, space: &mut impl Trace, (slot, child): (Addr, Ref)) {
        let moved = space.trace_object(memory, self, child);
        if moved != child {
            memory.store(slot, memory.load(slot).retarget(moved));
        }
        space.updated(memory, slot, moved);
    }
}

/// Trimming cannot be done in increments, so a trace that is tells it whether there is anything to gain.
fn note_slice(memory: &mut Memory, value: Value) {
    if let Some((parent, span)) = value.as_slice()
        && let header = memory.header(parent)
        && header.is(Kind::String)
    {
        let hidden = Bytes((header.length() - span.len as usize) as u64);
        *memory.occasion.hidden_by_slices.get_or_insert_default() += hidden;
    }
}

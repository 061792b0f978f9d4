//! What happens when an allocation fails: collect, collect fully, grow, and at last give up.

use super::{Allocation, Heap, NoRoom};
use crate::{Bytes, Cause, Collection, CollectionKind, Collector, Goal, RootSet, Scope, Words};

/// A full collection is futile if the program allocated less than 1/50 of the live size since the
/// one before.
const FUTILE_RATIO: usize = 50;
/// This many futile collections in a row, in a heap that cannot grow, end the run.
const MAX_FUTILE: u32 = 5;
/// After this many, the collector is asked for its last resort, which may compact or drop floating garbage.
const FUTILE_BEFORE_FULL: u32 = 2;
/// Room for a request, its copy reserve, and what either loses to rounding.
const HEADROOM_PER_REQUEST: usize = 3;

/// The heap cannot hold what the program needs.
#[derive(Clone, Copy, Debug)]
pub struct OutOfMemory {
    /// What the instruction or native had asked for when it failed.
    pub requested: Bytes,
    /// Which rule ended the run.
    pub reason: OutOfMemoryReason,
}

/// The rules by which a run ends for lack of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutOfMemoryReason {
    /// The request failed after a full collection, in a heap that cannot grow.
    NoRoom,
    /// Five full collections in a row each made room for less than 2% of the live size.
    Thrashing,
    /// A native overshot the budget, and a full collection did not bring the heap back within it.
    Overshoot,
}

#[derive(Default)]
pub(super) struct Progress {
    allocated_at_last_full: Words,
    futile: u32,
    pub(super) native_retries: u64,
}

/// An error of a step that allocates, for [`Heap::attempt`].
pub trait StepError {
    /// What the caller gets once there is nothing more to try.
    type Final: From<OutOfMemory>;

    /// The allocation that failed, if that is what stopped the step.
    fn into_no_room(self) -> Result<NoRoom, Self::Final>;
}

impl StepError for NoRoom {
    type Final = OutOfMemory;

    fn into_no_room(self) -> Result<NoRoom, OutOfMemory> {
        Ok(self)
    }
}

/// What has been tried so far for one step.
#[derive(Default)]
struct Recovery {
    before: Allocation,
    collected: bool,
    collected_fully: bool,
    /// The limit under which the last collection ran. A collector may size its spaces only then.
    limit: Words,
}

impl<C: Collector + ?Sized> Heap<C> {
    /// Runs a step until it has room, collecting harder after each failure.
    ///
    /// The step must allocate all that it needs before it has any effect, and leave what it makes in
    /// `roots`, because a collection may follow at once. With [`Scope::Native`] every attempt runs in
    /// that scope; with [`Scope::Retry`] only those after the first do.
    pub fn attempt<R: RootSet, T, E: StepError>(
        &mut self,
        roots: &mut R,
        scope: Scope,
        mut step: impl FnMut(&mut R, &mut Heap<C>) -> Result<T, E>,
    ) -> Result<T, E::Final> {
        let mut recovery = Recovery { before: self.allocation, ..Recovery::default() };
        loop {
            let is_scoped = scope == Scope::Native || recovery.collected;
            if is_scoped {
                self.memory.occasion.in_scope = true;
                self.collector.enter_scope(&mut self.memory, scope);
            }
            let result = step(roots, self);
            let has_deferred = is_scoped && self.leave_scope();
            match result {
                Ok(done) => {
                    if has_deferred {
                        self.collect_deferred(roots, recovery.before)?;
                    }
                    return Ok(done);
                }
                Err(error) => {
                    let abandoned = self.abandon(recovery.before);
                    self.make_room(roots, &mut recovery, abandoned, error.into_no_room()?, scope)?;
                }
            }
        }
    }

    /// Takes an attempt's objects out of the totals, and returns their size.
    fn abandon(&mut self, before: Allocation) -> Words {
        let abandoned = self.allocation.size - before.size;
        self.log.abandoned += abandoned;
        self.allocation = before;
        abandoned
    }

    /// Collects, harder each time. `Ok` means try again.
    fn make_room(
        &mut self,
        roots: &mut dyn RootSet,
        recovery: &mut Recovery,
        abandoned: Words,
        NoRoom(refused): NoRoom,
        scope: Scope,
    ) -> Result<(), OutOfMemory> {
        let requested = abandoned + refused;
        let give_up = |reason| Err(OutOfMemory { requested: requested.bytes(), reason });

        let mut headroom = requested * HEADROOM_PER_REQUEST;
        let is_native = scope == Scope::Native;
        if recovery.collected_fully {
            if !self.memory.can_grow() && self.memory.withheld() > Words(0) {
                self.memory.withhold(Words(0));
                self.progress.native_retries += u64::from(is_native);
                return Ok(());
            }
            if !self.memory.can_grow() && self.memory.limit() == recovery.limit {
                return give_up(OutOfMemoryReason::NoRoom);
            }
            if self.memory.limit() <= recovery.limit {
                headroom = headroom.max(self.memory.limit());
            }
        }
        let cause = if is_native { Cause::NativeRetry } else { Cause::Allocation };
        let is_failing = recovery.collected || self.progress.futile >= FUTILE_BEFORE_FULL;
        let goal = if is_failing { Goal::Full } else { Goal::Step };
        recovery.limit = self.memory.limit();
        let collection = self.pause(roots, goal, cause, Some(refused), headroom)?;
        if recovery.collected_fully && collection.kind != CollectionKind::Full {
            self.memory.resize(headroom);
        }
        recovery.collected = true;
        recovery.collected_fully = goal == Goal::Full || collection.kind == CollectionKind::Full;
        if self.is_thrashing(collection) {
            return give_up(OutOfMemoryReason::Thrashing);
        }
        self.progress.native_retries += u64::from(is_native);
        Ok(())
    }

    /// Collects because the program asked.
    pub fn force_collection(
        &mut self,
        roots: &mut dyn RootSet,
        goal: Goal,
    ) -> Result<(), OutOfMemory> {
        self.pause(roots, goal, Cause::Forced, None, Words(0)).map(drop)
    }

    /// Ends a scope, and says whether it put off a collection.
    fn leave_scope(&mut self) -> bool {
        self.memory.occasion.in_scope = false;
        self.memory.allow_overshoot(Words(0));
        self.collector.leave_scope(&mut self.memory) || self.is_over_limit()
    }

    /// Does the collection that a scope put off.
    fn collect_deferred(
        &mut self,
        roots: &mut dyn RootSet,
        before: Allocation,
    ) -> Result<(), OutOfMemory> {
        let goal = if self.is_over_limit() { Goal::Full } else { Goal::Step };
        let collection = self.pause(roots, goal, Cause::AfterNative, None, Words(0))?;
        let reason = if self.is_over_limit() {
            OutOfMemoryReason::Overshoot
        } else if self.is_thrashing(collection) {
            OutOfMemoryReason::Thrashing
        } else {
            return Ok(());
        };
        Err(OutOfMemory { requested: (self.allocation.size - before.size).bytes(), reason })
    }

    fn is_over_limit(&self) -> bool {
        self.memory.footprint() > self.memory.limit()
    }

    fn is_thrashing(&mut self, collection: Collection) -> bool {
        if !collection.kind.covers_heap() || self.memory.cause() == Cause::Induced {
            return false;
        }
        let allocated = self.allocation.size - self.progress.allocated_at_last_full;
        let futile = !self.memory.can_grow() && allocated * FUTILE_RATIO < collection.occupied;
        self.progress.allocated_at_last_full = self.allocation.size;
        self.progress.futile = if futile { self.progress.futile + 1 } else { 0 };
        self.progress.futile >= MAX_FUTILE
    }
}

//! What the heap is doing for the program, so that no collector need keep a copy of it.

use super::Memory;
use crate::{Bytes, Words};

/// Why no collection can happen for a while.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Native code is running, with references that are not roots.
    Native,
    /// An instruction is starting again after a collection, and must now get all that it needs.
    Retry,
}

/// Why the program was stopped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cause {
    /// An instruction could not allocate.
    Allocation,
    /// A native could not allocate, and was abandoned.
    NativeRetry,
    /// A native returned, and left work that had been put off.
    AfterNative,
    /// The program asked.
    #[default]
    Forced,
    /// A check or a measurement asked.
    Induced,
}

impl Cause {
    /// Whether someone asked for the pause, and the collector did not.
    pub const fn was_asked(self) -> bool {
        matches!(self, Cause::Forced | Cause::Induced)
    }

    /// The cause's name in logs and records.
    pub const fn name(self) -> &'static str {
        match self {
            Cause::Allocation => "allocation",
            Cause::NativeRetry => "native-retry",
            Cause::AfterNative => "after-native",
            Cause::Forced => "forced",
            Cause::Induced => "induced",
        }
    }
}

#[derive(Default)]
pub(crate) struct Occasion {
    pub(crate) in_scope: bool,
    pub(crate) cause: Cause,
    pub(crate) refused: Option<Words>,
    pub(crate) allocated: Words,
    /// Whether this collection has asked for a new limit.
    pub(crate) asks_for_limit: bool,
    /// Whether it has asked for room in which to finish a cycle.
    pub(crate) asks_for_room: bool,
    /// Whether the program has ever taken a slice.
    pub(crate) has_sliced: bool,
    /// At most how much of their strings the slices hide that a trace in increments has met, if there was one.
    pub(crate) hidden_by_slices: Option<Bytes>,
}

impl Memory {
    /// Whether the program is in a [`Scope`], where `allocate` should refuse only for lack of room.
    #[inline]
    pub fn in_scope(&self) -> bool {
        self.occasion.in_scope
    }

    /// Why this collection is being made.
    pub fn cause(&self) -> Cause {
        self.occasion.cause
    }

    /// The size of the allocation whose refusal brought this collection about, if one did.
    pub fn refused(&self) -> Option<Words> {
        self.occasion.refused
    }

    /// How much the program had allocated when this collection began, not counting abandoned attempts.
    pub fn allocated(&self) -> Words {
        self.occasion.allocated
    }

    /// Has slices trimmed and the heap's limit set afresh after this collection, even if it has not judged the whole heap.
    /// All that it leaves is then taken to be live. If much of that may be garbage, use [`Memory::ask_for_room`].
    pub fn ask_for_new_limit(&mut self) {
        self.occasion.asks_for_limit = true;
    }

    /// Has the limit of a heap that resizes itself raised after this collection, so that a cycle has room to finish.
    /// The step depends on the live size that the last cycle found, so garbage does not enlarge it.
    pub fn ask_for_room(&mut self) {
        self.occasion.asks_for_room = true;
    }

    /// Says that this collection is a wrapper's doing, and that the collector inside refused nothing.
    pub fn induce(&mut self) {
        self.occasion.cause = Cause::Induced;
        self.occasion.refused = None;
    }
}

//! Memory, objects and garbage collectors.
//!
//! A [`Collector`] manages objects in a [`Memory`], usually by composing [`spaces`] and tracing them
//! with a [`Grey`] stack or a [`ToSpace`]. A [`Heap`]
//! joins the two and is what a virtual machine talks to: it allocates, runs the barriers, decides
//! when to give up, resizes the heap and times the pauses. Nothing here knows of instructions.

pub mod analysis;
mod bit_field;
mod collector;
pub mod collectors;
mod crew;
mod heap;
mod memory;
mod object;
pub mod options;
pub mod parts;
mod roots;
mod sequence;
mod slices;
pub mod spaces;
pub mod suggest;
mod trace;
mod units;
mod value;
pub mod verify;
mod weak;
mod word;
mod wrapper;

pub use bit_field::BitField;
pub use collector::{
    Access, BulkStore, Collection, CollectionKind, Collector, Counters, Goal, Incoming, Plan, Store,
};
pub use crew::{THREADS_OPTION, ThreadUse};
pub use heap::{
    Allocation, Heap, NoRoom, OutOfMemory, OutOfMemoryReason, Pause, PauseListener, StepError,
};
pub use memory::{
    BLOCK, Cause, Extent, HeapSize, MapError, Memory, ObjectSet, ObjectStack, Phase, PhaseTimes,
    Reserve, Scope, ScratchMeter, SharedMemory, SideTable, Traced, Work, WorkList,
};
pub use object::{Header, Kind, MAX_OBJECT_SIZE, Payload, Site};
pub use roots::{Area, Changed, RootName, RootScan, RootSet, RootVisitor, Roots};
pub use sequence::Sequence;
pub use slices::{PolicyError, SlicePolicy, Trimming};
pub use trace::{
    CopyOrder, Grey, Marked, Marker, ORDER_OPTION, ParallelTrace, PrefetchQueue, ToSpace, Trace,
};
pub use units::{Addr, Bytes, Ref, SizeError, Words};
pub use value::{Span, Value};
pub use weak::{WeakScope, WeakSort, WeakTracer};
pub use word::Word;
pub use wrapper::Wrapper;

/// Whether a file that a panic names is one of this crate's.
pub fn has_source_file(file: &str) -> bool {
    file.starts_with(file!().trim_end_matches("lib.rs"))
}

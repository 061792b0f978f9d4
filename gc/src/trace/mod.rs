//! The tracing engine: the one place where grey objects are drained.
//!
//! A space says how to trace one object. The engine finds the rest, from a stack of grey objects
//! ([`Grey`]) or from a scan pointer that chases the copies ([`ToSpace`]), and does the prefetching and
//! the counting. It is compiled for each collector. A space that threads can mark at once says how in
//! [`ParallelTrace`].

mod cheney;
mod grey;
mod order;
mod parallel;
mod pending_bits;
mod prefetch;
mod runs;
mod stealing;
mod steps;
mod weak;

pub use cheney::ToSpace;
pub use grey::{Grey, Trace};
pub use order::{CopyOrder, ORDER_OPTION};
pub use parallel::{Marked, Marker, ParallelTrace};
pub(crate) use pending_bits::PendingBits;
pub use prefetch::PrefetchQueue;
pub(crate) use runs::{LOOK_AHEAD, NewAddresses};

//! Weak boxes, ephemerons and guardians.
//!
//! A weak object is a record whose references are *hidden*: no trace follows them. So every tracing loop
//! treats them as weak without knowing of them, and a program that makes none pays nothing. The objects are
//! chained in lists through a field of their own. Once a trace has found all that is strongly reachable, a
//! [pass](Memory::process_weak) over the lists traces the data of live ephemerons, saves what guardians
//! watch, and clears or updates the rest.
//!
//! Under a collector that has not called [`Memory::enable_weak`], the same records hold ordinary references.

mod layout;
mod lists;
mod pass;
mod waiting;

pub use layout::WeakSort;
pub(crate) use layout::{DATUM, KEY, LEFT, LINK, REPRESENTATIVE, RIGHT, SAVED, SERIAL, TOP};
pub(crate) use lists::WeakLists;
pub use pass::{WeakScope, WeakTracer};

//! What can be learnt of a heap without the collector's help.

mod births;
mod cache;
mod guarded;
mod lifetimes;
mod paths;
mod reach;
mod retention;
mod shape;
mod ties;

pub use births::Births;
pub use cache::{Caches, Geometry, GeometryError, Traffic};
pub use guarded::for_each_saved;
pub use lifetimes::{Life, Lifetimes, Pace, Tick, Witness};
pub use paths::{Path, paths_to_slices};
pub use reach::{Marks, objects_in, strong_slots};
pub use retention::{PinnedParent, Retention};
pub use shape::Shape;
pub use ties::{Tie, Ties};

//! The parts from which collectors are composed.

mod arena;
mod bump;
mod evacuation;
mod large;
mod nursery;
mod paged;
mod remembered;

pub use arena::Arena;
pub use bump::Bump;
pub use evacuation::evacuate;
pub use large::LargeSpace;
pub use nursery::Nursery;
pub use paged::{PAGE_OPTION, PageCursor, PagedSpace};
pub use remembered::RememberedSet;

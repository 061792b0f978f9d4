//! The parts from which collectors are composed.

mod arena;
mod block;
mod bump;
mod counts;
mod evacuation;
mod free_list;
mod generations;
mod large;
mod lines;
mod mature;
mod non_moving;
mod nursery;
mod paged;

pub use arena::Arena;
pub use block::BLOCK_OPTION;
pub use bump::Bump;
pub use counts::Counts;
pub use evacuation::evacuate;
pub use free_list::FreeListSpace;
pub use generations::Generations;
pub use large::LargeSpace;
pub use lines::{EVACUATE_OPTION, LineSpace};
pub(crate) use mature::young_options;
pub use mature::{Mature, YOUNG_OPTIONS};
pub use non_moving::NonMoving;
pub use nursery::Nursery;
pub use paged::{PAGE_OPTION, PageCursor, PagedSpace};

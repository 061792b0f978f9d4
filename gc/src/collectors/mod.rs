//! The built-in collectors. Each file opens with its algorithm and invariants.

mod fixed_arena;
mod generational;
mod no_gc;
mod page_linked;

pub use fixed_arena::FixedArena;
pub use generational::Generational;
pub use no_gc::NoGc;
pub use page_linked::PageLinked;

//! What can be learnt of a heap without the collector's help.

mod paths;
mod reach;
mod retention;
mod sampler;

pub use paths::{Path, paths_to_slices};
pub use reach::Marks;
pub use retention::{PinnedParent, Retention};
pub use sampler::{Observer, Sample, Sampled};

//! What can be learnt of a heap without the collector's help.

mod reach;
mod sampler;

pub use reach::Reach;
pub use sampler::{Observer, Sample, Sampled};

//! Means of counts, kept up to date as runs come in.

use gclab_record::{Bytes, Counters};

/// An operation on two counts, such as their sum.
pub(crate) type Operation<'a> = &'a dyn Fn(u64, u64) -> u64;

/// A set of counts.
pub(crate) trait Counts: Clone {
    /// Applies an operation to each count and the other's.
    fn combine(&self, other: &Self, operation: Operation<'_>) -> Self;
}

impl Counts for Bytes {
    fn combine(&self, other: &Bytes, operation: Operation<'_>) -> Bytes {
        Bytes(operation(self.0, other.0))
    }
}

/// A counter that a run does not keep counts as 0.
impl Counts for Counters {
    fn combine(&self, other: &Counters, operation: Operation<'_>) -> Counters {
        let of = |counters: &Counters, name| counters.get(name).copied().unwrap_or(0);
        let names = self.keys().chain(other.keys().filter(|&name| !self.contains_key(name)));
        names.map(|name| (name.clone(), operation(of(self, name), of(other, name)))).collect()
    }
}

/// Counts that one run lacks have no mean.
impl<T: Counts> Counts for Option<T> {
    fn combine(&self, other: &Option<T>, operation: Operation<'_>) -> Option<T> {
        Some(self.as_ref()?.combine(other.as_ref()?, operation))
    }
}

/// The sum of the counts so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct Total<T> {
    sum: Option<T>,
    terms: u64,
}

impl<T: Counts> Total<T> {
    /// Adds some counts, and gives the means so far, to the nearest whole number.
    pub(crate) fn add(&mut self, counts: &T) -> T {
        let sum = self.sum.as_ref().map(|sum| sum.combine(counts, &u64::saturating_add));
        let sum = self.sum.insert(sum.unwrap_or_else(|| counts.clone()));
        self.terms += 1;
        let terms = self.terms;
        sum.combine(sum, &|total, _| total.saturating_add(terms / 2) / terms)
    }
}

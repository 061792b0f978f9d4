//! Choosing a heap in which something happens.

use gclab_gc::{Bytes, HeapSize, Words};
use gclab_record::Outcome;

use super::take::{Rehearsal, rehearse};
use crate::analysis::lifetimes::Unfinished;
use crate::progress::Progress;
use crate::run::{Job, Settings};

/// The first heap to try is this many times the peak live size: the least in which a semispace has room.
const FIRST_FACTOR: f64 = 2.25;
/// A block for each semispace.
const LEAST: Bytes = Bytes::kib(1);
/// In a smaller heap, gaps say more of the least size of a block than of an algorithm.
const LEAST_FRAGMENTED: Bytes = Bytes::mib(1);

/// How all panes fare in one heap.
pub(super) struct Trial {
    pub(super) heap: HeapSize,
    pub(super) rehearsals: Vec<Rehearsal>,
}

impl Trial {
    pub(super) fn of(
        job: &Job,
        panes: &[Settings],
        heap: HeapSize,
        progress: Progress<'_>,
    ) -> Result<Trial, Unfinished> {
        let run =
            |pane: &Settings| rehearse(job, &Settings { heap, ..pane.clone() }, None, progress);
        Ok(Trial { heap, rehearsals: panes.iter().map(run).collect::<Result<_, _>>()? })
    }

    /// The runs that decide the heap. One that never reclaims does not, unless all are so.
    fn deciding<'a>(
        &'a self,
        panes: &'a [Settings],
    ) -> impl Iterator<Item = (&'a Settings, &'a Rehearsal)> {
        let reclaims = |pane: &Settings| pane.spec.collector.reclaims;
        let any_reclaims = panes.iter().any(reclaims);
        panes.iter().zip(&self.rehearsals).filter(move |(pane, _)| reclaims(pane) == any_reclaims)
    }

    fn fits(&self, panes: &[Settings]) -> bool {
        self.deciding(panes).all(|(_, run)| run.outcome != Outcome::OutOfMemory)
    }

    /// Whether some pane finishes, and those that run out do so with most of their heap in gaps.
    fn shows_fragmentation(&self, panes: &[Settings]) -> bool {
        let budget = self.heap.budget();
        let is_telling = |(_, run): (&Settings, &Rehearsal)| {
            run.outcome == Outcome::Ok || run.unused.bytes() * 2 > budget
        };
        budget >= LEAST_FRAGMENTED
            && self.deciding(panes).any(|(_, run)| run.outcome == Outcome::Ok)
            && self.deciding(panes).all(is_telling)
    }

    /// How many collectors have a collection to show.
    fn busy(&self, panes: &[Settings]) -> usize {
        self.deciding(panes).filter(|(pane, run)| run.has_collected(pane.slices)).count()
    }

    /// Adds a full collection to each run that has none to show. A program may be too small to fill even
    /// the least heap that its collector can work in.
    pub(super) fn add_collections(
        &mut self,
        job: &Job,
        panes: &[Settings],
        instructions: u64,
        progress: Progress<'_>,
    ) -> Result<(), Unfinished> {
        for (pane, run) in panes.iter().zip(&mut self.rehearsals) {
            if pane.spec.collector.reclaims
                && run.outcome == Outcome::Ok
                && !run.has_collected(pane.slices)
            {
                let settings = Settings { heap: self.heap, ..pane.clone() };
                let again = rehearse(job, &settings, Some(instructions), progress)?;
                if again.outcome == Outcome::Ok && again.has_collected(pane.slices) {
                    *run = again;
                }
            }
        }
        Ok(())
    }
}

/// The sizes that are tried, in order: 4, 5, 6 and 7 times each power of two, so that they are easy to type.
fn round_sizes(most: Bytes) -> Vec<Bytes> {
    let sizes = (0..u64::BITS - 16).flat_map(|power| (4..8).map(move |step| Bytes(step << power)));
    let is_wanted = |size: &Bytes| (LEAST..most).contains(size) && size.0.is_multiple_of(512);
    sizes.filter(is_wanted).chain([most]).collect()
}

/// Finds a fixed heap in which all panes finish. If some never collect there, it tries a heap that resizes
/// itself, and then smaller ones.
///
/// Fragmentation shows only in a heap that it exhausts. If one is met on the way, that is chosen, and comes
/// with the size in which all finish.
pub(super) fn choose(
    job: &Job,
    panes: &[Settings],
    peak_live: Words,
    progress: Progress<'_>,
) -> Result<(Trial, Option<Bytes>), Unfinished> {
    let most = panes[0].heap.budget();
    let sizes = round_sizes(most);
    let try_size = |index: usize| Trial::of(job, panes, HeapSize::Fixed(sizes[index]), progress);
    let wanted = Bytes((peak_live.bytes().0 as f64 * FIRST_FACTOR) as u64);
    let last = sizes.len() - 1;
    let mut index = sizes.partition_point(|&size| size < wanted).min(last);
    let mut best = try_size(index)?;
    let mut fragmented = None;
    while !best.fits(panes) && index < last {
        index = last.min(index + 2);
        let failed = std::mem::replace(&mut best, try_size(index)?);
        if failed.shows_fragmentation(panes) {
            fragmented = Some(failed);
        }
    }
    if let Some(trial) = fragmented.filter(|_| best.fits(panes)) {
        return Ok((trial, Some(sizes[index])));
    }

    let all = panes.iter().filter(|pane| pane.spec.collector.reclaims).count();
    // A collector that never reclaims would take the whole budget at once.
    let resizing = (all == panes.len()).then_some(HeapSize::UpTo(most));
    let smaller = sizes[..index].iter().rev().map(|&size| HeapSize::Fixed(size));
    for heap in resizing.into_iter().chain(smaller) {
        if best.busy(panes) >= all || !best.fits(panes) {
            break;
        }
        let trial = Trial::of(job, panes, heap, progress)?;
        if !trial.fits(panes) {
            break;
        }
        if trial.busy(panes) > best.busy(panes) {
            best = trial;
        }
    }
    Ok((best, None))
}

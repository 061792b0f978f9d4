//! Varying where collections fall between the runs of a cell.
//!
//! A collection costs what is live when it comes. If a program's live size rises and falls, its collections
//! lock in step with it, and a heap that is 5% larger can trace a tenth as much or ten times. So the runs
//! of a cell sample the moments at which collections might have come. They are stratified: each run has its
//! own equal part of the range, so that a few runs cover all of it.

use gclab_gc::{Bytes, Cause};
use gclab_record::Record;
use gclab_vm::Random;

/// The least and the most by which a budget is varied either way, as shares of the stated heap.
const LEAST_SHARE: f64 = 0.05;
const MOST_SHARE: f64 = 0.2;
/// Nor is it varied by more than this share of its room, since costs soar as the room runs out.
const SHARE_OF_ROOM: f64 = 0.25;
/// The seed moves a run within this middle share of its stratum. Any wider, and neighbours could coincide.
const JITTER: f64 = 1.0 / 3.0;

/// Where in the range one repetition of every cell is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stratum {
    /// Between -1 and 1. A sweep's offsets come in opposite pairs, so the mean budget is the stated one.
    offset: f64,
    /// From 0 up to 1.
    phase: f64,
}

/// A stratum for each repetition. The first is the middle one, and has no prefill. The rest are in a seeded
/// order, so that a drift in the host's speed does not pass for an effect of the heap's size.
pub(crate) fn strata(runs: u32, seed: u64) -> Vec<Stratum> {
    let count = runs as usize;
    let mut random = Random::new(seed);
    let mut offsets = vec![0.0; count];
    for index in 0..count / 2 {
        let within = 0.5 + JITTER * (random.fraction() - 0.5);
        offsets[index] = 2.0 * (index as f64 + within) / count as f64 - 1.0;
        offsets[count - 1 - index] = -offsets[index];
    }
    offsets.rotate_left(count.saturating_sub(1) / 2);
    let stratum = |(index, offset)| Stratum { offset, phase: index as f64 / count as f64 };
    let mut strata: Vec<_> = offsets.into_iter().enumerate().map(stratum).collect();
    if let [_, later @ ..] = &mut strata[..] {
        random.shuffle(later);
    }
    strata
}

/// How far budgets may be from the `stated` heap, either way, if no collector runs in less than `least`.
///
/// A heap that is larger by the `swing` of the live size collects one whole swing later, and a semispace needs
/// twice that. So a range of the swing either way covers every moment in the program's cycle, for both.
pub(super) fn half_width(stated: Bytes, least: Bytes, swing: Bytes) -> Bytes {
    let size = stated.0 as f64;
    let room = stated.0.saturating_sub(least.0) as f64;
    let wanted = (swing.0 as f64).clamp(LEAST_SHARE * size, MOST_SHARE * size);
    Bytes(wanted.min(SHARE_OF_ROOM * room) as u64)
}

/// How much a run had allocated at its first pause, or 0 if its collector never asked for one.
pub(crate) fn first_cycle(run: &Record) -> Bytes {
    let has_collected = run.pauses.iter().any(|pause| pause.cause != Cause::Forced.name());
    Bytes(run.pauses.first().filter(|_| has_collected).map_or(0, |pause| pause.bytes_before.0))
}

impl Stratum {
    /// This run's budget.
    pub(super) fn budget(self, stated: Bytes, half_width: Bytes) -> Bytes {
        Bytes(stated.0.saturating_add_signed((half_width.0 as f64 * self.offset) as i64))
    }

    /// This run's prefill, for a heap whose size may not vary.
    pub(crate) fn prefill(self, first_cycle: Bytes) -> Bytes {
        Bytes((first_cycle.0 as f64 * self.phase) as u64)
    }
}

/// The repetition whose work is nearest to the mean, summed over some cells. Each row has one cell's work in
/// each repetition, or `None` where that cannot be explained. Of equals, it is the first.
pub(super) fn most_typical(work: &[Vec<Option<f64>>]) -> usize {
    let mut distances = vec![0.0; work.iter().map(Vec::len).min().unwrap_or(0)];
    for row in work {
        let mean = row.iter().flatten().sum::<f64>() / row.iter().flatten().count() as f64;
        for (distance, work) in distances.iter_mut().zip(row) {
            *distance += work.map_or(f64::INFINITY, |work| (work - mean).abs() / mean.max(1.0));
        }
    }
    let nearest = |&left: &usize, &right: &usize| distances[left].total_cmp(&distances[right]);
    (0..distances.len()).min_by(nearest).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_run_has_a_part_of_the_range_to_itself_and_the_mean_is_the_stated_heap() {
        let [stated, width] = [Bytes(10_000_000), Bytes(1_200_000)];
        for (runs, seed) in (1..=12).flat_map(|runs| (0..20).map(move |seed| (runs, seed))) {
            let strata = strata(runs, seed);
            let runs = u64::from(runs);
            let budgets: Vec<_> = strata.iter().map(|run| run.budget(stated, width).0).collect();
            assert_eq!(budgets.iter().sum::<u64>(), stated.0 * runs);
            assert_eq!(budgets[0] == stated.0, runs % 2 == 1);
            assert_eq!(strata[0].prefill(stated), Bytes(0));

            let parts = budgets.iter().map(|budget| (budget - 8_800_000) * runs / 2_400_000);
            let phases = strata.iter().map(|run| (run.prefill(stated).0 + 1) * runs / stated.0);
            for mut found in [parts.collect::<Vec<_>>(), phases.collect()] {
                found.sort();
                assert_eq!(found, (0..runs).collect::<Vec<_>>());
            }
        }
        assert_eq!(strata(5, 7), strata(5, 7));
        assert_ne!(strata(5, 7), strata(5, 8));
    }

    #[test]
    fn the_range_follows_the_swing_and_narrows_as_the_room_does() {
        let width = |stated, swing| half_width(Bytes(stated), Bytes(1000), Bytes(swing)).0;
        assert_eq!([0, 700, 5000].map(|swing| width(6000, swing)), [300, 700, 1200]);
        assert_eq!([1200, 1000, 900].map(|stated| width(stated, 1000)), [50, 0, 0]);
    }

    #[test]
    fn the_run_that_is_explained_is_typical_of_every_collector() {
        let rows = |rows: &[[f64; 3]]| -> Vec<Vec<_>> {
            let known = |work: f64| (work >= 0.0).then_some(work);
            rows.iter().map(|row| row.map(known).to_vec()).collect()
        };
        assert_eq!(most_typical(&rows(&[[1.0, 50.0, 30.0], [900.0, 1000.0, 1100.0]])), 2);
        assert_eq!(most_typical(&rows(&[[1.0, 50.0, 30.0], [9.0, 9.0, -1.0]])), 1);
        assert_eq!(most_typical(&rows(&[[0.0; 3], [7.0; 3]])), 0);
    }
}

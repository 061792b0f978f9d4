//! Finding the moment at which slices pin most.
//!
//! Dropping a reference can pin a parent with no death and no allocation, so lifetimes do not show it.
//! A run stops to look: at the peak live size, all over the run, and ever more closely towards the end.
//! Each look traces the heap, so there are as many as the length of the run pays for.

use std::cmp::Reverse;

use gclab_gc::analysis::{Marks, Retention};
use gclab_gc::{Goal, Roots, SlicePolicy, Words};
use gclab_record::{Pinning, Survey};
use gclab_vm::AnyVm;

use super::lifetimes::{Unfinished, collect, launch_again, launch_quietly, report, run_until};
use crate::progress::Progress;
use crate::run::stored::stored;
use crate::run::{Job, Settings};

const LOOKS: std::ops::RangeInclusive<u64> = 10..=512;
/// The looks may cost this many times the run, and `FREE_COST` more. Costs are in instructions.
const COST_PER_RUN: u64 = 4;
const FREE_COST: u64 = 20_000_000;
/// What a look costs for each object, and how many words an instruction's time makes or scans.
const OBJECT_COST: u64 = 30;
const WORDS_PER_INSTRUCTION: u64 = 4;
/// Multiples of this fraction of 2^64 spread evenly, however few are taken, and fall in step with no loop.
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// How large a run is.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) instructions: u64,
    pub(super) allocated: Words,
    pub(super) peak_live: Words,
    pub(super) peak_at: u64,
    /// About the most objects that are live at once.
    pub(super) objects: u64,
}

impl Extent {
    /// The instruction counts at which to look, in order.
    fn looks(self) -> Vec<u64> {
        let total = self.instructions;
        let run_cost = total + self.allocated.0 as u64 / WORDS_PER_INSTRUCTION;
        let look_cost =
            self.objects * OBJECT_COST + self.peak_live.0 as u64 / WORDS_PER_INSTRUCTION;
        let affordable = (run_cost * COST_PER_RUN + FREE_COST) / look_cost.max(1);
        let count = affordable.clamp(*LOOKS.start(), *LOOKS.end());

        // The roundest powers come first, so that a few of them span every scale.
        let mut powers: Vec<_> = (0..total.max(1).ilog2() + 1).collect();
        powers.sort_by_key(|power| Reverse(power.trailing_zeros()));
        let closing = powers.iter().map(|power| total.saturating_sub(1 << power));
        let even = (1..).map(|index| {
            ((u128::from(GOLDEN_RATIO.wrapping_mul(index)) * u128::from(total)) >> u64::BITS) as u64
        });
        let mut looks = vec![self.peak_at, self.peak_at + 1];
        looks.extend(closing.take(count as usize * 2 / 3));
        looks.extend(even.take(count as usize - looks.len()));
        looks.sort_unstable();
        looks.dedup();
        looks
    }
}

pub(super) fn most_pinned(
    job: &Job,
    settings: &Settings,
    survey: &Survey,
    extent: Extent,
    progress: Progress<'_>,
) -> Result<Pinning, Unfinished> {
    let vm = launch_again(job, settings, survey, None)?;
    look_along(vm, settings, extent, matches!(settings.slices, SlicePolicy::Trim(_)), progress)
}

/// The same with the collector and the heap of `settings`, and no collection but its own. Under `trim` it
/// includes what is waiting to be trimmed.
pub(super) fn most_pinned_in_ordinary_run(
    job: &Job,
    settings: &Settings,
    extent: Extent,
    progress: Progress<'_>,
) -> Result<Pinning, Unfinished> {
    look_along(launch_quietly(job, settings, None)?, settings, extent, false, progress)
}

fn look_along(
    mut vm: Box<dyn AnyVm>,
    settings: &Settings,
    extent: Extent,
    collects_first: bool,
    progress: Progress<'_>,
) -> Result<Pinning, Unfinished> {
    let mut marks = Marks::default();
    let mut most = Pinning::default();
    for at in extent.looks() {
        run_until(&mut *vm, at, settings)?;
        if collects_first {
            collect(&mut *vm, Goal::Full, settings)?;
        }
        let (machine, heap) = vm.parts();
        report(progress, "slices", machine, heap, Some(extent.instructions));
        let retention = Retention::measure(&mut marks, heap.memory(), &mut Roots::new(machine));
        let held_bytes = stored(retention.held());
        let found = Pinning { held_bytes, visible_bytes: stored(retention.visible()), at };
        if (found.pinned(), found.held_bytes) > (most.pinned(), most.held_bytes) {
            most = found;
        }
    }
    Ok(most)
}

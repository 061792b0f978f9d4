//! A program's allocation and live size under one slice policy, whatever the collector.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use gclab_gc::analysis::{Tick, Witness};
use gclab_gc::{Goal, Words};

use super::history::spread;
use crate::analysis::lifetimes::{
    LiveCurve, STRIDE, Stretches, Unfinished, collect, launch_timekeeper, report, run_until,
};
use crate::progress::Progress;
use crate::run::{Job, Settings};

/// The ticks that stand for a stretch of the run.
#[derive(Clone, Copy)]
struct Stretch {
    low: Tick,
    high: Tick,
    last: Tick,
}

impl Stretch {
    fn merge(self, later: Stretch) -> Stretch {
        Stretch {
            low: std::cmp::min_by_key(self.low, later.low, |tick| tick.live),
            high: std::cmp::max_by_key(self.high, later.high, |tick| tick.live),
            last: later.last,
        }
    }
}

struct Sketcher {
    curve: LiveCurve,
    stretches: Stretches<Stretch>,
}

impl Witness for Sketcher {
    fn tick(&mut self, tick: Tick) {
        self.curve.add(tick);
        self.stretches.add(tick.clock, Stretch { low: tick, high: tick, last: tick });
    }
}

pub(super) struct Outline {
    /// In order.
    pub(super) ticks: Vec<Tick>,
    /// The last of each stretch, so about evenly spaced.
    even: Vec<Tick>,
    pub(super) peak_live: Words,
}

impl Outline {
    /// Runs a job for up to `instructions`. If it fails before, the outline goes as far as it did.
    pub(super) fn of(
        job: &Job,
        settings: &Settings,
        instructions: u64,
        progress: Progress<'_>,
    ) -> Result<Outline, Unfinished> {
        let settings = &settings.untimed();
        let stretches = Stretches::new(Stretch::merge);
        let sketcher = Rc::new(RefCell::new(Sketcher { curve: LiveCurve::default(), stretches }));
        let mut vm =
            launch_timekeeper(job, settings, Box::new(io::sink()), sketcher.clone(), true)?;
        let mut stop = 0;
        while stop < instructions {
            stop = instructions.min(stop + STRIDE);
            if run_until(&mut *vm, stop, settings) != Ok(true) {
                break;
            }
            let (machine, heap) = vm.parts();
            report(progress, "lifetimes", machine, heap, None);
        }
        // A failure is the panes' to report.
        collect(&mut *vm, Goal::Full, settings).ok();
        drop(vm);

        let Sketcher { curve, stretches } = &*sketcher.borrow();
        let mut ticks: Vec<_> =
            stretches.iter().flat_map(|each| [each.low, each.high, each.last]).collect();
        ticks.sort_by_key(|tick| tick.instructions);
        ticks.dedup_by_key(|tick| tick.instructions);
        let even = stretches.iter().map(|each| each.last).collect();
        Ok(Outline { ticks, even, peak_live: curve.peak().size })
    }

    pub(super) fn allocated(&self) -> Words {
        self.even.last().map_or(Words(0), |tick| tick.clock)
    }

    /// At most `most` instruction counts, about evenly spaced in allocation.
    pub(super) fn stops(&self, most: usize) -> impl Iterator<Item = u64> {
        spread(&self.even, most).into_iter().map(|tick| tick.instructions)
    }

    /// When a collection would have most to show: with most live, in the second half of the allocation. A
    /// program that allocates nothing has no such moment.
    pub(super) fn fullest_late_moment(&self) -> Option<u64> {
        let (end, earlier) = self.ticks.split_last()?;
        let late = earlier.iter().filter(|tick| tick.clock * 2 > end.clock);
        let fullest = late.max_by_key(|tick| tick.live).or(earlier.last())?;
        Some(fullest.instructions).filter(|_| end.clock > Words(0))
    }

    /// About how much had been allocated after some instructions.
    pub(super) fn clock_at(&self, instructions: u64) -> Words {
        let next = self.ticks.partition_point(|tick| tick.instructions <= instructions);
        let before = self.ticks[..next].last().copied().unwrap_or_default();
        let Some(after) = self.ticks.get(next) else { return before.clock };
        let part = (instructions - before.instructions) as f64
            / (after.instructions - before.instructions) as f64;
        before.clock + Words((after.clock.saturating_sub(before.clock).0 as f64 * part) as usize)
    }
}

//! Finding a job's peak live size and its slice retention, in untimed runs.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

use gclab_gc::analysis::{Life, Tick, Witness};
use gclab_gc::{Goal, Words};
use gclab_record::profile::Moment;
use gclab_record::{Outcome, Pinning, Record, Survey};

use super::lifetimes::{
    Ages, LiveCurve, STRIDE, Stretches, Unfinished, collect, launch_timekeeper, report, run_until,
};
use super::pinning::{Extent, most_pinned};
use crate::progress::Progress;
use crate::run::digest::OutputDigest;
use crate::run::stored::{blank_record, stored};
use crate::run::{Job, Settings};

/// What lifetimes say of a job.
pub(super) struct Surveyor {
    curve: LiveCurve,
    /// The highest tick of each stretch.
    highs: Stretches<Tick>,
    /// The most objects that were live in one epoch.
    objects: u64,
    pub(super) ages: Option<Ages>,
}

impl Surveyor {
    pub(super) fn new(ages: Option<Ages>) -> Surveyor {
        let higher =
            |first: Tick, second: Tick| if second.live > first.live { second } else { first };
        Surveyor { curve: LiveCurve::default(), highs: Stretches::new(higher), objects: 0, ages }
    }

    pub(super) fn timeline(&self) -> Vec<Moment> {
        let moment = |tick: Tick| Moment {
            allocated_bytes: stored(tick.clock.bytes()),
            live_bytes: stored(tick.live.bytes()),
        };
        self.highs.iter().map(moment).collect()
    }

    pub(super) fn instructions(&self) -> u64 {
        self.curve.instructions()
    }

    pub(super) fn mean_tick(&self) -> Words {
        self.curve.mean_tick()
    }
}

impl Witness for Surveyor {
    fn lives(&mut self, ticks: &[Tick], lives: impl Iterator<Item = Life>) {
        let mut objects = 0;
        for life in lives {
            objects += 1;
            if let Some(ages) = &mut self.ages {
                ages.add_life(ticks, &life);
            }
        }
        self.objects = self.objects.max(objects);
        if let Some(ages) = &mut self.ages {
            ages.add_ticks(ticks);
        }
    }

    fn tick(&mut self, tick: Tick) {
        self.curve.add(tick);
        self.highs.add(tick.clock, tick);
    }
}

/// Surveys a job, with the slice policy and the limits of `settings` but a collector and a heap of
/// its own. The record has a [`Survey`] if the program finished.
pub fn survey(job: &Job, settings: &Settings, progress: Progress<'_>) -> Record {
    let settings = settings.untimed();
    let digest = OutputDigest::default();
    let surveyor = Rc::new(RefCell::new(Surveyor::new(None)));
    let found = survey_with(job, &settings, digest.tap(Box::new(io::sink())), &surveyor, progress);
    let record = Record { output: digest.output(), ..blank_record(job, &settings, Outcome::Ok) };
    match found {
        Ok(survey) => Record { survey: Some(survey), ..record },
        Err((outcome, message)) => Record { outcome, message, ..record },
    }
}

/// One run finds the lifetimes. If the program takes slices, a second stops to see what they pin.
pub(super) fn survey_with(
    job: &Job,
    settings: &Settings,
    output: Box<dyn Write>,
    surveyor: &Rc<RefCell<Surveyor>>,
    progress: Progress<'_>,
) -> Result<Survey, Unfinished> {
    let mut vm = launch_timekeeper(job, settings, output, surveyor.clone(), true)?;
    let mut stop = STRIDE;
    while run_until(&mut *vm, stop, settings)? {
        let (machine, heap) = vm.parts();
        report(progress, "lifetimes", machine, heap, None);
        stop += STRIDE;
    }
    collect(&mut *vm, Goal::Full, settings)?;
    let (machine, heap) = vm.parts();
    let instructions = machine.instructions();
    let allocation = heap.allocation();
    let weak_objects_made = heap.counters().get("weak_objects_made").copied().unwrap_or(0);
    let weak_deaths_seen = machine.deaths_seen().count();
    drop(vm);

    let surveyor = surveyor.borrow();
    let peak = surveyor.curve.peak();
    let mut survey = Survey {
        peak_live_bytes: stored(peak.size.bytes()),
        peak_live_at: peak.instructions,
        live_swing_bytes: Some(stored(surveyor.curve.swing().bytes())),
        slices_taken: allocation.slices,
        pinning: Pinning::default(),
        weak_objects_made,
        weak_deaths_seen,
    };
    if allocation.slices > 0 {
        let extent = Extent {
            instructions,
            allocated: allocation.size,
            peak_live: peak.size,
            peak_at: peak.instructions,
            objects: surveyor.objects,
        };
        survey.pinning = most_pinned(job, settings, &survey, extent, progress)?;
    }
    Ok(survey)
}

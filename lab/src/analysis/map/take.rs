//! One watched run: a rehearsal, which learns where the pauses are, or the run that takes the frames.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use gclab_gc::{Collector, Goal, Roots, SlicePolicy, Words};
use gclab_record::Outcome;
use gclab_record::map::{Event, Frame};
use gclab_vm::AnyVm;

use super::camera::Camera;
use super::history::History;
use super::names::Lines;
use super::watch::{Seen, Watched};
use crate::analysis::lifetimes::{STRIDE, Unfinished, collect, launch_quietly, report, run_until};
use crate::progress::Progress;
use crate::run::{Job, Settings, explain, panics};

pub(super) struct Rehearsal {
    pub(super) history: History,
    pub(super) instructions: u64,
    /// What its spaces held at the end, beyond their objects.
    pub(super) unused: Words,
    pub(super) outcome: Outcome,
    pub(super) message: Option<String>,
    /// The instruction count at which a full collection was added to the run, if one was.
    pub(super) added: Option<u64>,
}

impl Rehearsal {
    /// Whether it has a collection to show; under `trim`, one of the kind that trims.
    pub(super) fn has_collected(&self, policy: SlicePolicy) -> bool {
        match policy {
            SlicePolicy::Trim(_) => self.history.has_covered_heap(),
            _ => self.history.pauses() > 0,
        }
    }
}

struct Take {
    vm: Box<dyn AnyVm>,
    seen: Rc<RefCell<Seen>>,
}

impl Take {
    fn start(job: &Job, settings: &Settings, seen: Seen) -> Result<Take, Unfinished> {
        let seen = Rc::new(RefCell::new(seen));
        let wrap = |collector| -> Box<dyn Collector> {
            Box::new(Watched::new(collector, settings.slices, seen.clone()))
        };
        let mut untrimmed = settings.clone();
        if matches!(settings.slices, SlicePolicy::Trim(_)) {
            untrimmed.slices = SlicePolicy::Share;
        }
        let vm =
            panics::catch(|| launch_quietly(job, &untrimmed, Some(&wrap))).map_err(|panic| {
                let (outcome, message) = explain::cut_short(settings, panic, None);
                (outcome, Some(message))
            })??;
        Ok(Take { vm, seen })
    }

    /// Runs on to an instruction count, and collects there if that is where a collection is `added`. Says
    /// whether the program is still running.
    fn run_until(
        &mut self,
        stop: u64,
        added: Option<u64>,
        settings: &Settings,
    ) -> Result<bool, Unfinished> {
        let is_running = run_until(&mut *self.vm, stop, settings)?;
        if is_running && added == Some(stop) {
            self.seen.borrow_mut().is_adding = true;
            collect(&mut *self.vm, Goal::Full, settings)?;
            self.seen.borrow_mut().is_adding = false;
        }
        Ok(is_running)
    }

    /// Takes a frame between two instructions, unless a faulty collector has made that impossible.
    fn shoot(&mut self, event: Event) {
        let (machine, heap) = self.vm.parts();
        let seen = &mut *self.seen.borrow_mut();
        seen.reading.allocated = heap.allocation().size;
        // A read barrier may have moved objects since the last allocation.
        let log = heap.list_traced();
        seen.follow(heap.collector(), heap.memory(), log);
        let look = || seen.shoot(heap.collector(), heap.memory(), &mut Roots::new(machine));
        if let Ok(Some(mut negative)) = panics::catch(look) {
            negative.frame.event = event;
            seen.negatives.push(negative);
        }
    }
}

/// Runs a job to its end, with a full collection `added` after some instructions if that is given.
pub(super) fn rehearse(
    job: &Job,
    settings: &Settings,
    added: Option<u64>,
    progress: Progress<'_>,
) -> Result<Rehearsal, Unfinished> {
    let mut take = Take::start(job, settings, Seen::new(None, BTreeMap::new()))?;
    let what = format!("trying {}", settings.spec);
    let mut stop = added.unwrap_or(STRIDE);
    let (outcome, message) = loop {
        match take.run_until(stop, added, settings) {
            Ok(true) => stop += STRIDE,
            Ok(false) => break (Outcome::Ok, None),
            Err(ending) => break ending,
        }
        let (machine, heap) = take.vm.parts();
        report(progress, &what, machine, heap, None);
    };
    let (machine, heap) = take.vm.parts();
    let seen = &mut *take.seen.borrow_mut();
    seen.measure(heap.memory());
    let history = std::mem::replace(&mut seen.history, History::new());
    let held = Words(heap.memory().acquired().map(|run| run.size.0).sum());
    let unused = held.saturating_sub(seen.reading.occupied);
    Ok(Rehearsal { history, instructions: machine.instructions(), unused, outcome, message, added })
}

/// When to take the frames of one run.
pub(super) struct Script<'a> {
    /// The instruction counts at which every pane has a frame.
    pub(super) stops: &'a BTreeSet<u64>,
    /// As in [`Seen::wanted`].
    pub(super) pauses: BTreeMap<u64, u64>,
    /// As in [`Rehearsal::added`].
    pub(super) added: Option<u64>,
    pub(super) instructions: u64,
}

/// The frames, and the names of the spaces in them.
pub(super) fn film(
    job: &Job,
    settings: &Settings,
    camera: Camera,
    script: Script<'_>,
    lines: &mut Lines,
    progress: Progress<'_>,
) -> Result<(Vec<Frame>, Vec<String>), Unfinished> {
    let own_stops: BTreeSet<_> = script.pauses.values().copied().collect();
    let mut take = Take::start(job, settings, Seen::new(Some(camera), script.pauses))?;
    take.vm.parts().1.list_traced();
    let what = format!("drawing {}", settings.spec);
    let mut frames = Vec::new();
    let stops = script.stops.range(..script.instructions).copied();
    for stop in stops.chain([u64::MAX]) {
        let is_running = take.run_until(stop, script.added, settings).unwrap_or(false);
        if !is_running {
            take.shoot(Event::End);
        } else if !own_stops.contains(&stop) {
            take.shoot(Event::Running);
        }
        let (machine, heap) = take.vm.parts();
        report(progress, &what, machine, heap, Some(script.instructions));
        let negatives = std::mem::take(&mut take.seen.borrow_mut().negatives);
        frames.extend(negatives.into_iter().map(|negative| lines.develop(machine, negative)));
        if !is_running {
            break;
        }
    }
    let seen = take.seen.borrow();
    let spaces = seen.camera.iter().flat_map(|camera| &camera.spaces);
    Ok((frames, spaces.map(|&name| name.to_owned()).collect()))
}

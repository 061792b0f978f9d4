//! Pictures of a job's heap under several collectors or slice policies.
//!
//! A run repeats exactly. So each pane is first rehearsed, which finds its pauses and its addresses, and
//! then run again to take a bounded number of frames. Panes run one after another, and stop at the same
//! instructions.

mod camera;
mod grid;
mod heap;
mod history;
mod names;
mod occupants;
mod outline;
mod replay;
mod take;
mod watch;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use gclab_gc::{HeapSize, SlicePolicy, Words};
use gclab_record::map::{Beat, HeapMap, Level, Pane};
use gclab_record::{Outcome, PolicyName};

use super::lifetimes::Unfinished;
use crate::progress::Progress;
use crate::run::stored::stored;
use crate::run::{Job, Settings, available_memory};
use camera::Camera;
use grid::Grid;
use heap::Trial;
use history::Stop;
use names::Lines;
use occupants::Occupants;
use outline::Outline;
use take::{Rehearsal, Script};

/// More heaps than this would leave each too few frames.
pub const MOST_PANES: usize = 32;

/// How many cells a pane has at most, and how many when there are more than `FEW_PANES`.
const CELLS: usize = 2048;
const SMALL_CELLS: usize = 1024;
const FEW_PANES: usize = 4;
/// The frames of all panes have about this many cells, which bounds their memory.
const CELLS_IN_ALL: usize = 1_600_000;
/// A pane has about this many frames.
const FRAMES: std::ops::RangeInclusive<usize> = 20..=400;
/// A frame looks at every object, so a pane's frames cover no more than this much, and this many times
/// what the program allocates.
const FREE_LOOKING: Words = Words(1 << 28);
const LOOKS_PER_ALLOCATION: usize = 4;
/// At least one frame in this many is taken between pauses, and never more than `MOST_BETWEEN`.
const BETWEEN_SHARE: usize = 3;
const MOST_BETWEEN: usize = 200;

/// Draws a job under each of some settings, which differ only in their collectors and policies. Unless
/// a `heap` is given, one is chosen, within their budget.
pub fn map(
    job: &Job,
    panes: &[Settings],
    heap: Option<HeapSize>,
    progress: Progress<'_>,
) -> Result<HeapMap, Unfinished> {
    let given = heap.map(|heap| Trial::of(job, panes, heap, progress)).transpose()?;
    let length = given.iter().flat_map(|trial| &trial.rehearsals).map(|run| run.instructions).max();
    let mut outlines = BTreeMap::new();
    for pane in panes {
        if let Entry::Vacant(entry) = outlines.entry(pane.slices.to_string()) {
            entry.insert(Outline::of(job, pane, length.unwrap_or(u64::MAX), progress)?);
        }
    }
    let peak_live = outlines.values().map(|outline| outline.peak_live).max().unwrap_or_default();
    let first = &outlines[&panes[0].slices.to_string()];
    let (Trial { heap, rehearsals }, ample_heap) = match given {
        Some(trial) => (trial, None),
        None => {
            let (mut trial, ample_heap) = heap::choose(job, panes, peak_live, progress)?;
            if let Some(moment) = first.fullest_late_moment() {
                trial.add_collections(job, panes, moment, progress)?;
            }
            (trial, ample_heap)
        }
    };

    let span = rehearsals.iter().map(|run| run.history.span).max().unwrap_or_default();
    check_ram(span, most_occupied(&rehearsals))?;
    let grid = Grid::covering(span, if panes.len() > FEW_PANES { SMALL_CELLS } else { CELLS });
    let (stops, pauses) = choose_moments(&rehearsals, first, grid);

    let mut lines = Lines::default();
    let mut drawn = Vec::new();
    for ((pane, run), pauses) in panes.iter().zip(rehearsals).zip(pauses) {
        let settings = &Settings { heap, ..pane.clone() };
        let pauses = pauses.iter().map(|stop| (stop.number, stop.instructions)).collect();
        let script =
            Script { stops: &stops, pauses, added: run.added, instructions: run.instructions };
        let (frames, spaces) =
            take::film(job, settings, Camera::new(grid), script, &mut lines, progress)?;
        let clock = Clock { first, own: &outlines[&pane.slices.to_string()] };
        let mut pane = Pane { frames, spaces, ..clock.pane(settings, run) };
        for frame in &mut pane.frames {
            frame.clock = clock.at(frame.instructions, gclab_gc::Bytes(frame.allocated.0).words());
        }
        drawn.push(pane);
    }
    names::number_objects(&mut drawn);
    Ok(HeapMap {
        label: job.label(),
        is_snapshot: job.program.is_snapshot,
        heap: matches!(heap, HeapSize::Fixed(_)).then(|| stored(heap.budget())),
        ample_heap: ample_heap.map(gclab_gc::Bytes::exact),
        cell_bytes: gclab_record::Bytes(grid.cell_bytes as u64),
        cells: grid.cells,
        lines: lines.list,
        panes: drawn,
    })
}

fn most_occupied(rehearsals: &[Rehearsal]) -> Words {
    rehearsals.iter().map(|run| run.history.most_occupied).max().unwrap_or_default()
}

/// Refuses a heap that fits in the RAM only without what follows its objects.
fn check_ram(span: Words, occupied: Words) -> Result<(), Unfinished> {
    let needed = (span + Occupants::size_for(occupied)).bytes();
    let Some(available) = available_memory().filter(|&available| available < needed) else {
        return Ok(());
    };
    let message =
        format!("drawing this heap takes over {needed} of RAM, and {available} is available");
    Err((Outcome::HeapRefused, Some(message)))
}

/// The instruction counts at which all panes stop, and the pauses of each that are among them.
fn choose_moments(
    rehearsals: &[Rehearsal],
    outline: &Outline,
    grid: Grid,
) -> (BTreeSet<u64>, Vec<Vec<Stop>>) {
    let count = rehearsals.len();
    let occupied = most_occupied(rehearsals);
    let looking = FREE_LOOKING + outline.allocated() * LOOKS_PER_ALLOCATION;
    let frames = (looking.0 / occupied.0.max(1))
        .min(CELLS_IN_ALL / grid.cells / count)
        .clamp(*FRAMES.start(), *FRAMES.end());

    // A pause takes two frames of its own pane, and one of each other.
    let each = ((frames - frames / BETWEEN_SHARE) / (count + 1)).max(2);
    let pauses: Vec<_> = rehearsals.iter().map(|run| run.history.pick(each)).collect();
    let mut stops: BTreeSet<_> = pauses.iter().flatten().map(|stop| stop.instructions).collect();
    let spent = stops.len() + pauses.iter().map(Vec::len).max().unwrap_or(0);
    let between = frames.saturating_sub(spent).max(frames / BETWEEN_SHARE).min(MOST_BETWEEN);
    stops.extend(outline.stops(between));
    stops.extend(rehearsals.iter().map(|run| run.instructions));
    stops.insert(0);
    (stops, pauses)
}

/// Puts one pane's run on the clock of the first, from which it differs if its policy copies slices.
struct Clock<'a> {
    first: &'a Outline,
    own: &'a Outline,
}

impl Clock<'_> {
    fn at(&self, instructions: u64, allocated: Words) -> gclab_record::Bytes {
        let is_same = self.own.allocated() == self.first.allocated();
        stored(if is_same { allocated } else { self.first.clock_at(instructions) }.bytes())
    }

    /// A pane with no frames yet.
    fn pane(&self, settings: &Settings, run: Rehearsal) -> Pane {
        let beat = |stop: Stop| Beat {
            clock: self.at(stop.instructions, stop.allocated),
            before: stored(stop.before.bytes()),
            after: stored(stop.after.bytes()),
            covers_heap: stop.covers_heap,
        };
        let trims = matches!(settings.slices, SlicePolicy::Trim(_));
        let ticks = self.own.ticks.iter();
        let live_curve =
            ticks.filter(|tick| !trims && tick.instructions < run.instructions).map(|tick| Level {
                clock: self.at(tick.instructions, tick.clock),
                size: stored(tick.live.bytes()),
            });
        Pane {
            gc: settings.spec.to_string(),
            slices: PolicyName(settings.slices.to_string()),
            pauses: run.history.pauses(),
            has_added_pause: run.added.is_some(),
            spaces: Vec::new(),
            live_curve: live_curve.collect(),
            beats: run.history.beats.iter().map(beat).collect(),
            frames: Vec::new(),
            outcome: run.outcome,
            message: run.message,
        }
    }
}

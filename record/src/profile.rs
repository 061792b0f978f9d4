//! What `profile` finds out about a program.

use std::ops::AddAssign;

use serde::Serialize;

use crate::explanation::Survival;
use crate::run::{JobRecord, Survey};
use crate::units::Bytes;

/// Some objects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    /// How many.
    pub objects: u64,
    /// Their size, headers included.
    pub bytes: Bytes,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.objects += other.objects;
        self.bytes = self.bytes + other.bytes;
    }
}

/// Where a line is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Position {
    /// The source's name.
    pub file: String,
    /// Counting from 1. Line 0 stands for the constants, which are made before the program starts.
    pub line: usize,
}

/// The objects that one source line made.
#[derive(Clone, Debug, Serialize)]
pub struct Line {
    /// The file, line and function.
    pub place: String,
    /// The first two of those.
    #[serde(flatten)]
    pub position: Position,
    /// The line's text.
    pub text: String,
    /// The objects.
    #[serde(flatten)]
    pub tally: Tally,
}

/// The pinned parents that one source line made.
#[derive(Clone, Debug, Serialize)]
pub struct PinnedLine {
    /// The file, line and function.
    pub place: String,
    /// The first two of those.
    #[serde(flatten)]
    pub position: Position,
    /// The line's text.
    pub text: String,
    /// Whether they are arrays, which no slice policy helps.
    pub arrays: bool,
    /// How many parents.
    pub parents: u64,
    /// What they hold.
    pub held_bytes: Bytes,
    /// What their slices cover.
    pub visible_bytes: Bytes,
    /// From a root to a slice of the parent that pins most.
    pub path: Option<String>,
}

impl PinnedLine {
    /// What is held but not visible.
    pub fn pinned(&self) -> Bytes {
        self.held_bytes - self.visible_bytes
    }
}

/// The objects whose size is over half of `most_bytes`, and no more than it.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct SizeClass {
    /// A power of two.
    pub most_bytes: Bytes,
    /// The objects.
    #[serde(flatten)]
    pub tally: Tally,
}

/// The live size at one moment.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Moment {
    /// How much had been allocated.
    pub allocated_bytes: Bytes,
    /// How much was live.
    pub live_bytes: Bytes,
}

/// How far the live objects let threads share a trace.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Shape {
    /// How many there are.
    pub objects: u64,
    /// The objects on the shortest path from a root to the farthest one.
    pub depth: u64,
    /// What that allows, from the fewest threads to the most.
    pub speed_ups: Vec<SpeedUp>,
}

impl Shape {
    /// The shape of a heap that so many threads trace in `steps(threads)` steps, level by level.
    pub fn new(depth: u64, steps: impl Fn(u64) -> u64) -> Shape {
        const THREADS: [u64; 6] = [2, 4, 8, 16, 32, 64];
        let objects = steps(1);
        let speed_up = |threads| SpeedUp {
            threads,
            level_by_level: objects as f64 / steps(threads) as f64,
            at_most: objects as f64 / depth.max(objects.div_ceil(threads)) as f64,
        };
        let speed_ups = if objects == 0 { Vec::new() } else { THREADS.map(speed_up).to_vec() };
        Shape { objects, depth, speed_ups }
    }
}

/// How many times as fast as one thread several could trace a heap, an object a step.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct SpeedUp {
    /// How many threads.
    pub threads: u64,
    /// If they finish each level before the next, and sharing costs nothing.
    pub level_by_level: f64,
    /// In any order: there are no fewer steps than the depth, or than the objects over the threads.
    pub at_most: f64,
}

/// What a program does with memory, under any collector.
#[derive(Clone, Debug, Serialize)]
pub struct Profile {
    /// The version of this layout.
    pub format: u32,
    /// What ran.
    pub job: JobRecord,
    /// How many instructions it ran.
    pub instructions: u64,
    /// All that it allocated.
    pub allocated: Tally,
    /// The same by line, largest first.
    pub lines: Vec<Line>,
    /// The same by size.
    pub sizes: Vec<SizeClass>,
    /// The peak live size, and the most that slices pinned.
    pub survey: Survey,
    /// What was live at the peak, by line.
    pub live_at_peak: Vec<Line>,
    /// The shape of the heap at the peak.
    pub shape: Shape,
    /// The live size over time.
    pub timeline: Vec<Moment>,
    /// The mean allocation between two moments at which the live size is known.
    pub mean_tick_bytes: Bytes,
    /// Survival by age.
    pub survival: Vec<Survival>,
    /// Stores to fields and elements, after initialisation.
    pub stores: u64,
    /// Those that stored a reference.
    pub reference_stores: u64,
    /// The lines whose parents were pinned, when most was. Empty if that was too little to matter.
    pub pinned: Vec<PinnedLine>,
    /// Bytes allocated by each call stack, in the collapsed format.
    #[serde(skip)]
    pub collapsed_stacks: String,
    /// How many instructions had run when the heap of `live_at_peak` was seen.
    #[serde(skip)]
    pub peak_at: u64,
}

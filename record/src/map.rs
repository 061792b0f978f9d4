//! Pictures of heaps over a run. Sizes and addresses count bytes.

use std::ops::Range;

use serde::Serialize;

use crate::{Bytes, Outcome, PolicyName};

/// How many source lines a cell names.
pub const LINES_PER_CELL: usize = 3;

/// One program in several heaps.
#[derive(Clone, Debug, Serialize)]
pub struct HeapMap {
    /// The program and its parameters.
    pub label: String,
    /// Whether the program is a V8 heap snapshot.
    #[serde(skip)]
    pub is_snapshot: bool,
    /// The budget of each heap, unless they resize themselves.
    pub heap: Option<Bytes>,
    /// If that was chosen though some pane fails in it, a size in which none does, as `--heap` takes it.
    pub ample_heap: Option<String>,
    /// How many addresses a cell covers.
    pub cell_bytes: Bytes,
    /// How many cells each frame has.
    pub cells: usize,
    /// The source lines that cells and objects refer to.
    pub lines: Vec<SourceLine>,
    /// The heaps.
    pub panes: Vec<Pane>,
}

/// A line that allocates.
#[derive(Clone, Debug, Serialize)]
pub struct SourceLine {
    /// The file, the line and the function.
    pub place: String,
    /// The line's text.
    pub text: String,
}

/// The run under one collector and one slice policy.
#[derive(Clone, Debug, Serialize)]
pub struct Pane {
    /// The collector and its options.
    pub gc: String,
    /// The policy.
    pub slices: PolicyName,
    /// How the run ended.
    pub outcome: Outcome,
    /// What went wrong, if anything did.
    #[serde(skip)]
    pub message: Option<String>,
    /// How many times it paused.
    pub pauses: u64,
    /// Whether one of those is a full collection that the map added, because the run had none to show.
    #[serde(skip)]
    pub has_added_pause: bool,
    /// The names of the spaces that cells refer to.
    pub spaces: Vec<String>,
    /// The reachable size between frames. It is empty if that depends on when the collector runs.
    pub live_curve: Vec<Level>,
    /// All pauses, with those that are close together as one.
    pub beats: Vec<Beat>,
    /// The frames, in order. While it runs, a pane has one at each instruction at which any other has.
    #[serde(skip)]
    pub frames: Vec<Frame>,
}

/// A point of a curve.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Level {
    /// When, on the clock that the panes share: allocation under the first pane's policy.
    pub clock: Bytes,
    /// How much.
    pub size: Bytes,
}

/// Some pauses in a row.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Beat {
    /// When the first was, on the shared clock.
    pub clock: Bytes,
    /// The most that objects took before any.
    pub before: Bytes,
    /// The least that they took after any.
    pub after: Bytes,
    /// Whether any finished judging the whole heap.
    pub covers_heap: bool,
}

/// A heap at one moment.
#[derive(Clone, Debug)]
pub struct Frame {
    /// How many instructions had run.
    pub instructions: u64,
    /// When, on the shared clock.
    pub clock: Bytes,
    /// How much this run had allocated.
    pub allocated: Bytes,
    /// How much its collector had moved.
    pub copied: Bytes,
    /// How many pauses had ended.
    pub pauses: u64,
    /// What was happening.
    pub event: Event,
    /// The sums over all cells.
    pub totals: Totals,
    /// The cells.
    pub cells: Cells,
    /// The objects themselves, if they are few.
    pub graph: Option<Graph>,
}

/// Why a frame was taken.
#[derive(Clone, Debug)]
pub enum Event {
    /// The program was between two instructions.
    Running,
    /// A pause was about to begin.
    Before(Collected),
    /// It had just ended.
    After(Collected),
    /// The run was over.
    End,
}

/// What a pause did.
#[derive(Clone, Debug)]
pub struct Collected {
    /// Its kind, as [`Pause`](crate::Pause) names it.
    pub kind: &'static str,
    /// Its cause, likewise.
    pub cause: &'static str,
    /// Whether the map added it, so that an ordinary run does not have it.
    pub is_added: bool,
    /// The size of all objects before.
    pub before: Bytes,
    /// Their size afterwards.
    pub after: Bytes,
    /// What it moved.
    pub copied: Bytes,
    /// What it found live and left in place.
    pub marked: Bytes,
    /// How many strings it trimmed.
    pub trimmed: usize,
}

/// What a heap's budget is spent on.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Totals {
    /// Reachable, and not pinned.
    pub live: Bytes,
    /// Kept by slices that do not show it.
    pub pinned: Bytes,
    /// Unreachable, and not yet reclaimed by the collector's account.
    pub dead: Bytes,
    /// In a space's blocks, but in no object.
    pub unused: Bytes,
    /// Copy reserves and side tables.
    pub reserve: Bytes,
    /// What spaces could still acquire.
    pub free: Bytes,
    /// The part of `dead` that no cell shows, because the collector moved it without saying so.
    pub unplaced: Bytes,
}

/// An entry for each cell in each field. The first six are as in [`Totals`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct Cells {
    /// Live bytes.
    pub live: Vec<u32>,
    /// Pinned bytes.
    pub pinned: Vec<u32>,
    /// Dead bytes.
    pub dead: Vec<u32>,
    /// Unused bytes.
    pub unused: Vec<u32>,
    /// Reserved bytes. A reserve has no addresses, so it is put in the longest runs that no space holds.
    pub reserve: Vec<u32>,
    /// Free bytes.
    pub free: Vec<u32>,
    /// The space of its last object, counting from 1 in [`Pane::spaces`]; 0 if it has no object.
    pub space: Vec<u8>,
    /// How many bits its objects' mean age takes, in bytes allocated since; 0 if none is known.
    pub age: Vec<u8>,
    /// For each rank, the line in [`HeapMap::lines`] that made so much of it.
    pub lines: [Vec<u16>; LINES_PER_CELL],
    /// How much that line made; 0 if the cell has no line of that rank.
    pub line_bytes: [Vec<u32>; LINES_PER_CELL],
}

/// The objects of a small heap.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Graph {
    /// The live and the dead, lowest first.
    pub objects: Vec<Object>,
    /// The references from outside the heap.
    pub roots: Vec<Root>,
    /// How many more of those there are.
    pub more_roots: usize,
    /// The addresses that are pinned.
    pub pinned: Vec<Range<usize>>,
    /// Just before a pause, what that will do to the objects, in order.
    pub trace: Vec<Step>,
}

/// One object.
#[derive(Clone, Debug, Serialize)]
pub struct Object {
    /// Its addresses.
    pub at: Range<usize>,
    /// Its record type, or else its kind.
    pub kind: String,
    /// A number that stays with it when it moves, in order of birth; 0 if its birth is unknown.
    pub number: u64,
    /// How much has been allocated since its birth, if that is known.
    pub age: Option<Bytes>,
    /// Where in [`HeapMap::lines`] it was made.
    pub line: u16,
    /// Its space, as in [`Cells::space`].
    pub space: u8,
    /// Whether it is reachable.
    pub is_live: bool,
    /// Its strong references, if it is. A dead object's may be out of date.
    pub fields: Vec<Field>,
}

/// A reference.
#[derive(Clone, Debug, Serialize)]
pub struct Pointer {
    /// The object's address.
    pub target: usize,
    /// For a slice, which bytes of that object it shows, counting from the object's start.
    pub slice: Option<Range<usize>>,
}

/// A reference in an object.
#[derive(Clone, Debug, Serialize)]
pub struct Field {
    /// Where it is, counting from its object's start.
    pub offset: usize,
    /// The reference.
    #[serde(flatten)]
    pub pointer: Pointer,
}

/// A reference in the machine.
#[derive(Clone, Debug, Serialize)]
pub struct Root {
    /// The register, global or constant.
    pub name: String,
    /// The reference.
    #[serde(flatten)]
    pub pointer: Pointer,
}

/// One thing that a pause did to one object.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    /// What it did.
    pub deed: Deed,
    /// The object's index in [`Graph::objects`].
    pub object: usize,
    /// The object's addresses afterwards.
    pub at: Range<usize>,
    /// Its space there, as in [`Cells::space`]; 0 if it moved on or was freed within the same collection.
    pub space: u8,
}

/// What a pause can do to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Deed {
    /// It reached the object, by marking or counting, and did not move it then.
    Marked,
    /// It copied the object on reaching it.
    Copied,
    /// A compaction left the object, which was marked earlier, where it was.
    Stayed,
    /// A compaction moved it.
    Slid,
    /// Trimming saved what slices show of a string, and let the string die.
    SetAside,
    /// Trimming made that string again, with only those bytes.
    Trimmed,
}

//! Looking at a heap, without changing it or what its collector will do.

use std::ops::Range;

use gclab_gc::analysis::{Marks, Retention, strong_slots};
use gclab_gc::{Collector, Header, Kind, Memory, Ref, RootName, Roots, Site, Value, Word, Words};
use gclab_record::Bytes;
use gclab_record::map::{Cells, Event, Field, Frame, Graph, Object, Pointer, Root, Totals};

use super::grid::{Budget, Grid};
use super::occupants::Occupants;
use crate::run::stored::stored;

/// A frame lists its objects if it has no more than this many, nor more references or pinned runs than this.
const MOST_OBJECTS: usize = 1000;
const MOST_ARROWS: usize = 4000;
/// How many of its roots it names then.
const MOST_ROOTS: usize = 48;

/// A frame that lacks what only the machine can name: its source lines, types and roots.
pub(super) struct Negative {
    pub(super) frame: Frame,
    /// For each cell, how many of its bytes each site made.
    pub(super) sites: Vec<Vec<(Site, u32)>>,
    /// For each of the graph's objects and roots.
    pub(super) headers: Vec<Header>,
    pub(super) roots: Vec<RootName>,
}

/// How far a run has come.
#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    pub(super) allocated: Words,
    /// The size of all objects, by the collector's account.
    pub(super) occupied: Words,
    pub(super) pauses: u64,
}

pub(super) struct Camera {
    grid: Grid,
    marks: Marks,
    pub(super) occupants: Occupants,
    pub(super) spaces: Vec<&'static str>,
}

/// The ages of the bytes in a cell whose births are known.
#[derive(Clone, Copy, Default)]
struct Ages {
    bytes: u32,
    sum: f64,
}

impl Ages {
    fn bits_of_mean(self) -> u8 {
        if self.bytes == 0 { 0 } else { (self.sum / f64::from(self.bytes)).log2() as u8 + 1 }
    }
}

impl Camera {
    pub(super) fn new(grid: Grid) -> Camera {
        Camera {
            grid,
            marks: Marks::default(),
            occupants: Occupants::default(),
            spaces: Vec::new(),
        }
    }

    pub(super) fn shoot(
        &mut self,
        collector: &dyn Collector,
        memory: &Memory,
        roots: &mut Roots<'_>,
        reading: Reading,
    ) -> Negative {
        let grid = self.grid;
        let mut pinned = grid.column();
        let mut pinned_runs = Vec::new();
        Retention::locate(&mut self.marks, memory, roots, |bytes| {
            if !bytes.is_empty() && pinned_runs.len() <= MOST_ARROWS {
                pinned_runs.push(bytes.clone());
            }
            grid.add(&mut pinned, bytes);
        });
        self.occupants.reconcile(memory, &self.marks, reading.occupied);

        let (mut cells, sites) = self.count(collector, reading.allocated);
        let Budget { mut acquired, reserve, free } = Budget::of(memory, grid);
        for cell in 0..grid.cells {
            acquired[cell] = acquired[cell].saturating_sub(cells.live[cell] + cells.dead[cell]);
            cells.live[cell] = cells.live[cell].saturating_sub(pinned[cell]);
        }
        let cells = Cells { pinned, unused: acquired, reserve, free, ..cells };
        let frame = Frame {
            instructions: roots.instructions(),
            clock: stored(reading.allocated.bytes()),
            allocated: stored(reading.allocated.bytes()),
            copied: stored(memory.work().copied),
            pauses: reading.pauses,
            event: Event::Running,
            totals: totals(&cells, stored(reading.occupied.bytes())),
            cells,
            graph: None,
        };
        let mut negative = Negative { frame, sites, headers: Vec::new(), roots: Vec::new() };
        if pinned_runs.len() <= MOST_ARROWS && self.has_few_objects(memory) {
            let mut graph = Graph { pinned: pinned_runs, ..Graph::default() };
            for object in self.occupants.iter().collect::<Vec<_>>() {
                graph.objects.push(self.describe(collector, memory, object, reading.allocated));
                negative.headers.push(self.occupants.header(object));
            }
            list_roots(memory, roots, &mut graph, &mut negative.roots);
            negative.frame.graph = Some(graph);
        }
        negative
    }

    /// What objects each cell has. Its `live` bytes still include the pinned ones.
    fn count(&mut self, collector: &dyn Collector, now: Words) -> (Cells, Vec<Vec<(Site, u32)>>) {
        let grid = self.grid;
        let mut cells = Cells { live: grid.column(), dead: grid.column(), ..Cells::default() };
        let mut sites: Vec<Vec<(Site, u32)>> = vec![Vec::new(); grid.cells];
        let mut ages = vec![Ages::default(); grid.cells];
        let mut last = vec![None; grid.cells];
        for object in self.occupants.iter() {
            let header = self.occupants.header(object);
            let age = self.age(object, now);
            let column =
                if self.marks.is_marked(object) { &mut cells.live } else { &mut cells.dead };
            for (cell, share) in grid.shares(self.occupants.extent(object).bytes()) {
                column[cell] += share;
                last[cell] = Some(object);
                match sites[cell].iter_mut().find(|(site, _)| *site == header.site()) {
                    Some((_, bytes)) => *bytes += share,
                    None => sites[cell].push((header.site(), share)),
                }
                if let Some(Bytes(age)) = age {
                    ages[cell].bytes += share;
                    ages[cell].sum += age as f64 * f64::from(share);
                }
            }
        }
        cells.age = ages.into_iter().map(Ages::bits_of_mean).collect();
        let space = |last: Option<Ref>| last.map_or(0, |it| self.space(collector, it));
        cells.space = last.into_iter().map(space).collect();
        (cells, sites)
    }

    fn age(&self, object: Ref, now: Words) -> Option<Bytes> {
        let birth = self.occupants.birth(object)?;
        Some(stored(now.saturating_sub(birth).bytes()))
    }

    /// The space of an occupant, as [`Cells::space`] numbers it.
    pub(super) fn space(&mut self, collector: &dyn Collector, object: Ref) -> u8 {
        let name = collector.space_of(object, self.occupants.header(object).size());
        let index = self.spaces.iter().position(|known| *known == name).unwrap_or_else(|| {
            self.spaces.push(name);
            self.spaces.len() - 1
        });
        u8::try_from(index + 1).unwrap_or(0)
    }

    fn has_few_objects(&self, memory: &Memory) -> bool {
        let mut arrows = self.marks.marked().flat_map(|object| fields(memory, object));
        self.occupants.iter().nth(MOST_OBJECTS).is_none() && arrows.nth(MOST_ARROWS).is_none()
    }

    /// Its `number` is its birth and one more, until all births are known and can be ranked.
    fn describe(
        &mut self,
        collector: &dyn Collector,
        memory: &Memory,
        object: Ref,
        now: Words,
    ) -> Object {
        let is_live = self.marks.is_marked(object);
        Object {
            at: self.occupants.extent(object).bytes(),
            kind: String::new(),
            number: self.occupants.birth(object).map_or(0, |Words(birth)| birth as u64 + 1),
            age: self.age(object, now),
            line: 0,
            space: self.space(collector, object),
            is_live,
            fields: if is_live { fields(memory, object).collect() } else { Vec::new() },
        }
    }
}

fn totals(cells: &Cells, occupied: Bytes) -> Totals {
    let sum = |column: &[u32]| Bytes(column.iter().copied().map(u64::from).sum());
    let live = sum(&cells.live);
    let pinned = sum(&cells.pinned);
    let dead = occupied - live - pinned;
    let unplaced = dead - sum(&cells.dead);
    let unused = sum(&cells.unused) - unplaced;
    Totals {
        live,
        pinned,
        dead,
        unused,
        reserve: sum(&cells.reserve),
        free: sum(&cells.free),
        unplaced,
    }
}

fn list_roots(
    memory: &Memory,
    roots: &mut Roots<'_>,
    graph: &mut Graph,
    names: &mut Vec<RootName>,
) {
    roots.inspect(|name, value| {
        if names.len() == MOST_ROOTS {
            graph.more_roots += 1;
        } else if let Some(pointer) = pointer(memory, value) {
            graph.roots.push(Root { name: String::new(), pointer });
            names.push(name);
        }
    });
}

/// The references by which an object keeps others alive. An ephemeron's datum is drawn from its last word.
fn fields(memory: &Memory, object: Ref) -> impl Iterator<Item = Field> {
    let header = memory.header(object);
    let strong = strong_slots(memory, object).map(|slot| (slot.0, memory.peek(slot)));
    let datum = memory.ephemeron(object).map(|(_, datum)| (memory.trailer(object).0 - 1, datum));
    strong.chain(datum).filter_map(move |(slot, word)| {
        let mut value = Value::object(word.target()?);
        if header.is(Kind::SliceBox) {
            value = memory.peek_in_box(Word::slice(object));
        }
        Some(Field { offset: (slot - object.index()) * 8, pointer: pointer(memory, value)? })
    })
}

fn pointer(memory: &Memory, value: Value) -> Option<Pointer> {
    let target = value.word.target()?;
    let item = if memory.header(target).is(Kind::Array) { 8 } else { 1 };
    let bytes = |items: Range<usize>| 8 + items.start * item..8 + items.end * item;
    let slice = value.as_slice().map(|(_, span)| bytes(span.range()));
    Some(Pointer { target: target.index() * 8, slice })
}

//! A pause as a list of steps, each about one object of the frame before it.
//!
//! A collector's log speaks of addresses, and of whole runs of objects. An object may move twice in one
//! pause, and another may take its place, so each address is resolved at the moment when it was logged.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use gclab_gc::{Addr, Extent, Memory, Ref, Traced};
use gclab_record::map::{Deed, Graph, Step};

pub(super) struct Replay {
    /// The objects that are still in the heap, by their addresses now: each one's index in the graph, and its size.
    places: BTreeMap<usize, (usize, usize)>,
    /// The strings that wait for their replacements. One that the graph lacks keeps its place in the queue.
    set_aside: VecDeque<Option<usize>>,
    steps: Vec<Step>,
    /// How many of the steps [`Replay::name_spaces`] has seen.
    named: usize,
}

fn address(object: Ref) -> usize {
    object.index() * 8
}

impl Replay {
    pub(super) fn starting_from(graph: &Graph) -> Replay {
        let places = graph.objects.iter().enumerate();
        Replay {
            places: places
                .map(|(index, object)| (object.at.start, (index, object.at.len())))
                .collect(),
            set_aside: VecDeque::new(),
            steps: Vec::new(),
            named: 0,
        }
    }

    pub(super) fn follow(&mut self, memory: &Memory, traced: Traced) {
        match traced {
            Traced::Reached(object) => self.step(Deed::Marked, address(object), address(object)),
            Traced::Object { from, to, .. } => {
                let deed = if from == to { Deed::Marked } else { Deed::Copied };
                self.step(deed, address(from), address(to));
            }
            Traced::Run { from, to } => {
                let deed = if from.start == to { Deed::Stayed } else { Deed::Slid };
                let old = from.bytes();
                let new = Extent { start: to, ..from }.bytes();
                for start in self.starts_in(old.clone()) {
                    self.step(deed, start, start - old.start + new.start);
                }
            }
            Traced::SetAside(string) => {
                let start = address(string);
                self.step(Deed::SetAside, start, start);
                self.set_aside.push_back(self.places.remove(&start).map(|(object, _)| object));
            }
            Traced::Replacement(string) => {
                if let Some(object) = self.set_aside.pop_front().flatten() {
                    self.put(Deed::Trimmed, object, memory.extent(string).bytes());
                }
            }
            Traced::Release(blocks) => self.clear(blocks.bytes()),
            Traced::Touch(_) => {}
        }
    }

    /// Gives the latest steps their spaces. A collector can name one only between collections, and only for
    /// an object that is still there, so a stop on the way gets none.
    pub(super) fn name_spaces(&mut self, mut space_of: impl FnMut(Ref) -> u8) {
        for step in &mut self.steps[self.named..] {
            if self.places.get(&step.at.start).is_some_and(|&(object, _)| object == step.object) {
                step.space = space_of(Ref(Addr(step.at.start / 8)));
            }
        }
        self.named = self.steps.len();
    }

    pub(super) fn into_steps(self) -> Vec<Step> {
        self.steps
    }

    fn step(&mut self, deed: Deed, from: usize, to: usize) {
        if let Some((object, size)) = self.places.remove(&from) {
            self.put(deed, object, to..to + size);
        }
    }

    fn put(&mut self, deed: Deed, object: usize, at: Range<usize>) {
        self.clear(at.clone());
        self.places.insert(at.start, (object, at.len()));
        self.steps.push(Step { deed, object, at, space: 0 });
    }

    fn starts_in(&self, addresses: Range<usize>) -> Vec<usize> {
        self.places.range(addresses).map(|(&start, _)| start).collect()
    }

    fn clear(&mut self, addresses: Range<usize>) {
        for start in self.starts_in(addresses) {
            self.places.remove(&start);
        }
    }
}

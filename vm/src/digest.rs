//! `digest`: a hash of a whole structure, which agrees with `alike`.
//!
//! Two values are alike if they unfold to the same tree, however they share their parts. So the hash may depend
//! only on that tree. A small tree is hashed as it is walked. A large one may be exponentially larger than its
//! graph, or infinite, so its graph is hashed instead, each node once.

use std::collections::HashMap;
use std::ops::Range;

use gclab_gc::{Kind, Value, Word};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::likeness::{Fields, Part};
use crate::machine::AnyHeap;
use crate::values;

/// The most fields of a tree that is hashed without building its graph.
const SMALL_TREE: usize = 1024;
/// How far from each node of a cyclic graph the hash of that node looks.
const MOST_ROUNDS: usize = 16;

fn mix(hash: u64, more: u64) -> u64 {
    xxh3_64_with_seed(&more.to_le_bytes(), hash)
}

/// One use of the instruction.
pub(crate) struct Digest<'a> {
    pub(crate) heap: &'a mut AnyHeap,
    pub(crate) parts: [Part; 3],
    /// Hashes a value that is alike only to what is `eq` to it.
    pub(crate) hash_atom: &'a mut dyn FnMut(&mut AnyHeap, Value) -> Word,
}

/// The records and arrays that a value leads to. The first is the value itself.
#[derive(Default)]
struct Graph {
    /// For each node, a hash of all of it but what lies inside its children.
    labels: Vec<u64>,
    /// For each node, where its children are in `edges`.
    children: Vec<Range<usize>>,
    edges: Vec<usize>,
}

impl Digest<'_> {
    pub(crate) fn of(&mut self, value: Value) -> Word {
        let (mut hash, root) = self.open(value);
        let mut waiting = Vec::from_iter(root);
        for _ in 0..SMALL_TREE {
            let Some(mut fields) = waiting.pop() else { break };
            let field = fields.take_first(self.heap);
            let (label, inner) = self.open(field);
            hash = mix(hash, label);
            waiting.extend((fields.span.len > 0).then_some(fields));
            waiting.extend(inner);
        }
        if let Some(root) = root.filter(|_| !waiting.is_empty()) {
            let graph = self.graph(root);
            hash =
                mix(hash, graph.hash_without_cycles().unwrap_or_else(|| graph.hash_with_cycles()));
        }
        Word::int(hash as i64 & Word::MAX_INT)
    }

    /// A hash of a value but for its fields, and those if it has any.
    fn open(&mut self, value: Value) -> (u64, Option<Fields>) {
        let (label, fields) = match Part::of(self.heap, value, &self.parts) {
            Some((owner, Part { shape, span })) => (shape.0, Fields { owner, span }),
            None => match self.heap.sequence(value) {
                Some(array) if array.kind == Kind::Array => {
                    (array.length() as u64, Fields { owner: array.parent, span: array.span })
                }
                Some(buffer) if buffer.kind == Kind::Buffer => {
                    let bytes = self.heap.bytes(buffer.parent, buffer.span);
                    return (!values::hash_bytes(self.heap, bytes), None);
                }
                _ => return ((self.hash_atom)(self.heap, value).0, None),
            },
        };
        (mix(0, label), (fields.span.len > 0).then_some(fields))
    }

    /// No object moves within an instruction, so addresses tell the nodes apart.
    fn graph(&mut self, root: Fields) -> Graph {
        let mut graph = Graph::default();
        let mut nodes = vec![root];
        let mut numbers = HashMap::from([(root, 0)]);
        while let Some(mut fields) = nodes.get(graph.labels.len()).copied() {
            let first_edge = graph.edges.len();
            let mut hash = 0;
            while fields.span.len > 0 {
                let field = fields.take_first(self.heap);
                let (label, inner) = self.open(field);
                hash = mix(hash, label);
                graph.edges.extend(inner.map(|inner| {
                    *numbers.entry(inner).or_insert_with(|| {
                        nodes.push(inner);
                        nodes.len() - 1
                    })
                }));
            }
            graph.labels.push(hash);
            graph.children.push(first_edge..graph.edges.len());
        }
        graph
    }
}

impl Graph {
    fn children_of(&self, node: usize) -> &[usize] {
        &self.edges[self.children[node].clone()]
    }

    /// A node's label, mixed with the `hashes` of its children.
    fn combined(&self, node: usize, hashes: &[u64]) -> u64 {
        self.children_of(node)
            .iter()
            .fold(self.labels[node], |hash, &child| mix(hash, hashes[child]))
    }

    /// Hashes each node after its children, in the reverse of Kahn's order. `None` if there is a cycle.
    fn hash_without_cycles(&self) -> Option<u64> {
        let mut parents_left = vec![0usize; self.labels.len()];
        self.edges.iter().for_each(|&child| parents_left[child] += 1);
        let mut order = Vec::from_iter((parents_left[0] == 0).then_some(0));
        for position in 0..self.labels.len() {
            for &child in self.children_of(*order.get(position)?) {
                parents_left[child] -= 1;
                order.extend((parents_left[child] == 0).then_some(child));
            }
        }
        let mut hashes = vec![0; order.len()];
        for &node in order.iter().rev() {
            hashes[node] = self.combined(node, &hashes);
        }
        Some(hashes[0])
    }

    /// Hashes the set of the nodes' neighbourhoods, which grow by one edge a round until that tells no more nodes
    /// apart. A cycle that is written out twice has the same set, since a set has no repeats.
    fn hash_with_cycles(&self) -> u64 {
        let mut hashes = self.labels.clone();
        let mut set = Vec::new();
        for _ in 0..MOST_ROUNDS {
            hashes = (0..hashes.len()).map(|node| self.combined(node, &hashes)).collect();
            let known = std::mem::replace(&mut set, hashes.clone()).len();
            set.sort_unstable();
            set.dedup();
            if set.len() == known {
                break;
            }
        }
        set.into_iter().fold(hashes[0], mix)
    }
}

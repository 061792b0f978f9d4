//! Paths to nodes, as a JavaScript programmer would write them.
//!
//! A path starts at a global if it can, and passes through as few of V8's own fields as it can. Indexes, the
//! keys of dictionaries and the length of a chain are left out, so that like paths are equal.

use std::collections::HashMap;

use crate::graph::{Edge, EdgeKind, Graph, Node, NodeKind, ROOT};
use crate::search::Search;
use crate::weakness::weak_map_entry;

/// A plain object with this many properties on the paths is taken for a dictionary.
const DICTIONARY_KEYS: usize = 8;
/// A path that grows past this many steps loses the later half of them.
const MOST_STEPS: usize = 24;
/// The fields by which a collection, a closure or a string has its contents.
const CONTENTS: [&str; 6] = ["table", "context", "previous", "first", "second", "actual"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step<'g> {
    /// A set of roots, by name. The global object has none.
    Start(&'g str),
    Property(&'g str),
    Variable(&'g str),
    /// Any element of an array, or key or value of a collection.
    Item,
    /// A field of V8's, or an object of the embedder's.
    Inside(&'g str),
    /// Steps that are left out.
    Gap,
}

/// Equal paths have the same number, and those found earlier have lower ones.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Path(usize);

pub(crate) struct Paths<'g> {
    /// For each path: all but its last step, and that step.
    links: Vec<(Option<Path>, Step<'g>)>,
    /// For each path, the hidden class of the first object from which its last step was taken.
    shapes: Vec<Option<Node>>,
    numbers: HashMap<(Option<Path>, Step<'g>), Path>,
    of_nodes: HashMap<Node, Path>,
}

impl<'g> Paths<'g> {
    /// Finds paths to `ends`, all of which `live` has found.
    pub(crate) fn to(
        graph: &'g Graph,
        live: &Search<'_>,
        ends: impl Iterator<Item = Node>,
    ) -> Paths<'g> {
        let mut paths = Paths {
            links: Vec::new(),
            shapes: Vec::new(),
            numbers: HashMap::new(),
            of_nodes: HashMap::new(),
        };
        let ends: Vec<_> = ends.collect();
        if ends.is_empty() {
            return paths;
        }
        let search = plainest_paths(graph, live);
        let is_on_a_path = search.paths_to(ends.iter().copied());
        let on_paths = || search.found().filter(|&node| is_on_a_path[node]);
        let mut keys: HashMap<Node, usize> = HashMap::new();
        for edge in on_paths().filter_map(|node| search.edge_to(node)) {
            if graph.edge_kind(edge) == EdgeKind::Property {
                *keys.entry(graph.source(edge)).or_default() += 1;
            }
        }
        let mut shapes = HashMap::new();
        for node in on_paths() {
            let path = match search.edge_to(node) {
                _ if graph.kind(node) == NodeKind::Synthetic => {
                    paths.link(None, Step::Start(graph.name(node)), None)
                }
                None => paths.link(None, Step::Start(""), None),
                Some(edge) => {
                    let source = graph.source(edge);
                    let has_many_keys =
                        keys.get(&source).is_some_and(|&keys| keys >= DICTIONARY_KEYS);
                    let before = paths.of_nodes[&source];
                    let shape = *shapes.entry(source).or_insert_with(|| graph.field(source, "map"));
                    step(graph, source, edge, has_many_keys)
                        .map_or(before, |step| paths.extend(before, step, shape))
                }
            };
            paths.of_nodes.insert(node, path);
        }
        paths
    }

    /// What holds one of the ends: the collection, if it is an item of one.
    pub(crate) fn of(&self, end: Node) -> Path {
        let path = self.of_nodes[&end];
        match self.links[path.0] {
            (Some(collection), Step::Item) if self.links[collection.0].1 != Step::Start("") => {
                collection
            }
            _ => path,
        }
    }

    pub(crate) fn text(&self, path: Path) -> String {
        let steps: Vec<_> = self.prefixes(path).map(|prefix| self.links[prefix.0].1).collect();
        let mut text = String::new();
        for step in steps.into_iter().rev() {
            let dot = if text.is_empty() || text.ends_with('…') { "" } else { "." };
            text += &match step {
                Step::Start(name) => name.to_owned(),
                Step::Property(name) if is_identifier(name) => format!("{dot}{name}"),
                Step::Property(name) => format!("[{name:?}]"),
                Step::Variable(name) => format!("{dot}<closure>.{name}"),
                Step::Item => "[*]".to_owned(),
                Step::Inside(name) => format!("{dot}<{name}>"),
                Step::Gap => "…".to_owned(),
            };
        }
        if text.is_empty() || text.starts_with('[') { format!("globalThis{text}") } else { text }
    }

    /// A path, and then each shorter one that it starts with.
    fn prefixes(&self, path: Path) -> impl Iterator<Item = Path> {
        std::iter::successors(Some(path), |path| self.links[path.0].0)
    }

    /// A step that was taken before marks a chain or a tree, and all that lies between the two becomes a gap.
    /// Unrelated objects share names of properties, so those must also be of one shape.
    fn extend(&mut self, path: Path, step: Step<'g>, shape: Option<Node>) -> Path {
        let shape = shape.filter(|_| matches!(step, Step::Property(_)));
        let is_same =
            |prefix: &Path| self.links[prefix.0].1 == step && self.shapes[prefix.0] == shape;
        let earlier = self.prefixes(path).find(is_same).filter(|_| step != Step::Item);
        let is_long = self.prefixes(path).count() >= MOST_STEPS;
        let half = self.prefixes(path).nth(MOST_STEPS / 2).filter(|_| is_long);
        match (earlier, half) {
            (Some(earlier), _) => self.link(Some(earlier), Step::Gap, None),
            (None, Some(half)) => {
                let gap = if self.links[half.0].1 == Step::Gap {
                    half
                } else {
                    self.link(Some(half), Step::Gap, None)
                };
                self.link(Some(gap), step, shape)
            }
            (None, None) => self.link(Some(path), step, shape),
        }
    }

    fn link(&mut self, before: Option<Path>, step: Step<'g>, shape: Option<Node>) -> Path {
        *self.numbers.entry((before, step)).or_insert_with(|| {
            self.links.push((before, step));
            self.shapes.push(shape);
            Path(self.links.len() - 1)
        })
    }
}

/// Searches from the globals and then from the root, and puts off each obscure edge for as long as it can.
fn plainest_paths<'g>(graph: &'g Graph, live: &Search<'_>) -> Search<'g> {
    // Node.js gives the root a shortcut to each global object, and newer versions of V8 name them.
    let shortcuts = graph.edges(ROOT).filter(|&edge| graph.edge_kind(edge) == EdgeKind::Shortcut);
    let named = live.found().filter(|&node| {
        graph.kind(node) == NodeKind::Object && graph.name(node).contains("[JSGlobalObject]")
    });
    let mut search = Search::new(graph, shortcuts.map(|edge| graph.target(edge)).chain(named));
    let mut put_off = Vec::new();
    let mut has_root = false;
    loop {
        search.spread(|source, edge| {
            let is_plain = is_plain(graph, source, edge);
            if !is_plain {
                put_off.push(edge as u32);
            }
            is_plain
        });
        if !has_root {
            has_root = true;
            search.start_at(ROOT);
        } else if put_off.is_empty() {
            return search;
        } else {
            put_off.drain(..).for_each(|edge| search.cross(edge as Edge));
        }
    }
}

/// Whether an edge is one that the program itself could follow.
fn is_plain(graph: &Graph, source: Node, edge: Edge) -> bool {
    let target = graph.kind(graph.target(edge));
    match (graph.kind(source), graph.edge_kind(edge)) {
        // V8's own tables reach nearly everything in a few steps.
        (NodeKind::Synthetic, _) => {
            matches!(target, NodeKind::Synthetic | NodeKind::Object) || target.is_text()
        }
        (NodeKind::Array, _) => true,
        (_, EdgeKind::Internal) => CONTENTS.contains(&graph.edge_name(edge)),
        (_, kind) => kind != EdgeKind::Hidden,
    }
}

/// None for an edge that is not worth showing.
fn step(graph: &Graph, source: Node, edge: Edge, has_many_keys: bool) -> Option<Step<'_>> {
    let name = graph.edge_name(edge);
    let target = graph.target(edge);
    let is_numbered = name.bytes().all(|byte| byte.is_ascii_digit());
    let is_dictionary = has_many_keys && graph.name(source) == "Object";
    match (graph.kind(source), graph.edge_kind(edge)) {
        (_, EdgeKind::Variable) => Some(Step::Variable(name)),
        (_, EdgeKind::Property) if is_dictionary || is_numbered => Some(Step::Item),
        (_, EdgeKind::Property) => Some(Step::Property(name)),
        _ if graph.kind(target) == NodeKind::Native => {
            embedded_name(graph.name(target)).map(Step::Inside)
        }
        (NodeKind::Synthetic, _) if graph.kind(target) == NodeKind::Object => {
            embedded_name(graph.name(target)).map(Step::Inside)
        }
        (NodeKind::Synthetic | NodeKind::Native, _) | (_, EdgeKind::Hidden) => None,
        _ if is_numbered || weak_map_entry(name).is_some() => Some(Step::Item),
        _ if CONTENTS.contains(&name) || matches!(name, "elements" | "properties") => None,
        _ => Some(Step::Inside(name)),
    }
}

/// The `li` of `<li class="row">`, or the `Environment` of `Node / Environment`. Plumbing has none.
fn embedded_name(name: &str) -> Option<&str> {
    let name = name.strip_prefix("Node / ").unwrap_or(name);
    let word = name.trim_start_matches('<').split([' ', '<', '>']).next()?;
    let is_plumbing = word.contains("::") || matches!(word, "" | "system" | "InternalNode");
    (!is_plumbing).then_some(word)
}

fn is_identifier(name: &str) -> bool {
    !name.starts_with(|first: char| first.is_ascii_digit())
        && name.chars().all(|each| each.is_alphanumeric() || matches!(each, '_' | '$' | '#'))
}

//! What is in a heap at one moment, by source line.

use std::collections::BTreeMap;

use gclab_gc::analysis::{Marks, Retention, for_each_saved, paths_to_slices};
use gclab_gc::{Header, Kind, Memory, Roots, Site};
use gclab_record::profile::{Line, PinnedLine, Position, Tally};
use gclab_vm::{Machine, Place};

use super::stored::stored;

/// One object.
pub(crate) fn tally(header: Header) -> Tally {
    Tally { objects: 1, bytes: stored(header.size().bytes()) }
}

/// The tallies of sites, gathered by line, largest first.
pub(crate) fn by_line(
    machine: &Machine,
    sites: impl IntoIterator<Item = (Site, Tally)>,
) -> Vec<Line> {
    let mut places: BTreeMap<Place, Tally> = BTreeMap::new();
    for (site, tally) in sites {
        *places.entry(machine.place(site)).or_default() += tally;
    }
    let line = |(place, tally): (Place, Tally)| Line {
        place: place.to_string(),
        position: Position { file: place.file, line: place.line },
        text: place.text,
        tally,
    };
    let mut lines: Vec<_> = places.into_iter().map(line).collect();
    lines.sort_by_key(|line| std::cmp::Reverse(line.tally.bytes));
    lines
}

/// The live objects, by the line that made them.
pub(crate) fn live_lines(machine: &mut Machine, memory: &Memory) -> Vec<Line> {
    let mut marks = Marks::default();
    marks.mark_live(memory, &mut Roots::new(machine), |_, _| {});
    let mut sites: BTreeMap<Site, Tally> = BTreeMap::new();
    for header in marks.marked().map(|object| memory.header(object)) {
        *sites.entry(machine.maker(header)).or_default() += tally(header);
    }
    by_line(machine, sites)
}

/// The dead objects that wait in guardians, with all that only they keep alive, by the line that registered them.
pub(crate) fn guarded_lines(machine: &mut Machine, memory: &Memory) -> Vec<Line> {
    let mut saved = Vec::new();
    for_each_saved(memory, &mut Roots::new(machine), |registration, size| {
        saved.push((registration, Tally { objects: 1, bytes: stored(size.bytes()) }));
    });
    let mut sites: BTreeMap<Site, Tally> = BTreeMap::new();
    for (registration, tally) in saved {
        *sites.entry(machine.maker(registration)).or_default() += tally;
    }
    by_line(machine, sites)
}

pub(crate) fn total(lines: &[Line]) -> Tally {
    let mut total = Tally::default();
    lines.iter().for_each(|line| total += line.tally);
    total
}

/// The lines whose parents are pinned, the most pinned first. The first `with_paths` have a path.
pub(crate) fn pinned_lines(
    machine: &mut Machine,
    memory: &Memory,
    with_paths: usize,
) -> Vec<PinnedLine> {
    let retention = Retention::measure(&mut Marks::default(), memory, &mut Roots::new(machine));
    let mut places = BTreeMap::new();
    let mut groups: BTreeMap<(Place, bool), Retention> = BTreeMap::new();
    for parent in retention.parents {
        let place = places
            .entry(machine.maker(parent.header))
            .or_insert_with_key(|&site| machine.place(site));
        groups
            .entry((place.clone(), parent.header.is(Kind::Array)))
            .or_default()
            .parents
            .push(parent);
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_cached_key(|(_, group)| std::cmp::Reverse(group.held() - group.visible()));

    let worst = |(_, group): &((Place, bool), Retention)| {
        Some(group.parents.iter().max_by_key(|parent| parent.pinned())?.parent)
    };
    let worst: Vec<_> = groups.iter().take(with_paths).filter_map(worst).collect();
    let mut paths = match worst.is_empty() {
        true => Vec::new().into_iter(),
        false => paths_to_slices(memory, &mut Roots::new(machine), &worst).into_iter(),
    };
    let line = |((place, arrays), group): ((Place, bool), Retention)| PinnedLine {
        place: place.to_string(),
        position: Position { file: place.file, line: place.line },
        text: place.text,
        arrays,
        parents: group.parents.len() as u64,
        held_bytes: stored(group.held()),
        visible_bytes: stored(group.visible()),
        path: paths.next().flatten().map(|path| machine.path_name(&path)),
    };
    groups.into_iter().map(line).collect()
}

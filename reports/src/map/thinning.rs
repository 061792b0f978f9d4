//! Choosing the moments that a page does without, when all of them would make it too large.

use std::collections::{BTreeMap, BTreeSet};

use gclab_record::map::{Event, HeapMap};

/// The order in which a map's moments are to be dropped, each named by its instruction count.
///
/// The next to go is always the one that leaves the smallest gap, so those that remain are spread over the
/// whole run. Pauses and the moments between them go in equal numbers, and the pane with most pauses loses
/// one first. The start, and the end of each pane's run, are never dropped.
pub(super) fn order_of_loss(map: &HeapMap) -> Vec<u64> {
    let frames = || map.panes.iter().flat_map(|pane| &pane.frames);
    let mut clocks: BTreeMap<_, _> =
        frames().map(|frame| (frame.instructions, frame.clock.0)).collect();
    let ends = frames().filter(|frame| matches!(frame.event, Event::End));
    let kept: BTreeSet<_> = ends.map(|frame| frame.instructions).chain([0]).collect();
    let mut pauses: Vec<BTreeSet<_>> = Vec::new();
    for pane in &map.panes {
        let afters = pane.frames.iter().filter(|frame| matches!(frame.event, Event::After(_)));
        pauses
            .push(afters.map(|frame| frame.instructions).filter(|at| !kept.contains(at)).collect());
    }
    let is_between = |at: &u64| !kept.contains(at) && !pauses.iter().any(|own| own.contains(at));
    let mut between: BTreeSet<_> = clocks.keys().copied().filter(is_between).collect();

    let mut order = Vec::new();
    loop {
        let at_pauses = pauses.iter().flatten().collect::<BTreeSet<_>>().len();
        let candidates = match pauses.iter().max_by_key(|own| own.len()) {
            Some(most) if at_pauses > between.len() => most,
            _ => &between,
        };
        let Some(&lost) = candidates.iter().min_by_key(|&&at| gap_without(&clocks, at)) else {
            return order;
        };
        order.push(lost);
        clocks.remove(&lost);
        for moments in pauses.iter_mut().chain([&mut between]) {
            moments.remove(&lost);
        }
    }
}

/// How far apart a moment's neighbours are: in allocation, and then in instructions.
fn gap_without(clocks: &BTreeMap<u64, u64>, at: u64) -> (u64, u64) {
    let neighbours = clocks.range(..at).next_back().zip(clocks.range(at + 1..).next());
    neighbours.map_or((u64::MAX, 0), |((earlier, from), (later, to))| {
        (to.abs_diff(*from), later - earlier)
    })
}

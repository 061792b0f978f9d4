//! What a map says in words.

use gclab_record::map::{Collected, Event, Frame, HeapMap, Pane, Totals};
use gclab_record::{Bytes, Outcome};

use crate::format::{clipped, count, one_line, plural};

/// A fault's message may quote the program's data. A caption has this many characters of it.
const LONGEST_PROBLEM: usize = 200;

/// A pane's collector, and its policy unless all panes have the default.
pub fn title(map: &HeapMap, pane: &Pane) -> String {
    if map.panes.iter().all(|each| each.slices.is_share()) {
        pane.gc.clone()
    } else {
        format!("{}, slices: {}", pane.gc, pane.slices)
    }
}

/// Which heap the panes have.
pub(super) fn heap(map: &HeapMap) -> String {
    map.heap.map_or("a heap that resizes itself".to_owned(), |size| format!("a heap of {size}"))
}

/// What the page shows, for a reader who has nothing else to go on.
pub(super) fn subject(map: &HeapMap) -> String {
    let heap = heap(map);
    match map.panes.len() {
        1 => format!("The program's memory as it runs, in {heap}."),
        runs => format!("The same moment of {runs} runs, each in {heap}."),
    }
}

/// Why a heap was chosen in which some pane fails.
pub(super) fn ample(map: &HeapMap) -> Option<String> {
    let heap = map.ample_heap.as_ref()?;
    Some(format!("This size is chosen to show fragmentation; with --heap {heap} there is room."))
}

/// How many of a pane's pauses have frames, and how it ended if not well.
pub(super) fn coverage(pane: &Pane, shown: usize) -> String {
    let pauses = plural(pane.pauses as usize, "pause");
    let mut text = match pane.pauses {
        0 => "no pauses".to_owned(),
        all if all == shown as u64 => pauses,
        _ => format!("{pauses} ({} drawn, the rest skipped)", count(shown as u64)),
    };
    if pane.has_added_pause {
        text += match pane.pauses {
            1 => ", which the map added: an ordinary run has none in this heap",
            _ => ", one of which the map added: an ordinary run never collects fully",
        };
    }
    if pane.outcome != Outcome::Ok {
        text += &format!("; then {}", pane.outcome.name());
    }
    text
}

/// What has just happened. `previous` is the frame that the page has before this one.
pub(super) fn caption(pane: &Pane, previous: Option<&Frame>, frame: &Frame) -> String {
    let skipped = frame.pauses - previous.map_or(0, |previous| previous.pauses);
    let dead = frame.totals.dead;
    let mut text = match &frame.event {
        Event::After(collected) => return after(collected, frame),
        Event::Before(collected) => {
            let why = match collected.cause {
                _ if collected.is_added => ", which the map added",
                "forced" => ", which the program asked for",
                _ => "",
            };
            let name = name(collected);
            format!("Just before {name}{why}: {dead} of {} is dead.", collected.before)
        }
        Event::Running if frame.instructions == 0 => "The program is about to start.".to_owned(),
        Event::Running => running(frame),
        Event::End if pane.outcome == Outcome::Ok => {
            format!("Ended, with {} allocated in all.", frame.allocated)
        }
        Event::End if pane.outcome == Outcome::OutOfMemory => out_of_memory(frame),
        Event::End => {
            let problem = pane.message.as_deref().and_then(|message| message.lines().next());
            let problem = one_line(problem.unwrap_or(pane.outcome.name()));
            format!("Stopped: {}", clipped(&problem, LONGEST_PROBLEM))
        }
    };
    if skipped > 0 {
        text += &format!(" Skipped {} since the last frame.", plural(skipped as usize, "pause"));
    }
    text
}

/// The same in a few words, for a small multiple.
pub(super) fn brief(pane: &Pane, frame: &Frame) -> String {
    let kind = |collected: &Collected| match collected.kind {
        "full" if collected.is_added => "added collection",
        "full" => "full collection",
        "minor" => "minor collection",
        _ => "increment",
    };
    match &frame.event {
        Event::Before(collected) => format!("Before {}", kind(collected)),
        Event::After(collected) => format!("After {}", kind(collected)),
        Event::Running => format!("{} so far", plural(frame.pauses as usize, "pause")),
        Event::End if pane.outcome == Outcome::Ok => "Ended".to_owned(),
        Event::End if pane.outcome == Outcome::OutOfMemory => "Out of memory".to_owned(),
        Event::End => format!("Stopped: {}", pane.outcome.name()),
    }
}

/// Names what takes most of the memory that is not live.
fn out_of_memory(frame: &Frame) -> String {
    let Totals { live, pinned, dead, unused, reserve, .. } = frame.totals;
    let gaps = match frame.copied {
        Bytes(0) => "in gaps between objects, and none has been moved to close them",
        _ => "in gaps between objects",
    };
    let wastes = [
        (unused, gaps),
        (reserve, "held in reserve"),
        (pinned, "pinned by slices"),
        (dead, "dead"),
    ];
    match wastes.into_iter().max_by_key(|&(size, _)| size) {
        Some((size @ Bytes(1..), how)) => {
            format!("Out of memory, with {live} live: {size} is {how}.")
        }
        _ => format!("Out of memory, with {live} live."),
    }
}

fn running(frame: &Frame) -> String {
    let Totals { live, pinned, dead, .. } = frame.totals;
    if pinned > dead {
        format!("Running, with {live} live. Slices pin {pinned} that it cannot see.")
    } else if frame.copied > Bytes(0) {
        format!("Running, with {live} live. Collections have moved {} so far.", frame.copied)
    } else {
        format!("Running, with {live} live and {dead} dead.")
    }
}

fn name(collected: &Collected) -> &'static str {
    match collected.kind {
        "minor" => "a minor collection",
        "full" => "a full collection",
        "cycle" => "the last increment of a cycle",
        _ => "an increment",
    }
}

fn after(collected: &Collected, frame: &Frame) -> String {
    let &Collected { before, after, copied, marked, trimmed, .. } = collected;
    let freed = before - after;
    let traced = copied + marked;
    let mut text = match collected.kind {
        "minor" => format!("Minor collection: {traced} of {} survived", traced + freed),
        "full" if trimmed > 0 => format!("Full collection: {after} of {before} remains"),
        "full" => format!("Full collection: {after} of {before} survived"),
        "cycle" => format!("Last increment of a cycle: {traced} traced, {freed} reclaimed"),
        _ => format!("Increment: {traced} traced, {freed} reclaimed"),
    };
    if copied > Bytes(0) {
        text += &format!("; {copied} moved");
        if trimmed > 0 {
            text += " in two collections";
        }
    } else if collected.kind == "full" {
        text += "; nothing moved";
    }
    if trimmed > 0 {
        text += &format!("; {} trimmed", plural(trimmed, "string"));
    }
    if frame.totals.unused > after {
        text += &format!("; {} is unused inside blocks", frame.totals.unused);
    }
    format!("{text} (pause {}).", count(frame.pauses))
}

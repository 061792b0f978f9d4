//! A map of the heap as one page that plays, and needs nothing else.
//!
//! The data are packed, a frame to a line, and the script in `script/` unpacks what it shows.

mod captions;
mod command;
mod reel;
mod thinning;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use gclab_record::map::{Event, Frame, HeapMap, Pane};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::{Value, json};

use crate::format::one_line;
use crate::snapshot::NO_LIFETIMES;
pub use captions::title;
pub(crate) use command::map_command;
use reel::{Reel, Still, pack, pauses_in};

/// The kind of page, for [`opening`](crate::page::opening).
pub const PAGE: &str = "map";

/// A page is smaller than this many bytes.
const MOST_BYTES: usize = 5_000_000;

/// The shortest row of objects, which has room for the names of ten pairs.
const LEAST_ROW_BYTES: usize = 256;

/// The modules, each after those that it imports. In the page they are one, without their imports.
const SCRIPT: &str = concat!(
    include_str!("script/data.js"),
    include_str!("script/dom.js"),
    include_str!("script/drag.js"),
    include_str!("script/colours.js"),
    include_str!("script/layout.js"),
    include_str!("script/cells.js"),
    include_str!("script/replay.js"),
    include_str!("script/shelves.js"),
    include_str!("script/objects.js"),
    include_str!("script/timeline.js"),
    include_str!("script/moments.js"),
    include_str!("script/pane.js"),
    include_str!("script/player.js"),
);

/// A map, written out.
pub struct Page {
    /// The page.
    pub html: String,
    /// Some lines on what it shows, for a terminal.
    pub summary: String,
}

impl Page {
    /// Writes a map, with as many of its frames as fit.
    pub fn of(map: &HeapMap) -> Page {
        Page::within(map, MOST_BYTES)
    }

    /// The same, in fewer than `most_bytes` if the panes' last frames allow.
    pub fn within(map: &HeapMap, most_bytes: usize) -> Page {
        let mut reel = Reel::of(map);
        let mut html = page(map, &reel).into_string();
        let mut losses = std::iter::once(map).flat_map(thinning::order_of_loss);
        // A frame's entry in the index goes with it, so dropping the whole excess in frames would drop too many.
        while html.len() >= most_bytes
            && reel.thin((html.len() - most_bytes) * 3 / 4 + 1, &mut losses)
        {
            html = page(map, &reel).into_string();
        }
        let mut summary = format!("{}, in {}\n", one_line(&map.label), captions::heap(map));
        for (pane, stills) in map.panes.iter().zip(&reel.panes) {
            let coverage = captions::coverage(pane, pauses_in(stills));
            summary += &format!("  {}: {coverage}\n", one_line(&title(map, pane)));
        }
        if let Some(sentence) = captions::ample(map) {
            summary += &format!("{}\n", one_line(&sentence));
        }
        if map.is_snapshot {
            summary += &format!("{NO_LIFETIMES}\n");
        }
        Page { html, summary }
    }
}

/// The source lines, from the one that fills most of the pictures down.
fn lines_by_size(map: &HeapMap) -> Vec<usize> {
    let mut sizes = vec![0; map.lines.len()];
    for Frame { cells, .. } in map.panes.iter().flat_map(|pane| &pane.frames) {
        let made = cells.lines.iter().flatten().zip(cells.line_bytes.iter().flatten());
        for (&line, &bytes) in made.filter(|&(_, &bytes)| bytes > 0) {
            sizes[usize::from(line)] += u64::from(bytes);
        }
    }
    let mut lines: Vec<_> = (0..sizes.len()).collect();
    lines.sort_by_key(|&line| Reverse(sizes[line]));
    lines
}

/// The addresses that a pane's objects take in any frame that draws them, as the multiples of `grain` bytes
/// that they touch. The drawing leaves out long stretches of other addresses.
fn inhabited(pane: &Pane, grain: usize) -> BTreeSet<usize> {
    let graphs = pane.frames.iter().filter_map(|frame| frame.graph.as_ref());
    let places = graphs.flat_map(|graph| {
        graph.objects.iter().map(|object| &object.at).chain(graph.trace.iter().map(|step| &step.at))
    });
    places.flat_map(|at| at.start / grain..at.end.div_ceil(grain)).collect()
}

/// All that the script needs but for the frames' cells and objects.
fn index(map: &HeapMap, reel: &Reel<'_>) -> Value {
    let mut index = json!(map);
    index["line_order"] = json!(lines_by_size(map));
    let grain = LEAST_ROW_BYTES.max(map.cell_bytes.0 as usize);
    index["least_row_bytes"] = grain.into();
    for (number, (pane, stills)) in map.panes.iter().zip(&reel.panes).enumerate() {
        let mut previous = None;
        let frames = stills.iter().map(|&Still { frame, .. }| {
            let (event, kind) = match &frame.event {
                Event::Running => ("running", None),
                Event::Before(collected) => ("before", Some(collected.kind)),
                Event::After(collected) => ("after", Some(collected.kind)),
                Event::End => ("end", None),
            };
            json!({
                "instructions": frame.instructions,
                "clock": frame.clock,
                "allocated": frame.allocated,
                "pauses": frame.pauses,
                "event": event,
                "kind": kind,
                "caption": captions::caption(pane, previous.replace(frame), frame),
                "brief": captions::brief(pane, frame),
                "totals": frame.totals,
                "objects": frame.graph.as_ref().map(|graph| graph.objects.len()),
            })
        });
        let entry = &mut index["panes"][number];
        entry["frames"] = frames.collect();
        entry["inhabited"] = json!(inhabited(pane, grain));
        entry["title"] = title(map, pane).into();
        entry["coverage"] = captions::coverage(pane, pauses_in(stills)).into();
    }
    index
}

fn controls() -> Markup {
    let buttons = [
        (
            "previous-pause",
            "« Collection",
            "Back to a collection, or to where a heap ran out (Page Up)",
        ),
        ("previous", "‹", "One frame back (left arrow)"),
        ("play", "Play", "Play or stop (space)"),
        ("next", "›", "One frame on (right arrow)"),
        (
            "next-pause",
            "Collection »",
            "On to a collection, or to where a heap runs out (Page Down)",
        ),
    ];
    let colourings =
        [("state", "State"), ("line", "Source line"), ("age", "Age"), ("space", "Space")];
    html! {
        div #controls {
            div.group {
                @for (id, text, help) in buttons { button id=(id) title=(help) aria-label=[(text.chars().count() == 1).then_some(help)] { (text) } }
            }
            div.group role="group" aria-label="Colour by" {
                span { "Colour by" }
                @for (name, text) in colourings { button data-colouring=(name) { (text) } }
            }
            button #objects title="Draw objects, references and roots (O)" { "Objects" }
            button #all hidden title="Back to all the heaps (Escape)" { "All heaps" }
            div #when {
                input #scrub type="range" min="0" value="0" aria-label="Bytes allocated";
                output #clock for="scrub" {}
            }
        }
    }
}

fn page(map: &HeapMap, reel: &Reel<'_>) -> Markup {
    let label = one_line(&map.label);
    html! {
        (DOCTYPE)
        html lang="en" data-gclab=(PAGE) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
                title { (label) " - gclab map" }
                style { (PreEscaped(include_str!("../theme.css"))) (PreEscaped(include_str!("map.css"))) }
            }
            body {
                header {
                    h1 { (label) }
                    p {
                        (captions::subject(map)) " Addresses run like text. "
                        span #on-cells { "A cell is " (map.cell_bytes) ", filled from the bottom; point at one for details." }
                        span #on-objects { "Boxes are objects, and arrows are references; point at a box for details." }
                        @if let Some(sentence) = captions::ample(map) { " " (sentence) }
                        @if map.is_snapshot { " " (NO_LIFETIMES) }
                    }
                }
                noscript { p { "This page needs JavaScript." } }
                (controls())
                ul #legend {}
                main #panes {}
                p #axes.faint {
                    "Under each heap: its totals now, then its " span.swatch.live {} "live and " span.swatch.dead {} "dead bytes over the whole run, with a tick for each pause. "
                    "Choose a name to enlarge that heap."
                }
                div #tip hidden {}
                footer {
                    "Keys: Space plays; ← and → step; Page Up and Page Down, or P and N, go to each side of a collection; "
                    "Home and End; C changes the colouring; O shows objects; comma and full stop replay a collection; Escape shows all heaps. "
                    "On a heap that has the focus, Shift and the arrows point at cells."
                }
                script #index type="text/plain" { (PreEscaped(pack(&index(map, reel)))) }
                @for stills in &reel.panes {
                    script.frames type="text/plain" { @for still in stills { (PreEscaped(&still.packed)) "\n" } }
                }
                script type="module" {
                    @for line in SCRIPT.lines().filter(|line| !line.starts_with("import ")) { (PreEscaped(line)) "\n" }
                }
            }
        }
    }
}

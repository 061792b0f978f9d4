//! The frames that a page keeps, compressed and within a size.

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use gclab_record::map::{Cells, Event, Frame, Graph, HeapMap};
use serde::Serialize;

/// Low, because a page has hundreds of frames to compress.
const LEVEL: u32 = 3;

/// JSON, as zlib data in base64. So no user's text can end the element that holds it.
pub(super) fn pack(value: &impl Serialize) -> String {
    let text = serde_json::to_vec(value).expect("a map is plain data");
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(LEVEL));
    let packed = encoder.write_all(&text).and_then(|()| encoder.finish());
    BASE64_STANDARD.encode(packed.expect("memory can be written"))
}

#[derive(Serialize)]
struct Picture<'a> {
    cells: &'a Cells,
    graph: &'a Option<Graph>,
}

/// A frame, with its cells and objects packed.
pub(super) struct Still<'a> {
    pub(super) frame: &'a Frame,
    pub(super) packed: String,
}

/// Each pane's frames.
pub(super) struct Reel<'a> {
    pub(super) panes: Vec<Vec<Still<'a>>>,
}

impl<'a> Reel<'a> {
    pub(super) fn of(map: &'a HeapMap) -> Reel<'a> {
        let still = |frame: &'a Frame| Still {
            frame,
            packed: pack(&Picture { cells: &frame.cells, graph: &frame.graph }),
        };
        Reel {
            panes: map.panes.iter().map(|pane| pane.frames.iter().map(still).collect()).collect(),
        }
    }

    /// Drops moments from all panes alike, until that has saved some bytes. Says whether it dropped any.
    pub(super) fn thin(&mut self, bytes: usize, order: &mut impl Iterator<Item = u64>) -> bool {
        let mut saved = 0;
        while saved < bytes
            && let Some(lost) = order.next()
        {
            for stills in &mut self.panes {
                let dropped = stills.extract_if(.., |still| still.frame.instructions == lost);
                saved += dropped.map(|still| still.packed.len()).sum::<usize>();
            }
        }
        saved > 0
    }
}

/// How many pauses some frames show.
pub(super) fn pauses_in(stills: &[Still<'_>]) -> usize {
    stills.iter().filter(|still| matches!(still.frame.event, Event::After(_))).count()
}

//! What was found in a V8 heap snapshot, as pages.

use gclab_record::snapshot::{HeldStrings, Holder, SnapshotProfile};
use maud::html;

use super::{
    CURE, NO_LIFETIMES, answer, contents, fan_out, held_size, live_totals, parent_size, sharing,
    types, unknowns,
};
use crate::format::{count, one_line, plural, rough_percent};
use crate::page::{bullets, document, table};
use crate::profile::page::{SIZES, SPEED_UPS, STYLE, section};
use crate::profile::{share, sizes, speed_ups};
use crate::table::Table;

/// A page lists this many paths or types, and this many strings of each path. `--json` has them all.
const MOST_ROWS: usize = 200;
const MOST_PARENTS: usize = 20;

fn parents(holder: &Holder) -> Table {
    let mut table = Table::new(&["the string starts"], &["size", "slices", "id in DevTools"]);
    for parent in holder.parents.iter().take(MOST_PARENTS) {
        let starts = format!("\"{}\"", parent.starts.escape_debug());
        table.push([starts, parent_size(parent), count(parent.slices), format!("@{}", parent.id)]);
    }
    if holder.parents.len() > MOST_PARENTS {
        table.push([format!("and {}", plural(holder.parents.len() - MOST_PARENTS, "more string"))]);
    }
    table
}

/// The strings that only slices keep alive, by the path that holds the slices.
pub fn held_page(found: &HeldStrings) -> String {
    // A path of unknown size may be the worst of all, so it is not lost among the small ones.
    let external =
        found.holders.iter().skip(MOST_ROWS).filter(|holder| holder.external_parents > 0);
    let shown: Vec<_> =
        found.holders.iter().take(MOST_ROWS).chain(external.take(MOST_ROWS)).collect();
    let mut paths = Table::new(&["path to the slices"], &["held", "in"]);
    for holder in &shown {
        paths.push([holder.path.clone(), held_size(holder), contents(holder)]);
    }
    if found.holders.len() > shown.len() {
        paths.push([format!(
            "and {}, which --json lists",
            plural(found.holders.len() - shown.len(), "more path")
        )]);
    }
    let paths = paths.with_bars(1, shown.iter().map(|holder| holder.held_bytes.0 as f64));
    let name = one_line(&found.snapshot);
    let body = html! {
        h1 { "What slices keep alive" }
        p.answer { "In " (name) ", " (answer(found)) }
        @if !shown.is_empty() {
            p { @for (index, piece) in CURE.split('`').enumerate() { @if index % 2 == 1 { code { (piece) } } @else { (piece) } } }
            (table(&paths))
            h2 { "The strings that each path holds" }
            @for (index, holder) in shown.iter().enumerate() {
                details open[index == 0] {
                    summary { (one_line(&holder.path)) ": " (held_size(holder)) }
                    @if let Some(sentence) = sharing(holder) { p { (sentence) "." } }
                    (table(&parents(holder)))
                }
            }
            h2 { "What the file cannot tell" }
            (bullets(&unknowns(found)))
        }
    };
    document(crate::slices::PAGE, &format!("{name} - gclab slices"), "", body)
}

/// A snapshot's live objects.
pub fn profile_page(profile: &SnapshotProfile) -> String {
    let name = one_line(&profile.snapshot);
    let body = html! {
        h1 { "Memory profile of " (name) }
        p.answer {
            "It has " (live_totals(profile)) "."
            @if let Some(largest) = profile.types.first() {
                " The largest type is " (one_line(&largest.name)) ", with " (rough_percent(share(largest.tally.bytes, profile.live.bytes))) " of the bytes."
            }
        }
        p.muted { (NO_LIFETIMES) " Nor does it say which lines made its objects." }
        (section("Types", "Each row is the objects of one constructor, or of one of V8's own types in brackets. Sizes are their own, without what they refer to.", &types(profile, MOST_ROWS)))
        div.tables {
            (section("Object sizes", SIZES, &sizes(&profile.sizes, profile.live.bytes)))
            (section("Fan-out", "Each row is the objects with up to that many references, and over half as many.", &fan_out(profile)))
            (section("Parallel tracing", SPEED_UPS, &speed_ups(&profile.shape)))
        }
    };
    document(crate::profile::PAGE, &format!("{name} - gclab profile"), STYLE, body)
}

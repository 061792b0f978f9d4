//! What was found in a V8 heap snapshot, for a person to read.

mod pages;

use gclab_record::Bytes;
use gclab_record::snapshot::{HeldStrings, Holder, Parent, SnapshotProfile};

use crate::format::{clipped, count, list, one_line, percent, plural, significant};
use crate::profile::{share, sizes, speed_ups, tallies};
use crate::table::Table;
pub use pages::{held_page, profile_page};

/// What every report on a snapshot must say.
pub const NO_LIFETIMES: &str = "A snapshot has no lifetimes, so it cannot judge nurseries.";

const SHOWN_HOLDERS: usize = 10;
const SHOWN_PARENTS: usize = 3;

const CURE: &str = "The cure is to copy a slice before keeping it, as `structuredClone(slice)` does. From 13 characters up,\n\
    the results of `slice`, `substring`, `split`, `trim` and a regular expression share their parent.";

/// How much only slices keep alive.
fn answer(found: &HeldStrings) -> String {
    if found.holders.is_empty() {
        let slices = plural(found.live_slices as usize, "slice");
        return format!("no string is kept alive by slices alone. It has {slices}.");
    }
    format!(
        "slices alone keep {}{} alive, in {}. That is {}, or {} of the live heap.",
        if found.external_parents > 0 { "more than " } else { "" },
        decimal(found.held_bytes),
        plural(found.held_parents as usize, "string"),
        found.held_bytes,
        percent(share(found.held_bytes, found.live_bytes)),
    )
}

/// The strings that only slices keep alive, by the path that holds the slices.
pub fn held(found: &HeldStrings) -> String {
    let mut text = format!("{}: {}\n", one_line(&found.snapshot), answer(found));
    if found.holders.is_empty() {
        return text;
    }
    // A path of unknown size may be the worst of all, so it is not lost among the small ones.
    let (largest, rest) = found.holders.split_at(found.holders.len().min(SHOWN_HOLDERS));
    let external: Vec<_> =
        rest.iter().filter(|holder| holder.external_parents > 0).take(SHOWN_HOLDERS).collect();
    text.extend(largest.iter().chain(external.iter().copied()).map(holder));
    if rest.len() > external.len() {
        let bytes = rest.iter().map(|holder| holder.held_bytes).sum::<Bytes>()
            - external.iter().map(|holder| holder.held_bytes).sum();
        let paths = plural(rest.len() - external.len(), "more path");
        text += &format!("\nand {} held by {paths}, which --json lists\n", decimal(bytes));
    }
    let unknowns: String = unknowns(found).iter().map(|unknown| format!("  {unknown}\n")).collect();
    format!("{text}\n{CURE}\n\nWhat the file cannot tell\n{unknowns}")
}

/// In the units that DevTools uses.
fn decimal(bytes: Bytes) -> String {
    let size = bytes.0 as f64;
    match [("GB", 1e9), ("MB", 1e6), ("kB", 1e3)]
        .into_iter()
        .find(|(_, unit)| size >= unit * 0.9995)
    {
        Some((name, unit)) => format!("{} {name}", significant(size / unit)),
        None => format!("{size} B"),
    }
}

/// What a path holds, in strings and slices.
fn contents(holder: &Holder) -> String {
    let parents = &holder.parents;
    let slices: u64 = parents.iter().map(|parent| parent.slices).sum();
    let characters: Option<u64> = parents.iter().map(|parent| parent.slice_characters).sum();
    format!(
        "{}{}, for {}{}",
        plural(parents.len(), "string"),
        if holder.external_parents > 0 {
            format!(" ({} external)", count(holder.external_parents))
        } else {
            String::new()
        },
        plural(slices as usize, "slice"),
        characters
            .map(|sum| format!(" of {} in all", plural(sum as usize, "character")))
            .unwrap_or_default(),
    )
}

fn held_size(holder: &Holder) -> String {
    let floor = if holder.external_parents > 0 { "More than " } else { "" };
    format!("{floor}{}", decimal(holder.held_bytes))
}

fn sharing(holder: &Holder) -> Option<String> {
    let others = one_line(&list(&holder.shared_with));
    let size = decimal(holder.shared_bytes);
    (!others.is_empty())
        .then(|| format!("{size} of it is also held by other slices, such as those in {others}"))
}

fn holder(holder: &Holder) -> String {
    let parents = &holder.parents;
    let mut text = format!(
        "\n{} held by {}\n  {}\n",
        held_size(holder),
        one_line(&holder.path),
        contents(holder)
    );
    text.extend(sharing(holder).map(|sentence| format!("  {sentence}\n")));
    text.extend(parents.iter().take(SHOWN_PARENTS).map(parent));
    if parents.len() > SHOWN_PARENTS {
        text += &format!("  and {} more\n", count((parents.len() - SHOWN_PARENTS) as u64));
    }
    text
}

fn parent_size(parent: &Parent) -> String {
    if parent.is_external { "external".to_owned() } else { decimal(parent.held_bytes) }
}

fn parent(parent: &Parent) -> String {
    format!("  {:>8}  \"{}\"  @{}\n", parent_size(parent), parent.starts.escape_debug(), parent.id)
}

fn unknowns(found: &HeldStrings) -> Vec<String> {
    let mut parents = found.holders.iter().flat_map(|holder| &holder.parents);
    let mut unknowns = vec![if parents.all(|parent| parent.slice_characters.is_some()) {
        "Where the slices start, and so whether they overlap.".to_owned()
    } else {
        "The slices' lengths, and so how much of each string is still in use.".to_owned()
    }];
    if found.external_parents > 0 {
        unknowns.push(format!(
            "The size of {}, whose characters are outside V8's heap and are not counted above.",
            plural(found.external_parents as usize, "external string")
        ));
    }
    unknowns
}

fn types(profile: &SnapshotProfile, top: usize) -> Table {
    let rows = profile.types.iter().take(top).map(|each| (clipped(&each.name, 60), each.tally));
    let mut types = tallies("type", rows, profile.live.bytes);
    if profile.types.len() > top {
        types.push([format!("and {}", plural(profile.types.len() - top, "more type"))]);
    }
    types
}

fn fan_out(profile: &SnapshotProfile) -> Table {
    let rows = profile.fan_out.iter().map(|class| (count(class.most_references), class.tally));
    tallies("references up to", rows, profile.live.bytes)
}

fn live_totals(profile: &SnapshotProfile) -> String {
    format!(
        "{} live in {}, with {} and {}",
        profile.live.bytes,
        plural(profile.live.objects as usize, "object"),
        plural(profile.references as usize, "reference"),
        plural(profile.roots as usize, "root"),
    )
}

/// A snapshot's profile, with at most `top` types.
pub fn profile(profile: &SnapshotProfile, top: usize) -> String {
    let mut text = format!("{}: {}\n", one_line(&profile.snapshot), live_totals(profile));
    let depth = format!(
        "Speed-up of tracing that the heap's shape allows (depth {})",
        count(profile.shape.depth)
    );
    let sections = [
        ("Types", types(profile, top)),
        ("Object sizes", sizes(&profile.sizes, profile.live.bytes)),
        ("Fan-out", fan_out(profile)),
        (&depth, speed_ups(&profile.shape)),
    ];
    for (title, table) in sections.iter().filter(|(_, table)| !table.is_empty()) {
        text += &format!("\n{title}\n{}", table.terminal());
    }
    format!("{text}\n{NO_LIFETIMES}\n")
}

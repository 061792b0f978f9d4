//! A program's profile as a page: the answer, the annotated source, and then the rest.

use gclab_record::Pinning;
use gclab_record::profile::Profile;
use maud::{Markup, html};

use super::listing::{Listing, SourceFile};
use super::{PAGE, highs, mutation, sizes, speed_ups};
use crate::format::{count, one_line, percent, plural, rough_percent};
use crate::page::{document, prose, table};
use crate::table::Table;

/// The style of both sorts of profile.
pub(crate) const STYLE: &str = include_str!("listing.css");
pub(crate) const SIZES: &str = "Each row is the objects of up to that size, and over half of it.";
pub(crate) const SPEED_UPS: &str = "How many times as fast as one thread several could trace this heap, if sharing the work cost \
    nothing: when they finish each level of the graph before the next, and in the best order.";

/// A table under its title and a line on how to read it, unless it is empty.
pub(crate) fn section(title: &str, note: &str, contents: &Table) -> Markup {
    html! { @if !contents.is_empty() { section { h3 { (title) } p.muted { (note) } (table(contents)) } } }
}

fn live_over_time(profile: &Profile) -> Table {
    let mut table = Table::new(&["allocated so far"], &["live"]);
    for moment in highs(profile) {
        table.push([moment.allocated_bytes, moment.live_bytes].map(|size| size.to_string()));
    }
    table.with_bars(1, highs(profile).map(|moment| moment.live_bytes.0 as f64))
}

fn survival(profile: &Profile) -> Table {
    let mut table = Table::new(&["age"], &["still live"]);
    for class in &profile.survival {
        table.push([format!("{} to {}", class.from_bytes, class.to_bytes), percent(class.share)]);
    }
    // A share's bar is full at 100%, whatever the greatest share is.
    table.with_bars(1, profile.survival.iter().map(|class| class.share).chain([1.0]))
}

/// The profile of a program that was made from some sources, as a page that needs nothing else.
pub fn page(profile: &Profile, sources: &[SourceFile<'_>]) -> String {
    let label = one_line(&profile.job.label);
    let listing = Listing::of(profile);
    let pinning = profile.survey.pinning;
    let leaders = [
        ("allocated", listing.leader(|line| line.allocated.bytes)),
        ("live at the peak", listing.leader(|line| line.live)),
        ("pinned", listing.leader(|line| line.pinned())),
    ];
    let body = html! {
        h1 { "Memory profile of " (label) }
        p.answer {
            "It allocates " (profile.allocated.bytes) " in " (plural(profile.allocated.objects as usize, "object"))
            ", and at most " (profile.survey.peak_live_bytes) " is live at once."
            @if !profile.pinned.is_empty() { (prose(&format!(" Slices keep up to {} pinned.", pinning.pinned()))) }
        }
        ul {
            @for (what, leader) in leaders {
                @if let Some((line, share)) = leader { li { "The largest share of what is " (what) ", " (rough_percent(share)) ", is made at " (line) } }
            }
            @if profile.pinned.is_empty() { li { "Slices were never seen to pin as much as " (Pinning::NOTABLE) "." } }
        }
        nav { a href="#whole" { "Skip to the heap as a whole" } }
        h2 { "Line by line" }
        p.muted {
            "A line's figures are for the objects that it made, or that the library made for it. A bar is its share of the column. "
            "Pinned bytes are those of the moment when most was pinned. No figure depends on the collector."
        }
        (listing.tables(sources))
        h2 #whole { "The heap as a whole" }
        p { (count(profile.instructions)) " instructions ran, with " (mutation(profile)) "." }
        div.tables {
            (section("Live heap over time", "The most that was live in each stretch of the run.", &live_over_time(profile)))
            (section("Survival", "The share of bytes that live to each age. An object's age is the bytes allocated since it was made.", &survival(profile)))
            (section("Object sizes", SIZES, &sizes(&profile.sizes, profile.allocated.bytes)))
            (section("Parallel tracing, at the peak", SPEED_UPS, &speed_ups(&profile.shape)))
        }
    };
    document(PAGE, &format!("{label} - gclab profile"), STYLE, body)
}

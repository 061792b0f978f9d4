//! A program's profile, for a person to read.

mod listing;
pub(crate) mod page;

use gclab_record::explanation::Survival;
use gclab_record::profile::{Line, Moment, Profile, Shape, SizeClass, Tally};
use gclab_record::{Bytes, Pinning};

use crate::format::{clipped, count, one_line, percent, plural, significant, times};
use crate::table::Table;
pub use listing::SourceFile;
pub use page::page;

/// The kind of page, for [`opening`](crate::page::opening).
pub const PAGE: &str = "profile";

/// How many stretches of the run the live size is shown for.
pub(crate) const STRETCHES: u64 = 12;
pub(crate) const BAR_WIDTH: f64 = 30.0;

/// The whole profile, with at most `top` source lines in each table.
pub fn describe(profile: &Profile, top: usize) -> String {
    let Tally { objects, bytes } = profile.allocated;
    let mut text = format!(
        "{}: {} instructions, {bytes} allocated in {}, {} live at the peak\n",
        one_line(&profile.job.label),
        count(profile.instructions),
        plural(objects as usize, "object"),
        profile.survey.peak_live_bytes,
    );
    let sections = [
        ("Allocation by line", lines(&profile.lines, top)),
        ("Object sizes", sizes(&profile.sizes, bytes)),
        ("Live heap over time (the most in each stretch of allocation)", timeline(profile)),
        ("Live at the peak, by line", lines(&profile.live_at_peak, top)),
        ("Survival (age is the allocation since)", survival(&profile.survival)),
    ];
    for (title, table) in sections.iter().filter(|(_, table)| !table.is_empty()) {
        text += &format!("\n{title}\n{}", table.terminal());
    }
    format!(
        "{text}{}\nMutation\n {}\n{}",
        shape(&profile.shape),
        mutation(profile),
        pinning(profile, top)
    )
}

pub(crate) fn share(part: Bytes, whole: Bytes) -> f64 {
    part.0 as f64 / whole.0.max(1) as f64
}

/// As much of a source line as a table has room for.
pub(crate) fn excerpt(text: &str) -> String {
    clipped(text, 44)
}

fn bar(fraction: f64) -> String {
    format!(
        "{:<1$}",
        "#".repeat((fraction.min(1.0) * BAR_WIDTH).round() as usize),
        BAR_WIDTH as usize
    )
}

fn lines(lines: &[Line], top: usize) -> Table {
    let total: Bytes = lines.iter().map(|line| line.tally.bytes).sum();
    let mut table = Table::new(&["line", "source"], &["bytes", "share", "objects"]);
    for Line { place, text, tally, .. } in lines.iter().take(top) {
        table.push([
            place.clone(),
            excerpt(text),
            tally.bytes.to_string(),
            percent(share(tally.bytes, total)),
            count(tally.objects),
        ]);
    }
    if lines.len() > top {
        table.push([format!("and {}", plural(lines.len() - top, "more line"))]);
    }
    table
}

pub(crate) fn sizes(classes: &[SizeClass], whole: Bytes) -> Table {
    tallies(
        "size up to",
        classes.iter().map(|class| (class.most_bytes.to_string(), class.tally)),
        whole,
    )
}

/// Some objects in each row, and their share of the whole.
pub(crate) fn tallies(
    heading: &str,
    rows: impl Iterator<Item = (String, Tally)>,
    whole: Bytes,
) -> Table {
    let mut table = Table::new(&[heading], &["objects", "bytes", "share"]);
    let mut sizes = Vec::new();
    for (label, Tally { objects, bytes }) in rows {
        table.push([label, count(objects), bytes.to_string(), percent(share(bytes, whole))]);
        sizes.push(bytes.0 as f64);
    }
    table.with_bars(2, sizes)
}

/// The moment at which most is live, in each stretch of the run's allocation.
fn highs(profile: &Profile) -> impl Iterator<Item = &Moment> {
    let width = profile.allocated.bytes.0 / STRETCHES + 1;
    let stretch_of = move |moment: &Moment| moment.allocated_bytes.0 / width;
    let stretches =
        profile.timeline.chunk_by(move |left, right| stretch_of(left) == stretch_of(right));
    stretches.filter_map(|stretch| stretch.iter().max_by_key(|moment| moment.live_bytes))
}

fn timeline(profile: &Profile) -> Table {
    let mut table = Table::new(&["allocated"], &["live", ""]);
    for most in highs(profile) {
        let height = share(most.live_bytes, profile.survey.peak_live_bytes);
        table.push([most.allocated_bytes.to_string(), most.live_bytes.to_string(), bar(height)]);
    }
    table
}

pub(crate) fn survival(classes: &[Survival]) -> Table {
    let mut table = Table::new(&["age"], &["still live", ""]);
    for class in classes {
        table.push([
            format!("{} to {}", class.from_bytes, class.to_bytes),
            percent(class.share),
            bar(class.share),
        ]);
    }
    table
}

pub(crate) fn speed_ups(shape: &Shape) -> Table {
    let mut table = Table::new(&["threads"], &["level by level", "at most"]);
    for row in &shape.speed_ups {
        table.push([
            row.threads.to_string(),
            significant(row.level_by_level),
            significant(row.at_most),
        ]);
    }
    table
}

fn shape(shape: &Shape) -> String {
    let table = speed_ups(shape);
    if table.is_empty() {
        return String::new();
    }
    format!(
        "\nSpeed-up of tracing that the heap's shape allows (at the peak: {}, depth {})\n{}",
        plural(shape.objects as usize, "object"),
        count(shape.depth),
        table.terminal()
    )
}

fn mutation(profile: &Profile) -> String {
    let per =
        |unit: f64, total: u64| significant(profile.stores as f64 * unit / total.max(1) as f64);
    format!(
        "{} to fields and elements, {} of them of references: {} per 1,000 instructions, {} per KiB allocated",
        plural(profile.stores as usize, "store"),
        count(profile.reference_stores),
        per(1000.0, profile.instructions),
        per(1024.0, profile.allocated.bytes.0),
    )
}

fn pinning(profile: &Profile, top: usize) -> String {
    let most = profile.survey.pinning;
    if profile.pinned.is_empty() {
        return format!(
            "\nSlices\n They were never seen to pin as much as {}.\n",
            Pinning::NOTABLE
        );
    }
    let mut text = format!(
        "\nSlices\n At worst they pin {}: {} is held for {} that is visible, {}.\n",
        most.pinned(),
        most.held_bytes,
        most.visible_bytes,
        times(most.ratio()),
    );
    for line in profile.pinned.iter().take(top) {
        let parents = plural(line.parents as usize, if line.arrays { "array" } else { "string" });
        text += &format!(
            " {} pinned in {parents} from {}\n     {}\n",
            line.pinned(),
            line.place,
            line.text
        );
        text.extend(line.path.iter().map(|path| format!("     held by {path}\n")));
    }
    text
}

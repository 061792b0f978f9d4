//! What a report calls the things that it compares.

use std::collections::BTreeSet;

use crate::results::Results;

/// A variant's collector, options and other settings, each with the mark that comes before it.
fn parts(variant: &str) -> Vec<&str> {
    let marks = [":", " + ", " (build "];
    let mut starts: Vec<_> =
        marks.iter().flat_map(|mark| variant.match_indices(mark)).map(|(start, _)| start).collect();
    starts.extend([0, variant.len()]);
    starts.sort_unstable();
    starts.dedup();
    starts.windows(2).map(|ends| &variant[ends[0]..ends[1]]).collect()
}

/// The name of a variant's collector.
pub(crate) fn collector(variant: &str) -> &str {
    parts(variant).first().copied().unwrap_or_default()
}

impl Results {
    /// What one variant is. Two settings of one collector are not two collectors.
    pub(crate) fn noun(&self) -> &'static str {
        let collectors: BTreeSet<_> = self.variants.iter().map(|name| collector(name)).collect();
        let specs: BTreeSet<_> = self.all_cells().map(|cell| &cell.settings.gc).collect();
        let policies: BTreeSet<_> = self.all_cells().map(|cell| &cell.settings.slices.0).collect();
        match self.variants.len() {
            count if count == collectors.len() => "collector",
            count if count == policies.len() && specs.len() == 1 => "slice policy",
            _ => "configuration",
        }
    }

    /// A variant without the parts that all of them have, such as `nursery=1M:tenure=2`. No two are alike.
    pub(crate) fn short_name(&self, variant: &str) -> String {
        let is_shared = |part: &&str| self.variants.iter().all(|other| parts(other).contains(part));
        let own = |variant| -> String {
            parts(variant).into_iter().filter(|part| !is_shared(part)).collect()
        };
        // Only options read well without their collector.
        match own(variant) {
            own if own.starts_with(':') => own[1..].to_owned(),
            own if own.is_empty() || own.starts_with(' ') => collector(variant).to_owned() + &own,
            own => own,
        }
    }
}

//! What a report calls the things that it compares.

use std::collections::BTreeSet;

use gclab_record::PolicyName;

use crate::cell::Level;
use crate::results::{Results, Workload};

/// A collector's phrase is cut after this many words.
const LONGEST_PHRASE: usize = 8;

/// A variant's collector, options and other settings, each with the mark that comes before it.
fn parts(variant: &str) -> Vec<&str> {
    let marks = [":", " + ", " (build "];
    let mut starts: Vec<_> =
        marks.iter().flat_map(|mark| variant.match_indices(mark)).map(|(start, _)| start).collect();
    // A slice policy may have a colon of its own.
    let settings = variant.find(" + ").unwrap_or(variant.len());
    starts.retain(|&start| start < settings || !variant[start..].starts_with(':'));
    starts.extend([0, variant.len()]);
    starts.sort_unstable();
    starts.dedup();
    starts.windows(2).map(|ends| &variant[ends[0]..ends[1]]).collect()
}

/// The name of a variant's collector.
fn collector(variant: &str) -> &str {
    parts(variant).first().copied().unwrap_or_default()
}

/// A variant's slice policy.
pub(crate) fn policy(variant: &str) -> PolicyName {
    let mut settings = parts(variant).into_iter().filter_map(|part| part.strip_prefix(" + "));
    let named = settings.find(|setting| setting.starts_with("copy") || setting.starts_with("trim"));
    named.map_or_else(PolicyName::share, |name| PolicyName(name.to_owned()))
}

/// What a slice policy does, in a phrase.
fn policy_phrase(policy: &PolicyName) -> &'static str {
    match policy.0.as_str() {
        "copy" => "slices copied",
        _ if policy.is_share() => "slices shared",
        _ if policy.is_trim() => "parents trimmed",
        _ => "short slices copied",
    }
}

impl Level {
    /// Its name where nothing else says that it is a heap.
    pub(crate) fn heap(self) -> String {
        if self == Level::USUAL {
            "resizing heap".to_owned()
        } else {
            format!("heap {}", self.name())
        }
    }

    /// Its size, in the unit of its kind, if it has one.
    pub(crate) fn size(self) -> Option<f64> {
        match self {
            Level::Fixed(size) => Some(size.0 as f64),
            _ => self.factor(),
        }
    }
}

impl Results {
    /// The heaps whose sizes are stated as one level's is, in rising order, with those sizes.
    pub(crate) fn comparable_levels(&self, level: Level) -> Vec<(Level, f64)> {
        let kind = std::mem::discriminant(&level);
        let alike = self.levels.iter().filter(|other| std::mem::discriminant(*other) == kind);
        alike.filter_map(|&other| Some((other, other.size()?))).collect()
    }

    /// The names of the programs that were run.
    pub fn program_names(&self) -> BTreeSet<String> {
        self.workloads.iter().map(|workload| workload.job.program.name.clone()).collect()
    }

    pub(crate) fn what_it_models(&self, workload: &Workload) -> Option<&str> {
        self.programs.get(&workload.job.program.name).map(String::as_str)
    }

    /// The collector that every variant is a setting of, if there are several and there is one.
    pub(crate) fn only_collector(&self) -> Option<&str> {
        let first = collector(self.variants.first().filter(|_| self.variants.len() > 1)?);
        self.variants.iter().all(|variant| collector(variant) == first).then_some(first)
    }

    /// All that is known of what a variant's collector is.
    pub(crate) fn description(&self, variant: &str) -> &str {
        self.collectors.get(collector(variant)).map_or("", String::as_str)
    }

    /// That description, up to its first semicolon.
    pub(crate) fn collector_phrase(&self, variant: &str) -> String {
        let clause = self.description(variant).split(';').next().unwrap_or_default();
        let words: Vec<_> = clause.split_whitespace().collect();
        match words.len() {
            ..=LONGEST_PHRASE => words.join(" "),
            _ => words[..LONGEST_PHRASE].join(" ") + "…",
        }
    }

    /// What a variant's collector is and what its slice policy does, unless all variants share those.
    pub(crate) fn own_phrases(&self, variant: &str) -> Vec<String> {
        let collector = self.only_collector().is_none().then(|| self.collector_phrase(variant));
        let own = policy(variant);
        let differs = self.variants.iter().any(|other| policy(other) != own);
        let phrases = collector.into_iter().chain(differs.then(|| policy_phrase(&own).to_owned()));
        phrases.filter(|phrase| !phrase.is_empty()).collect()
    }

    /// What one variant is. Two settings of one collector are not two collectors.
    pub(crate) fn noun(&self) -> &'static str {
        let collectors: BTreeSet<_> = self.variants.iter().map(|name| collector(name)).collect();
        let policies: BTreeSet<_> = self.variants.iter().map(|name| policy(name).0).collect();
        let specs: BTreeSet<_> =
            self.variants.iter().map(|name| name.split(" + ").next()).collect();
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

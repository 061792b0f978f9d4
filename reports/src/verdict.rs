//! Verdicts: how the collectors rank by one figure, and which of them may be the best.
//!
//! The answer, the scorecard, the findings and the grids all read these, so they cannot disagree.

use crate::analysis::{Analysis, Contrast, Field, Metric};
use crate::cell::Level;
use crate::results::Workload;

/// Collectors that are known to be within this share of each other are called close.
const CLOSE: f64 = 0.1;

/// One collector in a ranking.
pub(crate) struct Place<'a> {
    pub(crate) variant: &'a str,
    /// Its figure over that of the first.
    pub(crate) behind: Contrast,
    /// The best collector that is shown to beat it, if any is.
    pub(crate) beaten_by: Option<&'a str>,
}

/// Why the runs do not single out the best.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Doubt {
    /// A cell has one run, which says nothing of luck.
    OneRun,
    /// The figure is counted, and a cell's runs all had their collections in the same places.
    NotVaried,
    /// The contenders are within this share of the first.
    Close(f64),
    /// The gaps are no wider than the noise floor, or than one collection's work. More runs would not help.
    Narrow,
    /// The runs differ too much for their number.
    FewRuns,
}

/// A ranking by one figure, over one workload or several.
pub(crate) struct Verdict<'a> {
    pub(crate) metric: Metric,
    /// There is none for minimum heaps.
    pub(crate) level: Option<Level>,
    pub(crate) workloads: Vec<&'a Workload>,
    /// The best first. There are none without a workload.
    pub(crate) places: Vec<Place<'a>>,
    /// Those that have the figure for too few workloads.
    pub(crate) unranked: Vec<&'a str>,
}

impl<'a> Verdict<'a> {
    /// Ranks a field. `contrast` sets one of its collectors against another.
    pub(crate) fn new(
        (metric, level): (Metric, Option<Level>),
        field: Field<'a>,
        contrast: impl Fn(&[&Workload], &str, &str) -> Option<Contrast>,
        is_shown: impl Fn(&Contrast) -> bool,
    ) -> Verdict<'a> {
        let Field { variants, workloads, unranked } = field;
        let contrast = |left: &str, right: &str| contrast(&workloads, left, right);
        let score = |&variant: &&'a str| Some((variant, contrast(variant, variant)?.left_mean()));
        let mut ranking: Vec<_> = variants.iter().filter_map(score).collect();
        ranking.sort_by(|(_, left), (_, right)| left.total_cmp(right));
        let place = |(index, &(variant, _)): (usize, &(&'a str, f64))| {
            let mut ahead = ranking[..index].iter().map(|&(other, _)| other);
            Some(Place {
                variant,
                behind: contrast(variant, ranking[0].0)?,
                beaten_by: ahead
                    .find(|other| contrast(variant, other).is_some_and(|gap| is_shown(&gap))),
            })
        };
        let places = ranking.iter().enumerate().filter_map(place).collect();
        Verdict { metric, level, workloads, places, unranked }
    }

    pub(crate) fn place(&self, variant: &str) -> Option<&Place<'a>> {
        self.places.iter().find(|place| place.variant == variant)
    }

    /// Those that no other is shown to beat. With 95% confidence, the best is one of them.
    pub(crate) fn contenders(&self) -> Vec<&'a str> {
        let unbeaten = self.places.iter().filter(|place| place.beaten_by.is_none());
        unbeaten.map(|place| place.variant).collect()
    }

    /// Whether any two are shown to differ.
    pub(crate) fn is_decisive(&self) -> bool {
        self.places.iter().any(|place| place.beaten_by.is_some())
    }

    /// Whether to pick a collector out as a contender. Where one is a contender only for being too noisy to
    /// judge, behind another that is beaten, none is picked out, as the marks would look like a mistake.
    pub(crate) fn favours(&self, variant: &str) -> bool {
        let leaders = self.places.iter().take_while(|place| place.beaten_by.is_none()).count();
        let (leaders, rest) = self.places.split_at(leaders);
        !rest.is_empty()
            && rest.iter().all(|place| place.beaten_by.is_some())
            && leaders.iter().any(|place| place.variant == variant)
    }

    /// The first, and the last that it is shown to beat.
    pub(crate) fn widest_gap(&self) -> Option<(&'a str, &Place<'a>)> {
        let first = self.places.first()?.variant;
        Some((first, self.places.iter().rfind(|place| place.beaten_by == Some(first))?))
    }

    /// A workload without which the first would keep under a third of its lead over a collector that it beats.
    pub(crate) fn carrier(&self) -> Option<&'a Workload> {
        let first = self.places.first().filter(|_| self.workloads.len() > 1)?.variant;
        let carries = |&index: &usize| {
            let mut beaten = self.places.iter().filter(|place| place.beaten_by == Some(first));
            beaten.any(|place| place.behind.without(index).ratio() < place.behind.ratio().cbrt())
        };
        (0..self.workloads.len()).find(carries).map(|index| self.workloads[index])
    }

    /// Why there are several contenders, if there are.
    pub(crate) fn doubt(&self) -> Option<Doubt> {
        let rivals: Vec<_> =
            self.places.iter().skip(1).filter(|place| place.beaten_by.is_none()).collect();
        rivals.first()?;
        // A minimum heap is found once, and exactly.
        let Some(level) = self.level else { return Some(Doubt::Narrow) };
        if rivals.iter().any(|rival| rival.behind.p_value().is_none()) {
            let mut cells = self.contenders().into_iter().flat_map(|variant| {
                self.workloads.iter().filter_map(move |workload| workload.finished(variant, level))
            });
            let has_one_run = cells.any(|cell| cell.runs.len() == 1);
            return Some(if has_one_run { Doubt::OneRun } else { Doubt::NotVaried });
        }
        let reach =
            |rival: &&Place<'_>| rival.behind.interval().map_or(f64::MAX, |(_, high)| high - 1.0);
        let reach = rivals.iter().map(reach).fold(0.0, f64::max);
        Some(match reach {
            ..=CLOSE => Doubt::Close(reach),
            _ if rivals.iter().all(|rival| rival.behind.is_out_of_reach(CLOSE)) => Doubt::Narrow,
            _ => Doubt::FewRuns,
        })
    }
}

impl<'a> Analysis<'a> {
    fn judge(&self, metric: Metric, level: Level, field: Field<'a>) -> Verdict<'a> {
        Verdict::new(
            (metric, Some(level)),
            field,
            |workloads, left, right| self.contrast(metric, workloads, level, left, right),
            |contrast| self.is_shown(contrast),
        )
    }

    /// The ranking across workloads.
    pub(crate) fn verdict(&self, metric: Metric, level: Level) -> Verdict<'a> {
        self.judge(metric, level, self.contest(metric, level, &self.results.workloads))
    }

    /// The ranking on one workload.
    pub(crate) fn verdict_on(
        &self,
        metric: Metric,
        level: Level,
        workload: &'a Workload,
    ) -> Verdict<'a> {
        self.judge(metric, level, self.contest(metric, level, std::slice::from_ref(workload)))
    }

    /// The ranking by minimum heap, over some workloads.
    pub(crate) fn min_heap_verdict(&self, workloads: &'a [Workload]) -> Verdict<'a> {
        let size =
            |variant: &str, workload: &Workload| Some(workload.min_heaps.get(variant)?.ok()?.total);
        let variants = self.results.variants.iter().map(String::as_str).collect();
        let field =
            Field::new(variants, workloads, |variant, workload| size(variant, workload).is_some());
        let contrast = |workloads: &[&Workload], left: &str, right: &str| {
            let sizes =
                workloads.iter().map(|workload| size(left, workload).zip(size(right, workload)));
            Contrast::of_minimum_heaps(&sizes.collect::<Option<Vec<_>>>()?)
        };
        Verdict::new((Metric::Memory, None), field, contrast, Contrast::is_wide)
    }

    /// The ranking by memory: by minimum heaps, or else by what a heap took that resized itself. In a
    /// heap of a fixed size, what a collector takes says nothing of what it needs.
    pub(crate) fn memory_verdict(&self, level: Option<Level>) -> Option<Verdict<'a>> {
        let taken = level.filter(|level| matches!(level, Level::Resizing(_)));
        let taken = taken.map(|level| self.verdict(Metric::Memory, level));
        let mut both = std::iter::once(self.min_heap_verdict(&self.results.workloads)).chain(taken);
        both.find(|verdict| !verdict.places.is_empty())
    }

    /// The same question as a verdict's, on one workload.
    pub(crate) fn part_of(&self, verdict: &Verdict<'a>, workload: &'a Workload) -> Verdict<'a> {
        match verdict.level {
            Some(level) => self.verdict_on(verdict.metric, level, workload),
            None => self.min_heap_verdict(std::slice::from_ref(workload)),
        }
    }

    /// The workloads on which the first by a mean is shown to be beaten, each with who beats it.
    pub(crate) fn losses(&self, verdict: &Verdict<'a>) -> Vec<(&'a Workload, &'a str)> {
        let loss = |&workload: &&'a Workload| {
            let first = verdict.places.first()?.variant;
            Some((workload, self.part_of(verdict, workload).place(first)?.beaten_by?))
        };
        verdict.workloads.iter().filter_map(loss).collect()
    }
}

//! Why one collector beats another on one workload.
//!
//! A gap is split into parts that were measured, as a sum or as a product. A part is the reason only if
//! it is most of the gap. Where no part is, nothing is said.

use gclab_record::{Bytes, Pinning, Survey};

use crate::analysis::{Analysis, Contrast, Metric};
use crate::cell::Cell;
use crate::format::{duration, rough, rough_percent};
use crate::names::policy;
use crate::phases::OUTSIDE;
use crate::results::Workload;
use crate::stats::ALPHA;
use crate::verdict::Verdict;
use crate::work::{Need, Work, share};

/// The share of a gap that its reason must account for.
const MOST: f64 = 2.0 / 3.0;
/// Most objects die young if minor collections trace under this share of what is allocated.
const DIES_YOUNG: f64 = 0.5;
const TRACE: &str = "trace";

/// Whether one factor of a ratio is most of it.
fn is_most_of(factor: f64, ratio: f64) -> bool {
    factor > 1.0 && factor.ln() >= MOST * ratio.ln()
}

/// One figure of two collectors on one workload.
struct Gap<'a, T> {
    workload: &'a Workload,
    better: T,
    worse: T,
    /// The worse one's figure over the better one's.
    ratio: f64,
    /// The better one's name, and the worse one's.
    names: [&'a str; 2],
}

/// A clause on why the second collector is worse than the first.
pub(super) fn reason(
    analysis: &Analysis<'_>,
    verdict: &Verdict<'_>,
    variants: [&str; 2],
    ratio: f64,
) -> Option<String> {
    let workload = *verdict.workloads.first()?;
    let cell = |variant| workload.finished(variant, verdict.level?);
    if verdict.metric == Metric::Memory {
        let [better, worse] = variants.map(|variant| match verdict.level {
            Some(_) => cell(variant)?.need,
            None => workload.min_heaps.get(variant)?.ok(),
        });
        return Gap { workload, better: better?, worse: worse?, ratio, names: variants }
            .in_memory();
    }
    let [better, worse] = variants.map(cell);
    let gap = Gap { workload, better: better?, worse: worse?, ratio, names: variants };
    match verdict.metric {
        Metric::Time => gap.in_time(analysis),
        Metric::LongestPause => gap.in_pauses(),
        Metric::MarkCons => gap.in_work(),
        _ => None,
    }
}

/// A sentence on a workload whose live size is mostly pinned.
pub(super) fn pinning_in(workload: &Workload) -> Option<String> {
    let Survey { peak_live_bytes: live, pinning, .. } = workload.survey.as_ref()?;
    let pinned = pinning.pinned();
    (pinned >= Pinning::NOTABLE && share(pinned, *live) >= MOST).then(|| {
        format!("When slices share, up to {pinned} is pinned, of a peak live size of {live}. `gclab slices` compares the policies that free it.")
    })
}

impl Gap<'_, &Cell> {
    /// Time is the collector's time plus the program's own.
    fn in_time(&self, analysis: &Analysis<'_>) -> Option<String> {
        let name = self.names[1];
        let gap = self.worse.mean_time() - self.better.mean_time();
        let part = |metric| {
            let [better, worse] = [self.better, self.worse].map(|cell| cell.estimate(metric));
            let (better, worse) = (better?.value, worse?.value);
            let p_value = Contrast::new(metric, &[(self.worse, self.better)], 0.0)?.p_value()?;
            let figures = format!("{} against {}", duration(worse), duration(better));
            (worse > better && p_value <= ALPHA).then_some((figures, (worse - better) / gap))
        };
        match (part(Metric::GcTime), part(Metric::OwnTime)) {
            (Some((figures, MOST..)), _) => {
                let detail = self.in_collecting(analysis).map(|detail| format!(": {detail}"));
                Some(format!("{name} collects for {figures}{}", detail.unwrap_or_default()))
            }
            (_, Some((figures, MOST..))) => Some(format!(
                "the program itself runs slower under {name}: its own time is {figures}"
            )),
            (Some((collecting, _)), Some((own, _))) => Some(format!(
                "{name} collects for {collecting}, and the program's own time is {own}"
            )),
            _ => None,
        }
    }

    /// The collector's time is the sum of its phases, and tracing is bytes times the cost of a byte.
    fn in_collecting(&self, analysis: &Analysis<'_>) -> Option<String> {
        let [better, worse] = [self.better, self.worse].map(Cell::mean_collecting_ns);
        let phase = self.worse.costliest_part_against(self.better);
        let phase =
            phase.filter(|&(_, gap)| gap >= MOST * (worse - better)).map(|(phase, _)| phase);
        match phase.filter(|_| self.better.has_parts())? {
            OUTSIDE => return Some("the excess is mostly between pauses".to_owned()),
            TRACE => {}
            phase => return Some(format!("the excess is mostly in its {phase} phase")),
        }
        let slower = self.worse.mean_part_ns(TRACE) / self.better.mean_part_ns(TRACE);
        let work = analysis.contrast(
            Metric::MarkCons,
            &[self.workload],
            self.worse.level,
            &self.worse.variant,
            &self.better.variant,
        )?;
        let cost = slower / work.ratio();
        match work.ratio() {
            more if !more.is_finite() || !slower.is_finite() => None,
            more if analysis.is_shown(&work) && is_most_of(more, slower) => {
                Some(format!("it traces {}× as much", rough(more)))
            }
            _ => is_most_of(cost, slower)
                .then(|| format!("each byte takes it {}× as long to trace", rough(cost))),
        }
    }

    /// A pause is bytes times the cost of a byte. The bytes must differ in every run.
    fn in_pauses(&self) -> Option<String> {
        let sizes = |cell: &Cell| cell.counted(|run| Some(run.work?.largest_pause.0 as f64));
        let most = sizes(self.better)?.into_iter().fold(1.0, f64::max);
        let least = sizes(self.worse)?.into_iter().fold(f64::MAX, f64::min);
        let (better, worse) = self.better.work.zip(self.worse.work)?;
        let only_trace = better.counts_per_object.or(worse.counts_per_object).is_none();
        (only_trace && is_most_of(least / most, self.ratio)).then(|| {
            format!(
                "{} traces up to {} in one pause, against {}",
                self.names[1], worse.largest_pause, better.largest_pause
            )
        })
    }

    /// Tracing is that of minor collections, of whole traces, and of the search for slices to trim.
    fn in_work(&self) -> Option<String> {
        let (better, worse) = self.better.work.zip(self.worse.work)?;
        let [other, name] = self.names;
        let is_most = |part: Bytes| share(part, worse.traced - better.traced) >= MOST;
        let [own, theirs] =
            [self.worse, self.better].map(|cell| Bytes(cell.counter("trim_bytes_traced")));
        if self.better.pauses.count() == 0 {
            return Some(format!("{other} never has to collect"));
        }
        if is_most(own - theirs) {
            return Some(format!("{name} traces {own} to find the slices to trim"));
        }
        if let Some(pinning) =
            self.in_pinning().filter(|_| self.better.counter("slice_bytes_copied") > 0)
        {
            return Some(pinning);
        }
        match [better, worse].map(|work| work.minors.count > 0) {
            [false, true] => {
                let survival = share(worse.minors.kept, worse.minors.allocated);
                (survival >= DIES_YOUNG && is_most(worse.minors.traced)).then(|| {
                    format!(
                        "{} of what is allocated survives {name}'s nursery",
                        rough_percent(survival)
                    )
                })
            }
            [true, false] => {
                let survival = share(
                    better.minors.traced + better.allocated - better.minors.allocated,
                    better.allocated,
                );
                (survival < DIES_YOUNG && is_most_of(1.0 / survival, self.ratio)).then(|| {
                    format!(
                        "at least {} of what is allocated dies in {other}'s nursery",
                        rough_percent(1.0 - survival)
                    )
                })
            }
            [false, false] => self.in_room([better, worse]),
            [true, true] => None,
        }
    }

    /// Without a nursery, the number of traces is the allocation over the room that each trace frees.
    fn in_room(&self, works: [Work; 2]) -> Option<String> {
        let fullest = [self.better.need?.fullest, self.worse.need?.fullest];
        let live = works.map(|work| Bytes(work.traced.0 / work.whole_traces.max(1)));
        let live = live[0].min(live[1]);
        let is_more_often = is_most_of(
            works[1].whole_traces as f64 / works[0].whole_traces.max(1) as f64,
            self.ratio,
        );
        (is_more_often && is_most_of(share(fullest[0] - live, fullest[1] - live), self.ratio)).then(
            || {
                format!(
                    "{} collects when objects fill {}, against {}, and so more often",
                    self.names[1], fullest[1], fullest[0]
                )
            },
        )
    }
}

impl<T> Gap<'_, T> {
    /// The surveys under the two slice policies.
    fn surveys(&self) -> Option<[&Survey; 2]> {
        let [better, worse] = self
            .names
            .map(policy)
            .map(|wanted| self.workload.policies.iter().find(|(policy, _)| *policy == wanted));
        Some([&better?.1, &worse?.1])
    }

    /// Work and memory are both in proportion to the live size, of which a part may be pinned.
    fn in_pinning(&self) -> Option<String> {
        let [better, worse] = self.surveys()?;
        let (live, pinned) = (worse.peak_live_bytes, worse.pinning.pinned());
        let is_pinned = share(pinned, live - better.peak_live_bytes) >= MOST;
        (is_pinned && is_most_of(share(live, better.peak_live_bytes), self.ratio)).then(|| {
            format!(
                "{pinned} is pinned by slices under {}, so {live} is live, against {} under {}",
                policy(self.names[1]),
                better.peak_live_bytes,
                policy(self.names[0])
            )
        })
    }
}

/// The size of one part of the memory needed.
type Part = fn(&Need) -> Bytes;

impl Gap<'_, Need> {
    /// Memory is objects, what lies outside the budget, and room that objects never fill.
    fn in_memory(&self) -> Option<String> {
        let (better, worse) = (self.better, self.worse);
        if let Some(pinning) = self.in_pinning() {
            return Some(pinning);
        }
        // All the parts grow with the live size, so none is the cause if that differs.
        let live = self
            .surveys()
            .map_or(1.0, |[better, worse]| share(worse.peak_live_bytes, better.peak_live_bytes));
        if !is_most_of(self.ratio / live, self.ratio) {
            return None;
        }
        let unfilled =
            |need: &Need| need.total - need.fullest - need.overshoot - need.scratch - need.holes;
        let parts: [(Part, &str); 5] = [
            (|need| need.overshoot, "a native's overshoot"),
            (|need| need.scratch, "work lists and remembered sets"),
            (|need| need.holes, "holes between objects"),
            (|need| need.fullest, "objects, live or dead"),
            (unfilled, "room that objects never fill, such as a copy reserve"),
        ];
        let is_most =
            |size: Part| share(size(&worse) - size(&better), worse.total - better.total) >= MOST;
        let (size, what) = parts.into_iter().find(|&(size, _)| is_most(size))?;
        Some(format!(
            "{} of {}'s {} is {what}, against {}",
            size(&worse),
            self.names[1],
            worse.total,
            size(&better)
        ))
    }
}

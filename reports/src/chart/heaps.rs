//! The charts against the heap's size.

use std::mem::discriminant;

use super::figures::{chart, heights_with_intervals, series};
use super::{Axis, Chart, Point, Series, Shape};
use crate::analysis::{Analysis, Metric};
use crate::cell::Level;
use crate::format::{duration, plural};
use crate::normalised::{Gap, Normalised};
use crate::results::{Results, Workload};
use crate::stats::Estimate;

/// Heaps or ratios that span more than this factor get a logarithmic scale.
const WIDEST_LINEAR: f64 = 8.0;
/// No mean is under the best, so an interval gets little room there.
const LOWEST_RATIO: f64 = 0.85;

impl Level {
    /// Whether a line may run from one to the other.
    pub(super) fn is_like(self, other: Level) -> bool {
        discriminant(&self) == discriminant(&other)
    }
}

impl Results {
    /// Whether the heaps lie on one scale: all are factors of one base, or all are sizes.
    pub(super) fn has_heap_scale(&self) -> bool {
        let is_on_scale = |level: &Level| level.size().is_some_and(|size| size > 0.0);
        self.levels.iter().all(|level| is_on_scale(level) && level.is_like(self.levels[0]))
    }

    /// Where a level is on the axis: on the scale if there is one, and otherwise in order.
    pub(super) fn position(&self, level: Level) -> f64 {
        let rank = || self.levels.partition_point(|known| *known < level) as f64;
        level.size().filter(|_| self.has_heap_scale()).unwrap_or_else(rank)
    }

    pub(super) fn heap_axis(&self) -> Axis {
        let is_small = self.workloads.iter().any(Workload::is_below_heap_base);
        let label = match self.levels.first() {
            Some(Level::Factor(_)) if !self.has_heap_scale() => "heap size, or multiple of live",
            Some(Level::Factor(_)) if is_small => "heap (× peak live size, or × 1 MiB)",
            Some(Level::Factor(_)) => "heap (× peak live size)",
            Some(Level::OfMinimum(_)) if self.has_heap_scale() => "heap (× least minimum heap)",
            _ => "heap size",
        };
        let name = |level| match level {
            Level::OfMinimum(factor) if self.has_heap_scale() => format!("{factor}×"),
            _ => level.name(),
        };
        let ticks: Vec<_> =
            self.levels.iter().map(|&level| (self.position(level), name(level))).collect();
        match &ticks[..] {
            [(least, _), .., (most, _)]
                if self.has_heap_scale() && *most > least * WIDEST_LINEAR =>
            {
                Axis::named_logarithmic(&format!("{label}, log scale"), ticks)
            }
            _ => Axis::named(label, ticks),
        }
    }

    /// A line for each collector through the heaps at which it has a figure, given the index of each heap. A
    /// point is joined to the one in the heap before, if there is one and the two `are_comparable`.
    pub(super) fn by_heap(
        &self,
        figure: impl Fn(&str, usize) -> Option<Result<Estimate, Gap>>,
        are_comparable: impl Fn(usize, usize) -> bool,
    ) -> Vec<(&str, Series)> {
        let line = |(style, variant)| {
            let mut line = series(&self.short_name(variant), style, Shape::Line(1), Vec::new());
            let mut earlier = None;
            for (index, &level) in self.levels.iter().enumerate() {
                let x = self.position(level);
                match figure(variant, index) {
                    Some(Ok(Estimate { value, interval })) => {
                        let is_joined = earlier.replace(index).is_some_and(|earlier| {
                            level.is_like(self.levels[earlier]) && are_comparable(earlier, index)
                        });
                        line.points.push(Point { x, y: value, interval, is_joined });
                    }
                    Some(Err(gap)) => {
                        line.gaps.push((x, gap));
                        earlier = None;
                    }
                    None => {}
                }
            }
            (line.points.len() + line.gaps.len() > 0).then_some((variant, line))
        };
        self.styled_variants().filter_map(line).collect()
    }
}

/// An axis for ratios to the best.
pub(super) fn ratio_axis(what: &str, lines: &[Series]) -> Axis {
    let range = heights_with_intervals(lines);
    let range = range.start.clamp(LOWEST_RATIO, 1.0)..range.end.max(1.0);
    if range.end > WIDEST_LINEAR {
        return Axis::logarithmic(&format!("{what} (log scale)"), range);
    }
    let margin = (range.end - range.start).max(0.05) * 0.06;
    Axis::linear(what.to_owned(), range.start - margin..range.end + margin, 1.0)
}

/// A figure over its best in any heap, for one workload or as a mean over several.
pub(super) fn over_best<'a>(
    analysis: &Analysis<'a>,
    (metric, id, title): (Metric, &str, &str),
    workloads: &'a [Workload],
) -> Option<Chart> {
    let results = analysis.results;
    let heaps = analysis.normalised(metric, workloads);
    let figure = |variant: &str, heap: usize| {
        Some(heaps[heap].figures.iter().find(|(name, _)| *name == variant)?.1)
    };
    let are_comparable =
        |left: usize, right: usize| heaps[left].workloads == heaps[right].workloads;
    let lines: Vec<_> =
        results.by_heap(figure, are_comparable).into_iter().map(|(_, line)| line).collect();
    let has_failed = |line: &Series| line.gaps.iter().any(|&(_, gap)| gap != Gap::NeverCollected);
    lines
        .iter()
        .find(|line| !line.points.is_empty() || metric == Metric::Time && has_failed(line))?;

    let mut x = results.heap_axis();
    let subject = match workloads {
        [only] => only.best(metric).map_or(only.name.clone(), |(cell, best)| {
            let (name, heap) = (results.short_name(&cell.variant), cell.level.heap());
            format!("{}; 1 is {} ({name}, {heap})", only.name, duration(best))
        }),
        _ => format!("geometric mean of {}, each over its best", extent(&heaps, &mut x)),
    };
    let y = ratio_axis(&format!("{} ÷ best", metric.name()), &lines);
    chart((id, title), format!("{subject}; 95% intervals"), (x, y), lines)
}

/// Which workloads the means are over. If that differs between heaps, each tick gets its count.
fn extent(heaps: &[Normalised<'_>], axis: &mut Axis) -> String {
    let mut sets: Vec<_> = heaps.iter().map(|heap| &heap.workloads).collect();
    sets.retain(|set| !set.is_empty());
    sets.dedup();
    if let [only] = sets[..] {
        return plural(only.len(), "workload");
    }
    for ((_, name), heap) in axis.ticks.iter_mut().zip(heaps) {
        *name += &format!(" ({})", heap.workloads.len());
    }
    "the workloads counted in brackets".to_owned()
}

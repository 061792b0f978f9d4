//! The chart of memory over time against the time in pauses.

use super::axis::extent;
use super::figures::{HEADROOM, chart, heights_with_intervals, series};
use super::{Axis, Chart, Point, Series, Shape};
use crate::analysis::Analysis;
use crate::resizing::Trade;
use crate::stats::Estimate;

/// The options that only move a sizing rule along its curve.
const DIALS: [&str; 2] = ["growth=", "memory-cost="];

/// A variant's name without the setting of its dial.
fn without_dial(variant: &str) -> String {
    let (spec, rest) = variant.split_at(variant.find(' ').unwrap_or(variant.len()));
    let kept = spec.split(':').filter(|part| !DIALS.iter().any(|dial| part.starts_with(dial)));
    kept.collect::<Vec<_>>().join(":") + rest
}

/// A line for each collector and rule, through the settings of its dial. It has the style that the first of
/// those settings has in the other charts.
pub(super) fn trades(analysis: &Analysis<'_>) -> Option<Chart> {
    let (subject, trades) = analysis.trades();
    let mut lines: Vec<Series> = Vec::new();
    for (style, variant) in analysis.results.styled_variants() {
        let Some(Trade { mean_limit, paused_ns, .. }) =
            trades.iter().find(|trade| trade.variant == variant)
        else {
            continue;
        };
        let Estimate { value, interval } = Estimate::of(paused_ns);
        let point = Point { interval, ..Point::new((mean_limit.0 as f64, value)) };
        let name = without_dial(variant);
        match lines.iter_mut().find(|line| line.name == name) {
            Some(line) => line.points.push(point),
            None => lines.push(series(&name, style, Shape::Line(1), vec![point])),
        }
    }
    for line in &mut lines {
        line.points.sort_by(|left, right| left.x.total_cmp(&right.x));
    }
    let widest = extent(lines.iter().flat_map(|line| &line.points).map(|point| point.x)).end;
    let axes = (
        Axis::bytes("mean limit", widest * HEADROOM),
        Axis::time("time in pauses", heights_with_intervals(&lines).end * HEADROOM),
    );
    chart(("resizing", "Memory against time in pauses"), subject, axes, lines)
}

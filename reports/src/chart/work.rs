//! The charts that need no clock: work beside the laws, and occupancy over the live size.

use gclab_record::Bytes;
use gclab_record::explanation::{Law, Stretch};

use super::axis::extent;
use super::figures::{HEADROOM, Shown, chart, heights, heights_with_intervals, series};
use super::palette::Style;
use super::{Axis, Chart, Point, Series, Shape};
use crate::analysis::Metric;
use crate::cell::{Cell, Level};
use crate::normalised::Gap;
use crate::results::{Results, Workload};
use crate::work::law;

/// How many straight pieces draw a law between two heaps.
const PIECES: u32 = 8;
/// A law soars as its heap nears its live size, and is cut off this far above the highest measurement.
const HIGHEST_LAW: f64 = 4.0;

impl Results {
    /// Each fixed heap's position on the axis, and its size.
    fn fixed_heaps(&self, workload: &Workload) -> Vec<Point> {
        let size = |cell: &Cell| Some((cell.level, cell.stated_heap?));
        let mut heaps: Vec<_> = self.cells(workload).filter_map(size).collect();
        heaps.dedup_by_key(|&mut (level, _)| level);
        let mut earlier = None;
        let place = |(level, size): (Level, Bytes)| Point {
            is_joined: earlier.replace(level).is_some_and(|earlier| level.is_like(earlier)),
            ..Point::new((self.position(level), size.0 as f64))
        };
        heaps.into_iter().map(place).collect()
    }

    /// The heaps at which to draw a law. Only an axis with a scale has sizes between its ticks.
    fn law_heaps(&self, workload: &Workload) -> Vec<Point> {
        let heaps = self.fixed_heaps(workload);
        let pieces = if self.has_heap_scale() { PIECES } else { 1 };
        let between = |pair: &[Point]| {
            let [from, to] = [pair[0], pair[1]];
            (0..pieces).map(move |piece| {
                let part = f64::from(piece) / f64::from(pieces);
                let at = (from.x + part * (to.x - from.x), from.y + part * (to.y - from.y));
                Point { is_joined: piece > 0 || from.is_joined, ..Point::new(at) }
            })
        };
        heaps.windows(2).flat_map(between).chain(heaps.last().copied()).collect()
    }
}

/// Mark/cons against the heap's size, beside the two laws.
pub(super) fn mark_cons(results: &Results, workload: &Workload) -> Option<Chart> {
    // A logarithmic scale has no place for a collector that traced nothing.
    let figure = |cell: &Cell| match cell.estimate(Metric::MarkCons)? {
        estimate if estimate.value > 0.0 => Some(Ok(estimate)),
        _ => (cell.pauses.count() == 0).then_some(Err(Gap::NeverCollected)),
    };
    let named = |(variant, mut line): (&str, Series)| {
        if workload.cells.iter().any(|cell| cell.variant == variant && cell.counts_references()) {
            line.name += " + counts";
        }
        line
    };
    let mut lines: Vec<_> =
        results.cells_by_heap(workload, figure).into_iter().map(named).collect();
    lines.iter().find(|line| !line.points.is_empty())?;
    let peak = workload.survey.as_ref().map(|survey| ("peak", survey.peak_live_bytes));
    let mut subtitle = workload.name.clone();
    if let Some((which, live)) = workload.mean_live().map(|mean| ("mean", mean)).or(peak) {
        let highest = heights(&lines).end * HIGHEST_LAW;
        let heaps = results.law_heaps(workload);
        let curve = |(name, which, dashes)| {
            let at = |heap: &Point| {
                let y = law(which, live.0 as f64, heap.y)?;
                (y > 0.0 && y <= highest).then_some(Point { y, ..*heap })
            };
            let style = Style { dashes, ..Style::INK };
            series(name, style, Shape::Guide, heaps.iter().filter_map(at).collect())
        };
        let laws =
            [("semispace: L/(H/2−L)", Law::Semispace, 1), ("in place: L/(H−L)", Law::InPlace, 2)];
        let curves: Vec<_> =
            laws.into_iter().map(curve).filter(|curve| !curve.points.is_empty()).collect();
        if !curves.is_empty() {
            subtitle += &format!("; L is the {which} live size, {live}");
        }
        lines.extend(curves);
    }
    let y = Axis::logarithmic("traced ÷ allocated (log scale)", heights_with_intervals(&lines));
    chart(("work", "Mark/cons"), subtitle, (results.heap_axis(), y), lines)
}

/// For each explained cell, what its objects occupied over what was live.
pub(super) fn over_live(workload: &Workload, subject: &str, cells: &[Shown<'_>]) -> Vec<Chart> {
    let curve = |cell: &Cell| workload.explanation(cell).map_or(&[][..], |found| &found.curve);
    let most = |size: fn(&Stretch) -> Bytes| {
        let all = cells.iter().flat_map(|shown| curve(shown.cell));
        extent(all.map(|stretch| size(stretch).0 as f64)).end
    };
    let x = Axis::bytes("allocated", most(|stretch| stretch.allocated_bytes));
    let highest = most(|stretch| stretch.most_occupied_bytes.max(stretch.live_bytes));
    let y = Axis::bytes("size", highest * HEADROOM);
    let one = |(index, &Shown { style, ref name, cell }): (usize, &Shown<'_>)| {
        let at = |stretch: &Stretch, size: Bytes| {
            Point::new((stretch.allocated_bytes.0 as f64, size.0 as f64))
        };
        let occupied = curve(cell).iter().flat_map(|stretch| {
            [at(stretch, stretch.most_occupied_bytes), at(stretch, stretch.least_occupied_bytes)]
        });
        let live = curve(cell).iter().map(|stretch| at(stretch, stretch.live_bytes));
        let lines: Vec<Series> = vec![
            series("live", Style::INK, Shape::Area, live.collect()),
            series("occupied, live or dead", style, Shape::Trace, occupied.collect()),
        ];
        let title = format!("Heap under {name}");
        let axes = (x.clone(), y.clone());
        chart((&format!("live-{}", index + 1), &title), subject.to_owned(), axes, lines)
    };
    cells.iter().enumerate().filter_map(one).collect()
}

//! The charts of a report.

use std::ops::Range;

use gclab_record::{Bytes, Distribution};

use super::axis::extent;
use super::heaps::{over_best, ratio_axis};
use super::palette::Style;
use super::{Axis, Chart, MANY, Point, Section, Series, Shape, resizing, work};
use crate::analysis::{Analysis, Metric};
use crate::cell::{Cell, Level};
use crate::format::{count, plural};
use crate::normalised::Gap;
use crate::results::{Results, Workload};
use crate::stats::Estimate;
use crate::{curves, stats};

/// Room above the highest point.
pub(super) const HEADROOM: f64 = 1.12;

/// A finished cell, and how a chart shows its collector.
pub(super) struct Shown<'a> {
    pub(super) style: Style,
    pub(super) name: String,
    pub(super) cell: &'a Cell,
}

pub(super) fn series(name: &str, style: Style, shape: Shape, points: Vec<Point>) -> Series {
    Series { name: name.to_owned(), style, shape, points, gaps: Vec::new() }
}

pub(super) fn chart(
    (id, title): (&str, &str),
    subtitle: String,
    (x, y): (Axis, Axis),
    series: Vec<Series>,
) -> Option<Chart> {
    let has_content = series.iter().any(|each| !each.points.is_empty() || !each.gaps.is_empty());
    has_content.then(|| Chart {
        id: id.to_owned(),
        title: title.to_owned(),
        subtitle,
        x,
        y,
        series,
    })
}

pub(super) fn heights(series: &[Series]) -> Range<f64> {
    extent(series.iter().flat_map(|each| &each.points).map(|point| point.y))
}

/// The heights with their intervals. One wild interval may not flatten everything else.
pub(super) fn heights_with_intervals(series: &[Series]) -> Range<f64> {
    let means = heights(series);
    let intervals = series.iter().flat_map(|each| &each.points).filter_map(|point| point.interval);
    let ends =
        intervals.flat_map(|(low, high)| [low.max(means.start / 2.0), high.min(means.end * 1.5)]);
    extent(ends.chain([means.start, means.end]))
}

impl Results {
    pub(super) fn styled_variants(&self) -> impl Iterator<Item = (Style, &str)> {
        self.variants.iter().enumerate().map(|(index, name)| (Style::of(index), name.as_str()))
    }

    /// A line for each collector through a figure of its cells.
    pub(super) fn cells_by_heap(
        &self,
        workload: &Workload,
        figure: impl Fn(&Cell) -> Option<Result<Estimate, Gap>>,
    ) -> Vec<(&str, Series)> {
        let of_cell = |variant: &str, heap: usize| {
            let cell = workload.cell(variant, self.levels[heap])?;
            if cell.is_ok() { figure(cell) } else { Some(Err(Gap::Failed(cell.outcome))) }
        };
        self.by_heap(of_cell, |_, _| true)
    }
}

pub(crate) fn summary_charts(analysis: &Analysis<'_>) -> Section<Chart> {
    let wanted = [
        (Metric::Time, "time", "Time across workloads"),
        (Metric::GcTime, "gc-time", "GC time across workloads"),
        (Metric::OwnTime, "own-time", "The program's own time across workloads"),
        (Metric::P99Pause, "p99", "p99 pause across workloads"),
        (Metric::LongestPause, "pauses", "Longest pause across workloads"),
    ];
    let mut main = Vec::new();
    if let Some(level) = analysis.focus() {
        main.extend(wanted.into_iter().filter_map(|(metric, id, title)| {
            ranked(analysis, (metric, id, title), &analysis.field(metric, level).workloads, level)
        }));
    }
    let workloads = &analysis.results.workloads;
    main.extend(wanted.into_iter().filter_map(|names| over_best(analysis, names, workloads)));
    main.extend(resizing::trades(analysis));
    Section { main, over_live: Vec::new(), over_time: Vec::new() }
}

/// The ratios in one heap, with a named row for each of many collectors, so that no colour need be looked up.
fn ranked(
    analysis: &Analysis<'_>,
    (metric, id, title): (Metric, &str, &str),
    workloads: &[&Workload],
    level: Level,
) -> Option<Chart> {
    let results = analysis.results;
    if results.variants.len() <= MANY {
        return None;
    }
    // Where the baseline has no figure, the first collector that has one stands in.
    let has_figure = |variant: &&str| {
        analysis.mean(metric, workloads, level, variant).is_some_and(|mean| mean.value > 0.0)
    };
    let others = results.variants.iter().map(String::as_str);
    let reference = [results.baseline()].into_iter().chain(others).find(has_figure)?;
    let contrast = |(style, variant)| {
        let contrast = analysis.contrast(metric, workloads, level, variant, reference)?;
        (contrast.ratio() > 0.0).then_some((style, variant, contrast))
    };
    let mut all: Vec<_> = results.styled_variants().filter_map(contrast).collect();
    all.sort_by(|(.., left), (.., right)| left.ratio().total_cmp(&right.ratio()));
    let mut dots = Vec::new();
    let mut ends = Vec::new();
    for (row, (style, variant, contrast)) in all.iter().enumerate() {
        let x = contrast.ratio();
        let interval = contrast.interval().filter(|_| *variant != reference);
        let (low, high) = interval.unwrap_or((x, x));
        ends.extend([low.max(x / 2.0), high.min(x * 2.0)]);
        let point = Point { interval, ..Point::new((x, -(row as f64))) };
        dots.push(series("", *style, Shape::Dots, vec![point]));
    }
    let label = format!("ratio to {} (log scale)", results.short_name(reference));
    let x = Axis::logarithmic(&label, extent(ends));
    let y = rows(all.iter().map(|(_, variant, _)| results.short_name(variant)));
    let subject = match workloads {
        [only] => only.name.clone(),
        _ if metric.can_be_zero() => format!("mean of {}", plural(workloads.len(), "workload")),
        _ => format!("geometric mean of {}", plural(workloads.len(), "workload")),
    };
    let subtitle = format!("{subject}, heap {}; with 95% intervals", level.name());
    chart((&format!("{id}-ranked"), title), subtitle, (x, y), dots)
}

pub(crate) fn workload_charts<'a>(
    analysis: &Analysis<'a>,
    workload: &'a Workload,
) -> Section<Chart> {
    let results = analysis.results;
    let alone = std::slice::from_ref(workload);
    let mut charts = vec![
        over_best(analysis, (Metric::Time, "time", "Time"), alone),
        over_best(analysis, (Metric::GcTime, "gc-time", "GC time"), alone),
        work::mark_cons(results, workload),
        overheads(analysis, workload),
    ];
    let level = analysis.typical_level(alone);
    let finished = |(style, variant)| {
        let cell = workload.finished(variant, level?)?;
        Some(Shown { style, name: results.short_name(variant), cell })
    };
    let cells: Vec<_> = results.styled_variants().filter_map(finished).collect();
    let subject = format!(
        "{}, heap {}",
        workload.name,
        cells.first().map(|shown| shown.cell.heap_name()).unwrap_or_default()
    );
    charts.extend([
        level.and_then(|level| {
            ranked(analysis, (Metric::Time, "time", "Time, ranked"), &[workload], level)
        }),
        phases(results, &subject, &cells),
        percentiles(("pauses", "Pause percentiles"), &subject, &cells, |cell| Some(&cell.pauses)),
        utilisation(&subject, &cells),
        percentiles(("latency-simple", "Simple request latency"), &subject, &cells, |cell| {
            Some(&cell.latency.as_ref()?.simple.all)
        }),
        percentiles(("latency-metered", "Metered request latency"), &subject, &cells, |cell| {
            Some(&cell.latency.as_ref()?.metered.all)
        }),
        min_heaps(results, workload),
        retention(workload),
    ]);
    Section {
        main: charts.into_iter().flatten().collect(),
        over_live: work::over_live(workload, &subject, &cells),
        over_time: occupancy(&subject, &cells),
    }
}

fn overheads(analysis: &Analysis<'_>, workload: &Workload) -> Option<Chart> {
    let lines = analysis.results.cells_by_heap(workload, |cell| {
        analysis.overhead(&[workload], cell.level, &cell.variant)?.estimate().map(Ok)
    });
    let lines: Vec<_> = lines.into_iter().map(|(_, line)| line).collect();
    lines.iter().find(|line| !line.points.is_empty())?;
    let axes = (analysis.results.heap_axis(), ratio_axis("time ÷ best without pauses", &lines));
    let subtitle = format!("{}; 95% intervals", workload.name);
    chart(("lbo", "Lower-bound overhead"), subtitle, axes, lines)
}

/// Percentiles on a scale of nines. A line ends at the last that its count can tell from the maximum.
fn percentiles(
    names: (&str, &str),
    subject: &str,
    cells: &[Shown<'_>],
    lengths: fn(&Cell) -> Option<&Distribution>,
) -> Option<Chart> {
    let line = |&Shown { style, ref name, cell }: &Shown<'_>| {
        let all = lengths(cell).filter(|all| all.count() > 0)?;
        let last = (all.count() as f64).log10();
        let nines = (0..).map(|step| f64::from(step) / 10.0).take_while(|&nines| nines < last);
        let points = nines.map(|nines| (nines, all.quantile(1.0 - 10f64.powf(-nines)) as f64));
        let points: Vec<_> =
            points.chain([(last, all.quantile(1.0) as f64)]).map(Point::new).collect();
        Some(series(&format!("{name} (n = {})", count(all.count())), style, Shape::Line(5), points))
    };
    let lines: Vec<_> = cells.iter().filter_map(line).collect();
    let nines = (extent(lines.iter().flat_map(|line| &line.points).map(|point| point.x)).end.ceil()
        as i32)
        .max(1);
    let name =
        |nines: i32| format!("{:.*}", (nines - 2).max(0) as usize, 100.0 - 10f64.powi(2 - nines));
    let x = Axis {
        label: "percentile (%); each line ends at its maximum".to_owned(),
        range: 0.0..f64::from(nines),
        is_logarithmic: false,
        is_named: false,
        ticks: (0..=nines).map(|nines| (f64::from(nines), name(nines))).collect(),
    };
    chart(
        names,
        format!("{subject}; all runs"),
        (x, Axis::log_time("duration (log scale)", heights(&lines))),
        lines,
    )
}

fn utilisation(subject: &str, cells: &[Shown<'_>]) -> Option<Chart> {
    let paused = || cells.iter().filter(|shown| shown.cell.pauses.count() > 0);
    paused().next()?;
    let runs = || paused().flat_map(|shown| &shown.cell.runs);
    let span = extent(runs().flat_map(|run| {
        [(run.pauses.max as f64).max(1e3), run.processor.unwrap_or(run.wall).total_ns as f64]
    }));
    let x = Axis::log_time("length of the worst window (log scale)", span);
    let line = |&Shown { style, ref name, cell }: &Shown<'_>| {
        let at = |(index, window)| {
            Point::new((
                window,
                100.0 * stats::median(cell.runs.iter().map(|run| run.bmu[index]).collect()),
            ))
        };
        let points = curves::windows().enumerate().map(at);
        series(
            name,
            style,
            Shape::Line(4),
            points
                .filter(|point| point.x >= x.range.start * 0.99 && point.x <= x.range.end * 1.01)
                .collect(),
        )
    };
    let lines: Vec<_> = cells.iter().map(line).collect();
    let y = Axis::linear("share of time running (%)".to_owned(), 0.0..104.0, 1.0);
    chart(
        ("bmu", "Bounded mutator utilisation"),
        format!("{subject}; median of the runs; higher is better"),
        (x, y),
        lines,
    )
}

fn occupancy(subject: &str, cells: &[Shown<'_>]) -> Vec<Chart> {
    let all = || cells.iter().flat_map(|shown| &shown.cell.occupancy.points);
    let time = extent(all().map(|&(time, _)| time));
    let bytes = extent(all().map(|&(_, bytes)| bytes));
    let one = |(index, &Shown { style, ref name, cell }): (usize, &Shown<'_>)| {
        let points = |points: &[(f64, f64)]| points.iter().copied().map(Point::new).collect();
        let lines = vec![
            series("objects, live or dead", style, Shape::Trace, points(&cell.occupancy.points)),
            series("pauses", Style::DARK, Shape::Bands, points(&cell.occupancy.pauses)),
        ];
        let axes = (Axis::time("time", time.end), Axis::bytes("occupied", bytes.end * HEADROOM));
        chart(
            (&format!("occupancy-{}", index + 1), &format!("Heap under {name}")),
            format!("{subject}; first run"),
            axes,
            lines,
        )
    };
    cells.iter().enumerate().filter(|_| bytes.end > 0.0).filter_map(one).collect()
}

/// An axis with a row for each name, from the top down.
fn rows(names: impl Iterator<Item = String>) -> Axis {
    Axis::named("", (0..).map(|row| -f64::from(row)).zip(names).collect())
}

fn bar(row: usize, from: Bytes, to: Bytes) -> Point {
    Point {
        interval: Some((from.0 as f64, to.0 as f64)),
        ..Point::new((to.0 as f64, -(row as f64)))
    }
}

fn byte_axis(what: &str, bars: &[Series]) -> Axis {
    Axis::bytes(
        what,
        extent(bars.iter().flat_map(|each| &each.points).map(|point| point.x)).end * 1.03,
    )
}

/// Each collector's time as a stack of its parts.
fn phases(results: &Results, subject: &str, cells: &[Shown<'_>]) -> Option<Chart> {
    let cells: Vec<_> = cells.iter().filter(|shown| shown.cell.has_parts()).collect();
    let mut ends = vec![0.0; cells.len()];
    let mut bars = Vec::new();
    for (index, part) in results.parts().into_iter().enumerate() {
        let mut points = Vec::new();
        for (row, (shown, end)) in cells.iter().zip(&mut ends).enumerate() {
            let start = *end;
            *end += shown.cell.mean_part_ns(part);
            if *end > start {
                points.push(Point {
                    interval: Some((start, *end)),
                    ..Point::new((*end, -(row as f64)))
                });
            }
        }
        if !points.is_empty() {
            bars.push(series(part, Style::of_part(index), Shape::Bars, points));
        }
    }
    let x = Axis::time("time in a run", extent(ends).end * 1.03);
    let y = rows(cells.iter().map(|shown| shown.name.clone()));
    chart(("phases", "Where the collector's time goes"), subject.to_owned(), (x, y), bars)
}

fn min_heaps(results: &Results, workload: &Workload) -> Option<Chart> {
    let found = |(style, variant): (Style, &str)| {
        Some((style, results.short_name(variant), workload.min_heaps.get(variant)?.ok()?.total))
    };
    let mut sizes: Vec<_> = results.styled_variants().filter_map(found).collect();
    sizes.first()?;
    sizes.extend(workload.survey.iter().map(|survey| {
        let name = if workload.policies.len() > 1 {
            "peak live size under share"
        } else {
            "peak live size"
        };
        (Style::LIGHT, name.to_owned(), survey.peak_live_bytes)
    }));
    let one =
        |(row, &(style, _, size))| series("", style, Shape::Bars, vec![bar(row, Bytes(0), size)]);
    let bars: Vec<_> = sizes.iter().enumerate().map(one).collect();
    let axes =
        (byte_axis("memory needed", &bars), rows(sizes.into_iter().map(|(_, name, _)| name)));
    chart(("minheap", "Minimum heap"), workload.name.clone(), axes, bars)
}

fn retention(workload: &Workload) -> Option<Chart> {
    workload.survey.as_ref().filter(|survey| survey.slices_taken > 0)?;
    let pinnings = || workload.policies.iter().map(|(_, survey)| survey.pinning).enumerate();
    let visible = pinnings().map(|(row, found)| bar(row, Bytes(0), found.visible_bytes));
    let pinned = pinnings().map(|(row, found)| bar(row, found.visible_bytes, found.held_bytes));
    let bars = vec![
        series("visible through slices", Style::DARK, Shape::Bars, visible.collect()),
        series("pinned: held but not visible", Style::LIGHT, Shape::Bars, pinned.collect()),
    ];
    // The policy that cures the pinning has a bar too short to see, so each row states its size.
    let names = workload
        .policies
        .iter()
        .map(|(policy, survey)| format!("{policy} ({})", survey.pinning.held_bytes));
    let axes = (byte_axis("held by slices", &bars), rows(names));
    chart(
        ("retention", "Slice retention"),
        format!("{}; when most is pinned", workload.name),
        axes,
        bars,
    )
}

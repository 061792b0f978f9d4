//! The charts of a report.

use std::ops::Range;

use gclab_record::{Bytes, Distribution, Outcome};

use super::axis::extent;
use super::palette::Style;
use super::{Axis, Chart, Failure, MANY, Point, Section, Series, Shape, resizing, work};
use crate::analysis::{Analysis, Metric};
use crate::cell::{Cell, Level};
use crate::format::{count, plural};
use crate::results::{Results, Workload};
use crate::{curves, stats};

/// Room above the highest point.
pub(super) const HEADROOM: f64 = 1.12;

pub(super) fn series(name: &str, style: Style, shape: Shape, points: Vec<Point>) -> Series {
    Series { name: name.to_owned(), style, shape, points, failures: Vec::new() }
}

pub(super) fn chart(
    (id, title): (&str, &str),
    subtitle: String,
    (x, y): (Axis, Axis),
    series: Vec<Series>,
) -> Option<Chart> {
    let has_content =
        series.iter().any(|each| !each.points.is_empty() || !each.failures.is_empty());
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
fn heights_with_intervals(series: &[Series]) -> Range<f64> {
    let means = heights(series);
    let intervals = series.iter().flat_map(|each| &each.points).filter_map(|point| point.interval);
    let ends =
        intervals.flat_map(|(low, high)| [low.max(means.start / 2.0), high.min(means.end * 1.5)]);
    extent(ends.chain([means.start, means.end]))
}

fn ratio_axis(label: &str, series: &[Series]) -> Axis {
    let range = heights_with_intervals(series);
    let low = range.start.min(1.0);
    let high = range.end.max(1.0);
    let margin = (high - low).max(0.05) * (HEADROOM - 1.0);
    Axis::linear(label.to_owned(), (low - margin).max(0.0)..high + margin, 1.0)
}

impl Results {
    /// Where a level is on an axis: at its factor if all are factors, and otherwise in order.
    pub(super) fn position(&self, level: Level) -> f64 {
        match level {
            Level::Factor(factor) if self.has_only_factors() => factor,
            _ => self.levels.partition_point(|known| *known < level) as f64,
        }
    }

    pub(super) fn has_only_factors(&self) -> bool {
        self.levels.iter().all(|level| matches!(level, Level::Factor(_)))
    }

    pub(super) fn heap_axis(&self) -> Axis {
        let label = match self.workloads.iter().any(Workload::is_below_heap_base) {
            _ if !self.has_only_factors() => "heap size",
            true => "heap (× peak live, or × 1 MiB)",
            false => "heap size (× peak live size)",
        };
        Axis::named(
            label,
            self.levels.iter().map(|&level| (self.position(level), level.name())).collect(),
        )
    }

    fn styled_variants(&self) -> impl Iterator<Item = (Style, &str)> {
        self.variants.iter().enumerate().map(|(index, name)| (Style::of(index), name.as_str()))
    }

    /// Each collector's figure at each heap, with its interval.
    pub(super) fn by_heap(
        &self,
        workload: &Workload,
        figure: impl Fn(&Cell) -> Option<(f64, Option<(f64, f64)>)>,
    ) -> Vec<Series> {
        let line = |(style, variant)| {
            let mut line = series(variant, style, Shape::Line(1), Vec::new());
            for cell in self.cells(workload).filter(|cell| cell.variant == variant) {
                let x = self.position(cell.level);
                match cell.outcome {
                    Outcome::Ok => line.points.extend(
                        figure(cell).map(|(y, interval)| Point { interval, ..Point::new((x, y)) }),
                    ),
                    failure => line
                        .failures
                        .push(Failure { x, lacked_memory: failure == Outcome::OutOfMemory }),
                }
            }
            line
        };
        self.styled_variants()
            .map(line)
            .filter(|line| line.points.len() + line.failures.len() > 0)
            .collect()
    }
}

pub(crate) fn summary_charts(analysis: &Analysis<'_>) -> Section<Chart> {
    let results = analysis.results;
    let against_baseline = |(metric, id, title)| {
        let sets: Vec<_> =
            results.levels.iter().map(|&level| analysis.field(metric, level).workloads).collect();
        let line = |(style, variant)| {
            let mut points = Vec::new();
            let mut earlier = None;
            for (&level, workloads) in results.levels.iter().zip(&sets) {
                let Some(contrast) =
                    analysis.contrast(metric, workloads, level, variant, results.baseline())
                else {
                    continue;
                };
                let labels: Vec<_> = workloads.iter().map(|workload| &workload.name).collect();
                points.push(Point {
                    x: results.position(level),
                    y: contrast.ratio(),
                    interval: contrast.interval().filter(|_| variant != results.baseline()),
                    is_joined: earlier.as_ref() == Some(&labels),
                });
                earlier = Some(labels);
            }
            series(variant, style, Shape::Line(1), points)
        };
        let mut x = results.heap_axis();
        x.label += "; in brackets, workloads";
        for ((_, name), workloads) in x.ticks.iter_mut().zip(&sets) {
            *name += &format!(" ({})", workloads.len());
        }
        let lines: Vec<_> = results.styled_variants().map(line).collect();
        let y = match metric {
            // Pauses differ by orders of magnitude, and the shortest are the ones of interest.
            Metric::LongestPause | Metric::P99Pause => {
                let range = heights_with_intervals(&lines);
                Axis::logarithmic(
                    "ratio (log scale; less is better)",
                    range.start.min(1.0)..range.end.max(1.0),
                )
            }
            _ => ratio_axis("ratio (less is better)", &lines),
        };
        chart(
            (id, title),
            format!("against {}; geometric mean and 95% interval", results.baseline()),
            (x, y),
            lines,
        )
    };
    let wanted = [
        (Metric::Time, "time", "Time across workloads"),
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
    main.extend(wanted.into_iter().filter_map(against_baseline));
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
    let contrast = |(style, variant)| {
        let contrast = analysis.contrast(metric, workloads, level, variant, results.baseline())?;
        Some((style, variant, contrast))
    };
    let mut all: Vec<_> = results.styled_variants().filter_map(contrast).collect();
    all.sort_by(|(.., left), (.., right)| left.ratio().total_cmp(&right.ratio()));
    let mut dots = Vec::new();
    let mut ends = Vec::new();
    for (row, (style, variant, contrast)) in all.iter().enumerate() {
        let x = contrast.ratio();
        let interval = contrast.interval().filter(|_| *variant != results.baseline());
        let (low, high) = interval.unwrap_or((x, x));
        ends.extend([low.max(x / 2.0), high.min(x * 2.0)]);
        let point = Point { interval, ..Point::new((x, -(row as f64))) };
        dots.push(series("", *style, Shape::Dots, vec![point]));
    }
    let x =
        Axis::logarithmic(&format!("ratio to {} (log scale)", results.baseline()), extent(ends));
    let y = rows(all.iter().map(|(_, variant, _)| variant.to_string()));
    let subject = match workloads {
        [only] => only.name.clone(),
        _ => format!("geometric mean of {}", plural(workloads.len(), "workload")),
    };
    let subtitle = format!("{subject}, heap {}; with 95% intervals", level.name());
    chart((&format!("{id}-ranked"), title), subtitle, (x, y), dots)
}

pub(crate) fn workload_charts(analysis: &Analysis<'_>, workload: &Workload) -> Section<Chart> {
    let results = analysis.results;
    let by_heap = format!("{}; mean and 95% interval", workload.name);
    let times = results.by_heap(workload, |cell| {
        let mean = cell.mean_time();
        Some((mean, stats::half_width(&cell.times()).map(|half| (mean - half, mean + half))))
    });
    let axes =
        (results.heap_axis(), Axis::time("time", heights_with_intervals(&times).end * HEADROOM));
    let mut charts = vec![chart(("time", "Time"), by_heap.clone(), axes, times)];
    charts.push(work::mark_cons(results, workload));
    let overheads = results.by_heap(workload, |cell| {
        let overhead = analysis.overhead(&[workload], cell.level, &cell.variant)?;
        Some((overhead.ratio(), overhead.interval()))
    });
    if overheads.iter().any(|line| !line.points.is_empty()) {
        let axes = (results.heap_axis(), ratio_axis("time ÷ best time without pauses", &overheads));
        charts.push(chart(("lbo", "Lower-bound overhead"), by_heap, axes, overheads));
    }

    let level = analysis.typical_level(std::slice::from_ref(workload));
    let finished = |(style, variant)| Some((style, workload.finished(variant, level?)?));
    let cells: Vec<_> = results.styled_variants().filter_map(finished).collect();
    let subject = format!(
        "{}, heap {}",
        workload.name,
        cells.first().map(|(_, cell)| cell.heap_name()).unwrap_or_default()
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

/// Percentiles on a scale of nines. A line ends at the last that its count can tell from the maximum.
fn percentiles(
    names: (&str, &str),
    subject: &str,
    cells: &[(Style, &Cell)],
    lengths: fn(&Cell) -> Option<&Distribution>,
) -> Option<Chart> {
    let line = |&(style, cell)| {
        let all = lengths(cell).filter(|all| all.count() > 0)?;
        let last = (all.count() as f64).log10();
        let nines = (0..).map(|step| f64::from(step) / 10.0).take_while(|&nines| nines < last);
        let points = nines.map(|nines| (nines, all.quantile(1.0 - 10f64.powf(-nines)) as f64));
        let points: Vec<_> =
            points.chain([(last, all.quantile(1.0) as f64)]).map(Point::new).collect();
        Some(series(
            &format!("{} (n = {})", cell.variant, count(all.count())),
            style,
            Shape::Line(5),
            points,
        ))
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
        ticks: (0..=nines).map(|nines| (f64::from(nines), name(nines))).collect(),
    };
    chart(
        names,
        format!("{subject}; all runs"),
        (x, Axis::log_time("duration (log scale)", heights(&lines))),
        lines,
    )
}

fn utilisation(subject: &str, cells: &[(Style, &Cell)]) -> Option<Chart> {
    let paused = || cells.iter().filter(|(_, cell)| cell.pauses.count() > 0);
    paused().next()?;
    let runs = || paused().flat_map(|(_, cell)| &cell.runs);
    let span = extent(runs().flat_map(|run| {
        [(run.pauses.max as f64).max(1e3), run.processor.unwrap_or(run.wall).total_ns as f64]
    }));
    let x = Axis::log_time("length of the worst window (log scale)", span);
    let line = |&(style, cell): &(Style, &Cell)| {
        let at = |(index, window)| {
            Point::new((
                window,
                100.0 * stats::median(cell.runs.iter().map(|run| run.bmu[index]).collect()),
            ))
        };
        let points = curves::windows().enumerate().map(at);
        series(
            &cell.variant,
            style,
            Shape::Line(4),
            points
                .filter(|point| point.x >= x.range.start * 0.99 && point.x <= x.range.end * 1.01)
                .collect(),
        )
    };
    let lines: Vec<_> = cells.iter().map(line).collect();
    let y = Axis::linear("time running (%; more is better)".to_owned(), 0.0..104.0, 1.0);
    chart(
        ("bmu", "Bounded mutator utilisation"),
        format!("{subject}; median of the runs"),
        (x, y),
        lines,
    )
}

fn occupancy(subject: &str, cells: &[(Style, &Cell)]) -> Vec<Chart> {
    let all = || cells.iter().flat_map(|(_, cell)| &cell.occupancy.points);
    let time = extent(all().map(|&(time, _)| time));
    let bytes = extent(all().map(|&(_, bytes)| bytes));
    let one = |(index, &(style, cell)): (usize, &(Style, &Cell))| {
        let points = |points: &[(f64, f64)]| points.iter().copied().map(Point::new).collect();
        let lines = vec![
            series("objects, live or dead", style, Shape::Trace, points(&cell.occupancy.points)),
            series("pauses", Style::DARK, Shape::Bands, points(&cell.occupancy.pauses)),
        ];
        let axes = (Axis::time("time", time.end), Axis::bytes("occupied", bytes.end * HEADROOM));
        chart(
            (&format!("occupancy-{}", index + 1), &format!("Heap under {}", cell.variant)),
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
fn phases(results: &Results, subject: &str, cells: &[(Style, &Cell)]) -> Option<Chart> {
    let cells: Vec<_> =
        cells.iter().map(|&(_, cell)| cell).filter(|cell| cell.has_parts()).collect();
    let mut ends = vec![0.0; cells.len()];
    let mut bars = Vec::new();
    for (index, part) in results.parts().into_iter().enumerate() {
        let mut points = Vec::new();
        for (row, (cell, end)) in cells.iter().zip(&mut ends).enumerate() {
            let start = *end;
            *end += cell.mean_part_ns(part);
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
    let y = rows(cells.iter().map(|cell| cell.variant.clone()));
    chart(("phases", "Where the collector's time goes"), subject.to_owned(), (x, y), bars)
}

fn min_heaps(results: &Results, workload: &Workload) -> Option<Chart> {
    let found = |(style, variant): (Style, &str)| {
        Some((style, variant.to_owned(), workload.min_heaps.get(variant)?.ok()?.total))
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

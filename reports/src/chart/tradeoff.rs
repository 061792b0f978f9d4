//! The picture on the first screen: time across, the longest pause up, and memory as a marker's size.
//!
//! It is drawn for the page alone, so its text takes the page's colours.

use gclab_record::Bytes;
use maud::{Markup, html};
use plotters::style::RGBColor;

use super::palette::Style;
use crate::analysis::{Analysis, Metric};
use crate::cell::Level;
use crate::findings::FEW;
use crate::format::{duration, one_line, rough, time_unit, times};

const WIDTH: f64 = 560.0;
const HEIGHT: f64 = 520.0;
/// The plot's edges.
const LEFT: f64 = 56.0;
const RIGHT: f64 = WIDTH - 8.0;
const TOP: f64 = 48.0;
const BOTTOM: f64 = HEIGHT - 46.0;
/// A generous width for one character of a label, and the height of one.
const CHARACTER: f64 = 7.6;
const LINE: f64 = 15.0;
/// The radius of the marker with least memory, and how many times that the largest may be.
const LEAST_RADIUS: f64 = 5.0;
const MOST_GROWTH: f64 = 2.4;
/// The radius of a marker as [`Style`] gives it.
const OUTLINE_RADIUS: f64 = 4.5;

/// Values for ticks, in tenths, with the roundest first.
const ROUND: [&[u8]; 3] = [&[10], &[20, 50], &[12, 15, 30, 40, 60, 70, 80, 90]];

/// One collector in one heap.
struct Spot {
    time: f64,
    pause: f64,
    /// The 95% intervals of those two.
    intervals: [Option<(f64, f64)>; 2],
    /// The amount, and its name.
    memory: Option<(f64, String)>,
    /// Whether this is the heap that the answer is about.
    is_focus: bool,
}

/// One collector, from its smallest heap to its largest.
struct Trail {
    name: String,
    style: Style,
    spots: Vec<Spot>,
    /// Whether it comes first by time or by pauses, or is one of a few that may be the best.
    is_contender: bool,
}

impl Trail {
    fn focus(&self) -> Option<&Spot> {
        self.spots.iter().find(|spot| spot.is_focus)
    }
}

/// A logarithmic scale.
struct Scale {
    title: String,
    low: f64,
    high: f64,
    /// What a tick's label counts.
    unit: f64,
    suffix: &'static str,
}

impl Scale {
    /// Around some times, as multiples of the best if there is one. It spans at least `least_span`, so
    /// that a gap of a few percent does not fill the picture.
    fn new(what: &str, values: &[f64], best: Option<f64>, least_span: f64) -> Scale {
        let low = values.iter().copied().fold(f64::MAX, f64::min);
        let high = values.iter().copied().fold(low, f64::max);
        let span = high / low;
        let margin = span.powf(0.12).max((least_span / span).sqrt());
        let (name, size) = time_unit((low * high).sqrt());
        Scale {
            title: if best.is_some() { what.to_owned() } else { format!("{what}, {name}") },
            low: low / margin,
            high: high * margin,
            unit: best.unwrap_or(size),
            suffix: if best.is_some() { "×" } else { "" },
        }
    }

    fn place(&self, value: f64, (from, to): (f64, f64)) -> f64 {
        from + (to - from) * (value.clamp(self.low, self.high) / self.low).ln()
            / (self.high / self.low).ln()
    }

    /// The roundest value near each end, and near the middle.
    fn ticks(&self) -> Vec<(f64, String)> {
        let at = |share: f64| self.low * (self.high / self.low).powf(share) / self.unit;
        let roundest = |(from, to): (f64, f64)| {
            let range = at(from)..=at(to);
            let decades =
                || range.start().log10().floor() as i32..=range.end().log10().floor() as i32;
            let mut steps = ROUND.iter().flat_map(|tenths| {
                decades().flat_map(move |power| {
                    tenths.iter().map(move |&each| f64::from(each) * 10f64.powi(power - 1))
                })
            });
            steps.find(|tick| range.contains(tick)).unwrap_or(at(from.midpoint(to)))
        };
        let tick = |tick: f64| {
            let name = rough(tick);
            let tick = name.parse().unwrap_or(tick);
            (tick * self.unit, format!("{tick}{}", self.suffix))
        };
        let mut ticks = [(0.0, 0.29), (0.36, 0.64), (0.71, 0.98)].map(roundest);
        // Ratios are to the best, so its own 1 is always marked.
        let nearest =
            ticks.iter_mut().min_by(|left, right| left.ln().abs().total_cmp(&right.ln().abs()));
        if let Some(nearest) =
            nearest.filter(|_| !self.suffix.is_empty() && (at(0.0)..=at(1.0)).contains(&1.0))
        {
            *nearest = 1.0;
        }
        ticks.map(tick).into()
    }

    fn describe(&self, value: f64) -> String {
        if self.suffix.is_empty() { duration(value) } else { times(value / self.unit) }
    }
}

/// A box in the picture.
#[derive(Clone, Copy)]
struct Area {
    x: f64,
    y: f64,
    half_width: f64,
    half_height: f64,
}

impl Area {
    fn meets(&self, other: &Area) -> bool {
        (self.x - other.x).abs() < self.half_width + other.half_width
            && (self.y - other.y).abs() < self.half_height + other.half_height
    }

    fn is_in_plot(&self) -> bool {
        (LEFT + self.half_width..=RIGHT - self.half_width).contains(&self.x)
            && (TOP + self.half_height..=BOTTOM - self.half_height).contains(&self.y)
    }
}

fn colour(style: Style) -> String {
    let RGBColor(red, green, blue) = style.colour;
    format!("#{red:02X}{green:02X}{blue:02X}")
}

fn points(points: impl Iterator<Item = (f64, f64)>) -> String {
    points.map(|(x, y)| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}

fn marker(style: Style, (x, y): (f64, f64), radius: f64) -> Markup {
    let scale = radius / OUTLINE_RADIUS;
    let outline =
        style.marker.iter().map(|&(dx, dy)| (x + f64::from(dx) * scale, y + f64::from(dy) * scale));
    let colour = colour(style);
    html! { polygon points=(points(outline)) stroke=(colour) stroke-width="2" fill=(colour) fill-opacity=(if style.filled { "1" } else { "0.1" }) {} }
}

/// The marker of the variant with this index, to stand beside its name.
pub(crate) fn key(variant: usize) -> Markup {
    html! { svg.key viewBox="-8 -8 16 16" aria-hidden="true" { (marker(Style::of(variant), (0.0, 0.0), LEAST_RADIUS)) } }
}

/// The collectors' places by time, pauses and memory.
pub(crate) struct TradeOff {
    /// In the order in which they need their names: the contenders, and then those that no other beats by
    /// both time and pauses.
    trails: Vec<Trail>,
    x: Scale,
    y: Scale,
    /// What a marker's size shows, and its least and greatest amounts, if those differ.
    legend: Option<(&'static str, [(f64, String); 2])>,
}

impl TradeOff {
    /// There is none unless some collector finished and paused.
    pub(crate) fn new(analysis: &Analysis<'_>) -> Option<TradeOff> {
        let focus = analysis.focus()?;
        let results = analysis.results;
        let is_relative = results.workloads.len() > 1;
        let verdicts =
            [Metric::Time, Metric::LongestPause].map(|metric| analysis.verdict(metric, focus));
        let memory = analysis.memory_verdict(Some(focus));
        let heaps = Some(results.comparable_levels(focus))
            .filter(|heaps| memory.is_none() && !heaps.is_empty());
        let spot = |variant: &str, level: Level, memory| {
            // Means over other workloads could not be joined by a line.
            let [time, pause] = verdicts.each_ref().map(|verdict| {
                verdict.place(variant)?;
                analysis.mean(verdict.metric, &verdict.workloads, level, variant)
            });
            let (time, pause) = time.zip(pause)?;
            let intervals = [time.interval, pause.interval];
            Some(Spot {
                time: time.value,
                pause: pause.value,
                intervals,
                memory,
                is_focus: level == focus,
            })
        };
        let trail = |(index, variant): (usize, &String)| {
            let taken = memory.as_ref().and_then(|verdict| verdict.place(variant)).map(|place| {
                let amount = place.behind.left_mean();
                (
                    amount,
                    if is_relative {
                        times(place.behind.ratio())
                    } else {
                        Bytes(amount.round() as u64).to_string()
                    },
                )
            });
            let spots: Vec<_> = match &heaps {
                Some(heaps) => heaps
                    .iter()
                    .filter_map(|&(level, size)| spot(variant, level, Some((size, level.name()))))
                    .collect(),
                None => Vec::from_iter(spot(variant, focus, taken)),
            };
            (!spots.is_empty()).then(|| Trail {
                name: one_line(&results.short_name(variant)),
                style: Style::of(index),
                spots,
                is_contender: verdicts.iter().any(|verdict| {
                    let contenders = verdict.contenders();
                    let named = if contenders.len() > FEW { 1 } else { FEW };
                    contenders.iter().take(named).any(|contender| contender == variant)
                }),
            })
        };
        let mut trails: Vec<_> = results.variants.iter().enumerate().filter_map(trail).collect();
        let places: Vec<_> =
            trails.iter().filter_map(Trail::focus).map(|spot| (spot.time, spot.pause)).collect();
        places.first()?;
        trails.sort_by_key(|trail| {
            let spot = trail.focus();
            let beats = |&&(time, pause): &&(f64, f64)| {
                spot.is_none_or(|spot| time < spot.time && pause < spot.pause)
            };
            // The worst are as telling as the best, and there is room around them.
            match places.iter().filter(beats).count() {
                _ if trail.is_contender => 0,
                0 => 1,
                beaten_by => places.len() + 2 - beaten_by,
            }
        });
        let spots = || trails.iter().flat_map(|trail| &trail.spots);
        let best = verdicts.each_ref().map(|verdict| {
            verdict.places.first().filter(|_| is_relative).map(|first| first.behind.left_mean())
        });
        let amounts = || spots().filter_map(|spot| spot.memory.clone());
        let order = |left: &(f64, String), right: &(f64, String)| left.0.total_cmp(&right.0);
        let ends = amounts()
            .min_by(order)
            .zip(amounts().max_by(order))
            .filter(|(least, most)| least.1 != most.1);
        Some(TradeOff {
            x: Scale::new(
                "time",
                &spots().map(|spot| spot.time).collect::<Vec<_>>(),
                best[0],
                1.35,
            ),
            y: Scale::new(
                "longest pause",
                &spots().map(|spot| spot.pause).collect::<Vec<_>>(),
                best[1],
                2.2,
            ),
            legend: ends.map(|(least, most)| {
                (if heaps.is_some() { "heap" } else { "memory" }, [least, most])
            }),
            trails,
        })
    }

    /// All its text but the collectors' names.
    pub(crate) fn text(&self) -> Vec<String> {
        let ticks = self.x.ticks().into_iter().chain(self.y.ticks()).map(|(_, name)| name);
        let legend = self
            .legend
            .iter()
            .flat_map(|(what, ends)| [(*what).to_owned(), ends[0].1.clone(), ends[1].1.clone()]);
        [self.x.title.clone(), self.y.title.clone(), "↙better".to_owned()]
            .into_iter()
            .chain(ticks)
            .chain(legend)
            .collect()
    }

    /// The collectors' names, with those that matter most first.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.trails.iter().map(|trail| trail.name.as_str())
    }

    fn radius(&self, amount: Option<f64>) -> f64 {
        let Some(((_, [(least, _), (most, _)]), amount)) = self.legend.as_ref().zip(amount) else {
            return LEAST_RADIUS + 1.0;
        };
        let power = (MOST_GROWTH.ln() / (most / least).ln()).min(1.0);
        LEAST_RADIUS * (amount / least).powf(power)
    }

    fn area(&self, spot: &Spot) -> Area {
        let radius = self.radius(spot.memory.as_ref().map(|&(amount, _)| amount));
        Area {
            x: self.x.place(spot.time, (LEFT, RIGHT)),
            y: self.y.place(spot.pause, (BOTTOM, TOP)),
            half_width: radius,
            half_height: radius,
        }
    }

    /// Where each of the first few names goes: beside its marker in the focus, if there is a place that
    /// covers no other such marker and no name.
    fn labels(&self, count: usize) -> Vec<(&Trail, Area)> {
        let mut taken: Vec<_> =
            self.trails.iter().filter_map(Trail::focus).map(|spot| self.area(spot)).collect();
        let faint: Vec<_> =
            self.trails.iter().flat_map(|trail| &trail.spots).map(|spot| self.area(spot)).collect();
        let mut labels = Vec::new();
        for trail in self.trails.iter().take(count) {
            let Some(own) = trail.focus().map(|spot| self.area(spot)) else { continue };
            let half_width = trail.name.chars().count() as f64 * CHARACTER / 2.0;
            let (across, up) =
                (own.half_width + 4.0 + half_width, own.half_height + 3.0 + LINE / 2.0);
            let slant = LINE / 2.0 + 2.0;
            // The corners come first, as the whiskers leave them free.
            let corners = [(across, -slant), (across, slant), (-across, -slant), (-across, slant)];
            let offsets =
                corners.into_iter().chain([(across, 0.0), (-across, 0.0), (0.0, -up), (0.0, up)]);
            let areas = offsets.map(|(dx, dy)| Area {
                x: own.x + dx,
                y: own.y + dy,
                half_width,
                half_height: LINE / 2.0,
            });
            let free = areas
                .into_iter()
                .filter(|area| area.is_in_plot() && !taken.iter().any(|other| other.meets(area)));
            if let Some(area) =
                free.min_by_key(|area| faint.iter().filter(|other| other.meets(area)).count())
            {
                taken.push(area);
                labels.push((trail, area));
            }
        }
        labels
    }

    fn trail(&self, trail: &Trail) -> Markup {
        let centres = trail.spots.iter().map(|spot| self.area(spot)).map(|area| (area.x, area.y));
        html! {
            polyline.faint points=(points(centres)) fill="none" stroke=(colour(trail.style)) stroke-width="2" stroke-dasharray="2 4" {}
            @for spot in trail.spots.iter().filter(|spot| !spot.is_focus) { (self.spot(trail, spot)) }
            @if let Some(spot) = trail.focus() { path.faint d=(self.whiskers(spot)) stroke=(colour(trail.style)) {} }
        }
    }

    /// A cross that spans both intervals, as far as the plot goes.
    fn whiskers(&self, spot: &Spot) -> String {
        let Area { x, y, .. } = self.area(spot);
        let across = spot.intervals[0].map(|ends| {
            let [left, right] = <[f64; 2]>::from(ends).map(|end| self.x.place(end, (LEFT, RIGHT)));
            format!("M{left:.1},{y:.1}H{right:.1}")
        });
        let upward = spot.intervals[1].map(|ends| {
            let [low, high] = <[f64; 2]>::from(ends).map(|end| self.y.place(end, (BOTTOM, TOP)));
            format!("M{x:.1},{low:.1}V{high:.1}")
        });
        across.into_iter().chain(upward).collect()
    }

    fn spot(&self, trail: &Trail, spot: &Spot) -> Markup {
        let area = self.area(spot);
        let memory = self.legend.as_ref().zip(spot.memory.as_ref());
        html! {
            g.faint[!spot.is_focus] {
                title {
                    (trail.name) ": time " (self.x.describe(spot.time)) ", longest pause " (self.y.describe(spot.pause))
                    @if let Some(((what, _), (_, name))) = memory { ", " (what) " " (name) }
                }
                (marker(trail.style, (area.x, area.y), area.half_width))
            }
        }
    }

    fn frame(&self) -> Markup {
        let rounded = |position: f64| format!("{position:.1}");
        html! {
            @for (value, name) in self.x.ticks() {
                @let x = rounded(self.x.place(value, (LEFT, RIGHT)));
                line.grid x1=(x) x2=(x) y1=(TOP) y2=(BOTTOM) {}
                text.muted x=(x) y=(BOTTOM + 18.0) text-anchor="middle" { (name) }
            }
            @for (value, name) in self.y.ticks() {
                @let y = rounded(self.y.place(value, (BOTTOM, TOP)));
                line.grid x1=(LEFT) x2=(RIGHT) y1=(y) y2=(y) {}
                text.muted x=(LEFT - 6.0) y=(y) dy="0.35em" text-anchor="end" { (name) }
            }
            path.axis d=(format!("M{LEFT},{TOP}V{BOTTOM}H{RIGHT}")) {}
            text.title x=(LEFT.midpoint(RIGHT)) y=(HEIGHT - 6.0) text-anchor="middle" { (self.x.title) }
            text.title x="0" y=(TOP - 20.0) { (self.y.title) }
            text.muted x="0" y=(HEIGHT - 6.0) { "↙better" }
            @if let Some((what, ends)) = &self.legend {
                @let step = 40.0 + CHARACTER * ends[0].1.chars().count().max(ends[1].1.chars().count()) as f64;
                text.title x=(RIGHT - 2.0 * step - 4.0) y=(TOP - 20.0) text-anchor="end" { (what) }
                @for (x, (amount, name)) in [RIGHT - 2.0 * step, RIGHT - step].into_iter().zip(ends) {
                    @let radius = self.radius(Some(*amount));
                    circle.axis cx=(rounded(x + 28.0 - radius)) cy=(TOP - 25.0) r=(rounded(radius)) {}
                    text.muted x=(rounded(x + 33.0)) y=(TOP - 20.0) { (name) }
                }
            }
        }
    }

    /// The picture, with at most so many of the names.
    pub(crate) fn svg(&self, names: usize) -> Markup {
        let description = "Each collector's time against its longest pause, on logarithmic scales. A larger marker stands for more memory, and whiskers are 95% intervals. The scorecard has the figures.";
        html! {
            svg.tradeoff.crowded[self.trails.len() > super::MANY] viewBox=(format!("0 0 {WIDTH} {HEIGHT}")) role="img" aria-label=(description) {
                (self.frame())
                @for trail in &self.trails { (self.trail(trail)) }
                @for trail in self.trails.iter().rev() { @if let Some(spot) = trail.focus() { (self.spot(trail, spot)) } }
                @for (trail, area) in self.labels(names) {
                    text.name x=(format!("{:.1}", area.x)) y=(format!("{:.1}", area.y)) dy="0.35em" text-anchor="middle" { (trail.name) }
                }
            }
        }
    }
}

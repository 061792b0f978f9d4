//! Charts as data, and as SVG.

mod axis;
mod draw;
mod figures;
mod heaps;
mod marks;
mod palette;
mod resizing;
mod text;
mod tradeoff;
mod work;

pub(crate) use axis::Axis;
pub(crate) use figures::{summary_charts, workload_charts};
pub(crate) use palette::highlighting;
pub(crate) use tradeoff::{TradeOff, key};

use crate::normalised::Gap;

/// With more lines than this, a chart no longer shows at a glance which is which.
const MANY: usize = 6;

/// The charts of one section of a report.
pub(crate) struct Section<T> {
    pub(crate) main: Vec<T>,
    /// For each collector, its occupancy over the live size.
    pub(crate) over_live: Vec<T>,
    /// For each collector, its occupancy and its pauses over time.
    pub(crate) over_time: Vec<T>,
}

impl<T> Section<T> {
    pub(crate) fn map<U>(self, change: impl Fn(&T) -> U) -> Section<U> {
        let each = |items: Vec<T>| items.iter().map(&change).collect();
        Section {
            main: each(self.main),
            over_live: each(self.over_live),
            over_time: each(self.over_time),
        }
    }

    pub(crate) fn into_all(self) -> impl Iterator<Item = T> {
        self.main.into_iter().chain(self.over_live).chain(self.over_time)
    }
}

/// A value at a position, with its interval if it has one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Point {
    pub(crate) x: f64,
    pub(crate) y: f64,
    pub(crate) interval: Option<(f64, f64)>,
    /// Whether a line runs to it from the point before.
    pub(crate) is_joined: bool,
}

impl Point {
    pub(crate) fn new((x, y): (f64, f64)) -> Point {
        Point { x, y, interval: None, is_joined: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// A line with a marker at every `n`th point.
    Line(usize),
    /// A line with no markers.
    Trace,
    /// A thin line with dashes and no markers, such as a law.
    Guide,
    /// A line with all below it shaded.
    Area,
    /// A marker with its interval, in row `y`.
    Dots,
    /// Bands from top to bottom: each starts at `x` and is `y` wide.
    Bands,
    /// Horizontal bars in row `y`, from the start of the interval to `x`.
    Bars,
}

/// One collector's figures, or one part of a stack of bars.
#[derive(Clone, Debug)]
pub(crate) struct Series {
    /// Empty if it needs no entry in the legend.
    pub(crate) name: String,
    pub(crate) style: palette::Style,
    pub(crate) shape: Shape,
    pub(crate) points: Vec<Point>,
    /// The positions at which it has no figure.
    pub(crate) gaps: Vec<(f64, Gap)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Chart {
    /// Part of its file's name.
    pub(crate) id: String,
    pub(crate) title: String,
    /// What it is of.
    pub(crate) subtitle: String,
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    pub(crate) series: Vec<Series>,
}

//! Axes: their ranges, scales and ticks.

use std::ops::Range;

use plotters::coord::ranged1d::{
    BoldPoints, KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter,
};
use plotters::coord::types::RangedCoordf64;

use crate::format::time_unit;

#[derive(Clone, Debug)]
pub(crate) struct Axis {
    /// What is measured, with its unit unless the ticks have it.
    pub(crate) label: String,
    pub(crate) range: Range<f64>,
    pub(crate) is_logarithmic: bool,
    /// Whether its ticks name the only positions that there are, so that a mark near one belongs to it.
    pub(crate) is_named: bool,
    pub(crate) ticks: Vec<(f64, String)>,
}

/// A tick's number, without the noise of binary fractions.
fn plain(number: f64) -> String {
    format!("{number:.6}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

pub(super) fn extent(values: impl IntoIterator<Item = f64>) -> Range<f64> {
    let widen = |range: Range<f64>, value: f64| range.start.min(value)..range.end.max(value);
    Some(values.into_iter().fold(f64::MAX..f64::MIN, widen))
        .filter(|range| range.start <= range.end)
        .unwrap_or(0.0..1.0)
}

impl Axis {
    /// Round ticks over a range, counted in `unit`.
    pub(super) fn linear(label: String, range: Range<f64>, unit: f64) -> Axis {
        let range = range.start..range.end.max(range.start + unit / 100.0);
        let ticks =
            RangedCoordf64::from(range.start / unit..range.end / unit).key_points(BoldPoints(7));
        let ticks: Vec<_> =
            ticks.into_iter().map(|tick| (tick * unit, plain(tick.abs()))).collect();
        Axis { label, range, is_logarithmic: false, is_named: false, ticks }
    }

    pub(super) fn time(what: &str, most: f64) -> Axis {
        let (name, unit) = time_unit(most);
        Axis::linear(format!("{what} ({name})"), 0.0..most, unit)
    }

    pub(super) fn bytes(what: &str, most: f64) -> Axis {
        let units = [("GiB", 1073741824.0), ("MiB", 1048576.0), ("KiB", 1024.0)];
        let (name, unit) =
            units.into_iter().find(|&(_, size)| most >= size).unwrap_or(("bytes", 1.0));
        Axis::linear(format!("{what} ({name})"), 0.0..most.max(1.0), unit)
    }

    /// Whole decades of time around a range.
    pub(super) fn log_time(label: &str, range: Range<f64>) -> Axis {
        let low = range.start.max(1.0).log10().floor() as i32;
        let high = (range.end.max(1.0).log10().ceil() as i32).max(low + 1);
        let tick = |power| {
            let time = 10f64.powi(power);
            let (name, unit) = time_unit(10f64.powi(power));
            (time, format!("{} {name}", plain(time / unit)))
        };
        Axis {
            label: label.to_owned(),
            range: 10f64.powi(low)..10f64.powi(high),
            is_logarithmic: true,
            is_named: false,
            ticks: (low..=high).step_by(1 + (high - low) as usize / 8).map(tick).collect(),
        }
    }

    /// A logarithmic scale just around a range of positive numbers, with round ticks.
    pub(super) fn logarithmic(label: &str, range: Range<f64>) -> Axis {
        // The least that a tick can show.
        let range = range.start.max(1e-6)..range.end.max(1e-6);
        let margin = (range.end / range.start).powf(0.06).max(1.05);
        let range = range.start / margin..range.end * margin;
        let decades = range.start.log10().floor() as i32..=range.end.log10().ceil() as i32;
        let multiples: &[f64] = match range.end / range.start {
            ..4.0 => {
                let axis = Axis::linear(label.to_owned(), range, 1.0);
                return Axis { is_logarithmic: true, ..axis };
            }
            ..200.0 => &[1.0, 2.0, 5.0],
            _ => &[1.0],
        };
        let ticks =
            decades.flat_map(|power| multiples.iter().map(move |by| by * 10f64.powi(power)));
        let ticks = ticks.filter(|tick| range.contains(tick)).map(|tick| (tick, plain(tick)));
        let ticks = ticks.collect();
        Axis { label: label.to_owned(), ticks, range, is_logarithmic: true, is_named: false }
    }

    /// Named positions, with half a step of room at each end.
    pub(super) fn named(label: &str, ticks: Vec<(f64, String)>) -> Axis {
        let span = extent(ticks.iter().map(|tick| tick.0));
        let margin = if ticks.len() > 1 {
            (span.end - span.start) / (ticks.len() - 1) as f64 / 2.0
        } else {
            0.5
        };
        Axis {
            label: label.to_owned(),
            range: span.start - margin..span.end + margin,
            is_logarithmic: false,
            is_named: true,
            ticks,
        }
    }

    /// The same for positive positions, on a logarithmic scale.
    pub(super) fn named_logarithmic(label: &str, ticks: Vec<(f64, String)>) -> Axis {
        let logarithms = ticks.iter().map(|(at, _)| (at.ln(), String::new()));
        let axis = Axis::named(label, logarithms.collect());
        let range = axis.range.start.exp()..axis.range.end.exp();
        Axis { range, is_logarithmic: true, ticks, ..axis }
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        let scale = |value: f64| {
            if self.is_logarithmic { value.max(self.range.start).ln() } else { value }
        };
        let share = (scale(*value) - scale(self.range.start))
            / (scale(self.range.end) - scale(self.range.start));
        from + (f64::from(to - from) * share.clamp(0.0, 1.0)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        self.ticks
            .iter()
            .filter(|_| !hint.weight().allow_light_points())
            .map(|tick| tick.0)
            .collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks
            .iter()
            .find(|tick| tick.0 == *value)
            .map(|(_, name)| name.clone())
            .unwrap_or_default()
    }
}

//! Laying a chart out. The background is clear and the text grey, so a file suits light and dark alike.

use plotters::coord::ranged1d::Ranged;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::marks::{Area, Drawn, KEY, with_dashes};
use super::palette::Style;
use super::text::{self, CHARACTER, DIGIT, TickLabel, length, wrapped};
use super::{Chart, MANY, Series, Shape};

/// In a column of 3.33 inches, text of [`TEXT`] pixels in a chart of this width is 7.4 points.
const WIDTH: i32 = 420;
const TEXT: f64 = 13.0;
const TITLE: f64 = 15.0;
/// The height of a line of text, and of a row of the legend or of bars.
const LINE: i32 = 16;
const ROW: i32 = 20;
const BAR_ROW: i32 = 24;
/// The height of a plot, and of one that has many lines.
const PLOT: i32 = 200;
const TALL_PLOT: i32 = 320;
/// A chart grows wider than usual before long names leave its plot less than this.
const NARROWEST_PLOT: i32 = 160;
const MARGIN: i32 = 8;
/// Room for half of the last tick's label.
const RIGHT_MARGIN: i32 = 28;
/// The most pixels by which neighbouring collectors are set apart at one heap.
const DODGE: i32 = 7;
const INK: RGBColor = Style::INK.colour;

/// Plotters divides a font's size by this.
fn font(pixels: f64) -> TextStyle<'static> {
    ("sans-serif", pixels * 1.24).into_font().color(&INK)
}

/// Where the parts of a chart go. From the top they are the heading, the plot, the labels of its horizontal
/// axis, the legend and the notes.
struct Layout<'a> {
    width: i32,
    title: Vec<String>,
    subtitle: Vec<String>,
    /// The plot's edges.
    left: i32,
    right: i32,
    top: i32,
    bottom: i32,
    ticks: Vec<TickLabel<'a>>,
    x_label: Vec<String>,
    legend: Vec<(String, &'a Series)>,
    columns: usize,
    notes: Vec<String>,
}

impl<'a> Layout<'a> {
    fn of(chart: &'a Chart) -> Layout<'a> {
        let has_rows =
            chart.series.iter().any(|series| matches!(series.shape, Shape::Bars | Shape::Dots));
        let widest = chart.y.ticks.iter().map(|(_, name)| length(&text::name(name))).max();
        let left = match widest.unwrap_or(0) {
            widest if has_rows => widest * (CHARACTER + DIGIT) / 2 + 22,
            widest => widest * DIGIT + 38,
        } as i32;
        let named = chart.series.iter().filter(|each| !each.name.is_empty());
        let drawn = named.filter(|each| !each.points.is_empty());
        let legend: Vec<_> = drawn.map(|each| (text::name(&each.name), each)).collect();
        let longest = legend.iter().map(|(name, _)| length(name)).max().unwrap_or(0);
        let entry = KEY + 2 * MARGIN + (longest * CHARACTER) as i32;
        let width = WIDTH.max(left + NARROWEST_PLOT + RIGHT_MARGIN).max(entry + MARGIN);
        let room = |pixels: i32| pixels as usize / CHARACTER;
        let full = room(width - 2 * MARGIN);

        let title = wrapped(&chart.title, (full as f64 * TEXT / TITLE) as usize);
        let subtitle = wrapped(&chart.subtitle, full);
        let top = 2 * MARGIN + ROW * title.len() as i32 + LINE * subtitle.len() as i32;
        let height = match legend.len() {
            _ if has_rows => BAR_ROW * chart.y.ticks.len() as i32,
            ..=MANY => PLOT,
            _ => TALL_PLOT,
        };
        let right = width - RIGHT_MARGIN;
        Layout {
            width,
            title,
            subtitle,
            left,
            right,
            top,
            bottom: top + height,
            ticks: chart.x.tick_labels((left, right)),
            x_label: wrapped(&chart.x.label, room(right - left + RIGHT_MARGIN)),
            legend,
            columns: ((width - MARGIN) / entry).max(1) as usize,
            notes: chart.gap_notes().iter().flat_map(|note| wrapped(note, full)).collect(),
        }
    }

    fn x_label_top(&self) -> i32 {
        let rows = self.ticks.iter().map(|tick| tick.row + 1).max().unwrap_or(0);
        self.bottom + MARGIN + LINE * rows as i32 + 2
    }

    fn legend_top(&self) -> i32 {
        self.x_label_top() + LINE * self.x_label.len() as i32 + MARGIN / 2
    }

    fn notes_top(&self) -> i32 {
        self.legend_top() + ROW * self.legend.len().div_ceil(self.columns) as i32 + MARGIN / 2
    }

    fn height(&self) -> i32 {
        self.notes_top() + LINE * self.notes.len() as i32 + MARGIN / 2
    }

    /// Draws all but the plot.
    fn draw_text(&self, area: &Area<'_>) -> Drawn {
        let lines = |lines: &[String], style: TextStyle<'_>, (x, top), step| {
            (0..)
                .zip(lines)
                .try_for_each(|(row, line)| area.draw_text(line, &style, (x, top + row * step)))
        };
        let centred = || font(TEXT).pos(Pos::new(HPos::Center, VPos::Top));
        lines(&self.title, font(TITLE), (MARGIN, MARGIN - 2), ROW)?;
        let below_title = MARGIN - 2 + ROW * self.title.len() as i32;
        lines(&self.subtitle, font(TEXT), (MARGIN, below_title), LINE)?;
        for TickLabel { centre, row, text } in &self.ticks {
            area.draw_text(text, &centred(), (*centre, self.bottom + MARGIN + LINE * *row as i32))?;
        }
        lines(
            &self.x_label,
            centred(),
            (self.left.midpoint(self.right), self.x_label_top()),
            LINE,
        )?;
        for (index, (name, series)) in self.legend.iter().enumerate() {
            let x = MARGIN
                + (index % self.columns) as i32 * (self.width - MARGIN) / self.columns as i32;
            let y = self.legend_top() + ROW * (index / self.columns) as i32 + ROW / 2;
            let beside = x + KEY + MARGIN / 2;
            area.draw_text(name, &font(TEXT).pos(Pos::new(HPos::Left, VPos::Center)), (beside, y))?;
            series.draw_key(area, (x, y), beside + (length(name) * CHARACTER) as i32)?;
        }
        lines(&self.notes, font(TEXT), (MARGIN, self.notes_top()), LINE)
    }
}

impl Chart {
    pub(crate) fn svg(&self) -> String {
        let layout = Layout::of(self);
        let mut svg = String::new();
        let size = (layout.width as u32, layout.height() as u32);
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        let draw = || {
            self.plot(&area, &layout)?;
            layout.draw_text(&area)?;
            area.present()
        };
        draw().expect("writing to a string cannot fail");
        drop(area);
        with_dashes(svg)
    }

    fn plot(&self, area: &Area<'_>, layout: &Layout<'_>) -> Drawn {
        let Layout { left, right, top, bottom, .. } = *layout;
        let mut y = self.y.clone();
        y.ticks.iter_mut().for_each(|(_, name)| *name = text::name(name));
        let frame = area.clone().shrink((0, top), (right + 1, bottom - top + MARGIN));
        let mut context = ChartBuilder::on(&frame)
            .margin_left(MARGIN)
            .x_label_area_size(MARGIN)
            .y_label_area_size(left - MARGIN)
            .build_cartesian_2d(self.x.clone(), y)?;
        context
            .configure_mesh()
            .bold_line_style(INK.mix(0.2))
            .axis_style(INK)
            .label_style(font(TEXT))
            .axis_desc_style(font(TEXT))
            .x_label_formatter(&|_| String::new())
            .y_desc(&self.y.label)
            .draw()?;

        let dodges = self.dodges((left, right));
        let context = &context;
        let place = |dodge: i32| {
            move |x, y| {
                let (across, down) = context.backend_coord(&(x, y));
                (across + dodge, down)
            }
        };
        // Every interval lies under every line.
        for (series, &dodge) in self.series.iter().zip(&dodges) {
            series.draw_whiskers(area, &self.y.range, &place(dodge))?;
        }
        for (index, (series, &dodge)) in self.series.iter().zip(&dodges).enumerate() {
            series.draw(area, index, &place(dodge))?;
        }
        Ok(())
    }

    /// How far each series is moved sideways. At a named heap the collectors are set apart, so that their
    /// intervals do not hide each other, but each group stays clear of the next. On a scale that is read, such as
    /// one of memory, that would be a wrong figure.
    fn dodges(&self, ends: (i32, i32)) -> Vec<i32> {
        let is_dodged = |series: &Series| {
            self.x.is_named && series.shape == Shape::Line(1) && !series.points.is_empty()
        };
        let count = self.series.iter().filter(|series| is_dodged(series)).count() as i32;
        let across = |(x, _): &(f64, String)| self.x.map(x, ends);
        let gaps = self.x.ticks.windows(2).map(|pair| across(&pair[1]) - across(&pair[0]));
        let room = gaps.min().unwrap_or(ends.1 - ends.0) / 2;
        let mut points = self.series.iter().flat_map(|series| &series.points);
        let widest = if points.any(|point| point.interval.is_some()) { DODGE } else { 3 };
        let span = room.min(widest * (count - 1));
        let mut rank = -1;
        let dodge = |series| match is_dodged(series) {
            true if count > 1 => {
                rank += 1;
                span * rank / (count - 1) - span / 2
            }
            _ => 0,
        };
        self.series.iter().map(dodge).collect()
    }
}

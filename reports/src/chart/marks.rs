//! The marks that stand for a series: lines, markers and bars. Each differs from the others without its colour.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;

use super::palette::Style;
use super::{Series, Shape};

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;
pub(super) type Pixel = (i32, i32);

/// The width of a series' sign in the legend.
pub(super) const KEY: i32 = 34;
/// Half the height of a bar.
const BAR: i32 = 8;

/// Plotters cannot give a path SVG's dashes, and its own are rounded to whole pixels. So a line is drawn with an
/// opacity, just under 1, that says which pattern it has, and [`with_dashes`] then puts that in its place.
fn dash_opacity(pattern: usize) -> f64 {
    1.0 - (pattern + 1) as f64 / 1024.0
}

/// A finished chart, with its lines dashed.
pub(super) fn with_dashes(svg: String) -> String {
    Style::DASHES.iter().enumerate().fold(svg, |svg, (pattern, dashes)| {
        let stand_in = format!("<polyline fill=\"none\" opacity=\"{}\"", dash_opacity(pattern));
        svg.replace(&stand_in, &format!("<polyline fill=\"none\" stroke-dasharray=\"{dashes}\""))
    })
}

fn line(area: &Area<'_>, style: Style, width: u32, path: Vec<Pixel>) -> Drawn {
    let stroke = style.colour.mix(dash_opacity(style.dashes)).stroke_width(width);
    area.draw(&PathElement::new(path, stroke))
}

fn marker(area: &Area<'_>, style: Style, (x, y): Pixel) -> Drawn {
    let outline: Vec<_> =
        style.marker.iter().map(|(across, down)| (x + across, y + down)).collect();
    if style.filled {
        area.draw(&Polygon::new(outline, style.colour.filled()))
    } else {
        let closed = [&outline[..], &outline[..2]].concat();
        area.draw(&PathElement::new(closed, style.colour.stroke_width(2)))
    }
}

/// A bar from `left` to `right`, centred on `y`, with its hatching and an outline.
fn bar(area: &Area<'_>, style: Style, (left, right): (i32, i32), y: i32) -> Drawn {
    let (top, bottom) = (y - BAR, y + BAR);
    let corners = [(left, top), (right, bottom)];
    area.draw(&Rectangle::new(corners, style.colour.filled()))?;
    let pen = Style::HATCHING.colour;
    for &(across, down) in style.hatching.directions {
        let step = style.hatching.spacing;
        if down == 0 {
            for y in (top..bottom).step_by(step / 2 + 1).skip(1) {
                area.draw(&PathElement::new([(left, y), (right, y)], pen))?;
            }
            continue;
        }
        // Each stroke starts at the top edge, or would if the bar were longer, and is cut at the bar's ends.
        for start in (left - 2 * BAR..right + 2 * BAR).step_by(step) {
            let whole = (0..=2 * BAR).map(|along| (start + across * along, top + along));
            let mut within = whole.filter(|(x, _)| (left..=right).contains(x));
            if let Some(ends) = within.next().zip(within.next_back()) {
                area.draw(&PathElement::new(<[Pixel; 2]>::from(ends), pen))?;
            }
        }
    }
    area.draw(&Rectangle::new(corners, Style::INK.colour))
}

impl Series {
    /// Its sign in the legend, from `left`. A line's has a faint patch as far as `right`, for a pointer to rest on.
    pub(super) fn draw_key(&self, area: &Area<'_>, (left, y): Pixel, right: i32) -> Drawn {
        let (style, end) = (self.style, left + KEY);
        match self.shape {
            Shape::Line(_) => {
                line(area, style, 2, vec![(left, y), (end, y)])?;
                marker(area, style, (left + KEY / 2, y))?;
                let patch = style.colour.mix(0.01).filled();
                area.draw(&Rectangle::new([(left, y - 9), (right, y + 9)], patch))
            }
            Shape::Guide => line(area, style, 1, vec![(left, y), (end, y)]),
            Shape::Trace => area.draw(&PathElement::new([(left, y), (end, y)], style.colour)),
            Shape::Area => {
                area.draw(&Rectangle::new([(left, y - 6), (end, y + 6)], shading(style)))
            }
            Shape::Bands => {
                area.draw(&Rectangle::new([(left, y - 4), (end, y + 4)], style.colour.filled()))
            }
            Shape::Bars => bar(area, style, (left, end), y),
            Shape::Dots => marker(area, style, (left + KEY / 2, y)),
        }
    }

    /// Draws a line's intervals, faintly, on an axis that has the heights `shown`.
    pub(super) fn draw_whiskers(
        &self,
        area: &Area<'_>,
        shown: &Range<f64>,
        place: &dyn Fn(f64, f64) -> Pixel,
    ) -> Drawn {
        let colour = self.style.colour.mix(0.6);
        for point in self.points.iter().filter(|_| matches!(self.shape, Shape::Line(_))) {
            let Some((low, high)) = point.interval else { continue };
            let (x, bottom) = place(point.x, low);
            let (_, top) = place(point.x, high);
            // An end that is off the chart gets no cap, which would say that it stops there.
            let [below, above] = [low, high].map(|end| if shown.contains(&end) { 3 } else { 0 });
            let whisker = [
                (x - above, top),
                (x + above, top),
                (x, top),
                (x, bottom),
                (x - below, bottom),
                (x + below, bottom),
            ];
            area.draw(&PathElement::new(whisker, colour))?;
        }
        Ok(())
    }

    /// Draws it as the `index`th of a chart.
    pub(super) fn draw(
        &self,
        area: &Area<'_>,
        index: usize,
        place: &dyn Fn(f64, f64) -> Pixel,
    ) -> Drawn {
        let colour = self.style.colour;
        let pixels: Vec<_> = self.points.iter().map(|point| place(point.x, point.y)).collect();
        match self.shape {
            Shape::Trace => area.draw(&PathElement::new(pixels, colour))?,
            Shape::Guide => {
                for joined in self.points.chunk_by(|_, next| next.is_joined) {
                    let path: Vec<_> = joined.iter().map(|point| place(point.x, point.y)).collect();
                    match path[..] {
                        [(x, y)] => line(area, self.style, 1, vec![(x - 20, y), (x + 20, y)])?,
                        _ => line(area, self.style, 1, path)?,
                    }
                }
            }
            Shape::Area => {
                let ends = self.points.last().into_iter().chain(self.points.first());
                let outline: Vec<_> =
                    pixels.iter().copied().chain(ends.map(|end| place(end.x, 0.0))).collect();
                area.draw(&Polygon::new(outline, shading(self.style)))?;
            }
            Shape::Dots => {
                for (point, pixel) in self.points.iter().zip(pixels) {
                    if let Some((low, high)) = point.interval {
                        let ends = [place(low, point.y), place(high, point.y)];
                        area.draw(&PathElement::new(ends, colour.stroke_width(2)))?;
                    }
                    marker(area, self.style, pixel)?;
                }
            }
            Shape::Line(every) => {
                for joined in self.points.chunk_by(|_, next| next.is_joined) {
                    let path = joined.iter().map(|point| place(point.x, point.y)).collect();
                    line(area, self.style, 2, path)?;
                }
                for &pixel in
                    pixels.iter().rev().skip(index % every.min(pixels.len().max(1))).step_by(every)
                {
                    marker(area, self.style, pixel)?;
                }
            }
            Shape::Bands => {
                for point in &self.points {
                    let (left, _) = place(point.x, 0.0);
                    let (right, bottom) = place(point.x + point.y, 0.0);
                    area.draw(&Rectangle::new(
                        [(left, bottom - 8), (right.max(left + 1), bottom)],
                        colour.filled(),
                    ))?;
                }
            }
            Shape::Bars => {
                for (point, (right, y)) in self.points.iter().zip(pixels) {
                    let (left, _) = place(point.interval.map_or(0.0, |(start, _)| start), point.y);
                    bar(area, self.style, (left, right), y)?;
                }
            }
        }
        Ok(())
    }
}

fn shading(style: Style) -> ShapeStyle {
    style.colour.mix(0.45).filled()
}

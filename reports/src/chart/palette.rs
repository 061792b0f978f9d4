//! A colour, a marker and dashes for each collector, which it keeps throughout a report.

use plotters::style::RGBColor;

/// Okabe and Ito's colours, and then others that lie far from those. None vanishes on white or on black.
const COLOURS: [RGBColor; 16] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x99, 0x99, 0x33),
    RGBColor(0x88, 0x44, 0xcc),
    RGBColor(0x99, 0x66, 0x44),
    RGBColor(0xe0, 0x10, 0x70),
    RGBColor(0x66, 0xcc, 0x22),
    RGBColor(0x44, 0x55, 0xff),
    RGBColor(0x00, 0xc8, 0xc0),
    RGBColor(0xff, 0x88, 0x77),
    RGBColor(0x33, 0x77, 0x33),
    RGBColor(0xdd, 0x55, 0xee),
];

/// For the parts of a collector's time: mostly Tol's light colours, which no collector has.
const PARTS: [RGBColor; 11] = [
    RGBColor(0x77, 0xaa, 0xdd),
    RGBColor(0xee, 0x88, 0x66),
    RGBColor(0xee, 0xdd, 0x88),
    RGBColor(0xff, 0xaa, 0xbb),
    RGBColor(0x44, 0xbb, 0x99),
    RGBColor(0xbb, 0x99, 0xdd),
    RGBColor(0xaa, 0xaa, 0x00),
    RGBColor(0x99, 0xdd, 0xff),
    RGBColor(0x88, 0x88, 0x88),
    RGBColor(0xbb, 0xcc, 0x33),
    RGBColor(0xcc, 0xcc, 0xcc),
];

/// Outlines around the origin. So many colours cannot be told apart by every reader, so each of them
/// has an outline of its own, filled or hollow.
const MARKERS: [&[(i32, i32)]; 8] = [
    &[(-2, -4), (2, -4), (4, -2), (4, 2), (2, 4), (-2, 4), (-4, 2), (-4, -2)],
    &[(-4, -4), (4, -4), (4, 4), (-4, 4)],
    &[(0, -5), (5, 4), (-5, 4)],
    &[(0, -5), (5, 0), (0, 5), (-5, 0)],
    &[(0, 5), (5, -4), (-5, -4)],
    &[(5, 0), (-4, 5), (-4, -5)],
    &[(-5, 0), (4, 5), (4, -5)],
    &[(-5, -5), (5, 5), (-5, 5), (5, -5)],
];

/// Strokes over a bar, by which it is known in greyscale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Hatching {
    /// How far each set of strokes goes across and down in a step.
    pub(super) directions: &'static [(i32, i32)],
    pub(super) spacing: usize,
}

const HATCHINGS: [&[(i32, i32)]; 6] =
    [&[], &[(-1, 1)], &[(0, 1)], &[(1, 1)], &[(1, 0)], &[(-1, 1), (1, 1)]];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    pub(super) colour: RGBColor,
    pub(super) marker: &'static [(i32, i32)],
    pub(super) filled: bool,
    /// An index into [`Style::DASHES`].
    pub(super) dashes: usize,
    pub(super) hatching: Hatching,
}

impl Style {
    /// The patterns of lines, as SVG writes them. Their count has no factor in common with the markers'.
    pub(super) const DASHES: [&str; 5] = ["none", "7 3", "2 2", "9 3 2 3", "4 5"];

    /// For what belongs to no collector.
    pub(super) const DARK: Style = Style {
        colour: RGBColor(0x66, 0x66, 0x66),
        marker: MARKERS[1],
        filled: true,
        dashes: 0,
        hatching: Hatching { directions: &[], spacing: 1 },
    };
    pub(super) const LIGHT: Style = Style { colour: RGBColor(0xbb, 0xbb, 0xbb), ..Style::DARK };
    /// For text, axes and laws.
    pub(super) const INK: Style = Style { colour: RGBColor(0x76, 0x76, 0x76), ..Style::DARK };
    /// For the strokes over a bar.
    pub(super) const HATCHING: Style = Style { colour: RGBColor(0x33, 0x33, 0x33), ..Style::DARK };

    /// The first part is plain. The rest go through the directions once with wide spacing, and once with close.
    pub(super) fn of_part(part: usize) -> Style {
        let part = part % PARTS.len();
        let hatching = match part.checked_sub(HATCHINGS.len()) {
            None => Hatching { directions: HATCHINGS[part], spacing: 8 },
            Some(later) => Hatching { directions: HATCHINGS[later + 1], spacing: 4 },
        };
        Style { colour: PARTS[part], hatching, ..Style::DARK }
    }

    pub(super) fn of(variant: usize) -> Style {
        Style {
            colour: COLOURS[variant % COLOURS.len()],
            marker: MARKERS[(variant + variant / COLOURS.len()) % MARKERS.len()],
            filled: variant % COLOURS.len() < MARKERS.len(),
            dashes: variant % Style::DASHES.len(),
            ..Style::DARK
        }
    }
}

/// Rules for a page's style sheet, which fade the other collectors while the pointer is on one.
pub(crate) fn highlighting() -> String {
    let painted = |RGBColor(red, green, blue)| {
        let colour = format!("'#{red:02X}{green:02X}{blue:02X}'");
        format!("[fill={colour}],[stroke={colour}]")
    };
    let ink = painted(Style::INK.colour);
    let rule = |own| {
        format!(
            "svg:has(:is({own}):hover) :is(polyline,polygon):not({own},{ink}) {{ opacity: .12; }}\n"
        )
    };
    COLOURS.map(painted).map(rule).concat()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn sixteen_collectors_differ_both_by_colour_alone_and_by_marker_alone() {
        let styles = || (0..16).map(Style::of);
        let colours: HashSet<_> = styles().map(|style| style.colour).collect();
        let markers: HashSet<_> = styles().map(|style| (style.marker, style.filled)).collect();
        assert_eq!([colours.len(), markers.len()], [16, 16]);
    }

    #[test]
    fn every_part_of_a_bar_has_its_own_hatching() {
        let all: HashSet<_> = (0..PARTS.len()).map(|part| Style::of_part(part).hatching).collect();
        assert_eq!(all.len(), PARTS.len());
    }
}

//! A colour and a marker for each collector, which it keeps throughout a report.

use plotters::style::RGBColor;

/// Okabe and Ito's colours and some of Tol's, without those that vanish on white or on black.
const COLOURS: [RGBColor; 10] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x99, 0x99, 0x33),
    RGBColor(0xaa, 0x44, 0x99),
    RGBColor(0x44, 0xaa, 0x99),
    RGBColor(0x88, 0x88, 0x88),
];

/// Outlines around the origin. Ten colours cannot all be told apart by every reader; these can.
const MARKERS: [&[(i32, i32)]; 5] = [
    &[(-2, -4), (2, -4), (4, -2), (4, 2), (2, 4), (-2, 4), (-4, 2), (-4, -2)],
    &[(-4, -4), (4, -4), (4, 4), (-4, 4)],
    &[(0, -5), (5, 4), (-5, 4)],
    &[(0, -5), (5, 0), (0, 5), (-5, 0)],
    &[(0, 5), (5, -4), (-5, -4)],
];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    pub(super) colour: RGBColor,
    pub(super) marker: &'static [(i32, i32)],
    pub(super) filled: bool,
}

impl Style {
    /// For what belongs to no collector.
    pub(super) const DARK: Style =
        Style { colour: RGBColor(0x66, 0x66, 0x66), marker: MARKERS[1], filled: true };
    pub(super) const LIGHT: Style = Style { colour: RGBColor(0xbb, 0xbb, 0xbb), ..Style::DARK };

    pub(super) fn of(variant: usize) -> Style {
        Style {
            colour: COLOURS[variant % COLOURS.len()],
            marker: MARKERS[(variant + variant / COLOURS.len()) % MARKERS.len()],
            filled: variant % COLOURS.len() < MARKERS.len(),
        }
    }
}

//! How cells' times have changed, allowing for the host.

use std::collections::BTreeSet;

use super::matching::Match;
use crate::cell::{Cell, Clock};
use crate::contrast::Contrast;
use crate::drift::MOST_DRIFT;
use crate::format::times;
use crate::metric::Metric;
use crate::results::Results;
use crate::stats;
use crate::tables::mean_time;

/// What the runs show of a cell's time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Claim {
    Slower,
    Faster,
    NoDifference,
    TooFewRuns,
    /// The host has changed too much, or may have.
    Withheld,
}

impl Claim {
    pub(super) const ALL: [Claim; 5] =
        [Claim::Slower, Claim::Faster, Claim::NoDifference, Claim::TooFewRuns, Claim::Withheld];

    pub(super) fn name(self) -> &'static str {
        match self {
            Claim::Slower => "slower",
            Claim::Faster => "faster",
            Claim::NoDifference => "no difference shown",
            Claim::TooFewRuns => "too few runs to tell",
            Claim::Withheld => "no claim",
        }
    }
}

pub(super) struct Timing {
    /// The old mean and the new, each with its interval.
    pub(super) means: [String; 2],
    /// New over old.
    pub(super) contrast: Contrast,
    pub(super) claim: Claim,
}

/// The new control's time over the old one's. It allocates nothing, so it shows how the host moved.
fn drift(found: &Match<'_>, results: [&Results; 2], clock: Clock) -> Option<f64> {
    let [old, new] = [0, 1].map(|side| {
        let finished =
            results[side].control(found.workloads[side])?.cells.iter().filter(|cell| cell.is_ok());
        let times: Vec<_> = finished.flat_map(|cell| cell.times_by(clock)).collect();
        (!times.is_empty()).then(|| stats::mean(&times))
    });
    Some(new? / old?)
}

/// A cell's timing with no difference claimed yet, or with the reason why none can be.
fn measure(
    found: &Match<'_>,
    results: [&Results; 2],
    clock: Clock,
    doubts: &mut BTreeSet<String>,
) -> Timing {
    let drift = drift(found, results, clock);
    let moved = drift.map_or(0.0, |drift| drift.max(1.0 / drift) - 1.0);
    let floors = [0, 1].map(|side| results[side].noise_floor(found.workloads[side]));
    let floor = floors.into_iter().flatten().fold(0.0, f64::max) + moved;
    let obstacle = match drift {
        _ if !found.workloads[0].host.is_like(&found.workloads[1].host) => {
            Some("the hosts differ".to_owned())
        }
        Some(drift) if moved > MOST_DRIFT => Some(format!(
            "the control, which allocates nothing, has moved to {} its old time",
            times(drift)
        )),
        None if clock == Clock::Processor => {
            Some("the host was busy and there is no control".to_owned())
        }
        _ => None,
    };
    if let Some(obstacle) = &obstacle {
        doubts.insert(format!("{obstacle}, so no claim is made on time"));
    } else if drift.is_none() {
        doubts.insert(
            "there is no control in both, so a change in time may be the host's".to_owned(),
        );
    }
    if found.old.build.is_debug() || found.new.build.is_debug() {
        doubts.insert("timings from a debug build are worthless".to_owned());
    }

    let on_clock = |cell: &Cell| {
        let mut cell = cell.clone();
        cell.clock = clock;
        cell
    };
    let [old, new] = [found.old, found.new].map(on_clock);
    let contrast =
        Contrast::new(Metric::Time, &[(&new, &old)], floor).expect("a finished cell has times");
    let claim = match contrast.p_value() {
        _ if obstacle.is_some() => Claim::Withheld,
        None => Claim::TooFewRuns,
        Some(_) => Claim::NoDifference,
    };
    Timing { means: [&old, &new].map(|cell| mean_time(&cell.times())), contrast, claim }
}

/// The timing of each cell. All their tests are one family, so that many cells do not make false claims likely.
pub(super) fn timings(
    matches: &[Match<'_>],
    results: [&Results; 2],
    clock: Clock,
    doubts: &mut BTreeSet<String>,
) -> Vec<Timing> {
    let mut timings: Vec<_> =
        matches.iter().map(|found| measure(found, results, clock, doubts)).collect();
    let threshold = stats::holm_threshold(
        timings.iter().filter_map(|timing| timing.contrast.p_value()).collect(),
    );
    for timing in &mut timings {
        if timing.claim == Claim::NoDifference && timing.contrast.is_shown(threshold) {
            timing.claim =
                if timing.contrast.ratio() < 1.0 { Claim::Faster } else { Claim::Slower };
        }
    }
    timings
}

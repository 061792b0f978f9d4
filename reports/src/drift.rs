//! How far the host's speed has moved, in a sweep that keeps some collectors' runs from an earlier one.

use gclab_record::folder::Kept;
use gclab_record::{Outcome, Record, Role};

use crate::format::list;
use crate::stats;

/// If the control's time has moved by more than this, times from before and after cannot be compared.
pub(crate) const MOST_DRIFT: f64 = 0.1;

/// The control's times under the collectors that were kept, and under those that were run again.
#[derive(Debug)]
pub struct Drift {
    kept: Kept,
    before: Vec<f64>,
    after: Vec<f64>,
}

impl Drift {
    /// With no runs yet.
    pub fn new(kept: Kept) -> Drift {
        Drift { kept, before: Vec::new(), after: Vec::new() }
    }

    /// Takes in one of the sweep's records.
    pub fn add(&mut self, record: &Record) {
        let is_control = record.placement.is_some_and(|place| place.role == Role::NoiseFloor);
        if is_control && record.outcome == Outcome::Ok {
            let is_kept = self.kept.variants.contains(&record.settings.variant());
            let times = if is_kept { &mut self.before } else { &mut self.after };
            times.push(record.timing.cpu_ns.unwrap_or(record.timing.wall_ns).max(1) as f64);
        }
    }

    /// What a reader must know, if the sweep has both kinds of run.
    pub fn warning(&self) -> Option<String> {
        if self.before.is_empty() || self.after.is_empty() {
            return None;
        }
        let change = stats::mean(&self.after) / stats::mean(&self.before) - 1.0;
        let verdict = if change.abs() > MOST_DRIFT {
            "so the host has drifted too far to compare times; run the whole sweep again"
        } else {
            "and the noise floor includes that drift"
        };
        Some(format!(
            "The runs of {} are kept from {}. The control now takes {:.1}% {}, {verdict}.",
            list(&self.kept.variants),
            self.kept.from,
            100.0 * change.abs(),
            if change < 0.0 { "less time" } else { "longer" },
        ))
    }
}

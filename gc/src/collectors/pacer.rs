//! When a cycle starts, and how much work each allocation owes.
//!
//! To trace L words at r for each word allocated takes L/r words of headroom. So a cycle starts when little
//! more than that is left, with L guessed from the last cycle. Each increment works the rate out afresh from
//! the work and the room that remain, so a wrong guess makes increments more frequent, and not longer.

use crate::options::{OptionKind, OptionSpec, Options};
use crate::{Bytes, Memory, Words};

pub(super) const QUANTUM_OPTION: OptionSpec = OptionSpec {
    name: "quantum",
    kind: OptionKind::Size(Bytes(128), Bytes::mib(1024)),
    default: "128K",
    help: "what one increment scans or sweeps; a small heap gets less, and a larger allocation owes more",
};

pub(super) const RATE_OPTION: OptionSpec = OptionSpec {
    name: "rate",
    kind: OptionKind::Count(1, 1000),
    default: "4",
    help: "bytes traced for each byte allocated during a cycle; more if the heap would fill",
};

/// The live size is taken to be this much more than last time, and the headroom this much more than it needs.
const MARGIN: f64 = 1.25;
/// Sweeping a word counts for this much of tracing one.
const SWEEP_WEIGHT: f64 = 0.25;
/// However small the heap, marking it takes about this many increments.
const LEAST_INCREMENTS: usize = 8;
const LEAST_QUANTUM: Words = Words(16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Waiting,
    Roots,
    Marking,
    Sweeping,
}

/// Work is in words, as floats whose arithmetic is the same on every machine.
#[derive(Debug)]
pub(super) struct Pacer {
    quantum: Words,
    rate: f64,
    /// How much may be allocated before the next increment. A scope may overdraw it.
    allowance: isize,
    /// What the last marking found live, and the size of the roots then.
    live: Option<Words>,
    roots: Words,
    /// What this cycle has been told to trace so far, and has still to sweep.
    traced: f64,
    unswept: f64,
}

impl Pacer {
    pub(super) fn new(options: &Options) -> Pacer {
        Pacer {
            quantum: options.size(QUANTUM_OPTION.name).expect("the quantum has a default").words(),
            rate: options.count(RATE_OPTION.name) as f64,
            allowance: 0,
            live: None,
            roots: Words(0),
            traced: 0.0,
            unswept: 0.0,
        }
    }

    #[inline(always)]
    pub(super) fn allows(&self, size: Words) -> bool {
        size.0 as isize <= self.allowance
    }

    #[inline(always)]
    pub(super) fn spend(&mut self, size: Words) {
        self.allowance -= size.0 as isize;
    }

    /// Between cycles: allows more allocation, unless an object of this size would eat into the headroom.
    pub(super) fn wait_longer(&mut self, room: Words, occupied: Words, size: Words) -> bool {
        let spare = room.0 as f64 - size.0 as f64 - MARGIN * self.likely_work(occupied) / self.rate;
        // The room is an estimate, so it is looked at again half way.
        self.allowance = if spare > 0.0 { size.0 as isize + (spare / 2.0) as isize } else { -1 };
        spare > 0.0
    }

    pub(super) fn start_cycle(&mut self, roots: Words) {
        self.roots = roots;
        self.traced = 0.0;
        self.allowance = 0;
    }

    pub(super) fn end_marking(&mut self, memory: &Memory, live: Words) {
        self.live = Some(live);
        self.unswept = memory.footprint().0 as f64;
    }

    /// The next allocation decides whether another cycle is due. A native that allocates nothing never starts one.
    pub(super) fn end_cycle(&mut self) {
        self.allowance = 0;
    }

    /// Allows any allocation, for a collector that has a rule of its own for when a cycle starts.
    pub(super) fn rest(&mut self) {
        self.allowance = isize::MAX;
    }

    /// The work of the next increment: a quantum, or what an object of size `coming` owes if that is more.
    pub(super) fn plan(
        &mut self,
        room: Words,
        stage: Stage,
        occupied: Words,
        coming: Words,
    ) -> Words {
        let likely = self.likely_work(occupied);
        let (left, weight) = match stage {
            Stage::Sweeping => (self.unswept * SWEEP_WEIGHT, SWEEP_WEIGHT),
            _ if self.traced < likely => (likely - self.traced, 1.0),
            _ => ((occupied + self.roots).0 as f64 - self.traced, 1.0),
        };
        let rate = self.rate.max(MARGIN * left / room.0.max(1) as f64);
        let owed = (coming.0 as isize - self.allowance) as f64 * rate / weight;
        let quantum =
            self.quantum.min((occupied + self.roots) / LEAST_INCREMENTS).max(LEAST_QUANTUM);
        let work = owed.ceil().max(quantum.0 as f64);

        self.allowance += (work * weight / rate).round() as isize;
        if stage == Stage::Sweeping {
            self.unswept -= work;
        } else {
            self.traced += work;
        }
        Words(work as usize)
    }

    /// What marking will probably scan. At worst, all is live.
    fn likely_work(&self, occupied: Words) -> f64 {
        let guess = self.live.map_or(f64::MAX, |live| MARGIN * live.0 as f64);
        guess.min(occupied.0 as f64) + self.roots.0 as f64
    }
}

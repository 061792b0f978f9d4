//! The programs of the conformance suite, and the conditions that each runs under.

use gclab_gc::{Bytes, SlicePolicy};

use super::generator;

/// How large a heap a trial has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Room {
    /// It resizes itself.
    Ample,
    /// This size, doubled for as long as the collector runs out of memory. That is no failure.
    Tight(Bytes),
    /// This size, which holds the live objects many times over but not the garbage.
    Reclaiming(Bytes),
    /// A little more than a short run of the case needs, which is enough for any run unless memory leaks.
    Steady,
}

/// One run of a case.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    /// The heap.
    pub room: Room,
    /// Whether it is verified.
    pub verify: bool,
    /// The stress period.
    pub stress: Option<u64>,
    /// The slice policy.
    pub slices: SlicePolicy,
}

/// A program that must print what it prints under `no-gc`.
#[derive(Clone, Debug)]
pub struct Case {
    /// Its name in reports.
    pub name: String,
    /// Its assembly.
    pub source: String,
    /// The runs that it must pass.
    pub trials: Vec<Trial>,
}

const PLAIN: Trial =
    Trial { room: Room::Ample, verify: true, stress: None, slices: SlicePolicy::Share };
const TIGHT: Trial = Trial { room: Room::Tight(Bytes::kib(48)), ..PLAIN };
const POLICIES: [SlicePolicy; 4] = [
    SlicePolicy::Share,
    SlicePolicy::Trim(0.25),
    SlicePolicy::Copy,
    SlicePolicy::CopyBelow(Bytes(13)),
];

const EVERY_WAY: &[Trial] = &[
    PLAIN,
    Trial { stress: Some(1), ..PLAIN },
    Trial { stress: Some(3), slices: POLICIES[1], ..PLAIN },
    TIGHT,
];
const UNSTRESSED: &[Trial] = &[PLAIN, TIGHT];
const TRIMMING: &[Trial] = &[
    Trial { slices: POLICIES[1], ..PLAIN },
    Trial { slices: POLICIES[1], room: Room::Tight(Bytes::kib(256)), ..PLAIN },
    Trial { slices: POLICIES[1], stress: Some(61), ..PLAIN },
];
const UNVERIFIED: &[Trial] = &[Trial { verify: false, ..PLAIN }];
const RECLAIMING: &[Trial] =
    &[Trial { room: Room::Reclaiming(Bytes::mib(16)), verify: false, ..PLAIN }];

const STEADY: &[Trial] = &[Trial { room: Room::Steady, ..PLAIN }];

macro_rules! patterns {
    ($($name:literal $trials:ident,)*) => {
        const PATTERNS: &[(&str, &str, &[Trial])] =
            &[$(($name, include_str!(concat!("../../conformance/", $name, ".asm")), $trials),)*];
    };
}

patterns! {
    "sharing" EVERY_WAY,
    "store-through-view" EVERY_WAY,
    "bulk-store" EVERY_WAY,
    "store-after-collection" EVERY_WAY,
    "born-old" EVERY_WAY,
    "native-local" EVERY_WAY,
    "stale-frame" EVERY_WAY,
    "empty-at-the-end" EVERY_WAY,
    "long-list" UNVERIFIED,
    "old-space-fills" UNSTRESSED,
    "huge-array" UNSTRESSED,
    "hidden-during-marking" UNSTRESSED,
    "loads-after-a-flip" UNSTRESSED,
    "returning-frames" UNSTRESSED,
    "reclaims-garbage" RECLAIMING,
    "reclaims-cycles" RECLAIMING,
    "long-run" STEADY,
    "identity-hash" EVERY_WAY,
    "weak-clearing" EVERY_WAY,
    "weak-read-during-marking" UNSTRESSED,
    "datum-copied" UNSTRESSED,
    "weak-old-target" EVERY_WAY,
    "ephemeron-chain" UNSTRESSED,
    "datum-holds-key" EVERY_WAY,
    "guardian-cycle" EVERY_WAY,
    "guarded-again" EVERY_WAY,
    "representatives" EVERY_WAY,
    "weak-slices" TRIMMING,
}

/// The named patterns, and then `random` programs with seeds from `first_seed` up.
pub fn cases(first_seed: u64, random: u64) -> impl Iterator<Item = Case> {
    let named = PATTERNS.iter().map(|&(name, source, trials)| Case {
        name: name.to_owned(),
        source: source.to_owned(),
        trials: trials.to_vec(),
    });
    named.chain((0..random).map(move |index| {
        let seed = first_seed.wrapping_add(index);
        let slices = POLICIES[(seed % 4) as usize];
        let stress = [2, 7, 31][(seed % 3) as usize];
        Case {
            name: format!("random-{seed}"),
            source: generator::program(seed),
            trials: vec![
                Trial { stress: Some(stress), slices, ..PLAIN },
                Trial { slices, ..TIGHT },
            ],
        }
    }))
}

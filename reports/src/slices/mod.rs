//! The slice laboratory's results: what each policy costs each program, and which policy wins.

mod tables;
mod verdict;

use gclab_record::slices::{Cost, Growth, PolicyResult, ProgramResult, Spread, Trial};
use gclab_record::{Bytes, Counters, JobRecord, Outcome, Pinning, PolicyName};

use crate::format::one_line;
pub use tables::{describe, page};
pub use verdict::RULE;
use verdict::Verdict;

/// The kind of page, for [`opening`](crate::page::opening).
pub const PAGE: &str = "slices";

/// Work that grows as the input to a higher power than this grows faster than the input. It leaves
/// room for n log n.
const LINEAR_WORK: f64 = 1.3;
/// Pinned memory that grows as the input to this power or more grows with the input.
const GROWING: f64 = 0.5;

/// Up to this retention ratio, what is pinned is only the gaps between the slices that are kept.
const TIGHT: f64 = 1.1;

/// A change to a reference count is taken as this many bytes of work: it reads and writes one word.
const COUNT_CHANGE_BYTES: u64 = 8;

/// Works out what the trials show.
pub fn policy_result(policy: PolicyName, trial: Trial, other_size: Option<Trial>) -> PolicyResult {
    let pinning = trial.survey.as_ref().map(|survey| survey.pinning);
    PolicyResult {
        policy,
        cost: (trial.outcome == Outcome::Ok).then(|| cost(&trial)),
        pinned_bytes: pinning.map(Pinning::pinned),
        retention_ratio: pinning.map(Pinning::ratio),
        growth: other_size.as_ref().and_then(|other| growth(&trial, other)),
        trial,
        other_size,
    }
}

/// The counters of each run whose collections fell differently.
fn runs(trial: &Trial) -> impl Iterator<Item = &Counters> {
    std::iter::once(&trial.counters).chain(&trial.varied_counters)
}

fn cost(trial: &Trial) -> Cost {
    const ALLOCATED: &[(&str, u64)] = &[("bytes_allocated", 1)];
    const POLICY_COPIED: &[(&str, u64)] = &[("slice_bytes_copied", 1)];
    const GC_COPIED: &[(&str, u64)] = &[("bytes_copied", 1)];
    const GC_MARKED: &[(&str, u64)] = &[("bytes_marked", 1), ("count_changes", COUNT_CHANGE_BYTES)];
    // Each term is a counter, and the bytes that one of its units stands for.
    let spread = |terms: &[(&str, u64)]| {
        let sum = |run: &Counters| {
            terms.iter().map(|&(name, unit)| run.get(name).unwrap_or(&0) * unit).sum()
        };
        let sizes: Vec<u64> = runs(trial).map(sum).collect();
        Spread {
            least: Bytes(sizes.iter().copied().fold(u64::MAX, u64::min)),
            mean: Bytes(sizes.iter().sum::<u64>() / sizes.len() as u64),
            most: Bytes(sizes.iter().copied().fold(0, u64::max)),
        }
    };
    Cost {
        memory_needed_bytes: spread(&[("memory_needed_bytes", 1)]),
        work_bytes: spread(&[ALLOCATED, POLICY_COPIED, GC_COPIED, GC_MARKED].concat()),
        allocated_bytes: spread(ALLOCATED).mean,
        policy_copied_bytes: spread(POLICY_COPIED).mean,
        gc_copied_bytes: spread(GC_COPIED).mean,
        gc_marked_bytes: spread(GC_MARKED).mean,
    }
}

/// The most that an ordinary run was seen to pin.
fn pinned(result: &PolicyResult) -> Option<Bytes> {
    result.trial.ordinary_pinning.map(Pinning::pinned)
}

/// Whether a policy that trims finished without trimming anything, in every run.
fn trims_nothing(result: &PolicyResult) -> bool {
    let has_trimmed = |run: &Counters| run.get("strings_trimmed").is_some_and(|&count| count > 0);
    result.policy.is_trim() && result.cost.is_some() && !runs(&result.trial).any(has_trimmed)
}

fn growth(one: &Trial, other: &Trial) -> Option<Growth> {
    let (small, large) = if one.scale < other.scale { (one, other) } else { (other, one) };
    let input = large.scale? as f64 / small.scale? as f64;
    let passes = |before, after, power| {
        after >= Pinning::NOTABLE.0 && after as f64 > before as f64 * input.powf(power)
    };
    let outgrows = |name| passes(small.counter(name), large.counter(name), LINEAR_WORK);
    let before = small.finished()?.pinning;
    let after = large.finished()?.pinning;
    Some(Growth {
        pinned_grows: after.ratio() > TIGHT && passes(before.pinned().0, after.pinned().0, GROWING),
        work_outgrows_input: ["instructions", "bulk_bytes", "bytes_allocated"]
            .into_iter()
            .any(outgrows),
    })
}

/// Picks the winner.
pub fn program_result(
    job: JobRecord,
    scale: Option<String>,
    policies: Vec<PolicyResult>,
) -> ProgramResult {
    let found = Verdict::of(&policies);
    let best: Vec<_> = found.best.iter().map(|result| result.policy.clone()).collect();
    let verdict = one_line(&format!("{}: {}.", job.label, found.clauses().join("; ")));
    ProgramResult { job, scale, winner: best.first().cloned(), best, verdict, policies }
}

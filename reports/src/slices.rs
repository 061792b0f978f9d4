//! The slice laboratory's results: each program under each policy, and which policy wins.

use gclab_record::slices::{Growth, PolicyResult, ProgramResult, Trial};
use gclab_record::{Bytes, JobRecord, Outcome, Pinning, PolicyName};

use crate::format::{list, one_line, times};
use crate::table::Table;
use crate::tables::mean_time;

/// Work that grows as the input to a higher power than this grows faster than the input. It leaves
/// room for n log n.
const LINEAR_WORK: f64 = 1.3;
/// Pinned memory that grows as the input to this power or more grows with the input.
const GROWING: f64 = 0.5;

/// Up to this retention ratio, what is pinned is only the gaps between the slices that are kept.
const TIGHT: f64 = 1.1;

/// How the winner is chosen.
pub const RULE: &str = "The winner: of the policies that finish and whose work does not grow faster than the input, \
    the one with the least peak live size, then the least pinned, then the fewest bytes copied and traced by the \
    policy. Sizes within 10% or 64 KiB count as equal.";

/// Works out what the trials show.
pub fn policy_result(policy: PolicyName, trial: Trial, other_size: Option<Trial>) -> PolicyResult {
    let pinning = trial.survey.as_ref().map(|survey| survey.pinning);
    PolicyResult {
        policy,
        pinned_bytes: pinning.map(Pinning::pinned),
        retention_ratio: pinning.map(Pinning::ratio),
        growth: other_size.as_ref().and_then(|other| growth(&trial, other)),
        trial,
        other_size,
    }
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
    let winner = winner(&policies);
    let verdict = one_line(&format!("{}: {}", job.label, verdict(winner, &policies)));
    ProgramResult { job, scale, winner: winner.map(|best| best.policy.clone()), verdict, policies }
}

/// The table, under its title.
pub fn describe(program: &ProgramResult) -> String {
    let is_busy = program.policies.iter().any(|result| result.trial.disturbed);
    let time = if is_busy { "processor time (busy host)" } else { "time" };
    let headings =
        ["peak live", "pinned", "ratio", "policy copied", "GC copied", time, "as the input grows"];
    let mut table = Table::new(&["policy"], &headings);
    for result in &program.policies {
        let trial = &result.trial;
        let mut row = vec![result.policy.to_string()];
        row.push(
            trial
                .survey
                .as_ref()
                .map_or("-".to_owned(), |survey| survey.peak_live_bytes.to_string()),
        );
        row.push(result.pinned_bytes.as_ref().map_or("-".to_owned(), Bytes::to_string));
        row.push(result.notable_ratio().map_or("-".to_owned(), times));
        match trial.outcome {
            Outcome::Ok => {
                row.extend(
                    ["slice_bytes_copied", "bytes_copied"]
                        .map(|name| Bytes(trial.counter(name)).to_string()),
                );
                row.push(mean_time(if is_busy { &trial.cpu_ns } else { &trial.wall_ns }));
            }
            failure => row.extend(["-", "-", failure.name()].map(str::to_owned)),
        }
        row.extend(result.growth.map(|growth| {
            match (growth.pinned_grows, growth.work_outgrows_input) {
                (true, true) => "pinned grows, work grows faster",
                (true, false) => "pinned grows",
                (false, true) => "work grows faster",
                (false, false) => "",
            }
            .to_owned()
        }));
        table.push(row);
    }
    let sizes = |result: &PolicyResult| {
        Some(format!(
            " (growth from {}={} against {})",
            program.scale.as_ref()?,
            result.trial.scale?,
            result.other_size.as_ref()?.scale?
        ))
    };
    format!(
        "{}{}\n{}\n",
        one_line(&program.job.label),
        program.policies.first().and_then(sizes).unwrap_or_default(),
        table.terminal()
    )
}

fn peak(result: &PolicyResult) -> Option<Bytes> {
    Some(result.trial.finished()?.peak_live_bytes)
}

fn pinned(result: &PolicyResult) -> Option<Bytes> {
    result.pinned_bytes
}

fn is_near(size: Bytes, least: Bytes) -> bool {
    size <= least + Bytes(least.0 / 10).max(Pinning::NOTABLE)
}

fn winner(policies: &[PolicyResult]) -> Option<&PolicyResult> {
    let mut candidates: Vec<_> = policies.iter().filter(|result| peak(result).is_some()).collect();
    if !candidates.iter().all(|result| result.outgrows()) {
        candidates.retain(|result| !result.outgrows());
    }
    for size in [peak, pinned] {
        let least = candidates.iter().copied().filter_map(size).min()?;
        candidates.retain(|result| size(result).is_some_and(|size| is_near(size, least)));
    }
    // A run too short for a full collection shows no cost of trimming, so among equals it comes last.
    candidates.into_iter().min_by_key(|result| {
        let cost =
            result.trial.counter("slice_bytes_copied") + result.trial.counter("trim_bytes_traced");
        (cost, result.policy.is_trim())
    })
}

fn verdict(winner: Option<&PolicyResult>, policies: &[PolicyResult]) -> String {
    let Some((best, size)) = winner.and_then(|best| Some((best, peak(best)?))) else {
        return "no policy finished.".to_owned();
    };
    let mut clauses = vec![format!("{} wins, with {size} live at the peak", best.policy)];
    let mut equals = Vec::new();
    for other in policies.iter().filter(|other| other.policy != best.policy) {
        match peak(other) {
            None => clauses.push(format!(
                "{} did not finish ({})",
                other.policy,
                other.trial.outcome.name()
            )),
            Some(_) if other.outgrows() && !best.outgrows() => {
                clauses.push(format!("under {} the work grows faster than the input", other.policy))
            }
            Some(needed) if is_near(needed, size) => match pinned(other).zip(pinned(best)) {
                Some((more, less)) if !is_near(more, less) => {
                    clauses.push(format!("{} leaves {more} pinned", other.policy))
                }
                _ => equals.push(other.policy.to_string()),
            },
            Some(needed) => clauses.push(format!(
                "{} needs {} that",
                other.policy,
                times(needed.0 as f64 / size.0.max(1) as f64)
            )),
        }
    }
    if !equals.is_empty() {
        let verb = if equals.len() == 1 { "needs" } else { "need" };
        clauses.push(format!("{} {verb} about the same, for no less work", list(&equals)));
    }
    if best.notable_ratio().is_some_and(|ratio| ratio > TIGHT) {
        clauses.push(format!("even so, {} is pinned", best.pinned_bytes.unwrap_or_default()));
    }
    clauses.join("; ") + "."
}

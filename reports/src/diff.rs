//! Two sets of results against each other: counters exactly, and timings with intervals.

use std::collections::BTreeSet;

use gclab_record::Outcome;

use crate::cell::{Cell, Clock, SETTING_COUNTERS};
use crate::format::{count, interval, one_line, plural, significant, times};
use crate::results::{Results, Workload};
use crate::stats::{self, Pair};
use crate::table::Table;
use crate::tables::mean_time;

/// Counters that state a moment or a saving, and are no cost.
const NOT_COSTS: [&str; 2] = ["bytes_left_in_place", "bytes_at_end"];
/// The control has moved if its time has changed by more than this fraction.
const STEADY: f64 = 0.1;

/// What changed.
pub struct Diff {
    /// For a person to read.
    pub text: String,
    /// Each way in which the new results are worse.
    pub rises: Vec<Rise>,
}

/// One way in which the new results are worse.
pub struct Rise {
    /// The cell, and what happened to it.
    pub what: String,
    /// By how much. It is infinite for a counter that was 0, and for a cell that no longer finishes.
    pub percent: f64,
}

/// Two sets of results that cannot be compared.
#[derive(Debug, thiserror::Error)]
#[error("the two results have no cell in common: no workload is in both")]
pub struct NothingInCommon;

/// One cell in both sets.
struct Match<'a> {
    name: String,
    workloads: [&'a Workload; 2],
    old: &'a Cell,
    new: &'a Cell,
}

/// The cells of `from`, each with its name and its counterpart in `to`.
fn counterparts<'a>(
    from: &'a Results,
    to: &'a Results,
) -> Vec<(String, &'a Cell, Option<Match<'a>>)> {
    let mut found = Vec::new();
    for workload in &from.workloads {
        let namesakes =
            || to.workloads.iter().filter(|other| other.job.label == workload.job.label);
        let other = namesakes()
            .find(|other| other.label == workload.label)
            .or_else(|| namesakes().find(|other| other.job.same_contents(&workload.job)));
        for old in from.cells(workload) {
            let name = format!("{}, {}, {}", workload.label, old.variant, old.level.name());
            let pair = |other| {
                Some(Match {
                    name: name.clone(),
                    workloads: [workload, other],
                    old,
                    new: other.cell(&old.variant, old.level)?,
                })
            };
            found.push((name.clone(), old, other.and_then(pair)));
        }
    }
    found
}

/// Compares the cells that both have. It is an error if they share no workload.
pub fn diff(old: &Results, new: &Results) -> Result<Diff, NothingInCommon> {
    let is_in_new = |workload: &Workload| {
        new.workloads.iter().any(|other| other.job.label == workload.job.label)
    };
    if !old.workloads.iter().filter(|workload| !workload.cells.is_empty()).any(is_in_new) {
        return Err(NothingInCommon);
    }
    let mut matches = Vec::new();
    let mut notes = BTreeSet::new();
    let mut rises = Vec::new();
    let mut counters = Table::new(&["cell", "counter"], &["old", "new", "change"]);
    for (name, before, found) in counterparts(old, new) {
        notes.extend(found.iter().flat_map(caveats));
        let what = match found {
            Some(found) if before.is_ok() && found.new.is_ok() => {
                compare_counters(&found, &mut counters, &mut rises);
                matches.push(found);
                continue;
            }
            Some(found) if found.new.outcome == before.outcome => continue,
            Some(found) => format!(
                "{name}: {} before, {} now",
                before.outcome.name(),
                found.new.outcome.name()
            ),
            None => format!("{name}: only in the old results"),
        };
        if before.outcome == Outcome::Ok {
            rises.push(Rise { what: what.clone(), percent: f64::INFINITY });
        }
        notes.insert(what);
    }
    let unmatched = counterparts(new, old).into_iter().filter(|(.., found)| found.is_none());
    notes.extend(unmatched.map(|(name, ..)| format!("{name}: only in the new results")));
    for workload in &new.workloads {
        notes.extend(workload.survey_failure.iter().map(|(outcome, _)| {
            format!("{}: {} in the new results", workload.label, outcome.name())
        }));
    }

    let mut text = String::new();
    if matches.is_empty() {
        text += "No cell finished in both.\n";
    } else {
        text += &timings(&matches, old, new, &mut notes);
        text += &match counters.is_empty() {
            true => format!(
                "Counters: identical in the {} that finished in both.\n",
                plural(matches.len(), "cell")
            ),
            false => format!("Counters that changed\n{}", counters.terminal()),
        };
    }
    let notes = notes.iter().chain(&old.warnings).chain(&new.warnings);
    text.extend(notes.map(|note| format!("Note: {}\n", one_line(note))));
    Ok(Diff { text, rises })
}

fn caveats(found: &Match<'_>) -> Vec<String> {
    let [old, new] = found.workloads;
    let caveats = [
        (
            !old.host.is_like(&new.host),
            "the hosts differ, so the timings are not comparable".to_owned(),
        ),
        (
            found.old.build.is_debug() || found.new.build.is_debug(),
            "timings from a debug build are worthless".to_owned(),
        ),
        (
            !old.job.same_contents(&new.job),
            format!("{}: the source, a default, the seed or the input differs", old.label),
        ),
    ];
    caveats.into_iter().filter_map(|(applies, caveat)| applies.then_some(caveat)).collect()
}

fn compare_counters(found: &Match<'_>, table: &mut Table, rises: &mut Vec<Rise>) {
    for name in found.old.counters.keys().chain(found.new.counters.keys()).collect::<BTreeSet<_>>()
    {
        let [old, new] = [found.old, found.new].map(|cell| cell.counters.get(name).copied());
        if old == new {
            continue;
        }
        let rise = old.zip(new).map(|(old, new)| (new as f64 - old as f64) * 100.0 / old as f64);
        let change = match rise {
            Some(f64::INFINITY) => "from 0".to_owned(),
            Some(rise) => format!("{}{}%", if rise > 0.0 { "+" } else { "" }, significant(rise)),
            None => "-".to_owned(),
        };
        let is_cost = !NOT_COSTS.iter().chain(&SETTING_COUNTERS).any(|known| known == name);
        rises.extend(
            rise.filter(|&rise| rise > 0.0 && is_cost)
                .map(|percent| Rise { what: format!("{}: {name} {change}", found.name), percent }),
        );
        let [old, new] = [old, new].map(|value| value.map_or("-".to_owned(), count));
        table.push([found.name.clone(), name.clone(), old, new, change]);
    }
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

fn timings(
    matches: &[Match<'_>],
    old: &Results,
    new: &Results,
    notes: &mut BTreeSet<String>,
) -> String {
    let clock = old.clock.max(new.clock);
    let p_value = |found: &Match<'_>| {
        stats::welch(&[(&found.new.times_by(clock), &found.old.times_by(clock))])
    };
    let threshold = stats::holm_threshold(matches.iter().filter_map(p_value).collect());
    let mut table = Table::new(&["cell"], &["old", "new", "ratio", ""]);
    for found in matches {
        let [before, after] = [found.old, found.new].map(|cell| cell.times_by(clock));
        let pair: [Pair<'_>; 1] = [(&after, &before)];
        let ratio = stats::ratio(&pair);
        let drift = drift(found, [old, new], clock);
        let moved = drift.map_or(0.0, |drift| drift.max(1.0 / drift) - 1.0);
        let [old_workload, new_workload] = found.workloads;
        let floors = [old.noise_floor(old_workload), new.noise_floor(new_workload)];
        let floor = floors.into_iter().flatten().fold(0.0, f64::max) + moved;
        let doubt = match drift {
            Some(drift) if moved > STEADY => Some(format!(
                "the control, which allocates nothing, has moved to {} its old time, so no claim is made on time",
                times(drift)
            )),
            None if clock == Clock::Processor => Some(
                "the host was busy and there is no control, so no claim is made on time".to_owned(),
            ),
            None => Some(
                "there is no control in both, so a change in time may be the host's".to_owned(),
            ),
            Some(_) => None,
        };
        notes.extend(doubt);
        let can_judge = moved <= STEADY
            && (drift.is_some() || clock == Clock::Wall)
            && old_workload.host.is_like(&new_workload.host);
        let verdict = match stats::shows_difference(p_value(found), threshold, ratio, floor) {
            _ if !can_judge => "no claim",
            false => "no difference shown",
            true if ratio < 1.0 => "faster",
            true => "slower",
        };
        let ratio = times(ratio) + &interval(stats::ratio_interval(&pair));
        table.push([
            found.name.clone(),
            mean_time(&before),
            mean_time(&after),
            ratio,
            verdict.to_owned(),
        ]);
    }
    let what = if clock == Clock::Wall { "Time" } else { "The host was busy. Processor time" };
    format!("{what} (new over old, with 95% intervals)\n{}\n", table.terminal())
}

//! Which policies are best for a program, and the clauses that say so.

use gclab_record::slices::{PolicyResult, Spread};
use gclab_record::{Bytes, Pinning};

use super::{TIGHT, pinned, trims_nothing};
use crate::format::{list, times};

/// How the winner is chosen.
pub const RULE: &str = "The winner: a policy that no other beats in memory needed or in work; among those, the one that \
    pins least. Work is the bytes allocated, copied and traced, by the program, the policy and the collector. To \
    beat a policy is to leave it at least 25% and 64 KiB behind, and to be ahead wherever the collections fall. A \
    policy that does not finish, or whose work grows faster than the input, cannot win. Times are not used.";

/// One size is clearly more than another if it is this many times as much, and [`Pinning::NOTABLE`] more.
/// One collection more or less, in a run that has few, can make a smaller gap.
const CLEAR_RATIO: f64 = 1.25;

/// What policies are judged by.
#[derive(Clone, Copy)]
enum Measure {
    Memory,
    Work,
}

impl Measure {
    const ALL: [Measure; 2] = [Measure::Memory, Measure::Work];

    fn of(self, result: &PolicyResult) -> Option<Spread> {
        result.cost.map(|cost| match self {
            Measure::Memory => cost.memory_needed_bytes,
            Measure::Work => cost.work_bytes,
        })
    }

    /// How many times as much one policy takes as another, if that is clearly more in all their runs.
    fn excess(self, loser: &PolicyResult, rival: &PolicyResult) -> Option<f64> {
        let (more, less) = self.of(loser).zip(self.of(rival))?;
        (is_clearly_more(more.mean, less.mean) && more.least > less.most)
            .then(|| more.mean.0 as f64 / less.mean.0.max(1) as f64)
    }

    fn phrase(self, ratio: f64) -> String {
        match self {
            Measure::Memory => format!("needs {} the memory", times(ratio)),
            Measure::Work => format!("does {} the work", times(ratio)),
        }
    }
}

fn is_clearly_more(more: Bytes, less: Bytes) -> bool {
    more.0 as f64 >= less.0 as f64 * CLEAR_RATIO && more >= less + Pinning::NOTABLE
}

fn pins_clearly_more(result: &PolicyResult, rival: &PolicyResult) -> bool {
    pinned(result).zip(pinned(rival)).is_some_and(|(more, less)| is_clearly_more(more, less))
}

fn is_among(result: &PolicyResult, some: &[&PolicyResult]) -> bool {
    some.iter().any(|other| other.policy == result.policy)
}

pub(super) struct Verdict<'a> {
    all: &'a [PolicyResult],
    /// The policies that may win.
    candidates: Vec<&'a PolicyResult>,
    /// In the order in which they were given.
    pub(super) best: Vec<&'a PolicyResult>,
}

impl<'a> Verdict<'a> {
    pub(super) fn of(all: &'a [PolicyResult]) -> Verdict<'a> {
        let mut candidates: Vec<_> = all.iter().filter(|result| result.cost.is_some()).collect();
        if !candidates.iter().all(|result| result.outgrows()) {
            candidates.retain(|result| !result.outgrows());
        }
        let is_unbeaten = |result: &&PolicyResult| {
            let beats =
                |rival| Measure::ALL.iter().any(|measure| measure.excess(result, rival).is_some());
            !candidates.iter().copied().any(beats)
        };
        let unbeaten: Vec<_> = candidates.iter().copied().filter(is_unbeaten).collect();
        let mut best = unbeaten.clone();
        best.retain(|result| !unbeaten.iter().any(|rival| pins_clearly_more(result, rival)));
        // A run that trims nothing has only shared, and says nothing for trimming.
        if !best.iter().all(|result| trims_nothing(result)) {
            best.retain(|result| !trims_nothing(result));
        }
        Verdict { all, candidates, best }
    }

    /// The answer, and then a clause on each policy that is not among the best.
    pub(super) fn clauses(&self) -> Vec<String> {
        let mut clauses = vec![self.answer()];
        let idle = self.best.iter().filter(|winner| trims_nothing(winner));
        clauses.extend(idle.map(|winner| {
            format!("{} trims nothing in an ordinary run, so it only shares", winner.policy)
        }));
        clauses.extend(self.still_pinned());
        let others = self.all.iter().filter(|result| !is_among(result, &self.best));
        clauses
            .extend(others.map(|result| format!("{} {}", result.policy, self.shortcoming(result))));
        clauses
    }

    fn answer(&self) -> String {
        let names = list(self.best.iter().map(|result| result.policy.to_string()));
        match (&self.best[..], self.best.first().and_then(|winner| winner.cost)) {
            _ if self.candidates.is_empty() => "no policy finished".to_owned(),
            ([_], Some(cost)) => format!(
                "{names} {}, with {} of memory and {} of work",
                if self.all.len() == 1 { "finishes" } else { "wins" },
                cost.memory_needed_bytes.mean,
                cost.work_bytes.mean
            ),
            ([], _) => "no policy wins, since memory and work favour different ones".to_owned(),
            _ => format!("{names} tie for best, with no clear difference in memory or work"),
        }
    }

    /// Why a policy is not among the best.
    fn shortcoming(&self, result: &PolicyResult) -> String {
        if result.cost.is_none() {
            return format!("did not finish ({})", result.trial.outcome.name());
        }
        if !is_among(result, &self.candidates) {
            return "does work that grows faster than the input".to_owned();
        }
        let mut faults = Vec::new();
        if trims_nothing(result) {
            faults.push("trims nothing in an ordinary run".to_owned());
        }
        let rivals = || self.best.iter().chain(&self.candidates);
        let loss = |measure: Measure| {
            rivals().find_map(|rival| {
                Some((&rival.policy, measure.phrase(measure.excess(result, rival)?)))
            })
        };
        let losses: Vec<_> = Measure::ALL.into_iter().filter_map(loss).collect();
        for to_one in losses.chunk_by(|(left, _), (right, _)| left == right) {
            let rival = to_one[0].0;
            let phrases = list(to_one.iter().map(|(_, phrase)| phrase));
            faults.push(match self.best[..] {
                [winner] if winner.policy == *rival => phrases,
                _ => format!("{phrases} of {rival}"),
            });
        }
        // With no other fault, it was dropped for what it pins.
        if faults.is_empty() || self.best.iter().any(|winner| pins_clearly_more(result, winner)) {
            faults.push(format!("pins up to {}", pinned(result).unwrap_or_default()));
        }
        faults.join(", and ")
    }

    /// What the best leave pinned, if that is more than the gaps between their slices, and who avoids that.
    fn still_pinned(&self) -> Option<String> {
        let is_notable =
            |pinning: Pinning| pinning.pinned() >= Pinning::NOTABLE && pinning.ratio() > TIGHT;
        let pinners: Vec<_> = self
            .best
            .iter()
            .copied()
            .filter(|result| result.trial.ordinary_pinning.is_some_and(is_notable))
            .collect();
        let most = pinners.iter().filter_map(|result| pinned(result)).max()?;
        let mut text = format!("{} up to {most}", doing(&pinners, "still pin"));
        if pinners.iter().all(|result| result.growth.is_some_and(|growth| growth.pinned_grows)) {
            text += ", and more as the input grows";
        }
        let cures: Vec<_> = self
            .all
            .iter()
            .filter(|result| pinned(result).is_some_and(|size| size < Pinning::NOTABLE))
            .collect();
        if !cures.is_empty() {
            text += &format!(", which {}", doing(&cures, "avoid"));
        }
        Some(text)
    }
}

/// Some policies, and a verb that agrees with them.
fn doing(results: &[&PolicyResult], verb: &str) -> String {
    let ending = if results.len() == 1 { "s" } else { "" };
    format!("{} {verb}{ending}", list(results.iter().map(|result| result.policy.to_string())))
}

#[cfg(test)]
mod tests {
    use gclab_record::slices::Trial;
    use gclab_record::{Outcome, PolicyName};

    use super::*;
    use crate::slices::policy_result;

    /// A policy that allocates 10 MiB. Each run has the MiB that it needs and that its collector copies.
    fn policy(name: &str, pinned_mib: u64, runs: &[(u64, u64)]) -> PolicyResult {
        let counters = |&(needed, copied): &(u64, u64)| {
            let sizes = [
                ("memory_needed_bytes", needed),
                ("bytes_copied", copied),
                ("bytes_allocated", 10),
                ("strings_trimmed", copied),
            ];
            sizes.into_iter().map(|(name, mib)| (name.to_owned(), mib << 20)).collect()
        };
        let trial = Trial {
            scale: None,
            outcome: Outcome::Ok,
            message: None,
            survey: None,
            ordinary_pinning: Some(Pinning {
                held_bytes: Bytes(pinned_mib << 20),
                ..Pinning::default()
            }),
            counters: counters(&runs[0]),
            varied_counters: runs[1..].iter().map(counters).collect(),
            first_cycle_bytes: Bytes(0),
            wall_ns: Vec::new(),
            cpu_ns: Vec::new(),
            disturbed: false,
        };
        policy_result(PolicyName(name.to_owned()), trial, None)
    }

    fn verdict(policies: &[PolicyResult]) -> String {
        Verdict::of(policies).clauses().join("; ")
    }

    #[test]
    fn the_collectors_work_counts() {
        assert_eq!(
            verdict(&[policy("trim", 0, &[(4, 20)]), policy("copy", 0, &[(4, 0)])]),
            "copy wins, with 4.0 MiB of memory and 10.0 MiB of work; trim does 3.00× the work"
        );
    }

    #[test]
    fn a_gap_that_one_run_reverses_is_luck() {
        let steady = policy("copy", 0, &[(4, 2), (4, 2), (4, 2)]);
        let lucky = verdict(&[policy("share", 0, &[(4, 20), (4, 1), (4, 20)]), steady.clone()]);
        assert!(lucky.starts_with("share and copy tie for best"), "{lucky}");
        let sure = verdict(&[policy("share", 0, &[(4, 20), (4, 3), (4, 20)]), steady]);
        assert!(sure.starts_with("copy wins"), "{sure}");
    }

    #[test]
    fn a_trade_off_has_no_winner() {
        assert_eq!(
            verdict(&[policy("share", 0, &[(8, 0)]), policy("trim", 0, &[(4, 20)])]),
            "no policy wins, since memory and work favour different ones; \
             share needs 2.00× the memory of trim; trim does 3.00× the work of share"
        );
    }

    #[test]
    fn pinning_decides_only_among_equals() {
        let share = policy("share", 3, &[(8, 0)]);
        assert!(
            verdict(&[share.clone(), policy("copy", 0, &[(9, 1)])])
                .ends_with("of work; share pins up to 3.0 MiB")
        );
        assert!(verdict(&[share, policy("copy", 0, &[(12, 1)])]).ends_with(
            "of work; share still pins up to 3.0 MiB, which copy avoids; copy needs 1.50× the memory"
        ));
    }

    #[test]
    fn trimming_gets_no_credit_for_a_run_in_which_it_did_nothing() {
        let [share, trim] = ["share", "trim"].map(|name| policy(name, 0, &[(4, 0)]));
        assert!(verdict(&[trim.clone(), share]).starts_with("share wins"));
        assert!(
            verdict(&[trim]).ends_with("trim trims nothing in an ordinary run, so it only shares")
        );
    }
}

//! What `slices` finds: each program under each policy.

use serde::Serialize;

use crate::host::{Build, Host};
use crate::run::{JobRecord, Outcome, Pinning, Survey};
use crate::units::{Bytes, Counters, PolicyName};

/// One job under one policy.
#[derive(Clone, Debug, Serialize)]
pub struct Trial {
    /// The value of the program's scale parameter, if it has one.
    pub scale: Option<i64>,
    /// The worst outcome of its runs.
    pub outcome: Outcome,
    /// What went wrong.
    pub message: Option<String>,
    /// Its peak live size and retention, unless the survey failed. Under `trim` they are those that are left
    /// when trimming is prompt.
    #[serde(flatten)]
    pub survey: Option<Survey>,
    /// The most that was seen pinned in a run like the timed ones. It is measured only at the size asked for.
    pub ordinary_pinning: Option<Pinning>,
    /// The counters of a timed run.
    pub counters: Counters,
    /// Those of further runs, whose collections fell in other places.
    pub varied_counters: Vec<Counters>,
    /// How much a timed run had allocated at its first pause; 0 if its collector never asked for one.
    pub first_cycle_bytes: Bytes,
    /// The time of each run.
    pub wall_ns: Vec<f64>,
    /// The processor time of each run, if that was measured.
    pub cpu_ns: Vec<f64>,
    /// Whether any of the runs was disturbed by the host's other work.
    pub disturbed: bool,
}

impl Trial {
    /// A counter, or 0 if there is no such.
    pub fn counter(&self, name: &str) -> u64 {
        self.counters.get(name).copied().unwrap_or(0)
    }

    /// The survey, if the timed runs finished too.
    pub fn finished(&self) -> Option<&Survey> {
        self.survey.as_ref().filter(|_| self.outcome == Outcome::Ok)
    }
}

/// How a policy's figures change between two sizes of input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Growth {
    /// Whether pinned memory grows with the input.
    pub pinned_grows: bool,
    /// Whether instructions or allocation grow faster than the input.
    pub work_outgrows_input: bool,
}

/// A figure over runs whose collections fell in different places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Spread {
    /// The least of any run.
    pub least: Bytes,
    /// The mean.
    pub mean: Bytes,
    /// The most of any run.
    pub most: Bytes,
}

/// What a policy's ordinary runs need and do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Cost {
    /// The most memory that a run took at once.
    pub memory_needed_bytes: Spread,
    /// All its work: the sum of the next four, which are means.
    pub work_bytes: Spread,
    /// What the program allocated, with any copies of slices.
    pub allocated_bytes: Bytes,
    /// The text that the policy copied.
    pub policy_copied_bytes: Bytes,
    /// What the collector moved.
    pub gc_copied_bytes: Bytes,
    /// What the collector or trimming traced in place, and a word for each change to a reference count.
    pub gc_marked_bytes: Bytes,
}

/// One policy on one program.
#[derive(Clone, Debug, Serialize)]
pub struct PolicyResult {
    /// The policy.
    pub policy: PolicyName,
    /// What it needs and does at the size asked for, if it finished.
    pub cost: Option<Cost>,
    /// The most that is pinned at that size. Under `trim`, it is the most that trimming leaves.
    pub pinned_bytes: Option<Bytes>,
    /// Held over visible at that moment.
    pub retention_ratio: Option<f64>,
    /// What the two trials show, if both finished.
    pub growth: Option<Growth>,
    /// At the size asked for.
    pub trial: Trial,
    /// At another size.
    pub other_size: Option<Trial>,
}

impl PolicyResult {
    /// The ratio, if enough is pinned for it to be a finding.
    pub fn notable_ratio(&self) -> Option<f64> {
        self.retention_ratio.filter(|_| self.pinned_bytes >= Some(Pinning::NOTABLE))
    }

    /// Whether its work grows faster than the input.
    pub fn outgrows(&self) -> bool {
        self.growth.is_some_and(|growth| growth.work_outgrows_input)
    }
}

/// One program under every policy.
#[derive(Clone, Debug, Serialize)]
pub struct ProgramResult {
    /// What ran.
    pub job: JobRecord,
    /// The parameter that is its scale.
    pub scale: Option<String>,
    /// The policies that no other beats.
    pub best: Vec<PolicyName>,
    /// The first of those. There is none if no policy finished, or if each is beaten in memory or in work.
    pub winner: Option<PolicyName>,
    /// The verdict in a sentence.
    pub verdict: String,
    /// Each policy.
    pub policies: Vec<PolicyResult>,
}

/// All that `slices --json` writes.
#[derive(Clone, Debug, Serialize)]
pub struct SliceStudy {
    /// The version of this layout.
    pub format: u32,
    /// The collector of the timed runs.
    pub gc: String,
    /// Their budget, unless the heap resized itself.
    pub heap_bytes: Option<Bytes>,
    /// How the winners were chosen.
    pub rule: &'static str,
    /// Each program.
    pub programs: Vec<ProgramResult>,
    /// The executable.
    pub build: Build,
    /// The computer.
    pub host: Host,
}

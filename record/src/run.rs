//! The record of a run: what ran, where, and what was measured. `--json` writes one.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::experiment::HeapBase;
use crate::explanation::Explanation;
use crate::file::{FileError, read_versioned};
use crate::host::{Build, Host};
use crate::pause::Pause;
use crate::timing::Timing;
use crate::units::{Bytes, Counters, PolicyName};

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// The program finished.
    Ok,
    /// Whoever was reading the output stopped.
    OutputClosed,
    /// The heap was too small.
    OutOfMemory,
    /// The host would not provide the heap.
    HeapRefused,
    /// A sweep stopped the run at its time limit.
    Timeout,
    /// The program made a mistake.
    Fault,
    /// The process died.
    Crashed,
    /// The collector panicked or failed verification.
    CollectorFault,
    /// A sweep found that the program printed the wrong thing.
    WrongOutput,
}

impl Outcome {
    /// Whether the program or the collector is wrong, whatever the heap and the host.
    pub fn is_a_mistake(self) -> bool {
        matches!(
            self,
            Outcome::Fault | Outcome::Crashed | Outcome::CollectorFault | Outcome::WrongOutput
        )
    }

    /// The outcome in a table or a sentence.
    pub const fn name(self) -> &'static str {
        match self {
            Outcome::Ok => "ok",
            Outcome::OutputClosed => "output closed",
            Outcome::OutOfMemory => "out of memory",
            Outcome::HeapRefused => "heap refused",
            Outcome::Timeout => "timeout",
            Outcome::Fault => "fault",
            Outcome::Crashed => "crashed",
            Outcome::CollectorFault => "collector fault",
            Outcome::WrongOutput => "wrong output",
        }
    }
}

/// A file's name, and the SHA-256 of its contents.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileRecord {
    /// The name or path that was given.
    pub name: String,
    /// The digest.
    pub digest: String,
}

/// Everything that decides what a run prints.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JobRecord {
    /// The program's name, and the parameters that differ from their defaults.
    pub label: String,
    /// The program.
    pub program: FileRecord,
    /// Every parameter's value.
    pub params: BTreeMap<String, String>,
    /// The seed of `random`.
    pub seed: u64,
    /// The `--input` file.
    pub input: Option<FileRecord>,
    /// Whether the program is a V8 heap snapshot, and so has a real graph but no real lifetimes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_snapshot: bool,
}

impl JobRecord {
    /// Whether another job has the same source, parameters, seed and input, under whatever names.
    pub fn same_contents(&self, other: &JobRecord) -> bool {
        let input = |job: &JobRecord| Some(job.input.as_ref()?.digest.clone());
        (&self.program.digest, &self.params, self.seed, input(self))
            == (&other.program.digest, &other.params, other.seed, input(other))
    }
}

/// The collector, the heap and the limits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SettingsRecord {
    /// The collector's spec.
    pub gc: String,
    /// Every option of the collector, defaults included.
    pub options: BTreeMap<String, String>,
    /// The fixed budget, unless the heap resized itself.
    pub heap_bytes: Option<Bytes>,
    /// The most that the heap could take.
    pub max_heap_bytes: Bytes,
    /// The garbage that was in the heap when the program began.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prefill_bytes: Bytes,
    /// The slice policy.
    pub slices: PolicyName,
    /// Whether the collector was verified.
    #[serde(default)]
    pub verify: bool,
    /// The stress period.
    pub stress: Option<u64>,
    /// The limit on instructions.
    pub max_instructions: Option<u64>,
    /// The limit on the stack.
    pub max_stack_bytes: Bytes,
    /// The flags that printed as the program ran, such as `trace`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub watching: Vec<String>,
}

impl SettingsRecord {
    /// How far a heap that resizes itself may grow, unless another size is given.
    pub const DEFAULT_MAX_HEAP: Bytes = Bytes(4 << 30);
    /// The limit on the stack that goes without saying.
    const USUAL_STACK: Bytes = Bytes(1 << 30);

    /// What a report calls these settings, leaving their [`variation`](Self::variation) aside. Runs
    /// whose settings differ in anything else differ in this, and so are never pooled.
    pub fn variant(&self) -> String {
        let mut name = self.gc.clone();
        if !self.slices.is_share() {
            name += &format!(" + {}", self.slices);
        }
        if self.verify {
            name += " + verify";
        }
        if let Some(period) = self.stress {
            name += &format!(" + stress {period}");
        }
        if let Some(most) = self.max_instructions {
            name += &format!(" + max-instructions {most}");
        }
        if self.max_stack_bytes != SettingsRecord::USUAL_STACK {
            name += &format!(" + max-stack {}", self.max_stack_bytes);
        }
        name.extend(self.watching.iter().map(|flag| format!(" + {flag}")));
        name
    }

    /// The budget and the prefill, which a sweep varies between a cell's runs to move the collections. Runs
    /// of a cell that agree in these have the same counters.
    pub fn variation(&self) -> (Option<Bytes>, Bytes) {
        (self.heap_bytes, self.prefill_bytes)
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// What the program printed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Output {
    /// Its length.
    pub bytes: u64,
    /// Its SHA-256.
    pub digest: String,
}

/// What untimed runs found out about a job. It is the same whichever collectors are compared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    /// The most that was live at once, headers included.
    pub peak_live_bytes: Bytes,
    /// How many instructions had run by then.
    pub peak_live_at: u64,
    /// The most by which the live size fell and then rose again. Older surveys lack it.
    #[serde(default)]
    pub live_swing_bytes: Option<Bytes>,
    /// How many slices the program took.
    pub slices_taken: u64,
    /// What slices kept alive when they pinned most.
    pub pinning: Pinning,
    /// How many weak objects the program made.
    #[serde(default)]
    pub weak_objects_made: u64,
    /// How often it found one cleared, or took an object from a guardian.
    #[serde(default)]
    pub weak_deaths_seen: u64,
}

/// What slices keep alive at one moment, in payload bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pinning {
    /// The parents that only slices reach, and what only their unseen elements reach.
    pub held_bytes: Bytes,
    /// The union of the slices' ranges in those parents.
    pub visible_bytes: Bytes,
    /// How many instructions had run.
    pub at: u64,
}

impl Pinning {
    /// Less than this much pinned is never a finding.
    pub const NOTABLE: Bytes = Bytes(64 << 10);

    /// What is held but not visible.
    pub fn pinned(self) -> Bytes {
        self.held_bytes - self.visible_bytes
    }

    /// Held over visible.
    pub fn ratio(self) -> f64 {
        self.held_bytes.0 as f64 / self.visible_bytes.0.max(1) as f64
    }
}

/// Why a sweep made a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// To find the job's peak live size and its output.
    Survey,
    /// To measure it.
    Timed,
    /// To show how much timings differ where the collector does nothing.
    NoiseFloor,
    /// It is the run in the smallest heap that sufficed.
    MinHeap,
    /// To say why a cell cost what it did.
    Explanation,
}

/// A heap factor multiplies a workload's peak live size, or this if that is smaller.
pub const LEAST_HEAP_BASE: Bytes = Bytes(1 << 20);

/// A run's place in a sweep.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    /// Why it was made.
    pub role: Role,
    /// The heap as a multiple of its base, if that is how it was chosen.
    pub heap_factor: Option<f64>,
    /// What the factor multiplies.
    #[serde(default, skip_serializing_if = "is_default")]
    pub heap_base: HeapBase,
    /// The factor times the base. The budgets of the cell's runs are spread about this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stated_heap_bytes: Option<Bytes>,
    /// Which repetition it is, from 1. For an explanation, the repetition that it explains.
    pub repetition: u32,
    /// Whether its sweep spread each cell's runs over where the collections fall.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_spread: bool,
    /// Whether the run lacked memory or time as it was varied, and so was made again in the stated heap.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fell_back: bool,
}

impl Placement {
    /// The place of a run that is made once, and not for its time.
    pub fn untimed(role: Role) -> Placement {
        Placement {
            role,
            heap_factor: None,
            heap_base: HeapBase::default(),
            stated_heap_bytes: None,
            repetition: 1,
            is_spread: false,
            fell_back: false,
        }
    }
}

/// One run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    /// The version of this layout.
    pub format: u32,
    /// How the run ended.
    pub outcome: Outcome,
    /// What went wrong.
    pub message: Option<String>,
    /// What ran.
    pub job: JobRecord,
    /// How it ran.
    pub settings: SettingsRecord,
    /// What it printed.
    pub output: Output,
    /// The files that it opened itself or that its Scheme includes, as they were when it ended.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files_read: Vec<FileRecord>,
    /// What it did. These are the same from run to run, and from machine to machine.
    pub counters: Counters,
    /// How long it took.
    pub timing: Timing,
    /// What a survey found, if this is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub survey: Option<Survey>,
    /// Why it cost what it did, if that was asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
    /// Its place in a sweep, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub placement: Option<Placement>,
    /// The executable.
    pub build: Build,
    /// The computer.
    pub host: Host,
    /// Every pause.
    #[serde(with = "crate::pause::table")]
    pub pauses: Vec<Pause>,
}

impl Record {
    /// Reads a record, and checks that its times agree with each other.
    pub fn read(path: &Path) -> Result<Record, FileError> {
        let record = read_versioned(path, |record: &Record| record.format)?;
        record
            .check()
            .map_err(|problem| FileError::Damaged(path.to_owned(), problem.to_owned()))?;
        Ok(record)
    }

    fn check(&self) -> Result<(), &'static str> {
        /// About 30 years, which leaves room to add times up.
        const LONGEST_NS: u64 = 1 << 60;
        let mut end = 0;
        let mut total = 0;
        for pause in &self.pauses {
            if pause.start_ns < end {
                return Err("its pauses overlap");
            }
            end = pause.start_ns.saturating_add(pause.duration_ns);
            total += end - pause.start_ns;
        }
        if end > self.timing.wall_ns
            || self.timing.wall_ns > LONGEST_NS
            || total != self.timing.gc_ns
        {
            return Err("its pauses do not agree with its timing");
        }
        Ok(())
    }

    /// The memory needed, if the run finished: the whole budget, any overshoot of it and scratch memory, or
    /// more if holes were resident too.
    pub fn heap_needed(&self) -> Result<Bytes, Outcome> {
        let beyond = ["native_overshoot_bytes", "scratch_bytes"].map(|name| self.counter(name));
        let charged = beyond.into_iter().fold(self.settings.max_heap_bytes.0, u64::saturating_add);
        let needed = charged.max(self.counter("memory_needed_bytes"));
        if self.outcome == Outcome::Ok { Ok(Bytes(needed)) } else { Err(self.outcome) }
    }

    /// The timing, if it and every pause say how much of their time they had a processor.
    pub fn processor_timing(&self) -> Option<&Timing> {
        let is_whole =
            self.timing.cpu_ns.is_some() && self.pauses.iter().all(|pause| pause.cpu_ns.is_some());
        is_whole.then_some(&self.timing)
    }

    /// The heap that was asked for, unless it resized itself. A run's own budget may be a little off it.
    pub fn stated_heap(&self) -> Option<Bytes> {
        let stated = self.placement.and_then(|placement| placement.stated_heap_bytes);
        stated.or(self.settings.heap_bytes)
    }

    /// A counter, or 0 if the collector keeps no such.
    pub fn counter(&self, name: &str) -> u64 {
        self.counters.get(name).copied().unwrap_or(0)
    }
}

//! An experiment as command-line flags.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use gclab_gc::{SlicePolicy, suggest};
use gclab_lab::run::{Program, Registry};
use gclab_lab::sweep::{full_experiment, read_experiment};
use gclab_record::PolicyName;
use gclab_record::experiment::{Experiment, Explain, HeapBase, Scalar, WorkloadEntry};

use crate::arguments::seconds;
use crate::failure::Failure;

pub(crate) fn policy_names(policies: &[SlicePolicy]) -> Vec<PolicyName> {
    policies.iter().map(|policy| PolicyName(policy.to_string())).collect()
}

/// Programs, what they are given, and how long each may take.
#[derive(Args)]
pub(crate) struct WorkloadArguments {
    /// Built-in workloads or paths. A NAME=VALUE sets that parameter in the programs before it
    #[arg(value_name = "PROGRAM")]
    programs: Vec<String>,
    /// The file that the programs read; `-` is standard input
    #[arg(long, value_name = "FILE")]
    input: Option<String>,
    /// The seed of the programs' random numbers, and of the order and spread of the runs [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    seed: Option<u64>,
    /// Stop a run after this long, such as 30 or 500ms [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<f64>,
}

impl WorkloadArguments {
    /// The first of the programs that is a heap snapshot.
    pub(crate) fn snapshot(&self) -> Option<&str> {
        self.programs.iter().map(String::as_str).find(|name| Program::names_a_snapshot(name))
    }

    /// Each argument but one program, and whether it was given.
    pub(crate) fn extras(&self) -> [(&'static str, bool); 4] {
        [
            ("other programs and parameters", self.programs.len() > 1),
            ("--input", self.input.is_some()),
            ("--seed", self.seed.is_some()),
            ("--timeout", self.timeout.is_some()),
        ]
    }

    /// An experiment with these arguments in place of its own.
    pub(crate) fn apply(
        &self,
        mut experiment: Experiment,
        registry: &Registry,
    ) -> Result<Experiment, Failure> {
        let is_assignment = |word: &String| {
            word.split_once('=').is_some_and(|(name, _)| !name.contains(['/', '\\']))
                && !Path::new(word).is_file()
        };
        if !self.programs.iter().all(is_assignment) {
            experiment.workloads.clear();
        }
        // Where each program's parameters were set by this command line.
        let mut assigned = Vec::new();
        for word in &self.programs {
            if is_assignment(word) {
                assign(&mut experiment.workloads, word, &mut assigned, registry)?;
            } else {
                experiment.workloads.push(WorkloadEntry::new(word));
            }
        }
        for entry in &mut experiment.workloads {
            entry.input = self.input.clone().or(entry.input.take());
        }
        experiment.seed = self.seed.unwrap_or(experiment.seed);
        experiment.timeout = self.timeout.unwrap_or(experiment.timeout);
        Ok(experiment)
    }
}

/// Sets a parameter in each program so far that declares it and has not been given it.
fn assign(
    entries: &mut [WorkloadEntry],
    assignment: &str,
    assigned: &mut Vec<(usize, String)>,
    registry: &Registry,
) -> Result<(), Failure> {
    let (name, value) = assignment.split_once('=').unwrap_or_default();
    if entries.is_empty() {
        return Err(format!("write `{assignment}` after the program that it is for").into());
    }
    let before = assigned.len();
    let mut known = Vec::new();
    for (index, entry) in entries.iter_mut().enumerate() {
        let program = registry.open(&entry.program)?;
        known.extend(program.unit.params().iter().map(|param| param.name.clone()));
        let Some(position) = program.unit.find_param(name) else { continue };
        let declared = &program.unit.params()[position].name;
        let key = (index, declared.clone());
        if !assigned.contains(&key) {
            entry.params.retain(|given, _| program.unit.find_param(given) != Some(position));
            entry.params.insert(declared.clone(), Scalar::Text(value.to_owned()));
            assigned.push(key);
        }
    }
    known.sort();
    known.dedup();
    match assigned.len() > before {
        true => Ok(()),
        false if known.iter().any(|known| known.eq_ignore_ascii_case(name)) => Err(format!(
            "`{name}` is given twice; to run a program with another value, name the program again"
        )
        .into()),
        false => Err(suggest::unknown("parameter", name, known.iter().map(String::as_str)).into()),
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Preset {
    /// Six workloads, three collectors, three heaps and five runs
    Default,
    /// Every interpreted workload and collector, five heaps, ten runs, and minimum heaps
    Full,
}

#[derive(Clone, Copy, ValueEnum)]
enum ExplainedHeaps {
    /// Save the time
    None,
    /// The middle one of the heaps in which most cells finish and collect
    One,
    /// Every heap
    All,
}

impl From<ExplainedHeaps> for Explain {
    fn from(heaps: ExplainedHeaps) -> Explain {
        match heaps {
            ExplainedHeaps::None => Explain::None,
            ExplainedHeaps::One => Explain::One,
            ExplainedHeaps::All => Explain::All,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum FactorBase {
    /// Each workload's peak live size, or 1M if that is more
    Live,
    /// The least of each workload's minimum heaps under these collectors
    Minheap,
}

impl From<FactorBase> for HeapBase {
    fn from(base: FactorBase) -> HeapBase {
        match base {
            FactorBase::Live => HeapBase::Live,
            FactorBase::Minheap => HeapBase::Minheap,
        }
    }
}

#[derive(Args)]
pub(crate) struct ExperimentArguments {
    #[command(flatten)]
    workloads: WorkloadArguments,
    /// The collectors, or `all` [default: fixed-arena,page-linked,generational]
    #[arg(long, value_name = "SPEC,...", value_delimiter = ',')]
    gc: Vec<String>,
    /// Slice policies, as one more axis at equal heap sizes [default: share]
    #[arg(long, value_name = "POLICY,...", value_delimiter = ',')]
    slices: Vec<SlicePolicy>,
    /// Make a collector option an axis, as in nursery=256K,1M,4M
    #[arg(long, value_name = "OPTION=VALUE,...")]
    sweep: Vec<String>,
    /// The collector that ratios are against [default: the first]
    #[arg(long, value_name = "SPEC")]
    baseline: Option<String>,
    /// Heap sizes, as multiples of --heap-base [default: 3,4,6]
    #[arg(long, value_name = "FACTOR,...", value_delimiter = ',')]
    heap_factors: Vec<f64>,
    /// What the heap factors multiply [default: live]
    #[arg(long, value_name = "BASE", ignore_case = true)]
    heap_base: Option<FactorBase>,
    /// Heap sizes in bytes; `auto` is a heap that resizes itself
    #[arg(long, value_name = "SIZE,...", value_delimiter = ',')]
    heap: Vec<String>,
    /// Processes for each cell [default: 5]
    #[arg(long, value_name = "N")]
    runs: Option<u32>,
    /// Make a cell's runs all alike, so that its work depends on where collections happen to fall
    #[arg(long)]
    no_spread: bool,
    /// Also find each collector's minimum heap
    #[arg(long)]
    minheap: bool,
    /// The heaps at which untimed runs find lifetimes and cache misses [default: one]
    #[arg(long, value_name = "HEAPS", ignore_case = true)]
    explain: Option<ExplainedHeaps>,
    /// Start from these settings; other flags override them
    #[arg(long, ignore_case = true)]
    preset: Option<Preset>,
    /// Start from the settings in this TOML file; other flags override them
    #[arg(long, value_name = "FILE", conflicts_with = "preset")]
    experiment: Option<PathBuf>,
    /// Run only the Ith of N parts of the workloads, counting from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<String>,
}

impl ExperimentArguments {
    /// The flags, over a file, a preset, the `stored` experiment or the default.
    pub(crate) fn experiment(
        mut self,
        stored: Option<Experiment>,
        registry: &Registry,
    ) -> Result<Experiment, Failure> {
        if self.experiment.is_none()
            && self
                .workloads
                .programs
                .first()
                .is_some_and(|first| first.to_lowercase().ends_with(".toml"))
        {
            self.experiment = Some(self.workloads.programs.remove(0).into());
        }
        let base = match (&self.experiment, self.preset) {
            (Some(path), _) => read_experiment(path, registry)?,
            (_, Some(Preset::Full)) => full_experiment(),
            (_, Some(Preset::Default)) => Experiment::default(),
            _ => stored.unwrap_or_default(),
        };
        let mut experiment = self.workloads.apply(base, registry)?;
        if !self.gc.is_empty() {
            experiment.gc = self.gc;
        }
        if !self.slices.is_empty() {
            experiment.slices = policy_names(&self.slices);
        }
        if !self.heap.is_empty() || !self.heap_factors.is_empty() {
            experiment.heap = self.heap.into_iter().map(Scalar::Text).collect();
            experiment.heap_factors = self.heap_factors;
            if experiment.heap_factors.is_empty() {
                experiment.heap_base = HeapBase::default();
            }
        }
        for axis in &self.sweep {
            let (name, values) =
                axis.split_once('=').ok_or_else(|| format!("write --sweep {axis}=VALUE,VALUE"))?;
            experiment.sweep.insert(
                name.to_owned(),
                values.split(',').map(str::to_owned).map(Scalar::Text).collect(),
            );
        }
        Ok(Experiment {
            baseline: self.baseline.or(experiment.baseline),
            heap_base: self.heap_base.map_or(experiment.heap_base, HeapBase::from),
            spread: !self.no_spread && experiment.spread,
            runs: self.runs.unwrap_or(experiment.runs),
            minheap: self.minheap || experiment.minheap,
            explain: self.explain.map_or(experiment.explain, Explain::from),
            shard: self.shard.or(experiment.shard),
            ..experiment
        })
    }
}

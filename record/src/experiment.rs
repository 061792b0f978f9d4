//! What a sweep is to run, as a user states it. This is also the layout of an experiment file.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::file::{self, FileError, cannot};
use crate::typed;
use crate::units::{Bytes, PolicyName};

/// The workloads of the default sweep, spread evenly by how much of their allocation survives a nursery.
const DEFAULT_WORKLOADS: [&str; 6] = [
    "json-fields",
    "gcbench",
    "cache capacity=20000 keys=80000",
    "header-table requests=200000",
    "chart-parser phrases=45 sentences=40",
    "queue length=600000",
];
const DEFAULT_COLLECTORS: [&str; 3] = ["fixed-arena", "page-linked", "generational"];
const DEFAULT_FACTORS: [f64; 3] = [3.0, 4.0, 6.0];

/// This is room for thousands of workloads, and parsing takes many times a file's size.
const LARGEST_FILE: Bytes = Bytes(1 << 20);

/// The seed unless another is given.
pub const DEFAULT_SEED: u64 = 1;

/// The heap at which a sweep is explained and a report shows detail: of those with the best score, in
/// rising order, the middle one. A heap with no score is never chosen.
pub fn typical_heap<H: Copy, S: Ord>(heaps: &[H], score: impl Fn(H) -> Option<S>) -> Option<H> {
    let most = heaps.iter().filter_map(|&heap| score(heap)).max()?;
    let best: Vec<_> = heaps.iter().filter(|&&heap| score(heap).as_ref() == Some(&most)).collect();
    Some(*best[(best.len() - 1) / 2])
}

/// At how many of a sweep's heaps its cells are explained.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Explain {
    /// At no heap.
    None,
    /// At the [`typical_heap`].
    #[default]
    One,
    /// At every heap.
    All,
}

/// What a heap factor multiplies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HeapBase {
    /// The workload's peak live size, or [`LEAST_HEAP_BASE`](crate::LEAST_HEAP_BASE) if that is more.
    #[default]
    Live,
    /// The least of the workload's minimum heaps under the sweep's collectors.
    Minheap,
}

/// A value that a file may give with or without quotes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected text, a number or a boolean")]
pub enum Scalar {
    /// In quotes.
    Text(String),
    /// A whole number.
    Int(i64),
    /// Any other number.
    Float(f64),
    /// `true` or `false`.
    Bool(bool),
}

impl fmt::Display for Scalar {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Scalar::Text(text) => text.fmt(formatter),
            Scalar::Int(number) => number.fmt(formatter),
            Scalar::Float(number) => number.fmt(formatter),
            Scalar::Bool(truth) => truth.fmt(formatter),
        }
    }
}

/// One program and what it is given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WorkloadEntry {
    /// A built-in workload's name, or a path.
    pub program: String,
    /// The file that it reads.
    pub input: Option<String>,
    /// Values for its parameters.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub params: BTreeMap<String, Scalar>,
}

impl WorkloadEntry {
    /// A program's name and `name=value` words, with spaces between.
    fn with_params(line: &str) -> WorkloadEntry {
        let params = line.split(' ').filter_map(|word| word.split_once('='));
        let params = params.map(|(name, value)| (name.to_owned(), Scalar::Text(value.to_owned())));
        WorkloadEntry {
            params: params.collect(),
            ..WorkloadEntry::new(line.split(' ').next().unwrap_or(line))
        }
    }

    /// A program with its default parameters.
    pub fn new(program: &str) -> WorkloadEntry {
        WorkloadEntry { program: program.to_owned(), ..WorkloadEntry::default() }
    }
}

/// Workloads, collectors and heaps, and how to run each combination.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Experiment {
    /// The collectors' specs.
    pub gc: Vec<String>,
    /// The slice policies.
    pub slices: Vec<PolicyName>,
    /// What ratios are against.
    pub baseline: Option<String>,
    /// With neither factors nor sizes, the default factors are used.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "typed::numbers")]
    pub heap_factors: Vec<f64>,
    /// What the factors multiply.
    #[serde(deserialize_with = "typed::name")]
    pub heap_base: HeapBase,
    /// Heap sizes, or `auto`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub heap: Vec<Scalar>,
    /// Processes for each cell.
    #[serde(deserialize_with = "typed::count")]
    pub runs: u32,
    /// Whether a cell's runs differ in where their collections fall.
    #[serde(deserialize_with = "typed::switch")]
    pub spread: bool,
    /// The limit on one run, in seconds.
    #[serde(deserialize_with = "typed::number")]
    pub timeout: f64,
    /// For the programs' random numbers, and the order and the spread of the runs.
    #[serde(deserialize_with = "typed::count")]
    pub seed: u64,
    /// Whether to find minimum heaps.
    #[serde(deserialize_with = "typed::switch")]
    pub minheap: bool,
    /// At how many heaps to explain the cells.
    #[serde(deserialize_with = "typed::name")]
    pub explain: Explain,
    /// The part of the workloads to run, as `I/N`.
    pub shard: Option<String>,
    /// For each option that is an axis, its values.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub sweep: BTreeMap<String, Vec<Scalar>>,
    /// The programs.
    #[serde(rename = "workload")]
    pub workloads: Vec<WorkloadEntry>,
}

impl Default for Experiment {
    fn default() -> Experiment {
        Experiment {
            gc: DEFAULT_COLLECTORS.map(str::to_owned).to_vec(),
            slices: vec![PolicyName::share()],
            baseline: None,
            heap_factors: Vec::new(),
            heap_base: HeapBase::default(),
            heap: Vec::new(),
            runs: 5,
            spread: true,
            timeout: 60.0,
            seed: DEFAULT_SEED,
            minheap: false,
            explain: Explain::default(),
            shard: None,
            sweep: BTreeMap::new(),
            workloads: DEFAULT_WORKLOADS.map(WorkloadEntry::with_params).to_vec(),
        }
    }
}

impl Experiment {
    /// The default settings, on other workloads.
    pub fn of(programs: &[&str]) -> Experiment {
        Experiment {
            workloads: programs.iter().copied().map(WorkloadEntry::new).collect(),
            ..Experiment::default()
        }
    }

    /// The heap factors, which are the default ones if no heap is named.
    pub fn factors(&self) -> &[f64] {
        if self.heap_factors.is_empty() && self.heap.is_empty() {
            &DEFAULT_FACTORS
        } else {
            &self.heap_factors
        }
    }

    /// Whether minimum heaps are found: because they were asked for, or because the heaps depend on them.
    pub fn finds_min_heaps(&self) -> bool {
        self.minheap || self.heap_base == HeapBase::Minheap
    }

    /// Reads a TOML file. Its paths are left as they are, relative to itself.
    pub fn read(path: &Path) -> Result<Experiment, FileError> {
        let refuse = |problem: &str| FileError::Mistaken(path.to_owned(), problem.to_owned());
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(LARGEST_FILE.0 + 1).read_to_end(&mut bytes))
            .map_err(cannot("read", path))?;
        if bytes.len() as u64 > LARGEST_FILE.0 {
            return Err(refuse(&format!("an experiment file may be at most {LARGEST_FILE}")));
        }
        let (text, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
        if damaged {
            return Err(refuse("this is not UTF-8; save it as UTF-8"));
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        // Every key has a default, so a file that was never saved would pass for the default sweep.
        if text.parse::<toml::Table>().is_ok_and(|table| table.is_empty()) {
            return Err(refuse(
                "the experiment is empty; give it a setting or a [[workload]], or name no file to \
                 run the default sweep",
            ));
        }
        let experiment: Experiment = toml::from_str(&text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start));
            let line = before.and_then(|before| text.lines().nth(before.matches('\n').count()));
            let hint = line.and_then(typed::lookalike).unwrap_or_default();
            refuse(format!("{error}{hint}").trim_end())
        })?;
        // An empty path would be taken for the file's own folder.
        for (number, entry) in (1..).zip(&experiment.workloads) {
            if entry.program.is_empty() {
                return Err(refuse(&format!("the program's name is empty in workload {number}")));
            }
            if entry.input.as_deref() == Some("") {
                return Err(refuse(&format!("the input's name is empty in workload {number}")));
            }
        }
        Ok(experiment)
    }

    /// Writes a file that reruns the experiment, even if the default heaps change.
    pub fn write(&self, path: &Path) -> Result<(), FileError> {
        let explicit = Experiment { heap_factors: self.factors().to_vec(), ..self.clone() };
        file::write(path, |file| {
            file.write_all(toml::to_string(&explicit).map_err(io::Error::other)?.as_bytes())
        })
    }
}

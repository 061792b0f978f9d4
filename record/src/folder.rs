//! Results folders: what a sweep planned, and where its records are.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::experiment::Experiment;
use crate::file::{FileError, cannot, create_folder, read_versioned};
use crate::host::{Build, Host};
use crate::run::JobRecord;
use crate::units::Bytes;

/// The name of a sweep's [`Manifest`].
pub const MANIFEST: &str = "sweep.json";
/// The folder of a sweep's records.
pub const RECORDS: &str = "records";

/// What a sweep set out to do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    /// The version of this layout.
    pub format: u32,
    /// Whether every planned run has a record.
    pub complete: bool,
    /// The command that started it.
    pub command: String,
    /// The variant that ratios are against.
    pub baseline: String,
    /// Each collector under each policy, in the plan's order.
    pub variants: Vec<String>,
    /// Its settings.
    pub experiment: Experiment,
    /// Its workloads.
    pub jobs: Vec<JobRecord>,
    /// What each collector says that it is, by name.
    #[serde(default)]
    pub collectors: BTreeMap<String, String>,
    /// What each program says that it models, by name.
    #[serde(default)]
    pub programs: BTreeMap<String, String>,
    /// The executable.
    pub build: Build,
    /// The computer.
    pub host: Host,
    /// What it took over from an earlier sweep, if it ran only some collectors again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept: Option<Kept>,
}

/// The part of a sweep that an earlier one measured.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kept {
    /// The earlier sweep's folder, as it was named.
    pub from: String,
    /// The command of the first sweep, which ran every collector.
    pub command: String,
    /// The variants whose records are copies.
    pub variants: Vec<String>,
    /// For each workload, the least minimum heap in the first sweep. An edit may change that, but the new
    /// runs must have the heaps of the kept ones.
    pub min_heaps: Vec<Option<Bytes>>,
}

impl Manifest {
    /// Reads the manifest in a sweep's folder.
    pub fn read(folder: &Path) -> Result<Manifest, FileError> {
        read_versioned(&folder.join(MANIFEST), |manifest| manifest.format)
    }
}

/// Some records, and the folder of the sweep that made them, if one did.
pub struct Batch {
    /// The folder.
    pub sweep: Option<PathBuf>,
    /// The files.
    pub records: Vec<PathBuf>,
}

impl Batch {
    /// The records in a sweep's folder.
    pub fn of_sweep(path: &Path) -> Result<Batch, FileError> {
        Ok(Batch { sweep: Some(path.to_owned()), records: json_files(&path.join(RECORDS))? })
    }
}

/// What a path holds: a record, a sweep, or records and sweeps side by side.
fn batches(path: &Path) -> Result<Vec<Batch>, FileError> {
    let mut found = Vec::new();
    if is_sweep(path) {
        found.push(Batch::of_sweep(path)?);
    } else if path.is_file() {
        found.push(Batch { sweep: None, records: vec![path.to_owned()] });
    } else {
        for inner in entries(path)?.iter().filter(|inner| is_sweep(inner)) {
            found.push(Batch::of_sweep(inner)?);
        }
        found.push(Batch { sweep: None, records: json_files(path)? });
    }
    if found.iter().all(|batch| batch.records.is_empty()) {
        return Err(FileError::NoRecords(path.to_owned()));
    }
    Ok(found)
}

/// The records in sweeps' folders, in files from `run --json`, and in folders of either.
pub fn all_batches(paths: &[PathBuf]) -> Result<Vec<Batch>, FileError> {
    let mut all = Vec::new();
    for path in paths {
        all.extend(batches(path)?);
    }
    Ok(all)
}

/// Copies all that [`all_batches`] finds into a folder, in which it then finds the same.
pub fn copy_results(paths: &[PathBuf], folder: &Path) -> Result<(), FileError> {
    let copy =
        |from: &Path, to: PathBuf| fs::copy(from, &to).map(drop).map_err(cannot("write", &to));
    let mut loose = 0;
    for (number, Batch { sweep, records }) in (1..).zip(all_batches(paths)?) {
        let Some(sweep) = sweep else {
            for record in records {
                loose += 1;
                copy(&record, folder.join(format!("record-{loose:04}.json")))?;
            }
            continue;
        };
        let part = folder.join(format!("sweep-{number:03}"));
        create_folder(&part.join(RECORDS))?;
        copy(&sweep.join(MANIFEST), part.join(MANIFEST))?;
        for record in records {
            copy(&record, part.join(RECORDS).join(record.file_name().unwrap_or_default()))?;
        }
    }
    Ok(())
}

/// Whether a folder is a sweep's own.
pub fn is_sweep(path: &Path) -> bool {
    path.join(MANIFEST).exists()
}

fn json_files(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let mut files = entries(folder)?;
    files.retain(|file| file.extension() == Some("json".as_ref()));
    Ok(files)
}

/// All that is not hidden, in order.
fn entries(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let listed =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.map_err(cannot("read", folder))?;
    paths.retain(|path| {
        !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    });
    paths.sort();
    Ok(paths)
}

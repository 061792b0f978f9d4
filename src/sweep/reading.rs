//! Reading results folders, one record at a time.

use std::collections::HashSet;
use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};

use gclab_reports::Results;
use gclab_workloads::{Record, digest};

use super::folder::{MANIFEST, Manifest, RECORDS};
use crate::failure::Failure;
use crate::files::cannot;

/// Reads sweeps' folders, folders of records from `run --json`, or single records.
pub(crate) fn read_results(paths: &[PathBuf]) -> Result<Results, Failure> {
    let mut results: Results = Results::default();
    // A folder that is named twice, or copied, must not narrow the intervals.
    let mut seen: HashSet<String> = HashSet::new();
    for path in paths {
        let files: Vec<PathBuf> = if is_sweep(path) {
            add_manifest(&mut results, Manifest::read(path)?, path);
            json_files(&path.join(RECORDS))?
        } else if path.is_file() {
            vec![path.clone()]
        } else {
            json_files(path)?
        };
        if files.is_empty() {
            return Err(format!("{} holds no records", path.display()).into());
        }
        for file in files {
            let record: Record = Record::read(&file)?;
            let Record { job, settings, timing, placement, build, host, .. }: &Record = &record;
            let identity: String = format!(
                "{:?}",
                (job, settings, timing.wall_ns, timing.gc_ns, placement, build, host)
            );
            if seen.insert(digest(identity.as_bytes())) {
                results.add(&record);
            }
        }
    }
    Ok(results)
}

pub(crate) fn is_sweep(path: &Path) -> bool {
    path.join(MANIFEST).exists()
}

fn add_manifest(results: &mut Results, manifest: Manifest, path: &Path) {
    results.baseline.get_or_insert(manifest.baseline);
    results.expect_variants(manifest.variants);
    if !results.commands.contains(&manifest.command) {
        results.commands.push(manifest.command);
    }
    if !manifest.complete {
        results.warnings.push(format!(
            "The sweep in {} did not finish, so runs are missing. --resume goes on with it.",
            path.display()
        ));
    }
}

fn json_files(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let listed: io::Result<Vec<PathBuf>> = fs::read_dir(folder).and_then(|entries: fs::ReadDir| {
        entries.map(|entry: io::Result<DirEntry>| Ok(entry?.path())).collect()
    });
    let mut files: Vec<PathBuf> =
        listed.map_err(|error: io::Error| cannot("read", folder, &error))?;
    files.retain(|file: &PathBuf| {
        let is_hidden: bool = file
            .file_name()
            .is_some_and(|name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b"."));
        !is_hidden && file.extension() == Some("json".as_ref())
    });
    files.sort();
    Ok(files)
}

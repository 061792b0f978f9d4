//! Reading results, and publishing their report.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use gclab_lab::run::digest;
use gclab_record::folder::{Batch, Manifest, all_batches};
use gclab_record::shell::shell_line;
use gclab_record::{FileError, Outcome, Record, file};
use gclab_reports::bundle::{self, FOLDERS, PAGE};
use gclab_reports::drift::Drift;
use gclab_reports::{Analysis, Results, terminal};

use crate::console;
use crate::failure::Failure;

/// Reads sweeps' folders, records from `run --json`, and folders of either.
pub(crate) fn read_results(paths: &[PathBuf]) -> Result<Results, FileError> {
    let mut results = Results::default();
    // A folder that is named twice, or copied, must not narrow the intervals.
    let mut seen = HashSet::new();
    for Batch { sweep, records } in all_batches(paths)? {
        let mut drift = None;
        if let Some(path) = sweep {
            let manifest = Manifest::read(&path)?;
            drift = manifest.kept.clone().map(Drift::new);
            add_manifest(&mut results, manifest, &path);
        }
        for file in records {
            let record = Record::read(&file)?;
            drift.iter_mut().for_each(|drift| drift.add(&record));
            let Record { job, settings, timing, placement, build, host, .. } = &record;
            let identity = format!(
                "{:?}",
                (job, settings, timing.wall_ns, timing.gc_ns, placement, build, host)
            );
            if seen.insert(digest(identity.as_bytes())) {
                results.add(&record);
            }
        }
        let warning = drift.and_then(|drift| drift.warning());
        results.warnings.extend(warning.filter(|warning| !results.warnings.contains(warning)));
    }
    Ok(results)
}

fn add_manifest(results: &mut Results, manifest: Manifest, path: &Path) {
    results.baseline.get_or_insert(manifest.baseline);
    results.collectors.extend(manifest.collectors);
    results.programs.extend(manifest.programs);
    results.expect_variants(manifest.variants);
    for command in manifest.kept.map(|kept| kept.command).into_iter().chain([manifest.command]) {
        if !results.commands.contains(&command) {
            results.commands.push(command);
        }
    }
    if !manifest.complete {
        results.warnings.push(format!(
            "The sweep in {} did not finish, so runs are missing. `compare --resume` goes on with it.",
            path.display()
        ));
    }
}

/// Writes a report into a folder, and prints its answer, with the findings and tables if they are wanted.
pub(crate) fn publish(results: &Results, folder: &Path, has_tables: bool) -> Result<(), Failure> {
    let analysis = Analysis::new(results);
    for inner in FOLDERS {
        file::create_folder(&folder.join(inner))?;
    }
    for (name, contents) in bundle::files(&analysis) {
        file::write_bytes(&folder.join(name), contents)?;
    }
    let text = if has_tables { terminal::comparison_with_tables } else { terminal::comparison };
    console::print(&text(&analysis))?;
    console::note(&format!("\nThe report is {}\n", folder.join(PAGE).display()));
    if !has_tables {
        let command = shell_line(["report", "--tables", &folder.to_string_lossy()]);
        console::note(&format!("`{command}` prints its findings and tables\n"));
    }
    Ok(())
}

/// A cell that runs out of memory or time is a result, so long as something else was measured.
pub(crate) fn verdict(results: &Results) -> Result<(), Failure> {
    if let Some((outcome, message)) = results.first_failure(Outcome::is_a_mistake) {
        return Failure::unless_ok(outcome, Some(message));
    }
    match results.first_failure(|_| !results.has_measurements()) {
        Some((outcome, message)) => {
            Failure::unless_ok(outcome, Some(format!("nothing was measured; {message}")))
        }
        None => Ok(()),
    }
}

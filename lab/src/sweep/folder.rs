//! A results folder: what was planned, and a record for each run that has ended.

use std::path::{Path, PathBuf};

use gclab_gc::Bytes;
use gclab_record::experiment::Experiment;
use gclab_record::folder::{MANIFEST, Manifest, RECORDS};
use gclab_record::shell::shell_line;
use gclab_record::{Claim, FORMAT, Record, file};

use super::experiment::moved;
use super::plan::Plan;
use super::rerun::Reuse;
use crate::error::Error;
use crate::run::{Job, Registry, Settings, command_name, this_build, this_host};

fn manifest(plan: &Plan) -> Manifest {
    // The folder is left out: the command is for running again, and that needs another.
    let mut words = vec![command_name()];
    let mut given = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    while let Some(word) = given.next() {
        match word.as_str() {
            "--out" => drop(given.next()),
            _ if word.starts_with("--out=") => {}
            _ => words.push(word),
        }
    }
    let collector = |settings: &Settings| {
        let collector = &settings.spec.collector;
        (collector.name.to_owned(), collector.summary.to_owned())
    };
    let program = |job: &Job| Some((job.program.name.clone(), job.program.summary()?.to_owned()));
    Manifest {
        format: FORMAT,
        complete: false,
        command: shell_line(words),
        baseline: plan.baseline.clone(),
        variants: plan.variants.iter().map(|settings| settings.record().variant()).collect(),
        experiment: plan.experiment.clone(),
        jobs: plan.jobs.iter().map(Job::record).collect(),
        collectors: plan.variants.iter().map(collector).collect(),
        programs: plan.jobs.iter().filter_map(program).collect(),
        build: this_build().clone(),
        host: this_host().clone(),
        kept: None,
    }
}

/// The manifest in a folder that was named for some `purpose`.
pub(super) fn read_manifest(path: &Path, purpose: &str) -> Result<Manifest, Error> {
    if !path.join(MANIFEST).exists() {
        return Err(Error::Invalid(format!(
            "{} holds no sweep {purpose}: it has no {MANIFEST}",
            path.display()
        )));
    }
    Ok(Manifest::read(path)?)
}

/// What has become of a sweep's programs or host, if a plan's runs could not be set beside its own.
pub(super) fn changed_surroundings(then: &Manifest, plan: &Plan) -> Option<String> {
    let mut jobs = then.jobs.iter().zip(&plan.jobs);
    match jobs.find(|(then, now)| **then != now.record()) {
        Some((job, _)) => {
            Some(format!("the program {} or its input has changed", job.program.name))
        }
        None => (then.host != *this_host()).then(|| "it was started on another host".to_owned()),
    }
}

/// The folder of a sweep that is being run. No other command can write in it meanwhile.
pub struct Folder {
    claim: Claim,
    manifest: Manifest,
}

impl Folder {
    /// Starts a sweep in the folder that was asked for, which must be empty, or else in a new one.
    pub fn create(
        asked: Option<&Path>,
        plan: &Plan,
        reuse: Option<Reuse>,
        registry: &Registry,
    ) -> Result<Folder, Error> {
        let advice = "name another folder, or add --resume to go on with its sweep";
        let mut folder = Folder { claim: Claim::fresh(asked, advice)?, manifest: manifest(plan) };
        file::create_folder(&folder.path().join(RECORDS))?;
        // The manifest comes after the copies, so that no folder can be resumed with only some of them.
        if let Some(reuse) = reuse {
            reuse.copy_to(&folder.path().join(RECORDS))?;
            folder.manifest.kept = Some(reuse.kept);
        }
        file::write_json(&folder.path().join(MANIFEST), &folder.manifest)?;

        // Input from a pipe is kept, so that the experiment can be run again.
        let mut experiment = plan.experiment.clone();
        let inputs = plan.jobs.iter().filter_map(|job| job.input.as_ref());
        for input in inputs.filter(|input| !input.is_rereadable()) {
            let copy = folder.path().join(format!("input-{}", &input.digest()[..8]));
            file::write_bytes(&copy, &*input.bytes)?;
            let readers = experiment
                .workloads
                .iter_mut()
                .filter(|entry| entry.input.as_ref() == Some(&input.name));
            readers.for_each(|entry| entry.input = Some(copy.to_string_lossy().into_owned()));
        }
        moved(experiment, Path::new("."), folder.path(), registry)
            .write(&folder.path().join("experiment.toml"))?;
        Ok(folder)
    }

    /// Opens the folder of a sweep that has begun.
    pub fn open(path: &Path) -> Result<Folder, Error> {
        let manifest = read_manifest(path, "to resume")?;
        Ok(Folder { claim: Claim::existing(path)?, manifest })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.claim.path()
    }

    /// What the sweep set out to do.
    pub fn experiment(&self) -> Experiment {
        self.manifest.experiment.clone()
    }

    /// Refuses a plan whose runs could not be pooled with those that the folder has.
    pub fn check_unchanged(&self, plan: &Plan) -> Result<(), Error> {
        let then = &self.manifest;
        let changed = if then.experiment != plan.experiment {
            format!("the settings have changed since `{}`", then.command)
        } else if let Some(what) = changed_surroundings(then, plan) {
            what
        } else if then.build != *this_build() {
            let advice =
                ". After an edit to one collector, --from DIR --rerun NAME runs only that one";
            format!("the executable has changed{}", if then.complete { advice } else { "" })
        } else {
            return Ok(());
        };
        Err(Error::Changed(format!(
            "cannot resume the sweep in {}: {changed}",
            self.path().display()
        )))
    }

    /// If the sweep keeps another's runs, the least minimum heap that the other found for a workload, if any.
    pub(super) fn kept_min_heap(&self, workload: usize) -> Option<Option<Bytes>> {
        let found = self.manifest.kept.as_ref()?.min_heaps.get(workload)?;
        Some(found.map(|size| Bytes(size.0)))
    }

    fn record_path(&self, name: &str) -> PathBuf {
        self.path().join(RECORDS).join(format!("{name}.json"))
    }

    /// The record of this name, if there is one yet.
    pub(super) fn stored(&self, name: &str) -> Result<Option<Record>, Error> {
        let path = self.record_path(name);
        let record = path.exists().then(|| Record::read(&path)).transpose();
        record.map_err(|problem| Error::Changed(format!("{problem}; delete it to run it again")))
    }

    /// The record of this name. If there is none yet, it is made and saved.
    pub(super) fn record(
        &self,
        name: &str,
        make: impl FnOnce() -> Result<Record, Error>,
    ) -> Result<Record, Error> {
        if let Some(record) = self.stored(name)? {
            return Ok(record);
        }
        let record = make()?;
        file::write_json(&self.record_path(name), &record)?;
        Ok(record)
    }

    pub(super) fn mark_complete(&self) -> Result<(), Error> {
        Ok(file::write_json(
            &self.path().join(MANIFEST),
            &Manifest { complete: true, ..self.manifest.clone() },
        )?)
    }
}

//! Running only some of a sweep's collectors again, after an edit to them.
//!
//! The new sweep begins with copies of the earlier one's surveys and of the other collectors' records, and then
//! makes what is missing, as a resumed sweep does. So the new runs have the earlier heaps. The control runs under
//! each collector with its other runs, so any drift of the host since then shows in the noise floor.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gclab_gc::suggest;
use gclab_record::experiment::Experiment;
use gclab_record::file::cannot;
use gclab_record::folder::{Batch, Kept, Manifest};
use gclab_record::{Bytes, Outcome, Record, Role};

use super::driver::variant_name;
use super::folder::{changed_surroundings, read_manifest};
use super::plan::{Plan, distinct};
use crate::error::Error;
use crate::run::{Children, Settings, this_build};

/// A finished sweep, from which a new one can keep records.
pub struct Earlier {
    path: PathBuf,
    manifest: Manifest,
    records: Vec<Stored>,
}

/// What is remembered of an earlier record. A sweep's records together may not fit in memory.
struct Stored {
    path: PathBuf,
    role: Role,
    variant: String,
    /// The index of its workload. The control has none.
    job: Option<usize>,
    /// For a run that finished, the memory that it needed.
    heap_needed: Option<Bytes>,
    /// The least is the best run to repeat: one that collected fully, or else at all, in the least time.
    unfitness: (bool, bool, u64),
}

/// What a new sweep takes over.
pub struct Reuse {
    pub(super) kept: Kept,
    /// Each record, and its name in the new folder.
    records: Vec<(PathBuf, String)>,
}

impl Earlier {
    /// Reads a sweep's folder, and leaves it as it is.
    pub fn open(path: &Path) -> Result<Earlier, Error> {
        let mut manifest = read_manifest(path, "to start from")?;
        if !manifest.complete {
            return Err(Error::Invalid(format!(
                "the sweep in {} did not finish, so it lacks runs to keep",
                path.display()
            )));
        }
        let mut records = Vec::new();
        for path in Batch::of_sweep(path)?.records {
            let record = Record::read(&path)?;
            // A sweep whose surveys lack this is from before runs were spread.
            if record.survey.as_ref().is_some_and(|survey| survey.live_swing_bytes.is_none()) {
                manifest.experiment.spread = false;
            }
            let lacks = |counter| record.counter(counter) == 0;
            records.push(Stored {
                path,
                role: record.placement.map_or(Role::Timed, |placement| placement.role),
                variant: record.settings.variant(),
                job: manifest.jobs.iter().position(|job| *job == record.job),
                heap_needed: record.heap_needed().ok(),
                unfitness: (lacks("full_collections"), lacks("collections"), record.timing.wall_ns),
            });
        }
        Ok(Earlier { path: path.to_owned(), manifest, records })
    }

    /// What it set out to do.
    pub fn experiment(&self) -> Experiment {
        self.manifest.experiment.clone()
    }

    /// All that `plan` can keep if the collectors that are `edited` run again, with any that are new. It refuses
    /// if anything else has changed.
    pub fn reuse(
        &self,
        plan: &Plan,
        edited: &[String],
        children: &Children,
    ) -> Result<Reuse, Error> {
        self.check_same_experiment(plan)?;
        let edited = collector_names(plan, edited)?;
        let mut renamed = BTreeMap::new();
        for (index, settings) in plan.variants.iter().enumerate() {
            let variant = settings.record().variant();
            let before = self.manifest.variants.iter().position(|known| *known == variant);
            if let Some(before) = before.filter(|_| !edited.contains(&settings.spec.collector.name))
            {
                self.check_same_work(plan, settings, children)?;
                let names = [before, index].map(|at| format!("-{}-", variant_name(at, settings)));
                renamed.insert(variant, names);
            }
        }
        if renamed.len() == plan.variants.len() {
            return Err(Error::invalid(
                "there is nothing to run: name the collector that you edited with --rerun, or add one with --gc",
            ));
        }
        let name = |record: &Stored| {
            let name = record.path.file_name()?.to_str()?;
            if record.role == Role::Survey {
                return Some(name.to_owned());
            }
            let [before, now] = renamed.get(&record.variant)?;
            let (workload, rest) = name.rsplit_once(before)?;
            Some(format!("{workload}{now}{rest}"))
        };
        let named = |record: &Stored| Some((record.path.clone(), name(record)?));
        let records = self.records.iter().filter_map(named).collect();
        let first_command = self.manifest.kept.as_ref().map(|kept| &kept.command);
        let kept = Kept {
            from: self.path.to_string_lossy().into_owned(),
            command: first_command.unwrap_or(&self.manifest.command).clone(),
            variants: renamed.into_keys().collect(),
            min_heaps: self.least_min_heaps(),
        };
        Ok(Reuse { kept, records })
    }

    fn refuse(&self, reason: &str) -> Error {
        Error::Changed(format!("cannot keep runs from {}: {reason}", self.path.display()))
    }

    fn check_same_experiment(&self, plan: &Plan) -> Result<(), Error> {
        let Experiment { gc, sweep, baseline, .. } = plan.experiment.clone();
        if (Experiment { gc, sweep, baseline, ..self.experiment() }) != plan.experiment {
            return Err(self.refuse(&format!(
                "only the collectors and the baseline may differ from those of `{}`",
                self.manifest.command
            )));
        }
        let [then, now] = [&self.manifest.build, this_build()].map(|build| &build.profile);
        if then != now {
            return Err(
                self.refuse(&format!("they are of a {then} build, and this is a {now} one"))
            );
        }
        changed_surroundings(&self.manifest, plan).map_or(Ok(()), |what| Err(self.refuse(&what)))
    }

    /// Repeats one run of a collector that is to be kept, since the edit may have been to a part that it shares.
    fn check_same_work(
        &self,
        plan: &Plan,
        settings: &Settings,
        children: &Children,
    ) -> Result<(), Error> {
        let variant = settings.record().variant();
        let finished = self.records.iter().filter(|record| {
            record.role == Role::Timed && record.variant == variant && record.heap_needed.is_some()
        });
        let candidates = finished.filter_map(|record| Some((record, plan.jobs.get(record.job?)?)));
        let Some((stored, job)) = candidates.min_by_key(|(record, _)| record.unfitness) else {
            return Ok(());
        };
        let then = Record::read(&stored.path)?;
        let now = children.run(job, &settings.varied_as(&then.settings))?;
        let differing = then.counters.iter().find(|&(name, &count)| now.counter(name) != count);
        let change = match differing {
            _ if now.outcome != Outcome::Ok => format!("the run ends in {}", now.outcome.name()),
            Some((name, count)) => format!("{name} was {count} and is {}", now.counter(name)),
            None => return Ok(()),
        };
        Err(self.refuse(&format!(
            "{variant} has changed too: on {}, {change}. Add {} to --rerun",
            job.label(),
            settings.spec.collector.name
        )))
    }

    /// For each workload, the least minimum heap when its heaps were chosen.
    fn least_min_heaps(&self) -> Vec<Option<Bytes>> {
        if let Some(kept) = &self.manifest.kept {
            return kept.min_heaps.clone();
        }
        let least = |job| {
            let is_its = |record: &&Stored| record.role == Role::MinHeap && record.job == Some(job);
            self.records.iter().filter(is_its).filter_map(|record| record.heap_needed).min()
        };
        (0..self.manifest.jobs.len()).map(least).collect()
    }
}

impl Reuse {
    pub(super) fn copy_to(&self, folder: &Path) -> Result<(), Error> {
        for (from, name) in &self.records {
            let to = folder.join(name);
            std::fs::copy(from, &to).map_err(cannot("write", &to))?;
        }
        Ok(())
    }
}

/// The collectors that some specs are of. An edit changes a collector whatever its options.
fn collector_names(plan: &Plan, specs: &[String]) -> Result<Vec<&'static str>, Error> {
    let known = plan.variants.iter().map(|settings| settings.spec.collector.name);
    let known = distinct(known.collect(), |name| *name);
    let name = |spec: &String| {
        let given = spec.split(':').next().unwrap_or_default().trim();
        known.iter().copied().find(|name| name.eq_ignore_ascii_case(given)).ok_or_else(|| {
            let unknown = suggest::unknown("collector", given, known.iter().copied());
            Error::Invalid(format!("--rerun takes the sweep's own collectors: {unknown}"))
        })
    };
    specs.iter().map(name).collect()
}

//! Running programs under each slice policy, at two sizes.

use gclab_gc::{Bytes, SlicePolicy};
use gclab_record::slices::Trial;
use gclab_record::{Counters, Outcome, Pinning, PolicyName, Record};
use gclab_vm::Random;

use super::pinning::{Extent, most_pinned_in_ordinary_run};
use crate::error::Error;
use crate::progress::{Progress, Step};
use crate::run::patience::Patience;
use crate::run::stored::stored;
use crate::run::{Children, Job, Settings};
use crate::sweep::spread::{first_cycle, strata};
use crate::sweep::{Plan, Subject};

/// The second size is this many times smaller, or larger if it cannot be smaller.
const SIZE_STEP: i64 = 4;
/// A policy's memory and work are counted in this many runs, whose collections fall in different places.
const VARIED_RUNS: u32 = 5;
/// The size of the least object that can refer to another, which bounds how many a heap holds.
const LEAST_OBJECT_BYTES: u64 = 16;

/// One job under one policy.
pub struct PolicyTrials {
    /// The policy.
    pub policy: PolicyName,
    /// At the size asked for.
    pub trial: Trial,
    /// At another size, if the program has a scale.
    pub other_size: Option<Trial>,
}

/// For each job of a plan, its trials under each variant.
pub fn try_policies(plan: &Plan, progress: Progress<'_>) -> Result<Vec<Vec<PolicyTrials>>, Error> {
    let children = Children::new(plan.timeout)?;
    let mut patience = Patience::default();
    let mut all = Vec::new();
    for job in &plan.jobs {
        let step = Step { done: all.len(), total: plan.jobs.len(), name: &job.label() };
        progress(step);
        let mut trials = |subject: &Subject, runs| {
            trials(&children, &mut patience, subject, &plan.variants, runs, step, progress)
        };
        let subject = Subject::new(job.clone());
        let mut main = trials(&subject, plan.experiment.runs)?;
        let mut others = match other_size(job) {
            Some(other) => trials(&Subject::new(other), 1)?.into_iter(),
            None => Default::default(),
        };
        for (settings, trial) in plan.variants.iter().zip(&mut main) {
            if trial.outcome == Outcome::Ok {
                vary(&children, &subject, settings, trial)?;
                trial.ordinary_pinning = ordinary_pinning(job, settings, trial, progress);
            }
        }
        let each = plan.variants.iter().zip(main).map(|(settings, trial)| PolicyTrials {
            policy: settings.record().slices,
            trial,
            other_size: others.next(),
        });
        all.push(each.collect());
    }
    Ok(all)
}

fn other_size(job: &Job) -> Option<Job> {
    let scale = job.scale().filter(|_| job.input.is_none())?;
    let sizes = [scale / SIZE_STEP, scale.saturating_mul(SIZE_STEP)];
    sizes.into_iter().filter(|&size| size > 0).find_map(|size| job.at_scale(size))
}

/// Runs a job again with its first collection at other moments, unless its collector never collected.
fn vary(
    children: &Children,
    subject: &Subject,
    settings: &Settings,
    trial: &mut Trial,
) -> Result<(), Error> {
    for stratum in strata(VARIED_RUNS, subject.job.seed) {
        let prefill = stratum.prefill(Bytes(trial.first_cycle_bytes.0));
        if prefill > Bytes(0) {
            let record = subject.run(children, &Settings { prefill, ..settings.clone() })?;
            // A heap that only just suffices may not do so for another run. That says nothing against the first.
            if record.outcome == Outcome::Ok {
                trial.varied_counters.push(record.counters);
            } else if record.outcome.is_a_mistake() {
                (trial.outcome, trial.message) = (record.outcome, record.message);
            }
        }
    }
    Ok(())
}

/// What slices pin does not depend on the collector, unless it trims them. Then it takes another run to see.
fn ordinary_pinning(
    job: &Job,
    settings: &Settings,
    trial: &Trial,
    progress: Progress<'_>,
) -> Option<Pinning> {
    let survey = trial.finished()?;
    if !matches!(settings.slices, SlicePolicy::Trim(_)) || survey.slices_taken == 0 {
        return Some(survey.pinning);
    }
    let allocated = trial.counter("bytes_allocated");
    let most_live = trial.counter("peak_footprint_bytes").min(allocated);
    let extent = Extent {
        instructions: trial.counter("instructions"),
        allocated: Bytes(allocated).words(),
        peak_live: Bytes(most_live).words(),
        peak_at: survey.peak_live_at,
        objects: trial
            .counter("objects_allocated")
            .min(survey.peak_live_bytes.0 / LEAST_OBJECT_BYTES),
    };
    most_pinned_in_ordinary_run(job, settings, extent, progress).ok()
}

/// A survey under each policy, and then the timed runs, interleaved.
fn trials(
    children: &Children,
    patience: &mut Patience,
    subject: &Subject,
    policies: &[Settings],
    runs: u32,
    step: Step<'_>,
    progress: Progress<'_>,
) -> Result<Vec<Trial>, Error> {
    let job = &subject.job;
    let mut trials = Vec::new();
    for settings in policies {
        let Record { outcome, message, survey, .. } =
            subject.survey(children, settings, step, progress)?;
        trials.push(Trial {
            scale: job.scale(),
            outcome,
            message,
            survey,
            ordinary_pinning: None,
            counters: Counters::new(),
            varied_counters: Vec::new(),
            first_cycle_bytes: gclab_record::Bytes(0),
            wall_ns: Vec::new(),
            cpu_ns: Vec::new(),
            disturbed: false,
        });
    }
    let mut order: Vec<_> = (0..policies.len()).collect();
    let mut random = Random::new(job.seed);
    for _ in 0..runs {
        random.shuffle(&mut order);
        for &index in &order {
            let trial = &mut trials[index];
            if trial.outcome == Outcome::Ok {
                let record = patience
                    .timed(!trial.wall_ns.is_empty(), || subject.run(children, &policies[index]))?;
                trial.cpu_ns.extend(record.timing.cpu_ns.map(|time| time as f64));
                trial.disturbed |= record.timing.is_disturbed();
                trial.wall_ns.push(record.timing.wall_ns as f64);
                trial.first_cycle_bytes = stored(first_cycle(&record));
                trial.outcome = record.outcome;
                trial.message = record.message;
                trial.counters = record.counters;
            }
        }
    }
    Ok(trials)
}

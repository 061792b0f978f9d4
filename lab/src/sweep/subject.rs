//! A job that is being measured: its live size, and the output that it must print.

use std::sync::OnceLock;

use gclab_gc::Bytes;
use gclab_record::{Outcome, Record, Survey};
use gclab_vm::DeathsSeen;

use super::minheap;
use crate::error::Error;
use crate::progress::{Progress, Step};
use crate::run::{Children, Job, Settings, digest, run_command};

/// A search doubles its heap from twice the live size until it suffices, which is seldom past this multiple.
const SEARCH_MEMORY: u64 = 8;

/// A job, and what is known of it.
pub(crate) struct Subject {
    pub(crate) job: Job,
    /// The survey under `share`.
    survey: OnceLock<Survey>,
    answer: OnceLock<Answer>,
}

/// The output against which runs are judged: the model's, or else that of the first run to finish.
struct Answer {
    digest: String,
    is_modelled: bool,
    /// Whether the run that printed it had seen a weak object die.
    saw_deaths: bool,
}

fn saw_deaths(record: &Record) -> bool {
    let surveyed = record.survey.as_ref().map(|survey| survey.weak_deaths_seen);
    surveyed.or(record.counters.get(DeathsSeen::COUNTER).copied()).is_some_and(|count| count > 0)
}

impl Subject {
    pub(crate) fn new(job: Job) -> Subject {
        Subject { job, survey: OnceLock::new(), answer: OnceLock::new() }
    }

    pub(crate) fn peak_live(&self) -> Option<Bytes> {
        Some(Bytes(self.survey.get()?.peak_live_bytes.0))
    }

    /// How far its live size falls and rises again, if its survey says.
    pub(crate) fn live_swing(&self) -> Option<Bytes> {
        Some(Bytes(self.survey.get()?.live_swing_bytes?.0))
    }

    /// The most memory that a search for its minimum heap is expected to take.
    pub(crate) fn search_memory(&self) -> Bytes {
        Bytes(self.peak_live().unwrap_or_default().0.saturating_mul(SEARCH_MEMORY))
    }

    /// Takes in a run's record, and marks it if its output is wrong.
    pub(crate) fn judge(&self, mut record: Record, settings: &Settings) -> Record {
        if record.outcome != Outcome::Ok {
            return record;
        }
        if let Some(survey) = record.survey.as_ref().filter(|_| record.settings.slices.is_share()) {
            self.survey.get_or_init(|| survey.clone());
        }
        // The model runs only now that the job is known to end in good time.
        let answer = self.answer.get_or_init(|| {
            let modelled = self.job.expected_output().map(|output| digest(output.as_bytes()));
            Answer {
                is_modelled: modelled.is_some(),
                digest: modelled.unwrap_or_else(|| record.output.digest.clone()),
                saw_deaths: saw_deaths(&record),
            }
        });
        if record.output.digest == answer.digest {
            return record;
        }
        if !answer.is_modelled && (answer.saw_deaths || saw_deaths(&record)) {
            record.message.get_or_insert_with(|| format!(
                "{} does not print the same in every run. It watched weak objects, which a collector clears when it chooses, so no collector is blamed; `run --verify` checks one.",
                self.job.label()
            ));
        } else {
            record.message = Some(format!(
                "`{}` printed the WRONG OUTPUT; `run --verify` may say why",
                run_command(&self.job, settings)
            ));
            record.outcome = Outcome::WrongOutput;
        }
        record
    }

    pub(crate) fn run(&self, children: &Children, settings: &Settings) -> Result<Record, Error> {
        Ok(self.judge(children.run(&self.job, settings)?, settings))
    }

    /// Surveys the job as a `step` of some experiment, whose `progress` hears how that goes.
    pub(crate) fn survey(
        &self,
        children: &Children,
        settings: &Settings,
        step: Step<'_>,
        progress: Progress<'_>,
    ) -> Result<Record, Error> {
        let news = |news: &str| progress(Step { name: &format!("{}, {news}", step.name), ..step });
        Ok(self.judge(children.survey(&self.job, settings, &news)?, settings))
    }

    pub(crate) fn explain(
        &self,
        children: &Children,
        settings: &Settings,
    ) -> Result<Record, Error> {
        Ok(self.judge(children.explain(&self.job, settings)?, settings))
    }

    /// The run in the least heap that suffices.
    pub(crate) fn min_heap(
        &self,
        children: &Children,
        settings: &Settings,
    ) -> Result<Record, Error> {
        minheap::search(settings, self.peak_live().unwrap_or_default(), |settings| {
            self.run(children, settings)
        })
    }
}

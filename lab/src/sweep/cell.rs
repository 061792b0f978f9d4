//! The runs of one workload under one collector in one heap, as a sweep makes them.

use gclab_gc::{Bytes, HeapSize};
use gclab_record::experiment::{Experiment, HeapBase};
use gclab_record::{Outcome, Placement, Record, Role};

use super::plan::HeapChoice;
use super::spread::{self, Stratum};
use super::subject::Subject;
use crate::error::Error;
use crate::run::patience::Patience;
use crate::run::stored::stored;
use crate::run::{Children, Settings};

/// One cell, and what its runs have come to so far.
pub(super) struct Cell<'a> {
    pub(super) experiment: &'a Experiment,
    pub(super) subject: &'a Subject,
    /// The start of its records' names.
    pub(super) name: String,
    /// With the stated heap.
    pub(super) settings: Settings,
    /// The control has none.
    pub(super) heap: Option<HeapChoice>,
    /// How far its runs' budgets may be from the stated heap.
    pub(super) half_width: Bytes,
    pub(super) runs: Runs,
}

/// What a sweep remembers of a cell's runs.
#[derive(Default)]
pub(super) struct Runs {
    /// A failure is not repeated: it would fail again, or cost the time limit again.
    pub(super) failed: bool,
    first_cycle: Bytes,
    finished: Vec<Finished>,
}

struct Finished {
    heap: HeapSize,
    has_collected: bool,
    /// The bytes that it traced, unless it is no run to explain: its heap is not the other collectors', or the
    /// textbook's collector would not have had its prefill.
    work: Option<f64>,
}

impl Cell<'_> {
    fn is_spread(&self) -> bool {
        self.experiment.spread && self.experiment.runs > 1 && self.heap.is_some()
    }

    /// Whether all its runs finished, and some collected.
    pub(super) fn has_collected(&self) -> bool {
        !self.runs.failed && self.runs.finished.iter().any(|run| run.has_collected)
    }

    fn placement(&self, role: Role, repetition: u32) -> Placement {
        let heap_factor = self.heap.and_then(HeapChoice::factor);
        Placement {
            heap_factor,
            heap_base: heap_factor.map_or_else(HeapBase::default, |_| self.experiment.heap_base),
            stated_heap_bytes: heap_factor.map(|_| stored(self.settings.heap.budget())),
            repetition,
            is_spread: self.is_spread(),
            ..Placement::untimed(role)
        }
    }

    /// A multiple of a base has its budget varied. Where the user gave the size, or the limit moves whatever
    /// the budget is, the first collection is moved instead.
    fn varied(&self, stratum: Stratum) -> Settings {
        let mut settings = self.settings.clone();
        let is_factor = matches!(self.heap, Some(HeapChoice::Factor(_)));
        if is_factor {
            let budget = stratum.budget(settings.heap.budget(), self.half_width);
            settings.heap = HeapSize::Fixed(budget);
        }
        if !is_factor || settings.resizes() {
            settings.prefill = stratum.prefill(self.runs.first_cycle);
        }
        settings
    }

    /// Makes a timed run. Only the stated heap can fail a cell for lack of memory or time, so a varied run
    /// that lacks either is made again as stated, and its record says so.
    pub(super) fn run(
        &self,
        children: &Children,
        patience: &mut Patience,
        repetition: u32,
        stratum: Stratum,
    ) -> Result<Record, Error> {
        let role = if self.heap.is_some() { Role::Timed } else { Role::NoiseFloor };
        let mut placement = self.placement(role, repetition);
        let varied = if self.is_spread() { self.varied(stratum) } else { self.settings.clone() };
        let mut failure = None;
        if varied.record() != self.settings.record() {
            let record = patience.timed(false, || self.subject.run(children, &varied))?;
            if record.outcome == Outcome::Ok || record.outcome.is_a_mistake() {
                return Ok(Record { placement: Some(placement), ..record });
            }
            failure = Some(record.outcome);
        }
        let stated = || self.subject.run(children, &self.settings);
        let mut record = patience.timed(repetition > 1, stated)?;
        if let (Some(failure), Outcome::Ok) = (failure, record.outcome) {
            placement.fell_back = true;
            record.message = Some(self.caveat(failure));
        }
        Ok(Record { placement: Some(placement), ..record })
    }

    fn caveat(&self, failure: Outcome) -> String {
        let heap = match (self.heap, self.settings.heap) {
            (Some(HeapChoice::Factor(factor)), _) => format!("a heap of {factor}×"),
            (_, HeapSize::Fixed(size)) => format!("a heap of {size}"),
            (_, HeapSize::UpTo(_)) => "a heap that resizes itself".to_owned(),
        };
        format!(
            "{} only just finishes under {} in {heap}: a run that was varied did not ({}), and was made again unvaried.",
            self.subject.job.label(),
            self.settings.record().variant(),
            failure.name()
        )
    }

    /// Takes in the record of the next repetition, whether it is new or from before an interruption.
    pub(super) fn add(&mut self, record: &Record) {
        if record.outcome != Outcome::Ok {
            self.runs.failed = true;
            return;
        }
        if self.runs.finished.is_empty() {
            self.runs.first_cycle = spread::first_cycle(record);
        }
        let Settings { heap, prefill, .. } = self.settings.varied_as(&record.settings);
        let fell_back = record.placement.is_some_and(|placement| placement.fell_back);
        let is_usual = prefill == Bytes(0) && !fell_back;
        let work = is_usual.then(|| record.counter("bytes_traced") as f64);
        let has_collected = !record.pauses.is_empty();
        self.runs.finished.push(Finished { heap, has_collected, work });
    }

    /// Explains one of the runs that finished, counting from 1.
    pub(super) fn explain(&self, children: &Children, repetition: u32) -> Result<Record, Error> {
        let run = self.runs.finished.get((repetition as usize).wrapping_sub(1));
        let heap = run.map_or(self.settings.heap, |run| run.heap);
        let record = self.subject.explain(children, &Settings { heap, ..self.settings.clone() })?;
        Ok(Record { placement: Some(self.placement(Role::Explanation, repetition)), ..record })
    }
}

/// The repetition to explain in cells that will be compared. One for all keeps their budgets equal, and the
/// most typical one keeps luck out of the reasons.
pub(super) fn typical_repetition(cells: &[&Cell<'_>]) -> u32 {
    let work = |cell: &&Cell<'_>| cell.runs.finished.iter().map(|run| run.work).collect();
    spread::most_typical(&cells.iter().map(work).collect::<Vec<_>>()) as u32 + 1
}

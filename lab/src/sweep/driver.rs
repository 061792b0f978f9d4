//! Carrying a plan out: surveys and minimum heaps, then the timed runs in a seeded random order, then
//! explanations. Timed runs go one at a time, and the rest on every core.

use gclab_gc::{Bytes, HeapSize, SlicePolicy};
use gclab_record::experiment::{Explain, HeapBase, typical_heap};
use gclab_record::file::slug;
use gclab_record::{LEAST_HEAP_BASE, Placement, Record, Role};
use gclab_vm::Random;

use super::cell::{Cell, Runs, typical_repetition};
use super::crew;
use super::folder::Folder;
use super::plan::{HeapChoice, Plan, distinct};
use super::spread;
use super::subject::Subject;
use crate::error::Error;
use crate::progress::{Progress, Step};
use crate::run::patience::Patience;
use crate::run::{Children, Job, Program, Settings};

/// The control. Its spread among collectors is the noise floor, and `diff` watches it for drift.
const NOISE_WORKLOAD: &str = "fib";
/// An explanation keeps the heap, and tables of its objects that can be some times as large.
const EXPLANATION_MEMORY: u64 = 4;

/// How far a sweep has come.
struct Tally<'a> {
    progress: Progress<'a>,
    done: usize,
    total: usize,
}

impl Tally<'_> {
    fn begin(&mut self, name: &str) {
        (self.progress)(Step { done: self.done, total: self.total, name });
        self.done += 1;
    }
}

struct Sweep<'a> {
    plan: &'a Plan,
    folder: &'a Folder,
    children: &'a Children,
    subjects: Vec<Subject>,
    control: Subject,
}

/// Makes every run of which the folder has no record yet.
pub fn run(
    plan: &Plan,
    folder: &Folder,
    children: &Children,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let sweep = Sweep {
        plan,
        folder,
        children,
        subjects: plan.jobs.iter().cloned().map(Subject::new).collect(),
        control: Subject::new(Job::new::<&str>(Program::open(NOISE_WORKLOAD)?, &[])?),
    };
    let mut tally = Tally { progress, done: 0, total: sweep.most_steps() };
    sweep.survey_all(&mut tally)?;
    let min_heaps = sweep.search_all(&mut tally)?;
    let mut cells = sweep.cells(&min_heaps);
    sweep.time_all(&mut cells, &mut tally)?;
    sweep.explain_all(&cells, &mut tally)?;
    folder.mark_complete()
}

impl Sweep<'_> {
    /// How many steps there are if nothing fails.
    fn most_steps(&self) -> usize {
        let Plan { jobs, variants, heaps, experiment, .. } = self.plan;
        let explained = match experiment.explain {
            Explain::None => 0,
            Explain::One => 1,
            Explain::All => heaps.len(),
        };
        let timed = (jobs.len() * heaps.len() + 1) * experiment.runs as usize;
        let untimed = jobs.len() * (explained + usize::from(experiment.finds_min_heaps()));
        jobs.len() + (timed + untimed) * variants.len()
    }

    /// The subjects and the start of their records' names, which sort in the order of the plan.
    fn named_subjects(&self) -> impl Iterator<Item = (String, &Subject)> {
        self.subjects.iter().enumerate().map(|(index, subject)| (name_of(index, subject), subject))
    }

    /// The same for the variants.
    fn named_variants(&self) -> impl Iterator<Item = (String, &Settings)> {
        let variants = self.plan.variants.iter().enumerate();
        variants.map(|(index, variant)| (variant_name(index, variant), variant))
    }

    /// Reads or makes one record.
    fn record(
        &self,
        subject: &Subject,
        name: &str,
        make: impl FnOnce() -> Result<Record, Error>,
    ) -> Result<Record, Error> {
        // A record from before an interruption tells the subject as much as a new one.
        Ok(subject.judge(self.folder.record(name, make)?, &self.plan.variants[0]))
    }

    /// Surveys each subject under `share`, which sizes the heaps, and then under each other policy.
    fn survey_all(&self, tally: &mut Tally<'_>) -> Result<(), Error> {
        let policies = [&[SlicePolicy::Share], &self.plan.policies[..]].concat();
        let policies = distinct(policies, |policy| *policy);
        let Tally { progress, total, .. } = *tally;
        let survey = |&(done, (ref name, subject)): &(usize, (String, &Subject))| {
            for (number, &slices) in (1..).zip(&policies) {
                let settings = Settings { slices, ..self.plan.variants[0].clone() }.untimed();
                let name = format!("{name}-survey{number:02}");
                let step = Step { done, total, name: &name };
                self.record(subject, &name, || {
                    let record = subject.survey(self.children, &settings, step, progress)?;
                    Ok(untimed(Role::Survey, record))
                })?;
            }
            Ok(())
        };
        let subjects: Vec<_> = self.named_subjects().enumerate().collect();
        // Until it has been surveyed, a job may take all that a heap is allowed.
        let workers = crew::workers(Settings::DEFAULT_MAX_HEAP);
        crew::each(&subjects, workers, |(_, (name, _))| tally.begin(name), survey).map(drop)
    }

    /// Finds the minimum heaps, if they are wanted, and returns the least of each subject's.
    fn search_all(&self, tally: &mut Tally<'_>) -> Result<Vec<Option<Bytes>>, Error> {
        let mut searches = Vec::new();
        for (index, (workload, subject)) in self.named_subjects().enumerate() {
            if self.plan.experiment.finds_min_heaps() && subject.peak_live().is_some() {
                searches.extend(self.named_variants().map(|(collector, settings)| {
                    (index, format!("{workload}-{collector}-minheap"), settings)
                }));
            }
        }
        let search = |&(index, ref name, settings): &(usize, String, &Settings)| {
            let subject = &self.subjects[index];
            let search = || Ok(untimed(Role::MinHeap, subject.min_heap(self.children, settings)?));
            Ok((index, self.record(subject, name, search)?.heap_needed().ok()))
        };
        let memory = self.subjects.iter().map(Subject::search_memory).max();
        let workers = crew::workers(memory.unwrap_or_default());
        let mut least = vec![None; self.subjects.len()];
        for (index, found) in crew::each(&searches, workers, |task| tally.begin(&task.1), search)? {
            least[index] = least[index].into_iter().chain(found.map(|size| Bytes(size.0))).min();
        }
        Ok(least)
    }

    /// What a subject's heap factors multiply, and a size below which no collector can run it.
    fn base_and_least(&self, index: usize, min_heap: Option<Bytes>) -> Option<(Bytes, Bytes)> {
        let live = self.subjects[index].peak_live()?;
        match self.plan.experiment.heap_base {
            HeapBase::Live => Some((live.max(Bytes(LEAST_HEAP_BASE.0)), live)),
            HeapBase::Minheap => {
                let base = self.folder.kept_min_heap(index).unwrap_or(min_heap)?;
                Some((base, base))
            }
        }
    }

    fn cells(&self, min_heaps: &[Option<Bytes>]) -> Vec<Cell<'_>> {
        let cell = |subject, name, settings| Cell {
            experiment: &self.plan.experiment,
            subject,
            name,
            settings,
            heap: None,
            half_width: Bytes(0),
            runs: Runs::default(),
        };
        let mut cells = Vec::new();
        for (collector, variant) in self.named_variants() {
            for (index, (workload, subject)) in self.named_subjects().enumerate() {
                let (base, least) = self.base_and_least(index, min_heaps[index]).unzip();
                for (number, &choice) in (1..).zip(&self.plan.heaps) {
                    let Some(heap) = choice.size(base) else { continue };
                    let width = |(least, swing)| spread::half_width(heap.budget(), least, swing);
                    let name = format!("{workload}-{collector}-h{number:02}");
                    cells.push(Cell {
                        heap: Some(choice),
                        half_width: least.zip(subject.live_swing()).map_or(Bytes(0), width),
                        ..cell(subject, name, Settings { heap, ..variant.clone() })
                    });
                }
            }
            let name = format!("{}-{collector}-noise", name_of(self.subjects.len(), &self.control));
            cells.push(cell(&self.control, name, variant.clone()));
        }
        cells
    }

    fn time_all(&self, cells: &mut [Cell<'_>], tally: &mut Tally<'_>) -> Result<(), Error> {
        let experiment = &self.plan.experiment;
        let mut patience = Patience::default();
        let mut random = Random::new(experiment.seed);
        for (repetition, stratum) in (1..).zip(spread::strata(experiment.runs, experiment.seed)) {
            random.shuffle(cells);
            for cell in cells.iter_mut() {
                let name = format!("{}-r{repetition:03}", cell.name);
                tally.begin(&name);
                if !cell.runs.failed {
                    let run = || cell.run(self.children, &mut patience, repetition, stratum);
                    let record = self.record(cell.subject, &name, run)?;
                    cell.add(&record);
                }
            }
        }
        Ok(())
    }

    fn explained_heaps(&self, cells: &[Cell<'_>]) -> Vec<HeapChoice> {
        let mut heaps = self.plan.heaps.clone();
        heaps.sort_by_key(|heap| heap.order());
        // A heap in which cells never collect has nothing to explain.
        let score = |heap| {
            let its = cells.iter().filter(|cell| cell.heap == Some(heap));
            let collected = its.clone().filter(|cell| cell.has_collected()).count();
            Some((collected, its.filter(|cell| !cell.runs.failed).count()))
        };
        match self.plan.experiment.explain {
            Explain::None => Vec::new(),
            Explain::One => typical_heap(&heaps, score).into_iter().collect(),
            Explain::All => heaps,
        }
    }

    /// The repetition to explain in one workload's cells in one heap. If the folder has an explanation of one
    /// of them already, the rest follow that.
    fn explained_repetition(&self, rivals: &[&Cell<'_>]) -> Result<u32, Error> {
        for cell in rivals {
            let stored = self.folder.stored(&explanation_name(cell))?;
            if let Some(placement) = stored.and_then(|record| record.placement) {
                return Ok(placement.repetition);
            }
        }
        Ok(typical_repetition(rivals))
    }

    fn explain_all(&self, cells: &[Cell<'_>], tally: &mut Tally<'_>) -> Result<(), Error> {
        let heaps = self.explained_heaps(cells);
        let heap_of = |cell: &Cell<'_>| heaps.iter().position(|&heap| cell.heap == Some(heap));
        let group = |cell: &Cell<'_>| (std::ptr::from_ref(cell.subject), heap_of(cell));
        let mut explained: Vec<_> =
            cells.iter().filter(|cell| !cell.runs.failed && heap_of(cell).is_some()).collect();
        explained
            .sort_by(|left, right| (group(left), &left.name).cmp(&(group(right), &right.name)));
        let mut tasks = Vec::new();
        for rivals in explained.chunk_by(|left, right| group(left) == group(right)) {
            let repetition = self.explained_repetition(rivals)?;
            tasks.extend(rivals.iter().map(|&cell| (cell, repetition)));
        }
        let explain = |&(cell, repetition): &(&Cell<'_>, u32)| {
            let explain = || cell.explain(self.children, repetition);
            self.record(cell.subject, &explanation_name(cell), explain).map(drop)
        };
        tally.total = tally.done + tasks.len();
        let memory = explained.iter().map(|cell| explanation_memory(cell)).max();
        let workers = crew::workers(memory.unwrap_or_default());
        let begun = |(cell, _): &(&Cell<'_>, u32)| tally.begin(&explanation_name(cell));
        crew::each(&tasks, workers, begun, explain).map(drop)
    }
}

fn untimed(role: Role, record: Record) -> Record {
    Record { placement: Some(Placement::untimed(role)), ..record }
}

/// The most memory that a cell's explanation is expected to take.
fn explanation_memory(Cell { subject, settings, half_width, .. }: &Cell<'_>) -> Bytes {
    let heap = match settings.heap {
        HeapSize::UpTo(_) if subject.peak_live().is_some() => subject.search_memory(),
        heap => heap.budget() + *half_width,
    };
    Bytes(heap.0.saturating_mul(EXPLANATION_MEMORY))
}

fn explanation_name(cell: &Cell<'_>) -> String {
    format!("{}-explanation", cell.name)
}

fn name_of(index: usize, subject: &Subject) -> String {
    format!("w{:03}-{}", index + 1, slug(&subject.job.program.name))
}

/// The part of a record's name that says which of a plan's variants it is of.
pub(super) fn variant_name(index: usize, variant: &Settings) -> String {
    format!("c{:02}-{}", index + 1, slug(variant.spec.collector.name))
}

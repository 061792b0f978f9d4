//! Records, gathered by workload. Runs from different builds or hosts are never pooled: another host
//! makes another workload, and another build another variant.

use std::collections::{BTreeMap, BTreeSet};

use gclab_record::explanation::Explanation;
use gclab_record::{
    Build, Bytes, Host, JobRecord, LEAST_HEAP_BASE, Outcome, PolicyName, Record, Role, Survey,
    Timing,
};

use crate::cell::{Cell, Clock, Level, Run};
use crate::format::{list, plural};
use crate::weak::held_strongly;
use crate::work::Need;

/// What explains one cell. Its record may come before the cell's own.
#[derive(Clone, Debug)]
struct Explained {
    variant: String,
    level: Level,
    explanation: Explanation,
}

/// One job on one host.
#[derive(Clone, Debug)]
pub(crate) struct Workload {
    /// The job's label, with whatever tells it apart from others of that label.
    pub(crate) label: String,
    /// The same for a sentence: without its folder and parameters, if no other workload has its program.
    pub(crate) name: String,
    pub(crate) job: JobRecord,
    pub(crate) host: Host,
    /// The survey under `share`, which sizes the heaps.
    pub(crate) survey: Option<Survey>,
    /// The survey under each policy that was run.
    pub(crate) policies: Vec<(PolicyName, Survey)>,
    /// Why there is no survey, if one was tried.
    pub(crate) survey_failure: Option<(Outcome, String)>,
    pub(crate) cells: Vec<Cell>,
    /// For each variant, its minimum heap or why it has none.
    pub(crate) min_heaps: BTreeMap<String, Result<Need, Outcome>>,
    /// A clause on each that has none.
    pub(crate) failed_searches: Vec<String>,
    explained: Vec<Explained>,
    /// A sentence on each cell whose explanation was tried, and failed.
    pub(crate) unexplained: Vec<String>,
    /// For each variant's plain name, the index of the first build that ran it here.
    first_builds: BTreeMap<String, usize>,
}

impl Workload {
    pub(crate) fn cell(&self, variant: &str, level: Level) -> Option<&Cell> {
        self.cells.iter().find(|cell| cell.variant == variant && cell.level == level)
    }

    pub(crate) fn finished(&self, variant: &str, level: Level) -> Option<&Cell> {
        self.cell(variant, level).filter(|cell| cell.is_ok())
    }

    pub(crate) fn explanation(&self, cell: &Cell) -> Option<&Explanation> {
        let is_its =
            |found: &&Explained| found.variant == cell.variant && found.level == cell.level;
        Some(&self.explained.iter().find(is_its).filter(|_| cell.is_ok())?.explanation)
    }

    /// The mean live size, which any explanation under `share` gives.
    pub(crate) fn mean_live(&self) -> Option<Bytes> {
        let mut sharing = self.cells.iter().filter(|cell| cell.settings.slices.is_share());
        Some(sharing.find_map(|cell| self.explanation(cell))?.mean_live_bytes)
    }

    fn add_survey(&mut self, record: &Record) {
        let policy = &record.settings.slices;
        self.policies.retain(|(known, _)| known != policy);
        self.policies.extend(record.survey.clone().map(|survey| (policy.clone(), survey)));
        if policy.is_share() {
            self.survey = record.survey.clone();
        }
    }

    fn add_run(&mut self, record: &Record, variant: String, clock: Clock) {
        let same = |cell: &Cell| {
            cell.variant == variant && cell.level == Level::of(record) && cell.build == record.build
        };
        let index = self.cells.iter().position(same).unwrap_or_else(|| {
            self.cells.push(Cell::new(record, variant.clone(), clock));
            self.cells.len() - 1
        });
        self.cells[index].add(record);
    }

    /// Adds its build's number to a variant's name, wherever that stands. Gives the new name.
    fn number_build(&mut self, plain: &str) -> Option<String> {
        let numbered = with_build(plain, *self.first_builds.get(plain)?);
        let cells = self.cells.iter_mut().map(|cell| &mut cell.variant);
        let explained = self.explained.iter_mut().map(|found| &mut found.variant);
        cells
            .chain(explained)
            .filter(|name| *name == plain)
            .for_each(|name| name.clone_from(&numbered));
        let min_heap = self.min_heaps.remove(plain);
        self.min_heaps.extend(min_heap.map(|found| (numbered.clone(), found)));
        Some(numbered)
    }

    /// Whether its heap factors multiply the least base, and not its peak live size.
    pub(crate) fn is_below_heap_base(&self) -> bool {
        let is_small =
            self.survey.as_ref().is_some_and(|survey| survey.peak_live_bytes < LEAST_HEAP_BASE);
        is_small && self.cells.iter().any(|cell| matches!(cell.level, Level::Factor(_)))
    }
}

fn with_build(variant: &str, build: usize) -> String {
    format!("{variant} (build {})", build + 1)
}

/// A baseline that no record is of.
#[derive(Debug, thiserror::Error)]
#[error("the baseline is none of {}", known.join(", "))]
pub struct UnknownBaseline {
    /// The variants that there are.
    pub known: Vec<String>,
}

/// The records of one or more sweeps.
#[derive(Clone, Debug, Default)]
pub struct Results {
    pub(crate) workloads: Vec<Workload>,
    /// The runs that allocate nothing, for each host.
    pub(crate) noise: Vec<Workload>,
    /// In the order in which they were first seen.
    pub(crate) variants: Vec<String>,
    /// In the order in which they were first seen.
    pub(crate) builds: Vec<Build>,
    /// The variants that two builds ran on one workload, whose names therefore say which.
    rebuilt: BTreeSet<String>,
    /// In rising order.
    pub(crate) levels: Vec<Level>,
    /// The processor's, as soon as any run was disturbed.
    pub(crate) clock: Clock,
    /// The message of the first run with each outcome.
    failures: BTreeMap<Outcome, String>,
    /// What ratios are against; the first variant if this is none of them.
    pub baseline: Option<String>,
    /// The commands that made the records.
    pub commands: Vec<String>,
    /// What each collector is, by its name.
    pub collectors: BTreeMap<String, String>,
    /// What each program models, by its name.
    pub programs: BTreeMap<String, String>,
    /// What a reader must know before trusting the figures.
    pub warnings: Vec<String>,
}

impl Results {
    /// Takes what it needs from a record.
    pub fn add(&mut self, record: &Record) {
        let role = record.placement.map_or(Role::Timed, |placement| placement.role);
        let variant = self.variant_of(record, role);
        let level = Level::of(record);
        if matches!(role, Role::Timed | Role::MinHeap) {
            self.expect_variants(vec![variant.clone()]);
        }
        if role == Role::Timed && !self.levels.contains(&level) {
            self.levels.insert(self.levels.partition_point(|known| *known < level), level);
        }
        let list = if role == Role::NoiseFloor { &mut self.noise } else { &mut self.workloads };
        let workload = workload_for(list, record);
        let message = record.message.clone().unwrap_or_default();
        if record.outcome != Outcome::Ok {
            let name = if role == Role::Survey {
                workload.label.clone()
            } else {
                format!("{} under {variant}", workload.label)
            };
            self.failures.entry(record.outcome).or_insert_with(|| format!("{name}: {message}"));
        }
        if let Some(explanation) = record.explanation.clone() {
            workload.explained.push(Explained { variant: variant.clone(), level, explanation });
        }
        let detail = message.lines().next().unwrap_or_default();
        let held = held_strongly(&record.counters).map(|rest| format!("{variant} {rest}"));
        let caveat =
            record.message.clone().filter(|_| (role, record.outcome) == (Role::Timed, Outcome::Ok));
        for warning in held.into_iter().chain(caveat) {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        match (role, record.outcome) {
            (Role::Explanation, Outcome::Ok) if record.explanation.is_some() => {}
            (Role::Explanation, Outcome::Ok) => workload
                .unexplained
                .push(format!("{variant} has no explanation at {}: {detail}", level.name())),
            (Role::Explanation, failure) => workload.unexplained.push(format!(
                "{variant} has no explanation at {} ({}): {detail}",
                level.name(),
                failure.name()
            )),
            (Role::Timed | Role::NoiseFloor, _) => workload.add_run(record, variant, self.clock),
            (Role::Survey, Outcome::Ok) => workload.add_survey(record),
            (Role::Survey, failure)
                if !record.settings.slices.is_share() && failure < Outcome::Crashed => {}
            (Role::Survey, failure) => workload.survey_failure = Some((failure, message)),
            (Role::MinHeap, outcome) => {
                if outcome != Outcome::Ok {
                    workload.failed_searches.push(format!(
                        "{variant} has no minimum heap ({}): {detail}",
                        outcome.name()
                    ));
                }
                let need = record.heap_needed().map(|total| Need::with_total(total, record));
                workload.min_heaps.insert(variant, need);
            }
        }
        let is_timed =
            matches!(role, Role::Timed | Role::NoiseFloor) && record.outcome == Outcome::Ok;
        if is_timed
            && self.clock == Clock::Wall
            && record.processor_timing().is_some_and(Timing::is_disturbed)
        {
            self.clock = Clock::Processor;
            let workloads = self.workloads.iter_mut().chain(&mut self.noise);
            workloads
                .flat_map(|workload| &mut workload.cells)
                .for_each(|cell| cell.clock = Clock::Processor);
        }
    }

    /// The name of a record's variant. When a second build is first seen to have run a variant on some
    /// workload, all that is known of that variant gets its build's number.
    fn variant_of(&mut self, record: &Record, role: Role) -> String {
        let plain = record.settings.variant();
        let build =
            self.builds.iter().position(|known| *known == record.build).unwrap_or_else(|| {
                self.builds.push(record.build.clone());
                self.builds.len() - 1
            });
        if matches!(role, Role::Survey | Role::NoiseFloor) {
            return plain;
        }
        let workload = workload_for(&mut self.workloads, record);
        let first = *workload.first_builds.entry(plain.clone()).or_insert(build);
        if first != build && self.rebuilt.insert(plain.clone()) {
            let workloads = self.workloads.iter_mut();
            let names: BTreeSet<_> =
                workloads.filter_map(|each| each.number_build(&plain)).collect();
            if let Some(place) = self.variants.iter().position(|known| *known == plain) {
                self.variants.splice(place..=place, names);
            }
            if self.baseline.as_ref() == Some(&plain) {
                self.baseline = Some(with_build(&plain, first));
            }
        }
        if self.rebuilt.contains(&plain) { with_build(&plain, build) } else { plain }
    }

    /// Fixes the order of some variants, before their records come.
    pub fn expect_variants(&mut self, variants: Vec<String>) {
        for variant in variants {
            if !self.variants.contains(&variant) && !self.rebuilt.contains(&variant) {
                self.variants.push(variant);
            }
        }
    }

    /// The worst of some outcomes that any run had, and the message of the first such run.
    pub fn first_failure(&self, wanted: impl Fn(Outcome) -> bool) -> Option<(Outcome, String)> {
        let (&outcome, message) = self.failures.iter().rfind(|&(&outcome, _)| wanted(outcome))?;
        Some((outcome, message.clone()))
    }

    /// Whether any cell finished, or any minimum heap was found.
    pub fn has_measurements(&self) -> bool {
        self.workloads.iter().any(Workload::is_measured)
    }

    /// Makes ratios be against a variant, or the first of a collector's variants.
    pub fn set_baseline(&mut self, name: &str) -> Result<(), UnknownBaseline> {
        let named =
            |variant: &&String| *variant == name || variant.starts_with(&format!("{name} "));
        let found = self
            .variants
            .iter()
            .find(named)
            .ok_or_else(|| UnknownBaseline { known: self.variants.clone() })?;
        self.baseline = Some(found.clone());
        Ok(())
    }

    /// The one that was chosen, or else the first. One that finished nothing gives way to the next.
    pub(crate) fn baseline(&self) -> &str {
        let candidates = || {
            self.baseline.iter().filter(|name| self.variants.contains(name)).chain(&self.variants)
        };
        let has_finished =
            |name: &&String| self.all_cells().any(|cell| cell.variant == **name && cell.is_ok());
        candidates().find(has_finished).or(candidates().next()).map_or("", String::as_str)
    }

    pub(crate) fn all_cells(&self) -> impl Iterator<Item = &Cell> {
        self.workloads.iter().flat_map(|workload| &workload.cells)
    }

    /// The runs that finished, with those of the control.
    pub(crate) fn timed_runs(&self) -> impl Iterator<Item = &Run> {
        let cells = self.all_cells().chain(self.noise.iter().flat_map(|noise| &noise.cells));
        cells.flat_map(|cell| &cell.runs).filter(|run| run.outcome == Outcome::Ok)
    }

    /// The runs that allocate nothing, from the same host as a workload.
    pub(crate) fn control(&self, workload: &Workload) -> Option<&Workload> {
        self.noise.iter().find(|noise| noise.host == workload.host)
    }

    /// By what fraction the slowest collector's mean exceeds the fastest's, where none collects. It is
    /// over all the builds that ran the workload, so it includes any drift from one to the next.
    pub(crate) fn noise_floor(&self, workload: &Workload) -> Option<f64> {
        let ran_it = |control: &Cell| workload.cells.iter().any(|cell| cell.build == control.build);
        let finished =
            self.control(workload)?.cells.iter().filter(|cell| cell.is_ok() && ran_it(cell));
        let mut means: Vec<_> = finished.map(Cell::mean_time).collect();
        means.sort_by(f64::total_cmp);
        let [least, .., most] = means[..] else { return None };
        Some(most / least - 1.0)
    }

    /// What the heap factors multiply, in a sentence.
    pub(crate) fn heap_base(&self) -> String {
        let has_factors = |workload: &&Workload| {
            workload.cells.iter().any(|cell| matches!(cell.level, Level::Factor(_)))
        };
        let (small, large): (Vec<_>, Vec<_>) = self
            .workloads
            .iter()
            .filter(has_factors)
            .partition(|workload| workload.is_below_heap_base());
        match small.len() {
            0 => "the peak live size".to_owned(),
            _ if large.is_empty() => format!("{LEAST_HEAP_BASE} (less than that is live)"),
            1..=3 => format!(
                "the peak live size ({LEAST_HEAP_BASE} for {})",
                list(small.iter().map(|workload| &workload.name))
            ),
            count => format!(
                "the peak live size ({LEAST_HEAP_BASE} for the {count} workloads that have less)"
            ),
        }
    }

    /// A level in a sentence.
    pub(crate) fn phrase(&self, level: Level) -> String {
        match level {
            Level::Factor(factor) => format!("a heap of {factor}× {}", self.heap_base()),
            Level::OfMinimum(factor) => format!("a heap of {factor}× the least minimum heap"),
            Level::Fixed(size) => format!("a heap of {size}"),
            _ if level == Level::USUAL => "a heap that resizes itself".to_owned(),
            Level::Resizing(most) => format!("a heap that resizes itself up to {most}"),
        }
    }

    /// A workload's cells, by heap and then by collector.
    pub(crate) fn cells<'a>(&'a self, workload: &'a Workload) -> impl Iterator<Item = &'a Cell> {
        self.levels.iter().flat_map(move |&level| {
            self.variants.iter().filter_map(move |variant| workload.cell(variant, level))
        })
    }

    /// A workload's finished cells in one heap, by collector.
    pub(crate) fn finished_at<'a>(
        &'a self,
        workload: &'a Workload,
        level: Level,
    ) -> impl Iterator<Item = &'a Cell> {
        self.variants.iter().filter_map(move |variant| workload.finished(variant, level))
    }

    /// How many runs each finished cell has, such as `5 runs` or `3 to 5 runs`.
    pub(crate) fn runs_per_cell(&self) -> String {
        let counts: Vec<_> =
            self.all_cells().filter(|cell| cell.is_ok()).map(|cell| cell.runs.len()).collect();
        match (counts.iter().min(), counts.iter().max()) {
            (Some(least), Some(&most)) if *least < most => format!("{least} to {most} runs"),
            (_, most) => plural(most.copied().unwrap_or(0), "run"),
        }
    }
}

fn workload_for<'a>(list: &'a mut Vec<Workload>, record: &Record) -> &'a mut Workload {
    let same = |known: &Workload| known.job == record.job && known.host == record.host;
    let index = list.iter().position(same).unwrap_or_else(|| {
        list.push(Workload {
            label: String::new(),
            name: String::new(),
            job: record.job.clone(),
            host: record.host.clone(),
            survey: None,
            policies: Vec::new(),
            survey_failure: None,
            cells: Vec::new(),
            min_heaps: BTreeMap::new(),
            failed_searches: Vec::new(),
            explained: Vec::new(),
            unexplained: Vec::new(),
            first_builds: BTreeMap::new(),
        });
        relabel(list);
        list.len() - 1
    });
    &mut list[index]
}

/// Gives namesakes a suffix for each thing in which they differ.
fn relabel(list: &mut [Workload]) {
    let traits = |workload: &Workload| {
        let short = |digest: &str| digest.chars().take(8).collect::<String>();
        let input = workload.job.input.as_ref();
        [
            format!("host {}", workload.host.id),
            format!("huge pages {}", workload.host.huge_pages.as_deref().unwrap_or("unknown")),
            format!("source {}", short(&workload.job.program.digest)),
            format!("seed {}", workload.job.seed),
            input.map_or("no input".to_owned(), |input| {
                format!("input {} {}", input.name, short(&input.digest))
            }),
        ]
    };
    let all: Vec<_> =
        list.iter().map(|workload| (workload.job.label.clone(), traits(workload))).collect();
    let program = |workload: &Workload| {
        workload.job.program.name.rsplit(['/', '\\']).next().unwrap_or_default().to_owned()
    };
    let programs: Vec<_> = list.iter().map(program).collect();
    for (workload, (label, own)) in list.iter_mut().zip(&all) {
        let differs = |index: &usize| {
            all.iter().any(|(name, other)| name == label && other[*index] != own[*index])
        };
        let suffix: Vec<_> =
            (0..own.len()).filter(differs).map(|index| own[index].as_str()).collect();
        workload.label = if suffix.is_empty() {
            label.clone()
        } else {
            format!("{label} ({})", suffix.join(", "))
        };
        let short = program(workload);
        let is_alone = programs.iter().filter(|&other| *other == short).count() == 1;
        let is_enough = is_alone && label.starts_with(&workload.job.program.name);
        workload.name = if is_enough { short } else { workload.label.clone() };
    }
    for index in 0..list.len() {
        if let Some(name) = name_by_parameters(list, &list[index]) {
            list[index].name = name;
        }
    }
}

/// A shorter name for one of several runs of a program, which leaves out the parameters that they share.
fn name_by_parameters(list: &[Workload], workload: &Workload) -> Option<String> {
    let job = &workload.job;
    let mut kin = list.iter().filter(|other| other.job.program.name == job.program.name);
    let differing = (job.params.iter())
        .filter(|&(key, value)| kin.clone().any(|other| other.job.params.get(key) != Some(value)));
    let words: String = differing.map(|(key, value)| format!(" {key}={value}")).collect();
    let name = job.program.name.clone() + &words;
    let is_enough = !words.is_empty() && kin.all(|other| other.label == other.job.label);
    (is_enough && name.len() < workload.name.len()).then_some(name)
}

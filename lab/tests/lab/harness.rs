use gclab_gc::{Bytes, HeapSize};
use gclab_lab::analysis::survey;
use gclab_lab::run::{Finished, Job, Program, Registry, Settings, Watch, digest, run};
use gclab_record::Outcome;
use gclab_record::Survey;
use gclab_vm::Source;

pub use crate::small::SMALL;

pub fn job(line: &str) -> Job {
    let words: Vec<_> = line.split(' ').collect();
    Job::new(Program::open(words[0]).unwrap(), &words[1..]).unwrap()
}

/// In the tests' programs ` | ` also ends a line.
pub fn assembly(text: &str) -> Job {
    let program = Program::from_source(Source::new("test.asm", &text.replace(" | ", "\n")));
    Job::new::<&str>(program.unwrap_or_else(|error| panic!("{error}")), &[]).unwrap()
}

#[track_caller]
pub fn scheme(text: &str) -> Job {
    let program = Program::from_source(Source::new("test.scm", text));
    Job::new::<&str>(program.unwrap_or_else(|error| panic!("{error}")), &[]).unwrap()
}

pub fn settings(spec: &str) -> Settings {
    Settings::new(Registry::builtin().parse(spec).unwrap())
}

pub fn in_heap(spec: &str, size: Bytes) -> Settings {
    Settings { heap: HeapSize::Fixed(size), ..settings(spec) }
}

/// The collectors that collect.
pub fn collectors() -> Vec<&'static str> {
    Registry::builtin()
        .collectors()
        .iter()
        .filter(|each| each.reclaims)
        .map(|each| each.name)
        .collect()
}

pub fn surveyed(job: &Job, settings: &Settings) -> Survey {
    let record = survey(job, settings, &|_| {});
    record.survey.unwrap_or_else(|| panic!("{}: {:?}", job.label(), record.message))
}

pub fn peak_live(job: &Job) -> Bytes {
    Bytes(surveyed(job, &settings("generational")).peak_live_bytes.0)
}

pub fn quietly(job: &Job, settings: &Settings) -> Finished {
    run(job, settings, Watch::quietly())
}

#[track_caller]
pub fn assert_printed(finished: &Finished, expected: &str, context: &str) {
    assert_eq!(finished.outcome, Outcome::Ok, "{context}: {:?}", finished.message);
    assert_eq!(
        finished.output.digest,
        digest(expected.as_bytes()),
        "{context} should print {expected}"
    );
}

/// Runs a workload, and checks its output against its model.
#[track_caller]
pub fn checked(job: &Job, settings: &Settings) -> Finished {
    let finished = quietly(job, settings);
    assert_printed(
        &finished,
        &job.expected_output().unwrap(),
        &format!("{} {:?}", job.label(), settings.record()),
    );
    finished
}

/// The least heap, to 0.5%, in which a job finishes.
pub fn least_heap(job: &Job, spec: &str) -> u64 {
    let mut low = 0;
    let mut high = 64 << 20;
    while high - low > high / 200 {
        let middle = (low + high) / 2;
        if quietly(job, &in_heap(spec, Bytes(middle))).outcome == Outcome::Ok {
            high = middle;
        } else {
            low = middle;
        }
    }
    high
}

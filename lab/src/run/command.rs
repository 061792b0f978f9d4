//! A run as a command line.

use gclab_gc::{HeapSize, SlicePolicy};
use gclab_record::shell::shell_line;

use super::host::command_name;
use super::job::Job;
use super::settings::Settings;

/// The words after `run` that make a run with these settings.
pub(super) fn run_arguments(job: &Job, input: Option<&str>, settings: &Settings) -> Vec<String> {
    let mut words = vec![format!("--gc={}", settings.spec)];
    match settings.heap {
        HeapSize::Fixed(size) => words.push(format!("--heap={}", size.exact())),
        HeapSize::UpTo(Settings::DEFAULT_MAX_HEAP) => {}
        HeapSize::UpTo(size) => words.push(format!("--max-heap={}", size.exact())),
    }
    if settings.prefill.0 > 0 {
        words.push(format!("--prefill={}", settings.prefill.exact()));
    }
    if settings.slices != SlicePolicy::Share {
        words.push(format!("--slices={}", settings.slices));
    }
    if settings.verify {
        words.push("--verify".to_owned());
    }
    words.extend(settings.stress.map(|period| format!("--stress={period}")));
    if job.seed != Job::DEFAULT_SEED {
        words.push(format!("--seed={}", job.seed));
    }
    words.extend(input.map(|name| format!("--input={name}")));
    words.extend(settings.max_instructions.map(|most| format!("--max-instructions={most}")));
    if job.program.name.starts_with('-') {
        words.push("--".to_owned());
    }
    words.push(job.program.name.clone());
    words.extend(job.assignments());
    words
}

/// What a user would type to make a run.
pub fn run_command(job: &Job, settings: &Settings) -> String {
    let input = job.input.as_ref().map(|input| input.name.as_str());
    let mut words = run_arguments(job, input, settings);
    // A sweep lets an option be idle in some of its runs, but `run` refuses one.
    words[0] = format!("--gc={}", settings.acting_spec());
    shell_line([command_name(), "run".to_owned()].into_iter().chain(words))
}

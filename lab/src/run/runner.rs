//! Running a job once, and measuring it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::rc::Rc;

use gclab_gc::verify::Verifier;
use gclab_gc::{Counters, PauseListener, Roots};
use gclab_record::{Distribution, FileRecord, Outcome, Output, Pause, Record, Timing};
use gclab_vm::{AnyVm, DeathsSeen, Ending, Monitor};

use super::digest::{OutputDigest, file_record};
use super::explain;
use super::host::{HAS_CPU_CLOCK, peak_resident};
use super::job::Job;
use super::latency::latency;
use super::launch::launch_verified;
use super::panics::{self, Unwound};
use super::settings::Settings;
use super::stored::{blank_record, stored_pause, stored_phases, stored_threads};

/// Who sees a run as it goes.
pub struct Watch<'a> {
    /// Takes the program's output.
    pub output: Box<dyn Write>,
    /// Takes what it writes to standard error.
    pub errors: Box<dyn Write>,
    /// Whether to keep every pause and request, and the output's digest.
    pub recording: bool,
    /// Hears of each pause.
    pub listener: Option<PauseListener>,
    /// Sees each instruction, which makes the run much slower.
    pub monitor: Option<&'a mut dyn Monitor>,
}

impl Watch<'_> {
    /// Records the run and throws its output away.
    pub fn quietly() -> Watch<'static> {
        Watch {
            output: Box::new(io::sink()),
            errors: Box::new(io::sink()),
            recording: true,
            listener: None,
            monitor: None,
        }
    }
}

/// What a run came to.
#[derive(Clone, Debug)]
pub struct Finished {
    /// How it ended.
    pub outcome: Outcome,
    /// What went wrong, if anything did that is worth a message.
    pub message: Option<String>,
    /// What it printed, if it was recording.
    pub output: Output,
    /// The files that it included or opened, if it was recording.
    pub files_read: Vec<FileRecord>,
    /// What it did.
    pub counters: Counters,
    /// How long that took.
    pub timing: Timing,
    /// Every pause, if it was recording.
    pub pauses: Vec<Pause>,
}

impl Finished {
    /// The run's record.
    pub fn into_record(self, job: &Job, settings: &Settings) -> Record {
        let Finished { outcome, message, output, files_read, counters, timing, pauses } = self;
        Record {
            message,
            output,
            files_read,
            counters,
            timing,
            pauses,
            ..blank_record(job, settings, outcome)
        }
    }
}

/// What is known of a run's pauses so far.
#[derive(Default)]
struct PauseLog {
    lengths: Distribution,
    cpu_lengths: Distribution,
    total_ns: u64,
    /// Empty unless the run is being recorded.
    pauses: Vec<gclab_gc::Pause>,
}

impl PauseLog {
    fn listener(
        log: Rc<RefCell<PauseLog>>,
        recording: bool,
        mut next: Option<PauseListener>,
    ) -> PauseListener {
        Box::new(move |pause| {
            let log = &mut log.borrow_mut();
            log.lengths.add(pause.duration_ns);
            log.cpu_lengths.add(pause.cpu_ns);
            log.total_ns += pause.duration_ns;
            if recording {
                log.pauses.push(*pause);
            }
            if let Some(next) = &mut next {
                next(pause);
            }
        })
    }
}

/// Runs a job in this process.
pub fn run(job: &Job, settings: &Settings, watch: Watch<'_>) -> Finished {
    let Watch { mut output, errors, recording, listener, monitor } = watch;
    let digest = OutputDigest::default();
    if recording {
        output = digest.tap(output);
    }
    let verifier = settings.verify.then(Verifier::default);
    let not_started = |(outcome, message)| Finished {
        outcome,
        message: Some(message),
        output: digest.output(),
        files_read: Vec::new(),
        counters: Counters::new(),
        timing: Timing::default(),
        pauses: Vec::new(),
    };
    let mut vm =
        match panics::catch(|| launch_verified(job, settings, output, None, verifier.as_ref())) {
            Ok(Ok(vm)) => vm,
            Ok(Err(refusal)) => return not_started((Outcome::HeapRefused, refusal.to_string())),
            Err(panic) => return not_started(explain::cut_short(settings, panic, None)),
        };

    let log = Rc::default();
    let (machine, heap) = vm.parts();
    machine.show_errors(errors);
    if recording {
        machine.keep_requests();
    }
    let prefill_ns = heap.outside_pauses_ns();
    heap.start_clock(PauseLog::listener(Rc::clone(&log), recording, listener));
    let ending = panics::catch(|| match monitor {
        Some(monitor) => vm.run_monitored(monitor),
        None => vm.run(),
    });
    let (_, heap) = vm.parts();
    let wall_ns = heap.elapsed_ns();
    let cpu_ns = heap.cpu_ns().min(wall_ns);
    let peak_resident_bytes = peak_resident();

    let ending = wind_up(&mut *vm, ending, verifier);
    let (outcome, message) = explain::ending(ending, &mut *vm, settings);
    let (machine, heap) = vm.parts();
    let mut counters = panics::catch(|| heap.counters()).unwrap_or_default();
    counters.insert("instructions".to_owned(), machine.instructions());
    let mean_limit = heap.mean_limit(machine.instructions());
    counters.insert("mean_limit_bytes".to_owned(), mean_limit.bytes().0);
    if counters.contains_key("weak_objects_made") {
        counters.insert(DeathsSeen::COUNTER.to_owned(), machine.deaths_seen().count());
    }
    let log = log.take();
    let mut phase_ns = stored_phases(heap.phase_times());
    let timed_ns = heap.phase_times().total();
    if log.total_ns > timed_ns {
        phase_ns.push(("other".into(), log.total_ns - timed_ns));
    }
    let timing = Timing {
        phase_ns,
        outside_pauses_ns: Some(heap.outside_pauses_ns().saturating_sub(prefill_ns)),
        cpu_ns: HAS_CPU_CLOCK.then_some(cpu_ns),
        threads: stored_threads(heap.memory().thread_use()),
        pause_cpu_ns: HAS_CPU_CLOCK.then(|| log.cpu_lengths.quantiles()),
        peak_resident_bytes,
        latency: latency(machine.requests()),
        ..Timing::new(wall_ns, log.total_ns, &log.lengths, &counters)
    };
    let pauses = log.pauses.iter().map(stored_pause).collect();
    let included = job.program.included.iter().filter_map(|source| source.path.as_ref());
    let paths: BTreeSet<_> = included.chain(machine.files_read()).filter(|_| recording).collect();
    let files_read = paths.into_iter().map(|path| file_record(path)).collect();
    Finished { outcome, message, output: digest.output(), files_read, counters, timing, pauses }
}

/// Checks the heap for the last time and flushes the output. Either may change how the run ended.
fn wind_up(
    vm: &mut dyn AnyVm,
    ending: Result<Ending, Unwound>,
    verifier: Option<Verifier>,
) -> Result<Ending, Unwound> {
    let (machine, heap) = vm.parts();
    let flushed = machine.flush();
    let ending = ending?;
    // A fault may be the first sign of a damaged heap.
    if let Some(verifier) = verifier {
        panics::catch(|| verifier.check_at_end(heap.memory(), &mut Roots::new(machine)))?;
    }
    Ok(match (ending, flushed) {
        (Ending::Finished, Err(error)) => Ending::Output(error),
        (ending, _) => ending,
    })
}

//! `gclab run`.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use clap::Args;
use gclab_gc::analysis::Geometry;
use gclab_gc::{Bytes, HeapSize, PauseListener, SlicePolicy};
use gclab_lab::analysis::{explain, survey};
use gclab_lab::run::{
    Finished, Job, Registry, Settings, Watch, become_child, check_options_act, heap_size, run,
    stored_pause,
};
use gclab_record::{Explanation, Outcome, Record};
use gclab_reports::exports;
use gclab_vm::{Monitor, Tracer};

use crate::arguments::{JobArguments, LimitArguments, refuse_rust};
use crate::console;
use crate::failure::Failure;
use crate::outputs::{Kind, Outputs};

#[derive(Args)]
pub(crate) struct Run {
    #[command(flatten)]
    job: JobArguments,
    /// The collector, as name[:option=value ...]
    #[arg(long, value_name = "SPEC", default_value = Registry::DEFAULT)]
    gc: String,
    /// The budget for spaces, copy reserve and side tables [default: the heap resizes itself]
    #[arg(long, value_name = "SIZE", value_parser = heap_size, conflicts_with = "max_heap")]
    heap: Option<Bytes>,
    /// Begin with this much garbage in the heap, so that the first collection comes sooner
    #[arg(long, value_name = "SIZE", value_parser = heap_size, conflicts_with = "explain")]
    prefill: Option<Bytes>,
    /// What becomes of slices of strings: share, copy, copy-below:N or trim[:FRACTION]
    #[arg(long, value_name = "POLICY", default_value_t)]
    slices: SlicePolicy,
    #[command(flatten)]
    limits: LimitArguments,
    /// Check the collector against a shadow heap; a finding exits with status 4
    #[arg(long)]
    verify: bool,
    /// Also collect at every Nth allocation, mixing minor and full collections and increments
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    stress: Option<u64>,
    /// Print times, pauses and counters
    #[arg(long, help_heading = "Watching (on standard error)")]
    stats: bool,
    /// Print --stats, and then why: the live curve, floating garbage, wasted work and cache misses
    #[arg(long, help_heading = "Watching (on standard error)")]
    explain: bool,
    /// The memory system that --explain models; give any of the parts
    #[arg(
        long,
        value_name = "GEOMETRY",
        default_value_t,
        requires = "explain",
        help_heading = "Watching (on standard error)"
    )]
    cache: Geometry,
    /// Print a line for each collection
    #[arg(long, help_heading = "Watching (on standard error)")]
    gc_log: bool,
    /// Print each instruction
    #[arg(long, help_heading = "Watching (on standard error)")]
    trace: bool,
    /// Print the running frame after each call and return
    #[arg(long, help_heading = "Watching (on standard error)")]
    show_frames: bool,
    /// Write the run's record, even after a fault
    #[arg(long, value_name = "FILE", help_heading = "Saving")]
    json: Option<PathBuf>,
    /// Write the pauses as trace-event JSON, for Perfetto
    #[arg(long, value_name = "FILE", alias = "perfetto", help_heading = "Saving")]
    trace_events: Option<PathBuf>,
    /// Write the pauses as an HdrHistogram interval log
    #[arg(long, value_name = "FILE", help_heading = "Saving")]
    hdr_log: Option<PathBuf>,
    /// End as soon as standard input does, which is when the parent has gone
    #[arg(long, hide = true)]
    child: bool,
    /// Survey the job instead of timing it
    #[arg(long, hide = true, requires = "json")]
    survey: bool,
}

/// What `--explain` came to, for a run that finished.
enum Explained {
    Found(Box<Explanation>),
    /// Why the run cannot be explained.
    Declined(String),
}

impl Run {
    pub(crate) fn run(self, registry: &Registry) -> Result<(), Failure> {
        if self.child {
            become_child();
        } else {
            self.job.survive_overflow(registry)?;
        }
        let mut settings = self.limits.settings(registry, &self.gc)?;
        settings.heap = self.heap.map_or(settings.heap, HeapSize::Fixed);
        settings.prefill = self.prefill.unwrap_or_default();
        settings.slices = self.slices;
        settings.verify = self.verify;
        settings.stress = self.stress;
        if !self.child {
            check_options_act(&[&settings.spec], &[self.heap.is_some()])?;
        }
        let job = self.job.open(registry)?;
        if self.trace || self.show_frames {
            refuse_rust(&job.program, if self.trace { "--trace" } else { "--show-frames" })?;
        }
        let flags = [
            (Kind::Record, &self.json),
            (Kind::TraceEvents, &self.trace_events),
            (Kind::HdrLog, &self.hdr_log),
        ];
        let outputs = Outputs::new(&flags, std::slice::from_ref(&job))?;
        if self.survey {
            return save(survey(&job, &settings, &console::news()), &outputs);
        }

        let shows_stats = (self.stats || self.explain) && !self.child;
        let mut tracer =
            Tracer { log: io::stderr(), instructions: self.trace, frames: self.show_frames };
        let watch = Watch {
            output: self.output(),
            errors: if self.child { Box::new(io::sink()) } else { Box::new(io::stderr()) },
            recording: shows_stats || !outputs.is_empty(),
            listener: self.gc_log.then(gc_log),
            monitor: (self.trace || self.show_frames).then_some(&mut tracer as &mut dyn Monitor),
        };
        let finished = run(&job, &settings, watch);
        if shows_stats {
            console::warn_if_debug();
            console::warn_if_slowed(std::slice::from_ref(&job));
            console::note(&gclab_reports::run::stats(&finished.timing, &finished.counters));
            if job.program.is_snapshot {
                console::note(&format!("{}\n", gclab_reports::snapshot::NO_LIFETIMES));
            }
        }
        if let Some(warning) = gclab_reports::weak::held_strongly(&finished.counters) {
            console::note(&format!("warning: `{}` {warning}", settings.spec));
        }
        let explained = self.explained(&job, &settings, &finished);
        let outcome = finished.outcome;
        let ending = if outputs.is_empty() {
            Failure::unless_ok(outcome, finished.message)
        } else {
            let mut record = finished.into_record(&job, &settings);
            record.settings.watching = self.watching();
            match &explained {
                Ok(Some(Explained::Found(found))) => record.explanation = Some(*found.clone()),
                Ok(Some(Explained::Declined(reason))) => record.message = Some(reason.clone()),
                _ => {}
            }
            save(record, &outputs)
        };
        let flag = if self.heap.is_some() { "--heap" } else { "--max-heap" };
        ending.map_err(|failure| failure.advise_on(outcome, flag))?;
        explained.map(drop)
    }

    /// Explains a run that has finished, if that was asked. Its clock has stopped by then.
    fn explained(
        &self,
        job: &Job,
        settings: &Settings,
        finished: &Finished,
    ) -> Result<Option<Explained>, Failure> {
        if !self.explain || finished.outcome != Outcome::Ok {
            return Ok(None);
        }
        let instructions = finished.counters.get("instructions").copied();
        let found = explain(job, settings, self.cache, instructions, &console::progress());
        match found {
            Ok(explanation) => {
                console::note(&gclab_reports::explanation::describe(&explanation));
                Ok(Some(Explained::Found(Box::new(explanation))))
            }
            Err((Outcome::Ok, Some(reason))) => {
                console::note(&format!("There is no explanation: {reason}."));
                Ok(Some(Explained::Declined(reason)))
            }
            Err((outcome, message)) => {
                let message = format!(
                    "the run finished, but not the one that explains it: {}",
                    message.unwrap_or_default()
                );
                Failure::unless_ok(outcome, Some(message)).map(|()| None)
            }
        }
    }

    /// The flags that print as the program runs, and so slow it.
    fn watching(&self) -> Vec<String> {
        let flags =
            [("gc-log", self.gc_log), ("trace", self.trace), ("show-frames", self.show_frames)];
        flags.iter().filter(|(_, is_given)| *is_given).map(|(name, _)| name.to_string()).collect()
    }

    /// Standard output, in whole lines if someone may be watching it beside standard error.
    fn output(&self) -> Box<dyn Write> {
        if !self.watching().is_empty() || io::stdout().is_terminal() {
            Box::new(io::stdout())
        } else {
            Box::new(BufWriter::with_capacity(1 << 16, io::stdout()))
        }
    }
}

fn save(record: Record, outputs: &Outputs) -> Result<(), Failure> {
    outputs.write_json(Kind::Record, &record)?;
    outputs.write(Kind::TraceEvents, |file| exports::trace_events(&record, file))?;
    outputs.write(Kind::HdrLog, |file| exports::hdr_log(&record, SystemTime::now(), file))?;
    Failure::unless_ok(record.outcome, record.message)
}

fn gc_log() -> PauseListener {
    let mut number = 0;
    Box::new(move |pause| {
        number += 1;
        console::note(&gclab_reports::run::log_line(number, &stored_pause(pause)));
    })
}

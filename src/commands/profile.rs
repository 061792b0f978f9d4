//! `gclab profile`.

use std::path::PathBuf;

use clap::Args;
use gclab_lab::analysis::{profile, write_snapshot};
use gclab_lab::run::Registry;
use gclab_reports::profile::{SourceFile, describe, page};

use super::snapshot;
use crate::arguments::{JobArguments, LimitArguments};
use crate::console;
use crate::failure::Failure;
use crate::outputs::{Kind, Outputs};

#[derive(Args)]
pub(crate) struct Profiling {
    #[command(flatten)]
    job: JobArguments,
    /// Changes nothing: a profile is the same under every collector
    #[arg(long, value_name = "SPEC", default_value = Registry::DEFAULT, hide = true)]
    gc: String,
    #[command(flatten)]
    limits: LimitArguments,
    /// How many source lines, or a snapshot's types, each table shows
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Write the bytes allocated by each call stack, for speedscope or inferno
    #[arg(long, value_name = "FILE", alias = "collapsed")]
    stacks: Option<PathBuf>,
    /// Write the heap at its peak live size, as a .heapsnapshot for Chrome's DevTools
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
    /// Write the whole profile
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a page with the bytes allocated and pinned beside each line of the source
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Profiling {
    pub(crate) fn run(self, registry: &Registry) -> Result<(), Failure> {
        if let Some(name) = self.job.snapshot() {
            let files =
                [("--stacks", self.stacks.is_some()), ("--snapshot", self.snapshot.is_some())];
            snapshot::refuse(
                name,
                &[&self.job.extras()[..], &self.limits.given(), &files].concat(),
            )?;
            return snapshot::profile(name, self.top, &self.json, &self.html);
        }
        self.job.survive_overflow(registry)?;
        let job = self.job.open(registry)?;
        let settings = self.limits.settings(registry, &self.gc)?;
        let flags = [
            (Kind::Stacks, &self.stacks),
            (Kind::Snapshot, &self.snapshot),
            (Kind::Profile, &self.json),
            (Kind::ProfilePage, &self.html),
        ];
        let outputs = Outputs::new(&flags, std::slice::from_ref(&job))?;
        let found = profile(&job, &settings, &console::progress());
        let found = match found {
            Ok(found) => found,
            Err((outcome, message)) => {
                return Failure::unless_ok(outcome, message)
                    .map_err(|failure| failure.advise_on(outcome, "--max-heap"));
            }
        };
        outputs.write(Kind::Stacks, |file| file.write_all(found.collapsed_stacks.as_bytes()))?;
        outputs.write(Kind::Snapshot, |file| write_snapshot(&found, &job, &settings, file))?;
        outputs.write_json(Kind::Profile, &found)?;
        let sources = job.program.sources();
        let sources: Vec<_> =
            sources.map(|source| SourceFile { name: &source.name, text: &source.text }).collect();
        outputs.write_page(Kind::ProfilePage, || page(&found, &sources))?;
        outputs.print(&describe(&found, self.top))
    }
}

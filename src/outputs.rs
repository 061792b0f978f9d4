//! The files that output flags name, and what each may replace.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use gclab_lab::run::Job;
use gclab_record::file::{self, cannot};
use gclab_reports::page::opening;
use same_file::Handle;
use serde::Serialize;
use serde::de::IgnoredAny;

use crate::console;
use crate::failure::Failure;

/// What a flag writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Record,
    TraceEvents,
    HdrLog,
    Profile,
    Stacks,
    Snapshot,
    Slices,
    HeldStrings,
    SnapshotProfile,
    MinHeaps,
    Check,
    Map,
    SlicesPage,
    ProfilePage,
    DiffPage,
}

impl Kind {
    /// Whether a file is an earlier output of this kind, and not just in the same format.
    fn wrote(self, file: File) -> bool {
        let file = BufReader::new(file);
        match self {
            Kind::Record => has_keys(file, &["format", "outcome", "counters", "pauses"]),
            Kind::Profile => has_keys(file, &["format", "live_at_peak", "survival"]),
            Kind::Slices => has_keys(file, &["format", "rule", "programs"]),
            Kind::HeldStrings => has_keys(file, &["format", "held_bytes", "holders"]),
            Kind::SnapshotProfile => has_keys(file, &["format", "snapshot", "fan_out"]),
            Kind::MinHeaps => has_keys(file, &["format", "min_heaps"]),
            Kind::Check => has_keys(file, &["format", "passed", "cases"]),
            Kind::TraceEvents => starts_with(file, "{\"traceEvents\":[\n{\"args\":{\"name\":"),
            Kind::Map => starts_with(file, &opening(gclab_reports::map::PAGE)),
            Kind::SlicesPage => starts_with(file, &opening(gclab_reports::slices::PAGE)),
            Kind::ProfilePage => starts_with(file, &opening(gclab_reports::profile::PAGE)),
            Kind::DiffPage => starts_with(file, &opening(gclab_reports::diff::PAGE)),
            Kind::HdrLog => starts_with(file, "#gclab pauses"),
            // V8 and its imitators start with `node_fields`.
            Kind::Snapshot => starts_with(file, r#"{"snapshot":{"meta":{"edge_fields""#),
            Kind::Stacks => file.lines().all(|line| line.is_ok_and(|line| is_stack(&line))),
        }
    }

    /// Whether the command that writes it leaves standard output to the program.
    fn is_of_a_run(self) -> bool {
        matches!(self, Kind::Record | Kind::TraceEvents | Kind::HdrLog)
    }
}

fn has_keys(file: impl Read, wanted: &[&str]) -> bool {
    let keys: BTreeMap<String, IgnoredAny> = serde_json::from_reader(file).unwrap_or_default();
    wanted.iter().all(|key| keys.contains_key(*key))
}

fn starts_with(mut file: impl Read, opening: &str) -> bool {
    let mut found = vec![0; opening.len()];
    file.read_exact(&mut found).is_ok() && found == opening.as_bytes()
}

/// Functions, the allocating line and a count, as in `<entry>;grow;a.asm:12 4096`.
fn is_stack(line: &str) -> bool {
    let is_number = |text: &str| text.parse::<u64>().is_ok();
    let Some((stack, bytes)) = line.rsplit_once(' ') else { return false };
    let ends_at_a_line = stack.rsplit_once(':').is_some_and(|(_, number)| is_number(number));
    is_number(bytes) && (stack.ends_with("<constants>") || ends_at_a_line && stack.contains(';'))
}

#[derive(PartialEq)]
enum Destination {
    StandardOutput,
    Path(PathBuf),
}

/// The outputs that a command was asked for.
pub(crate) struct Outputs {
    destinations: Vec<(Kind, Destination)>,
}

impl Outputs {
    /// Refuses, before a long run, a destination that cannot be written, that the jobs read, that is
    /// named twice, or that holds anything but an earlier output of its kind.
    pub(crate) fn new(
        flags: &[(Kind, &Option<PathBuf>)],
        jobs: &[Job],
    ) -> Result<Outputs, Failure> {
        let mut destinations = Vec::new();
        let mut targets = Vec::new();
        for &(kind, path) in flags {
            let Some(path) = path else { continue };
            let name = path.display();
            let is_dash = path == Path::new("-");
            if is_dash && kind.is_of_a_run() {
                return Err("`-` is standard output, where the program prints; name a file"
                    .to_owned()
                    .into());
            }
            let destination = if is_dash || is_standard_output(path) {
                Destination::StandardOutput
            } else {
                Destination::Path(path.clone())
            };
            let mut is_taken = destination == Destination::StandardOutput
                && destinations.iter().any(|(_, other)| *other == destination);
            if destination != Destination::StandardOutput && !file::is_stream(path) {
                let target = file::writable_target(path)?;
                is_taken = targets.contains(&target) || jobs.iter().any(|job| reads(job, path));
                if !is_taken {
                    check_replaceable(kind, path)?;
                }
                targets.push(target);
            }
            if is_taken {
                return Err(format!(
                    "{name} is also read or written by this command; name another file"
                )
                .into());
            }
            destinations.push((kind, destination));
        }
        Ok(Outputs { destinations })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.destinations.is_empty()
    }

    /// Writes the output of a kind, if it was asked for.
    pub(crate) fn write(
        &self,
        kind: Kind,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        match self.destinations.iter().find(|(wanted, _)| *wanted == kind) {
            None => Ok(()),
            Some((_, Destination::Path(path))) => Ok(file::write(path, contents)?),
            Some((_, Destination::StandardOutput)) => {
                let mut out = BufWriter::new(io::stdout());
                match contents(&mut out).and_then(|()| out.flush()) {
                    Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                        Err(cannot("write", Path::new("the output"))(error).into())
                    }
                    _ => Ok(()),
                }
            }
        }
    }

    pub(crate) fn write_json(&self, kind: Kind, value: &impl Serialize) -> Result<(), Failure> {
        self.write(kind, |out| file::json(value, out))
    }

    /// Makes a page and writes it, if it was asked for.
    pub(crate) fn write_page(
        &self,
        kind: Kind,
        page: impl FnOnce() -> String,
    ) -> Result<(), Failure> {
        self.write(kind, |out| out.write_all(page().as_bytes()))
    }

    /// Prints what is for a person to read: on standard error, if a file takes standard output.
    pub(crate) fn print(&self, text: &str) -> Result<(), Failure> {
        if self.destinations.iter().any(|(_, each)| *each == Destination::StandardOutput) {
            console::note(text);
            return Ok(());
        }
        console::print(text)
    }
}

/// Whether a path such as `/dev/stdout` leads to the file that standard output was sent to.
fn is_standard_output(path: &Path) -> bool {
    path.is_file()
        && Handle::from_path(path).is_ok_and(|file| Handle::stdout().is_ok_and(|out| out == file))
}

fn reads(job: &Job, path: &Path) -> bool {
    let sources = job.program.sources();
    let input = job.input.iter().map(|input| Path::new(&input.name));
    let mut files = sources.filter_map(|source| source.path.as_deref()).chain(input);
    files.any(|read| read.is_file() && same_file::is_same_file(read, path).unwrap_or(false))
}

fn check_replaceable(kind: Kind, path: &Path) -> Result<(), Failure> {
    let is_empty = path.metadata().ok().is_none_or(|found| found.len() == 0);
    if is_empty || kind.wrote(File::open(path).map_err(cannot("read", path))?) {
        return Ok(());
    }
    Err(format!("{} exists and is no earlier output of this flag, so it is not replaced; name another file, or delete it", path.display()).into())
}

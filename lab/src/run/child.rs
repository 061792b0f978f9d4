//! One run in a fresh process, with a time limit.

use std::fs::{self, File};
use std::io;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use gclab_record::file::{self, cannot};
use gclab_record::{Outcome, Record};
use signal_hook::consts::{SIGINT, SIGTERM};
use tempfile::TempDir;
use wait_timeout::ChildExt;

use super::command::run_arguments;
use super::company::Company;
use super::host::{Executable, leave_out_digest};
use super::job::Job;
use super::overflow::{OVERFLOW_MESSAGE, has_overflowed};
use super::settings::Settings;
use super::stored::blank_record;
use crate::error::Error;

/// How often a waiting parent looks for an interruption.
const POLL: Duration = Duration::from_millis(100);

/// The exit statuses of a shell's interrupted command, and of a command with bad arguments.
pub(super) const INTERRUPTED: i32 = 130;
const BAD_USAGE: i32 = 2;
/// That of a command that ran out of memory.
const NO_MEMORY: i32 = 3;

/// Who hears the lines that a child prints, if they are not the program's.
type News<'a> = Option<&'a dyn Fn(&str)>;

/// Makes this process a child, which exits when its parent's end of standard input closes, however that died.
pub fn become_child() {
    leave_out_digest();
    std::thread::spawn(|| {
        io::copy(&mut io::stdin(), &mut io::sink()).ok();
        std::process::exit(INTERRUPTED);
    });
}

/// A limit on the time of one run.
pub fn time_limit(seconds: f64) -> Result<Duration, Error> {
    if !(0.001..=1e7).contains(&seconds) {
        return Err(Error::invalid("a time limit is from 1 ms to 10,000,000 s"));
    }
    Ok(Duration::from_secs_f64(seconds))
}

/// Starts this executable again. Several threads may each wait for a process.
pub struct Children {
    executable: Executable,
    scratch: TempDir,
    interrupted: Arc<AtomicBool>,
    timeout: Duration,
    company: Company,
}

impl Children {
    /// Each run gets this time limit. From now on, a signal stops the runs and not the process.
    pub fn new(timeout: Duration) -> Result<Children, Error> {
        let prepare = || {
            let interrupted: Arc<AtomicBool> = Arc::default();
            for signal in [SIGINT, SIGTERM] {
                // A second signal ends the process at once, whatever it is doing.
                signal_hook::flag::register_conditional_shutdown(
                    signal,
                    INTERRUPTED,
                    interrupted.clone(),
                )?;
                signal_hook::flag::register(signal, interrupted.clone())?;
            }
            Ok(Children {
                executable: Executable::current()?,
                scratch: TempDir::new()?,
                interrupted,
                timeout,
                company: Company::default(),
            })
        };
        prepare().map_err(|error: io::Error| Error::NotStarted(error.to_string()))
    }

    /// A timed run. If it hangs or crashes, the record says so.
    pub(crate) fn run(&self, job: &Job, settings: &Settings) -> Result<Record, Error> {
        self.record(job, settings, &[], None)
    }

    /// A survey, which has the same time limit as a run. `news` hears how far it has come.
    pub(crate) fn survey(
        &self,
        job: &Job,
        settings: &Settings,
        news: &dyn Fn(&str),
    ) -> Result<Record, Error> {
        let mut record = self.record(job, &settings.untimed(), &["--survey"], Some(news))?;
        if let (Outcome::Timeout, Some(message)) = (record.outcome, &mut record.message) {
            *message += ", in the run that finds its live size, which can take 20 times as long as a timed one";
        }
        Ok(record)
    }

    /// A run and its explanation, which together have the time limit of one run.
    pub(crate) fn explain(&self, job: &Job, settings: &Settings) -> Result<Record, Error> {
        self.record(job, settings, &["--explain"], None)
    }

    fn record(
        &self,
        job: &Job,
        settings: &Settings,
        flags: &[&str],
        news: News<'_>,
    ) -> Result<Record, Error> {
        self.company.run(|| self.attempt(job, settings, flags, news))
    }

    fn attempt(
        &self,
        job: &Job,
        settings: &Settings,
        flags: &[&str],
        news: News<'_>,
    ) -> Result<Record, Error> {
        let folder =
            TempDir::new_in(&self.scratch).map_err(cannot("write", self.scratch.path()))?;
        let [json, errors, lines] =
            ["record.json", "errors", "news"].map(|name| folder.path().join(name));
        File::create(&json).map_err(cannot("write", &json))?;
        let mut command = Command::new(&self.executable.path);
        command.args(["run", "--child", "--json"]).arg(&json).args(flags).stdout(Stdio::null());
        if news.is_some() {
            command.stdout(File::create(&lines).map_err(cannot("write", &lines))?);
        }
        command.args(run_arguments(job, self.input_file(job)?.as_deref(), settings));
        command.stderr(File::create(&errors).map_err(cannot("write", &errors))?);
        let failed = |outcome, message| Record {
            message: Some(message),
            ..blank_record(job, settings, outcome)
        };
        let pass_on_news = || {
            if let Some(news) = news
                && let Some(line) = fs::read_to_string(&lines).unwrap_or_default().lines().last()
            {
                news(line);
            }
        };
        let status = self.wait(&mut command, pass_on_news)?;
        // Whatever became of another build's run says nothing of the collector.
        let changed = |what: &str| Error::Changed(format!("{what} changed during the runs"));
        let build = self.executable.unchanged().ok_or_else(|| changed("this executable"))?;
        let Some(status) = status else {
            return Ok(failed(
                Outcome::Timeout,
                format!("it was stopped after {}", humantime::format_duration(self.timeout)),
            ));
        };
        let said = || -> String {
            let bytes = fs::read(&errors).unwrap_or_default();
            String::from_utf8_lossy(&bytes).trim().chars().take(2000).collect()
        };
        let Ok(mut record) = Record::read(&json) else {
            let said = said();
            if status.code() == Some(BAD_USAGE) {
                return Err(Error::NotStarted(said));
            }
            if job.program.rust.is_some() && has_overflowed(status) {
                return Ok(failed(Outcome::Fault, OVERFLOW_MESSAGE.to_owned()));
            }
            // This is how Rust's own allocator gives up.
            if said.starts_with("memory allocation of") {
                return Ok(failed(
                    Outcome::HeapRefused,
                    format!("the host ran out of memory: {said}"),
                ));
            }
            return Ok(failed(
                Outcome::Crashed,
                format!("the process died ({status}) {said}").trim_end().to_owned(),
            ));
        };
        let expected = job.record();
        if !record.job.same_contents(&expected) {
            return Err(changed(&format!("{} or its input", job.program.name)));
        }
        record.job = expected;
        record.build = build.clone();
        // The run itself finished, but not what was to follow it.
        if record.outcome == Outcome::Ok && !status.success() {
            let outcome = match status.code() {
                Some(NO_MEMORY) => Outcome::HeapRefused,
                _ => Outcome::Crashed,
            };
            return Ok(failed(outcome, said()));
        }
        Ok(record)
    }

    /// The file from which a child can read the input. A pipe can be read only once, so it is saved.
    fn input_file(&self, job: &Job) -> Result<Option<String>, Error> {
        let Some(input) = &job.input else { return Ok(None) };
        if input.is_rereadable() {
            return Ok(Some(input.name.clone()));
        }
        let copy = self.scratch.path().join(input.digest());
        if !copy.exists() {
            file::write_bytes(&copy, &*input.bytes)?;
        }
        Ok(Some(copy.to_string_lossy().into_owned()))
    }

    /// `None` if the time ran out. No child outlives this call.
    fn wait(
        &self,
        command: &mut Command,
        meanwhile: impl Fn(),
    ) -> Result<Option<ExitStatus>, Error> {
        let broken = &cannot("run", &self.executable.path);
        let mut child = command.stdin(Stdio::piped()).spawn().map_err(broken)?;
        // Waiting would close this, which the child takes for the parent's death.
        let _lifeline = child.stdin.take();
        // Counting the waits, and not reading a clock, leaves out any time for which all was suspended.
        let mut left = self.timeout;
        let mut status = None;
        while status.is_none() && !left.is_zero() && !self.interrupted.load(Ordering::SeqCst) {
            let wait = POLL.min(left / 2 + Duration::from_millis(1)).min(left);
            status = child.wait_timeout(wait).map_err(broken)?;
            left -= wait;
            meanwhile();
        }
        if status.is_none() {
            child.kill().and_then(|()| child.wait()).map_err(broken)?;
        }
        if self.interrupted.load(Ordering::SeqCst) {
            return Err(Error::Interrupted);
        }
        Ok(status)
    }
}

//! Reporting a stack overflow that a program in Rust cannot report itself.
//!
//! A mutator checks the stack at every step. Recursion that takes no step, such as a walk within one scope, runs into
//! the stack's guard page instead, and the system kills the process. Safe code cannot catch that, but its parent can.

use std::process::ExitStatus;

use crate::error::Error;

/// What to say of a process that [`has_overflowed`].
pub const OVERFLOW_MESSAGE: &str = "stack limit: the program overflowed its stack between two steps of the mutator\n  \
     look for unbounded recursion, or raise --max-stack";

/// Whether a process was killed for touching memory that it does not have, which safe Rust does only by overflowing
/// a stack.
#[cfg(unix)]
pub fn has_overflowed(status: ExitStatus) -> bool {
    use signal_hook::consts::{SIGBUS, SIGSEGV};
    use std::os::unix::process::ExitStatusExt;

    matches!(status.signal(), Some(SIGSEGV | SIGBUS))
}

/// Runs this whole command again in a child process with the same standard streams, and returns how that ended.
/// In the child it returns `None`, and the command is to go on.
#[cfg(unix)]
pub fn run_in_child() -> Result<Option<ExitStatus>, Error> {
    use std::os::unix::process::{CommandExt, parent_id};
    use std::process::Command;
    use std::time::Duration;

    /// In the child's environment, its parent's process ID.
    const PARENT: &str = "GCLAB_PARENT";
    /// Standard input is the program's, so the child cannot learn of its parent's death from that, and must look.
    const POLL: Duration = Duration::from_millis(250);

    if let Some(parent) = std::env::var(PARENT).ok().and_then(|id| id.parse::<u32>().ok()) {
        std::thread::spawn(move || {
            while parent_id() == parent {
                std::thread::sleep(POLL);
            }
            std::process::exit(super::child::INTERRUPTED);
        });
        return Ok(None);
    }
    let mut arguments = std::env::args_os();
    let name = arguments.next().unwrap_or_default();
    let status = std::env::current_exe().and_then(|path| {
        let parent = std::process::id().to_string();
        Command::new(path).arg0(name).args(arguments).env(PARENT, parent).status()
    });
    status.map(Some).map_err(|error| Error::NotStarted(error.to_string()))
}

/// On Windows, Rust's own handler reports an overflow of any stack.
#[cfg(not(unix))]
pub fn has_overflowed(_: ExitStatus) -> bool {
    false
}

/// There is no need for a child, so the command is always to go on.
#[cfg(not(unix))]
pub fn run_in_child() -> Result<Option<ExitStatus>, Error> {
    Ok(None)
}

//! Asking the system about this executable and this computer.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::SystemTime;
use std::{fs, io};

use gclab_gc::Bytes;
use gclab_record::{Build, Host};
use sysinfo::{Cpu, CpuRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

use super::digest::{digest, file_digest};

/// Windows counts a thread's time in ticks of 16 ms, which is longer than most pauses.
pub(super) const HAS_CPU_CLOCK: bool = cfg!(unix);

static BUILD: OnceLock<Build> = OnceLock::new();

/// The running executable.
pub fn this_build() -> &'static Build {
    BUILD.get_or_init(|| build(std::env::current_exe().ok().and_then(|path| file_digest(&path))))
}

/// A child's parent adds the digest, which takes longer than a short run.
pub(super) fn leave_out_digest() {
    BUILD.get_or_init(|| build(None));
}

fn build(executable_digest: Option<String>) -> Build {
    Build {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        profile: Build::PROFILE.to_owned(),
        executable_digest,
    }
}

/// The file from which this process was started. A build may replace it at any time.
pub(super) struct Executable {
    pub(super) path: PathBuf,
    modified: SystemTime,
    build: &'static Build,
}

impl Executable {
    pub(super) fn current() -> io::Result<Executable> {
        let path = std::env::current_exe()?;
        Ok(Executable { modified: path.metadata()?.modified()?, path, build: this_build() })
    }

    /// This build, if the file still holds it.
    pub(super) fn unchanged(&self) -> Option<&'static Build> {
        let modified = self.path.metadata().and_then(|found| found.modified());
        let is_same = modified.is_ok_and(|time| time == self.modified)
            || file_digest(&self.path) == self.build.executable_digest;
        is_same.then_some(self.build)
    }
}

/// This computer.
pub fn this_host() -> &'static Host {
    static CURRENT: OnceLock<Host> = OnceLock::new();
    CURRENT.get_or_init(|| {
        let mut system = System::new();
        system.refresh_memory();
        system.refresh_cpu_list(CpuRefreshKind::nothing());
        Host {
            id: digest(System::host_name().unwrap_or_default().as_bytes())[..8].to_owned(),
            os: System::long_os_version().unwrap_or_else(|| std::env::consts::OS.to_owned()),
            arch: std::env::consts::ARCH.to_owned(),
            cpu: system.cpus().first().map_or("", Cpu::brand).trim().to_owned(),
            cores: system.cpus().len(),
            memory_bytes: gclab_record::Bytes(system.total_memory()),
            huge_pages: huge_pages(),
        }
    })
}

/// The chosen word of a line such as `always [madvise] never`.
fn huge_pages() -> Option<String> {
    let modes = fs::read_to_string("/sys/kernel/mm/transparent_hugepage/enabled").ok()?;
    Some(modes.split(['[', ']']).nth(1)?.to_owned())
}

/// The most RAM that this process has had at once. `getrusage` would count its parent's too.
pub(super) fn peak_resident() -> Option<gclab_record::Bytes> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    gclab_record::Bytes::parse(status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim())
}

/// The RAM that this process could still take, if the system says. A container limits the root
/// cgroup, and Slurm or systemd the process's own or one above it.
pub(crate) fn available_memory() -> Option<Bytes> {
    let mut system = System::new();
    system.refresh_memory();
    let own = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes_specifics(
            ProcessesToUpdate::Some(&[pid]),
            false,
            ProcessRefreshKind::nothing(),
        );
        system.process(pid)?.cgroup_limits()
    });
    let limits = own.into_iter().chain(system.cgroup_limits());
    let allowed = limits.map(|limits| limits.total_memory.saturating_sub(limits.rss));
    (system.total_memory() > 0).then(|| Bytes(allowed.fold(system.available_memory(), u64::min)))
}

/// What the user calls this executable.
pub fn command_name() -> String {
    let path: PathBuf = std::env::args_os().next().unwrap_or_default().into();
    path.file_stem().map_or("gclab".into(), std::ffi::OsStr::to_string_lossy).into_owned()
}

//! Every command, on every workload, under every collector: nothing may panic, crash or print a wrong answer.

use gclab::Registry;

use crate::harness::*;
use crate::small::SMALL;

/// Every workload at a small size, the twins in Rust included.
fn small_workloads() -> Vec<String> {
    let registry = Registry::builtin();
    let twins = SMALL.iter().map(|line| format!("rust-{line}"));
    let mut lines: Vec<_> = SMALL.iter().map(|line| line.to_string()).chain(twins).collect();
    lines.retain(|line| registry.has_program(line.split(' ').next().unwrap()));
    assert_eq!(lines.len(), registry.program_names().count());
    lines
}

fn default_workloads() -> Vec<String> {
    Registry::builtin().program_names().map(str::to_owned).collect()
}

fn collectors() -> Vec<&'static str> {
    let registry = Registry::builtin();
    registry.collectors().iter().filter(|each| each.reclaims).map(|each| each.name).collect()
}

/// Each workload with one collector, in turn, for a command that is too slow to try every pair.
fn in_turn(workloads: Vec<String>) -> impl Iterator<Item = (String, &'static str)> {
    workloads.into_iter().zip(collectors().into_iter().cycle())
}

/// Runs a command that must succeed. The slow tests take an optimised build from `GCLAB`.
fn succeed(desk: &Desk, line: &str) {
    let executable = std::env::var("GCLAB").unwrap_or(env!("CARGO_BIN_EXE_gclab").to_owned());
    let ran = Ran::of(&mut desk.program(executable, line));
    assert!(ran.status == 0 && !ran.stderr.contains("panic"), "{line}: {}", ran.stderr);
}

fn compare_all(workloads: &[String], flags: &str) {
    let desk = Desk::new();
    succeed(&desk, &format!("compare {} --gc all --runs 1 --out r {flags}", workloads.join(" ")));
    let timed = desk.records("r", "timed");
    assert!(timed.len() >= (workloads.len() - 1) * collectors().len());
    for record in timed.iter().chain(&desk.records("r", "explanation")) {
        let outcome = record["outcome"].as_str().unwrap();
        assert!(
            ["ok", "out-of-memory"].contains(&outcome),
            "{}: {outcome}",
            record["job"]["label"]
        );
    }
    succeed(&desk, "report r --out again");
    succeed(&desk, "diff r again");
}

fn profile_all(workloads: &[String]) {
    for workload in workloads {
        let files = "--stacks a.txt --snapshot a.heapsnapshot --json a.json";
        succeed(&Desk::new(), &format!("profile {workload} {files}"));
    }
}

#[test]
fn compare_times_every_small_workload_under_every_collector() {
    compare_all(&small_workloads(), "--heap-factors 2.5 --explain none");
}

/// The slow tests have the pairs of command, workload and collector that this leaves out.
#[test]
fn the_other_commands_take_the_small_workloads_and_the_collectors_in_turn() {
    let commands = ["map", "minheap", "slices --runs 1 --slices share,trim"].into_iter().cycle();
    profile_all(&small_workloads());
    for ((workload, collector), command) in in_turn(small_workloads()).zip(commands) {
        let desk = Desk::new();
        let files = "--json a.json --trace-events b.json --hdr-log c.hlog";
        succeed(&desk, &format!("run {workload} --gc {collector} --explain --gc-log {files}"));
        succeed(&desk, &format!("{command} {workload} --gc {collector}"));
    }
}

#[test]
#[ignore = "slow"]
fn map_draws_every_small_workload_under_every_collector() {
    for workload in small_workloads() {
        succeed(&Desk::new(), &format!("map {workload} --gc all"));
    }
}

#[test]
#[ignore = "slow"]
fn every_small_workload_is_explained_and_has_a_minimum_heap_under_every_collector() {
    compare_all(&small_workloads(), "--heap-factors 2.5 --minheap");
}

#[test]
#[ignore = "slow"]
fn slices_takes_every_small_workload_under_every_collector() {
    for collector in collectors() {
        let workloads = small_workloads().join(" ");
        succeed(
            &Desk::new(),
            &format!("slices {workloads} --gc {collector} --runs 1 --slices trim"),
        );
    }
}

#[test]
#[ignore = "slow"]
fn compare_times_every_workload_at_its_default_size_under_every_collector() {
    compare_all(&default_workloads(), "--heap auto --explain none");
}

#[test]
#[ignore = "slow"]
fn map_and_profile_take_every_workload_at_its_default_size() {
    profile_all(&default_workloads());
    for (workload, collector) in in_turn(default_workloads()) {
        succeed(&Desk::new(), &format!("map {workload} --gc {collector}"));
    }
}

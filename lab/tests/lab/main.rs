//! The workloads and the runner, tested in this process.

mod answers;
mod collectors;
mod explanations;
mod fairness;
mod harness;
mod laws;
mod maps;
mod prefill;
mod production;
mod profiles;
mod records;
mod replays;
mod rust;
mod scheme;
mod scratch;
mod sites;
mod slices;
mod small;
mod steady;
mod surveys;
mod threads;
mod twins;
mod weak;

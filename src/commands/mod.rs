//! The subcommands, a file for each.

mod compare;
mod disasm;
mod list;
mod run;

use clap::Subcommand;
use gclab_workloads::Registry;

use crate::failure::Failure;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run one program
    Run(run::Run),
    /// Measure collectors against each other, and write a report
    Compare(compare::Compare),
    /// List the collectors, workloads, instructions or natives
    List(list::List),
    /// Show a program as the machine sees it, with the live registers
    Disasm(disasm::Disasm),
}

impl Command {
    pub(crate) fn run(self, registry: &Registry) -> Result<(), Failure> {
        match self {
            Command::Run(command) => command.run(registry),
            Command::Compare(command) => command.run(registry),
            Command::List(command) => command.run(registry),
            Command::Disasm(command) => command.run(),
        }
    }
}

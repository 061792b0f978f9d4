//! `gclab report`.

use std::path::PathBuf;

use clap::Args;
use gclab_gc::suggest;
use gclab_lab::run::Registry;
use gclab_record::Claim;
use gclab_record::folder::{copy_results, is_sweep};
use gclab_reports::Results;

use crate::arguments::folder;
use crate::failure::Failure;
use crate::results::{publish, read_results};

#[derive(Args)]
pub(crate) struct Report {
    /// Results folders, or records from `run --json`
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The collector that ratios are against [default: the first sweep's]
    #[arg(long, value_name = "SPEC")]
    baseline: Option<String>,
    /// A new folder for the report [default: a single sweep's own, or else a new gclab-results-N]
    #[arg(long, value_name = "DIR", value_parser = folder)]
    out: Option<PathBuf>,
    /// Also print the findings, and a table of every heap for each workload
    #[arg(long)]
    tables: bool,
}

impl Report {
    pub(crate) fn run(self, registry: &Registry) -> Result<(), Failure> {
        let mut results = read_results(&self.folders)?;
        describe(&mut results, registry);
        if let Some(name) = self.baseline {
            // The records may be of a collector that this executable does not have.
            let name = registry.parse(&name).as_ref().map_or(name, ToString::to_string);
            results.set_baseline(&name).map_err(|error| {
                suggest::unknown("baseline", &name, error.known.iter().map(String::as_str))
            })?;
        }
        let folder = match (&self.folders[..], &self.out) {
            ([only], out) if is_sweep(only) && out.as_ref().is_none_or(|out| out == only) => {
                Claim::existing(only)?
            }
            _ => {
                let new = Claim::fresh(self.out.as_deref(), "name another with --out")?;
                copy_results(&self.folders, new.path())?;
                new
            }
        };
        publish(&results, folder.path(), self.tables)
    }
}

/// Says what the collectors are and what the programs model, where no sweep's folder has said so.
fn describe(results: &mut Results, registry: &Registry) {
    for collector in registry.collectors() {
        results.collectors.entry(collector.name.to_owned()).or_insert(collector.summary.to_owned());
    }
    let mut unknown = results.program_names();
    unknown.retain(|name| !results.programs.contains_key(name));
    for name in registry.program_names().filter(|&name| unknown.contains(name)) {
        let summary =
            registry.open(name).ok().and_then(|program| Some(program.summary()?.to_owned()));
        results.programs.extend(summary.map(|summary| (name.to_owned(), summary)));
    }
}

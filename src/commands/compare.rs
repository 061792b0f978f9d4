//! `gclab compare`.

use std::path::PathBuf;

use clap::Args;
use gclab_lab::Error;
use gclab_lab::run::{Children, Registry, command_name};
use gclab_lab::sweep::{self, Earlier, Folder, Plan};
use gclab_record::shell::shell_line;

use crate::arguments::folder;
use crate::console;
use crate::experiment::ExperimentArguments;
use crate::failure::{Failure, Status};
use crate::results::{publish, read_results, verdict};

#[derive(Args)]
pub(crate) struct Compare {
    #[command(flatten)]
    experiment: ExperimentArguments,
    /// The folder for the records and the report [default: a new gclab-results-N]
    #[arg(long, value_name = "DIR", value_parser = folder)]
    out: Option<PathBuf>,
    /// Go on with the interrupted sweep in DIR, or in --out
    #[arg(long, value_name = "DIR", num_args = 0..=1)]
    resume: Option<Option<PathBuf>>,
    /// Repeat the sweep in DIR, but keep its runs of all collectors that --rerun does not name
    #[arg(long, value_name = "DIR", conflicts_with = "resume")]
    from: Option<PathBuf>,
    /// The collectors that have been edited since the sweep in --from
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', requires = "from")]
    rerun: Vec<String>,
    /// Also print the findings, and a table of every heap for each workload
    #[arg(long)]
    tables: bool,
}

impl Compare {
    pub(crate) fn run(self, registry: &Registry) -> Result<(), Failure> {
        console::warn_if_debug();
        let (plan, folder, children) = match self.resume {
            None => {
                let earlier = self.from.as_deref().map(Earlier::open).transpose()?;
                let stored = earlier.as_ref().map(Earlier::experiment);
                let plan = Plan::new(self.experiment.experiment(stored, registry)?, registry)?;
                let children = Children::new(plan.timeout)?;
                let kept = earlier.map(|earlier| earlier.reuse(&plan, &self.rerun, &children));
                let folder =
                    Folder::create(self.out.as_deref(), &plan, kept.transpose()?, registry)?;
                (plan, folder, children)
            }
            Some(path) => {
                let path = path
                    .or(self.out)
                    .ok_or("--resume needs the folder: write --resume DIR".to_owned())?;
                let folder = Folder::open(&path)?;
                let experiment = self.experiment.experiment(Some(folder.experiment()), registry)?;
                let plan = Plan::new(experiment, registry)?;
                folder.check_unchanged(&plan)?;
                let children = Children::new(plan.timeout)?;
                (plan, folder, children)
            }
        };
        console::warn_if_slowed(&plan.jobs);
        sweep::run(&plan, &folder, &children, &console::progress()).map_err(
            |error| match error {
                Error::Interrupted => {
                    let path = folder.path().to_string_lossy();
                    let command = shell_line([&command_name(), "compare", "--resume", &path]);
                    Status::Interrupted.because(format!("interrupted; to go on, run `{command}`"))
                }
                other => other.into(),
            },
        )?;

        let results = read_results(&[folder.path().to_owned()])?;
        publish(&results, folder.path(), self.tables)?;
        verdict(&results)
    }
}

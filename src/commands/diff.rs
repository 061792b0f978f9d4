//! `gclab diff`.

use std::path::PathBuf;

use clap::Args;
use gclab_reports::format::{one_line, plural};

use crate::failure::{Failure, Status};
use crate::outputs::{Kind, Outputs};
use crate::results::read_results;

#[derive(Args)]
pub(crate) struct Diff {
    /// The earlier results folder
    old: PathBuf,
    /// The later one
    new: PathBuf,
    /// Exit with status 1 if a counter rose by more than this, or a cell is gone or no longer finishes
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    fail_above: Option<f64>,
    /// Also print every change to a counter, however many there are
    #[arg(long)]
    tables: bool,
    /// Write all the changes as a page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number: Option<f64> = text.trim_end_matches('%').parse().ok();
    number
        .filter(|number| (0.0..f64::INFINITY).contains(number))
        .ok_or("write a percentage, such as 0 or 2.5")
}

impl Diff {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let outputs = Outputs::new(&[(Kind::DiffPage, &self.html)], &[])?;
        let paths = [self.old, self.new];
        let (old, new) = (read_results(&paths[..1])?, read_results(&paths[1..])?);
        let [old_name, new_name] = paths.each_ref().map(|path| path.to_string_lossy());
        let found = gclab_reports::diff::Diff::of(&old, &new, [&old_name, &new_name])
            .map_err(|error| error.to_string())?;
        outputs.write_page(Kind::DiffPage, || found.page(self.fail_above))?;
        outputs.print(&found.terminal(self.tables))?;

        if let Some(most) = self.fail_above {
            let lines: Vec<_> = found
                .regressions(most)
                .iter()
                .map(|clause| format!("\n  {}", one_line(clause)))
                .collect();
            if !lines.is_empty() {
                let regressions = plural(lines.len(), "regression");
                return Err(Status::Fault
                    .because(format!("{regressions} above {most}%:{}", lines.concat())));
            }
        }
        found.mismatch().map_or(Ok(()), |mismatch| Err(one_line(&mismatch.to_string()).into()))
    }
}

//! `gclab slices` and `gclab profile`, on a V8 heap snapshot.

use std::path::{Path, PathBuf};

use gclab_lab::Error;
use gclab_record::Bytes;
use gclab_reports::format::{count, plural};
use gclab_snapshot::{Graph, held_by_slices};

use crate::failure::{Failure, Status};
use crate::outputs::{Kind, Outputs};

/// Refuses the first of some arguments that was given. They are for programs, and a snapshot is not run.
pub(super) fn refuse(name: &str, arguments: &[(&str, bool)]) -> Result<(), Failure> {
    match arguments.iter().find(|(_, is_given)| *is_given) {
        Some((what, _)) => Err(format!(
            "{name} is a snapshot, which this command reads and does not run, so leave out {what}"
        )
        .into()),
        None => Ok(()),
    }
}

fn open(name: &str) -> Result<Graph, Error> {
    Ok(Graph::open(Path::new(name))?)
}

pub(super) fn slices(
    name: &str,
    max_held: Option<Bytes>,
    json: &Option<PathBuf>,
    html: &Option<PathBuf>,
) -> Result<(), Failure> {
    let outputs = Outputs::new(&[(Kind::HeldStrings, json), (Kind::SlicesPage, html)], &[])?;
    let found = held_by_slices(&open(name)?, name);
    outputs.write_json(Kind::HeldStrings, &found)?;
    outputs.write_page(Kind::SlicesPage, || gclab_reports::snapshot::held_page(&found))?;
    outputs.print(&gclab_reports::snapshot::held(&found))?;
    let problem = match max_held {
        Some(most) if found.held_bytes > most => format!(
            "--max-held is passed: slices alone hold {} bytes, and may hold {}",
            count(found.held_bytes.0),
            count(most.0)
        ),
        // A gate must not pass what it could not measure.
        Some(_) if found.external_parents > 0 => format!(
            "--max-held may be passed: slices alone hold {}, whose size the file does not give",
            plural(found.external_parents as usize, "external string")
        ),
        _ => return Ok(()),
    };
    Err(Status::Fault.because(problem))
}

pub(super) fn profile(
    name: &str,
    top: usize,
    json: &Option<PathBuf>,
    html: &Option<PathBuf>,
) -> Result<(), Failure> {
    let outputs = Outputs::new(&[(Kind::SnapshotProfile, json), (Kind::ProfilePage, html)], &[])?;
    let found = gclab_snapshot::profile(&open(name)?, name);
    outputs.write_json(Kind::SnapshotProfile, &found)?;
    outputs.write_page(Kind::ProfilePage, || gclab_reports::snapshot::profile_page(&found))?;
    outputs.print(&gclab_reports::snapshot::profile(&found, top))
}

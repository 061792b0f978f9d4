//! `gclab map`.

use std::path::{Path, PathBuf};

use clap::Args;
use gclab_gc::{Bytes, HeapSize, SlicePolicy};
use gclab_lab::Error;
use gclab_lab::analysis::{MOST_PANES, map};
use gclab_lab::run::{Registry, Settings, check_options_act, heap_size};
use gclab_record::Outcome;
use gclab_record::map::HeapMap;
use gclab_reports::format::one_line;
use gclab_reports::map::{Page, title};

use crate::arguments::{JobArguments, LimitArguments};
use crate::console;
use crate::failure::Failure;
use crate::outputs::{Kind, Outputs};

#[derive(Args)]
pub(crate) struct Map {
    #[command(flatten)]
    job: JobArguments,
    /// The collectors to draw side by side, or `all`
    #[arg(long, value_name = "SPEC,...", value_delimiter = ',', default_value = Registry::DEFAULT)]
    gc: Vec<String>,
    /// The slice policies to draw side by side
    #[arg(long, value_name = "POLICY,...", value_delimiter = ',', default_value = "share")]
    slices: Vec<SlicePolicy>,
    /// The budget of each heap, or `auto` to let it resize itself [default: one in which every
    /// collector has work to do]
    #[arg(long, value_name = "SIZE", value_parser = budget)]
    heap: Option<Budget>,
    #[command(flatten)]
    limits: LimitArguments,
    /// The page to write
    #[arg(long, value_name = "FILE", default_value = "gclab-map.html")]
    out: PathBuf,
}

#[derive(Clone, Copy)]
enum Budget {
    Fixed(Bytes),
    Auto,
}

fn budget(text: &str) -> Result<Budget, Error> {
    if text.trim().eq_ignore_ascii_case("auto") {
        Ok(Budget::Auto)
    } else {
        heap_size(text).map(Budget::Fixed)
    }
}

impl Map {
    pub(crate) fn run(self, registry: &Registry) -> Result<(), Failure> {
        self.job.survive_overflow(registry)?;
        let job = self.job.open(registry)?;
        let panes = self.panes(registry)?;
        let flags = [(Kind::Map, &Some(self.out.clone()))];
        let outputs = Outputs::new(&flags, std::slice::from_ref(&job))?;
        let found = map(&job, &panes, self.heap.map(|_| panes[0].heap), &console::progress());
        let found = match found {
            Ok(found) => found,
            Err((outcome, message)) => return self.unless_ok(outcome, message),
        };
        let page = Page::of(&found);
        outputs.write(Kind::Map, |file| file.write_all(page.html.as_bytes()))?;
        let mut summary = page.summary;
        if self.out != Path::new("-") {
            summary += &format!("Open {} in a browser.\n", one_line(&self.out.to_string_lossy()));
        }
        outputs.print(&summary)?;
        self.judge(&found)
    }

    fn panes(&self, registry: &Registry) -> Result<Vec<Settings>, Failure> {
        if matches!(self.heap, Some(Budget::Fixed(_))) && self.limits.has_max_heap() {
            return Err("--max-heap does nothing beside a fixed --heap; give one"
                .to_owned()
                .into());
        }
        let specs = registry.parse_all(&self.gc)?;
        let is_fixed = !matches!(self.heap, Some(Budget::Auto));
        check_options_act(&specs.iter().collect::<Vec<_>>(), &[is_fixed])?;
        let mut policies = Vec::new();
        for &policy in &self.slices {
            if !policies.contains(&policy) {
                policies.push(policy);
            }
        }
        let count = specs.len() * policies.len();
        if count > MOST_PANES {
            return Err(format!(
                "a page holds at most {MOST_PANES} heaps, not {count}; name fewer collectors or policies"
            )
            .into());
        }
        let shared = self.limits.settings(registry, Registry::DEFAULT)?;
        let heap = match self.heap {
            Some(Budget::Fixed(size)) => HeapSize::Fixed(size),
            _ => shared.heap,
        };
        let mut panes = Vec::new();
        for spec in specs {
            for &slices in &policies {
                panes.push(Settings { spec: spec.clone(), slices, heap, ..shared.clone() });
            }
        }
        Ok(panes)
    }

    /// Running out of memory is a result, so long as some other heap is enough.
    fn judge(&self, map: &HeapMap) -> Result<(), Failure> {
        let has_finished = map.panes.iter().any(|pane| pane.outcome == Outcome::Ok);
        let mistake = map.panes.iter().find(|pane| pane.outcome.is_a_mistake());
        let Some(pane) = mistake.or(map.panes.first().filter(|_| !has_finished)) else {
            return Ok(());
        };
        let message = pane.message.as_ref().map(|text| format!("{}: {text}", title(map, pane)));
        self.unless_ok(pane.outcome, message)
    }

    fn unless_ok(&self, outcome: Outcome, message: Option<String>) -> Result<(), Failure> {
        let flag =
            if matches!(self.heap, Some(Budget::Fixed(_))) { "--heap" } else { "--max-heap" };
        Failure::unless_ok(outcome, message).map_err(|failure| failure.advise_on(outcome, flag))
    }
}

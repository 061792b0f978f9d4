//! `gclab slices`.

use std::path::PathBuf;

use clap::Args;
use gclab_gc::{Bytes, HeapSize, SlicePolicy};
use gclab_lab::analysis::try_policies;
use gclab_lab::run::{Registry, heap_size, this_build, this_host};
use gclab_lab::sweep::Plan;
use gclab_record::FORMAT;
use gclab_record::experiment::{Experiment, Scalar};
use gclab_record::slices::{ProgramResult, SliceStudy, Trial};
use gclab_reports::format::{list, times};
use gclab_reports::slices::{RULE, describe, page, policy_result, program_result};

use super::snapshot;
use crate::console;
use crate::experiment::{WorkloadArguments, policy_names};
use crate::failure::{Failure, Status};
use crate::outputs::{Kind, Outputs};

const WORKLOADS: [&str; 8] = [
    "keep-prefix",
    "keep-field",
    "keep-rows",
    "header-table",
    "consume-rest",
    "windows",
    "many-views",
    "array-views",
];

const POLICIES: &str = "share,copy,copy-below:64,trim";
const RUNS: u32 = 3;

#[derive(Args)]
pub(crate) struct Slices {
    #[command(flatten)]
    workloads: WorkloadArguments,
    /// The policies to try
    #[arg(
        long,
        alias = "policies",
        value_name = "POLICY,...",
        value_delimiter = ',',
        default_value = POLICIES
    )]
    slices: Vec<SlicePolicy>,
    /// The collector of the timed runs
    #[arg(long, value_name = "SPEC", default_value = Registry::DEFAULT)]
    gc: String,
    /// The budget of the timed runs [default: the heap resizes itself]
    #[arg(long, value_name = "SIZE", value_parser = heap_size)]
    heap: Option<Bytes>,
    /// Timed runs for each policy
    #[arg(long, value_name = "N", default_value_t = RUNS)]
    runs: u32,
    /// Exit with status 1 if any policy holds more than RATIO times what is visible
    #[arg(long, value_name = "RATIO", value_parser = ratio)]
    max_retention: Option<f64>,
    /// Exit with status 1 if slices alone keep more than this alive in a .heapsnapshot
    #[arg(long, value_name = "SIZE")]
    max_held: Option<Bytes>,
    /// Write all the results
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the results as a page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

fn ratio(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|ratio| (1.0..f64::INFINITY).contains(ratio))
        .ok_or("a ratio is a number, 1 or more")
}

impl Slices {
    pub(crate) fn run(self, registry: &Registry) -> Result<(), Failure> {
        if let Some(name) = self.workloads.snapshot() {
            return self.read_snapshot(name);
        }
        if self.max_held.is_some() {
            return Err("--max-held is for a .heapsnapshot; a program's gate is --max-retention"
                .to_owned()
                .into());
        }
        console::warn_if_debug();
        let experiment = Experiment {
            gc: vec![self.gc.clone()],
            slices: policy_names(&self.slices),
            runs: self.runs,
            heap: vec![Scalar::Text(self.heap.map_or("auto".to_owned(), Bytes::exact))],
            ..Experiment::of(&WORKLOADS)
        };
        let mut plan = Plan::new(self.workloads.apply(experiment, registry)?, registry)?;
        registry.parse(&self.gc)?;
        for variant in &mut plan.variants {
            variant.heap = self.heap.map_or(variant.heap, HeapSize::Fixed);
        }
        let outputs = Outputs::new(
            &[(Kind::Slices, &self.json), (Kind::SlicesPage, &self.html)],
            &plan.jobs,
        )?;

        console::warn_if_slowed(&plan.jobs);
        let trials = try_policies(&plan, &console::progress())?;
        let mut results = Vec::new();
        for (job, trials) in plan.jobs.iter().zip(trials) {
            let unit = &job.program.unit;
            let scale = unit.scale().map(|index| unit.params()[index].name.clone());
            let policies = trials
                .into_iter()
                .map(|each| policy_result(each.policy, each.trial, each.other_size));
            results.push(program_result(job.record(), scale, policies.collect()));
        }

        let settings = plan.variants[0].record();
        let study = SliceStudy {
            format: FORMAT,
            gc: settings.gc,
            heap_bytes: settings.heap_bytes,
            rule: RULE,
            programs: results.clone(),
            build: this_build().clone(),
            host: this_host().clone(),
        };
        outputs.write_json(Kind::Slices, &study)?;
        outputs.write_page(Kind::SlicesPage, || page(&study))?;
        let tables: String = results.iter().map(describe).collect();
        let verdicts: String =
            results.iter().map(|result| format!("{}\n", result.verdict)).collect();
        outputs.print(&format!("{tables}{RULE}\n\n{verdicts}"))?;
        self.gate(&results)
    }

    fn read_snapshot(&self, name: &str) -> Result<(), Failure> {
        let policies = self.slices.iter().copied().map(Some);
        let flags = [
            ("--slices", !policies.eq(POLICIES.split(',').map(|policy| policy.parse().ok()))),
            ("--gc", self.gc != Registry::DEFAULT),
            ("--heap", self.heap.is_some()),
            ("--runs", self.runs != RUNS),
            ("--max-retention; its gate is --max-held", self.max_retention.is_some()),
        ];
        snapshot::refuse(name, &[&self.workloads.extras()[..], &flags].concat())?;
        snapshot::slices(
            name,
            self.max_held.map(|most| gclab_record::Bytes(most.0)),
            &self.json,
            &self.html,
        )
    }

    fn gate(&self, results: &[ProgramResult]) -> Result<(), Failure> {
        let mut offenders = Vec::new();
        for (program, result) in results
            .iter()
            .flat_map(|program| program.policies.iter().map(move |result| (program, result)))
        {
            let name = format!("{} under {}", program.job.label, result.policy);
            let Trial { outcome, message, survey, .. } = &result.trial;
            // A gate must not pass what it could not measure, and no command succeeds on nothing.
            let none_finished = program.policies.iter().all(|result| result.cost.is_none());
            let is_unmeasured = survey.is_none() && self.max_retention.is_some() || none_finished;
            if is_unmeasured || outcome.is_a_mistake() {
                Failure::unless_ok(
                    *outcome,
                    Some(format!("{name}: {}", message.as_deref().unwrap_or_default())),
                )?;
            }
            let passed = result
                .notable_ratio()
                .filter(|&ratio| self.max_retention.is_some_and(|most| ratio > most));
            offenders.extend(passed.map(|ratio| format!("{name} ({})", times(ratio))));
        }
        if offenders.is_empty() {
            Ok(())
        } else {
            Err(Status::Fault.because(format!("--max-retention is passed by {}", list(offenders))))
        }
    }
}

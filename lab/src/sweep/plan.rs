//! An experiment with its names resolved and its values checked.

use std::collections::HashMap;
use std::time::Duration;

use gclab_gc::{Bytes, HeapSize, SlicePolicy, suggest};
use gclab_record::PolicyName;
use gclab_record::experiment::{Experiment, HeapBase, Scalar, WorkloadEntry};

use crate::error::Error;
use crate::run::launch::check_ram;
use crate::run::{Input, Job, Registry, Settings, Spec, check_options_act, heap_size, time_limit};

/// The most runs in one sweep.
const MAX_RUNS: usize = 1_000_000;
const MAX_VARIANTS: usize = 100;
/// The longest list of workloads, heaps, collectors or policies. Each is searched for repeats.
const MAX_LIST: usize = 10_000;

/// How one of a sweep's heaps is chosen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum HeapChoice {
    Factor(f64),
    Size(HeapSize),
}

impl HeapChoice {
    pub(super) fn factor(self) -> Option<f64> {
        if let HeapChoice::Factor(factor) = self { Some(factor) } else { None }
    }

    /// The order in which a report shows heaps: factors, sizes, and then heaps that resize themselves.
    pub(super) fn order(self) -> (u8, u64) {
        match self {
            // The bits of positive numbers are in the numbers' order.
            HeapChoice::Factor(factor) => (0, factor.to_bits()),
            HeapChoice::Size(HeapSize::Fixed(size)) => (1, size.0),
            HeapChoice::Size(HeapSize::UpTo(most)) => (2, most.0),
        }
    }

    /// `None` if it is a multiple of a base that is unknown.
    pub(super) fn size(self, base: Option<Bytes>) -> Option<HeapSize> {
        match self {
            HeapChoice::Factor(factor) => {
                Some(HeapSize::Fixed(Bytes((base?.0 as f64 * factor) as u64)))
            }
            HeapChoice::Size(size) => Some(size),
        }
    }
}

/// What a sweep will run.
pub struct Plan {
    pub(crate) experiment: Experiment,
    /// The workloads.
    pub jobs: Vec<Job>,
    /// Each collector under each slice policy, with the default heap.
    pub variants: Vec<Settings>,
    pub(super) policies: Vec<SlicePolicy>,
    pub(super) baseline: String,
    pub(super) heaps: Vec<HeapChoice>,
    /// The limit on one run.
    pub timeout: Duration,
}

impl Plan {
    /// Opens an experiment's programs, and checks its names and values.
    pub fn new(mut experiment: Experiment, registry: &Registry) -> Result<Plan, Error> {
        let Experiment { workloads, heap, heap_factors, gc, slices, .. } = &experiment;
        let lengths = [workloads.len(), heap.len(), heap_factors.len(), gc.len(), slices.len()];
        if lengths.iter().any(|&length| length > MAX_LIST) {
            return Err(Error::Invalid(format!(
                "no list in an experiment may have over {MAX_LIST} entries"
            )));
        }
        let mut policies = Vec::new();
        for PolicyName(name) in &mut experiment.slices {
            let policy: SlicePolicy = name.parse().map_err(Error::invalid)?;
            *name = policy.to_string();
            policies.push(policy);
        }
        let policies = distinct(policies, |policy| *policy);
        let mut variants = Vec::new();
        for spec in specs(&experiment, registry)? {
            variants.extend(
                policies.iter().map(|&slices| Settings { slices, ..Settings::new(spec.clone()) }),
            );
        }
        if variants.is_empty() {
            return Err(Error::Invalid("name at least one slice policy".to_owned()));
        }
        let baseline = baseline(&experiment, registry, &mut variants)?;
        let plan = Plan {
            heaps: heaps(&experiment)?,
            timeout: time_limit(experiment.timeout)?,
            jobs: jobs(&experiment, registry)?,
            experiment,
            variants,
            policies,
            baseline,
        };
        let cells = plan.jobs.len() * plan.variants.len() * plan.heaps.len();
        if plan.experiment.runs == 0
            || cells.saturating_mul(plan.experiment.runs as usize) > MAX_RUNS
        {
            return Err(Error::Invalid(format!(
                "a sweep has at least 1 run a cell, and at most {MAX_RUNS} runs in all"
            )));
        }
        let has_budget = |heap: &HeapChoice| !matches!(heap, HeapChoice::Size(HeapSize::UpTo(_)));
        let specs: Vec<_> = plan.variants.iter().map(|settings| &settings.spec).collect();
        check_options_act(
            &specs,
            &distinct(plan.heaps.iter().map(has_budget).collect(), |has| *has),
        )?;
        for size in plan.heaps.iter().filter_map(|heap| heap.size(None)) {
            check_ram(size)?;
        }
        Ok(plan)
    }
}

/// Keeps the first of each group of items that have the same key.
pub(super) fn distinct<T, K: PartialEq>(items: Vec<T>, key: impl Fn(&T) -> K) -> Vec<T> {
    let mut seen = Vec::new();
    let is_new = |item: &T| {
        let key = key(item);
        let is_new = !seen.contains(&key);
        seen.push(key);
        is_new
    };
    items.into_iter().filter(is_new).collect()
}

fn specs(experiment: &Experiment, registry: &Registry) -> Result<Vec<Spec>, Error> {
    let mut specs = registry.parse_all(&experiment.gc)?;
    for (option, values) in &experiment.sweep {
        let has_option = |spec: &Spec| {
            spec.collector.all_options().iter().any(|known| known.name.eq_ignore_ascii_case(option))
        };
        if !specs.iter().any(has_option) {
            let known =
                specs.iter().flat_map(|spec| spec.collector.all_options()).map(|known| known.name);
            return Err(Error::Invalid(suggest::unknown(
                "option",
                option,
                distinct(known.collect(), |name| name.to_string()),
            )));
        }
        if values.is_empty() {
            return Err(Error::Invalid(format!("the axis `{option}` has no values")));
        }
        for spec in std::mem::take(&mut specs) {
            if has_option(&spec) {
                for value in values {
                    specs.push(registry.parse(&format!("{spec}:{option}={value}"))?);
                }
            } else {
                specs.push(spec);
            }
            if specs.len() > MAX_VARIANTS {
                return Err(Error::Invalid(format!(
                    "a sweep compares at most {MAX_VARIANTS} collector specs"
                )));
            }
        }
    }
    Ok(distinct(specs, Spec::to_string))
}

/// The baseline's name. If it is not among the variants, it joins them.
fn baseline(
    experiment: &Experiment,
    registry: &Registry,
    variants: &mut Vec<Settings>,
) -> Result<String, Error> {
    let Some(text) = &experiment.baseline else { return Ok(variants[0].record().variant()) };
    let spec = registry.parse(text)?;
    if let Some(known) = variants.iter().find(|known| known.spec.to_string() == spec.to_string()) {
        return Ok(known.record().variant());
    }
    variants.insert(0, Settings { spec, ..variants[0].clone() });
    Ok(variants[0].record().variant())
}

fn heaps(experiment: &Experiment) -> Result<Vec<HeapChoice>, Error> {
    if experiment.heap_base != HeapBase::Live && experiment.factors().is_empty() {
        return Err(Error::invalid(
            "a heap base is what heap factors multiply, and there are none; give heap factors too",
        ));
    }
    let factor = |&factor| {
        let allowed = (0.001..=10_000.0).contains(&factor);
        allowed.then_some(HeapChoice::Factor(factor)).ok_or_else(|| {
            Error::Invalid(format!("a heap factor is from 0.001 to 10000, not {factor}"))
        })
    };
    let size = |size: &Scalar| {
        Ok(HeapChoice::Size(match size.to_string().trim() {
            text if text.eq_ignore_ascii_case("auto") => HeapSize::UpTo(Settings::DEFAULT_MAX_HEAP),
            text => HeapSize::Fixed(heap_size(text)?),
        }))
    };
    let heaps = experiment.factors().iter().map(factor).chain(experiment.heap.iter().map(size));
    Ok(distinct(heaps.collect::<Result<Vec<HeapChoice>, Error>>()?, |heap| *heap))
}

fn jobs(experiment: &Experiment, registry: &Registry) -> Result<Vec<Job>, Error> {
    let mut inputs = HashMap::new();
    let mut jobs = Vec::new();
    for WorkloadEntry { program, input, params } in &experiment.workloads {
        let assignments: Vec<_> =
            params.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let job = Job::new(registry.open(program)?, &assignments)?;
        if let Some(name) = input.as_deref().filter(|name| !inputs.contains_key(name)) {
            inputs.insert(name, Input::read(name)?);
        }
        let input = input.as_deref().map(|name| inputs[name].clone());
        jobs.push(Job { seed: experiment.seed, input, ..job });
    }
    let jobs =
        distinct(jobs, |job| (job.label(), job.input.as_ref().map(|input| input.name.clone())));
    let (index, count) = experiment.shard.as_deref().map_or(Ok((1, 1)), shard)?;
    if count > jobs.len() {
        return Err(Error::Invalid(format!(
            "there are {} workload(s), which is too few for {count} shard(s)",
            jobs.len()
        )));
    }
    Ok(jobs.into_iter().skip(index - 1).step_by(count).collect())
}

fn shard(text: &str) -> Result<(usize, usize), Error> {
    let parts = text
        .split_once('/')
        .and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
    parts.filter(|&(index, count)| (1..=count).contains(&index)).ok_or_else(|| {
        Error::Invalid(format!("write a shard as I/N with I from 1 to N, not `{text}`"))
    })
}

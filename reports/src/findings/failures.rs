//! The runs that did not finish.

use std::collections::BTreeSet;

use gclab_record::Outcome;

use super::wording::FEW;
use crate::analysis::Analysis;
use crate::format::list;
use crate::results::Workload;

impl Analysis<'_> {
    /// A sentence on each way in which each workload failed.
    pub(super) fn failures(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for workload in &self.results.workloads {
            let label = &workload.label;
            if let Some((outcome, message)) = &workload.survey_failure {
                let detail = message.lines().next().unwrap_or_default();
                let result = if workload.is_measured() {
                    "has no peak live size"
                } else {
                    "failed, and is in no figure"
                };
                sentences.push(format!("{label} {result} ({}): {detail}", outcome.name()));
            }
            sentences.extend(
                workload.failed_searches.iter().map(|search| format!("On {label}, {search}")),
            );
            let outcomes: BTreeSet<_> = workload.cells.iter().map(|cell| cell.outcome).collect();
            let failed = outcomes.into_iter().filter(|&outcome| outcome != Outcome::Ok);
            sentences.extend(failed.map(|outcome| {
                let name =
                    if outcome == Outcome::WrongOutput { "WRONG OUTPUT" } else { outcome.name() };
                format!("{label}, {name}: {}.", self.who(workload, outcome))
            }));
        }
        sentences
    }

    /// Which collectors had an outcome in which heaps, such as `a and b at 2× and 3×; a at 4×`.
    fn who(&self, workload: &Workload, outcome: Outcome) -> String {
        let mut groups: Vec<(String, Vec<String>)> = Vec::new();
        for &level in &self.results.levels {
            let cells: Vec<_> =
                self.results.cells(workload).filter(|cell| cell.level == level).collect();
            let struck = cells.iter().filter(|cell| cell.outcome == outcome);
            let variants: Vec<_> = struck.map(|cell| cell.variant.as_str()).collect();
            let who = match variants.len() {
                0 => continue,
                count if count > FEW && count == cells.len() => format!("all {count}"),
                _ => list(variants),
            };
            match groups.last_mut() {
                Some((same, levels)) if *same == who => levels.push(level.name()),
                _ => groups.push((who, vec![level.name()])),
            }
        }
        let clause = |(who, levels)| format!("{who} at {}", list(levels));
        groups.into_iter().map(clause).collect::<Vec<_>>().join("; ")
    }
}

//! Finding each cell's counterpart in the other results.

use std::collections::BTreeSet;

use gclab_record::SettingsRecord;

use crate::cell::Cell;
use crate::results::{Results, Workload};

/// One cell in both results.
pub(super) struct Match<'a> {
    /// The workload, and then the collector and the heap.
    pub(super) labels: [String; 2],
    pub(super) workloads: [&'a Workload; 2],
    pub(super) old: &'a Cell,
    pub(super) new: &'a Cell,
}

impl Match<'_> {
    pub(super) fn name(&self) -> String {
        self.labels.join(", ")
    }
}

/// A cell that the other results lack.
pub(super) struct Lone<'a> {
    pub(super) name: String,
    pub(super) cell: &'a Cell,
}

pub(super) struct Matching<'a> {
    pub(super) matches: Vec<Match<'a>>,
    pub(super) only_old: Vec<Lone<'a>>,
    pub(super) only_new: Vec<Lone<'a>>,
    /// The slice policies of each side, if they have none in common and are therefore compared with each other.
    pub(super) policies: Option<[BTreeSet<&'a str>; 2]>,
}

fn policies(results: &Results) -> BTreeSet<&str> {
    results.all_cells().map(|cell| cell.settings.slices.0.as_str()).collect()
}

/// What a cell's variant would be called under the default policy.
fn without_policy(cell: &Cell) -> String {
    let slices = gclab_record::PolicyName("share".to_owned());
    SettingsRecord { slices, ..cell.settings.clone() }.variant()
}

fn setting(variant: &str, cell: &Cell) -> String {
    format!("{variant}, {}", cell.level.heap())
}

/// The workload of the same label, or else a namesake with the same contents.
fn counterpart<'a>(workload: &Workload, results: &'a Results) -> Option<&'a Workload> {
    let namesakes =
        || results.workloads.iter().filter(|other| other.job.label == workload.job.label);
    namesakes()
        .find(|other| other.label == workload.label)
        .or_else(|| namesakes().find(|other| other.job.same_contents(&workload.job)))
}

fn lone<'a>(results: &'a Results, matched: impl Iterator<Item = &'a Cell>) -> Vec<Lone<'a>> {
    let matched: BTreeSet<_> = matched.map(std::ptr::from_ref).collect();
    let mut lone = Vec::new();
    for workload in &results.workloads {
        for cell in
            results.cells(workload).filter(|&cell| !matched.contains(&std::ptr::from_ref(cell)))
        {
            lone.push(Lone {
                name: format!("{}, {}", workload.label, setting(&cell.variant, cell)),
                cell,
            });
        }
    }
    lone
}

impl<'a> Matching<'a> {
    /// Cells match if they have the same workload, heap and variant. If the results have no slice policy in
    /// common, the policy is what is being compared, so it is left out of the variant.
    pub(super) fn of(old: &'a Results, new: &'a Results) -> Matching<'a> {
        let policies = Some([old, new].map(policies))
            .filter(|[old, new]| old.is_disjoint(new) && !old.is_empty() && !new.is_empty());
        let variant = |old: &Cell, new: &Cell| match &policies {
            None => (old.variant == new.variant).then(|| old.variant.clone()),
            Some(_) if without_policy(old) != without_policy(new) => None,
            Some([before, after]) if before.len() == 1 && after.len() == 1 => {
                Some(without_policy(old))
            }
            Some(_) => Some(format!(
                "{} + {} → {}",
                without_policy(old),
                old.settings.slices,
                new.settings.slices
            )),
        };
        let mut matches = Vec::new();
        for workload in &old.workloads {
            let Some(other) = counterpart(workload, new) else { continue };
            for before in old.cells(workload) {
                for after in new.cells(other).filter(|after| after.level == before.level) {
                    matches.extend(variant(before, after).map(|variant| Match {
                        labels: [workload.label.clone(), setting(&variant, before)],
                        workloads: [workload, other],
                        old: before,
                        new: after,
                    }));
                }
            }
        }
        Matching {
            only_old: lone(old, matches.iter().map(|found| found.old)),
            only_new: lone(new, matches.iter().map(|found| found.new)),
            matches,
            policies,
        }
    }
}

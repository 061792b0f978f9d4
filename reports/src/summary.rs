//! Each collector's figures across workloads, with their intervals.

use crate::analysis::{Analysis, Metric};
use crate::cell::Level;
use crate::results::Workload;
use crate::stats::Estimate;

/// One figure of one collector in one heap, over the workloads for which all that are ranked have it.
pub(crate) struct Summary<'a> {
    pub(crate) level: Level,
    pub(crate) variant: &'a str,
    pub(crate) metric: Metric,
    pub(crate) workloads: usize,
    /// Geometric, unless the figure can be 0.
    pub(crate) mean: Estimate,
    /// Against the baseline, if that has the figure. The baseline's own is 1, with no interval.
    pub(crate) ratio: Option<Estimate>,
    /// Whether it is shown to differ from the baseline's.
    pub(crate) is_shown: bool,
}

impl<'a> Analysis<'a> {
    /// A collector's mean over some workloads, if it has the figure for all of them.
    pub(crate) fn mean(
        &self,
        metric: Metric,
        workloads: &[&Workload],
        level: Level,
        variant: &str,
    ) -> Option<Estimate> {
        workloads.first()?;
        let values = |workload: &&Workload| workload.finished(variant, level)?.values(metric);
        let samples: Vec<_> = workloads.iter().map(values).collect::<Option<_>>()?;
        Some(match &samples[..] {
            [only] => Estimate::of(only),
            _ if metric.can_be_zero() => Estimate::of_means(&samples),
            _ => Estimate::of_geometric_mean(&samples),
        })
    }

    /// Every summary that there is, by heap, collector and figure.
    pub(crate) fn summaries(&self) -> Vec<Summary<'a>> {
        let baseline = self.results.baseline();
        let mut summaries = Vec::new();
        for &level in &self.results.levels {
            let fields = Metric::ALL.map(|metric| (metric, self.field(metric, level).workloads));
            for variant in self.variants_at(level) {
                for &(metric, ref workloads) in &fields {
                    let Some(mean) = self.mean(metric, workloads, level, variant) else { continue };
                    let contrast = self.contrast(metric, workloads, level, variant, baseline);
                    summaries.push(Summary {
                        level,
                        variant,
                        metric,
                        workloads: workloads.len(),
                        mean,
                        ratio: match &contrast {
                            Some(_) if variant == baseline => Some(Estimate::of(&[1.0])),
                            contrast => contrast.as_ref().and_then(|found| found.estimate()),
                        },
                        is_shown: contrast.is_some_and(|contrast| self.is_shown(&contrast)),
                    });
                }
            }
        }
        summaries
    }
}

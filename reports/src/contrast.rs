//! One collector against another by one figure, and whether the runs show a difference.
//!
//! The runs of a round have the same heap, and yet they are not paired. Work can be a sawtooth in the
//! heap's size, on which two equal collectors lie a little apart. Then a few rounds all find the same
//! small gap and miss the cliff that makes up for it, and a paired test calls that gap certain.

use gclab_record::Bytes;

use crate::cell::{Cell, Level};
use crate::format::{interval, times};
use crate::metric::Metric;
use crate::stats::{self, Estimate, Pair};

/// Counts that differ by less than this share are called the same. Two collectors that follow one
/// algorithm differ by about so much, through the ends of their pages.
const SAME_COUNT: f64 = 0.05;
/// Bisection finds a minimum heap to 1%, so two that are this close may be equal.
const SAME_HEAP: f64 = 0.02;
/// Whether a program ends just before a collection or just after is luck, and collections differ in size.
/// So a gap in tracing must be wider than this many of them.
const LUCKY_COLLECTIONS: f64 = 1.5;
/// Below this mark/cons, tracing costs next to nothing.
const LEAST_MARK_CONS: f64 = 0.01;

/// The left collector against the right, over one or more workloads.
#[derive(Clone, Debug)]
pub(crate) struct Contrast {
    pub(crate) metric: Metric,
    /// The heap of the left's cells, if it is between cells.
    pub(crate) level: Option<Level>,
    /// The values of each side, for each workload.
    samples: Vec<(Vec<f64>, Vec<f64>)>,
    /// The share by which the sides may differ for no reason of their own.
    noise_floor: f64,
    /// By how much the mark/cons may differ through luck that no run shows, summed over the workloads.
    luck: f64,
}

impl Contrast {
    /// `None` unless there are cells, and all have the figure. The noise floor is that of the clock.
    pub(crate) fn new(
        metric: Metric,
        cells: &[(&Cell, &Cell)],
        noise_floor: f64,
    ) -> Option<Contrast> {
        let level = Some(cells.first()?.0.level);
        let sample =
            |&(left, right): &(&Cell, &Cell)| left.values(metric).zip(right.values(metric));
        let one_collection = |&(left, right): &(&Cell, &Cell)| {
            let works = left.runs.iter().chain(&right.runs).filter_map(|run| run.work);
            works
                .map(|work| LUCKY_COLLECTIONS * work.mark_cons_of_one_collection())
                .fold(LEAST_MARK_CONS, f64::max)
        };
        Some(Contrast {
            metric,
            level,
            samples: cells.iter().map(sample).collect::<Option<_>>()?,
            noise_floor: if metric.is_counted() { SAME_COUNT } else { noise_floor },
            luck: match metric {
                Metric::MarkCons => cells.iter().map(one_collection).sum(),
                _ => 0.0,
            },
        })
    }

    /// Any two times for each workload.
    pub(crate) fn of_times(samples: Vec<(Vec<f64>, Vec<f64>)>, noise_floor: f64) -> Contrast {
        Contrast { metric: Metric::Time, level: None, samples, noise_floor, luck: 0.0 }
    }

    /// Two minimum heaps for each of at least one workload. They are exact, so a wide gap is a difference.
    pub(crate) fn of_minimum_heaps(sizes: &[(Bytes, Bytes)]) -> Option<Contrast> {
        sizes.first()?;
        let sample = |size: Bytes| vec![size.0.max(1) as f64];
        let samples = sizes.iter().map(|&(left, right)| (sample(left), sample(right))).collect();
        Some(Contrast { metric: Metric::Memory, ..Contrast::of_times(samples, SAME_HEAP) })
    }

    /// Widens the gap in mark/cons that is put down to luck.
    pub(crate) fn with_more_luck(self, mark_cons: f64) -> Contrast {
        Contrast { luck: self.luck + mark_cons, ..self }
    }

    /// The same, without one of several workloads.
    pub(crate) fn without(&self, workload: usize) -> Contrast {
        let mut rest = self.clone();
        rest.samples.remove(workload);
        rest
    }

    /// The left's mean across the workloads.
    pub(crate) fn left_mean(&self) -> f64 {
        let means: Vec<_> = self.samples.iter().map(|(left, _)| stats::mean(left)).collect();
        if self.metric.can_be_zero() { stats::mean(&means) } else { stats::geometric_mean(means) }
    }

    fn pairs(&self) -> Vec<Pair<'_>> {
        self.samples.iter().map(|(left, right)| (&left[..], &right[..])).collect()
    }

    /// A figure of each side's values, summed over the workloads.
    fn sums(&self, figure: fn(&[f64]) -> f64) -> (f64, f64) {
        let add = |sums: (f64, f64), (left, right)| (sums.0 + figure(left), sums.1 + figure(right));
        self.pairs().into_iter().fold((0.0, 0.0), add)
    }

    /// The left's figure over the right's. It is infinite if only the right's is 0.
    pub(crate) fn ratio(&self) -> f64 {
        if !self.metric.can_be_zero() {
            return stats::ratio(&self.pairs());
        }
        let (left, right) = self.sums(stats::mean);
        if left == right { 1.0 } else { left / right }
    }

    /// The ratio's 95% interval, if both sides have several values and neither is 0.
    pub(crate) fn interval(&self) -> Option<(f64, f64)> {
        match self.metric.can_be_zero() {
            true => stats::ratio_of_sums_interval(&self.pairs()),
            false => stats::ratio_interval(&self.pairs()),
        }
    }

    /// The ratio and its interval, unless the ratio is infinite.
    pub(crate) fn estimate(&self) -> Option<Estimate> {
        let value = self.ratio();
        value.is_finite().then(|| Estimate { value, interval: self.interval() })
    }

    /// The ratio and its interval, such as `1.25× (1.21 to 1.30)`.
    pub(crate) fn with_interval(&self) -> String {
        times(self.ratio()) + &interval(self.interval())
    }

    /// Whether the whole interval lies above what noise alone could give.
    pub(crate) fn is_clear_of_noise(&self) -> bool {
        self.interval().is_some_and(|(low, _)| low > 1.0 + self.noise_floor)
    }

    /// The p-value of Welch's test, or `None` if a side has one value.
    ///
    /// The test is on logarithms where there are any, so that each workload counts alike. An outlier
    /// can put the means in one order and the logarithms in the other, which shows nothing.
    pub(crate) fn p_value(&self) -> Option<f64> {
        if self.metric.can_be_zero() {
            return stats::welch(&self.pairs());
        }
        let logs = |sample: &Vec<f64>| sample.iter().copied().map(f64::ln).collect();
        let samples = self.samples.iter().map(|(left, right)| (logs(left), logs(right)));
        let logs = Contrast { samples: samples.collect(), ..*self };
        let (left, right) = logs.sums(stats::mean);
        let agree = (left < right) == (self.ratio() < 1.0);
        stats::welch(&logs.pairs()).map(|p_value| if agree { p_value } else { 1.0 })
    }

    /// Whether the gap is wider than noise or luck could make it.
    pub(crate) fn is_wide(&self) -> bool {
        let ratio = self.ratio();
        let (left, right) = self.sums(stats::mean);
        ratio.max(1.0 / ratio) - 1.0 > self.noise_floor
            && (self.metric != Metric::MarkCons || (left - right).abs() > self.luck)
    }

    /// Whether no number of runs could show this gap: it is not wide, and that is not merely because
    /// it is under some small share.
    pub(crate) fn is_out_of_reach(&self, small: f64) -> bool {
        !self.is_wide() && (self.metric.is_counted() || self.noise_floor >= small)
    }

    /// Whether one side's highest values are below the other's lowest.
    ///
    /// Counts move in steps, so a handful of runs can agree by luck, and then a t-test takes any gap
    /// for certain. That is why a count must also be wide, and hold across the spread.
    fn holds_across_the_spread(&self) -> bool {
        let least = self.sums(|values| values.iter().copied().fold(f64::MAX, f64::min));
        let most = self.sums(|values| values.iter().copied().fold(0.0, f64::max));
        most.0 < least.1 || most.1 < least.0
    }

    /// Whether the runs show a difference. The threshold is that of the test's family.
    pub(crate) fn is_shown(&self, threshold: Option<f64>) -> bool {
        self.p_value().zip(threshold).is_some_and(|(p_value, most)| p_value <= most)
            && self.is_wide()
            && (!self.metric.is_counted() || self.holds_across_the_spread())
    }
}

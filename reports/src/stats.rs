//! Means with intervals, Welch's test, Holm's adjustment and the bootstrap.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The chance of a false finding that a whole report is allowed.
pub const ALPHA: f64 = 0.05;
const RESAMPLES: usize = 2000;

/// The arithmetic mean of at least one value.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The geometric mean of at least one positive value.
pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    mean(&values.into_iter().map(f64::ln).collect::<Vec<_>>()).exp()
}

/// The middle one of at least one value, or the mean of the middle two.
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

/// The variance of the mean, which takes two values to estimate.
fn variance_of_mean(values: &[f64]) -> Option<f64> {
    let centre = mean(values);
    let count = values.len() as f64;
    let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    (values.len() > 1).then(|| squares / (count - 1.0) / count)
}

fn student(freedom: f64) -> Option<StudentsT> {
    StudentsT::new(0.0, 1.0, freedom).ok()
}

/// Half the width of the mean's 95% interval, or `None` for a single value.
pub fn half_width(values: &[f64]) -> Option<f64> {
    let error = variance_of_mean(values)?.sqrt();
    Some(student(values.len() as f64 - 1.0)?.inverse_cdf(1.0 - ALPHA / 2.0) * error)
}

/// A figure, with its 95% interval if the runs can give one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The figure.
    pub value: f64,
    /// Its ends.
    pub interval: Option<(f64, f64)>,
}

impl Estimate {
    /// The mean of at least one value, none of which is negative.
    pub fn of(values: &[f64]) -> Estimate {
        Estimate::around(mean(values), half_width(values))
    }

    /// The plain mean of the means of some samples.
    pub fn of_means(samples: &[Vec<f64>]) -> Estimate {
        let means: Vec<_> = samples.iter().map(|sample| mean(sample)).collect();
        let count = samples.len() as f64;
        Estimate::around(mean(&means), margin(samples.iter().map(|sample| (&sample[..], count))))
    }

    /// The geometric mean of the means of some samples of positive values.
    pub fn of_geometric_mean(samples: &[Vec<f64>]) -> Estimate {
        let value = geometric_mean(samples.iter().map(|sample| mean(sample)));
        let count = samples.len() as f64;
        // The error of a mean's logarithm is its own error, as a share of itself.
        let margin = margin(samples.iter().map(|sample| (&sample[..], count * mean(sample))));
        Estimate { value, interval: margin.map(|margin| either_side(value, margin)) }
    }

    fn around(value: f64, half: Option<f64>) -> Estimate {
        Estimate { value, interval: half.map(|half| ((value - half).max(0.0), value + half)) }
    }
}

/// The interval of a value whose logarithm is known to within a margin.
fn either_side(value: f64, margin: f64) -> (f64, f64) {
    (value / margin.exp(), value * margin.exp())
}

/// Two samples of one quantity, under two treatments.
pub type Pair<'a> = (&'a [f64], &'a [f64]);

/// The summed variance of the samples' means, each measured in the unit beside it, and Satterthwaite's
/// distribution for it. There is no distribution if the sum is 0, and nothing if a sample has one value.
fn satterthwaite<'a>(
    samples: impl Iterator<Item = (&'a [f64], f64)>,
) -> Option<(f64, Option<StudentsT>)> {
    let mut variance = 0.0;
    let mut spread = 0.0;
    for (sample, unit) in samples {
        let part = variance_of_mean(sample)? / unit.powi(2);
        variance += part;
        spread += part * part / (sample.len() as f64 - 1.0);
    }
    Some((variance, student(variance * variance / spread)))
}

fn sides<'a>(pairs: &[Pair<'a>]) -> impl Iterator<Item = &'a [f64]> {
    pairs.iter().flat_map(|&(left, right)| [left, right])
}

/// How many standard errors a 95% interval reaches to each side.
fn reach(student: Option<StudentsT>) -> f64 {
    student.map_or(0.0, |student| student.inverse_cdf(1.0 - ALPHA / 2.0))
}

/// Half the width of the 95% interval of a sum of means, each in the unit beside it.
fn margin<'a>(samples: impl Iterator<Item = (&'a [f64], f64)>) -> Option<f64> {
    let (variance, student) = satterthwaite(samples)?;
    Some(reach(student) * variance.sqrt())
}

/// The 95% interval of the sum of the first samples' means over that of the second's. There is none if
/// a sample has one value, or a sum is 0.
pub(crate) fn ratio_of_sums_interval(pairs: &[Pair<'_>]) -> Option<(f64, f64)> {
    let above: f64 = pairs.iter().map(|&(left, _)| mean(left)).sum();
    let below: f64 = pairs.iter().map(|&(_, right)| mean(right)).sum();
    if above == 0.0 || below == 0.0 {
        return None;
    }
    let margin = margin(pairs.iter().flat_map(|&(left, right)| [(left, above), (right, below)]))?;
    Some(either_side(above / below, margin))
}

/// The two-sided p-value of Welch's test, or `None` if a sample has one value. With several pairs,
/// the test is of the sum of their differences.
pub fn welch(pairs: &[Pair<'_>]) -> Option<f64> {
    let difference: f64 = pairs.iter().map(|&(left, right)| mean(left) - mean(right)).sum();
    Some(match satterthwaite(sides(pairs).map(|sample| (sample, 1.0)))? {
        (variance, Some(student)) => 2.0 * student.sf(difference.abs() / variance.sqrt()),
        (_, None) => f64::from(difference == 0.0),
    })
}

/// The greatest p-value that passes Holm's procedure in this family, if any does.
pub fn holm_threshold(p_values: Vec<f64>) -> Option<f64> {
    holm_threshold_at(ALPHA, p_values)
}

/// The same for a family that is allowed only this chance of a false finding.
pub(crate) fn holm_threshold_at(alpha: f64, mut p_values: Vec<f64>) -> Option<f64> {
    p_values.sort_by(f64::total_cmp);
    let remaining = (1..=p_values.len()).rev();
    let passed =
        p_values.into_iter().zip(remaining).take_while(|&(p, left)| p * left as f64 <= alpha);
    passed.last().map(|(p, _)| p)
}

/// The geometric mean, over pairs, of the first sample's mean divided by the second's.
pub fn ratio(pairs: &[Pair<'_>]) -> f64 {
    geometric_mean(pairs.iter().map(|&(left, right)| mean(left) / mean(right)))
}

/// A seeded 95% bootstrap interval for [`ratio`], or `None` if a sample has one value.
///
/// The bootstrap gives the standard error of the ratio's logarithm, and Student's t makes that an
/// interval. The resamples' own percentiles are too narrow for a handful of runs. Each sample of n is
/// resampled n - 1 times, because drawing n would understate its variance by the factor (n - 1) / n.
pub fn ratio_interval(pairs: &[Pair<'_>]) -> Option<(f64, f64)> {
    let (_, student) = satterthwaite(sides(pairs).map(|sample| (sample, mean(sample))))?;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut resampled_mean = |sample: &[f64]| {
        let draws =
            (1..sample.len()).map(|_| sample[random.random_range(0..sample.len() as u32) as usize]);
        draws.sum::<f64>() / (sample.len() - 1) as f64
    };
    let logarithms: Vec<f64> = (0..RESAMPLES)
        .map(|_| {
            let ratios =
                pairs.iter().map(|&(left, right)| resampled_mean(left) / resampled_mean(right));
            geometric_mean(ratios).ln()
        })
        .collect();
    let error = (variance_of_mean(&logarithms)? * RESAMPLES as f64).sqrt();
    Some(either_side(ratio(pairs), reach(student) * error))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_near(found: f64, expected: f64, tolerance: f64) {
        assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
    }

    #[test]
    fn the_median_of_an_even_count_is_between_the_middle_two() {
        assert_eq!([median(vec![9.0, 1.0, 4.0, 2.0]), median(vec![9.0, 1.0, 4.0])], [3.0, 4.0]);
    }

    #[test]
    fn the_interval_uses_the_tabulated_t() {
        // s = sqrt(2.5), and t(0.975, 4) = 2.776445.
        assert_near(
            half_width(&[1.0, 2.0, 3.0, 4.0, 5.0]).unwrap(),
            2.776445 * 0.5f64.sqrt(),
            1e-5,
        );
        // s = sqrt(2), and t(0.975, 1) = 12.7062.
        assert_near(half_width(&[0.0, 2.0]).unwrap(), 12.7062, 1e-3);
        assert_eq!((half_width(&[3.0]), half_width(&[3.0, 3.0])), (None, Some(0.0)));
    }

    #[test]
    fn means_across_workloads_have_the_intervals_worked_by_hand() {
        // Only the first sample varies. Its mean is 2 ± 12.7062, with one degree of freedom.
        let samples = [vec![1.0, 3.0], vec![32.0, 32.0]];
        let plain = Estimate::of_means(&samples);
        assert_eq!(plain.value, 17.0);
        assert_near(plain.interval.unwrap().1, 17.0 + 12.7062 / 2.0, 1e-3);
        let geometric = Estimate::of_geometric_mean(&samples);
        assert_near(geometric.value, 8.0, 1e-9);
        assert_near((geometric.interval.unwrap().1 / 8.0).ln(), 12.7062 / 4.0, 1e-3);
        let (_, high) = ratio_of_sums_interval(&[(&samples[0], &samples[1])]).unwrap();
        assert_near((high * 16.0).ln(), 12.7062 / 2.0, 1e-3);
        assert_eq!(Estimate::of(&samples[0]).interval.unwrap().0, 0.0);
        assert_eq!(Estimate::of_means(&[vec![1.0], vec![2.0, 3.0]]).interval, None);
    }

    #[test]
    fn welch_agrees_with_the_closed_forms() {
        // Equal variances of two values each: 2 degrees, where p = 1 - t / sqrt(2 + t^2).
        let t = 5.0 / 2f64.sqrt();
        assert_near(
            welch(&[(&[0.0, 2.0], &[5.0, 7.0])]).unwrap(),
            1.0 - t / (2.0 + t * t).sqrt(),
            1e-9,
        );
        // One variance is zero: 1 degree, the Cauchy distribution.
        let expected = 1.0 - 2.0 * 4f64.atan() / std::f64::consts::PI;
        assert_near(welch(&[(&[0.0, 2.0], &[5.0, 5.0, 5.0])]).unwrap(), expected, 1e-9);
    }

    #[test]
    fn degenerate_samples_give_no_nan() {
        assert_eq!(ratio_interval(&[(&[2.0, 2.0], &[2.0, 2.0])]), Some((1.0, 1.0)));
        assert_eq!(welch(&[(&[1.0], &[2.0, 3.0])]), None);
        assert_eq!(welch(&[(&[1.0, 1.0], &[1.0, 1.0])]), Some(1.0));
        assert_eq!(welch(&[(&[1.0, 1.0], &[2.0, 2.0])]), Some(0.0));
    }

    #[test]
    fn holm_stops_at_the_first_failure() {
        // 0.005 * 4 and 0.01 * 3 pass; 0.03 * 2 fails, and so takes 0.04 with it.
        assert_eq!(holm_threshold(vec![0.01, 0.04, 0.03, 0.005]), Some(0.01));
        assert_eq!(holm_threshold(vec![0.03, 0.04]), None);
        assert_eq!(holm_threshold(vec![0.02, 0.04]), Some(0.04));
    }

    #[test]
    fn ratios_combine_geometrically() {
        let pairs: [Pair; 2] = [(&[1.0, 3.0], &[1.0, 1.0]), (&[8.0, 8.0], &[1.0, 1.0])];
        assert_near(ratio(&pairs), 4.0, 1e-12);
        // The resampled ratios are sqrt(1 * 8) and sqrt(3 * 8), whose logarithms are ln(3) / 4 either
        // side of their mean. One sample of two varies, and t(0.975, 1) = 12.7062.
        let (low, high) = ratio_interval(&pairs).unwrap();
        assert_near((high / 4.0).ln(), 12.7062 * 3f64.ln() / 4.0, 0.01);
        assert_near(low * high, 16.0, 1e-9);
    }

    #[test]
    fn a_ratios_interval_holds_the_truth_95_times_in_100() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(7);
        for runs in [2, 3, 5] {
            let mut sample = |centre| -> Vec<f64> {
                let mut noise = || (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0;
                (0..runs).map(|_| centre * (1.0 + 0.05 * noise())).collect()
            };
            let held = (0..300).filter(|_| {
                let (low, high) = ratio_interval(&[(&sample(30.0), &sample(20.0))]).unwrap();
                (low..high).contains(&1.5)
            });
            // 285 is expected, with a standard deviation of 3.8. Two runs err on the safe side.
            let held = held.count();
            assert!((276..300).contains(&held), "{held} of 300, with {runs} runs");
        }
    }
}

//! Correlations, and tests of whether one model beats another. Every p-value is two-sided.

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, StudentsT};

/// Pearson's correlation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Correlation {
    /// From -1 to 1.
    pub r: f64,
    /// The chance of one as strong between unrelated columns.
    pub p: f64,
}

/// How far two models differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeanDifference {
    /// Over the folds.
    pub mean: f64,
    /// The chance of one as large between equally good models.
    pub p: f64,
}

/// The middle value, or the lower of two.
pub fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// The value that `rank` others exceed or equal.
pub fn nth_largest(values: impl Iterator<Item = f64>, rank: usize) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    let place = values.len().checked_sub(rank + 1)?;
    Some(*values.select_nth_unstable_by(place, f64::total_cmp).1)
}

/// Pearson's r of two equally long columns, and its p-value. With a constant column they are 0 and 1.
pub fn correlation(
    a: impl Iterator<Item = f64> + Clone,
    b: impl Iterator<Item = f64> + Clone,
) -> Correlation {
    let pairs = a.zip(b);
    let Some((first_a, first_b)) = pairs.clone().next() else {
        return Correlation { r: 0.0, p: 1.0 };
    };
    // Measured from the first pair, a constant column is exactly 0.
    let pairs = pairs.map(|(a, b)| (a - first_a, b - first_b));
    let (count, sum_a, sum_b) =
        pairs.clone().fold((0.0, 0.0, 0.0), |(n, x, y), (a, b)| (n + 1.0, x + a, y + b));
    let centred = pairs.map(|(a, b)| (a - sum_a / count, b - sum_b / count));
    let (aa, ab, bb) =
        centred.fold((0.0, 0.0, 0.0), |(aa, ab, bb), (a, b)| (aa + a * a, ab + a * b, bb + b * b));
    let r = if aa > 0.0 && bb > 0.0 { (ab / aa.sqrt() / bb.sqrt()).clamp(-1.0, 1.0) } else { 0.0 };
    Correlation { r, p: t_test(r * ((count - 2.0) / (1.0 - r * r)).sqrt(), count - 2.0) }
}

/// McNemar's exact test, from the rows that only the first model gets right and those that only the
/// second does. It assumes that rows are independent.
pub fn mcnemar(won: usize, lost: usize) -> f64 {
    let tail = |coin: Binomial| (2.0 * coin.cdf(won.min(lost) as u64)).min(1.0);
    Binomial::new(0.5, (won + lost) as u64).ok().filter(|_| won != lost).map_or(1.0, tail)
}

/// The mean of two models' differences over folds, and its p-value by a t-test with Nadeau and
/// Bengio's correction. `overlap` is a fold's test rows over its training rows; 0 gives the plain test.
pub fn corrected_t_test(differences: &[f64], overlap: f64) -> MeanDifference {
    let count = differences.len() as f64;
    let mean = differences.iter().sum::<f64>() / count;
    let variance = differences.iter().map(|difference| (difference - mean).powi(2)).sum::<f64>()
        / (count - 1.0);
    let standard_error = (variance * (count.recip() + overlap)).sqrt();
    MeanDifference { mean, p: t_test(mean / standard_error, count - 1.0) }
}

/// The size that Student's t exceeds with this chance.
pub fn critical_t(chance: f64, freedom: f64) -> f64 {
    StudentsT::new(0.0, 1.0, freedom)
        .map_or(f64::INFINITY, |student| -student.inverse_cdf(chance / 2.0))
}

fn t_test(t: f64, freedom: f64) -> f64 {
    match StudentsT::new(0.0, 1.0, freedom) {
        Ok(_) if t.is_infinite() => 0.0,
        Ok(student) if !t.is_nan() => 2.0 * student.cdf(-t.abs()),
        _ => 1.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_matches_a_hand_calculation() {
        // With two degrees of freedom, p = 1 - |r|.
        let Correlation { r, p } =
            correlation([1.0, 2.0, 3.0, 4.0].into_iter(), [1.0, 3.0, 2.0, 4.0].into_iter());
        assert!((r - 0.8).abs() < 1e-12 && (p - 0.2).abs() < 1e-12);
        assert_eq!(
            correlation([0.1; 9].into_iter(), (0..9).map(f64::from)),
            Correlation { r: 0.0, p: 1.0 }
        );
        assert!((mcnemar(11, 1) - 26.0 / 4096.0).abs() < 1e-12 && mcnemar(0, 0) == 1.0);
        // t = 1 with one degree of freedom is Cauchy's quartile.
        let MeanDifference { mean, p } = corrected_t_test(&[1.0, 3.0], 1.5);
        assert!(mean == 2.0 && (p - 0.5).abs() < 1e-12);
    }
}

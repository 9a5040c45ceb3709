//! The mean and standard deviation of a column: at once, in place, or as its values arrive.

/// A column that varies by less than this share of its size holds only rounding.
pub(super) const LEAST_RELATIVE_SPREAD: f64 = 1e-13;
/// The same for a column whose values are of order 1.
const LEAST_SPREAD: f64 = 1e-12;

/// What standardises a column: `(value - mean) / deviation`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standard {
    /// The centre.
    pub mean: f64,
    /// The root mean square around the centre. It is never 0.
    pub deviation: f64,
}

impl Standard {
    /// Measures a column in any units. A constant one's deviation is its magnitude, or at least 1.
    pub fn of(column: impl Iterator<Item = f64> + Clone) -> Self {
        // Measured from its first value, a constant column is exactly 0.
        let first = column.clone().next().unwrap_or(0.0);
        let rows = column.clone().count().max(1) as f64;
        let offset = column.clone().map(|value| value - first).sum::<f64>() / rows;
        let spread = super::root_mean_square(column.map(|value| value - first - offset));
        let varies = spread > LEAST_RELATIVE_SPREAD * first.abs();
        Self { mean: first + offset, deviation: if varies { spread } else { first.abs().max(1.0) } }
    }

    /// Standardises a column of values of order 1 in place, around `centre` or else its mean. A constant
    /// one becomes 0, and its deviation is 1.
    pub fn apply_to(column: &mut [f64], centre: Option<f64>) -> Self {
        let rows = column.len() as f64;
        let mean = centre.unwrap_or_else(|| column.iter().sum::<f64>() / rows);
        column.iter_mut().for_each(|value| *value -= mean);
        let spread = (faer::ColRef::from_slice(column).squared_norm_l2() / rows).sqrt();
        let factor = if Self::varies(spread) { spread.recip() } else { 0.0 };
        column.iter_mut().for_each(|value| *value *= factor);
        Self { mean, deviation: if Self::varies(spread) { spread } else { 1.0 } }
    }

    /// Whether a column of values of order 1, with this deviation, holds more than rounding.
    pub fn varies(deviation: f64) -> bool {
        deviation > LEAST_SPREAD
    }
}

/// Welford's update of a count, a mean, and the sum of squares around that mean.
#[inline]
pub fn update_moments(value: f64, count: &mut f64, mean: &mut f64, squares: &mut f64) {
    let step = value - *mean;
    *count += 1.0;
    *mean += step / *count;
    *squares += step * (value - *mean);
}

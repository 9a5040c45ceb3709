use serde::{Deserialize, Serialize};

use super::standard::LEAST_RELATIVE_SPREAD;
use crate::statistics::median;
use crate::{Samples, spread_indices};

/// An outlier lies so many times further from the median than the other values usually do.
const FAR: f64 = 20.0;
/// Values that differ by this share of a column's factor are equal but for rounding.
const TIE: f64 = 1e-6;
const SAMPLE_ROWS: usize = 2000;

/// Moves and stretches each column: `(value - offset) / factor`, kept within `limits` if there are any.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scaler {
    /// Each column's `[offset, factor]`.
    columns: Vec<[f64; 2]>,
    limits: Option<[f64; 2]>,
}

impl Scaler {
    /// Leaves `width` columns as they are.
    pub fn identity(width: usize) -> Self {
        Self { columns: vec![[0.0, 1.0]; width], limits: None }
    }

    /// Gives each column a mean of 0 and a standard deviation of `spread`. A constant one becomes 0.
    pub fn standard(samples: &Samples, spread: f64) -> Self {
        let (ranges, means) = (samples.ranges(), samples.means());
        // Dividing by the range first keeps the squares of tiny and huge columns finite.
        let units: Vec<_> =
            ranges.iter().map(|&range| span(range).unwrap_or(1.0).recip()).collect();
        let mut squares = vec![0.0; samples.width()];
        for row in samples.rows() {
            let each = squares.iter_mut().zip(row).zip(means.iter().zip(&units));
            each.for_each(|((sum, value), (mean, unit))| *sum += ((value - mean) * unit).powi(2));
        }
        let column = |at: usize| match span(ranges[at]) {
            Some(span) => [means[at], span * (squares[at] / samples.len() as f64).sqrt() / spread],
            None => constant(ranges[at][0], 0.0),
        };
        Self { columns: (0..samples.width()).map(column).collect(), limits: None }
    }

    /// As [`standard`](Self::standard), but a column whose deviation is mostly due to far outliers is
    /// measured with those pulled in, so that its other values stay apart.
    pub fn resistant(samples: &Samples, spread: f64) -> Self {
        let mut scaler = Self::standard(samples, spread);
        let sample = samples.pick(&spread_indices(samples.len(), SAMPLE_ROWS));
        for (at, column) in scaler.columns.iter_mut().enumerate() {
            let Some(middle) = median(sample.column(at)) else { continue };
            let distances = sample.column(at).map(|value| (value - middle).abs());
            // Ties, such as the zeros of a sparse column, say nothing of its scale.
            let Some(usual) = median(distances.filter(|&distance| distance > TIE * column[1]))
            else {
                continue;
            };
            let pulled = Samples::from_fn(sample.len(), 1, |row, _| {
                sample.row(row)[at].max(middle - FAR * usual).min(middle + FAR * usual)
            });
            let calm = Self::standard(&pulled, spread).columns[0];
            if 2.0 * calm[1] < column[1] {
                *column = calm;
            }
        }
        scaler
    }

    /// Stretches each column's range from `low` to `high`. A constant one lands midway.
    pub fn min_max(samples: &Samples, [low, high]: [f64; 2]) -> Self {
        let column = |range: [f64; 2]| match span(range).map(|span| span / (high - low)) {
            Some(factor) => [range[0] - low * factor, factor],
            None => constant(range[0], low.midpoint(high)),
        };
        Self { columns: samples.ranges().into_iter().map(column).collect(), limits: None }
    }

    /// Also keeps scaled values from `low` to `high`.
    #[must_use]
    pub fn within(self, limits: [f64; 2]) -> Self {
        Self { limits: Some(limits), ..self }
    }

    /// Each column's `[offset, factor]`.
    pub fn columns(&self) -> &[[f64; 2]] {
        &self.columns
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// One value, scaled.
    pub fn scale(&self, column: usize, value: f64) -> f64 {
        let ([offset, factor], [low, high]) =
            (self.columns[column], self.limits.unwrap_or([-1e100, 1e100]));
        ((value - offset) / factor).max(low).min(high)
    }

    /// The value that a scaled one stands for.
    pub fn unscale(&self, column: usize, scaled: f64) -> f64 {
        self.columns[column][0] + self.columns[column][1] * scaled
    }

    /// All values, scaled.
    pub fn scaled(&self, samples: &Samples) -> Samples {
        Samples::from_fn(samples.len(), self.width(), |row, at| {
            self.scale(at, samples.row(row)[at])
        })
    }

    /// The values that scaled ones stand for.
    pub fn unscaled(&self, mut scaled: Samples) -> Samples {
        for row in scaled.rows_mut() {
            row.iter_mut().enumerate().for_each(|(at, value)| *value = self.unscale(at, *value));
        }
        scaled
    }
}

fn span([least, most]: [f64; 2]) -> Option<f64> {
    Some(most - least).filter(|&span| span > (LEAST_RELATIVE_SPREAD * most.abs()).max(1e-300))
}

fn constant(value: f64, scaled: f64) -> [f64; 2] {
    let factor = value.abs().max(1.0);
    [value - scaled * factor, factor]
}

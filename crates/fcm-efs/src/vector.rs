//! Arithmetic on short slices, and the running moments that every learner keeps.

use serde::{Deserialize, Serialize};

use crate::Affine;
use crate::inference::Premise;

/// Working memory. It is neither saved nor compared.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch<T>(pub(crate) T);

impl<T> PartialEq for Scratch<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Points' count, mean, and mean squared distance from it. This form does not cancel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cloud {
    pub(crate) count: f64,
    pub(crate) centre: Vec<f64>,
    pub(crate) scatter: f64,
}

impl Cloud {
    pub(crate) fn empty(size: usize) -> Self {
        Self { count: 0.0, centre: vec![0.0; size], scatter: 0.0 }
    }

    pub(crate) fn at(point: &[f64]) -> Self {
        Self { count: 1.0, centre: point.to_vec(), scatter: 0.0 }
    }

    pub(crate) fn add(&mut self, point: &[f64]) {
        self.scatter = self.scatter_with(point);
        self.count += 1.0;
        approach(&mut self.centre, point, self.count.recip());
    }

    /// Takes in the points of another.
    pub(crate) fn pool(&mut self, other: &Self) {
        let share = other.count / (self.count + other.count).max(1.0);
        let between = (1.0 - share) * self.distance(&other.centre);
        self.scatter += share * (other.scatter - self.scatter + between);
        self.count += other.count;
        approach(&mut self.centre, &other.centre, share);
    }

    /// What the scatter would be with one more point.
    pub(crate) fn scatter_with(&self, point: &[f64]) -> f64 {
        let share = (self.count + 1.0).recip();
        self.count * share * (self.scatter + share * self.distance(point))
    }

    /// Squared.
    pub(crate) fn distance(&self, point: &[f64]) -> f64 {
        squared_distance(&self.centre, point)
    }

    /// Whether a point is nearer to the mean than all of `others`, or further from it.
    pub(crate) fn is_extreme<'a>(
        &self,
        point: &[f64],
        others: impl Iterator<Item = &'a Self>,
    ) -> bool {
        let (of_point, mut least, mut most) = (self.distance(point), f64::INFINITY, 0.0);
        for distance in others.map(|other| self.distance(&other.centre)) {
            least = if distance < least { distance } else { least };
            most = if distance > most { distance } else { most };
        }
        of_point < least || of_point > most
    }

    /// A premise that shows where it lies. A lone point gets a tenth of the width of `all`.
    pub(crate) fn outline(&self, all: &Self) -> Premise {
        let width = (self.scatter.max(all.scatter / 100.0) / self.centre.len() as f64).sqrt();
        Premise::near(&self.centre, std::iter::repeat(width))
    }

    pub(crate) fn rescale(&mut self, changes: &[Affine]) {
        Affine::apply_each(changes, &mut self.centre);
        self.scatter *= Affine::mean_square_gain(changes);
    }
}

#[inline]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[inline]
pub(crate) fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

#[inline(always)]
pub(crate) fn add_scaled(sum: &mut [f64], factor: f64, other: &[f64]) {
    sum.iter_mut().zip(other).for_each(|(sum, other)| *sum += factor * other);
}

/// Moves a point a share of the way to another.
#[inline]
pub(crate) fn approach(point: &mut [f64], other: &[f64], share: f64) {
    point.iter_mut().zip(other).for_each(|(value, other)| *value += share * (other - *value));
}

/// The items that have these indices.
pub(crate) fn picked<T: Clone>(items: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&at| items[at].clone()).collect()
}

/// The rows and columns of a square matrix, in another order.
pub(crate) fn picked_square(matrix: &[f64], order: &[usize]) -> Vec<f64> {
    order.iter().flat_map(|row| picked(&matrix[row * order.len()..], order)).collect()
}

/// Adds the count, mean and sum of squared deviations of other values to those of some.
pub(crate) fn pool_moments(other: [f64; 3], count: &mut f64, mean: &mut f64, squares: &mut f64) {
    let [other_count, other_mean, other_squares] = other;
    let (share, apart) = (other_count / (*count + other_count).max(1.0), other_mean - *mean);
    *squares += other_squares + *count * share * apart * apart;
    (*count, *mean) = (*count + other_count, *mean + share * apart);
}

/// The index and the least of some values; of equal ones, the first.
#[inline]
pub(crate) fn least(values: impl Iterator<Item = f64>) -> (usize, f64) {
    values
        .enumerate()
        .fold((0, f64::INFINITY), |best, next| if next.1 < best.1 { next } else { best })
}

/// Makes weights sum to 1. If they sum to 0, they become equal.
#[inline]
pub(crate) fn normalise(weights: &mut [f64]) {
    match weights.iter().sum::<f64>() {
        sum if sum > 1e-300 => weights.iter_mut().for_each(|weight| *weight *= sum.recip()),
        _ => weights.fill((weights.len() as f64).recip()),
    }
}

/// Turns logarithms into weights of which the greatest is 1, so that they cannot all underflow.
pub(crate) fn from_logarithms(values: &mut [f64]) {
    let most = values.iter().copied().fold(f64::MIN, f64::max);
    values.iter_mut().for_each(|log| *log = (log.max(f64::MIN) - most).exp());
}

/// Turns scores into probabilities.
pub(crate) fn softmax(scores: &mut [f64]) {
    from_logarithms(scores);
    normalise(scores);
}

/// Weights for predictors with these recent errors. The first is the safe one: the others are a risk outside the
/// rows that they know, so they take part only while they do better.
#[inline]
pub(crate) fn shares_by_error(errors: [f64; 3]) -> [f64; 3] {
    /// A weight is the least error over its own, to this power. A tiny one is left out.
    const SHARPNESS: i32 = 20;
    const LEAST_WEIGHT: f64 = 0.1;
    let (best, error) = least(errors.into_iter());
    let mut weights = errors.map(|other| (error / other).powi(SHARPNESS));
    for (at, weight) in weights.iter_mut().enumerate() {
        if weight.is_nan() || *weight < LEAST_WEIGHT || (at > 0 && errors[at] >= errors[0]) {
            *weight = 0.0;
        }
    }
    weights[best] = 1.0;
    normalise(&mut weights);
    weights
}

/// Reads rows whose NaN was saved as `null`.
pub(crate) fn rows_with_gaps<'de, D: serde::Deserializer<'de>, Rows: FromIterator<Vec<f64>>>(
    source: D,
) -> Result<Rows, D::Error> {
    let rows: Vec<Vec<Option<f64>>> = serde::Deserialize::deserialize(source)?;
    Ok(rows
        .into_iter()
        .map(|row| row.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect())
        .collect())
}

/// Sets `terms` to 1 and then the inputs.
#[inline]
pub(crate) fn with_intercept(terms: &mut Vec<f64>, inputs: &[f64]) {
    terms.clear();
    terms.push(1.0);
    terms.extend_from_slice(inputs);
}

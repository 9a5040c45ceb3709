//! What the zero-order classifiers share: the class of the nearest prototype wins.

use fcm_data::{Samples, Scaler};

use crate::Prediction;
use crate::inference::{Conclusion, FuzzyRule, Premise};
use crate::vector::least;

/// So many distances are stored; more are computed afresh on each pass.
const MOST_STORED: usize = 1 << 21;
/// A standardised value counts as at most this, so that a far row's distances still differ.
const FURTHEST: f64 = 1e6;

/// From each prototype's class and distance.
pub(super) fn vote(
    prototypes: impl Iterator<Item = (usize, f64)> + Clone,
    prediction: &mut Prediction,
) {
    prediction.weights.extend(prototypes.clone().map(|(_, distance)| distance));
    let nearest = least(prediction.weights.iter().copied()).0;
    prediction.weights.fill(0.0);
    if let Some((class, _)) = prototypes.into_iter().nth(nearest) {
        (prediction.weights[nearest], prediction.values[class]) = (1.0, 1.0);
    }
}

pub(super) fn rule(premise: Premise, class: usize, support: f64) -> FuzzyRule {
    FuzzyRule::new(premise, vec![(class, Conclusion::Class)]).supported_by(support)
}

pub(super) fn standardiser(features: &Samples) -> Scaler {
    Scaler::resistant(features, 1.0).within([-FURTHEST, FURTHEST])
}

/// A measure of each unordered pair of items.
pub(super) fn over_pairs<T>(
    items: &[T],
    measure: impl Fn(&T, &T) -> f64 + Copy,
) -> impl Iterator<Item = f64> + Clone {
    let each = items.iter().enumerate();
    each.flat_map(move |(at, a)| items[..at].iter().map(move |b| measure(a, b)))
}

/// The mean of the values that are left once those above the mean have been dropped so many times. `None` if there
/// are no values.
pub(super) fn mean_of_least(
    rounds: usize,
    values: impl Iterator<Item = f64> + Clone,
) -> Option<f64> {
    let (mut mean, mut stored, mut is_whole) = (None, Vec::new(), false);
    for _ in 0..=rounds {
        let (limit, mut sum, mut count) = (mean.unwrap_or(f64::INFINITY), 0.0, 0);
        if is_whole {
            stored.retain(|&value| value <= limit);
            (sum, count) = (stored.iter().sum(), stored.len());
        } else {
            stored.clear();
            values.clone().filter(|&value| value <= limit).for_each(|value| {
                (sum, count) = (sum + value, count + 1);
                if count <= MOST_STORED {
                    stored.push(value);
                }
            });
            is_whole = count <= MOST_STORED;
        }
        // Rounding can put the mean of equal values below them all.
        if count == 0 {
            break;
        }
        mean = Some(sum / count as f64);
    }
    mean
}

//! What the zero-order classifiers share: the class of the nearest prototype wins.

use crate::Prediction;
use crate::inference::{Conclusion, FuzzyRule, Premise};
use crate::vector::least;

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

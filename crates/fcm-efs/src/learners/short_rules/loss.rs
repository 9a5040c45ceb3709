//! What is minimised, and one row's step of the Kalman filter under it.

use serde::{Deserialize, Serialize};

use crate::Rls;
use crate::vector::{dot, softmax};

/// An error counts in full up to so many of its variances.
pub(super) const OUTLIER: f64 = 9.0;
/// The least variance of the noise, where the targets' own is about 1.
pub(super) const LEAST_NOISE: f64 = 1e-10;
/// The halvings that find a classifier's step.
const HALVINGS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Loss {
    /// For numbers.
    Squares,
    /// For classes: the cross-entropy of the scores' softmax.
    CrossEntropy,
}

impl Loss {
    /// One row's mean squared error, or its cross-entropy.
    pub(super) fn of(self, scores: &[f64], targets: &[f64]) -> f64 {
        match self {
            Self::Squares => {
                let known = scores.iter().zip(targets).filter(|(_, target)| !target.is_nan());
                let squares = known.map(|(score, target)| (score - target).powi(2));
                let (sum, count) =
                    squares.fold((0.0, 0), |(sum, count), own| (sum + own, count + 1));
                sum / f64::from(count.max(1))
            }
            Self::CrossEntropy => {
                let most = scores.iter().copied().fold(f64::MIN, f64::max);
                let sum: f64 = scores.iter().map(|score| (score - most).exp()).sum();
                most + sum.ln() - dot(scores, targets)
            }
        }
    }

    /// Moves a filter, whose part in `scores` is linear in `terms`, toward the targets. `noise` is the
    /// variance of a number's error, and up to `believed` its square always counts in full.
    pub(super) fn step(
        self,
        filter: &mut Rls,
        terms: &[f64],
        [scores, targets]: [&[f64]; 2],
        [noise, believed]: [f64; 2],
        scratch: &mut [Vec<f64>; 2],
    ) {
        let [steps, moved] = scratch;
        steps.clear();
        steps.extend_from_slice(scores);
        if self == Self::CrossEntropy {
            softmax(steps);
        }
        steps
            .iter_mut()
            .zip(targets)
            .for_each(|(step, target)| *step = if target.is_nan() { 0.0 } else { target - *step });
        filter.observe(terms, steps, |leverage, residuals| match self {
            Self::Squares => {
                let excess = self.of(scores, targets) / OUTLIER.max(believed / noise) - leverage;
                let rate = (noise.max(excess).max(LEAST_NOISE) + leverage).recip();
                [rate, rate]
            }
            Self::CrossEntropy => class_step([scores, targets], residuals, leverage, moved),
        });
    }
}

/// The mean curvature of the cross-entropy, over the directions in which the scores can differ.
pub(super) fn curvature(probabilities: &[f64]) -> f64 {
    (1.0 - dot(probabilities, probabilities)).max(0.0) / (probabilities.len().max(2) - 1) as f64
}

/// The share of the residuals that leads to the posterior's mode, and the rate at which the covariance
/// shrinks there. The curvature at the old scores would throw a sure and wrong model much too far.
fn class_step(
    [scores, targets]: [&[f64]; 2],
    residuals: &[f64],
    leverage: f64,
    moved: &mut Vec<f64>,
) -> [f64; 2] {
    let (length, wanted) = (dot(residuals, residuals), dot(residuals, targets));
    let mut at = |share: f64| {
        moved.clear();
        moved.extend(scores.iter().zip(residuals).map(|(s, r)| s + share * leverage * r));
        softmax(moved);
        ((wanted - dot(residuals, moved)) / length, curvature(moved))
    };
    // The share that is still wanted falls as the step grows, so the answer lies between it and 1.
    let (remaining, mut bend) = at(1.0);
    let [mut low, mut high] = [if length > 0.0 { remaining.max(1e-6) } else { 1.0 }, 1.0];
    for _ in 0..HALVINGS {
        if high < 1.05 * low {
            break;
        }
        let middle = (low * high).sqrt();
        let remaining;
        (remaining, bend) = at(middle);
        [low, high] = if remaining > middle { [middle, high] } else { [low, middle] };
    }
    [(low * high).sqrt(), bend / (1.0 + bend * leverage)]
}

//! Criteria on a rule and the winner, for merging (the review's 3.1.2).

use serde::{Deserialize, Serialize};

use super::{Criterion, LocalRule, SavedCriterion, Situation};
use crate::vector::dot;

/// The built-in criteria on a rule and the winner.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum OnPair {
    /// One's centre lies within so many widths of the other's.
    Compatible(f64),
    /// Their sets overlap by more than this along every input, by Bhattacharyya's coefficient, which is 1 for equal
    /// sets.
    Overlap(f64),
    /// Their hyperplanes meet at less than so many degrees, for every output.
    Angle(f64),
    /// At both centres, their hyperplanes are nearer than this.
    Proximity(f64),
}

impl Criterion for OnPair {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        let (a, b, inputs) = (&now.rules[rule], &now.rules[now.winner], now.inputs.len());
        match *self {
            Self::Compatible(widths) => {
                a.mahalanobis(b.centre()).min(b.mahalanobis(a.centre()))
                    < widths * widths * inputs as f64
            }
            Self::Overlap(least) => (0..inputs).all(|input| bhattacharyya(a, b, input) > least),
            Self::Angle(degrees) => (a.consequents().coefficients())
                .zip(b.consequents().coefficients())
                .all(|(a, b)| cosine(a, b) > degrees.to_radians().cos()),
            Self::Proximity(most) => {
                a.gap(b.centre(), b.values(b.centre())) < most
                    && b.gap(a.centre(), a.values(a.centre())) < most
            }
        }
    }

    fn saved(&self) -> Option<SavedCriterion> {
        Some(SavedCriterion::Pair(*self))
    }
}

fn bhattacharyya(a: &LocalRule, b: &LocalRule, input: usize) -> f64 {
    let offset = a.centre()[input] - b.centre()[input];
    let (a, b) = (a.variances()[input], b.variances()[input]);
    (2.0 * (a * b).sqrt() / (a + b)).sqrt() * (-offset.powi(2) / (4.0 * (a + b))).exp()
}

/// Of the angle between two hyperplanes, each an intercept and slopes.
fn cosine(a: &[f64], b: &[f64]) -> f64 {
    let product = |a: &[f64], b: &[f64]| 1.0 + dot(&a[1..], &b[1..]);
    product(a, b) / (product(a, a) * product(b, b)).sqrt()
}

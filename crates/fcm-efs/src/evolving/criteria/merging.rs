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
    /// Each one's centre lies within so many widths of the other's.
    Mutual(f64),
    /// Each has a mean firing at the other's centre above a threshold that rises with the
    /// [strain](Situation::strain).
    MutualFiring {
        /// The threshold with no strain.
        base: f64,
        /// What full strain adds to it.
        gain: f64,
    },
    /// Along every input, their centres are nearer than this share of their mean width.
    Touching(f64),
    /// The geometric mean over the inputs of their sets' L² similarity is above this. It is 1 for equal sets.
    Similarity(f64),
    /// The distance between their sets' centres plus that between their widths is below this, on average.
    Alike(f64),
    /// Their recent shares of the firing correlate by more than this, taken about 0. It needs
    /// [`System::tracks_cofiring`](crate::evolving::System::tracks_cofiring).
    Correlation(f64),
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
            Self::Mutual(widths) => are_mutually_within(a, b, widths * widths),
            Self::MutualFiring { base, gain } => {
                are_mutually_within(a, b, -2.0 * (base + gain * now.strain()).ln())
            }
            Self::Touching(share) => sets(a, b)
                .all(|(offset, [a, b])| offset.abs() < share * a.sqrt().midpoint(b.sqrt())),
            Self::Similarity(least) => are_similar(a, b, least),
            Self::Alike(most) => {
                let apart =
                    |(offset, [a, b]): (f64, [f64; 2])| offset.abs() + (a.sqrt() - b.sqrt()).abs();
                sets(a, b).map(apart).sum::<f64>() < most * inputs as f64
            }
            Self::Correlation(least) => {
                let sum =
                    |of: &LocalRule, with: usize| of.cofiring.get(with).copied().unwrap_or(0.0);
                sum(a, now.winner) > least * (sum(a, rule) * sum(b, now.winner)).sqrt()
            }
        }
    }

    fn saved(&self) -> Option<SavedCriterion> {
        Some(SavedCriterion::Pair(*self))
    }
}

/// Along each input, the offset between two rules' centres, and their variances.
fn sets<'a>(a: &'a LocalRule, b: &'a LocalRule) -> impl Iterator<Item = (f64, [f64; 2])> + 'a {
    let variances = a.variances().iter().zip(b.variances()).map(|(a, b)| [*a, *b]);
    a.centre().iter().zip(b.centre()).map(|(a, b)| a - b).zip(variances)
}

/// `square` is a squared distance in widths, for each input.
fn are_mutually_within(a: &LocalRule, b: &LocalRule, square: f64) -> bool {
    let most = square * a.centre().len() as f64;
    a.mahalanobis(b.centre()) < most && b.mahalanobis(a.centre()) < most
}

fn are_similar(a: &LocalRule, b: &LocalRule, least: f64) -> bool {
    let allowed = -least.ln() * a.centre().len() as f64;
    let of_centres: f64 =
        sets(a, b).map(|(offset, [a, b])| offset * offset / (2.0 * (a + b))).sum();
    let of_widths = |(_, [a, b]): (f64, [f64; 2])| -0.5 * (2.0 * (a * b).sqrt() / (a + b)).ln();
    // Most pairs fail by their centres, which takes no logarithms.
    of_centres < allowed && of_centres + sets(a, b).map(of_widths).sum::<f64>() < allowed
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

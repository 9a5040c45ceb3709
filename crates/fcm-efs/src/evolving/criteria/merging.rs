//! Criteria on a rule and the winner, for merging (the review's 3.1.2).

use super::{Criterion, Situation};
use crate::vector::dot;

/// One's centre lies within so many widths of the other's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Compatible(pub f64);

impl Criterion for Compatible {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        let (a, b) = (&now.rules[rule], &now.rules[now.winner]);
        a.mahalanobis(b.centre()).min(b.mahalanobis(a.centre()))
            < self.0 * self.0 * now.inputs.len() as f64
    }
}

/// Their sets overlap by more than this along every input, by Bhattacharyya's coefficient, which is 1 for equal sets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overlap(pub f64);

impl Criterion for Overlap {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        let (a, b) = (&now.rules[rule], &now.rules[now.winner]);
        let overlap = |at: usize| {
            let (own, other) = (a.variances()[at], b.variances()[at]);
            (2.0 * (own * other).sqrt() / (own + other)).sqrt()
                * (-(a.centre()[at] - b.centre()[at]).powi(2) / (4.0 * (own + other))).exp()
        };
        (0..now.inputs.len()).all(|at| overlap(at) > self.0)
    }
}

/// Their hyperplanes meet at less than so many degrees, for every output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Angle(pub f64);

impl Criterion for Angle {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        let (a, b) = (&now.rules[rule], &now.rules[now.winner]);
        let product = |a: &[f64], b: &[f64]| 1.0 + dot(&a[1..], &b[1..]);
        let cosine = |(a, b)| product(a, b) / (product(a, a) * product(b, b)).sqrt();
        a.consequents()
            .coefficients()
            .zip(b.consequents().coefficients())
            .all(|pair| cosine(pair) > self.0.to_radians().cos())
    }
}

/// At both centres, their hyperplanes are nearer than this.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Proximity(pub f64);

impl Criterion for Proximity {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        let (a, b) = (&now.rules[rule], &now.rules[now.winner]);
        a.gap(b.centre(), b.values(b.centre())) < self.0
            && b.gap(a.centre(), a.values(a.centre())) < self.0
    }
}

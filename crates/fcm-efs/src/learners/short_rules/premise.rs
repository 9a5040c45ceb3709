//! A short rule's conditions, and the terms that it adds to the regression.

use serde::{Deserialize, Serialize};

use crate::Affine;

/// The most conditions of one rule.
pub(super) const MOST_CONDITIONS: usize = 4;
/// A weaker rule changes no sum, and its products would be slow subnormal numbers.
pub(super) const LEAST_STRENGTH: f64 = 1e-26;

/// Conditions that are joined by their product.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ShortRule {
    pub(super) conditions: Vec<Condition>,
    /// The sum of its strengths on the rows of the last review.
    pub(super) support: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Condition {
    pub(super) input: usize,
    pub(super) shape: Shape,
    pub(super) centre: f64,
    pub(super) width: f64,
    /// The distance from the centre that the rule's slope counts in. An input with two values has no slope.
    pub(super) slope_unit: Option<f64>,
}

/// With `z` the distance from the centre in widths: `exp(-z² / 2)`, a rising sigmoid, or a falling one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Shape {
    Near,
    Above,
    Below,
}

impl ShortRule {
    pub(super) fn new(conditions: Vec<Condition>) -> Self {
        Self { conditions, support: 0.0 }
    }

    /// Its coefficients for one output: a constant, and its slopes.
    pub(super) fn size(&self) -> usize {
        1 + self.sloped().count()
    }

    /// The conditions that have a slope, each with its unit. Only these are tuned.
    pub(super) fn sloped(&self) -> impl Iterator<Item = (&Condition, f64)> {
        self.conditions.iter().filter_map(|condition| Some((condition, condition.slope_unit?)))
    }

    #[inline]
    pub(super) fn strength(&self, inputs: &[f64]) -> f64 {
        let (mut squares, mut divisor) = (0.0, 1.0);
        for condition in &self.conditions {
            match condition.offset(inputs[condition.input]) {
                z if condition.shape == Shape::Near => squares += z * z,
                z => divisor *= 1.0 + (-z).exp(),
            }
        }
        let strength = if squares > 0.0 { (-0.5 * squares).exp() } else { 1.0 } / divisor;
        if strength > LEAST_STRENGTH { strength } else { 0.0 }
    }

    /// Its strength, and that times the distance along each slope.
    #[inline]
    pub(super) fn terms(&self, inputs: &[f64]) -> impl Iterator<Item = f64> {
        let strength = self.strength(inputs);
        let slopes = self.sloped().map(move |(condition, unit)| {
            strength * (inputs[condition.input] - condition.centre) / unit
        });
        [strength].into_iter().chain(slopes)
    }

    pub(super) fn fits(&self, inputs: usize) -> bool {
        let fits = |condition: &Condition| {
            condition.input < inputs
                && condition.width > 0.0
                && condition.slope_unit.is_none_or(|unit| unit > 0.0)
        };
        (1..=MOST_CONDITIONS).contains(&self.conditions.len()) && self.conditions.iter().all(fits)
    }

    pub(super) fn rescale(&mut self, changes: &[Affine]) {
        for condition in &mut self.conditions {
            let change = changes[condition.input];
            condition.centre = change.apply(condition.centre);
            condition.width *= change.gain;
            condition.slope_unit = condition.slope_unit.map(|unit| unit * change.gain);
        }
    }
}

impl Condition {
    /// The sigmoid that is 1 less this one.
    pub(super) fn opposite(&self) -> Option<Self> {
        match self.shape {
            Shape::Near => None,
            Shape::Above => Some(Self { shape: Shape::Below, ..*self }),
            Shape::Below => Some(Self { shape: Shape::Above, ..*self }),
        }
    }

    /// How the logarithm of the degree moves with the centre, in widths, and with the logarithm of the width.
    /// A sigmoid needs the degree of its `opposite`.
    #[inline]
    pub(super) fn log_slopes(&self, value: f64, opposite: f64) -> [f64; 2] {
        let z = self.offset(value);
        let pull = if self.shape == Shape::Near { z } else { -opposite };
        [if self.shape == Shape::Below { -pull } else { pull }, pull * z]
    }

    /// The distance from the centre in widths. For a sigmoid it rises with the degree.
    #[inline]
    fn offset(&self, value: f64) -> f64 {
        let z = (value - self.centre) / self.width;
        if self.shape == Shape::Below { -z } else { z }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slopes_match_finite_differences() {
        for shape in [Shape::Near, Shape::Above, Shape::Below] {
            let condition =
                Condition { input: 0, shape, centre: 0.3, width: 0.7, slope_unit: None };
            let (step, value) = (1e-6, 1.1);
            let moved = [
                Condition { centre: 0.3 + 0.7 * step, ..condition },
                Condition { width: 0.7 * f64::exp(step), ..condition },
            ];
            let degree = |condition: Condition| ShortRule::new(vec![condition]).strength(&[value]);
            let slopes = condition.log_slopes(value, condition.opposite().map_or(1.0, degree));
            for (moved, slope) in moved.into_iter().zip(slopes) {
                let change = (degree(moved) / degree(condition)).ln() / step;
                assert!((change - slope).abs() < 1e-4, "{shape:?}: {change} {slope}");
            }
        }
    }
}

//! Drops the inputs that a rule's consequents hardly use.

use serde::{Deserialize, Serialize};

use crate::Rls;
use crate::vector::{approach, picked};

/// An input goes when its slope has been below this share of the rule's steepest.
const LEAST_SHARE: f64 = 0.05;
/// The firing that a rule must gather, for each of its coefficients, before it is judged.
const GRACE: f64 = 3.0;

/// The mean size of each slope over a rule's life. The inputs must have one scale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Selection {
    firing: f64,
    sizes: Vec<f64>,
    is_dropped: Vec<bool>,
}

impl Selection {
    pub(crate) fn new(inputs: usize) -> Self {
        Self { firing: 0.0, sizes: vec![0.0; inputs], is_dropped: vec![false; inputs] }
    }

    pub(crate) fn fits(&self, inputs: usize) -> bool {
        self.sizes.len() == inputs && self.is_dropped.len() == inputs
    }

    /// Counts the slopes of a rule that fired with this weight. Later ones count more.
    pub(crate) fn observe(&mut self, consequents: &Rls, weight: f64) {
        self.firing += weight;
        let share = 2.0 * weight / (self.firing + 1.0);
        for (input, size) in self.sizes.iter_mut().enumerate() {
            let now: f64 = consequents.coefficients().map(|row| row[input + 1].abs()).sum();
            approach(std::slice::from_mut(size), &[now], share);
        }
        if self.firing > GRACE * consequents.size() as f64 {
            let least = LEAST_SHARE * self.sizes.iter().copied().fold(0.0, f64::max);
            for (is_dropped, &size) in self.is_dropped.iter_mut().zip(&self.sizes) {
                *is_dropped |= size < least;
            }
        }
    }

    pub(crate) fn dropped(&self) -> impl Iterator<Item = usize> {
        (0..self.sizes.len()).filter(|&input| self.is_dropped[input])
    }

    /// Its inputs become those that had these indices.
    pub(crate) fn reorder(&mut self, inputs: &[usize]) {
        (self.sizes, self.is_dropped) =
            (picked(&self.sizes, inputs), picked(&self.is_dropped, inputs));
    }

    /// Holds the slopes of dropped inputs at 0, and keeps the rule's value at its centre.
    pub(crate) fn apply(&self, consequents: &mut Rls, centre: &[f64]) {
        for input in self.dropped() {
            consequents.coefficients_mut().for_each(|row| row[0] += row[input + 1] * centre[input]);
            consequents.clear(input + 1, 0.0);
        }
    }
}

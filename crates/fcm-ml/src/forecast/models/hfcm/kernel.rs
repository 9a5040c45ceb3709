use fcm_data::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::decomposition::{range, read, read_out};
use super::{Decomposition, SearchSpace};

/// The points of the range at which the way back to a value is fitted.
const POINTS: usize = 50;

/// A value's nearness to even centres over the training range, by Gaussians twice as wide as their spacing.
/// Ridge regression leads back to the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Kernels {
    /// The centres of each column. Validation chooses them, unless they are given.
    #[schemars(range(min = 2, max = 30))]
    pub kernels: usize,
}

impl Decomposition for Kernels {
    fn count(self) -> usize {
        self.kernels
    }

    /// The ends of the range, and the read-out.
    fn learned_count(self) -> usize {
        2 + self.kernels + 1
    }

    fn learn(self, _rows: &[f64], values: &[f64]) -> Result<Vec<f64>> {
        let ends @ [low, high] = range(values);
        let points: Vec<_> =
            (0..=POINTS).map(|at| low + (high - low) * at as f64 / POINTS as f64).collect();
        Ok([&ends[..], &read_out(&self.split(points.clone(), &ends), &points)?].concat())
    }

    fn split(self, window: Vec<f64>, learned: &[f64]) -> Vec<Vec<f64>> {
        let (low, spacing) = (learned[0], (learned[1] - learned[0]) / (self.kernels - 1) as f64);
        let nearness = |kernel: usize, value: &f64| {
            (-((value - low) / spacing - kernel as f64).powi(2) / 8.0).exp()
        };
        (0..self.kernels)
            .map(|kernel| window.iter().map(|value| nearness(kernel, value)).collect())
            .collect()
    }

    fn join(self, concepts: &[f64], learned: &[f64]) -> f64 {
        read(concepts, &learned[2..])
    }

    fn candidates(_space: &SearchSpace) -> (Vec<Self>, &'static [usize]) {
        (vec![Self { kernels: 5 }, Self { kernels: 9 }], &[1, 2, 5, 8])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kernels_match_a_hand_calculation_and_lead_back_to_the_value() {
        let kernels = Kernels { kernels: 5 };
        let learned = kernels.learn(&[], &[10.0, 18.0]).unwrap();
        // The centres are 2 apart, so 14 is one deviation from the first.
        let concepts: Vec<_> = kernels.split(vec![14.0], &learned).concat();
        assert_eq!((concepts[0], concepts[2]), ((-0.5_f64).exp(), 1.0));
        assert!(
            (kernels.join(&kernels.split(vec![11.3], &learned).concat(), &learned) - 11.3).abs()
                < 0.03
        );
    }
}

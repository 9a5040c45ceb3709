//! The sparse autoencoder of SAE-FCM, which encodes each single value.

use fcm_data::observer::unwatched;
use fcm_data::{Bounds, Random, Result};
use fcm_learn::gradient::LossFunction;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::decomposition::{range, read, read_out};
use super::{Decomposition, SearchSpace};
use crate::support::minimise;

/// Single values are all that it sees, so these many quantiles stand for them.
const QUANTILES: usize = 40;
const STEPS: usize = 150;
/// Each unit's wanted mean, and the penalties on missing that and on negative weights.
const SPARSITY: f64 = 0.1;
const SPARSITY_PENALTY: f64 = 10.0;
const NEGATIVE_PENALTY: f64 = 0.05;

/// The hidden units of a sigmoid autoencoder, which are mostly off. Ridge regression leads back to the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Autoencoder {
    /// The hidden units of each column. Validation chooses them, unless they are given.
    #[schemars(range(min = 1, max = 100))]
    pub units: usize,
    /// Seeds the first weights.
    pub seed: u64,
}

/// Half the mean squared error, with both penalties. A point has each unit's weight, bias and weight in
/// the decoder, and then the decoder's bias.
struct Loss {
    values: Vec<f64>,
}

impl Default for Autoencoder {
    fn default() -> Self {
        Self { units: 4, seed: fcm_core::DEFAULT_SEED }
    }
}

impl Decomposition for Autoencoder {
    fn count(self) -> usize {
        self.units
    }

    /// Each unit's weight and bias in the column's own units, and the read-out.
    fn learned_count(self) -> usize {
        3 * self.units + 1
    }

    fn learn(self, _rows: &[f64], values: &[f64]) -> Result<Vec<f64>> {
        let ([low, high], mut sorted) = (range(values), values.to_vec());
        sorted.sort_unstable_by(f64::total_cmp);
        let quantiles: Vec<_> = (0..=QUANTILES)
            .filter_map(|at| sorted.get(at * sorted.len().saturating_sub(1) / QUANTILES).copied())
            .collect();
        // The middle half of the decoder's range leaves room for later values.
        let (slope, offset) = (0.5 / (high - low), 0.25 - 0.5 * low / (high - low));
        let mut loss =
            Loss { values: quantiles.iter().map(|value| offset + slope * value).collect() };
        let (mut random, reach) = (Random::new(self.seed), (6.0 / (self.units + 2) as f64).sqrt());
        let start: Vec<_> = (0..self.learned_count()).map(|_| reach * random.uniform()).collect();
        let found =
            minimise(&mut loss, &start, &vec![Bounds::FREE; start.len()], STEPS, unwatched())?;
        let encoder: Vec<_> = found
            .chunks_exact(3)
            .flat_map(|unit| [unit[0] * slope, unit[1] + unit[0] * offset])
            .collect();
        let read_out = read_out(&self.split(quantiles.clone(), &encoder), &quantiles)?;
        Ok([encoder, read_out].concat())
    }

    fn split(self, window: Vec<f64>, learned: &[f64]) -> Vec<Vec<f64>> {
        let along =
            |unit: &[f64]| window.iter().map(|value| sigmoid(unit[0] * value + unit[1])).collect();
        learned.chunks(2).take(self.units).map(along).collect()
    }

    fn join(self, concepts: &[f64], learned: &[f64]) -> f64 {
        read(concepts, &learned[2 * self.units..])
    }

    fn candidates(_space: &SearchSpace) -> (Vec<Self>, &'static [usize]) {
        ([4, 10].map(|units| Self { units, ..Self::default() }).into(), &[2, 4, 8])
    }
}

impl LossFunction for Loss {
    fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let (rows, last) = (self.values.len() as f64, point.len() - 1);
        let along = |unit: &[f64]| {
            self.values.iter().map(|value| sigmoid(unit[0] * value + unit[1])).collect()
        };
        let hidden: Vec<Vec<_>> = point.chunks_exact(3).map(along).collect();
        let mut loss = 0.0;
        let delta = |(row, value): (usize, &f64)| {
            let sum: f64 = hidden
                .iter()
                .zip(point.chunks_exact(3))
                .map(|(hidden, unit)| hidden[row] * unit[2])
                .sum();
            let output = sigmoid(sum + point[last]);
            loss += (output - value).powi(2) / (2.0 * rows);
            (output - value) * output * (1.0 - output) / rows
        };
        let deltas: Vec<_> = self.values.iter().enumerate().map(delta).collect();
        gradient[last] = deltas.iter().sum();
        for ((unit, slopes), hidden) in
            point.chunks_exact(3).zip(gradient.chunks_exact_mut(3)).zip(&hidden)
        {
            let mean = (hidden.iter().sum::<f64>() / rows).clamp(1e-12, 1.0 - 1e-12);
            let divergence = SPARSITY * (SPARSITY / mean).ln()
                + (1.0 - SPARSITY) * ((1.0 - SPARSITY) / (1.0 - mean)).ln();
            let by_mean =
                SPARSITY_PENALTY * ((1.0 - SPARSITY) / (1.0 - mean) - SPARSITY / mean) / rows;
            let [into, out_of] = [unit[0], unit[2]].map(|weight| weight.min(0.0));
            loss +=
                SPARSITY_PENALTY * divergence + NEGATIVE_PENALTY * (into * into + out_of * out_of);
            slopes.copy_from_slice(&[
                2.0 * NEGATIVE_PENALTY * into,
                0.0,
                2.0 * NEGATIVE_PENALTY * out_of,
            ]);
            for ((hidden, delta), value) in hidden.iter().zip(&deltas).zip(&self.values) {
                let by_raw = (delta * unit[2] + by_mean) * hidden * (1.0 - hidden);
                slopes[0] += by_raw * value;
                slopes[1] += by_raw;
                slopes[2] += delta * hidden;
            }
        }
        loss
    }
}

fn sigmoid(raw: f64) -> f64 {
    1.0 / (1.0 + (-raw).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let point = vec![0.8, -1.0, -0.6, -0.5, -2.0, 1.1, 0.3];
        crate::support::assert_gradient(&mut Loss { values: vec![0.3, 0.45, 0.7] }, point);
    }

    #[test]
    fn its_units_are_mostly_off_and_lead_back_to_the_value() {
        let (encoder, values) =
            (Autoencoder::default(), Vec::from_iter((0..=40).map(|at| 200.0 + f64::from(at))));
        let learned = encoder.learn(&[], &values).unwrap();
        for unit in encoder.split(values, &learned) {
            assert!((unit.iter().sum::<f64>() / 41.0 - SPARSITY).abs() < 0.01);
        }
        let back = encoder.join(&encoder.split(vec![215.0], &learned).concat(), &learned);
        assert!((back - 215.0).abs() < 2.0, "{back}");
    }
}

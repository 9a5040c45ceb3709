//! Very sparse random projection (Li, Hastie and Church, 2006).

use fcm_data::Random;
use serde::{Deserialize, Serialize};

const FEWEST: usize = 8;

/// For each new input, each `(old input, factor)`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Projection(Vec<Vec<(usize, f64)>>);

impl Projection {
    /// `None` if the inputs are too few to compress. Each old input takes part at least once, and each new one has
    /// a variance of 1 if the old ones do and are unrelated.
    pub(super) fn new(inputs: usize, seed: u64) -> Option<Self> {
        let (root, mut random) = ((inputs as f64).sqrt(), Random::new(seed));
        let size = ((2.0 * root) as usize).max(FEWEST);
        let row = |at: usize| {
            let taken: Vec<_> = (0..inputs)
                .filter(|input| input % size == at || random.uniform() < root.recip())
                .collect();
            taken
                .iter()
                .map(|&input| {
                    (input, (taken.len() as f64).sqrt().recip().copysign(random.signed()))
                })
                .collect()
        };
        (size < inputs).then(|| Self((0..size).map(row).collect()))
    }

    pub(super) fn size(&self) -> usize {
        self.0.len()
    }

    pub(super) fn fits(&self, inputs: usize) -> bool {
        self.size() > 0 && self.0.iter().flatten().all(|&(input, _)| input < inputs)
    }

    pub(super) fn apply(&self, inputs: &[f64]) -> impl Iterator<Item = f64> {
        self.0.iter().map(|row| row.iter().map(|&(input, factor)| factor * inputs[input]).sum())
    }

    /// An intercept and slopes for the new inputs, as those for the old.
    pub(super) fn expand(&self, coefficients: &[f64], inputs: usize) -> Vec<f64> {
        let mut all = vec![0.0; inputs + 1];
        all[0] = coefficients[0];
        self.0.iter().zip(&coefficients[1..]).for_each(|(row, slope)| {
            row.iter().for_each(|&(input, factor)| all[input + 1] += slope * factor)
        });
        all
    }
}

//! Very sparse random projection (Li, Hastie and Church, 2006).

use fcm_data::Random;
use serde::{Deserialize, Serialize};

use super::bank::PRIOR;
use crate::vector::dot;
use crate::{Affine, Dimensions, Rescaling, Rls};

const FEWEST: usize = 8;
/// The share of a rule's error that one step on its matrix takes away, at most.
const TUNING_RATE: f64 = 0.5;

/// For each new input, each `(old input, factor)`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Projection(Vec<Vec<(usize, f64)>>);

impl Projection {
    /// `None` if the inputs are too few to compress. Each old input takes part at least once, and each new one has
    /// a variance of 1 if the old ones do and are unrelated.
    pub(super) fn new(inputs: usize, seed: u64) -> Option<Self> {
        Self::of_size(inputs, (2.0 * (inputs as f64).sqrt()) as usize, seed)
    }

    fn of_size(inputs: usize, size: usize, seed: u64) -> Option<Self> {
        let (root, mut random) = ((inputs as f64).sqrt(), Random::new(seed));
        let size = size.max(FEWEST);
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
        self.expand_into(coefficients, &mut all);
        all
    }

    fn expand_into(&self, coefficients: &[f64], all: &mut [f64]) {
        all.fill(0.0);
        all[0] = coefficients[0];
        self.0.iter().zip(&coefficients[1..]).for_each(|(row, slope)| {
            row.iter().for_each(|&(input, factor)| all[input + 1] += slope * factor)
        });
    }
}

/// One rule's consequents on inputs that its own matrix compresses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Compression {
    matrix: Projection,
    consequents: Rls,
}

impl Compression {
    /// It begins with the values that `first` has at the centre. `None` if the inputs are too few to compress.
    pub(super) fn new(first: &Rls, centre: &[f64], seed: u64) -> Option<Self> {
        let matrix = Projection::of_size(centre.len(), centre.len() / 2, seed)?;
        let mut consequents = Rls::new(matrix.size() + 1, first.dimensions().outputs, PRIOR);
        for (row, full) in consequents.coefficients_mut().zip(first.coefficients()) {
            row[0] = full[0] + dot(&full[1..], centre);
        }
        Some(Self { matrix, consequents })
    }

    pub(super) fn fits(&self, Dimensions { inputs, outputs }: Dimensions) -> bool {
        self.matrix.fits(inputs)
            && self.consequents.fits(Dimensions::new(self.matrix.size(), outputs))
    }

    /// One step of RLS with this weight and forgetting, and then one on the matrix for what error is left.
    pub(super) fn learn(
        &mut self,
        [inputs, targets]: [&[f64]; 2],
        [weight, forgetting]: [f64; 2],
        terms: &mut Vec<f64>,
    ) {
        terms.clear();
        terms.push(1.0);
        terms.extend(self.matrix.apply(inputs));
        self.consequents.forget(forgetting);
        self.consequents.update(terms, targets, weight);
        self.tune([inputs, targets], terms, TUNING_RATE * weight);
    }

    /// Normalised gradient descent on the entries that are not 0, so the matrix stays sparse.
    fn tune(&mut self, [inputs, targets]: [&[f64]; 2], terms: &[f64], rate: f64) {
        let mut norm = 1.0;
        for (at, row) in self.matrix.0.iter().enumerate() {
            let slopes: f64 = self.consequents.coefficients().map(|all| all[at + 1].powi(2)).sum();
            norm += slopes * row.iter().map(|&(input, _)| inputs[input].powi(2)).sum::<f64>();
        }
        for (coefficients, target) in self.consequents.coefficients().zip(targets) {
            let step = rate * (target - dot(coefficients, terms)) / norm;
            for (row, slope) in self.matrix.0.iter_mut().zip(&coefficients[1..]) {
                row.iter_mut().for_each(|(input, factor)| *factor += step * slope * inputs[*input]);
            }
        }
    }

    /// Sets consequents on all inputs to the same function.
    pub(super) fn expand_into(&self, full: &mut Rls) {
        let each = self.consequents.coefficients().zip(full.coefficients_mut());
        each.for_each(|(coefficients, all)| self.matrix.expand_into(coefficients, all));
    }

    pub(super) fn add_output(&mut self) {
        self.consequents.add_output();
    }

    /// The matrix takes up the gains, so that the compressed inputs only shift.
    pub(super) fn rescale(&mut self, change: Rescaling<'_>) {
        let shift = |row: &mut Vec<(usize, f64)>| {
            let mut image = 0.0;
            for (input, factor) in row {
                *factor /= change.inputs[*input].gain;
                image += *factor * change.inputs[*input].apply(0.0);
            }
            Affine { image, ..Affine::IDENTITY }
        };
        let inputs: Vec<_> = self.matrix.0.iter_mut().map(shift).collect();
        self.consequents.rescale(Rescaling { inputs: &inputs, ..change });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_matrix_steps_along_finite_differences() {
        let mut random = Random::new(1);
        let inputs: Vec<_> = (0..20).map(|_| random.normal()).collect();
        let mut compression = Compression::new(&Rls::new(21, 1, 1.0), &inputs, 2).unwrap();
        compression
            .consequents
            .coefficients_mut()
            .flatten()
            .for_each(|slope| *slope = random.normal());
        let terms = |own: &Compression| -> Vec<_> {
            [1.0].into_iter().chain(own.matrix.apply(&inputs)).collect()
        };
        let loss = |row: usize, step: f64| {
            let mut moved = compression.clone();
            moved.matrix.0[row][0].1 += step;
            (7.0 - dot(moved.consequents.coefficients().next().unwrap(), &terms(&moved))).powi(2)
        };
        let mut tuned = compression.clone();
        tuned.tune([&inputs, &[7.0]], &terms(&compression), 0.1);
        let ratios: Vec<_> = (0..10)
            .map(|row| {
                let step = tuned.matrix.0[row][0].1 - compression.matrix.0[row][0].1;
                step / ((loss(row, 1e-5) - loss(row, -1e-5)) / 2e-5)
            })
            .collect();
        assert!(
            ratios.iter().all(|ratio| *ratio < 0.0 && (ratio / ratios[0] - 1.0).abs() < 1e-5),
            "{ratios:?}"
        );
    }
}

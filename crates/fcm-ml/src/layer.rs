//! Weights from inputs to outputs, with a bias for each output.

use faer::{Mat, MatRef};
use fcm_data::model::Shape;
use fcm_data::numeric::{Moments, gram, product};
use fcm_data::{Result, Samples, Scaler};
use serde::{Deserialize, Serialize};

use crate::support::{add_to_columns, leave_vectors, softmax};

/// Its parameters are the weights, input by input, and then the biases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Layer {
    pub(crate) weights: Samples,
    pub(crate) biases: Vec<f64>,
}

impl Layer {
    /// The layer of least `mean squared error + penalty * |weights|²`, where a weight counts for each
    /// standard deviation of its input.
    pub(crate) fn ridge(
        inputs: MatRef<'_, f64>,
        targets: MatRef<'_, f64>,
        penalty: f64,
    ) -> Result<Self> {
        let (width, outputs) = (inputs.ncols(), targets.ncols());
        let mut design = inputs.to_owned();
        design.resize_with(inputs.nrows(), width + outputs + 1, |_, _| 1.0);
        design.subcols_mut(width, outputs).copy_from(targets);
        let standard = Scaler::standard(&Samples::from_view(inputs), 1.0);
        let units: Vec<_> = standard.columns().iter().map(|&[_, deviation]| deviation).collect();
        let (moments, means) = Moments::centred(gram(design.as_ref()).as_ref(), &units);
        let solved = moments.ridge(penalty)?;
        let weights =
            Samples::from_fn(width, outputs, |at, output| solved[(at, output)] / units[at]);
        let bias = |output: usize| {
            let at_means = weights.column(output).zip(&means).map(|(weight, mean)| weight * mean);
            means[width + output] - at_means.sum::<f64>()
        };
        Ok(Self { biases: (0..outputs).map(bias).collect(), weights })
    }

    /// The layer whose outputs are `factor * output + offset`.
    pub(crate) fn rescaled(mut self, factor: f64, offset: f64) -> Self {
        self.weights.values_mut().iter_mut().for_each(|weight| *weight *= factor);
        self.biases.iter_mut().for_each(|bias| *bias = factor * *bias + offset);
        self
    }

    /// The number of outputs, if it takes so many inputs and its parts fit each other.
    pub(crate) fn shape(&self, features: usize) -> Option<Shape> {
        let outputs = self.biases.len();
        (self.weights.shape() == [features, outputs]).then_some(Shape { features, outputs })
    }

    /// The outputs before any activation.
    pub(crate) fn raw(&self, inputs: MatRef<'_, f64>) -> Mat<f64> {
        let mut raw = product(inputs, self.weights.view());
        add_to_columns(&mut raw, &self.biases);
        raw
    }

    pub(crate) fn parameter_count(&self) -> usize {
        self.weights.values().len() + self.biases.len()
    }

    pub(crate) fn parameters(&self) -> Vec<f64> {
        [self.weights.values(), &self.biases].concat()
    }

    pub(crate) fn load(&mut self, parameters: &[f64]) {
        let (weights, biases) = parameters.split_at(self.weights.values().len());
        self.weights.values_mut().copy_from_slice(weights);
        self.biases.copy_from_slice(biases);
    }

    /// A loss's slopes by the parameters, from those by the raw outputs.
    pub(crate) fn fill_gradient(inputs: MatRef<'_, f64>, by_raw: &Mat<f64>, gradient: &mut [f64]) {
        let by_weight = product(by_raw.transpose(), inputs);
        let mut chunks = gradient.chunks_mut(by_raw.ncols());
        for (input, slopes) in (0..inputs.ncols()).zip(&mut chunks) {
            slopes.copy_from_slice(by_weight.col_as_slice(input));
        }
        for (output, slope) in chunks.flatten().enumerate() {
            *slope = by_raw.col_as_slice(output).iter().sum();
        }
    }
}

/// The rows' summed cross-entropy. Each logit is replaced by the slope of that sum.
pub(crate) fn cross_entropy(logits: &mut Mat<f64>, labels: &[usize]) -> f64 {
    let (mut loss, mut shares) = (0.0, vec![0.0; logits.ncols()]);
    leave_vectors();
    for (row, &label) in labels.iter().enumerate() {
        shares.iter_mut().enumerate().for_each(|(class, share)| *share = logits[(row, class)]);
        softmax(&mut shares);
        loss -= shares[label].max(f64::MIN_POSITIVE).ln();
        shares[label] -= 1.0;
        shares.iter().enumerate().for_each(|(class, &slope)| logits[(row, class)] = slope);
    }
    loss
}

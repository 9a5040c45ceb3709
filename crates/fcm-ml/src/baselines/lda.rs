use faer::{Mat, Scale};
use fcm_data::model::{Dataset, Estimator, Predictor, Shape};
use fcm_data::numeric::{RidgeSolver, gram, product};
use fcm_data::{Result, Samples, Scaler, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::support::{add_to_columns, by_blocks, scaled, softmax};

/// Linear discriminant analysis: Gaussian classes that share one covariance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Lda {
    /// How far the covariance is shrunk toward its diagonal; 0 by default.
    #[schemars(range(min = 0, max = 1))]
    pub shrinkage: f64,
}

/// A fitted [`Lda`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LdaModel {
    scaler: Scaler,
    weights: Samples,
    biases: Vec<f64>,
}

impl Estimator for Lda {
    type Model = LdaModel;

    fn fit(&self, data: &Dataset) -> Result<LdaModel> {
        let (labels, classes) = (data.labels_for("lda")?, data.output_names().len());
        params::check(self)?;
        let scaler = Scaler::standard(data.features(), 1.0);
        let (mut rows, mut counts) = (scaled(&scaler, data.features().view()), vec![0.0; classes]);
        labels.iter().for_each(|&label| counts[label] += 1.0);
        let mut means = Mat::<f64>::zeros(scaler.width(), classes);
        for at in 0..scaler.width() {
            let column = rows.col_as_slice_mut(at);
            column
                .iter()
                .zip(labels)
                .for_each(|(value, &label)| means[(at, label)] += value / counts[label]);
            column.iter_mut().zip(labels).for_each(|(value, &label)| *value -= means[(at, label)]);
        }
        let pooled = gram(rows.as_ref()) * Scale(((data.rows() - classes).max(1) as f64).recip());
        let shrunk = Mat::from_fn(pooled.nrows(), pooled.ncols(), |i, j| {
            pooled[(i, j)] * if i == j { 1.0 } else { 1.0 - self.shrinkage }
        });
        let weights = RidgeSolver::new(shrunk.as_ref(), 1e-8)?.solve(means.as_ref());
        let bias = |class: usize| {
            (counts[class] / data.rows() as f64).ln()
                - weights.col(class).transpose() * means.col(class) / 2.0
        };
        Ok(LdaModel {
            scaler,
            biases: (0..classes).map(bias).collect(),
            weights: Samples::from_view(weights.as_ref()),
        })
    }

    fn candidates(&self) -> Vec<Self> {
        [self.shrinkage, 0.1, 1.0].map(|shrinkage| Self { shrinkage }).into()
    }
}

impl Predictor for LdaModel {
    fn shape(&self) -> Option<Shape> {
        let (features, outputs) = (self.scaler.width(), self.biases.len());
        (self.weights.shape() == [features, outputs]).then_some(Shape { features, outputs })
    }

    fn scores(&self, features: &Samples) -> Samples {
        by_blocks(features, self.biases.len(), |rows| {
            let mut scores = product(scaled(&self.scaler, rows).as_ref(), self.weights.view());
            add_to_columns(&mut scores, &self.biases);
            scores
        })
    }

    fn to_probabilities(&self, scores: &mut [f64]) -> bool {
        softmax(scores);
        true
    }
}

use fcm_data::model::{Dataset, Estimator, Predictor, Shape};
use fcm_data::{Result, Samples, Scaler, params};
use linfa_nn::distance::L2Dist;
use linfa_nn::{KdTree, NearestNeighbour};
use ndarray::{ArrayView1, ArrayView2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::support::by_rows;

/// Weighted k-nearest neighbours on standardised features, found by linfa-nn. Each counts with 1 over
/// its squared distance. The model keeps its training rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Neighbours {
    /// How many of the nearest rows count; 10 by default.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub k: usize,
}

/// A fitted [`Neighbours`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NeighboursModel {
    count: usize,
    scaler: Scaler,
    rows: Samples,
    outputs: Samples,
}

impl Default for Neighbours {
    fn default() -> Self {
        Self { k: 10 }
    }
}

impl Estimator for Neighbours {
    type Model = NeighboursModel;

    fn fit(&self, data: &Dataset) -> Result<NeighboursModel> {
        params::check(self)?;
        let scaler = Scaler::standard(data.features(), 1.0);
        let (count, rows) = (self.k.min(data.rows()), scaler.scaled(data.features()));
        Ok(NeighboursModel { count, scaler, rows, outputs: data.outputs() })
    }

    fn candidates(&self) -> Vec<Self> {
        [self.k, 1, 4, 30].map(|k| Self { k }).into()
    }
}

impl Predictor for NeighboursModel {
    fn shape(&self) -> Option<Shape> {
        let (features, outputs) = (self.scaler.width(), self.outputs.width());
        let is_consistent = self.rows.shape() == [self.outputs.len(), features]
            && (1..=self.rows.len()).contains(&self.count);
        is_consistent.then_some(Shape { features, outputs })
    }

    fn holds_rows(&self) -> bool {
        true
    }

    fn scores(&self, features: &Samples) -> Samples {
        let rows = ArrayView2::from_shape(self.rows.shape(), self.rows.values())
            .expect("the shape is the rows' own");
        let index = KdTree::new().from_batch(&rows, L2Dist).expect("there is a feature");
        by_rows(&self.scaler.scaled(features), self.outputs.width(), |query, scores| {
            let mut total = 0.0;
            for (row, at) in
                index.k_nearest(ArrayView1::from(query), self.count).unwrap_or_default()
            {
                let weight = (row.iter().zip(query).map(|(a, b)| (a - b) * (a - b)).sum::<f64>()
                    + 1e-12)
                    .recip();
                scores
                    .iter_mut()
                    .zip(self.outputs.row(at))
                    .for_each(|(sum, output)| *sum += weight * output);
                total += weight;
            }
            scores.iter_mut().for_each(|score| *score /= total.max(f64::MIN_POSITIVE));
        })
    }
}

//! Plain models to set beside the maps.

mod forest;
mod growth;
mod lda;
mod mlp;
#[cfg(feature = "linfa")]
mod neighbours;
mod tree;

use fcm_data::model::{Dataset, Estimator, Predictor, Shape};
use fcm_data::{Result, Samples};
pub use forest::{Forest, ForestModel};
pub use lda::{Lda, LdaModel};
pub use mlp::{Mlp, MlpModel};
#[cfg(feature = "linfa")]
pub use neighbours::{Neighbours, NeighboursModel};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use tree::{Tree, TreeModel};

/// Always predicts the most common class, or each target's mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Trivial;

/// A fitted [`Trivial`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrivialModel {
    features: usize,
    means: Vec<f64>,
}

impl Estimator for Trivial {
    type Model = TrivialModel;

    fn fit(&self, data: &Dataset) -> Result<TrivialModel> {
        let mean =
            |at| (0..data.rows()).map(|row| data.output(row, at)).sum::<f64>() / data.rows() as f64;
        Ok(TrivialModel {
            features: data.features().width(),
            means: (0..data.output_names().len()).map(mean).collect(),
        })
    }

    fn candidates(&self) -> Vec<Self> {
        vec![Self]
    }
}

impl Predictor for TrivialModel {
    fn shape(&self) -> Option<Shape> {
        (!self.means.is_empty())
            .then_some(Shape { features: self.features, outputs: self.means.len() })
    }

    fn scores(&self, features: &Samples) -> Samples {
        Samples::from_fn(features.len(), self.means.len(), |_, at| self.means[at])
    }

    fn to_probabilities(&self, _: &mut [f64]) -> bool {
        true
    }
}

//! What classifiers and regressors share: their traits, their data, and how they are tested.

mod dataset;
mod explain;
mod folds;
mod scores;
mod tuned;

use std::fmt::Debug;

pub use dataset::{Dataset, Targets};
pub use explain::{contributions, relevance};
pub use folds::Folds;
pub use scores::{Confusion, Errors};
pub use tuned::Tuned;

use crate::{Result, Samples, argmax};

/// The settings of a classifier or regressor. It does any scaling that it needs.
pub trait Estimator: Debug + Send + Sync {
    /// What fitting gives.
    type Model: Predictor;

    /// Fits a model afresh. The same data gives the same model.
    fn fit(&self, data: &Dataset) -> Result<Self::Model>;
}

/// A fitted classifier or regressor.
pub trait Predictor: Debug + Send + Sync {
    /// Its numbers of features and of outputs. `None` if its parts do not fit each other, as in a
    /// damaged file.
    fn shape(&self) -> Option<[usize; 2]>;

    /// For each row, a score for each class, of which the greatest wins, or a value for each target.
    /// Use [`predict`](Self::predict) unless the shapes are known to be right: this may panic if not.
    fn scores(&self, features: &Samples) -> Samples;

    /// Turns one row's scores into probabilities. Returns `false` if the model has none.
    fn to_probabilities(&self, scores: &mut [f64]) -> bool {
        let _ = scores;
        false
    }

    /// The scores, once the shapes are checked.
    fn predict(&self, features: &Samples) -> Result<Samples> {
        let [width, _] = self.shape().ok_or(crate::Error::Damaged)?;
        crate::error::check_len("features", width, features.width())?;
        Ok(self.scores(features))
    }

    /// The class of each row.
    fn classify(&self, features: &Samples) -> Result<Vec<usize>> {
        Ok(self.predict(features)?.rows().map(argmax).collect())
    }
}

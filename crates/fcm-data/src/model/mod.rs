//! What classifiers and regressors share: their traits, their data, and how they are tested.
//!
//! ```
//! use fcm_data::model::{Dataset, Estimator, Predictor, Shape};
//! use fcm_data::{Result, Samples};
//!
//! /// Always predicts the first row's outputs.
//! #[derive(Debug)]
//! struct FirstRow;
//!
//! #[derive(Debug)]
//! struct Constant {
//!     features: usize,
//!     scores: Vec<f64>,
//! }
//!
//! impl Estimator for FirstRow {
//!     type Model = Constant;
//!
//!     fn fit(&self, data: &Dataset) -> Result<Constant> {
//!         Ok(Constant { features: data.features().width(), scores: data.outputs().row(0).to_vec() })
//!     }
//! }
//!
//! impl Predictor for Constant {
//!     fn shape(&self) -> Option<Shape> {
//!         Some(Shape { features: self.features, outputs: self.scores.len() })
//!     }
//!
//!     fn scores(&self, features: &Samples) -> Samples {
//!         Samples::from_fn(features.len(), self.scores.len(), |_, output| self.scores[output])
//!     }
//! }
//!
//! let data = Dataset::classes(Samples::from_rows(&[[0.5], [2.0]])?, vec![1, 0])?;
//! assert_eq!(FirstRow.fit(&data)?.classify(data.features())?, [1, 1]);
//! # Ok::<(), fcm_data::Error>(())
//! ```

mod dataset;
mod explain;
mod folds;
mod tuning;

use std::fmt::Debug;

pub use dataset::{Dataset, ModelNames, Targets};
pub use explain::{contributions, relevance};
pub use folds::Folds;
pub use tuning::{Chosen, Tuned};

use crate::error::check_len;
use crate::observer::{Watch, report};
use crate::{Error, Result, Samples, argmax};

/// The settings of a classifier or regressor. It does any scaling that it needs.
pub trait Estimator: Debug + Send + Sync {
    /// What fitting gives.
    type Model: Predictor;

    /// Fits a model afresh. The same data gives the same model.
    ///
    /// # Errors
    /// [`Error::Setting`] for a setting outside its range, and [`Error::Unsupported`] or
    /// [`Error::TooLarge`] for data that the model cannot take.
    fn fit(&self, data: &Dataset) -> Result<Self::Model>;

    /// As [`fit`](Self::fit), with an observer. By default that hears only of the start and the end.
    ///
    /// # Errors
    /// Also [`Error::Cancelled`].
    fn fit_watched(&self, data: &Dataset, watch: Watch<'_>) -> Result<Self::Model> {
        report(watch, 0.0)?;
        let model = self.fit(data)?;
        report(watch, 1.0).map(|()| model)
    }

    /// The settings among which tuning chooses, with these first. By default there are none, and the
    /// model cannot be tuned.
    fn candidates(&self) -> Vec<Self>
    where
        Self: Sized,
    {
        Vec::new()
    }

    /// Fits the best of the [`candidates`](Self::candidates). By default it is found by three-fold
    /// validation within `data`: classes by accuracy, and numbers by squared error in standard
    /// deviations. Of equally good ones the first wins.
    ///
    /// # Errors
    /// Those of fitting any candidate, and [`Error::Empty`] if there is none.
    fn tune(&self, data: &Dataset, watch: Watch<'_>) -> Result<Chosen<Self>>
    where
        Self: Sized,
    {
        tuning::by_folds(self.candidates(), data, watch)
    }
}

/// The size of a model's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The number of features that it takes.
    pub features: usize,
    /// The number of classes or targets that it scores.
    pub outputs: usize,
}

/// A fitted classifier or regressor.
pub trait Predictor: Debug + Send + Sync {
    /// Its numbers of features and of outputs. `None` if its parts do not fit each other, as in a
    /// damaged file.
    fn shape(&self) -> Option<Shape>;

    /// For each row, a score for each class, of which the greatest wins, or a value for each target.
    /// Use [`predict`](Self::predict) unless the shapes are known to be right: this may panic if not.
    fn scores(&self, features: &Samples) -> Samples;

    /// Turns one row's scores into probabilities. Returns `false` if the model has none.
    fn to_probabilities(&self, scores: &mut [f64]) -> bool {
        let _ = scores;
        false
    }

    /// The scores, once the shapes are checked.
    ///
    /// # Errors
    /// [`Error::Shape`] for another number of features, [`Error::NoScore`] for a NaN, and [`Error::Damaged`].
    fn predict(&self, features: &Samples) -> Result<Samples> {
        let shape = self.shape().ok_or(Error::Damaged)?;
        check_len("features", shape.features, features.width())?;
        let scores = self.scores(features);
        // Otherwise it would pass for the first class.
        if scores.values().iter().any(|score| score.is_nan()) {
            Err(Error::NoScore)
        } else {
            Ok(scores)
        }
    }

    /// The class of each row.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    fn classify(&self, features: &Samples) -> Result<Vec<usize>> {
        Ok(self.predict(features)?.rows().map(argmax).collect())
    }
}

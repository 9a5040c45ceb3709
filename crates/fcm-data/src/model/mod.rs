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
mod held_out;
mod tuning;

use std::fmt::Debug;

pub use dataset::{Dataset, ModelNames, Targets};
pub(crate) use explain::relevance_watched;
pub use explain::{contributions, relevance};
pub use folds::Folds;
pub use held_out::HeldOutErrors;
pub use tuning::{Chosen, Tuned};

use crate::error::check_len;
use crate::observer::{Watch, report};
use crate::{Error, Result, Samples, argmax};

/// A column needs so many blanks in training for a model to learn what one means.
pub const LEAST_BLANKS: usize = 5;

/// How an estimator takes its data. The default is complete numbers, without weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Intake {
    /// Whether it takes a [raw](Dataset::raw) dataset, with categories and blanks as they are. Its model
    /// must then score an unknown value as the mean over the known ones.
    pub is_raw: bool,
    /// Whether it heeds the rows' [weights](Dataset::weighted).
    pub takes_weights: bool,
    /// Whether it also learns from [rows without a target](Dataset::unlabelled).
    pub takes_unlabelled: bool,
    /// Whether another order of the features would give another model. If so, a pipeline gives them in
    /// their [own order](Dataset::order_by_values).
    pub depends_on_order: bool,
    /// Whether it learns from one row to the next, and so refuses rows that are not
    /// [ordered](Dataset::ordered). If their dates fall, a pipeline gives it the last row first.
    pub needs_time_order: bool,
}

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

    /// How it takes its data.
    fn intake(&self) -> Intake {
        Intake::default()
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

    /// Whether some of its training rows can be read from it, as from a prototype.
    fn holds_rows(&self) -> bool {
        false
    }

    /// For each target, its errors on training rows that it held out, if it has measured those.
    fn held_out_errors(&self) -> Option<&[HeldOutErrors]> {
        None
    }

    /// The mean of its training rows' scores, if it has exact [`contributions`](Self::contributions).
    fn mean_scores(&self) -> Option<Vec<f64>> {
        None
    }

    /// For each row, what each feature adds to each of the [`mean_scores`](Self::mean_scores), if the model
    /// knows that exactly. Otherwise a pipeline estimates it.
    fn contributions(&self, features: &Samples) -> Option<Vec<Samples>> {
        let _ = features;
        None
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

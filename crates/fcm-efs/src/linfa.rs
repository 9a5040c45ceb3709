//! Any [`Method`] as one of linfa's incremental learners.
//!
//! ```
//! use fcm_efs::Method;
//! use linfa::prelude::*;
//! use ndarray::array;
//!
//! let batch = Dataset::new(array![[0.0], [1.0], [2.0], [3.0]], array![1.0, 3.0, 5.0, 7.0]);
//! let model = Method::default().fit_with(None, &batch)?;
//! let model = Method::default().fit_with(Some(model), &batch)?;
//! assert!((model.predict(&array![[1.5]])[(0, 0)] - 4.0).abs() < 0.01);
//! # Ok::<(), fcm_efs::linfa::FitError>(())
//! ```

use fcm_data::model::Predictor;
use linfa::DatasetBase;
use linfa::dataset::AsTargets;
use linfa::traits::{FitWith, PredictInplace};
use ndarray::{Array2, ArrayBase, Data, Ix2};

use crate::{Method, OnlineModel, Samples};

/// Why a batch was not learned.
#[derive(Debug, thiserror::Error)]
pub enum FitError {
    /// The learner refused a row.
    #[error(transparent)]
    Model(#[from] crate::Error),
    /// linfa did.
    #[error(transparent)]
    Linfa(#[from] linfa::Error),
}

/// The targets are numbers. For a method that needs classes, they are a column of 0 and 1 for each.
impl<'a, D: Data<Elem = f64>, T: AsTargets<Elem = f64>> FitWith<'a, ArrayBase<D, Ix2>, T, FitError>
    for Method
{
    type ObjectIn = Option<OnlineModel>;
    type ObjectOut = OnlineModel;

    fn fit_with(
        &self,
        model: Option<OnlineModel>,
        data: &'a DatasetBase<ArrayBase<D, Ix2>, T>,
    ) -> Result<OnlineModel, FitError> {
        let (inputs, targets) = (data.records.ncols(), data.targets.as_targets());
        let targets = Samples::new(
            targets.shape().get(1).copied().unwrap_or(1),
            targets.iter().copied().collect(),
        )?;
        let mut model = match model {
            Some(model) => model,
            None if self.needs_classes() => self.classifier(inputs, targets.width())?,
            None => self.regressor(inputs, targets.width())?,
        };
        for (row, targets) in data.records.rows().into_iter().zip(targets.rows()) {
            crate::Online::learn(&mut model, &row.to_vec(), targets)?;
        }
        Ok(model)
    }
}

/// As with linfa's own models, predicting from the wrong number of features panics.
impl<D: Data<Elem = f64>> PredictInplace<ArrayBase<D, Ix2>, Array2<f64>> for OnlineModel {
    fn predict_inplace(&self, records: &ArrayBase<D, Ix2>, values: &mut Array2<f64>) {
        let features =
            Samples::from_fn(records.nrows(), records.ncols(), |row, at| records[(row, at)]);
        let scores = self.predict(&features).expect("the records have the model's features");
        *values = Array2::from_shape_fn(scores.shape(), |(row, at)| scores.row(row)[at]);
    }

    fn default_target(&self, records: &ArrayBase<D, Ix2>) -> Array2<f64> {
        Array2::zeros((records.nrows(), crate::Online::dimensions(self).outputs))
    }
}

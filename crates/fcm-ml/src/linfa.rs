//! Any estimator as one of linfa's, with its `Fit` and `Predict`.
//!
//! ```
//! use fcm_ml::{Rltcn, linfa::Classifier};
//! use linfa::prelude::*;
//! use ndarray::array;
//!
//! let records = array![[0.1], [0.2], [0.3], [0.7], [0.8], [0.9]];
//! let data = Dataset::new(records, array![5, 5, 5, 9, 9, 9]);
//! let model = Classifier(Rltcn::default()).fit(&data)?;
//! assert_eq!(model.predict(&array![[0.15], [0.85]]), array![5, 9]);
//! # Ok::<(), fcm_ml::linfa::FitError>(())
//! ```

use fcm_data::model::{Dataset, Estimator, Predictor, Targets};
use fcm_data::{Samples, argmax};
use linfa::DatasetBase;
use linfa::dataset::{AsSingleTargets, AsTargets};
use linfa::traits::{Fit, PredictInplace};
use ndarray::{Array1, Array2, ArrayBase, Data, Ix2};

/// An estimator as a linfa classifier, with labels of any ordered type.
#[derive(Clone, Debug)]
pub struct Classifier<E>(pub E);

/// An estimator as a linfa regressor, of one target or several.
#[derive(Clone, Debug)]
pub struct Regressor<E>(pub E);

/// A fitted [`Classifier`]. As with linfa's own, predicting from the wrong number of features panics.
#[derive(Clone, Debug)]
pub struct FittedClassifier<M, L> {
    /// The model.
    pub model: M,
    /// The label of each of its classes.
    pub labels: Vec<L>,
}

/// A fitted [`Regressor`]. It predicts a column for each target.
#[derive(Clone, Debug)]
pub struct FittedRegressor<M>(pub M);

/// Why fitting failed.
#[derive(Debug, thiserror::Error)]
pub enum FitError {
    /// The estimator refused.
    #[error(transparent)]
    Model(#[from] fcm_data::Error),
    /// linfa did.
    #[error(transparent)]
    Linfa(#[from] linfa::Error),
}

impl<E: Estimator, D: Data<Elem = f64>, L: Clone + Ord, T: AsSingleTargets<Elem = L>>
    Fit<ArrayBase<D, Ix2>, T, FitError> for Classifier<E>
{
    type Object = FittedClassifier<E::Model, L>;

    fn fit(&self, data: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object, FitError> {
        let targets = data.targets.as_single_targets();
        let mut labels = targets.to_vec();
        labels.sort();
        labels.dedup();
        let classes =
            targets.iter().map(|label| labels.partition_point(|known| known < label)).collect();
        Ok(FittedClassifier {
            model: self.0.fit(&Dataset::classes(samples(&data.records)?, classes)?)?,
            labels,
        })
    }
}

impl<E: Estimator, D: Data<Elem = f64>, T: AsTargets<Elem = f64>>
    Fit<ArrayBase<D, Ix2>, T, FitError> for Regressor<E>
{
    type Object = FittedRegressor<E::Model>;

    fn fit(&self, data: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object, FitError> {
        let targets = data.targets.as_targets();
        let values = Samples::new(
            targets.shape().get(1).copied().unwrap_or(1),
            targets.iter().copied().collect(),
        )?;
        Ok(FittedRegressor(
            self.0.fit(&Dataset::new(samples(&data.records)?, Targets::Values(values))?)?,
        ))
    }
}

impl<M: Predictor, D: Data<Elem = f64>, L: Clone> PredictInplace<ArrayBase<D, Ix2>, Array1<L>>
    for FittedClassifier<M, L>
{
    fn predict_inplace(&self, records: &ArrayBase<D, Ix2>, labels: &mut Array1<L>) {
        *labels = scores(&self.model, records)
            .rows()
            .map(|scores| self.labels[argmax(scores)].clone())
            .collect();
    }

    fn default_target(&self, records: &ArrayBase<D, Ix2>) -> Array1<L> {
        Array1::from_elem(records.nrows(), self.labels[0].clone())
    }
}

impl<M: Predictor, D: Data<Elem = f64>> PredictInplace<ArrayBase<D, Ix2>, Array2<f64>>
    for FittedRegressor<M>
{
    fn predict_inplace(&self, records: &ArrayBase<D, Ix2>, values: &mut Array2<f64>) {
        let scores = scores(&self.0, records);
        *values = Array2::from_shape_fn(scores.shape(), |(row, at)| scores.row(row)[at]);
    }

    fn default_target(&self, records: &ArrayBase<D, Ix2>) -> Array2<f64> {
        Array2::zeros((records.nrows(), self.0.shape().map_or(0, |shape| shape.outputs)))
    }
}

fn samples<D: Data<Elem = f64>>(records: &ArrayBase<D, Ix2>) -> fcm_data::Result<Samples> {
    Samples::new(records.ncols(), records.iter().copied().collect())
}

fn scores<D: Data<Elem = f64>>(model: &impl Predictor, records: &ArrayBase<D, Ix2>) -> Samples {
    let features = Samples::from_fn(records.nrows(), records.ncols(), |row, at| records[(row, at)]);
    model.predict(&features).expect("the records have the features that the model was fitted to")
}

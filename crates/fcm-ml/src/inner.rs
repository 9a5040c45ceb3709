//! Where the weights between features come from.

use faer::{Mat, Scale};
use fcm_core::Map;
use fcm_data::numeric::{RidgeSolver, gram, product};
use fcm_data::{Error, Result, Samples, Scaler};
use fcm_learn::Prior;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::support::{refused, scaled};

/// Keeps features that repeat each other from giving huge weights.
const STEADYING: f64 = 0.01;

/// Where the weights of a model's inner map come from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Inner {
    /// The model's own estimate from the features.
    #[default]
    Estimated,
    /// The slope of each feature on each other one alone, over the Frobenius norm, as the `ltcn`
    /// package has it.
    Pairwise,
    /// An expert's map, whose concepts are matched by name. Other features get no edges.
    Expert(#[schemars(with = "serde_json::Value")] Map),
}

/// The covariances of scaled features.
pub(crate) fn covariance(features: &Samples, scaler: &Scaler) -> Mat<f64> {
    let means = features.means();
    let mut sum = Mat::zeros(features.width(), features.width());
    let centres: Vec<_> =
        means.iter().enumerate().map(|(at, &mean)| -scaler.scale(at, mean)).collect();
    for first in (0..features.len()).step_by(4096) {
        let mut block =
            scaled(scaler, features.view().subrows(first, (features.len() - first).min(4096)));
        crate::support::add_to_columns(&mut block, &centres);
        sum += gram(block.as_ref());
    }
    sum * Scale((features.len() as f64).recip())
}

/// `[i][j]` is the slope of feature j on feature i alone. A constant feature has none.
pub(crate) fn pairwise(covariance: &Mat<f64>) -> Mat<f64> {
    let slope = |i: usize, j: usize| {
        if covariance[(i, i)] > 1e-24 { covariance[(i, j)] / covariance[(i, i)] } else { 0.0 }
    };
    Mat::from_fn(covariance.nrows(), covariance.ncols(), slope)
}

/// The survey's Eq. 23: column j holds the regression of feature j on all the others. One inverse gives
/// all columns. `variance` is the features' usual one.
pub(crate) fn regressions(covariance: &Mat<f64>, variance: f64) -> Result<Mat<f64>> {
    let ridge = RidgeSolver::new(covariance.as_ref(), STEADYING * variance)?;
    let (inverse, size) = (ridge.inverse(), covariance.nrows());
    Ok(Mat::from_fn(
        size,
        size,
        |i, j| if i == j { 0.0 } else { -inverse[(i, j)] / inverse[(j, j)] },
    ))
}

/// Rescales each column so that the sum that it weighs has this standard deviation. A sum whose
/// variance is below `floor` is not blown up.
pub(crate) fn set_spreads(weights: &mut Mat<f64>, covariance: &Mat<f64>, spread: f64, floor: f64) {
    let weighted = product(covariance.as_ref(), weights.as_ref());
    for at in 0..weights.ncols() {
        let variance = weights.col(at).transpose() * weighted.col(at);
        let factor = spread / (variance.max(0.0) + floor).sqrt();
        weights.col_as_slice_mut(at).iter_mut().for_each(|weight| *weight *= factor);
    }
}

/// An expert's weights among concepts with these names.
pub(crate) fn expert(map: &Map, names: &[String]) -> Result<Mat<f64>> {
    let places = Prior::new(map.clone()).columns(names).map_err(refused)?;
    let [matrix] = map.crisp_lags().map_err(refused)?[..] else {
        return Err(Error::Unsupported("an inner map must have one lag".into()));
    };
    let mut weights = Mat::zeros(names.len(), names.len());
    matrix.edges().for_each(|(from, to, weight)| weights[(places[from], places[to])] = weight);
    Ok(weights)
}

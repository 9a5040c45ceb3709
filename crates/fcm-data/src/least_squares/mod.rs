//! Linear regression for many targets at once.
//!
//! Inputs `X` and targets `Y` have a row for each sample. Coefficients have a row for each input and
//! a column for each target. Most solvers take only the moments `gram = XᵀX / n` and
//! `cross = XᵀY / n`, so their cost does not grow with the rows. Nothing here centres or scales.
//! As in faer, matrices whose shapes do not fit are a programming error, and panic.

mod bayesian;
mod bounded;
mod elastic_net;
mod products;
mod ridge;

pub use bayesian::bayesian_ridge;
pub use bounded::Quadratic;
pub use elastic_net::ElasticNet;
use faer::{Mat, MatRef};
pub use products::{gram, product};
pub use ridge::Ridge;

use crate::{Error, Result};

/// No penalty is below this, so that inputs which repeat each other still give finite coefficients.
/// It suits inputs whose mean square is about 1.
pub const LEAST_PENALTY: f64 = 1e-10;

/// The least-squares coefficients of least norm. Singular values below `cutoff` times the largest
/// count as 0.
pub fn pseudoinverse(
    inputs: MatRef<'_, f64>,
    targets: MatRef<'_, f64>,
    cutoff: f64,
) -> Result<Mat<f64>> {
    if inputs.nrows() == 0 || inputs.ncols() == 0 {
        return Ok(Mat::zeros(inputs.ncols(), targets.ncols()));
    }
    let svd = inputs.thin_svd().map_err(|_| Error::Numerical)?;
    let values = svd.S().column_vector();
    let rank = values.iter().take_while(|&&value| value > cutoff * values[0]).count();
    let mut turned = product(svd.U().subcols(0, rank).transpose(), targets);
    for (row, value) in turned.row_iter_mut().zip(values.iter()) {
        row.iter_mut().for_each(|entry| *entry /= value);
    }
    Ok(product(svd.V().subcols(0, rank), turned.as_ref()))
}

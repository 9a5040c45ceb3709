//! An SVM with a Gaussian kernel, by linfa-svm.

use fcm_data::{Result, Samples};

use super::Machine;

/// Each row's signed coefficient, and the bias. `factor` weighs the squared distances.
#[cfg(feature = "linfa")]
pub(super) fn solve(
    all: &Samples,
    machine: &Machine,
    cost: f64,
    factor: f64,
) -> Result<(Vec<f64>, f64)> {
    use linfa::Dataset;
    use linfa::traits::Fit;
    use linfa_svm::Svm;
    use ndarray::{Array1, Array2};

    use crate::support::{check_size, refused};

    let Machine { rows, wanted, is_regression } = machine;
    // linfa-svm holds the whole kernel matrix, which is 800 MB at this size.
    check_size("rows for a kernel SVM", rows.len(), 10_000)?;
    let records =
        Array2::from_shape_fn((rows.len(), all.width()), |(row, at)| all.row(rows[row])[at]);
    // Its Gaussian parameter is the divisor, and its shrinking panics, so that stays off.
    let (alpha, rho) = if *is_regression {
        let settings = Svm::<f64, f64>::params().c_svr(cost, Some(super::TUBE)).eps(1e-3);
        let data = Dataset::new(records, Array1::from(wanted.clone()));
        let fitted = settings.gaussian_kernel(factor.recip()).fit(&data).map_err(refused)?;
        (fitted.alpha, fitted.rho)
    } else {
        let settings = Svm::<f64, bool>::params().pos_neg_weights(cost, cost).eps(1e-3);
        let data = Dataset::new(records, Array1::from_iter(wanted.iter().map(|&sign| sign > 0.0)));
        let fitted = settings.gaussian_kernel(factor.recip()).fit(&data).map_err(refused)?;
        (fitted.alpha, fitted.rho)
    };
    Ok((alpha, if rho.is_finite() { -rho } else { 0.0 }))
}

#[cfg(not(feature = "linfa"))]
pub(super) fn solve(_: &Samples, _: &Machine, _: f64, _: f64) -> Result<(Vec<f64>, f64)> {
    Err(fcm_data::Error::Unsupported("fitting a Gaussian kernel needs the feature linfa".into()))
}

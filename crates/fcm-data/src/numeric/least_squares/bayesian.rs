use faer::{Mat, MatRef};

use super::LEAST_PENALTY;
use crate::Result;
use crate::numeric::{SymmetricEigen, product};

/// The shape and rate of the vague Gamma priors on both precisions.
const VAGUE: f64 = 1e-6;

/// Ridge regression where each target takes the penalty of greatest evidence, by MacKay's updates.
/// `mean_squares` holds each target's. Returns the coefficients and each target's penalty.
///
/// # Errors
/// As [`SymmetricEigen::new`].
pub fn bayesian_ridge(
    gram: MatRef<'_, f64>,
    cross: MatRef<'_, f64>,
    mean_squares: &[f64],
    rows: usize,
) -> Result<(Mat<f64>, Vec<f64>)> {
    let eigen = SymmetricEigen::new(gram)?;
    let values: Vec<_> = eigen.values.iter().map(|value| value.max(0.0)).collect();
    let mut rotated = product(eigen.vectors.transpose(), cross);
    let mut penalties = Vec::new();
    for (target, &mean_square) in mean_squares.iter().enumerate() {
        let cross = rotated.col_as_slice_mut(target);
        let penalty = likeliest_penalty(&values, cross, mean_square, rows as f64);
        cross.iter_mut().zip(&values).for_each(|(moment, value)| *moment /= value + penalty);
        penalties.push(penalty);
    }
    Ok((product(eigen.vectors.as_ref(), rotated.as_ref()), penalties))
}

fn likeliest_penalty(values: &[f64], cross: &[f64], mean_square: f64, rows: f64) -> f64 {
    let mut penalty = (mean_square / rows).max(LEAST_PENALTY);
    for _ in 0..300 {
        let (mut used, mut size, mut error) = (0.0, 0.0, mean_square);
        for (value, cross) in values.iter().zip(cross) {
            let coefficient = cross / (value + penalty);
            used += value / (value + penalty);
            size += coefficient * coefficient;
            error -= coefficient * (2.0 * cross - value * coefficient);
        }
        let of_weights = (used + 2.0 * VAGUE) / (size + 2.0 * VAGUE);
        let of_noise =
            ((rows - used).max(0.0) + 2.0 * VAGUE) / (rows * error.max(0.0) + 2.0 * VAGUE);
        let next = (of_weights / (of_noise * rows)).max(LEAST_PENALTY);
        if (next / std::mem::replace(&mut penalty, next) - 1.0).abs() < 1e-9 {
            break;
        }
    }
    penalty
}

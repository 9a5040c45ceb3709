//! The balanced 2-norm: a contraction test in which opposite signs can cancel.

use faer::{Mat, MatRef, Side};

use super::loops::Group;

/// Whether ‖P·D·G·P⁻¹‖₂ < 1, for the balancing P or for none.
pub(super) fn passes(group: &Group) -> bool {
    candidates(group).iter().any(|matrix| {
        let identity = Mat::<f64>::identity(group.size(), group.size());
        is_positive_definite(identity - matrix.transpose() * matrix, 1e-10)
    })
}

/// The least ‖P·D·G·P⁻¹‖₂ of those that [`passes`] tries.
pub(crate) fn least_norm(group: &Group) -> f64 {
    candidates(group).iter().map(|matrix| two_norm(matrix.as_ref())).fold(f64::INFINITY, f64::min)
}

pub(crate) fn two_norm(matrix: MatRef<'_, f64>) -> f64 {
    let gram = matrix.transpose() * matrix;
    if !gram.is_all_finite() {
        return f64::INFINITY;
    }
    let eigenvalues = gram.self_adjoint_eigenvalues(Side::Lower);
    eigenvalues.map_or(f64::INFINITY, |values| values.last().map_or(0.0, |top| top.max(0.0).sqrt()))
}

/// Whether a symmetric matrix stays positive definite with `margin` taken from its diagonal.
pub(super) fn is_positive_definite(mut matrix: Mat<f64>, margin: f64) -> bool {
    (0..matrix.nrows()).for_each(|at| matrix[(at, at)] -= margin);
    matrix.is_all_finite() && matrix.llt(Side::Lower).is_ok()
}

/// The diagonal P that evens out the row and column norms of P·D·G·P⁻¹.
pub(super) fn balance(matrix: &Mat<f64>, steepest: &[f64]) -> Vec<f64> {
    let mut scales = vec![1.0; steepest.len()];
    for _ in 0..10 {
        for at in 0..scales.len() {
            let (mut row, mut column) = (0.0, 0.0);
            for other in (0..scales.len()).filter(|&other| other != at) {
                row += (steepest[at] * matrix[(at, other)] / scales[other]).powi(2);
                column += (steepest[other] * matrix[(other, at)] * scales[other]).powi(2);
            }
            if row > 0.0 && column > 0.0 {
                scales[at] = (column / row).sqrt().sqrt().clamp(1e-50, 1e50);
            }
        }
    }
    scales
}

/// P·G·P⁻¹, with each row also multiplied by its `gains`.
pub(super) fn rescaled(matrix: &Mat<f64>, scales: &[f64], gains: &[f64]) -> Mat<f64> {
    Mat::from_fn(scales.len(), scales.len(), |i, j| {
        gains[i] * matrix[(i, j)] * scales[i] / scales[j]
    })
}

fn candidates(group: &Group) -> [Mat<f64>; 2] {
    let (matrix, steepest) = (group.matrix(), group.steepest());
    [balance(&matrix, &steepest), vec![1.0; group.size()]]
        .map(|scales| rescaled(&matrix, &scales, &steepest))
}

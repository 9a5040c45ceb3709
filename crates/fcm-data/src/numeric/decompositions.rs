use faer::linalg::solvers::{DenseSolveCore, Llt, Solve};
use faer::{Mat, MatMut, MatRef, Side};

use super::product;
use crate::{Error, Result};

/// A positive definite matrix as `L Lᵀ`.
#[derive(Clone, Debug)]
pub struct Cholesky(Llt<f64>);

/// A symmetric matrix as `vectors * diag(values) * vectorsᵀ`.
#[derive(Clone, Debug)]
pub struct SymmetricEigen {
    /// In rising order.
    pub values: Vec<f64>,
    /// A column for each value.
    pub vectors: Mat<f64>,
}

impl Cholesky {
    /// Reads only the lower half.
    ///
    /// # Errors
    /// [`Error::Numerical`] if the matrix is not positive definite.
    #[inline(never)]
    pub fn new(matrix: MatRef<'_, f64>) -> Result<Self> {
        matrix.llt(Side::Lower).map(Self).map_err(|_| Error::Numerical)
    }

    /// The factor `L`.
    pub fn lower(&self) -> MatRef<'_, f64> {
        self.0.L()
    }

    /// Replaces `right` by `matrix⁻¹ * right`.
    #[inline(never)]
    pub fn solve(&self, right: MatMut<'_, f64>) {
        self.0.solve_in_place(right);
    }

    /// `matrix⁻¹`.
    #[inline(never)]
    pub fn inverse(&self) -> Mat<f64> {
        self.0.inverse()
    }
}

impl SymmetricEigen {
    /// Reads only the lower half.
    ///
    /// # Errors
    /// [`Error::Numerical`] if the iteration does not converge.
    #[inline(never)]
    pub fn new(matrix: MatRef<'_, f64>) -> Result<Self> {
        let eigen = matrix.self_adjoint_eigen(Side::Lower).map_err(|_| Error::Numerical)?;
        let values = eigen.S().column_vector().iter().copied().collect();
        Ok(Self { values, vectors: eigen.U().to_owned() })
    }
}

/// The greatest magnitude of a square matrix's eigenvalues.
///
/// # Errors
/// [`Error::Numerical`] if the iteration does not converge.
#[inline(never)]
pub fn spectral_radius(matrix: MatRef<'_, f64>) -> Result<f64> {
    let values = matrix.eigenvalues().map_err(|_| Error::Numerical)?;
    Ok(values.iter().map(|value| value.re.hypot(value.im)).fold(0.0, f64::max))
}

/// The least-squares coefficients of least norm. Singular values below `cutoff` times the largest
/// count as 0.
///
/// # Errors
/// [`Error::Numerical`] if the singular value decomposition does not converge.
#[inline(never)]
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
    let mut rotated = product(svd.U().subcols(0, rank).transpose(), targets);
    for (row, value) in rotated.row_iter_mut().zip(values.iter()) {
        row.iter_mut().for_each(|entry| *entry /= value);
    }
    Ok(product(svd.V().subcols(0, rank), rotated.as_ref()))
}

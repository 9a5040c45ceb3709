//! Matrix products. Those on rayon's threads have fixed blocks, so the thread count changes no bit.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, MatMut, MatRef, Par};

/// The multiplications below which a product is not worth splitting.
const LEAST_SPLIT: usize = 1 << 26;
/// Smaller blocks spend too much of their time on packing.
const LEAST_SIDE: usize = 200;

/// `left * right`, on several threads if it is large.
pub fn product(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Mat<f64> {
    let mut result = Mat::zeros(left.nrows(), right.ncols());
    fill_product(result.as_mut(), left, right);
    result
}

/// `XᵀX`, at half the cost of a product.
pub fn gram(x: MatRef<'_, f64>) -> Mat<f64> {
    let mut result = Mat::zeros(x.ncols(), x.ncols());
    fill_lower(result.as_mut(), x);
    for column in 1..x.ncols() {
        (0..column).for_each(|row| result[(row, column)] = result[(column, row)]);
    }
    result
}

/// `result = left * right`, on this thread.
#[inline(never)]
pub fn set_product(result: MatMut<'_, f64>, left: MatRef<'_, f64>, right: MatRef<'_, f64>) {
    matmul(result, Accum::Replace, left, right, 1.0, Par::Seq);
}

/// `sums += left * right`, on this thread.
#[inline(never)]
pub fn add_product(sums: MatMut<'_, f64>, left: MatRef<'_, f64>, right: MatRef<'_, f64>) {
    matmul(sums, Accum::Add, left, right, 1.0, Par::Seq);
}

/// Adds `XᵀX` to the lower half of `sums`, on this thread.
#[inline(never)]
pub fn add_gram(sums: MatMut<'_, f64>, x: MatRef<'_, f64>) {
    lower_gram(sums, Accum::Add, x);
}

fn lower_gram(result: MatMut<'_, f64>, accum: Accum, x: MatRef<'_, f64>) {
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(result, lower, accum, x.transpose(), full, x, full, 1.0, Par::Seq);
}

fn fill_product(result: MatMut<'_, f64>, left: MatRef<'_, f64>, right: MatRef<'_, f64>) {
    let (rows, columns) = result.shape();
    if rows * columns * left.ncols() < LEAST_SPLIT || rows.max(columns) < 4 * LEAST_SIDE {
        set_product(result, left, right);
    } else if rows > columns {
        let (results, lefts) = (result.split_at_row_mut(rows / 2), left.split_at_row(rows / 2));
        rayon::join(
            || fill_product(results.0, lefts.0, right),
            || fill_product(results.1, lefts.1, right),
        );
    } else {
        let half = columns / 2;
        let (results, rights) = (result.split_at_col_mut(half), right.split_at_col(half));
        rayon::join(
            || fill_product(results.0, left, rights.0),
            || fill_product(results.1, left, rights.1),
        );
    }
}

fn fill_lower(result: MatMut<'_, f64>, x: MatRef<'_, f64>) {
    let size = x.ncols();
    if size * size * x.nrows() < LEAST_SPLIT || size < 3 * LEAST_SIDE {
        return lower_gram(result, Accum::Replace, x);
    }
    let (first, second) = x.split_at_col(size / 2);
    let (top, _, corner, bottom) = result.split_at_mut(size / 2, size / 2);
    rayon::join(
        || fill_product(corner, second.transpose(), first),
        || rayon::join(|| fill_lower(top, first), || fill_lower(bottom, second)),
    );
}

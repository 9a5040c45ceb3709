//! faer's product, which blocks a large dense matrix for the caches.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use pulp::{Arch, Simd, WithSimd};

use crate::Matrix;

/// Up to this many rows a whole tile stays in cache, and our own product is faster since it repacks nothing.
pub(super) const LARGEST_UNBLOCKED: usize = 2000;

/// The lags' matrices, one below the other.
#[derive(Debug)]
pub(super) struct Blocked(Mat<f64>);

impl Blocked {
    pub(super) fn new(lags: &[Matrix], size: usize) -> Self {
        let mut stacked = Mat::zeros(size * lags.len(), size);
        for (lag, matrix) in lags.iter().enumerate() {
            matrix.edges().for_each(|(from, to, weight)| stacked[(lag * size + from, to)] = weight);
        }
        Self(stacked)
    }

    pub(super) fn multiply(&self, past: &[f64], bias: &[f64], raw: &mut [f64]) {
        let width = raw.len() / bias.len();
        let past = MatRef::from_column_major_slice(past, width, self.0.nrows());
        let sums = MatMut::from_column_major_slice_mut(raw, width, bias.len());
        matmul(sums, Accum::Replace, past, &self.0, 1.0, Par::Seq);
        // Needed even without a bias: faer leaves the upper halves of the vector registers in use,
        // which slows scalar code fourfold until a vector pass like this clears them.
        add_to_rows(raw, width, bias);
    }
}

/// Adds `bias[i]` to row `i` of a tile.
fn add_to_rows(tile: &mut [f64], width: usize, bias: &[f64]) {
    struct AddToRows<'a>(&'a mut [f64], usize, &'a [f64]);

    impl WithSimd for AddToRows<'_> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let Self(tile, width, bias) = self;
            for (row, &bias) in tile.chunks_exact_mut(width).zip(bias) {
                for value in S::as_mut_simd_f64s(row).0 {
                    *value = simd.add_f64s(*value, simd.splat_f64s(bias));
                }
            }
        }
    }

    Arch::new().dispatch(AddToRows(tile, width, bias));
}

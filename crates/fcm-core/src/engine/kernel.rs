//! One step of a whole tile.

use std::sync::Arc;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};

use crate::activation::BoundActivation;
use crate::rule::{CustomStep, StepInput};
use crate::simd::{self, GROUP, Incoming, Panels};
use crate::{Matrix, Step};

/// Matrices with a smaller share of non-zero weights take the sparse product.
const SPARSE_BELOW: f64 = 0.25;
/// Dense matrices with more rows than this go to faer, which blocks them for the caches. Up to
/// here a whole tile stays in cache, and our own product is faster since it repacks nothing.
const LARGEST_UNBLOCKED: usize = 2000;

/// How an [`Engine`](super::Engine) multiplies states by weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    /// Every weight takes part, zeros too.
    Dense,
    /// Only edges take part.
    Sparse,
}

#[derive(Debug)]
pub(super) struct Kernel {
    pub(super) size: usize,
    pub(super) lags: usize,
    update: Update,
    bias: Vec<f64>,
    phi: f64,
    activation: BoundActivation,
}

#[derive(Debug)]
enum Update {
    Panels(Panels),
    /// The lags' matrices, one below the other.
    Blocked(Mat<f64>),
    Sparse(Incoming),
    Custom(Arc<dyn CustomStep>),
}

impl Product {
    /// The faster product for this step.
    pub fn best_for(step: &Step) -> Self {
        let edges: usize = step.matrices().iter().map(Matrix::edge_count).sum();
        let cells = step.matrices().len() as f64 * (step.size() as f64).powi(2);
        if (edges as f64) < SPARSE_BELOW * cells { Self::Sparse } else { Self::Dense }
    }
}

impl Kernel {
    pub(super) fn lowered(step: &Step, product: Product) -> Self {
        let (size, lags) = (step.size(), step.matrices());
        let rows = size * lags.len();
        let update = match product {
            Product::Sparse => Update::Sparse(Incoming::new(lags, size)),
            Product::Dense if rows <= LARGEST_UNBLOCKED => Update::Panels(Panels::new(lags, size)),
            Product::Dense => {
                let mut stacked = Mat::zeros(rows, size);
                for (lag, matrix) in lags.iter().enumerate() {
                    matrix
                        .edges()
                        .for_each(|(from, to, weight)| stacked[(lag * size + from, to)] = weight);
                }
                Update::Blocked(stacked)
            }
        };
        let (bias, activation) = (step.bias().to_vec(), step.activation.clone());
        Self { size, lags: lags.len(), update, bias, phi: step.phi(), activation }
    }

    pub(super) fn custom(
        step: Arc<dyn CustomStep>,
        lags: usize,
        bias: Vec<f64>,
        activation: BoundActivation,
    ) -> Self {
        Self { size: bias.len(), lags, update: Update::Custom(step), bias, phi: 1.0, activation }
    }

    pub(super) fn uses_anchor(&self) -> bool {
        self.phi != 1.0 || matches!(self.update, Update::Custom(_))
    }

    /// How many runs a tile carries: few enough to stay in cache, and enough to reuse each weight.
    pub(super) fn tile_width(&self) -> usize {
        let rows = self.size * self.lags;
        let groups = match self.update {
            Update::Blocked(_) => 24,
            Update::Sparse(_) if rows > 5000 => 2,
            // Weights that outgrow the second-level cache are worth sharing among more runs.
            Update::Panels(_) if (300..=1000).contains(&rows) => 12,
            _ if rows <= 32 => 8,
            _ => 4,
        };
        groups * GROUP
    }

    /// The length of the scratch space that [`step`](Self::step) needs.
    pub(super) fn scratch_len(&self) -> usize {
        (self.lags + 2) * self.size
    }

    /// Fills `next`, which has a row for each concept, from `past`, which has one for each lag too.
    pub(super) fn step(&self, past: &[f64], anchor: &[f64], next: &mut [f64], scratch: &mut [f64]) {
        let width = next.len() / self.size;
        match &self.update {
            Update::Panels(panels) => panels.multiply(past, &self.bias, next),
            Update::Sparse(incoming) => incoming.multiply(past, &self.bias, next),
            Update::Blocked(weights) => {
                let past = MatRef::from_column_major_slice(past, width, weights.nrows());
                let raw = MatMut::from_column_major_slice_mut(next, width, self.size);
                matmul(raw, Accum::Replace, past, weights, 1.0, Par::Seq);
                // Needed even without a bias: faer leaves the upper halves of the vector registers
                // in use, which slows scalar code fourfold until a vector pass like this clears them.
                simd::add_to_rows(next, width, &self.bias);
            }
            Update::Custom(step) => {
                return self.custom_step(step.as_ref(), past, anchor, next, scratch);
            }
        }
        self.activation.apply_to_tile(next, width, &mut scratch[..self.size]);
        if self.phi != 1.0 {
            simd::blend(next, anchor, self.phi);
        }
    }

    fn custom_step(
        &self,
        step: &dyn CustomStep,
        past: &[f64],
        anchor: &[f64],
        next: &mut [f64],
        scratch: &mut [f64],
    ) {
        let width = next.len() / self.size;
        let (own_past, rest) = scratch.split_at_mut(self.lags * self.size);
        let (own_start, own_next) = rest.split_at_mut(self.size);
        for lane in 0..width {
            super::tile::read_lane(past, width, lane, own_past);
            super::tile::read_lane(anchor, width, lane, own_start);
            own_next.fill(0.0);
            let (bias, activation) = (&self.bias, &self.activation);
            step.advance(
                &StepInput { past: own_past, start: own_start, bias, activation },
                own_next,
            );
            super::tile::write_lane(next, width, lane, own_next);
        }
    }
}

//! One step of a whole tile.

use std::sync::Arc;

use super::batch::EdgeChange;
use super::lanes::{read_lane, write_lane};
use crate::activation::BoundActivation;
use crate::curves::CurvedStep;
use crate::rule::{CustomStep, StepInput};
use crate::simd::{self, GROUP, Incoming, Panels};
use crate::{Matrix, Step};

/// Matrices with a smaller share of non-zero weights take the sparse product.
const SPARSE_BELOW: f64 = 0.25;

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
    Sparse(Incoming),
    Custom(Arc<dyn CustomStep>),
    Curved(CurvedStep),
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
        let update = match product {
            Product::Sparse => Update::Sparse(Incoming::new(lags, size)),
            Product::Dense => Update::Panels(Panels::new(lags, size)),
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

    pub(super) fn curved(step: CurvedStep) -> Self {
        let (size, lags, phi) = (step.bias.len(), step.curves.lags, step.lowering.phi);
        let (bias, activation) = (step.bias.clone(), step.activation.clone());
        Self { size, lags, update: Update::Curved(step), bias, phi, activation }
    }

    /// The period of any outside causes. A last row of the stack, the clock, then holds the place in it,
    /// so that a state has recurred only if the time has too.
    pub(super) fn period(&self) -> Option<usize> {
        if let Update::Curved(step) = &self.update { step.curves.period } else { None }
    }

    /// The rows of a stacked state.
    pub(super) fn rows(&self) -> usize {
        self.size * self.lags + usize::from(self.period().is_some())
    }

    pub(super) fn uses_anchor(&self) -> bool {
        self.phi != 1.0 || self.is_custom()
    }

    pub(super) fn is_custom(&self) -> bool {
        matches!(self.update, Update::Custom(_))
    }

    /// How many runs a tile carries: few enough to stay in cache, and enough to reuse each weight.
    pub(super) fn tile_width(&self) -> usize {
        let rows = self.size * self.lags;
        let groups = match self.update {
            Update::Sparse(_) if rows > 5000 => 2,
            // Weights that outgrow the second-level cache are worth sharing among more runs.
            Update::Panels(_) if rows >= 300 => 12,
            _ if rows <= 32 => 8,
            _ => 4,
        };
        groups * GROUP
    }

    /// The length of the scratch space that [`step`](Self::step) needs.
    pub(super) fn scratch_len(&self, width: usize) -> usize {
        let packed =
            if let Update::Panels(panels) = &self.update { panels.scratch_len(width) } else { 0 };
        packed.max((self.lags + 2) * self.size)
    }

    /// Fills `next`, which has a row for each concept, from `past`, which has one for each lag too.
    pub(super) fn step(
        &self,
        past: &[f64],
        anchor: &[f64],
        changes: &[EdgeChange],
        next: &mut [f64],
        scratch: &mut [f64],
    ) {
        let width = next.len() / self.size;
        match &self.update {
            Update::Panels(panels) => panels.multiply(past, &self.bias, next, scratch),
            Update::Sparse(incoming) => incoming.multiply(past, &self.bias, next),
            Update::Curved(step) => {
                let clock = past.get(self.lags * next.len()).map_or(0, |&place| place as usize);
                step.raw_inputs(past, clock + 1, next);
            }
            Update::Custom(step) => {
                return self.custom_step(step.as_ref(), past, anchor, next, scratch);
            }
        }
        for &EdgeChange { from, to, weight, bias } in changes {
            next[to] += weight * past[from] + bias;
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
        let (lane_past, rest) = scratch.split_at_mut(self.lags * self.size);
        let (lane_start, lane_next) = rest.split_at_mut(self.size);
        for lane in 0..width {
            read_lane(past, width, lane, lane_past);
            read_lane(anchor, width, lane, lane_start);
            lane_next.fill(0.0);
            let (bias, activation) = (&self.bias, &self.activation);
            step.advance(
                &StepInput { past: lane_past, start: lane_start, bias, activation },
                lane_next,
            );
            write_lane(next, width, lane, lane_next);
        }
    }
}

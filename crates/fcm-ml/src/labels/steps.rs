//! A few quasi-nonlinear steps of a map, and backpropagation through them.

use faer::{Mat, MatRef};
use fcm_core::Activation;
use fcm_core::activation::{Sigmoid, Tanh};
use fcm_data::numeric::{add_product, product};

use crate::support::add_to_columns;

/// An activation whose slope follows from its value.
#[derive(Clone, Copy)]
pub(super) enum Squashing {
    Tanh,
    Sigmoid,
}

/// Affine weights within a list of parameters: row by row, and then the biases.
#[derive(Clone, Copy)]
pub(super) struct Layer<'a> {
    pub(super) weights: MatRef<'a, f64>,
    biases: &'a [f64],
}

/// `next = phi * f(state * weights + biases) + (1 - phi) * start`, with a `phi` for each concept.
pub(super) struct Steps<'a> {
    pub(super) layer: Layer<'a>,
    pub(super) function: Squashing,
    pub(super) phis: Vec<f64>,
    pub(super) count: usize,
}

/// All that a run went through.
pub(super) struct Trace {
    /// From the start on.
    states: Vec<Mat<f64>>,
    activations: Vec<Mat<f64>>,
}

impl Squashing {
    pub(super) fn apply(self, mut raw: Mat<f64>) -> Mat<f64> {
        for at in 0..raw.ncols() {
            match self {
                Self::Tanh => Tanh::new(1.0).apply(raw.col_as_slice_mut(at)),
                Self::Sigmoid => Sigmoid::new(1.0).apply(raw.col_as_slice_mut(at)),
            }
        }
        raw
    }

    /// Turns the slopes by some activations into those by their raw inputs.
    pub(super) fn backward(self, activations: &Mat<f64>, slopes: &mut Mat<f64>) {
        for at in 0..slopes.ncols() {
            for (slope, value) in
                slopes.col_as_slice_mut(at).iter_mut().zip(activations.col_as_slice(at))
            {
                *slope *= match self {
                    Self::Tanh => 1.0 - value * value,
                    Self::Sigmoid => value * (1.0 - value),
                };
            }
        }
    }
}

impl<'a> Layer<'a> {
    /// The layer that has all of these parameters, and so many outputs.
    pub(super) fn new(parameters: &'a [f64], outputs: usize) -> Self {
        let (weights, biases) = parameters.split_at(parameters.len() - outputs);
        let weights = MatRef::from_row_major_slice(weights, weights.len() / outputs, outputs);
        Self { weights, biases }
    }

    pub(super) fn raw(self, inputs: MatRef<'_, f64>) -> Mat<f64> {
        let mut raw = Mat::zeros(inputs.nrows(), self.biases.len());
        add_to_columns(&mut raw, self.biases);
        add_product(raw.as_mut(), inputs, self.weights);
        raw
    }

    /// Adds the slopes by its parameters, given those by its raw outputs.
    pub(super) fn add_gradient(inputs: MatRef<'_, f64>, slopes: &Mat<f64>, gradient: &mut [f64]) {
        let (by_weight, by_bias) = gradient.split_at_mut(gradient.len() - slopes.ncols());
        let by_weight =
            faer::MatMut::from_row_major_slice_mut(by_weight, inputs.ncols(), slopes.ncols());
        add_product(by_weight, inputs.transpose(), slopes.as_ref());
        for (at, sum) in by_bias.iter_mut().enumerate() {
            *sum += slopes.col_as_slice(at).iter().sum::<f64>();
        }
    }

    /// The slopes by its inputs.
    pub(super) fn backward(self, slopes: &Mat<f64>) -> Mat<f64> {
        product(slopes.as_ref(), self.weights.transpose())
    }

    /// `penalty` times its squared weights, whose slopes it adds. Biases are free.
    pub(super) fn penalise(self, penalty: f64, gradient: &mut [f64]) -> f64 {
        let weights = self.weights.row_iter().flat_map(|row| row.iter());
        let mut squares = 0.0;
        for (slope, weight) in gradient.iter_mut().zip(weights) {
            *slope += 2.0 * penalty * weight;
            squares += weight * weight;
        }
        penalty * squares
    }
}

impl Steps<'_> {
    pub(super) fn run(&self, start: Mat<f64>) -> Trace {
        let mut trace = Trace { states: vec![start], activations: Vec::new() };
        for _ in 0..self.count {
            let activations = self.function.apply(self.layer.raw(trace.last().as_ref()));
            let mut next = activations.clone();
            for (at, phi) in self.phis.iter().enumerate() {
                let pairs =
                    next.col_as_slice_mut(at).iter_mut().zip(trace.start().col_as_slice(at));
                pairs.for_each(|(value, start)| *value = phi * *value + (1.0 - phi) * start);
            }
            trace.activations.push(activations);
            trace.states.push(next);
        }
        trace
    }

    /// From the slopes by the last state, it adds those by the layer's parameters and gives those by the start.
    pub(super) fn backward(
        &self,
        trace: &Trace,
        mut slopes: Mat<f64>,
        gradient: &mut [f64],
    ) -> Mat<f64> {
        let mut by_start = Mat::<f64>::zeros(slopes.nrows(), slopes.ncols());
        for (state, activations) in trace.states.iter().zip(&trace.activations).rev() {
            for (at, phi) in self.phis.iter().enumerate() {
                for (slope, sum) in
                    slopes.col_as_slice_mut(at).iter_mut().zip(by_start.col_as_slice_mut(at))
                {
                    *sum += (1.0 - phi) * *slope;
                    *slope *= phi;
                }
            }
            self.function.backward(activations, &mut slopes);
            Layer::add_gradient(state.as_ref(), &slopes, gradient);
            slopes = self.layer.backward(&slopes);
        }
        by_start + slopes
    }
}

impl Trace {
    pub(super) fn start(&self) -> &Mat<f64> {
        &self.states[0]
    }

    pub(super) fn last(&self) -> &Mat<f64> {
        &self.states[self.states.len() - 1]
    }
}

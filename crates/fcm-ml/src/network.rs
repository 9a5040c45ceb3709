//! A map that runs on many rows at once, and its export.

use std::sync::Arc;

use faer::{Mat, MatMut, MatRef};
use fcm_core::rule::Quasi;
use fcm_core::{Activation, Concept, Map, Matrix, Named, Scaling, Settings, activation};
use fcm_data::numeric::add_product;
use fcm_data::{Result, Samples, Scaler};
use serde::{Deserialize, Serialize};

use crate::support::refused;

/// A model's map, to run with `fcm-core`. Its first concepts are the features, in their own units.
#[derive(Clone, Debug)]
pub struct InnerMap {
    /// The map.
    pub map: Map,
    /// The settings under which it takes the model's steps.
    pub settings: Settings,
    /// Whether the model holds the features at a row's values, or only starts them there.
    pub clamps_features: bool,
    /// The steps that the model takes.
    pub steps: usize,
}

/// The quasi-nonlinear step `phi * f(state * weights + biases) + (1 - phi) * start`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Network {
    pub(crate) weights: Samples,
    pub(crate) biases: Vec<f64>,
    pub(crate) activation: Named,
    pub(crate) phi: f64,
    pub(crate) steps: usize,
}

/// The most steps that a model takes.
pub(crate) const MAX_STEPS: usize = 1000;

impl Network {
    /// A network whose biases are 0.
    pub(crate) fn new(weights: Samples, activation: Named, phi: f64, steps: usize) -> Self {
        Self { biases: vec![0.0; weights.len()], weights, activation, phi, steps }
    }

    /// The number of concepts, if the parts fit each other.
    pub(crate) fn size(&self) -> Option<usize> {
        let size = self.biases.len();
        let is_usable = activation::built_in(&self.activation)
            .is_ok_and(|function| !function.couples_concepts());
        (is_usable && self.weights.shape() == [size; 2] && self.steps <= MAX_STEPS).then_some(size)
    }

    pub(crate) fn function(&self) -> Arc<dyn Activation> {
        activation::built_in(&self.activation).expect("the activation was checked with the shape")
    }

    /// The raw inputs that follow `state`.
    pub(crate) fn raw(&self, state: MatRef<'_, f64>, mut raw: MatMut<'_, f64>) {
        raw.as_mut()
            .col_iter_mut()
            .zip(&self.biases)
            .for_each(|(mut column, &bias)| column.fill(bias));
        add_product(raw, state, self.weights.view());
    }

    /// Fills `next`, whose columns must each be contiguous.
    pub(crate) fn step(
        &self,
        function: &dyn Activation,
        [start, state]: [MatRef<'_, f64>; 2],
        mut next: MatMut<'_, f64>,
    ) {
        self.raw(state, next.as_mut());
        columns(next.as_mut()).for_each(|column| function.apply(column));
        if self.phi < 1.0 {
            faer::zip!(next, start).for_each(|faer::unzip!(value, start)| {
                *value = self.phi * *value + (1.0 - self.phi) * start
            });
        }
    }

    /// The state after so many steps.
    pub(crate) fn advance(&self, start: MatRef<'_, f64>, steps: usize) -> Mat<f64> {
        let (function, mut state, mut next) = (self.function(), start.to_owned(), start.to_owned());
        for _ in 0..steps {
            self.step(function.as_ref(), [start, state.as_ref()], next.as_mut());
            std::mem::swap(&mut state, &mut next);
        }
        state
    }

    /// The concepts get their biases here.
    pub(crate) fn export(&self, mut concepts: Vec<Concept>) -> Result<InnerMap> {
        concepts.iter_mut().zip(&self.biases).for_each(|(concept, &bias)| concept.bias = bias);
        let matrix =
            Matrix::dense(self.biases.len(), self.weights.values().to_vec()).map_err(refused)?;
        let settings = Settings {
            rule: Arc::new(Quasi { phi: self.phi }),
            activation: self.function(),
            ..Settings::default()
        };
        let map = Map::new(concepts, vec![matrix.into()]).map_err(refused)?;
        Ok(InnerMap { map, settings, clamps_features: false, steps: self.steps })
    }
}

/// The columns of a matrix whose rows are next to each other in memory.
pub(crate) fn columns(matrix: MatMut<'_, f64>) -> impl Iterator<Item = &mut [f64]> {
    matrix
        .col_iter_mut()
        .map(|column| column.try_as_col_major_mut().expect("columns are contiguous").as_slice_mut())
}

/// Concepts with these names. The first take the scalers' columns in turn, and any others none.
pub(crate) fn concepts<'a>(
    names: impl IntoIterator<Item = &'a String>,
    scalers: &[&Scaler],
) -> Vec<Concept> {
    let mut concepts = Concept::numbered(names);
    let scalings = scalers
        .iter()
        .flat_map(|scaler| scaler.columns())
        .map(|&[offset, factor]| Scaling { offset, factor });
    concepts.iter_mut().zip(scalings).for_each(|(concept, scaling)| concept.scaling = scaling);
    concepts
}

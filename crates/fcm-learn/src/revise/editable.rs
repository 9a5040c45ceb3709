//! A map whose weights a search may set.

use fcm_core::rule::Lowering;
use fcm_core::{Map, Matrix, Settings, Step};
use fcm_data::Bounds;

use super::{Edit, Revision};
use crate::error::check_size;
use crate::problem::learnable;
use crate::regression::closed;
use crate::{Error, Prior, Result};

const MOST_INPUTS: usize = 1000;

pub(super) struct Editable<'a> {
    pub(super) map: &'a Map,
    pub(super) settings: &'a Settings,
    lowering: Lowering,
    /// Each weight that is not 0 or may become so, with `after` as the nearest that its bounds allow.
    pub(super) edges: Vec<Edit>,
    pub(super) bounds: Vec<Bounds>,
    /// The concepts that keep their start value, for having no cause.
    pub(super) is_held: Vec<bool>,
}

/// The map under some weights.
pub(super) struct Trial {
    pub(super) map: Map,
    pub(super) step: Step,
    /// Each entry of the step's matrices, from cause to effect.
    pub(super) entries: Vec<(usize, usize, f64)>,
}

impl<'a> Editable<'a> {
    pub(super) fn new(revision: &Revision, map: &'a Map, settings: &'a Settings) -> Result<Self> {
        let (lags, size, activation) = (map.crisp_lags()?, map.size(), &settings.activation);
        check_size(
            "concepts times lags",
            [size * lags.len(), MOST_INPUTS],
            "revise a part of the map",
        )?;
        if activation.derivative(&mut [0.0]).is_none()
            || activation.couples_concepts()
            || !activation.is_monotone()
            || activation.inverse(&mut [0.5]).is_none()
        {
            return Err(Error::NotSmooth(activation.named().name));
        }
        let mut table = revision.constraints.table(map.labels(), lags.len())?;
        let prior = Prior { map: map.clone(), drawn: revision.drawn, undrawn: revision.undrawn };
        let weights = prior.impose(&mut table, &mut map.concepts().to_vec())?;
        let all = closed(
            &table.bounds,
            weights.iter().fold(1.0, |largest, weight| weight.abs().max(largest)),
        )?;
        let is_source = |incoming: &[f64]| {
            incoming.iter().all(|weight| weight.abs() <= settings.conventions.weight_threshold)
        };
        let is_held: Vec<_> = weights
            .chunks(size * lags.len())
            .map(|incoming| settings.conventions.hold_sources && is_source(incoming))
            .collect();
        let (mut edges, mut bounds) = (Vec::new(), Vec::new());
        for (at, (&before, &allowed)) in weights.iter().zip(&all).enumerate() {
            let (to, lag, from) = (at / size / lags.len(), at / size % lags.len(), at % size);
            // A source stays one, since its first edge would set it free at a stroke.
            let allowed = if before == 0.0 && (from == to || is_held[to]) {
                allowed.pinned_near(0.0)
            } else {
                allowed
            };
            if before != 0.0 || allowed != Bounds::ZERO {
                edges.push(Edit { lag, from, to, before, after: allowed.nearest(before) });
                bounds.push(allowed);
            }
        }
        Ok(Self {
            map,
            settings,
            lowering: learnable(settings, lags.len())?,
            edges,
            bounds,
            is_held,
        })
    }

    pub(super) fn start(&self) -> Vec<f64> {
        self.edges.iter().map(|edge| edge.after).collect()
    }

    pub(super) fn trial(&self, weights: &[f64]) -> Result<Trial> {
        let lag = |lag: usize| {
            let own = self
                .edges
                .iter()
                .zip(weights)
                .filter(|(edge, weight)| edge.lag == lag && **weight != 0.0);
            Matrix::sparse(self.map.size(), own.map(|(edge, &weight)| (edge.from, edge.to, weight)))
                .map(Into::into)
        };
        let lags = (0..self.map.lags().len()).map(lag).collect::<Result<_, _>>()?;
        let map = Map::new(self.map.concepts().to_vec(), lags)?;
        let step = Step::new(&map, self.settings)?;
        Ok(Trial { entries: step.matrices().iter().flat_map(Matrix::edges).collect(), map, step })
    }

    /// Adds the derivatives by the weights, given the states and the derivatives by the raw inputs that they give.
    pub(super) fn add_gradient(&self, states: &[f64], by_raw: &[f64], gradient: &mut [f64]) {
        let Lowering { gain, shift, .. } = self.lowering;
        for (slope, edge) in gradient.iter_mut().zip(&self.edges) {
            *slope += gain * (states[edge.from] - shift) * by_raw[edge.to];
        }
    }

    /// How the magnitude of each weight's entry in the step moves with that weight.
    pub(super) fn magnitude_slopes(&self, trial: &Trial) -> Vec<f64> {
        let entry = |edge: &Edit| trial.step.matrices()[edge.lag].get(edge.from, edge.to);
        self.edges
            .iter()
            .map(entry)
            .map(|entry| if entry == 0.0 { 0.0 } else { self.lowering.gain.copysign(entry) })
            .collect()
    }
}

impl Trial {
    /// The raw inputs, where these states are those of every lag.
    pub(super) fn raws(&self, states: &[f64]) -> Vec<f64> {
        let mut raws = self.step.bias().to_vec();
        self.entries.iter().for_each(|&(from, to, entry)| raws[to] += entry * states[from]);
        raws
    }

    /// How a concept's next state moves with its raw input.
    pub(super) fn slope(&self, concept: usize, raw: f64) -> f64 {
        let slope = &mut [raw];
        self.step.activation(concept).derivative(slope);
        self.step.phi() * slope[0]
    }
}

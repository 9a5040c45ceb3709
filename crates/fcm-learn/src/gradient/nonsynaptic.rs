use std::sync::Arc;

use fcm_core::activation::GeneralisedSigmoid;
use fcm_core::{Activation, Map, Settings, Step};
use fcm_data::{Bounds, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::descent::{Descent, LossFunction};
use crate::rollout::{Rollout, Windows};
use crate::{Error, Fit, Learner, PriorUse, Problem, Result, Watch};

/// How many steps the runs take whose settling is rewarded.
const SETTLING_STEPS: usize = 20;

/// Leaves the prior's weights alone, and fits each concept's [`GeneralisedSigmoid`]: its slope, offset
/// and skew. It is built from published descriptions of long-term cognitive networks.
///
/// A slope stays within a factor of 100 of the setup's, and the skew within 0.05 to 20.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nonsynaptic {
    /// How to descend.
    pub descent: Descent,
    /// The factor on a term that rewards convergence, such as 1. The term is the mean squared move in 20
    /// free steps from each run's start, where later steps count more.
    #[schemars(range(min = 0, max = 1e12))]
    pub settling: f64,
}

/// The loss of each concept's `[ln lambda, offset, ln skew]`.
pub(super) struct ShapeLoss<'a> {
    shared: GeneralisedSigmoid,
    fitted: Rollout<'a>,
    settling: Option<(Rollout<'a>, f64)>,
    pulls: Vec<f64>,
}

impl Learner for Nonsynaptic {
    fn name(&self) -> &'static str {
        "nonsynaptic"
    }

    fn prior_use(&self) -> PriorUse {
        PriorUse::KeepsWeights
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        params::check(self)?;
        let shared = generalised(problem.settings().activation.as_ref())?;
        let Fit { map, settings, .. } = problem.fit(&problem.start(), &problem.prior_biases()?)?;
        let (step, windows) = (Step::new(&map, &settings)?, problem.windows(problem.horizon)?);
        let open_ended = Windows::open_ended(problem.series(), problem.order(), SETTLING_STEPS);
        let mut loss = ShapeLoss::new(shared, &step, &windows, (&open_ended, self.settling));

        let around =
            |middle: f64, factor: f64| Bounds::new(middle - factor.ln(), middle + factor.ln());
        let bounds = [around(shared.lambda.ln(), 100.0), Some(Bounds::FREE), around(0.0, 20.0)];
        let bounds = bounds.map(|bounds| bounds.unwrap_or(Bounds::FREE)).repeat(problem.size());
        // Each offset begins at the concept's usual raw input, where its activation is steepest.
        let mut offsets = step.bias().to_vec();
        let edges = step.matrices().iter().flat_map(|matrix| matrix.edges());
        edges.for_each(|(from, to, weight)| offsets[to] += weight * problem.means[from]);
        let start: Vec<_> =
            offsets.iter().flat_map(|&offset| [shared.lambda.ln(), offset, 0.0]).collect();
        let found = self.descent.minimise(&mut loss, &start, &bounds, watch)?;

        let (mut concepts, lags) = map.into_parts();
        for (concept, shape) in concepts.iter_mut().zip(shapes(shared, &found.point)) {
            let named = [("lambda", shape.lambda), ("offset", shape.offset), ("skew", shape.skew)];
            concept.activation = named.map(|(name, value)| (name.to_owned(), value)).into();
        }
        let settings = Settings { activation: Arc::new(shared), ..settings };
        let fit = Fit::new(Map::new(concepts, lags)?, settings);
        Ok(Fit { losses: found.losses, is_cancelled: found.is_cancelled, ..fit })
    }
}

impl<'a> ShapeLoss<'a> {
    pub(super) fn new(
        shared: GeneralisedSigmoid,
        step: &Step,
        windows: &'a Windows,
        (open_ended, factor): (&'a Windows, f64),
    ) -> Self {
        let rollout = |windows| {
            let mut rollout = Rollout::new(windows, 0..step.size(), step.phi()).reversible();
            rollout.load(step);
            rollout
        };
        let settling = (factor > 0.0).then(|| (rollout(open_ended), factor));
        Self { shared, fitted: rollout(windows), settling, pulls: Vec::new() }
    }
}

impl LossFunction for ShapeLoss<'_> {
    fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let shapes: Vec<_> = shapes(self.shared, point).collect();
        gradient.fill(0.0);
        let mut pass = |rollout: &mut Rollout<'_>,
                        term: &dyn Fn(&Rollout<'_>, &mut [f64]) -> f64| {
            rollout.forward(|block, rows| {
                block.chunks_mut(rows).zip(&shapes).for_each(|(column, shape)| shape.apply(column));
            });
            self.pulls.clear();
            self.pulls.resize(rollout.states.len(), 0.0);
            let loss = term(rollout, &mut self.pulls);
            rollout.backward(&mut self.pulls, |raws, pulls, rows| {
                let columns = raws.chunks(rows).zip(pulls.chunks_mut(rows));
                let concepts = shapes.iter().zip(gradient.chunks_mut(3));
                for ((raws, pulls), (shape, sums)) in columns.zip(concepts) {
                    let slopes = shape.pull_back(raws, pulls);
                    sums.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += slope);
                }
            });
            loss
        };
        let error = pass(&mut self.fitted, &|rollout, pulls| rollout.squared_error(pulls));
        let Some((rollout, factor)) = &mut self.settling else { return error };
        error + pass(rollout, &|rollout, pulls| settling_loss(&rollout.states, pulls, *factor))
    }
}

/// `factor` times the mean squared move between steps, weighted by how late it is.
fn settling_loss(states: &[f64], pulls: &mut [f64], factor: f64) -> f64 {
    let (block, mut sum) = (states.len() / SETTLING_STEPS, 0.0);
    for at in block..states.len() {
        let lateness = 2.0 * (at / block) as f64 / SETTLING_STEPS as f64;
        let (weight, moved) =
            (factor * lateness / (states.len() - block) as f64, states[at] - states[at - block]);
        sum += weight * moved * moved;
        pulls[at] += 2.0 * weight * moved;
        pulls[at - block] -= 2.0 * weight * moved;
    }
    sum
}

fn shapes(shared: GeneralisedSigmoid, point: &[f64]) -> impl Iterator<Item = GeneralisedSigmoid> {
    point.chunks(3).map(move |logs| shared.with_logarithms([logs[0], logs[1], logs[2]]))
}

/// The same function as a generalised sigmoid.
pub(super) fn generalised(activation: &dyn Activation) -> Result<GeneralisedSigmoid> {
    let (named, lower) = (activation.named(), activation.range().0);
    let lambda = match named.name.as_str() {
        "sigmoid" | "generalised-sigmoid" => named.get_or("lambda", 1.0),
        "tanh" => 2.0 * named.get_or("lambda", 1.0),
        _ => return Err(Error::Unsupported("nonsynaptic learning begins from a sigmoid or tanh")),
    };
    let (offset, skew) = (named.get_or("offset", 0.0), named.get_or("skew", 1.0));
    Ok(GeneralisedSigmoid { lambda, offset, skew, lower })
}

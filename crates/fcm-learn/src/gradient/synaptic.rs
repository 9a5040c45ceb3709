use fcm_data::observer::step;
use fcm_data::{Bounds, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::descent::{Descent, LossFunction, Optimiser};
use crate::rollout::{Rollout, Windows};
use crate::{Fit, Horizon, Learner, Problem, Result, Watch};

/// Within this of 0, a magnitude is replaced by a parabola: Nesterov's smoothing. Weights that an L1
/// penalty leaves there are set to 0.
const SMOOTHING: f64 = 1e-3;

/// Learns weights and biases that minimise the mean squared error in activation units, plus penalties.
/// A free-running error has many poor minima, so its descent begins where the one-step error's ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Gradient {
    /// How to descend.
    pub descent: Descent,
    /// None by default.
    pub penalties: Penalties,
}

/// Factors on sums over the weights. Each sum is divided by the number of concepts, as the error is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Penalties {
    /// The penalty on the weights' magnitudes.
    #[schemars(range(min = 0, max = 1e12))]
    pub l1: f64,
    /// The penalty on the weights' squares.
    #[schemars(range(min = 0, max = 1e12))]
    pub l2: f64,
    /// The penalty on differences between neighbouring causes of each concept. It means something
    /// only if the order of the columns does.
    #[schemars(range(min = 0, max = 1e12))]
    pub total_variation: f64,
}

/// The loss of weights followed by levels.
pub(crate) struct WeightLoss<'a> {
    problem: &'a Problem,
    penalties: Penalties,
    rollout: Rollout<'a>,
    pulls: Vec<f64>,
}

impl Gradient {
    /// The defaults, with [`Optimiser::Adam`].
    pub fn adam() -> Self {
        let descent = Descent { optimiser: Optimiser::Adam, ..Descent::default() };
        Self { descent, ..Self::default() }
    }
}

impl Learner for Gradient {
    fn name(&self) -> &'static str {
        if self.descent.optimiser == Optimiser::Lbfgs { "lbfgs" } else { "adam" }
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        params::check(self)?;
        let (mut point, mut bounds) = (problem.start(), problem.bounds().to_vec());
        let weights = point.len();
        point.resize(weights + problem.size(), 0.0);
        bounds.resize(point.len(), if problem.has_bias { Bounds::FREE } else { Bounds::ZERO });

        let stages = if problem.horizon.steps() == 1 { 1 } else { 2 };
        let (mut losses, mut is_cancelled) = (Vec::new(), false);
        for (stage, &horizon) in [Horizon::OneStep, problem.horizon][..stages].iter().enumerate() {
            let windows = problem.windows(horizon)?;
            let loss = &mut WeightLoss::new(problem, &windows, self.penalties);
            let watch = &mut step(watch, stage, stages);
            let found = self.descent.minimise(loss, &point, &bounds, watch)?;
            (point, losses, is_cancelled) = (found.point, found.losses, found.is_cancelled);
            if is_cancelled {
                break;
            }
        }
        for (weight, bounds) in point[..weights].iter_mut().zip(&bounds) {
            // A descent only approaches 0, whether a penalty or a sign drives it there.
            let is_driven = self.penalties.l1 > 0.0 || bounds.low() == 0.0 || bounds.high() == 0.0;
            if is_driven && weight.abs() < SMOOTHING && bounds.contains(0.0) {
                *weight = 0.0;
            }
        }
        let (weights, levels) = point.split_at(weights);
        Ok(Fit { losses, is_cancelled, ..problem.fit_at_levels(weights, levels)? })
    }
}

impl<'a> WeightLoss<'a> {
    pub(crate) fn new(problem: &'a Problem, windows: &'a Windows, penalties: Penalties) -> Self {
        let rollout = Rollout::new(windows, 0..problem.size(), problem.lowering.phi).reversible();
        Self { problem, penalties, pulls: rollout.states.clone(), rollout }
    }
}

impl LossFunction for WeightLoss<'_> {
    fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let Self { problem, penalties, rollout, pulls } = self;
        let (size, inputs, activation) =
            (problem.size(), problem.inputs(), &problem.settings().activation);
        let (weights, levels) = point.split_at(size * inputs);
        problem.lower(0..size, [weights, levels], &mut rollout.matrix, &mut rollout.biases);
        rollout.forward(|block, _| activation.apply(block));
        let mut loss = rollout.squared_error(pulls);
        rollout.pull_back(pulls, activation.as_ref());
        gradient.fill(0.0);
        let (by_weight, by_level) = gradient.split_at_mut(size * inputs);
        rollout.add_gradient(pulls, by_weight, by_level);
        for ((slopes, by_level), weights) in
            by_weight.chunks_mut(inputs).zip(by_level).zip(weights.chunks(inputs))
        {
            for (input, slope) in slopes.iter_mut().enumerate() {
                *slope =
                    problem.lowering.gain * (*slope - problem.centre(input % size) * *by_level);
            }
            *by_level *= f64::from(problem.has_bias);
            loss += penalties.add(weights, slopes, (size as f64).recip());
        }
        loss
    }
}

impl Penalties {
    /// `share` times the penalty on one concept's incoming weights, whose derivative is added.
    fn add(&self, weights: &[f64], slopes: &mut [f64], share: f64) -> f64 {
        let [l1, l2, variation] = [self.l1, self.l2, self.total_variation].map(|f| f * share);
        let mut sum = 0.0;
        for (at, &weight) in weights.iter().enumerate().filter(|_| *self != Self::default()) {
            let (size, slope) = smooth_magnitude(weight);
            sum += l1 * size + l2 * weight * weight;
            slopes[at] += l1 * slope + 2.0 * l2 * weight;
            if at > 0 {
                let (jump, slope) = smooth_magnitude(weight - weights[at - 1]);
                sum += variation * jump;
                slopes[at] += variation * slope;
                slopes[at - 1] -= variation * slope;
            }
        }
        sum
    }
}

fn smooth_magnitude(value: f64) -> (f64, f64) {
    let slope = (value / SMOOTHING).clamp(-1.0, 1.0);
    (slope * (value - slope * SMOOTHING / 2.0), slope)
}

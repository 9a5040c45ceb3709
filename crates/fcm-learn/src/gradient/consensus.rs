//! Learned aggregation: one map that runs as many do on average, and stays near their mean. Built from a
//! description, which gives the two terms of the loss; their scaling is ours.

use fcm_core::rule::Lowering;
use fcm_core::{Batch, Engine, Map, Matrix, Settings};
use fcm_data::observer::{part, report, unwatched};
use fcm_data::{Bounds, Random, Series};
use rayon::prelude::*;

use super::descent::{Descent, LossFunction};
use crate::error::{check, check_size};
use crate::problem::learnable;
use crate::rollout::{Rollout, Windows};
use crate::{Error, Horizon, Result, Watch};

const STARTS: usize = 200;
const STEPS: usize = 10;
const ITERATIONS: usize = 100;
const MOST_CONCEPTS: usize = 500;

/// Minimises `α·E(W)/E(W̄) + (1 − α)·mean((W − W̄)²)/v`. `W̄` is the mean map, `v` an edge's mean variance among
/// the maps, and `E` the squared error against their mean trajectory over 10 steps from 200 random starts.
/// Each weight stays between the least and the greatest that any map has.
///
/// ```
/// use fcm_core::{Matrix, Settings};
///
/// let drawn = |weight| Matrix::from_rows(&[[0.0, weight], [weight, 0.0]]);
/// let maps = [(drawn(1.0)?, 1.0), (drawn(-0.8)?, 1.0)];
/// let found = fcm_learn::gradient::Consensus::default().learn(&maps, &Settings::default())?;
/// assert!(found.error < found.error_of_mean);
/// # Ok::<(), fcm_learn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Consensus {
    /// α, from 0 for the mean map to 1 for the trajectories alone. 0.5 by default.
    pub balance: f64,
}

/// The learned weights. Each error is an RMSE against the maps' mean trajectory, from starts that the
/// learning did not see.
#[derive(Clone, Debug, PartialEq)]
pub struct LearnedConsensus {
    /// The weights.
    pub weights: Matrix,
    /// Theirs.
    pub error: f64,
    /// That of the mean map.
    pub error_of_mean: f64,
}

/// An edge that some map has.
struct Edge {
    from: usize,
    to: usize,
    mean: f64,
    variance: f64,
    bounds: Bounds,
}

struct ConsensusLoss<'a> {
    edges: &'a [Edge],
    settings: &'a Settings,
    lowering: Lowering,
    rollout: Rollout<'a>,
    pulls: Vec<f64>,
    /// On the trajectories' error, and on each weight's squared distance from its mean.
    factors: [f64; 2],
}

impl Default for Consensus {
    fn default() -> Self {
        Self { balance: 0.5 }
    }
}

impl Consensus {
    /// Each map comes with how much it counts. All are over the same concepts. The seed is that of the settings.
    ///
    /// # Errors
    /// For no map, more than 500 concepts, a balance outside 0 to 1, or settings that have no gradient.
    pub fn learn(&self, maps: &[(Matrix, f64)], settings: &Settings) -> Result<LearnedConsensus> {
        self.learn_watched(maps, settings, unwatched())
    }

    /// As [`learn`](Self::learn), with an observer.
    ///
    /// # Errors
    /// Also [`fcm_data::Error::Cancelled`].
    pub fn learn_watched(
        &self,
        maps: &[(Matrix, f64)],
        settings: &Settings,
        watch: Watch<'_>,
    ) -> Result<LearnedConsensus> {
        check("the balance", self.balance, (0.0..=1.0).contains(&self.balance), "from 0 to 1")?;
        let size = maps.first().map_or(0, |(matrix, _)| matrix.size());
        if size == 0
            || maps.iter().any(|(matrix, share)| {
                matrix.size() != size || !(share.is_finite() && *share > 0.0)
            })
        {
            return Err(Error::Unsupported(
                "there must be maps of one size, each with a share above 0",
            ));
        }
        if settings.activation.derivative(&mut [0.0]).is_none() {
            return Err(Error::Unsupported(
                "learning one map from many needs a smooth activation, such as sigmoid or tanh",
            ));
        }
        check_size("concepts", [size, MOST_CONCEPTS], "take the mean")?;
        let (mut settings, edges) = (settings.clone(), edges(maps));
        settings.conventions.weight_threshold = 0.0;
        let means: Vec<_> = edges.iter().map(|edge| edge.mean).collect();
        let (training, fresh) =
            (trajectories(maps, &settings, 0)?, trajectories(maps, &settings, 1)?);
        report(watch, 0.2)?;

        let mut loss = ConsensusLoss::new(&edges, &settings, &training, size)?;
        let (error, variance) =
            (loss.error(&means), edges.iter().map(|edge| edge.variance).sum::<f64>());
        let mut weights = means.clone();
        if self.balance > 0.0 && error > 1e-24 && variance > 0.0 {
            loss.factors = [self.balance / error, (1.0 - self.balance) / variance];
            let bounds: Vec<_> = edges.iter().map(|edge| edge.bounds).collect();
            let descent = Descent { iterations: ITERATIONS, ..Descent::default() };
            let found = descent.minimise(&mut loss, &means, &bounds, &mut part(watch, 0.2..1.0))?;
            if found.is_cancelled {
                return Err(fcm_data::Error::Cancelled.into());
            }
            weights = found.point;
        }
        let mut judge = ConsensusLoss::new(&edges, &settings, &fresh, size)?;
        let [error, error_of_mean] = [&weights, &means].map(|weights| judge.error(weights).sqrt());
        let weights = edges.iter().zip(weights).map(|(edge, weight)| (edge.from, edge.to, weight));
        Ok(LearnedConsensus { weights: Matrix::sparse(size, weights)?, error, error_of_mean })
    }
}

fn edges(maps: &[(Matrix, f64)]) -> Vec<Edge> {
    let mut pairs: Vec<_> = maps
        .iter()
        .flat_map(|(matrix, _)| matrix.edges())
        .map(|(from, to, _)| (from, to))
        .collect();
    pairs.sort_unstable();
    pairs.dedup();
    let total: f64 = maps.iter().map(|(_, share)| share).sum();
    let edge = |(from, to)| {
        let given: Vec<_> =
            maps.iter().map(|(matrix, share)| (matrix.get(from, to), share / total)).collect();
        let weights = || given.iter().map(|&(weight, _)| weight);
        let bounds =
            Bounds::new(weights().fold(f64::MAX, f64::min), weights().fold(f64::MIN, f64::max));
        let (bounds, mean) = (
            bounds.unwrap_or(Bounds::ZERO),
            given.iter().map(|(weight, share)| weight * share).sum::<f64>(),
        );
        let variance = given.iter().map(|(weight, share)| (weight - mean).powi(2) * share).sum();
        Edge { from, to, mean: bounds.nearest(mean), variance, bounds }
    };
    pairs.into_iter().map(edge).collect()
}

/// The maps' mean states, from one numbered draw of starts.
fn trajectories(maps: &[(Matrix, f64)], settings: &Settings, draw: u64) -> Result<Windows> {
    let (size, (low, high)) = (maps[0].0.size(), settings.activation.range());
    let mut random = Random::branch(settings.conventions.seed, draw);
    let starts: Vec<_> =
        (0..STARTS * size).map(|_| low + (high - low) * random.uniform()).collect();
    let states = |(matrix, _): &(Matrix, f64)| {
        let (engine, mut states) =
            (Engine::new(&Map::unnamed(matrix.clone())?, settings)?, starts.clone());
        for step in 0..STEPS {
            let mut batch = Batch::new(size);
            for (state, start) in
                states[step * starts.len()..].chunks(size).zip(starts.chunks(size))
            {
                batch.push_anchored(state, start, &[])?;
            }
            states.extend(engine.advance(&batch, 1)?);
        }
        Ok(states)
    };
    let (total, mut means) =
        (maps.iter().map(|(_, share)| share).sum::<f64>(), vec![0.0; (STEPS + 1) * starts.len()]);
    for some in maps.chunks(8) {
        for (states, (_, share)) in
            some.par_iter().map(states).collect::<Result<Vec<_>>>()?.iter().zip(some)
        {
            means.iter_mut().zip(states).for_each(|(mean, state)| *mean += state * share / total);
        }
    }
    let run =
        |start: usize| means.chunks(size).skip(start).step_by(STARTS).flatten().copied().collect();
    let series = Series::from_runs((0..size).map(|at| at.to_string()), (0..STARTS).map(run))?;
    Ok(Windows::new(&series, 1, Horizon::Steps(STEPS), |_| 0))
}

impl<'a> ConsensusLoss<'a> {
    fn new(
        edges: &'a [Edge],
        settings: &'a Settings,
        windows: &'a Windows,
        size: usize,
    ) -> Result<Self> {
        let lowering = learnable(settings, 1)?;
        let rollout = Rollout::new(windows, 0..size, lowering.phi).reversible();
        Ok(Self {
            edges,
            settings,
            lowering,
            pulls: rollout.states.clone(),
            rollout,
            factors: [1.0, 0.0],
        })
    }

    /// The trajectories' mean squared error, whose derivatives it leaves in `pulls`.
    fn error(&mut self, weights: &[f64]) -> f64 {
        let Lowering { gain, shift, memory, constant, .. } = self.lowering;
        let (size, Rollout { matrix, biases, .. }) = (self.rollout.biases.len(), &mut self.rollout);
        matrix.fill(0.0);
        matrix.iter_mut().step_by(size + 1).for_each(|diagonal| *diagonal = memory);
        biases.fill(constant);
        for (edge, weight) in self.edges.iter().zip(weights) {
            matrix[edge.to * size + edge.from] += gain * weight;
            biases[edge.to] -= gain * shift * weight;
        }
        self.rollout.forward(|block, _| self.settings.activation.apply(block));
        self.rollout.squared_error(&mut self.pulls)
    }
}

impl LossFunction for ConsensusLoss<'_> {
    fn evaluate(&mut self, weights: &[f64], gradient: &mut [f64]) -> f64 {
        let (size, [fit, nearness]) = (self.rollout.biases.len(), self.factors);
        let mut loss = fit * self.error(weights);
        self.rollout.pull_back(&mut self.pulls, self.settings.activation.as_ref());
        let (mut by_matrix, mut by_bias) = (vec![0.0; size * size], vec![0.0; size]);
        self.rollout.add_gradient(&self.pulls, &mut by_matrix, &mut by_bias);
        for ((edge, weight), slope) in self.edges.iter().zip(weights).zip(gradient) {
            let by_weight =
                by_matrix[edge.to * size + edge.from] - self.lowering.shift * by_bias[edge.to];
            loss += nearness * (weight - edge.mean).powi(2);
            *slope = fit * self.lowering.gain * by_weight + 2.0 * nearness * (weight - edge.mean);
        }
        loss
    }
}

//! The classifier whose edges are those along which information flows.

mod cost;
mod edges;
mod reasoning;

use cost::Cost;
use fcm_core::Named;
use fcm_data::model::{Dataset, Estimator, Intake, ModelNames, Predictor, Shape};
use fcm_data::observer::{Watch, part, report, unwatched};
use fcm_data::{Bounds, Error, Random, Result, Samples, Scaler, params};
use fcm_learn::gradient::{Descent, Optimiser};
use fcm_learn::optimise::{Generation, ParticleSwarm, Strategy};
use rayon::prelude::*;
use reasoning::{LANES, MOST_STATES, SparseMap};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::layer::Layer;
use crate::network::{InnerMap, Network, concepts};
use crate::support::{check_size, learning_failed, unit_scaler};

const MOST_CONCEPTS: usize = 500;
const MOST_PHI: f64 = 0.8;
const SWARM_ROWS: usize = 128;
const DESCENT_ROWS: usize = 2000;

/// IF-FCM, the information-flow map of Tyrovolas and others, for rows that are consecutive times,
/// oldest first. Their dataset must be marked as [ordered](Dataset::ordered).
///
/// Features and classes are concepts, and an edge exists only where the [Liang-Kleeman
/// test](fcm_learn::flow) finds a flow from one row to the next. A row starts the features, scaled from 0 to
/// 1, and the classes start at 0. The quasi-nonlinear rule with `unit-norm` then runs until nothing moves by
/// 1e-5, or for 100 states. A swarm and then a descent fit the weights within ±1, and φ up to 0.8. The cost
/// is 0.8 times the classes' mean absolute error, and 0.2 times the late changes of all concepts.
///
/// It is built from a description of its authors' program, with these changes:
/// - The test sees only the training rows. Classes count alike by weights, and not by resampling.
/// - Each class has a bias, without which a boundary could only pass through the origin.
/// - With over two classes the error is squared. The absolute one is then least where no class is active.
/// - A feature that the classes and earlier features determine gets no edge, and so hides none of theirs.
/// - One particle starts from least squares. The swarm sees about 128 rows, and Adam about 2,000.
///
/// If nothing flows into a class, the model has no edges and predicts the most common one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct IfFcm {
    /// How sure the test must be of an edge's flow; 0.99 by default.
    #[schemars(extend("exclusiveMinimum" = 0, "exclusiveMaximum" = 1))]
    pub confidence: f64,
    /// The size of the swarm; 100 by default.
    #[schemars(range(min = 4, max = 1000))]
    pub particles: usize,
    /// The swarm's generations; 10 by default.
    #[schemars(range(min = 1, max = 100_000))]
    pub generations: usize,
    /// The steps of the descent from the swarm's best map; 100 by default.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub iterations: usize,
    /// Seeds the swarm.
    pub seed: u64,
}

/// A fitted [`IfFcm`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IfFcmModel {
    scaler: Scaler,
    map: SparseMap,
}

impl Default for IfFcm {
    fn default() -> Self {
        let seed = fcm_core::DEFAULT_SEED;
        Self { confidence: 0.99, particles: 100, generations: 10, iterations: 100, seed }
    }
}

impl Estimator for IfFcm {
    type Model = IfFcmModel;

    /// The swarm deals out its random numbers in order, and of two copies the first gets the edges.
    fn intake(&self) -> Intake {
        Intake { depends_on_order: true, needs_time_order: true, ..Intake::default() }
    }

    fn fit(&self, data: &Dataset) -> Result<IfFcmModel> {
        self.fit_watched(data, unwatched())
    }

    fn fit_watched(&self, data: &Dataset, watch: Watch<'_>) -> Result<IfFcmModel> {
        let labels = data.labels_for("if-fcm")?;
        params::check(self)?;
        check_rows(data)?;
        report(watch, 0.0)?;
        let scaler = unit_scaler(data.features());
        let (rows, outputs) = (scaler.scaled(data.features()), data.outputs());
        let edges = edges::with_flow(data, self.confidence)?;
        if edges.iter().all(|&(_, to)| to < rows.width()) {
            let map = SparseMap { edges: Vec::new(), biases: outputs.means(), phi: MOST_PHI };
            return Ok(IfFcmModel { scaler, map });
        }
        let mut map = by_least_squares(&edges, &rows, &outputs)?;
        let mut ends = vec![[-1.0, 1.0]; map.edges.len() + map.biases.len()];
        ends.push([0.0, MOST_PHI]);
        let cost = Cost::new(map.clone(), &rows, labels, SWARM_ROWS);
        let best = self.swarm(&cost, &map.parameters(), &ends, &mut part(watch, 0.0..0.5))?;
        let cost = Cost::new(map.clone(), &rows, labels, DESCENT_ROWS);
        let best = self.descend(cost, &best, &ends, &mut part(watch, 0.5..1.0))?;
        map.load(&best);
        Ok(IfFcmModel { scaler, map })
    }

    fn candidates(&self) -> Vec<Self> {
        [self.confidence, 0.95, 0.9].map(|confidence| Self { confidence, ..*self }).into()
    }
}

impl IfFcm {
    /// The best parameters that a swarm finds between their ends. One particle begins at `start`.
    fn swarm(
        &self,
        cost: &Cost,
        start: &[f64],
        ends: &[[f64; 2]],
        watch: Watch<'_>,
    ) -> Result<Vec<f64>> {
        let (mut random, dimensions) = (Random::new(self.seed), ends.len());
        let stretched = |shares: &[f64]| -> Vec<_> {
            shares.iter().zip(ends).map(|(share, [low, high])| low + share * (high - low)).collect()
        };
        let first = start.iter().zip(ends).map(|(value, [low, high])| (value - low) / (high - low));
        let others = (dimensions..self.particles * dimensions).map(|_| random.uniform());
        let mut generation =
            Generation { dimensions, points: first.chain(others).collect(), costs: Vec::new() };
        let score = |generation: &mut Generation| {
            let points = generation.points.par_chunks(dimensions);
            generation.costs = points.map(|shares| cost.value(&stretched(shares))).collect();
            (generation.costs[generation.best()], stretched(generation.point(generation.best())))
        };
        let mut best = score(&mut generation);
        let mut swarm = ParticleSwarm { population: self.particles }.begin(&generation);
        for done in 1..self.generations {
            report(watch, done as f64 / self.generations as f64)?;
            swarm.propose(&mut generation.points, &mut random);
            let found = score(&mut generation);
            swarm.accept(&generation);
            best = if found.0 < best.0 { found } else { best };
        }
        Ok(best.1)
    }

    /// By Adam, since the absolute error has kinks at which a line search would stall.
    fn descend(
        &self,
        mut cost: Cost,
        start: &[f64],
        ends: &[[f64; 2]],
        watch: Watch<'_>,
    ) -> Result<Vec<f64>> {
        let bounds: Vec<_> =
            ends.iter().filter_map(|&[low, high]| Bounds::new(low, high)).collect();
        let descent =
            Descent { optimiser: Optimiser::Adam, iterations: self.iterations, rate: 0.02 };
        let found = descent.minimise(&mut cost, start, &bounds, watch).map_err(learning_failed)?;
        if found.is_cancelled { Err(Error::Cancelled) } else { Ok(found.point) }
    }
}

impl IfFcmModel {
    /// The map of the features and then the classes. The most active class wins once it has settled.
    ///
    /// # Errors
    /// If the names are not as many as the concepts.
    pub fn inner_map(&self, names: &ModelNames) -> Result<InnerMap> {
        let (width, size) = (self.scaler.width(), self.scaler.width() + self.map.biases.len());
        let (weights, activation) = (Samples::zeros(size, size), Named::new("unit-norm"));
        let mut network = Network::new(weights, activation, self.map.phi, MOST_STATES - 1);
        self.map
            .edges
            .iter()
            .for_each(|&(from, to, weight)| network.weights.row_mut(from)[to] = weight);
        network.biases[width..].copy_from_slice(&self.map.biases);
        network.export(concepts(names.features.iter().chain(&names.classes), &[&self.scaler]))
    }
}

impl Predictor for IfFcmModel {
    fn shape(&self) -> Option<Shape> {
        let (features, outputs) = (self.scaler.width(), self.map.biases.len());
        let is_consistent = outputs > 0
            && self.map.edges.iter().all(|&(from, to, _)| from.max(to) < features + outputs);
        is_consistent.then_some(Shape { features, outputs })
    }

    /// The classes' last activations.
    fn scores(&self, features: &Samples) -> Samples {
        let (rows, classes) = (self.scaler.scaled(features), self.map.biases.len());
        let mut scores = Samples::zeros(rows.len(), classes);
        let tiles = rows.values().par_chunks(LANES * rows.width());
        scores.values_mut().par_chunks_mut(LANES * classes).zip(tiles).for_each(
            |(scores, tile)| {
                let run = self.map.run(self.map.start(tile, rows.width()));
                for (lane, scores) in scores.chunks_mut(classes).enumerate() {
                    let last = run.last_state(lane).skip(rows.width());
                    scores.iter_mut().zip(last).for_each(|(score, value)| *score = value);
                }
            },
        );
        scores
    }
}

fn check_rows(data: &Dataset) -> Result<()> {
    if !data.is_ordered() {
        return Err(Error::NotInTimeOrder("if-fcm"));
    }
    let (rows, size) = (data.rows(), data.features().width() + data.output_names().len());
    check_size("concepts in the map", size, MOST_CONCEPTS)?;
    match rows > size + 1 {
        true => Ok(()),
        false => Err(Error::Unsupported(format!(
            "if-fcm needs at least {} rows to test the flows among {size} concepts, and has {rows}",
            size + 2
        ))),
    }
}

/// The map whose classes' raw inputs are their regressions on their causes. Its other weights are 0.
fn by_least_squares(
    edges: &[(usize, usize)],
    rows: &Samples,
    outputs: &Samples,
) -> Result<SparseMap> {
    let edges = edges.iter().map(|&(from, to)| (from, to, 0.0)).collect();
    let mut map = SparseMap { edges, biases: vec![0.0; outputs.width()], phi: MOST_PHI };
    for (class, bias) in map.biases.iter_mut().enumerate() {
        let mut incoming: Vec<_> =
            map.edges.iter_mut().filter(|edge| edge.1 == rows.width() + class).collect();
        let causes =
            faer::Mat::from_fn(rows.len(), incoming.len(), |row, at| rows.row(row)[incoming[at].0]);
        if !incoming.is_empty() {
            let layer = Layer::ridge(causes.as_ref(), outputs.view().subcols(class, 1), 1e-4)?;
            incoming
                .iter_mut()
                .zip(layer.weights.values())
                .for_each(|(edge, &weight)| edge.2 = weight);
            // After the first step, a feature without causes is at this share of its start.
            *bias = (1.0 - MOST_PHI) * layer.biases[0];
        } else {
            *bias = (1.0 - MOST_PHI) * outputs.means()[class];
        }
    }
    // The activation takes no heed of a common factor.
    let weights = map.edges.iter_mut().map(|edge| &mut edge.2);
    let mut values: Vec<_> = weights.chain(&mut map.biases).collect();
    let largest = values.iter().fold(f64::MIN_POSITIVE, |largest, value| value.abs().max(largest));
    values.iter_mut().for_each(|value| **value /= largest);
    Ok(map)
}

mod scoring;

use fcm_data::observer::{self, Watch};
use fcm_data::{Random, Samples, params, spread_indices};
use schemars::JsonSchema;
use scoring::Scoring;
use serde::{Deserialize, Serialize};

use super::{Almmo, AlmmoModel, CloudDensity, OfflineMethod, Refitted};
use crate::method::check_start;
use crate::online::require;
use crate::{OnlineMethod, Result};

const INERTIA: f64 = 0.7298;
const PULL: f64 = 1.49618;
/// A column moves by at most this share of its largest entry.
const SPEED_LIMIT: f64 = 0.2;
/// The swarm scores its particles on at most so many rows, evenly spread.
const MOST_ROWS: usize = 6000;

/// PSO-ALMMo (Gu, Shen and Angelov, 2021): a Gaussian ALMMo, whose centres and consequents a particle swarm
/// then tunes on the same rows.
///
/// Scoring a particle also takes one k-means step. A particle with an empty cloud costs infinity; in the
/// authors' program it costs NaN, and never recovers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PsoAlmmo {
    /// The size of the swarm.
    #[schemars(range(min = 1, max = 10_000))]
    pub particles: usize,
    /// How often each particle moves.
    pub iterations: usize,
    /// The most rules of the ALMMo.
    #[schemars(range(min = 1, max = 100_000))]
    pub max_rules: usize,
    /// Seeds the swarm.
    pub seed: u64,
}

struct Particle {
    /// For each rule, its centre and then its coefficients.
    position: Vec<f64>,
    velocity: Vec<f64>,
    best_position: Vec<f64>,
    best_cost: f64,
}

impl Default for PsoAlmmo {
    fn default() -> Self {
        Self { particles: 100, iterations: 200, max_rules: 100, seed: 0 }
    }
}

impl OnlineMethod for PsoAlmmo {
    type Learner = Refitted<Self>;

    fn depends_on_order(&self) -> bool {
        true
    }

    fn start(&self, inputs: usize, outputs: usize) -> Result<Refitted<Self>> {
        check_start(self, inputs, outputs).and_then(|()| Refitted::new(self, inputs, outputs))
    }

    fn fit_rows(&self, rows: &Samples, inputs: usize, watch: Watch<'_>) -> Result<Refitted<Self>> {
        Refitted::fitted(self, rows, inputs, watch)
    }
}

impl OfflineMethod for PsoAlmmo {
    type Fitted = AlmmoModel;

    fn train_watched(&self, rows: &Samples, inputs: usize, watch: Watch<'_>) -> Result<AlmmoModel> {
        params::check(self)?;
        require(inputs < rows.width() && !rows.is_empty(), "there must be rows with targets")?;
        let (density, max_rules) = (CloudDensity::MatlabGaussian, self.max_rules);
        let almmo = Almmo { density, max_rules, ..Almmo::default() };
        let model = almmo.fit_rows(rows, inputs, &mut observer::part(watch, 0.0..0.0))?;
        let rows = rows.pick(&spread_indices(rows.len(), MOST_ROWS));
        let scoring = Scoring::new(&rows, inputs);
        let tuned = self.search(&model, &scoring, watch)?;
        Ok(if scoring.squared_error(&tuned) < scoring.squared_error(&model) {
            tuned
        } else {
            model
        })
    }
}

impl PsoAlmmo {
    fn search(
        &self,
        start: &AlmmoModel,
        scoring: &Scoring<'_>,
        watch: Watch<'_>,
    ) -> Result<AlmmoModel> {
        let origin = position_of(start);
        let limits = speed_limits(&origin, origin.len() / start.rules.len());
        let mut random = Random::new(self.seed);
        let mut swarm: Vec<_> = (0..self.particles)
            .map(|index| Particle::near(&origin, f64::from(index > 0), &limits, &mut random))
            .collect();
        let (mut best_cost, mut leader, mut best) = (f64::INFINITY, origin, start.clone());
        let mut trial = start.clone();
        for iteration in 0..=self.iterations {
            observer::report(watch, iteration as f64 / (self.iterations as f64 + 1.0))?;
            for particle in &mut swarm {
                if iteration > 0 {
                    particle.fly(&leader, &limits, &mut random);
                }
                let cost = scoring
                    .place(&mut trial, &mut particle.position)
                    .map_or(f64::INFINITY, |()| scoring.squared_error(&trial));
                if cost < particle.best_cost {
                    (particle.best_cost, particle.best_position) =
                        (cost, particle.position.clone());
                }
                if cost < best_cost {
                    (best_cost, leader, best) = (cost, particle.position.clone(), trial.clone());
                }
            }
        }
        Ok(best)
    }
}

fn position_of(model: &AlmmoModel) -> Vec<f64> {
    (model.rules.iter())
        .flat_map(|rule| rule.cloud.centre.iter().chain(rule.consequents.coefficients().flatten()))
        .copied()
        .collect()
}

fn speed_limits(position: &[f64], columns: usize) -> Vec<f64> {
    let largest = |column: usize| {
        position.iter().skip(column).step_by(columns).fold(0.0, |most, entry| entry.abs().max(most))
    };
    (0..columns).map(|column| SPEED_LIMIT * largest(column)).collect()
}

impl Particle {
    /// At rest, and up to `spread` speed limits from the origin.
    fn near(origin: &[f64], spread: f64, limits: &[f64], random: &mut Random) -> Self {
        let position: Vec<_> = (origin.iter().zip(limits.iter().cycle()))
            .map(|(entry, limit)| entry + spread * limit * random.signed())
            .collect();
        let (velocity, best_position) = (vec![0.0; origin.len()], position.clone());
        Self { position, velocity, best_position, best_cost: f64::INFINITY }
    }

    /// All rules share a column's two random factors.
    fn fly(&mut self, leader: &[f64], limits: &[f64], random: &mut Random) {
        for (column, &limit) in limits.iter().enumerate() {
            let pulls = [PULL * random.uniform(), PULL * random.uniform()];
            for at in (column..leader.len()).step_by(limits.len()) {
                let pull = pulls[0] * (self.best_position[at] - self.position[at])
                    + pulls[1] * (leader[at] - self.position[at]);
                self.velocity[at] = (INERTIA * self.velocity[at] + pull).max(-limit).min(limit);
                self.position[at] += self.velocity[at];
            }
        }
    }
}

use fcm_data::{Random, Samples, spread_indices};
use serde::{Deserialize, Serialize};

use super::{Almmo, AlmmoModel, Density};
use crate::online::require;
use crate::vector::{Cloud, least, squared_distance};
use crate::{Online, Prediction, Result};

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PsoAlmmo {
    /// 100 by default, and at most 10,000.
    pub particles: usize,
    /// 200 by default.
    pub iterations: usize,
    /// The cap of the ALMMo. 100 by default.
    pub max_rules: usize,
    /// Seeds the swarm.
    pub seed: u64,
}

struct Particle {
    /// For each rule, its centre and then its coefficients.
    position: Vec<f64>,
    velocity: Vec<f64>,
    best: (f64, Vec<f64>),
}

impl Default for PsoAlmmo {
    fn default() -> Self {
        Self { particles: 100, iterations: 200, max_rules: 100, seed: 0 }
    }
}

impl PsoAlmmo {
    /// Learns from rows that hold `inputs` inputs and then the targets.
    pub fn train(&self, rows: &Samples, inputs: usize) -> Result<AlmmoModel> {
        require((1..=10_000).contains(&self.particles), "a swarm has from 1 to 10,000 particles")?;
        require(inputs < rows.width() && !rows.is_empty(), "there must be rows with targets")?;
        let settings = Almmo {
            density: Density::MatlabGaussian,
            max_rules: self.max_rules,
            ..Almmo::default()
        };
        let mut model = settings.start(inputs, rows.width() - inputs)?;
        rows.rows().try_for_each(|row| model.learn(&row[..inputs], &row[inputs..]))?;
        let rows = rows.pick(&spread_indices(rows.len(), MOST_ROWS));
        let tuned = self.search(&model, &rows);
        Ok(if squared_error(&tuned, &rows) < squared_error(&model, &rows) { tuned } else { model })
    }

    fn search(&self, start: &AlmmoModel, rows: &Samples) -> AlmmoModel {
        let each = start.rules.iter().flat_map(|own| {
            own.cloud.centre.iter().chain(own.consequents.coefficients().flatten())
        });
        let origin: Vec<f64> = each.copied().collect();
        let columns = origin.len() / start.rules.len();
        let limit = |column: usize| {
            SPEED_LIMIT
                * origin
                    .iter()
                    .skip(column)
                    .step_by(columns)
                    .fold(0.0, |most, own| own.abs().max(most))
        };
        let (limits, mut random): (Vec<_>, _) =
            ((0..columns).map(limit).collect(), Random::new(self.seed));
        let particle = |index: usize| {
            let noisy = origin
                .iter()
                .zip(limits.iter().cycle())
                .map(|(own, limit)| own + f64::from(index > 0) * limit * random.signed());
            let position: Vec<_> = noisy.collect();
            Particle {
                velocity: vec![0.0; origin.len()],
                best: (f64::INFINITY, position.clone()),
                position,
            }
        };
        let mut swarm: Vec<_> = (0..self.particles).map(particle).collect();
        let (mut trial, mut best) = (start.clone(), (f64::INFINITY, origin.clone(), start.clone()));
        for iteration in 0..=self.iterations {
            for particle in &mut swarm {
                if iteration > 0 {
                    particle.fly(&best.1, &limits, &mut random);
                }
                let cost = place(&mut trial, &mut particle.position, rows)
                    .map_or(f64::INFINITY, |()| squared_error(&trial, rows));
                if cost < particle.best.0 {
                    particle.best = (cost, particle.position.clone());
                }
                if cost < best.0 {
                    best = (cost, particle.position.clone(), trial.clone());
                }
            }
        }
        best.2
    }
}

impl Particle {
    /// All rules share a column's two random factors.
    fn fly(&mut self, leader: &[f64], limits: &[f64], random: &mut Random) {
        for (column, &limit) in limits.iter().enumerate() {
            let pulls = [PULL * random.uniform(), PULL * random.uniform()];
            for at in (column..leader.len()).step_by(limits.len()) {
                let pull = pulls[0] * (self.best.1[at] - self.position[at])
                    + pulls[1] * (leader[at] - self.position[at]);
                self.velocity[at] = (INERTIA * self.velocity[at] + pull).max(-limit).min(limit);
                self.position[at] += self.velocity[at];
            }
        }
    }
}

/// Gives the model a particle's coefficients and the cells of its centres, and moves those to the cells'
/// means. `None` if a cell is empty.
fn place(model: &mut AlmmoModel, position: &mut [f64], rows: &Samples) -> Option<()> {
    let (inputs, columns) = (model.dimensions()[0], position.len() / model.rules.len());
    model.rules.iter_mut().for_each(|own| own.cloud = Cloud::empty(inputs));
    for row in rows.rows().map(|row| &row[..inputs]) {
        let nearest = least(position.chunks_exact(columns).map(|own| squared_distance(own, row))).0;
        model.rules[nearest].cloud.add(row);
    }
    model.rules.iter().all(|own| own.cloud.count > 0.0).then_some(())?;
    for (rule, own) in model.rules.iter_mut().zip(position.chunks_exact_mut(columns)) {
        own[..inputs].copy_from_slice(&rule.cloud.centre);
        rule.consequents
            .coefficients_mut()
            .flatten()
            .zip(&own[inputs..])
            .for_each(|(to, from)| *to = *from);
    }
    Some(())
}

fn squared_error(model: &AlmmoModel, rows: &Samples) -> f64 {
    let ([inputs, outputs], mut prediction) = (model.dimensions(), Prediction::default());
    let miss = |row: &[f64]| {
        prediction.reset(outputs);
        model.infer(&row[..inputs], &mut prediction);
        squared_distance(&prediction.values, &row[inputs..])
    };
    rows.rows().map(miss).sum()
}

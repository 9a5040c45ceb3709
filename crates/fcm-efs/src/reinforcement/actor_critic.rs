//! The loop that ARIC, GARIC, RFALCON and FACRLN share: draw an action around the actor's, and let the critic judge it.

use fcm_data::Random;

use super::task::{RewardScale, UnitTask};
use super::trials::best_of;
use super::{Controller, Environment};
use crate::Result;
use crate::inference::RuleBase;
use crate::vector::add_scaled;

/// The noise's correlation from step to step, in half of the episodes. Independent noise cancels before it leads
/// anywhere new, and persistent noise ends a balancing act before it has shown much.
const PERSISTENCE: f64 = 0.9;
/// The share of the latest error in a running mean.
pub(super) const RECENCY: f64 = 0.01;
const MOST_ADVANTAGE: f64 = 3.0;

/// An actor and its critic. States and actions run from -1 to 1.
pub(super) trait Networks {
    /// Before each episode.
    fn begin(&mut self);

    /// Adds or widens rules for a state, before it is acted on.
    fn grow(&mut self, _state: &[f64]) {}

    fn value(&self, state: &[f64]) -> f64;

    fn action(&self, state: &[f64]) -> Vec<f64>;

    /// How far from its action the one that is taken may lie.
    fn deviation(&self, state: &[f64], value: f64, last_error: f64) -> f64;

    fn learn(&mut self, step: &Step<'_>);

    fn rules(&self) -> RuleBase;
}

/// What one step has shown.
pub(super) struct Step<'a> {
    pub(super) state: &'a [f64],
    /// The temporal-difference error, δ.
    pub(super) error: f64,
    /// δ in units of its recent size, within limits.
    pub(super) advantage: f64,
    /// For each control, the standard Gaussian draw that moved the action from the actor's: z.
    pub(super) noise: &'a [f64],
}

impl Step<'_> {
    /// Which way each control should move, and how far.
    pub(super) fn pushes(&self, rate: f64) -> Vec<f64> {
        self.noise.iter().map(|noise| rate * self.advantage * noise).collect()
    }
}

pub(super) fn train(
    networks: impl Networks,
    task: &UnitTask<'_>,
    episodes: usize,
    discount: f64,
    seed: u64,
) -> Result<Controller> {
    let scale = task.reward_scale(discount, seed)?;
    let mut trainer = Trainer { task, scale, discount, usual_error: 0.0 };
    best_of(
        networks,
        &task.environment,
        episodes,
        seed,
        |networks, random| trainer.episode(networks, random),
        |networks| task.controller(networks.rules()),
    )
}

struct Trainer<'a> {
    task: &'a UnitTask<'a>,
    scale: RewardScale,
    discount: f64,
    /// The running mean of |δ|.
    usual_error: f64,
}

impl Trainer<'_> {
    fn episode(&mut self, networks: &mut impl Networks, random: &mut Random) {
        let task = self.task;
        networks.begin();
        let persistence = if random.uniform() < 0.5 { PERSISTENCE } else { 0.0 };
        let mut world = task.environment.start(random);
        let (mut state, mut error) = (task.sensed(&world), 0.0);
        let mut noise = Noise::new(task.controls.len(), persistence, random);
        for _ in 0..task.environment.max_steps() {
            networks.grow(&state);
            let (value, mut action) = (networks.value(&state), networks.action(&state));
            let deviation = networks.deviation(&state, value, error);
            add_scaled(&mut action, deviation, noise.advance(random));
            let outcome @ (_, is_over) = task.steer(&mut world, &action, random);
            let next = task.sensed(&world);
            let later = if is_over { 0.0 } else { self.discount * networks.value(&next) };
            error = self.scale.apply(outcome) + later - value;
            let advantage = self.advantage(error);
            networks.learn(&Step { state: &state, error, advantage, noise: &noise.fresh });
            if is_over {
                break;
            }
            state = next;
        }
    }

    fn advantage(&mut self, error: f64) -> f64 {
        self.usual_error += RECENCY * (error.abs() - self.usual_error);
        (error / self.usual_error.max(1e-12)).clamp(-MOST_ADVANTAGE, MOST_ADVANTAGE)
    }
}

/// Standard Gaussian noise for each control, of which a share carries over to the next step.
struct Noise {
    persistence: f64,
    total: Vec<f64>,
    /// The latest draw. The actor learns from this alone, as the state already reflects the earlier ones.
    fresh: Vec<f64>,
}

impl Noise {
    fn new(controls: usize, persistence: f64, random: &mut Random) -> Self {
        let total = (0..controls).map(|_| random.normal()).collect();
        Self { persistence, total, fresh: vec![0.0; controls] }
    }

    fn advance(&mut self, random: &mut Random) -> &[f64] {
        let renewal = (1.0 - self.persistence * self.persistence).sqrt();
        for (total, fresh) in self.total.iter_mut().zip(&mut self.fresh) {
            *fresh = random.normal();
            *total = self.persistence * *total + renewal * *fresh;
        }
        &self.total
    }
}

/// A factor on the deviation that is 1 where the value is as hoped, and more where it is poor. It stays well above 0, as
/// an actor that does not explore learns only noise.
pub(super) fn wider_where_poor(value: f64) -> f64 {
    2.0 / (1.0 + (2.0 * value.min(1.0)).exp())
}

#[cfg(test)]
mod tests {
    use super::{Noise, Random};
    use crate::vector::dot;

    #[test]
    fn persistent_noise_keeps_its_deviation() {
        let random = &mut Random::new(0);
        let mut noise = Noise::new(1, 0.8, random);
        let draws: Vec<_> = (0..20_000).map(|_| noise.advance(random)[0]).collect();
        let covariance = |lag: usize| dot(&draws, &draws[lag..]) / draws.len() as f64;
        assert!((covariance(0) - 1.0).abs() < 0.06 && (covariance(1) - 0.8).abs() < 0.06);
    }
}

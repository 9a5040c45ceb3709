//! Episodes, and the trials that choose among the policies that a learner passes through.

use fcm_data::Random;

use super::task::Checked;
use super::{Controller, Environment, Policy};
use crate::Result;

/// After so many episodes of learning, the policy is tried on as many, and the best so far is kept.
const TRIAL: usize = 25;
/// How much of its credit a step keeps with each later one, besides the discount.
pub(super) const TRACE: f64 = 0.8;

pub(super) trait Candidate {
    fn trial(&self, environment: &Checked<'_>, seed: u64) -> Result<f64>;
}

impl Candidate for Policy {
    fn trial(&self, environment: &Checked<'_>, seed: u64) -> Result<f64> {
        Ok(self.mean_return(environment, TRIAL, seed))
    }
}

impl Candidate for Controller {
    fn trial(&self, environment: &Checked<'_>, seed: u64) -> Result<f64> {
        self.mean_return(environment, TRIAL, seed)
    }
}

/// Learning with function approximation can unlearn, so the policy that did best in a trial is kept.
pub(super) fn best_of<Learner, Learned: Candidate>(
    mut learner: Learner,
    environment: &Checked<'_>,
    episodes: usize,
    seed: u64,
    mut episode: impl FnMut(&mut Learner, &mut Random),
    policy_of: impl Fn(&Learner) -> Result<Learned>,
) -> Result<Learned> {
    let (mut random, mut best_score, mut best) = (Random::new(seed), f64::NEG_INFINITY, None);
    for number in 1..=episodes {
        episode(&mut learner, &mut random);
        environment.check()?;
        if number % TRIAL == 0 || number == episodes {
            let policy = policy_of(&learner)?;
            let score = policy.trial(environment, random.below(u32::MAX as usize) as u64)?;
            if score >= best_score {
                (best_score, best) = (score, Some(policy));
            }
        }
    }
    environment.check()?;
    best.map_or_else(|| policy_of(&learner), Ok)
}

/// The mean sum of rewards, where `step` chooses an action and takes it. It is 0 for no episodes.
pub(super) fn mean_return(
    environment: &impl Environment,
    episodes: usize,
    seed: u64,
    mut step: impl FnMut(&mut [f64], &mut Random) -> (f64, bool),
) -> f64 {
    let (mut random, mut sum) = (Random::new(seed), 0.0);
    for _ in 0..episodes {
        let mut state = environment.start(&mut random);
        for _ in 0..environment.max_steps() {
            let (reward, is_over) = step(&mut state, &mut random);
            sum += reward;
            if is_over {
                break;
            }
        }
    }
    sum / episodes.max(1) as f64
}

/// An index, by chances that sum to 1.
pub(super) fn draw(chances: &[f64], random: &mut Random) -> usize {
    let mut left = random.uniform();
    let is_drawn = |chance: &f64| {
        left -= chance;
        left < 0.0
    };
    chances.iter().position(is_drawn).unwrap_or(0)
}

/// Tiny traces become 0, as subnormal numbers are slow.
pub(super) fn fade<'a>(traces: impl IntoIterator<Item = &'a mut f64>, factor: f64) {
    for trace in traces {
        *trace = if trace.abs() > 1e-12 { *trace * factor } else { 0.0 };
    }
}

use fcm_data::{Random, argmax, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::policy::Firing;
use super::task::Checked;
use super::trials::{TRACE, best_of, draw, fade};
use super::{Environment, Policy};
use crate::Result;
use crate::online::require;
use crate::vector::{add_scaled, softmax};

/// A way to learn a [`Policy`] or a [`Controller`](super::Controller). The same seed gives the same one.
pub trait Learning<Learned = Policy> {
    /// The best policy that it finds.
    ///
    /// # Errors
    /// If a setting is out of its range, the rules would be too many, the learning diverges, or the environment has
    /// a range that does not rise, too short a state, or a sense or reward that is not finite.
    fn train(&self, environment: &impl Environment) -> Result<Learned>;
}

/// Fuzzy Q-learning (Jouffe, 1998), with Watkins's traces. A preference is the return that an action is expected to
/// bring. All rules take the same action, where Jouffe's each take their own and blend them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct QLearning {
    /// Of each sense, from 2 to 7. 3 by default.
    #[schemars(range(min = 2, max = 7))]
    pub terms: usize,
    /// 1,000 by default.
    pub episodes: usize,
    /// The learning rate. 0.2 by default.
    #[schemars(range(min = 0))]
    pub rate: f64,
    /// The worth of a reward one step later. 0.95 by default.
    #[schemars(range(min = 0, max = 1))]
    pub discount: f64,
    /// The share of random actions. 0.4 by default.
    #[schemars(range(min = 0, max = 1))]
    pub exploration: f64,
    /// Seeds the episodes.
    pub seed: u64,
}

/// Fuzzy actor-critic learning (Jouffe, 1998). The critic's rules learn each state's value, and its temporal-difference error
/// moves the actor's preferences. Actions are drawn by the softmax of those.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ActorCritic {
    /// Of each sense, from 2 to 7. 3 by default.
    #[schemars(range(min = 2, max = 7))]
    pub terms: usize,
    /// 1,000 by default.
    pub episodes: usize,
    /// The actor's learning rate. 0.2 by default.
    #[schemars(range(min = 0))]
    pub actor_rate: f64,
    /// The critic's learning rate. 0.2 by default.
    #[schemars(range(min = 0))]
    pub critic_rate: f64,
    /// The worth of a reward one step later. 0.99 by default.
    #[schemars(range(min = 0, max = 1))]
    pub discount: f64,
    /// Seeds the episodes.
    pub seed: u64,
}

/// Policy search by a particle swarm (after Hein and others, 2017), which scores each candidate on the same episodes. It
/// searches the preferences, and leaves the terms as they are.
#[cfg(feature = "evolutionary")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SwarmSearch {
    /// Of each sense, from 2 to 7. 2 by default.
    #[schemars(range(min = 2, max = 7))]
    pub terms: usize,
    /// 40 by default.
    pub generations: usize,
    /// For each candidate. 30 by default.
    #[schemars(range(min = 1))]
    pub episodes: usize,
    /// Seeds the swarm and the episodes.
    pub seed: u64,
}

impl Default for QLearning {
    fn default() -> Self {
        Self { terms: 3, episodes: 1000, rate: 0.2, discount: 0.95, exploration: 0.4, seed: 0 }
    }
}

impl Default for ActorCritic {
    fn default() -> Self {
        Self {
            terms: 3,
            episodes: 1000,
            actor_rate: 0.2,
            critic_rate: 0.2,
            discount: 0.99,
            seed: 0,
        }
    }
}

#[cfg(feature = "evolutionary")]
impl Default for SwarmSearch {
    fn default() -> Self {
        Self { terms: 2, generations: 40, episodes: 30, seed: 0 }
    }
}

impl Learning for QLearning {
    fn train(&self, environment: &impl Environment) -> Result<Policy> {
        params::check(self)?;
        let environment = &Checked::new(environment)?;
        let episode = |policy: &mut Policy, random: &mut Random| {
            let (mut state, mut traces, actions) =
                (environment.start(random), vec![0.0; policy.preferences.len()], policy.actions());
            for _ in 0..environment.max_steps() {
                let firing = policy.firing(&state);
                let values = policy.scores(&firing);
                let action = if random.uniform() < self.exploration {
                    random.below(actions)
                } else {
                    argmax(&values)
                };
                // What follows a random action says nothing of the policy before it.
                fade(
                    &mut traces,
                    if action == argmax(&values) { self.discount * TRACE } else { 0.0 },
                );
                firing
                    .iter()
                    .for_each(|&(rule, strength)| traces[rule * actions + action] += strength);
                let (reward, is_over) = environment.step(&mut state, action, random);
                let later = if is_over {
                    0.0
                } else {
                    policy.scores(&policy.firing(&state)).into_iter().fold(f64::MIN, f64::max)
                };
                add_scaled(
                    &mut policy.preferences,
                    self.rate * (reward + self.discount * later - values[action]),
                    &traces,
                );
                if is_over {
                    break;
                }
            }
        };
        let blank = Policy::new(environment, self.terms)?;
        best_of(blank, environment, self.episodes, self.seed, episode, if_finite)
    }
}

impl Learning for ActorCritic {
    fn train(&self, environment: &impl Environment) -> Result<Policy> {
        params::check(self)?;
        let environment = &Checked::new(environment)?;
        let policy = Policy::new(environment, self.terms)?;
        let (actions, mut critic) =
            (policy.actions(), vec![0.0; policy.preferences.len() / policy.actions()]);
        let value = |critic: &[f64], firing: &Firing| {
            firing.iter().map(|&(rule, strength)| strength * critic[rule]).sum::<f64>()
        };
        let episode = |policy: &mut Policy, random: &mut Random| {
            let mut state = environment.start(random);
            let mut actor_traces = vec![0.0; policy.preferences.len()];
            let mut critic_traces = vec![0.0; critic.len()];
            for _ in 0..environment.max_steps() {
                let firing = policy.firing(&state);
                let mut chances = policy.scores(&firing);
                softmax(&mut chances);
                let action = draw(&chances, random);
                fade(&mut actor_traces, self.discount * TRACE);
                fade(&mut critic_traces, self.discount * TRACE);
                for &(rule, strength) in &firing {
                    add_scaled(&mut actor_traces[rule * actions..], -strength, &chances);
                    actor_traces[rule * actions + action] += strength;
                    critic_traces[rule] += strength;
                }
                let (reward, is_over) = environment.step(&mut state, action, random);
                let later = || self.discount * value(&critic, &policy.firing(&state));
                let td_error =
                    reward + if is_over { 0.0 } else { later() } - value(&critic, &firing);
                add_scaled(&mut policy.preferences, self.actor_rate * td_error, &actor_traces);
                add_scaled(&mut critic, self.critic_rate * td_error, &critic_traces);
                if is_over {
                    break;
                }
            }
        };
        best_of(policy, environment, self.episodes, self.seed, episode, if_finite)
    }
}

#[cfg(feature = "evolutionary")]
impl Learning for SwarmSearch {
    fn train(&self, environment: &impl Environment) -> Result<Policy> {
        params::check(self)?;
        let environment = &Checked::new(environment)?;
        let blank = Policy::new(environment, self.terms)?;
        let with = |preferences: &[f64]| {
            let mut policy = blank.clone();
            policy.preferences.copy_from_slice(preferences);
            policy
        };
        let (space, swarm) = (
            crate::search::cube(&vec![0.5; blank.preferences.len()], 0.5, self.seed)?,
            fcm_learn::optimise::ParticleSwarm::default(),
        );
        let cost = |genes: &[f64]| -with(genes).mean_return(environment, self.episodes, self.seed);
        let best = crate::search::minimise(swarm, space, self.generations, f64::NEG_INFINITY, cost);
        environment.check().and(best).map(|best| with(&best))
    }
}

fn if_finite(policy: &Policy) -> Result<Policy> {
    let is_finite = policy.preferences.iter().all(|preference| preference.is_finite());
    require(is_finite, "the preferences have diverged; lower the rate").map(|()| policy.clone())
}

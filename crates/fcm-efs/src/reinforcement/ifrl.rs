use fcm_data::{Random, argmax, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::policy::{even_levels, grid_places};
use super::task::{RewardScale, UnitTask};
use super::trials::{TRACE, best_of, draw, fade};
use super::{Controller, Environment, Learning};
use crate::inference::{Conclusion, FuzzyRule, Premise, RuleBase};
use crate::online::require;
use crate::vector::{Cloud, add_scaled, dot, least, normalise};
use crate::{Dimensions, Result};

const MOST_NODES: usize = 100_000;
/// Of a node's density, as a share of the way to the next.
const NODE_WIDTH: f64 = 0.4;
/// A prototype whose support has faded below this is dropped.
const LEAST_SUPPORT: f64 = 0.5;

/// IFRL (Huang, Angelov and Yin, 2020). The critic is an AnYa rule base on a fixed grid of states and actions, which
/// Sarsa(λ) teaches. The actor clusters the states in which each action is the best, and its rules read
/// "IF the state is near this THEN that action". It explores by their densities, and the controller blends by them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Ifrl {
    /// The critic's nodes along each sense.
    #[schemars(range(min = 2, max = 100))]
    pub nodes: usize,
    /// Its nodes along each control, which are also the actions that rules name.
    #[schemars(range(min = 2, max = 7))]
    pub action_nodes: usize,
    /// The most rules of the actor. At the cap a state joins its action's nearest prototype.
    #[schemars(range(min = 1, max = 10_000))]
    pub max_rules: usize,
    /// A state this far from its action's prototypes begins one, as a share of half of each sense's range.
    #[schemars(range(min = 0.01, max = 4))]
    pub radius: f64,
    /// The share of its support that a prototype loses with each episode. One that has next to none is dropped.
    #[schemars(range(min = 0, max = 1))]
    pub forgetting: f64,
    /// Of learning.
    #[schemars(range(min = 1))]
    pub episodes: usize,
    /// The critic's learning rate.
    #[schemars(range(min = 0, max = 1))]
    pub critic_rate: f64,
    /// The worth of a reward one step later.
    #[schemars(range(min = 0, max = 0.9999))]
    pub discount: f64,
    /// The share of random actions.
    #[schemars(range(min = 0, max = 1))]
    pub exploration: f64,
    /// Seeds the episodes.
    pub seed: u64,
}

impl Default for Ifrl {
    fn default() -> Self {
        Self {
            nodes: 5,
            action_nodes: 3,
            max_rules: 100,
            radius: 0.25,
            forgetting: 0.8,
            episodes: 300,
            critic_rate: 0.2,
            discount: 0.99,
            exploration: 0.05,
            seed: 0,
        }
    }
}

impl Learning<Controller> for Ifrl {
    fn train(&self, environment: &impl Environment) -> Result<Controller> {
        params::check(self)?;
        let task = UnitTask::new(environment)?;
        let agent = Agent::new(*self, Dimensions::new(task.senses(), task.controls.len()))?;
        let scale = task.reward_scale(self.discount, self.seed)?;
        let episode = |agent: &mut Agent, random: &mut Random| agent.episode(&task, scale, random);
        best_of(agent, &task.environment, self.episodes, self.seed, episode, |agent| {
            let is_finite = agent.values.iter().all(|value| value.is_finite());
            require(is_finite, "the critic has diverged; lower its rate")?;
            task.controller(agent.rules())
        })
    }
}

/// Each node's share at a point, for a grid with so many nodes along each axis: a product of Cauchy densities.
fn grid_shares(point: &[f64], nodes: usize) -> Vec<f64> {
    let (places, width) = (even_levels([-1.0, 1.0], nodes), NODE_WIDTH * 2.0 / (nodes - 1) as f64);
    let mut shares = vec![1.0];
    for value in point {
        let mut along: Vec<_> =
            places.iter().map(|place| cauchy((value - place).powi(2), width)).collect();
        normalise(&mut along);
        let mut longer = Vec::with_capacity(shares.len() * nodes);
        shares.iter().for_each(|share| longer.extend(along.iter().map(|part| share * part)));
        shares = longer;
    }
    shares
}

fn cauchy(squared_distance: f64, width: f64) -> f64 {
    (1.0 + squared_distance / (width * width)).recip()
}

struct Agent {
    settings: Ifrl,
    dimensions: Dimensions,
    /// Every combination of the controls' levels.
    actions: Vec<Vec<f64>>,
    /// For each action, the value of each node of the states' grid.
    values: Vec<f64>,
    /// For each action, the states in which it was the best.
    prototypes: Vec<Vec<Cloud>>,
}

impl Agent {
    fn new(settings: Ifrl, dimensions: Dimensions) -> Result<Self> {
        let actions = settings.action_nodes.saturating_pow(dimensions.outputs as u32);
        let nodes = settings.nodes.saturating_pow(dimensions.inputs as u32).saturating_mul(actions);
        require(
            nodes <= MOST_NODES,
            "IFRL's grid has at most 100,000 nodes; use fewer senses, nodes or action_nodes",
        )?;
        let levels = even_levels([-1.0, 1.0], settings.action_nodes);
        let action = |cell| {
            grid_places(cell, levels.len(), dimensions.outputs).map(|at| levels[at]).collect()
        };
        Ok(Self {
            settings,
            dimensions,
            actions: (0..actions).map(action).collect(),
            values: vec![0.0; nodes],
            prototypes: vec![Vec::new(); actions],
        })
    }

    fn episode(&mut self, task: &UnitTask<'_>, scale: RewardScale, random: &mut Random) {
        let Ifrl { critic_rate, discount, .. } = self.settings;
        self.forget();
        let (mut world, mut traces) =
            (task.environment.start(random), vec![0.0; self.values.len()]);
        let (mut shares, mut action) = self.decide(&task.sensed(&world), random);
        for _ in 0..task.environment.max_steps() {
            let value = self.value(&shares, action);
            fade(&mut traces, discount * TRACE);
            add_scaled(
                &mut traces[action * shares.len()..],
                dot(&shares, &shares).recip(),
                &shares,
            );
            let outcome @ (_, is_over) = task.steer(&mut world, &self.actions[action], random);
            let mut error = scale.apply(outcome) - value;
            if !is_over {
                (shares, action) = self.decide(&task.sensed(&world), random);
                error += discount * self.value(&shares, action);
            }
            add_scaled(&mut self.values, critic_rate * error, &traces);
            if is_over {
                break;
            }
        }
    }

    fn value(&self, shares: &[f64], action: usize) -> f64 {
        dot(shares, &self.values[action * shares.len()..])
    }

    /// Shows a state to the prototypes of its best action, and draws an action. Returns the nodes' shares too.
    fn decide(&mut self, state: &[f64], random: &mut Random) -> (Vec<f64>, usize) {
        let shares = grid_shares(state, self.settings.nodes);
        let values: Vec<_> = (0..self.actions.len()).map(|at| self.value(&shares, at)).collect();
        self.cluster(state, argmax(&values));
        let action = if random.uniform() < self.settings.exploration {
            random.below(self.actions.len())
        } else {
            draw(&self.chances(state), random)
        };
        (shares, action)
    }

    /// In proportion to the density of the states in which each action was the best.
    fn chances(&self, state: &[f64]) -> Vec<f64> {
        let precision = self.width().powi(-2);
        let density =
            |cloud: &Cloud| cloud.count * (-0.5 * precision * cloud.distance(state)).exp();
        let mut chances: Vec<f64> =
            self.prototypes.iter().map(|clouds| clouds.iter().map(density).sum()).collect();
        normalise(&mut chances);
        chances
    }

    fn width(&self) -> f64 {
        self.settings.radius / 2.0
    }

    fn cluster(&mut self, state: &[f64], action: usize) {
        let has_room =
            self.prototypes.iter().map(Vec::len).sum::<usize>() < self.settings.max_rules;
        let prototypes = &mut self.prototypes[action];
        let (nearest, distance) = least(prototypes.iter().map(|cloud| cloud.distance(state)));
        if has_room && distance > self.settings.radius.powi(2) {
            prototypes.push(Cloud::at(state));
        } else if let Some(cloud) = prototypes.get_mut(nearest) {
            cloud.add(state);
        }
    }

    /// The best action of a state changes as the critic learns, so old evidence must fade.
    fn forget(&mut self) {
        for prototypes in &mut self.prototypes {
            prototypes.iter_mut().for_each(|cloud| cloud.count *= 1.0 - self.settings.forgetting);
            prototypes.retain(|cloud| cloud.count >= LEAST_SUPPORT);
        }
    }

    /// They give the mean of the actions by their chances.
    fn rules(&self) -> RuleBase {
        let most = self.prototypes.iter().flatten().map(|cloud| cloud.count).fold(0.0, f64::max);
        let mut rules = Vec::new();
        for (action, prototypes) in self.actions.iter().zip(&self.prototypes) {
            let constants = action.iter().map(|&value| Conclusion::Linear(vec![value]));
            rules.extend(prototypes.iter().map(|cloud| {
                let premise = Premise::near(&cloud.centre, std::iter::repeat(self.width()));
                let rule = FuzzyRule::new(premise, constants.clone().enumerate().collect());
                FuzzyRule { weight: cloud.count / most, ..rule }
            }));
        }
        RuleBase::numbered(self.dimensions, rules)
    }
}

#[cfg(test)]
mod tests {
    use super::super::Environment;
    use super::{Agent, Dimensions, Ifrl, Random, RewardScale, TRACE, UnitTask, grid_shares};

    fn agent(settings: Ifrl) -> Agent {
        let settings = Ifrl { nodes: 2, action_nodes: 2, ..settings };
        Agent::new(settings, Dimensions::new(1, 1)).unwrap()
    }

    /// The shares of two nodes at one of them. The other is 2.5 widths off.
    const SHARES: [f64; 2] = [7.25 / 8.25, 1.0 / 8.25];

    #[test]
    fn nodes_share_a_state_by_their_cauchy_densities() {
        let [near, far] = SHARES;
        let expected = [near * far, near * near, far * far, far * near];
        let found = grid_shares(&[-1.0, 1.0], 2);
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12), "{found:?}");
    }

    /// From one end to the other, where the second step ends it with a reward of -1.
    struct TwoSteps;

    impl Environment for TwoSteps {
        fn senses(&self) -> Vec<(String, [f64; 2])> {
            vec![("x".into(), [-1.0, 1.0])]
        }

        fn actions(&self) -> Vec<String> {
            vec!["left".into(), "right".into()]
        }

        fn max_steps(&self) -> usize {
            2
        }

        fn start(&self, _: &mut Random) -> Vec<f64> {
            vec![-1.0]
        }

        fn step(&self, state: &mut [f64], _: usize, _: &mut Random) -> (f64, bool) {
            let is_over = std::mem::replace(&mut state[0], 1.0) > 0.0;
            (-f64::from(is_over), is_over)
        }
    }

    #[test]
    fn traces_carry_a_late_reward_back_to_the_first_state() {
        let task = UnitTask::new(&TwoSteps).unwrap();
        let scale = RewardScale::probe(&task.environment, 0.0, 0, |_, _| (-1.0, true)).unwrap();
        let mut agent = agent(Ifrl { critic_rate: 0.1, discount: 0.5, ..Ifrl::default() });
        agent.episode(&task, scale, &mut Random::new(0));
        let [near, far] = SHARES;
        let expected = -0.1 * (0.5 * TRACE * near + far) / (near * near + far * far);
        assert!((agent.values[0] + agent.values[2] - expected).abs() < 1e-12);
    }

    #[test]
    fn each_action_keeps_prototypes_of_where_it_is_best_until_they_fade() {
        let mut agent = agent(Ifrl { radius: 0.5, forgetting: 0.6, ..Ifrl::default() });
        agent.values = vec![1.0, 0.0, 0.0, 1.0];
        for state in [-0.25, -0.5, 0.375, 1.0] {
            agent.decide(&[state], &mut Random::new(0));
        }
        let centres = |agent: &Agent| -> Vec<Vec<f64>> {
            agent
                .prototypes
                .iter()
                .map(|all| all.iter().map(|cloud| cloud.centre[0]).collect())
                .collect()
        };
        assert_eq!(centres(&agent), [vec![-0.375], vec![0.375, 1.0]]);

        // At 0, the prototypes are 1.5, 1.5 and 4 widths off, and the first stands for two states.
        let [left, right] = [2.0 * (-1.125_f64).exp(), (-1.125_f64).exp() + (-8.0_f64).exp()];
        assert!((agent.chances(&[0.0])[0] - left / (left + right)).abs() < 1e-12);
        let blend = agent.rules().infer(&[0.0]).unwrap()[0].unwrap();
        assert!((blend - (right - left) / (left + right)).abs() < 1e-12);

        agent.forget();
        assert_eq!(centres(&agent), [vec![-0.375], vec![]]);
    }
}

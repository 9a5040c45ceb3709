use fcm_data::{Random, argmax, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::task::{Checked, RewardScale};
use super::trials::{TRACE, best_of, draw, fade};
use super::{Environment, Learning, Policy};
use crate::Result;
use crate::online::require;
use crate::vector::{add_scaled, softmax};

/// No action is ever ruled out.
const LEAST_PHEROMONE: f64 = 0.05;

/// Fuzzy Q-learning with an ant colony (Juang and Lu, 2009). Each rule has a Q-value and a pheromone for each action.
///
/// An ant is one episode, for which it fixes one action in each rule, drawn by both. The rules vote by their firing.
/// Q-values learn at every step, and the best ant of each group lays pheromone on its choices.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AntColony {
    /// Of each sense.
    #[schemars(range(min = 2, max = 7))]
    pub terms: usize,
    /// Of learning: one for each ant.
    #[schemars(range(min = 1))]
    pub episodes: usize,
    /// In each group.
    #[schemars(range(min = 1))]
    pub ants: usize,
    /// The share of the pheromone that is lost after each group.
    #[schemars(range(min = 0, max = 1))]
    pub evaporation: f64,
    /// The lead in Q that makes an action e times as likely. Values are about 1 in size.
    #[schemars(range(min = 0.000_001))]
    pub temperature: f64,
    /// The learning rate of the Q-values.
    #[schemars(range(min = 0, max = 1))]
    pub rate: f64,
    /// The worth of a reward one step later.
    #[schemars(range(min = 0, max = 0.9999))]
    pub discount: f64,
    /// Seeds the ants and the episodes.
    pub seed: u64,
}

impl Default for AntColony {
    fn default() -> Self {
        Self {
            terms: 2,
            episodes: 1000,
            ants: 10,
            evaporation: 0.1,
            temperature: 0.5,
            rate: 0.05,
            discount: 0.97,
            seed: 0,
        }
    }
}

impl Learning for AntColony {
    fn train(&self, environment: &impl Environment) -> Result<Policy> {
        params::check(self)?;
        let environment = &Checked::new(environment)?;
        let colony = Colony::new(*self, Policy::new(environment, self.terms)?);
        let actions = colony.values.actions();
        let scale = RewardScale::probe(environment, self.discount, self.seed, |state, random| {
            environment.step(state, random.below(actions), random)
        })?;
        let episode = |colony: &mut Colony, random: &mut Random| {
            if colony.ants_back == 0 {
                colony.group_seed = random.below(u32::MAX as usize) as u64;
            }
            let choices = colony.choose(random);
            let gain = colony.walk(&choices, environment, scale);
            colony.welcome(Ant { choices, gain });
        };
        best_of(colony, environment, self.episodes, self.seed, episode, Colony::policy)
    }
}

#[derive(Clone, Default)]
struct Ant {
    /// An action for each rule.
    choices: Vec<usize>,
    /// Its episode's sum of rewards.
    gain: f64,
}

struct Colony {
    settings: AntColony,
    /// Its preferences are the Q-values.
    values: Policy,
    pheromones: Vec<f64>,
    /// The ants of a group meet the same episode, so that luck does not choose among them.
    group_seed: u64,
    ants_back: usize,
    /// Of the latest group.
    best: Ant,
    /// The least and greatest of any ant.
    gains: [f64; 2],
}

impl Colony {
    fn new(settings: AntColony, values: Policy) -> Self {
        Self {
            settings,
            pheromones: vec![1.0; values.preferences.len()],
            values,
            group_seed: 0,
            ants_back: 0,
            best: Ant::default(),
            gains: [f64::INFINITY, f64::NEG_INFINITY],
        }
    }

    /// Of each action in a rule: in proportion to τ exp(Q / T).
    fn chances(&self, rule: usize) -> Vec<f64> {
        let actions = self.values.actions();
        let logarithm = |at: usize| {
            self.pheromones[at].ln() + self.values.preferences[at] / self.settings.temperature
        };
        let mut chances: Vec<_> = (rule * actions..(rule + 1) * actions).map(logarithm).collect();
        softmax(&mut chances);
        chances
    }

    fn choose(&self, random: &mut Random) -> Vec<usize> {
        let rules = self.pheromones.len() / self.values.actions();
        (0..rules).map(|rule| draw(&self.chances(rule), random)).collect()
    }

    /// One episode of Q-learning under an ant's choices. Returns its sum of rewards.
    fn walk(&mut self, choices: &[usize], environment: &Checked<'_>, scale: RewardScale) -> f64 {
        let (AntColony { rate, discount, .. }, actions) = (self.settings, self.values.actions());
        let random = &mut Random::new(self.group_seed);
        let (mut state, mut gain) = (environment.start(random), 0.0);
        let (mut firing, mut traces) =
            (self.values.firing(&state), vec![0.0; self.pheromones.len()]);
        for _ in 0..environment.max_steps() {
            let (mut votes, mut value) = (vec![0.0; actions], 0.0);
            fade(&mut traces, discount * TRACE);
            for &(rule, strength) in &firing {
                votes[choices[rule]] += strength;
                value += strength * self.values.preferences[rule * actions + choices[rule]];
                traces[rule * actions + choices[rule]] += strength;
            }
            let outcome @ (reward, is_over) = environment.step(&mut state, argmax(&votes), random);
            (gain, firing) = (gain + reward, self.values.firing(&state));
            let best = |&(rule, strength): &(usize, f64)| {
                let values = &self.values.preferences[rule * actions..][..actions];
                strength * values[argmax(values)]
            };
            let later = if is_over { 0.0 } else { discount * firing.iter().map(best).sum::<f64>() };
            let error = scale.apply(outcome) + later - value;
            add_scaled(&mut self.values.preferences, rate * error, &traces);
            if is_over {
                break;
            }
        }
        gain
    }

    /// After the last ant of a group, pheromone evaporates, and the best lays more the better it did.
    fn welcome(&mut self, ant: Ant) {
        let [least, most] = [self.gains[0].min(ant.gain), self.gains[1].max(ant.gain)];
        self.gains = [least, most];
        if self.ants_back == 0 || ant.gain > self.best.gain {
            self.best = ant;
        }
        self.ants_back = (self.ants_back + 1) % self.settings.ants;
        if self.ants_back > 0 {
            return;
        }
        let evaporation = self.settings.evaporation;
        for pheromone in &mut self.pheromones {
            *pheromone = (*pheromone * (1.0 - evaporation)).max(LEAST_PHEROMONE);
        }
        let merit = if most > least { (self.best.gain - least) / (most - least) } else { 0.0 };
        for (rule, choice) in self.best.choices.iter().enumerate() {
            self.pheromones[rule * self.values.actions() + choice] += evaporation * merit;
        }
    }

    /// The best ant's table.
    fn policy(&self) -> Result<Policy> {
        let is_finite = self.values.preferences.iter().all(|value| value.is_finite());
        require(is_finite, "the Q-values have diverged; lower the rate")?;
        let mut policy = self.values.clone();
        policy.preferences.fill(0.0);
        for (rule, choice) in self.best.choices.iter().enumerate() {
            policy.preferences[rule * self.values.actions() + choice] = 1.0;
        }
        Ok(policy)
    }
}

#[cfg(test)]
mod tests {
    use super::super::MountainCar;
    use super::{Ant, AntColony, Checked, Colony, Environment, Policy, Random, RewardScale};

    /// Four rules with three actions each.
    fn colony(settings: AntColony) -> Colony {
        Colony::new(settings, Policy::new(&MountainCar, 2).unwrap())
    }

    #[test]
    fn an_action_is_drawn_by_its_pheromone_and_its_value() {
        let mut colony = colony(AntColony { temperature: 0.5, ..AntColony::default() });
        colony.pheromones[3..6].copy_from_slice(&[1.0, 3.0, 1.0]);
        colony.values.preferences[5] = 0.5 * 6.0_f64.ln();
        let chances = colony.chances(1);
        assert!(
            chances.iter().zip([0.1, 0.3, 0.6]).all(|(a, b)| (a - b).abs() < 1e-12),
            "{chances:?}"
        );
    }

    #[test]
    fn the_best_ant_of_a_group_lays_pheromone_by_its_return_and_is_the_policy() {
        let mut colony = colony(AntColony { ants: 2, evaporation: 0.5, ..AntColony::default() });
        let mut welcome = |action, gain| {
            colony.welcome(Ant { choices: vec![action; 4], gain });
            colony.pheromones[..3].to_vec()
        };
        assert_eq!(welcome(0, 8.0), [1.0; 3]);
        assert_eq!(welcome(1, 0.0), [1.0, 0.5, 0.5]);
        welcome(1, 1.0);
        assert_eq!(welcome(2, 4.0), [0.5, 0.25, 0.5]);
        assert_eq!(colony.policy().unwrap().act(&[0.0, 0.0]), 2);
    }

    /// One step at a quarter of the range, whose reward is the action's index less 3.
    struct OneStep;

    impl Environment for OneStep {
        fn senses(&self) -> Vec<(String, [f64; 2])> {
            vec![("x".into(), [0.0, 1.0])]
        }

        fn actions(&self) -> Vec<String> {
            vec!["a".into(), "b".into()]
        }

        fn max_steps(&self) -> usize {
            1
        }

        fn start(&self, _: &mut Random) -> Vec<f64> {
            vec![0.25]
        }

        fn step(&self, _: &mut [f64], action: usize, _: &mut Random) -> (f64, bool) {
            (action as f64 - 3.0, true)
        }
    }

    #[test]
    fn the_rules_vote_and_each_learns_the_value_of_its_own_choice() {
        let environment = Checked::new(&OneStep).unwrap();
        let scale = RewardScale::probe(&environment, 0.0, 0, |_, _| (-1.0, true)).unwrap();
        let settings = AntColony { rate: 0.5, ..AntColony::default() };
        let mut colony = Colony::new(settings, Policy::new(&OneStep, 2).unwrap());
        assert_eq!(colony.walk(&[1, 0], &environment, scale), -2.0);
        assert_eq!(colony.values.preferences, [0.0, -0.75, -0.25, 0.0]);
    }
}

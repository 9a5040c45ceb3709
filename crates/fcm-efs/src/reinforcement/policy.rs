use fcm_data::argmax;
use serde::{Deserialize, Serialize};

use super::Environment;
use super::trials::mean_return;
use crate::Result;
use crate::inference::{
    Aggregation, Conclusion, Condition, FuzzyRule, MOST_TERMS, Premise, RuleBase, TNorm, Variable,
    partition,
};
use crate::online::require;
use crate::vector::add_scaled;

const MOST_RULES: usize = 100_000;
const MOST_PREFERENCES: usize = 100_000_000;

/// A preference for each action in each rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    senses: Vec<(String, [f64; 2])>,
    actions: Vec<String>,
    terms: usize,
    /// Rule by rule. The last sense's term changes fastest.
    pub(super) preferences: Vec<f64>,
}

/// Each rule that fires, with its strength. They sum to 1.
pub(super) type Firing = Vec<(usize, f64)>;

impl Policy {
    pub(super) fn new(environment: &impl Environment, terms: usize) -> Result<Self> {
        let (senses, actions) = (environment.senses(), environment.actions());
        let rules = terms.saturating_pow(senses.len().min(64) as u32);
        require(
            (2..=MOST_TERMS).contains(&terms) && rules <= MOST_RULES,
            "a sense has from 2 to 7 terms, and a policy at most 100,000 rules",
        )?;
        require(!actions.is_empty(), "the environment lists no action")?;
        require(
            rules.saturating_mul(actions.len()) <= MOST_PREFERENCES,
            "a policy has at most 100 million preferences; use fewer terms or actions",
        )?;
        Ok(Self { preferences: vec![0.0; rules * actions.len()], senses, actions, terms })
    }

    /// Whether its parts fit each other. Ask this of a policy that was loaded.
    pub fn is_consistent(&self) -> bool {
        let rules = self.terms.saturating_pow(self.senses.len().min(64) as u32);
        (2..=MOST_TERMS).contains(&self.terms)
            && self.senses.iter().all(|(_, [low, high])| low < high)
            && !self.actions.is_empty()
            && self.preferences.len() == rules.saturating_mul(self.actions.len())
    }

    /// The index of the action for a state.
    pub fn act(&self, state: &[f64]) -> usize {
        argmax(&self.scores(&self.firing(state)))
    }

    /// The mean sum of rewards over so many episodes.
    pub fn mean_return(&self, environment: &impl Environment, episodes: usize, seed: u64) -> f64 {
        mean_return(environment, episodes, seed, |state, random| {
            environment.step(state, self.act(state), random)
        })
    }

    /// The same policy as a rule base whose classes are the actions. A rule's weight is its lead over the least liked
    /// action there, as a share of the greatest lead. Where it prefers none, there is no rule.
    pub fn rules(&self) -> RuleBase {
        let mut rules = Vec::new();
        for (cell, preferences) in self.preferences.chunks(self.actions.len()).enumerate() {
            let least = preferences.iter().copied().fold(f64::MAX, f64::min);
            for action in (0..preferences.len()).filter(|&action| preferences[action] > least) {
                let premise = grid_premise(cell, self.terms, self.senses.len());
                let rule = FuzzyRule::new(premise, vec![(action, Conclusion::Class)]);
                rules.push(FuzzyRule { weight: preferences[action] - least, ..rule });
            }
        }
        let greatest = rules.iter().map(|rule| rule.weight).fold(0.0, f64::max);
        rules.iter_mut().for_each(|rule| rule.weight /= greatest);
        let input = |(name, range): &(String, [f64; 2])| Variable {
            terms: partition(&even_levels(*range, self.terms)),
            ..Variable::new(name)
        };
        let mut base = RuleBase {
            inputs: self.senses.iter().map(input).collect(),
            outputs: self.actions.iter().map(Variable::new).collect(),
            target: Some("action".into()),
            rules,
            ..RuleBase::default()
        };
        (base.reasoning.and, base.reasoning.aggregation) = (TNorm::Product, Aggregation::Sum);
        base
    }

    /// Refuses an environment whose senses or actions are not its own.
    pub(super) fn check_fit(&self, environment: &impl Environment) -> Result<()> {
        let names = |senses: Vec<(String, [f64; 2])>| senses.into_iter().map(|(name, _)| name);
        require(
            names(environment.senses()).eq(names(self.senses.clone()))
                && environment.actions() == self.actions,
            "the environment's senses and actions are not the policy's",
        )
    }

    pub(super) fn actions(&self) -> usize {
        self.actions.len()
    }

    pub(super) fn firing(&self, state: &[f64]) -> Firing {
        let mut all = Vec::with_capacity(1 << self.senses.len());
        all.push((0, 1.0));
        for (value, (_, [low, high])) in state.iter().zip(&self.senses) {
            let place = ((value - low) / (high - low)).clamp(0.0, 1.0) * (self.terms - 1) as f64;
            let below = (place as usize).min(self.terms - 2);
            for at in 0..all.len() {
                let (rule, strength) = (all[at].0 * self.terms + below, all[at].1);
                all[at] = (rule, strength * (1.0 + below as f64 - place));
                all.push((rule + 1, strength * (place - below as f64)));
            }
        }
        all
    }

    pub(super) fn scores(&self, firing: &Firing) -> Vec<f64> {
        let mut scores = vec![0.0; self.actions()];
        firing.iter().for_each(|&(rule, strength)| {
            add_scaled(&mut scores, strength, &self.preferences[rule * self.actions()..])
        });
        scores
    }
}

/// So many values from one end of a range to the other.
pub(super) fn even_levels([low, high]: [f64; 2], count: usize) -> Vec<f64> {
    (0..count).map(|at| low + (high - low) * at as f64 / (count - 1) as f64).collect()
}

/// A cell's place along each axis of a grid. The last changes fastest.
pub(super) fn grid_places(cell: usize, side: usize, axes: usize) -> impl Iterator<Item = usize> {
    (0..axes).rev().map(move |later| cell / side.pow(later as u32) % side)
}

pub(super) fn grid_premise(cell: usize, terms: usize, senses: usize) -> Premise {
    let condition = |(input, term)| Condition { input, term, is_negated: false };
    Premise::All(grid_places(cell, terms, senses).enumerate().map(condition).collect())
}

use fcm_data::params;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::actor_critic::{self, Networks, RECENCY, Step, wider_where_poor};
use super::task::UnitTask;
use super::trials::{TRACE, fade};
use super::{Controller, Environment, Learning};
use crate::inference::{Conclusion, FuzzyRule, Premise, RuleBase};
use crate::vector::{add_scaled, approach, softmax};
use crate::{Dimensions, Result};

/// A state is new if it lies two widths from every rule, where a rule fires at 0.135.
const NEW_DISTANCE: f64 = 2.0;
/// Rules merge if their centres and widths together differ by less than this share of a width.
const SAME_DISTANCE: f64 = 0.5;
const LEAST_WIDTH: f64 = 0.05;

/// FACRLN (Wang, Cheng and Yi, 2007): one layer of normalised Gaussian rules is both actor and critic. It adds a rule
/// where none fires while the critic errs, moves the rules to lessen that error, and merges those that become alike.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Facrln {
    /// The most rules. At the cap no more are added.
    #[schemars(range(min = 1, max = 10_000))]
    pub max_rules: usize,
    /// Of a new rule, as a share of half of each sense's range.
    #[schemars(range(min = 0.05, max = 2))]
    pub width: f64,
    /// No rule is added while the critic's recent error is below this. Values are about 1 in size.
    #[schemars(range(min = 0))]
    pub tolerance: f64,
    /// Of learning.
    #[schemars(range(min = 1))]
    pub episodes: usize,
    /// The learning rate of the rules' actions.
    #[schemars(range(min = 0, max = 1))]
    pub actor_rate: f64,
    /// The learning rate of the centres and widths.
    #[schemars(range(min = 0, max = 1))]
    pub premise_rate: f64,
    /// The learning rate of the rules' values.
    #[schemars(range(min = 0, max = 1))]
    pub critic_rate: f64,
    /// The worth of a reward one step later.
    #[schemars(range(min = 0, max = 0.9999))]
    pub discount: f64,
    /// The deviation of an action where the value is as hoped, as a share of half its range.
    #[schemars(range(min = 0.001, max = 10))]
    pub exploration: f64,
    /// Seeds the episodes.
    pub seed: u64,
}

impl Default for Facrln {
    fn default() -> Self {
        Self {
            max_rules: 100,
            width: 0.25,
            tolerance: 0.001,
            episodes: 500,
            actor_rate: 0.02,
            premise_rate: 0.01,
            critic_rate: 0.2,
            discount: 0.99,
            exploration: 0.7,
            seed: 0,
        }
    }
}

impl Learning<Controller> for Facrln {
    fn train(&self, environment: &impl Environment) -> Result<Controller> {
        params::check(self)?;
        let task = UnitTask::new(environment)?;
        let layer = Layer::new(*self, Dimensions::new(task.senses(), task.controls.len()));
        actor_critic::train(layer, &task, self.episodes, self.discount, self.seed)
    }
}

#[derive(Clone)]
struct Unit {
    centre: Vec<f64>,
    widths: Vec<f64>,
    value: f64,
    trace: f64,
    action: Vec<f64>,
}

impl Unit {
    /// Squared, in widths.
    fn distance(&self, point: &[f64]) -> f64 {
        let axes = self.centre.iter().zip(&self.widths).zip(point);
        axes.map(|((centre, width), value)| ((value - centre) / width).powi(2)).sum()
    }

    fn is_like(&self, other: &Self) -> bool {
        let widths = self.widths.iter().zip(&other.widths);
        let unlike: f64 = widths.map(|(width, other)| (other / width - 1.0).powi(2)).sum();
        self.distance(&other.centre) + unlike < SAME_DISTANCE.powi(2)
    }

    fn absorb(&mut self, other: &Self) {
        approach(&mut self.centre, &other.centre, 0.5);
        approach(&mut self.widths, &other.widths, 0.5);
        approach(&mut self.action, &other.action, 0.5);
        self.value = self.value.midpoint(other.value);
    }
}

#[derive(Clone)]
struct Layer {
    settings: Facrln,
    dimensions: Dimensions,
    units: Vec<Unit>,
    /// The running mean of δ².
    squared_error: f64,
}

impl Layer {
    fn new(settings: Facrln, dimensions: Dimensions) -> Self {
        Self { settings, dimensions, units: Vec::new(), squared_error: 0.0 }
    }

    fn shares(&self, state: &[f64]) -> Vec<f64> {
        let mut shares: Vec<_> =
            self.units.iter().map(|unit| -0.5 * unit.distance(state)).collect();
        softmax(&mut shares);
        shares
    }

    fn blend(&self, shares: &[f64]) -> f64 {
        self.units.iter().zip(shares).map(|(unit, share)| share * unit.value).sum()
    }
}

impl Networks for Layer {
    fn begin(&mut self) {
        for mut unit in std::mem::take(&mut self.units) {
            unit.trace = 0.0;
            match self.units.iter_mut().find(|kept| kept.is_like(&unit)) {
                Some(kept) => kept.absorb(&unit),
                None => self.units.push(unit),
            }
        }
    }

    /// A new rule starts with what the others say there.
    fn grow(&mut self, state: &[f64]) {
        let is_wanted = self.squared_error >= self.settings.tolerance.powi(2)
            && self.units.len() < self.settings.max_rules
            && self.units.iter().all(|unit| unit.distance(state) > NEW_DISTANCE.powi(2));
        if is_wanted || self.units.is_empty() {
            self.units.push(Unit {
                centre: state.to_vec(),
                widths: vec![self.settings.width; state.len()],
                value: self.value(state),
                trace: 0.0,
                action: self.action(state),
            });
        }
    }

    fn value(&self, state: &[f64]) -> f64 {
        self.blend(&self.shares(state))
    }

    fn action(&self, state: &[f64]) -> Vec<f64> {
        let mut action = vec![0.0; self.dimensions.outputs];
        for (unit, share) in self.units.iter().zip(self.shares(state)) {
            add_scaled(&mut action, share, &unit.action);
        }
        action
    }

    fn deviation(&self, _: &[f64], value: f64, _: f64) -> f64 {
        self.settings.exploration * wider_where_poor(value)
    }

    fn learn(&mut self, step: &Step<'_>) {
        let Facrln { actor_rate, premise_rate, critic_rate, discount, .. } = self.settings;
        self.squared_error += RECENCY * (step.error.powi(2) - self.squared_error);
        let (shares, pushes) = (self.shares(step.state), step.pushes(actor_rate));
        let value = self.blend(&shares);
        fade(self.units.iter_mut().map(|unit| &mut unit.trace), discount * TRACE);
        for (unit, share) in self.units.iter_mut().zip(shares) {
            // The limit keeps one great reward from throwing a rule far off.
            let pull = premise_rate * (step.error * share * (unit.value - value)).clamp(-1.0, 1.0);
            for ((centre, width), sense) in
                unit.centre.iter_mut().zip(&mut unit.widths).zip(step.state)
            {
                let offset = (sense - *centre) / *width;
                *centre = (*centre + pull * offset / *width).clamp(-1.0, 1.0);
                *width = (*width + pull * offset * offset / *width).clamp(LEAST_WIDTH, 2.0);
            }
            unit.trace += share;
            unit.value += critic_rate * step.error * unit.trace;
            for (action, push) in unit.action.iter_mut().zip(&pushes) {
                *action = (*action + share * push).clamp(-1.0, 1.0);
            }
        }
    }

    fn rules(&self) -> RuleBase {
        let rule = |unit: &Unit| {
            let constants = unit.action.iter().map(|&action| Conclusion::Linear(vec![action]));
            let premise = Premise::near(&unit.centre, unit.widths.iter().copied());
            FuzzyRule::new(premise, constants.enumerate().collect())
        };
        RuleBase::numbered(self.dimensions, self.units.iter().map(rule).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::super::differences::{RATE, assert_ascends};
    use super::{Dimensions, Facrln, Layer, Networks, Step, Unit};

    fn layer(settings: Facrln, units: &[([f64; 2], f64, f64)]) -> Layer {
        let unit = |&(centre, value, action): &([f64; 2], f64, f64)| Unit {
            centre: centre.to_vec(),
            widths: vec![0.5, 0.8],
            value,
            trace: 0.0,
            action: vec![action],
        };
        Layer {
            units: units.iter().map(unit).collect(),
            ..Layer::new(settings, Dimensions::new(2, 1))
        }
    }

    #[test]
    fn a_rule_is_added_only_where_none_fires_while_the_critic_errs() {
        let settings = Facrln { tolerance: 0.01, max_rules: 2, ..Facrln::default() };
        let mut layer = layer(settings, &[([-0.5, 0.0], 0.0, 0.0)]);
        let count_after = |layer: &mut Layer, state: [f64; 2]| {
            layer.grow(&state);
            layer.units.len()
        };
        assert_eq!(count_after(&mut layer, [0.6, 0.0]), 1);
        layer.learn(&Step { state: &[-0.5, 0.0], error: 1.0, advantage: 0.0, noise: &[0.0] });
        assert_eq!(count_after(&mut layer, [0.4, 0.0]), 1);
        assert_eq!(count_after(&mut layer, [0.6, 0.0]), 2);
        assert_eq!(count_after(&mut layer, [-9.0, 9.0]), 2);
    }

    #[test]
    fn rules_that_have_become_alike_merge() {
        let units = [([0.0, 0.0], 1.0, 0.5), ([0.9, 0.0], 0.0, 0.0), ([0.125, 0.0], 0.5, -1.0)];
        let mut layer = layer(Facrln::default(), &units);
        layer.begin();
        let left: Vec<_> =
            layer.units.iter().map(|unit| [unit.centre[0], unit.value, unit.action[0]]).collect();
        assert_eq!(left, [[0.0625, 0.75, -0.25], [0.9, 0.0, 0.0]]);
    }

    #[test]
    fn the_critic_moves_the_shared_rules_and_the_actor_their_actions() {
        let settings =
            Facrln { actor_rate: RATE, premise_rate: RATE, critic_rate: RATE, ..Facrln::default() };
        let start = layer(settings, &[([-0.4, 0.1], 0.6, 0.2), ([0.3, -0.2], -0.5, -0.3)]);
        let step = |layer: &mut Layer, state: &[f64]| {
            layer.learn(&Step { state, error: 0.7, advantage: 1.0, noise: &[-2.0] });
        };
        assert_ascends(
            &start,
            |layer| {
                let units = layer.units.iter_mut();
                units
                    .flat_map(|unit| {
                        unit.centre.iter_mut().chain(&mut unit.widths).chain([&mut unit.value])
                    })
                    .collect()
            },
            |layer, state| 0.7 * layer.value(state),
            step,
        );
        assert_ascends(
            &start,
            |layer| layer.units.iter_mut().flat_map(|unit| &mut unit.action).collect(),
            |layer, state| -2.0 * layer.rules().infer(state).unwrap()[0].unwrap(),
            step,
        );
    }
}

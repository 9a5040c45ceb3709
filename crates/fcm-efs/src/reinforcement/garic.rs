use fcm_data::{Random, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::actor_critic::{self, Networks, Step};
use super::given_rules::{GivenRules, Shape, WeightedMean, grid};
use super::network::Network;
use super::task::UnitTask;
use super::trials::TRACE;
use super::{Controller, Environment, Learning};
use crate::Result;
use crate::inference::{FuzzySet, MOST_OUTPUT_SETS, RuleBase};
use crate::online::require;

/// How nearly the soft minimum is the minimum.
const HARDNESS: f64 = 10.0;
const LEAST_SPREAD: f64 = 0.02;

/// GARIC (Berenji and Khedkar, 1992): a neural critic, and gradient steps on the triangles of a rule base.
///
/// It learns with a soft minimum for AND, which has a gradient. The controller has the plain minimum. An output
/// triangle acts by its local mean of maxima, so it is written as the ramp that gives the same values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Garic {
    /// Of each sense, where no rules are given.
    #[schemars(range(min = 2, max = 7))]
    pub terms: usize,
    /// The most rules.
    #[schemars(range(min = 1, max = 100_000))]
    pub max_rules: usize,
    /// The critic's sigmoid units.
    #[schemars(range(min = 1, max = 1000))]
    pub hidden_units: usize,
    /// Of learning.
    #[schemars(range(min = 1))]
    pub episodes: usize,
    /// The learning rate of the outputs' sets.
    #[schemars(range(min = 0, max = 1))]
    pub actor_rate: f64,
    /// The learning rate of the senses' sets.
    #[schemars(range(min = 0, max = 1))]
    pub premise_rate: f64,
    /// The critic's learning rate.
    #[schemars(range(min = 0, max = 1))]
    pub critic_rate: f64,
    /// The worth of a reward one step later.
    #[schemars(range(min = 0, max = 0.9999))]
    pub discount: f64,
    /// The usual deviation of an action, as a share of half its range.
    #[schemars(range(min = 0.001, max = 10))]
    pub exploration: f64,
    /// Seeds the critic and the episodes.
    pub seed: u64,
}

impl Default for Garic {
    fn default() -> Self {
        Self {
            terms: 2,
            max_rules: 1000,
            hidden_units: 32,
            episodes: 500,
            actor_rate: 0.005,
            premise_rate: 0.0002,
            critic_rate: 0.2,
            discount: 0.99,
            exploration: 1.0,
            seed: 0,
        }
    }
}

impl Learning<Controller> for Garic {
    /// It starts from a rule for each combination of terms, each with a set of its own in the middle of the range.
    fn train(&self, environment: &impl Environment) -> Result<Controller> {
        params::check(self)?;
        let task = UnitTask::new(environment)?;
        let cells = self.terms.saturating_pow(task.senses() as u32);
        require(
            cells <= MOST_OUTPUT_SETS,
            "GARIC starts from at most 100 combinations of terms; use fewer, or give it rules to tune",
        )?;
        let mut rules = grid(&task, self.terms, 1, self.max_rules, |cell, _| cell)?;
        let level = |cell| (format!("level{cell}"), FuzzySet::Triangle([-0.5, 0.0, 0.5]));
        rules.outputs.iter_mut().for_each(|output| output.terms = (1..=cells).map(level).collect());
        self.run(rules, &task)
    }
}

impl Garic {
    /// Tunes given rules, whose inputs are the environment's senses and whose outputs are its controls.
    ///
    /// # Errors
    /// As [`train`](Learning::train), or unless each set is a triangle or a ramp, and each rule joins terms by AND.
    pub fn tune(&self, rules: &RuleBase, environment: &impl Environment) -> Result<Controller> {
        params::check(self)?;
        let task = UnitTask::new(environment)?;
        self.run(task.unit_rules(rules)?, &task)
    }

    fn run(&self, rules: RuleBase, task: &UnitTask<'_>) -> Result<Controller> {
        let critic =
            Network::new(task.senses(), self.hidden_units, &mut Random::branch(self.seed, 1));
        let actor = GivenRules::new(rules, self.max_rules)?;
        let networks = GaricNetworks { settings: *self, actor, critic };
        actor_critic::train(networks, task, self.episodes, self.discount, self.seed)
    }
}

/// A side with an infinite spread stays at 1.
#[derive(Clone, Copy)]
struct Triangle {
    centre: f64,
    /// Left and right.
    spreads: [f64; 2],
}

impl Triangle {
    fn degree(&self, value: f64) -> f64 {
        let offset = value - self.centre;
        (1.0 - offset.abs() / self.spreads[usize::from(offset > 0.0)]).max(0.0)
    }

    /// A step along the gradient of its degree at a value.
    fn raise(&mut self, value: f64, step: f64) {
        let offset = value - self.centre;
        let spread = &mut self.spreads[usize::from(offset > 0.0)];
        if offset != 0.0 && offset.abs() < *spread && spread.is_finite() {
            // A side that is nearly upright has a gradient without bound.
            let step = step / spread.max(LEAST_SPREAD);
            self.centre += step * offset.signum();
            *spread = (*spread + step * offset.abs() / *spread).max(LEAST_SPREAD);
        }
    }
}

impl Shape for Triangle {
    const KINDS: &str = "a triangle, or rising or falling";

    fn of(set: &FuzzySet) -> Option<Self> {
        let (left, centre, right) = match *set {
            FuzzySet::Triangle([left, centre, right]) => (left, centre, right),
            FuzzySet::Rising([left, centre]) => (left, centre, f64::INFINITY),
            FuzzySet::Falling([centre, right]) => (f64::NEG_INFINITY, centre, right),
            _ => return None,
        };
        Some(Self {
            centre,
            spreads: [centre - left, right - centre].map(|spread| spread.max(1e-9)),
        })
    }

    fn set(&self) -> FuzzySet {
        let Self { centre, spreads: [left, right] } = *self;
        match (left.is_finite(), right.is_finite()) {
            (true, false) => FuzzySet::Rising([centre - left, centre]),
            (false, true) => FuzzySet::Falling([centre, centre + right]),
            _ => FuzzySet::Triangle([centre - left, centre, centre + right]),
        }
    }
}

/// An output's triangle, of which only the peak and the difference of the spreads count.
#[derive(Clone, Copy)]
struct Peak {
    centre: f64,
    /// Half of the right spread less the left.
    lean: f64,
}

impl Peak {
    /// The middle of the triangle at this height: the local mean of maxima.
    fn value(&self, strength: f64) -> f64 {
        self.centre + self.lean * (1.0 - strength)
    }
}

impl Shape for Peak {
    const KINDS: &str = Triangle::KINDS;

    fn of(set: &FuzzySet) -> Option<Self> {
        let (foot, centre) = match *set {
            FuzzySet::Triangle([left, centre, right]) => (left.midpoint(right), centre),
            FuzzySet::Rising([foot, centre]) | FuzzySet::Falling([centre, foot]) => (foot, centre),
            _ => return None,
        };
        Some(Self { centre, lean: foot - centre })
    }

    fn set(&self) -> FuzzySet {
        let (foot, centre) = (self.value(0.0), self.centre);
        if foot <= centre {
            FuzzySet::Rising([foot, centre])
        } else {
            FuzzySet::Falling([centre, foot])
        }
    }
}

type Actor = GivenRules<Triangle, Peak>;

/// The actor at one state.
struct Pass {
    /// For each input term, its degree and its weight in a soft minimum.
    degrees: Vec<[f64; 2]>,
    /// For each link.
    soft_minima: Vec<WeightedMean>,
    controls: Vec<WeightedMean>,
}

impl Actor {
    fn pass(&self, state: &[f64]) -> Pass {
        let degrees: Vec<_> = (self.inputs.iter().map(|(sense, set)| set.degree(state[*sense])))
            .map(|degree| [degree, (-HARDNESS * degree).exp()])
            .collect();
        let mut soft_minima = vec![WeightedMean::default(); self.links.len()];
        let mut controls = vec![WeightedMean::default(); self.controls()];
        for (link, soft) in self.links.iter().zip(&mut soft_minima) {
            link.conditions.iter().for_each(|&term| soft.add(degrees[term][1], degrees[term][0]));
            let strength = link.weight * soft.mean();
            controls[link.control].add(strength, self.outputs[link.term].1.value(strength));
        }
        Pass { degrees, soft_minima, controls }
    }

    /// Moves every set along the gradient of the controls, each times its push.
    fn push(&mut self, state: &[f64], pushes: &[f64], output_rate: f64, input_rate: f64) {
        let Pass { degrees, soft_minima, controls } = self.pass(state);
        let mut by_degree = vec![0.0; degrees.len()];
        let mut by_peak = vec![[0.0; 2]; self.outputs.len()];
        for (link, soft) in self.links.iter().zip(soft_minima) {
            let (control, peak) = (controls[link.control], self.outputs[link.term].1);
            // Where hardly a rule fires, the gradient has no bound.
            let push = pushes[link.control] / control.strength.max(0.1);
            let strength = link.weight * soft.mean();
            by_peak[link.term][0] += push * strength;
            by_peak[link.term][1] += push * strength * (1.0 - strength);
            let by_strength = push * (peak.value(strength) - strength * peak.lean - control.mean());
            for &term in &link.conditions {
                let [degree, weight] = degrees[term];
                let slope = weight / soft.strength * (1.0 - HARDNESS * (degree - soft.mean()));
                by_degree[term] += by_strength * link.weight * slope;
            }
        }
        for ((_, peak), [by_centre, by_lean]) in self.outputs.iter_mut().zip(by_peak) {
            peak.centre = (peak.centre + output_rate * by_centre).clamp(-1.0, 1.0);
            peak.lean = (peak.lean + output_rate * by_lean).clamp(-1.0, 1.0);
        }
        for ((sense, set), slope) in self.inputs.iter_mut().zip(by_degree) {
            set.raise(state[*sense], input_rate * slope);
        }
    }
}

struct GaricNetworks {
    settings: Garic,
    actor: Actor,
    critic: Network,
}

impl Networks for GaricNetworks {
    fn begin(&mut self) {
        self.critic.begin();
    }

    fn value(&self, state: &[f64]) -> f64 {
        self.critic.value(state)
    }

    fn action(&self, state: &[f64]) -> Vec<f64> {
        self.actor.pass(state).controls.iter().map(WeightedMean::mean).collect()
    }

    fn deviation(&self, _: &[f64], _: f64, last_error: f64) -> f64 {
        self.settings.exploration * (-last_error.clamp(-1.0, 1.0)).exp()
    }

    fn learn(&mut self, step: &Step<'_>) {
        let Garic { actor_rate, premise_rate, critic_rate, discount, .. } = self.settings;
        self.critic.learn(step.state, critic_rate * step.error, discount * TRACE);
        self.actor.push(step.state, &step.pushes(1.0), actor_rate, premise_rate);
    }

    fn rules(&self) -> RuleBase {
        self.actor.rules()
    }
}

#[cfg(test)]
mod tests {
    use super::super::differences::{RATE, assert_ascends};
    use super::{Actor, Shape, Triangle};

    fn actor() -> Actor {
        let rules = "
            input a
              low: falling -0.6 1.2
              high: rising -1.3 0.5
            input b
              low: triangle -2 -0.4 1.5
              high: triangle -1.4 0.3 2
            output u
              down: triangle -0.9 -0.6 0.1
              up: triangle 0 0.5 0.6
            output v
              left: triangle -0.5 -0.3 0.3
              right: triangle 0.1 0.4 0.9
            IF a is low AND b is low THEN u is down AND v is right
            IF a is high AND b is high THEN u is up WITH 0.8
            IF a is high THEN u is down AND v is left
            IF b is high THEN v is left";
        Actor::new(rules.parse().unwrap(), 10).unwrap()
    }

    #[test]
    fn the_action_is_the_mean_of_local_means_of_maxima_by_soft_minima() {
        let soft = |a: f64, b: f64| {
            let [p, q] = [a, b].map(|degree| (-10.0 * degree).exp());
            (a * p + b * q) / (p + q)
        };
        // At the origin a is low by 2/3 and high by 13/18, and b by 15/19 and 14/17.
        let strengths =
            [soft(2.0 / 3.0, 15.0 / 19.0), 0.8 * soft(13.0 / 18.0, 14.0 / 17.0), 13.0 / 18.0];
        let (down, up) = (|w: f64| -0.6 + 0.2 * (1.0 - w), |w: f64| 0.5 - 0.2 * (1.0 - w));
        let [first, second, third] = strengths;
        let expected = (first * down(first) + second * up(second) + third * down(third))
            / (first + second + third);
        assert!((actor().pass(&[0.0, 0.0]).controls[0].mean() - expected).abs() < 1e-12);
    }

    #[test]
    fn every_set_follows_the_gradient_of_the_action() {
        assert_ascends(
            &actor(),
            |actor| {
                let inputs = actor.inputs.iter_mut().flat_map(|(_, set)| {
                    let spreads = set.spreads.iter_mut().filter(|spread| spread.is_finite());
                    spreads.chain([&mut set.centre])
                });
                let outputs = actor.outputs.iter_mut();
                inputs
                    .chain(outputs.flat_map(|(_, peak)| [&mut peak.centre, &mut peak.lean]))
                    .collect()
            },
            |actor, state| {
                let controls = actor.pass(state).controls;
                controls[0].mean() - 0.5 * controls[1].mean()
            },
            |actor, state| actor.push(state, &[1.0, -0.5], RATE, RATE),
        );
    }

    #[test]
    fn a_state_on_an_upright_side_does_not_throw_its_set_away() {
        let mut set =
            Triangle::of(&crate::inference::FuzzySet::Triangle([-1.0, -1.0, 0.0])).unwrap();
        set.raise(-1.0, 0.001);
        assert_eq!(set.centre, -1.0);
    }
}

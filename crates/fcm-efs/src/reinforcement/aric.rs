use fcm_data::{Random, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::actor_critic::{self, Networks, Step};
use super::given_rules::{GivenRules, Link, Shape, WeightedMean, grid};
use super::network::{Network, sigmoid};
use super::task::UnitTask;
use super::trials::TRACE;
use super::{Controller, Environment, Learning};
use crate::Result;
use crate::inference::{FuzzySet, RuleBase};
use crate::vector::{dot, least};

/// A link keeps this much weight, so that some rule fires wherever one did.
const LEAST_WEIGHT: f64 = 0.01;

/// ARIC (Berenji, 1992): a neural critic, and rules of monotonic sets that stay where they are. It learns weights on
/// the links from each sense's terms and from each rule. A second network learns how much to explore in each state.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Aric {
    /// The most rules.
    #[schemars(range(min = 1, max = 100_000))]
    pub max_rules: usize,
    /// The sigmoid units of each network.
    #[schemars(range(min = 1, max = 1000))]
    pub hidden_units: usize,
    /// Of learning.
    #[schemars(range(min = 1))]
    pub episodes: usize,
    /// The learning rate of the rules' weights.
    #[schemars(range(min = 0, max = 1))]
    pub actor_rate: f64,
    /// The learning rate of the terms' weights.
    #[schemars(range(min = 0, max = 1))]
    pub premise_rate: f64,
    /// The critic's learning rate.
    #[schemars(range(min = 0, max = 1))]
    pub critic_rate: f64,
    /// The learning rate of the network that sets how much to explore.
    #[schemars(range(min = 0, max = 1))]
    pub exploration_rate: f64,
    /// The worth of a reward one step later.
    #[schemars(range(min = 0, max = 0.9999))]
    pub discount: f64,
    /// The first deviation of an action, as a share of half its range.
    #[schemars(range(min = 0.001, max = 10))]
    pub exploration: f64,
    /// Seeds the networks and the episodes.
    pub seed: u64,
}

impl Default for Aric {
    fn default() -> Self {
        Self {
            max_rules: 1000,
            hidden_units: 32,
            episodes: 500,
            actor_rate: 0.01,
            premise_rate: 0.0002,
            critic_rate: 0.2,
            exploration_rate: 0.001,
            discount: 0.99,
            exploration: 1.0,
            seed: 0,
        }
    }
}

impl Learning<Controller> for Aric {
    /// It starts from two opposed rules of equal weight for each combination of `low` and `high`.
    fn train(&self, environment: &impl Environment) -> Result<Controller> {
        params::check(self)?;
        let task = UnitTask::new(environment)?;
        let mut rules = grid(&task, 2, 2, self.max_rules, |_, index| index)?;
        rules.rules.iter_mut().for_each(|rule| rule.weight = 0.5);
        for output in &mut rules.outputs {
            output.terms = vec![
                ("low".into(), FuzzySet::Falling([-1.0, -0.8])),
                ("high".into(), FuzzySet::Rising([0.8, 1.0])),
            ];
        }
        self.run(rules, &task)
    }
}

impl Aric {
    /// Tunes given rules, whose inputs are the environment's senses and whose outputs are its controls.
    ///
    /// # Errors
    /// As [`train`](Learning::train), or unless each set is a ramp, and each rule joins terms by AND.
    pub fn tune(&self, rules: &RuleBase, environment: &impl Environment) -> Result<Controller> {
        params::check(self)?;
        let task = UnitTask::new(environment)?;
        self.run(task.unit_rules(rules)?, &task)
    }

    fn run(&self, rules: RuleBase, task: &UnitTask<'_>) -> Result<Controller> {
        let mut random = Random::branch(self.seed, 1);
        let mut network = || Network::new(task.senses(), self.hidden_units, &mut random);
        let actor = GivenRules::new(rules, self.max_rules)?;
        let networks = AricNetworks { settings: *self, actor, critic: network(), doubt: network() };
        actor_critic::train(networks, task, self.episodes, self.discount, self.seed)
    }
}

/// A set that is 0 at its foot and 1 at its top, and level beyond them.
#[derive(Clone, Copy)]
struct Ramp {
    foot: f64,
    top: f64,
}

impl Ramp {
    fn degree(&self, value: f64) -> f64 {
        ((value - self.foot) / (self.top - self.foot)).clamp(0.0, 1.0)
    }

    /// Tsukamoto's: where it has this degree.
    fn value(&self, degree: f64) -> f64 {
        self.foot + degree * (self.top - self.foot)
    }
}

impl Shape for Ramp {
    const KINDS: &str = "rising or falling, with a slope";

    fn of(set: &FuzzySet) -> Option<Self> {
        match *set {
            FuzzySet::Rising([foot, top]) | FuzzySet::Falling([top, foot]) if foot != top => {
                Some(Self { foot, top })
            }
            _ => None,
        }
    }

    fn set(&self) -> FuzzySet {
        let Self { foot, top } = *self;
        if foot < top { FuzzySet::Rising([foot, top]) } else { FuzzySet::Falling([top, foot]) }
    }
}

/// A sense's term, whose weight is written as its height.
#[derive(Clone, Copy)]
struct WeightedRamp {
    ramp: Ramp,
    weight: f64,
}

impl Shape for WeightedRamp {
    const KINDS: &str = Ramp::KINDS;

    fn of(set: &FuzzySet) -> Option<Self> {
        let FuzzySet::Points(points) = set else {
            return Ramp::of(set).map(|ramp| Self { ramp, weight: 1.0 });
        };
        match points[..] {
            [foot, 0.0, top, weight] | [top, weight, foot, 0.0] if foot != top => {
                Some(Self { ramp: Ramp { foot, top }, weight })
            }
            _ => None,
        }
    }

    fn set(&self) -> FuzzySet {
        let Self { ramp: ramp @ Ramp { foot, top }, weight } = *self;
        match (weight == 1.0, foot < top) {
            (true, _) => ramp.set(),
            (false, true) => FuzzySet::Points(vec![foot, 0.0, top, weight]),
            (false, false) => FuzzySet::Points(vec![top, weight, foot, 0.0]),
        }
    }
}

type Actor = GivenRules<WeightedRamp, Ramp>;

impl Actor {
    /// For each link, its weakest term with that term's weighted degree; and each control.
    fn pass(&self, state: &[f64]) -> (Vec<(usize, f64)>, Vec<WeightedMean>) {
        let degrees: Vec<_> = self
            .inputs
            .iter()
            .map(|(sense, set)| set.weight * set.ramp.degree(state[*sense]))
            .collect();
        let mut controls = vec![WeightedMean::default(); self.controls()];
        let fire = |link: &Link| {
            let (weakest, degree) = least(link.conditions.iter().map(|&term| degrees[term]));
            let strength = link.weight * degree;
            controls[link.control].add(strength, self.outputs[link.term].1.value(strength));
            (link.conditions[weakest], degree)
        };
        (self.links.iter().map(fire).collect(), controls)
    }

    /// Moves every weight along the gradient of the controls, each times its push.
    fn push(&mut self, state: &[f64], pushes: &[f64], rule_rate: f64, term_rate: f64) {
        let (minima, controls) = self.pass(state);
        let mut by_degree = vec![0.0; self.inputs.len()];
        for (link, (weakest, degree)) in self.links.iter_mut().zip(minima) {
            let (control, ramp) = (controls[link.control], self.outputs[link.term].1);
            // A stronger rule both counts for more and reaches further up its ramp.
            let pull = ramp.value(2.0 * link.weight * degree) - control.mean();
            let by_strength = pushes[link.control] * pull / control.strength.max(0.1);
            by_degree[weakest] += by_strength * link.weight;
            link.weight = (link.weight + rule_rate * by_strength * degree).clamp(LEAST_WEIGHT, 1.0);
        }
        for ((sense, set), slope) in self.inputs.iter_mut().zip(by_degree) {
            let step = term_rate * slope * set.ramp.degree(state[*sense]);
            set.weight = (set.weight + step).clamp(LEAST_WEIGHT, 1.0);
        }
    }
}

struct AricNetworks {
    settings: Aric,
    actor: Actor,
    critic: Network,
    /// The higher its value, the further actions are drawn from the actor's.
    doubt: Network,
}

impl Networks for AricNetworks {
    fn begin(&mut self) {
        self.critic.begin();
    }

    fn value(&self, state: &[f64]) -> f64 {
        self.critic.value(state)
    }

    fn action(&self, state: &[f64]) -> Vec<f64> {
        self.actor.pass(state).1.iter().map(WeightedMean::mean).collect()
    }

    /// From half the first deviation to one and a half times it.
    fn deviation(&self, state: &[f64], _: f64, _: f64) -> f64 {
        self.settings.exploration * (0.5 + sigmoid(self.doubt.value(state)))
    }

    fn learn(&mut self, step: &Step<'_>) {
        let Aric { actor_rate, premise_rate, critic_rate, exploration_rate, discount, .. } =
            self.settings;
        self.critic.learn(step.state, critic_rate * step.error, discount * TRACE);
        self.actor.push(step.state, &step.pushes(1.0), actor_rate, premise_rate);
        // Doubt grows where a far action did well, or a near one badly.
        let farness = dot(step.noise, step.noise) / step.noise.len() as f64 - 1.0;
        self.doubt.learn(step.state, exploration_rate * step.advantage * farness, 0.0);
    }

    fn rules(&self) -> RuleBase {
        self.actor.rules()
    }
}

#[cfg(test)]
mod tests {
    use fcm_data::Random;

    use super::super::differences::{RATE, assert_ascends};
    use super::{Actor, Aric, AricNetworks, Network, Networks, Step};

    fn actor() -> Actor {
        let rules = "
            input a
              low: points -1 0.9 1.5 0
              high: points -1.4 0 1 0.8
            input b
              high: points -2 0 0.5 0.7
            output u
              down: falling -1 0
              up: rising 0.2 0.8
            IF a is low AND b is high THEN u is down WITH 0.9
            IF a is high THEN u is up WITH 0.5
            IF b is high THEN u is down WITH 0.6";
        Actor::new(rules.parse().unwrap(), 10).unwrap()
    }

    #[test]
    fn the_action_is_tsukamotos_by_weighted_minima_and_its_rules_say_the_same() {
        // The weighted degrees are 0.36, 0.6333 and 0.56, so the strengths are 0.324, 19/60 and 0.336.
        let (state, up) = ([0.5, 0.0], 19.0 / 60.0);
        let expected = (-0.324 * 0.324 + up * (0.2 + 0.6 * up) - 0.336 * 0.336) / (0.66 + up);
        assert!((actor().pass(&state).1[0].mean() - expected).abs() < 1e-12);
        assert!((actor().rules().infer(&state).unwrap()[0].unwrap() - expected).abs() < 1e-12);
    }

    #[test]
    fn every_weight_follows_the_gradient_of_the_action() {
        assert_ascends(
            &actor(),
            |actor| {
                let terms = actor.inputs.iter_mut().map(|(_, set)| &mut set.weight);
                terms.chain(actor.links.iter_mut().map(|link| &mut link.weight)).collect()
            },
            |actor, state| actor.pass(state).1[0].mean(),
            |actor, state| actor.push(state, &[1.0], RATE, RATE),
        );
    }

    #[test]
    fn it_explores_more_where_far_actions_did_well_and_less_where_near_ones_did() {
        let network = || Network::new(2, 8, &mut Random::new(1));
        let settings = Aric { exploration: 1.0, exploration_rate: 0.1, ..Aric::default() };
        let mut aric =
            AricNetworks { settings, actor: actor(), critic: network(), doubt: network() };
        let (wild, tame) = ([0.8, 0.0], [-0.8, 0.0]);
        assert_eq!(aric.deviation(&wild, 0.0, 0.0), 1.0);
        for (state, noise) in [(&wild, 1.4), (&tame, 0.0)].repeat(20) {
            aric.learn(&Step { state, error: 0.0, advantage: 1.0, noise: &[noise] });
        }
        assert!(aric.deviation(&wild, 0.0, 0.0) > 1.1 && aric.deviation(&tame, 0.0, 0.0) < 0.9);
    }
}

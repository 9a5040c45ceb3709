use fcm_data::params;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::actor_critic::{self, Networks, Step, wider_where_poor};
use super::task::UnitTask;
use super::trials::{TRACE, fade};
use super::{Controller, Environment, Learning};
use crate::inference::{Conclusion, Condition, FuzzyRule, FuzzySet, Premise, RuleBase, TNorm};
use crate::vector::{add_scaled, dot, least};
use crate::{Dimensions, Result};

/// Fuzzy ART's choice parameter. Of the boxes that hold a state, it makes the smallest win.
const CHOICE: f64 = 0.001;

/// RFALCON (Lin and Lin, 1996): the actor and the critic are fuzzy networks that start empty. Each rule is a box with
/// sloping sides, which fuzzy ART begins and widens, and gradient steps then move.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rfalcon {
    /// The most rules of each network. At the cap no more are added.
    #[schemars(range(min = 1, max = 10_000))]
    pub max_rules: usize,
    /// A box's mean side may grow to 1 less this, as a share of the senses' ranges.
    #[schemars(range(min = 0, max = 1))]
    pub vigilance: f64,
    /// How far a box's sloping sides reach, as a share of half of each sense's range.
    #[schemars(range(min = 0.01, max = 4))]
    pub slope_width: f64,
    /// Of learning.
    #[schemars(range(min = 1))]
    pub episodes: usize,
    /// The learning rate of the rules' actions.
    #[schemars(range(min = 0, max = 1))]
    pub actor_rate: f64,
    /// The learning rate of the boxes' corners.
    #[schemars(range(min = 0, max = 1))]
    pub premise_rate: f64,
    /// The learning rate of the critic's values.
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

impl Default for Rfalcon {
    fn default() -> Self {
        Self {
            max_rules: 100,
            vigilance: 0.75,
            slope_width: 0.5,
            episodes: 500,
            actor_rate: 0.04,
            premise_rate: 0.001,
            critic_rate: 0.2,
            discount: 0.99,
            exploration: 0.7,
            seed: 0,
        }
    }
}

impl Learning<Controller> for Rfalcon {
    fn train(&self, environment: &impl Environment) -> Result<Controller> {
        params::check(self)?;
        let task = UnitTask::new(environment)?;
        let network = |outputs| Falcon::new(*self, Dimensions::new(task.senses(), outputs));
        let networks = FalconPair { actor: network(task.controls.len()), critic: network(1) };
        actor_critic::train(networks, &task, self.episodes, self.discount, self.seed)
    }
}

#[derive(Clone)]
struct Hyperbox {
    /// Its low and high corner along each sense.
    sides: Vec<[f64; 2]>,
    outputs: Vec<f64>,
    /// The critic's alone.
    trace: f64,
}

impl Hyperbox {
    /// With complement coding, its weights' mean is 1 less its mean side. This gives that as it is, and as it would
    /// be if it held the state.
    fn tightness(&self, state: &[f64]) -> [f64; 2] {
        let (mut now, mut widened) = (0.0, 0.0);
        for (&[low, high], &value) in self.sides.iter().zip(state) {
            now += high - low;
            widened += high.max(value) - low.min(value);
        }
        [now, widened].map(|sides| 1.0 - sides / (2 * state.len()) as f64)
    }

    fn strength(&self, state: &[f64], slope_width: f64) -> f64 {
        let degree =
            |(&side, &value)| 1.0 - f64::min(outside(side, value).abs() / slope_width, 1.0);
        self.sides.iter().zip(state).map(degree).product()
    }
}

/// How far a value lies above a side, or below it if negative.
fn outside([low, high]: [f64; 2], value: f64) -> f64 {
    value - value.max(low).min(high)
}

#[derive(Clone)]
struct Falcon {
    settings: Rfalcon,
    dimensions: Dimensions,
    boxes: Vec<Hyperbox>,
}

impl Falcon {
    fn new(settings: Rfalcon, dimensions: Dimensions) -> Self {
        Self { settings, dimensions, boxes: Vec::new() }
    }

    /// Fuzzy ART with fast learning. A new box starts with what the others say there.
    fn resonate(&mut self, state: &[f64]) {
        let mismatch = |hyperbox: &Hyperbox| match hyperbox.tightness(state) {
            [now, widened] if widened >= self.settings.vigilance.min(now) => {
                -widened / (CHOICE + now)
            }
            _ => f64::INFINITY,
        };
        let (winner, mismatch) = least(self.boxes.iter().map(mismatch));
        if mismatch.is_finite() {
            for ([low, high], &value) in self.boxes[winner].sides.iter_mut().zip(state) {
                (*low, *high) = (low.min(value), high.max(value));
            }
        } else if self.boxes.len() < self.settings.max_rules {
            let (sides, outputs) =
                (state.iter().map(|&value| [value; 2]).collect(), self.outputs(state));
            self.boxes.push(Hyperbox { sides, outputs, trace: 0.0 });
        }
    }

    /// Each box that fires, with its share.
    fn shares(&self, state: &[f64]) -> Vec<(usize, f64)> {
        let strengths =
            self.boxes.iter().map(|each| each.strength(state, self.settings.slope_width));
        let mut shares: Vec<_> = strengths.enumerate().filter(|&(_, share)| share > 0.0).collect();
        let sum: f64 = shares.iter().map(|&(_, strength)| strength).sum();
        shares.iter_mut().for_each(|(_, share)| *share /= sum);
        shares
    }

    fn blend(&self, shares: &[(usize, f64)]) -> Vec<f64> {
        let mut outputs = vec![0.0; self.dimensions.outputs];
        shares
            .iter()
            .for_each(|&(at, share)| add_scaled(&mut outputs, share, &self.boxes[at].outputs));
        outputs
    }

    fn outputs(&self, state: &[f64]) -> Vec<f64> {
        self.blend(&self.shares(state))
    }

    /// Moves the corners along the gradient of the outputs, each times its push.
    fn push_corners(&mut self, state: &[f64], shares: &[(usize, f64)], pushes: &[f64]) {
        let (mean, slope_width) = (dot(pushes, &self.blend(shares)), self.settings.slope_width);
        for &(at, share) in shares {
            let Hyperbox { sides, outputs, .. } = &mut self.boxes[at];
            let pull = share * (dot(pushes, outputs) - mean);
            for (side, &value) in sides.iter_mut().zip(state) {
                let gap = outside(*side, value);
                // At the foot of a slope, where no other box fires, the gradient has no bound.
                let step = pull / (slope_width - gap.abs()).max(0.1 * slope_width);
                if gap > 0.0 {
                    side[1] = (side[1] + step).min(value).max(side[0]);
                } else if gap < 0.0 {
                    side[0] = (side[0] - step).max(value).min(side[1]);
                }
            }
        }
    }

    fn rules(&self) -> RuleBase {
        let (mut base, reach) =
            (RuleBase::numbered(self.dimensions, Vec::new()), self.settings.slope_width);
        for (term, hyperbox) in self.boxes.iter().enumerate() {
            for (input, &[low, high]) in base.inputs.iter_mut().zip(&hyperbox.sides) {
                let set = FuzzySet::Trapezoid([low - reach, low, high, high + reach]);
                input.terms.push((format!("box{}", term + 1), set));
            }
            let condition = |input| Condition { input, term, is_negated: false };
            let constants = hyperbox.outputs.iter().map(|&value| Conclusion::Linear(vec![value]));
            let premise = Premise::All((0..base.inputs.len()).map(condition).collect());
            base.rules.push(FuzzyRule::new(premise, constants.enumerate().collect()));
        }
        base.reasoning.and = TNorm::Product;
        base
    }
}

#[derive(Clone)]
struct FalconPair {
    actor: Falcon,
    critic: Falcon,
}

impl Networks for FalconPair {
    fn begin(&mut self) {
        self.critic.boxes.iter_mut().for_each(|hyperbox| hyperbox.trace = 0.0);
    }

    fn grow(&mut self, state: &[f64]) {
        self.actor.resonate(state);
        self.critic.resonate(state);
    }

    fn value(&self, state: &[f64]) -> f64 {
        self.critic.outputs(state)[0]
    }

    fn action(&self, state: &[f64]) -> Vec<f64> {
        self.actor.outputs(state)
    }

    fn deviation(&self, _: &[f64], value: f64, _: f64) -> f64 {
        self.actor.settings.exploration * wider_where_poor(value)
    }

    fn learn(&mut self, step: &Step<'_>) {
        let Rfalcon { actor_rate, premise_rate, critic_rate, discount, .. } = self.actor.settings;
        let shares = self.critic.shares(step.state);
        self.critic.push_corners(step.state, &shares, &[premise_rate * step.error]);
        let boxes = &mut self.critic.boxes;
        fade(boxes.iter_mut().map(|hyperbox| &mut hyperbox.trace), discount * TRACE);
        shares.iter().for_each(|&(at, share)| boxes[at].trace += share);
        boxes.iter_mut().for_each(|each| each.outputs[0] += critic_rate * step.error * each.trace);

        let (shares, pushes) = (self.actor.shares(step.state), step.pushes(actor_rate));
        self.actor.push_corners(step.state, &shares, &step.pushes(premise_rate));
        for (at, share) in shares {
            for (action, push) in self.actor.boxes[at].outputs.iter_mut().zip(&pushes) {
                *action = (*action + share * push).clamp(-1.0, 1.0);
            }
        }
    }

    fn rules(&self) -> RuleBase {
        self.actor.rules()
    }
}

#[cfg(test)]
mod tests {
    use super::super::differences::{RATE, assert_ascends};
    use super::{Dimensions, Falcon, FalconPair, Hyperbox, Networks, Rfalcon, Step};

    fn sides(falcon: &Falcon) -> Vec<Vec<[f64; 2]>> {
        falcon.boxes.iter().map(|hyperbox| hyperbox.sides.clone()).collect()
    }

    /// A vigilance of 0.75 lets the two sides sum to 1, as each range is 2 long.
    #[test]
    fn a_box_widens_until_vigilance_begins_another() {
        let settings = Rfalcon { vigilance: 0.75, max_rules: 2, ..Rfalcon::default() };
        let mut falcon = Falcon::new(settings, Dimensions::new(2, 1));
        [[0.0, 0.0], [0.5, -0.4]].iter().for_each(|state| falcon.resonate(state));
        assert_eq!(sides(&falcon), [[[0.0, 0.5], [-0.4, 0.0]]]);
        // The second state is nearer to the new box, and the third would need one past the cap.
        [[0.7, 0.0], [0.6, 0.1], [-1.0, -1.0]].iter().for_each(|state| falcon.resonate(state));
        assert_eq!(sides(&falcon), [[[0.0, 0.5], [-0.4, 0.0]], [[0.6, 0.7], [0.0, 0.1]]]);
    }

    fn two_boxes() -> Falcon {
        let hyperbox = |sides: [[f64; 2]; 2], output| Hyperbox {
            sides: sides.to_vec(),
            outputs: vec![output],
            trace: 0.0,
        };
        let rates = Rfalcon {
            actor_rate: RATE,
            premise_rate: RATE,
            critic_rate: RATE,
            ..Rfalcon::default()
        };
        Falcon {
            boxes: vec![
                hyperbox([[-0.5, -0.1], [-0.2, 0.3]], 0.7),
                hyperbox([[0.1, 0.4], [-0.4, 0.0]], -0.4),
            ],
            ..Falcon::new(Rfalcon { slope_width: 1.7, ..rates }, Dimensions::new(2, 1))
        }
    }

    #[test]
    fn corners_and_outputs_of_both_networks_follow_the_gradient() {
        assert_ascends(
            &FalconPair { actor: two_boxes(), critic: two_boxes() },
            |pair| {
                let boxes = pair.actor.boxes.iter_mut().chain(&mut pair.critic.boxes);
                boxes
                    .flat_map(|each| each.sides.iter_mut().flatten().chain(&mut each.outputs))
                    .collect()
            },
            |pair, state| 0.3 * pair.value(state) - 2.0 * pair.action(state)[0],
            |pair, state| pair.learn(&Step { state, error: 0.3, advantage: 1.0, noise: &[-2.0] }),
        );
    }

    #[test]
    fn its_rules_act_as_its_boxes_do() {
        let (falcon, state) = (two_boxes(), [0.0, 0.2]);
        // The first box is 0.1 away along one sense, and the second 0.1 and 0.2 along the two.
        let expected = (0.7 - 0.4 * 15.0 / 17.0) / (1.0 + 15.0 / 17.0);
        assert!((falcon.outputs(&state)[0] - expected).abs() < 1e-12);
        assert!((falcon.rules().infer(&state).unwrap()[0].unwrap() - expected).abs() < 1e-12);
    }
}

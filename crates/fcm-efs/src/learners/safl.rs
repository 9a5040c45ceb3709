use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::inference::{FuzzyRule, Premise, RuleBase};
use crate::method::check_start;
use crate::online::affordable;
use crate::vector::{
    Cloud, Scratch, from_logarithms, least, normalise, squared_distance, with_intercept,
};
use crate::{Affine, Dimensions, Online, OnlineMethod, Prediction, Rescaling, Result, Rls};

const PRIOR: f64 = 1000.0;
const LEAST_UTILITY: f64 = 0.05;
/// The strongest rules that together have this share of the firing are the active ones.
const ACTIVE_SHARE: f64 = 0.5;

/// SAFL (Gu and Shen, 2021): fixed prototypes, of which only the strongest predict and learn.
///
/// A sample that fires no rule above `1/e` becomes a prototype. As in the authors' program, the first
/// target is not learned.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Safl {
    /// The most rules. At the cap, a new sample joins the strongest rule.
    #[schemars(range(min = 1, max = 100_000))]
    pub max_rules: usize,
    /// The weight of each sample beside the next. 1 forgets nothing.
    #[schemars(range(min = 0.5, max = 1))]
    pub forgetting: f64,
}

/// What [`Safl`] learns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SaflModel {
    max_rules: usize,
    forgetting: f64,
    outputs: usize,
    all: Cloud,
    rules: Vec<PrototypeRule>,
    #[serde(skip)]
    weights: Scratch<Vec<f64>>,
    #[serde(skip)]
    terms: Scratch<Vec<f64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PrototypeRule {
    prototype: Vec<f64>,
    members: Cloud,
    born: f64,
    firing: f64,
    consequents: Rls,
}

impl Default for Safl {
    fn default() -> Self {
        Self { max_rules: 100, forgetting: 1.0 }
    }
}

impl OnlineMethod for Safl {
    type Learner = SaflModel;

    fn start(&self, inputs: usize, outputs: usize) -> Result<SaflModel> {
        check_start(self, inputs, outputs)?;
        Ok(SaflModel {
            max_rules: affordable(self.max_rules, inputs),
            forgetting: self.forgetting,
            outputs,
            all: Cloud::empty(inputs),
            rules: Vec::new(),
            weights: Scratch::default(),
            terms: Scratch::default(),
        })
    }
}

impl PrototypeRule {
    /// The logarithm of its firing, given the scatter of all inputs.
    fn exponent(&self, inputs: &[f64], scatter: f64) -> f64 {
        -2.0 * squared_distance(inputs, &self.prototype)
            / (scatter + self.members.scatter).max(f64::MIN_POSITIVE)
    }
}

impl Online for SaflModel {
    fn dimensions(&self) -> Dimensions {
        Dimensions::new(self.all.centre.len(), self.outputs)
    }

    fn is_consistent(&self) -> bool {
        let fits = |rule: &PrototypeRule| {
            [rule.prototype.len(), rule.members.centre.len()] == [self.all.centre.len(); 2]
                && rule.consequents.fits(self.dimensions())
        };
        self.max_rules > 0 && self.rules.iter().all(fits)
    }

    fn evolve(&mut self, inputs: &[f64], _: &[f64]) {
        self.all.add(inputs);
        let (Cloud { count, scatter, .. }, exponents) = (&self.all, &mut self.weights.0);
        exponents.clear();
        exponents.extend(self.rules.iter().map(|rule| rule.exponent(inputs, *scatter)));
        let (strongest, distance) = least(exponents.iter().map(|exponent| -exponent));
        if distance > 1.0 && self.rules.len() < self.max_rules {
            let mut consequents = Rls::new(inputs.len() + 1, self.outputs, PRIOR);
            self.rules.iter().for_each(|rule| {
                consequents.blend((self.rules.len() as f64).recip(), &rule.consequents)
            });
            self.rules.push(PrototypeRule {
                prototype: inputs.to_vec(),
                members: Cloud::at(inputs),
                born: *count,
                firing: 0.0,
                consequents,
            });
            exponents.push(0.0);
        } else {
            self.rules[strongest].members.add(inputs);
            exponents[strongest] = self.rules[strongest].exponent(inputs, *scatter);
        }
        for at in (0..self.rules.len()).rev() {
            self.rules[at].firing += exponents[at].exp();
            if self.rules[at].firing < LEAST_UTILITY * (count - self.rules[at].born)
                && self.rules.len() > 1
            {
                self.rules.remove(at);
                exponents.remove(at);
            }
        }
        keep_active(exponents);
    }

    fn adapt(&mut self, inputs: &[f64], targets: &[f64]) {
        with_intercept(&mut self.terms.0, inputs);
        for (rule, &weight) in self
            .rules
            .iter_mut()
            .zip(&self.weights.0)
            .filter(|&(_, weight)| *weight > 0.0 && self.all.count > 1.0)
        {
            rule.consequents.forget(self.forgetting);
            rule.consequents.update(&self.terms.0, targets, weight);
        }
    }

    fn infer(&self, inputs: &[f64], Prediction { values, weights, .. }: &mut Prediction) {
        let scatter = self.all.scatter_with(inputs);
        weights.extend(self.rules.iter().map(|rule| rule.exponent(inputs, scatter)));
        keep_active(weights);
        for (rule, &weight) in self.rules.iter().zip(&*weights).filter(|&(_, weight)| *weight > 0.0)
        {
            rule.consequents.add_values(inputs, weight, values);
        }
    }

    fn rule_count(&self) -> usize {
        self.rules.len()
    }

    fn rules(&self) -> RuleBase {
        let rule = |rule: &PrototypeRule| {
            let width = (self.all.scatter + rule.members.scatter).sqrt() / 2.0;
            FuzzyRule::linear(
                Premise::near(&rule.prototype, std::iter::repeat(width)),
                &rule.consequents,
                rule.members.count,
            )
        };
        RuleBase::numbered(self.dimensions(), self.rules.iter().map(rule).collect())
    }

    fn add_output(&mut self) {
        self.outputs += 1;
        self.rules.iter_mut().for_each(|rule| rule.consequents.add_output());
    }

    fn rescale(&mut self, change: Rescaling<'_>) -> bool {
        self.all.rescale(change.inputs);
        for rule in &mut self.rules {
            Affine::apply_each(change.inputs, &mut rule.prototype);
            rule.members.rescale(change.inputs);
            rule.consequents.rescale(change);
        }
        true
    }
}

/// Turns the logarithms of the firing into the active rules' weights, and 0 for the others.
fn keep_active(weights: &mut [f64]) {
    from_logarithms(weights);
    let mut wanted = ACTIVE_SHARE * weights.iter().sum::<f64>();
    // The sign marks the rules that are still to be taken, which saves a list of them.
    weights.iter_mut().for_each(|weight| *weight = -*weight);
    while let (at, strongest @ ..0.0) = least(weights.iter().copied())
        && wanted > 0.0
    {
        (weights[at], wanted) = (-strongest, wanted + strongest);
    }
    weights.iter_mut().for_each(|weight| *weight = weight.max(0.0));
    normalise(weights);
}

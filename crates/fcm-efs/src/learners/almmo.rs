use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::selection::Selection;
use crate::inference::{FuzzyRule, RuleBase};
use crate::method::check_start;
use crate::online::affordable;
use crate::vector::{Cloud, Scratch, approach, least, normalise, with_intercept};
use crate::{Dimensions, Online, OnlineMethod, Prediction, Rescaling, Result, Rls};

const PRIOR: f64 = 10.0;

/// ALMMo-1 (Angelov, Gu and Príncipe, 2018): data clouds with linear consequents.
///
/// A sample that is nearer to the mean of all inputs than every centre, or further, makes a rule, or is
/// averaged with one that it overlaps. Any other joins the nearest cloud. The second sample is an exact
/// tie, which rounding decides in the authors' program; here it always joins. As there, the first target is
/// not learned.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Almmo {
    /// How a cloud fires.
    pub density: CloudDensity,
    /// A rule goes when its mean share of the firing falls below this.
    #[schemars(range(min = 0, max = 1))]
    pub least_utility: f64,
    /// Whether each rule drops the inputs that it hardly uses. No published program does, so this is
    /// built from the review's description.
    pub selects_inputs: bool,
    /// The most rules. At the cap, a new sample joins the nearest cloud.
    #[schemars(range(min = 1, max = 100_000))]
    pub max_rules: usize,
    /// The weight of each sample beside the next. 1 forgets nothing.
    #[schemars(range(min = 0.5, max = 1))]
    pub forgetting: f64,
}

/// How an ALMMo cloud fires.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CloudDensity {
    /// The original.
    #[default]
    Cauchy,
    /// As in the authors' Python program, where a cloud without scatter fires 1 at its centre.
    Gaussian,
    /// As in their MATLAB program, where it fires `exp(-1/2)`.
    MatlabGaussian,
}

/// What [`Almmo`] learns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AlmmoModel {
    pub(super) density: CloudDensity,
    least_utility: f64,
    selects_inputs: bool,
    max_rules: usize,
    forgetting: f64,
    outputs: usize,
    all: Cloud,
    pub(super) rules: Vec<CloudRule>,
    #[serde(skip)]
    weights: Scratch<Vec<f64>>,
    #[serde(skip)]
    terms: Scratch<Vec<f64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CloudRule {
    pub(super) cloud: Cloud,
    born: f64,
    firing: f64,
    pub(super) consequents: Rls,
    selection: Option<Selection>,
}

impl Default for Almmo {
    fn default() -> Self {
        Self {
            density: CloudDensity::Cauchy,
            least_utility: 0.1,
            selects_inputs: false,
            max_rules: 100,
            forgetting: 1.0,
        }
    }
}

impl OnlineMethod for Almmo {
    type Learner = AlmmoModel;

    fn start(&self, inputs: usize, outputs: usize) -> Result<AlmmoModel> {
        let Self { density, least_utility, selects_inputs, max_rules, forgetting } = *self;
        check_start(self, inputs, outputs)?;
        Ok(AlmmoModel {
            density,
            least_utility,
            selects_inputs,
            max_rules: affordable(max_rules, inputs),
            forgetting,
            outputs,
            all: Cloud::empty(inputs),
            rules: Vec::new(),
            weights: Scratch::default(),
            terms: Scratch::default(),
        })
    }
}

impl CloudDensity {
    /// The density at a squared distance from a cloud's centre, as if the point had joined it.
    #[inline]
    pub(super) fn at(self, cloud: &Cloud, distance: f64) -> f64 {
        let spread = (cloud.count + 1.0) * cloud.scatter + distance;
        match self {
            Self::MatlabGaussian if spread <= 0.0 => (-0.5_f64).exp(),
            _ if spread <= 0.0 => 1.0,
            Self::Cauchy => spread / ((cloud.count + 1.0) * (cloud.scatter + distance)),
            _ => (-0.5 * cloud.count * distance / spread).exp(),
        }
    }

    fn overlap(self) -> f64 {
        if self == Self::Cauchy { 0.8 } else { (-0.125_f64).exp() }
    }
}

impl AlmmoModel {
    #[inline]
    fn densities(&self, inputs: &[f64]) -> impl Iterator<Item = f64> {
        self.rules.iter().map(move |rule| self.density.at(&rule.cloud, rule.cloud.distance(inputs)))
    }

    fn push(&mut self, cloud: Cloud, consequents: Rls) {
        let selection = self.selects_inputs.then(|| Selection::new(cloud.centre.len()));
        self.rules.push(CloudRule {
            cloud,
            born: self.all.count,
            firing: 0.0,
            consequents,
            selection,
        });
    }

    /// Returns `false` if a sample that is novel finds no room.
    fn renew(&mut self, inputs: &[f64]) -> bool {
        let (densest, density) = least(self.densities(inputs).map(|density| -density));
        if -density > self.density.overlap() {
            let CloudRule { mut cloud, mut consequents, .. } = self.rules.remove(densest);
            cloud.scatter = cloud.scatter / 2.0 + cloud.distance(inputs) / 4.0;
            cloud.count = ((cloud.count + 1.0) / 2.0).ceil();
            approach(&mut cloud.centre, inputs, 0.5);
            consequents.reset_covariance();
            self.push(cloud, consequents);
        } else if self.rules.len() < self.max_rules {
            let mut mean = Rls::new(inputs.len() + 1, self.outputs, PRIOR);
            self.rules
                .iter()
                .for_each(|rule| mean.blend((self.rules.len() as f64).recip(), &rule.consequents));
            self.push(Cloud::at(inputs), mean);
        } else {
            return false;
        }
        true
    }
}

impl Online for AlmmoModel {
    fn dimensions(&self) -> Dimensions {
        Dimensions::new(self.all.centre.len(), self.outputs)
    }

    fn is_consistent(&self) -> bool {
        let inputs = self.dimensions().inputs;
        let fits = |rule: &CloudRule| {
            rule.cloud.centre.len() == inputs
                && rule.consequents.fits(self.dimensions())
                && rule.selection.as_ref().is_none_or(|selection| selection.fits(inputs))
        };
        self.max_rules > 0 && self.rules.iter().all(fits)
    }

    fn evolve(&mut self, inputs: &[f64], _: &[f64]) {
        self.all.add(inputs);
        let (count, clouds) = (self.all.count, || self.rules.iter().map(|rule| &rule.cloud));
        let is_novel =
            self.rules.is_empty() || (count > 2.0 && self.all.is_extreme(inputs, clouds()));
        if !(is_novel && self.renew(inputs)) {
            let nearest = least(self.rules.iter().map(|rule| rule.cloud.distance(inputs))).0;
            self.rules[nearest].cloud.add(inputs);
        }
        let mut weights = std::mem::take(&mut self.weights.0);
        weights.clear();
        weights.extend(self.densities(inputs));
        normalise(&mut weights);
        self.rules.iter_mut().zip(&weights).for_each(|(rule, weight)| rule.firing += weight);
        let before = self.rules.len();
        for at in (0..before).rev() {
            let CloudRule { firing, born, .. } = self.rules[at];
            if firing < self.least_utility * (count - born) && self.rules.len() > 1 {
                self.rules.remove(at);
                weights.remove(at);
            }
        }
        if self.rules.len() < before {
            normalise(&mut weights);
        }
        self.weights.0 = weights;
    }

    fn adapt(&mut self, inputs: &[f64], targets: &[f64]) {
        with_intercept(&mut self.terms.0, inputs);
        for (rule, &weight) in
            self.rules.iter_mut().zip(&self.weights.0).filter(|_| self.all.count > 1.0)
        {
            rule.consequents.forget(self.forgetting);
            rule.consequents.update(&self.terms.0, targets, weight);
            if let Some(selection) = &mut rule.selection {
                selection.observe(&rule.consequents, weight);
                selection.apply(&mut rule.consequents, &rule.cloud.centre);
            }
        }
    }

    fn infer(&self, inputs: &[f64], Prediction { values, weights, .. }: &mut Prediction) {
        weights.extend(self.densities(inputs));
        normalise(weights);
        for (rule, weight) in self.rules.iter().zip(weights) {
            rule.consequents.add_values(inputs, *weight, values);
        }
    }

    fn rule_count(&self) -> usize {
        self.rules.len()
    }

    fn rules(&self) -> RuleBase {
        let rule = |rule: &CloudRule| {
            FuzzyRule::linear(rule.cloud.outline(&self.all), &rule.consequents, rule.cloud.count)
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
            rule.cloud.rescale(change.inputs);
            rule.consequents.rescale(change);
        }
        true
    }
}

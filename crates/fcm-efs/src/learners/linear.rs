use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::evolving::{Mergeable, Merging};
use crate::inference::{FuzzyRule, Premise, RuleBase};
use crate::method::check_start;
use crate::vector::{Scratch, with_intercept};
use crate::{Dimensions, Online, OnlineMethod, Prediction, Rescaling, Result, Rls};

const PRIOR: f64 = 1000.0;

/// Plain recursive least squares with Ω = 1000: one linear rule, and the baseline of all the others.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Linear {
    /// The weight of each sample beside the next. 1 forgets nothing.
    #[schemars(range(min = 0.5, max = 1))]
    pub forgetting: f64,
}

/// What [`Linear`] learns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinearModel {
    forgetting: f64,
    count: f64,
    consequents: Rls,
    #[serde(skip)]
    terms: Scratch<Vec<f64>>,
}

impl Default for Linear {
    fn default() -> Self {
        Self { forgetting: 1.0 }
    }
}

impl OnlineMethod for Linear {
    type Learner = LinearModel;

    fn start(&self, inputs: usize, outputs: usize) -> Result<LinearModel> {
        check_start(self, inputs, outputs)?;
        let consequents = Rls::new(inputs + 1, outputs, PRIOR);
        Ok(LinearModel {
            forgetting: self.forgetting,
            count: 0.0,
            consequents,
            terms: Scratch::default(),
        })
    }
}

impl Online for LinearModel {
    fn dimensions(&self) -> Dimensions {
        self.consequents.dimensions()
    }

    fn is_consistent(&self) -> bool {
        self.consequents.fits(self.dimensions())
    }

    fn evolve(&mut self, _: &[f64], _: &[f64]) {
        self.count += 1.0;
    }

    fn adapt(&mut self, inputs: &[f64], targets: &[f64]) {
        with_intercept(&mut self.terms.0, inputs);
        self.consequents.forget(self.forgetting);
        self.consequents.update(&self.terms.0, targets, 1.0);
    }

    fn infer(&self, inputs: &[f64], prediction: &mut Prediction) {
        prediction.weights.extend((self.count > 0.0).then_some(1.0));
        self.consequents.add_values(inputs, 1.0, &mut prediction.values);
    }

    fn rule_count(&self) -> usize {
        usize::from(self.count > 0.0)
    }

    fn rules(&self) -> RuleBase {
        let rule = (self.count > 0.0)
            .then(|| FuzzyRule::linear(Premise::ALWAYS, &self.consequents, self.count));
        RuleBase::numbered(self.dimensions(), rule.into_iter().collect())
    }

    fn holds_rows(&self) -> bool {
        false
    }

    fn has_exact_rules(&self) -> bool {
        true
    }

    fn add_output(&mut self) {
        self.consequents.add_output();
    }

    fn add_input(&mut self) -> bool {
        self.consequents.extend(1, PRIOR);
        true
    }

    fn rescale(&mut self, change: Rescaling<'_>) -> bool {
        self.consequents.rescale(change);
        true
    }
}

impl Mergeable for LinearModel {
    fn obstacle(&self) -> Option<&'static str> {
        None
    }

    fn absorb(&mut self, other: &Self, _: &Merging) -> Result<(), String> {
        if self.forgetting != other.forgetting {
            return Err("its forgetting differs".into());
        }
        let pooled = self.consequents.pooled(&other.consequents);
        self.consequents = pooled.ok_or("their scales are too far apart for least squares")?;
        self.count += other.count;
        Ok(())
    }

    fn reorder(&mut self, inputs: &[usize], outputs: &[usize]) {
        self.consequents.reorder(inputs, outputs);
    }
}

use serde::{Deserialize, Serialize};

use crate::inference::{CheckedRules, Combination, RuleBase, Variable};
use crate::vector::normalise;
use crate::{Dimensions, Online, Prediction, Rescaling};

/// A rule base that an offline method has fitted. It learns nothing more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FixedRules(pub(crate) RuleBase);

impl Online for FixedRules {
    fn dimensions(&self) -> Dimensions {
        Dimensions::new(self.0.inputs.len(), self.0.outputs.len())
    }

    fn is_consistent(&self) -> bool {
        self.0.check().is_ok() && self.0.reasoning.combination == Combination::Average
    }

    fn evolve(&mut self, _: &[f64], _: &[f64]) {}

    fn adapt(&mut self, _: &[f64], _: &[f64]) {}

    fn infer(&self, inputs: &[f64], Prediction { values, weights, .. }: &mut Prediction) {
        let answer = CheckedRules::new(&self.0).answer_to_seen(inputs, &[]);
        weights.extend(answer.strengths);
        values.iter_mut().zip(answer.values).for_each(|(value, own)| *value = own.unwrap_or(0.0));
        normalise(weights);
    }

    fn rule_count(&self) -> usize {
        self.0.rules.len()
    }

    fn rules(&self) -> RuleBase {
        self.0.clone()
    }

    fn holds_rows(&self) -> bool {
        false
    }

    fn has_exact_rules(&self) -> bool {
        true
    }

    fn add_output(&mut self) {
        self.0.outputs.push(Variable::new(format!("y{}", self.0.outputs.len() + 1)));
    }

    fn rescale(&mut self, change: Rescaling<'_>) -> bool {
        self.0 = std::mem::take(&mut self.0).rescaled(change);
        true
    }
}

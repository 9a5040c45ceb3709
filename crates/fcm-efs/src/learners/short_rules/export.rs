//! The model as a rule base.

use super::premise::{Shape, ShortRule};
use super::{Shares, ShortRulesModel};
use crate::Online;
use crate::inference::{
    Combination, Conclusion, Condition, FuzzyRule, FuzzySet, Premise, Prototype, RuleBase, TNorm,
    Variable,
};

impl ShortRulesModel {
    pub(super) fn rule_base(&self) -> RuleBase {
        let (shares, mut base) = (self.shares(), RuleBase::numbered(self.dimensions(), Vec::new()));
        base.reasoning.combination = Combination::Sum;
        for (variable, &range) in base.inputs.iter_mut().zip(&self.ranges) {
            variable.range = Some(super::reach(range)).filter(|[low, high]| low < high);
            variable.is_clamped = variable.range.is_some();
        }
        let (mut rules, mut first) = (vec![self.linear_rule(&shares)], self.plain.size());
        for rule in &self.rules[..self.rule_count().saturating_sub(1)] {
            let conclusion = |all: &[f64]| conclusion(rule, &all[first..], shares.rules);
            let conclusions = self.joint.coefficients().map(conclusion).enumerate().collect();
            let premise = premise(rule, &mut base.inputs);
            if matches!(&premise, Premise::All(all) if all.len() > 1) {
                base.reasoning.and = TNorm::Product;
            }
            rules.push(FuzzyRule::new(premise, conclusions).supported_by(rule.support.round()));
            first += rule.size();
        }
        rules.truncate(self.rule_count());
        RuleBase { rules, ..base }
    }

    fn linear_rule(&self, shares: &Shares) -> FuzzyRule {
        let mut linear = shares.linear([&self.plain, &self.joint, &self.correction]);
        for (class, row) in linear.coefficients_mut().enumerate() {
            row[0] += self.class_weight(class).ln();
        }
        FuzzyRule::linear(Premise::ALWAYS, &linear, self.count)
    }
}

/// A prototype if all conditions are Gaussian. Otherwise each becomes a term of its input.
fn premise(rule: &ShortRule, inputs: &mut [Variable]) -> Premise {
    let mut conditions = rule.conditions.clone();
    conditions.sort_by_key(|condition| condition.input);
    if conditions.iter().all(|condition| condition.shape == Shape::Near) {
        let axes = conditions.iter().map(|own| (own.input, [own.centre, own.width]));
        return Premise::Near(Prototype { axes: axes.collect(), is_cauchy: false });
    }
    let terms = conditions.iter().map(|condition| {
        let (centre, width, terms) =
            (condition.centre, condition.width, &mut inputs[condition.input].terms);
        let set = match condition.shape {
            Shape::Near => FuzzySet::Gaussian([centre, width]),
            Shape::Above => FuzzySet::Sigmoid([centre, width.recip()]),
            Shape::Below => FuzzySet::Sigmoid([centre, -width.recip()]),
        };
        let term = terms.iter().position(|(_, known)| *known == set).unwrap_or(terms.len());
        terms.extend((term == terms.len()).then(|| (String::new(), set)));
        Condition { input: condition.input, term, is_negated: false }
    });
    let premise = Premise::All(terms.collect());
    inputs.iter_mut().for_each(Variable::name_terms_by_place);
    premise
}

fn conclusion(rule: &ShortRule, coefficients: &[f64], share: f64) -> Conclusion {
    let mut linear = vec![share * coefficients[0]];
    for ((condition, unit), coefficient) in rule.sloped().zip(&coefficients[1..]) {
        let slope = share * coefficient / unit;
        linear.resize(linear.len().max(condition.input + 2), 0.0);
        linear[condition.input + 1] += slope;
        linear[0] -= slope * condition.centre;
    }
    Conclusion::Linear(linear)
}

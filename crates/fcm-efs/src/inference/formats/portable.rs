//! Restates a rule base in what FIS and FLL share: named terms in every premise and conclusion.

use super::{RuleFormat, RuleLoss};
use crate::inference::builder::Parsed;
use crate::inference::write::{Digits, joined};
use crate::inference::{
    Aggregation, Combination, Conclusion, Condition, Defuzzifier, Fallback, FuzzySet, Premise,
    Prototype, RuleBase, TNorm, Variable,
};

/// A corner that no value reaches.
pub(super) const FAR: f64 = 1e30;

/// The error says what cannot be restated.
pub(super) fn of(original: &RuleBase) -> Parsed<RuleBase> {
    let mut base = original.clone();
    if base.target.is_some() {
        return Err("classes".into());
    }
    for input in &mut base.inputs {
        let column = input.indicator.as_ref().map_or(&input.name, |source| &source.column);
        if !input.levels.is_empty() || input.indicator.is_some() || input.date.is_some() {
            return Err(format!("categories or dates, such as {column:?}"));
        }
        input
            .terms
            .iter_mut()
            .filter(|term| term.1 == FuzzySet::Blank)
            .for_each(|term| term.1 = FuzzySet::Triangle([FAR; 3]));
    }
    for (output, variable) in base.outputs.iter_mut().enumerate() {
        let operators = original.output_operators(output);
        (variable.operators.defuzzifier, variable.operators.aggregation) =
            (Some(operators.defuzzifier), Some(operators.aggregation));
    }
    for (number, rule) in (1..).zip(&mut base.rules) {
        if let Premise::Near(prototype) = &rule.premise {
            rule.premise = as_terms(prototype, number, &mut base.inputs)?;
            rule.operators.and = Some(TNorm::Product);
        }
        for (output, conclusion) in &mut rule.conclusions {
            let (Conclusion::Linear(coefficients), output) =
                (&*conclusion, &mut base.outputs[*output])
            else {
                continue;
            };
            output.operators.aggregation = Some(Aggregation::Sum);
            output.operators.defuzzifier =
                Some(match output.operators.over(base.reasoning).combination {
                    Combination::Average => Defuzzifier::WeightedAverage,
                    Combination::Sum => Defuzzifier::WeightedSum,
                    Combination::Winner => return Err("a winning rule".into()),
                });
            // No rule names the sets of an output that has linear conclusions.
            if output.terms.first().is_some_and(|term| !term.1.is_value()) {
                output.terms.clear();
            }
            output.terms.push((format!("rule {number}"), FuzzySet::Value(coefficients.clone())));
            *conclusion = Conclusion::Term(output.terms.len() - 1);
        }
    }
    for variable in base.inputs.iter_mut().chain(&mut base.outputs) {
        variable.is_clamped &= variable.range.is_some();
        let values = variable
            .terms
            .iter()
            .filter(|term| term.1.is_value())
            .filter_map(|term| term.1.parts().1.first());
        let widen = |[low, high]: [f64; 2], &value: &f64| [low.min(value), high.max(value)];
        let [low, high] = variable.reach().unwrap_or_else(|| values.fold([0.0, 1.0], widen));
        variable.range = Some(if low < high {
            [low, high]
        } else {
            [low - 1.0 - low.abs(), high + 1.0 + high.abs()]
        });
        for (_, set) in &mut variable.terms {
            if let FuzzySet::Cauchy([centre, width]) = *set {
                *set = FuzzySet::Bell([centre, width, 1.0]);
            }
        }
    }
    Ok(base)
}

fn as_terms(prototype: &Prototype, number: usize, inputs: &mut [Variable]) -> Parsed<Premise> {
    if prototype.is_cauchy && prototype.axes.len() > 1 {
        return Err("a Cauchy prototype of several inputs".into());
    }
    let shape = if prototype.is_cauchy { FuzzySet::Cauchy } else { FuzzySet::Gaussian };
    let condition = |&(input, axis): &(usize, [f64; 2])| {
        let terms = &mut inputs[input].terms;
        terms.push((format!("rule {number}"), shape(axis)));
        Condition { input, term: terms.len() - 1, is_negated: false }
    };
    Ok(Premise::All(prototype.axes.iter().map(condition).collect()))
}

pub(super) fn losses(base: &RuleBase, format: RuleFormat) -> Vec<RuleLoss> {
    let is_fis = format == RuleFormat::Fis;
    let is_lost = |output: &Variable| match output.fallback {
        Fallback::Blank => false,
        Fallback::Interpolate => true,
        Fallback::Value(_) | Fallback::Previous(_) => is_fis,
    };
    let cases = [
        (RuleLoss::Blanks, base.inputs.iter().any(Variable::takes_unknown)),
        (
            RuleLoss::Clamps,
            is_fis && base.inputs.iter().chain(&base.outputs).any(|own| own.is_clamped),
        ),
        (RuleLoss::Fallbacks, base.outputs.iter().any(is_lost)),
    ];
    cases.into_iter().filter_map(|(loss, applies)| applies.then_some(loss)).collect()
}

/// With every digit, between spaces.
pub(super) fn numbers(numbers: &[f64]) -> String {
    joined(numbers.iter().map(|&number| Digits(None).number(number)), " ")
}

/// A slope for each of so many inputs, and then the intercept.
pub(super) fn linear(coefficients: &[f64], inputs: usize) -> String {
    let mut all = coefficients.to_vec();
    all.resize(inputs + 1, 0.0);
    all.rotate_left(1);
    numbers(&all)
}

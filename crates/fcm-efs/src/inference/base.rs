use std::mem::discriminant;

use fcm_data::argmax;
use fcm_data::pipeline::DatePart;
use serde::{Deserialize, Serialize};

use super::{
    Aggregation, Combination, Conclusion, Defuzzifier, FuzzyRule, FuzzySet, Premise, TNorm,
};
use crate::online::{check, require};
use crate::{Affine, Dimensions, Rescaling, Result};

/// The equal steps at which an output set is measured, besides its terms' corners.
const STEPS: usize = 1000;

/// Variables and rules. It is read from text by `parse`, and written by `to_string`; a precision, as in
/// `{:.4}`, sets the significant digits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleBase {
    /// The inputs.
    pub inputs: Vec<Variable>,
    /// The outputs, or the classes.
    pub outputs: Vec<Variable>,
    /// If the outputs are classes, the name of what they are classes of. The greatest score wins (Eq. 12).
    pub target: Option<String>,
    /// The operators.
    pub reasoning: Operators,
    /// The rules.
    pub rules: Vec<FuzzyRule>,
}

/// An input or output.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Its named sets.
    pub terms: Vec<(String, FuzzySet)>,
    /// Where an output is defuzzified. By default, wherever its terms reach.
    pub range: Option<[f64; 2]>,
    /// If an input is a category, its levels. Its value is then one's index. A blank's name is empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<String>,
    /// Each term's degree where an input is blank or an unknown level, which is NaN. With none, that is refused.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unknown_degrees: Vec<f64>,
    /// If an input is made from a table's dates, how.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<DateSource>,
}

/// A part of the dates in a table's column.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DateSource {
    /// The column.
    pub column: String,
    /// The part.
    pub part: DatePart,
}

/// The operators of a rule base. The defaults are Mamdani's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Operators {
    /// For AND.
    pub and: TNorm,
    /// For OR.
    pub or: Aggregation,
    /// Cuts an output's term by its rule's strength.
    pub implication: TNorm,
    /// Joins the cut terms, or the strengths for a class.
    pub aggregation: Aggregation,
    /// Makes a number of the joined terms.
    pub defuzzifier: Defuzzifier,
    /// Joins linear conclusions.
    pub combination: Combination,
}

/// A rule base that has passed its [`check`](RuleBase::check).
#[derive(Clone, Copy, Debug)]
pub struct CheckedRules<'a>(&'a RuleBase);

impl CheckedRules<'_> {
    /// As [`RuleBase::strengths`].
    ///
    /// # Errors
    /// If the inputs are not as many as its own, or one is not finite and may not be unknown.
    pub fn strengths(self, inputs: &[f64]) -> Result<Vec<f64>> {
        let may_be_unknown = |at: usize| self.0.inputs.get(at).is_some_and(Variable::takes_unknown);
        let known = inputs
            .iter()
            .enumerate()
            .map(|(at, &value)| if value.is_nan() && may_be_unknown(at) { 0.0 } else { value });
        check("inputs", self.0.inputs.len(), &known.collect::<Vec<_>>())?;
        Ok(self.0.firing(inputs).collect())
    }

    /// Each output's value from those inputs and strengths, or `None` where no rule fired.
    pub fn values(self, inputs: &[f64], strengths: &[f64]) -> Vec<Option<f64>> {
        (0..self.0.outputs.len()).map(|output| self.0.conclude(output, inputs, strengths)).collect()
    }

    /// The index of the greatest of those, unless there is none.
    pub fn winner(values: &[Option<f64>]) -> Option<usize> {
        let scores: Vec<_> =
            values.iter().map(|value| value.unwrap_or(f64::NEG_INFINITY)).collect();
        values.iter().any(Option::is_some).then(|| argmax(&scores))
    }
}

impl Variable {
    /// A variable without terms.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Whether it may be blank or unknown.
    pub fn takes_unknown(&self) -> bool {
        !self.unknown_degrees.is_empty()
    }

    pub(super) fn degree(&self, term: usize, value: f64) -> f64 {
        match (&self.terms[term].1, self.unknown_degrees.get(term)) {
            (set, Some(&degree)) if value.is_nan() && *set != FuzzySet::Blank => degree,
            (set, _) => set.membership(value),
        }
    }

    fn is_valid(&self) -> bool {
        let has_levels = |set: &FuzzySet| match set {
            FuzzySet::Among(levels) => {
                levels.iter().all(|&level| (level as usize) < self.levels.len())
            }
            _ => true,
        };
        self.terms.iter().all(|(_, set)| set.is_valid() && has_levels(set))
            && self.range.is_none_or(|[low, high]| low < high && (high - low).is_finite())
            && [0, self.terms.len()].contains(&self.unknown_degrees.len())
            && self.unknown_degrees.iter().all(|degree| (0.0..=1.0).contains(degree))
    }
}

impl RuleBase {
    /// Rules over inputs named `x1`, `x2` and so on, and outputs named `y1`, `y2`.
    pub fn numbered(Dimensions { inputs, outputs }: Dimensions, rules: Vec<FuzzyRule>) -> Self {
        let named = |letter: char, count: usize| {
            (1..=count).map(|at| Variable::new(format!("{letter}{at}"))).collect()
        };
        Self { inputs: named('x', inputs), outputs: named('y', outputs), rules, ..Self::default() }
    }

    /// With other names. Given a `target`, the outputs are its classes.
    #[must_use]
    pub fn named(mut self, inputs: &[String], outputs: &[String], target: Option<&str>) -> Self {
        let pairs = self.inputs.iter_mut().zip(inputs).chain(self.outputs.iter_mut().zip(outputs));
        pairs.for_each(|(variable, name)| variable.name.clone_from(name));
        Self { target: target.map(Into::into), ..self }
    }

    /// Refuses a rule base whose parts do not fit each other.
    ///
    /// # Errors
    /// If a set is out of order, or a rule names what is not there or mixes kinds of conclusion.
    pub fn check(&self) -> Result<()> {
        require(
            self.inputs.iter().chain(&self.outputs).all(Variable::is_valid),
            "a set or range has numbers out of order",
        )?;
        require(
            self.rules.iter().all(|rule| self.has_parts_of(rule)),
            "a rule names something that the rule base lacks",
        )?;
        let mut kinds = vec![None; self.outputs.len()];
        for (output, conclusion) in self.rules.iter().flat_map(|rule| &rule.conclusions) {
            if *kinds[*output].get_or_insert(discriminant(conclusion)) != discriminant(conclusion) {
                let name = &self.outputs[*output].name;
                return require(
                    false,
                    &format!("the rules for {name:?} mix \"is\" and \"=\"; use one of them"),
                );
            }
        }
        Ok(())
    }

    /// The value of each output, or `None` where no rule fired.
    ///
    /// # Errors
    /// As [`strengths`](Self::strengths).
    pub fn infer(&self, inputs: &[f64]) -> Result<Vec<Option<f64>>> {
        let rules = self.checked()?;
        Ok(rules.values(inputs, &rules.strengths(inputs)?))
    }

    /// The output with the greatest value, or `None` if no rule fired.
    ///
    /// # Errors
    /// As [`strengths`](Self::strengths).
    pub fn classify(&self, inputs: &[f64]) -> Result<Option<usize>> {
        Ok(CheckedRules::winner(&self.infer(inputs)?))
    }

    /// How strongly each rule fires.
    ///
    /// # Errors
    /// Those of [`check`](Self::check), or if the inputs are not as many as its own, or not finite. One that
    /// [takes that](Variable::takes_unknown) may be NaN.
    pub fn strengths(&self, inputs: &[f64]) -> Result<Vec<f64>> {
        self.checked()?.strengths(inputs)
    }

    /// Checks it once, to run it on many rows.
    ///
    /// # Errors
    /// Those of [`check`](Self::check).
    pub fn checked(&self) -> Result<CheckedRules<'_>> {
        self.check().map(|()| CheckedRules(self))
    }

    /// The same rules in other units. Under [`Combination::Sum`], the first rule must always fire.
    #[must_use]
    pub(crate) fn rescaled(mut self, change: Rescaling<'_>) -> Self {
        let inputs = self.inputs.iter_mut().zip(change.inputs);
        for (variable, change) in inputs.chain(self.outputs.iter_mut().zip(change.outputs)) {
            variable.terms.iter_mut().for_each(|term| term.1.rescale(change));
            variable.range = variable.range.map(|ends| ends.map(|end| change.apply(end)));
        }
        for (index, rule) in self.rules.iter_mut().enumerate() {
            if let Premise::Near(prototype) = &mut rule.premise {
                for (input, [centre, width]) in &mut prototype.axes {
                    (*centre, *width) =
                        (change.inputs[*input].apply(*centre), change.inputs[*input].gain * *width);
                }
            }
            for (output, conclusion) in &mut rule.conclusions {
                let Conclusion::Linear(coefficients) = conclusion else { continue };
                let units = change.outputs[*output];
                Affine::substitute(change.inputs, coefficients);
                match index > 0 && self.reasoning.combination == Combination::Sum {
                    true => units.of_differences().convert(coefficients),
                    false => units.convert(coefficients),
                }
            }
        }
        self
    }

    pub(crate) fn firing(&self, inputs: &[f64]) -> impl Iterator<Item = f64> {
        self.rules.iter().map(move |rule| {
            rule.weight * rule.premise.strength(inputs, &self.inputs, &self.reasoning)
        })
    }

    pub(crate) fn conclude(&self, output: usize, inputs: &[f64], strengths: &[f64]) -> Option<f64> {
        let fired = self
            .rules
            .iter()
            .zip(strengths)
            .filter(|&(_, strength)| *strength >= f64::MIN_POSITIVE)
            .flat_map(|(rule, &strength)| {
                rule.conclusions
                    .iter()
                    .filter(|&&(index, _)| index == output)
                    .map(move |(_, conclusion)| (conclusion, strength))
            });
        let values = fired
            .clone()
            .filter_map(|(conclusion, strength)| Some((conclusion.value(inputs)?, strength)));
        let sum = || values.clone().map(|(value, strength)| value * strength).sum::<f64>();
        match (fired.clone().next()?.0, self.reasoning.combination) {
            (Conclusion::Term(_), _) => self.defuzzify(&self.outputs[output], fired),
            (Conclusion::Class, _) => fired
                .map(|(_, strength)| strength)
                .reduce(|a, b| self.reasoning.aggregation.apply(a, b)),
            (_, Combination::Average) => {
                Some(sum() / fired.map(|(_, strength)| strength).sum::<f64>())
            }
            (_, Combination::Sum) => Some(sum()),
            (_, Combination::Winner) => values
                .reduce(|best, next| if next.1 > best.1 { next } else { best })
                .map(|(value, _)| value),
        }
        .filter(|value| value.is_finite())
    }

    fn defuzzify<'a>(
        &self,
        output: &Variable,
        fired: impl Iterator<Item = (&'a Conclusion, f64)>,
    ) -> Option<f64> {
        let Operators { implication, aggregation, defuzzifier, .. } = self.reasoning;
        let term = |(conclusion, strength): (&Conclusion, f64)| match conclusion {
            Conclusion::Term(term) => Some((&output.terms[*term].1, strength)),
            _ => None,
        };
        let cuts: Vec<_> = fired.filter_map(term).collect();
        let mut values: Vec<_> = output.terms.iter().flat_map(|(_, set)| set.corners()).collect();
        let reach = values
            .iter()
            .fold([f64::MAX, f64::MIN], |[low, high], &corner| [low.min(corner), high.max(corner)]);
        let [low, high] = output.range.unwrap_or(reach);
        // A point just beside each corner keeps an upright side upright.
        values = values
            .iter()
            .flat_map(|corner| [corner.next_down(), *corner, corner.next_up()])
            .collect();
        values.extend((0..=STEPS).map(|step| low + (high - low) * step as f64 / STEPS as f64));
        values.retain(|value| (low..=high).contains(value));
        values.sort_unstable_by(f64::total_cmp);
        let degree = |value: f64| {
            let each = cuts
                .iter()
                .map(|(set, strength)| implication.apply(*strength, set.membership(value)));
            each.fold(0.0, |a, b| aggregation.apply(a, b))
        };
        defuzzifier
            .apply(&values.into_iter().map(|value| [value, degree(value)]).collect::<Vec<_>>())
    }

    fn has_parts_of(&self, rule: &FuzzyRule) -> bool {
        let has_term = |all: &[Variable], at: usize, term: usize| {
            all.get(at).is_some_and(|variable| term < variable.terms.len())
        };
        let has_premise = match &rule.premise {
            Premise::All(all) | Premise::Any(all) => {
                all.iter().all(|condition| has_term(&self.inputs, condition.input, condition.term))
            }
            Premise::Near(prototype) => prototype.axes.iter().all(|&(input, axis)| {
                input < self.inputs.len() && FuzzySet::Gaussian(axis).is_valid()
            }),
        };
        let has_conclusion = |(output, conclusion): &(usize, Conclusion)| match conclusion {
            _ if *output >= self.outputs.len() => false,
            Conclusion::Term(term) => has_term(&self.outputs, *output, *term),
            Conclusion::Linear(coefficients) => {
                (1..=self.inputs.len() + 1).contains(&coefficients.len())
            }
            Conclusion::Class => true,
        };
        has_premise
            && (0.0..=1.0).contains(&rule.weight)
            && rule.conclusions.iter().all(has_conclusion)
    }
}

//! Runs a rule base on one row.

use std::collections::BTreeMap;

use fcm_data::argmax;

use super::outline::Outline;
use super::{
    Aggregation, Combination, Conclusion, Defuzzifier, Fallback, FuzzyRule, FuzzySet, Hedge,
    Operators, RuleBase, Side, Statement, interpolation,
};
use crate::Result;
use crate::online::check;

/// A rule base that has passed its [`check`](RuleBase::check), with what it can prepare for many rows.
#[derive(Debug)]
pub struct CheckedRules<'a> {
    pub(super) base: &'a RuleBase,
    /// For each output, the index of each rule that concludes on it, with that conclusion.
    pub(super) conclusions: Vec<Vec<(usize, &'a Conclusion)>>,
    operators: Vec<Operators>,
    outlines: Vec<Outline<'a>>,
    is_chained: bool,
}

/// What a rule base makes of one row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    /// How strongly each rule fires.
    pub strengths: Vec<f64>,
    /// For each output. `None` where no rule fired, and it has no [`Fallback`].
    pub values: Vec<Option<f64>>,
    /// Whether any value is a fallback's.
    pub has_fallback: bool,
}

/// A conclusion that has fired, and how strongly.
#[derive(Clone, Copy)]
pub(super) struct Fired<'a> {
    pub(super) rule: &'a FuzzyRule,
    pub(super) conclusion: &'a Conclusion,
    pub(super) degree: f64,
}

impl<'a> CheckedRules<'a> {
    /// The base must pass its check.
    pub(crate) fn new(base: &'a RuleBase) -> Self {
        let mut conclusions = vec![Vec::new(); base.outputs.len()];
        for (index, rule) in base.rules.iter().enumerate() {
            rule.conclusions
                .iter()
                .for_each(|(output, own)| conclusions[*output].push((index, own)));
        }
        Self {
            base,
            conclusions,
            operators: (0..base.outputs.len())
                .map(|output| base.output_operators(output))
                .collect(),
            outlines: base
                .outputs
                .iter()
                .map(|output| Outline::new(output, base.outputs.len()))
                .collect(),
            is_chained: base.rules.iter().any(|rule| rule.premise.reads_outputs()),
        }
    }

    /// `previous` has the values for the row before, or is empty.
    ///
    /// # Errors
    /// If the inputs are not as many as its own, or one is not finite and may not be unknown.
    pub fn answer(&self, inputs: &[f64], previous: &[Option<f64>]) -> Result<Answer> {
        let variables = &self.base.inputs;
        let is_unknown = |at: usize| {
            inputs[at].is_nan() && variables.get(at).is_some_and(|own| own.takes_unknown())
        };
        let mut seen: Vec<_> =
            (0..inputs.len()).map(|at| if is_unknown(at) { 0.0 } else { inputs[at] }).collect();
        check("inputs", variables.len(), &seen)?;
        seen.iter_mut()
            .zip(inputs)
            .zip(variables)
            .for_each(|((seen, &value), own)| *seen = own.admit(value));
        Ok(self.answer_to_seen(&seen, previous))
    }

    /// The index of the greatest value, unless there is none.
    pub fn winner(values: &[Option<f64>]) -> Option<usize> {
        let scores: Vec<_> =
            values.iter().map(|value| value.unwrap_or(f64::NEG_INFINITY)).collect();
        values.iter().any(Option::is_some).then(|| argmax(&scores))
    }

    /// For inputs that are as many as its own, and are taken as they are.
    pub(crate) fn answer_to_seen(&self, inputs: &[f64], previous: &[Option<f64>]) -> Answer {
        let mut answer = Answer { strengths: self.strengths(inputs), ..Answer::default() };
        for (output, variable) in self.base.outputs.iter().enumerate() {
            let fired = |&(rule, conclusion): &(usize, &'a Conclusion)| {
                let degree = degree(conclusion, answer.strengths[rule])?;
                Some(Fired { rule: &self.base.rules[rule], conclusion, degree })
            };
            let fired: Vec<_> = self.conclusions[output].iter().filter_map(fired).collect();
            let value = self.conclude(output, &fired, inputs, &answer.values).or_else(|| {
                let fallback = match variable.fallback {
                    Fallback::Blank => None,
                    Fallback::Value(value) => Some(value),
                    Fallback::Previous(first) => previous.get(output).copied().flatten().or(first),
                    Fallback::Interpolate => {
                        interpolation::value(self, output, inputs, &answer.values)
                    }
                };
                answer.has_fallback |= fallback.is_some();
                fallback
            });
            answer.values.push(value.map(|value| variable.admit(value)));
        }
        answer
    }

    fn strengths(&self, inputs: &[f64]) -> Vec<f64> {
        let (base, mut concluded) = (self.base, BTreeMap::new());
        let strength = |rule: &FuzzyRule| {
            let degree_of = |own: &Statement| match own.side {
                Side::Input => base.inputs[own.variable].degree(own.term, inputs[own.variable]),
                Side::Output => {
                    concluded.get(&(own.variable, own.term)).map_or(0.0, |sum: &f64| sum.min(1.0))
                }
            };
            let operators = rule.operators.over(base.reasoning);
            let strength =
                rule.weight * rule.premise.strength(inputs, &base.inputs, &degree_of, &operators);
            for (output, conclusion) in rule.conclusions.iter().filter(|_| self.is_chained) {
                if let Some((term, degree)) = conclusion.term().zip(degree(conclusion, strength)) {
                    let sum = concluded.entry((*output, term)).or_insert(0.0);
                    *sum = self.operators[*output].aggregation.apply(*sum, degree);
                }
            }
            strength
        };
        base.rules.iter().map(strength).collect()
    }

    /// `earlier` has the values of the outputs before this one.
    pub(super) fn conclude(
        &self,
        output: usize,
        fired: &[Fired<'_>],
        inputs: &[f64],
        earlier: &[Option<f64>],
    ) -> Option<f64> {
        let Operators { aggregation, defuzzifier, combination, .. } = self.operators[output];
        let values =
            fired.iter().filter_map(|own| Some([own.conclusion.value(inputs)?, own.degree]));
        match (fired.first()?.conclusion, combination) {
            (Conclusion::Class, _) => {
                fired.iter().map(|own| own.degree).reduce(|a, b| aggregation.apply(a, b))
            }
            (Conclusion::Linear(_), Combination::Average) => {
                Defuzzifier::WeightedAverage.apply(&values.collect::<Vec<_>>())
            }
            (Conclusion::Linear(_), Combination::Sum) => {
                Defuzzifier::WeightedSum.apply(&values.collect::<Vec<_>>())
            }
            (Conclusion::Linear(_), Combination::Winner) => values
                .reduce(|best, next| if next[1] > best[1] { next } else { best })
                .map(|[value, _]| value),
            _ if defuzzifier.is_weighted() => {
                defuzzifier.apply(&self.singletons(output, fired, inputs, earlier))
            }
            _ => {
                let cut = |own: &Fired<'_>| {
                    let implication = own.rule.operators.over(self.base.reasoning).implication;
                    Some((own.conclusion.term()?, own.degree, implication))
                };
                defuzzifier
                    .apply(&self.outlines[output].joined(fired.iter().filter_map(cut), aggregation))
            }
        }
        .filter(|value| value.is_finite())
    }

    /// Each fired term's value, with its degree. Under a sum each rule counts apart.
    fn singletons(
        &self,
        output: usize,
        fired: &[Fired<'_>],
        inputs: &[f64],
        earlier: &[Option<f64>],
    ) -> Vec<[f64; 2]> {
        let (variable, aggregation) =
            (&self.base.outputs[output], self.operators[output].aggregation);
        let mut degrees: Vec<_> =
            fired.iter().filter_map(|own| Some((own.conclusion.term()?, own.degree))).collect();
        if aggregation != Aggregation::Sum {
            degrees.sort_by_key(|&(term, _)| term);
            degrees.dedup_by(|next, kept| {
                (next.0 == kept.0).then(|| kept.1 = aggregation.apply(kept.1, next.1)).is_some()
            });
        }
        let value = |term: usize, degree: f64| match &variable.terms[term].1 {
            FuzzySet::Value(coefficients) => super::rule::linear_value(coefficients, inputs),
            FuzzySet::Formula(formula) => formula.value(inputs, earlier),
            set => match set.place_of(degree) {
                // A sigmoid reaches 1 only at infinity.
                Some(place) if place.is_infinite() => {
                    variable.reach().map_or(place, |[low, high]| place.clamp(low, high))
                }
                place => place.unwrap_or(f64::NAN),
            },
        };
        degrees.into_iter().map(|(term, degree)| [value(term, degree), degree]).collect()
    }
}

/// How strongly a conclusion holds, if its rule fires.
fn degree(conclusion: &Conclusion, strength: f64) -> Option<f64> {
    let fires = |degree: &f64| *degree >= f64::MIN_POSITIVE;
    let strength = Some(strength).filter(fires)?;
    match conclusion {
        Conclusion::Hedged(hedges, _) => Some(Hedge::apply(hedges, strength)).filter(fires),
        _ => Some(strength),
    }
}

use serde::{Deserialize, Serialize};

use super::{
    CheckedRules, Clause, Combination, Conclusion, Defuzzifier, FuzzyRule, FuzzySet, Operators,
    Premise, Side, Variable,
};
use crate::online::require;
use crate::{Affine, Dimensions, Rescaling, Result};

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
        (0..self.outputs.len()).try_for_each(|output| self.check_terms(output))?;
        let mut kinds = vec![None; self.outputs.len()];
        for (output, conclusion) in self.rules.iter().flat_map(|rule| &rule.conclusions) {
            let kind = [conclusion.term().is_some(), *conclusion == Conclusion::Class];
            if *kinds[*output].get_or_insert(kind) != kind {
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
        Ok(self.checked()?.answer(inputs, &[])?.values)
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
        Ok(self.checked()?.answer(inputs, &[])?.strengths)
    }

    /// Checks it once, to run it on many rows.
    ///
    /// # Errors
    /// Those of [`check`](Self::check).
    pub fn checked(&self) -> Result<CheckedRules<'_>> {
        self.check().map(|()| CheckedRules::new(self))
    }

    /// The same rules in other units. Under [`Combination::Sum`], the first rule must always fire.
    #[must_use]
    pub(crate) fn rescaled(mut self, change: Rescaling<'_>) -> Self {
        let inputs = self.inputs.iter_mut().zip(change.inputs);
        for (variable, change) in inputs.chain(self.outputs.iter_mut().zip(change.outputs)) {
            variable.rescale(change);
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

    /// Its inputs or its outputs.
    pub fn variables(&self, side: Side) -> &[Variable] {
        if side == Side::Input { &self.inputs } else { &self.outputs }
    }

    /// The operators that hold for one output. Terms that are single values have no area, so they are averaged.
    pub(super) fn output_operators(&self, output: usize) -> Operators {
        let output = &self.outputs[output];
        let mut operators = output.operators.over(self.reasoning);
        if !operators.defuzzifier.is_weighted()
            && output.terms.iter().any(|(_, set)| set.is_value())
        {
            operators.defuzzifier = Defuzzifier::WeightedAverage;
        }
        operators
    }

    pub(super) fn check_terms(&self, output: usize) -> Result<()> {
        let (Variable { name, terms, .. }, operators) =
            (&self.outputs[output], self.output_operators(output));
        let stated = self.outputs[output].operators.over(self.reasoning).defuzzifier;
        if stated != operators.defuzzifier && stated != Defuzzifier::Centroid {
            return require(
                false,
                &format!(
                    "{name:?} has single values, for which only a centroid, a weighted mean or a weighted sum is supported"
                ),
            );
        }
        let has_no_value = |set: &FuzzySet| !set.is_value() && set.place_of(0.5).is_none();
        match terms.iter().find(|(_, set)| operators.defuzzifier.is_weighted() && has_no_value(set))
        {
            Some((term, _)) => require(
                false,
                &format!(
                    "{name:?} is a weighted mean or sum, so its term {term:?} must be a value, or only rise or fall"
                ),
            ),
            None => Ok(()),
        }
    }

    fn has_parts_of(&self, rule: &FuzzyRule) -> bool {
        let has_term = |all: &[Variable], at: usize, term: usize| {
            all.get(at).is_some_and(|variable| term < variable.terms.len())
        };
        let has_premise = match &rule.premise {
            Premise::All(all) | Premise::Any(all) => {
                all.iter().all(|condition| has_term(&self.inputs, condition.input, condition.term))
            }
            Premise::Clause(clause) => !clause.has(&|clause| {
                matches!(clause, Clause::Is(own) if !has_term(self.variables(own.side), own.variable, own.term))
            }),
            Premise::Near(prototype) => prototype.axes.iter().all(|&(input, axis)| {
                input < self.inputs.len() && FuzzySet::Gaussian(axis).is_valid()
            }),
        };
        let has_conclusion = |(output, conclusion): &(usize, Conclusion)| match conclusion {
            _ if *output >= self.outputs.len() => false,
            Conclusion::Term(term) | Conclusion::Hedged(_, term) => {
                has_term(&self.outputs, *output, *term)
            }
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

//! The rule base of fixed structure that ARIC and GARIC tune.

use super::policy::{even_levels, grid_premise};
use super::task::UnitTask;
use crate::inference::{
    Aggregation, Conclusion, Defuzzifier, FuzzyRule, FuzzySet, Operators, Premise, RuleBase,
    Variable, partition,
};
use crate::online::require;
use crate::{Dimensions, Error, Result};

/// One rule's conclusion on one control. Terms are counted through all inputs, and through all outputs.
#[derive(Clone)]
pub(super) struct Link {
    pub(super) conditions: Vec<usize>,
    pub(super) control: usize,
    pub(super) term: usize,
    pub(super) weight: f64,
}

/// A rule base, with its terms as sets that can be tuned, each beside its variable's index.
#[derive(Clone)]
pub(super) struct GivenRules<Input, Output> {
    base: RuleBase,
    pub(super) inputs: Vec<(usize, Input)>,
    pub(super) outputs: Vec<(usize, Output)>,
    pub(super) links: Vec<Link>,
}

/// A shape of set that a learner can tune.
pub(super) trait Shape: Sized {
    /// For the refusal of others.
    const KINDS: &str;

    fn of(set: &FuzzySet) -> Option<Self>;

    fn set(&self) -> FuzzySet;
}

impl<Input: Shape, Output: Shape> GivenRules<Input, Output> {
    pub(super) fn new(base: RuleBase, max_rules: usize) -> Result<Self> {
        require(!base.rules.is_empty(), "there are no rules to tune")?;
        check_count(base.rules.len(), max_rules)?;
        let (inputs, outputs) = (shapes(&base.inputs)?, shapes(&base.outputs)?);
        let mut links = Vec::new();
        for (number, rule) in (1..).zip(&base.rules) {
            let refusal = || {
                Error::Unsupported(format!(
                    "rule {number} cannot be tuned; write it as IF x is a AND y is b THEN z is c"
                ))
            };
            let conditions: Vec<_> = match &rule.premise {
                Premise::All(all) if !all.is_empty() && !all.iter().any(|is| is.is_negated) => {
                    all.iter().map(|is| first_term(&inputs, is.input) + is.term).collect()
                }
                _ => return Err(refusal()),
            };
            for (control, conclusion) in &rule.conclusions {
                let Conclusion::Term(term) = conclusion else { return Err(refusal()) };
                links.push(Link {
                    conditions: conditions.clone(),
                    control: *control,
                    term: first_term(&outputs, *control) + term,
                    weight: rule.weight,
                });
            }
        }
        check_count(links.len(), max_rules)?;
        Ok(Self { base, inputs, outputs, links })
    }

    pub(super) fn controls(&self) -> usize {
        self.base.outputs.len()
    }

    /// With a rule for each link, the minimum for AND, and Tsukamoto's weighted mean.
    pub(super) fn rules(&self) -> RuleBase {
        let mut base = self.base.clone();
        let sets = (self.inputs.iter().map(|(_, shape)| shape.set()))
            .chain(self.outputs.iter().map(|(_, shape)| shape.set()));
        let terms = base.inputs.iter_mut().chain(&mut base.outputs).flat_map(|all| &mut all.terms);
        terms.zip(sets).for_each(|(term, set)| term.1 = set);
        let each = self.base.rules.iter().flat_map(|rule| {
            rule.conclusions
                .iter()
                .map(|only| FuzzyRule::new(rule.premise.clone(), vec![only.clone()]))
        });
        base.rules = each
            .zip(&self.links)
            .map(|(rule, link)| FuzzyRule { weight: link.weight, ..rule })
            .collect();
        base.reasoning = Operators {
            aggregation: Aggregation::Sum,
            defuzzifier: Defuzzifier::WeightedAverage,
            ..Operators::default()
        };
        base
    }
}

/// A start that knows nothing: the senses' terms in every combination, and so many rules for each of those and each
/// control. `term_of` gives the output term of a combination's rule with some index.
pub(super) fn grid(
    task: &UnitTask<'_>,
    terms: usize,
    rules_each: usize,
    max_rules: usize,
    term_of: impl Fn(usize, usize) -> usize,
) -> Result<RuleBase> {
    let (senses, controls) = (task.senses(), task.controls.len());
    let cells = terms.saturating_pow(senses as u32);
    check_count(cells.saturating_mul(rules_each * controls), max_rules)?;
    let mut base = RuleBase::numbered(Dimensions::new(senses, controls), Vec::new());
    // Peaks at the ends of the range would make the terms too flat to steer firmly in its middle.
    let sets = partition(&even_levels([-1.0, 1.0], terms + 2)[1..=terms]);
    base.inputs.iter_mut().for_each(|input| input.terms.clone_from(&sets));
    for (control, cell) in (0..controls).flat_map(|at| (0..cells).map(move |cell| (at, cell))) {
        base.rules.extend((0..rules_each).map(|index| {
            let conclusion = (control, Conclusion::Term(term_of(cell, index)));
            FuzzyRule::new(grid_premise(cell, terms, senses), vec![conclusion])
        }));
    }
    Ok(base)
}

/// The mean of each control's values by their strengths, and the sum of those strengths.
#[derive(Clone, Copy, Default)]
pub(super) struct WeightedMean {
    sum: f64,
    pub(super) strength: f64,
}

impl WeightedMean {
    pub(super) fn add(&mut self, strength: f64, value: f64) {
        (self.sum, self.strength) = (self.sum + strength * value, self.strength + strength);
    }

    /// 0 if nothing has fired.
    pub(super) fn mean(&self) -> f64 {
        if self.strength > 0.0 { self.sum / self.strength } else { 0.0 }
    }
}

fn check_count(rules: usize, max_rules: usize) -> Result<()> {
    require(
        rules <= max_rules,
        &format!(
            "there would be {rules} rules, and max_rules is {max_rules}; use fewer senses or terms, or raise it"
        ),
    )
}

fn first_term<S>(shapes: &[(usize, S)], variable: usize) -> usize {
    shapes.partition_point(|&(owner, _)| owner < variable)
}

fn shapes<S: Shape>(variables: &[Variable]) -> Result<Vec<(usize, S)>> {
    let mut shapes = Vec::new();
    for (index, Variable { name, terms, .. }) in variables.iter().enumerate() {
        for (term, set) in terms {
            let refusal = || format!("the term {term:?} of {name:?} must be {}", S::KINDS);
            shapes.push((index, S::of(set).ok_or_else(|| Error::Unsupported(refusal()))?));
        }
    }
    Ok(shapes)
}

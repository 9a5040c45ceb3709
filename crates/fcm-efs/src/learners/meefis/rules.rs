//! Lists the rules of members that each see some of the inputs as one rule base.

use crate::Dimensions;
use crate::inference::{Clause, Combination, Conclusion, Premise, RuleBase, Side, Variable};

/// Where a member's variable stands in the whole, and how many terms that had before the member's.
#[derive(Clone, Copy)]
struct Place {
    variable: usize,
    earlier_terms: usize,
}

/// Each part comes with the indices of its inputs.
pub(super) fn side_by_side(dimensions: Dimensions, parts: Vec<(RuleBase, Vec<usize>)>) -> RuleBase {
    let (mut whole, count) = (RuleBase::numbered(dimensions, Vec::new()), parts.len() as f64);
    for (member, (part, seen)) in (1..).zip(parts) {
        let inputs = add_terms(&mut whole.inputs, part.inputs, seen, member);
        let outputs = add_terms(&mut whole.outputs, part.outputs, 0..dimensions.outputs, member);
        // Rules that add up would otherwise give the members' sum, where the others give their mean.
        let share = if part.reasoning.combination == Combination::Sum { 1.0 / count } else { 1.0 };
        whole.reasoning = part.reasoning;
        for mut rule in part.rules {
            move_premise(&mut rule.premise, &inputs, &outputs);
            for (output, conclusion) in &mut rule.conclusions {
                match conclusion {
                    Conclusion::Linear(coefficients) => {
                        let mut all = vec![0.0; 1 + dimensions.inputs];
                        let terms = inputs.iter().map(|place| 1 + place.variable);
                        for (term, coefficient) in [0].into_iter().chain(terms).zip(&*coefficients)
                        {
                            all[term] = share * coefficient;
                        }
                        *coefficients = all;
                    }
                    Conclusion::Term(term) | Conclusion::Hedged(_, term) => {
                        *term += outputs[*output].earlier_terms;
                    }
                    Conclusion::Class => {}
                }
            }
            whole.rules.push(rule);
        }
    }
    whole
}

fn add_terms(
    whole: &mut [Variable],
    part: Vec<Variable>,
    indices: impl IntoIterator<Item = usize>,
    member: usize,
) -> Vec<Place> {
    let place = |(from, variable): (Variable, usize)| {
        let terms = &mut whole[variable].terms;
        let earlier_terms = terms.len();
        terms.extend(from.terms.into_iter().map(|(name, set)| (format!("{name}_{member}"), set)));
        Place { variable, earlier_terms }
    };
    part.into_iter().zip(indices).map(place).collect()
}

fn move_premise(premise: &mut Premise, inputs: &[Place], outputs: &[Place]) {
    match premise {
        Premise::All(conditions) | Premise::Any(conditions) => {
            for condition in conditions {
                inputs[condition.input].take(&mut condition.input, &mut condition.term);
            }
        }
        Premise::Near(prototype) => {
            prototype.axes.iter_mut().for_each(|(input, _)| *input = inputs[*input].variable);
            prototype.axes.sort_by_key(|&(input, _)| input);
        }
        Premise::Clause(clause) => move_clause(clause, inputs, outputs),
    }
}

fn move_clause(clause: &mut Clause, inputs: &[Place], outputs: &[Place]) {
    match clause {
        Clause::Is(statement) => {
            let places = if statement.side == Side::Input { inputs } else { outputs };
            places[statement.variable].take(&mut statement.variable, &mut statement.term);
        }
        Clause::Not(inner) => move_clause(inner, inputs, outputs),
        Clause::All(parts) | Clause::Any(parts) => {
            parts.iter_mut().for_each(|part| move_clause(part, inputs, outputs));
        }
    }
}

impl Place {
    fn take(self, variable: &mut usize, term: &mut usize) {
        (*variable, *term) = (self.variable, self.earlier_terms + *term);
    }
}

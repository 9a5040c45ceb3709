//! An answer between the rules, where none of them fires.

use super::evaluation::Fired;
use super::{CheckedRules, Clause, Hedge, Premise, Side, Statement, Variable};

/// Shepard's mean of what each rule alone concludes. Each input counts in units of its range.
pub(super) fn value(
    rules: &CheckedRules<'_>,
    output: usize,
    inputs: &[f64],
    earlier: &[Option<f64>],
) -> Option<f64> {
    let reaches: Vec<_> = rules.base.inputs.iter().map(Variable::reach).collect();
    let point = Point { inputs, variables: &rules.base.inputs, reaches: &reaches };
    let weighted = |&(rule, conclusion): &(usize, _)| {
        let rule = &rules.base.rules[rule];
        let distance = match &rule.premise {
            Premise::Near(prototype) => prototype.distance(inputs),
            premise => point.distance(&premise.clause()?, false),
        };
        let value =
            rules.conclude(output, &[Fired { rule, conclusion, degree: 1.0 }], inputs, earlier)?;
        Some([value, rule.weight / distance.max(1e-100)])
    };
    let [sum, weights] = (rules.conclusions[output].iter().filter_map(weighted))
        .fold([0.0; 2], |[sum, weights], [value, weight]| [sum + weight * value, weights + weight]);
    Some(sum / weights).filter(|value| value.is_finite())
}

struct Point<'a> {
    inputs: &'a [f64],
    variables: &'a [Variable],
    reaches: &'a [Option<[f64; 2]>],
}

impl Point<'_> {
    /// The squared distance to where a clause, or its negation, holds most.
    fn distance(&self, clause: &Clause, is_negated: bool) -> f64 {
        match clause {
            Clause::Is(statement) => self.distance_to_peak(statement, is_negated),
            Clause::Not(inner) => self.distance(inner, !is_negated),
            Clause::All(parts) | Clause::Any(parts) => {
                let each = parts.iter().map(|part| self.distance(part, is_negated));
                match matches!(clause, Clause::All(_)) != is_negated {
                    true => each.sum(),
                    false => each.fold(f64::INFINITY, f64::min),
                }
            }
        }
    }

    fn distance_to_peak(&self, statement: &Statement, is_negated: bool) -> f64 {
        let &Statement { side: Side::Input, variable, term, ref hedges } = statement else {
            return f64::INFINITY;
        };
        let (value, input) = (self.inputs[variable], &self.variables[variable]);
        let degree =
            |at: f64| (f64::from(is_negated) - Hedge::apply(hedges, input.degree(term, at))).abs();
        let Some([low, high]) =
            self.reaches[variable].filter(|[low, high]| low < high && !value.is_nan())
        else {
            return 1.0 - degree(value);
        };
        let mut places = input.terms[term].1.corners();
        places.push(value);
        let height = places.iter().map(|&at| degree(at)).fold(0.0, f64::max);
        let peaks = places.into_iter().filter(|&at| degree(at) >= 0.999 * height);
        peaks.map(|peak| ((peak - value) / (high - low)).powi(2)).fold(f64::INFINITY, f64::min)
    }
}

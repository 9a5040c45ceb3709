//! A sum of rules in words, and as a rule base.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use fcm_data::pipeline::{DatePart, Feature};

use super::model::{Link, ProductRule, RuleSum, Term, TermSet};
use crate::inference::{
    Combination, Conclusion, Condition, DateSource, FuzzyRule, FuzzySet, Operators, Premise,
    RuleBase, TNorm, Variable,
};

/// A term's name lists at most so many levels.
const LEVELS_NAMED: usize = 5;

/// One rule, for people.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct StrongRule {
    /// Each such as `Wind is above (3 to 6)`.
    pub conditions: Vec<String>,
    /// What it adds where they all hold fully.
    pub value: f64,
    /// The share of the training rows on which it fires, counted by degree.
    pub support: f64,
}

impl RuleSum {
    /// The `count` rules of a [sum](Self::summed_outputs) that covary most with it, among those with so many
    /// `conditions`. A rule that only varies a stronger one's ramps is passed over. It panics as
    /// [`curves`](Self::curves) does, or if the features are not the model's.
    pub fn strongest_rules(
        &self,
        sum: usize,
        features: &[Feature],
        conditions: RangeInclusive<usize>,
        count: usize,
    ) -> Vec<StrongRule> {
        let output = &self.outputs[sum];
        let rules = output
            .shares
            .rules
            .iter()
            .map(|&at| &output.rules[at])
            .filter(|rule| conditions.contains(&rule.terms.len()));
        let terms = |rule: &ProductRule| {
            rule.terms.iter().map(|&term| &self.terms[term as usize]).collect::<Vec<_>>()
        };
        let mut seen = HashSet::new();
        let is_new = |rule: &&ProductRule| {
            let levels = |term: &Term| {
                if let TermSet::Among(levels) = &term.set { levels.first().copied() } else { None }
            };
            let mut sorts: Vec<_> = terms(rule)
                .into_iter()
                .map(|term| (term.feature, std::mem::discriminant(&term.set), levels(term)))
                .collect();
            sorts.sort_by_key(|sort| sort.0);
            seen.insert((sorts, rule.value > 0.0))
        };
        let in_words = |rule: &ProductRule| {
            let condition = |term: &Term| {
                let feature = &features[term.feature];
                let name = if feature.date_part == Some(DatePart::Trend) {
                    &feature.column
                } else {
                    &feature.name
                };
                format!(
                    "{name} is {}{}",
                    if term.is_negated() { "not " } else { "" },
                    term.name(feature)
                )
            };
            StrongRule {
                conditions: terms(rule).into_iter().map(condition).collect(),
                value: rule.value,
                support: rule.support,
            }
        };
        rules.filter(is_new).take(count).map(in_words).collect()
    }

    /// A rule base that gives the same sums, and so the same classes. Its outputs are still to be
    /// [named](RuleBase::named). It panics as [`strongest_rules`](Self::strongest_rules) does.
    pub fn rule_base(&self, features: &[Feature]) -> RuleBase {
        let mut inputs: Vec<_> = features.iter().map(input).collect();
        let columns: HashSet<_> = features.iter().map(|feature| &feature.column).collect();
        for input in inputs.iter_mut().filter(|input| input.date.is_some()) {
            while columns.contains(&input.name) {
                input.name += " of the date";
            }
        }
        let (mut names, mut conditions) = (HashSet::new(), Vec::new());
        for term in &self.terms {
            let (input, name) = (&mut inputs[term.feature], term.name(&features[term.feature]));
            let mut spellings = (1..).map(|copy| {
                if copy == 1 {
                    name.clone()
                } else {
                    format!("{name}, set {}", input.terms.len() + copy)
                }
            });
            let name = spellings
                .find(|name| names.insert((term.feature, name.to_lowercase())))
                .unwrap_or_default();
            conditions.push(Condition {
                input: term.feature,
                term: input.terms.len(),
                is_negated: term.is_negated(),
            });
            input.terms.push((name, term.fuzzy_set()));
            input.unknown_degrees.push(if term.is_negated() { 1.0 - term.mean } else { term.mean });
        }
        let constant = |output: usize, value: f64| vec![(output, Conclusion::Linear(vec![value]))];
        let mut rules = Vec::from_iter(
            (self.link == Link::LogOdds).then(|| FuzzyRule::new(Premise::ALWAYS, constant(0, 0.0))),
        );
        for (index, output) in self.summed_outputs().zip(&self.outputs) {
            rules.push(FuzzyRule::new(Premise::ALWAYS, constant(index, output.intercept)));
            rules.extend(output.rules.iter().map(|rule| {
                let premise = Premise::All(
                    rule.terms.iter().map(|&term| conditions[term as usize]).collect(),
                );
                FuzzyRule::new(premise, constant(index, rule.value))
            }));
        }
        // An input without terms would refuse blanks.
        for input in inputs.iter_mut().filter(|input| input.terms.is_empty()) {
            (input.terms, input.unknown_degrees) =
                (vec![("blank".into(), FuzzySet::Blank)], vec![1.0]);
        }
        RuleBase {
            inputs,
            outputs: (1..=self.summed_outputs().end)
                .map(|at| Variable::new(format!("y{at}")))
                .collect(),
            target: None,
            reasoning: Operators {
                and: TNorm::Product,
                combination: Combination::Sum,
                ..Operators::default()
            },
            rules,
        }
    }
}

fn input(feature: &Feature) -> Variable {
    Variable {
        levels: feature.levels.clone().unwrap_or_default(),
        date: feature.date_part.map(|part| DateSource { column: feature.column.clone(), part }),
        ..Variable::new(&feature.name)
    }
}

impl Term {
    fn is_negated(&self) -> bool {
        matches!(self.set, TermSet::Known | TermSet::Except(_))
    }

    /// Without its negation.
    fn fuzzy_set(&self) -> FuzzySet {
        match self.set.clone() {
            TermSet::Above(ramp) => FuzzySet::Rising(ramp),
            TermSet::Below(ramp) => FuzzySet::Falling(ramp),
            TermSet::Between(corners) => FuzzySet::Trapezoid(corners),
            TermSet::Blank | TermSet::Known => FuzzySet::Blank,
            TermSet::Among(levels) | TermSet::Except(levels) => FuzzySet::Among(levels),
        }
    }

    /// Likewise.
    fn name(&self, feature: &Feature) -> String {
        let is_date = feature.date_part == Some(DatePart::Trend);
        let number = |value: f64| {
            if is_date {
                DatePart::day_of_trend(value)
            } else {
                crate::inference::short_number(value)
            }
        };
        let ramp = |a: f64, b: f64| format!("({} to {})", number(a), number(b));
        match &self.set {
            &TermSet::Above([a, b]) => {
                format!("{} {}", if is_date { "after" } else { "above" }, ramp(a, b))
            }
            &TermSet::Below([a, b]) => {
                format!("{} {}", if is_date { "before" } else { "below" }, ramp(a, b))
            }
            &TermSet::Between([a, b, c, d]) => format!("between {} and {}", ramp(a, b), ramp(c, d)),
            TermSet::Blank | TermSet::Known => "blank".into(),
            TermSet::Among(levels) | TermSet::Except(levels) => {
                let name = |&level: &u32| match feature
                    .levels
                    .as_ref()
                    .and_then(|names| names.get(level as usize))
                {
                    Some(name) if name.is_empty() => "blank".to_owned(),
                    name => name.cloned().unwrap_or_else(|| format!("level {level}")),
                };
                let mut names: Vec<_> = levels.iter().take(LEVELS_NAMED).map(name).collect();
                names.extend(
                    (levels.len() > LEVELS_NAMED)
                        .then(|| format!("{} more", levels.len() - LEVELS_NAMED)),
                );
                match &names[..] {
                    [only] => only.clone(),
                    [first @ .., last] => format!("({} or {last})", first.join(", ")),
                    [] => "nothing".into(),
                }
            }
        }
    }
}

//! Writes a rule base as the text that it is read from.

use std::fmt::{self, Display, Formatter};

use super::tokens::is_keyword;
use super::{
    Aggregation, Combination, Conclusion, Condition, Defuzzifier, FuzzyRule, FuzzySet, Premise,
    Prototype, RuleBase, TNorm, Variable,
};

/// The significant digits, or `None` for all.
#[derive(Clone, Copy)]
struct Digits(Option<usize>);

impl Display for RuleBase {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (digits, reasoning) = (Digits(f.precision()), &self.reasoning);
        self.inputs.iter().try_for_each(|input| declare(f, "input", input, digits))?;
        match &self.target {
            Some(target) => writeln!(
                f,
                "classes {}: {}",
                name(target),
                joined(self.outputs.iter().map(|class| name(&class.name)), ", ")
            )?,
            None => {
                self.outputs.iter().try_for_each(|output| declare(f, "output", output, digits))?
            }
        }
        let settings = [
            ("and", unusual(reasoning.and, &TNorm::ALL)),
            ("or", unusual(reasoning.or, &Aggregation::ALL)),
            ("implication", unusual(reasoning.implication, &TNorm::ALL)),
            ("aggregation", unusual(reasoning.aggregation, &Aggregation::ALL)),
            ("defuzzifier", unusual(reasoning.defuzzifier, &Defuzzifier::ALL)),
            ("combination", unusual(reasoning.combination, &Combination::ALL)),
        ];
        for (setting, value) in settings.into_iter().filter_map(|(key, word)| Some((key, word?))) {
            writeln!(f, "set {setting} = {value}")?;
        }
        writeln!(f)?;
        self.rules.iter().try_for_each(|rule| {
            let support = rule
                .support
                .map(|rows| format!("  # {rows} row{}", if rows == 1 { "" } else { "s" }));
            writeln!(f, "{}{}", self.sentence(rule, digits.0), support.unwrap_or_default())
        })
    }
}

impl RuleBase {
    /// One of its rules in words, with so many significant digits or else all. It panics on a rule base
    /// that fails its [`check`](Self::check).
    pub fn sentence(&self, rule: &FuzzyRule, digits: Option<usize>) -> String {
        let digits = Digits(digits);
        let premise = self.premise(&rule.premise, digits);
        let conclusions = (rule.conclusions.iter())
            .map(|(output, conclusion)| self.conclusion(*output, conclusion, digits));
        let weight = (rule.weight < 1.0).then(|| format!(" WITH {}", digits.number(rule.weight)));
        format!("{premise} {}{}", joined(conclusions, " AND "), weight.unwrap_or_default())
    }

    fn premise(&self, premise: &Premise, digits: Digits) -> String {
        let condition = |&Condition { input, term, is_negated }: &Condition| {
            let (input, not) = (&self.inputs[input], if is_negated { "not " } else { "" });
            format!("{} is {not}{}", name(&input.name), name(&input.terms[term].0))
        };
        match premise {
            Premise::All(all) if all.is_empty() => "ALWAYS".to_owned(),
            Premise::All(all) => format!("IF {} THEN", joined(all.iter().map(condition), " AND ")),
            Premise::Any(any) => format!("IF {} THEN", joined(any.iter().map(condition), " OR ")),
            Premise::Near(Prototype { axes, is_cauchy }) => format!(
                "IF ({}) near ({}) within ({}){} THEN",
                joined(axes.iter().map(|&(input, _)| name(&self.inputs[input].name)), ", "),
                joined(axes.iter().map(|&(_, [centre, width])| digits.beside(centre, width)), ", "),
                joined(axes.iter().map(|&(_, [_, width])| digits.number(width)), ", "),
                if *is_cauchy { " by cauchy" } else { "" }
            ),
        }
    }

    fn conclusion(&self, index: usize, conclusion: &Conclusion, digits: Digits) -> String {
        let (output, terms) = (name(&self.outputs[index].name), &self.outputs[index].terms);
        let target = || name(self.target.as_deref().unwrap_or("class"));
        match conclusion {
            Conclusion::Term(term) => format!("{output} is {}", name(&terms[*term].0)),
            Conclusion::Class => format!("{} is {output}", target()),
            Conclusion::Linear(constant) if constant.len() == 1 && digits.0.is_some() => {
                format!("{output} = {}", digits.beside(constant[0], self.spread(index)))
            }
            Conclusion::Linear(linear) => format!("{output} = {}", self.sum(linear, digits)),
        }
    }

    /// How far apart an output's intercepts lie.
    fn spread(&self, output: usize) -> f64 {
        let all = self
            .rules
            .iter()
            .flat_map(|rule| &rule.conclusions)
            .filter(|&&(index, _)| index == output)
            .filter_map(|(_, conclusion)| conclusion.value(&[]));
        all.clone().fold(f64::MIN, f64::max) - all.fold(f64::MAX, f64::min)
    }

    fn sum(&self, coefficients: &[f64], digits: Digits) -> String {
        let slopes = coefficients[1..].iter().zip(&self.inputs).filter(|&(slope, _)| *slope != 0.0);
        let term = |(slope, input): (&f64, &Variable)| {
            format!(
                " {} {} * {}",
                if *slope < 0.0 { '-' } else { '+' },
                digits.number(slope.abs()),
                name(&input.name)
            )
        };
        digits.number(coefficients[0]) + &joined(slopes.map(term), "")
    }
}

impl Digits {
    fn number(self, value: f64) -> String {
        let rounded =
            self.0.and_then(|digits| format!("{value:.0$e}", digits.clamp(1, 17) - 1).parse().ok());
        match rounded.unwrap_or(value) + 0.0 {
            shown if shown == 0.0 || (1e-4..1e15).contains(&shown.abs()) => shown.to_string(),
            shown => format!("{shown:e}"),
        }
    }

    /// With more digits where the value is large beside the differences that matter.
    fn beside(self, value: f64, difference: f64) -> String {
        let more = if difference == 0.0 {
            0
        } else {
            (value / difference).abs().log10().clamp(0.0, 9.0) as usize
        };
        Self(self.0.map(|digits| digits.max(more + 2))).number(value)
    }
}

fn declare(f: &mut Formatter<'_>, side: &str, variable: &Variable, digits: Digits) -> fmt::Result {
    let range = variable.range.map(|[low, high]| {
        format!(" from {} to {}", digits.beside(low, high - low), digits.beside(high, high - low))
    });
    let date = variable
        .date
        .as_ref()
        .map(|date| format!(" from {} of {}", date.part.name(), name(&date.column)));
    let levels =
        |levels: &mut dyn Iterator<Item = &String>| joined(levels.map(|level| name(level)), ", ");
    let all =
        (!variable.levels.is_empty()).then(|| format!(": {}", levels(&mut variable.levels.iter())));
    writeln!(
        f,
        "{side} {}{}{}",
        name(&variable.name),
        range.or(date).unwrap_or_default(),
        all.unwrap_or_default()
    )?;
    variable.terms.iter().enumerate().try_for_each(|(at, (term, set))| {
        let (shape, numbers) = set.parts();
        let span = numbers.last().zip(numbers.first()).map_or(0.0, |(last, first)| last - first);
        let extent = match set {
            FuzzySet::Blank => return writeln!(f, "  {}: blank", name(term)),
            FuzzySet::Among(some) => {
                levels(&mut some.iter().map(|&level| &variable.levels[level as usize]))
            }
            _ => joined(numbers.iter().map(|&number| digits.beside(number, span)), " "),
        };
        let unknown = variable.unknown_degrees.get(at).map(|&degree| {
            format!(" or {} if unknown", Digits(digits.0.or(Some(15))).number(degree))
        });
        writeln!(f, "  {}: {shape} {extent}{}", name(term), unknown.unwrap_or_default())
    })
}

/// A number with at most ten digits, and no zeros at its end.
pub(crate) fn short_number(value: f64) -> String {
    Digits(Some(10)).number(value)
}

fn unusual<T: Default + PartialEq>(value: T, all: &[(&'static str, T)]) -> Option<&'static str> {
    all.iter().find(|(_, known)| *known == value && value != T::default()).map(|&(word, _)| word)
}

fn joined(items: impl Iterator<Item = String>, separator: &str) -> String {
    items.collect::<Vec<_>>().join(separator)
}

/// In quotes, unless it is plain words.
fn name(text: &str) -> String {
    let is_plain = |word: &str| {
        !word.is_empty()
            && !is_keyword(word)
            && word.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    match text.starts_with(char::is_alphabetic) && text.split(' ').all(is_plain) {
        true => text.to_owned(),
        false => format!("\"{}\"", text.replace('"', "\"\"").replace(char::is_control, " ")),
    }
}

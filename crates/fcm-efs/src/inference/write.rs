//! Writes a rule base as the text that it is read from.

use std::fmt::{self, Display, Formatter};

use super::tokens::is_keyword;
use super::{
    Aggregation, Combination, Conclusion, Condition, Defuzzifier, FuzzyRule, Premise, RuleBase,
    TNorm, Variable,
};

/// The significant digits, or `None` for all.
#[derive(Clone, Copy)]
struct Digits(Option<usize>);

impl Display for RuleBase {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (digits, own) = (Digits(f.precision()), &self.reasoning);
        self.inputs.iter().try_for_each(|own| declare(f, "input", own, digits))?;
        match &self.target {
            Some(target) => writeln!(
                f,
                "classes {}: {}",
                name(target),
                joined(self.outputs.iter().map(|own| name(&own.name)), ", ")
            )?,
            None => self.outputs.iter().try_for_each(|own| declare(f, "output", own, digits))?,
        }
        let settings = [
            ("and", unusual(own.and, &TNorm::ALL)),
            ("or", unusual(own.or, &Aggregation::ALL)),
            ("implication", unusual(own.implication, &TNorm::ALL)),
            ("aggregation", unusual(own.aggregation, &Aggregation::ALL)),
            ("defuzzifier", unusual(own.defuzzifier, &Defuzzifier::ALL)),
            ("combination", unusual(own.combination, &Combination::ALL)),
        ];
        for (setting, value) in settings.into_iter().filter_map(|own| Some((own.0, own.1?))) {
            writeln!(f, "set {setting} = {value}")?;
        }
        writeln!(f)?;
        self.rules.iter().try_for_each(|rule| {
            let support =
                rule.support.map(|own| format!("  # {own} row{}", if own == 1 { "" } else { "s" }));
            writeln!(f, "{}{}", self.sentence(rule, digits.0), support.unwrap_or_default())
        })
    }
}

impl RuleBase {
    /// One of its rules in words, with so many significant digits or else all. It panics on a rule base
    /// that fails its [`check`](Self::check).
    pub fn sentence(&self, rule: &FuzzyRule, digits: Option<usize>) -> String {
        let digits = Digits(digits);
        let condition = |own: &Condition| {
            let (input, not) = (&self.inputs[own.input], if own.is_negated { "not " } else { "" });
            format!("{} is {not}{}", name(&input.name), name(&input.terms[own.term].0))
        };
        let premise = match &rule.premise {
            Premise::All(all) if all.is_empty() => "ALWAYS".to_owned(),
            Premise::All(all) => format!("IF {} THEN", joined(all.iter().map(condition), " AND ")),
            Premise::Any(any) => format!("IF {} THEN", joined(any.iter().map(condition), " OR ")),
            Premise::Near(own) => format!(
                "IF ({}) near ({}) within ({}){} THEN",
                joined(own.axes.iter().map(|own| name(&self.inputs[own.0].name)), ", "),
                joined(own.axes.iter().map(|own| digits.beside(own.1[0], own.1[1])), ", "),
                joined(own.axes.iter().map(|own| digits.number(own.1[1])), ", "),
                if own.is_cauchy { " by cauchy" } else { "" }
            ),
        };
        let conclusion = |(output, own): &(usize, Conclusion)| {
            let (index, output) = (*output, &self.outputs[*output]);
            match own {
                Conclusion::Term(term) => {
                    format!("{} is {}", name(&output.name), name(&output.terms[*term].0))
                }
                Conclusion::Class => format!(
                    "{} is {}",
                    name(self.target.as_deref().unwrap_or("class")),
                    name(&output.name)
                ),
                Conclusion::Linear(own) if own.len() == 1 && digits.0.is_some() => format!(
                    "{} = {}",
                    name(&output.name),
                    digits.beside(own[0], self.spread(index))
                ),
                Conclusion::Linear(own) => {
                    format!("{} = {}", name(&output.name), self.sum(own, digits))
                }
            }
        };
        let weight = if rule.weight < 1.0 {
            format!(" WITH {}", digits.number(rule.weight))
        } else {
            String::new()
        };
        format!("{premise} {}{weight}", joined(rule.conclusions.iter().map(conclusion), " AND "))
    }

    /// How far apart an output's intercepts lie.
    fn spread(&self, output: usize) -> f64 {
        let all = self
            .rules
            .iter()
            .flat_map(|own| &own.conclusions)
            .filter(|own| own.0 == output)
            .filter_map(|own| own.1.value(&[]));
        all.clone().fold(f64::MIN, f64::max) - all.fold(f64::MAX, f64::min)
    }

    fn sum(&self, coefficients: &[f64], digits: Digits) -> String {
        let slopes = coefficients[1..].iter().zip(&self.inputs).filter(|own| *own.0 != 0.0);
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
            own if own == 0.0 || (1e-4..1e15).contains(&own.abs()) => own.to_string(),
            own => format!("{own:e}"),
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
    writeln!(f, "{side} {}{}", name(&variable.name), range.unwrap_or_default())?;
    variable.terms.iter().try_for_each(|(term, set)| {
        let (shape, numbers) = set.parts();
        let span = numbers[numbers.len() - 1] - numbers[0];
        writeln!(
            f,
            "  {}: {shape} {}",
            name(term),
            joined(numbers.iter().map(|&own| digits.beside(own, span)), " ")
        )
    })
}

fn unusual<T: Default + PartialEq>(value: T, all: &[(&'static str, T)]) -> Option<&'static str> {
    all.iter().find(|own| own.1 == value && value != T::default()).map(|own| own.0)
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

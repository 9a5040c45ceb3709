//! Writes a rule base as the text that it is read from.

use std::fmt::{self, Display, Formatter};

use super::operators::word_for;
use super::tokens::is_keyword;
use super::{
    Clause, Conclusion, Fallback, FuzzyRule, FuzzySet, Hedge, Operators, Premise, Prototype,
    RuleBase, Variable,
};

/// The significant digits, or `None` for all.
#[derive(Clone, Copy)]
pub(super) struct Digits(pub(super) Option<usize>);

impl Display for RuleBase {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let digits = Digits(f.precision());
        self.inputs.iter().try_for_each(|input| self.declare(f, "input", input, digits))?;
        match &self.target {
            Some(target) => writeln!(
                f,
                "classes {}: {}",
                name(target),
                joined(self.outputs.iter().map(|class| name(&class.name)), ", ")
            )?,
            None => self
                .outputs
                .iter()
                .try_for_each(|output| self.declare(f, "output", output, digits))?,
        }
        for setting in self.reasoning.beside(Operators::default()).in_words() {
            writeln!(f, "set {setting}")?;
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
        let operators: String =
            rule.operators.in_words().map(|setting| format!("; {setting}")).collect();
        format!(
            "{premise} {}{}{operators}",
            joined(conclusions, " AND "),
            weight.unwrap_or_default()
        )
    }

    fn premise(&self, premise: &Premise, digits: Digits) -> String {
        match premise {
            Premise::All(all) if all.is_empty() => "ALWAYS".to_owned(),
            Premise::All(_) | Premise::Any(_) | Premise::Clause(_) => {
                format!(
                    "IF {} THEN",
                    joined(premise.clause().iter().map(|clause| self.clause(clause)), "")
                )
            }
            Premise::Near(Prototype { axes, is_cauchy }) => format!(
                "IF ({}) near ({}) within ({}){} THEN",
                joined(axes.iter().map(|&(input, _)| name(&self.inputs[input].name)), ", "),
                joined(axes.iter().map(|&(_, [centre, width])| digits.beside(centre, width)), ", "),
                joined(axes.iter().map(|&(_, [_, width])| digits.number(width)), ", "),
                if *is_cauchy { " by cauchy" } else { "" }
            ),
        }
    }

    fn clause(&self, clause: &Clause) -> String {
        let part = |part: &Clause| match part {
            Clause::All(parts) | Clause::Any(parts) if !parts.is_empty() => {
                format!("({})", self.clause(part))
            }
            _ => self.clause(part),
        };
        let anything = |hedge: &str| {
            format!(
                "{} is {hedge}any",
                joined(self.inputs.iter().take(1).map(|input| name(&input.name)), "")
            )
        };
        match clause {
            Clause::Is(own) => {
                statement(&self.variables(own.side)[own.variable], &own.hedges, own.term)
            }
            Clause::Not(inner) => format!("NOT ({})", self.clause(inner)),
            Clause::All(all) if all.is_empty() => anything(""),
            Clause::Any(any) if any.is_empty() => anything("not "),
            Clause::All(all) => joined(all.iter().map(part), " AND "),
            Clause::Any(any) => joined(any.iter().map(part), " OR "),
        }
    }

    fn conclusion(&self, index: usize, conclusion: &Conclusion, digits: Digits) -> String {
        let output = name(&self.outputs[index].name);
        let target = || name(self.target.as_deref().unwrap_or("class"));
        match conclusion {
            Conclusion::Term(term) | Conclusion::Hedged(_, term) => {
                statement(&self.outputs[index], conclusion.hedges(), *term)
            }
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

    fn declare(
        &self,
        f: &mut Formatter<'_>,
        side: &str,
        variable: &Variable,
        digits: Digits,
    ) -> fmt::Result {
        write!(f, "{side} {}", name(&variable.name))?;
        if let Some(source) = &variable.indicator {
            write!(f, " from {} is {}", name(&source.column), name(&source.level))?;
        } else if let Some(date) = &variable.date {
            write!(f, " from {} of {}", date.part.name(), name(&date.column))?;
        } else if let Some([low, high]) = variable.range {
            write!(
                f,
                " from {} to {}",
                digits.beside(low, high - low),
                digits.beside(high, high - low)
            )?;
            f.write_str(if variable.is_clamped { "; clamped" } else { "" })?;
        }
        if !variable.levels.is_empty() {
            write!(f, ": {}", joined(variable.levels.iter().map(|level| name(level)), ", "))?;
        }
        variable
            .blank_value
            .iter()
            .try_for_each(|&value| write!(f, "; blank = {}", digits.number(value)))?;
        variable.operators.in_words().try_for_each(|setting| write!(f, "; {setting}"))?;
        match variable.fallback {
            Fallback::Blank => writeln!(f),
            Fallback::Value(value) => writeln!(f, "; otherwise = {}", digits.number(value)),
            Fallback::Previous(None) => writeln!(f, "; otherwise = previous"),
            Fallback::Previous(Some(first)) => {
                writeln!(f, "; otherwise = previous or {}", digits.number(first))
            }
            Fallback::Interpolate => writeln!(f, "; otherwise = interpolate"),
        }?;
        variable.terms.iter().enumerate().try_for_each(|(at, (term, set))| {
            let degree = variable.unknown_degrees.get(at).filter(|_| *set != FuzzySet::Blank);
            let unknown = degree.map(|&degree| {
                format!(" or {} if unknown", Digits(digits.0.or(Some(15))).number(degree))
            });
            writeln!(
                f,
                "  {}: {}{}",
                name(term),
                self.set(set, variable, digits),
                unknown.unwrap_or_default()
            )
        })
    }

    fn set(&self, set: &FuzzySet, variable: &Variable, digits: Digits) -> String {
        let (shape, numbers) = set.parts();
        let span = match *set {
            FuzzySet::Sigmoid([_, slope]) => slope.recip(),
            _ => numbers.last().zip(numbers.first()).map_or(0.0, |(last, first)| last - first),
        };
        let extent = match set {
            FuzzySet::Blank => return shape.into(),
            FuzzySet::Among(some) => {
                joined(some.iter().map(|&level| name(&variable.levels[level as usize])), ", ")
            }
            FuzzySet::Complement(inner) => self.set(inner, variable, digits),
            FuzzySet::Value(coefficients) => self.sum(coefficients, digits),
            FuzzySet::Formula(formula) => quoted(formula.text()),
            &FuzzySet::Sigmoid([centre, slope]) => {
                format!("{} {}", digits.beside(centre, span), digits.number(slope))
            }
            _ => joined(numbers.iter().map(|&number| digits.beside(number, span)), " "),
        };
        format!("{shape} {extent}")
    }
}

impl Digits {
    pub(super) fn number(self, value: f64) -> String {
        let rounded =
            self.0.and_then(|digits| format!("{value:.0$e}", digits.clamp(1, 17) - 1).parse().ok());
        match rounded.unwrap_or(value) + 0.0 {
            shown if shown == 0.0 || (1e-4..1e15).contains(&shown.abs()) => shown.to_string(),
            shown => format!("{shown:e}"),
        }
    }

    /// With more digits where the value is large beside the differences that matter.
    pub(super) fn beside(self, value: f64, difference: f64) -> String {
        let more = if difference == 0.0 {
            0
        } else {
            (value / difference).abs().log10().clamp(0.0, 9.0) as usize
        };
        Self(self.0.map(|digits| digits.max(more + 2))).number(value)
    }
}

/// Such as `Valve is not very tight`.
fn statement(variable: &Variable, hedges: &[Hedge], term: usize) -> String {
    let words: String = hedges
        .iter()
        .filter_map(|&hedge| word_for(hedge, &Hedge::ALL))
        .map(|word| format!("{word} "))
        .collect();
    let is_hedged =
        |(name, _): &(String, FuzzySet)| name.split(' ').next().and_then(Hedge::named).is_some();
    // Quotes tell `very "low"` from a term that is named `very low`.
    let is_unclear = hedges.last().is_some_and(|&hedge| hedge != Hedge::Not)
        && variable.terms.iter().any(is_hedged);
    let term = &variable.terms[term].0;
    format!(
        "{} is {words}{}",
        name(&variable.name),
        if is_unclear { quoted(term) } else { name(term) }
    )
}

/// A number with at most ten digits, and no zeros at its end.
pub(crate) fn short_number(value: f64) -> String {
    Digits(Some(10)).number(value)
}

pub(super) fn joined(items: impl Iterator<Item = String>, separator: &str) -> String {
    items.collect::<Vec<_>>().join(separator)
}

/// In quotes, unless it is plain words.
fn name(text: &str) -> String {
    let is_plain = |word: &str| {
        !word.is_empty()
            && !is_keyword(word)
            && (word.chars().all(|c| c.is_alphanumeric() || c == '_')
                || word.chars().all(|c| c.is_ascii_digit() || c == '.'))
    };
    match text.starts_with(char::is_alphabetic) && text.split(' ').all(is_plain) {
        true => text.to_owned(),
        false => quoted(text),
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\"").replace(char::is_control, " "))
}

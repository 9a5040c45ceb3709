//! A rule base as another tool's file states it, before its names are resolved.

use super::names::{self, FLL_SHAPES, Shape};
use crate::inference::builder::{Builder, Parsed, at_line};
use crate::inference::tokens::Tokens;
use crate::inference::{
    Conclusion, Fallback, FuzzyRule, FuzzySet, MOST_DEPTH, OwnOperators, ParseError, RuleBase,
    Side, Variable,
};

/// A variable, with the line of its declaration and of each term.
pub(super) struct Declared {
    pub(super) line: usize,
    pub(super) side: Side,
    pub(super) variable: Variable,
    pub(super) terms: Vec<(usize, String, Term)>,
}

pub(super) enum Term {
    Set(FuzzySet),
    Constant(f64),
    /// A slope for each input, and then perhaps the intercept.
    Linear(Vec<f64>),
    Formula(String),
}

impl Declared {
    pub(super) fn new(line: usize, side: Side, name: &str) -> Self {
        Self { line, side, variable: Variable::new(name), terms: Vec::new() }
    }

    /// An endless range is none.
    pub(super) fn set_range(&mut self, ends: &[f64]) -> Parsed<()> {
        self.variable.range = match *ends {
            [low, high] if low < high => Some([low, high]).filter(|_| (high - low).is_finite()),
            [_, _] => return Err("the range must rise".into()),
            _ => return Err("a range has two numbers; decimals take a point".into()),
        };
        let is_half_open = self.variable.range.is_none() && ends.iter().any(|end| end.is_finite());
        if is_half_open { Err("a range with only one end is not supported".into()) } else { Ok(()) }
    }

    /// The value for where no rule fires, which NaN leaves blank.
    pub(super) fn set_default(&mut self, value: f64) {
        let value = Some(value).filter(|value| value.is_finite());
        self.variable.fallback = match self.variable.fallback {
            Fallback::Previous(_) => Fallback::Previous(value),
            _ => value.map_or(Fallback::Blank, Fallback::Value),
        };
    }

    pub(super) fn keep_previous(&mut self) {
        self.variable.fallback = match self.variable.fallback {
            Fallback::Value(first) | Fallback::Previous(Some(first)) => {
                Fallback::Previous(Some(first))
            }
            _ => Fallback::Previous(None),
        };
    }

    pub(super) fn has_values(&self) -> bool {
        self.terms.iter().any(|(.., term)| !matches!(term, Term::Set(_)))
    }
}

impl Term {
    /// From a shape's name and what follows it. `shapes` are the format's, beside fuzzylite's.
    pub(super) fn parse(shape: &str, rest: &str, shapes: &[Shape]) -> Parsed<Self> {
        let shapes = shapes.iter().chain(&FLL_SHAPES).copied();
        Ok(match shape.to_lowercase().as_str() {
            "constant" => Self::Constant(names::number(rest)?),
            "linear" => Self::Linear(names::numbers(rest)?),
            "function" => Self::Formula(rest.into()),
            _ => {
                names::find("shape", shape, shapes.clone())?;
                Self::Set(names::set(shape, &names::numbers(rest)?, shapes)?)
            }
        })
    }
}

/// A builder that has these variables and their terms.
pub(super) fn declare_all(mut all: Vec<Declared>) -> Result<Builder, ParseError> {
    let (mut builder, mut indices) = (Builder::default(), Vec::new());
    for declared in &mut all {
        declared.variable.is_clamped &= declared.variable.range.is_some();
        let index = builder.declare(declared.side, std::mem::take(&mut declared.variable));
        indices.push(index.map_err(at_line(declared.line))?);
    }
    for (Declared { line, side, terms, .. }, index) in all.into_iter().zip(indices) {
        for (line, name, term) in terms {
            let set = resolve(term, side, index, &builder).map_err(at_line(line))?;
            builder.add_term(side, index, name, set).map_err(at_line(line))?;
        }
        if side == Side::Output {
            builder.base.check_terms(index).map_err(|error| at_line(line)(error.to_string()))?;
        }
    }
    match builder.base.inputs.is_empty() {
        true => Err(ParseError::Whole("a rule base needs an input".into())),
        false => Ok(builder),
    }
}

fn resolve(term: Term, side: Side, index: usize, builder: &Builder) -> Parsed<FuzzySet> {
    let inputs = builder.base.inputs.len();
    Ok(match term {
        Term::Set(set) => set,
        _ if side == Side::Input => {
            return Err("a Constant, Linear or Function term of an input is not supported".into());
        }
        Term::Constant(value) => FuzzySet::Value(vec![value]),
        Term::Linear(mut numbers) if (inputs..=inputs + 1).contains(&numbers.len()) => {
            numbers.resize(inputs + 1, 0.0);
            numbers.rotate_right(1);
            numbers.truncate(1 + numbers.iter().rposition(|&number| number != 0.0).unwrap_or(0));
            FuzzySet::Value(numbers)
        }
        Term::Linear(numbers) => {
            return Err(format!(
                "a linear term takes {} numbers, not {}",
                inputs + 1,
                numbers.len()
            ));
        }
        Term::Formula(text) => builder.formula(&text, index)?,
    })
}

/// A rule in words, with its block's operators.
pub(super) fn rule(
    builder: &mut Builder,
    text: &str,
    operators: OwnOperators,
) -> Parsed<FuzzyRule> {
    let tokens = &mut Tokens::foreign(text)?;
    let rule = builder.sentence(tokens)?;
    tokens.end().map(|()| FuzzyRule { operators, ..rule })
}

/// In fuzzylite, the hedges of one conclusion also act on those that follow it.
pub(super) fn carry_hedges(rule: &mut FuzzyRule) -> Parsed<()> {
    let mut carried = Vec::new();
    for (_, conclusion) in &mut rule.conclusions {
        carried = [conclusion.hedges(), &carried].concat();
        if carried.len() > MOST_DEPTH {
            return Err(format!("a rule's conclusions have at most {MOST_DEPTH} hedges"));
        } else if let Some(term) = conclusion.term() {
            *conclusion = Conclusion::hedged(carried.clone(), term);
        }
    }
    Ok(())
}

/// Whether fuzzylite's mark stands in the first lines.
pub(super) fn is_from_fuzzylite(text: &str) -> bool {
    text.lines().take(3).any(|line| line.to_lowercase().contains("generated with fuzzylite"))
}

/// Makes the first rule's and output's operators the rule base's, so that only departures are stated.
pub(super) fn finish(mut builder: Builder) -> Result<RuleBase, ParseError> {
    let base = &mut builder.base;
    let own = base
        .rules
        .iter()
        .map(|rule| rule.operators)
        .chain(base.outputs.iter().map(|output| output.operators));
    let usual = own.rfold(base.reasoning, |usual, own| own.over(usual));
    let rules = base.rules.iter_mut().map(|rule| &mut rule.operators);
    for own in rules.chain(base.outputs.iter_mut().map(|output| &mut output.operators)) {
        *own = own.over(usual).beside(usual);
    }
    base.reasoning = usual;
    builder.finish()
}

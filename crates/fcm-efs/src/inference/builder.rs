//! Puts a rule base together from its named parts, for the reader of any format.

use std::collections::HashMap;

use fcm_data::pipeline::MAX_RAW_FEATURES;

use super::{Formula, FuzzyRule, FuzzySet, RuleBase, Side, Variable};
use crate::MAX_OUTPUTS;

/// An output's sets are all measured, and other terms only where a rule names them.
pub(crate) const MOST_OUTPUT_SETS: usize = 100;
const MOST_TERMS: usize = 1_000_000;
const MOST_POINTS: usize = 1000;
const MOST_CONCLUSIONS: usize = 2_000_000;
const MOST_COEFFICIENTS: usize = 20_000_000;

/// Why a text is not a rule base.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    /// One line is at fault.
    #[error("line {line}: {problem}")]
    Line {
        /// Its number, from 1.
        line: usize,
        /// What is wrong with it.
        problem: String,
    },
    /// The lines do not make a whole.
    #[error("{0}")]
    Whole(String),
}

/// The error is a message, which does not yet know its line.
pub(super) type Parsed<T> = Result<T, String>;

/// Places a message on a line.
pub(super) fn at_line(line: usize) -> impl Fn(String) -> ParseError {
    move |problem| ParseError::Line { line, problem: problem.chars().take(400).collect() }
}

#[derive(Default)]
pub(super) struct Builder {
    pub(super) base: RuleBase,
    inputs: Names,
    outputs: Names,
    terms: HashMap<(Side, usize), Names>,
    conclusions: usize,
    coefficients: usize,
}

/// Finds a name as it is written, or else in any letter case.
#[derive(Default)]
struct Names {
    exact: HashMap<String, usize>,
    folded: HashMap<String, usize>,
}

impl Names {
    fn add(&mut self, name: &str) -> Parsed<usize> {
        let index = self.exact.len();
        self.folded.entry(name.to_lowercase()).or_insert(index);
        match self.exact.insert(name.into(), index) {
            Some(_) => Err(format!("{name:?} is declared twice")),
            None => Ok(index),
        }
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.exact.get(name).or_else(|| self.folded.get(&name.to_lowercase())).copied()
    }
}

impl Builder {
    pub(super) fn declare(&mut self, side: Side, variable: Variable) -> Parsed<usize> {
        let (all, names, limit) = match side {
            Side::Input => (&mut self.base.inputs, &mut self.inputs, MAX_RAW_FEATURES),
            Side::Output => (&mut self.base.outputs, &mut self.outputs, MAX_OUTPUTS),
        };
        if all.len() == limit {
            return Err(format!("there are more than {limit} such variables, which is the limit"));
        } else if variable
            .range
            .is_some_and(|[low, high]| !(low < high && (high - low).is_finite()))
        {
            return Err("the range must rise".into());
        }
        let index = names.add(&variable.name)?;
        all.push(variable);
        Ok(index)
    }

    pub(super) fn add_term(
        &mut self,
        side: Side,
        variable: usize,
        name: String,
        set: FuzzySet,
    ) -> Parsed<usize> {
        let is_measured = side == Side::Output && !set.is_value();
        let limit = if is_measured { MOST_OUTPUT_SETS } else { MOST_TERMS };
        let index = self.terms.entry((side, variable)).or_default().add(&name);
        let index = index.map_err(|problem| format!("the term {problem}"))?;
        if !set.is_valid() {
            return Err(MISSHAPEN.into());
        } else if is_measured && set.is_point() {
            let advice = "for a single value, write the rule as THEN NAME = VALUE";
            return Err(format!("an output's set needs a width; {advice}"));
        } else if index >= limit {
            return Err(format!("such a variable has at most {limit} terms"));
        } else if matches!(&set, FuzzySet::Points(numbers) if numbers.len() > 2 * MOST_POINTS) {
            return Err(format!("a term has at most {MOST_POINTS} points"));
        }
        self.count(0, set.parts().1.len())?;
        let all = if side == Side::Input { &mut self.base.inputs } else { &mut self.base.outputs };
        all[variable].terms.push((name, set));
        Ok(index)
    }

    pub(super) fn add_rule(&mut self, rule: FuzzyRule) -> Parsed<()> {
        let mut outputs: Vec<_> = rule.conclusions.iter().map(|&(output, _)| output).collect();
        outputs.sort_unstable();
        if outputs.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err("the rule names one output twice".into());
        } else if !(0.0..=1.0).contains(&rule.weight) {
            return Err("a weight is from 0 to 1".into());
        }
        self.base.rules.push(rule);
        Ok(())
    }

    /// Counts what is about to be added.
    pub(super) fn count(&mut self, conclusions: usize, coefficients: usize) -> Parsed<()> {
        self.conclusions += conclusions;
        self.coefficients += coefficients;
        if self.conclusions > MOST_CONCLUSIONS || self.coefficients > MOST_COEFFICIENTS {
            return Err(format!(
                "the limits are {MOST_CONCLUSIONS} conclusions and {MOST_COEFFICIENTS} coefficients"
            ));
        }
        Ok(())
    }

    pub(super) fn lookup(&self, side: Side, name: &str) -> Option<usize> {
        if side == Side::Input { &self.inputs } else { &self.outputs }.find(name)
    }

    pub(super) fn find(&self, side: Side, name: &str) -> Parsed<usize> {
        let kind = match side {
            Side::Input => "input",
            Side::Output if self.base.target.is_some() => "class",
            Side::Output => "output",
        };
        let names = self.base.variables(side).iter().map(|variable| variable.name.as_str());
        self.lookup(side, name).ok_or_else(|| unknown(kind, name, names))
    }

    pub(super) fn lookup_term(&self, side: Side, variable: usize, name: &str) -> Option<usize> {
        self.terms.get(&(side, variable))?.find(name)
    }

    pub(super) fn no_term(&self, side: Side, variable: usize, name: &str) -> String {
        let variable = &self.base.variables(side)[variable];
        let terms = variable.terms.iter().map(|(term, _)| term.as_str());
        unknown(&format!("term of {:?} named", variable.name), name, terms)
    }

    /// A formula for this output, which may read the inputs and the outputs before it.
    pub(super) fn formula(&self, text: &str, output: usize) -> Parsed<FuzzySet> {
        let find = |name: &str| {
            let earlier = self.outputs.exact.get(name).filter(|&&at| at < output);
            (self.inputs.exact.get(name).map(|&at| (Side::Input, at)))
                .or(earlier.map(|&at| (Side::Output, at)))
        };
        Formula::parse(text, &find).map(FuzzySet::Formula)
    }

    pub(super) fn finish(self) -> Result<RuleBase, ParseError> {
        self.base.check().map_err(|error| ParseError::Whole(error.to_string()))?;
        Ok(self.base)
    }
}

pub(super) const MISSHAPEN: &str =
    "corners must rise from left to right, a width must be above 0, and a degree from 0 to 1";

pub(super) fn choose<T: Copy>(kind: &str, name: &str, all: &[(&str, T)]) -> Parsed<T> {
    let found = all.iter().find(|&&(word, _)| word == name);
    found
        .map(|&(_, choice)| choice)
        .ok_or_else(|| unknown(kind, name, all.iter().map(|&(word, _)| word)))
}

pub(super) fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    match known.take(20).collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => {
            format!("there is no {kind} {name:?}; declare it above this line")
        }
        some => format!("there is no {kind} {name:?}; choose from {some}"),
    }
}

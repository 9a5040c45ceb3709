//! Reads a rule base from text.

use std::collections::HashMap;
use std::str::FromStr;

use fcm_data::pipeline::{DatePart, MAX_RAW_FEATURES};

use super::tokens::Tokens;
use super::{
    Aggregation, Combination, Conclusion, Condition, DateSource, Defuzzifier, FuzzyRule, FuzzySet,
    Premise, Prototype, RuleBase, TNorm, Variable,
};
use crate::MAX_OUTPUTS;

/// An output's terms are all measured for each row, and an input's only where a rule names them.
const MOST_OUTPUT_TERMS: usize = 100;
const MOST_INPUT_TERMS: usize = 1_000_000;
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

type Parsed<T> = Result<T, String>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Input,
    Output,
}

#[derive(Default)]
struct Parser {
    base: RuleBase,
    /// Each name as written, and in lower case unless another has that spelling.
    names: HashMap<(Side, String), usize>,
    /// Each term's index, by its variable and its name in lower case.
    terms: HashMap<(Side, usize, String), usize>,
    /// The levels of the last input.
    levels: HashMap<String, u32>,
    /// The variable that the next term belongs to.
    open: Option<Side>,
    conclusions: usize,
    coefficients: usize,
}

impl FromStr for RuleBase {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut parser = Parser::default();
        for (at, line) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
            parser.line(line).map_err(|problem| ParseError::Line {
                line: at + 1,
                problem: problem.chars().take(400).collect(),
            })?;
        }
        let base = parser.base;
        if base.rules.is_empty() || base.inputs.is_empty() {
            return Err(ParseError::Whole(
                "a rule base needs an input, an output and a rule".into(),
            ));
        }
        base.check().map(|()| base).map_err(|error| ParseError::Whole(error.to_string()))
    }
}

/// From a text such as `triangle 0 0.5 1`.
impl FromStr for FuzzySet {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let whole = |mut tokens: Tokens<'_>| {
            set(&mut tokens).and_then(|parsed| {
                if tokens.is_empty() { Ok(parsed) } else { Err(tokens.unexpected("no more")) }
            })
        };
        Tokens::of(text).and_then(whole).map_err(ParseError::Whole)
    }
}

impl Parser {
    fn line(&mut self, line: &str) -> Parsed<()> {
        let (tokens, open) = (&mut Tokens::of(line)?, self.open.take());
        if tokens.is_empty() {
            self.open = open;
        } else if tokens.take("input") {
            self.variable(Side::Input, tokens)?;
        } else if tokens.take("output") {
            self.variable(Side::Output, tokens)?;
        } else if tokens.take("classes") {
            self.classes(tokens)?;
        } else if tokens.take("set") {
            self.setting(tokens)?;
        } else if tokens.take("always") {
            self.rule(Premise::ALWAYS, tokens)?;
        } else if tokens.take("if") {
            let premise = self.premise(tokens)?;
            tokens.expect("then")?;
            self.rule(premise, tokens)?;
        } else if let Some(side) = open {
            self.term(side, tokens)?;
        } else {
            return Err(tokens.unexpected("input, output, classes, set, IF or ALWAYS"));
        }
        if tokens.is_empty() { Ok(()) } else { Err(tokens.unexpected("the end of the line")) }
    }

    fn variables(&mut self, side: Side) -> &mut Vec<Variable> {
        if side == Side::Input { &mut self.base.inputs } else { &mut self.base.outputs }
    }

    fn declare(&mut self, side: Side, variable: Variable) -> Parsed<()> {
        let (name, known) =
            (variable.name.clone(), self.names.get(&(side, variable.name.clone())).copied());
        let all = self.variables(side);
        let (index, limit) =
            (all.len(), if side == Side::Input { MAX_RAW_FEATURES } else { MAX_OUTPUTS });
        if index == limit {
            return Err(format!("there are more than {limit} such variables, which is the limit"));
        } else if known.is_some_and(|other| all[other].name == name) {
            return Err(format!("{name:?} is declared twice"));
        }
        all.push(variable);
        self.names.entry((side, name.to_lowercase())).or_insert(index);
        self.names.insert((side, name), index);
        Ok(())
    }

    fn find(&self, side: Side, name: &str) -> Parsed<usize> {
        let found = [name.to_owned(), name.to_lowercase()]
            .into_iter()
            .find_map(|key| self.names.get(&(side, key)));
        let (kind, all) = match side {
            Side::Input => ("input", &self.base.inputs),
            Side::Output if self.base.target.is_some() => ("class", &self.base.outputs),
            Side::Output => ("output", &self.base.outputs),
        };
        found
            .copied()
            .ok_or_else(|| unknown(kind, name, all.iter().map(|variable| variable.name.as_str())))
    }

    fn variable(&mut self, side: Side, tokens: &mut Tokens<'_>) -> Parsed<()> {
        let mut variable = Variable::new(tokens.name()?);
        if side == Side::Output && self.base.target.is_some() {
            return Err("a rule base has classes or outputs, not both".into());
        } else if tokens.take("from") {
            let parts = [DatePart::Trend, DatePart::Weekday, DatePart::Season, DatePart::Hour];
            if let Some(part) =
                parts.into_iter().find(|part| side == Side::Input && tokens.take(&part.name()))
            {
                tokens.expect("of")?;
                variable.date = Some(DateSource { column: tokens.name()?, part });
            } else {
                let or_part = |error: String| match side {
                    Side::Input => {
                        error.replacen("a number", "a number, or trend, weekday, season or hour", 1)
                    }
                    Side::Output => error,
                };
                let (low, (), high) =
                    (tokens.number().map_err(or_part)?, tokens.expect("to")?, tokens.number()?);
                variable.range =
                    Some(Some([low, high]).filter(|_| low < high).ok_or("the range must rise")?);
            }
        }
        if tokens.take(":") && side == Side::Input && !tokens.is_empty() {
            variable.levels = tokens.list(Tokens::name)?;
        }
        if let Some(DateSource { part, .. }) = variable.date {
            let weekdays = if part == DatePart::Weekday { &DatePart::WEEKDAYS[..] } else { &[] };
            if !variable.levels.is_empty() && variable.levels != weekdays {
                return Err("a date's only levels are its weekdays, from Monday to Sunday".into());
            }
            variable.levels = weekdays.iter().map(|&day| day.into()).collect();
        }
        let levels = || variable.levels.iter().zip(0..);
        let folded = levels().map(|(level, at)| (level.to_lowercase(), at));
        self.levels = folded.chain(levels().map(|(level, at)| (level.clone(), at))).collect();
        self.open = Some(side);
        self.declare(side, variable)
    }

    fn classes(&mut self, tokens: &mut Tokens<'_>) -> Parsed<()> {
        if !self.base.outputs.is_empty() {
            return Err("a rule base has one line of classes, and then no outputs".into());
        }
        self.base.target = Some(tokens.name()?);
        tokens.expect(":")?;
        tokens
            .list(Tokens::name)?
            .into_iter()
            .try_for_each(|name| self.declare(Side::Output, Variable::new(name)))
    }

    fn term(&mut self, side: Side, tokens: &mut Tokens<'_>) -> Parsed<()> {
        let (name, ()) = (tokens.name()?, tokens.expect(":")?);
        let set = if side == Side::Input { self.input_set(tokens)? } else { set(tokens)? };
        let mut unknown = (set == FuzzySet::Blank).then_some(1.0);
        if side == Side::Input && tokens.take("or") {
            let (degree, (), ()) =
                (tokens.number()?, tokens.expect("if")?, tokens.expect("unknown")?);
            unknown = Some(
                Some(degree)
                    .filter(|degree| (0.0..=1.0).contains(degree))
                    .ok_or("a degree is from 0 to 1")?,
            );
        }
        self.open = Some(side);
        let all = if side == Side::Input { &mut self.base.inputs } else { &mut self.base.outputs };
        let (index, limit) = (
            all.len().saturating_sub(1),
            if side == Side::Input { MOST_INPUT_TERMS } else { MOST_OUTPUT_TERMS },
        );
        let Some(Variable { terms, unknown_degrees, .. }) = all.last_mut() else { return Ok(()) };
        if self.terms.insert((side, index, name.to_lowercase()), terms.len()).is_some() {
            return Err(format!("the term {name:?} is declared twice"));
        } else if side == Side::Output && set.is_point() {
            let advice = "for a single value, write the rule as THEN NAME = VALUE";
            return Err(format!("an output's set needs a width; {advice}"));
        } else if terms.len() == limit {
            return Err(format!("such a variable has at most {limit} terms"));
        }
        terms.push((name, set));
        // Once one term speaks of an unknown value, it has the degree 0 in those that do not.
        if unknown.is_some() || !unknown_degrees.is_empty() {
            unknown_degrees.resize(terms.len() - 1, 0.0);
            unknown_degrees.push(unknown.unwrap_or(0.0));
        }
        Ok(())
    }

    fn input_set(&self, tokens: &mut Tokens<'_>) -> Parsed<FuzzySet> {
        let all = self.base.inputs.last().map_or(&[][..], |input| &input.levels);
        if tokens.take("blank") {
            return Ok(FuzzySet::Blank);
        } else if !tokens.take("among") {
            return if all.is_empty() {
                set(tokens)
            } else {
                Err(tokens.unexpected("\"among\" and some of the input's levels"))
            };
        }
        let mut levels = tokens.list(|tokens| {
            let name = tokens.name()?;
            let found = self.levels.get(&name).or_else(|| self.levels.get(&name.to_lowercase()));
            found.copied().ok_or_else(|| unknown("level", &name, all.iter().map(String::as_str)))
        })?;
        levels.sort_unstable();
        Ok(FuzzySet::Among(levels))
    }

    fn find_term(&self, side: Side, index: usize, name: &str) -> Parsed<usize> {
        self.terms.get(&(side, index, name.to_lowercase())).copied().ok_or_else(|| {
            let variable =
                &if side == Side::Input { &self.base.inputs } else { &self.base.outputs }[index];
            unknown(
                &format!("term of {:?} named", variable.name),
                name,
                variable.terms.iter().map(|(term, _)| term.as_str()),
            )
        })
    }

    fn setting(&mut self, tokens: &mut Tokens<'_>) -> Parsed<()> {
        let (name, (), value) = (tokens.word()?, tokens.expect("=")?, tokens.word()?);
        let reasoning = &mut self.base.reasoning;
        match name.as_str() {
            "and" => reasoning.and = choose("operator", &value, &TNorm::ALL)?,
            "or" => reasoning.or = choose("operator", &value, &Aggregation::ALL)?,
            "implication" => reasoning.implication = choose(&name, &value, &TNorm::ALL)?,
            "aggregation" => reasoning.aggregation = choose(&name, &value, &Aggregation::ALL)?,
            "defuzzifier" => reasoning.defuzzifier = choose(&name, &value, &Defuzzifier::ALL)?,
            "combination" => reasoning.combination = choose(&name, &value, &Combination::ALL)?,
            _ => {
                let known =
                    ["and", "or", "implication", "aggregation", "defuzzifier", "combination"];
                return Err(unknown("setting", &name, known.into_iter()));
            }
        }
        Ok(())
    }

    fn premise(&self, tokens: &mut Tokens<'_>) -> Parsed<Premise> {
        let first = tokens.list(|tokens| self.find(Side::Input, &tokens.name()?))?;
        let has_is = tokens.take("is");
        if tokens.take("near") {
            return prototype(&first, tokens).map(Premise::Near);
        }
        let (&[input], true) = (&first[..], has_is) else {
            return Err(tokens.unexpected("\"is\" or \"near\""));
        };
        let (mut conditions, mut joins) = (vec![self.condition(input, tokens)?], Vec::new());
        while let Some(join) = ["and", "or"].into_iter().find(|word| tokens.take(word)) {
            joins.push(join);
            let input = self.find(Side::Input, &tokens.name()?)?;
            tokens.expect("is")?;
            conditions.push(self.condition(input, tokens)?);
        }
        match (joins.contains(&"and"), joins.contains(&"or")) {
            (true, true) => Err("a rule cannot mix AND and OR; write two rules".into()),
            (_, true) => Ok(Premise::Any(conditions)),
            _ => Ok(Premise::All(conditions)),
        }
    }

    fn condition(&self, input: usize, tokens: &mut Tokens<'_>) -> Parsed<Condition> {
        let is_negated = tokens.take("not");
        Ok(Condition {
            input,
            term: self.find_term(Side::Input, input, &tokens.name()?)?,
            is_negated,
        })
    }

    fn rule(&mut self, premise: Premise, tokens: &mut Tokens<'_>) -> Parsed<()> {
        let mut rule = FuzzyRule::new(premise, vec![self.conclusion(tokens)?]);
        while tokens.take("and") {
            let next = self.conclusion(tokens)?;
            if rule.conclusions.iter().any(|&(output, _)| output == next.0) {
                return Err("the rule names one output twice".into());
            }
            rule.conclusions.push(next);
        }
        if tokens.take("with") {
            rule.weight = Some(tokens.number()?)
                .filter(|weight| (0.0..=1.0).contains(weight))
                .ok_or("a weight is from 0 to 1")?;
        }
        self.base.rules.push(rule);
        Ok(())
    }

    fn conclusion(&mut self, tokens: &mut Tokens<'_>) -> Parsed<(usize, Conclusion)> {
        self.conclusions += 1;
        if self.conclusions > MOST_CONCLUSIONS || self.coefficients > MOST_COEFFICIENTS {
            return Err(format!(
                "the limits are {MOST_CONCLUSIONS} conclusions and {MOST_COEFFICIENTS} coefficients"
            ));
        }
        let name = tokens.name()?;
        if tokens.take("=") {
            return Ok((self.find(Side::Output, &name)?, Conclusion::Linear(self.sum(tokens)?)));
        } else if !tokens.take("is") {
            return Err(tokens.unexpected("\"is\" or \"=\""));
        }
        match &self.base.target {
            Some(target) if target.to_lowercase() == name.to_lowercase() => {
                Ok((self.find(Side::Output, &tokens.name()?)?, Conclusion::Class))
            }
            Some(target) => Err(unknown("output", &name, [target.as_str()].into_iter())),
            None => {
                let output = self.find(Side::Output, &name)?;
                Ok((
                    output,
                    Conclusion::Term(self.find_term(Side::Output, output, &tokens.name()?)?),
                ))
            }
        }
    }

    /// The intercept and slopes of a sum such as `3 - 0.5 * Flow + Level`.
    fn sum(&mut self, tokens: &mut Tokens<'_>) -> Parsed<Vec<f64>> {
        let (mut coefficients, mut next) = (vec![0.0], tokens.sign().or(Some(1.0)));
        while let Some(sign) = next {
            let number = tokens.unsigned();
            let at = match number.is_none() || tokens.take("*") {
                true => 1 + self.find(Side::Input, &tokens.name()?)?,
                false => 0,
            };
            if let Some(input) =
                self.base.inputs.get(at.wrapping_sub(1)).filter(|input| !input.levels.is_empty())
            {
                return Err(format!(
                    "{:?} is a category, and so cannot be part of a sum",
                    input.name
                ));
            }
            let factor = if number.is_none() && tokens.take("*") {
                tokens.number()?
            } else {
                number.unwrap_or(1.0)
            };
            coefficients.resize(coefficients.len().max(at + 1), 0.0);
            coefficients[at] += sign * factor;
            next = tokens.sign();
        }
        self.coefficients += coefficients.len();
        Ok(coefficients)
    }
}

fn set(tokens: &mut Tokens<'_>) -> Parsed<FuzzySet> {
    let shape = tokens.word()?;
    let (count, numbers) =
        (choose("shape", &shape, &FuzzySet::SHAPES)?, tokens.list(Tokens::number)?);
    let miscounted =
        || format!("{shape} takes {count} numbers, not {}; decimals take a point", numbers.len());
    let set = FuzzySet::from_parts(&shape, &numbers).ok_or_else(miscounted)?;
    Some(set)
        .filter(FuzzySet::is_valid)
        .ok_or("corners must rise from left to right, and a width must be above 0".into())
}

fn prototype(inputs: &[usize], tokens: &mut Tokens<'_>) -> Parsed<Prototype> {
    let (centre, (), widths) =
        (tokens.list(Tokens::number)?, tokens.expect("within")?, tokens.list(Tokens::number)?);
    if centre.len() != inputs.len()
        || widths.len() != inputs.len()
        || widths.iter().any(|&width| width <= 0.0)
    {
        return Err("each input needs a centre, and a width above 0; decimals take a point".into());
    }
    let is_cauchy = tokens.take("by")
        && choose("shape", &tokens.word()?, &[("gaussian", false), ("cauchy", true)])?;
    let axes = inputs
        .iter()
        .zip(centre)
        .zip(widths)
        .map(|((&input, centre), width)| (input, [centre, width]));
    Ok(Prototype { axes: axes.collect(), is_cauchy })
}

fn choose<T: Copy>(kind: &str, name: &str, all: &[(&str, T)]) -> Parsed<T> {
    let found = all.iter().find(|&&(word, _)| word == name);
    found
        .map(|&(_, choice)| choice)
        .ok_or_else(|| unknown(kind, name, all.iter().map(|&(word, _)| word)))
}

fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    match known.take(20).collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => {
            format!("there is no {kind} {name:?}; declare it above this line")
        }
        some => format!("there is no {kind} {name:?}; choose from {some}"),
    }
}

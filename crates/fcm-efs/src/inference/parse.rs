//! Reads a rule base in our own format.

use std::collections::HashMap;
use std::str::FromStr;

use fcm_data::pipeline::DatePart;

use super::builder::{Builder, MISSHAPEN, Parsed, at_line, choose, unknown};
use super::tokens::Tokens;
use super::{
    DateSource, Fallback, FuzzySet, Indicator, OwnOperators, ParseError, RuleBase, Side, Variable,
};

#[derive(Default)]
struct Parser {
    builder: Builder,
    /// The levels of the last input.
    levels: HashMap<String, u32>,
    /// The variable that the next term belongs to.
    open: Option<(Side, usize)>,
}

/// The lines of `text` end in `\n`.
pub(super) fn read(text: &str) -> Result<RuleBase, ParseError> {
    let mut parser = Parser::default();
    for (line, text) in (1..).zip(text.lines()) {
        parser.line(text).map_err(at_line(line))?;
    }
    if parser.builder.base.inputs.is_empty() || parser.builder.base.rules.is_empty() {
        return Err(ParseError::Whole("a rule base needs an input, an output and a rule".into()));
    }
    parser.builder.finish()
}

/// From a text such as `triangle 0 0.5 1`.
impl FromStr for FuzzySet {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        whole(text, set)
    }
}

/// From `blank`, `interpolate`, `previous`, `previous or 0` or a number.
impl FromStr for Fallback {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        whole(text, fallback)
    }
}

fn whole<T>(text: &str, read: fn(&mut Tokens<'_>) -> Parsed<T>) -> Result<T, ParseError> {
    let all = |mut tokens: Tokens<'_>| {
        let parsed = read(&mut tokens)?;
        if tokens.is_empty() { Ok(parsed) } else { Err(tokens.unexpected("no more")) }
    };
    Tokens::of(text).and_then(all).map_err(ParseError::Whole)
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
            let (mut own, name) = (OwnOperators::default(), tokens.word()?);
            own.set(
                &name,
                tokens.expect("=").and_then(|()| tokens.word())?.as_str(),
                &OwnOperators::NAMES,
            )?;
            self.builder.base.reasoning = own.over(self.builder.base.reasoning);
        } else if tokens.is_next("always") || tokens.is_next("if") {
            let mut rule = self.builder.sentence(tokens)?;
            while tokens.take(";") {
                let (name, (), value) = (tokens.word()?, tokens.expect("=")?, tokens.word()?);
                rule.operators.set(&name, &value, &OwnOperators::NAMES[..3])?;
            }
            self.builder.add_rule(rule)?;
        } else if let Some((side, variable)) = open {
            self.term(side, variable, tokens)?;
        } else {
            return Err(tokens.unexpected("input, output, classes, set, IF or ALWAYS"));
        }
        tokens.end()
    }

    fn variable(&mut self, side: Side, tokens: &mut Tokens<'_>) -> Parsed<()> {
        let mut variable = Variable::new(tokens.name()?);
        if side == Side::Output && self.builder.base.target.is_some() {
            return Err("a rule base has classes or outputs, not both".into());
        } else if tokens.take("from") {
            source(&mut variable, side, tokens)?;
        }
        if tokens.take(":") && side == Side::Input && !tokens.is_empty() {
            variable.levels = tokens.list(Tokens::name)?;
        }
        while tokens.take(";") {
            option(&mut variable, side, tokens)?;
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
        self.open = Some((side, self.builder.declare(side, variable)?));
        Ok(())
    }

    fn classes(&mut self, tokens: &mut Tokens<'_>) -> Parsed<()> {
        if !self.builder.base.outputs.is_empty() {
            return Err("a rule base has one line of classes, and then no outputs".into());
        }
        self.builder.base.target = Some(tokens.name()?);
        tokens.expect(":")?;
        let names = tokens.list(Tokens::name)?.into_iter();
        names
            .map(Variable::new)
            .try_for_each(|class| self.builder.declare(Side::Output, class).map(drop))
    }

    fn term(&mut self, side: Side, variable: usize, tokens: &mut Tokens<'_>) -> Parsed<()> {
        let (name, ()) = (tokens.name()?, tokens.expect(":")?);
        self.open = Some((side, variable));
        if side == Side::Output {
            let set = match () {
                () if tokens.take("value") => FuzzySet::Value(self.builder.sum(tokens)?),
                () if tokens.take("formula") => self.builder.formula(&tokens.name()?, variable)?,
                () => set(tokens)?,
            };
            return self.builder.add_term(side, variable, name, set).map(drop);
        }
        let set = self.input_set(variable, tokens)?;
        let mut unknown = (set == FuzzySet::Blank).then_some(1.0);
        if tokens.take("or") {
            let (degree, (), ()) =
                (tokens.number()?, tokens.expect("if")?, tokens.expect("unknown")?);
            let degree = Some(degree).filter(|degree| (0.0..=1.0).contains(degree));
            unknown = Some(degree.ok_or("a degree is from 0 to 1")?);
        }
        let term = self.builder.add_term(side, variable, name, set)?;
        // Once one term speaks of an unknown value, it has the degree 0 in those that do not.
        let degrees = &mut self.builder.base.inputs[variable].unknown_degrees;
        if unknown.is_some() || !degrees.is_empty() {
            degrees.resize(term, 0.0);
            degrees.push(unknown.unwrap_or(0.0));
        }
        Ok(())
    }

    fn input_set(&self, input: usize, tokens: &mut Tokens<'_>) -> Parsed<FuzzySet> {
        let all = &self.builder.base.inputs[input].levels;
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
}

/// What follows `from`: a range, a part of a column's dates, or a column's level.
fn source(variable: &mut Variable, side: Side, tokens: &mut Tokens<'_>) -> Parsed<()> {
    let parts = [DatePart::Trend, DatePart::Weekday, DatePart::Season, DatePart::Hour];
    if side == Side::Input && tokens.has_keyword("is") {
        let (column, (), level) = (tokens.name()?, tokens.expect("is")?, tokens.name()?);
        variable.indicator = Some(Indicator { column, level });
    } else if let Some(part) =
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
        variable.range = Some([low, high]);
    }
    Ok(())
}

/// What follows a `;` in a variable's line.
fn option(variable: &mut Variable, side: Side, tokens: &mut Tokens<'_>) -> Parsed<()> {
    let name = tokens.word()?;
    if name == "clamped" {
        variable.is_clamped = true;
        return variable
            .range
            .map(drop)
            .ok_or("only a variable with a range can be clamped".into());
    }
    tokens.expect("=")?;
    match (side, name.as_str()) {
        (Side::Input, "blank") => variable.blank_value = Some(tokens.number()?),
        (Side::Input, _) => return Err(unknown("option", &name, ["clamped", "blank"].into_iter())),
        (Side::Output, "otherwise") => variable.fallback = fallback(tokens)?,
        (Side::Output, _) => {
            let known = [&OwnOperators::NAMES[3..], &["otherwise", "clamped"]].concat();
            variable.operators.set(&name, &tokens.word()?, &known)?;
        }
    }
    Ok(())
}

fn fallback(tokens: &mut Tokens<'_>) -> Parsed<Fallback> {
    Ok(match () {
        () if tokens.take("blank") => Fallback::Blank,
        () if tokens.take("interpolate") => Fallback::Interpolate,
        () if tokens.take("previous") => {
            Fallback::Previous(tokens.take("or").then(|| tokens.number()).transpose()?)
        }
        () => Fallback::Value(tokens.number().map_err(|error| {
            error.replacen("a number", "a number, or interpolate, previous or blank", 1)
        })?),
    })
}

fn set(tokens: &mut Tokens<'_>) -> Parsed<FuzzySet> {
    let (is_complement, shape) = (tokens.take("not"), tokens.word()?);
    let (count, numbers) =
        (choose("shape", &shape, &FuzzySet::SHAPES)?, tokens.list(Tokens::number)?);
    let miscounted = || {
        let count = if count == 0 { "pairs of".into() } else { count.to_string() };
        format!("{shape} takes {count} numbers, not {}; decimals take a point", numbers.len())
    };
    let set = FuzzySet::from_parts(&shape, &numbers).ok_or_else(miscounted)?;
    let set = if is_complement { FuzzySet::Complement(set.into()) } else { set };
    Some(set).filter(FuzzySet::is_valid).ok_or(MISSHAPEN.into())
}

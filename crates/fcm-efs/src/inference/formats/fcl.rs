//! Reads the Fuzzy Control Language of IEC 61131-7, also as jFuzzyLogic and fuzzylite write it.

use std::collections::HashMap;

use super::draft::{self, Declared, Term};
use super::fcl_text::{Cursor, without_comments};
use super::names::{self, DEFUZZIFIERS, FCL_SHAPES, S_NORMS, Spelling::Fcl, T_NORMS};
use crate::inference::builder::{Parsed, at_line};
use crate::inference::{
    Aggregation, Defuzzifier, FuzzySet, OwnOperators, ParseError, RuleBase, Side, TNorm,
};

struct Reader<'a> {
    text: Cursor<'a>,
    variables: Vec<Declared>,
    /// By their names in lower case.
    indices: HashMap<String, usize>,
    blocks: Vec<Block<'a>>,
    is_fuzzylite: bool,
}

#[derive(Default)]
struct Block<'a> {
    is_disabled: bool,
    operators: OwnOperators,
    accumulation: Option<Aggregation>,
    rules: Vec<(usize, &'a str)>,
}

pub(super) fn read(original: &str) -> Result<RuleBase, ParseError> {
    let (text, is_fuzzylite) = (without_comments(original)?, draft::is_from_fuzzylite(original));
    let (variables, indices, blocks) = Default::default();
    let mut reader = Reader { text: Cursor::new(&text), variables, indices, blocks, is_fuzzylite };
    reader.function_block().map_err(|problem| at_line(reader.text.line())(problem))?;

    let mut builder = draft::declare_all(reader.variables)?;
    for block in reader.blocks.iter().filter(|block| !block.is_disabled) {
        for &(line, text) in &block.rules {
            let mut add = || {
                let mut rule = draft::rule(&mut builder, text, block.operators)?;
                for (&(output, _), accumulation) in
                    rule.conclusions.iter().zip(block.accumulation.iter().cycle())
                {
                    let output = &mut builder.base.outputs[output];
                    if output.operators.aggregation.get_or_insert(*accumulation) != accumulation {
                        return Err(format!(
                            "two methods of accumulation for {:?} are not supported",
                            output.name
                        ));
                    }
                }
                if reader.is_fuzzylite {
                    draft::carry_hedges(&mut rule)?;
                }
                builder.add_rule(rule)
            };
            add().map_err(at_line(line))?;
        }
    }
    for output in 0..builder.base.outputs.len() {
        let defuzzifier = builder.base.output_operators(output).defuzzifier;
        let is_summed = reader.is_fuzzylite && defuzzifier.is_weighted();
        let operators = &mut builder.base.outputs[output].operators;
        operators.aggregation.get_or_insert(if is_summed {
            Aggregation::Sum
        } else {
            Aggregation::Max
        });
        operators.defuzzifier = Some(defuzzifier);
    }
    draft::finish(builder)
}

impl Reader<'_> {
    fn function_block(&mut self) -> Parsed<()> {
        self.text.expect("FUNCTION_BLOCK")?;
        if !self.text.is_next("VAR_INPUT") && !self.text.is_next("VAR_OUTPUT") {
            self.text.word()?;
        }
        loop {
            match self.text.word()?.to_uppercase().as_str() {
                "VAR_INPUT" => self.declarations(Side::Input)?,
                "VAR_OUTPUT" => self.declarations(Side::Output)?,
                "FUZZIFY" => self.variable(Side::Input, "END_FUZZIFY")?,
                "DEFUZZIFY" => self.variable(Side::Output, "END_DEFUZZIFY")?,
                "RULEBLOCK" => self.rule_block()?,
                "END_FUNCTION_BLOCK" if self.text.is_at_end() => return Ok(()),
                "END_FUNCTION_BLOCK" => {
                    return Err(
                        "a second function block, or other text after the first, is not supported"
                            .into(),
                    );
                }
                other => return Err(unsupported(other)),
            }
        }
    }

    fn declarations(&mut self, side: Side) -> Parsed<()> {
        while !self.text.take("END_VAR") {
            if self.text.take("RANGE") {
                let (ends, declared) = (self.text.value(":=")?, self.variables.last_mut());
                declared.ok_or("the range belongs to no variable")?.set_range(&range(ends)?)?;
                continue;
            }
            loop {
                let name = self.text.word()?;
                if self.indices.insert(name.to_lowercase(), self.variables.len()).is_some() {
                    return Err(format!("{name:?} is declared twice"));
                }
                self.variables.push(Declared::new(self.text.line(), side, name));
                if !self.text.take(",") {
                    break;
                }
            }
            let kinds = ["REAL", "LREAL", "INT", "DINT"].map(|kind| (kind, ()));
            names::find("type", self.text.value(":")?, kinds.into_iter())?;
        }
        Ok(())
    }

    fn variable(&mut self, side: Side, end: &str) -> Parsed<()> {
        let name = self.text.word()?;
        let index =
            self.indices.get(&name.to_lowercase()).filter(|&&at| self.variables[at].side == side);
        let section = if side == Side::Input { "VAR_INPUT" } else { "VAR_OUTPUT" };
        let declared = &mut self.variables
            [*index.ok_or_else(|| format!("{name:?} is not declared in {section}"))?];
        declared.line = self.text.line();
        while !self.text.take(end) {
            let (key, text, operators) = (
                self.text.word()?.to_uppercase(),
                &mut self.text,
                &mut declared.variable.operators,
            );
            match (key.as_str(), side) {
                ("TERM", _) => {
                    let name = text.word()?;
                    declared.terms.push((text.line(), name.into(), term(text.value(":=")?, side)?));
                }
                ("RANGE", _) => declared.set_range(&range(text.value(":=")?)?)?,
                ("ENABLED", _) if text.value(":")?.eq_ignore_ascii_case("TRUE") => {}
                ("ENABLED", _) => {
                    return Err("a variable that is not enabled is not supported".into());
                }
                ("LOCK", _) => {
                    for lock in text.value(":")?.split('|') {
                        match names::find(
                            "lock",
                            lock.trim(),
                            [("RANGE", true), ("PREVIOUS", false)].into_iter(),
                        )? {
                            true => declared.variable.is_clamped = true,
                            false => declared.keep_previous(),
                        }
                    }
                }
                ("METHOD", Side::Output) => {
                    operators.defuzzifier =
                        Some(Fcl.find("method", text.value(":")?, &DEFUZZIFIERS)?)
                }
                ("ACCU", Side::Output) => {
                    operators.aggregation = Some(accumulation(text.value(":")?, self.is_fuzzylite)?)
                }
                ("DEFAULT", Side::Output) => {
                    for part in text.value(":=")?.split('|').map(str::trim) {
                        match part.eq_ignore_ascii_case("NC") {
                            true => declared.keep_previous(),
                            false => declared.set_default(names::number(part)?),
                        }
                    }
                }
                _ => return Err(unsupported(&key)),
            }
        }
        let by_maxima = [
            Defuzzifier::MeanOfMaxima,
            Defuzzifier::SmallestOfMaxima,
            Defuzzifier::LargestOfMaxima,
        ];
        if declared.variable.operators.defuzzifier.is_some_and(|own| by_maxima.contains(&own)) {
            for (.., term) in &mut declared.terms {
                if let Term::Constant(value) = *term {
                    // Only a set has maxima, so a singleton becomes the narrowest one.
                    *term =
                        Term::Set(FuzzySet::Triangle([value.next_down(), value, value.next_up()]));
                }
            }
        }
        Ok(())
    }

    fn rule_block(&mut self) -> Parsed<()> {
        let keys = ["AND", "OR", "ACT", "ACCU", "RULE", "ENABLED", "END_RULEBLOCK"];
        if !keys.iter().any(|key| self.text.is_next(key)) {
            self.text.word()?;
        }
        let (mut block, text) = (Block::default(), &mut self.text);
        let own = &mut block.operators;
        while !text.take("END_RULEBLOCK") {
            match text.word()?.to_uppercase().as_str() {
                "AND" => own.and = Some(Fcl.find("operator", text.value(":")?, &T_NORMS)?),
                "OR" => own.or = Some(Fcl.find("operator", text.value(":")?, &S_NORMS)?),
                "ACT" => {
                    own.implication = Some(Fcl.find("operator", text.value(":")?, &T_NORMS)?)
                }
                "ACCU" => {
                    block.accumulation = Some(accumulation(text.value(":")?, self.is_fuzzylite)?)
                }
                "ENABLED" => block.is_disabled = !text.value(":")?.eq_ignore_ascii_case("TRUE"),
                "RULE" => {
                    text.word().and_then(|_| text.expect(":"))?;
                    let (line, (rule, has_semicolon)) = (text.line(), text.rule());
                    self.is_fuzzylite |= !has_semicolon && block.rules.is_empty();
                    block.rules.push((line, rule));
                }
                other => return Err(unsupported(other)),
            }
        }
        // The standard pairs AND and OR by De Morgan's laws, so one of them may be left out.
        let partner =
            TNorm::ALL.into_iter().map(|(_, and)| and).find(|and| Some(and.dual()) == own.or);
        let and = *own.and.get_or_insert(partner.unwrap_or_default());
        own.or.get_or_insert(and.dual());
        own.implication.get_or_insert_default();
        self.blocks.push(block);
        Ok(())
    }
}

/// Points, a single value, or a named shape.
fn term(text: &str, side: Side) -> Parsed<Term> {
    if text.starts_with('(') {
        let mut numbers = Vec::new();
        for point in text.split_terminator(')') {
            match names::numbers(point)?[..] {
                [value, degree] => numbers.extend([value, degree]),
                _ => return Err("a point is (VALUE, DEGREE); decimals take a point".into()),
            }
        }
        return Ok(Term::Set(FuzzySet::Points(numbers)));
    } else if !text.starts_with(char::is_alphabetic) {
        let value = names::number(text)?;
        return Ok(if side == Side::Input {
            Term::Set(FuzzySet::Triangle([value; 3]))
        } else {
            Term::Constant(value)
        });
    }
    let (shape, rest) =
        text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
    Term::parse(shape, rest, &FCL_SHAPES)
}

/// From `(0 .. 10)`.
fn range(text: &str) -> Parsed<Vec<f64>> {
    names::numbers(&text.replace("..", " "))
}

fn accumulation(name: &str, is_fuzzylite: bool) -> Parsed<Aggregation> {
    // The standard divides the whole sum by its height, which moves no defuzzifier's answer.
    match name.eq_ignore_ascii_case("NSUM") && !is_fuzzylite {
        true => Ok(Aggregation::Sum),
        false => Fcl.find("method of accumulation", name, &S_NORMS),
    }
}

fn unsupported(word: &str) -> String {
    format!("{word:?} is not supported here")
}

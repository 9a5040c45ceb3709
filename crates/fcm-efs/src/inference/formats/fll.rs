//! Reads the FuzzyLite Language.

use super::draft::{self, Declared, Term};
use super::names::{self, DEFUZZIFIERS, S_NORMS, Spelling::Fll, T_NORMS};
use crate::inference::builder::{Builder, Parsed, at_line};
use crate::inference::{Aggregation, Clause, FuzzyRule, OwnOperators, ParseError, RuleBase, Side};

#[derive(Default)]
struct Reader<'a> {
    variables: Vec<Declared>,
    /// For each variable, the name that it had before it was made an identifier, if any.
    full_names: Vec<Option<&'a str>>,
    blocks: Vec<Block<'a>>,
    section: Section,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    Engine,
    Variable,
    Block,
}

#[derive(Default)]
struct Block<'a> {
    is_disabled: bool,
    operators: OwnOperators,
    rules: Vec<(usize, &'a str)>,
}

pub(super) fn read(text: &str) -> Result<RuleBase, ParseError> {
    let mut reader = Reader::default();
    for (line, text) in (1..).zip(text.lines()) {
        reader.line(line, text).map_err(at_line(line))?;
    }
    let Reader { mut variables, full_names, blocks, .. } = reader;
    for output in variables.iter_mut().filter(|declared| declared.side == Side::Output) {
        settle_operators(output).map_err(at_line(output.line))?;
    }
    let sides: Vec<_> = variables.iter().map(|declared| declared.side).collect();
    let mut builder = draft::declare_all(variables)?;
    for block in blocks.iter().filter(|block| !block.is_disabled) {
        for &(line, text) in &block.rules {
            add_rule(&mut builder, text, block.operators).map_err(at_line(line))?;
        }
    }
    let (mut inputs, mut outputs) =
        (builder.base.inputs.iter_mut(), builder.base.outputs.iter_mut());
    for (side, name) in sides.into_iter().zip(full_names) {
        if let (Some(variable), Some(name)) =
            (if side == Side::Input { inputs.next() } else { outputs.next() }, name)
        {
            variable.name = name.into();
        }
    }
    draft::finish(builder)
}

/// What begins the description of a variable whose name is no identifier.
pub(super) const FULL_NAME: &str = "named ";

impl<'a> Reader<'a> {
    fn line(&mut self, line: usize, text: &'a str) -> Parsed<()> {
        let text = text.split('#').next().unwrap_or_default().trim();
        if text.is_empty() {
            return Ok(());
        }
        let (key, value) = text.split_once(':').ok_or("expected KEY: VALUE")?;
        let (lower, value) = (key.trim().to_lowercase(), value.trim());
        match (lower.as_str(), self.section, self.variables.last_mut(), self.blocks.last_mut()) {
            ("engine", Section::Engine, ..) => {}
            ("inputvariable" | "outputvariable", ..) if !value.is_empty() => {
                let side = if lower == "inputvariable" { Side::Input } else { Side::Output };
                self.variables.push(Declared::new(line, side, value));
                self.full_names.push(None);
                self.section = Section::Variable;
            }
            ("inputvariable" | "outputvariable", ..) => {
                return Err("the variable has no name".into());
            }
            ("ruleblock", ..) => {
                self.blocks.push(Block::default());
                self.section = Section::Block;
            }
            ("description", Section::Variable, Some(declared), _) => {
                let is_own = |name: &&str| {
                    declared.variable.name.starts_with(&super::fll_export::identifier(name))
                };
                let name = value.strip_prefix(FULL_NAME).filter(is_own);
                self.full_names.last_mut().into_iter().for_each(|own| *own = name);
            }
            ("description", ..) => {}
            (_, Section::Variable, Some(declared), _) => describe(declared, line, &lower, value)?,
            (_, Section::Block, _, Some(block)) => block.describe(line, &lower, value)?,
            _ => return Err(unsupported(key)),
        }
        Ok(())
    }
}

fn describe(declared: &mut Declared, line: usize, key: &str, value: &str) -> Parsed<()> {
    let (words, operators) =
        (&mut value.splitn(2, char::is_whitespace), &mut declared.variable.operators);
    let (first, rest) = (words.next().unwrap_or_default(), words.next().unwrap_or_default().trim());
    match (key, declared.side) {
        ("enabled", _) if truth(value)? => {}
        ("enabled", _) => return Err("a variable that is not enabled is not supported".into()),
        ("range", _) => declared.set_range(&names::numbers(value)?)?,
        ("lock-range", _) => declared.variable.is_clamped = truth(value)?,
        ("term", _) => {
            let (shape, numbers) =
                rest.split_once(char::is_whitespace).ok_or("expected term: NAME SHAPE NUMBERS")?;
            declared.terms.push((line, first.into(), Term::parse(shape, numbers, &[])?));
        }
        ("aggregation" | "accumulation", Side::Output) => {
            operators.aggregation = unless_none(value, |name| Fll.find(key, name, &S_NORMS))?;
        }
        // An area is measured more finely than at any resolution that follows.
        ("defuzzifier", Side::Output) => {
            operators.defuzzifier = unless_none(first, |name| Fll.find(key, name, &DEFUZZIFIERS))?;
            let kinds = ["", "automatic", "takagisugeno", "tsukamoto"];
            if !kinds.contains(&rest.to_lowercase().as_str()) && rest.parse::<u64>().is_err() {
                return Err(format!("the kind of defuzzifier {rest:?} is not supported"));
            }
        }
        ("default", Side::Output) => declared.set_default(names::number(value)?),
        ("lock-previous" | "lock-valid", Side::Output) if truth(value)? => declared.keep_previous(),
        ("lock-previous" | "lock-valid", Side::Output) => {}
        _ => return Err(unsupported(key)),
    }
    Ok(())
}

impl<'a> Block<'a> {
    fn describe(&mut self, line: usize, key: &str, value: &'a str) -> Parsed<()> {
        let t_norm = || unless_none(value, |name| Fll.find(key, name, &T_NORMS));
        match key {
            "enabled" => self.is_disabled = !truth(value)?,
            "conjunction" => self.operators.and = t_norm()?,
            "disjunction" => {
                self.operators.or = unless_none(value, |name| Fll.find(key, name, &S_NORMS))?
            }
            "implication" => self.operators.implication = t_norm()?,
            "activation" if ["general", "none", ""].contains(&value.to_lowercase().as_str()) => {}
            // Up to fuzzylite 5, this was the implication's key.
            "activation" => {
                let other =
                    |_| format!("the activation {value:?} is not supported; fcm has General");
                self.operators.implication = t_norm().map_err(other)?;
            }
            "rule" => self.rules.push((line, value)),
            _ => return Err(unsupported(key)),
        }
        Ok(())
    }
}

fn settle_operators(output: &mut Declared) -> Parsed<()> {
    let (has_values, operators) = (output.has_values(), &mut output.variable.operators);
    match operators.defuzzifier.ok_or("the output has no defuzzifier")? {
        weighted if weighted.is_weighted() => {
            operators.aggregation.get_or_insert(Aggregation::Sum);
            Ok(())
        }
        _ if has_values => {
            Err("a Constant, Linear or Function term needs WeightedAverage or WeightedSum".into())
        }
        _ => operators.aggregation.map(drop).ok_or("the output has no aggregation".into()),
    }
}

fn add_rule(builder: &mut Builder, text: &str, operators: OwnOperators) -> Parsed<()> {
    let mut rule = draft::rule(builder, text, operators)?;
    match lacking(&rule, &builder.base) {
        Some(key) => Err(format!("the rule needs a {key}, and its block has none")),
        None => draft::carry_hedges(&mut rule).and_then(|()| builder.add_rule(rule)),
    }
}

/// An operator that a rule uses and does not have. FLL has no defaults for them.
fn lacking(rule: &FuzzyRule, base: &RuleBase) -> Option<&'static str> {
    let (clause, own) = (rule.premise.clause()?, rule.operators);
    let is_cut = |&(output, _): &(usize, _)| {
        !base.outputs[output].operators.over(base.reasoning).defuzzifier.is_weighted()
    };
    let needs = [
        (
            "conjunction",
            own.and.is_none()
                && clause.has(&|own| matches!(own, Clause::All(all) if all.len() > 1)),
        ),
        ("disjunction", own.or.is_none() && clause.has(&|own| matches!(own, Clause::Any(_)))),
        ("method of implication", own.implication.is_none() && rule.conclusions.iter().any(is_cut)),
    ];
    needs.into_iter().find(|&(_, is_needed)| is_needed).map(|(key, _)| key)
}

fn unless_none<T>(name: &str, find: impl Fn(&str) -> Parsed<T>) -> Parsed<Option<T>> {
    (!name.is_empty() && !name.eq_ignore_ascii_case("none")).then(|| find(name)).transpose()
}

fn truth(value: &str) -> Parsed<bool> {
    value.to_lowercase().parse().map_err(|_| format!("expected true or false, found {value:?}"))
}

fn unsupported(key: &str) -> String {
    format!("the key {:?} is not supported here", key.trim())
}

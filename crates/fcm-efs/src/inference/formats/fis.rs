//! Reads MATLAB's FIS, also as Octave and fuzzylite write it.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::draft::{self, Declared, Term};
use super::names::{
    self, DEFUZZIFIERS, FURTHER_FIS_SHAPES, MATLAB_SHAPES, S_NORMS, Spelling::Fis, T_NORMS,
};
use crate::inference::builder::{Builder, Parsed, at_line};
use crate::inference::{
    Aggregation, Clause, Conclusion, FuzzyRule, FuzzySet, Hedge, OwnOperators, ParseError,
    RuleBase, Side, Statement,
};

/// Each count that the file states, with its line.
type Counts = BTreeMap<String, (usize, f64)>;

#[derive(Default)]
struct Reader<'a> {
    operators: OwnOperators,
    counts: Counts,
    variables: Vec<Declared>,
    /// For each variable, any count of its terms.
    term_counts: Vec<Option<(usize, f64)>>,
    /// The names of the last variable's terms.
    term_names: HashSet<String>,
    declared: HashMap<Side, usize>,
    rules: Vec<(usize, &'a str)>,
    section: Option<Section>,
}

#[derive(Clone, Copy)]
enum Section {
    System,
    Variable,
    Rules,
}

pub(super) fn read(text: &str) -> Result<RuleBase, ParseError> {
    let mut reader = Reader::default();
    for (line, text) in (1..).zip(text.lines().map(str::trim)) {
        if !text.is_empty() && !text.starts_with(['#', '%']) {
            reader.line(line, text).map_err(at_line(line))?;
        }
    }
    reader.check_counts()?;
    let Reader { mut variables, operators, rules, .. } = reader;
    for output in variables.iter_mut().filter(|declared| declared.side == Side::Output) {
        // A Sugeno system sums its rules, whatever `AggMethod` says.
        let is_weighted =
            output.has_values() || operators.defuzzifier.is_some_and(|own| own.is_weighted());
        let aggregation = if is_weighted { Some(Aggregation::Sum) } else { operators.aggregation };
        output.variable.operators = OwnOperators { aggregation, ..OwnOperators::default() };
    }
    let (mut builder, is_fuzzylite) =
        (draft::declare_all(variables)?, draft::is_from_fuzzylite(text));
    builder.base.reasoning = operators.over(builder.base.reasoning);
    for (line, text) in rules {
        rule(&mut builder, text, is_fuzzylite)
            // A rule whose outputs are all 0 concludes nothing.
            .and_then(
                |rule| if rule.conclusions.is_empty() { Ok(()) } else { builder.add_rule(rule) },
            )
            .map_err(at_line(line))?;
    }
    draft::finish(builder)
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: usize, text: &'a str) -> Parsed<()> {
        if let Some(title) = text.strip_prefix('[') {
            return self.begin(line, title.trim_end_matches(']').trim());
        } else if let Some(Section::Rules) = self.section {
            self.rules.push((line, text));
            return Ok(());
        }
        let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE")?;
        let (lower, value) = (key.trim().to_lowercase(), value.trim());
        let is_known = match self.section {
            Some(Section::System) => self.describe_system(line, lower, value)?,
            _ => self.describe_variable(line, &lower, value)?,
        };
        if is_known {
            Ok(())
        } else {
            Err(format!("the key {:?} is not supported here", key.trim()))
        }
    }

    fn begin(&mut self, line: usize, title: &str) -> Parsed<()> {
        let lower = title.to_lowercase();
        let numbered = |(word, side): (&str, Side)| {
            Some((side, lower.strip_prefix(word)?.parse::<usize>().ok()?))
        };
        self.section = Some(
            match [("input", Side::Input), ("output", Side::Output)].into_iter().find_map(numbered)
            {
                Some((side, number)) => {
                    let count = self.declared.entry(side).or_default();
                    *count += 1;
                    if number != *count {
                        return Err(format!("[{title}] is out of order; expected number {count}"));
                    }
                    self.variables.push(Declared::new(line, side, &lower));
                    self.term_counts.push(None);
                    self.term_names.clear();
                    Section::Variable
                }
                None if lower == "system" && self.section.is_none() => Section::System,
                None if lower == "rules" => Section::Rules,
                None => return Err(format!("the section [{title}] is not supported here")),
            },
        );
        Ok(())
    }

    fn describe_system(&mut self, line: usize, key: String, value: &str) -> Parsed<bool> {
        let (word, operators) = (unquoted(value), &mut self.operators);
        let t_norm = || {
            Fis.find("method", if word == "algebraic_product" { "prod" } else { word }, &T_NORMS)
        };
        match key.as_str() {
            "name" | "version" => {}
            "type" => {
                let kinds = ["mamdani", "sugeno", "larsen", "tsukamoto", "hybrid"];
                names::find("type", word, kinds.into_iter().map(|kind| (kind, ())))?;
            }
            "numinputs" | "numoutputs" | "numrules" => {
                self.counts.insert(key, (line, names::number(value)?));
            }
            "andmethod" => operators.and = Some(t_norm()?),
            "impmethod" => operators.implication = Some(t_norm()?),
            "ormethod" => operators.or = Some(Fis.find("method", word, &S_NORMS)?),
            "aggmethod" => operators.aggregation = Some(Fis.find("method", word, &S_NORMS)?),
            "defuzzmethod" => {
                operators.defuzzifier = Some(Fis.find("method", word, &DEFUZZIFIERS)?)
            }
            "disablestructuralchecks" => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn describe_variable(&mut self, line: usize, key: &str, value: &str) -> Parsed<bool> {
        let (Some(declared), Some(count)) =
            (self.variables.last_mut(), self.term_counts.last_mut())
        else {
            return Ok(false);
        };
        let number = declared.terms.len() + 1;
        match key {
            "name" => declared.variable.name = unquoted(value).into(),
            "range" => declared.set_range(&names::numbers(value)?)?,
            "nummfs" => *count = Some((line, names::number(value)?)),
            "default" if declared.side == Side::Output => {
                declared.set_default(names::number(value)?)
            }
            "lockprevious" if declared.side == Side::Output && value == "1" => {
                declared.keep_previous()
            }
            "lockrange" if value == "1" => declared.variable.is_clamped = true,
            "lockprevious" | "lockrange" if value == "0" => {}
            "enabled" if value == "1" => {}
            _ if key == format!("mf{number}") => {
                let (name, term) = term(value)?;
                // Rules go by number, so MATLAB lets terms share a name.
                let is_new = self.term_names.insert(name.into());
                declared.terms.push((
                    line,
                    if is_new { name.into() } else { format!("{name} {number}") },
                    term,
                ));
            }
            _ if key.starts_with("mf") => {
                return Err(format!("the terms are out of order; expected MF{number}"));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// A wrong count shows a file that was cut off or half edited.
    fn check_counts(&self) -> Result<(), ParseError> {
        let of_side = |side| self.declared.get(&side).copied().unwrap_or(0);
        let system = [
            ("numinputs", "inputs", of_side(Side::Input)),
            ("numoutputs", "outputs", of_side(Side::Output)),
            ("numrules", "rules", self.rules.len()),
        ];
        let system = system.map(|(key, what, found)| (self.counts.get(key).copied(), what, found));
        let terms = self
            .term_counts
            .iter()
            .zip(&self.variables)
            .map(|(&count, own)| (count, "terms", own.terms.len()));
        for (count, what, found) in system.into_iter().chain(terms) {
            if let Some((line, stated)) = count.filter(|&(_, stated)| stated != found as f64) {
                return Err(at_line(line)(format!(
                    "this counts {stated} {what}, and the file has {found}"
                )));
            }
        }
        Ok(())
    }
}

/// From `'name':'shape',[numbers]`.
fn term(text: &str) -> Parsed<(&str, Term)> {
    let form = "expected MFn='NAME':'SHAPE',[NUMBERS]";
    let (head, numbers) = text.rsplit_once('[').ok_or(form)?;
    let (name, shape) =
        head.trim_end().strip_suffix(',').and_then(|head| head.rsplit_once(':')).ok_or(form)?;
    let (numbers, rest) = numbers.split_once(']').ok_or(form)?;
    if !rest.trim().is_empty() {
        return Err("the further parameters of a type-2 set are not supported".into());
    }
    let term = match unquoted(shape) {
        value @ ("constant" | "linear" | "function") => Term::parse(value, numbers, &[])?,
        shape => {
            let shapes = MATLAB_SHAPES.into_iter().chain(FURTHER_FIS_SHAPES);
            Term::Set(names::set(shape, &names::numbers(numbers)?, shapes)?)
        }
    };
    Ok((unquoted(name), term))
}

/// From `1 -2, 3 (0.5) : 1`.
fn rule(builder: &mut Builder, text: &str, is_fuzzylite: bool) -> Parsed<FuzzyRule> {
    let form = "expected a rule such as 1 2, 3 (1) : 1";
    let (premise, rest) = text.split_once(',').ok_or(form)?;
    let (conclusions, rest) = rest.split_once('(').ok_or(form)?;
    let (weight, join) = rest.split_once(')').ok_or(form)?;
    let join = match names::number(join.trim_start().strip_prefix(':').ok_or(form)?)? {
        1.0 => Clause::All,
        2.0 => Clause::Any,
        _ => return Err("a rule ends in 1 for AND, or in 2 for OR".into()),
    };
    let parts = statements(builder, Side::Input, premise, is_fuzzylite)?;
    let parts: Vec<_> =
        parts.into_iter().map(|own| own.map_or(Clause::All(Vec::new()), Clause::Is)).collect();
    let clause = match <[_; 1]>::try_from(parts) {
        Ok([only]) => only,
        Err(none) if none.is_empty() => {
            let advice =
                "FIS has no place for an output in a premise, so use the system's FLL or FCL file";
            return Err(format!("the rule names no input; {advice}"));
        }
        Err(several) => join(several),
    };
    let mut rule = FuzzyRule {
        weight: names::number(weight)?,
        ..FuzzyRule::new(clause.into_premise(), Vec::new())
    };
    for statement in statements(builder, Side::Output, conclusions, is_fuzzylite)? {
        let Statement { variable, term, hedges, .. } =
            statement.ok_or("a conclusion needs a term")?;
        builder.count(1, 0)?;
        rule.conclusions.push((
            variable,
            match hedges[..] {
                _ if is_fuzzylite || hedges.is_empty() => Conclusion::hedged(hedges, term),
                [Hedge::Not] => Conclusion::Term(complement(builder, variable, term)?),
                _ => {
                    return Err(
                        "a hedge in a conclusion is supported only in fuzzylite's files".into()
                    );
                }
            },
        ));
    }
    draft::carry_hedges(&mut rule).map(|()| rule)
}

/// What a rule's numbers say of one side's variables. `None` stands for `any`.
fn statements(
    builder: &Builder,
    side: Side,
    text: &str,
    is_fuzzylite: bool,
) -> Parsed<Vec<Option<Statement>>> {
    let (codes, variables) = (names::numbers(text)?, builder.base.variables(side));
    if codes.len() != variables.len() {
        let what = if side == Side::Input { "inputs" } else { "outputs" };
        return Err(format!("the rule has {} numbers for {} {what}", codes.len(), variables.len()));
    }
    let statement = |(variable, &code): (usize, &f64)| {
        let (number, mut hedges) =
            (code.abs().trunc(), Vec::from_iter((code < 0.0).then_some(Hedge::Not)));
        hedges.extend(match (1000.0 * code.abs().fract()).round() {
            990.0 if code > 0.0 && is_fuzzylite => return Ok(None),
            0.0 => &[][..],
            10.0 if is_fuzzylite => &[Hedge::Seldom],
            50.0 => &[Hedge::Somewhat],
            200.0 => &[Hedge::Very],
            300.0 if is_fuzzylite => &[Hedge::Extremely],
            400.0 => &[Hedge::Very; 2],
            _ => {
                return Err(format!(
                    "the hedge in {code} is not supported; tools differ on all but .05, .2 and .4"
                ));
            }
        });
        match (1.0..=variables[variable].terms.len() as f64).contains(&number) {
            true => Ok(Some(Statement { side, variable, term: number as usize - 1, hedges })),
            false => Err(format!("{:?} has no term number {number}", variables[variable].name)),
        }
    };
    codes.iter().enumerate().filter(|(_, code)| **code != 0.0).map(statement).collect()
}

/// MATLAB negates an output's set, where fuzzylite negates the rule's strength.
fn complement(builder: &mut Builder, output: usize, term: usize) -> Parsed<usize> {
    let (name, set) = builder.base.outputs[output].terms[term].clone();
    let name = format!("anything but {name}");
    match builder.lookup_term(Side::Output, output, &name) {
        _ if set.is_value() => Err("a value cannot be negated".into()),
        Some(known) => Ok(known),
        None => builder.add_term(Side::Output, output, name, FuzzySet::Complement(set.into())),
    }
}

fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['\'', '"'])
}

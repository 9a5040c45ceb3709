//! Writes the FuzzyLite Language.

use std::collections::HashSet;

use super::fll::FULL_NAME;
use super::names::{self, DEFUZZIFIERS, FLL_SHAPES, S_NORMS, Spelling::Fll, T_NORMS};
use super::portable::{linear, numbers};
use crate::inference::builder::Parsed;
use crate::inference::operators::word_for;
use crate::inference::write::joined;
use crate::inference::{
    Aggregation, Clause, Fallback, FuzzyRule, FuzzySet, Hedge, RuleBase, Side, Variable,
};

/// The steps at which fuzzylite is to measure an area.
const RESOLUTION: usize = 1000;
const KEYWORDS: [&str; 7] = ["if", "is", "then", "and", "or", "with", "any"];

/// The base must be portable.
pub(super) fn write(mut base: RuleBase) -> Parsed<String> {
    let (mut lines, mut taken) = (vec!["Engine: rules".to_owned()], HashSet::new());
    let mut full_names = Vec::new();
    for variable in base.inputs.iter_mut().chain(&mut base.outputs) {
        let name = unique(&variable.name, &mut taken);
        full_names.push(std::mem::replace(&mut variable.name, name));
        let mut terms = HashSet::new();
        variable.terms.iter_mut().for_each(|term| term.0 = unique(&term.0, &mut terms));
    }
    let inputs = base.inputs.iter().map(|input| (Side::Input, input));
    for ((side, variable), full_name) in
        inputs.chain(base.outputs.iter().map(|output| (Side::Output, output))).zip(full_names)
    {
        lines.push(format!("{side:?}Variable: {}", variable.name));
        if full_name != variable.name {
            lines.push(format!(
                "  description: {FULL_NAME}{}",
                full_name.replace(|c: char| c.is_control() || c == '#', " ")
            ));
        }
        let range = numbers(&variable.range.unwrap_or_default());
        lines.push(format!(
            "  enabled: true\n  range: {range}\n  lock-range: {}",
            variable.is_clamped
        ));
        lines.extend((side == Side::Output).then(|| output_settings(variable, &base)));
        for (name, set) in &variable.terms {
            lines.push(format!("  term: {name} {}", term(set, base.inputs.len())?));
        }
    }
    let operators = |rule: &FuzzyRule| {
        let own = rule.operators.over(base.reasoning);
        [Fll.of(own.and, &T_NORMS), Fll.of(own.or, &S_NORMS), Fll.of(own.implication, &T_NORMS)]
    };
    for (number, block) in (1..).zip(base.rules.chunk_by(|a, b| operators(a) == operators(b))) {
        let [and, or, implication] = operators(&block[0]);
        lines.push(format!(
            "RuleBlock: block{number}\n  enabled: true\n  conjunction: {and}\n  disjunction: {or}"
        ));
        lines.push(format!("  implication: {implication}\n  activation: General"));
        block.iter().try_for_each(|rule| sentences(rule, &base).map(|all| lines.extend(all)))?;
    }
    Ok(lines.join("\n") + "\n")
}

/// ASCII letters, digits and underscores.
pub(super) fn identifier(name: &str) -> String {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let is_reserved =
        KEYWORDS.contains(&plain.to_lowercase().as_str()) || Hedge::named(&plain).is_some();
    if is_reserved || !plain.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        format!("_{plain}")
    } else {
        plain
    }
}

fn unique(name: &str, taken: &mut HashSet<String>) -> String {
    let mut name = identifier(name);
    while !taken.insert(name.clone()) {
        name += &format!("_{}", taken.len());
    }
    name
}

fn output_settings(output: &Variable, base: &RuleBase) -> String {
    let operators = output.operators.over(base.reasoning);
    let (is_weighted, defuzzifier) =
        (operators.defuzzifier.is_weighted(), Fll.of(operators.defuzzifier, &DEFUZZIFIERS));
    let aggregation = match operators.aggregation {
        Aggregation::Sum if is_weighted => "none",
        other => Fll.of(other, &S_NORMS),
    };
    let detail = if is_weighted { "Automatic".into() } else { RESOLUTION.to_string() };
    let default = match output.fallback {
        Fallback::Value(value) | Fallback::Previous(Some(value)) => numbers(&[value]),
        _ => "nan".into(),
    };
    let keeps_previous = matches!(output.fallback, Fallback::Previous(_));
    format!(
        "  aggregation: {aggregation}\n  defuzzifier: {defuzzifier} {detail}\n  default: {default}\n  lock-previous: {keeps_previous}"
    )
}

fn term(set: &FuzzySet, inputs: usize) -> Parsed<String> {
    Ok(match *set {
        FuzzySet::Value(ref constant) if constant.len() == 1 => {
            format!("Constant {}", numbers(constant))
        }
        FuzzySet::Value(ref coefficients) => format!("Linear {}", linear(coefficients, inputs)),
        FuzzySet::Formula(ref formula) => format!("Function {}", formula.text()),
        // A ramp needs a width.
        FuzzySet::Rising([a, b]) if a == b => format!("Trapezoid {} inf inf", numbers(&[a, b])),
        FuzzySet::Falling([a, b]) if a == b => format!("Trapezoid -inf -inf {}", numbers(&[a, b])),
        FuzzySet::Falling([a, b]) => format!("Ramp {}", numbers(&[b, a])),
        _ => {
            let (shape, own) =
                names::spelt(set, FLL_SHAPES.into_iter()).ok_or("the complement of a set")?;
            format!("{shape} {}", numbers(&own))
        }
    })
}

/// Hedged conclusions stand apart, since fuzzylite would carry their hedges on to the next.
fn sentences(rule: &FuzzyRule, base: &RuleBase) -> Parsed<Vec<String>> {
    let premise = clause(&rule.premise.clause().ok_or("a prototype")?, base)?;
    let weight = if rule.weight < 1.0 {
        format!(" with {}", numbers(&[rule.weight]))
    } else {
        String::new()
    };
    let groups = rule.conclusions.chunk_by(|(_, first), _| first.hedges().is_empty());
    let sentence = |group: &[(usize, crate::inference::Conclusion)]| {
        let each = group.iter().filter_map(|(output, own)| {
            Some(statement(&base.outputs[*output], own.hedges(), own.term()?))
        });
        format!("  rule: if {premise} then {}{weight}", joined(each, " and "))
    };
    Ok(groups.map(sentence).collect())
}

fn clause(own: &Clause, base: &RuleBase) -> Parsed<String> {
    let all = |parts: &[Clause], word: &str| {
        let bracketed = |part: &Clause| {
            clause(part, base)
                .map(|text| if matches!(part, Clause::Is(_)) { text } else { format!("({text})") })
        };
        Ok(parts.iter().map(bracketed).collect::<Parsed<Vec<_>>>()?.join(word))
    };
    match own {
        Clause::Is(own) => {
            Ok(statement(&base.variables(own.side)[own.variable], &own.hedges, own.term))
        }
        Clause::All(none) if none.is_empty() => Ok(format!("{} is any", base.inputs[0].name)),
        Clause::All(parts) => all(parts, " and "),
        Clause::Any(parts) => all(parts, " or "),
        Clause::Not(inner) => match &**inner {
            Clause::Is(own) => {
                let hedges = [&[Hedge::Not], &own.hedges[..]].concat();
                Ok(statement(&base.variables(own.side)[own.variable], &hedges, own.term))
            }
            _ => Err("NOT before several conditions".into()),
        },
    }
}

fn statement(variable: &Variable, hedges: &[Hedge], term: usize) -> String {
    let hedges = hedges.iter().filter_map(|&hedge| word_for(hedge, &Hedge::ALL));
    let words: Vec<_> = [variable.name.as_str(), "is"]
        .into_iter()
        .chain(hedges)
        .chain([variable.terms[term].0.as_str()])
        .collect();
    words.join(" ")
}

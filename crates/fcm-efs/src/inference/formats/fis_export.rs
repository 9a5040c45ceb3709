//! Writes FIS, with only what MATLAB has.

use super::names::{self, DEFUZZIFIERS, MATLAB_SHAPES, S_NORMS, Spelling::Fis, T_NORMS};
use super::portable::{FAR, linear, numbers};
use crate::inference::builder::Parsed;
use crate::inference::{
    Aggregation, Conclusion, Condition, FuzzyRule, FuzzySet, Operators, Premise, RuleBase, Side,
    TNorm, Variable,
};

const MATLAB_METHODS: [&str; 5] = ["min", "prod", "max", "probor", "sum"];

/// The base must be portable.
pub(super) fn write(mut base: RuleBase) -> Parsed<String> {
    let (mut lines, rules) = (vec![system(&base)?], std::mem::take(&mut base.rules));
    let rules = rules.iter().map(|rule| coded(rule, &mut base)).collect::<Parsed<Vec<_>>>()?;
    for side in [Side::Input, Side::Output] {
        for (number, variable) in (1..).zip(base.variables(side)) {
            let (range, count) =
                (numbers(&variable.range.unwrap_or_default()), variable.terms.len());
            lines.push(format!(
                "\n[{side:?}{number}]\nName={}\nRange=[{range}]\nNumMFs={count}",
                quoted(&variable.name)
            ));
            let has_slopes = variable
                .terms
                .iter()
                .any(|term| matches!(&term.1, FuzzySet::Value(own) if own.len() > 1));
            for (number, (name, set)) in (1..).zip(&variable.terms) {
                let (shape, numbers) = shape(set, has_slopes.then_some(base.inputs.len()))?;
                lines.push(format!("MF{number}={}:'{shape}',[{numbers}]", quoted(name)));
            }
        }
    }
    Ok(format!("{}\n\n[Rules]\n{}\n", lines.join("\n"), rules.join("\n")))
}

fn system(base: &RuleBase) -> Parsed<String> {
    let outputs = || base.outputs.iter().map(|output| output.operators.over(base.reasoning));
    let rules = |is_used: fn(&Premise) -> bool| {
        base.rules
            .iter()
            .filter(move |rule| is_used(&rule.premise))
            .map(|rule| rule.operators.over(base.reasoning))
    };
    let defuzzifier = only("defuzzifiers", outputs().map(|own| own.defuzzifier))?;
    let is_sugeno = defuzzifier.is_weighted();
    let and = only(
        "kinds of AND",
        rules(|own| matches!(own, Premise::All(all) if all.len() > 1)).map(|own| own.and),
    )?;
    let or = only("kinds of OR", rules(|own| matches!(own, Premise::Any(_))).map(|own| own.or))?;
    let (implication, aggregation) = if is_sugeno {
        (0..base.outputs.len()).try_for_each(|output| check_sugeno(base, output))?;
        (TNorm::Product, Aggregation::Sum)
    } else {
        let implication = only("implications", rules(|_| true).map(|own| own.implication))?;
        (implication, only("aggregations", outputs().map(|own| own.aggregation))?)
    };
    let methods = [
        Fis.of(and, &T_NORMS),
        Fis.of(or, &S_NORMS),
        Fis.of(implication, &T_NORMS),
        Fis.of(aggregation, &S_NORMS),
    ];
    if let Some(other) = methods.iter().find(|method| !MATLAB_METHODS.contains(method)) {
        return Err(format!("the operator {other}"));
    }
    let ([and, or, implication, aggregation], kind) =
        (methods, if is_sugeno { "sugeno" } else { "mamdani" });
    Ok(format!(
        "[System]\nName='rules'\nType='{kind}'\nVersion=2.0\nNumInputs={}\nNumOutputs={}\nNumRules={}\nAndMethod='{and}'\n\
         OrMethod='{or}'\nImpMethod='{implication}'\nAggMethod='{aggregation}'\nDefuzzMethod='{}'",
        base.inputs.len(),
        base.outputs.len(),
        base.rules.len(),
        Fis.of(defuzzifier, &DEFUZZIFIERS)
    ))
}

fn check_sugeno(base: &RuleBase, output: usize) -> Parsed<()> {
    let Variable { terms, operators, .. } = &base.outputs[output];
    let Operators { aggregation, .. } = operators.over(base.reasoning);
    let conclusions =
        base.rules.iter().flat_map(|rule| &rule.conclusions).filter(|own| own.0 == output);
    let mut is_named = vec![false; terms.len()];
    let is_shared = conclusions
        .filter_map(|own| own.1.term())
        .any(|term| std::mem::replace(&mut is_named[term], true));
    match () {
        () if terms.iter().any(|term| !term.1.is_value()) => Err("Tsukamoto's method".into()),
        () if is_shared && aggregation != Aggregation::Sum => {
            Err("rules that share a value and are not summed".into())
        }
        () => Ok(()),
    }
}

/// The one value that all have.
fn only<T: Default + PartialEq>(what: &str, mut all: impl Iterator<Item = T>) -> Parsed<T> {
    let first = all.next().unwrap_or_default();
    if all.all(|other| other == first) { Ok(first) } else { Err(format!("several {what}")) }
}

/// A rule in numbers. It may add the terms that it needs for that.
fn coded(rule: &FuzzyRule, base: &mut RuleBase) -> Parsed<String> {
    let (conditions, join) = match &rule.premise {
        Premise::All(all) => (all, 1),
        Premise::Any(any) => (any, 2),
        _ => return Err("hedges, brackets or outputs in a premise".into()),
    };
    let (mut premise, mut conclusions) =
        (vec![0_isize; base.inputs.len()], vec![0_isize; base.outputs.len()]);
    let is_product = join == 1 && rule.operators.over(base.reasoning).and == TNorm::Product;
    for &Condition { input, term, is_negated } in conditions {
        let (code, variable) = (&mut premise[input], &mut base.inputs[input]);
        *code = match (*code, is_negated) {
            (0, _) => (term as isize + 1) * if is_negated { -1 } else { 1 },
            (first @ 1.., false) if is_product => product(variable, [first as usize - 1, term])?,
            _ => return Err(twice(variable)),
        };
    }
    if conditions.is_empty() {
        premise[0] = code_of(
            &mut base.inputs[0],
            "any",
            FuzzySet::Trapezoid([-2.0 * FAR, -FAR, FAR, 2.0 * FAR]),
        );
    }
    for (output, conclusion) in &rule.conclusions {
        let Conclusion::Term(term) = conclusion else {
            return Err("hedges in a conclusion".into());
        };
        conclusions[*output] = *term as isize + 1;
    }
    let [premise, conclusions] = [premise, conclusions]
        .map(|codes| codes.iter().map(isize::to_string).collect::<Vec<_>>().join(" "));
    Ok(format!("{premise}, {conclusions} ({}) : {join}", numbers(&[rule.weight])))
}

/// Two sigmoids on one input are one term.
fn product(variable: &mut Variable, terms: [usize; 2]) -> Parsed<isize> {
    match terms.map(|term| variable.terms[term].clone()) {
        [(first, FuzzySet::Sigmoid([a, b])), (second, FuzzySet::Sigmoid([c, d]))] => Ok(code_of(
            variable,
            &format!("{first} and {second}"),
            FuzzySet::SigmoidProduct([a, b, c, d]),
        )),
        _ => Err(twice(variable)),
    }
}

fn twice(variable: &Variable) -> String {
    format!("two conditions on {:?} in one rule", variable.name)
}

fn code_of(variable: &mut Variable, name: &str, set: FuzzySet) -> isize {
    if variable.terms.last().is_none_or(|last| last.1 != set) {
        variable.terms.push((name.into(), set));
    }
    variable.terms.len() as isize
}

/// All of an output's values are linear if one is, and then have a slope for each of so many inputs.
fn shape(set: &FuzzySet, slopes: Option<usize>) -> Parsed<(&'static str, String)> {
    let (name, own) = match (set, slopes) {
        (FuzzySet::Value(coefficients), Some(inputs)) => {
            return Ok(("linear", linear(coefficients, inputs)));
        }
        (FuzzySet::Value(constant), None) => ("constant", constant.clone()),
        // Releases before 2022 have no ramps.
        (&FuzzySet::Rising([a, b]), _) => ("trapmf", vec![a, b, FAR.max(b), 2.0 * FAR.max(b)]),
        (&FuzzySet::Falling([a, b]), _) => ("trapmf", vec![2.0 * a.min(-FAR), a.min(-FAR), a, b]),
        (FuzzySet::Points(points), _) => (
            "trapmf",
            trapezoid(points.as_chunks().0).ok_or("points that make no trapezoid")?.into(),
        ),
        _ => names::spelt(set, MATLAB_SHAPES.into_iter())
            .ok_or_else(|| format!("the shape {:?}", set.parts().0))?,
    };
    Ok((name, numbers(&own)))
}

/// The corners, if the degrees rise from 0 to 1 and fall back, or do one of those.
fn trapezoid(points: &[[f64; 2]]) -> Option<[f64; 4]> {
    let is_top = |point: &[f64; 2]| point[1] == 1.0;
    let (first, last) = (points.iter().position(is_top)?, points.iter().rposition(is_top)?);
    let fits =
        |(at, point): (usize, &[f64; 2])| point[1] == f64::from((first..=last).contains(&at));
    let (low, high) = (points[first][0], points[last][0]);
    let [a, b] = match first.checked_sub(1) {
        Some(foot) => [points[foot][0], low],
        None => [2.0 * low.min(-FAR), low.min(-FAR)],
    };
    let [c, d] =
        points.get(last + 1).map_or([high.max(FAR), 2.0 * high.max(FAR)], |foot| [high, foot[0]]);
    points.iter().enumerate().all(fits).then_some([a, b, c, d])
}

fn quoted(name: &str) -> String {
    format!("'{}'", name.replace(|c: char| c.is_control() || c == '\'', " "))
}

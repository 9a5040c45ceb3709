//! A rule base's sets, and its control surface.

use fcm_efs::inference::{FuzzyRule, FuzzySet, Premise, RuleBase, Variable};
use fcm_plot::numbers::significant;
use fcm_plot::{Caption, Effect, EffectChart, Panel, Values};

use crate::present::title;

const MOST_VARIABLES: usize = 12;
const MOST_TERMS: usize = 24;
const MOST_OUTPUTS: usize = 3;
/// So many inputs are tried for the surface.
const MOST_TRIED: usize = 100;
const MOST_RULES: usize = 12;
/// The steps along a set or a curve, along each side of a surface, and in trying an input.
const STEPS: [usize; 3] = [200, 40, 8];

/// What is drawn.
pub(super) struct Figure<'a> {
    pub(super) base: &'a RuleBase,
    /// Where each input's values lie, unless it is no number or that is unknown.
    pub(super) ranges: Vec<Option<[f64; 2]>>,
    /// Each output's value, or NaN.
    pub(super) respond: &'a dyn Fn(&[f64]) -> Vec<f64>,
}

impl Figure<'_> {
    pub(super) fn to_svg(&self, source: &str) -> String {
        let inputs = self
            .base
            .inputs
            .iter()
            .enumerate()
            .map(|(at, input)| sets(input, self.prototypes(at), self.ranges[at], "input"));
        let outputs = self
            .base
            .outputs
            .iter()
            .map(|output| sets(output, Vec::new(), range(output), "output"));
        let (mut panels, outputs): (Vec<_>, Vec<_>) =
            (inputs.flatten().collect(), outputs.flatten().take(MOST_OUTPUTS).collect());
        let is_cut =
            panels.len() + outputs.len() > MOST_VARIABLES || self.base.outputs.len() > MOST_OUTPUTS;
        panels.truncate(MOST_VARIABLES - outputs.len());
        panels.extend(outputs);
        panels.extend(
            (0..self.base.outputs.len().min(MOST_OUTPUTS))
                .filter_map(|output| self.response(output)),
        );
        panels.extend(self.supports());
        let mut notes = vec![
            "Each variable's sets, and each output over the two inputs that move it most. Other inputs lie at their \
             middle. Where the output is grey or left out, no rule fires."
                .to_owned(),
        ];
        notes.extend(is_cut.then(|| "Only the first variables are drawn.".into()));
        EffectChart { caption: Caption { title: title("Rules", source), notes }, panels }.to_svg()
    }

    /// The sets that prototypes have along one input.
    fn prototypes(&self, input: usize) -> Vec<(String, FuzzySet)> {
        let along = |(number, rule): (usize, &FuzzyRule)| {
            let Premise::Near(prototype) = &rule.premise else { return None };
            let &(_, axis) = prototype.axes.iter().find(|axis| axis.0 == input)?;
            Some((
                format!("rule {number}"),
                if prototype.is_cauchy { FuzzySet::Cauchy(axis) } else { FuzzySet::Gaussian(axis) },
            ))
        };
        (1..).zip(&self.base.rules).filter_map(along).take(MOST_TERMS).collect()
    }

    /// A category has its first level.
    fn middle(&self) -> Vec<f64> {
        let inputs = &self.base.inputs;
        let middle = |(at, input): (usize, &Variable)| match &input.indicator {
            Some(own) => f64::from(
                !inputs[..at]
                    .iter()
                    .flat_map(|other| &other.indicator)
                    .any(|other| other.column == own.column),
            ),
            None => input
                .blank_value
                .or(self.ranges[at].map(|[low, high]| low.midpoint(high)))
                .unwrap_or(0.0),
        };
        inputs.iter().enumerate().map(middle).collect()
    }

    fn response(&self, output: usize) -> Option<Panel<Effect>> {
        let at = |point: &[f64], input: usize, value: f64| {
            let mut moved = point.to_vec();
            moved[input] = value;
            moved
        };
        let along = |point: &[f64], input: usize, values: &[f64]| -> Vec<f64> {
            values.iter().map(|&value| (self.respond)(&at(point, input, value))[output]).collect()
        };
        let (middle, name) = (self.middle(), |input: usize| self.base.inputs[input].name.clone());
        let ranged =
            self.ranges.iter().enumerate().filter_map(|(input, range)| Some((input, (*range)?)));
        let mut inputs: Vec<_> = ranged
            .take(MOST_TRIED)
            .map(|(input, range)| {
                let [low, high] = span(along(&middle, input, &steps(range, STEPS[2])).into_iter());
                (high - low, input, range)
            })
            .collect();
        inputs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let heading = match (&self.base.target, &self.base.outputs[output].name) {
            (Some(_), class) => format!("The score of {class}"),
            (None, name) => name.clone(),
        };
        Some(match inputs[..] {
            [] => return None,
            [(_, input, range)] => {
                let values = steps(range, STEPS[0]);
                let curve = along(&middle, input, &values);
                Panel::new(
                    heading,
                    format!("by {}", name(input)),
                    vec![Effect::Response(values, curve)],
                )
            }
            [(_, across, width), (_, up, height), ..] => {
                let (columns, rows) = (steps(width, STEPS[1]), steps(height, STEPS[1]));
                let cells: Vec<_> = rows
                    .iter()
                    .map(|&value| along(&at(&middle, up, value), across, &columns))
                    .collect();
                let [low, high] = span(cells.iter().flatten().copied());
                let key = if low <= high {
                    format!(": {} (white) to {}", significant(low), significant(high))
                } else {
                    String::new()
                };
                let shades =
                    cells.iter().map(|row| row.iter().map(|cell| cell - low).collect()).collect();
                let axes =
                    [(name(up), Values::Numbers(rows)), (name(across), Values::Numbers(columns))];
                Panel::new(
                    heading + &key,
                    format!("{} runs upwards", name(up)),
                    vec![Effect::Surface(axes, shades)],
                )
            }
        })
    }

    fn supports(&self) -> Option<Panel<Effect>> {
        let rows = self.base.rules.iter().take(MOST_RULES).map(|rule| Some(rule.support? as f64));
        let rows = rows.collect::<Option<Vec<_>>>().filter(|rows| !rows.is_empty())?;
        let names = (1..=rows.len()).map(|number| format!("Rule {number}")).collect();
        Some(Panel::new(
            "Support",
            "rows of the first rules",
            vec![Effect::Curve(Values::Levels(names), rows)],
        ))
    }
}

/// Where a variable's numbers lie, if that shows from its range, its sets or its constants.
pub(super) fn range(variable: &Variable) -> Option<[f64; 2]> {
    let constants = || span(variable.terms.iter().filter_map(|(_, set)| constant(set)));
    let is_number = variable.levels.is_empty() && variable.indicator.is_none();
    Some(variable.reach().unwrap_or_else(constants)).filter(|[low, high]| is_number && low < high)
}

fn constant(set: &FuzzySet) -> Option<f64> {
    if let FuzzySet::Value(coefficients) = set
        && let [value] = coefficients[..]
    {
        Some(value)
    } else {
        None
    }
}

fn sets(
    variable: &Variable,
    more: Vec<(String, FuzzySet)>,
    range: Option<[f64; 2]>,
    side: &str,
) -> Option<Panel<Effect>> {
    let range @ [low, high] = range?;
    let line = |(name, set): &(String, FuzzySet)| {
        if set.is_value() {
            return constant(set)
                .filter(|value| (low..=high).contains(value))
                .map(|value| (name.clone(), vec![[value, 0.0], [value, 1.0]]));
        }
        let mut values = steps(range, STEPS[0]);
        let corners = set
            .corners()
            .into_iter()
            .flat_map(|corner| [corner.next_down(), corner, corner.next_up()]);
        values.extend(corners.filter(|corner| (low..=high).contains(corner)));
        values.sort_by(f64::total_cmp);
        Some((
            name.clone(),
            values.into_iter().map(|value| [value, set.membership(value)]).collect(),
        ))
    };
    let lines: Vec<_> =
        variable.terms.iter().chain(&more).filter_map(line).take(MOST_TERMS).collect();
    (!lines.is_empty()).then(|| Panel::new(&variable.name, side, vec![Effect::Sets(range, lines)]))
}

fn steps([low, high]: [f64; 2], count: usize) -> Vec<f64> {
    (0..=count).map(|step| low + (high - low) * step as f64 / count as f64).collect()
}

/// The least and the greatest of those that are not NaN.
pub(super) fn span(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)])
}

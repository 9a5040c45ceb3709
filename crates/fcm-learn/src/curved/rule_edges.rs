//! Edges that are small Takagi-Sugeno-Kang rule bases.

use faer::Mat;
use fcm_core::curves::{CurvedEdge, Response, Seen, TskRule};
use fcm_data::numeric::{Moments, Quadratic, Standard};
use fcm_data::{Bounds, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::stepwise::{Form, Stepwise};
use super::{Steps, fit_each};
use crate::{Fit, Learner, Problem, Result, Watch};

/// How large a rule's coefficients are expected to be, in deviations of the effect for the cause's whole range.
const USUAL_COEFFICIENT: f64 = 5.0;
/// The share of noise that is assumed until the edges are chosen.
const FIRST_NOISE: f64 = 0.1;
/// On the lines, only so that causes which repeat each other have a solution.
const LINE_PENALTY: f64 = 1e-9;

/// Makes each edge a rule base, `Σ membership(cause) * (slope * cause + intercept)`, whose Gaussian sets are
/// spread evenly over the cause's range and normalised. That is linear in the slopes and intercepts, so ridge
/// regression finds them. The penalty draws an edge toward a straight line.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RuleEdges {
    /// The rules of an edge that bends.
    #[schemars(range(min = 2, max = 7))]
    pub rules: usize,
    /// On the bends. With none, it follows each concept's noise.
    #[serde(serialize_with = "params::optional_number")]
    #[schemars(range(min = 0, max = 1e12))]
    pub penalty: Option<f64>,
    /// Whether to keep only the edges and the bends for which there is evidence.
    pub prunes: bool,
}

/// The regression that all concepts share.
struct Regression<'a> {
    settings: RuleEdges,
    steps: &'a Steps<'a>,
    /// One for each input.
    partitions: Vec<Partition>,
    /// Of all inputs' columns, and of the standardised targets.
    moments: Moments,
    deviations: Vec<f64>,
}

/// The fuzzy sets over one cause's range.
struct Partition {
    sets: Vec<TskRule>,
    span: f64,
}

impl Default for RuleEdges {
    fn default() -> Self {
        Self { rules: 3, penalty: None, prunes: true }
    }
}

impl Learner for RuleEdges {
    fn name(&self) -> &'static str {
        "rule-edges"
    }

    fn fit_watched(&self, problem: &Problem, watch: Watch<'_>) -> Result<Fit> {
        self.check()?;
        let steps = Steps::new(problem)?;
        let regression = Regression::new(*self, &steps);
        fit_each(&steps, None, watch, &|effect, _| regression.response(effect))
    }

    fn check(&self) -> Result<()> {
        Ok(params::check(self)?)
    }

    fn learns_curves(&self) -> bool {
        true
    }
}

impl<'a> Regression<'a> {
    fn new(settings: RuleEdges, steps: &'a Steps<'a>) -> Self {
        let (size, inputs) = (steps.problem.size(), steps.problem.inputs());
        let partition = |input| Partition::new(steps.seen(input % size), settings.rules);
        let partitions: Vec<_> = (0..inputs).map(partition).collect();
        let width = 1 + 2 * settings.rules;
        let mut columns = Mat::zeros(steps.count(), inputs * width);
        for (input, partition) in partitions.iter().enumerate() {
            for (step, cause) in steps.input(input).enumerate() {
                let values = (input * width..).zip(partition.columns(cause));
                values.for_each(|(column, value)| columns[(step, column)] = value);
            }
            let fixed = steps.fixed_centre().map(|centre| partition.columns(centre));
            for at in 0..width {
                let column = columns.col_as_slice_mut(input * width + at);
                let mean = || Standard::of(column.iter().copied()).mean;
                let centre = fixed.as_ref().map_or_else(mean, |fixed| fixed[at]);
                column.iter_mut().for_each(|value| *value -= centre);
            }
        }
        let (targets, deviations): (Vec<_>, Vec<_>) =
            (0..size).map(|effect| steps.standardised_targets(effect)).unzip();
        let targets = Mat::from_fn(steps.count(), size, |step, effect| targets[effect][step]);
        let moments = Moments::of(columns.as_ref(), targets.as_ref());
        Self { settings, steps, partitions, moments, deviations }
    }

    fn response(&self, effect: usize) -> Result<Response> {
        let (choice, width) = (self.choose(effect), self.width());
        let used = |(input, form): (usize, &Form)| (input * width..).take(form.columns(width));
        let columns: Vec<_> = choice.forms.iter().enumerate().flat_map(used).collect();
        let mut coefficients = self.solve(effect, &columns, choice.noise())?.into_iter();
        let edge = |(input, form): (usize, &Form)| {
            let own = coefficients.by_ref().take(form.columns(width));
            self.edge(input, effect, &Vec::from_iter(own.map(|c| c * self.deviations[effect])))
        };
        let edges = choice.forms.iter().enumerate().filter_map(edge).collect();
        Ok(Response { edges, ..Response::default() })
    }

    fn choose(&self, effect: usize) -> Stepwise {
        let all: Vec<_> = (0..self.moments.gram.nrows()).collect();
        let moments = self.penalised(effect, &all, FIRST_NOISE);
        let mut choice = Stepwise::new(moments, self.width(), self.steps.count());
        let allowed: Vec<_> = self.steps.bounds(effect).iter().map(|&b| allowed_forms(b)).collect();
        for (input, forms) in allowed.iter().enumerate() {
            choice.set(input, forms[if self.settings.prunes { 0 } else { forms.len() - 1 }]);
        }
        if self.settings.prunes {
            choice.search(&allowed);
        }
        choice
    }

    /// The coefficients of these columns, for the standardised target.
    fn solve(&self, effect: usize, columns: &[usize], noise: f64) -> Result<Vec<f64>> {
        if columns.is_empty() {
            return Ok(Vec::new());
        }
        let (moments, count) = (self.penalised(effect, columns, noise), columns.len());
        let bounds = columns.iter().map(|column| {
            let input = column / self.width();
            self.steps.bounds(effect)[input]
                .scaled(self.partitions[input].span / self.deviations[effect])
        });
        let (gram, cross) = (moments.submatrix(0, 0, count, count), moments.col_as_slice(count));
        Ok(Quadratic::new(gram, &cross[..count], 0.0, None).solve(&bounds.collect::<Vec<_>>())?)
    }

    /// The moments of some columns and, last, of the target, with the penalties on the diagonal.
    fn penalised(&self, effect: usize, columns: &[usize], noise: f64) -> Mat<f64> {
        let Moments { gram, cross, squares, rows } = &self.moments;
        let by_noise = noise / (*rows as f64 * USUAL_COEFFICIENT.powi(2));
        let on_bends = self.settings.penalty.unwrap_or(by_noise).max(LINE_PENALTY);
        let entry = |i: usize, j: usize| match (columns.get(i), columns.get(j)) {
            (Some(&a), Some(_)) if i == j => {
                gram[(a, a)] + if a.is_multiple_of(self.width()) { LINE_PENALTY } else { on_bends }
            }
            (Some(&a), Some(&b)) => gram[(a.max(b), a.min(b))],
            (Some(&a), None) | (None, Some(&a)) => cross[(a, effect)],
            (None, None) => squares[effect],
        };
        Mat::from_fn(columns.len() + 1, columns.len() + 1, entry)
    }

    /// From the coefficients of an input's columns. The line goes into every rule, whose memberships sum to 1.
    fn edge(&self, input: usize, effect: usize, coefficients: &[f64]) -> Option<CurvedEdge> {
        let (Partition { sets, span }, (line, bends)) =
            (&self.partitions[input], coefficients.split_first()?);
        if bends.is_empty() {
            return self.steps.straight(input, effect, line / span);
        }
        let rule = |(set, bend): (&TskRule, &[f64])| TskRule {
            slope: (line + bend[0]) / span,
            intercept: bend[1] - bend[0] * set.centre / span,
            ..*set
        };
        Some(self.steps.edge(input, sets.iter().zip(bends.chunks(2)).map(rule).collect()))
    }

    fn width(&self) -> usize {
        1 + 2 * self.settings.rules
    }
}

impl Partition {
    /// Centres from an eighth to seven eighths of the range, two deviations apart.
    fn new(Seen { low, high, .. }: Seen, rules: usize) -> Self {
        let span = if Standard::varies(high - low) { high - low } else { 1.0 };
        let gap = 0.75 * span / (rules - 1) as f64;
        let set = |at: usize| TskRule {
            centre: low + span / 8.0 + at as f64 * gap,
            deviation: gap / 2.0,
            ..TskRule::straight(0.0)
        };
        Self { sets: (0..rules).map(set).collect(), span }
    }

    /// The cause, and then for each set its membership times the distance from its centre, and alone.
    fn columns(&self, cause: f64) -> Vec<f64> {
        let firings: Vec<_> = TskRule::firings(&self.sets, cause).collect();
        let total: f64 = firings.iter().sum();
        let bends = self.sets.iter().zip(firings).flat_map(|(set, firing)| {
            [firing / total * (cause - set.centre) / self.span, firing / total]
        });
        [cause / self.span].into_iter().chain(bends).collect()
    }
}

/// From the least to the most that these bounds allow.
fn allowed_forms(bounds: Bounds) -> &'static [Form] {
    match bounds {
        _ if bounds == Bounds::FREE => &[Form::Absent, Form::Straight, Form::Bent],
        _ if bounds == Bounds::ZERO => &[Form::Absent],
        _ if bounds.contains(0.0) => &[Form::Absent, Form::Straight],
        _ => &[Form::Straight],
    }
}

//! Proposes new rules around the rows that are fitted worst, and finds the one that gains most.

use faer::{Mat, MatRef};
use fcm_data::Random;
use fcm_data::numeric::Cholesky;

use super::columns;
use super::fit::{Fit, Variances, product};
use super::loss::Loss;
use super::premise::{Condition, MOST_CONDITIONS, Shape, ShortRule};
use super::rows::{Rows, Spread};
use crate::vector::dot;

/// The rows around which rules are proposed.
const CENTRES: usize = 8;
/// Around each, so many inputs with more than two values are tried.
const MOST_INPUTS: usize = 40;
/// A centre is rounded to this share of a deviation, so that it is no row's own value.
const GRID: f64 = 0.2;
/// A new rule's effect must rest on so many rows, or it would fit an outlier.
const LEAST_ROWS_BEHIND: f64 = 6.0;
/// The width of a condition on an input with two values, as a share of their distance.
const CRISP: f64 = 0.02;
/// The width that a threshold begins with, in deviations.
const THRESHOLD_WIDTH: f64 = 0.15;

/// A rule, and the deviance that it would take off.
pub(super) struct Proposal {
    pub(super) rule: ShortRule,
    pub(super) gain: f64,
}

/// The deviance that a rule must take off to be worth its conditions, and the margin beyond that for a new one.
/// A class says less than a number does, so a search finds less in it by chance.
pub(super) fn cost_and_margin(rule: &ShortRule, rows: &Rows) -> [f64; 2] {
    let [of_condition, margin] = if rows.loss == Loss::Squares { [6.0, 8.0] } else { [3.0, 3.5] };
    let for_more_outputs = 1.5 * (rows.free_outputs() - 1.0);
    [rule.conditions.len() as f64 * (of_condition + for_more_outputs), margin + for_more_outputs]
}

/// The proposal with the greatest gain beyond its cost, if that passes the margin.
pub(super) fn best(
    fit: &Fit,
    rows: &Rows,
    variances: &Variances,
    random: &mut Random,
) -> Option<Proposal> {
    let mut search = Search::new(fit, rows, variances);
    let mut rules = Vec::new();
    for turn in 0..CENTRES {
        let row = draw(&search.errors, random)?;
        // Every other search goes on from a rule that fires on the row.
        let stem = (turn % 2 == 1).then(|| search.stem(row, random)).flatten();
        rules.extend(search.greedy(row, stem.unwrap_or_default(), random));
        rules.extend((0..2).filter_map(|_| search.at_random(row, random)));
    }
    let terms = rows.rule_terms(0, &rules);
    let pulls = product(terms.transpose(), fit.state.residuals.transpose());
    let ([weighted, cross, solved], mut end) = (fit.project(terms), 0);
    let proposals = rules.into_iter().filter_map(|rule| {
        let (first, size) = (end, rule.size());
        end += size;
        let [weighted, cross, solved] =
            [&weighted, &cross, &solved].map(|all| all.subcols(first, size));
        let (mut novel, shared) =
            (product(weighted.transpose(), weighted), product(cross.transpose(), solved));
        for (row, column) in (0..size).flat_map(|row| (0..=row).map(move |column| (row, column))) {
            novel[(row, column)] +=
                f64::from(row == column) * variances.local_penalty() - shared[(row, column)];
        }
        let (gain, coefficients) =
            explained(novel.as_ref(), pulls.subrows(first, size), variances)?;
        let surplus = gain - cost_and_margin(&rule, rows).iter().sum::<f64>();
        (surplus > 0.0 && rows_behind(weighted, coefficients.as_ref()) > LEAST_ROWS_BEHIND)
            .then_some((surplus, Proposal { rule, gain }))
    });
    proposals.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, best)| best)
}

/// The rows that a rule's effect `h` rests on, counted as `(Σh²)² / Σh⁴`.
pub(super) fn rows_behind(terms: MatRef<'_, f64>, coefficients: MatRef<'_, f64>) -> f64 {
    let (effects, mut squares) = (product(terms, coefficients), vec![0.0; terms.nrows()]);
    for output in 0..effects.ncols() {
        let each = squares.iter_mut().zip(effects.col_as_slice(output));
        each.for_each(|(square, effect)| *square += effect * effect);
    }
    squares.iter().sum::<f64>().powi(2) / dot(&squares, &squares).max(f64::MIN_POSITIVE)
}

/// `vᵀ matrix⁻¹ v` over the noise, summed over the outputs, which each have a column `v`; and `matrix⁻¹ v`.
pub(super) fn explained(
    matrix: MatRef<'_, f64>,
    vectors: MatRef<'_, f64>,
    variances: &Variances,
) -> Option<(f64, Mat<f64>)> {
    let mut solved = vectors.to_owned();
    Cholesky::new(matrix).ok()?.solve(solved.as_mut());
    let of_output = |(output, noise): (usize, &f64)| {
        let each = vectors.col(output).iter().zip(solved.col_as_slice(output));
        each.map(|(a, b)| a * b).sum::<f64>() / noise
    };
    let sum: f64 = variances.noises.iter().enumerate().map(of_output).sum();
    sum.is_finite().then_some((sum, solved))
}

struct Search<'a> {
    fit: &'a Fit,
    rows: &'a Rows,
    variances: &'a Variances,
    /// Each row's squared residual, in variances of the noise.
    errors: Vec<f64>,
    /// For each input, how much the present rules rely on it.
    reliances: Vec<f64>,
    /// Each row's curvature.
    weights: Vec<f64>,
    /// For each option of the present search, its degree in each row.
    degrees: Vec<f64>,
}

impl<'a> Search<'a> {
    fn new(fit: &'a Fit, rows: &'a Rows, variances: &'a Variances) -> Self {
        let error = |row: usize| {
            let each = fit.state.residuals.col_as_slice(row).iter().zip(&variances.noises);
            each.map(|(residual, noise)| residual * residual / noise).sum()
        };
        let effect = |(input, spread): (usize, &Spread)| match spread {
            Spread::Many(deviation) => deviation * fit.coefficients.row(1 + input).norm_l2(),
            _ => 0.0,
        };
        let mut reliances: Vec<_> = rows.spreads.iter().enumerate().map(effect).collect();
        let conditions = fit.rules.iter().flat_map(|rule| &rule.conditions);
        let factor = conditions.clone().count() as f64 / reliances.iter().sum::<f64>().max(1e-12);
        reliances.iter_mut().for_each(|reliance| *reliance *= factor);
        conditions.for_each(|condition| reliances[condition.input] += 1.0);
        let weights = fit.state.roots.iter().map(|root| root * root).collect();
        Self {
            fit,
            rows,
            variances,
            errors: (0..rows.len()).map(error).collect(),
            reliances,
            weights,
            degrees: Vec::new(),
        }
    }

    /// The conditions of a rule that fires on this row and has room for another.
    fn stem(&self, row: usize, random: &mut Random) -> Option<Vec<Condition>> {
        let chance = |(rule, span): (&ShortRule, std::ops::Range<usize>)| {
            f64::from(rule.conditions.len() < MOST_CONDITIONS) * self.fit.terms[(row, span.start)]
        };
        let rule = draw(
            &self.fit.rules.iter().zip(self.fit.spans()).map(chance).collect::<Vec<_>>(),
            random,
        )?;
        Some(self.fit.rules[rule].conditions.clone())
    }

    /// Adds one condition after another, each the one that best isolates residuals like this row's.
    fn greedy(&mut self, row: usize, stem: Vec<Condition>, random: &mut Random) -> Vec<ShortRule> {
        let (options, state, count) = (self.options(row, random), &self.fit.state, self.rows.len());
        let own = state.residuals.col_as_slice(row).iter().zip(&self.variances.noises);
        let direction: Vec<_> = own.map(|(residual, noise)| residual / noise).collect();
        let residuals: Vec<_> =
            (0..count).map(|row| dot(state.residuals.col_as_slice(row), &direction)).collect();
        let times =
            |a: &[f64], b: &[f64]| -> Vec<f64> { a.iter().zip(b).map(|(a, b)| a * b).collect() };
        let (total, first_new) = (self.weights.iter().sum::<f64>(), stem.len());

        let (mut rule, mut found) = (ShortRule::new(stem), Vec::new());
        let mut strengths = self.rows.strengths(&rule);
        while rule.conditions.len() < MOST_CONDITIONS {
            let (pulls, weights) =
                (times(&strengths, &residuals), times(&strengths, &self.weights));
            let squares = times(&strengths, &weights);
            let score = |degrees: &[f64]| {
                let [pull, sum, length] = columns::moments(degrees, [&pulls, &weights, &squares]);
                pull * pull / ((length - sum * sum / total).max(0.0) + total / count as f64)
            };
            // An input comes twice only to close a stem's threshold from the other side.
            let is_open = |option: &Condition| {
                let closes = |own: &Condition| {
                    own.slope_unit.is_some()
                        && own.opposite().is_some_and(|other| other.shape == option.shape)
                };
                (0..)
                    .zip(&rule.conditions)
                    .all(|(at, own)| own.input != option.input || (at < first_new && closes(own)))
            };
            let open = options
                .iter()
                .zip(self.degrees.chunks_exact(count))
                .filter(|(option, _)| is_open(option));
            let scored = open.map(|(option, degrees)| (score(degrees), option, degrees));
            let Some((_, &best, degrees)) = scored.max_by(|a, b| a.0.total_cmp(&b.0)) else {
                break;
            };
            strengths = times(&strengths, degrees);
            rule.conditions.push(best);
            found.push(rule.clone());
        }
        found
    }

    /// The conditions that could describe this row. It sets their degrees.
    fn options(&mut self, row: usize, random: &mut Random) -> Vec<Condition> {
        let (rows, mut options, mut tried) = (self.rows, Vec::new(), 0);
        for input in random.permutation(rows.spreads.len()) {
            match rows.spreads[input] {
                Spread::Two([low, high]) => {
                    let (centre, width) = (low.midpoint(high), CRISP * (high - low));
                    let shape =
                        if rows.values(input)[row] > centre { Shape::Above } else { Shape::Below };
                    options.push(Condition { input, shape, centre, width, slope_unit: None });
                }
                Spread::Many(deviation) if tried < MOST_INPUTS => {
                    tried += 1;
                    let near = [2.0, 1.0, 0.5].map(|width| self.near(row, input, deviation, width));
                    let (width, slope_unit) = (THRESHOLD_WIDTH * deviation, Some(deviation));
                    options.extend(near);
                    options.extend([Shape::Above, Shape::Below].map(|shape| Condition {
                        shape,
                        width,
                        slope_unit,
                        ..near[0]
                    }));
                }
                _ => {}
            }
        }
        self.degrees.clear();
        self.degrees.resize(options.len() * rows.len(), 1.0);
        for (option, degrees) in options.iter().zip(self.degrees.chunks_exact_mut(rows.len())) {
            columns::apply(option, rows.values(option.input), degrees);
        }
        options
    }

    /// Two to four of the inputs that matter, which finds effects that none of them has alone.
    fn at_random(&self, row: usize, random: &mut Random) -> Option<ShortRule> {
        let (mut chances, mut conditions) = (self.reliances.clone(), Vec::new());
        let width = [0.5, 1.0, 0.25][random.below(3)];
        for _ in 0..2 + random.below(MOST_CONDITIONS - 1) {
            let Some(input) = draw(&chances, random) else { break };
            chances[input] = 0.0;
            if let Spread::Many(deviation) = self.rows.spreads[input] {
                conditions.push(self.near(row, input, deviation, width));
            }
        }
        (!conditions.is_empty()).then(|| ShortRule::new(conditions))
    }

    fn near(&self, row: usize, input: usize, deviation: f64, deviations: f64) -> Condition {
        let (step, width) = (GRID * deviation, deviations * deviation);
        let centre = ((self.rows.values(input)[row] / step).floor() + 0.5) * step;
        Condition { input, shape: Shape::Near, centre, width, slope_unit: Some(width) }
    }
}

/// An index, with these chances. `None` if all are 0.
fn draw(chances: &[f64], random: &mut Random) -> Option<usize> {
    let mut rest = random.uniform() * chances.iter().sum::<f64>();
    chances.iter().position(|chance| {
        rest -= chance;
        rest < 0.0
    })
}

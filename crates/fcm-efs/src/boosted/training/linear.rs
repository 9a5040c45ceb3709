//! The linear rules: ridge or logistic regression on each column's widest ramp, its blanks and its levels.

use std::ops::Range;

use fcm_data::Result;
use fcm_data::observer::{Watch, report};
use rayon::prelude::*;

use super::boosting::Member;
use super::chunk::{Chunk, ROWS, add_scaled, dot, each, total, vectorised};
use super::column::{Degrees, Scale, whole};
use super::loss::{Kind, Loss, Scores, Slopes};
use super::rule::{Condition, Rule, Set};
use super::table::Table;
use crate::vector;

/// An indicator's size beside a standardised ramp's. A rare one is not blown up to the others' variance.
const INDICATOR: f64 = 2.0;
const LEAST_VARIANCE: f64 = 0.01;
/// Each fold is fitted to about so many values, but to no fewer chunks than the least.
const MOST_VALUES: usize = 500_000;
const LEAST_CHUNKS: usize = 128;
/// For each penalty, until a step gains less than this share of the best one.
const MOST_STEPS: usize = 12;
const TOLERANCE: f64 = 0.002;

/// A column's part of the design. Each of its terms has a coefficient.
struct Input {
    column: usize,
    /// The index of its first coefficient.
    first: usize,
    kind: InputKind,
}

enum InputKind {
    /// One set's degree, less its mean, times a factor that standardises it.
    Set { set: Set, degrees: Degrees, mean: f32, factor: f32 },
    /// An indicator for each level, less its share.
    Levels(Vec<f64>),
}

struct Design<'a> {
    table: &'a Table,
    inputs: Vec<Input>,
    /// Each coefficient's term's variance. The intercept is the first.
    variances: Vec<f64>,
    /// The sign that each coefficient must have, or 0.
    signs: Vec<f64>,
}

/// One fold's regression.
struct Regression<'a> {
    design: &'a Design<'a>,
    loss: &'a Loss<'a>,
    chunks: Vec<usize>,
    /// Those chunks' share of the fold's training rows.
    share: f64,
    /// For each output.
    coefficients: Vec<Vec<f64>>,
}

/// The state of conjugate gradients, for each output.
struct Search {
    direction: Vec<Vec<f64>>,
    /// The last negative gradient, and its squared length once scaled.
    descent: Vec<Vec<f64>>,
    size: f64,
}

/// Each fold's model, with the penalty whose joint held-out loss is least.
pub(super) fn fit(table: &Table, loss: &Loss<'_>, watch: Watch<'_>) -> Result<Vec<Member>> {
    let design = &Design::new(table);
    let most_chunks = (MOST_VALUES / ROWS / design.inputs.len().max(1)).max(LEAST_CHUNKS);
    let thinned = |chunks: Vec<usize>| {
        chunks
            .iter()
            .step_by(chunks.len().div_ceil(most_chunks).max(1))
            .copied()
            .collect::<Vec<_>>()
    };
    let regression = |fold| {
        let all = table.training_chunks(fold);
        let start = |intercept| [vec![intercept], vec![0.0; design.variances.len() - 1]].concat();
        let coefficients = loss.intercepts(&all).into_iter().map(start).collect();
        let (count, chunks) = (all.len(), thinned(all));
        Regression {
            design,
            loss,
            share: chunks.len() as f64 / count.max(1) as f64,
            chunks,
            coefficients,
        }
    };
    let mut regressions: Vec<_> = (0..table.folds.len()).map(regression).collect();
    let (mut least, mut best) = (f64::INFINITY, Vec::new());
    let mut penalty = table.row_count as f64 * (design.inputs.len() as f64).sqrt().max(1.0);
    let mut misses = 0;
    while penalty > 1e-3 && misses < 2 {
        report(watch, 0.0)?;
        let refit = |(regression, fold): (&mut Regression<'_>, &Range<usize>)| {
            vectorised(
                #[inline(always)]
                || regression.minimise(penalty),
            );
            let held_out = fold.start..fold.end.min(fold.start + most_chunks);
            vectorised(
                #[inline(always)]
                || {
                    loss.sum(
                        &design.scores(&regression.coefficients, &Vec::from_iter(held_out.clone())),
                        fold.start,
                        held_out,
                    )
                },
            )
        };
        let sum: f64 = regressions
            .par_iter_mut()
            .zip(&table.folds)
            .map(refit)
            .collect::<Vec<_>>()
            .iter()
            .sum();
        misses = if sum < least * (1.0 - 1e-4) { 0 } else { misses + 1 };
        if sum < least || best.is_empty() {
            (least, best) = (
                sum,
                regressions.iter().map(|regression| regression.coefficients.clone()).collect(),
            );
        }
        penalty /= 5.0;
    }
    let every: Vec<_> = (0..table.presence.len()).collect();
    let member = |coefficients: &Vec<Vec<f64>>| Member {
        rules: coefficients
            .iter()
            .enumerate()
            .flat_map(|(output, of_output)| design.rules(output, of_output))
            .collect(),
        scores: vectorised(
            #[inline(always)]
            || design.scores(coefficients, &every),
        ),
    };
    Ok(best.par_iter().map(member).collect())
}

impl<'a> Design<'a> {
    fn new(table: &'a Table) -> Self {
        let mut design = Self { table, inputs: Vec::new(), variances: vec![1.0], signs: vec![0.0] };
        for (index, column) in
            table.columns.iter().enumerate().filter(|(_, column)| column.varies())
        {
            match &column.scale {
                Scale::Levels(levels) => {
                    let first = design.variances.len();
                    design.variances.extend(
                        levels.shares.iter().map(|share| share * (1.0 - share) * INDICATOR.powi(2)),
                    );
                    design.signs.resize(design.variances.len(), 0.0);
                    design.inputs.push(Input {
                        column: index,
                        first,
                        kind: InputKind::Levels(levels.shares.clone()),
                    });
                }
                Scale::Numbers(knots) => {
                    // Far outliers get slopes of their own, so that they neither bend the line nor miss it.
                    let ([start, end], last) =
                        (knots.bulk, knots.places.len().saturating_sub(1) as u8);
                    let sets = [[0, start], [start, end], [end, last]]
                        .into_iter()
                        .filter(|ramp| ramp[0] < ramp[1])
                        .map(Set::Ramp);
                    sets.chain(column.has_blanks().then_some(Set::Blank))
                        .for_each(|set| design.add_set(index, set));
                }
            }
        }
        design
    }

    fn add_set(&mut self, index: usize, set: Set) {
        let (table, column) = (self.table, &self.table.columns[index]);
        let mean = column.share(&set, None);
        let (degrees, mean) = (column.degrees(&set, mean), mean as f32);
        let mut squares = [0.0; ROWS];
        vectorised(
            #[inline(always)]
            || {
                for (values, presence) in column.values.iter().zip(&table.presence) {
                    let degrees = degrees.of(values);
                    squares = each(|row| {
                        squares[row] + presence[row] * (degrees[row] - mean) * (degrees[row] - mean)
                    });
                }
            },
        );
        let variance = total(&squares) / table.row_count as f64;
        let factor =
            if set == Set::Blank { INDICATOR } else { (variance + LEAST_VARIANCE).sqrt().recip() };
        let sign = if set == Set::Blank { 0.0 } else { table.directions[index].into() };
        let kind = InputKind::Set { set, degrees, mean, factor: factor as f32 };
        self.inputs.push(Input { column: index, first: self.variances.len(), kind });
        self.variances.push(variance * factor * factor);
        self.signs.push(sign);
    }

    #[inline(always)]
    fn scores(&self, coefficients: &[Vec<f64>], chunks: &[usize]) -> Scores {
        let mut scores: Scores =
            coefficients.iter().map(|all| vec![[all[0] as f32; ROWS]; chunks.len()]).collect();
        let mut terms = Vec::new();
        for input in &self.inputs {
            let cells = &self.table.columns[input.column].values;
            match &input.kind {
                InputKind::Set { .. } => {
                    input.fill(cells, chunks, &mut terms);
                    for (scores, all) in scores.iter_mut().zip(coefficients) {
                        add_scaled(scores, all[input.first] as f32, &terms);
                    }
                }
                InputKind::Levels(shares) => {
                    for (scores, all) in scores.iter_mut().zip(coefficients) {
                        let effects: Vec<_> = centred(&all[input.first..], shares)
                            .chain([0.0])
                            .map(|effect| effect as f32)
                            .collect();
                        let effects = Degrees::Levels(effects);
                        for (scores, &chunk) in scores.iter_mut().zip(chunks) {
                            let effects = effects.of(&cells[chunk]);
                            *scores = each(|row| scores[row] + effects[row]);
                        }
                    }
                }
            }
        }
        scores
    }

    /// For each output, the product of each term with the residuals.
    #[inline(always)]
    fn products(&self, slopes: &[Slopes], chunks: &[usize]) -> Vec<Vec<f64>> {
        let (mut products, mut terms) =
            (vec![vec![0.0; self.variances.len()]; slopes.len()], Vec::new());
        for (products, slopes) in products.iter_mut().zip(slopes) {
            products[0] = slopes.residuals.iter().map(total).sum();
        }
        for input in &self.inputs {
            let cells = &self.table.columns[input.column].values;
            input.fill(cells, chunks, &mut terms);
            for (products, Slopes { residuals, .. }) in products.iter_mut().zip(slopes) {
                let InputKind::Levels(shares) = &input.kind else {
                    products[input.first] = dot(&terms, residuals);
                    continue;
                };
                let mut sums = vec![0.0; shares.len() + 1];
                for (residuals, &chunk) in residuals.iter().zip(chunks) {
                    for (level, residual) in
                        whole(&cells[chunk], shares.len()).into_iter().zip(residuals)
                    {
                        sums[level as usize] += f64::from(*residual);
                    }
                }
                let known: f64 = sums[..shares.len()].iter().sum();
                for ((product, sum), share) in
                    products[input.first..].iter_mut().zip(sums).zip(shares)
                {
                    *product = INDICATOR * (sum - share * known);
                }
            }
        }
        products
    }

    fn rules(&self, output: usize, coefficients: &[f64]) -> Vec<Rule> {
        let mut rules = Vec::new();
        for input in &self.inputs {
            let mut add = |set: Set, value: f64| {
                let extent = set.narrow(None, true);
                let support = self.table.columns[input.column].mean(&extent);
                let conditions = vec![Condition { column: input.column, extent }];
                rules.push(Rule { conditions, output, value, support });
            };
            match &input.kind {
                InputKind::Set { set, factor, .. } => {
                    add(set.clone(), f64::from(*factor) * coefficients[input.first])
                }
                InputKind::Levels(shares) => {
                    (0..)
                        .zip(centred(&coefficients[input.first..], shares))
                        .for_each(|(level, effect)| add(Set::Levels(vec![level]), effect));
                }
            }
        }
        let value =
            coefficients[0] - rules.iter().map(|rule| rule.value * rule.support).sum::<f64>();
        rules.push(Rule::constant(output, value));
        rules
    }
}

/// Each level's effect, whose mean is 0.
fn centred(coefficients: &[f64], shares: &[f64]) -> impl Iterator<Item = f64> {
    let mean: f64 = coefficients.iter().zip(shares).map(|(a, b)| a * b).sum();
    coefficients[..shares.len()].iter().map(move |coefficient| INDICATOR * (coefficient - mean))
}

impl Input {
    /// The standardised degrees, if it is one set.
    #[inline(always)]
    fn fill(&self, cells: &[Chunk], chunks: &[usize], terms: &mut Vec<Chunk>) {
        let InputKind::Set { degrees, mean, factor, .. } = &self.kind else { return };
        terms.resize(chunks.len(), [0.0; ROWS]);
        for (terms, &chunk) in terms.iter_mut().zip(chunks) {
            let degrees = degrees.of(&cells[chunk]);
            *terms = each(|row| (degrees[row] - mean) * factor);
        }
    }
}

impl Regression<'_> {
    /// Conjugate gradients from the last coefficients, with a Newton step along each direction.
    #[inline(always)]
    fn minimise(&mut self, penalty: f64) {
        let (design, penalty) = (self.design, penalty * self.share);
        let (width, outputs) = (design.variances.len(), self.coefficients.len());
        let mut scores = design.scores(&self.coefficients, &self.chunks);
        let (mut slopes, mut best_gain) = (vec![Slopes::default(); outputs], 0.0_f64);
        let zeros = vec![vec![0.0; width]; outputs];
        let mut search = Search { direction: zeros.clone(), descent: zeros, size: f64::INFINITY };
        for _ in 0..MOST_STEPS {
            self.loss.slopes(&scores, &self.chunks, |nth| nth, &mut slopes);
            self.turn(&mut search, design.products(&slopes, &self.chunks), &slopes, penalty);
            let moves = design.scores(&search.direction, &self.chunks);
            let slope: f64 =
                search.direction.iter().zip(&search.descent).map(|(a, b)| vector::dot(a, b)).sum();
            let steps: f64 =
                search.direction.iter().map(|steps| vector::dot(&steps[1..], &steps[1..])).sum();
            let length = self.step_length(slope, penalty * steps, &moves, &slopes);
            let mut is_clipped = false;
            for output in 0..outputs {
                add_scaled(&mut scores[output], length as f32, &moves[output]);
                vector::add_scaled(
                    &mut self.coefficients[output],
                    length,
                    &search.direction[output],
                );
                for (coefficient, sign) in self.coefficients[output].iter_mut().zip(&design.signs) {
                    if *coefficient * sign < 0.0 {
                        (*coefficient, is_clipped) = (0.0, true);
                    }
                }
            }
            if is_clipped {
                (scores, search.size) =
                    (design.scores(&self.coefficients, &self.chunks), f64::INFINITY);
            }
            best_gain = best_gain.max(length * slope);
            if length * slope <= TOLERANCE * best_gain {
                break;
            }
        }
    }

    /// Polak and Ribière's next direction, scaled by the hessian's diagonal.
    fn turn(
        &self,
        search: &mut Search,
        mut descent: Vec<Vec<f64>>,
        slopes: &[Slopes],
        penalty: f64,
    ) {
        let (mut size, mut overlap, mut scaled) = (0.0, 0.0, descent.clone());
        for (output, coefficients) in self.coefficients.iter().enumerate() {
            let hessian: f64 = slopes[output].hessians.iter().map(total).sum();
            for (at, &coefficient) in coefficients.iter().enumerate() {
                let (slope, ridge) =
                    (&mut descent[output][at], if at == 0 { 1e-6 } else { penalty });
                *slope -= ridge * coefficient;
                if coefficient == 0.0 && *slope * self.design.signs[at] < 0.0 {
                    (*slope, search.direction[output][at]) = (0.0, 0.0);
                }
                scaled[output][at] = *slope / (hessian * self.design.variances[at] + ridge);
            }
            size += vector::dot(&scaled[output], &descent[output]);
            overlap += vector::dot(&scaled[output], &search.descent[output]);
        }
        let kept = ((size - overlap) / search.size).max(0.0);
        scaled
            .iter_mut()
            .zip(&search.direction)
            .for_each(|(new, last)| vector::add_scaled(new, kept, last));
        *search = Search { direction: scaled, descent, size };
    }

    #[inline(always)]
    fn step_length(&self, slope: f64, of_penalty: f64, moves: &Scores, slopes: &[Slopes]) -> f64 {
        let (mut weighted, mut plain) = ([0.0; ROWS], [0.0; ROWS]);
        for (moves, slopes) in moves.iter().zip(slopes) {
            for (moves, hessians) in moves.iter().zip(&slopes.hessians) {
                weighted = each(|row| weighted[row] + hessians[row] * moves[row] * moves[row]);
                plain = each(|row| plain[row] + moves[row] * moves[row]);
            }
        }
        // The softmax's curvature is from once to twice that of its hessian's diagonal.
        let curvature = total(&weighted) * if moves.len() > 1 { 1.5 } else { 1.0 };
        let length = slope / (curvature + of_penalty).max(1e-30);
        // Beyond a move of about 1, the log-loss has another curvature.
        let usual_move = (total(&plain) / (moves.len() * self.chunks.len() * ROWS) as f64).sqrt();
        if self.loss.kind == Kind::Squared {
            length
        } else {
            length / (length.abs() * usual_move).max(1.0)
        }
    }
}

//! The stored rows, as a review sees them.

use faer::{Mat, MatRef};
use fcm_data::numeric::{Cholesky, Standard};

use super::fit::{Variances, lower_gram, product};
use super::loss::{Loss, OUTLIER};
use super::premise::ShortRule;
use super::{Memory, columns};
use crate::{Dimensions, Result};

/// Values that differ by less than this are the same but for rounding.
const TIE: f64 = 1e-9;
/// The standard error is estimated so often, each time with the squares capped by the last estimate.
const CAPPINGS: usize = 4;
/// The square of the sign test's z at which outliers count as one-sided. Three or fewer never do.
const ONE_SIDED: f64 = 3.5;

pub(super) struct Rows {
    /// A column for each input.
    inputs: Mat<f64>,
    /// A column for each row.
    pub(super) targets: Mat<f64>,
    pub(super) loss: Loss,
    /// For each input.
    pub(super) spreads: Vec<Spread>,
    /// For each target, the rows that have it. The others hold stand-ins.
    known: Vec<Vec<usize>>,
    /// The greatest squared error that taming has left as it was, as a mean over the targets.
    pub(super) believed: f64,
}

/// How an input varies among the stored rows.
#[derive(Clone, Copy)]
pub(super) enum Spread {
    Constant,
    /// These are its only values, the lower first.
    Two([f64; 2]),
    /// With this standard deviation.
    Many(f64),
}

impl Spread {
    fn of(values: &[f64]) -> Self {
        let Some(&second) = values.iter().find(|&value| (value - values[0]).abs() > TIE) else {
            return Self::Constant;
        };
        let is_either = |value: &f64| (value - values[0]).abs().min((value - second).abs()) <= TIE;
        match values.iter().all(is_either) {
            true => Self::Two([values[0].min(second), values[0].max(second)]),
            false => Self::Many(Standard::of(values.iter().copied()).deviation),
        }
    }
}

impl Rows {
    pub(super) fn new(memory: &Memory, dimensions: Dimensions, loss: Loss) -> Self {
        let rows: Vec<_> = memory.rows().collect();
        let inputs = Mat::from_fn(rows.len(), dimensions.inputs, |row, at| rows[row][at]);
        Self {
            spreads: (0..dimensions.inputs)
                .map(|input| Spread::of(inputs.col_as_slice(input)))
                .collect(),
            targets: Mat::from_fn(dimensions.outputs, rows.len(), |at, row| {
                rows[row][dimensions.inputs + at]
            }),
            known: (dimensions.inputs..dimensions.total())
                .map(|at| (0..rows.len()).filter(|&row| !rows[row][at].is_nan()).collect())
                .collect(),
            believed: 0.0,
            inputs,
            loss,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.inputs.nrows()
    }

    /// One input in each row.
    pub(super) fn values(&self, input: usize) -> &[f64] {
        self.inputs.col_as_slice(input)
    }

    /// The directions in which the scores matter. Classes lose one, since only their differences do.
    pub(super) fn free_outputs(&self) -> f64 {
        (self.targets.nrows() - usize::from(self.loss == Loss::CrossEntropy)) as f64
    }

    pub(super) fn strengths(&self, rule: &ShortRule) -> Vec<f64> {
        let mut strengths = vec![1.0; self.len()];
        rule.conditions
            .iter()
            .for_each(|own| columns::apply(own, self.values(own.input), &mut strengths));
        strengths
    }

    /// The terms of these rules side by side, after `first` columns of zeros.
    pub(super) fn rule_terms(&self, first: usize, rules: &[ShortRule]) -> Mat<f64> {
        let size: usize = rules.iter().map(ShortRule::size).sum();
        let (mut terms, mut column) = (Mat::zeros(self.len(), first + size), first);
        for rule in rules {
            let strengths = self.strengths(rule);
            terms.col_as_slice_mut(column).copy_from_slice(&strengths);
            for (at, (condition, unit)) in (column + 1..).zip(rule.sloped()) {
                let (each, gain) =
                    (terms.col_as_slice_mut(at).iter_mut().zip(&strengths), unit.recip());
                for ((term, strength), value) in each.zip(self.values(condition.input)) {
                    *term = strength * (value - condition.centre) * gain;
                }
            }
            column += rule.size();
        }
        terms
    }

    /// 1, the inputs, and the rules' terms.
    pub(super) fn terms(&self, rules: &[ShortRule]) -> Mat<f64> {
        let mut terms = self.rule_terms(1 + self.spreads.len(), rules);
        terms.col_as_slice_mut(0).fill(1.0);
        (0..self.spreads.len())
            .for_each(|at| terms.col_as_slice_mut(1 + at).copy_from_slice(self.values(at)));
        terms
    }

    /// The share of the rows that have this target.
    pub(super) fn known_share(&self, output: usize) -> f64 {
        self.known[output].len() as f64 / self.len().max(1) as f64
    }

    /// Where a target is unknown, puts in what a regression on its own rows says. All targets can then share
    /// one regression. Stand-ins shrink a target's noise and a rule's gain alike, so their ratio holds.
    pub(super) fn fill_unknown(
        &mut self,
        rules: &[ShortRule],
        variances: &Variances,
    ) -> Result<()> {
        let partial: Vec<_> =
            (0..self.known.len()).filter(|&at| self.known_share(at) < 1.0).collect();
        if partial.is_empty() {
            return Ok(());
        }
        let terms = self.terms(rules);
        for output in partial {
            let known = &self.known[output];
            let own = Mat::from_fn(known.len(), terms.ncols(), |row, at| terms[(known[row], at)]);
            let targets = Mat::from_fn(known.len(), 1, |row, _| self.targets[(output, known[row])]);
            let noise = (variances.noises[output] / self.known_share(output)).min(1.0);
            let (mut normal, mut coefficients) =
                (lower_gram(own.as_ref()), product(own.transpose(), targets.as_ref()));
            let penalties = variances.penalties(noise, self.spreads.len(), terms.ncols());
            penalties.iter().enumerate().for_each(|(at, penalty)| normal[(at, at)] += penalty);
            Cholesky::new(normal.as_ref())?.solve(coefficients.as_mut());
            let values = product(terms.as_ref(), coefficients.as_ref());
            for row in (0..self.len()).filter(|row| known.binary_search(row).is_err()) {
                self.targets[(output, row)] = values[(row, 0)];
            }
        }
        Ok(())
    }

    /// Moves each number to within its [`reach`] of what these coefficients make of its row.
    pub(super) fn tame(&mut self, terms: MatRef<'_, f64>, coefficients: MatRef<'_, f64>) {
        let scores = product(coefficients.transpose(), terms.transpose());
        self.believed = 0.0;
        for (output, known) in self.known.iter().enumerate() {
            let residual = |&row: &usize| self.targets[(output, row)] - scores[(output, row)];
            let reach = reach(&known.iter().map(residual).collect::<Vec<_>>());
            self.believed += reach * reach / self.known.len() as f64;
            for &row in known {
                let (target, score) = (&mut self.targets[(output, row)], scores[(output, row)]);
                *target = target.max(score - reach).min(score + reach);
            }
        }
    }
}

/// Three standard errors that resist outliers. If those beyond lie mostly on one side, as claims and floods do,
/// it is wider, since taming them would move the mean.
fn reach(residuals: &[f64]) -> f64 {
    let mean = |most: f64| {
        residuals.iter().map(|own| (own * own).min(most)).sum::<f64>()
            / residuals.len().max(1) as f64
    };
    let is_one_sided = |reach: f64| {
        let signs = residuals.iter().filter(|own| own.abs() > reach).map(|own| own.signum());
        let (sum, count) = signs.fold((0.0, 0.0), |(sum, count), sign| (sum + sign, count + 1.0));
        sum * sum > ONE_SIDED * count
    };
    let mut reach = (0..CAPPINGS).fold(f64::INFINITY, |most, _| OUTLIER * mean(most)).sqrt();
    while reach > 0.0 && is_one_sided(reach) {
        reach *= 1.5;
    }
    reach
}

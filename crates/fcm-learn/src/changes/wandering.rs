//! Tells the columns that wander or grow from those that return to a level, or keep near another column.

use faer::Mat;
use fcm_data::Series;
use fcm_data::numeric::{Standard, product};
use fcm_data::statistics::{Correlation, correlation};
use rayon::prelude::*;

/// Five or more runs that are shorter than this come from different starts, which show the levels' effects.
const LONG_RUN: usize = 30;
const LEAST_STEPS: usize = 10;
/// The squared t statistic that a random walk's own level passes about once in 1,000 times.
const RETURNS: f64 = 4.2 * 4.2;
/// The same for the level of one other walk.
const FOLLOWS: f64 = 4.3 * 4.3;
/// Changes grow with the level if their correlation is strong, and has a p-value below this.
const GROWS: f64 = 0.01;

/// Whether a column moves as far as a random walk would, for the size of its steps. This is the test of
/// Sargan and Bhargava, which a walk fails about once in 1,000 times. It takes the column's squared steps, and
/// its squares around each run's mean.
pub(crate) fn wanders([runs, rows]: [usize; 2], [steps, spread]: [f64; 2]) -> bool {
    let is_telling = rows >= runs + LEAST_STEPS && (runs < 5 || rows >= runs * LONG_RUN);
    let most = (6.0 + 46.0 / (runs as f64).powf(0.8)) * runs as f64 / rows as f64;
    is_telling && steps > 0.0 && steps < most.min(1.0) * spread
}

fn wandering(series: &Series) -> Vec<bool> {
    let size = [series.runs().len(), series.lengths().sum()];
    let motion = |column: usize| {
        let (mut steps, mut spread) = (0.0, 0.0);
        for run in series.runs() {
            let values = || run.values.iter().copied().skip(column).step_by(series.width());
            let mean = Standard::of(values()).mean;
            steps += values()
                .zip(values().skip(1))
                .map(|(before, after)| (after - before).powi(2))
                .sum::<f64>();
            spread += values().map(|value| (value - mean).powi(2)).sum::<f64>();
        }
        [steps, spread]
    };
    (0..series.width()).map(|column| wanders(size, motion(column))).collect()
}

/// How a column moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Motion {
    /// It returns to a level of its own.
    Steady,
    /// It wanders, but some level explains its changes: its own, or that of a column that it keeps near.
    Anchored,
    /// It wanders, and passes its level on times this factor, which is above 1 if it grows as interest does.
    Free(f64),
}

/// How each column moves. A level explains changes if it passes the test of Dickey and Fuller, or if it
/// adds to what a trend and any change would explain.
pub(super) fn motions(series: &Series) -> Vec<Motion> {
    let wandering = wandering(series);
    if !wandering.contains(&true) {
        return vec![Motion::Steady; series.width()];
    }
    let size = series.width();
    let steps: Vec<_> = series
        .runs()
        .iter()
        .flat_map(|run| run.values.windows(3 * size).step_by(size).zip(0_u32..))
        .collect();
    let column = |of: &dyn Fn(&[f64], f64) -> f64| {
        let values: Vec<_> = steps.iter().map(|&(rows, time)| of(rows, time.into())).collect();
        let Standard { mean, deviation } = Standard::of(values.iter().copied());
        Vec::from_iter(values.iter().map(|value| (value - mean) / deviation))
    };
    let all = |of: &dyn Fn(&[f64], usize) -> f64| {
        let columns: Vec<_> = (0..size).map(|at| column(&|rows, _| of(rows, at))).collect();
        Mat::from_fn(steps.len(), size, |row, at| columns[at][row])
    };
    let (levels, last_changes) =
        (all(&|rows, at| rows[size + at]), all(&|rows, at| rows[size + at] - rows[at]));
    let trend = column(&|_, time| time);
    let motion = |at: usize| {
        let pairs = || {
            steps.iter().map(|(rows, _)| (rows[size + at], rows[2 * size + at] - rows[size + at]))
        };
        let (own, changes) = (pairs().map(|(level, _)| level), pairs().map(|(_, change)| change));
        let Correlation { r, p } = correlation(own.clone(), changes.clone());
        if r > 0.7 && p < GROWS {
            return Motion::Free(
                1.0 + r * Standard::of(changes).deviation / Standard::of(own).deviation,
            );
        }
        let mut fit = Residuals {
            basis: Vec::new(),
            rest: column(&|rows, _| rows[2 * size + at] - rows[size + at]),
        };
        fit.add(last_changes.col_as_slice(at));
        let (slope, evidence) = fit.add(levels.col_as_slice(at));
        fit.add(&trend);
        // The more columns, the likelier that one of them seems to matter.
        let needed = (FOLLOWS + 2.0 * (size as f64).ln()).max(fit.best_evidence(&last_changes));
        let is_anchored =
            (slope < 0.0 && evidence > RETURNS) || fit.best_evidence(&levels) > needed;
        if is_anchored { Motion::Anchored } else { Motion::Free(1.0) }
    };
    (0..size)
        .into_par_iter()
        .map(|at| if wandering[at] { motion(at) } else { Motion::Steady })
        .collect()
}

/// Whether the mean of a column's steps lies more than two standard errors from 0.
pub(super) fn drifts(steps: Vec<f64>) -> bool {
    let (count, mean) = (steps.len() as f64, Standard::of(steps.iter().copied()).mean);
    mean.abs() * count
        > 2.0 * steps.into_iter().map(|step| (step - mean).powi(2)).sum::<f64>().sqrt()
}

/// A centred target less its least-squares fit by some centred inputs.
struct Residuals {
    /// Those inputs, made orthonormal.
    basis: Vec<Vec<f64>>,
    rest: Vec<f64>,
}

impl Residuals {
    /// Adds an input. Returns a number with the sign of its slope, and its squared t statistic.
    fn add(&mut self, input: &[f64]) -> (f64, f64) {
        let mut own = input.to_vec();
        self.basis.iter().for_each(|unit| _ = take_out(&mut own, unit));
        let length = dot(&own, &own).sqrt();
        if length < 1e-6 * (own.len() as f64).sqrt() {
            return (0.0, 0.0);
        }
        own.iter_mut().for_each(|value| *value /= length);
        let (before, along) = (dot(&self.rest, &self.rest), take_out(&mut self.rest, &own));
        self.basis.push(own);
        (along, self.evidence(along * along, before))
    }

    /// The greatest squared t statistic that one more of these standardised inputs would have.
    fn best_evidence(&self, inputs: &Mat<f64>) -> f64 {
        let vectors: Vec<_> = [&self.rest].into_iter().chain(&self.basis).collect();
        let rows = self.rest.len();
        let products = product(
            Mat::from_fn(vectors.len(), rows, |at, row| vectors[at][row]).as_ref(),
            inputs.as_ref(),
        );
        let evidence = |input: usize| {
            let (along, overlaps) = products.col_as_slice(input).split_at(1);
            let own = rows as f64 - dot(overlaps, overlaps);
            if own > 1e-9 * rows as f64 {
                self.evidence(along[0].powi(2) / own, dot(&self.rest, &self.rest))
            } else {
                0.0
            }
        };
        (0..inputs.ncols()).map(evidence).fold(0.0, f64::max)
    }

    /// Of an input that explains so much of a sum of squares. On few rows it is cut to what a normal
    /// statistic as rare would be.
    fn evidence(&self, explained: f64, squares: f64) -> f64 {
        let spare_rows = self.rest.len().saturating_sub(self.basis.len() + 2) as f64;
        let rounding = 1e-18 * self.rest.len() as f64;
        spare_rows * (explained / ((squares - explained).max(0.0) + rounding)).ln_1p()
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Removes what lies along a unit vector, and returns how much that was.
fn take_out(values: &mut [f64], unit: &[f64]) -> f64 {
    let along = dot(values, unit);
    values.iter_mut().zip(unit).for_each(|(value, unit)| *value -= along * unit);
    along
}

//! The sizes of past errors, from which intervals come.

use fcm_data::numeric::root_mean_square;
use fcm_data::{Result, Samples};
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::rolling::{Origins, Outcome};
use crate::support::check_range;

const QUANTILES: usize = 200;
/// Errors shrink no further once the level is below this share of the usual one.
const LEAST_LEVEL: f64 = 0.25;
/// Before any evidence, errors grow with this power of the step. That counts as so many errors.
const PRIOR_GROWTH: f64 = 0.4;
const PRIOR_ERRORS: f64 = 4.0;
/// With so many independent errors, a step's own RMSE counts half.
const OWN_ERRORS: f64 = 20.0;
/// Where validation spans so many horizons, the errors' own quantiles count half.
const OWN_HORIZONS: f64 = 5.0;

/// A blend's errors in validation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ErrorDistribution {
    /// Of each step and column, at the column's usual level.
    #[serde(rename = "typical")]
    rmse: Samples,
    /// For each column, evenly spaced quantiles of the errors' sizes over their steps' RMSE.
    quantiles: Samples,
    /// The rows that the origins spanned.
    span: usize,
    /// For each column. Without any, errors do not depend on the level.
    #[serde(default)]
    scalings: Vec<LevelScaling>,
}

/// How errors grow with the level of a column that is never negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LevelScaling {
    usual: f64,
    /// From 0, for errors of one size, to 1, for errors in proportion.
    power: f64,
}

impl LevelScaling {
    /// From pairs of a level and an error there. Each of three powers counts by its likelihood.
    pub(super) fn of(errors: &[(f64, f64)]) -> Self {
        let count = errors.len() as f64;
        let usual = errors.iter().map(|(level, _)| level).sum::<f64>() / count;
        if !usual.is_normal() || errors.iter().any(|&(level, _)| level < 0.0) {
            return Self::default();
        }
        let (mut sizes, mut logarithms) = ([f64::MIN_POSITIVE; 3], 0.0);
        for &(level, error) in errors {
            let (ratio, size) = (Self { usual, power: 1.0 }.ratio(level), error.abs() / usual);
            sizes = [sizes[0] + size, sizes[1] + size / ratio.sqrt(), sizes[2] + size / ratio];
            logarithms += ratio.ln();
        }
        // Errors overlap, so only so many count as independent.
        let independent = count.min(60.0);
        let scores = [0, 1, 2]
            .map(|at| -independent * (sizes[at].ln() + at as f64 / 2.0 * logarithms / count));
        let best = scores.into_iter().fold(f64::MIN, f64::max);
        let [none, root, whole] = scores.map(|score| (score - best).exp());
        Self { usual, power: (root / 2.0 + whole) / (none + root + whole) }
    }

    /// An error at this level over one at the usual level.
    pub(super) fn factor(self, level: f64) -> f64 {
        if self.power > 0.0 { self.ratio(level).powf(self.power) } else { 1.0 }
    }

    fn ratio(self, level: f64) -> f64 {
        (level / self.usual).max(LEAST_LEVEL)
    }
}

impl ErrorDistribution {
    pub(super) fn of(origins: &Origins<'_>, forecasts: &Samples) -> Self {
        let (horizon, columns) = (origins.horizon, origins.series.width());
        let (mut rmse, mut quantiles) =
            (Samples::zeros(horizon, columns), Samples::zeros(columns, QUANTILES + 1));
        let mut scalings = Vec::new();
        for (column, quantiles) in quantiles.rows_mut().enumerate() {
            let mut outcomes: Vec<_> = origins.outcomes(forecasts, column).collect();
            let is_signed = origins.series.column(column).any(|value| value < 0.0);
            let levels = outcomes
                .iter()
                .filter(|_| !is_signed)
                .map(|outcome| (outcome.forecast.max(0.0), outcome.error));
            let scaling = LevelScaling::of(&levels.collect::<Vec<_>>());
            outcomes
                .iter_mut()
                .for_each(|outcome| outcome.error /= scaling.factor(outcome.forecast));
            let by_step = growth(&outcomes, horizon, origins.span());
            fill_quantiles(quantiles, &outcomes, &by_step, origins.span() as f64 / horizon as f64);
            rmse.rows_mut().zip(by_step).for_each(|(row, size)| row[column] = size);
            scalings.push(scaling);
        }
        Self { rmse, quantiles, span: origins.span(), scalings }
    }

    pub(super) fn horizon(&self) -> usize {
        self.rmse.len()
    }

    pub(super) fn has_columns(&self, columns: usize) -> bool {
        self.rmse.width() == columns
            && self.quantiles.shape() == [columns, QUANTILES + 1]
            && [0, columns].contains(&self.scalings.len())
    }

    /// The RMSE of a forecast of this level. Past the horizon it grows as a random walk's does.
    pub(super) fn rmse(&self, step: usize, column: usize, level: f64) -> f64 {
        let beyond = ((step + 1) as f64 / self.horizon() as f64).max(1.0).sqrt();
        let factor = self.scalings.get(column).map_or(1.0, |scaling| scaling.factor(level));
        self.rmse.row(step.min(self.horizon() - 1))[column] * beyond * factor
    }

    /// For each step and column, how many RMSEs to either side hold this share of the values.
    ///
    /// Forecasts of many steps overlap, so the origins are worth fewer independent ones. The interval
    /// widens for that as Student's t does over the normal distribution.
    pub(super) fn multiples(&self, share: f64, steps: usize) -> Result<Samples> {
        check_range("the interval's share", share, [0.5, 0.995])?;
        let (tail, rank) = (share.midpoint(1.0), (share * QUANTILES as f64).ceil() as usize);
        let inflation = |step: usize| {
            let freedom = self.span.saturating_sub(step) as f64 / (2.0 + step as f64 / 2.0);
            StudentsT::new(0.0, 1.0, freedom.clamp(2.0, 1000.0))
                .map_or(1.0, |t| t.inverse_cdf(tail) / Normal::standard().inverse_cdf(tail))
        };
        let inflations: Vec<_> = (0..steps).map(inflation).collect();
        Ok(Samples::from_fn(steps, self.rmse.width(), |step, column| {
            self.quantiles.row(column)[rank] * inflations[step]
        }))
    }
}

/// Each step's RMSE. Late steps have few errors, which overlap, so each leans on a power of the step
/// that is fitted to all.
fn growth(outcomes: &[Outcome], horizon: usize, span: usize) -> Vec<f64> {
    let overall = root_mean_square(outcomes.iter().map(|outcome| outcome.error));
    if !overall.is_normal() {
        return vec![0.0; horizon];
    }
    let (mut squares, mut counts) = (vec![0.0; horizon], vec![0.0_f64; horizon]);
    for outcome in outcomes {
        squares[outcome.step] += (outcome.error / overall).powi(2);
        counts[outcome.step] += 1.0;
    }
    // Each step's logarithm, that of its RMSE, and how many independent errors it is worth.
    let point = |step: usize| {
        let independent =
            counts[step].min(span.saturating_sub(step) as f64 / (1.0 + step as f64 / 2.0));
        (
            ((step + 1) as f64).ln(),
            (squares[step] / counts[step].max(1.0)).max(1e-6).ln() / 2.0,
            independent,
        )
    };
    let points: Vec<_> = (0..horizon).map(point).collect();
    let total: f64 = points.iter().map(|point| point.2).sum();
    let mean_step = points.iter().map(|(step, _, weight)| step * weight).sum::<f64>() / total;
    let mean_size = points.iter().map(|(_, size, weight)| size * weight).sum::<f64>() / total;
    let (mut spread, mut joint) = (PRIOR_ERRORS, PRIOR_ERRORS * PRIOR_GROWTH);
    for (step, size, weight) in &points {
        spread += weight * (step - mean_step).powi(2);
        joint += weight * (step - mean_step) * (size - mean_size);
    }
    let size = |&(step, size, weight): &(f64, f64, f64)| {
        let fitted = mean_size + (joint / spread).max(0.0) * (step - mean_step);
        overall * (fitted + (size - fitted) * weight / (weight + OWN_ERRORS)).exp()
    };
    points.iter().map(size).collect()
}

/// The quantiles of the errors' sizes over their steps' RMSE. Where validation spans few `horizons`,
/// they lean on the normal distribution's.
fn fill_quantiles(quantiles: &mut [f64], outcomes: &[Outcome], by_step: &[f64], horizons: f64) {
    let size = |outcome: &Outcome| outcome.error.abs() / by_step[outcome.step].max(1e-300);
    let mut sizes: Vec<_> = outcomes.iter().map(size).collect();
    sizes.sort_unstable_by(f64::total_cmp);
    let own_share = horizons / (horizons + OWN_HORIZONS);
    for (rank, quantile) in quantiles.iter_mut().enumerate() {
        let normal = Normal::standard().inverse_cdf(0.5 + rank as f64 / (2 * QUANTILES + 1) as f64);
        let own = sizes.get(rank * sizes.len() / QUANTILES).or(sizes.last()).unwrap_or(&normal);
        *quantile = normal + own_share * (own - normal);
    }
}

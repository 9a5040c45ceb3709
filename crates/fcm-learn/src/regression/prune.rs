//! Drops the edges of a ridge fit that validation does not need.
//!
//! An edge's evidence is its coefficient over that coefficient's standard error. Edges below a
//! threshold are dropped and the rest are fitted again. The highest threshold wins whose validation
//! error is within one standard error of the best one's. Sums that have no folds are pruned by evidence alone.

use faer::Mat;
use fcm_data::Bounds;
use fcm_data::numeric::{Quadratic, product};
use statrs::function::erf::erfc;

use super::Design;
use super::solvers::{self, RidgeFit, each_effect};
use super::validation::{Fold, FoldErrors, Validator, mean_error, mean_squared_errors};
use crate::Result;
use crate::summed::Source;

const THRESHOLDS: [f64; 13] = [1e3, 30.0, 12.0, 8.0, 6.0, 5.0, 4.0, 3.5, 3.0, 2.5, 2.0, 1.5, 1.0];
/// A concept that keeps more edges than this is not fitted again, which would take cubic time.
const MOST_REFITTED: usize = 150;
/// Standardised errors below this are rounding, and tell no two fits apart.
const EXACT: f64 = 1e-16;

/// Without validation, about this share of the edges that are kept may be false.
const FALSE_DISCOVERIES: f64 = 0.1;

/// A ridge fit with the evidence for each of its edges.
struct Ranked<'a> {
    fit: &'a RidgeFit<'a>,
    bounds: &'a [Bounds],
    evidence: Mat<f64>,
}

/// One way to prune, with its errors on each fold.
struct Pruning {
    threshold: f64,
    penalty: f64,
    errors: Vec<FoldErrors>,
    mean_error: f64,
}

/// The pruned coefficients, or `None` if every edge is needed or none can be validated.
pub(super) fn prune(
    validator: &mut Validator<'_>,
    dense: &RidgeFit<'_>,
    penalty: f64,
) -> Result<Option<Mat<f64>>> {
    let (design, folds) = (validator.design, validator.folds.clone());
    if folds.is_empty() && design.is_summarised() {
        return by_evidence(design, dense, penalty).map(Some);
    } else if folds.is_empty() || !validator.goes_on() {
        return Ok(None);
    }
    let fits = folds.iter().map(|fold| solvers::ridge(&fold.training, &design.bounds, penalty));
    let fits = fits.collect::<Result<Vec<_>>>()?;
    let ranked: Vec<_> = fits.iter().map(|fit| Ranked::new(fit, &design.bounds)).collect();
    let validate = |threshold: f64, penalty: f64| -> Result<Pruning> {
        let mut errors = Vec::new();
        for (fold, fit) in folds.iter().zip(&ranked) {
            errors.push(fold.errors(design, &fit.above(threshold, penalty)?));
        }
        Ok(Pruning { threshold, penalty, mean_error: mean_error(&errors), errors })
    };

    let (mut trials, mut least) = (Vec::new(), f64::INFINITY);
    let lowest = design.problem.least_evidence;
    for threshold in THRESHOLDS.into_iter().filter(|&threshold| threshold > lowest).chain([lowest])
    {
        // Few edges need less shrinking than all of them did.
        let mut best = validate(threshold, penalty)?;
        for lighter in [0.1, 0.01, 0.001].map(|share| share * penalty) {
            match (threshold * penalty > 0.0).then(|| validate(threshold, lighter)).transpose()? {
                Some(trial) if trial.mean_error < best.mean_error => best = trial,
                _ => break,
            }
        }
        least = least.min(best.mean_error);
        trials.push(best);
        let is_past = trials.iter().rev().take(3).all(|trial| trial.mean_error > least * 1.0001);
        if !validator.goes_on() {
            return Ok(None);
        } else if is_past && design.problem.inputs() > MOST_REFITTED {
            break;
        }
    }
    let best = (0..trials.len())
        .min_by(|&a, &b| trials[a].mean_error.total_cmp(&trials[b].mean_error))
        .unwrap_or(0);
    let (excess, rows) = (
        excess(design, &folds, &trials, best)?,
        folds.iter().map(|fold| fold.rows.len()).sum::<usize>(),
    );
    // One row with a huge excess would otherwise excuse itself by the variance that it adds.
    let is_as_good = |&(_, [typical, variance]): &(&Pruning, [f64; 2])| {
        typical <= (variance / rows as f64).sqrt().min(0.05 * least) + EXACT
    };
    match trials.iter().zip(excess).find(is_as_good) {
        Some((&Pruning { threshold, penalty, .. }, _)) if threshold > 0.0 => {
            Ranked::new(dense, &design.bounds).above(threshold, penalty).map(Some)
        }
        _ => Ok(None),
    }
}

/// Keeps the edges that pass the test of Benjamini and Hochberg, against sampling and any noise together.
fn by_evidence(design: &Design<'_>, dense: &RidgeFit<'_>, penalty: f64) -> Result<Mat<f64>> {
    let (mut ranked, mut tested) = (Ranked::new(dense, &design.bounds), Vec::new());
    for (at, bounds) in design.bounds.iter().enumerate() {
        let (effect, input) = (at / design.problem.inputs(), at % design.problem.inputs());
        let blur = design.noise(input, effect) / dense.coefficients[(input, effect)];
        let evidence = &mut ranked.evidence[(input, effect)];
        *evidence = evidence.recip().hypot(blur).recip().max(0.0);
        tested.extend((!bounds.is_fixed() && input != effect).then_some(*evidence));
    }
    tested.sort_by(|a, b| b.total_cmp(a));
    let passes = |&(rank, evidence): &(usize, &f64)| {
        erfc(evidence / std::f64::consts::SQRT_2)
            <= FALSE_DISCOVERIES * (rank + 1) as f64 / tested.len() as f64
    };
    let weakest = tested.iter().enumerate().rfind(passes).map(|(_, &evidence)| evidence);
    let strongest = tested.first().map_or(0.0, |evidence| evidence.next_up());
    ranked.above(weakest.unwrap_or(strongest.max(3.0)), penalty)
}

/// For each trial, the mean and the variance of what a row's error exceeds the best trial's by.
fn excess(
    design: &Design<'_>,
    folds: &[Fold],
    trials: &[Pruning],
    best: usize,
) -> Result<Vec<[f64; 2]>> {
    let rows = folds.iter().map(|fold| fold.rows.len()).sum::<usize>() as f64;
    if let Some(summed) = &design.problem.summed {
        let Source::Partitions(steps) = &summed.source else {
            return Ok(trials
                .iter()
                .map(|trial| normal_excess(folds, trial, &trials[best]))
                .collect());
        };
        let blocks = folds.iter().map(|fold| fold.rows.clone()).collect();
        let each = trials
            .iter()
            .map(|trial| trial.errors.iter().filter_map(FoldErrors::coefficients).collect());
        let moments = |[sum, squares]: [f64; 2]| {
            [sum / rows, (squares - sum * sum / rows).max(0.0) / (rows - 1.0)]
        };
        return Ok(steps
            .excess(summed, blocks, each.collect(), best)?
            .into_iter()
            .map(moments)
            .collect());
    }
    let moments = |trial: &Pruning| {
        let [errors, least] =
            [trial, &trials[best]].map(|trial| trial.errors.iter().flat_map(FoldErrors::terms));
        let excess = errors.zip(least).map(|(error, least)| error - least);
        let typical = excess.clone().sum::<f64>() / rows;
        [typical, excess.map(|row| (row - typical).powi(2)).sum::<f64>() / (rows - 1.0)]
    };
    Ok(trials.iter().map(moments).collect())
}

/// The same from moments alone, as if the residuals were normal and independent. Where the predictions differ by
/// `d` and the best one misses by `e`, the excess is `d² + 2de`.
fn normal_excess(folds: &[Fold], trial: &Pruning, best: &Pruning) -> [f64; 2] {
    let (mut sum, mut rows) = (0.0, 0.0);
    for ((fold, own), least) in folds.iter().zip(&trial.errors).zip(&best.errors) {
        if let (Some(moments), Some(own), Some(least)) =
            (&fold.own, own.coefficients(), least.coefficients())
        {
            let (apart, misses) = (own - least, mean_squared_errors(moments, least));
            let moved = product(moments.gram.as_ref(), apart.as_ref());
            for (effect, miss) in misses.iter().enumerate() {
                let square = (apart.col(effect).transpose() * moved.col(effect)).max(0.0);
                let variance = 2.0 * square * (square + 2.0 * miss.max(0.0));
                sum += variance * moments.rows as f64 / (misses.len() as f64).powi(2);
            }
            rows += moments.rows as f64;
        }
    }
    [trial.mean_error - best.mean_error, sum / rows]
}

/// The size of each coefficient over its standard error.
pub(super) fn evidence(fit: &RidgeFit<'_>) -> Mat<f64> {
    let RidgeFit { moments, ridge, coefficients } = fit;
    let spare_rows = (moments.rows as f64 - ridge.degrees_of_freedom() - 1.0).max(1.0);
    let (variances, mut evidence) = (ridge.variances(), coefficients.clone());
    for (effect, error) in mean_squared_errors(moments, coefficients).into_iter().enumerate() {
        let noise = error.max(EXACT) / spare_rows;
        let each = evidence.col_as_slice_mut(effect).iter_mut().zip(&variances);
        for (input, (value, variance)) in each.enumerate() {
            let variance = if input == effect { variance.max(1.0) } else { *variance };
            *value = value.abs() / (noise * variance).sqrt();
        }
    }
    evidence
}

impl<'a> Ranked<'a> {
    fn new(fit: &'a RidgeFit<'a>, bounds: &'a [Bounds]) -> Self {
        Self { fit, bounds, evidence: evidence(fit) }
    }

    fn above(&self, threshold: f64, penalty: f64) -> Result<Mat<f64>> {
        let (moments, mut coefficients) = (self.fit.moments, self.fit.coefficients.clone());
        if threshold == 0.0 {
            return Ok(coefficients);
        }
        each_effect(&mut coefficients, self.bounds, |effect, bounds, column| {
            let is_weak =
                |at: usize| self.evidence[(at, effect)] < threshold && bounds[at].contains(0.0);
            let kept: Vec<_> = (0..column.len()).filter(|&at| !is_weak(at)).collect();
            (0..column.len()).filter(|&at| is_weak(at)).for_each(|at| column[at] = 0.0);
            if kept.len() > MOST_REFITTED {
                return Ok(());
            }
            let gram =
                Mat::from_fn(kept.len(), kept.len(), |i, j| moments.gram[(kept[i], kept[j])]);
            let cross: Vec<_> = kept.iter().map(|&at| moments.cross[(at, effect)]).collect();
            let bounds: Vec<_> = kept.iter().map(|&at| bounds[at]).collect();
            let spared = kept.iter().position(|&at| at == effect);
            let refitted = Quadratic::new(gram.as_ref(), &cross, penalty, spared).solve(&bounds)?;
            kept.iter().zip(refitted).for_each(|(&at, value)| column[at] = value);
            Ok(())
        })?;
        Ok(coefficients)
    }
}

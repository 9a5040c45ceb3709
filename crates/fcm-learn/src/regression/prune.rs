//! Drops the edges of a ridge fit that validation does not need.
//!
//! An edge's evidence is its coefficient over that coefficient's standard error. Edges below a
//! threshold are dropped and the rest are fitted again. The highest threshold wins whose validation
//! error is within one standard error of the best one's.

use faer::Mat;
use fcm_data::Bounds;
use fcm_data::numeric::{Quadratic, product};

use super::solvers::{self, RidgeFit, each_effect};
use super::validation::{Fold, Validator, mean};
use crate::Result;

const THRESHOLDS: [f64; 14] =
    [1e3, 30.0, 12.0, 8.0, 6.0, 5.0, 4.0, 3.5, 3.0, 2.5, 2.0, 1.5, 1.0, 0.0];
/// A concept that keeps more edges than this is not fitted again, which would take cubic time.
const MOST_REFITTED: usize = 150;
/// Standardised errors below this are rounding, and tell no two fits apart.
const EXACT: f64 = 1e-16;

/// A ridge fit with the evidence for each of its edges.
struct Ranked<'a> {
    fit: &'a RidgeFit<'a>,
    bounds: &'a [Bounds],
    evidence: Mat<f64>,
}

/// The pruned coefficients, or `None` if every edge is needed or none can be validated.
pub(super) fn prune(
    validator: &mut Validator<'_>,
    dense: &RidgeFit<'_>,
    penalty: f64,
) -> Result<Option<Mat<f64>>> {
    let (design, folds) = (validator.design, validator.take_folds());
    if folds.is_empty() || !validator.goes_on() {
        return Ok(None);
    }
    let fits = folds.iter().map(|fold| solvers::ridge(&fold.training, &design.bounds, penalty));
    let fits = fits.collect::<Result<Vec<_>>>()?;
    let ranked: Vec<_> = fits.iter().map(|fit| Ranked::new(fit, &design.bounds)).collect();
    let errors = |threshold: f64, penalty: f64| -> Result<Vec<f64>> {
        let of_fold = |(fold, own): (&Fold, &Ranked<'_>)| {
            Ok(fold.errors(design, &own.above(threshold, penalty)?))
        };
        Ok(folds.iter().zip(&ranked).map(of_fold).collect::<Result<Vec<_>>>()?.concat())
    };

    let mut trials: Vec<(f64, f64, Vec<f64>)> = Vec::new();
    let mut least = f64::INFINITY;
    for threshold in THRESHOLDS {
        // Few edges need less shrinking than all of them did.
        let mut best = (penalty, errors(threshold, penalty)?);
        for lighter in [0.1, 0.01, 0.001].map(|share| share * penalty) {
            match (threshold * penalty > 0.0).then(|| errors(threshold, lighter)).transpose()? {
                Some(own) if mean(&own) < mean(&best.1) => best = (lighter, own),
                _ => break,
            }
        }
        least = least.min(mean(&best.1));
        trials.push((threshold, best.0, best.1));
        let is_past = trials.iter().rev().take(3).all(|own| mean(&own.2) > least * 1.0001);
        if !validator.goes_on() {
            return Ok(None);
        } else if is_past && design.problem.inputs() > MOST_REFITTED {
            break;
        }
    }
    let best = trials.iter().map(|own| &own.2).min_by(|a, b| mean(a).total_cmp(&mean(b)));
    match trials.iter().find(|own| best.is_some_and(|best| is_as_good(&own.2, best))) {
        Some(&(threshold, penalty, _)) if threshold > 0.0 => {
            Ranked::new(dense, &design.bounds).above(threshold, penalty).map(Some)
        }
        _ => Ok(None),
    }
}

fn is_as_good(errors: &[f64], best: &[f64]) -> bool {
    let excess: Vec<_> = errors.iter().zip(best).map(|(own, best)| own - best).collect();
    let (typical, rows) = (mean(&excess), excess.len() as f64);
    let variance = excess.iter().map(|own| (own - typical).powi(2)).sum::<f64>() / (rows - 1.0);
    // One row with a huge excess would otherwise excuse itself by the variance that it adds.
    typical <= (variance / rows).sqrt().min(0.05 * mean(best)) + EXACT
}

impl<'a> Ranked<'a> {
    fn new(fit: &'a RidgeFit<'a>, bounds: &'a [Bounds]) -> Self {
        let RidgeFit { moments, ridge, coefficients } = fit;
        let spare_rows = (moments.rows as f64 - ridge.degrees_of_freedom() - 1.0).max(1.0);
        let (variances, fitted) =
            (ridge.variances(), product(moments.gram.as_ref(), coefficients.as_ref()));
        let mut evidence = coefficients.clone();
        for (effect, square) in moments.squares.iter().enumerate() {
            let own = coefficients.col(effect).transpose();
            let error = square - 2.0 * (own * moments.cross.col(effect)) + own * fitted.col(effect);
            let noise = error.max(EXACT) / spare_rows;
            let each = evidence.col_as_slice_mut(effect).iter_mut().zip(&variances);
            for (input, (value, variance)) in each.enumerate() {
                let variance = if input == effect { variance.max(1.0) } else { *variance };
                *value = value.abs() / (noise * variance).sqrt();
            }
        }
        Self { fit, bounds, evidence }
    }

    fn above(&self, threshold: f64, penalty: f64) -> Result<Mat<f64>> {
        let (moments, mut coefficients) = (self.fit.moments, self.fit.coefficients.clone());
        if threshold == 0.0 {
            return Ok(coefficients);
        }
        each_effect(&mut coefficients, self.bounds, |effect, bounds, own| {
            let is_weak =
                |at: usize| self.evidence[(at, effect)] < threshold && bounds[at].contains(0.0);
            let kept: Vec<_> = (0..own.len()).filter(|&at| !is_weak(at)).collect();
            (0..own.len()).filter(|&at| is_weak(at)).for_each(|at| own[at] = 0.0);
            if kept.len() > MOST_REFITTED {
                return Ok(());
            }
            let gram =
                Mat::from_fn(kept.len(), kept.len(), |i, j| moments.gram[(kept[i], kept[j])]);
            let cross: Vec<_> = kept.iter().map(|&at| moments.cross[(at, effect)]).collect();
            let bounds: Vec<_> = kept.iter().map(|&at| bounds[at]).collect();
            let spared = kept.iter().position(|&at| at == effect);
            let refitted = Quadratic::new(gram.as_ref(), &cross, penalty, spared).solve(&bounds)?;
            kept.iter().zip(refitted).for_each(|(&at, value)| own[at] = value);
            Ok(())
        })?;
        Ok(coefficients)
    }
}

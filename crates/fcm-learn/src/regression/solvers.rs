//! Each regression for all concepts, in parallel and within bounds. Concept `j`'s own last value is
//! input `j`.

use faer::{ColMut, Mat};
use fcm_data::Bounds;
use fcm_data::numeric::{self, ElasticNetSolver, Moments, Quadratic, RidgeSolver};
use rayon::prelude::*;

use super::design::Design;
use crate::Result;

pub(super) struct RidgeFit<'a> {
    pub(super) moments: &'a Moments,
    pub(super) ridge: RidgeSolver<'a>,
    pub(super) coefficients: Mat<f64>,
}

pub(super) fn ridge<'a>(
    moments: &'a Moments,
    bounds: &[Bounds],
    penalty: f64,
) -> Result<RidgeFit<'a>> {
    let ridge = RidgeSolver::new(moments.gram.as_ref(), penalty)?;
    let mut coefficients = ridge.solve(moments.cross.as_ref());
    each_effect(&mut coefficients, bounds, |effect, bounds, column| {
        ridge.spare(effect, column);
        ridge.quadratic(moments.cross.col_as_slice(effect), Some(effect)).confine(bounds, column)
    })?;
    Ok(RidgeFit { moments, ridge, coefficients })
}

pub(super) fn net(penalty: f64, l1_share: f64, tolerance: f64) -> ElasticNetSolver {
    let (l1, l2) = (penalty * l1_share, penalty * (1.0 - l1_share));
    ElasticNetSolver { l1, l2, spared: None, tolerance }
}

/// Improves the coefficients in place.
pub(super) fn elastic_net(
    moments: &Moments,
    bounds: &[Bounds],
    net: ElasticNetSolver,
    coefficients: &mut Mat<f64>,
) -> Result<()> {
    each_effect(coefficients, bounds, |effect, bounds, column| {
        let (gram, cross) = (moments.gram.as_ref(), moments.cross.col_as_slice(effect));
        ElasticNetSolver { spared: Some(effect), ..net }.solve(gram, cross, bounds, column);
        Ok(())
    })
}

pub(super) fn bayesian_ridge(design: &Design<'_>) -> Result<Mat<f64>> {
    let Moments { gram, cross, squares, rows } = design.all();
    let (mut coefficients, penalties) =
        numeric::bayesian_ridge(gram.as_ref(), cross.as_ref(), squares, *rows)?;
    each_effect(&mut coefficients, &design.bounds, |effect, bounds, column| {
        Quadratic::new(gram.as_ref(), cross.col_as_slice(effect), penalties[effect], None)
            .confine(bounds, column)
    })?;
    Ok(coefficients)
}

/// The moments square the condition number, so they serve only the concepts that meet a bound.
pub(super) fn least_squares(design: &Design<'_>) -> Result<Mat<f64>> {
    let mut coefficients = numeric::pseudoinverse(design.inputs(), design.targets(), 1e-13)?;
    let is_outside = |(effect, bounds): (usize, &[Bounds]), all: &Mat<f64>| {
        bounds.iter().zip(all.col_as_slice(effect)).any(|(bounds, &value)| !bounds.contains(value))
    };
    let each = design.bounds.chunks(coefficients.nrows()).enumerate();
    let outside: Vec<_> = each.filter(|&effect| is_outside(effect, &coefficients)).collect();
    if !outside.is_empty() {
        let bounded = ridge(design.all(), &design.bounds, 0.0)?.coefficients;
        outside.iter().for_each(|&(at, _)| coefficients.col_mut(at).copy_from(bounded.col(at)));
    }
    Ok(coefficients)
}

pub(super) fn each_effect(
    coefficients: &mut Mat<f64>,
    bounds: &[Bounds],
    work: impl Fn(usize, &[Bounds], &mut [f64]) -> fcm_data::Result<()> + Sync,
) -> Result<()> {
    let bounds = bounds.par_chunks(coefficients.nrows());
    let columns = coefficients.col_iter_mut().filter_map(ColMut::try_as_col_major_mut);
    let columns: Vec<_> = columns.map(|column| column.as_slice_mut()).collect();
    let each = columns.into_par_iter().zip(bounds).enumerate();
    Ok(each.try_for_each(|(effect, (column, bounds))| work(effect, bounds, column))?)
}

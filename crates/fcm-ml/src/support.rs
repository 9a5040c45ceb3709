//! Checks and small steps that several models share.

use faer::{Mat, MatRef};
use fcm_core::Activation;
use fcm_core::activation::Sigmoid;
use fcm_data::observer::Watch;
use fcm_data::{Bounds, Error, Result, Samples, Scaler};
use fcm_learn::gradient::{Descent, LossFunction};
use rayon::prelude::*;

/// The rows that go through a model together, few enough for their states to stay in cache.
pub(crate) const BLOCK: usize = 512;

/// An error of the map or of a solver, as the model's. It keeps its type.
pub(crate) fn refused(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    Error::caused_by(error)
}

/// A learner's error, as the model's. One of the data, or a cancellation, stays what it is.
pub(crate) fn learning_failed(error: fcm_learn::Error) -> Error {
    match error {
        fcm_learn::Error::Data(error) => error,
        fcm_learn::Error::Cancelled { .. } => Error::Cancelled,
        other => refused(other),
    }
}

/// Refuses a value outside `low..=high`.
pub(crate) fn check_range(what: &str, value: f64, [low, high]: [f64; 2]) -> Result<()> {
    match (low..=high).contains(&value) {
        true => Ok(()),
        false => Err(Error::Setting {
            name: what.into(),
            value: value.to_string(),
            allowed: format!("from {low} to {high}"),
        }),
    }
}

pub(crate) fn check_size(what: &'static str, found: usize, limit: usize) -> Result<()> {
    Ok(fcm_data::TooLarge::check(what, found, limit)?)
}

/// Keeps every feature from 0 to 1, also in new rows.
pub(crate) fn unit_scaler(features: &Samples) -> Scaler {
    Scaler::min_max(features, [0.0, 1.0]).within([0.0, 1.0])
}

/// Rows as a scaled matrix.
pub(crate) fn scaled(scaler: &Scaler, rows: MatRef<'_, f64>) -> Mat<f64> {
    Mat::from_fn(rows.nrows(), rows.ncols(), |row, at| scaler.scale(at, rows[(row, at)]))
}

/// Rows as the start of a map of `size` concepts, where those past the features start at `rest`.
pub(crate) fn start(scaler: &Scaler, rows: MatRef<'_, f64>, size: usize, rest: f64) -> Mat<f64> {
    let mut start = scaled(scaler, rows);
    start.resize_with(rows.nrows(), size, |_, _| rest);
    start
}

/// `width` results for each row, which `work` gives for one block at a time, in parallel.
pub(crate) fn by_blocks(
    rows: &Samples,
    width: usize,
    work: impl Fn(MatRef<'_, f64>) -> Mat<f64> + Sync,
) -> Samples {
    let mut results = Samples::from_fn(rows.len(), width, |_, _| 0.0);
    results.values_mut().par_chunks_mut(BLOCK * width).enumerate().for_each(|(block, cells)| {
        let found = work(rows.view().subrows(block * BLOCK, cells.len() / width));
        cells.iter_mut().enumerate().for_each(|(at, cell)| *cell = found[(at / width, at % width)]);
    });
    results
}

/// As [`by_blocks`], for work that fills in one row's results at a time.
pub(crate) fn by_rows(
    rows: &Samples,
    width: usize,
    work: impl Fn(&[f64], &mut [f64]) + Sync,
) -> Samples {
    let mut results = Samples::from_fn(rows.len(), width, |_, _| 0.0);
    let each =
        results.values_mut().par_chunks_mut(width).zip(rows.values().par_chunks(rows.width()));
    each.with_min_len(16).for_each(|(results, row)| work(row, results));
    results
}

/// Adds `biases[j]` to column `j`.
pub(crate) fn add_to_columns(matrix: &mut Mat<f64>, biases: &[f64]) {
    for (at, bias) in biases.iter().enumerate() {
        matrix.col_as_slice_mut(at).iter_mut().for_each(|cell| *cell += bias);
    }
}

/// faer's products leave the wide registers in a state that makes a scalar `exp` four times slower,
/// until some vector function returns. Call this between the two.
pub(crate) fn leave_vectors() {
    Sigmoid::new(1.0).apply(std::hint::black_box(&mut [0.0]));
}

pub(crate) fn softmax(scores: &mut [f64]) {
    let most = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    scores.iter_mut().for_each(|score| *score = (*score - most).exp());
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}

/// The best point that L-BFGS finds in so many steps.
pub(crate) fn minimise(
    loss: &mut dyn LossFunction,
    start: &[f64],
    bounds: &[Bounds],
    iterations: usize,
    watch: Watch<'_>,
) -> Result<Vec<f64>> {
    let descent = Descent { iterations, ..Descent::default() };
    let found = descent.minimise(loss, start, bounds, watch).map_err(learning_failed)?;
    if found.is_cancelled { Err(Error::Cancelled) } else { Ok(found.point) }
}

/// Central differences must agree with the gradient.
#[cfg(test)]
pub(crate) fn assert_gradient(loss: &mut dyn LossFunction, mut point: Vec<f64>) {
    let (mut exact, mut unused) = (point.clone(), point.clone());
    loss.evaluate(&point, &mut exact);
    for (at, exact) in exact.into_iter().enumerate() {
        point[at] += 1e-6;
        let above = loss.evaluate(&point, &mut unused);
        point[at] -= 2e-6;
        let estimate = (above - loss.evaluate(&point, &mut unused)) / 2e-6;
        point[at] += 1e-6;
        assert!((estimate - exact).abs() < 1e-7, "{at}: {estimate} against {exact}");
    }
}

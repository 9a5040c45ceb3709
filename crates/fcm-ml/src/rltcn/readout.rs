//! Fits the outer weights. The ridges stream the rows through one matrix of moments, so their memory
//! does not grow with the rows. Where the rows are fewer than the states, they are solved in the rows' space.

use std::collections::HashSet;

use faer::Mat;
use fcm_data::model::Dataset;
use fcm_data::numeric::{
    Moments, PenaltySearch, SymmetricEigen, add_gram, gram, product, pseudoinverse,
    root_mean_square, validation_blocks,
};
use fcm_data::{Error, Result, Samples, Scaler, argmax, spread_indices};
use rayon::prelude::*;

use super::Readout;
use super::states::States;
use crate::support::{BLOCK, add_to_columns, check_size};

/// On standardised states, for each row. The greatest comes first, and so wins a tie.
const PENALTIES: [f64; 10] = [100.0, 10.0, 1.0, 0.1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7];
/// A state that varies less than this is not blown up to the others' size.
const LEAST_SPREAD: f64 = 0.02;
/// One penalty is chosen well enough on this many rows.
const VALIDATED_ROWS: usize = 3000;
const PARTS: usize = 6;

pub(super) struct Fitted {
    pub(super) weights: Mat<f64>,
    pub(super) intercepts: Vec<f64>,
    /// Some rows, with the scores that they got while they were left out.
    pub(super) validated: Option<(Vec<usize>, Samples)>,
    pub(super) merit: f64,
}

/// The rows as `[states - shift | scaled outputs | 1]`. The shift is near the states' means, which
/// keeps the sums of squares from cancelling.
struct Design<'a> {
    states: Inputs<'a>,
    data: &'a Dataset,
    /// Less than 0, to be added.
    shift: Vec<f64>,
    outputs: Scaler,
}

/// What the ridge is fitted to.
#[derive(Clone, Copy)]
enum Inputs<'a> {
    States(&'a States),
    /// Each row's standardised states, as coordinates in the space that the rows span.
    Coordinates(&'a Mat<f64>),
}

/// The centred moments of some rows, with each state over its unit.
struct Centred {
    moments: Moments,
    /// Of the states and then the outputs, as the design has them.
    means: Vec<f64>,
}

pub(super) fn fit(states: &States, data: &Dataset, readout: Readout) -> Result<Fitted> {
    let penalty = match readout {
        Readout::Pseudoinverse => return by_pseudoinverse(states, data),
        Readout::Ridge(penalty) => Some(penalty),
        Readout::Validated => None,
    };
    match data.rows() < states.len() {
        true => in_row_space(states, data, penalty),
        false => by_ridge(Inputs::States(states), data, penalty),
    }
}

/// Ridge weights lie in the span of the rows, so a basis of that gives the same fit, for any part of the rows.
fn in_row_space(states: &States, data: &Dataset, penalty: Option<f64>) -> Result<Fitted> {
    let (mut all, mut means, mut units) =
        (states.of(data.features().view(), 0), Vec::new(), Vec::new());
    for at in 0..all.ncols() {
        let state = all.col_as_slice_mut(at);
        let mean = state.iter().sum::<f64>() / state.len() as f64;
        let spread = root_mean_square(state.iter().map(|value| value - mean));
        let unit = if penalty.is_some() { 1.0 } else { spread.max(LEAST_SPREAD) };
        state.iter_mut().for_each(|value| *value = (*value - mean) / unit);
        means.push(mean);
        units.push(unit);
    }
    let SymmetricEigen { values, vectors } = SymmetricEigen::new(gram(all.transpose()).as_ref())?;
    let least = 1e-13 * values[values.len() - 1] + 1e-30;
    let scaled = |power: f64| {
        let factors: Vec<_> = values
            .iter()
            .map(|&value| if value > least { value.powf(power) } else { 0.0 })
            .collect();
        Mat::from_fn(values.len(), values.len(), |row, at| vectors[(row, at)] * factors[at])
    };
    let mut fitted = by_ridge(Inputs::Coordinates(&scaled(0.5)), data, penalty)?;
    let of_rows = product(scaled(-0.5).as_ref(), fitted.weights.as_ref());
    fitted.weights = product(all.transpose(), of_rows.as_ref());
    for (output, intercept) in fitted.intercepts.iter_mut().enumerate() {
        for (weight, (mean, unit)) in
            fitted.weights.col_as_slice_mut(output).iter_mut().zip(means.iter().zip(&units))
        {
            *weight /= unit;
            *intercept -= *weight * mean;
        }
    }
    Ok(fitted)
}

/// Without a penalty, the best is found by validation.
fn by_ridge(states: Inputs<'_>, data: &Dataset, penalty: Option<f64>) -> Result<Fitted> {
    let (design, count) = (Design::new(states, data), states.len());
    let (parts, are_held_out_whole) = parts(data);
    let sums: Vec<_> = parts.par_iter().map(|part| design.sums(part)).collect();
    let total = sums[1..].iter().fold(sums[0].clone(), |total, part| total + part);
    let plain = Centred::new(&total, &vec![1.0; count]);
    let Some(penalty) = penalty else {
        let unit = |at: usize| match states {
            Inputs::States(_) => plain.moments.gram[(at, at)].max(0.0).sqrt().max(LEAST_SPREAD),
            Inputs::Coordinates(_) => 1.0,
        };
        let units: Vec<_> = (0..count).map(unit).collect();
        let (all, rows) =
            (Centred::new(&total, &units), spread_indices(data.rows(), VALIDATED_ROWS));
        let trials = match are_held_out_whole && parts.len() > 1 {
            true => design.by_blocks(
                &rows,
                parts.iter().zip(sums.iter().map(|part| Centred::new(&(&total - part), &units))),
                &units,
            )?,
            false => design.leave_one_out(&rows, &all, &units)?,
        };
        let search = PenaltySearch::over(&PENALTIES, &|at| -design.merit(&rows, &trials[at]));
        let best = search.best().unwrap_or(0);
        let fitted = design.finish(&all, all.moments.ridge(PENALTIES[best])?, &units);
        let scores = design.outputs.unscaled(Samples::from_view(trials[best].as_ref()));
        return Ok(Fitted {
            validated: Some((rows, scores)),
            merit: -search.trials[best].error,
            ..fitted
        });
    };
    Ok(design.finish(&plain, plain.moments.ridge(penalty / data.rows() as f64)?, &vec![1.0; count]))
}

/// The rows in parts, and whether validation must leave out a part at a time. One row that is left out
/// would be given away by its neighbour, its copy or its subject's others.
fn parts(data: &Dataset) -> (Vec<Vec<usize>>, bool) {
    let groups = data.groups().map(|groups| groups.iter().collect::<HashSet<_>>().len());
    if groups.is_some_and(|groups| groups > 1 && 20 * groups < 19 * data.rows()) {
        let folds = data.folds(PARTS);
        return ((0..folds.count()).map(|fold| folds.split(fold).1).collect(), true);
    }
    let count =
        if data.is_ordered() || data.rows() > 4 * BLOCK { PARTS.min(data.rows()) } else { 1 };
    let blocks = validation_blocks(data.rows(), count, &[]);
    (blocks.into_iter().map(Vec::from_iter).collect(), data.is_ordered())
}

fn by_pseudoinverse(states: &States, data: &Dataset) -> Result<Fitted> {
    let count = states.len();
    check_size("states for the pseudoinverse", data.rows().saturating_mul(count), 100_000_000)?;
    let mut all = states.of(data.features().view(), 1);
    all.col_mut(count).fill(1.0);
    let found = pseudoinverse(all.as_ref(), data.outputs().view(), 1e-15)?;
    let (weights, intercepts) =
        (found.subrows(0, count).to_owned(), found.row(count).iter().copied().collect());
    Ok(Fitted { weights, intercepts, validated: None, merit: f64::NEG_INFINITY })
}

impl Inputs<'_> {
    fn len(self) -> usize {
        match self {
            Self::States(states) => states.len(),
            Self::Coordinates(all) => all.ncols(),
        }
    }

    fn of(self, data: &Dataset, rows: &[usize]) -> Mat<f64> {
        let mut block = Mat::zeros(rows.len(), self.len());
        self.fill(data, rows, &mut block);
        block
    }

    /// Fills the first columns.
    fn fill(self, data: &Dataset, rows: &[usize], block: &mut Mat<f64>) {
        match self {
            Self::States(states) => states.fill(data.features().pick(rows).view(), block),
            Self::Coordinates(all) => (0..all.ncols()).for_each(|at| {
                block
                    .col_as_slice_mut(at)
                    .iter_mut()
                    .zip(rows)
                    .for_each(|(cell, &row)| *cell = all[(row, at)]);
            }),
        }
    }
}

impl<'a> Design<'a> {
    fn new(states: Inputs<'a>, data: &'a Dataset) -> Self {
        let sample = states.of(data, &spread_indices(data.rows(), BLOCK));
        let shift = sample.col_iter().map(|state| -state.sum() / state.nrows() as f64).collect();
        let outputs = match data.values_for("") {
            Ok(values) => Scaler::standard(values, 1.0),
            Err(_) => Scaler::identity(data.output_names().len()),
        };
        Self { states, data, shift, outputs }
    }

    fn output(&self, row: usize, at: usize) -> f64 {
        self.outputs.scale(at, self.data.output(row, at))
    }

    /// The lower half of the design's Gram matrix over some rows.
    fn sums(&self, part: &[usize]) -> Mat<f64> {
        let (count, width) = (self.states.len(), self.states.len() + self.outputs.width() + 1);
        let (mut sums, mut block) =
            (Mat::zeros(width, width), Mat::ones(BLOCK.min(part.len()), width));
        for rows in part.chunks(BLOCK) {
            block.truncate(rows.len(), width);
            self.states.fill(self.data, rows, &mut block);
            add_to_columns(&mut block, &self.shift);
            for at in 0..self.outputs.width() {
                let column = block.col_as_slice_mut(count + at);
                rows.iter().zip(column).for_each(|(&row, cell)| *cell = self.output(row, at));
            }
            add_gram(sums.as_mut(), block.as_ref());
        }
        sums
    }

    /// The states of some rows, as `moments` has them.
    fn centred(&self, rows: &[usize], moments: &Centred, units: &[f64]) -> Mat<f64> {
        let mut states = self.states.of(self.data, rows);
        for (at, unit) in units.iter().enumerate() {
            let (moved, factor) = (self.shift[at] - moments.means[at], unit.recip());
            states
                .col_as_slice_mut(at)
                .iter_mut()
                .for_each(|state| *state = (*state + moved) * factor);
        }
        states
    }

    /// For each penalty, each row's scores from a fit without that row, in closed form.
    fn leave_one_out(&self, rows: &[usize], all: &Centred, units: &[f64]) -> Result<Vec<Mat<f64>>> {
        let eigen = SymmetricEigen::new(all.moments.gram.as_ref())?;
        let (count, outputs) = (units.len(), self.outputs.width());
        let inverse = Mat::from_fn(count, PENALTIES.len(), |at, by| {
            (eigen.values[at].max(0.0) + PENALTIES[by]).recip()
        });
        let cross = product(eigen.vectors.transpose(), all.moments.cross.as_ref());
        let weights = Mat::from_fn(count, PENALTIES.len() * outputs, |at, by| {
            cross[(at, by % outputs)] * inverse[(at, by / outputs)]
        });
        let mut turned = product(self.centred(rows, all, units).as_ref(), eigen.vectors.as_ref());
        let fitted = product(turned.as_ref(), weights.as_ref());
        (0..count)
            .for_each(|at| turned.col_as_slice_mut(at).iter_mut().for_each(|cell| *cell *= *cell));
        let leverages = product(turned.as_ref(), inverse.as_ref());
        let trial = |by: usize| {
            Mat::from_fn(rows.len(), outputs, |row, at| {
                let (truth, score) = (
                    self.output(rows[row], at),
                    fitted[(row, by * outputs + at)] + all.means[count + at],
                );
                truth
                    - (truth - score)
                        / (1.0 - (leverages[(row, by)] + 1.0) / all.moments.rows as f64).max(1e-9)
            })
        };
        Ok((0..PENALTIES.len()).map(trial).collect())
    }

    /// For each penalty, each row's scores from a fit without that row's block.
    fn by_blocks<'b>(
        &self,
        rows: &[usize],
        folds: impl Iterator<Item = (&'b Vec<usize>, Centred)>,
        units: &[f64],
    ) -> Result<Vec<Mat<f64>>> {
        let mut trials = vec![Mat::zeros(rows.len(), self.outputs.width()); PENALTIES.len()];
        for (part, others) in folds {
            let is_held_out = |(_, row): &(usize, usize)| part.binary_search(row).is_ok();
            let (places, held_out): (Vec<_>, Vec<_>) =
                rows.iter().copied().enumerate().filter(is_held_out).unzip();
            let states = self.centred(&held_out, &others, units);
            trials.par_iter_mut().zip(PENALTIES).try_for_each(|(trial, penalty)| {
                let mut scores = product(states.as_ref(), others.moments.ridge(penalty)?.as_ref());
                add_to_columns(&mut scores, &others.means[units.len()..]);
                places
                    .iter()
                    .zip(scores.row_iter())
                    .for_each(|(&place, row)| trial.row_mut(place).copy_from(row));
                Ok::<_, Error>(())
            })?;
        }
        Ok(trials)
    }

    /// Accuracy, if there are classes, less the mean squared error. Accuracy alone is too coarse.
    fn merit(&self, rows: &[usize], scores: &Mat<f64>) -> f64 {
        let scores = Samples::from_view(scores.as_ref());
        let merit = |(scores, &row): (&[f64], &usize)| {
            let error: f64 = scores
                .iter()
                .enumerate()
                .map(|(at, score)| (score - self.output(row, at)).powi(2))
                .sum();
            self.data.labels().map_or(0.0, |labels| f64::from(labels[row] == argmax(scores)))
                - error
        };
        scores.rows().zip(rows).map(merit).sum::<f64>() / rows.len() as f64
    }

    /// Undoes all scaling, so that the weights act on the states themselves.
    fn finish(&self, moments: &Centred, solved: Mat<f64>, units: &[f64]) -> Fitted {
        let factor = |output: usize| self.outputs.columns()[output][1];
        let weights = Mat::from_fn(units.len(), solved.ncols(), |at, output| {
            solved[(at, output)] / units[at] * factor(output)
        });
        let intercept = |output: usize| {
            let usual: f64 = (0..units.len())
                .map(|at| weights[(at, output)] * (moments.means[at] - self.shift[at]))
                .sum();
            self.outputs.unscale(output, moments.means[units.len() + output]) - usual
        };
        let intercepts = (0..solved.ncols()).map(intercept).collect();
        Fitted { weights, intercepts, validated: None, merit: f64::NEG_INFINITY }
    }
}

impl Centred {
    fn new(sums: &Mat<f64>, units: &[f64]) -> Self {
        let (moments, means) = Moments::centred(sums.as_ref(), units);
        Self { moments, means }
    }
}

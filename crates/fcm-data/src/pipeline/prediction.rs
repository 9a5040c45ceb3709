//! Predicts rows of cells. An unknown cell gets the mean prediction over all that it may be.
//!
//! One central value would not do: the mean of a category's indicators is like no real row, and the
//! probability of a mean score is far surer than the mean probability.

use super::Pipeline;
use crate::error::check_len;
use crate::model::{HeldOutErrors, Predictor};
use crate::observer::{Watch, report, unwatched};
use crate::{Random, Result, Samples};

/// A row with several unknown cells is filled in so many ways.
const FILLINGS: usize = 32;
/// Where blanks are a table's everyday, so many would make a slow model far slower.
const EVERYDAY_FILLINGS: usize = 4;
/// About so many cells go through the model at a time.
const BATCH_CELLS: usize = 1 << 21;
/// Fewer rows between two reports of progress would leave threads idle.
const LEAST_REPORTED_ROWS: usize = 16_384;

/// What a pipeline says of some rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Predicted {
    /// A score for each class, or a value for each target.
    pub scores: Samples,
    /// Each class's probability, if the model has those.
    pub probabilities: Option<Samples>,
    /// The standard deviation of each score over what the row's unknown cells may be.
    pub spreads: Samples,
}

/// Complete rows, each of which stands for a share of one of the rows asked for.
#[derive(Default)]
struct Batch {
    cells: Vec<f64>,
    shares: Vec<(usize, f64)>,
}

impl<M: Predictor> Pipeline<M> {
    /// Predicts rows of [cells](super::Records::cells).
    ///
    /// # Errors
    /// As [`Predictor::predict`].
    pub fn predict(&self, cells: &Samples) -> Result<Predicted> {
        self.predict_watched(cells, unwatched())
    }

    /// As [`predict`](Self::predict), with an observer.
    ///
    /// # Errors
    /// Also [`Cancelled`](crate::Error::Cancelled).
    pub fn predict_watched(&self, cells: &Samples, watch: Watch<'_>) -> Result<Predicted> {
        check_len("columns", self.columns.len(), cells.width())?;
        let outputs = self.output_names().len();
        let zeros = || Samples::zeros(cells.len(), outputs);
        let mut all = Predicted {
            scores: zeros(),
            probabilities: self.has_probabilities().then(zeros),
            spreads: zeros(),
        };
        let most_rows =
            (BATCH_CELLS / self.width().max(1)).min((cells.len() / 20).max(LEAST_REPORTED_ROWS));
        let mut batch = Batch::default();
        for (row, of_row) in cells.rows().enumerate() {
            self.add_fillings(row, of_row, &mut batch);
            if batch.shares.len() > most_rows || row + 1 == cells.len() {
                self.add_predictions(std::mem::take(&mut batch), &mut all)?;
                report(watch, (row + 1) as f64 / cells.len() as f64)?;
            }
        }
        // The model's own mean over a column's values is exact, where a few fillings only come near it.
        let exact: Vec<_> =
            (0..cells.len()).filter(|&row| self.averages_itself(cells.row(row))).collect();
        let scores = self.model.predict(&self.features_of(&cells.pick(&exact)))?;
        exact
            .iter()
            .zip(scores.rows())
            .for_each(|(&row, scores)| all.scores.row_mut(row).copy_from_slice(scores));
        Ok(all)
    }

    /// Whether it is a classifier that gives probabilities.
    pub fn has_probabilities(&self) -> bool {
        !self.classes.is_empty()
            && self.check().is_ok()
            && self.model.to_probabilities(&mut vec![0.0; self.classes.len()])
    }

    /// For each target, its errors on training rows that were held out, if those were measured.
    pub fn held_out_errors(&self) -> Option<&[HeldOutErrors]> {
        let errors = self.model.held_out_errors().unwrap_or(&self.errors);
        (errors.len() == self.targets.len() && self.classes.is_empty()).then_some(errors)
    }

    /// Whether the row has unknown cells, and all are best left to the model.
    pub(super) fn averages_itself(&self, row: &[f64]) -> bool {
        let mut unknown = self.unknown_cells(row).peekable();
        self.is_raw
            && self.classes.is_empty()
            && unknown.peek().is_some()
            && unknown.all(|at| self.profiles[at].link.is_none())
    }

    fn add_predictions(&self, Batch { cells, shares }: Batch, all: &mut Predicted) -> Result<()> {
        let scores = self
            .model
            .predict(&self.features_of(&Samples::with_gaps(self.columns.len(), cells)))?;
        let (mut chances, mut first) = (vec![0.0; scores.width()], 0);
        for fillings in shares.chunk_by(|a, b| a.0 == b.0) {
            let (row, each) = (fillings[0].0, (first..).map(|at| scores.row(at)).zip(fillings));
            for (scores, &(_, share)) in each.clone().take(fillings.len()) {
                add_share(all.scores.row_mut(row), share, scores.iter().copied());
                if let Some(probabilities) = &mut all.probabilities {
                    chances.copy_from_slice(scores);
                    self.model.to_probabilities(&mut chances);
                    add_share(probabilities.row_mut(row), share, chances.iter().copied());
                }
            }
            for (scores, &(_, share)) in
                each.take(if fillings.len() > 1 { fillings.len() } else { 0 })
            {
                let squares = scores
                    .iter()
                    .zip(all.scores.row(row))
                    .map(|(score, mean)| (score - mean).powi(2));
                add_share(all.spreads.row_mut(row), share, squares);
            }
            all.spreads.row_mut(row).iter_mut().for_each(|spread| *spread = spread.sqrt());
            first += fillings.len();
        }
        Ok(())
    }
}

impl<M> Pipeline<M> {
    /// None for a model of format version 1, which knows only each column's centre.
    pub(super) fn unknown_cells(&self, row: &[f64]) -> impl Iterator<Item = usize> {
        (0..self.profiles.len())
            .filter(move |&at| row[at].is_nan() && self.columns[at].is_unknown(row[at]))
    }

    /// Rows in which the `unknown` cells take their usual values, each as often as it is likely.
    pub(super) fn fillings(&self, row: &[f64], unknown: &[usize], count: usize) -> Vec<f64> {
        let mut rows = row.repeat(count);
        let mut unknown = unknown.to_vec();
        // By name, so that the order of the table's columns does not matter. Links then have more to go by.
        unknown.sort_by_key(|&at| (self.profiles[at].link.is_some(), self.columns[at].name()));
        for (stream, at) in (0..).zip(unknown) {
            for (row, slice) in
                rows.chunks_mut(row.len()).zip(Random::branch(0, stream).permutation(count))
            {
                row[at] = self.profiles[at].quantile(
                    &self.columns[at],
                    row,
                    (slice as f64 + 0.5) / count as f64,
                );
            }
        }
        rows
    }

    /// The complete rows that a row stands for, each with its share.
    pub(super) fn completions(&self, row: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let evenly = |unknown: &[usize], count: usize| {
            (self.fillings(row, unknown, count), vec![(count as f64).recip(); count])
        };
        match &self.unknown_cells(row).collect::<Vec<_>>()[..] {
            [] => (row.to_vec(), vec![1.0]),
            unknown if unknown.iter().all(|&at| self.profiles[at].is_often_blank) => {
                evenly(unknown, EVERYDAY_FILLINGS)
            }
            &[at] => {
                let (cells, shares): (Vec<_>, _) =
                    self.profiles[at].possibilities(&self.columns[at], row).into_iter().unzip();
                let mut rows = row.repeat(cells.len());
                rows.chunks_mut(row.len()).zip(cells).for_each(|(row, cell)| row[at] = cell);
                (rows, shares)
            }
            several => evenly(several, FILLINGS),
        }
    }

    fn add_fillings(&self, row: usize, cells: &[f64], batch: &mut Batch) {
        if self.unknown_cells(cells).next().is_none() {
            batch.cells.extend_from_slice(cells);
            batch.shares.push((row, 1.0));
        } else {
            let (cells, shares) = self.completions(cells);
            batch.cells.extend(cells);
            batch.shares.extend(shares.into_iter().map(|share| (row, share)));
        }
    }
}

impl Predicted {
    /// For each row, what its class is the greatest of.
    pub fn ranking(&self) -> &Samples {
        self.probabilities.as_ref().unwrap_or(&self.scores)
    }
}

pub(super) fn add_share(sums: &mut [f64], share: f64, values: impl Iterator<Item = f64>) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += share * value);
}

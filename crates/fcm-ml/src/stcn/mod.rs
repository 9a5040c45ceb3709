//! Fills in the blanks of a table of numbers, with a short-term cognitive network.
//!
//! ```
//! use fcm_ml::Samples;
//! use fcm_ml::stcn::Stcn;
//!
//! let mut table = Samples::from_fn(50, 2, |row, at| (row * (at + 1)) as f64);
//! table.row_mut(10)[1] = f64::NAN;
//! let filled = Stcn::default().fill(&table)?;
//! assert!((filled.values.row(10)[1] - 20.0).abs() < 2.0);
//! # Ok::<(), fcm_ml::Error>(())
//! ```

mod curve;
mod network;
mod table;

use std::fmt;

use fcm_data::numeric::{Standard, root_mean_square};
use fcm_data::observer::{Watch, part, report, step, unwatched};
use fcm_data::{Error, Random, Result, Samples, params};
use network::{Network, Trial, Trials};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use table::{Products, Table};

use crate::support::check_size;

/// The most columns.
pub const MAX_COLUMNS: usize = 500;
const FOLDS: usize = 5;
/// About so many cells are hidden in all, within [`TRIALS_PER_COLUMN`].
const TRIALS: usize = 40_000;
const TRIALS_PER_COLUMN: [usize; 2] = [200, 2000];
/// A step must lower the held-out error by this share.
const LEAST_GAIN: f64 = 0.001;
/// The network fills a column if it beats the mean by so many standard errors, on at least so many cells. A
/// network that wins by chance is about as good as the mean, so a stricter test would lose more than it saves.
const STANDARD_ERRORS: f64 = 1.0;
const LEAST_CELLS: usize = 10;
/// The rows that are filled between two reports of progress.
const BLOCK: usize = 16_384;

/// The short-term cognitive network (STCN), whose concepts are a table's columns.
///
/// Its weights are slopes between the standardised columns, and learning leaves them alone. A run holds a row's
/// known cells, and starts its blanks at their means. For each step in turn, every concept's generalised sigmoid
/// is fitted so that it gives back cells that were hidden, and is then frozen. Nothing is propagated back. Steps are
/// added while the error on held-out rows falls by 0.1%.
///
/// It is built from a description alone. The description's weights are the [pairwise](Weights::Pairwise) ones. The
/// others, the descent by L-BFGS and the fallback to the mean are ours.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Stcn {
    /// Which slopes are the weights. By default, those with the least held-out error.
    pub weights: Option<Weights>,
    /// The most steps; 10 by default.
    #[schemars(range(min = 1, max = 100))]
    pub steps: usize,
    /// Seeds which cells are hidden.
    pub seed: u64,
}

/// The slope of one column on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Weights {
    /// In a regression on that column alone.
    Pairwise,
    /// In a ridge regression on all other columns, with a penalty of 0.25.
    Shrunk,
    /// The same with a penalty of 0.003.
    Partial,
}

/// A table without blanks, and how far to trust what was filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct Filled {
    /// The known cells are as they were. A filled one lies within its column's range.
    pub values: Samples,
    /// For each column.
    pub columns: Vec<HeldOut>,
    /// The network's weights.
    pub weights: Weights,
    /// Its steps.
    pub steps: usize,
}

/// How well known cells of a column came back when they were hidden, in rows that the network was not fitted to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeldOut {
    /// The network's root mean squared error, in the column's units.
    pub rmse: f64,
    /// That of the column's mean.
    pub mean_rmse: f64,
    /// Whether at least ten cells were hidden. If not, those errors say little.
    pub is_measured: bool,
    /// Whether the network is better by a standard error. If not, the column's blanks get its mean.
    pub beats_mean: bool,
}

/// Rows that are held out together, and the others. Both are in a random order.
struct Fold {
    held_out: Vec<usize>,
    training: Vec<usize>,
    products: Products,
}

/// What cross-validation found of one kind of weights, at its best number of steps.
struct Validated {
    weights: Weights,
    steps: usize,
    error: f64,
    /// For each column, the hidden values and their estimates.
    outcomes: Vec<Vec<(f64, f64)>>,
}

impl fmt::Display for Weights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Default for Stcn {
    fn default() -> Self {
        Self { weights: None, steps: 10, seed: fcm_core::DEFAULT_SEED }
    }
}

impl Stcn {
    /// Fills in each NaN.
    ///
    /// # Errors
    /// For a setting outside its range, a column without a value, a value beyond 1e150, or more than [`MAX_COLUMNS`].
    pub fn fill(&self, values: &Samples) -> Result<Filled> {
        self.fill_watched(values, unwatched())
    }

    /// As [`fill`](Self::fill), with an observer.
    ///
    /// # Errors
    /// Also [`Error::Cancelled`].
    pub fn fill_watched(&self, values: &Samples, watch: Watch<'_>) -> Result<Filled> {
        params::check(self)?;
        check_size("columns of numbers", values.width(), MAX_COLUMNS)?;
        if (0..values.width()).any(|at| values.column(at).all(f64::is_nan)) {
            return Err(Error::Empty("value in a column to fill"));
        } else if values.values().iter().any(|value| value.abs() >= 1e150) {
            return Err(Error::Numerical);
        }
        let (table, rows) = (Table::new(values), Random::new(self.seed).permutation(values.len()));
        let products = table.products(&rows);
        let best =
            self.choose(&table, &Fold::all(&table, &rows, &products), &mut part(watch, 0.0..0.8))?;
        let columns: Vec<_> = best.outcomes.iter().zip(&table.standards).map(HeldOut::of).collect();

        let mut network = Network::new(&table, products.incoming(best.weights)?);
        let mut trials = network.trials(&rows, trials_per_column(&table), self.seed);
        for taken in 0..best.steps {
            report(watch, 0.8 + 0.1 * taken as f64 / best.steps as f64)?;
            network.learn_step(&mut trials)?;
        }
        let (mut values, width) = (values.clone(), values.width());
        for (block, cells) in values.values_mut().chunks_mut(BLOCK * width).enumerate() {
            report(watch, 0.9 + 0.1 * (block * BLOCK) as f64 / rows.len() as f64)?;
            cells.par_chunks_mut(width).enumerate().for_each(|(row, cells)| {
                let run = network.fill(block * BLOCK + row);
                for (&at, &estimate) in run.blanks.iter().zip(&run.state) {
                    let Standard { mean, deviation } = table.standards[at];
                    cells[at] =
                        if columns[at].beats_mean { mean + deviation * estimate } else { mean };
                }
            });
        }
        Ok(Filled { values, columns, weights: best.weights, steps: best.steps })
    }

    /// Of equally good weights, the first win.
    fn choose(&self, table: &Table, folds: &[Fold], watch: Watch<'_>) -> Result<Validated> {
        let first = self.weights.unwrap_or(Weights::Pairwise);
        let others =
            if self.weights.is_some() { &[][..] } else { &[Weights::Shrunk, Weights::Partial] };
        let mut best = self.validate(table, folds, first, &mut step(watch, 0, others.len() + 1))?;
        for (at, &weights) in (1..).zip(others) {
            let found =
                self.validate(table, folds, weights, &mut step(watch, at, others.len() + 1))?;
            if found.error < (1.0 - LEAST_GAIN) * best.error {
                best = found;
            }
        }
        Ok(best)
    }

    /// The folds' networks grow side by side, so that all their held-out rows decide when to stop.
    fn validate(
        &self,
        table: &Table,
        folds: &[Fold],
        weights: Weights,
        watch: Watch<'_>,
    ) -> Result<Validated> {
        let (most, mut growing) = (trials_per_column(table), Vec::new());
        for fold in folds {
            report(watch, 0.0)?;
            let network = Network::new(table, fold.products.incoming(weights)?);
            let training = network.trials(&fold.training, most, self.seed);
            let held_out = network.trials(&fold.held_out, most.div_ceil(FOLDS), self.seed);
            growing.push((network, training, held_out));
        }
        let importance = importance(table);
        let mut best = Validated { weights, steps: 0, error: f64::INFINITY, outcomes: Vec::new() };
        for steps in 1..=self.steps {
            for (network, training, held_out) in &mut growing {
                report(watch, (steps - 1) as f64 / self.steps as f64)?;
                network.learn_step(training)?;
                network.take_last_step(held_out);
            }
            let outcomes =
                outcomes(&growing.iter().map(|(.., held_out)| held_out).collect::<Vec<_>>());
            // The mean takes over where it is better, so no column counts for more than that error.
            let errors = outcomes.iter().map(|pairs| rmse(pairs).min(mean_rmse(pairs)).powi(2));
            let error: f64 = errors.zip(&importance).map(|(error, weight)| error * weight).sum();
            if steps > 1 && error >= (1.0 - LEAST_GAIN) * best.error {
                break;
            }
            best = Validated { weights, steps, error, outcomes };
        }
        Ok(best)
    }
}

impl Fold {
    fn all(table: &Table, rows: &[usize], products: &Products) -> Vec<Self> {
        let fold = |fold: usize| {
            let [first, end] = [fold, fold + 1].map(|edge| edge * rows.len() / FOLDS);
            let held_out = rows[first..end].to_vec();
            let products = products.without(&table.products(&held_out));
            Self { held_out, training: [&rows[..first], &rows[end..]].concat(), products }
        };
        (0..FOLDS).map(fold).collect()
    }
}

impl HeldOut {
    /// The error of whichever fills the column.
    pub fn error(self) -> f64 {
        if self.beats_mean { self.rmse } else { self.mean_rmse }
    }

    fn of((pairs, standard): (&Vec<(f64, f64)>, &Standard)) -> Self {
        let gains =
            pairs.iter().map(|(truth, estimate)| truth.powi(2) - (truth - estimate).powi(2));
        let (gain, is_measured) = (Standard::of(gains), pairs.len() >= LEAST_CELLS);
        let standard_error = gain.deviation / (pairs.len() as f64).sqrt();
        Self {
            rmse: standard.deviation * rmse(pairs),
            mean_rmse: standard.deviation * mean_rmse(pairs),
            is_measured,
            beats_mean: is_measured && gain.mean > STANDARD_ERRORS * standard_error,
        }
    }
}

fn trials_per_column(table: &Table) -> usize {
    (TRIALS / table.cells.width()).clamp(TRIALS_PER_COLUMN[0], TRIALS_PER_COLUMN[1])
}

/// A column's error counts once for each of its blanks. Without any, all columns count alike.
fn importance(table: &Table) -> Vec<f64> {
    let blanks = |at| table.cells.column(at).filter(|cell| cell.is_nan()).count() as f64;
    let counts: Vec<_> = (0..table.cells.width()).map(blanks).collect();
    if counts.iter().any(|&count| count > 0.0) { counts } else { vec![1.0; counts.len()] }
}

fn outcomes(folds: &[&Trials]) -> Vec<Vec<(f64, f64)>> {
    let of_column =
        |at: usize| folds.iter().flat_map(|fold| &fold[at]).map(Trial::outcome).collect();
    (0..folds[0].len()).map(of_column).collect()
}

fn rmse(pairs: &[(f64, f64)]) -> f64 {
    root_mean_square(pairs.iter().map(|(truth, estimate)| truth - estimate))
}

fn mean_rmse(pairs: &[(f64, f64)]) -> f64 {
    root_mean_square(pairs.iter().map(|&(truth, _)| truth))
}

//! A table with blanks, standardised, and how its columns go together.

use faer::Mat;
use fcm_data::numeric::{Standard, gram};
use fcm_data::{Random, Result, Samples};

use super::Weights;
use crate::inner::{pairwise, regressions};

/// The rows that are multiplied at a time.
const BLOCK: usize = 4096;
/// Sampling noise alone is under about so many standard errors.
const BEYOND_CHANCE: f64 = 3.0;

/// Standardised rows, with NaN for a blank.
pub(super) struct Table {
    pub(super) cells: Samples,
    pub(super) standards: Vec<Standard>,
    /// Each column's least and greatest value, standardised.
    pub(super) ranges: Vec<[f64; 2]>,
    /// For each column, the others that tend to be blank with it, and the chance that one is so for that reason.
    companions: Vec<Vec<(usize, f64)>>,
}

/// The sums of products over some rows, in which a blank counts as its column's mean.
pub(super) struct Products {
    sums: Mat<f64>,
    rows: usize,
}

impl Table {
    pub(super) fn new(values: &Samples) -> Self {
        let known = |at| values.column(at).filter(|value| !value.is_nan());
        let standards: Vec<_> = (0..values.width()).map(|at| Standard::of(known(at))).collect();
        let cells = Samples::from_fn(values.len(), values.width(), |row, at| {
            (values.row(row)[at] - standards[at].mean) / standards[at].deviation
        });
        let range = |at| [f64::min, f64::max].map(|end| cells.column(at).fold(0.0, end));
        let ranges = (0..cells.width()).map(range).collect();
        Self { companions: companions(&cells), cells, standards, ranges }
    }

    pub(super) fn products(&self, rows: &[usize]) -> Products {
        let sums =
            sums_of_products(&self.cells, rows, |cell| if cell.is_nan() { 0.0 } else { cell });
        Products { sums, rows: rows.len() }
    }

    /// The blank columns of a row, as they might be if `column` were one of them. That comes first.
    pub(super) fn blanks_with(&self, row: usize, column: usize, random: &mut Random) -> Vec<usize> {
        let (cells, mut blanks) = (self.cells.row(row), vec![column]);
        blanks.extend((0..cells.len()).filter(|&at| cells[at].is_nan()));
        for &(other, chance) in &self.companions[column] {
            blanks.extend((random.uniform() < chance && !cells[other].is_nan()).then_some(other));
        }
        blanks
    }
}

impl Products {
    pub(super) fn without(&self, part: &Self) -> Self {
        Self { sums: &self.sums - &part.sums, rows: self.rows - part.rows }
    }

    /// A row for each concept, with the weights into it. None is its own cause, or it would learn to copy.
    pub(super) fn incoming(&self, weights: Weights) -> Result<Samples> {
        let covariance = &self.sums * faer::Scale((self.rows.max(1) as f64).recip());
        let matrix = match weights {
            Weights::Pairwise => pairwise(&covariance),
            // Their ridge penalty is a hundredth of the variance that they are told of.
            Weights::Shrunk => regressions(&covariance, 25.0)?,
            Weights::Partial => regressions(&covariance, 0.3)?,
        };
        let size = matrix.nrows();
        Ok(Samples::from_fn(
            size,
            size,
            |to, from| if from == to { 0.0 } else { matrix[(from, to)] },
        ))
    }
}

fn sums_of_products(cells: &Samples, rows: &[usize], term: fn(f64) -> f64) -> Mat<f64> {
    let mut sums = Mat::zeros(cells.width(), cells.width());
    for rows in rows.chunks(BLOCK) {
        let terms =
            Samples::from_fn(rows.len(), cells.width(), |row, at| term(cells.row(rows[row])[at]));
        sums += gram(terms.view());
    }
    sums
}

/// Two readings of one instrument predict each other well, but fail together. Hiding one alone would promise
/// a fill that no real blank can get.
fn companions(cells: &Samples) -> Vec<Vec<(usize, f64)>> {
    let every_row: Vec<_> = (0..cells.len()).collect();
    let counts = sums_of_products(cells, &every_row, |cell| f64::from(cell.is_nan()));
    let companion = |column: usize, other: usize| {
        let (blank, both) = (counts[(column, column)], counts[(column, other)]);
        let usual = (counts[(other, other)] - both) / (cells.len() as f64 - blank);
        let excess = both / blank - usual;
        let is_beyond_chance = excess > BEYOND_CHANCE * (usual * (1.0 - usual) / blank).sqrt();
        (other != column && is_beyond_chance).then(|| (other, excess / (1.0 - usual)))
    };
    let columns = 0..cells.width();
    columns
        .clone()
        .map(|at| columns.clone().filter_map(|other| companion(at, other)).collect())
        .collect()
}

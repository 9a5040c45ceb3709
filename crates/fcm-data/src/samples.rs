use faer::MatRef;
use serde::{Deserialize, Serialize};

use crate::error::check_rows;
use crate::{Error, Result};

/// Rows of numbers, all of one width.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Samples {
    width: usize,
    values: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    width: usize,
    values: Vec<f64>,
}

impl Samples {
    /// Rows of `width` finite values, which lie end to end.
    ///
    /// # Errors
    /// If `width` is 0, the last row is short, or a value is not finite.
    pub fn new(width: usize, values: Vec<f64>) -> Result<Self> {
        check_rows(&values, width)?;
        Ok(Self { width, values })
    }

    /// Rows of finite values. There must be at least one.
    pub fn from_rows<R: AsRef<[f64]>>(rows: &[R]) -> Result<Self> {
        let width = rows.first().ok_or(Error::Empty("row"))?.as_ref().len();
        rows.iter().try_for_each(|row| {
            crate::error::check_len("values in each row", width, row.as_ref().len())
        })?;
        Self::new(width, rows.iter().flat_map(|row| row.as_ref()).copied().collect())
    }

    /// The value of `cell(row, column)` in each place. A width of 0 counts as 1.
    pub fn from_fn(rows: usize, width: usize, mut cell: impl FnMut(usize, usize) -> f64) -> Self {
        let (width, mut values) = (width.max(1), Vec::with_capacity(rows * width));
        (0..rows).for_each(|row| values.extend((0..width).map(|column| cell(row, column))));
        Self { width, values }
    }

    /// Rows of zeros. A width of 0 counts as 1.
    pub fn zeros(rows: usize, width: usize) -> Self {
        Self { width: width.max(1), values: vec![0.0; rows * width.max(1)] }
    }

    /// Whole rows that lie end to end, and may hold NaN.
    pub(crate) fn with_gaps(width: usize, values: Vec<f64>) -> Self {
        Self { width: width.max(1), values }
    }

    /// A copy of a matrix.
    pub fn from_view(matrix: MatRef<'_, f64>) -> Self {
        Self::from_fn(matrix.nrows(), matrix.ncols(), |row, column| matrix[(row, column)])
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The number of columns, which is at least 1.
    pub fn width(&self) -> usize {
        self.width
    }

    /// `[rows, columns]`.
    pub fn shape(&self) -> [usize; 2] {
        [self.len(), self.width]
    }

    /// The rows, end to end.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The rows, end to end.
    pub fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// One row.
    pub fn row(&self, index: usize) -> &[f64] {
        &self.values[index * self.width..][..self.width]
    }

    /// One row.
    pub fn row_mut(&mut self, index: usize) -> &mut [f64] {
        &mut self.values[index * self.width..][..self.width]
    }

    /// The rows.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.width)
    }

    /// The rows.
    pub fn rows_mut(&mut self) -> std::slice::ChunksExactMut<'_, f64> {
        self.values.chunks_exact_mut(self.width)
    }

    /// One column.
    pub fn column(&self, index: usize) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.rows().map(move |row| row[index])
    }

    /// The rows with these indices.
    #[must_use]
    pub fn pick(&self, rows: &[usize]) -> Self {
        Self::from_fn(rows.len(), self.width, |row, column| self.row(rows[row])[column])
    }

    /// As a matrix, without a copy.
    pub fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(&self.values, self.len(), self.width)
    }

    /// Each column's least and greatest value.
    pub fn ranges(&self) -> Vec<[f64; 2]> {
        let mut ranges = vec![[f64::INFINITY, f64::NEG_INFINITY]; self.width()];
        for row in self.rows() {
            ranges
                .iter_mut()
                .zip(row)
                .for_each(|(range, &value)| *range = [range[0].min(value), range[1].max(value)]);
        }
        ranges
    }

    /// Each column's mean.
    pub fn means(&self) -> Vec<f64> {
        let (mut means, share) = (vec![0.0; self.width], (self.len() as f64).recip());
        self.rows().for_each(|row| {
            means.iter_mut().zip(row).for_each(|(mean, value)| *mean += value * share)
        });
        means
    }
}

impl TryFrom<Stored> for Samples {
    type Error = Error;

    fn try_from(Stored { width, values }: Stored) -> Result<Self> {
        Self::new(width, values)
    }
}

/// At most `most` indices below `count`, evenly spread.
pub fn spread_indices(count: usize, most: usize) -> Vec<usize> {
    let taken = count.min(most);
    // The jitter keeps a period in the rows, such as alternating classes, from meeting the stride.
    let jitter = |at: usize| at * 7919 % 1009 * (count / taken) / 1009;
    (0..taken).map(|at| at * count / taken + jitter(at)).collect()
}

/// The index of the greatest value; of equal ones, the first.
pub fn argmax(values: &[f64]) -> usize {
    (0..values.len()).min_by(|&a, &b| values[b].total_cmp(&values[a])).unwrap_or(0)
}

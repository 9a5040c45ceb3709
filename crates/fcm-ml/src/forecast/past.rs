use std::ops::Range;

use fcm_data::Samples;
use fcm_data::numeric::Standard;

/// Consecutive rows of a series, oldest first. A row or column outside them panics, as in a slice.
#[derive(Clone, Copy, Debug)]
pub struct Past<'a> {
    pub(super) values: &'a [f64],
    pub(super) width: usize,
    /// Marks the values that only stand in for missing or outlying ones. It is empty if none does.
    pub(super) unseen: &'a [bool],
}

impl<'a> Past<'a> {
    /// All rows of a series.
    pub fn of(series: &'a Samples) -> Self {
        Self { values: series.values(), width: series.width(), unseen: &[] }
    }

    /// The number of rows.
    pub fn rows(self) -> usize {
        self.values.len() / self.width
    }

    /// The number of columns.
    pub fn width(self) -> usize {
        self.width
    }

    /// One value.
    pub fn at(self, row: usize, column: usize) -> f64 {
        self.values[row * self.width + column]
    }

    /// Whether a value was observed. If not, it is an estimate that stands in for a missing or an outlying
    /// one: a model may read it, and should not learn to predict it.
    pub fn is_seen(self, row: usize, column: usize) -> bool {
        self.unseen.get(row * self.width + column) != Some(&true)
    }

    /// A column's latest value.
    pub fn last(self, column: usize) -> f64 {
        self.values[self.values.len() - self.width + column]
    }

    /// A column's values.
    pub fn column(self, column: usize) -> impl DoubleEndedIterator<Item = f64> + Clone + 'a {
        self.values.chunks_exact(self.width).map(move |row| row[column])
    }

    /// Each value of a column but the first, less the one before.
    pub fn differences(self, column: usize) -> impl Iterator<Item = f64> + 'a {
        self.column(column).zip(self.column(column).skip(1)).map(|(before, after)| after - before)
    }

    /// The `rows` rows before `origin`.
    #[must_use]
    pub fn window(self, origin: usize, rows: usize) -> Self {
        let cells = (origin - rows) * self.width..origin * self.width;
        let unseen = self.unseen.get(cells.clone()).unwrap_or_default();
        Self { values: &self.values[cells], unseen, ..self }
    }

    /// The last rows, up to so many.
    #[must_use]
    pub fn tail(self, rows: usize) -> Self {
        self.window(self.rows(), rows.min(self.rows()))
    }

    /// The first rows.
    pub(super) fn head(self, rows: usize) -> Self {
        self.window(rows, rows)
    }

    pub(super) fn is_all_seen(self) -> bool {
        !self.unseen.contains(&true)
    }

    /// The rows from `first` on in which all these columns were seen, which a model may learn to predict.
    /// If there is none, the last row stands in.
    pub(super) fn seen_rows(self, first: usize, columns: Range<usize>) -> Vec<usize> {
        let is_seen = |&row: &usize| columns.clone().all(|column| self.is_seen(row, column));
        let rows: Vec<_> = (first..self.rows()).filter(is_seen).collect();
        if rows.is_empty() { vec![self.rows() - 1] } else { rows }
    }

    /// A column's values, with NaN for those that were not seen.
    pub(super) fn seen(self, column: usize) -> impl Iterator<Item = f64> + Clone + 'a {
        let value =
            move |row| if self.is_seen(row, column) { self.at(row, column) } else { f64::NAN };
        (0..self.rows()).map(value)
    }

    pub(super) fn to_samples(self) -> Samples {
        Samples::from_fn(self.rows(), self.width, |row, column| self.at(row, column))
    }

    pub(super) fn standards(self) -> impl Iterator<Item = Standard> {
        (0..self.width).map(move |column| Standard::of(self.column(column)))
    }

    /// What a window's values count from.
    pub(super) fn level(self, column: usize, removes_level: bool) -> f64 {
        if removes_level { self.last(column) } else { 0.0 }
    }
}

use fcm_data::Samples;
use fcm_data::numeric::Standard;

/// Consecutive rows of a series, oldest first. A row or column outside them panics, as in a slice.
#[derive(Clone, Copy, Debug)]
pub struct Past<'a> {
    pub(super) values: &'a [f64],
    pub(super) width: usize,
}

impl<'a> Past<'a> {
    /// All rows of a series.
    pub fn of(series: &'a Samples) -> Self {
        Self { values: series.values(), width: series.width() }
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
        Self { values: &self.values[(origin - rows) * self.width..origin * self.width], ..self }
    }

    /// The last rows, up to so many.
    #[must_use]
    pub fn tail(self, rows: usize) -> Self {
        self.window(self.rows(), rows.min(self.rows()))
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

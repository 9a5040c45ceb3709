//! Series: tables whose rows are steps in time.

mod arrange;
mod calendar;
mod clock;
mod collection;
mod history;
mod partitions;
mod runs;
mod variables;

pub use arrange::{Arranged, SeriesHints, Stretch, arrange};
pub(crate) use calendar::EPOCH;
pub use calendar::{Calendar, Roll, TimeStep, Timeline};
pub use clock::stream_time;
pub use collection::{Collection, CollectionHints, Member};
pub use history::{
    Histories, History, HistoryHints, HistoryReader, KnownColumn, Learned, LearnedPart,
    SERIES_HEADING, SeriesHistory, histories,
};
pub use partitions::{PartitionColumns, PartitionRuns, clock_times};

use crate::error::check_rows;
use crate::{Error, Result};

/// Named variables, observed at equal steps in one or more runs. Every value is finite.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    names: Vec<String>,
    runs: Vec<SeriesRun>,
}

/// One unbroken stretch of a [`Series`].
#[derive(Clone, Debug, PartialEq)]
pub struct SeriesRun {
    /// What messages call it.
    pub name: String,
    /// A row for each step, oldest first, end to end.
    pub values: Vec<f64>,
}

impl Series {
    /// A series of named runs.
    ///
    /// # Errors
    /// If there is no run, a run is empty or ends within a row, or a value is not finite.
    pub fn new(names: Vec<String>, runs: Vec<SeriesRun>) -> Result<Self> {
        if runs.is_empty() || runs.iter().any(|run| run.values.is_empty()) {
            return Err(Error::Empty("run, and a row in each"));
        }
        runs.iter().try_for_each(|run| check_rows(&run.values, names.len()))?;
        Ok(Self { names, runs })
    }

    /// A series whose runs are numbered. Each run has its rows end to end.
    pub fn from_runs<S: Into<String>>(
        names: impl IntoIterator<Item = S>,
        runs: impl IntoIterator<Item = Vec<f64>>,
    ) -> Result<Self> {
        let numbered = |(number, values)| SeriesRun { name: format!("run {number}"), values };
        let runs = (1_usize..).zip(runs).map(numbered).collect();
        Self::new(names.into_iter().map(Into::into).collect(), runs)
    }

    /// The variables' names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The number of variables, which is at least 1.
    pub fn width(&self) -> usize {
        self.names.len()
    }

    /// The runs; there is at least one.
    pub fn runs(&self) -> &[SeriesRun] {
        &self.runs
    }

    /// The number of rows in each run.
    pub fn lengths(&self) -> impl Iterator<Item = usize> {
        self.runs.iter().map(|run| run.values.len() / self.width())
    }

    /// Every row of every run.
    pub fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.runs.iter().flat_map(|run| run.values.chunks_exact(self.width()))
    }

    /// The least and greatest value of each variable.
    pub fn ranges(&self) -> Vec<[f64; 2]> {
        let mut ranges = vec![[f64::INFINITY, f64::NEG_INFINITY]; self.width()];
        for row in self.rows() {
            for (range, &value) in ranges.iter_mut().zip(row) {
                *range = [range[0].min(value), range[1].max(value)];
            }
        }
        ranges
    }

    /// The first `lengths[run]` rows of each run. Runs of length 0 are left out.
    pub fn heads(&self, lengths: &[usize]) -> Result<Self> {
        let head = |(run, &rows): (&SeriesRun, &usize)| {
            let values = run.values.iter().take(rows.saturating_mul(self.width())).copied();
            (rows > 0).then(|| SeriesRun { name: run.name.clone(), values: values.collect() })
        };
        Self::new(self.names.clone(), self.runs.iter().zip(lengths).filter_map(head).collect())
    }
}

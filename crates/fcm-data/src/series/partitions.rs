//! Finds the runs of a table that comes in partitions, none of which can be sorted against the others.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::clock::Clock;
use super::{SeriesHints, arrange};
use crate::schema::{Hints, Schema, Spelling, Totals};
use crate::{Column, Error, Fault, Frame, Note, NumberError, Result, Values};

/// Months, and days on which the clocks change, differ by less than this. A missing row makes more.
const UNEVEN: f64 = 1.5;

/// What the columns of a table of series are, as its first rows show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartitionColumns {
    /// The variables.
    pub names: Vec<String>,
    runs: Vec<String>,
    time: Schema,
    /// A time that returns to this begins a new run.
    first_time: Option<f64>,
}

/// How one partition's rows make runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartitionRuns {
    stretches: Vec<Stretch>,
    /// The least and the greatest step of time within those.
    steps: Option<[f64; 2]>,
}

/// Neighbouring rows of one run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Stretch {
    /// A hash of what names the run.
    key: u64,
    rows: usize,
    times: Option<[f64; 2]>,
}

impl PartitionColumns {
    /// Tells the columns apart by the table's first rows, and gives what was assumed.
    ///
    /// # Errors
    /// As [`arrange`].
    pub fn find(first_rows: &Frame, hints: &SeriesHints) -> Result<(Self, Vec<Note>)> {
        let mut arranged = arrange(first_rows, hints)?;
        let time = arranged.schema.only(arranged.time_columns.iter().map(String::as_str));
        let columns =
            Self { names: arranged.names, runs: arranged.run_columns, time, first_time: None };
        let first_time = columns.times(first_rows)?.first().copied();
        // Those count the first rows alone.
        arranged.notes.retain(|note| !matches!(note, Note::TimeRestarts { .. }));
        Ok((Self { first_time, ..columns }, arranged.notes))
    }

    /// The variables of a partition, row by row.
    ///
    /// # Errors
    /// If one is absent, holds no numbers, or has a gap.
    pub fn values(&self, frame: &Frame) -> Result<Vec<f64>> {
        let numbers = self.names.iter().map(|name| complete_numbers(frame, frame.column(name)?));
        let numbers = numbers.collect::<Result<Vec<_>>>()?;
        let mut values = Vec::with_capacity(frame.rows() * numbers.len());
        (0..frame.rows()).for_each(|row| values.extend(numbers.iter().map(|column| column[row])));
        Ok(values)
    }

    /// Where a partition's runs begin and end.
    ///
    /// # Errors
    /// If a row has no run or no time.
    pub fn runs_in(&self, frame: &Frame) -> Result<PartitionRuns> {
        let mut found = PartitionRuns { stretches: Vec::new(), steps: None };
        let naming = self.runs.iter().map(|name| frame.column(name)).collect::<Result<Vec<_>>>()?;
        let times = self.times(frame)?;
        for row in 0..frame.rows() {
            let mut hasher = DefaultHasher::new();
            for column in &naming {
                match &column.values {
                    values if values.is_missing(row) => {
                        return Err(frame.error_at(column, row, Fault::NoRun));
                    }
                    Values::Numbers(numbers) => numbers[row].to_bits().hash(&mut hasher),
                    values => values.text(row).hash(&mut hasher),
                }
            }
            let times = times.get(row).map(|&time| [time; 2]);
            found.push(Stretch { key: hasher.finish(), rows: 1, times }, self.first_time);
        }
        Ok(found)
    }

    /// The number of rows in each run of the whole table, given its partitions in order.
    ///
    /// # Errors
    /// Unless each run's rows stand together, oldest first and in even steps.
    pub fn run_lengths(
        &self,
        partitions: impl IntoIterator<Item = PartitionRuns>,
    ) -> Result<Vec<usize>> {
        let mut all = PartitionRuns { stretches: Vec::new(), steps: None };
        for PartitionRuns { stretches, steps } in partitions {
            steps.into_iter().flatten().for_each(|step| all.count_step(step));
            stretches.into_iter().for_each(|stretch| all.push(stretch, self.first_time));
        }
        let mut seen = HashSet::new();
        let comes_again =
            all.stretches.chunk_by(|a, b| a.key == b.key).any(|run| !seen.insert(run[0].key));
        let time = self.time.fields.first().map_or("", |field| &field.name);
        let problem = match all.steps {
            _ if comes_again && !self.time.is_empty() => {
                "a run's rows do not stand together; sort them by run, and then by time".into()
            }
            Some([least, _]) if least <= 0.0 => format!(
                "{time:?} does not rise within each run; sort the rows by run, and then by time"
            ),
            Some([least, most]) if most > UNEVEN * least => {
                format!(
                    "the steps of {time:?} are uneven; add the missing rows, or leave it out to take the rows as equal steps"
                )
            }
            _ => return Ok(all.stretches.iter().map(|run| run.rows).collect()),
        };
        Err(Error::Unsupported(format!("in partitions, {problem}")))
    }

    /// Empty without a time.
    fn times(&self, frame: &Frame) -> Result<Vec<f64>> {
        clock_times(&self.time, frame, &Spelling::default())
    }
}

/// The time of each of some rows, read from the columns of time that earlier rows have shown. It is empty without any.
///
/// # Errors
/// If a row has no time.
pub fn clock_times(time: &Schema, frame: &Frame, spelling: &Spelling) -> Result<Vec<f64>> {
    if time.is_empty() || frame.rows() == 0 {
        return Ok(Vec::new());
    }
    let columns = time.fields.iter().map(|field| frame.column(&field.name).cloned());
    let spelling = Spelling { totals: Some(Totals::Keep), ..spelling.clone() };
    let hints = Hints { spelling, is_series: true, ..Hints::default() };
    let table = time.infer_further(&frame.with_columns(columns.collect::<Result<_>>()?), &hints)?;
    let clock = Clock::new(&table, (0..time.fields.len()).collect())?;
    clock.check(&table).map(|()| clock.times)
}

impl PartitionRuns {
    fn push(&mut self, next: Stretch, first_time: Option<f64>) {
        let restarts = next.times.is_some_and(|[time, _]| Some(time) == first_time);
        let is_one_run = |last: &&mut Stretch| {
            let has_risen =
                last.times.zip(next.times).is_some_and(|([_, end], [time, _])| time > end);
            last.key == next.key && (has_risen || !restarts)
        };
        let Some(last) = self.stretches.last_mut().filter(is_one_run) else {
            return self.stretches.push(next);
        };
        last.rows += next.rows;
        if let (Some([_, end]), Some([time, next_end])) = (&mut last.times, next.times) {
            let step = time - std::mem::replace(end, next_end);
            self.count_step(step);
        }
    }

    fn count_step(&mut self, step: f64) {
        self.steps =
            Some(self.steps.map_or([step; 2], |[least, most]| [least.min(step), most.max(step)]));
    }
}

fn complete_numbers<'a>(frame: &Frame, column: &'a Column) -> Result<&'a [f64]> {
    let Some(numbers) = column.values.numbers().or((frame.rows() == 0).then_some(&[])) else {
        let fault = Fault::Number { found: column.excerpt(0), problem: NumberError::NotANumber };
        return Err(frame.error_at(column, 0, fault));
    };
    match numbers.iter().position(|number| number.is_nan()) {
        Some(row) => Err(frame.error_at(column, row, Fault::Gap { column: column.title() })),
        None => Ok(numbers),
    }
}

//! Learning a map from partitions. What travels between machines is JSON.

use std::sync::Arc;

use fcm_cli::embedding::Use;
use fcm_data::series::{PartitionColumns, SeriesHints};
use fcm_io::{MapFile, SeriesOptions};
use fcm_learn::partitioned::{self, Job, Partitions};
use fcm_tasks::About;
use fcm_tasks::learn::{PartitionSummary, PartitionedInput, PartitionedResult};
use pyo3::prelude::*;

use crate::answer::Answer;
use crate::calls::{REGISTRY, Raised, perform_here};
use crate::failure::{Failure, Result};
use crate::maps::Map;
use crate::options::{Options, from_json, to_json};
use crate::series::learn_request;
use crate::tables::Frame;

/// A Python function from each `(partition, job)` to their merged answer.
#[derive(Debug)]
struct Carrier {
    ask: Py<PyAny>,
    raised: Raised,
}

impl Partitions for Carrier {
    fn ask(&self, jobs: Vec<Job>) -> fcm_learn::Result<partitioned::Answer> {
        let answer = self.raised.attempt(|py| {
            let jobs = jobs
                .iter()
                .map(|job| Ok((job.partition(), to_json(job)?)))
                .collect::<Result<Vec<_>>>()?;
            Ok(from_json(self.ask.call1(py, (jobs,))?.extract(py)?)?)
        });
        answer.ok_or(fcm_data::Error::Cancelled.into())
    }
}

/// It also checks the request, so that no pass is made in vain.
#[pyfunction]
pub fn find_columns(
    py: Python<'_>,
    first_rows: &Frame,
    has_prior: bool,
    options: Options,
) -> PyResult<Vec<u8>> {
    perform_here(py, Use::Learning, |call| {
        let (SeriesOptions { spelling, runs, time, ignore, keep, splits_at_gaps, .. }, _, request) =
            learn_request(options)?;
        request.learner(&REGISTRY, has_prior)?;
        if splits_at_gaps {
            return Err(Failure::Value("split_at_gaps needs all rows in one place".into()));
        }
        let frame = first_rows.columns();
        let (frame, hints) = (
            frame.declaring(&ignore, &runs)?,
            SeriesHints { spelling, runs, time, keep, splits_at_gaps },
        );
        let (columns, notes) = PartitionColumns::find(&frame, &hints).about("series")?;
        call.table_notes("series", notes);
        to_json(&columns)
    })
}

#[pyfunction]
pub fn summarise(py: Python<'_>, partition: &Frame, columns: &[u8]) -> PyResult<Vec<u8>> {
    perform_here(py, Use::NewRows, |_| {
        to_json(&PartitionSummary::of(&partition.columns(), &from_json(columns)?)?)
    })
}

#[pyfunction]
pub fn answer_job(
    py: Python<'_>,
    partition: &Frame,
    columns: &[u8],
    job: &[u8],
) -> PyResult<Vec<u8>> {
    perform_here(py, Use::NewRows, |_| {
        let rows = from_json::<PartitionColumns>(columns)?.values(&partition.columns())?;
        to_json(&from_json::<Job>(job)?.answer(&rows)?)
    })
}

#[pyfunction]
pub fn merge_answers(py: Python<'_>, answers: Vec<Vec<u8>>) -> PyResult<Vec<u8>> {
    perform_here(py, Use::NewRows, |_| {
        let merge = |all: partitioned::Answer, more: &Vec<u8>| {
            Ok::<_, Failure>(all.merged(from_json(more)?)?)
        };
        to_json(&answers.iter().try_fold(partitioned::Answer::default(), merge)?)
    })
}

#[pyfunction]
pub fn learn_partitioned(
    py: Python<'_>,
    columns: &[u8],
    summaries: Vec<Vec<u8>>,
    ask: Py<PyAny>,
    prior: Option<Map>,
    options: Options,
) -> PyResult<(Map, Answer)> {
    let carrier = Arc::new(Carrier { ask, raised: Raised::default() });
    perform_here(py, Use::Learning, |call| {
        let input = PartitionedInput {
            columns: from_json(columns)?,
            summaries: summaries.iter().map(|summary| from_json(summary)).collect::<Result<_>>()?,
            partitions: Arc::clone(&carrier) as _,
            prior: prior.map(|prior| MapFile::clone(&prior.file)),
        };
        let found = learn_request(options)?.2.run_partitioned(input, &mut call.context);
        carrier.raised.check()?;
        let found = found?;
        let map = Map::named(found.map_file(), "series");
        Ok((
            map,
            Answer::of(found, PartitionedResult::table)
                .blocks(|found| found.blocks("series"))
                .without_chart(),
        ))
    })
}

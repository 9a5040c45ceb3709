//! Learning maps from time series, and forecasting them.

use std::path::PathBuf;
use std::sync::Arc;

use fcm_cli::embedding::Use;
use fcm_data::series::Histories;
use fcm_io::{HistoryOptions, Input, LoadedSeries, MapFile, SeriesOptions, TextOptions};
use fcm_plot::{Block, ResultTable, XyChart};
use fcm_tasks::FileKind;
use fcm_tasks::forecast::{
    BacktestReport, FailedSeries, Forecast, ForecastRequest, LagInfluences, SLOPE_MEANING,
    SavedForecaster,
};
use fcm_tasks::learn::{JointInput, JointResult, LearnInput, LearnRequest, LearnResult};
use pyo3::prelude::*;

use crate::answer::Answer;
use crate::calls::{Call, REGISTRY, perform};
use crate::failure::{Failure, Result, error_in_words};
use crate::files::write_with_rows;
use crate::maps::Map;
use crate::options::Options;
use crate::sites::read_ranges;
use crate::tables::Source;

/// A forecaster, alone or as a part of the forecast that it made.
#[pyclass(frozen, from_py_object, module = "fcmkit._native")]
#[derive(Clone)]
pub struct Forecaster(Arc<dyn Holds>);

trait Holds: Send + Sync {
    fn forecaster(&self) -> &SavedForecaster;
}

impl Holds for SavedForecaster {
    fn forecaster(&self) -> &SavedForecaster {
        self
    }
}

impl Holds for Forecast {
    fn forecaster(&self) -> &SavedForecaster {
        &self.forecaster
    }
}

impl From<SavedForecaster> for Forecaster {
    fn from(saved: SavedForecaster) -> Self {
        Self(Arc::new(saved))
    }
}

#[pymethods]
impl Forecaster {
    #[new]
    fn new(py: Python<'_>, bytes: Vec<u8>) -> PyResult<Self> {
        perform(py, Use::Forecast, |_| Ok(SavedForecaster::from_bytes(bytes, &REGISTRY)?.into()))
    }

    fn __getnewargs__(&self, py: Python<'_>) -> PyResult<(Vec<u8>,)> {
        let Self(held) = self.clone();
        perform(py, Use::Forecast, move |_| Ok((held.forecaster().to_bytes(&REGISTRY)?,)))
    }

    fn in_words(&self) -> String {
        self.0.forecaster().in_words()
    }

    fn save(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<()> {
        let Self(held) = self.clone();
        perform(py, Use::Forecast, move |_| {
            write_with_rows(
                &path,
                FileKind::Forecaster,
                force,
                &held.forecaster().to_files(&REGISTRY)?,
            )
        })
    }

    fn explain(&self, py: Python<'_>) -> PyResult<Answer> {
        let Self(held) = self.clone();
        perform(py, Use::Forecast, move |_| {
            let forms = Answer::of(held.forecaster().explain()?, LagInfluences::table);
            let forms = forms.blocks(|found| {
                vec![
                    Block::Text(format!("{SLOPE_MEANING}:")),
                    Block::Table(found.strongest_table()),
                ]
            });
            Ok(forms.chart(move |found, _| Ok(found.chart(held.forecaster().name()).to_svg())))
        })
    }
}

/// The keywords on how the series are read.
pub fn series_options(options: &mut Options) -> Result<(SeriesOptions, TextOptions)> {
    let (reading, splits_at_gaps) =
        (options.table_reading()?, options.take_one("split_at_gaps")?.unwrap_or(false));
    let series = SeriesOptions {
        table: reading.table,
        spelling: options.take()?,
        runs: options.names("run")?.unwrap_or_default(),
        time: options.column_choice("time")?,
        ignore: options.names("ignore")?.unwrap_or_default(),
        keep: options.names("keep")?.unwrap_or_default(),
        concepts: Vec::new(),
        splits_at_gaps,
    };
    Ok((series, reading.text))
}

/// Those, and then the request, whose method gets all other keywords.
pub fn learn_request(mut options: Options) -> Result<(SeriesOptions, TextOptions, LearnRequest)> {
    let (series, text) = series_options(&mut options)?;
    let mut request = LearnRequest { skip_short_runs: series.splits_at_gaps, ..options.take()? };
    options.into_params(&mut request.params)?;
    Ok((series, text, request))
}

#[pyfunction]
pub fn learn(
    py: Python<'_>,
    series: Vec<Source>,
    prior: Option<Map>,
    ranges: Option<Source>,
    starts: Vec<Map>,
    options: Options,
) -> PyResult<(Map, Answer)> {
    perform(py, Use::Learning, move |call| {
        let (reading, text, request) = learn_request(options)?;
        request.learner(&REGISTRY, prior.is_some())?;
        let source = if let [only] = &series[..] { only.name() } else { "series".into() };
        let (ranges, prior) =
            (read_ranges(ranges.as_ref(), text)?, prior.map(|prior| MapFile::clone(&prior.file)));
        let starts: Vec<_> = starts.iter().map(|start| start.file.map.clone()).collect();
        let mut files = series.iter().map(|table| table.open(text)).peekable();
        if files.peek_mut().is_some_and(|first| first.as_mut().is_ok_and(Input::is_saved)) {
            let input = JointInput { ranges, prior, starts, ..JointInput::read(files)? };
            let found = request.run_summaries(input, &mut call.context)?;
            let map = Map::named(found.map_file(), "joint");
            let forms = Answer::of(found, JointResult::table).blocks(JointResult::blocks);
            return Ok((map, forms.chart(|found, _| Ok(found.chart().to_svg()))));
        }
        let concepts = ranges.iter().map(|range| range.concept.clone()).collect();
        let LoadedSeries { series, schema, notes } =
            fcm_io::read_series(files, &SeriesOptions { concepts, ..reading })?;
        call.table_notes("series", notes.into_iter().map(|(_, note)| note));
        let found =
            request.run(LearnInput { series, schema, prior, ranges, starts }, &mut call.context)?;
        let (map, heading) = (Map::named(found.map_file(), &source), source.clone());
        let forms =
            Answer::of(found, LearnResult::table).blocks(move |found| found.blocks(&heading));
        Ok((map, forms.chart(move |found, _| Ok(XyChart::stacked(&found.charts(&source)?)))))
    })
}

/// With the columns that name each series, and that of the times.
#[pyfunction]
pub fn forecast(
    py: Python<'_>,
    series: Source,
    prior: Option<Map>,
    resume: Option<Forecaster>,
    options: Options,
) -> PyResult<(Forecaster, Answer, Vec<String>, String)> {
    perform(py, Use::Forecast, move |call| {
        let saved = resume.as_ref().map(|resumed| resumed.0.forecaster());
        let ((request, histories), source) = (read(&series, prior, saved, options)?, series.name());
        let found = Arc::new(match saved {
            // The caller's own stays as it is.
            Some(saved) => request.resume(
                SavedForecaster::from_bytes(saved.to_bytes(&REGISTRY)?, &REGISTRY)?,
                &histories,
                &mut call.context,
            )?,
            None => request.run(&histories, &mut call.context)?,
        });
        note_failed(&found.failed, call);
        let (keys, time, heading) =
            (found.series_columns.clone(), found.time_column.clone(), source.clone());
        let forms =
            Answer::of(Arc::clone(&found), whole_table).blocks(move |found| found.blocks(&heading));
        Ok((
            Forecaster(found),
            forms.chart(move |found, _| Ok(found.chart(&source).to_svg())),
            keys,
            time,
        ))
    })
}

#[pyfunction]
pub fn backtest(
    py: Python<'_>,
    series: Source,
    prior: Option<Map>,
    options: Options,
) -> PyResult<Answer> {
    perform(py, Use::Forecast, move |call| {
        let (request, histories) = read(&series, prior, None, options)?;
        let found = request.backtest(&histories, &mut call.context)?;
        note_failed(&found.failed, call);
        let [source, heading] = [(); 2].map(|()| series.name());
        let forms =
            Answer::of(found, BacktestReport::table).blocks(move |found| found.blocks(&heading));
        Ok(forms.chart(move |found, _| Ok(found.chart(&source).to_svg())))
    })
}

fn read(
    series: &Source,
    prior: Option<Map>,
    saved: Option<&SavedForecaster>,
    mut options: Options,
) -> Result<(ForecastRequest, Histories)> {
    let reading = options.table_reading()?;
    let mut table = HistoryOptions {
        table: reading.table,
        spelling: options.take()?,
        ignore: options.names("ignore")?.unwrap_or_default(),
        after: saved.map(|saved| saved.learned().clone()),
        ..HistoryOptions::default()
    };
    let mut request = ForecastRequest {
        prior: prior.map(|prior| prior.file.map.clone()),
        ..ForecastRequest::default()
    };
    if saved.is_some() {
        // All else was settled when it was fitted.
        (table.known_rows, request.horizon) =
            (options.take_one("known_rows")?, options.take_one("horizon")?);
        request.interval = options.take_one("interval")?.unwrap_or(request.interval);
        options.finish()?;
        if request.prior.is_some() {
            return Err(Failure::Type("prior cannot go with resume".into()));
        }
    } else {
        (table.time, table.known) = (options.column_choice("time")?, options.names("known")?);
        table.columns = options.names("column")?.unwrap_or_default();
        table.series = options.names("series")?.unwrap_or_default();
        table.is_missing_zero = options.take_one("missing_as_zero")?.unwrap_or(false);
        request = ForecastRequest { prior: request.prior, ..options.take()? };
        options.into_params(&mut request.params)?;
    }
    Ok((request, fcm_io::read_history(series.open(reading.text)?, &table)?.histories))
}

fn whole_table(found: &Forecast) -> ResultTable {
    let join = |mut all: ResultTable, piece: ResultTable| {
        all.columns
            .iter_mut()
            .zip(piece.columns)
            .for_each(|(column, more)| column.cells.extend(more.cells));
        all
    };
    found.tables().reduce(join).unwrap_or_default()
}

fn note_failed(failed: &[FailedSeries], call: &Call<'_>) {
    call.notes(failed.iter().map(|series| {
        format!("{}; it has no result", error_in_words(&series.error, Use::Forecast))
    }));
}

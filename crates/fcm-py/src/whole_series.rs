//! Classes and clusters of whole series.

use std::path::PathBuf;
use std::sync::Arc;

use fcm_cli::embedding::Use;
use fcm_tasks::FileKind;
use fcm_tasks::whole_series::{
    ClusterRequest, ClusterResult, SeriesColumns, SeriesEvaluateRequest, SeriesFitRequest,
    SeriesPredictRequest, WholeSeriesModel,
};
use pyo3::prelude::*;

use crate::answer::Answer;
use crate::calls::{REGISTRY, perform};
use crate::failure::Result;
use crate::files::write;
use crate::models::scores;
use crate::options::Options;
use crate::reading::TableReading;
use crate::tables::{Source, to_columns};

/// A fitted classifier of whole series.
#[pyclass(frozen, module = "fcmkit._native")]
pub struct SeriesModel(pub Arc<WholeSeriesModel>);

#[pymethods]
impl SeriesModel {
    #[new]
    fn new(py: Python<'_>, bytes: Vec<u8>) -> PyResult<Self> {
        perform(py, Use::NewRows, move |_| {
            Ok(Self(WholeSeriesModel::from_bytes(bytes, &REGISTRY)?.into()))
        })
    }

    fn __getnewargs__(&self, py: Python<'_>) -> PyResult<(Vec<u8>,)> {
        let model = Arc::clone(&self.0);
        perform(py, Use::NewRows, move |_| Ok((model.to_bytes(&REGISTRY)?,)))
    }

    fn name(&self) -> String {
        self.0.name().into()
    }

    fn classes(&self) -> Vec<String> {
        self.0.classes().to_vec()
    }

    fn save(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<()> {
        let model = Arc::clone(&self.0);
        perform(py, Use::NewRows, move |_| {
            write(&path, FileKind::Model, force, &model.to_bytes(&REGISTRY)?)
        })
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        data: Source,
        mut options: Options,
    ) -> PyResult<Vec<(String, Bound<'py, PyAny>)>> {
        let model = Arc::clone(&self.0);
        let table = perform(py, Use::NewRows, move |call| {
            let (reading, series) = (options.table_reading()?, options.names("series")?);
            let time = options.column_choice("time")?;
            let request = SeriesPredictRequest { series, time, spelling: options.into_request()? };
            Ok(request.run(&model, data.observations(&reading)?, &mut call.context)?.table())
        })?;
        to_columns(py, table)
    }
}

fn series_columns(options: &mut Options) -> Result<SeriesColumns> {
    let (series, time) = (options.names("series")?, options.column_choice("time")?);
    Ok(SeriesColumns { series: series.unwrap_or_default(), time, ..options.take()? })
}

fn fit_request(mut options: Options) -> Result<SeriesFitRequest> {
    let (columns, group) = (series_columns(&mut options)?, options.parsed("group")?);
    let mut request = SeriesFitRequest { columns, group, ..options.take()? };
    options.into_params(&mut request.params)?;
    Ok(request)
}

#[pyfunction]
pub fn fit_series(py: Python<'_>, data: Source, mut options: Options) -> PyResult<SeriesModel> {
    perform(py, Use::Training, move |call| {
        let reading = options.table_reading()?;
        let fitted = fit_request(options)?.run(data.observations(&reading)?, &mut call.context)?;
        Ok(SeriesModel(fitted.model.into()))
    })
}

#[pyfunction]
pub fn evaluate_series(
    py: Python<'_>,
    data: Source,
    test: Option<Source>,
    mut options: Options,
) -> PyResult<Answer> {
    perform(py, Use::Training, move |call| {
        let (reading, folds) = (options.table_reading()?, options.take_one("folds")?);
        let baselines = options.names("baseline")?.unwrap_or_default();
        let request = SeriesEvaluateRequest { training: fit_request(options)?, folds, baselines };
        let plain = TableReading { text: reading.text, ..TableReading::default() };
        let others = test.as_ref().map(|test| test.observations(&plain)).transpose()?;
        let found = request.run(data.observations(&reading)?, others, &mut call.context)?;
        Ok(scores(found, &data, test.as_ref()))
    })
}

#[pyfunction]
pub fn cluster(py: Python<'_>, data: Source, mut options: Options) -> PyResult<Answer> {
    perform(py, Use::Training, move |call| {
        let (reading, columns) = (options.table_reading()?, series_columns(&mut options)?);
        let request = ClusterRequest { columns, ..options.into_request()? };
        let found = request.run(data.observations(&reading)?, &mut call.context)?;
        let (source, title) = (data.name(), data.name());
        let forms =
            Answer::of(found, ClusterResult::table).blocks(move |found| found.blocks(&source));
        Ok(forms.chart(move |found, _| Ok(found.chart(&title).to_svg())))
    })
}

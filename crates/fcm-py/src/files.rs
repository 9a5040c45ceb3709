//! Files, which pass freely between Python and the command; and that command itself.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

use fcm_cli::embedding::{self, Use};
use fcm_io::Input;
use fcm_io::native::Document;
use fcm_tasks::forecast::SavedForecaster;
use fcm_tasks::rules::RuleModel;
use fcm_tasks::stream::Checkpoint;
use fcm_tasks::{FileKind, Saved, SavedFiles};
use pyo3::prelude::*;

use crate::calls::{Call, REGISTRY, perform};
use crate::failure::{Failure, Result};
use crate::models::Model;
use crate::series::Forecaster;
use crate::whole_series::SeriesModel;

#[derive(IntoPyObject)]
pub enum Loaded {
    Model(Model),
    Forecaster(Forecaster),
    Series(SeriesModel),
}

/// Replaces a file whole or not at all, and one of another kind only if that is forced.
pub fn write(path: &Path, kind: FileKind, is_forced: bool, bytes: &[u8]) -> Result<()> {
    check(path, kind, is_forced)?;
    Ok(fcm_io::replace_file(path, bytes)?)
}

pub fn write_with_rows(
    path: &Path,
    kind: FileKind,
    is_forced: bool,
    files: &SavedFiles,
) -> Result<()> {
    check(path, kind, is_forced)?;
    Ok(fcm_io::replace_model_and_rows(path, &files.model, &files.rows)?)
}

pub fn check(path: &Path, kind: FileKind, is_forced: bool) -> Result<()> {
    fcm_io::ensure_writable(path)?;
    // A program saves its stream again and again.
    let resumed = Some(path)
        .filter(|path| kind == FileKind::Checkpoint && embedding::kind_of(path) == Some(kind));
    embedding::check_output(path, kind, resumed, is_forced).map_err(Failure::of_command)
}

/// `None` for a map, which is read with other keywords.
#[pyfunction]
pub fn load(py: Python<'_>, path: PathBuf) -> PyResult<Option<Loaded>> {
    perform(py, Use::NewRows, move |call| {
        if matches!(embedding::kind_of(&path), Some(FileKind::Map | FileKind::Collection)) {
            return Ok(None);
        }
        Ok(Some(match Saved::open(Input::open(&path)?, &REGISTRY)? {
            Saved::Forecaster(model) => Loaded::Forecaster(
                SavedForecaster::load(&with_rows(&path, model, call), &REGISTRY)?.into(),
            ),
            Saved::Rules(RuleModel::Stream(_)) => {
                let whole = with_rows(&path, Document::open(Input::open(&path)?)?, call);
                Loaded::Model(Model::of_stream(Checkpoint::load(&whole, &REGISTRY)?))
            }
            Saved::Series(model) => Loaded::Series(SeriesModel(model.into())),
            saved => Loaded::Model(Model::of_saved(saved)?),
        }))
    })
}

fn with_rows(path: &Path, model: Document, call: &mut Call<'_>) -> Document {
    SavedFiles::rows_beside(path, &model, &mut call.context).unwrap_or(model)
}

#[pyfunction]
pub fn save_chart(py: Python<'_>, svg: String, path: PathBuf, force: bool) -> PyResult<()> {
    perform(py, Use::NewRows, move |call| {
        check(&path, FileKind::Chart, force)?;
        let bytes =
            embedding::render(svg, &path, |note| call.notes([note])).map_err(Failure::Value)?;
        Ok(fcm_io::replace_file(&path, &bytes)?)
    })
}

/// Its file's name, and its content.
#[pyfunction]
pub fn example(name: &str) -> PyResult<[&'static str; 2]> {
    Ok(embedding::example(name).map_err(Failure::Value)?)
}

/// Gives the exit code.
#[pyfunction]
pub fn run_command(py: Python<'_>, args: Vec<OsString>) -> u8 {
    py.detach(|| {
        // As Rust's own `main` does after a panic, which has been reported by then.
        let code = std::panic::catch_unwind(|| fcm_cli::run_with(args, &REGISTRY)).unwrap_or(101);
        _ = std::io::stdout().flush();
        code
    })
}

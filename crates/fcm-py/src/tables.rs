//! Tables on their way in and out.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fcm_data::{CellKind, Cells, Labels, Values};
use fcm_io::{FrameReader, Input, TextOptions};
use fcm_plot::{Cell, ResultColumn, ResultTable};
use fcm_tasks::{About, TableSource};
use jiff::Timestamp;
use jiff::tz::Offset;
use numpy::ndarray::{ArrayView2, Axis};
use numpy::{IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::calls::guarded;
use crate::failure::{Failure, Result};
use crate::reading::TableReading;

/// So many rows of a matrix stay in cache while its columns are picked out.
const ROWS_AT_ONCE: usize = 256;

/// A data frame's columns, copied, under the name of the argument that it was given as.
#[pyclass(frozen, module = "fcmkit._native")]
pub struct Frame {
    name: String,
    columns: Arc<fcm_data::Frame>,
}

/// A file that was read on one machine, for another.
#[pyclass(frozen, module = "fcmkit._native")]
pub struct FileContent {
    name: String,
    content: Arc<[u8]>,
}

/// One column, or several of numbers.
#[derive(FromPyObject)]
enum Block<'py> {
    Numbers(PyReadonlyArray2<'py, f64>),
    /// Microseconds since 1970, with NumPy's mark for none.
    Dates(PyReadonlyArray1<'py, i64>),
    /// What the texts are, those texts, and each row's index among them or -1.
    Coded(String, Vec<String>, PyReadonlyArray1<'py, i64>),
}

/// A table that can be opened as often as it is needed.
#[derive(Clone)]
pub enum Source {
    Path(PathBuf),
    Bytes(String, Arc<[u8]>),
    Frame(String, Arc<fcm_data::Frame>),
}

#[pymethods]
impl Frame {
    #[new]
    fn new(name: String, headings: Vec<String>, blocks: Vec<Block<'_>>) -> PyResult<Self> {
        let columns = guarded(|| {
            let mut values = Vec::new();
            blocks.iter().try_for_each(|block| block.add_to(&mut values))?;
            Ok(fcm_data::Frame::new(headings.into_iter().zip(values))?.with_declared_types())
        });
        match columns {
            Err(Failure::Task(error)) => Err(Failure::Value(format!("{name}: {error}")).into()),
            columns => Ok(Self { name, columns: columns?.into() }),
        }
    }
}

#[pymethods]
impl FileContent {
    #[new]
    fn new(name: String, content: &[u8]) -> Self {
        Self { name, content: content.into() }
    }

    fn __getnewargs__(&self) -> (&str, &[u8]) {
        (&self.name, &self.content)
    }
}

impl Frame {
    pub fn columns(&self) -> Arc<fcm_data::Frame> {
        Arc::clone(&self.columns)
    }
}

impl Block<'_> {
    /// Views are read by index, so an array's order in memory makes no difference.
    fn add_to(&self, all: &mut Vec<Values>) -> Result<()> {
        match self {
            Self::Numbers(matrix) => {
                for numbers in columns_of(matrix.as_array()) {
                    if numbers.iter().fold(false, |any, number| any | number.is_infinite()) {
                        let row =
                            numbers.iter().position(|number| number.is_infinite()).unwrap_or(0);
                        let (value, row, column) = (numbers[row], row + 1, all.len() + 1);
                        return Err(fcm_data::Error::NotFinite { row, column, value }.into());
                    }
                    all.push(Values::Numbers(numbers));
                }
            }
            Self::Dates(moments) => {
                let date = |&moment: &i64| {
                    let known = (moment != i64::MIN)
                        .then(|| Timestamp::from_microsecond(moment))
                        .transpose();
                    let known = known.map_err(|_| {
                        Failure::Value("a date lies outside the years -9999 to 9999".into())
                    })?;
                    Ok(known.map(|moment| Offset::UTC.to_datetime(moment)))
                };
                all.push(Values::Dates(
                    moments.as_array().iter().map(date).collect::<Result<_>>()?,
                ));
            }
            Self::Coded(kind, levels, codes) => {
                let codes = codes.as_array();
                let codes = codes.iter().map(|&code| usize::try_from(code).unwrap_or(usize::MAX));
                if kind == "categories" {
                    all.push(Values::Labels(Labels::from_codes(levels, codes)));
                } else {
                    let mut cells = Cells::new(Some(if kind == "dates" {
                        CellKind::Dates
                    } else {
                        CellKind::Text
                    }));
                    codes.for_each(|code| cells.push(levels.get(code).map_or("", String::as_str)));
                    all.push(Values::Cells(cells));
                }
            }
        }
        Ok(())
    }
}

fn columns_of(matrix: ArrayView2<'_, f64>) -> Vec<Vec<f64>> {
    let mut columns: Vec<_> =
        (0..matrix.ncols()).map(|_| Vec::with_capacity(matrix.nrows())).collect();
    for rows in matrix.axis_chunks_iter(Axis(0), ROWS_AT_ONCE) {
        for (column, cells) in columns.iter_mut().zip(rows.columns()) {
            match cells.as_slice() {
                Some(adjoining) => column.extend_from_slice(adjoining),
                None => column.extend((0..cells.len()).map(|row| cells[row])),
            }
        }
    }
    columns
}

impl<'py> FromPyObject<'_, 'py> for Source {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Ok(frame) = object.cast::<Frame>() {
            Ok(Self::Frame(frame.get().name.clone(), frame.get().columns()))
        } else if let Ok(file) = object.cast::<FileContent>() {
            Ok(Self::Bytes(file.get().name.clone(), Arc::clone(&file.get().content)))
        } else {
            object.extract().map(Self::Path)
        }
    }
}

impl Source {
    /// What results call it.
    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Bytes(name, _) | Self::Frame(name, _) => name.clone(),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }

    pub fn open(&self, text: TextOptions) -> fcm_io::Result<Input> {
        let input = match self {
            Self::Path(path) => Input::open(path)?,
            Self::Bytes(name, bytes) => Input::from_bytes(name, &**bytes),
            Self::Frame(name, frame) => Input::from_frame(name, Arc::clone(frame)),
        };
        Ok(input.with_text_options(text))
    }

    /// The table as it is now, whatever later becomes of its file.
    pub fn kept(self) -> Result<Self> {
        let Self::Path(path) = &self else { return Ok(self) };
        Ok(Self::Bytes(self.name(), Input::open(path)?.into_bytes()?.into()))
    }

    /// For a model. A data frame goes to it as it is.
    pub fn observations(&self, reading: &TableReading) -> Result<TableSource<'_>> {
        match self {
            Self::Frame(_, frame) if reading.table == fcm_io::TableOptions::default() => {
                Ok(TableSource::Frame(frame))
            }
            _ => Ok(FrameReader::open_with(self.open(reading.text)?, &reading.table)
                .about("data")?
                .into()),
        }
    }
}

/// Each column's heading and values: an array of numbers or counts, or else a list.
pub fn to_columns(py: Python<'_>, table: ResultTable) -> PyResult<Vec<(String, Bound<'_, PyAny>)>> {
    let column = |ResultColumn { name, cells, .. }| {
        let count = |cell: &Cell| {
            if let Cell::Count(count) = cell { i64::try_from(*count).ok() } else { None }
        };
        let number = |cell: &Cell| match cell {
            Cell::Number(number) => Some(*number),
            Cell::Count(count) => Some(*count as f64),
            Cell::Empty => Some(f64::NAN),
            Cell::Text(_) | Cell::Flag(_) => None,
        };
        let object = |cell: &Cell| match cell {
            Cell::Text(text) => text.into_bound_py_any(py),
            Cell::Flag(flag) => flag.into_bound_py_any(py),
            Cell::Empty => Ok(py.None().into_bound(py)),
            other => number(other).into_bound_py_any(py),
        };
        let values = if let Some(counts) = cells.iter().map(count).collect::<Option<Vec<_>>>() {
            counts.into_pyarray(py).into_any()
        } else if let Some(numbers) = cells.iter().map(number).collect::<Option<Vec<_>>>() {
            numbers.into_pyarray(py).into_any()
        } else {
            PyList::new(py, cells.iter().map(object).collect::<PyResult<Vec<_>>>()?)?.into_any()
        };
        Ok((name, values))
    };
    table.columns.into_iter().map(column).collect()
}

/// Rows that lie end to end, without a copy.
pub fn to_matrix(
    py: Python<'_>,
    values: Vec<f64>,
    width: usize,
) -> PyResult<Bound<'_, PyArray2<f64>>> {
    let rows = values.len() / width.max(1);
    values.into_pyarray(py).reshape([rows, width])
}

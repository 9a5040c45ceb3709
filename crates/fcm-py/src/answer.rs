//! Any task's result, in the forms that Python asks for when it needs them.

use std::sync::Arc;

use fcm_cli::embedding::{self, Use};
use fcm_plot::{Block, ResultTable};
use pyo3::prelude::*;
use serde::Serialize;

use crate::calls::perform;
use crate::failure::Result;
use crate::options::{Options, to_json};
use crate::tables::to_columns;

type Lazy<T> = Arc<dyn Fn() -> Result<T> + Send + Sync>;

/// It takes the keywords that it has a use for, and gives SVG.
type Chart = Arc<dyn Fn(&mut Options) -> Result<String> + Send + Sync>;

/// The command's JSON, CSV, text and plot.
#[pyclass(frozen, module = "fcmkit._native")]
pub struct Answer {
    pub json: Lazy<Vec<u8>>,
    pub table: Lazy<ResultTable>,
    pub blocks: Lazy<Vec<Block>>,
    pub chart: Option<Chart>,
}

/// A result that is being given its forms.
pub struct Forms<T> {
    found: Arc<T>,
    answer: Answer,
}

impl Answer {
    /// Until it has other blocks, people are shown its table.
    pub fn of<T: Serialize + Send + Sync + 'static>(
        found: impl Into<Arc<T>>,
        table: fn(&T) -> ResultTable,
    ) -> Forms<T> {
        let found: Arc<T> = found.into();
        let [for_json, for_table, for_blocks] = [(); 3].map(|()| Arc::clone(&found));
        let answer = Self {
            json: Arc::new(move || to_json(&*for_json)),
            table: Arc::new(move || Ok(table(&for_table))),
            blocks: Arc::new(move || Ok(vec![Block::Table(table(&for_blocks))])),
            chart: None,
        };
        Forms { found, answer }
    }
}

impl<T: Send + Sync + 'static> Forms<T> {
    pub fn blocks(mut self, blocks: impl Fn(&T) -> Vec<Block> + Send + Sync + 'static) -> Self {
        let found = Arc::clone(&self.found);
        self.answer.blocks = Arc::new(move || Ok(blocks(&found)));
        self
    }

    pub fn chart(
        self,
        chart: impl Fn(&T, &mut Options) -> Result<String> + Send + Sync + 'static,
    ) -> Answer {
        let Self { found, answer } = self;
        Answer { chart: Some(Arc::new(move |options| chart(&found, options))), ..answer }
    }

    pub fn without_chart(self) -> Answer {
        self.answer
    }
}

#[pymethods]
impl Answer {
    fn json(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        evaluate(py, &self.json)
    }

    fn table<'py>(&self, py: Python<'py>) -> PyResult<Vec<(String, Bound<'py, PyAny>)>> {
        to_columns(py, evaluate(py, &self.table)?)
    }

    fn text(&self, py: Python<'_>) -> PyResult<String> {
        Ok(embedding::text(&evaluate(py, &self.blocks)?))
    }

    fn html(&self, py: Python<'_>) -> PyResult<String> {
        Ok(Block::all_to_html(&evaluate(py, &self.blocks)?))
    }

    fn chart(&self, py: Python<'_>, mut options: Options) -> PyResult<Option<String>> {
        let Some(chart) = self.chart.clone() else { return Ok(None) };
        perform(py, Use::NewRows, move |_| {
            let svg = chart(&mut options)?;
            options.finish().map(|()| Some(svg))
        })
    }
}

fn evaluate<T: Send + 'static>(py: Python<'_>, lazy: &Lazy<T>) -> PyResult<T> {
    let lazy = Arc::clone(lazy);
    perform(py, Use::NewRows, move |_| lazy())
}

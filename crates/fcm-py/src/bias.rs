//! The bias map.

use fcm_cli::embedding::Use;
use fcm_tasks::bias::{BiasRequest, BiasResult};
use pyo3::prelude::*;

use crate::answer::Answer;
use crate::calls::perform;
use crate::options::Options;
use crate::tables::Source;

#[pyfunction]
pub fn bias_map(py: Python<'_>, data: Source, mut options: Options) -> PyResult<Answer> {
    perform(py, Use::Training, move |call| {
        let reading = options.table_reading()?;
        let request: BiasRequest = options.into_request()?;
        let found = request.run(data.observations(&reading)?, &mut call.context)?;
        let (source, title) = (data.name(), data.name());
        let forms = Answer::of(found, BiasResult::table).blocks(move |found| found.blocks(&source));
        Ok(forms.chart(move |found, _| Ok(found.chart(&title).to_svg())))
    })
}

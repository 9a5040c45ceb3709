//! Runs a rule base, or a stream's model as it stands, over a table.

use std::path::Path;

use fcm_io::StreamReader;
use fcm_plot::ResultTable;
use fcm_tasks::rules::RuleModel;

use crate::args::TableFlags;
use crate::console::Console;
use crate::failure::Failure;
use crate::table_advice;

pub fn predict(
    model: RuleModel,
    data: &Path,
    copy: &[String],
    flags: &TableFlags,
    console: &Console,
) -> Result<ResultTable, Failure> {
    let mut rows = open_rows(data, flags, console)?;
    console.perform(|context| model.predict(&mut rows, copy, &flags.spelling(), context))
}

/// Opens a task's `data`, to be read row by row.
pub fn open_rows(
    path: &Path,
    flags: &TableFlags,
    console: &Console,
) -> Result<StreamReader, Failure> {
    let reader = StreamReader::open_with(console.open(path)?, &flags.options())?;
    console.name_input("data", reader.place());
    table_advice::note(reader.place(), reader.notes(), console);
    Ok(reader)
}

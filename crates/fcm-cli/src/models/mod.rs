//! The commands for classifiers and regressors, clusters and the bias map.

pub mod bias;
pub mod evaluate;
pub mod explain;
pub mod fit;
pub mod predict;
pub mod whole_series;

use std::path::Path;

use fcm_io::native::Document;
use fcm_io::{FileProblem, FrameReader, Input, StreamReader, TableOptions};
use fcm_tasks::{ErrorKind, Registry, Saved, SavedFiles};

use crate::advice::table_note;
use crate::args::TableFlags;
use crate::console::Console;
use crate::failure::Failure;

/// Opens the table that a task calls `argument`, and gives its place.
fn open_table(
    argument: &'static str,
    path: &Path,
    options: &TableOptions,
    console: &Console,
) -> Result<(FrameReader, String), Failure> {
    let input = console.open(path)?;
    let reader = console.wait_for(|| FrameReader::open_with(input, options))?;
    let place = reader.place().to_owned();
    console.name_input(argument, &place);
    Ok((reader, place))
}

/// Opens a task's `data`, to be read row by row.
pub fn open_rows(
    path: &Path,
    flags: &TableFlags,
    console: &Console,
) -> Result<StreamReader, Failure> {
    let reader = StreamReader::open_with(console.open(path)?, &flags.options())?;
    console.name_input("data", reader.place());
    let notes = reader.notes().iter().map(|note| table_note(reader.place(), note));
    console.notes(&notes.collect::<Vec<_>>());
    Ok(reader)
}

/// Loads a stream or a forecaster, with its rows if they are beside it.
pub fn load_with_rows<T>(
    path: &Path,
    model: &Document,
    console: &Console,
    load: fn(&Document, &Registry) -> fcm_tasks::Result<T>,
) -> Result<T, Failure> {
    let rows = console.perform(|context| Ok(SavedFiles::rows_beside(path, model, context)))?;
    load(rows.as_ref().unwrap_or(model), console.registry()).map_err(|error| console.failure(error))
}

fn open_saved(path: &Path, console: &Console) -> Result<Saved, Failure> {
    console.name_input("saved", path.display());
    // fcm writes these itself, so the encoding of the user's tables does not apply.
    Saved::open(Input::open(path)?, console.registry()).map_err(|error| match &*error.kind {
        ErrorKind::File(file) if matches!(file.problem(), FileProblem::Encoding) => {
            Failure::Input(format!("{file}, as a model or a rule base must be"))
        }
        _ => console.failure(error),
    })
}

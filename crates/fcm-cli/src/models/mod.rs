//! The commands for classifiers and regressors.

pub mod by_rules;
pub mod evaluate;
pub mod explain;
pub mod fit;
pub mod predict;

use std::io::{self, Write};
use std::path::Path;

use fcm_io::{FileProblem, FrameReader, Input, TableOptions};
use fcm_plot::numbers::counted;
use fcm_plot::{ResultTable, Style, cells};
use fcm_tasks::{ErrorKind, ModelSummary, Saved};

use crate::console::Console;
use crate::failure::Failure;
use crate::print;

/// Opens the table that a task calls `argument`, and gives its place.
fn open_table(
    argument: &'static str,
    path: &Path,
    options: &TableOptions,
    console: &Console,
) -> Result<(FrameReader, String), Failure> {
    let reader = FrameReader::open_with(console.open(path)?, options)?;
    let place = reader.place().to_owned();
    console.name_input(argument, &place);
    Ok((reader, place))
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

fn print_relevance(out: &mut dyn Write, summary: &ModelSummary) -> io::Result<()> {
    let ranked = summary.ranked();
    let (shown, rest) = ranked.split_at(ranked.len().min(ModelSummary::MOST_SHOWN));
    let rows = shown.iter().map(|&(name, share)| cells![name, share]);
    let table = ResultTable::from_rows(["Column", "Relevance"], rows);
    print::table(out, &table.styled([Style::Label, Style::Percent(1)]))?;
    if !rest.is_empty() {
        writeln!(out, "  and {}", counted(rest.len(), "lesser column"))?;
    }
    Ok(())
}

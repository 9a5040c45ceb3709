//! Fills in the blanks among a table's numbers, with a short-term cognitive network.
//!
//! ```
//! use fcm_data::{Frame, Values};
//! use fcm_tasks::{Context, fill::FillRequest};
//!
//! let length: Vec<_> = (0..60).map(|row| 20.0 + f64::from(row * row).sin()).collect();
//! let mut mass: Vec<_> = length.iter().map(|length| 3.0 * length).collect();
//! mass[0] = f64::NAN;
//! let frame = Frame::new([("Length", Values::Numbers(length)), ("Mass", Values::Numbers(mass))])?;
//! let found = FillRequest::default().run(&frame, &mut Context::default())?;
//! assert!((found.cells[0].value - 60.0).abs() < 0.3);
//! # Ok::<(), fcm_tasks::Error>(())
//! ```

mod concepts;
mod result;

use concepts::Concepts;
use fcm_data::schema::{Hints, Inferred, Notation, Schema, Spelling};
use fcm_data::{Decimal, Frame};
use fcm_ml::stcn::Filled;
pub use fcm_ml::stcn::{Stcn, Weights};
pub use result::{FillResult, FilledBy, FilledCell, FilledColumn};
use serde::{Deserialize, Serialize};

use crate::{About, Context, Misuse, NoteKind, Result, TableSource};

/// Which columns take part, and the network's settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FillRequest {
    /// Columns that are neither filled nor learned from.
    pub ignore: Vec<String>,
    /// Columns of numbers to fill, though they look like IDs or times.
    pub keep: Vec<String>,
    /// Columns whose numbers are categories, and so are not filled.
    pub categorical: Vec<String>,
    /// The network.
    pub network: Stcn,
    /// How the table is written.
    pub spelling: Spelling,
}

impl FillRequest {
    /// Estimates each missing number from the rest of its row.
    ///
    /// # Errors
    /// If a cell among numbers is faulty or unclear, no column holds numbers, or too many do.
    pub fn run<'a>(
        &self,
        data: impl Into<TableSource<'a>>,
        context: &mut Context<'_>,
    ) -> Result<FillResult> {
        self.fill(data.into(), context)
    }

    fn fill(&self, data: TableSource<'_>, context: &mut Context<'_>) -> Result<FillResult> {
        let refusal = |error| Misuse::BadParam { model: "stcn".into(), error };
        fcm_data::params::check(&self.network).map_err(refusal)?;
        let (ignore, keep) = (data.headings(&self.ignore)?, data.headings(&self.keep)?);
        let categorical = data.headings(&self.categorical)?;
        let (source, spelling) = self.read(data, context)?;
        let mut keep = [keep, categorical.clone()].concat();
        keep.retain(|name| !ignore.contains(name));
        let hints = Hints { spelling, keep, ..Hints::default() };
        let declared = source.declaring(&ignore, &categorical).about("data")?;
        let table = Schema::infer(&declared, &hints).about("data")?;
        context.notes_about("data", table.notes.iter().cloned());

        let concepts = Concepts::of(&table, &hints.keep, context).about("data")?;
        let filled = self.network.fill_watched(&concepts.values, context.watch()).about("data")?;
        let columns: Vec<_> = (0..concepts.numeric.len())
            .map(|at| {
                let blanks = concepts.values.column(at).filter(|value| value.is_nan()).count();
                let name = &table.frame.columns()[concepts.numeric[at]].name;
                FilledColumn::new(name, blanks, filled.columns[at])
            })
            .collect();
        let mut cells = Vec::new();
        for (at, &index) in concepts.numeric.iter().enumerate() {
            cells.extend(filled_cells(&source, &table, index, (&filled, at)));
        }
        cells.sort_by_key(|cell| (cell.row, cell.index));
        context.notes_about("data", cells.is_empty().then_some(NoteKind::NothingToFill));
        let (rows, Filled { weights, steps, .. }) = (source.rows(), filled);
        Ok(FillResult { rows, weights, steps, columns, cells, source })
    }

    /// Every column as it is written, and the spelling with each column under its heading.
    fn read(&self, data: TableSource<'_>, context: &mut Context<'_>) -> Result<(Frame, Spelling)> {
        let reader = match data {
            TableSource::Frame(frame) => return Ok((frame.clone(), self.spelling.clone())),
            TableSource::Reader(reader) => reader,
        };
        let (spelling, loaded) = (reader.named_in(&self.spelling)?, reader.read_cells()?);
        context.notes_about("data", loaded.notes);
        let empty = loaded.blank_records.first().map(|&line| NoteKind::EmptyRowsStay { line });
        context.notes_about("data", empty);
        Ok((loaded.frame, spelling))
    }
}

/// Those of the table's column `index`, which is the network's concept `at`.
fn filled_cells(
    source: &Frame,
    table: &Inferred,
    index: usize,
    (filled, at): (&Filled, usize),
) -> Vec<FilledCell> {
    let (column, field) = (&table.frame.columns()[index], &table.schema.fields[index]);
    let written = source.columns().iter().position(|other| other.position == column.position);
    let (Some(numbers), Notation::Number(format), Some(range), Some(written)) =
        (column.values.numbers(), &field.notation, field.range, written)
    else {
        return Vec::new();
    };
    // Totals and footers are rows of the source alone.
    let in_source: Vec<_> = table.frame.rows_in(source).collect();
    let text = |row: usize| source.columns()[written].values.text(in_source[row]);
    let known = (0..numbers.len()).filter(|&row| !numbers[row].is_nan());
    let example = known.max_by_key(|&row| numbers[row] != 0.0).map(text).unwrap_or_default();
    let mut format = format.clone();
    // Semicolons alone leave the mark open, and come from places that write a comma.
    format.decimal = if format.decimal == Decimal::Mixed { Decimal::Comma } else { format.decimal };
    let cell = |row: usize| {
        let value = rounded(filled.values.row(row)[at], filled.columns[at].error());
        let value = value.clamp(range.low, range.high);
        FilledCell {
            row: in_source[row] + 1,
            column: column.name.clone(),
            value,
            text: format.write(value, &example),
            place: table.frame.place(column, row),
            index: written,
        }
    };
    (0..numbers.len()).filter(|&row| numbers[row].is_nan()).map(cell).collect()
}

/// To the second digit of its usual error, since further ones would be noise. Whole digits all stay.
fn rounded(value: f64, error: f64) -> f64 {
    let decimals = (1.0 - error.log10().floor()).max(0.0);
    match decimals < 300.0 {
        true => format!("{value:.0$}", decimals as usize)
            .parse()
            .map_or(value, |short: f64| short + 0.0),
        false => value,
    }
}

//! A data frame, as a table with a header.

use fcm_data::{CellKind, Frame, Row, Values};

use super::Sheet;
use crate::{ColumnKind, Error, Result};

/// The header, which is row 0, and at most so many of the first rows.
pub(crate) fn read(frame: &Frame, most_rows: usize) -> Result<Sheet> {
    let declared = frame.columns().iter().map(|column| kind(&column.values)).collect();
    let mut sheet = Sheet { declared, is_typed: true, ..Sheet::default() };
    sheet.push(header(frame))?;
    if sheet.table.rows().is_empty() {
        return Err(Error::malformed("the table has no columns"));
    }
    (0..frame.rows().min(most_rows)).try_for_each(|row| sheet.push(frame.row(row)))?;
    Ok(sheet)
}

pub(crate) fn header(frame: &Frame) -> Row {
    Row::from_cells(0, frame.columns().iter().map(|column| &column.name))
}

fn kind(values: &Values) -> ColumnKind {
    match values {
        Values::Numbers(_) => ColumnKind::Numbers,
        Values::Labels(_) => ColumnKind::Labels,
        Values::Dates(_) => ColumnKind::Dates,
        Values::Cells(cells) => match cells.kind() {
            Some(CellKind::Numbers) => ColumnKind::Numbers,
            Some(CellKind::Labels) => ColumnKind::Labels,
            Some(CellKind::Dates) => ColumnKind::Dates,
            Some(CellKind::Text) | None => ColumnKind::Text,
        },
    }
}

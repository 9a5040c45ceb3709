//! Results in words and aligned columns.

use std::io::{self, Write};

use fcm_core::Map;
pub use fcm_plot::numbers::{counted, fixed, significant};
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::console::printable;
use crate::failure::csv_to_io;

pub struct Column {
    heading: String,
    cells: Vec<String>,
    is_text: bool,
}

impl Column {
    pub fn numbers(heading: &str, cells: impl Iterator<Item = String>) -> Self {
        Self { heading: heading.to_owned(), cells: cells.collect(), is_text: false }
    }

    pub fn text(heading: &str, cells: impl Iterator<Item = String>) -> Self {
        Self { is_text: true, ..Self::numbers(heading, cells) }
    }
}

pub fn print(out: &mut impl Write, columns: &[Column]) -> io::Result<()> {
    let widths: Vec<_> = (columns.iter())
        .map(|column| {
            column.cells.iter().map(|c| width(c)).fold(width(&column.heading), usize::max)
        })
        .collect();
    let mut line = String::new();
    for row in 0..=columns[0].cells.len() {
        line.clear();
        for (column, room) in columns.iter().zip(&widths) {
            let cell = row.checked_sub(1).map_or(&column.heading, |row| &column.cells[row]);
            let padding = room - width(cell);
            let before = if column.is_text { 0 } else { padding };
            line.extend(std::iter::repeat_n(' ', before + 2));
            line.push_str(cell);
            line.extend(std::iter::repeat_n(' ', padding - before));
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

/// The first line of a result.
pub fn map_in_words(source: &str, map: &Map) -> String {
    let edges = map.lags().iter().map(|weights| weights.pairs().len()).sum();
    format!("{}: {}, {}", printable(source), counted(map.size(), "concept"), counted(edges, "edge"))
}

/// A value as a CSV cell, in which text cannot become a formula.
pub fn csv_cell(value: Value) -> String {
    match value {
        Value::String(text) if text.parse::<f64>().is_ok() => text,
        Value::String(text) => fcm_io::spreadsheet_text(&text).into_owned(),
        Value::Null => String::new(),
        number => number.to_string(),
    }
}

/// Each row is a JSON array.
pub fn print_csv(
    out: &mut impl Write,
    headings: &[&str],
    mut rows: impl Iterator<Item = Value>,
) -> io::Result<()> {
    let mut out = csv::Writer::from_writer(out);
    out.write_record(headings).map_err(csv_to_io)?;
    rows.try_for_each(|row| {
        out.write_record(row.as_array().into_iter().flatten().cloned().map(csv_cell))
    })
    .map_err(csv_to_io)?;
    out.flush()
}

fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

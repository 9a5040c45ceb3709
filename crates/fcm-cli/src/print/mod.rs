//! Results on standard output: as aligned text, CSV or JSON.

mod aligned;
mod csv_rows;

use std::io::{self, BufWriter, Write};

pub use aligned::table;
pub use csv_rows::CsvRows;
use fcm_core::Map;
use fcm_plot::numbers::counted;
use fcm_plot::{Block, ResultTable};
use serde::Serialize;

use crate::args::OutputFormat;
use crate::console::printable;
use crate::failure::Failure;

/// Prints a result in the user's format: as itself for JSON, as its `table` for CSV, or by `text`.
pub fn show(
    format: OutputFormat,
    result: &impl Serialize,
    table: impl FnOnce() -> ResultTable,
    text: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    // Through a value, so that keys are sorted.
    let sorted = matches!(format, OutputFormat::Json).then(|| serde_json::to_value(result));
    show_long(
        format,
        &sorted.transpose().map_err(io::Error::from)?,
        std::iter::once_with(table),
        text,
    )
}

/// As [`show`], for a result that is too long to hold twice. It sorts its own keys, and its table comes in pieces.
pub fn show_long(
    format: OutputFormat,
    result: &impl Serialize,
    tables: impl Iterator<Item = ResultTable>,
    text: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    let out = &mut BufWriter::new(io::stdout().lock());
    match format {
        OutputFormat::Table => text(out)?,
        OutputFormat::Csv => CsvRows::new(&mut *out).tables(tables)?,
        OutputFormat::Json => serde_json::to_writer(&mut *out, result)
            .map_err(io::Error::from)
            .and_then(|()| writeln!(out))?,
    }
    Ok(out.flush()?)
}

/// The first line of a result on a map.
pub fn map_in_words(source: &str, map: &Map) -> String {
    let edges = map.lags().iter().map(|weights| weights.pairs().len()).sum();
    format!("{}: {}, {}", printable(source), counted(map.size(), "concept"), counted(edges, "edge"))
}

/// A header, and a page's words and tables. An empty line sets each table and heading apart.
pub fn blocks(out: &mut dyn Write, header: &str, blocks: &[Block]) -> io::Result<()> {
    writeln!(out, "{header}")?;
    let mut gap = "";
    for block in blocks {
        match block {
            Block::Heading(text) | Block::Subheading(text) => {
                writeln!(out, "\n{}", printable(text))?
            }
            Block::Text(text) | Block::Finding(text) => writeln!(out, "{gap}{}", printable(text))?,
            Block::Table(rows) if rows.rows() > 0 => {
                writeln!(out).and_then(|()| table(out, rows))?
            }
            _ => continue,
        }
        gap = if matches!(block, Block::Table(_)) { "\n" } else { "" };
    }
    Ok(())
}

/// As [`blocks`], but a table stands right below its heading, and words right below their table.
pub fn compact(out: &mut dyn Write, blocks: &[Block]) -> io::Result<()> {
    let mut gap = "\n";
    for block in blocks {
        match block {
            Block::Heading(text) | Block::Subheading(text) => {
                writeln!(out, "\n{}", printable(text))?
            }
            Block::Text(text) | Block::Finding(text) => writeln!(out, "{}", printable(text))?,
            Block::Table(rows) => write!(out, "{gap}").and_then(|()| table(out, rows))?,
            Block::Figure(_) | Block::Folded(..) => continue,
        }
        gap = if matches!(block, Block::Heading(_)) { "" } else { "\n" };
    }
    Ok(())
}

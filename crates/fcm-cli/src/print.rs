//! Results on standard output: as aligned text, CSV or JSON.

use std::io::{self, BufWriter, Write};

use fcm_plot::{Block, Cell, ResultTable};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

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
    let out = &mut BufWriter::new(io::stdout().lock());
    match format {
        OutputFormat::Table => text(out)?,
        OutputFormat::Csv => csv(out, &table())?,
        // Through a value, so that keys are sorted.
        OutputFormat::Json => {
            writeln!(out, "{}", serde_json::to_value(result).map_err(io::Error::from)?)?
        }
    }
    Ok(out.flush()?)
}

/// Aligned columns.
pub fn table(out: &mut dyn Write, table: &ResultTable) -> io::Result<()> {
    let mut lines = vec![String::new(); table.rows() + 1];
    for column in &table.columns {
        let cells =
            [column.name.clone()].into_iter().chain((0..table.rows()).map(|row| column.text(row)));
        let clean = |text: String| {
            if text.contains(char::is_control) { printable(&text).into_owned() } else { text }
        };
        let cells: Vec<_> = cells.map(clean).collect();
        let (room, is_text) =
            (cells.iter().map(|cell| width(cell)).max().unwrap_or(0), column.is_text());
        for (line, cell) in lines.iter_mut().zip(&cells) {
            let padding = room - width(cell);
            let before = if is_text { 0 } else { padding };
            line.extend(std::iter::repeat_n(' ', before + 2));
            line.push_str(cell);
            line.extend(std::iter::repeat_n(' ', padding - before));
        }
    }
    lines.iter().try_for_each(|line| writeln!(out, "{}", line.trim_end()))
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

pub fn csv(out: &mut dyn Write, table: &ResultTable) -> io::Result<()> {
    let mut out = CsvRows::new(out);
    out.headings(table.columns.iter().map(|column| &column.name))?;
    for row in 0..table.rows() {
        out.row(table.columns.iter().map(|column| column.cell(row)))?;
    }
    out.flush()
}

/// CSV, a row at a time. Text in it cannot become a formula.
pub struct CsvRows<W: Write> {
    out: csv::Writer<W>,
    digits: Vec<u8>,
    guards_all_text: bool,
}

impl<W: Write> CsvRows<W> {
    pub fn new(out: W) -> Self {
        Self { out: csv::Writer::from_writer(out), digits: Vec::new(), guards_all_text: false }
    }

    /// Keeps even a name such as `-1` from being opened as a number.
    pub fn guarding_all_text(self) -> Self {
        Self { guards_all_text: true, ..self }
    }

    pub fn headings(&mut self, names: impl IntoIterator<Item: AsRef<str>>) -> io::Result<()> {
        self.row(names.into_iter().map(|name| Cell::from(name.as_ref())))
    }

    pub fn row(
        &mut self,
        cells: impl IntoIterator<Item: std::borrow::Borrow<Cell>>,
    ) -> io::Result<()> {
        for cell in cells {
            self.digits.clear();
            match std::borrow::Borrow::borrow(&cell) {
                Cell::Text(text) if !self.guards_all_text && text.parse::<f64>().is_ok() => {
                    self.digits.extend(text.bytes())
                }
                Cell::Text(text) => self.digits.extend(fcm_io::spreadsheet_text(text).bytes()),
                Cell::Number(number) if !number.is_finite() => {}
                Cell::Empty => {}
                value => serde_json::to_writer(&mut self.digits, value)?,
            }
            self.out.write_field(&self.digits).map_err(crate::failure::csv_to_io)?;
        }
        self.out.write_record(None::<&[u8]>).map_err(crate::failure::csv_to_io)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

//! Results on standard output: as aligned text, CSV or JSON.

use std::borrow::{Borrow, Cow};
use std::io::{self, BufWriter, Write};

use fcm_core::Map;
use fcm_plot::numbers::counted;
use fcm_plot::{Block, Cell, ResultColumn, ResultTable};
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

/// Aligned columns. `fcm simulate` may print a million tables, so no text is copied twice.
pub fn table(out: &mut dyn Write, table: &ResultTable) -> io::Result<()> {
    let (rows, mut line) = (table.rows(), Vec::new());
    let columns: Vec<_> = table.columns.iter().map(|column| Aligned::new(column, rows)).collect();
    for row in 0..=rows {
        line.clear();
        for column in &columns {
            let (text, width) = &column.cells[row];
            let padding = column.width - width;
            let before = if column.is_text { 0 } else { padding };
            line.resize(line.len() + before + 2, b' ');
            line.extend_from_slice(text.as_bytes());
            line.resize(line.len() + padding - before, b' ');
        }
        line.truncate(line.trim_ascii_end().len());
        line.push(b'\n');
        out.write_all(&line)?;
    }
    Ok(())
}

struct Aligned<'a> {
    /// The heading and then the cells, each with its width.
    cells: Vec<(Cow<'a, str>, usize)>,
    width: usize,
    is_text: bool,
}

impl<'a> Aligned<'a> {
    fn new(column: &'a ResultColumn, rows: usize) -> Self {
        let texts = (0..rows).map(|row| match column.cell(row) {
            Cell::Text(text) => Cow::from(text),
            _ => column.text(row).into(),
        });
        let measured = |text: Cow<'a, str>| {
            let is_plain = text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
            let text = if is_plain { text } else { printable(&text).into_owned().into() };
            let width = if is_plain { text.len() } else { text.width() };
            (text, width)
        };
        let cells: Vec<_> =
            [Cow::from(&column.name)].into_iter().chain(texts).map(measured).collect();
        let width = cells.iter().map(|&(_, width)| width).max().unwrap_or(0);
        Self { cells, width, is_text: column.is_text() }
    }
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

    pub fn table(self, table: &ResultTable) -> io::Result<()> {
        self.tables([table].into_iter())
    }

    /// Pieces of one table.
    pub fn tables(mut self, pieces: impl Iterator<Item: Borrow<ResultTable>>) -> io::Result<()> {
        for (at, piece) in pieces.enumerate() {
            let columns = &piece.borrow().columns;
            (at == 0)
                .then(|| self.headings(columns.iter().map(|column| &column.name)))
                .transpose()?;
            (0..piece.borrow().rows())
                .try_for_each(|row| self.row(columns.iter().map(|column| column.cell(row))))?;
        }
        self.flush()
    }

    pub fn headings(&mut self, names: impl IntoIterator<Item: AsRef<str>>) -> io::Result<()> {
        names.into_iter().try_for_each(|name| self.text(name.as_ref()))?;
        self.out.write_record(None::<&[u8]>).map_err(csv_to_io)
    }

    /// One cell of a row that [`row`](Self::row) goes on with.
    pub fn text(&mut self, text: &str) -> io::Result<()> {
        let is_number = !self.guards_all_text && text.parse::<f64>().is_ok();
        let text = if is_number { Cow::from(text) } else { fcm_io::spreadsheet_text(text) };
        self.out.write_field(text.as_bytes()).map_err(csv_to_io)
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item: Borrow<Cell>>) -> io::Result<()> {
        for cell in cells {
            self.digits.clear();
            match cell.borrow() {
                Cell::Text(text) => {
                    self.text(text)?;
                    continue;
                }
                Cell::Number(number) if number.is_finite() => {
                    serde_json::to_writer(&mut self.digits, number)?
                }
                Cell::Number(_) | Cell::Empty => {}
                value => serde_json::to_writer(&mut self.digits, value)?,
            }
            self.out.write_field(&self.digits).map_err(csv_to_io)?;
        }
        self.out.write_record(None::<&[u8]>).map_err(csv_to_io)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// The csv crate's own conversion hides the kind, by which a closed pipe is known.
fn csv_to_io(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(inner) => io::Error::new(inner.kind(), error),
        _ => error.into(),
    }
}

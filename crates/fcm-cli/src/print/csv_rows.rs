//! Results as CSV. Most cells are numbers, which need none of a general writer's care for quotes.

use std::borrow::{Borrow, Cow};
use std::io::{self, BufWriter, Write};

use fcm_plot::{Cell, ResultTable};

/// CSV, a row at a time. Text in it cannot become a formula.
pub struct CsvRows<W: Write> {
    out: BufWriter<W>,
    /// The cells of the row so far, each followed by a comma.
    line: Vec<u8>,
    /// The row's last cells, if they are numbers, wait here.
    numbers: Vec<f64>,
    guards_all_text: bool,
}

impl<W: Write> CsvRows<W> {
    pub fn new(out: W) -> Self {
        Self {
            out: BufWriter::new(out),
            line: Vec::new(),
            numbers: Vec::new(),
            guards_all_text: false,
        }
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
        names.into_iter().for_each(|name| self.text(name.as_ref()));
        self.end_row()
    }

    /// One cell of a row that [`row`](Self::row) goes on with.
    pub fn text(&mut self, text: &str) {
        let is_number = !self.guards_all_text && text.parse::<f64>().is_ok();
        let text = if is_number { Cow::from(text) } else { fcm_io::spreadsheet_text(text) };
        match text.bytes().any(|byte| matches!(byte, b',' | b'"' | b'\r' | b'\n')) {
            true => self.push(&format!("\"{}\"", text.replace('"', "\"\""))),
            false => self.push(&text),
        }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item: Borrow<Cell>>) -> io::Result<()> {
        cells.into_iter().for_each(|cell| match *cell.borrow() {
            Cell::Number(number) if number.is_finite() => self.numbers.push(number),
            ref other => self.push_other(other),
        });
        self.push_numbers();
        self.end_row()
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// Copying digits that were written a moment ago stalls the processor, so several numbers are written first.
    fn push_numbers(&mut self) {
        let mut buffers = [(); 8].map(|()| zmij::Buffer::new());
        for numbers in self.numbers.chunks(buffers.len()) {
            let mut texts = [""; 8];
            for ((text, buffer), &number) in texts.iter_mut().zip(&mut buffers).zip(numbers) {
                *text = buffer.format_finite(number);
            }
            for text in &texts[..numbers.len()] {
                self.line.extend_from_slice(text.as_bytes());
                self.line.push(b',');
            }
        }
        self.numbers.clear();
    }

    fn push_other(&mut self, cell: &Cell) {
        self.push_numbers();
        match *cell {
            Cell::Number(_) | Cell::Empty => self.push(""),
            Cell::Text(ref text) => self.text(text),
            Cell::Count(count) => self.push(itoa::Buffer::new().format(count)),
            Cell::Flag(flag) => self.push(if flag { "true" } else { "false" }),
        }
    }

    #[inline]
    fn push(&mut self, cell: &str) {
        self.line.extend_from_slice(cell.as_bytes());
        self.line.push(b',');
    }

    fn end_row(&mut self) -> io::Result<()> {
        self.line.pop();
        // Readers skip an empty line.
        self.line.extend_from_slice(if self.line.is_empty() { b"\"\"\n" } else { b"\n" });
        let written = self.out.write_all(&self.line);
        self.line.clear();
        written
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_writes_what_the_csv_crate_does() {
        for row in
            [&["plain", "a,b", "say \"so\"", "two\nlines", "\r", " é ", ""][..], &[""], &["", ""]]
        {
            let (mut ours, mut theirs) = (Vec::new(), csv::Writer::from_writer(Vec::new()));
            CsvRows::new(&mut ours).headings(row).unwrap();
            theirs.write_record(row).unwrap();
            assert_eq!(ours, theirs.into_inner().unwrap());
        }
    }
}

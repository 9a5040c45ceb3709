//! Rows of a CSV or TSV file, one at a time.

use std::io::{self, Cursor, Read};

use fcm_data::Row;

use super::{dialect, formula, spaced};
use crate::error::Within;
use crate::{Error, FileProblem, Result, Separator, limits};

/// The bytes from which the dialect is told.
const SAMPLE_BYTES: usize = 1 << 20;

pub(super) struct Delimited {
    reader: csv::Reader<Metered>,
    record: csv::ByteRecord,
    pub(super) separator: u8,
    /// Whether several spaces count as one separator.
    is_aligned: bool,
}

/// Ends every line, the last one too, with a line feed alone. The csv crate counts only those, and
/// messages need the right line.
pub(super) struct LineFeeds {
    inner: Box<dyn Read>,
    last: u8,
}

/// Stops an endless row, and tells whether the last row ran into the end of the file.
struct Metered {
    inner: Box<dyn Read>,
    bytes_in_row: usize,
    is_at_end: bool,
}

impl Delimited {
    pub(super) fn new(inner: Box<dyn Read>, given: Option<Separator>) -> Result<Self> {
        let mut lines = LineFeeds::new(inner);
        let mut sample = Vec::new();
        lines.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut sample)?;
        if sample.len() < SAMPLE_BYTES {
            sample = dialect::with_doubled_quotes(&sample).unwrap_or(sample);
        }
        let separator = match dialect::declared_separator(&sample) {
            Some(separator) => {
                // The line stays, blank, so that the others keep their numbers.
                sample.drain(.."sep=;".len());
                separator
            }
            None => dialect::separator(&sample),
        };
        let separator = given.map_or(separator, |given| given.0);
        let is_aligned = separator == b' ' && !spaced::is_quoted(&sample);
        let sample = spaced::with_plain_header(&sample, separator).unwrap_or(sample);
        let inner = Box::new(Cursor::new(sample).chain(lines));
        let metered = Metered { inner, bytes_in_row: 0, is_at_end: false };
        let reader = dialect::csv_builder(separator).from_reader(metered);
        Ok(Self { reader, record: csv::ByteRecord::new(), separator, is_aligned })
    }

    pub(super) fn bytes_read(&self) -> u64 {
        self.reader.position().byte()
    }

    pub(super) fn next_row(&mut self) -> Result<Option<Row>> {
        self.reader.get_mut().bytes_in_row = 0;
        let found = self.reader.read_byte_record(&mut self.record);
        limits::check("bytes in a row", self.reader.get_ref().bytes_in_row, limits::ROW_BYTES)?;
        if !found.map_err(io::Error::from)? {
            return Ok(None);
        }
        // A record's own position lies before any blank lines above it, so count back from its end.
        let inner_breaks = self.record.as_slice().iter().filter(|&&byte| byte == b'\n').count();
        let next_line = self.reader.position().line() as usize - inner_breaks;
        if self.reader.get_ref().is_at_end {
            let message = "a quote is never closed; the file is cut off, or the quote is stray";
            return Err(Error::malformed(message).within(format_args!("row {next_line}")));
        }
        decoded_row(
            next_line - 1,
            self.record.iter().filter(|cell| !(self.is_aligned && cell.is_empty())),
        )
        .map(Some)
    }
}

pub(super) fn to_row<'a>(
    line: usize,
    cells: impl Iterator<Item = &'a [u8]>,
    separator: u8,
) -> Result<Row> {
    // Spaces align columns, so several count as one separator.
    decoded_row(line, cells.filter(|cell| !(separator == b' ' && cell.is_empty())))
}

fn decoded_row<'a>(line: usize, cells: impl Iterator<Item = &'a [u8]>) -> Result<Row> {
    let mut row = Row::new(line);
    for cell in cells {
        let text =
            str::from_utf8(cell).ok().filter(|text| !text.trim_end_matches('\0').contains('\0'));
        let text = text.ok_or(FileProblem::Encoding).within(row.place(row.width()))?;
        row.push_text(formula::unguarded(unquoted(text.trim_end_matches('\0'))));
    }
    Ok(row)
}

/// The csv crate keeps the quotes of a cell that has a space before them, as in `a, "b"`.
fn unquoted(cell: &str) -> &str {
    let inner = || cell.strip_prefix(' ')?.trim().strip_prefix('"')?.strip_suffix('"');
    inner().filter(|inner| !inner.contains('"')).unwrap_or(cell).trim()
}

impl std::fmt::Debug for Delimited {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Delimited").field("bytes_read", &self.bytes_read()).finish_non_exhaustive()
    }
}

impl LineFeeds {
    pub(super) fn new(inner: Box<dyn Read>) -> Self {
        Self { inner, last: b'\n' }
    }
}

impl Read for LineFeeds {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.inner.read(buffer)?;
            if read == 0 {
                if buffer.is_empty() || matches!(self.last, b'\n' | b'\r') {
                    return Ok(0);
                }
                (buffer[0], self.last) = (b'\n', b'\n');
                return Ok(1);
            }
            let mut kept = 0;
            for at in 0..read {
                let byte = buffer[at];
                if (std::mem::replace(&mut self.last, byte), byte) != (b'\r', b'\n') {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.bytes_in_row > limits::ROW_BYTES {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let read = self.inner.read(buffer)?;
        self.bytes_in_row += read;
        self.is_at_end = read == 0;
        Ok(read)
    }
}

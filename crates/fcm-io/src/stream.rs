//! Reads a table of observations row by row, without waiting for more than the next.

use std::collections::VecDeque;
use std::time::Duration;

use fcm_data::{Decimal, Frame, Row, Values, looks_like_number};

use crate::error::{Within, quoted};
use crate::frame::header::Header;
use crate::frame::{is_missing, is_table, label};
use crate::table::{LineParser, Lines, Sheet, TITLE_ROWS, check_not_cut, is_total, outside_header};
use crate::{ColumnKind, Error, IntoInput, Result, TableReader, limits};

/// The most lines from which the dialect and the columns' kinds are told.
const HEAD_LINES: usize = 200;
const HEAD_BYTES: usize = 4 << 20;
/// A pipe that pauses so long after its first row of data is live, and gets its first answer.
const PAUSE: Duration = Duration::from_millis(200);

const ERRORS: [&str; 8] = ["err", "error", "invalid", "timeout", "inf", "-inf", "--", "---"];

/// A table that may never end. In text, each line is one row, and a faulty one does not end the table.
#[derive(Debug)]
pub struct StreamReader {
    place: String,
    header: Header,
    /// What kind of table it is. Its rows have been taken out.
    sheet: Sheet,
    shown: Decimal,
    head: VecDeque<Result<Row>>,
    rest: Option<(Lines, LineParser)>,
    line: usize,
    notes: Vec<String>,
}

/// What comes next in a stream.
#[derive(Debug)]
pub enum Arrival {
    /// A row with the header's width. It is blank if its line held only separators.
    Row(Row),
    /// A row that cannot be read.
    Fault(Error),
    /// Nothing yet.
    Pause,
    /// Nothing more.
    End,
}

impl StreamReader {
    /// Opens an [`Input`](crate::Input) or a path. It returns once it has the header and a
    /// row, and as many more, up to 200, as come without a pause. Workbooks and ARFF files are read whole.
    pub fn open(input: impl IntoInput, sheet: Option<&str>) -> Result<Self> {
        let mut input = input.into_input()?;
        let (mut place, is_pipe) = (input.name.clone(), input.is_pipe());
        let (mut notes, mut faults, mut line, mut rest) = (Vec::new(), Vec::new(), 0, None);
        let is_text = sheet.is_none() && input.is_delimited().within(&place)?;
        let mut table = Sheet::default();
        if is_text {
            let (separator, mut lines) = (input.options.separator, Lines::open(input));
            let mut head = first_lines(&mut lines, is_pipe)?;
            let mut parser = LineParser::new(&mut head);
            parser.separator = separator.map_or(parser.separator, |given| given.0);
            (table.has_semicolons, line) = (parser.separator == b';', head.len());
            for (number, text) in (1..).zip(head) {
                match parser.row(number, &text) {
                    Ok(row) => table.push(row)?,
                    Err(error) => faults.push((number, Err(error))),
                }
            }
            faults.extend(
                table.table.separator_lines().iter().map(|&number| (number, Ok(Row::new(number)))),
            );
            rest = Some((lines, parser));
        } else {
            let reader = TableReader::open_where(input, sheet, is_table)?;
            notes.extend(
                (sheet.is_none() && reader.has_other_sheets())
                    .then(|| "only this sheet was read".to_owned()),
            );
            place = reader.place().to_owned();
            table = reader.into_sheet()?;
        }
        let header = Header::of(&table, &mut notes);
        let (shown, rows) = (table.table.decimal(), std::mem::take(&mut table.table).into_rows());
        let top = header
            .as_ref()
            .ok()
            .filter(|own| own.is_present)
            .map(|own| rows[own.first_row - 1].line());
        let (above, mut below): (Vec<_>, Vec<_>) =
            faults.into_iter().partition(|own| own.0 < top.unwrap_or(2));
        if let Some(error) = above.into_iter().find_map(|own| own.1.err()).filter(|_| top.is_none())
        {
            return Err(error.within(&place));
        }
        let mut header = header.within(&place)?;
        // A sensor that is still starting must not make its column one of text.
        for (column, kind) in header.kinds.iter_mut().enumerate() {
            let mut cells = rows[header.first_row..].iter().map(|row| row.text(column));
            if cells.len() < 10
                && cells.all(|text| {
                    is_missing(text)
                        || text.starts_with('#')
                        || ERRORS.contains(&text.to_lowercase().as_str())
                })
            {
                *kind = ColumnKind::Numbers;
            }
        }
        below.extend(rows.into_iter().skip(header.first_row).map(|row| (row.line(), Ok(row))));
        below.sort_by_key(|own| own.0);
        Ok(Self {
            place,
            header,
            sheet: table,
            shown,
            head: below.into_iter().map(|own| own.1).collect(),
            rest,
            line,
            notes,
        })
    }

    /// The file and sheet, as messages name them.
    pub fn place(&self) -> &str {
        &self.place
    }

    /// Each column's heading, from the left. Without a header, its number from 1.
    pub fn names(&self) -> &[String] {
        &self.header.names
    }

    /// Whatever the reader skipped or assumed, for the user to see.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The column with this heading or, failing that, this number from 1.
    pub fn find(&self, name: &str) -> Result<usize> {
        self.header.column(name).within(&self.place)
    }

    /// The column with this heading, in any letter case.
    pub fn find_named(&self, name: &str) -> Result<usize> {
        self.header.named_column(name).within(&self.place)
    }

    /// The first rows, which are still to come, with every column. A cell that is no number is missing.
    pub fn preview(&self) -> Result<Frame> {
        let rows: Vec<_> =
            self.head.iter().flatten().filter(|row| !row.is_blank()).take(HEAD_LINES).collect();
        let mut columns = self.header.columns();
        for (column, row) in
            (0..columns.len()).flat_map(|column| rows.iter().map(move |row| (column, row)))
        {
            let position = columns[column].position;
            match &mut columns[column].values {
                Values::Numbers(all) => {
                    all.push(row.number(position, self.shown).ok().flatten().unwrap_or(f64::NAN))
                }
                Values::Labels(all) => all.push(label(row.text(position))),
            }
        }
        Frame::from_file(columns, rows.iter().map(|row| row.line()).collect(), self.names().len())
            .within(&self.place)
    }

    /// The next row, waiting at most so long. Empty lines are passed over. An error ends the table.
    pub fn next(&mut self, patience: Duration) -> Result<Arrival> {
        let row = loop {
            if let Some(row) = self.head.pop_front() {
                break row;
            }
            let Some((lines, parser)) = &mut self.rest else { return Ok(Arrival::End) };
            let Some(text) = lines.next(patience)? else {
                return Ok(if lines.is_over { Arrival::End } else { Arrival::Pause });
            };
            self.line += 1;
            match parser.row(self.line, &text) {
                Ok(row) if row.is_blank() && row.width() < 2 => {}
                Ok(row) if self.shown == Decimal::Unknown => {
                    self.shown = row.filled().fold(self.shown, |shown, cell| shown.after(cell.1));
                    break Ok(row);
                }
                row => break row,
            }
        };
        Ok(row
            .and_then(|row| self.check(&row).map(|()| row))
            .within(&self.place)
            .map_or_else(Arrival::Fault, Arrival::Row))
    }

    /// One cell of a row as a number, or `None` if it is blank or marked as missing.
    pub fn number(&self, row: &Row, column: usize) -> Result<Option<f64>> {
        match row.number(column, self.sheet.decimal(self.shown)) {
            Err(_) if is_missing(row.text(column)) => Ok(None),
            Err(_) if let Some(flag) = Self::flag(row.text(column)) => Ok(Some(flag)),
            number => number.within(&self.place),
        }
    }

    /// As [`number`](Self::number), for a cell that must have a value.
    pub fn needed_number(&self, row: &Row, column: usize) -> Result<f64> {
        let missing =
            || Error::malformed(format!("{} has no value", quoted(&self.names()[column])));
        self.number(row, column)?
            .ok_or_else(|| missing().within(row.place(column)).within(&self.place))
    }

    /// 1 for true, yes or on, and 0 for false, no or off, which count as numbers.
    pub fn flag(text: &str) -> Option<f64> {
        ["false", "true", "no", "yes", "off", "on"]
            .iter()
            .position(|own| own.eq_ignore_ascii_case(text))
            .map(|at| (at % 2) as f64)
    }

    /// One cell of a row as a label, or `None` if it is blank or marked as missing.
    pub fn label(row: &Row, column: usize) -> Option<&str> {
        label(row.text(column))
    }

    /// A row that is short may have been cut inside its last cell, so none of it is trusted.
    /// Refuses a column of numbers if most of its first cells are written in a way that cannot be read.
    pub fn check_column(&self, column: usize) -> Result<()> {
        let rows = || self.head.iter().flatten().filter(|row| looks_like_number(row.text(column)));
        let mut faults: Vec<_> = rows().filter_map(|row| self.number(row, column).err()).collect();
        let is_usual = faults.len() > 2 && 2 * faults.len() > rows().count();
        if is_usual { Err(faults.swap_remove(0)) } else { Ok(()) }
    }

    fn check(&self, row: &Row) -> Result<()> {
        let width = self.names().len();
        match row.filled().next_back() {
            Some((column, text)) if column >= width => Err(outside_header(row, column, text)),
            Some(_) if is_total(row.text(0)) => {
                Err(Error::malformed(format!("row {} holds totals", row.line())))
            }
            Some(_) => check_not_cut(row, self.sheet.least_width(width.saturating_sub(1))),
            None => Ok(()),
        }
    }
}

fn first_lines(lines: &mut Lines, is_pipe: bool) -> Result<Vec<Vec<u8>>> {
    let (mut head, mut bytes, mut blanks, mut has_data) = (Vec::new(), 0, 0, false);
    while !lines.is_over
        && head.len() < HEAD_LINES + blanks
        && (bytes < HEAD_BYTES || head.len() < 3)
    {
        let Some(line) = lines.next(if has_data && is_pipe { PAUSE } else { Duration::MAX })?
        else {
            break;
        };
        let text = String::from_utf8_lossy(&line);
        // Spaces separate cells only where nothing else does, or "Sensor 1,Sensor 2" would be data.
        let is_spaced = !text.contains([',', ';', '\t', '|'])
            && (head.len() > blanks || !text.contains(char::is_alphabetic));
        let has_number = text
            .split(|own| ",;\t|\"".contains(own) || (is_spaced && own == ' '))
            .any(looks_like_number);
        has_data = has_data || has_number || head.len() > TITLE_ROWS + blanks;
        blanks += usize::from(text.trim().is_empty());
        limits::check("empty lines above the table", blanks, 100_000)?;
        bytes += line.len();
        head.push(line);
    }
    Ok(head)
}

//! Reads a table of observations row by row, without waiting for more than the next.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use fcm_data::schema::{Spelling, is_error_mark, is_missing_mark, looks_like_amount};
use fcm_data::{Decimal, Frame, Note, Row};

use super::header::Header;
use super::{Builder, check_fits, named_in};
use crate::error::Within;
use crate::table::{LineParser, Lines, Sheet, TITLE_ROWS, typed};
use crate::{ColumnKind, Error, Input, IntoInput, Result, TableOptions, limits};

/// The most lines from which the dialect and the schema are told.
const HEAD_LINES: usize = 1000;
const HEAD_BYTES: usize = 4 << 20;
/// A pipe that pauses so long after its first row of data is live, and gets its first answer.
const PAUSE: Duration = Duration::from_millis(200);

/// A table that may never end. In text, a faulty row does not end the table.
#[derive(Debug)]
pub struct StreamReader {
    place: String,
    header: Header,
    /// What kind of table it is. Its rows have been taken out.
    sheet: Sheet,
    shown: Decimal,
    head: VecDeque<Result<Row>>,
    rest: Option<Rest>,
    notes: Vec<Note>,
    /// How often a row was asked for and came.
    given: usize,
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

/// The rows that follow the first ones.
#[derive(Debug)]
enum Rest {
    /// With the bytes that have been parsed, and those of the whole input if it has a size.
    Text {
        lines: Lines,
        parser: Box<LineParser>,
        parsed: u64,
        size: Option<u64>,
    },
    Frame {
        frame: Arc<Frame>,
        rows: Range<usize>,
    },
}

/// A table's first rows, and by their lines those that are blank or cannot be read.
struct Beginning {
    place: String,
    sheet: Sheet,
    others: Vec<(usize, Result<Row>)>,
    rest: Option<Rest>,
}

impl StreamReader {
    /// Opens an [`Input`] or a path. It returns once it has the header and a row, and as many more, up to
    /// 1,000, as come without a pause. Workbooks and ARFF files are read whole.
    ///
    /// # Errors
    /// If the input cannot be opened, or does not begin as a table.
    pub fn open(input: impl IntoInput, sheet: Option<&str>) -> Result<Self> {
        Self::open_with(input.into_input()?, &TableOptions::in_sheet(sheet))
    }

    /// As [`open`](Self::open), for a table of which more is known. A selection of cells is read whole.
    pub fn open_with(mut input: Input, options: &TableOptions) -> Result<Self> {
        let (place, mut notes) = (input.name.clone(), Vec::new());
        let beginning = if options.sheet.is_none()
            && options.selection.is_whole()
            && input.is_delimited().within(&place)?
        {
            Beginning::of_text(input)?
        } else if let Some(frame) = input.frame.take_if(|_| *options == TableOptions::default()) {
            let sheet = typed::read(&frame, HEAD_LINES - 1).within(&place)?;
            let rest = Rest::Frame { rows: HEAD_LINES - 1..frame.rows(), frame };
            Beginning::of_sheet(place, sheet, Some(rest))
        } else {
            let reader = options.open(input, &mut notes)?;
            Beginning::of_sheet(reader.place().to_owned(), reader.into_sheet()?, None)
        };
        Self::new(beginning, options, notes)
    }

    /// A table whose rows, with any header, are in memory. Messages call it `place`.
    ///
    /// # Errors
    /// If the rows make no table, or are too many.
    pub fn from_rows(place: &str, rows: impl IntoIterator<Item = Row>) -> Result<Self> {
        let mut sheet = Sheet::default();
        rows.into_iter().try_for_each(|row| sheet.push(row)).within(place)?;
        let beginning = Beginning { place: place.into(), sheet, others: Vec::new(), rest: None };
        Self::new(beginning, &TableOptions::default(), Vec::new())
    }

    fn new(beginning: Beginning, options: &TableOptions, mut notes: Vec<Note>) -> Result<Self> {
        let Beginning { place, mut sheet, others, rest } = beginning;
        let header = Header::of(&sheet, options.header, &mut notes);
        let (shown, rows) = (sheet.table.decimal(), std::mem::take(&mut sheet.table).into_rows());
        let top = header
            .as_ref()
            .ok()
            .filter(|header| header.is_present)
            .map(|header| rows[header.first_row - 1].line());
        let (above, mut below): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|(line, _)| *line < top.unwrap_or(2));
        if let Some(error) =
            above.into_iter().find_map(|(_, row)| row.err()).filter(|_| top.is_none())
        {
            return Err(error.within(&place));
        }
        let mut header = header.within(&place)?;
        // A sensor that is still starting must not make its column one of text.
        let is_no_reading = |text: &str| is_missing_mark(text) || is_error_mark(text);
        for (column, kind) in header.kinds.iter_mut().enumerate() {
            let mut cells = rows[header.first_row..].iter().map(|row| row.text(column));
            if cells.len() < 10 && cells.all(is_no_reading) {
                kind.get_or_insert(ColumnKind::Numbers);
            }
        }
        below.extend(rows.into_iter().skip(header.first_row).map(|row| (row.line(), Ok(row))));
        below.sort_by_key(|(line, _)| *line);
        let head = below.into_iter().map(|(_, row)| row).collect();
        Ok(Self { place, header, sheet, shown, head, rest, notes, given: 0 })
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
    pub fn notes(&self) -> &[Note] {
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

    /// The same spelling, with each column that it names under its heading.
    pub fn named_in(&self, spelling: &Spelling) -> Result<Spelling> {
        named_in(&self.header, spelling).within(&self.place)
    }

    /// The first rows, which are still to come, apart from those that are blank or do not fit the header.
    pub fn first_rows(&self) -> impl Iterator<Item = &Row> {
        self.head.iter().flatten().filter(|row| !row.is_blank() && self.check(row).is_ok())
    }

    /// Those rows as they are written, without the `ignored` columns.
    pub fn preview(&self, ignored: &[usize]) -> Result<Frame> {
        let mut builder = Builder::new(&self.header, 0).without(ignored);
        self.first_rows().try_for_each(|row| builder.push(row)).within(&self.place)?;
        let frame = builder.finish(self.decimal()).within(&self.place)?;
        Ok(if self.sheet.is_typed { frame.with_declared_types() } else { frame })
    }

    /// A reader with the same header and no rows, for a second look at a stream that showed few at first.
    pub fn emptied(&self) -> Self {
        let mut sheet = Sheet::default();
        (sheet.omits_blanks, sheet.has_semicolons, sheet.is_typed) =
            (self.sheet.omits_blanks, self.sheet.has_semicolons, self.sheet.is_typed);
        let (place, header) = (self.place.clone(), self.header.clone());
        Self {
            place,
            header,
            sheet,
            shown: self.shown,
            head: VecDeque::new(),
            rest: None,
            notes: Vec::new(),
            given: 0,
        }
    }

    /// Adds a row to the first rows.
    pub fn push(&mut self, row: Row) {
        if self.shown == Decimal::Unknown {
            self.shown = row.filled().fold(self.shown, |shown, (_, text)| shown.after(text));
        }
        self.head.push_back(Ok(row));
    }

    /// Whether the first rows are all that there are.
    pub fn is_all_read(&self) -> bool {
        self.rest.as_ref().is_none_or(|rest| match rest {
            Rest::Text { lines, .. } => lines.is_over(),
            Rest::Frame { rows, .. } => rows.is_empty(),
        })
    }

    /// The decimal mark that the table has shown so far.
    pub fn decimal(&self) -> Decimal {
        self.sheet.decimal(self.shown)
    }

    /// The next row, waiting at most so long. Empty lines are passed over. An error ends the table.
    pub fn next(&mut self, patience: Duration) -> Result<Arrival> {
        let arrival = self.arrival(patience)?;
        self.given += usize::from(matches!(arrival, Arrival::Row(_) | Arrival::Fault(_)));
        Ok(arrival)
    }

    /// About what share of the rows have been given, for showing progress. `None` for a pipe.
    pub fn share_given(&self) -> Option<f64> {
        let read = (self.given + self.head.len()).max(1) as f64;
        let all = match &self.rest {
            Some(Rest::Text { parsed, size, .. }) => {
                read * (*size)?.max(*parsed) as f64 / (*parsed).max(1) as f64
            }
            Some(Rest::Frame { rows, .. }) => read + rows.len() as f64,
            None => read,
        };
        Some(self.given as f64 / all.max(1.0))
    }

    fn arrival(&mut self, patience: Duration) -> Result<Arrival> {
        let row = loop {
            if let Some(row) = self.head.pop_front() {
                break row;
            }
            let (lines, parser, parsed) = match &mut self.rest {
                Some(Rest::Text { lines, parser, parsed, .. }) => (lines, parser, parsed),
                Some(Rest::Frame { frame, rows }) => {
                    return Ok(rows
                        .next()
                        .map_or(Arrival::End, |row| Arrival::Row(frame.row(row))));
                }
                None => return Ok(Arrival::End),
            };
            let Some(record) = lines.next(patience)? else {
                return Ok(if lines.is_over() { Arrival::End } else { Arrival::Pause });
            };
            *parsed += record.text.len() as u64;
            match parser.row(record.line, &record.text) {
                Ok(row) if row.is_blank() && row.width() < 2 => {}
                Ok(row) if self.shown == Decimal::Unknown => {
                    self.shown =
                        row.filled().fold(self.shown, |shown, (_, text)| shown.after(text));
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

    fn check(&self, row: &Row) -> Result<()> {
        let width = self.names().len();
        if row.is_blank() {
            Ok(())
        } else {
            check_fits(row, self.sheet.least_width(width.saturating_sub(1)), width)
        }
    }
}

impl Beginning {
    /// Where columns are declared, a row without any value is a record too.
    fn of_sheet(place: String, sheet: Sheet, rest: Option<Rest>) -> Self {
        let blanks = sheet.blank_records.iter().filter(|_| !sheet.declared.is_empty());
        let others = blanks.map(|blank| (blank.line, Ok(Row::new(blank.line)))).collect();
        Self { place, sheet, others, rest }
    }

    fn of_text(input: Input) -> Result<Self> {
        let (place, is_pipe, separator) =
            (input.name.clone(), input.is_pipe(), input.options.separator);
        let (size, mut lines) = (input.size, Lines::open(input));
        let (numbers, mut texts): (Vec<_>, Vec<_>) =
            first_lines(&mut lines, is_pipe)?.into_iter().unzip();
        let parsed = texts.iter().map(|text| text.len() as u64).sum();
        let mut parser = LineParser::new(&mut texts);
        parser.separator = separator.map_or(parser.separator, |given| given.0);
        let (mut sheet, mut others) = (Sheet::default(), Vec::new());
        sheet.has_semicolons = parser.separator == b';';
        for (number, text) in numbers.into_iter().zip(texts) {
            match parser.row(number, &text) {
                Ok(row) => sheet.push(row)?,
                Err(error) => others.push((number, Err(error))),
            }
        }
        others.extend(sheet.table.separator_lines().iter().map(|&line| (line, Ok(Row::new(line)))));
        Ok(Self {
            place,
            sheet,
            others,
            rest: Some(Rest::Text { lines, parser: parser.into(), parsed, size }),
        })
    }
}

/// Each with its number.
fn first_lines(lines: &mut Lines, is_pipe: bool) -> Result<Vec<(usize, Vec<u8>)>> {
    let (mut head, mut bytes, mut blanks, mut has_data) = (Vec::new(), 0, 0, false);
    while !lines.is_over()
        && head.len() < HEAD_LINES + blanks
        && (bytes < HEAD_BYTES || head.len() < 3)
    {
        let Some(record) = lines.next(if has_data && is_pipe { PAUSE } else { Duration::MAX })?
        else {
            break;
        };
        let text = String::from_utf8_lossy(&record.text);
        // Spaces separate cells only where nothing else does, or "Sensor 1,Sensor 2" would be data.
        let is_below = head.len() > blanks;
        let is_spaced = !text.contains([',', ';', '\t', '|'])
            && (is_below || !text.contains(char::is_alphabetic));
        let is_number = |cell: &str| {
            fcm_data::looks_like_number(cell) || (is_below && looks_like_amount(cell.trim()))
        };
        let has_number =
            || text.split(|c| ",;\t|\"".contains(c) || (is_spaced && c == ' ')).any(is_number);
        has_data = has_data || has_number() || head.len() > TITLE_ROWS + blanks;
        blanks += usize::from(text.trim().is_empty());
        limits::check("empty lines above the table", blanks, 100_000)?;
        bytes += record.text.len();
        head.push((record.line, record.text));
    }
    Ok(head)
}

//! Reads a table of observations into typed columns.

pub(crate) mod header;

use fcm_data::{Column, Decimal, Frame, Labels, Row, Values, looks_like_date, looks_like_number};
use header::Header;

use crate::error::{Within, quoted};
use crate::table::{Sheet, check_not_cut, is_total, outside_header};
use crate::{Error, Input, Result, Rows, TableReader, limits};

/// How other programs write a missing value. The last three are ordinary labels in a column of text.
const MISSING: [&str; 9] = ["na", "n/a", "nan", "#n/a", "null", "?", "none", "-", "."];
const SUMMARIES: [&str; 9] =
    ["grand total", "mean", "average", "median", "sd", "std", "min", "max", "count"];
/// The most rows of remarks below a table.
const FOOTER_ROWS: usize = 10;

/// A table whose header is known, and whose columns' kinds may still be changed.
///
/// ```
/// use fcm_io::{FrameReader, Input};
///
/// let input = Input::from_bytes("catch.csv", "Survey of 2024\nSite;Fish\nNorth;0,5\nSouth;NA\n");
/// let frame = FrameReader::open(input, None)?.read()?.frame;
/// let fish = frame.columns()[1].values.numbers().unwrap();
/// assert!(fish[0] == 0.5 && fish[1].is_nan());
/// # Ok::<(), fcm_io::Error>(())
/// ```
#[derive(Debug)]
pub struct FrameReader {
    place: String,
    header: Header,
    decimal: Decimal,
    least_width: usize,
    rows: Rows,
    notes: Vec<String>,
}

/// How a column is read. By default it holds numbers if most of its first cells do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnKind {
    /// Any other text than a mark for a missing value is refused.
    Numbers,
    /// As text.
    Labels,
    /// As dates.
    Dates,
    /// Not at all.
    Skipped,
}

/// A frame that has been read.
#[derive(Clone, Debug)]
pub struct LoadedFrame {
    /// The columns that were not skipped.
    pub frame: Frame,
    /// The file and sheet, as messages name them.
    pub place: String,
    /// Whatever the reader skipped or assumed, for the user to see.
    pub notes: Vec<String>,
}

/// The columns as they fill.
struct Builder<'a> {
    header: &'a Header,
    decimal: Decimal,
    least_width: usize,
    columns: Vec<Column>,
    lines: Vec<usize>,
}

impl FrameReader {
    /// Opens a table and finds its header. In a workbook it reads the given sheet, or else the first
    /// that holds a table.
    pub fn open(input: Input, sheet: Option<&str>) -> Result<Self> {
        let reader = TableReader::open_where(input, sheet, is_table)?;
        let (place, mut notes) = (reader.place().to_owned(), Vec::new());
        let header = Header::of(reader.sheet(), &mut notes);
        let header = header.within(&place)?;
        if sheet.is_none() && reader.has_other_sheets() {
            notes.push("only this sheet was read".to_owned());
        }
        let last = header.kinds.iter().rposition(|&kind| kind == ColumnKind::Numbers);
        Ok(Self {
            place,
            decimal: reader.sheet().decimal(reader.head().decimal()),
            least_width: last.map_or(0, |last| reader.sheet().least_width(last)),
            rows: reader.rows_from(header.first_row),
            header,
            notes,
        })
    }

    /// Each column's heading, from the left. In a file without a header, its number from 1.
    pub fn names(&self) -> &[String] {
        &self.header.names
    }

    /// The file and sheet, as messages name them.
    pub fn place(&self) -> &str {
        &self.place
    }

    /// Whether the file names its columns.
    pub fn has_header(&self) -> bool {
        self.header.is_present
    }

    /// Gives a column another name. Like indexing, it panics if there is no such column.
    pub fn rename(&mut self, column: usize, name: &str) {
        self.header.names[column] = name.to_owned();
    }

    /// The column with this heading or, failing that, this number from 1.
    pub fn find(&self, name: &str) -> Result<usize> {
        self.header.column(name).within(&self.place)
    }

    /// The column with this heading. Letter case and spaces count only where two headings differ in
    /// nothing else.
    pub fn find_named(&self, name: &str) -> Result<usize> {
        self.header.named_column(name).within(&self.place)
    }

    /// Changes how a column is read. Like indexing, it panics if there is no such column.
    pub fn set_kind(&mut self, column: usize, kind: ColumnKind) {
        (self.header.kinds[column], self.header.is_blank[column]) = (kind, false);
    }

    /// Reads every row.
    pub fn read(self) -> Result<LoadedFrame> {
        let Self { place, header, decimal, least_width, rows, mut notes } = self;
        let columns = header.columns();
        let mut builder =
            Builder { header: &header, decimal, least_width, columns, lines: Vec::new() };
        // Rows that may be a footer wait until the next row of data shows that they are not.
        let mut waiting: Vec<Row> = Vec::new();
        for row in rows {
            let row = row?;
            let is_footer = waiting.len() < FOOTER_ROWS && builder.could_be_footer(&row);
            waiting.push(row);
            if !is_footer {
                waiting.drain(..).try_for_each(|row| builder.push(&row)).within(&place)?;
            }
        }
        if builder.lines.is_empty() {
            return Err(Error::malformed("there are no rows below the header").within(&place));
        }
        notes.extend(waiting.iter().map(|row| {
            let first = row.filled().next().map_or("", |cell| cell.1);
            format!("row {}, {}, is a footer, so it was skipped", row.line(), quoted(first))
        }));
        let frame =
            Frame::from_file(builder.columns, builder.lines, header.names.len()).within(&place)?;
        Ok(LoadedFrame { frame, place, notes })
    }
}

impl Builder<'_> {
    fn push(&mut self, row: &Row) -> Result<()> {
        check_not_cut(row, self.least_width)?;
        let width = self.header.names.len();
        if let Some((column, text)) = row.filled().next_back().filter(|cell| cell.0 >= width) {
            return Err(outside_header(row, column, text));
        }
        let cells = (self.lines.len() + 1).saturating_mul(self.columns.len());
        limits::check("values in the table", cells, limits::FRAME_VALUES)?;
        for Column { position, values, .. } in &mut self.columns {
            let text = row.text(*position);
            if let Values::Numbers(numbers) = values {
                match row.number(*position, self.decimal) {
                    Ok(number) => numbers.push(number.unwrap_or(f64::NAN)),
                    Err(_) if is_missing(text) => numbers.push(f64::NAN),
                    // A column of remarks may be blank for its first thousands of rows.
                    Err(_)
                        if self.header.is_blank[*position]
                            && numbers.iter().all(|own| own.is_nan()) =>
                    {
                        let mut labels = Labels::default();
                        numbers.iter().for_each(|_| labels.push(None));
                        *values = Values::Labels(labels);
                    }
                    Err(error) => return Err(error.into()),
                }
            }
            if let Values::Labels(labels) = values {
                labels.push(label(text));
            }
        }
        self.lines.push(row.line());
        Ok(())
    }

    /// A remark has one or two cells and no data. A row of totals says so in its first cell.
    fn could_be_footer(&self, row: &Row) -> bool {
        let Some((at, first)) = row.filled().next() else { return true };
        let is_known = |column: &Column| match &column.values {
            Values::Labels(own) => own.levels().iter().any(|own| own == row.text(column.position)),
            Values::Numbers(_) => false,
        };
        if is_total(first) || is_among(first, &SUMMARIES) {
            return !self.columns.iter().any(|own| own.position == at && is_known(own));
        }
        let is_numeric =
            |column: usize| self.header.kinds.get(column) == Some(&ColumnKind::Numbers);
        let is_data = |(column, text): (usize, &str)| {
            is_numeric(column) && (looks_like_number(text) || is_missing(text))
        };
        let most = if self.header.names.len() > 2 { 2 } else { 1 };
        self.header.kinds.contains(&ColumnKind::Numbers)
            && (at == 0 || row.filled().any(|cell| is_numeric(cell.0)))
            && row.filled().nth(most).is_none()
            && !row.filled().any(is_data)
            && !looks_like_date(first)
            && !self.columns.iter().any(is_known)
    }
}

pub(crate) fn is_missing(text: &str) -> bool {
    text.is_empty() || is_among(text, &MISSING)
}

pub(crate) fn label(text: &str) -> Option<&str> {
    (!text.is_empty() && !is_among(text, &MISSING[..6])).then_some(text)
}

pub(crate) fn is_table(sheet: &Sheet) -> bool {
    let has_numbers = |row: &&Row| row.filled().any(|(_, text)| looks_like_number(text));
    sheet.table.rows().iter().filter(has_numbers).nth(1).is_some()
}

fn is_among(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

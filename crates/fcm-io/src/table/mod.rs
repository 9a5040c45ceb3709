//! The one reader of tables: delimited text, workbooks, ARFF, `.ts`, HTML, Parquet and data frames.

mod arff;
pub(crate) mod contain;
mod delimited;
mod dialect;
mod formula;
#[cfg(feature = "html")]
mod html;
mod kept;
mod lines;
#[cfg(feature = "parquet")]
mod parquet;
mod selection;
mod spaced;
mod times;
mod ts;
pub(crate) mod typed;
mod workbook;

pub use contain::is_panic_contained;
use delimited::Delimited;
use fcm_data::{Decimal, Row, Table};
pub use formula::spreadsheet_text;
pub use kept::KeptTable;
pub(crate) use lines::{LineParser, Lines};
pub(crate) use selection::transposed;
pub use selection::{CellRange, Selection};
pub(crate) use workbook::{Workbook, sheet_place};

use crate::error::{Within, quoted};
use crate::input::Content;
use crate::{Error, Input, Result, limits};

/// How much of a text file is read ahead, so that its header and decimal mark can be found.
const HEAD_ROWS: usize = 1000;
const HEAD_BYTES: u64 = 4 << 20;
/// How many rows may stand above a header.
pub(crate) const TITLE_ROWS: usize = 30;

/// Reads a table in any format. CSV and TSV stream, after a first part that is read ahead.
///
/// ```
/// use fcm_io::{Input, TableReader};
///
/// let input = Input::from_bytes("levels.csv", "Fish;Algae\r\n\r\n0,5;1\r\n");
/// let reader = TableReader::open(input, None)?;
/// let decimal = reader.head().decimal();
/// for row in reader.rows_below(0) {
///     let row = row?;
///     assert_eq!((row.line(), row.number(0, decimal)?), (3, Some(0.5)));
/// }
/// # Ok::<(), fcm_io::Error>(())
/// ```
#[derive(Debug)]
pub struct TableReader {
    /// The file, and the sheet if there is one.
    place: String,
    sheet: Sheet,
    rest: Option<Delimited>,
    size: Option<u64>,
    has_other_sheets: bool,
}

/// The rows of a table that are not blank, in order.
#[derive(Debug)]
pub struct Rows {
    place: String,
    head: std::iter::Skip<std::vec::IntoIter<Row>>,
    /// Those of text that have been passed over, such as `,,`.
    pub(crate) blank_records: Vec<BlankRecord>,
    rest: Option<Delimited>,
}

/// How a column is read. By default its cells decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnKind {
    /// Any other text than a mark for a missing value is refused.
    Numbers,
    /// As text.
    Labels,
    /// As its cells show, except that digits alone are labels.
    Text,
    /// As dates.
    Dates,
    /// Not at all.
    Skipped,
}

/// A row of text whose cells are all blank.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BlankRecord {
    pub(crate) line: usize,
    pub(crate) width: usize,
}

/// A table, and what a row that ends early means there.
#[derive(Debug, Default)]
pub(crate) struct Sheet {
    pub(crate) table: Table,
    /// A workbook leaves out blank cells at the end of a row. In text they have separators, so a
    /// short row there has been cut.
    pub(crate) omits_blanks: bool,
    /// Each column's kind, if the file says.
    pub(crate) declared: Vec<ColumnKind>,
    /// Whether those kinds are a data frame's, which outrank more guesses than a file's.
    pub(crate) is_typed: bool,
    /// Semicolons come from places where a point separates thousands.
    pub(crate) has_semicolons: bool,
    /// The column that names each row's series, in a format of whole series.
    pub(crate) series_column: Option<&'static str>,
    pub(crate) blank_records: Vec<BlankRecord>,
    cells: usize,
    bytes: usize,
}

impl TableReader {
    /// Opens a table. In a workbook that is the given sheet, by name or by number from 1, or else
    /// the first visible one that is not empty.
    ///
    /// # Errors
    /// If the file is damaged or too large, is no table, or has no such sheet.
    pub fn open(input: Input, sheet: Option<&str>) -> Result<Self> {
        Self::open_where(input, sheet, None, |sheet| !sheet.table.rows().is_empty())
    }

    /// As [`open`](Self::open), but by default takes the first sheet for which `is_wanted` holds,
    /// if there is one. Faulty cells outside `range` are let through.
    pub(crate) fn open_where(
        mut input: Input,
        sheet: Option<&str>,
        range: Option<CellRange>,
        is_wanted: impl Fn(&Sheet) -> bool,
    ) -> Result<Self> {
        input.unpack().within(&input.name)?;
        let (name, size) = (input.name.clone(), input.size);
        let mut reader = match input.content().within(&name)? {
            Content::Workbook(bytes) => {
                let mut workbook = Workbook::open(bytes).within(&name)?.used_within(range);
                let (title, sheet) = workbook.choose(sheet, is_wanted).within(&name)?;
                let has_other_sheets = workbook.visible_sheets().len() > 1;
                Self {
                    place: format!(": sheet {title:?}"),
                    sheet,
                    rest: None,
                    size,
                    has_other_sheets,
                }
            }
            _ if sheet.is_some() => return Err(no_sheets().within(name)),
            text => Self::from_text(text, size).within(&name)?,
        };
        reader.place.insert_str(0, &name);
        Ok(reader)
    }

    /// The file and sheet, as messages name them.
    pub fn place(&self) -> &str {
        &self.place
    }

    /// The first rows, or all of them if the table is short or does not stream.
    pub fn head(&self) -> &Table {
        &self.sheet.table
    }

    /// About how many rows the table has, for showing progress. `None` for a long pipe.
    pub(crate) fn estimated_rows(&self) -> Option<u64> {
        let read = self.head().rows().len() as u64;
        match &self.rest {
            Some(rest) => Some(read.saturating_mul(self.size?) / rest.bytes_read().max(1)),
            None => Some(read),
        }
    }

    /// The rows after row `header` of the [`head`](Self::head).
    pub fn rows_below(self, header: usize) -> Rows {
        self.rows_from(header + 1)
    }

    /// The whole table in memory.
    pub fn into_table(self) -> Result<Table> {
        let place = self.place.clone();
        self.into_sheet().map(|sheet| sheet.table).within(place)
    }

    /// The same table with only the selected cells.
    pub(crate) fn select(self, selection: Selection) -> Result<Self> {
        if selection.is_whole() {
            return Ok(self);
        }
        let (place, size, has_other_sheets) =
            (self.place.clone(), self.size, self.has_other_sheets);
        let sheet = self.into_sheet().and_then(|sheet| selection.apply(sheet)).within(&place)?;
        Ok(Self { place, sheet, rest: None, size, has_other_sheets })
    }

    pub(crate) fn has_other_sheets(&self) -> bool {
        self.has_other_sheets
    }

    pub(crate) fn sheet(&self) -> &Sheet {
        &self.sheet
    }

    pub(crate) fn rows_from(self, first: usize) -> Rows {
        let head = self.sheet.table.into_rows().into_iter().skip(first);
        Rows { place: self.place, head, blank_records: self.sheet.blank_records, rest: self.rest }
    }

    fn from_text(content: Content, size: Option<u64>) -> Result<Self> {
        let whole =
            |sheet| Self { place: String::new(), sheet, rest: None, size, has_other_sheets: false };
        let mut rows = match content {
            Content::Delimited(separator, reader) => Delimited::new(reader, separator)?,
            Content::Frame(frame) => return Ok(whole(typed::read(&frame, usize::MAX)?)),
            Content::Arff(text) => return Ok(whole(arff::read(&text)?)),
            Content::Ts(text) => return Ok(whole(ts::read(&text)?)),
            #[cfg(feature = "parquet")]
            Content::Parquet(bytes) => return Ok(whole(parquet::read(bytes)?)),
            #[cfg(not(feature = "parquet"))]
            Content::Parquet(_bytes) => {
                return Err(crate::FileProblem::NeedsFeature {
                    format: "a Parquet file",
                    feature: "parquet",
                }
                .into());
            }
            #[cfg(feature = "html")]
            Content::Html(text) => return Ok(whole(html::read(&text)?)),
            #[cfg(not(feature = "html"))]
            Content::Html(_text) => {
                return Err(crate::FileProblem::NeedsFeature {
                    format: "an HTML table",
                    feature: "html",
                }
                .into());
            }
            _ => return Err(Error::malformed("this is not a table in CSV, TSV, XLSX or HTML")),
        };
        let mut sheet = Sheet { has_semicolons: rows.separator == b';', ..Sheet::default() };
        while let Some(row) = rows.next_row()? {
            sheet.push(row)?;
            let count = sheet.table.rows().len();
            if count >= HEAD_ROWS || (count > 2 && rows.bytes_read() > HEAD_BYTES) {
                return Ok(Self { rest: Some(rows), ..whole(sheet) });
            }
        }
        Ok(whole(sheet))
    }

    pub(crate) fn into_sheet(mut self) -> Result<Sheet> {
        if let Some(rest) = &mut self.rest {
            while let Some(row) = rest.next_row()? {
                self.sheet.push(row)?;
                limits::check("bytes in the file", rest.bytes_read() as usize, limits::FILE_BYTES)?;
            }
        }
        Ok(self.sheet)
    }
}

impl Rows {
    /// The one mark between the cells of text that is still to be read.
    pub(crate) fn separator(&self) -> Option<u8> {
        self.rest.as_ref().map(|rest| rest.separator).filter(|&mark| mark != b' ')
    }
}

impl Iterator for Rows {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Result<Row>> {
        if let Some(row) = self.head.next() {
            return Some(Ok(row));
        }
        loop {
            match self.rest.as_mut()?.next_row() {
                Ok(Some(row)) if row.is_blank() => keep_blank(&mut self.blank_records, &row),
                row => return row.within(&self.place).transpose(),
            }
        }
    }
}

impl Sheet {
    pub(crate) fn push(&mut self, row: Row) -> Result<()> {
        self.cells += row.width();
        self.bytes += row.text_len();
        if row.is_blank() && !self.omits_blanks {
            keep_blank(&mut self.blank_records, &row);
        }
        self.table.push(row);
        limits::check("rows in the table", self.table.rows().len(), limits::TABLE_ROWS)?;
        limits::check("cells in the table", self.cells, limits::TABLE_CELLS)?;
        limits::check("bytes of text in the table", self.bytes, limits::WORKBOOK_BYTES)
    }

    /// The same kind of table, without its rows.
    pub(crate) fn emptied(&self) -> Self {
        Self {
            table: self.table.emptied(),
            omits_blanks: self.omits_blanks,
            has_semicolons: self.has_semicolons,
            ..Self::default()
        }
    }

    /// The decimal mark to read with, given what the numbers have shown.
    pub(crate) fn decimal(&self, shown: Decimal) -> Decimal {
        if shown == Decimal::Unknown && self.has_semicolons { Decimal::Mixed } else { shown }
    }

    /// The fewest cells that a row must have if `last` is its last column with a header.
    pub(crate) fn least_width(&self, last: usize) -> usize {
        if self.omits_blanks { 0 } else { last + 1 }
    }
}

fn keep_blank(records: &mut Vec<BlankRecord>, row: &Row) {
    records.extend(
        (records.len() < limits::TABLE_ROWS)
            .then(|| BlankRecord { line: row.line(), width: row.width() }),
    );
}

/// All of a table that is in some kind of text.
pub(crate) fn read_text(content: Content, size: Option<u64>) -> Result<Sheet> {
    TableReader::from_text(content, size)?.into_sheet()
}

pub(crate) fn no_sheets() -> Error {
    Error::malformed("a sheet was asked for, but this file has none")
}

pub(crate) fn check_not_cut(row: &Row, least_width: usize) -> Result<()> {
    if row.width() >= least_width {
        return Ok(());
    }
    Err(Error::malformed(format!(
        "row {} ends after {} of {least_width} cells; the file is cut off, or separators are missing",
        row.line(),
        row.width()
    )))
}

/// What to tell the user of the rows above a header, if there are any.
pub(crate) fn title_note(rows: &[Row], header: usize) -> Option<String> {
    let line = rows.get(header)?.line();
    (header > 0).then(|| format!("the table begins in row {line}; the rows above it were skipped"))
}

pub(crate) fn outside_header(row: &Row, column: usize, text: &str) -> Error {
    let message = format!(
        "{} is in a column that the header does not name; name the column, or remove the cell",
        quoted(text)
    );
    Error::malformed(message).within(row.place(column))
}

/// Whether a spreadsheet's row or column of sums would have this name.
pub(crate) fn is_total(name: &str) -> bool {
    ["total", "totals", "sum"].iter().any(|word| word.eq_ignore_ascii_case(name))
}

/// Whether these are 0, 1, 2 and so on, or 1, 2, 3.
pub(crate) fn counts_up<'a>(texts: impl Iterator<Item = &'a str>) -> bool {
    let mut numbers = texts.map(|text| text.parse::<usize>().ok());
    match numbers.next().flatten() {
        Some(first @ 0..=1) => numbers.zip(first + 1..).all(|(found, next)| found == Some(next)),
        _ => false,
    }
}

//! Reads a table of observations into a frame.

mod header;
mod layout;
mod long;
mod series;
mod stream;

use fcm_data::schema::{ColumnChoice, PlainUnit, Spelling, is_remark, looks_like_amount};
use fcm_data::{Column, Decimal, Frame, Note, Row, Values};
use header::Header;
pub use long::{Irregular, LongSeries, Piece};
pub use series::{
    HistoryOptions, LoadedHistory, LoadedSeries, SeriesOptions, TimeColumn, read_history,
    read_runs, read_series,
};
pub use stream::{Arrival, StreamReader};

use crate::error::Within;
use crate::table::{Sheet, check_not_cut, outside_header};
use crate::{ColumnKind, Error, Input, Result, Rows, Selection, TableReader, limits};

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
    notes: Vec<Note>,
    series_column: Option<&'static str>,
}

/// Where a table lies in its file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TableOptions {
    /// The sheet of a workbook, by name or number. By default, the first that holds a table.
    pub sheet: Option<String>,
    /// Which of its cells are read, and which way round.
    pub selection: Selection,
    /// Which row names the columns.
    pub header: HeaderRow,
}

/// Which row names a table's columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HeaderRow {
    /// The one that the rows below show, if any.
    #[default]
    Recognised,
    /// This one, from 1.
    Line(usize),
    /// None: every row is a record.
    Absent,
}

/// A frame that has been read.
#[derive(Clone, Debug)]
pub struct LoadedFrame {
    /// The columns that were not skipped.
    pub frame: Frame,
    /// The lines among its rows that have every cell, and no value in any, such as `,,`.
    pub blank_records: Vec<usize>,
    /// The file and sheet, as messages name them.
    pub place: String,
    /// Whatever the reader skipped or assumed, for the user to see.
    pub notes: Vec<Note>,
}

impl TableOptions {
    pub(crate) fn in_sheet(sheet: Option<&str>) -> Self {
        Self { sheet: sheet.map(str::to_owned), ..Self::default() }
    }

    pub(crate) fn open(&self, input: Input, notes: &mut Vec<Note>) -> Result<TableReader> {
        let has_numbers = |row: &&Row| row.filled().any(|(_, text)| looks_like_amount(text));
        let is_table =
            |sheet: &Sheet| sheet.table.rows().iter().filter(has_numbers).nth(1).is_some();
        let reader =
            TableReader::open_where(input, self.sheet.as_deref(), self.selection.range, is_table)?;
        notes.extend(
            (self.sheet.is_none() && reader.has_other_sheets()).then_some(Note::OnlyThisSheet),
        );
        reader.select(self.selection)
    }
}

impl FrameReader {
    /// Opens a table and finds its header. In a workbook it reads the given sheet, or else the first
    /// that holds a table.
    ///
    /// # Errors
    /// If the file is damaged or too large, or has no such sheet or no table.
    pub fn open(input: Input, sheet: Option<&str>) -> Result<Self> {
        Self::open_with(input, &TableOptions::in_sheet(sheet))
    }

    /// As [`open`](Self::open), for a table of which more is known.
    pub fn open_with(input: Input, options: &TableOptions) -> Result<Self> {
        let mut notes = Vec::new();
        let reader = options.open(input, &mut notes)?;
        let place = reader.place().to_owned();
        let header = Header::of(reader.sheet(), options.header, &mut notes).within(&place)?;
        Ok(Self {
            place,
            decimal: reader.sheet().decimal(reader.head().decimal()),
            least_width: header.last_numeric.map_or(0, |last| reader.sheet().least_width(last)),
            series_column: reader.sheet().series_column,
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

    /// The column that names each row's series, if the file's format is one of whole series.
    pub fn series_column(&self) -> Option<&'static str> {
        self.series_column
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
    ///
    /// # Errors
    /// If there is no such column.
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
        self.header.kinds[column] = Some(kind);
    }

    /// Changes how the columns with these headings or numbers are read, and gives their headings.
    pub fn declare(&mut self, columns: &[String], kind: ColumnKind) -> Result<Vec<String>> {
        for name in columns {
            self.set_kind(self.find(name)?, kind);
        }
        self.headings(columns)
    }

    /// The headings of the columns with these headings or numbers.
    pub fn headings(&self, columns: &[String]) -> Result<Vec<String>> {
        columns.iter().map(|name| Ok(self.names()[self.find(name)?].clone())).collect()
    }

    /// The same choice, by the column's heading.
    pub(crate) fn named_choice(&self, choice: &ColumnChoice) -> Result<ColumnChoice> {
        let ColumnChoice::Named(name) = choice else { return Ok(choice.clone()) };
        Ok(ColumnChoice::Named(self.names()[self.find(name)?].clone()))
    }

    /// The same spelling, with each column that it names under its heading.
    pub fn named_in(&self, spelling: &Spelling) -> Result<Spelling> {
        named_in(&self.header, spelling).within(&self.place)
    }

    /// Reads every row, and each column as its cells show. Totals and footers are left out.
    ///
    /// # Errors
    /// If a row is cut off or too wide, a cell does not suit its column, or a limit is passed.
    pub fn read(self) -> Result<LoadedFrame> {
        let LoadedFrame { frame, blank_records, place, mut notes } = self.read_cells()?;
        let (frame, more) = frame.typed(&Spelling::default()).within(&place)?;
        notes.extend(more);
        Ok(LoadedFrame { frame, blank_records, place, notes })
    }

    /// Reads every row as it is written, for a [`Schema`](fcm_data::schema::Schema) to make sense of.
    pub fn read_cells(mut self) -> Result<LoadedFrame> {
        let none = || Error::malformed("there are no rows below the header");
        self.read_piece(usize::MAX)?.ok_or_else(|| none().within(&self.place))
    }

    /// As [`read_cells`](Self::read_cells), for about the next `most` rows. `None` if no record is left.
    pub(crate) fn read_piece(&mut self, most: usize) -> Result<Option<LoadedFrame>> {
        let Self { place, header, decimal, least_width, rows, notes, .. } = self;
        let (place, mut notes) = (place.clone(), std::mem::take(notes));
        let mut builder = Builder::new(header, *least_width);
        // Remarks that do not fit the columns wait until a further record shows that they are no footer.
        let mut waiting: Vec<Row> = Vec::new();
        for row in rows.by_ref() {
            let row = row?;
            let is_footer =
                waiting.len() < FOOTER_ROWS && builder.is_misfit_remark(&row, !waiting.is_empty());
            waiting.push(row);
            if !is_footer {
                waiting.drain(..).try_for_each(|row| builder.push(&row)).within(&place)?;
            }
            if builder.lines.len() >= most {
                break;
            }
        }
        if builder.lines.is_empty() {
            return Ok(None);
        }
        notes.extend(waiting.iter().map(|row| {
            let first = row.filled().next().map_or("", |(_, text)| text);
            Note::Footer { line: row.line(), text: first.chars().take(60).collect() }
        }));
        let within = builder.lines[0]..builder.lines[builder.lines.len() - 1];
        let blanks = rows
            .blank_records
            .iter()
            .filter(|blank| blank.width == header.names.len() && within.contains(&blank.line));
        let blank_records = blanks.map(|blank| blank.line).collect();
        Ok(Some(LoadedFrame {
            blank_records,
            frame: builder.finish(*decimal).within(&place)?,
            place,
            notes,
        }))
    }
}

pub(crate) fn named_in(header: &Header, spelling: &Spelling) -> Result<Spelling> {
    let named = |given: &PlainUnit| {
        Ok(PlainUnit {
            column: header.names[header.column(&given.column)?].clone(),
            ..given.clone()
        })
    };
    Ok(Spelling {
        units: spelling.units.iter().map(named).collect::<Result<_>>()?,
        ..spelling.clone()
    })
}

/// The columns as they fill.
pub(crate) struct Builder {
    width: usize,
    least_width: usize,
    columns: Vec<Column>,
    lines: Vec<usize>,
    /// How many of the file's columns lie left of the table.
    margin: usize,
}

impl Builder {
    pub(crate) fn new(header: &Header, least_width: usize) -> Self {
        Self {
            width: header.names.len(),
            least_width,
            columns: header.columns(),
            lines: Vec::new(),
            margin: 0,
        }
    }

    pub(crate) fn without(mut self, positions: &[usize]) -> Self {
        self.columns.retain(|column| !positions.contains(&column.position));
        self
    }

    pub(crate) fn push(&mut self, row: &Row) -> Result<()> {
        check_fits(row, self.least_width, self.width)?;
        let cells = (self.lines.len() + 1).saturating_mul(self.columns.len());
        limits::check("values in the table", cells, limits::FRAME_VALUES)?;
        for Column { position, values, .. } in &mut self.columns {
            match values {
                Values::Cells(cells) => cells.push_from(row, *position),
                Values::Labels(labels) => {
                    labels.push(Some(row.text(*position)).filter(|text| !text.is_empty()))
                }
                Values::Numbers(_) | Values::Dates(_) => {}
            }
        }
        self.lines.push(row.line());
        self.margin = row.place(0).column - 1;
        Ok(())
    }

    pub(crate) fn finish(self, decimal: Decimal) -> Result<Frame> {
        Ok(Frame::from_file(self.columns, self.lines, self.width)?
            .with_decimal(decimal)
            .with_margin(self.margin))
    }

    /// Whether a row has too few or too many cells for a record, and reads as a remark.
    fn is_misfit_remark(&self, row: &Row, follows_one: bool) -> bool {
        let is_set_off =
            || follows_one || self.lines.last().is_some_and(|last| row.line() > last + 1);
        check_fits(row, self.least_width, self.width).is_err()
            && row.filled().next().is_some_and(|(_, text)| {
                is_remark(text) || (is_set_off() && !looks_like_amount(text))
            })
            && !fcm_data::looks_like_date(row.text(0))
            && (is_set_off() || !row.filled().any(|(_, text)| fcm_data::looks_like_number(text)))
    }
}

/// A row that is short may have been cut inside its last cell, so none of it is trusted.
pub(crate) fn check_fits(row: &Row, least_width: usize, width: usize) -> Result<()> {
    match row.filled().next_back() {
        Some((column, text)) if column >= width => Err(outside_header(row, column, text)),
        _ => check_not_cut(row, least_width),
    }
}

mod cells;
mod labels;

use std::borrow::Cow;

pub use cells::{CellKind, Cells};
use jiff::civil::DateTime;
pub use labels::Labels;

use crate::error::check_len;
use crate::schema::fold_label;
use crate::text::date;
use crate::{Decimal, Error, Fault, Place, Result, Row};

/// Named columns, all of one length.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    columns: Vec<Column>,
    lines: Vec<usize>,
    /// How many columns its file has, read or not.
    file_width: usize,
    /// What its file shows of the decimal mark, beyond these columns.
    decimal: Decimal,
    /// How many of its file's columns lie left of the table.
    margin: usize,
    /// Whether its columns' types were declared, as a data frame's are.
    is_typed: bool,
}

/// One column of a [`Frame`].
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its heading, which may be empty. In a file without a header, its number from 1.
    pub name: String,
    /// Its place in the file, from 0.
    pub position: usize,
    /// What it holds.
    pub values: Values,
}

/// What a [`Column`] holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// NaN stands for a missing value.
    Numbers(Vec<f64>),
    /// Text.
    Labels(Labels),
    /// Dates and times. A time alone lies on 1 January 2000.
    Dates(Vec<Option<DateTime>>),
    /// Cells that have not been read yet.
    Cells(Cells),
}

impl Frame {
    /// A frame whose rows come from these lines of a file with `file_width` columns.
    pub fn from_file(columns: Vec<Column>, lines: Vec<usize>, file_width: usize) -> Result<Self> {
        let check =
            |column: &Column| check_len("values in each column", lines.len(), column.values.len());
        columns.iter().try_for_each(check)?;
        Ok(Self {
            columns,
            lines,
            file_width,
            decimal: Decimal::Unknown,
            margin: 0,
            is_typed: false,
        })
    }

    /// A frame of named columns.
    ///
    /// # Errors
    /// [`Error::Shape`] if the columns differ in length.
    pub fn new<S: Into<String>>(columns: impl IntoIterator<Item = (S, Values)>) -> Result<Self> {
        let column = |(position, (name, values)): (_, (S, _))| Column {
            name: name.into(),
            position,
            values,
        };
        let columns: Vec<_> = columns.into_iter().enumerate().map(column).collect();
        let rows = columns.first().map_or(0, |first| first.values.len());
        let width = columns.len();
        Self::from_file(columns, (1..=rows).collect(), width)
    }

    /// Says what the file shows of its decimal mark. [`Decimal::Mixed`] means that it may be either.
    #[must_use]
    pub fn with_decimal(self, decimal: Decimal) -> Self {
        Self { decimal, ..self }
    }

    /// Says how many of the file's columns lie left of the table, for the places in messages.
    #[must_use]
    pub fn with_margin(self, margin: usize) -> Self {
        Self { margin, ..self }
    }

    /// Says that its columns' types were declared, as a data frame's are, and so outrank guesses. Exact labels
    /// are then never IDs, and numbers are dates only as the times of a series. A number is a code for a
    /// missing value only where that is beyond doubt, and its column has no missing value of its own.
    #[must_use]
    pub fn with_declared_types(self) -> Self {
        Self { is_typed: true, ..self }
    }

    /// The frame without the `ignored` columns, and with the `categorical` ones as labels.
    ///
    /// # Errors
    /// [`Error::NoColumn`].
    pub fn declaring(&self, ignored: &[String], categorical: &[String]) -> Result<Cow<'_, Self>> {
        let find =
            |names: &[String]| names.iter().map(|name| self.find(name)).collect::<Result<Vec<_>>>();
        let (ignored, categorical) = (find(ignored)?, find(categorical)?);
        if ignored.is_empty() && categorical.is_empty() {
            return Ok(Cow::Borrowed(self));
        }
        let kept = self.columns.iter().enumerate().filter(|(index, _)| !ignored.contains(index));
        let columns = kept.map(|(index, column)| match categorical.contains(&index) {
            true => column.with(Values::Labels(column.values.as_labels().into_owned())),
            false => column.clone(),
        });
        Ok(Cow::Owned(self.with_columns(columns.collect())))
    }

    /// One row's cells, under its line. Like indexing, it panics if there is no such row.
    pub fn row(&self, row: usize) -> Row {
        let mut cells = Row::new(self.lines[row]);
        for Column { values, .. } in &self.columns {
            match values {
                Values::Numbers(numbers) if numbers[row].is_finite() => {
                    cells.push_number(numbers[row])
                }
                Values::Labels(labels) => cells.push_text(labels.get(row).unwrap_or_default()),
                Values::Cells(texts) => cells.push_text(texts.get(row)),
                _ => cells.push_text(&values.text(row)),
            }
        }
        cells
    }

    /// The columns, from the left.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The index of the column with this name. An exact match wins over one in another letter case.
    ///
    /// # Errors
    /// [`Error::NoColumn`].
    pub fn find(&self, name: &str) -> Result<usize> {
        let position = |is_match: &dyn Fn(&str) -> bool| {
            self.columns.iter().position(|column| is_match(&column.name))
        };
        position(&|heading| heading == name)
            .or_else(|| position(&|heading| fold_label(heading) == fold_label(name)))
            .ok_or_else(|| Error::NoColumn(name.to_owned()))
    }

    /// The heading at each place in the file. That of a column which was not read is empty.
    pub fn headings(&self) -> Vec<String> {
        let mut headings = vec![String::new(); self.file_width];
        for column in self.columns.iter().filter(|column| column.position < self.file_width) {
            headings[column.position].clone_from(&column.name);
        }
        headings
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// The line that each row comes from, for messages.
    pub fn lines(&self) -> &[usize] {
        &self.lines
    }

    pub(crate) fn column(&self, name: &str) -> Result<&Column> {
        Ok(&self.columns[self.find(name)?])
    }

    pub(crate) fn is_typed(&self) -> bool {
        self.is_typed
    }

    pub(crate) fn decimal(&self) -> Decimal {
        self.decimal
    }

    /// The same rows with other columns.
    pub(crate) fn with_columns(&self, columns: Vec<Column>) -> Self {
        Self { columns, lines: self.lines.clone(), ..*self }
    }

    pub(crate) fn pick(&self, rows: &[usize]) -> Self {
        let columns = self.columns.iter().map(|column| column.with(column.values.pick(rows)));
        let lines = rows.iter().map(|&row| self.lines[row]).collect();
        Self { columns: columns.collect(), lines, ..*self }
    }

    /// Where each of its rows is in the frame that it was picked from.
    pub fn rows_in(&self, source: &Self) -> impl Iterator<Item = usize> {
        let is_whole = self.rows() == source.rows();
        let place = move |(row, line)| {
            if is_whole { row } else { source.lines.partition_point(|other| other < line) }
        };
        self.lines.iter().enumerate().map(place)
    }

    /// Where a cell is in its file. Like indexing, it panics if there is no such row.
    pub fn place(&self, column: &Column, row: usize) -> Place {
        Place { row: self.lines[row], column: self.margin + column.position + 1 }
    }

    pub(crate) fn error_at(&self, column: &Column, row: usize, fault: Fault) -> Error {
        Error::At { place: self.place(column, row), fault: fault.into() }
    }
}

impl Column {
    pub(crate) fn with(&self, values: Values) -> Self {
        Self { name: self.name.clone(), position: self.position, values }
    }

    /// Its heading or, if it has none, its number.
    pub(crate) fn title(&self) -> String {
        if self.name.is_empty() { (self.position + 1).to_string() } else { self.name.clone() }
    }

    /// The beginning of a cell, for a message.
    pub(crate) fn excerpt(&self, row: usize) -> String {
        self.values.text(row).chars().take(60).collect()
    }
}

impl Values {
    /// The number of rows.
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Labels(labels) => labels.codes().len(),
            Self::Dates(dates) => dates.len(),
            Self::Cells(cells) => cells.len(),
        }
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether a row has no value.
    pub fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Numbers(numbers) => numbers[row].is_nan(),
            Self::Labels(labels) => labels.codes()[row].is_none(),
            Self::Dates(dates) => dates[row].is_none(),
            Self::Cells(cells) => cells.get(row).is_empty(),
        }
    }

    /// A row's value as text, which is empty if it is missing. A date is in ISO form.
    pub fn text(&self, row: usize) -> String {
        match self {
            _ if self.is_missing(row) => String::new(),
            Self::Numbers(numbers) => numbers[row].to_string(),
            Self::Labels(labels) => labels.get(row).unwrap_or_default().to_owned(),
            Self::Dates(dates) => dates[row].map(date::iso_text).unwrap_or_default(),
            Self::Cells(cells) => cells.get(row).to_owned(),
        }
    }

    /// The numbers, if it holds those.
    pub fn numbers(&self) -> Option<&[f64]> {
        if let Self::Numbers(numbers) = self { Some(numbers) } else { None }
    }

    /// The dates, if it holds those.
    pub fn dates(&self) -> Option<&[Option<DateTime>]> {
        if let Self::Dates(dates) = self { Some(dates) } else { None }
    }

    /// The values as labels, whatever they are.
    pub fn as_labels(&self) -> Cow<'_, Labels> {
        let mut labels = Labels::default();
        match self {
            Self::Labels(labels) => return Cow::Borrowed(labels),
            Self::Cells(cells) => {
                cells.iter().for_each(|text| labels.push(Some(text).filter(|_| !text.is_empty())));
            }
            _ => (0..self.len()).for_each(|row| {
                labels.push((!self.is_missing(row)).then(|| self.text(row)).as_deref())
            }),
        }
        Cow::Owned(labels)
    }

    fn pick(&self, rows: &[usize]) -> Self {
        match self {
            Self::Numbers(numbers) => Self::Numbers(rows.iter().map(|&row| numbers[row]).collect()),
            Self::Labels(labels) => Self::Labels(labels.pick(rows)),
            Self::Dates(dates) => Self::Dates(rows.iter().map(|&row| dates[row]).collect()),
            Self::Cells(cells) => Self::Cells(cells.pick(rows)),
        }
    }
}

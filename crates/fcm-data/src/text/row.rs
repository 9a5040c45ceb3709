use std::fmt;

use crate::{Decimal, NumberError, parse_number};

/// One row of a table. Cells are indexed from 0, have no outer spaces, and are blank past the end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    line: usize,
    /// The cells, end to end.
    text: String,
    ends: Vec<usize>,
    /// Marks the cells that a spreadsheet stored as numbers, whose decimal point is beyond doubt.
    is_stored_number: Vec<bool>,
    /// How many of the file's columns lie left of the first cell.
    columns_cut: usize,
}

/// A cell's place as the user's editor shows it, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The row or line.
    pub row: usize,
    /// The column.
    pub column: usize,
}

/// A cell that should hold a number and does not.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {found:?} {problem}")]
pub struct CellError {
    /// Where it is.
    pub place: Place,
    /// The beginning of what it holds.
    pub found: String,
    /// What is wrong with that.
    pub problem: NumberError,
}

impl Row {
    /// A row without cells, at this line of its file.
    pub fn new(line: usize) -> Self {
        Self { line, ..Self::default() }
    }

    /// A row of text cells.
    pub fn from_cells<S: AsRef<str>>(line: usize, cells: impl IntoIterator<Item = S>) -> Self {
        let mut row = Self::new(line);
        cells.into_iter().for_each(|cell| row.push_text(cell.as_ref()));
        row
    }

    /// Adds a cell.
    pub fn push_text(&mut self, text: &str) {
        self.text.push_str(text.trim());
        self.ends.push(self.text.len());
    }

    /// Adds a cell that is known to be a number.
    pub fn push_number(&mut self, number: f64) {
        self.is_stored_number.resize(self.ends.len(), false);
        self.is_stored_number.push(true);
        let is_extreme = number != 0.0 && !(1e-9..1e21).contains(&number.abs());
        self.push_text(&if is_extreme { format!("{number:e}") } else { number.to_string() });
    }

    /// Adds a copy of another row's cell.
    pub fn push_cell(&mut self, source: &Self, column: usize) {
        if source.is_stored_number(column) {
            self.is_stored_number.resize(self.ends.len(), false);
            self.is_stored_number.push(true);
        }
        self.push_text(source.text(column));
    }

    /// A row of just these columns, whose cells keep their places in the file.
    #[must_use]
    pub fn part(&self, columns: std::ops::Range<usize>) -> Self {
        let columns_cut = self.columns_cut + columns.start;
        let mut part = Self { columns_cut, ..Self::new(self.line) };
        (columns.start..columns.end.min(self.width())).for_each(|at| part.push_cell(self, at));
        part
    }

    /// The row's number in its file, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The number of cells, blank ones included.
    pub fn width(&self) -> usize {
        self.ends.len()
    }

    /// Whether every cell is blank.
    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    /// The number of bytes in all cells together.
    pub fn text_len(&self) -> usize {
        self.text.len()
    }

    /// One cell's text.
    pub fn text(&self, column: usize) -> &str {
        let Some(&end) = self.ends.get(column) else { return "" };
        &self.text[column.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    /// The cells that are not blank, with their columns.
    pub fn filled(&self) -> impl DoubleEndedIterator<Item = (usize, &str)> {
        (0..self.width()).map(|column| (column, self.text(column))).filter(|c| !c.1.is_empty())
    }

    /// One cell's place.
    pub fn place(&self, column: usize) -> Place {
        Place { row: self.line, column: self.columns_cut + column + 1 }
    }

    /// One cell as a finite number, or `None` if it is blank.
    pub fn number(&self, column: usize, decimal: Decimal) -> Result<Option<f64>, CellError> {
        let text = self.text(column);
        if text.is_empty() {
            return Ok(None);
        }
        let decimal = if self.is_stored_number(column) { Decimal::Point } else { decimal };
        parse_number(text, decimal).map(Some).map_err(|problem| CellError {
            place: self.place(column),
            found: text.chars().take(60).collect(),
            problem,
        })
    }

    pub(crate) fn is_stored_number(&self, column: usize) -> bool {
        self.is_stored_number.get(column) == Some(&true)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row {}, column {}", self.row, self.column)
    }
}

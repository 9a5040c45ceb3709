use crate::Row;

/// A column's cells as they were written, before a [`Schema`](crate::schema::Schema) reads them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cells {
    /// The cells, end to end.
    text: String,
    /// Where each ends, in the low 32 bits. Whole offsets would take more memory than a short number's text.
    ends: Vec<u32>,
    /// For each time that those bits overflow, the row in which they do.
    overflows: Vec<usize>,
    /// Marks the cells that a spreadsheet stored as numbers, whose decimal point is beyond doubt.
    is_stored_number: Vec<bool>,
    kind: Option<CellKind>,
}

/// What cells are known to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellKind {
    /// Numbers.
    Numbers,
    /// Labels, even if they look like numbers.
    Labels,
    /// Strings, which may spell amounts or dates. Digits alone are labels.
    Text,
    /// Dates or times.
    Dates,
}

impl Cells {
    /// No cells yet. Without a kind, their values decide it.
    pub fn new(kind: Option<CellKind>) -> Self {
        Self { kind, ..Self::default() }
    }

    /// Adds a cell.
    pub fn push(&mut self, text: &str) {
        self.push_cell(text.trim(), false);
    }

    /// Adds one cell of a table's row.
    pub fn push_from(&mut self, row: &Row, column: usize) {
        self.push_cell(row.text(column), row.is_stored_number(column));
    }

    /// One row's text.
    pub fn get(&self, row: usize) -> &str {
        &self.text[row.checked_sub(1).map_or(0, |before| self.end(before))..self.end(row)]
    }

    fn end(&self, row: usize) -> usize {
        let overflows = self.overflows.partition_point(|&first| first <= row) as u64;
        (overflows << u32::BITS | u64::from(self.ends[row])) as usize
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|row| self.get(row))
    }

    /// What they are known to hold.
    pub fn kind(&self) -> Option<CellKind> {
        self.kind
    }

    pub(crate) fn is_stored_number(&self, row: usize) -> bool {
        self.is_stored_number.get(row) == Some(&true)
    }

    pub(crate) fn pick(&self, rows: &[usize]) -> Self {
        let mut picked = Self::new(self.kind);
        rows.iter().for_each(|&row| picked.push_cell(self.get(row), self.is_stored_number(row)));
        picked
    }

    fn push_cell(&mut self, text: &str, is_stored_number: bool) {
        if is_stored_number {
            self.is_stored_number.resize(self.ends.len(), false);
            self.is_stored_number.push(true);
        }
        self.text.push_str(text);
        self.overflows.resize((self.text.len() as u64 >> u32::BITS) as usize, self.ends.len());
        self.ends.push(self.text.len() as u32);
    }
}

impl<S: AsRef<str>> FromIterator<S> for Cells {
    fn from_iter<I: IntoIterator<Item = S>>(texts: I) -> Self {
        let mut cells = Self::default();
        texts.into_iter().for_each(|text| cells.push(text.as_ref()));
        cells
    }
}

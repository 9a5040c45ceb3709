use crate::{Decimal, Row};

/// The rows of a file or sheet, without the blank ones. Titles and headers are rows like any other,
/// since only the reader of a table knows what its header should look like.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    rows: Vec<Row>,
    decimal: Decimal,
    separator_lines: Vec<usize>,
}

impl Table {
    /// A table of these rows.
    pub fn new(rows: impl IntoIterator<Item = Row>) -> Self {
        let mut table = Self::default();
        rows.into_iter().for_each(|row| table.push(row));
        table
    }

    /// A table without rows, which keeps the decimal mark that this one's have shown.
    #[must_use]
    pub fn emptied(&self) -> Self {
        Self { decimal: self.decimal, ..Self::default() }
    }

    /// Adds a row, unless it is blank.
    pub fn push(&mut self, row: Row) {
        if row.width() > 1 && row.is_blank() {
            self.separator_lines.push(row.line());
        }
        if !row.is_blank() {
            let typed = row.filled().filter(|&(column, _)| !row.is_stored_number(column));
            self.decimal = typed.fold(self.decimal, |decimal, (_, text)| decimal.after(text));
            self.rows.push(row);
        }
    }

    /// The rows that are not blank.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The rows that are not blank.
    pub fn into_rows(self) -> Vec<Row> {
        self.rows
    }

    /// The decimal mark that the table's numbers show.
    pub fn decimal(&self) -> Decimal {
        self.decimal
    }

    /// The lines that hold separators and nothing else. Where a blank means 0, they are rows.
    pub fn separator_lines(&self) -> &[usize] {
        &self.separator_lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blank_rows_are_dropped_and_places_kept() {
        let rows = [(1, ["a", " b "]), (2, ["", " "]), (3, ["x", "0.5"]), (4, ["", ""])];
        let table = Table::new(rows.map(|(line, cells)| Row::from_cells(line, cells)));
        assert_eq!((table.rows().len(), table.separator_lines()), (2, &[2, 4][..]));
        assert_eq!([table.rows()[0].text(1), table.rows()[0].text(9)], ["b", ""]);
        let error = table.rows()[1].number(0, table.decimal()).unwrap_err();
        assert!(error.to_string().starts_with(r#"row 3, column 1: "x" is not a number"#));
    }

    #[test]
    fn a_stored_number_is_exact_beside_typed_decimal_commas() {
        let mut row = Row::from_cells(1, ["0,5", "1.234"]);
        let stored = [1.234, 5e-324, -1e300];
        stored.into_iter().for_each(|number| row.push_number(number));
        let table = Table::new([row]);
        let read = |column| table.rows()[0].number(column, table.decimal());
        assert!(read(1).is_err());
        assert_eq!([2, 3, 4].map(read), stored.map(|number| Ok(Some(number))));
    }
}

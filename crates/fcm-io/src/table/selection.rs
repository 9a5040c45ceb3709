//! Takes a part of a table, or turns it on its side, before anything is read from it.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use fcm_data::Row;

use super::Sheet;
use crate::error::quoted;
use crate::{Error, Result, limits};

/// Which cells of a table are read, and which way round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// The cells to read, as they lie in the file. By default, all.
    pub range: Option<CellRange>,
    /// Whether each column is then read as a row. Messages count in the table so turned.
    pub transpose: bool,
}

/// A block of cells, written as in a spreadsheet: `B2:E9`, the columns `B:E`, or the rows `2:9`.
/// `B2:E` runs to the last row, and `B2` to the last row and column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellRange {
    first: Corner,
    last: Corner,
}

/// Counted from 1. `None` is the table's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Corner {
    column: Option<usize>,
    row: Option<usize>,
}

impl Selection {
    /// Whether it leaves a table as it is.
    pub fn is_whole(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn apply(&self, sheet: Sheet) -> Result<Sheet> {
        if !self.is_whole() && !sheet.declared.is_empty() {
            let message = "this file declares its columns, so it cannot be cut or transposed";
            return Err(Error::malformed(message));
        }
        let sheet = match self.range {
            Some(range) => range.cut(&sheet)?,
            None => sheet,
        };
        if self.transpose { transposed(&sheet) } else { Ok(sheet) }
    }
}

impl CellRange {
    fn columns(&self) -> Range<usize> {
        self.first.column.map_or(0, |first| first - 1)..self.last.column.unwrap_or(usize::MAX)
    }

    fn has_row(&self, row: usize) -> bool {
        (self.first.row.unwrap_or(0)..=self.last.row.unwrap_or(usize::MAX)).contains(&row)
    }

    #[cfg(feature = "workbook")]
    pub(crate) fn contains(&self, place: fcm_data::Place) -> bool {
        self.has_row(place.row) && self.columns().contains(&(place.column - 1))
    }

    pub(crate) fn cut(&self, sheet: &Sheet) -> Result<Sheet> {
        let (rows, mut part) = (sheet.table.rows(), sheet.emptied());
        let mut blank_lines = sheet.table.separator_lines().iter().copied().peekable();
        let blank = |line| Row::from_cells(line, ["", ""]);
        // A cell of text with line breaks takes several lines, and one row of a spreadsheet.
        let mut extra_lines = 0;
        for (index, row) in rows.iter().enumerate() {
            while let Some(line) = blank_lines.next_if(|&line| line < row.line()) {
                if self.has_row(line.saturating_sub(extra_lines)) {
                    part.push(blank(line))?;
                }
            }
            if self.has_row(row.line() - extra_lines) {
                part.push(row.part(self.columns()))?;
            }
            if !sheet.omits_blanks {
                let breaks = row.filled().map(|(_, text)| text.matches('\n').count()).sum();
                let next = rows.get(index + 1).map_or(usize::MAX, Row::line);
                extra_lines += next.saturating_sub(row.line() + 1).min(breaks);
            }
        }
        for line in blank_lines.filter(|line| self.has_row(line.saturating_sub(extra_lines))) {
            part.push(blank(line))?;
        }
        if part.table.rows().is_empty() && !rows.is_empty() {
            return Err(Error::malformed(format!("the range {self} holds nothing")));
        }
        Ok(part)
    }
}

pub(crate) fn transposed(sheet: &Sheet) -> Result<Sheet> {
    let rows = sheet.table.rows();
    let width = rows.iter().map(Row::width).max().unwrap_or(0);
    limits::check("cells in the table", width.saturating_mul(rows.len()), limits::TABLE_CELLS)?;
    let mut turned = sheet.emptied();
    for column in 0..width {
        let mut row = Row::new(column + 1);
        rows.iter().for_each(|source| row.push_cell(source, column));
        turned.push(row)?;
    }
    Ok(turned)
}

impl FromStr for CellRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (first, last) = text.split_once(':').unwrap_or((text, ""));
        let is_ordered = |first: Option<usize>, last| first.zip(last).is_none_or(|(a, b)| a <= b);
        match (Corner::parse(first), Corner::parse(last)) {
            (Some(first), Some(last))
                if first != Corner::default()
                    && is_ordered(first.row, last.row)
                    && is_ordered(first.column, last.column) =>
            {
                Ok(Self { first, last })
            }
            _ => Err(Error::malformed(format!(
                "{} is no range of cells; write one such as B2:E9, B:E or 2:9, top left first",
                quoted(text)
            ))),
        }
    }
}

impl Corner {
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim().replace('$', "").to_ascii_uppercase();
        let digits = text.trim_start_matches(|letter: char| letter.is_ascii_uppercase());
        let letters = &text[..text.len() - digits.len()];
        // Four letters already pass the widest spreadsheet.
        if letters.len() > 4 || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
            return None;
        }
        let column = letters.bytes().fold(0, |sum, letter| 26 * sum + usize::from(letter - b'@'));
        let row = match digits {
            "" => None,
            _ => Some(digits.parse().ok().filter(|&row| row > 0)?),
        };
        Some(Self { column: (column > 0).then_some(column), row })
    }
}

impl fmt::Display for CellRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.first, self.last)
    }
}

impl fmt::Display for Corner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut letters, mut rest) = (String::new(), self.column.unwrap_or(0));
        while rest > 0 {
            letters.insert(0, char::from(b'A' + ((rest - 1) % 26) as u8));
            rest = (rest - 1) / 26;
        }
        f.write_str(&letters)?;
        self.row.map_or(Ok(()), |row| write!(f, "{row}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Input, TableReader};

    fn select(text: &str, range: &str, transpose: bool) -> Result<Vec<Row>> {
        let sheet = TableReader::open(Input::from_bytes("t.csv", text), None)?.into_sheet()?;
        let selection = Selection { range: Some(range.parse()?), transpose };
        Ok(selection.apply(sheet)?.table.into_rows())
    }

    fn cells(rows: &[Row]) -> Vec<String> {
        rows.iter().map(|row| row.filled().map(|(_, text)| text).collect()).collect()
    }

    #[test]
    fn a_range_is_read_as_a_spreadsheet_writes_it() {
        for (text, shown) in [("b2:aa10", "B2:AA10"), ("$B$2:$Z$3", "B2:Z3"), ("2:9", "2:9")] {
            assert_eq!(text.parse::<CellRange>().unwrap().to_string(), shown);
        }
        for text in ["", ":", "B0", "C1:B2", "A3:B2", "1A", "A1:B2:C3", "Sheet1", "é1"] {
            assert!(text.parse::<CellRange>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_range_counts_rows_and_keeps_places() {
        let text = "\"two\nlines\",x,y\n\na,b,c\nd,e,f\ng,h,i\n";
        let rows = select(text, "B3:C4", false).unwrap();
        assert_eq!(cells(&rows), ["bc", "ef"]);
        assert_eq!(rows[1].place(0).to_string(), "row 5, column 2");
        assert_eq!(cells(&select(text, "C4", false).unwrap()), ["f", "i"]);
        assert!(select(text, "F1:G9", false).unwrap_err().to_string().contains("holds nothing"));
    }

    #[test]
    fn the_range_is_taken_before_transposing() {
        assert_eq!(cells(&select("a,b,c\nd,e,f\n", "B:C", true).unwrap()), ["be", "cf"]);
    }
}

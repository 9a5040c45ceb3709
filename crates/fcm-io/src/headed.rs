//! Small tables whose columns go by fixed headings: concepts' ranges, and an expert's statements.

use fcm_data::Row;

use crate::error::{Within, quoted};
use crate::headings::heading_key;
use crate::table::TITLE_ROWS;
use crate::{Error, Input, Result, TableReader, limits};

/// Reads each concept with its least and greatest value, from the columns `concept`, `low` and `high`.
///
/// ```
/// let input = fcm_io::Input::from_bytes("ranges.csv", "Concept;Low;High\nRain;0;12,5\n");
/// assert_eq!(fcm_io::read_ranges(input)?, [("Rain".to_owned(), [0.0, 12.5])]);
/// # Ok::<(), fcm_io::Error>(())
/// ```
///
/// # Errors
/// If the file is damaged or too large, lacks a column, or has a row whose low is not below its high.
pub fn read_ranges(input: Input) -> Result<Vec<(String, [f64; 2])>> {
    let headings = [
        &["concept", "name", "variable"][..],
        &["low", "min", "minimum"],
        &["high", "max", "maximum"],
    ];
    read(input, headings, |row, [concept, low, high], decimal| {
        match (row.text(concept), row.number(low, decimal)?, row.number(high, decimal)?) {
            (name, Some(low), Some(high)) if !name.is_empty() && low < high => {
                Ok((name.to_owned(), [low, high]))
            }
            (name, Some(low), Some(high)) if !name.is_empty() => Err(in_row(
                row,
                &format!(
                    "gives {} the range {low} to {high}, whose low is not below its high",
                    quoted(name)
                ),
            )),
            _ => Err(in_row(row, "must hold a concept, a low and a high")),
        }
    })
}

/// Reads each statement's scenario, concept and expectation, from the columns `when`, `concept` and `expected`.
///
/// # Errors
/// If the file is damaged or too large, lacks a column, or has a row with a blank cell.
pub fn read_statements(input: Input) -> Result<Vec<[String; 3]>> {
    read(input, [&["when", "scenario"][..], &["concept"], &["expected"]], |row, columns, _| {
        match columns.map(|column| row.text(column)) {
            // In a spreadsheet, a blank often means "as above".
            ["", ..] => {
                Err(in_row(row, "has no scenario; repeat it in each row, or write \"baseline\""))
            }
            [_, "", _] | [.., ""] => {
                Err(in_row(row, "must hold a concept, and what it is expected to do"))
            }
            cells => Ok(cells.map(str::to_owned)),
        }
    })
}

/// Each row below the header, which has one of each column's headings. Other columns and any title are passed over.
fn read<T>(
    input: Input,
    headings: [&[&str]; 3],
    read_row: impl Fn(&Row, [usize; 3], fcm_data::Decimal) -> Result<T>,
) -> Result<Vec<T>> {
    let reader = TableReader::open(input, None)?;
    let (place, sheet) = (reader.place().to_owned(), reader.into_sheet());
    let all = || {
        let sheet = sheet?;
        let (rows, decimal) = (sheet.table.rows(), sheet.decimal(sheet.table.decimal()));
        limits::check("rows in the table", rows.len(), limits::CONCEPTS)?;
        let columns = |row: &Row| {
            let [first, second, third] = headings.map(|known| {
                let mut found =
                    row.filled().filter(|(_, text)| known.contains(&heading_key(text).as_str()));
                found.next().filter(|_| found.next().is_none()).map(|(column, _)| column)
            });
            Some([first?, second?, third?])
        };
        let header = rows
            .iter()
            .take(TITLE_ROWS)
            .enumerate()
            .find_map(|(at, row)| Some((at, columns(row)?)));
        let [first, second, third] = headings.map(|known| known[0]);
        let lacking = || {
            Error::malformed(format!(
                "it needs a header with one column each for {first}, {second} and {third}"
            ))
        };
        let (header, columns) = header.ok_or_else(lacking)?;
        let read =
            |row: &Row| match row.filled().find(|&(column, _)| column >= rows[header].width()) {
                Some((column, text)) => Err(crate::table::outside_header(row, column, text)),
                None => read_row(row, columns, decimal),
            };
        match rows[header + 1..].iter().map(read).collect::<Result<Vec<_>>>()? {
            none if none.is_empty() => Err(Error::malformed("there are no rows below the header")),
            all => Ok(all),
        }
    };
    all().within(place)
}

fn in_row(row: &Row, fault: &str) -> Error {
    Error::malformed(format!("row {} {fault}", row.line()))
}

//! Matrices whose rows have no names, so that only position says which concept a row is.

use fcm_data::{Decimal, Row, parse_number};

use super::cells::not_a_weight;
use super::matrix::{Grid, holds_only_text, skipped_column_note};
use crate::error::quoted;
use crate::table::{Sheet, counts_up};
use crate::{Doubt, Error, Result, WordScale};

pub(super) fn header_only<'a>(
    sheet: &'a Sheet,
    header: usize,
    row_numbers: Option<usize>,
    words: &WordScale,
    notes: &mut Vec<String>,
) -> Result<Grid<'a>> {
    let (head, body) = (&sheet.table.rows()[header], &sheet.table.rows()[header + 1..]);
    // Text at the left may be row names that miss the header's, which must not be passed over.
    let first = head.filled().next().map_or(0, |(column, _)| column);
    let (remarks, concepts): (Vec<_>, Vec<_>) = head
        .filled()
        .partition(|&(column, _)| column > first && holds_only_text(body, column, words));
    let (remarks, concepts) =
        if concepts.len() == body.len() && !holds_only_text(body, first, words) {
            (remarks, concepts)
        } else {
            (Vec::new(), head.filled().collect())
        };
    notes.extend(remarks.iter().map(|&(column, _)| skipped_column_note(head, column)));
    notes.push("the rows have no names, so they were read in the header's order".into());
    let other_columns = row_numbers.into_iter().chain(remarks.iter().map(|cell| cell.0)).collect();
    let (columns, names): (Vec<_>, Vec<_>) =
        concepts.into_iter().map(|(c, name)| (c, name.to_owned())).unzip();
    let rows = if body.len() == names.len() {
        body.iter().map(Some).collect()
    } else {
        check_weights(body, words)?;
        with_blank_rows(sheet, header + 1, names.len())
            .ok_or_else(|| not_square(body, head.line() + 1, names.len()))?
    };
    Ok(Grid { names, codes: None, rows, columns, other_columns })
}

pub(super) fn bare<'a>(sheet: &'a Sheet, first: usize, words: &WordScale) -> Result<Grid<'a>> {
    let body = &sheet.table.rows()[first..];
    check_weights(body, words)?;
    let grid = |rows, columns: std::ops::Range<usize>| Grid {
        names: (1..=columns.len()).map(|number| number.to_string()).collect(),
        codes: None,
        rows,
        columns: columns.collect(),
        other_columns: Vec::new(),
    };
    let width = body[0].width();
    if !sheet.omits_blanks
        && body.iter().all(|row| row.width() == width)
        && let Some(rows) = with_blank_rows(sheet, first, width)
    {
        check_not_edges(body, 0)?;
        return Ok(grid(rows, 0..width));
    }

    // Otherwise blank columns at either side are margins.
    let start = body.iter().filter_map(|row| Some(row.filled().next()?.0)).min().unwrap_or(0);
    let end =
        body.iter().filter_map(|row| Some(row.filled().next_back()?.0 + 1)).max().unwrap_or(0);
    check_not_edges(body, start)?;
    let has_margin = start > 0 || (first == 0 && body[0].line() > 1);
    if has_margin && !has_zero(body) && body.iter().any(|row| row.filled().count() < end - start) {
        return Err(Error::malformed(
            "with blanks for 0 and no names, it is unclear where the matrix begins; \
             write the zeros, or name the rows and columns",
        ));
    }
    if body.len() != end - start {
        return Err(not_square(body, body[0].line(), end - start));
    }
    Ok(grid(body.iter().map(Some).collect(), start..end))
}

/// Where blanks stand for 0, a row of bare separators is a concept without effects. These are the
/// rows from `first` on, with such rows among them, if that makes exactly `size`.
fn with_blank_rows(sheet: &Sheet, first: usize, size: usize) -> Option<Vec<Option<&Row>>> {
    let (above, body) = sheet.table.rows().split_at(first);
    let top = above.last().map_or(0, Row::line);
    let blanks = sheet.table.separator_lines().iter().filter(|&&line| line > top);
    let mut rows: Vec<_> = blanks.map(|&line| (line, None)).collect();
    rows.extend(body.iter().map(|row| (row.line(), Some(row))));
    rows.sort_by_key(|&(line, _)| line);
    (rows.len() == size && !body.is_empty() && !has_zero(body))
        .then(|| rows.into_iter().map(|row| row.1).collect())
}

fn has_zero(body: &[Row]) -> bool {
    body.iter().flat_map(Row::filled).any(|(_, text)| parse_number(text, Decimal::Point) == Ok(0.0))
}

/// Three columns that begin with two of concept numbers may be an edge list.
fn check_not_edges(body: &[Row], start: usize) -> Result<()> {
    let ends = |row: &Row| {
        let [from, to] = [start, start + 1].map(|column| row.text(column).parse::<u64>().ok());
        Some(from?.max(to?)).filter(|_| row.filled().count() == 3)
    };
    match body.iter().map(ends).collect::<Option<Vec<_>>>() {
        Some(ends)
            if ends.iter().any(|&end| end > 1)
                && body.iter().all(|row| row.text(start) != row.text(start + 1)) =>
        {
            Err(Error::malformed(
                "these three columns could be a matrix or an edge list; add a header with the \
                 concepts' names, or with from, to, weight",
            ))
        }
        _ => Ok(()),
    }
}

fn not_square(body: &[Row], first_line: usize, size: usize) -> Error {
    let message = format!(
        "the matrix is not square: from row {first_line} on there are {} rows of weights for {size} \
         columns; each concept needs one row and one column, with a 0 in it if it is empty",
        body.len()
    );
    Doubt::NoMatrix(message).into()
}

/// A word among the weights explains a wrong shape better than the count of rows does.
fn check_weights(body: &[Row], words: &WordScale) -> Result<()> {
    let mut cells = body.iter().flat_map(|row| row.filled().map(move |cell| (row, cell)));
    let Some((row, (column, text))) = cells.find(|(_, (_, text))| !words.is_weight(text)) else {
        return Ok(());
    };
    let first = row.filled().next().map_or(0, |(first, _)| first);
    let has_row_numbers = body.len() > 1 && counts_up(body.iter().map(|row| row.text(first)));
    let doubt = if column == first + usize::from(has_row_numbers)
        && body.iter().all(|row| !words.is_weight(row.text(column)))
    {
        Doubt::NoMatrix(format!(
            "{} is neither a weight nor a name in the header; a matrix needs the same names on \
             rows and columns, and an edge list the header from, to, weight",
            quoted(text)
        ))
    } else {
        return Err(not_a_weight(row, column));
    };
    Err(Error::from(doubt).within(row.place(column)))
}

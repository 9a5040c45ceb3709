//! Reads an adjacency matrix, in which rows are causes and a blank cell is no edge.

use std::collections::HashMap;

use fcm_core::{Concept, Map, Matrix, name_key, nearest_name};
use fcm_data::{Row, looks_like_number};

use super::layout::{self, Layout};
use super::unlabelled::{bare, header_only};
use crate::error::{Within, quoted};
use crate::table::{Sheet, check_not_cut, is_total, outside_header, title_note};
use crate::{Error, Result, WeightRange, limits};

/// Where each concept's weights are.
pub(super) struct Grid<'a> {
    pub(super) names: Vec<String>,
    /// Each concept's row, or `None` if that is blank.
    pub(super) rows: Vec<Option<&'a Row>>,
    pub(super) columns: Vec<usize>,
    /// The columns that hold something other than weights.
    pub(super) other_columns: Vec<usize>,
}

pub(super) fn read(sheet: &Sheet, range: WeightRange, notes: &mut Vec<String>) -> Result<Map> {
    let rows = sheet.table.rows();
    if rows.is_empty() {
        return Err(Error::malformed("the table is empty"));
    }
    let (first, grid) = match layout::find(rows) {
        Layout::Labelled { header, labels, lacks_corner } => {
            (header, labelled(sheet, header, labels, usize::from(lacks_corner), notes)?)
        }
        Layout::HeaderOnly { header, row_numbers } => {
            (header, header_only(sheet, header, row_numbers, notes)?)
        }
        Layout::Bare { first } => (first, bare(sheet, first)?),
    };
    notes.extend(title_note(rows, first));
    limits::check("concepts", grid.names.len(), limits::CONCEPTS)?;
    grid.check_no_totals(sheet)?;
    let weights = grid.weights(sheet, range)?;
    Ok(Map::new(Concept::numbered(grid.names), vec![weights.into()])?)
}

impl Grid<'_> {
    /// A row and a column of totals keep a matrix square, and would pass for a concept.
    fn check_no_totals(&self, sheet: &Sheet) -> Result<()> {
        let (Some(name), Some((&last, others))) = (self.names.last(), self.columns.split_last())
        else {
            return Ok(());
        };
        let adds_up = |row: &&Row| {
            let number =
                |column| row.number(column, sheet.table.decimal()).ok().flatten().unwrap_or(0.0);
            (others.iter().map(|&column| number(column)).sum::<f64>() - number(last)).abs() < 1e-6
        };
        let mut rows = self.rows[..others.len()].iter().flatten();
        if is_total(name) && !others.is_empty() && rows.all(adds_up) {
            let message = format!(
                "{} adds up the other columns; remove its row and its column",
                quoted(name)
            );
            return Err(Error::malformed(message));
        }
        Ok(())
    }

    fn weights(&self, sheet: &Sheet, range: WeightRange) -> Result<Matrix> {
        let effects: HashMap<_, _> = self.columns.iter().copied().zip(0..).collect();
        let least_width = sheet.least_width(self.columns.iter().copied().max().unwrap_or(0));
        let mut edges = Vec::new();
        for (from, row) in self.rows.iter().enumerate() {
            let Some(row) = row else { continue };
            check_not_cut(row, least_width)?;
            for (column, text) in row.filled().filter(|&(_, text)| text != "0") {
                if let Some(&to) = effects.get(&column) {
                    let weight = row.number(column, sheet.table.decimal())?.unwrap_or(0.0);
                    edges.push((from, to, range.check(weight).within(row.place(column))?));
                } else if self.other_columns.binary_search(&column).is_err() {
                    return Err(outside_header(row, column, text));
                }
            }
        }
        Ok(Matrix::sparse(self.names.len(), edges)?)
    }
}

/// Concepts take the order and the spelling of the rows, and columns are matched to them by name.
fn labelled<'a>(
    sheet: &'a Sheet,
    header: usize,
    labels: usize,
    shift: usize,
    notes: &mut Vec<String>,
) -> Result<Grid<'a>> {
    let (head, body) = (&sheet.table.rows()[header], &sheet.table.rows()[header + 1..]);
    let names: Vec<_> = body.iter().map(|row| row.text(labels)).collect();
    let mut other_columns = vec![labels];
    let grid = |columns, other_columns| Grid {
        names: names.iter().map(|&name| name.to_owned()).collect(),
        rows: body.iter().map(Some).collect(),
        columns,
        other_columns,
    };
    // Where both lists are the same, even repeated and empty names are unambiguous.
    let in_order = labels + 1..labels + 1 + names.len();
    let is_same =
        |(column, name): (usize, &&str)| name_key(head.text(column - shift)) == name_key(name);
    if head.filled().all(|(column, _)| column + shift < in_order.end)
        && in_order.clone().zip(&names).all(is_same)
        && has_number_or_blank(body, labels)
    {
        if body.iter().any(|row| row.filled().next().is_some_and(|cell| cell.0 < labels)) {
            notes.push("the column before the names is not a concept, so it was skipped".into());
        }
        return Ok(grid(in_order.collect(), (0..=labels).collect()));
    }

    let mut headings: HashMap<String, Vec<usize>> = HashMap::new();
    for (column, name) in head.filled().filter(|&(column, _)| column + shift != labels) {
        headings.entry(name_key(name)).or_default().push(column + shift);
    }
    let mut columns = Vec::new();
    for (row, name) in body.iter().zip(&names) {
        let candidates = headings.get_mut(&name_key(name));
        let Some(candidates) = candidates else { return Err(unmatched_row(row, labels, head)) };
        if candidates.len() > 1 {
            candidates.sort_by_key(|&column| head.text(column - shift) != *name);
        }
        let is_exact = |at: usize| candidates.get(at).map(|&c| head.text(c - shift) == *name);
        if !matches!((is_exact(0), is_exact(1)), (Some(_), None) | (Some(true), Some(false))) {
            let message = format!(
                "{} is repeated, so its row and column cannot be paired; rename one",
                quoted(name)
            );
            return Err(Error::malformed(message).within(row.place(labels)));
        }
        columns.push(candidates.remove(0));
    }
    let mut spare: Vec<_> = headings.into_values().flatten().collect();
    spare.sort_unstable();
    for column in spare {
        let name = quoted(head.text(column - shift));
        if !holds_only_text(body, column) {
            let message = format!(
                "the matrix is not square: column {name} has no row; add the row, or remove the column"
            );
            return Err(Error::malformed(message).within(head.place(column - shift)));
        }
        notes.push(skipped_column_note(head.text(column - shift)));
        other_columns.push(column);
    }
    other_columns.sort_unstable();
    Ok(grid(columns, other_columns))
}

/// Whether a column holds remarks: some text, and no number.
pub(super) fn holds_only_text(body: &[Row], column: usize) -> bool {
    let mut cells = body.iter().map(|row| row.text(column)).filter(|t| !t.is_empty()).peekable();
    cells.peek().is_some() && !cells.any(looks_like_number)
}

pub(super) fn skipped_column_note(name: &str) -> String {
    format!("column {} holds text and is not a concept, so it was skipped", quoted(name))
}

/// Whether the rows without a label could be nameless concepts, rather than units or remarks.
fn has_number_or_blank(body: &[Row], labels: usize) -> bool {
    let mut nameless = body.iter().filter(|row| row.text(labels).is_empty());
    nameless.all(|row| row.filled().all(|(_, text)| looks_like_number(text)))
}

fn unmatched_row(row: &Row, labels: usize, head: &Row) -> Error {
    let name = row.text(labels);
    let message = if name.is_empty() {
        "this row has no concept's name; add one, or remove the row".to_owned()
    } else {
        let advice = match nearest_name(name, head.filled().map(|(_, name)| name)) {
            Some(nearest) => format!("did you mean {}?", quoted(nearest)),
            None => "add the column, or remove the row".to_owned(),
        };
        format!("the matrix is not square: row {} has no column; {advice}", quoted(name))
    };
    Error::malformed(message).within(row.place(labels))
}

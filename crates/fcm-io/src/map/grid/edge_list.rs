//! Reads a table with one edge in each row, which may hold several maps.

use std::collections::HashSet;

use fcm_data::{Row, looks_like_number};

use super::cells::WeightCells;
use super::columns::Columns;
use super::edges::Edges;
use super::signs_only::{symbols, weights_in_words};
use crate::error::{quoted, shortened};
use crate::map::request::{Request, Wanted};
use crate::table::{Sheet, check_not_cut, outside_header, title_note};
use crate::words::Sign;
use crate::{Doubt, Error, LoadedMap, ReadOptions, Result, limits};

/// An edge list whose every column has been accounted for.
pub(super) struct EdgeList<'a> {
    pub(super) sheet: &'a Sheet,
    pub(super) columns: Columns,
    pub(super) cells: WeightCells<'a>,
    pub(super) options: &'a ReadOptions,
    /// Whether the column of signs marks only the negative edges.
    pub(super) is_blank_positive: bool,
}

pub(super) fn read(sheet: &Sheet, columns: Columns, request: Request) -> Result<Vec<LoadedMap>> {
    let mut notes = Vec::new();
    let list = EdgeList::new(sheet, columns, request, &mut notes)?;
    let mut parts = list.parts()?;
    let count = parts.len();
    if !matches!(request.wanted, Wanted::Named(_)) {
        parts.retain(|part| !part.name.is_some_and(|name| request.choices.leaves_out(name)));
    }
    let is_first_of_several = request.wanted == Wanted::First && parts.len() > 1;
    let mut maps = Vec::new();
    for part in list.choose(parts, request.wanted, &mut notes)? {
        let (sheet, group) = (part.name.map(str::to_owned), list.group(&part)?);
        let mut edges = Edges::new(&list, request.concepts, request.is_only_table && count == 1);
        part.rows.iter().try_for_each(|row| edges.add(row))?;
        let mut loaded = edges.finish()?;
        // What concerns the whole list is said once.
        loaded.notes.splice(0..0, notes.drain(..));
        maps.push(LoadedMap { sheet, group, is_first_of_several, ..loaded });
    }
    Ok(maps)
}

/// R's `write.table` numbers the rows and heads only the other columns. This is such a list with
/// its headings moved over their columns.
pub(super) fn with_row_numbers_headed(sheet: &Sheet, columns: &Columns) -> Result<Option<Sheet>> {
    let Some((header, body)) = sheet.table.rows().split_first() else { return Ok(None) };
    // A decimal comma also makes a row one cell too wide, but does not move the names.
    let is_shifted = |row: &Row| {
        let is_name = |end: usize| !looks_like_number(row.text(end + 1));
        row.width() == header.width() + 1
            && row.text(0).parse::<usize>().is_ok()
            && is_name(columns.from)
            && is_name(columns.to)
    };
    if columns.header != Some(0) || body.is_empty() || !body.iter().all(is_shifted) {
        return Ok(None);
    }
    let headings = (0..header.width()).map(|column| header.text(column));
    let mut headed = sheet.emptied();
    headed.push(Row::from_cells(header.line(), [""].into_iter().chain(headings)))?;
    body.iter().try_for_each(|row| headed.push(row.clone()))?;
    Ok(Some(headed))
}

impl<'a> EdgeList<'a> {
    fn new(
        sheet: &'a Sheet,
        mut columns: Columns,
        request: Request<'a>,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let (rows, options) = (sheet.table.rows(), request.choices.options);
        let (header, body) = (columns.header.map(|header| &rows[header]), columns.body(rows));
        if let Some(header) = header.filter(|_| columns.parts.is_empty()) {
            columns.parts = vec![weights_in_words(&columns, header, body, options)?];
        }
        let symbols = symbols(&columns, header, body, options);
        let cells = WeightCells::new(options, sheet.table.decimal(), symbols);
        let mut list = Self { sheet, columns, cells, options, is_blank_positive: false };
        list.check_rows()?;
        notes.extend(list.cells.note());
        if let Some((degree, column)) = list.columns.degree {
            degree.check(list.columns.parts.len(), options.weights)?;
            notes.push(degree.note(&format!("column {}", quoted(list.heading(column)))));
        }
        match list.columns.header {
            None => {
                notes.push("there is no header; the columns were read as from, to, weight".into())
            }
            Some(at) => {
                if at > 0 {
                    list.check_rows_above(at)?;
                }
                notes.extend(title_note(rows, at));
                list.columns.check_rivals(&rows[at], body)?;
                list.settle_spare_columns(&rows[at], request, notes)?;
            }
        }
        list.is_blank_positive = list.columns.sign.is_some_and(|column| {
            let sign = |row: &Row| options.sign_words.sign(row.text(column));
            body.iter().all(|row| sign(row) != Some(Sign::Positive))
        });
        Ok(list)
    }

    pub(super) fn heading(&self, column: usize) -> &'a str {
        self.columns.header.map_or("", |header| self.sheet.table.rows()[header].text(column))
    }

    /// The heading of the first spare column in which the rows at these lines differ.
    pub(super) fn differing_column(&self, lines: [usize; 2]) -> Option<String> {
        let [one, other] = lines.map(|line| self.body().iter().find(|row| row.line() == line));
        let (one, other, header) = (one?, other?, &self.sheet.table.rows()[self.columns.header?]);
        let mut spare = self.columns.spare(header).into_iter();
        let column =
            spare.find(|&at| !header.text(at).is_empty() && one.text(at) != other.text(at));
        column.map(|column| shortened(header.text(column)))
    }

    pub(super) fn body(&self) -> &'a [Row] {
        self.columns.body(self.sheet.table.rows())
    }

    fn check_rows(&self) -> Result<()> {
        let last = self
            .columns
            .used()
            .filter(|&column| Some(column) != self.columns.group)
            .max()
            .unwrap_or(0);
        for row in self.body() {
            check_not_cut(row, self.sheet.least_width(last))?;
            // To the right of the table, such a cell can be the decimals of a weight like 0,5.
            if let Some((column, text)) = row.filled().next_back()
                && column > last
                && self.heading(column).is_empty()
            {
                return Err(outside_header(row, column, text));
            }
        }
        Ok(())
    }

    fn check_rows_above(&self, header: usize) -> Result<()> {
        let (rows, columns) = (self.sheet.table.rows(), &self.columns);
        let names: HashSet<_> = (self.body().iter().take(limits::CONCEPTS))
            .flat_map(|row| [row.text(columns.from), row.text(columns.to)])
            .collect();
        let is_edge = |row: &Row| {
            let ends = [columns.from, columns.to].map(|column| row.text(column));
            ends.iter().all(|end| !end.is_empty())
                && ends.iter().any(|end| names.contains(end))
                && self.options.weight_words.is_weight(row.text(columns.parts[0]))
        };
        if rows[..header].iter().any(is_edge) {
            let place = format!("row {}", rows[header].line());
            return Err(Error::from(Doubt::RowsAbove).within(place));
        }
        Ok(())
    }

    /// What a cell in the column of signs says.
    pub(super) fn sign(&self, text: &str) -> Option<Sign> {
        self.options.sign_words.sign(text).or_else(|| Sign::within(text))
    }
}

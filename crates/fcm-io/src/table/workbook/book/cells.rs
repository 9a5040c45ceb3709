//! A sheet's filled cells, and the table that they make once merged ranges and faults are settled.

use std::collections::HashMap;

use calamine::Dimensions;
use fcm_data::{Place, Row, looks_like_number};

use super::value::Value;
use crate::table::Sheet;
use crate::table::workbook::Unchecked;
use crate::{CellFault, CellRange, Error, Result, limits};

/// As many as any spreadsheet program has.
const MOST_COLUMNS: u32 = 1 << 14;

/// Row and column from 0, as calamine gives them.
pub(super) type Position = (u32, u32);

#[derive(Default)]
pub(super) struct Cells {
    all: Vec<Cell>,
    bytes: usize,
}

struct Cell {
    row: u32,
    column: u32,
    value: Value,
}

#[derive(Default)]
struct ColumnSummary {
    /// Not counting titles, which are alone in their rows.
    first_row: Option<u32>,
    first_number_row: Option<u32>,
    filled: usize,
    numbers: usize,
    merged: usize,
}

type Columns = HashMap<u32, ColumnSummary>;

impl Cells {
    pub(super) fn push(&mut self, (row, column): Position, value: Value) -> Result<()> {
        limits::check("columns in the sheet", column as usize + 1, MOST_COLUMNS as usize)?;
        self.bytes += value.text().len();
        self.all.push(Cell { row, column, value });
        limits::check("cells in the table", self.all.len(), limits::TABLE_CELLS)?;
        limits::check("bytes of text in the table", self.bytes, limits::WORKBOOK_BYTES)
    }

    pub(super) fn into_sheet(
        mut self,
        merged: &[Dimensions],
        used: Option<CellRange>,
    ) -> Result<Unchecked> {
        self.sort()?;
        let columns = self.summaries(merged);
        let unclear = merged.iter().filter_map(|range| {
            let cell = self.origin(range).filter(|cell| self.is_unclear(cell, range, &columns))?;
            Some((cell.place(), CellFault::MergedNumber))
        });
        let fault = (self.hidden_faults(&columns).chain(unclear))
            .find(|&(place, _)| used.is_none_or(|range| range.contains(place)))
            .map(|(place, fault)| Error::from(fault).within(place));
        self.fill_down(merged, &columns)?;
        Ok(Unchecked { sheet: self.rows()?, fault })
    }

    fn sort(&mut self) -> Result<()> {
        self.all.sort_by_key(Cell::position);
        match self.all.windows(2).find(|pair| pair[0].position() == pair[1].position()) {
            Some(pair) => Err(super::damaged("the cell is stored twice").within(pair[0].place())),
            None => Ok(()),
        }
    }

    fn summaries(&self, merged: &[Dimensions]) -> Columns {
        let mut columns = Columns::new();
        for row in self.all.chunk_by(|a, b| a.row == b.row) {
            for cell in row {
                let column = columns.entry(cell.column).or_default();
                column.filled += 1;
                column.first_row = column.first_row.or((row.len() > 1).then_some(cell.row));
                if cell.value.is_number() || looks_like_number(cell.value.text()) {
                    column.numbers += 1;
                    column.first_number_row.get_or_insert(cell.row);
                }
            }
        }
        for cell in merged.iter().filter_map(|range| self.origin(range)) {
            columns.entry(cell.column).or_default().merged += 1;
        }
        columns
    }

    /// Among numbers, a faulty cell is refused by whoever reads it. Elsewhere it would pass for a
    /// name or a label, or make its column one of text.
    fn hidden_faults(&self, columns: &Columns) -> impl Iterator<Item = (Place, CellFault)> {
        self.all.iter().filter_map(|cell| {
            let fault = cell.value.fault()?;
            let column = &columns[&cell.column];
            let is_among_numbers = 2 * column.numbers > column.filled
                && column.first_number_row.is_some_and(|first| first < cell.row);
            (!is_among_numbers).then(|| (cell.place(), fault))
        })
    }

    /// A number that is merged may head a group of rows, as a year does, or be a title. Among other
    /// values it stands where several are expected.
    fn is_unclear(&self, cell: &Cell, range: &Dimensions, columns: &Columns) -> bool {
        if !cell.value.is_number() {
            return false;
        }
        let (row, column) = (self.row(cell.row), &columns[&cell.column]);
        let heads_rows = row[0].column == cell.column || 2 * column.merged >= column.numbers.max(3);
        let is_down = self.rows_below(range).next().is_some() && !heads_rows;
        let has_company = || row.iter().filter(|cell| cell.value.is_number()).nth(1).is_some();
        let is_across = (cell.column + 1..=range.end.1.min(MOST_COLUMNS))
            .filter_map(|covered| columns.get(&covered))
            .any(|covered| covered.begins_above(cell.row) || has_company());
        is_down || is_across
    }

    /// Repeats a merged value in each row that it spans, except in a header.
    fn fill_down(&mut self, merged: &[Dimensions], columns: &Columns) -> Result<()> {
        let (mut copies, mut spanned) = (Self { all: Vec::new(), bytes: self.bytes }, 0);
        for range in merged {
            let Some(cell) = self.origin(range) else { continue };
            let is_heading = !columns[&cell.column].begins_above(cell.row)
                && !self.row(cell.row).iter().any(|cell| cell.value.is_number());
            for row in self.rows_below(range).take_while(|_| !is_heading) {
                spanned += 1;
                limits::check("merged cells", spanned, limits::TABLE_CELLS)?;
                if self.find((row, cell.column)).is_none() {
                    copies.push((row, cell.column), cell.value.clone())?;
                }
            }
        }
        self.all.append(&mut copies.all);
        self.sort()
    }

    fn rows(self) -> Result<Sheet> {
        let mut sheet = Sheet { omits_blanks: true, ..Sheet::default() };
        for cells in self.all.chunk_by(|a, b| a.row == b.row) {
            let mut row = Row::new(cells[0].row as usize + 1);
            for cell in cells {
                (row.width()..cell.column as usize).for_each(|_| row.push_text(""));
                match &cell.value {
                    Value::Number(number) => row.push_number(*number),
                    value => row.push_text(value.text()),
                }
            }
            sheet.push(row)?;
        }
        Ok(sheet)
    }

    /// The cell that holds a merged range's value.
    fn origin(&self, range: &Dimensions) -> Option<&Cell> {
        self.find(range.start)
    }

    fn find(&self, position: Position) -> Option<&Cell> {
        self.all.binary_search_by_key(&position, Cell::position).ok().map(|at| &self.all[at])
    }

    fn row(&self, row: u32) -> &[Cell] {
        let from = &self.all[self.all.partition_point(|cell| cell.row < row)..];
        &from[..from.partition_point(|cell| cell.row == row)]
    }

    /// The rows of a range after its first, without those that are empty.
    fn rows_below(&self, range: &Dimensions) -> impl Iterator<Item = u32> {
        let next =
            |&row: &u32| Some(self.all.get(self.all.partition_point(|cell| cell.row <= row))?.row);
        std::iter::successors(next(&range.start.0), next).take_while(|&row| row <= range.end.0)
    }
}

impl ColumnSummary {
    fn begins_above(&self, row: u32) -> bool {
        self.first_row.is_some_and(|first| first < row)
    }
}

impl Cell {
    fn position(&self) -> Position {
        (self.row, self.column)
    }

    fn place(&self) -> Place {
        Place { row: self.row as usize + 1, column: self.column as usize + 1 }
    }
}

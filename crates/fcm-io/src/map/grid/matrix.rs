//! Reads an adjacency matrix, in which a blank cell is no edge.

use std::collections::{HashMap, HashSet};

use fcm_core::{Concept, Map, Matrix};
use fcm_data::Row;

use super::axes::Surroundings;
use super::cells::{Symbols, WeightCells, blanks_note};
use super::labelled::Labelled;
use super::layout::{self, Layout};
use super::names::name_column;
use super::unlabelled::{bare, header_only};
use crate::error::{quoted, shortened};
use crate::map::request::Choices;
use crate::table::{Sheet, check_not_cut, is_total, outside_header, title_note};
use crate::words::{is_blank_mark, is_dash};
use crate::{Doubt, Error, ReadOptions, Result, WordScale, limits};

/// Where each concept's weights are.
pub(super) struct Grid<'a> {
    pub(super) names: Vec<String>,
    /// What the header calls the concepts, if another column gave their names.
    pub(super) codes: Option<Vec<String>>,
    /// Each concept's row, or `None` if that is blank.
    pub(super) rows: Vec<Option<&'a Row>>,
    pub(super) columns: Vec<usize>,
    /// The columns that hold something other than weights.
    pub(super) other_columns: Vec<usize>,
}

pub(super) fn read(sheet: &Sheet, choices: &Choices, notes: &mut Vec<String>) -> Result<Map> {
    let (rows, options) = (sheet.table.rows(), choices.options);
    let words = &options.weight_words;
    if rows.is_empty() {
        return Err(Error::malformed("the table is empty"));
    }
    let layout = layout::find(rows, words);
    let (first, grid) = match layout {
        Layout::Labelled { header, labels, lacks_corner } => {
            let (head, body, shift) = (&rows[header], &rows[header + 1..], lacks_corner.into());
            let mut grid = Labelled { head, body, labels, shift }.grid(choices)?;
            grid.take_names(&rows[header..], labels, choices, notes)?;
            (header, grid)
        }
        Layout::HeaderOnly { header, row_numbers } => {
            (header, header_only(sheet, header, row_numbers, words, notes)?)
        }
        Layout::Bare { first } => (first, bare(sheet, first, words)?),
    };
    limits::check("concepts", grid.names.len(), limits::CONCEPTS)?;
    grid.check_rows_above(&rows[..=first], words)?;
    notes.extend(title_note(rows, first));
    if options.transpose.is_none() {
        let has_corner = matches!(layout, Layout::Labelled { lacks_corner: false, .. });
        let left = grid.columns.iter().copied().min().unwrap_or(0);
        let header = has_corner.then(|| &rows[first]);
        Surroundings { above: &rows[..first], header, body: &rows[first + 1..], left }
            .check_rows_are_causes()?;
    }
    grid.check_no_totals(sheet, options)?;
    let weights = grid.weights(sheet, options, notes)?;
    Ok(Map::new(grid.into_concepts(), vec![weights.into()])?)
}

impl Grid<'_> {
    /// Takes the names from a column that spells out the labels, and notes the columns that remain.
    fn take_names(
        &mut self,
        rows: &[Row],
        labels: usize,
        choices: &Choices,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let (header, body) = (&rows[0], &rows[1..]);
        let named = name_column(header, body, labels, &self.other_columns, choices)?;
        if let Some(column) = named {
            let names = body.iter().map(|row| row.text(column).to_owned()).collect();
            self.codes = Some(std::mem::replace(&mut self.names, names));
            notes.push(format!("column {} gave the concepts' names", column_name(header, column)));
        }
        for &column in self.other_columns.iter().filter(|&&at| at != labels && Some(at) != named) {
            if body.iter().any(|row| !row.text(column).is_empty()) {
                notes.push(skipped_column_note(header, column));
            }
        }
        Ok(())
    }

    /// A code stays as its concept's ID, so that `#C1` finds it.
    fn into_concepts(self) -> Vec<Concept> {
        let are_ids = |codes: &Vec<String>| {
            let ids: HashSet<_> = codes.iter().filter(|code| !code.is_empty()).collect();
            ids.len() == codes.len()
        };
        match self.codes.filter(are_ids) {
            Some(codes) => {
                codes.iter().zip(self.names).map(|(id, name)| Concept::new(id, name)).collect()
            }
            None => Concept::numbered(self.names),
        }
    }

    /// Refuses to take another matrix for a title. `rows` end with the header.
    fn check_rows_above(&self, rows: &[Row], words: &WordScale) -> Result<()> {
        let Some((header, above)) = rows.split_last() else { return Ok(()) };
        let names: HashSet<_> = self.names.iter().chain(self.codes.iter().flatten()).collect();
        let weights = |row: &Row| {
            self.columns.iter().filter(|&&column| words.is_weight(row.text(column))).count()
        };
        let is_concepts_row = |row: &Row| {
            let mut labels = self.other_columns.iter().map(|&column| row.text(column).to_owned());
            weights(row) > 0 && labels.any(|label| !label.is_empty() && names.contains(&label))
        };
        if above.iter().any(is_concepts_row)
            || above.iter().filter(|row| weights(row) > 1).count() > 1
        {
            return Err(Error::from(Doubt::RowsAbove).within(format_args!("row {}", header.line())));
        }
        Ok(())
    }

    /// A row and a column of totals keep a matrix square, and would pass for a concept.
    fn check_no_totals(&self, sheet: &Sheet, options: &ReadOptions) -> Result<()> {
        let last = self.names.len().saturating_sub(1);
        let number = |from: usize, to: usize| {
            let cell =
                |row: &Row| row.number(self.columns[to], sheet.table.decimal()).ok().flatten();
            self.rows[from].and_then(cell).unwrap_or(0.0)
        };
        let is_sum =
            |at: &dyn Fn(usize) -> f64| ((0..last).map(at).sum::<f64>() - at(last)).abs() < 1e-6;
        let rows_add_up = || (0..last).all(|from| is_sum(&|to| number(from, to)));
        let columns_add_up = || (0..last).all(|to| is_sum(&|from| number(from, to)));
        // Under any other name it takes sums both ways, of enough weights to rule out chance.
        let is_beyond_chance = || {
            let cells = (0..last).flat_map(|from| (0..last).map(move |to| (from, to)));
            let weights = cells.map(|(from, to)| number(from, to)).filter(|&weight| weight != 0.0);
            weights.filter(|weight| weight.fract() != 0.0).nth(1).is_some() && columns_add_up()
        };
        if last > 0
            && options.range.is_none()
            && rows_add_up()
            && (is_total(&self.names[last]) || is_beyond_chance())
        {
            return Err(Doubt::Totals(shortened(&self.names[last])).into());
        }
        Ok(())
    }

    /// People strike out the diagonal with dashes, also where other dashes are signs.
    fn is_diagonal_struck_out(&self) -> bool {
        let mut diagonal = self.rows.iter().zip(&self.columns);
        diagonal.all(|(row, &column)| row.is_some_and(|row| is_dash(row.text(column))))
    }

    fn symbols(&self, effects: &HashMap<usize, usize>) -> Symbols {
        let texts = || {
            let cells = self.rows.iter().flatten().flat_map(|row| row.filled());
            cells.filter(|(column, _)| effects.contains_key(column)).map(|(_, text)| text)
        };
        let is_full_of_signs = || {
            texts().filter(|&text| text == "+" || is_dash(text)).count() == self.names.len().pow(2)
        };
        match Symbols::of(texts()) {
            // With no other way to write "no edge", any dash could be one.
            Symbols::UnitWeights if is_full_of_signs() => Symbols::Unclear,
            symbols => symbols,
        }
    }

    fn weights(
        &self,
        sheet: &Sheet,
        options: &ReadOptions,
        notes: &mut Vec<String>,
    ) -> Result<Matrix> {
        let effects: HashMap<_, _> = self.columns.iter().copied().zip(0..).collect();
        let cells = WeightCells::new(options, sheet.table.decimal(), self.symbols(&effects));
        let least_width = sheet.least_width(self.columns.iter().copied().max().unwrap_or(0));
        let (mut edges, mut blanks, is_struck_out) = (Vec::new(), 0, self.is_diagonal_struck_out());
        let is_zero_worded = options.weight_words.value("0").is_some();
        for (from, row) in self.rows.iter().enumerate() {
            let Some(row) = row else { continue };
            check_not_cut(row, least_width)?;
            for (column, text) in row.filled().filter(|&(_, text)| text != "0" || is_zero_worded) {
                match effects.get(&column) {
                    Some(&to) if to == from && is_struck_out => blanks += 1,
                    Some(&to) => match cells.read(row, column)? {
                        Some(weight) if options.transpose == Some(true) => {
                            edges.push((to, from, weight))
                        }
                        Some(weight) => edges.push((from, to, weight)),
                        None => blanks += 1,
                    },
                    None if self.other_columns.binary_search(&column).is_ok() => {}
                    None => return Err(outside_header(row, column, text)),
                }
            }
        }
        notes.extend(cells.note().into_iter().chain(blanks_note(blanks)));
        Ok(Matrix::sparse(self.names.len(), edges)?)
    }
}

/// Whether a column holds remarks: some text, and no weight. A dash or `NA` is neither.
pub(super) fn holds_only_text(body: &[Row], column: usize, words: &WordScale) -> bool {
    let is_empty = |text: &&str| text.is_empty() || is_dash(text) || is_blank_mark(text);
    let mut cells = body.iter().map(|row| row.text(column)).filter(|t| !is_empty(t)).peekable();
    cells.peek().is_some() && !cells.any(|text| words.is_weight(text))
}

pub(super) fn skipped_column_note(header: &Row, column: usize) -> String {
    format!("column {} is not a concept, so it was skipped", column_name(header, column))
}

fn column_name(header: &Row, column: usize) -> String {
    match header.text(column) {
        "" => header.place(column).column.to_string(),
        heading => quoted(heading),
    }
}

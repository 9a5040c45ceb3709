//! Pairs the rows and columns of a matrix that names both.

use std::collections::HashMap;
use std::ops::Range;

use fcm_core::{name_key, nearest_name};
use fcm_data::{Row, looks_like_number};

use super::matrix::{Grid, holds_only_text};
use super::names::r_name;
use crate::error::quoted;
use crate::map::request::Choices;
use crate::{Doubt, Error, MapRole, Result};

pub(super) struct Labelled<'a> {
    pub(super) head: &'a Row,
    pub(super) body: &'a [Row],
    /// The column of the rows' names.
    pub(super) labels: usize,
    /// How far each heading stands left of its column: 1 where R has written no corner.
    pub(super) shift: usize,
}

/// The columns that have no row yet, by their heading's key.
type Unpaired = HashMap<String, Vec<usize>>;

impl<'a> Labelled<'a> {
    /// Concepts take the order and the spelling of the rows, and columns are matched to them by name.
    pub(super) fn grid(&self, choices: &Choices) -> Result<Grid<'a>> {
        let (columns, other_columns) = match self.columns_in_order() {
            Some(columns) => (columns.collect(), (0..=self.labels).collect()),
            None => {
                let mut unpaired = self.headings();
                let columns = self.body.iter().map(|row| self.pair(row, &mut unpaired));
                let columns = columns.collect::<Result<Vec<_>>>()?;
                let other_columns = self.other_columns(&columns, unpaired, choices)?;
                (columns, other_columns)
            }
        };
        Ok(Grid {
            names: self.body.iter().map(|row| row.text(self.labels).to_owned()).collect(),
            codes: None,
            rows: self.body.iter().map(Some).collect(),
            columns,
            other_columns,
        })
    }

    /// Where both lists are the same, even repeated and empty names are unambiguous.
    fn columns_in_order(&self) -> Option<Range<usize>> {
        let columns = self.labels + 1..self.labels + 1 + self.body.len();
        let is_same = |(column, row): (usize, &Row)| {
            let (heading, name) = (self.heading(column), row.text(self.labels));
            name_key(heading) == name_key(name) || heading == r_name(name)
        };
        let is_in_order = self.head.filled().all(|(column, _)| column + self.shift < columns.end)
            && columns.clone().zip(self.body).all(is_same)
            && has_number_or_blank(self.body, self.labels);
        is_in_order.then_some(columns)
    }

    fn headings(&self) -> Unpaired {
        let mut headings = Unpaired::new();
        for (column, name) in self.head.filled().map(|(at, name)| (at + self.shift, name)) {
            if column != self.labels {
                headings.entry(name_key(name)).or_default().push(column);
            }
        }
        headings
    }

    /// Takes this row's column.
    fn pair(&self, row: &Row, unpaired: &mut Unpaired) -> Result<usize> {
        let name = row.text(self.labels);
        let key = Some(name_key(name)).filter(|key| unpaired.contains_key(key));
        let candidates = (unpaired.get_mut(&key.unwrap_or_else(|| name_key(&r_name(name)))))
            .ok_or_else(|| unmatched_row(row, self.labels, self.head))?;
        candidates.sort_by_key(|&column| self.heading(column) != name);
        let is_exact = |at: usize| candidates.get(at).map(|&column| self.heading(column) == name);
        if !matches!((is_exact(0), is_exact(1)), (Some(_), None) | (Some(true), Some(false))) {
            let message = format!(
                "{} is repeated, so its row and column cannot be paired; rename one",
                quoted(name)
            );
            return Err(Error::malformed(message).within(row.place(self.labels)));
        }
        Ok(candidates.remove(0))
    }

    /// The columns that are no concept's, in order. None of them may hold weights.
    fn other_columns(
        &self,
        paired: &[usize],
        unpaired: Unpaired,
        choices: &Choices,
    ) -> Result<Vec<usize>> {
        let is_text = |column| holds_only_text(self.body, column, &choices.options.weight_words);
        let given = choices.roles_in(self.head);
        let is_left_out = |column: usize| given.contains(&(column - self.shift, MapRole::Skip));
        let mut others: Vec<_> = unpaired.into_values().flatten().collect();
        if let Some(&column) = others.iter().filter(|&&at| !is_left_out(at) && !is_text(at)).min() {
            let name = quoted(self.heading(column));
            let message = format!(
                "the matrix is not square: column {name} has no row; add the row, or remove the column"
            );
            let place = self.head.place(column - self.shift);
            return Err(Error::from(Doubt::NoMatrix(message)).within(place));
        }
        // Groups or full names may stand before the labels, without a heading.
        let left = paired.iter().copied().min().unwrap_or(0);
        let is_unheaded_text =
            |&at: &usize| at != self.labels && self.head.text(at).is_empty() && is_text(at);
        others.extend((0..left).filter(is_unheaded_text).chain([self.labels]));
        others.sort_unstable();
        Ok(others)
    }

    fn heading(&self, column: usize) -> &str {
        self.head.text(column - self.shift)
    }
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
    Error::from(Doubt::NoMatrix(message)).within(row.place(labels))
}

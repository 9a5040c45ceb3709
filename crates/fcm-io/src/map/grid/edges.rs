//! Builds one map from the rows of an edge list.

use std::collections::HashMap;

use fcm_core::{Map, Matrix, Weights};
use fcm_data::Row;

use super::cells::blanks_note;
use super::direction::Direction;
use super::edge_list::EdgeList;
use super::intuitionistic::Degree;
use super::roster::Roster;
use crate::error::{Within, quoted, shortened};
use crate::map::request::ConceptList;
use crate::words::{Sign, is_blank};
use crate::{Doubt, Error, LoadedMap, MapFile, Result, limits};

pub(super) struct Edges<'a> {
    list: &'a EdgeList<'a>,
    roster: Roster<'a>,
    edges: HashMap<Ends, Drawn>,
    /// How many weights were written as blanks.
    blanks: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Ends {
    lag: usize,
    from: usize,
    to: usize,
}

#[derive(Clone, Copy)]
struct Drawn {
    line: usize,
    /// From lowest to highest, as many as the list has columns for.
    parts: [f64; 3],
    is_mutual: bool,
}

impl<'a> Edges<'a> {
    /// With `has_all_concepts`, those of the list that no edge touches are in the map too.
    pub(super) fn new(
        list: &'a EdgeList<'a>,
        concepts: Option<&'a ConceptList>,
        has_all_concepts: bool,
    ) -> Self {
        let mut roster = Roster::new(concepts);
        if has_all_concepts {
            roster.add_listed();
        }
        Self { list, roster, edges: HashMap::new(), blanks: 0 }
    }

    pub(super) fn add(&mut self, row: &Row) -> Result<()> {
        let columns = &self.list.columns;
        if row.text(columns.from).is_empty() {
            return Err(lacks(row, columns.from, "cause"));
        }
        let from = self.roster.index(row, columns.from)?;
        // A name alone declares a concept, which need not have any edge.
        let effect = row.text(columns.to);
        if is_blank(effect) && columns.parts.iter().all(|&column| is_blank(row.text(column))) {
            return Ok(());
        } else if effect.is_empty() {
            return Err(lacks(row, columns.to, "effect"));
        }
        let to = self.roster.index(row, columns.to)?;
        let Some(parts) = self.parts(row)? else {
            self.blanks += 1;
            return Ok(());
        };
        let (lag, direction) = (self.lag(row)?, self.direction(row)?);
        let drawn = Drawn { line: row.line(), parts, is_mutual: direction == Direction::Both };
        if direction != Direction::Backward {
            self.insert(Ends { lag, from, to }, drawn)?;
        }
        if direction != Direction::Forward {
            self.insert(Ends { lag, from: to, to: from }, drawn)?;
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<LoadedMap> {
        if self.roster.len() == 0 {
            return Err(Error::malformed("the edge list has no rows below its header"));
        }
        let mut notes = self.roster.notes(self.edges.keys().flat_map(|ends| [ends.from, ends.to]));
        notes.extend(blanks_note(self.blanks));
        let lag_count = self.edges.keys().map(|ends| ends.lag).max().unwrap_or(1);
        let mut listed: Vec<_> =
            self.edges.keys().map(|ends| (ends.lag, ends.from, ends.to)).collect();
        listed.sort_unstable();
        let mut edges = vec![vec![Vec::new(); self.part_count()]; lag_count];
        for (Ends { lag, from, to }, drawn) in self.edges {
            for (edges, part) in edges[lag - 1].iter_mut().zip(drawn.parts) {
                edges.push((from, to, part));
            }
        }
        let mut lags = Vec::new();
        for parts in edges {
            let parts = parts.into_iter().map(|edges| Matrix::sparse(self.roster.len(), edges));
            lags.extend(Weights::from_parts(parts.collect::<Result<_, _>>()?));
        }
        let (concepts, details) = self.roster.finish();
        let settings =
            self.list.columns.degree.map(|(degree, _)| degree.settings()).unwrap_or_default();
        let file = MapFile { details, settings, ..MapFile::new(Map::new(concepts, lags)?) };
        Ok(LoadedMap { listed: Some(listed), ..LoadedMap::new(file, notes) })
    }

    fn insert(&mut self, ends: Ends, drawn: Drawn) -> Result<()> {
        match self.edges.insert(ends, drawn) {
            // A mutual edge may be listed from both of its ends.
            Some(first) if !(first.is_mutual && drawn.is_mutual && first.parts == drawn.parts) => {
                let [from, to] = [ends.from, ends.to].map(|end| shortened(self.roster.name(end)));
                let differs_under = self.list.differing_column([first.line, drawn.line]);
                let doubt = Doubt::RepeatedEdge { from, to, row: first.line, differs_under };
                Err(Error::from(doubt).within(format_args!("row {}", drawn.line)))
            }
            _ => Ok(()),
        }
    }

    /// The signed weight, or `None` if it is written as a blank.
    fn parts(&self, row: &Row) -> Result<Option<[f64; 3]>> {
        let columns = &self.list.columns.parts;
        let (mut all, mut blank) = ([0.0; 3], Vec::new());
        for (part, &column) in all.iter_mut().zip(columns) {
            match self.list.cells.read(row, column)? {
                Some(weight) => *part = weight,
                None if row.text(column).is_empty() => return Err(lacks(row, column, "weight")),
                None => blank.push(column),
            }
        }
        if let Some(&column) = blank.first() {
            let is_all_blank = blank.len() == columns.len();
            return if is_all_blank { Ok(None) } else { Err(lacks(row, column, "weight")) };
        }
        let parts = &mut all[..columns.len()];
        if !parts.is_sorted() {
            let message = "the weight's parts must rise from lower to upper";
            return Err(Error::malformed(message).within(row.place(columns[0])));
        }
        if let Some((degree, column)) = self.list.columns.degree {
            self.apply_degree(degree, row, column, &mut all)?;
        }
        if let Some(column) = self.list.columns.sign {
            let parts = &mut all[..self.part_count()];
            self.apply_sign(row.text(column), parts).within(row.place(column))?;
        }
        Ok(Some(all))
    }

    fn part_count(&self) -> usize {
        match self.list.columns.degree {
            Some((Degree::NonMembership, _)) => 2,
            _ => self.list.columns.parts.len(),
        }
    }

    fn apply_degree(
        &self,
        degree: Degree,
        row: &Row,
        column: usize,
        parts: &mut [f64; 3],
    ) -> Result<()> {
        let value = match self.list.options.weight_words.value(row.text(column)) {
            None if !is_blank(row.text(column)) => {
                row.number(column, self.list.sheet.table.decimal())?
            }
            worded => worded,
        };
        match value {
            Some(value) => {
                degree.apply(value, self.list.options.weights, parts).within(row.place(column))
            }
            None if *parts == [0.0; 3] => Ok(()),
            None => Err(lacks(row, column, degree.name())),
        }
    }

    fn apply_sign(&self, text: &str, parts: &mut [f64]) -> Result<()> {
        let is_negative = parts[0] < 0.0;
        match self.list.sign(text) {
            Some(Sign::Negative) if !is_negative => {
                parts.iter_mut().for_each(|part| *part = -*part);
                parts.reverse();
                Ok(())
            }
            Some(Sign::Positive) if is_negative => {
                Err(Error::malformed("the sign is positive, and the weight negative; correct one"))
            }
            Some(_) => Ok(()),
            None if parts.iter().all(|&part| part == 0.0) => Ok(()),
            None if is_blank(text) && (is_negative || self.list.is_blank_positive) => Ok(()),
            None if is_blank(text) => Err(Error::malformed("the edge has no sign; fill it in")),
            None => Err(Doubt::SignWord(shortened(text)).into()),
        }
    }

    fn direction(&self, row: &Row) -> Result<Direction> {
        let column = self.list.columns.direction.filter(|&column| !is_blank(row.text(column)));
        let Some(column) = column else { return Ok(Direction::Forward) };
        Direction::of(row.text(column), self.list.heading(column)).ok_or_else(|| {
            let text = quoted(row.text(column));
            Error::malformed(format!("{text} is no direction; write directed, mutual or reversed"))
                .within(row.place(column))
        })
    }

    fn lag(&self, row: &Row) -> Result<usize> {
        let Some(column) = self.list.columns.lag else { return Ok(1) };
        let lag = row.number(column, self.list.sheet.table.decimal())?.unwrap_or(1.0);
        if lag.fract() == 0.0 && (1.0..=limits::LAGS as f64).contains(&lag) {
            return Ok(lag as usize);
        }
        let allowed = format!("a whole number from 1 to {}", limits::LAGS);
        Err(fcm_core::Error::invalid("the lag", lag, allowed)).within(row.place(column))
    }
}

fn lacks(row: &Row, column: usize, what: &str) -> Error {
    Error::malformed(format!("the edge has no {what}; fill it in, or remove the row"))
        .within(row.place(column))
}

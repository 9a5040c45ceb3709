//! Tells whether a sheet that is not laid out as a map could still be someone's.

use std::collections::HashSet;

use fcm_core::{Map, name_key};
use fcm_data::{Decimal, Row, looks_like_number, parse_number};

use super::names::are_codes;
use crate::LoadedMap;
use crate::headings::is_name_heading;
use crate::headings::is_person_heading;
use crate::map::request::{ConceptList, largest_weight};

/// What the maps that were read have shown of how a further one would look.
pub(super) struct KnownMaps {
    names: HashSet<String>,
    concepts: HashSet<String>,
    largest_weight: f64,
}

impl KnownMaps {
    pub(super) fn of(maps: &[LoadedMap]) -> Self {
        let names =
            maps.iter().filter_map(|loaded| loaded.sheet.as_deref()).map(name_key).collect();
        let maps = || maps.iter().map(|loaded| &loaded.file.map);
        Self {
            names,
            concepts: maps().flat_map(Map::labels).map(|label| name_key(label)).collect(),
            largest_weight: largest_weight(maps()).unwrap_or(0.0).max(1.0),
        }
    }

    pub(super) fn could_include(&self, name: &str, rows: &[Row]) -> bool {
        let is_something_else =
            ConceptList::is_sheet(name, rows) || self.is_scenarios(rows) || self.is_summary(rows);
        !rows.is_empty()
            && !is_something_else
            && (self.is_numbered_alike(name) || self.has_edges(rows))
    }

    /// As `P3` is beside `P1`. A spreadsheet's own `Sheet3` says nothing.
    fn is_numbered_alike(&self, name: &str) -> bool {
        let name = name_key(name);
        let prefix = name.trim_end_matches(|digit: char| digit.is_ascii_digit());
        (prefix != name && is_person_heading(prefix))
            || self.names.iter().any(|other| are_codes([&**other, &name].into_iter()))
    }

    /// Whether it has a row for each map, or a few figures for each concept.
    fn is_summary(&self, rows: &[Row]) -> bool {
        let Some((header, body)) = rows.split_first() else { return false };
        let label = |row: &Row| row.filled().next().map(|(_, text)| name_key(text));
        let labels: HashSet<_> = body.iter().filter_map(label).collect();
        let is_figures = |row: &Row| row.filled().skip(1).all(|(_, text)| looks_like_number(text));
        let is_of_maps = labels == self.names && body.iter().all(|row| self.concepts_in(row) == 0);
        let is_of_concepts = labels == self.concepts
            && header.filled().count() < body.len()
            && body.iter().all(is_figures);
        self.concepts_in(header) == 0 && (is_of_maps || is_of_concepts)
    }

    /// Whether a sheet links concepts, or has weights in several rows.
    fn has_edges(&self, rows: &[Row]) -> bool {
        let weights = |row: &Row| {
            let numbers =
                row.filled().filter_map(|(_, text)| parse_number(text, Decimal::Point).ok());
            numbers.filter(|number| number.abs() <= self.largest_weight).count()
        };
        let is_edge = |row: &Row| {
            let is_full = row.filled().count() > 2 && weights(row) > 0;
            self.concepts_in(row) > 1 || (is_full && self.concepts_in(row) > 0)
        };
        let has_fraction = |row: &Row| {
            let is_fraction = |number: f64| number.abs() < 1.0 && number != 0.0;
            row.filled().count() > 2
                && row
                    .filled()
                    .any(|(_, text)| parse_number(text, Decimal::Point).is_ok_and(is_fraction))
        };
        rows.iter().any(|row| is_edge(row) || has_fraction(row))
            || rows.iter().filter(|row| weights(row) > 1).count() > 1
    }

    /// Whether its header is one such as `scenario,Rain,Pests`, above rows that are no concepts.
    fn is_scenarios(&self, rows: &[Row]) -> bool {
        let Some((header, body)) = rows.split_first() else { return false };
        let Some((column, heading)) = header.filled().next() else { return false };
        is_name_heading(heading)
            && self.concepts_in(header) > 0
            && body.iter().all(|row| self.concepts_in(row) == 0)
            && !(body.len() + 1 == header.filled().count()
                && !heading.to_lowercase().contains("scenario")
                && are_codes(body.iter().map(|row| row.text(column))))
    }

    fn concepts_in(&self, row: &Row) -> usize {
        row.filled().filter(|(_, text)| self.concepts.contains(&name_key(text))).count()
    }
}

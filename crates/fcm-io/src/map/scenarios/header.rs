//! Matches the header of a table of scenarios to a map's concepts.

use std::collections::{HashMap, HashSet};

use fcm_core::Map;
use fcm_data::{Row, Table, looks_like_number};

use super::ImpreciseValue;
use crate::error::{Within, quoted};
use crate::headings::is_name_heading;
use crate::map::grid;
use crate::map::request::{Choices, Request, Wanted};
use crate::table::{Sheet, TITLE_ROWS, title_note};
use crate::{Error, ReadOptions, Result, WeightRange};

pub(super) const NO_CONCEPT: &str = "no column is named after a concept of the map";

#[derive(Debug)]
pub(super) struct Header {
    /// The role of each column, from the left.
    pub(super) roles: Vec<Role>,
    pub(super) first_row: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Concept(usize),
    Name,
    Skipped,
    Unnamed,
}

impl Header {
    pub(super) fn find(table: &Table, map: &Map, notes: &mut Vec<String>) -> Result<Self> {
        let rows = table.rows();
        let first = rows.first().ok_or_else(|| Error::malformed("the table is empty"))?;
        let found = header_row(table, map);
        if found.is_none() && first.filled().all(|(_, text)| looks_like_number(text)) {
            if rows.iter().map(Row::width).max() != Some(map.size()) {
                return Err(Error::malformed(format!(
                    "a file without a header needs {} columns, one for each concept; \
                     or add a header that names concepts",
                    map.size()
                )));
            }
            notes.push("there is no header; the columns were read in the map's order".into());
            return Ok(Self { roles: (0..map.size()).map(Role::Concept).collect(), first_row: 0 });
        }
        let is_concept =
            |row: &&Row| row.filled().next().is_some_and(|c| !map.matches(c.1).is_empty());
        let listed = rows.iter().filter(is_concept).count();
        if 2 * listed >= rows.len() && found.is_none() {
            return Err(Error::malformed(
                "the concepts are in a column; put them in the header, with a row for each scenario",
            ));
        }
        // If no name is a concept's, the row above the numbers gives the most useful complaint.
        let above_numbers =
            rows.iter().position(|row| row.filled().any(|c| looks_like_number(c.1)));
        let at = found.unwrap_or(above_numbers.unwrap_or(0).saturating_sub(1));
        let roles = roles(&rows[at], &rows[at + 1..], map, notes)?;
        if found.is_none() {
            return Err(
                Error::malformed(NO_CONCEPT).within(format_args!("row {}", rows[at].line()))
            );
        }
        if rows.len() == at + 1 {
            return Err(Error::malformed("there are no rows below the header"));
        }
        notes.extend(title_note(rows, at));
        Ok(Self { roles, first_row: at + 1 })
    }
}

pub(super) fn is_the_map(sheet: &Sheet, map: &Map) -> bool {
    let options = ReadOptions { weights: WeightRange::Any, ..ReadOptions::default() };
    let maps = Choices::new(&options).and_then(|choices| {
        let request = Request {
            choices: &choices,
            wanted: Wanted::First,
            concepts: None,
            is_only_table: true,
        };
        grid::read_table(sheet, request)
    });
    let is_same = |found: &Map| found.labels() == map.labels() && found.lags() == map.lags();
    map.size() > 1 && maps.is_ok_and(|maps| maps.iter().any(|loaded| is_same(&loaded.file.map)))
}

/// Finds concepts by their names, or by what R makes of those in a header.
struct Headings<'a> {
    map: &'a Map,
    dotted: HashMap<String, Vec<usize>>,
}

impl<'a> Headings<'a> {
    fn new(map: &'a Map) -> Self {
        let mut dotted = HashMap::<_, Vec<_>>::new();
        for (concept, label) in map.labels().iter().enumerate() {
            dotted.entry(grid::r_name(label)).or_default().push(concept);
        }
        Self { map, dotted }
    }

    fn matches(&self, heading: &str) -> &[usize] {
        match self.map.matches(heading) {
            [] => self.dotted.get(heading).map_or(&[], Vec::as_slice),
            found => found,
        }
    }

    fn find(&self, heading: &str) -> fcm_core::Result<usize> {
        match self.matches(heading) {
            &[concept] => Ok(concept),
            _ => self.map.find(heading),
        }
    }
}

/// The first of the top rows that names the most concepts.
pub(super) fn header_row(table: &Table, map: &Map) -> Option<usize> {
    let (mut best, map) = ((0, None), Headings::new(map));
    for (index, row) in table.rows().iter().enumerate().take(TITLE_ROWS) {
        let concepts: HashSet<_> = row.filled().flat_map(|(_, text)| map.matches(text)).collect();
        // Where concepts are named 1, 2, 3, a row of values must not pass for the header.
        let numbers = row.filled().filter(|(_, text)| looks_like_number(text)).count();
        let has_value =
            row.filled().any(|(_, text)| looks_like_number(text) && map.matches(text).is_empty());
        if !has_value && numbers <= concepts.len() && concepts.len() > best.0 {
            best = (concepts.len(), Some(index));
        } else if numbers > 1 {
            break;
        }
    }
    best.1
}

pub(super) fn roles(
    header: &Row,
    body: &[Row],
    map: &Map,
    notes: &mut Vec<String>,
) -> Result<Vec<Role>> {
    let (mut roles, mut seen, map) = (Vec::new(), HashSet::new(), Headings::new(map));
    let is_name = |text: &str| map.matches(text).is_empty() && is_name_heading(text);
    let mut has_name = false;
    let has_name_heading = header.filled().any(|(_, text)| is_name(text));
    let first_named = header.filled().next().map_or(0, |(column, _)| column);
    for column in 0..header.width() {
        let heading = header.text(column);
        let cells = || body.iter().map(|row| row.text(column)).filter(|text| !text.is_empty());
        let is_text = || cells().next().is_some() && !cells().any(ImpreciseValue::is_spelt);
        // R and pandas leave the heading of the row names blank.
        let role = if heading.is_empty() && (column > first_named || cells().next().is_none()) {
            Role::Unnamed
        } else if heading.is_empty() || is_name(heading) {
            let is_spare = has_name || (heading.is_empty() && has_name_heading);
            if is_spare { Role::Skipped } else { Role::Name }
        } else {
            match map.find(heading) {
                Ok(concept) if seen.insert(concept) => Role::Concept(concept),
                Ok(_) => {
                    let message = format!("{} has two columns; keep one", quoted(heading));
                    return Err(Error::malformed(message).within(header.place(column)));
                }
                Err(fcm_core::Error::UnknownConcept { nearest: None, .. }) if is_text() => {
                    if has_name || has_name_heading {
                        notes.push(format!(
                            "column {} holds text, so it was skipped",
                            quoted(heading)
                        ));
                        Role::Skipped
                    } else {
                        notes.push(format!("column {} gave the scenarios' names", quoted(heading)));
                        Role::Name
                    }
                }
                Err(error) => return Err(error).within(header.place(column)),
            }
        };
        has_name |= role == Role::Name;
        roles.push(role);
    }
    Ok(roles)
}

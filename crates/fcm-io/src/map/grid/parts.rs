//! Divides an edge list's rows among its maps.

use std::collections::{HashMap, HashSet};

use fcm_core::name_key;
use fcm_data::Row;

use super::columns::{Columns, MapBasis};
use super::edge_list::EdgeList;
use crate::error::{Within, quoted, quoted_list, shortened};
use crate::map::request::Wanted;
use crate::people::group_in;
use crate::words::{is_blank_mark, is_cell_error};
use crate::{Doubt, Error, Result, limits};

/// The rows of one map.
pub(super) struct Part<'a> {
    /// As the `map` column has it, if there is one.
    pub(super) name: Option<&'a str>,
    pub(super) rows: Vec<&'a Row>,
}

impl<'a> EdgeList<'a> {
    /// The rows of each map, in the order in which the maps begin.
    pub(super) fn parts(&self) -> Result<Vec<Part<'a>>> {
        let Some(column) = self.columns.map.filter(|_| !self.body().is_empty()) else {
            return Ok(vec![Part { name: None, rows: self.body().iter().collect() }]);
        };
        let (mut parts, mut places) = (Vec::new(), HashMap::new());
        for rows in self.body().chunk_by(|a, b| a.text(column) == b.text(column)) {
            let name = rows[0].text(column);
            self.check_map_name(name, column).within(rows[0].place(column))?;
            let place = *places.entry(name_key(name)).or_insert(parts.len());
            if place == parts.len() {
                limits::check("maps", place + 1, limits::MAPS)?;
                parts.push(Part { name: Some(name), rows: Vec::new() });
            }
            parts[place].rows.extend(rows);
        }
        Ok(parts)
    }

    /// A map's group, which need not stand in all of its rows.
    pub(super) fn group(&self, part: &Part<'a>) -> Result<Option<String>> {
        let Some(column) = self.columns.group else { return Ok(None) };
        let mut named = part.rows.iter().filter_map(|row| Some((row, group_in(row.text(column))?)));
        let Some((_, group)) = named.next() else { return Ok(None) };
        match named.find(|&(_, other)| other != group && name_key(other) != name_key(group)) {
            None => Ok(Some(group.to_owned())),
            Some((row, other)) => {
                let whose = part.name.map_or("this is one person's map, which".into(), quoted);
                let message =
                    format!("{whose} is in two groups, {} and {}", quoted(group), quoted(other));
                Err(Error::malformed(message).within(row.place(column)))
            }
        }
    }

    fn check_map_name(&self, name: &str, column: usize) -> Result<()> {
        let is_ditto = name.chars().all(|mark| "\"-–〃".contains(mark));
        if is_ditto || is_cell_error(name) {
            return Err(Error::malformed("this edge names no map; fill it in"));
        }
        // Programs write NA, NaN or nan for a blank. Na and Nan are people.
        let is_given_name = name.starts_with('N') && name.chars().skip(1).all(char::is_lowercase);
        if is_blank_mark(name) && !is_given_name && self.columns.map_basis != MapBasis::Given {
            let (name, column) = (name.to_owned(), shortened(self.heading(column)));
            return Err(Doubt::BlankMap { name, column }.into());
        }
        Ok(())
    }

    pub(super) fn choose(
        &self,
        mut parts: Vec<Part<'a>>,
        wanted: Wanted,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Part<'a>>> {
        let names: Vec<_> = parts.iter().filter_map(|part| part.name).collect();
        match wanted {
            Wanted::Named(_) if names.is_empty() => return Err(crate::table::no_sheets()),
            Wanted::Named(asked) => {
                parts.retain(|part| part.name.map(name_key) == Some(name_key(asked)));
                if parts.is_empty() {
                    let (asked, names) = (quoted(asked), quoted_list(&names));
                    let message = format!("there is no map {asked}; the maps are {names}");
                    return Err(Error::malformed(message));
                }
            }
            Wanted::First if names.len() > 1 => {
                self.check_several_maps()?;
                notes.push(super::choice_note("map", names[0], &names));
                parts.truncate(1);
            }
            Wanted::First | Wanted::All => {}
        }
        Ok(parts)
    }

    /// Where no two people share an edge, the first person's edges may be a fragment of one map.
    fn check_several_maps(&self) -> Result<()> {
        let Columns { from, to, lag, map: Some(map), map_basis: MapBasis::PersonHeading, .. } =
            self.columns
        else {
            return Ok(());
        };
        let mut seen = HashSet::new();
        let mut edges = self.body().iter().filter(|row| !row.text(to).is_empty());
        let is_new = |row: &'a Row| {
            let ends = [from, to].map(|column| name_key(row.text(column)));
            seen.insert((ends, lag.map(|column| row.text(column))))
        };
        if edges.all(is_new) {
            return Err(Doubt::OneMapOrSeveral(shortened(self.heading(map))).into());
        }
        Ok(())
    }
}

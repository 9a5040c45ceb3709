//! Reads a map with one edge in each row.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use fcm_core::{Concept, Map, Matrix, Weights, name_key};
use fcm_data::{Decimal, Row, Table, looks_like_number};

use super::layout;
use super::roster::Roster;
use crate::error::{Within, quoted, quoted_list};
use crate::table::{Sheet, TITLE_ROWS, check_not_cut, outside_header, title_note};
use crate::{Error, LoadedMap, MapFile, ReadOptions, Result, WeightRange, limits};

/// Headings come in pairs, since a column "source" beside "cause" and "effect" holds citations.
const ENDS: [[&str; 2]; 6] = [
    ["from", "to"],
    ["source", "target"],
    ["cause", "effect"],
    ["source node", "target node"],
    ["from concept", "to concept"],
    ["source concept", "target concept"],
];
const WEIGHT: [&str; 5] = ["weight", "weights", "influence", "strength", "value"];
const POSITIVE: [&str; 6] = ["+", "+1", "1", "pos", "positive", "increase"];
const NEGATIVE: [&str; 6] = ["-", "\u{2212}", "-1", "neg", "negative", "decrease"];

/// Which column holds what.
pub(super) struct Columns {
    /// `None` in a list of three columns without a header.
    header: Option<usize>,
    from: usize,
    to: usize,
    /// The weight, or its parts from lowest to highest. Empty if the header names none.
    parts: Vec<usize>,
    lag: Option<usize>,
    map: Option<usize>,
}

#[derive(Default)]
struct Builder {
    roster: Roster,
    /// The line and the parts of each `(lag, cause, effect)`.
    edges: HashMap<(usize, usize, usize), (usize, [f64; 3])>,
}

impl Columns {
    pub(super) fn find(table: &Table) -> Option<Self> {
        let rows = table.rows();
        let headed = (0..rows.len().min(TITLE_ROWS)).find_map(|at| Self::from_header(rows, at));
        let is_edge = |row: &Row| {
            let is_name =
                |column| !row.text(column).is_empty() && !looks_like_number(row.text(column));
            row.filled().count() == 3 && is_name(0) && is_name(1) && looks_like_number(row.text(2))
        };
        match headed {
            // A matrix can have concepts named "cause" and "effect".
            Some(columns) if columns.is_matrix_header(rows) => None,
            None if !rows.is_empty() && rows.iter().all(is_edge) => {
                Some(Self { header: None, from: 0, to: 1, parts: vec![2], lag: None, map: None })
            }
            headed => headed,
        }
    }

    pub(super) fn has_maps(&self) -> bool {
        self.map.is_some()
    }

    fn from_header(rows: &[Row], header: usize) -> Option<Self> {
        let keys: Vec<_> =
            rows[header].filled().map(|(column, name)| (column, heading(name))).collect();
        let find = |names: &[&str]| {
            names.iter().find_map(|name| Some(keys.iter().find(|(_, key)| key == name)?.0))
        };
        let (from, to) = ENDS.iter().find_map(|[from, to]| find(&[from]).zip(find(&[to])))?;
        let lag = find(&["lag"]);
        // Where each edge comes once, a person's name only says who supplied it.
        let repeats_an_edge = || {
            let mut seen = std::collections::HashSet::new();
            let mut edges = rows[header + 1..].iter().filter(|row| !row.text(to).is_empty());
            !edges.all(|row| {
                let ends = [from, to].map(|column| name_key(row.text(column)));
                seen.insert((ends, lag.map(|column| row.text(column))))
            })
        };
        let person = find(&["person", "participant", "respondent", "stakeholder", "expert"]);
        let map = find(&["map"]).or_else(|| person.filter(|_| repeats_an_edge()));
        let parts = match (find(&["lower"]), find(&["mode"]), find(&["upper"])) {
            (Some(lower), mode, Some(upper)) => [Some(lower), mode, Some(upper)],
            _ => [find(&WEIGHT), None, None],
        };
        Some(Self {
            header: Some(header),
            from,
            to,
            parts: parts.into_iter().flatten().collect(),
            lag,
            map,
        })
    }

    fn is_matrix_header(&self, rows: &[Row]) -> bool {
        let body = &rows[self.header.map_or(0, |header| header + 1)..];
        let is_weight = |text: &str| text.is_empty() || looks_like_number(text);
        let has_only_weights = body.iter().all(|row| is_weight(row.text(self.from)));
        has_only_weights
            && !body.is_empty()
            && (self.parts.is_empty() || layout::labelled(rows).is_some())
    }

    fn used(&self) -> impl Iterator<Item = usize> {
        [self.from, self.to]
            .into_iter()
            .chain(self.parts.iter().copied())
            .chain(self.lag)
            .chain(self.map)
    }

    /// Whether skipping a column would turn negative edges into positive ones.
    fn holds_signs(&self, column: usize, name: &str, body: &[Row]) -> bool {
        let is = |words: [&str; 6], row: &Row| {
            words.iter().any(|word| word.eq_ignore_ascii_case(row.text(column)))
        };
        let is_positive = |row: &Row| matches!(row.number(self.parts[0], Decimal::Point), Ok(Some(weight)) if weight > 0.0);
        // A dash alone is also how people leave a cell empty.
        let is_meant = ["sign", "polarity"].contains(&heading(name).as_str())
            || body.iter().any(|row| !["", "-"].contains(&row.text(column)));
        is_meant
            && body
                .iter()
                .all(|row| row.text(column).is_empty() || is(POSITIVE, row) || is(NEGATIVE, row))
            && body.iter().any(|row| is(NEGATIVE, row) && is_positive(row))
    }

    /// Refuses a header that leaves the weights in doubt, and returns the columns that are skipped.
    fn check_header<'a>(&self, header: &'a Row, body: &[Row]) -> Result<Vec<&'a str>> {
        let place = format!("row {}", header.line());
        if self.parts.is_empty() {
            let message = "the edge list has no column \"weight\", nor \"lower\" and \"upper\"";
            return Err(Error::malformed(message).within(place));
        }
        let is_weight = |name: &str| WEIGHT.contains(&heading(name).as_str());
        let is_the_weight = heading(header.text(self.parts[0])) == WEIGHT[0];
        let mut skipped = Vec::new();
        for (column, name) in header.filled().filter(|cell| self.used().all(|used| used != cell.0))
        {
            let advice = if self.holds_signs(column, name, body) {
                "holds signs that the weights lack; put the sign in the weight, and remove this column"
            } else if self.used().any(|used| heading(header.text(used)) == heading(name)) {
                "comes twice; remove one"
            } else if is_weight(name) && is_weight(header.text(self.parts[0])) && !is_the_weight {
                "could be the weight, and so could another; name the right one \"weight\""
            } else {
                skipped.push(name);
                continue;
            };
            let message = format!("the column {} {advice}", quoted(name));
            return Err(Error::malformed(message).within(header.place(column)));
        }
        Ok(skipped)
    }
}

pub(super) fn read(sheet: &Sheet, columns: &Columns, options: &ReadOptions) -> Result<LoadedMap> {
    let (rows, mut notes) = (sheet.table.rows(), Vec::new());
    let header = columns.header.map(|header| &rows[header]);
    let body = &rows[columns.header.map_or(0, |header| header + 1)..];
    notes.extend(columns.header.and_then(|header| title_note(rows, header)));
    match header.map(|header| columns.check_header(header, body)).transpose()? {
        None => notes.push("there is no header; the columns were read as from, to, weight".into()),
        Some(skipped) if skipped.is_empty() => {}
        Some(skipped) => {
            notes.push(format!("these columns were skipped: {}", quoted_list(&skipped)))
        }
    }
    let chosen = choose_map(body, columns, options.sheet.as_deref(), &mut notes)?;

    let is_chosen = |row: &Row| {
        columns.map.zip(chosen).is_none_or(|(column, name)| {
            row.text(column) == name || name_key(row.text(column)) == name_key(name)
        })
    };
    let mut builder = Builder::default();
    let least_width = sheet.least_width(columns.used().max().unwrap_or(0));
    for row in body {
        check_not_cut(row, least_width)?;
        let is_unnamed = |column| header.is_some_and(|header| header.text(column).is_empty());
        // To the right of the table, such a cell can be the decimals of a weight like 0,5.
        if let Some((column, text)) = row.filled().next_back().filter(|cell| is_unnamed(cell.0))
            && columns.used().all(|used| used < column)
        {
            return Err(outside_header(row, column, text));
        }
        if is_chosen(row) {
            builder.add(row, columns, &sheet.table, options.weights)?;
        }
    }
    notes.extend(builder.roster.notes(builder.edges.keys().flat_map(|&(_, from, to)| [from, to])));
    let file = MapFile::new(builder.finish(columns.parts.len())?);
    let is_other_map = |row: &Row| !is_chosen(row);
    let is_first_of_several = options.sheet.is_none() && body.iter().any(is_other_map);
    Ok(LoadedMap { file, sheet: chosen.map(str::to_owned), is_first_of_several, notes })
}

/// A table for each value of the `map` column, in their order. There is none without that column.
pub(super) fn split(sheet: &Sheet, columns: &Columns) -> Result<Vec<Sheet>> {
    let Some((column, header)) = columns.map.zip(columns.header) else { return Ok(Vec::new()) };
    let (rows, mut parts, mut places) = (sheet.table.rows(), Vec::new(), BTreeMap::new());
    for row in &rows[header + 1..] {
        let place = *places.entry(name_key(row.text(column))).or_insert(parts.len());
        if place == parts.len() {
            limits::check("maps", place + 1, limits::MAPS)?;
            parts.push(sheet.emptied());
            parts[place].push(rows[header].clone())?;
        }
        parts[place].push(row.clone())?;
    }
    Ok(parts)
}

fn heading(name: &str) -> String {
    name_key(&name.replace(['_', '-'], " "))
}

/// The value of the `map` column whose rows are read.
fn choose_map<'a>(
    body: &'a [Row],
    columns: &Columns,
    asked: Option<&str>,
    notes: &mut Vec<String>,
) -> Result<Option<&'a str>> {
    let Some(column) = columns.map else {
        return asked.map_or(Ok(None), |_| Err(crate::read::no_sheets()));
    };
    if let Some(row) = body.iter().find(|row| row.text(column).is_empty()) {
        return Err(
            Error::malformed("this edge names no map; fill it in").within(row.place(column))
        );
    }
    let mut seen = BTreeSet::new();
    let maps: Vec<_> =
        body.iter().map(|row| row.text(column)).filter(|m| seen.insert(name_key(m))).collect();
    let Some(asked) = asked else {
        notes.extend((maps.len() > 1).then(|| super::choice_note("map", maps[0], &maps)));
        return Ok(maps.first().copied());
    };
    match maps.iter().find(|map| name_key(map) == name_key(asked)) {
        Some(map) => Ok(Some(map)),
        None => Err(Error::malformed(format!(
            "there is no map {}; the maps are {}",
            quoted(asked),
            quoted_list(&maps)
        ))),
    }
}

impl Builder {
    fn add(
        &mut self,
        row: &Row,
        columns: &Columns,
        table: &Table,
        range: WeightRange,
    ) -> Result<()> {
        let blank = |column, what| {
            Error::malformed(format!("the edge has no {what}; fill it in, or remove the row"))
                .within(row.place(column))
        };
        if row.text(columns.from).is_empty() {
            return Err(blank(columns.from, "cause"));
        }
        let from = self.roster.index(row, columns.from)?;
        if row.text(columns.to).is_empty() {
            // A name alone declares a concept, which need not have any edge.
            let is_alone = columns.parts.iter().all(|&column| row.text(column).is_empty());
            return if is_alone { Ok(()) } else { Err(blank(columns.to, "effect")) };
        }
        let to = self.roster.index(row, columns.to)?;
        let mut parts = [0.0; 3];
        for (part, &column) in parts.iter_mut().zip(&columns.parts) {
            let weight =
                row.number(column, table.decimal())?.ok_or_else(|| blank(column, "weight"))?;
            *part = range.check(weight).within(row.place(column))?;
        }
        if !parts[..columns.parts.len()].is_sorted() {
            let message = "the weight's parts must rise from lower to upper";
            return Err(Error::malformed(message).within(row.place(columns.parts[0])));
        }
        let lag = columns.lag.map_or(Ok(1), |column| lag(row, column, table))?;
        match self.edges.entry((lag, from, to)) {
            Entry::Occupied(earlier) => {
                let (line, from, to) = (
                    earlier.get().0,
                    quoted(&self.roster.names[from]),
                    quoted(&self.roster.names[to]),
                );
                let message =
                    format!("the edge from {from} to {to} is also in row {line}; keep one");
                Err(Error::malformed(message).within(format_args!("row {}", row.line())))
            }
            Entry::Vacant(slot) => {
                slot.insert((row.line(), parts));
                Ok(())
            }
        }
    }

    fn finish(self, part_count: usize) -> Result<Map> {
        if self.roster.names.is_empty() {
            return Err(Error::malformed("the edge list has no rows below its header"));
        }
        let lag_count = self.edges.keys().map(|&(lag, ..)| lag).max().unwrap_or(1);
        let mut edges = vec![vec![Vec::new(); part_count]; lag_count];
        for ((lag, from, to), (_, parts)) in self.edges {
            edges[lag - 1]
                .iter_mut()
                .zip(parts)
                .for_each(|(edges, part)| edges.push((from, to, part)));
        }
        let mut lags = Vec::new();
        for parts in edges {
            let parts =
                parts.into_iter().map(|edges| Matrix::sparse(self.roster.names.len(), edges));
            lags.extend(Weights::from_parts(parts.collect::<Result<_, _>>()?));
        }
        Ok(Map::new(Concept::numbered(self.roster.names), lags)?)
    }
}

fn lag(row: &Row, column: usize, table: &Table) -> Result<usize> {
    let lag = row.number(column, table.decimal())?.unwrap_or(1.0);
    if lag.fract() == 0.0 && (1.0..=limits::LAGS as f64).contains(&lag) {
        return Ok(lag as usize);
    }
    let allowed = format!("a whole number from 1 to {}", limits::LAGS);
    Err(fcm_core::Error::invalid("the lag", lag, allowed)).within(row.place(column))
}

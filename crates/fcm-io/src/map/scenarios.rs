//! Reads a table with one scenario in each row.

use std::collections::{HashMap, HashSet};

use fcm_core::{Map, Scenario};
use fcm_data::{Decimal, Row, Table, looks_like_number};

use crate::error::{Within, quoted};
use crate::headings::is_name_heading;
use crate::map::grid;
use crate::map::request::{Choices, Request, Wanted};
use crate::table::{Sheet, TITLE_ROWS, check_not_cut, is_total, title_note};
use crate::{Error, Input, ReadOptions, Result, Rows, TableReader, WeightRange};

/// What the numbers in a scenario file are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScenarioColumns {
    /// Levels to hold. A blank leaves the concept free.
    Clamps,
    /// Start values. A blank leaves the concept at the common start.
    Starts,
}

/// Yields the scenarios of a file one at a time, each with the line that it is on.
///
/// The header names concepts, in any order, and perhaps a column of scenario names. A file without
/// a header needs one column for each of the map's concepts.
#[derive(Debug)]
pub struct ScenarioReader {
    place: String,
    rows: Rows,
    kind: ScenarioColumns,
    decimal: Decimal,
    header: Header,
    least_width: usize,
    count: usize,
    /// Each column's sum so far, by which a row of totals is known.
    sums: Vec<f64>,
    estimated_len: Option<u64>,
    notes: Vec<String>,
}

#[derive(Debug)]
struct Header {
    /// The role of each column, from the left.
    roles: Vec<Role>,
    first_row: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    Concept(usize),
    Name,
    Skipped,
    Unnamed,
}

impl ScenarioReader {
    /// Opens a file and matches its header to the map's concepts. In a workbook it reads the given
    /// sheet, or else the first that names a concept and is no map.
    ///
    /// # Errors
    /// If the file is damaged or too large, or its header does not match the map's concepts.
    pub fn open(
        input: Input,
        sheet: Option<&str>,
        map: &Map,
        kind: ScenarioColumns,
    ) -> Result<Self> {
        // A workbook often holds the map too, and its header names the same concepts.
        let is_wanted = |candidate: &Sheet| {
            header_row(&candidate.table, map).is_some()
                && !grid::is_labelled(candidate)
                && !is_the_map(candidate, map)
        };
        let reader = TableReader::open_where(input, sheet, None, is_wanted)?;
        let (place, mut notes) = (reader.place().to_owned(), Vec::new());
        if sheet.is_none() && is_the_map(reader.sheet(), map) {
            return Err(Error::malformed(
                "this is the map itself; give the file or sheet of scenarios",
            )
            .within(place));
        }
        if sheet.is_none() && reader.sheet().omits_blanks {
            notes.push("this sheet gave the scenarios".to_owned());
        }
        let header = Header::find(reader.head(), map, &mut notes).within(&place)?;
        let last = header.roles.iter().rposition(|role| matches!(role, Role::Concept(_)));
        Ok(Self {
            place,
            kind,
            decimal: reader.head().decimal(),
            least_width: reader.sheet().least_width(last.unwrap_or(0)),
            count: 0,
            sums: vec![0.0; header.roles.len()],
            estimated_len: reader
                .estimated_rows()
                .map(|n| n.saturating_sub(header.first_row as u64)),
            notes,
            rows: reader.rows_from(header.first_row),
            header,
        })
    }

    /// The file and sheet, as messages name them.
    pub fn place(&self) -> &str {
        &self.place
    }

    /// Whatever the reader skipped or assumed, for the user to see.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// About how many scenarios there are, for showing progress.
    pub fn estimated_len(&self) -> Option<u64> {
        self.estimated_len
    }

    fn scenario(&mut self, row: &Row) -> Result<Scenario> {
        check_not_cut(row, self.least_width)?;
        let (mut name, mut values) = ("", Vec::with_capacity(row.width().min(64)));
        let mut is_sum = self.count > 1;
        for (column, text) in row.filled() {
            match self.header.roles.get(column).unwrap_or(&Role::Unnamed) {
                // R writes a blank so.
                Role::Concept(_) if text == "NA" => {}
                Role::Concept(concept) => {
                    let value = row.number(column, self.decimal)?.unwrap_or_default();
                    is_sum &= (value - self.sums[column]).abs() < 1e-6;
                    self.sums[column] += value;
                    values.push((*concept, value));
                }
                Role::Name => name = text,
                Role::Skipped => {}
                Role::Unnamed => return Err(crate::table::outside_header(row, column, text)),
            }
        }
        if is_sum && !values.is_empty() && is_total(name) {
            let message =
                format!("{} adds up the rows above it; remove it, or rename it", quoted(name));
            return Err(Error::malformed(message).within(format_args!("row {}", row.line())));
        }
        self.count += 1;
        let name =
            |word| if name.is_empty() { format!("{word} {}", self.count) } else { name.to_owned() };
        Ok(match self.kind {
            ScenarioColumns::Clamps => {
                Scenario { clamps: values, ..Scenario::new(name("scenario")) }
            }
            ScenarioColumns::Starts => Scenario { starts: values, ..Scenario::new(name("start")) },
        })
    }
}

impl Iterator for ScenarioReader {
    type Item = Result<(usize, Scenario)>;

    fn next(&mut self) -> Option<Self::Item> {
        let row = self.rows.next()?;
        Some(row.and_then(|row| Ok((row.line(), self.scenario(&row).within(&self.place)?))))
    }
}

impl Header {
    fn find(table: &Table, map: &Map, notes: &mut Vec<String>) -> Result<Self> {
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
            let message = "no column is named after a concept of the map";
            return Err(Error::malformed(message).within(format_args!("row {}", rows[at].line())));
        }
        if rows.len() == at + 1 {
            return Err(Error::malformed("there are no rows below the header"));
        }
        notes.extend(title_note(rows, at));
        Ok(Self { roles, first_row: at + 1 })
    }
}

fn is_the_map(sheet: &Sheet, map: &Map) -> bool {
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
fn header_row(table: &Table, map: &Map) -> Option<usize> {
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

fn roles(header: &Row, body: &[Row], map: &Map, notes: &mut Vec<String>) -> Result<Vec<Role>> {
    let (mut roles, mut seen, map) = (Vec::new(), HashSet::new(), Headings::new(map));
    let is_name = |text: &str| map.matches(text).is_empty() && is_name_heading(text);
    let mut has_name = false;
    let has_name_heading = header.filled().any(|(_, text)| is_name(text));
    let first_named = header.filled().next().map_or(0, |(column, _)| column);
    for column in 0..header.width() {
        let heading = header.text(column);
        let cells = || body.iter().map(|row| row.text(column)).filter(|text| !text.is_empty());
        let is_text = || cells().next().is_some() && !cells().any(looks_like_number);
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

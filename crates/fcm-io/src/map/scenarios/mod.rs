//! Reads a table with one scenario in each row.

mod header;
mod imprecise;

use std::ops::Range;
use std::sync::Arc;

use fcm_core::{Map, Scenario};
use fcm_data::{Decimal, Frame, Row};
use header::{Header, NO_CONCEPT, Role, header_row, is_the_map, roles};
pub use imprecise::ImpreciseValue;

use crate::error::{Within, quoted, shortened};
use crate::map::grid;
use crate::table::{Sheet, check_not_cut, is_total, typed};
use crate::{Error, FileProblem, Input, Result, Rows, TableReader};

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
    rows: Source,
    kind: ScenarioColumns,
    decimal: Decimal,
    header: Header,
    /// In a data frame.
    name_column: Option<usize>,
    least_width: usize,
    count: usize,
    /// Each column's sum so far, by which a row of totals is known.
    sums: Vec<f64>,
    estimated_len: Option<u64>,
    notes: Vec<String>,
}

#[derive(Debug)]
enum Source {
    Text(Box<Rows>),
    /// With each `(concept, column)`, where all those columns hold numbers.
    Frame {
        frame: Arc<Frame>,
        rows: Range<usize>,
        numbers: Option<Vec<(usize, usize)>>,
    },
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
        if let Some(frame) = input.frame.clone().filter(|_| sheet.is_none()) {
            return Self::of_frame(input.name.clone(), frame, map, kind).within(input.name);
        }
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
            name_column: None,
            least_width: reader.sheet().least_width(last.unwrap_or(0)),
            count: 0,
            sums: vec![0.0; header.roles.len()],
            estimated_len: reader
                .estimated_rows()
                .map(|n| n.saturating_sub(header.first_row as u64)),
            notes,
            rows: Source::Text(reader.rows_from(header.first_row).into()),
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

    /// Puts the next scenario in the place of this one, which saves allocating. It gives its line, or `None`
    /// at the end.
    ///
    /// # Errors
    /// If its row is faulty.
    pub fn read_into(&mut self, scenario: &mut Scenario) -> Result<Option<usize>> {
        let Scenario { name, starts, clamps } = scenario;
        name.clear();
        starts.clear();
        clamps.clear();
        let values = match self.kind {
            ScenarioColumns::Clamps => clamps,
            ScenarioColumns::Starts => starts,
        };
        let line = match &mut self.rows {
            Source::Frame { frame, rows, numbers: Some(columns) } => {
                let Some(row) = rows.next() else { return Ok(None) };
                for &(concept, column) in &*columns {
                    let value = frame.columns()[column].values.numbers().map(|all| all[row]);
                    values.extend(
                        value.filter(|value| !value.is_nan()).map(|value| (concept, value)),
                    );
                }
                if let Some(column) = self.name_column {
                    *name = frame.columns()[column].values.text(row);
                }
                frame.lines()[row]
            }
            source => {
                let Some(row) = source.next_row()? else { return Ok(None) };
                *name = self.read_row(&row, values, crisp_cell).within(&self.place)?.to_owned();
                row.line()
            }
        };
        self.count_and_name(name);
        Ok(Some(line))
    }

    /// For a table whose cells may also be intervals or pairs: adds the next scenario's `(concept, value)`s, and
    /// gives its line and its name, or `None` at the end.
    ///
    /// # Errors
    /// If its row is faulty.
    pub fn read_imprecise(
        &mut self,
        values: &mut Vec<(usize, ImpreciseValue)>,
    ) -> Result<Option<(usize, String)>> {
        let Some(row) = self.rows.next_row()? else { return Ok(None) };
        let mut name = self.read_row(&row, values, imprecise::cell).within(&self.place)?.to_owned();
        self.count_and_name(&mut name);
        Ok(Some((row.line(), name)))
    }

    fn count_and_name(&mut self, name: &mut String) {
        self.count += 1;
        if name.is_empty() {
            let word = if self.kind == ScenarioColumns::Clamps { "scenario" } else { "start" };
            name.extend([word, " ", itoa::Buffer::new().format(self.count)]);
        }
    }

    /// A data frame's header is known, and a row without any value is a scenario that changes nothing.
    fn of_frame(
        place: String,
        frame: Arc<Frame>,
        map: &Map,
        kind: ScenarioColumns,
    ) -> Result<Self> {
        let (mut notes, columns) = (Vec::new(), frame.columns());
        let is_numeric = columns.iter().all(|column| column.values.numbers().is_some());
        let first_rows =
            (0..frame.rows().min(if is_numeric { 1 } else { 1000 })).map(|row| frame.row(row));
        let roles =
            roles(&typed::header(&frame), &first_rows.collect::<Vec<_>>(), map, &mut notes)?;
        let concept = |(column, role): (usize, &Role)| match role {
            Role::Concept(concept) => Some((*concept, column)),
            _ => None,
        };
        let mut concepts: Vec<_> = roles.iter().enumerate().filter_map(concept).collect();
        if concepts.is_empty() {
            return Err(Error::malformed(NO_CONCEPT));
        }
        concepts.sort_unstable();
        let is_plain = !roles.contains(&Role::Unnamed)
            && concepts.iter().all(|&(_, at)| columns[at].values.numbers().is_some());
        let numbers = is_plain.then_some(concepts);
        Ok(Self {
            place,
            kind,
            decimal: Decimal::Unknown,
            name_column: roles.iter().position(|role| *role == Role::Name),
            least_width: 0,
            count: 0,
            sums: vec![0.0; roles.len()],
            estimated_len: Some(frame.rows() as u64),
            notes,
            header: Header { roles, first_row: 0 },
            rows: Source::Frame { rows: 0..frame.rows(), frame, numbers },
        })
    }

    /// Adds a row's values, and gives its name. `cell` gives a value, and what it adds to its column's sum.
    fn read_row<'a, T>(
        &mut self,
        row: &'a Row,
        values: &mut Vec<(usize, T)>,
        cell: impl Fn(&Row, usize, Decimal) -> Result<(T, f64)>,
    ) -> Result<&'a str> {
        check_not_cut(row, self.least_width)?;
        let (mut name, mut is_sum) = ("", self.count > 1);
        for (column, text) in row.filled() {
            match self.header.roles.get(column).unwrap_or(&Role::Unnamed) {
                // R writes a blank so.
                Role::Concept(_) if text == "NA" => {}
                Role::Concept(concept) => {
                    let (value, summand) = cell(row, column, self.decimal)?;
                    is_sum &= (summand - self.sums[column]).abs() < 1e-6;
                    self.sums[column] += summand;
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
        Ok(name)
    }
}

fn crisp_cell(row: &Row, column: usize, decimal: Decimal) -> Result<(f64, f64)> {
    match row.number(column, decimal) {
        Ok(number) => Ok([number.unwrap_or_default(); 2].into()),
        Err(_) if ImpreciseValue::has_two_numbers(row.text(column)) => {
            Err(Error::from(FileProblem::TwoNumbers(shortened(row.text(column))))
                .within(row.place(column)))
        }
        Err(error) => Err(error.into()),
    }
}

impl Source {
    fn next_row(&mut self) -> Result<Option<Row>> {
        match self {
            Self::Text(rows) => rows.next().transpose(),
            Self::Frame { frame, rows, .. } => Ok(rows.next().map(|row| frame.row(row))),
        }
    }
}

impl Iterator for ScenarioReader {
    type Item = Result<(usize, Scenario)>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut scenario = Scenario::default();
        Some(self.read_into(&mut scenario).transpose()?.map(|line| (line, scenario)))
    }
}

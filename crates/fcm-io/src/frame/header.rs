//! The names of a table's columns, and what is known of their kinds.

use std::collections::HashSet;

use fcm_core::{name_key, nearest_name};
use fcm_data::{CellKind, Cells, Column, Labels, Note, Row, Values, looks_like_number};

use super::HeaderRow;
use super::layout::{self, Layout};
use crate::error::{quoted, quoted_list};
use crate::table::Sheet;
use crate::{ColumnKind, Error, FileProblem, Result};

/// The rows from which the header is told.
const SAMPLE_ROWS: usize = 200;
/// With its number, the name of a column that has no heading.
const UNNAMED: &str = "Unnamed ";

#[derive(Clone, Debug)]
pub(crate) struct Header {
    pub(crate) names: Vec<String>,
    /// What the file or the user says of each column.
    pub(crate) kinds: Vec<Option<ColumnKind>>,
    /// Whether the file says that a column holds labels, which are then taken as they are.
    is_nominal: Vec<bool>,
    /// A row that ends before this column has been cut.
    pub(crate) last_numeric: Option<usize>,
    pub(crate) first_row: usize,
    /// If not, the names are the columns' numbers.
    pub(crate) is_present: bool,
}

impl Header {
    pub(crate) fn of(sheet: &Sheet, choice: HeaderRow, notes: &mut Vec<Note>) -> Result<Self> {
        let rows = sheet.table.rows();
        match &sheet.declared[..] {
            _ if rows.is_empty() => Err(Error::malformed("the table is empty")),
            [] => Self::find(&rows[..rows.len().min(SAMPLE_ROWS)], choice, notes),
            kinds => Self::declared(&rows[0], kinds),
        }
    }

    pub(crate) fn column(&self, name: &str) -> Result<usize> {
        let numbered = name.trim().parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        self.named_column(name)
            .or_else(|error| numbered.filter(|&at| at < self.names.len()).ok_or(error))
    }

    pub(crate) fn named_column(&self, name: &str) -> Result<usize> {
        let names = &self.names;
        let loose = || match name {
            "" => names.iter().position(|heading| heading.starts_with(UNNAMED)),
            _ => names.iter().position(|heading| name_key(heading) == name_key(name)),
        };
        names.iter().position(|heading| heading == name.trim()).or_else(loose).ok_or_else(|| {
            if !self.is_present {
                return FileProblem::NoHeader(name.to_owned()).into();
            }
            let advice = match nearest_name(name, names.iter().map(String::as_str)) {
                Some(nearest) => format!("did you mean {}?", quoted(nearest)),
                None => format!("the columns are {}", quoted_list(names)),
            };
            Error::malformed(format!("there is no column {}; {advice}", quoted(name)))
        })
    }

    /// An empty column for each that is read.
    pub(crate) fn columns(&self) -> Vec<Column> {
        let column = |(position, name): (usize, &String)| {
            let cells = |kind| Values::Cells(Cells::new(kind));
            let values = match self.kinds[position] {
                Some(ColumnKind::Skipped) => return None,
                Some(ColumnKind::Labels) if self.is_nominal[position] => {
                    Values::Labels(Labels::exact())
                }
                Some(ColumnKind::Labels) => cells(Some(CellKind::Labels)),
                Some(ColumnKind::Numbers) => cells(Some(CellKind::Numbers)),
                Some(ColumnKind::Dates) => cells(Some(CellKind::Dates)),
                Some(ColumnKind::Text) => cells(Some(CellKind::Text)),
                None => cells(None),
            };
            Some(Column { name: name.clone(), position, values })
        };
        self.names.iter().enumerate().filter_map(column).collect()
    }

    /// The header of a file that declares its columns, and has their names in its first row.
    fn declared(row: &Row, kinds: &[ColumnKind]) -> Result<Self> {
        let names = (0..kinds.len()).map(|at| row.text(at).to_owned()).collect();
        Ok(Self {
            names: unique(names, row)?,
            kinds: kinds.iter().copied().map(Some).collect(),
            is_nominal: kinds.iter().map(|&kind| kind == ColumnKind::Labels).collect(),
            last_numeric: kinds.iter().rposition(|&kind| kind == ColumnKind::Numbers),
            first_row: 1,
            is_present: true,
        })
    }

    fn find(rows: &[Row], choice: HeaderRow, notes: &mut Vec<Note>) -> Result<Self> {
        let Layout { header, first_row } = layout::locate(rows, choice)?;
        let body = &rows[first_row.min(rows.len())..];
        let mut ends: Vec<_> = body.iter().map(end).collect();
        ends.sort_unstable();
        let end_of_most = |tenths: usize| ends.get(ends.len() * tenths / 10).copied().unwrap_or(0);
        let top = header.unwrap_or(first_row);
        notes
            .extend(rows.get(top).filter(|_| top > 0).map(|row| Note::Titles { line: row.line() }));
        let names = match header {
            Some(header) => {
                let names = headings(&rows[..=header], body, end_of_most(5), notes);
                notes.extend(
                    rows[header + 1..first_row]
                        .iter()
                        .map(|row| Note::UnderHeader { line: row.line() }),
                );
                unique(names, &rows[header])?
            }
            None => {
                notes.push(Note::NoHeader);
                (1..=end_of_most(9)).map(|number| number.to_string()).collect()
            }
        };
        Ok(Self {
            kinds: vec![None; names.len()],
            is_nominal: vec![false; names.len()],
            last_numeric: (0..names.len()).rfind(|&column| layout::holds_numbers(body, column)),
            names,
            first_row,
            is_present: header.is_some(),
        })
    }
}

/// The names in the last of `rows`. Where they repeat, the row above says whose they are.
fn headings(rows: &[Row], body: &[Row], usual_end: usize, notes: &mut Vec<Note>) -> Vec<String> {
    let header = &rows[rows.len() - 1];
    let mut names: Vec<_> = (0..end(header)).map(|at| header.text(at).to_owned()).collect();
    if let [.., above, _] = rows
        && layout::repeats_a_name(header)
        && above.filled().nth(1).is_some()
    {
        let mut group = "";
        for (column, name) in names.iter_mut().enumerate() {
            group = Some(above.text(column)).filter(|text| !text.is_empty()).unwrap_or(group);
            *name = format!("{group} {name}").trim().to_owned();
        }
    }
    // NumPy writes its header as a comment.
    names[0] = names[0].strip_prefix("# ").unwrap_or(&names[0]).to_owned();
    if names[0] == "#" && usual_end + 1 == names.len() {
        names.remove(0);
    } else if usual_end == names.len() + 1 && has_row_names(header, body) {
        notes.push(Note::RowNames);
        names.insert(0, String::new());
    }
    names
}

fn end(row: &Row) -> usize {
    row.filled().next_back().map_or(0, |(column, _)| column + 1)
}

/// R leaves out the heading of its row names, which never repeat.
fn has_row_names(header: &Row, body: &[Row]) -> bool {
    let firsts: HashSet<_> = body.iter().map(|row| row.text(0)).collect();
    let is_name = |text: &&str| !looks_like_number(text) || text.parse::<u64>().is_ok();
    !header.text(0).is_empty() && firsts.len() == body.len() && firsts.iter().all(is_name)
}

/// The names, with one for each column that lacks a heading.
fn unique(mut names: Vec<String>, header: &Row) -> Result<Vec<String>> {
    for (number, name) in (1..).zip(&mut names).filter(|(_, name)| name.is_empty()) {
        *name = format!("{UNNAMED}{number}");
    }
    let mut seen = HashSet::new();
    match names.iter().position(|name| !seen.insert(name)) {
        Some(at) => {
            let (name, all) = (quoted(&names[at]), quoted_list(&names));
            Err(Error::malformed(format!("two columns are named {name}; rename one of {all}"))
                .within(header.place(at)))
        }
        None => Ok(names),
    }
}

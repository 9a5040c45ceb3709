//! A table that says which group each person is in.

use std::collections::HashSet;

use fcm_core::name_key;
use fcm_data::Row;

use crate::error::{Within, quoted, quoted_list};
use crate::headings::{has_word, is_person_heading};
use crate::table::{Sheet, TITLE_ROWS};
use crate::words::{is_blank, is_cell_error, is_dash};
use crate::{Error, Input, Result, TableReader, limits};

/// Reads each row's person and group. The group is `None` where its cell is blank.
///
/// The groups are under the heading `column`, which a table of two columns can do without. The people are in
/// the column with the most names that are `is_known`.
///
/// ```
/// let input = fcm_io::Input::from_bytes("people.csv", "Age,Who,Trade\n41,Ann,Fisher\n");
/// let people = fcm_io::read_people(input, Some("trade"), |name| name == "Ann")?;
/// assert_eq!(people, [("Ann".to_owned(), Some("Fisher".to_owned()))]);
/// # Ok::<(), fcm_io::Error>(())
/// ```
///
/// # Errors
/// If the file is damaged or too large, or leaves in doubt which columns are meant.
pub fn read_people(
    input: Input,
    column: Option<&str>,
    is_known: impl Fn(&str) -> bool,
) -> Result<Vec<(String, Option<String>)>> {
    let names_someone = |sheet: &Sheet| {
        sheet.table.rows().iter().any(|row| row.filled().any(|(_, text)| is_known(text)))
    };
    let reader = TableReader::open_where(input, None, None, names_someone)?;
    let place = reader.place().to_owned();
    people(reader.into_table()?.rows(), column, &is_known).within(place)
}

/// The group that a cell names, if any.
pub(crate) fn group_in(cell: &str) -> Option<&str> {
    (!is_blank(cell) && !is_dash(cell) && !is_cell_error(cell)).then_some(cell)
}

fn people(
    rows: &[Row],
    column: Option<&str>,
    is_known: &dyn Fn(&str) -> bool,
) -> Result<Vec<(String, Option<String>)>> {
    limits::check("people", rows.len(), 100 * limits::MAPS)?;
    let is_wide = |row: &Row| row.filled().count() > 1;
    let first = rows
        .iter()
        .position(is_wide)
        .ok_or_else(|| Error::malformed("no row has a person and a group"))?;
    let headings = || quoted_list(&rows[first].filled().map(|(_, text)| text).collect::<Vec<_>>());
    let (header, groups) = match column {
        Some(wanted) => {
            let is_wanted = |&(_, text): &(usize, &str)| name_key(text) == name_key(wanted);
            let in_row = |at: usize| {
                Some((at, rows[at].filled().find(is_wanted).filter(|_| is_wide(&rows[at]))?.0))
            };
            let missing = || {
                Error::malformed(format!(
                    "there is no column {} among {}",
                    quoted(wanted),
                    headings()
                ))
            };
            let (header, groups) =
                (first..rows.len().min(first + TITLE_ROWS)).find_map(in_row).ok_or_else(missing)?;
            (header, Some(groups))
        }
        None => (first, None),
    };
    let names = name_column(&rows[header], &rows[header..], groups, is_known)?;
    let filled: HashSet<_> =
        rows[header..].iter().flat_map(Row::filled).map(|(column, _)| column).collect();
    let mut others = filled.into_iter().filter(|&column| column != names);
    let (Some(groups), None) =
        groups.map_or_else(|| (others.next(), others.next()), |given| (Some(given), None))
    else {
        return Err(crate::Doubt::GroupColumn(headings()).into());
    };
    let repeats = |row: &Row| name_key(row.text(groups)) == name_key(rows[header].text(groups));
    let is_headed = column.is_some()
        || !(is_known(rows[header].text(names)) || rows[header + 1..].iter().any(repeats));
    let person = |row: &Row| match (row.text(names), group_in(row.text(groups))) {
        ("", None) => None,
        ("", Some(_)) => {
            Some(Err(Error::malformed("this row names no person").within(row.place(names))))
        }
        (name, group) => Some(Ok((name.to_owned(), group.map(String::from)))),
    };
    rows[header + usize::from(is_headed)..].iter().filter_map(person).collect()
}

fn name_column(
    header: &Row,
    rows: &[Row],
    groups: Option<usize>,
    is_known: &dyn Fn(&str) -> bool,
) -> Result<usize> {
    let known = |column: usize| {
        rows.iter()
            .map(|row| row.text(column))
            .filter(|text| is_known(text))
            .collect::<HashSet<_>>()
            .len()
    };
    let is_headed = |column| {
        is_person_heading(header.text(column)) || has_word(header.text(column), &["map", "name"])
    };
    let columns = (0..rows.iter().map(Row::width).max().unwrap_or(0))
        .filter(|&column| Some(column) != groups);
    let mut ranked: Vec<_> =
        columns.map(|column| ((known(column), is_headed(column)), column)).collect();
    ranked.sort_by_key(|&(claim, _)| std::cmp::Reverse(claim));
    let differ = |a: usize, b: usize| rows[1..].iter().any(|row| row.text(a) != row.text(b));
    match ranked[..] {
        [] | [((0, _), _), ..] => Err(Error::malformed("no column holds the maps' names")),
        // Row numbers and people's codes can both be 1, 2, 3.
        [(claim, one), (rival, other), ..] if claim == rival && differ(one, other) => {
            let [one, other] = [one, other].map(|column| quoted(header.text(column)));
            Err(Error::malformed(format!(
                "both {one} and {other} could name the maps; head the right one \"map\""
            )))
        }
        [(_, column), ..] => Ok(column),
    }
}

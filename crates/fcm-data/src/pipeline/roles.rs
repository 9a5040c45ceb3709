//! Tells what kind of feature a column is, or that it is none.

use std::collections::HashSet;

use super::reading::{as_labels, cell_error, dates, is_monotone, key};
use crate::{Column, Frame, Result, Values, looks_like_date};

/// Headings that end in one of these number the rows, if their values hardly repeat.
const SERIAL_WORDS: [&str; 8] = ["id", "index", "idx", "row", "no", "key", "#", "nr"];
const REMARKS: [&str; 6] = ["remark", "remarks", "note", "notes", "comment", "comments"];
/// With more values than this, a column headed "ID" names subjects, not kinds.
const MOST_KINDS: usize = 20;
pub(super) const IS_ID: &str = "looks like an ID";
/// With fewer rows, values that never repeat may well be chance.
const FEW_ROWS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Number,
    Category,
    /// Whether the rows are in its order.
    Date {
        is_sorted: bool,
    },
}

/// The column's role, or why it has none.
pub(super) fn role(
    frame: &Frame,
    column: &Column,
    is_kept: bool,
) -> Result<Result<Role, &'static str>> {
    if (0..frame.rows()).all(|row| column.values.is_missing(row)) {
        return Ok(Err("is empty"));
    }
    if is_dates(column) {
        let dates: Vec<_> = dates(frame, column, None)?.0.into_iter().flatten().collect();
        return Ok(Ok(Role::Date {
            is_sorted: is_monotone(&dates) && dates.first() != dates.last(),
        }));
    }
    Ok(match &column.values {
        _ if column.name.is_empty() && !is_kept => Err("has no heading"),
        _ if !is_kept && subjects(column).is_some() => Err(IS_ID),
        Values::Numbers(numbers) if !is_kept && is_serial(&column.name, numbers) => Err(IS_ID),
        Values::Numbers(_) => Ok(Role::Number),
        Values::Labels(_) if is_kept => Ok(Role::Category),
        Values::Labels(_) if REMARKS.contains(&key(&column.name).as_str()) => Err("holds remarks"),
        Values::Labels(labels) => {
            let is_amount = |text: &String| {
                text.starts_with(['$', '€', '£', '¥']) || text.ends_with(['$', '€', '£', '¥', '%'])
            };
            if 10 * labels.levels().len() <= 9 * labels.codes().iter().flatten().count() {
                Ok(Role::Category)
            } else if labels.levels().iter().all(is_amount) {
                return Err(cell_error(frame, column, 0, "has a unit; write plain numbers"));
            } else {
                Err("holds IDs or free text")
            }
        }
    })
}

/// Why a column is no feature for a model that reads only numbers, unless it is one.
pub fn why_no_number(frame: &Frame, column: &Column, is_kept: bool) -> Option<&'static str> {
    match role(frame, column, is_kept) {
        Ok(Ok(Role::Number)) => None,
        Ok(Err(why)) => Some(why),
        _ if is_dates(column) => Some("holds dates"),
        _ => Some("holds text"),
    }
}

/// Each row's subject, if the column's heading says that it holds IDs and it has many.
pub(super) fn subjects(column: &Column) -> Option<Vec<Option<u32>>> {
    let name = &column.name;
    let stem = name.strip_suffix("Id").or(name.strip_suffix("ID"));
    let is_named = words(name).iter().any(|word| word == "id")
        || stem.is_some_and(|own| own.ends_with(char::is_lowercase));
    if !is_named
        || column.values.numbers().is_some_and(|all| all.iter().any(|own| own.fract().abs() > 0.0))
    {
        return None;
    }
    let labels = as_labels(&column.values);
    (labels.levels().len() > MOST_KINDS).then(|| labels.codes().to_vec())
}

fn is_dates(column: &Column) -> bool {
    if column.values.numbers().is_some() && key(&column.name) != "date" {
        return false;
    }
    let labels = as_labels(&column.values);
    let sample = &labels.levels()[..labels.levels().len().min(50)];
    2 * sample.iter().filter(|text| looks_like_date(text)).count() > sample.len()
}

/// Whole numbers that hardly repeat under a heading that says so, or that count the rows. Years count
/// too, but mean something.
fn is_serial(name: &str, numbers: &[f64]) -> bool {
    let words = words(name);
    if numbers.iter().any(|own| own.fract() != 0.0) || words.iter().any(|word| word == "year") {
        return false;
    }
    let counts = |by: f64| {
        numbers.len() >= FEW_ROWS && numbers.windows(2).all(|pair| pair[1] == pair[0] + by)
    };
    let is_named = words.last().is_some_and(|word| SERIAL_WORDS.contains(&word.as_str()))
        || words.first().is_some_and(|word| word == "unnamed")
        || name.ends_with("Id")
        || name.ends_with("ID");
    let different = || numbers.iter().map(|own| own.to_bits()).collect::<HashSet<_>>().len();
    counts(1.0) || counts(-1.0) || (is_named && 10 * different() > 9 * numbers.len())
}

fn words(heading: &str) -> Vec<String> {
    let words = heading.split(|c: char| !c.is_alphanumeric() && c != '#');
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

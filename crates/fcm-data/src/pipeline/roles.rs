//! Tells what kind of feature a column is, or that it is none.

use std::collections::HashSet;

use super::reading::{as_labels, dates, is_monotone, key};
use crate::{Column, Frame, Result, Values, looks_like_date};

const ID_WORDS: [&str; 9] = ["id", "index", "idx", "row", "no", "key", "unnamed", "#", "nr"];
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
        Values::Numbers(numbers) if !is_kept && is_identifier(&column.name, numbers) => {
            Err("looks like an ID")
        }
        Values::Numbers(_) => Ok(Role::Number),
        Values::Labels(labels) => {
            let filled = labels.codes().iter().flatten().count();
            let is_unique = 10 * labels.levels().len() > 9 * filled;
            if is_unique && !is_kept { Err("holds IDs or free text") } else { Ok(Role::Category) }
        }
    })
}

fn is_dates(column: &Column) -> bool {
    if column.values.numbers().is_some() && key(&column.name) != "date" {
        return false;
    }
    let labels = as_labels(&column.values);
    let sample = &labels.levels()[..labels.levels().len().min(50)];
    2 * sample.iter().filter(|text| looks_like_date(text)).count() > sample.len()
}

/// Whole numbers that never repeat under a heading that says so, or that count the rows.
fn is_identifier(name: &str, numbers: &[f64]) -> bool {
    if !numbers.iter().all(|own| own.fract() == 0.0) {
        return false;
    }
    let counts = |by: f64| {
        numbers.len() >= FEW_ROWS && numbers.windows(2).all(|pair| pair[1] == pair[0] + by)
    };
    let lower = name.to_lowercase();
    let is_named = lower
        .split(|c: char| !c.is_alphanumeric() && c != '#')
        .any(|word| ID_WORDS.contains(&word))
        || name.ends_with("Id")
        || name.ends_with("ID");
    let is_unique =
        || numbers.iter().map(|own| own.to_bits()).collect::<HashSet<_>>().len() == numbers.len();
    counts(1.0) || counts(-1.0) || (is_named && is_unique())
}

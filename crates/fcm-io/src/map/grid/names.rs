//! Other names that a matrix has for its concepts: R's dotted ones, and codes.

use std::collections::HashSet;

use fcm_core::name_key;
use fcm_data::{Row, looks_like_number};

use crate::headings::{has_word, is_remark_heading};
use crate::map::request::Choices;
use crate::{Error, MapRole, Result, WordScale};

/// A name as R's `make.names` rewrites it for a column: `2nd crop` becomes `X2nd.crop`.
pub(crate) fn r_name(name: &str) -> String {
    let first = name.strip_prefix('.').map_or_else(
        || name.starts_with(char::is_alphabetic),
        |rest| !rest.starts_with(|digit: char| digit.is_ascii_digit()),
    );
    let dotted = name.replace(|mark: char| !mark.is_alphanumeric() && mark != '_', ".");
    if first { dotted } else { format!("X{dotted}") }
}

/// Alike for a row's name and for R's heading of its column. Weights stay as they are, since R
/// also numbers rows that have no name.
pub(super) fn pairing_key(name: &str, words: &WordScale) -> String {
    let key = name_key(name);
    if words.is_weight(&key) { key } else { r_name(&key).to_lowercase() }
}

/// Which of the columns beside a matrix spells out its rows' codes, if any.
pub(super) fn name_column(
    header: &Row,
    body: &[Row],
    labels: usize,
    others: &[usize],
    choices: &Choices,
) -> Result<Option<usize>> {
    let given = choices.roles_in(header);
    let role = |column| given.iter().find(|(other, _)| *other == column).map(|&(_, role)| role);
    if let Some(column) = others.iter().copied().find(|&at| role(at) == Some(MapRole::Name)) {
        return match body.iter().find(|row| row.text(column).is_empty()) {
            Some(row) => Err(Error::malformed("the concept has no name").within(row.place(column))),
            None => Ok(Some(column)),
        };
    }
    let holds_names = |column: usize| {
        let mut seen = HashSet::new();
        let is_new_name = |text: &str| {
            !text.is_empty() && !looks_like_number(text) && seen.insert(name_key(text))
        };
        body.iter().map(|row| row.text(column)).all(is_new_name)
    };
    let is_coded = are_codes(body.iter().map(|row| row.text(labels)));
    let is_meant = |column: usize| {
        let heading = header.text(column);
        let is_described = !is_remark_heading(heading) || has_word(heading, &["description"]);
        let says_name = has_word(heading, &["name", "label"])
            && !has_word(header.text(labels), &["name", "label"]);
        !has_word(heading, &["category", "group", "theme", "type"])
            && (says_name || (is_coded && is_described && column.abs_diff(labels) == 1))
    };
    let mut found = (others.iter().copied())
        .filter(|&at| at != labels && role(at).is_none() && is_meant(at) && holds_names(at));
    Ok(found.next().filter(|_| found.next().is_none()))
}

/// Such as C1, C2, C3: numbers after one short prefix.
pub(super) fn are_codes<'a>(mut names: impl Iterator<Item = &'a str>) -> bool {
    let prefix = |name: &'a str| {
        let prefix = name.trim_end_matches(|digit: char| digit.is_ascii_digit());
        (prefix.len() < name.len() && prefix.len() <= 2).then_some(prefix)
    };
    names.next().and_then(prefix).is_some_and(|first| names.all(|name| prefix(name) == Some(first)))
}

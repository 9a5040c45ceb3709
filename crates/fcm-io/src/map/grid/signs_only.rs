//! Edge lists whose weights are only words or signs.

use fcm_data::{Row, looks_like_number};

use super::cells::Symbols;
use super::columns::Columns;
use super::direction::Direction;
use crate::headings::{is_remark_heading, is_sign_heading, is_topic_heading};
use crate::words::{Sign, is_blank, is_dash};
use crate::{Doubt, Error, ReadOptions, Result};

/// Where no heading names the weights, the one column that holds only signs or the scale's words.
pub(super) fn weights_in_words(
    columns: &Columns,
    header: &Row,
    body: &[Row],
    options: &ReadOptions,
) -> Result<usize> {
    let holds_only = |column: usize, is_known: &dyn Fn(&str) -> bool| {
        let mut texts = body.iter().map(|row| row.text(column)).filter(|text| !is_blank(text));
        texts.next().is_some_and(is_known) && texts.all(is_known)
    };
    let spare = columns.spare(header);
    let all_that = |is_known: &dyn Fn(&str) -> bool| -> Vec<_> {
        spare.iter().copied().filter(|&column| holds_only(column, is_known)).collect()
    };
    let worded = all_that(&|text| options.weight_words.value(text).is_some());
    let signed = all_that(&|text| options.sign_words.sign(text).is_some());
    // Beside signs, any other column could be the strength.
    let has_rival = spare.iter().any(|&column| {
        let heading = header.text(column);
        let is_named =
            !heading.is_empty() && !is_remark_heading(heading) && !is_topic_heading(heading);
        is_named
            && !signed.contains(&column)
            && holds_only(column, &|text| Direction::of(text, heading).is_none())
    });
    match (&worded[..], columns.sign, &signed[..]) {
        (&[column], ..) => Ok(column),
        ([], Some(column), _) | ([], None, &[column]) if !has_rival => Ok(column),
        _ => Err(Error::from(Doubt::NoWeightColumn).within(format_args!("row {}", header.line()))),
    }
}

pub(super) fn symbols(
    columns: &Columns,
    header: Option<&Row>,
    body: &[Row],
    options: &ReadOptions,
) -> Symbols {
    let texts = || body.iter().flat_map(|row| columns.parts.iter().map(|&column| row.text(column)));
    let is_sign_word = |text: &str| {
        let is_lone_symbol = Sign::of_symbols(text).is_none() || text.chars().count() == 1;
        is_lone_symbol && !looks_like_number(text) && options.sign_words.sign(text).is_some()
    };
    let mut filled = texts().filter(|text| !is_blank(text)).peekable();
    let is_all_signs = filled.peek().is_some() && filled.all(is_sign_word);
    let is_named_sign = columns.sign == Some(columns.parts[0])
        || header.is_some_and(|row| is_sign_heading(row.text(columns.parts[0])));
    let is_all_dashes = || texts().all(|text| is_blank(text) || is_dash(text));
    if is_all_signs && (is_named_sign || !is_all_dashes()) {
        Symbols::UnitWeights
    } else {
        Symbols::of(texts())
    }
}

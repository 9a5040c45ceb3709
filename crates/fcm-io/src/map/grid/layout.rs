//! Finds a matrix's header, labels and numbers among a table's rows.

use std::collections::HashSet;

use fcm_data::Row;

use super::names::pairing_key;
use crate::WordScale;
use crate::table::{TITLE_ROWS, counts_up};

/// How many columns of numbers, groups or full names may stand before the labels.
const LEADING_COLUMNS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Layout {
    /// Names in a header and in a column.
    Labelled {
        header: usize,
        labels: usize,
        /// R writes no corner cell, so each name stands one column left of its weights.
        lacks_corner: bool,
    },
    /// Names in a header only. Rows may be numbered in a column without a name.
    HeaderOnly { header: usize, row_numbers: Option<usize> },
    /// Numbers alone, from this row on.
    Bare { first: usize },
}

pub(super) fn find(rows: &[Row], words: &WordScale) -> Layout {
    labelled(rows, words).unwrap_or_else(|| unlabelled(rows, words))
}

/// The header and the column whose names agree best, if they mostly do.
pub(super) fn labelled(rows: &[Row], words: &WordScale) -> Option<Layout> {
    let mut best: Option<((usize, usize), Layout)> = None;
    for (header, row) in rows.iter().enumerate().take(TITLE_ROWS) {
        let body = &rows[header + 1..];
        // The labels are the first or the last column, or follow a few others.
        let first = body.iter().filter_map(|row| Some(row.filled().next()?.0)).min();
        let last = body.iter().filter_map(|row| Some(row.filled().next_back()?.0)).max();
        let later = first.into_iter().flat_map(|first| first + 1..=first + LEADING_COLUMNS);
        for labels in first.into_iter().chain(last).chain(later) {
            let lacks_corner = labels == 0
                && body.iter().all(|below| below.width() == row.width() + 1)
                && pairing_key(row.text(0), words) == pairing_key(body[0].text(0), words);
            let agreeing = agreeing_names(row, body, labels, lacks_corner, words);
            // Of two headers that agree as well, the upper one names groups.
            if agreeing > 0 && best.is_none_or(|(most, _)| (agreeing, header) > most) {
                best =
                    Some(((agreeing, header), Layout::Labelled { header, labels, lacks_corner }));
            }
        }
    }
    best.map(|(_, layout)| layout)
}

fn agreeing_names(
    header: &Row,
    body: &[Row],
    labels: usize,
    lacks_corner: bool,
    words: &WordScale,
) -> usize {
    let names = header.filled().filter(|&(column, _)| lacks_corner || column != labels);
    let names: HashSet<_> = names.map(|(_, name)| pairing_key(name, words)).collect();
    let cells = body.iter().map(|row| row.text(labels)).filter(|label| !label.is_empty());
    let labels_found: HashSet<_> =
        cells.take(2 * names.len()).map(|label| pairing_key(label, words)).collect();
    let shared: Vec<_> = labels_found.intersection(&names).collect();
    if shared.iter().all(|name| words.is_weight(name)) {
        // Weights in the first row and column can agree by chance. Numbers count as names only if
        // all agree, and they are whole or the corner holds a word.
        let corner = header.text(labels);
        let is_whole = names.len() > 1 && names.iter().all(|name| name.parse::<u64>().is_ok());
        let is_named = if corner.is_empty() { is_whole } else { !words.is_weight(corner) };
        let all_agree = shared.len() == names.len() && shared.len() == body.len();
        return if is_named && all_agree { shared.len() } else { 0 };
    }
    // A row with a number that labels nothing holds weights, and is no header.
    if names.difference(&labels_found).any(|name| words.is_weight(name)) {
        return 0;
    }
    if 2 * shared.len() >= labels_found.len().min(names.len()) { shared.len() } else { 0 }
}

fn unlabelled(rows: &[Row], words: &WordScale) -> Layout {
    let has_words = |row: &Row| row.filled().any(|(_, text)| !words.is_weight(text));
    let width = rows.iter().take(2 * TITLE_ROWS).map(|row| row.filled().count()).max().unwrap_or(0);
    // A title has words, and is narrower than the table. Row numbers widen the rows by one.
    let is_title = |index: usize| {
        let filled = rows[index].filled().count() + usize::from(row_numbers(rows, index).is_some());
        has_words(&rows[index]) && filled < width
    };
    let first = (0..rows.len().min(TITLE_ROWS)).find(|&index| !is_title(index)).unwrap_or(0);
    let Some(row) = rows.get(first) else { return Layout::Bare { first } };

    let is_header = if rows.len() - first == row.filled().count() + 1 {
        has_words(row) || counts_up(row.filled().map(|(_, text)| text))
    } else {
        row.filled().all(|(_, text)| !words.is_weight(text))
    };
    if is_header {
        Layout::HeaderOnly { header: first, row_numbers: row_numbers(rows, first) }
    } else {
        Layout::Bare { first }
    }
}

/// The column left of a header's first name, if it only numbers the rows, as R and pandas do.
fn row_numbers(rows: &[Row], header: usize) -> Option<usize> {
    let column = rows[header].filled().next()?.0.checked_sub(1)?;
    counts_up(rows[header + 1..].iter().map(|row| row.text(column))).then_some(column)
}

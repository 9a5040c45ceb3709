//! What a column's texts stand for.

use jiff::civil::DateTime;
use unicode_normalization::UnicodeNormalization;

use crate::{Column, DateOrder, Error, Frame, Labels, Result, Values, parse_date};

/// What two spellings of a label share: it ignores letter case, spaces, a final full stop, and how
/// a number or an accent is written.
pub fn key(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    // Some exports end each line, and so each label of the last column, with a full stop.
    let text: String =
        text.strip_suffix('.').filter(|own| !own.is_empty()).unwrap_or(&text).nfc().collect();
    match text.parse::<f64>() {
        Ok(number) if text.len() < 16 && !text.contains(['e', 'E']) => (number + 0.0).to_string(),
        _ => text.to_lowercase(),
    }
}

/// A column as labels, whatever it was read as.
pub(super) fn as_labels(values: &Values) -> std::borrow::Cow<'_, Labels> {
    match values {
        Values::Labels(labels) => std::borrow::Cow::Borrowed(labels),
        Values::Numbers(numbers) => {
            let mut labels = Labels::default();
            numbers
                .iter()
                .for_each(|own| labels.push((!own.is_nan()).then(|| own.to_string()).as_deref()));
            std::borrow::Cow::Owned(labels)
        }
    }
}

/// Each row's date, and the order of day and month if that matters. Where the texts allow several
/// orders, `preferred` wins, and then the only one that sorts the rows.
pub(super) fn dates(
    frame: &Frame,
    column: &Column,
    preferred: Option<DateOrder>,
) -> Result<(Vec<Option<DateTime>>, Option<DateOrder>)> {
    let labels = as_labels(&column.values);
    let parsed = |order| {
        (
            order,
            labels.levels().iter().map_while(|text| parse_date(text, order)).collect::<Vec<_>>(),
        )
    };
    let mut readings = Vec::from(DateOrder::ALL.map(parsed));
    let furthest = readings.iter().map(|own| own.1.len()).max().unwrap_or(0);
    let fault = |level: usize, problem: &str| {
        let row = labels.codes().iter().position(|&own| own == Some(level as u32)).unwrap_or(0);
        cell_error(frame, column, row, problem)
    };
    if furthest < labels.levels().len() {
        return Err(fault(furthest, "is not a date like the others; write one such as 2024-12-31"));
    }
    readings.retain(|own| own.1.len() == furthest);
    let is_plain =
        readings.len() == DateOrder::ALL.len() && readings.iter().all(|own| own.1 == readings[0].1);
    if !is_plain && readings.iter().any(|own| Some(own.0) == preferred) {
        readings.retain(|own| Some(own.0) == preferred);
    } else if readings.iter().any(|own| is_monotone(&own.1)) {
        readings.retain(|own| is_monotone(&own.1));
    }
    if let Some(level) =
        (0..furthest).find(|&at| readings.iter().any(|own| own.1[at] != readings[0].1[at]))
    {
        return Err(fault(level, "could be day-first or month-first; write dates as 2024-12-31"));
    }
    let (order, all) = readings.swap_remove(0);
    Ok((
        labels.codes().iter().map(|code| code.map(|own| all[own as usize])).collect(),
        (!is_plain).then_some(order),
    ))
}

pub(super) fn is_monotone(dates: &[DateTime]) -> bool {
    dates.is_sorted() || dates.is_sorted_by(|a, b| a >= b)
}

pub(super) fn cell_error(frame: &Frame, column: &Column, row: usize, problem: &str) -> Error {
    let place = crate::Place { row: frame.lines()[row], column: column.position + 1 };
    Error::Cell {
        place,
        found: column.values.text(row).chars().take(60).collect(),
        problem: problem.into(),
    }
}

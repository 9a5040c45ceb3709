//! Tells what a column is from its values. A heading counts only where they agree with it.

use serde::{Deserialize, Serialize};

use super::{Range, fold_label};
use crate::statistics::median;
use crate::{Column, Labels, Values, looks_like_date};

/// Words that begin the heading of a time, the most telling and the coarser first.
const TIME_WORDS: [&str; 25] = [
    "date",
    "datetime",
    "timestamp",
    "time",
    "ts",
    "unix",
    "epoch",
    "year",
    "yr",
    "quarter",
    "month",
    "week",
    "doy",
    "day",
    "hour",
    "minute",
    "second",
    "period",
    "step",
    "timestep",
    "iteration",
    "generation",
    "cycle",
    "tick",
    "t",
];
/// These name other things too, so their values must be exactly even.
const LOOSE_TIME_WORDS: [&str; 4] = ["period", "generation", "cycle", "t"];
/// Units that begin again, each with its greatest value.
const CYCLES: [(&str, f64); 7] = [
    ("quarter", 4.0),
    ("month", 12.0),
    ("week", 53.0),
    ("doy", 366.0),
    ("day", 31.0),
    ("hour", 24.0),
    ("minute", 59.0),
];
/// A whole heading that says that the column numbers the rows.
const INDEX_HEADINGS: [&str; 8] = ["index", "idx", "row", "record", "no", "nr", "key", "#"];
/// With more values than this, a column headed `ID` names subjects, not kinds.
pub(super) const MOST_KINDS: usize = 20;

/// What a column is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// An amount.
    Number,
    /// One of several labels.
    Category,
    /// A date or time, or a part of one such as the year.
    Time,
    /// Numbers in equal steps from row to row.
    Counter,
    /// It names the subject to which several rows belong.
    Group,
    /// It tells the rows apart and says nothing else: a key, a row number or free text.
    Id,
    /// It has no value.
    Empty,
}

impl Role {
    /// Whether a model can learn from such a column.
    pub fn is_informative(self) -> bool {
        !matches!(self, Self::Group | Self::Id | Self::Empty)
    }

    /// Such as `holds text`.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Number => "holds numbers",
            Self::Category => "holds text",
            Self::Time => "holds dates or times",
            Self::Counter => "counts the rows",
            Self::Group => "names subjects",
            Self::Id => "holds IDs or free text",
            Self::Empty => "is empty",
        }
    }
}

/// The role that a column has on its own. One that `is_kept` is no ID.
pub(super) fn role(column: &Column, is_kept: bool) -> Role {
    match &column.values {
        values if (0..values.len()).all(|row| values.is_missing(row)) => Role::Empty,
        Values::Numbers(numbers) => {
            let known: Vec<_> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
            number_role(&column.name, &known, is_kept)
        }
        Values::Labels(labels) if names_months(&column.name, labels) => Role::Time,
        Values::Labels(labels)
            if !is_kept
                && hardly_repeat(
                    labels.levels().len(),
                    labels.codes().iter().flatten().count(),
                ) =>
        {
            Role::Id
        }
        Values::Labels(_) | Values::Cells(_) => Role::Category,
        Values::Dates(_) => Role::Time,
    }
}

fn number_role(heading: &str, numbers: &[f64], is_kept: bool) -> Role {
    let is_key = || are_whole(numbers) && hardly_repeat(distinct(numbers).len(), numbers.len());
    let is_headed_index =
        is_unnamed(heading) || INDEX_HEADINGS.contains(&fold_label(heading).as_str());
    // A file of amounts may have one headed "Index" too, or none at all.
    let is_index = || {
        counter_step(numbers).is_some()
            || (is_key() && (is_monotone(numbers) || is_dense(numbers) || is_unnamed(heading)))
    };
    if is_time(heading, numbers) {
        Role::Time
    } else if !is_kept && ((is_id_heading(heading) && is_key()) || (is_headed_index && is_index()))
    {
        Role::Id
    } else if counter_step(numbers).is_some() || is_shuffled_counter(numbers) {
        Role::Counter
    } else {
        Role::Number
    }
}

fn is_time(heading: &str, numbers: &[f64]) -> bool {
    let lie_within =
        |low: f64, high: f64| numbers.iter().all(|number| (low..=high).contains(number));
    let Some(word) = time_word(heading) else {
        let are_years = lie_within(1700.0, 2200.0)
            && (counter_step(numbers).is_some_and(|step| step.abs() == 1.0)
                || are_decimal_years(numbers));
        return (are_years && !is_id_heading(heading)) || is_epoch(numbers);
    };
    if is_plain_heading(heading) && !LOOSE_TIME_WORDS.contains(&word) {
        let is_in_cycle = cycle(heading).is_some_and(|most| lie_within(0.0, most));
        let are_years = matches!(word, "year" | "yr") && lie_within(1000.0, 2200.0);
        if ((is_in_cycle || are_years) && are_whole(numbers))
            || (numbers.len() > 1 && is_monotone(numbers))
        {
            return true;
        }
    }
    is_regular(numbers) && is_orderly(numbers)
}

/// Months or quarters, such as 2018.25.
fn are_decimal_years(numbers: &[f64]) -> bool {
    let have_step =
        |step: f64| numbers.windows(2).all(|pair| (pair[1] - pair[0] - step).abs() < 0.011);
    numbers.len() > 5
        && [12.0, -12.0, 4.0, -4.0].into_iter().any(|count: f64| have_step(count.recip()))
}

/// Seconds or milliseconds since 1970, in about even steps.
pub(crate) fn is_epoch(numbers: &[f64]) -> bool {
    let lie_within =
        |low: f64, high: f64| numbers.iter().all(|number| (low..high).contains(number));
    let unit = if lie_within(5e8, 4e9) { 1.0 } else { 1e3 };
    // A population of a billion rises evenly too, but not by a day or a month.
    let is_span = |step: f64| {
        let days = step.abs() / unit / 86_400.0;
        days <= 1.0 || [7.0, 30.4, 91.3, 365.0].iter().any(|span| (days / span - 1.0).abs() < 0.03)
    };
    numbers.len() > 3
        && (lie_within(5e8, 4e9) || lie_within(5e11, 4e12))
        && is_monotone(numbers)
        && median(numbers.windows(2).map(|pair| pair[1] - pair[0])).is_some_and(is_span)
        && is_regular_within(numbers, 0.04)
}

/// Whether the different values lie in equal steps, apart from a few gaps.
pub(crate) fn is_regular(numbers: &[f64]) -> bool {
    is_regular_within(numbers, 1e-3)
}

fn is_regular_within(numbers: &[f64], tolerance: f64) -> bool {
    let values = distinct(numbers);
    let steps = || values.windows(2).map(|pair| pair[1] - pair[0]);
    let Some(usual) = median(steps()) else { return false };
    let even = steps().filter(|step| (step - usual).abs() <= tolerance * usual).count();
    5 * even >= 4 * (values.len() - 1) && (values.len() > 2 || are_whole(&values))
}

/// Whether the rows go through the values as through times: one way, again for each run, or once each.
/// A measurement in whole units is as regular, but goes up and down.
fn is_orderly(numbers: &[f64]) -> bool {
    let moves =
        |sign: f64| numbers.windows(2).filter(|pair| sign * (pair[1] - pair[0]) > 0.0).count();
    let (rises, falls) = (moves(1.0), moves(-1.0));
    let restarts = numbers.windows(2).all(|pair| pair[1] >= pair[0] || pair[1] == numbers[0]);
    let is_lowest_first = numbers.iter().all(|&number| number >= numbers[0]);
    4 * rises.min(falls) <= rises.max(falls)
        || (restarts && is_lowest_first && rises > falls)
        || (numbers.len() > 5 && distinct(numbers).len() == numbers.len())
}

/// The step by which nearly every row follows the one before. The count may skip, or begin again.
pub(crate) fn counter_step(numbers: &[f64]) -> Option<f64> {
    let steps =
        || numbers.windows(2).filter(|pair| pair[1] != numbers[0]).map(|pair| pair[1] - pair[0]);
    let sign = steps().next()?.signum();
    if numbers.len() < 4 || !steps().all(|step| sign * step > 0.0) {
        return None;
    }
    let usual = median(steps())?;
    let even = steps().filter(|step| (step - usual).abs() <= 1e-6 * usual.abs()).count();
    (5 * even >= 4 * steps().count() && 2 * even > numbers.len()).then_some(usual)
}

fn is_shuffled_counter(numbers: &[f64]) -> bool {
    let fills_range = |range: Range| range.width() + 1.0 == numbers.len() as f64;
    numbers.len() >= 10
        && are_whole(numbers)
        && Range::of(numbers).is_some_and(fills_range)
        && distinct(numbers).len() == numbers.len()
}

/// Whether whole numbers take at least half of the places in their range.
pub(super) fn is_dense(numbers: &[f64]) -> bool {
    let values = distinct(numbers);
    Range::of(&values).is_some_and(|range| range.width() < 2.0 * values.len() as f64)
}

pub(crate) fn is_monotone(numbers: &[f64]) -> bool {
    (numbers.is_sorted() || numbers.iter().rev().is_sorted()) && numbers.first() != numbers.last()
}

pub(crate) fn are_whole(numbers: &[f64]) -> bool {
    numbers.iter().all(|number| number.fract() == 0.0 || number.is_nan())
}

/// The different values, rising.
pub(crate) fn distinct(numbers: &[f64]) -> Vec<f64> {
    let mut values: Vec<_> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    values
}

pub(super) fn hardly_repeat(different: usize, all: usize) -> bool {
    10 * different > 9 * all
}

/// Whether it holds `Jan` or `Q1` under a heading that says so.
fn names_months(heading: &str, labels: &Labels) -> bool {
    matches!(time_word(heading), Some("month" | "quarter"))
        && labels.levels().iter().all(|level| looks_like_date(&format!("2000 {level}")))
}

fn words(heading: &str) -> Vec<String> {
    let words = heading.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// `time` for "Time (s)".
pub(crate) fn first_word(heading: &str) -> String {
    words(heading).into_iter().next().unwrap_or_default()
}

/// The word for a time with which a heading begins.
pub(crate) fn time_word(heading: &str) -> Option<&'static str> {
    time_rank(heading).map(|rank| TIME_WORDS[rank])
}

/// Which of two times is the better to go by: the one with the lower rank.
pub(crate) fn time_rank(heading: &str) -> Option<usize> {
    let word = first_word(heading);
    TIME_WORDS
        .iter()
        .position(|known| *known == word)
        .filter(|_| heading.split_whitespace().count() <= 3)
}

/// The greatest value of the month, hour or other unit that a heading names.
pub(crate) fn cycle(heading: &str) -> Option<f64> {
    CYCLES.iter().find(|(unit, _)| Some(*unit) == time_word(heading)).map(|(_, most)| *most)
}

/// Whether it is one word, perhaps with a unit, as "Time (min)" and "time_ms" are and "Time spent" is not.
fn is_plain_heading(heading: &str) -> bool {
    let name = heading.split(['(', '[']).next().unwrap_or_default();
    words(name)
        .iter()
        .skip(1)
        .all(|word| word.len() <= 3 || ["number", "stamp", "time"].contains(&word.as_str()))
}

pub(super) fn is_id_heading(heading: &str) -> bool {
    let stem = heading.strip_suffix("Id").or(heading.strip_suffix("ID"));
    // With a unit, it is an inner diameter.
    (words(heading).iter().any(|word| word == "id") && !heading.contains(['(', '[']))
        || stem.is_some_and(|stem| stem.ends_with(char::is_lowercase))
}

pub(crate) fn is_unnamed(heading: &str) -> bool {
    heading.is_empty() || first_word(heading) == "unnamed"
}

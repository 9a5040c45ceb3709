//! Reads a column as dates, and settles the order of day and month.

use std::collections::HashSet;

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use crate::series::Calendar;
use crate::text::fiscal;
use crate::{DateOrder, Labels, Timeline, looks_like_date, parse_date};

/// So many of a column's cells show whether it holds dates.
const SAMPLE: usize = 50;

/// How a column's dates are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct DateFormat {
    /// The order of day, month and year, if that matters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<DateOrder>,
    /// The mark between their parts. Dates with another one need not follow the order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separator: Option<char>,
    /// Whether six digits are a year and its week, and not its month.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_weeks: bool,
    /// Whether midnight with an offset means its local day, which UTC would shift.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_local_days: bool,
    /// Whether they are times of day, or elapsed times, without a date.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_times_only: bool,
    /// Whether they are fiscal years, such as `2023/24`. Only a series has those.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_fiscal_years: bool,
}

/// A column's different texts as dates.
#[derive(Debug)]
pub(super) struct Resolved {
    pub(super) format: DateFormat,
    /// For each level. `None` where it is no date.
    pub(super) dates: Vec<Option<DateTime>>,
    pub(super) rival: Option<Rival>,
}

/// Another reading that is as good.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rival {
    /// The first level that it reads otherwise.
    pub(super) level: usize,
    /// Whether it puts the rows in another order.
    pub(super) reorders: bool,
}

struct Reading {
    order: DateOrder,
    dates: Vec<Option<DateTime>>,
}

impl DateFormat {
    /// One cell that is not missing.
    pub(super) fn read(self, text: &str) -> Option<DateTime> {
        let order = self.order.unwrap_or(DateOrder::DayFirst);
        if self.has_fiscal_years {
            return Some(fiscal::read(text)?.into());
        } else if self.has_weeks && text.len() == 6 && text.is_ascii() {
            return parse_date(&format!("{}W{}", &text[..4], &text[4..]), order);
        }
        parse_date(midnight_date(text).filter(|_| self.has_local_days).unwrap_or(text), order)
    }

    /// The format of these texts, apart from the order of day and month.
    pub(super) fn infer(heading: &str, levels: &[String]) -> Self {
        let is_time = |text: &String| {
            text.split_once(':')
                .is_some_and(|(hour, _)| hour.bytes().all(|byte| byte.is_ascii_digit()))
        };
        // A footer or a slip among the texts has no say.
        let are_all = |test: &dyn Fn(&String) -> bool| {
            levels.iter().all(|text| test(text) || !looks_like_date(text))
                && levels.iter().any(test)
        };
        let numbers: Vec<_> = levels.iter().filter(|text| could_be_date(text)).cloned().collect();
        Self {
            order: None,
            separator: levels.first().and_then(|text| text.chars().find(|c| "./-".contains(*c))),
            has_weeks: !numbers.is_empty() && are_weeks(heading, &numbers),
            has_local_days: are_all(&|text| midnight_date(text).is_some()),
            has_times_only: are_all(&is_time),
            has_fiscal_years: false,
        }
    }
}

/// Whether most of these texts are dates.
pub(super) fn are_dates(texts: impl Iterator<Item = String>) -> bool {
    let sample: Vec<_> = texts.take(SAMPLE).collect();
    2 * sample.iter().filter(|text| looks_like_date(text)).count() > sample.len()
}

/// Whether a number is written as a date of our time: `20240305`, `202410`, `03.2024` or `2024.03`.
pub(super) fn could_be_date(text: &str) -> bool {
    let is_year = |year: &str| year.len() == 4 && ("1800".."2100").contains(&year);
    let is_month = |month: &str| month.parse().is_ok_and(|month: u8| (1..=12).contains(&month));
    match text.split_once('.') {
        Some((month, year)) if is_year(year) => month.len() <= 2 && is_month(month),
        Some((year, month)) => is_year(year) && month.len() == 2 && is_month(month),
        None if !text.bytes().all(|byte| byte.is_ascii_digit()) => false,
        None if text.len() == 6 => is_year(&text[..4]) && ("01"..="53").contains(&&text[4..]),
        None => [8, 12, 14].contains(&text.len()) && is_year(&text[..4]) && looks_like_date(text),
    }
}

/// Whether numbers, each of which [`could_be_date`], are too many and too regular to be amounts.
pub(super) fn are_numeric_dates(heading: &str, levels: &[String]) -> bool {
    let is_headed = super::roles::time_word(heading).is_some();
    (levels.len() > 3 || is_headed)
        && (are_weeks(heading, levels) || levels.iter().all(|text| looks_like_date(text)))
}

/// Six digits are weeks if their heading says so, or if they begin again after week 52 or 53.
fn are_weeks(heading: &str, levels: &[String]) -> bool {
    let weeks = DateFormat { has_weeks: true, ..DateFormat::default() };
    let is_week =
        |text: &String| text.len() == 6 && could_be_date(text) && weeks.read(text).is_some();
    let has_end = |end: &str| levels.iter().any(|text| text.ends_with(end));
    levels.iter().all(is_week)
        && (heading.to_lowercase().contains("week")
            || (has_end("52")
                && has_end("01")
                && levels.iter().any(|text| text[..4] != levels[0][..4])))
}

/// Whether texts such as `13-Jan`, whose number is read as a year, could be days without one. Months
/// that follow each other keep their number, and days run through more numbers than months.
pub(super) fn could_lack_years(levels: &[String]) -> bool {
    fn number_and_month(text: &str) -> Option<(u8, &str)> {
        let (first, second) = text.split_once(['-', ' ', '/'])?;
        let (number, month) =
            if first.starts_with(char::is_alphabetic) { (second, first) } else { (first, second) };
        let is_month = month.chars().all(char::is_alphabetic);
        Some((number.parse().ok().filter(|number| (1..=31).contains(number) && is_month)?, month))
    }
    let Some(parts) = levels.iter().map(|text| number_and_month(text)).collect::<Option<Vec<_>>>()
    else {
        return false;
    };
    let (numbers, months): (HashSet<_>, HashSet<_>) = parts.iter().copied().unzip();
    let kept = parts.windows(2).filter(|pair| pair[0].0 == pair[1].0).count();
    numbers.len() > months.len().max(2) && 3 * kept < parts.len()
}

/// Where the texts allow several orders, the `format`'s wins, then the one with even steps, and then
/// the only one that sorts the rows.
pub(super) fn resolve(labels: &Labels, format: DateFormat) -> Resolved {
    let levels = labels.levels();
    let read = |order| {
        let format = DateFormat { order: Some(order), ..format };
        Reading { order, dates: levels.iter().map(|text| format.read(text)).collect() }
    };
    let begins_with_year = |text: &String| text.bytes().take_while(u8::is_ascii_digit).count() >= 4;
    if format.has_times_only || levels.iter().all(begins_with_year) {
        return Resolved { format, dates: read(DateOrder::YearFirst).dates, rival: None };
    }
    let mut readings = Vec::from(DateOrder::ALL.map(read));
    if readings.iter().all(|reading| reading.dates == readings[0].dates) {
        return Resolved { format, dates: readings.swap_remove(0).dates, rival: None };
    }
    keep_least(&mut readings, |reading| reading.dates.iter().filter(|date| date.is_none()).count());
    keep_least(&mut readings, |reading| Some(reading.order) != format.order);
    drop_far_years(&mut readings);
    if readings.iter().any(|reading| 5 * reading.uneven_steps() <= levels.len()) {
        keep_least(&mut readings, Reading::uneven_steps);
    }
    keep_least(&mut readings, |reading| !reading.is_monotone());
    let best = readings.remove(0);
    readings.retain(|other| other.dates != best.dates);
    let rival = readings.first().map(|other| Rival {
        level: (0..levels.len()).find(|&at| other.dates[at] != best.dates[at]).unwrap_or(0),
        reorders: readings.iter().any(|other| other.ranks() != best.ranks()),
    });
    let order = rival.is_none().then_some(best.order);
    Resolved { format: DateFormat { order, ..format }, dates: best.dates, rival }
}

fn keep_least<K: Ord + Copy>(readings: &mut Vec<Reading>, cost: impl Fn(&Reading) -> K) {
    if readings.len() > 1 {
        let costs: Vec<_> = readings.iter().map(cost).collect();
        let (least, mut costs) = (costs.iter().copied().min(), costs.into_iter());
        readings.retain(|_| costs.next() == least);
    }
}

/// Taking the day for a year of two digits spreads the dates over decades.
fn drop_far_years(readings: &mut Vec<Reading>) {
    let is_year_first = |reading: &Reading| reading.order == DateOrder::YearFirst;
    let least_span = |wanted: bool| {
        let side = readings.iter().filter(|reading| is_year_first(reading) == wanted);
        side.map(Reading::span).reduce(f64::min)
    };
    if let (Some(year_first), Some(year_last)) = (least_span(true), least_span(false))
        && year_first.max(year_last) > 3.0 * year_first.min(year_last)
    {
        readings.retain(|reading| is_year_first(reading) == (year_first < year_last));
    }
}

impl Reading {
    fn sorted_times(&self) -> Vec<f64> {
        let mut times: Vec<_> =
            self.dates.iter().flatten().map(|&date| Timeline::seconds(date)).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }

    fn span(&self) -> f64 {
        super::Range::of(&self.sorted_times()).map_or(0.0, super::Range::width)
    }

    fn uneven_steps(&self) -> usize {
        Calendar::breaks(&self.sorted_times(), true).len()
    }

    fn is_monotone(&self) -> bool {
        let dates = || self.dates.iter().flatten();
        dates().is_sorted() || dates().rev().is_sorted()
    }

    fn ranks(&self) -> Vec<usize> {
        let mut levels: Vec<_> = (0..self.dates.len()).collect();
        levels.sort_by_key(|&level| self.dates[level]);
        levels
    }
}

/// The date of a text such as `2024-03-01T00:00:00+01:00`.
fn midnight_date(text: &str) -> Option<&str> {
    let (date, rest) = text.split_once("00:00")?;
    let zone = rest.trim_start_matches([':', '0', '.', ' ']);
    date.strip_suffix(['T', ' ']).filter(|_| zone.starts_with(['+', '-']))
}

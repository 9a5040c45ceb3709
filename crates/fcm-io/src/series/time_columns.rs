//! Recognises the columns that tell time, or merely count the rows.

use fcm_core::name_key;
use fcm_data::{Column, DateOrder, Spacing, Values, looks_like_date, parse_date};

/// The coarser units come first.
const TIME_HEADINGS: [&str; 25] = [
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
/// Units that begin again, each with its greatest value.
const CYCLES: [(&str, f64); 6] = [
    ("quarter", 4.0),
    ("month", 12.0),
    ("week", 53.0),
    ("doy", 366.0),
    ("day", 31.0),
    ("hour", 24.0),
];
const INDEX_HEADINGS: [&str; 8] = ["", "index", "idx", "id", "row", "record", "no", "unnamed"];

/// Why a column is no variable, the most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Dates,
    /// With the place of its heading among the known ones.
    Time(usize),
    /// It numbers the rows, in an order that need not be time's.
    Index,
    /// It counts by 1 under some other heading.
    Counter,
}

/// A column, and the texts around its value in a date.
pub(super) type Part<'a> = (&'static str, &'a Column, &'static str);

pub(super) fn kind(column: &Column) -> Option<Kind> {
    let (word, is_brief) = (first_word(&column.name), column.name.split_whitespace().count() <= 3);
    let time = TIME_HEADINGS.iter().position(|own| *own == word && is_brief).map(Kind::Time);
    let Some(numbers) = column.values.numbers() else {
        return if is_dates(column) {
            Some(Kind::Dates)
        } else {
            time.filter(|_| word == "month" || word == "quarter")
        };
    };
    let steps = || numbers.windows(2).map(|pair| pair[1] - pair[0]);
    let counts = |by: f64| {
        let is_next = |pair: &[f64]| pair[1] == pair[0] + by || pair[1] == numbers[0];
        numbers.len() > 3
            && numbers[0].fract() == 0.0
            && numbers.windows(2).all(is_next)
            && 2 * steps().filter(|&step| step == by).count() > numbers.len()
    };
    let is_monotone = steps().all(|step| step > 0.0) || steps().all(|step| step < 0.0);
    let is_even = || {
        let mut different: Vec<_> = numbers.iter().copied().filter(|own| !own.is_nan()).collect();
        different.sort_by(f64::total_cmp);
        different.dedup();
        let is_telling = numbers.len() > 2 || different.iter().all(|own| own.fract() == 0.0);
        is_telling && 10 * Spacing::of_numbers(&different).gaps.len() <= different.len()
    };
    // "T" is as often a temperature, whose whole degrees are even too, but go up and down.
    let never_falls = steps().all(|step| step >= 0.0);
    let is_steady = || {
        is_monotone
            || never_falls
            || 2 * steps().filter(|&step| step > 0.0).count() >= numbers.len()
    };
    let begins_least =
        || numbers.iter().all(|&own| own >= numbers[0].min(numbers[numbers.len() - 1]));
    let lies_within = |low: f64, high: f64| numbers.iter().all(|own| (low..high).contains(own));
    let is_counter = counts(1.0) || counts(-1.0);
    let is_cyclic = || {
        CYCLES.iter().any(|&(unit, most)| unit == word && lies_within(0.0, most + 1.0))
            && numbers.iter().all(|own| own.fract() == 0.0)
    };
    let is_epoch = || {
        numbers.len() > 3
            && is_monotone
            && (lies_within(5e8, 4e9) || lies_within(5e11, 4e12))
            && is_even()
    };
    match time {
        Some(_) if word == "t" => time.filter(|_| is_even() && is_steady() && begins_least()),
        Some(_) => time.filter(|_| is_monotone || is_even() || is_cyclic()),
        None if (is_counter && lies_within(1700.0, 2200.0)) || is_epoch() => {
            Some(Kind::Time(TIME_HEADINGS.len()))
        }
        None if INDEX_HEADINGS.contains(&word.as_str())
            && is_brief
            && (is_monotone || is_even()) =>
        {
            Some(Kind::Index)
        }
        None => is_counter.then_some(Kind::Counter),
    }
}

/// Whether its heading promises a time, and its texts differ as times do.
pub(super) fn is_unread_time(column: &Column) -> bool {
    let Values::Labels(labels) = &column.values else { return false };
    TIME_HEADINGS.contains(&first_word(&column.name).as_str()) && labels.levels().len() > 12
}

/// The columns that together give a date, such as a year and a month, if there are several.
pub(super) fn combined<'a>(found: &[(Kind, &'a Column)]) -> Option<Vec<Part<'a>>> {
    let headed = |words: &[&str]| {
        found.iter().map(|own| own.1).find(|own| words.contains(&first_word(&own.name).as_str()))
    };
    let dates = |wanted: bool| {
        found.iter().find(|own| own.0 == Kind::Dates && is_clock(own.1) == wanted).map(|own| own.1)
    };
    let mut parts = vec![("", dates(false).or(headed(&["year", "yr"]))?, "")];
    if dates(false).is_none() {
        let units = [("month", " "), ("quarter", " Q"), ("doy", " D"), ("week", " W")];
        let (unit, mark, column) =
            units.into_iter().find_map(|(unit, mark)| Some((unit, mark, headed(&[unit])?)))?;
        parts.push((if column.values.numbers().is_some() { mark } else { " " }, column, ""));
        parts.extend(headed(&["day"]).filter(|_| unit == "month").map(|own| (" ", own, "")));
    }
    let has_clock = parts[0].1.values.text(0).contains(':');
    match (dates(true), headed(&["hour"]), headed(&["minute"])) {
        _ if has_clock => {}
        (Some(clock), ..) => parts.push((" ", clock, "")),
        (_, Some(hour), Some(minute)) => parts.extend([(" ", hour, ""), (":", minute, "")]),
        (_, Some(hour), None) => parts.push((" ", hour, ":00")),
        _ => {}
    }
    (parts.len() > 1).then_some(parts)
}

/// Whether it is a month or an hour that passes its last value in mid-run, and so cannot order rows.
pub(super) fn wraps_around(column: &Column) -> bool {
    fn wraps<T: PartialOrd>(all: &[T]) -> bool {
        let falls = all.windows(2).filter(|pair| pair[1] < pair[0]).count();
        4 * falls <= all.len() && all.iter().any(|own| *own < all[0])
    }
    let is_cyclic = CYCLES.iter().any(|own| own.0 == first_word(&column.name));
    let time = |row: usize| parse_date(&column.values.text(row), DateOrder::DayFirst);
    match &column.values {
        Values::Numbers(all) => is_cyclic && wraps(all),
        Values::Labels(_) if is_clock(column) => {
            wraps(&(0..column.values.len()).map(time).collect::<Vec<_>>())
        }
        Values::Labels(_) => !is_dates(column),
    }
}

/// `time` for "Time (s)".
pub(super) fn first_word(heading: &str) -> String {
    name_key(heading).split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default().to_owned()
}

fn is_clock(column: &Column) -> bool {
    column.values.text(0).find(':').is_some_and(|at| at <= 2)
}

fn is_dates(column: &Column) -> bool {
    let Values::Labels(labels) = &column.values else { return false };
    let sample = &labels.levels()[..labels.levels().len().min(50)];
    2 * sample.iter().filter(|text| looks_like_date(text)).count() > sample.len()
}

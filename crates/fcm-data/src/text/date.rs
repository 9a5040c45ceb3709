//! Dates and times as people and programs write them.

use std::borrow::Cow;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, ISOWeekDate, Time, Weekday};

/// The day of a time that has no date.
pub(crate) const UNDATED: Date = Date::constant(2000, 1, 1);
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const FILLERS: [&str; 14] =
    ["mon", "tue", "wed", "thu", "fri", "sat", "sun", "st", "nd", "rd", "th", "of", "m", "t"];

/// Which of a date's three numbers is which. A year of four digits shows its own place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// 31/12/26.
    DayFirst,
    /// 12/31/26.
    MonthFirst,
    /// 26/12/31.
    YearFirst,
}

/// A date's parts. Each number comes with its count of digits.
#[derive(Default)]
struct Parts {
    numbers: Vec<(i32, usize)>,
    month: Option<i32>,
    /// `q`, `w` or `d` for a day of the year, and how many numbers came before it.
    unit: Option<(char, usize)>,
}

impl DateOrder {
    /// Every order.
    pub const ALL: [Self; 3] = [Self::DayFirst, Self::MonthFirst, Self::YearFirst];
}

/// Reads a date, a time of day, or both. A month, a quarter or an ISO week gives its first day, and a
/// time alone, which may be elapsed hours past 24, counts from 1 January 2000. A time with an offset is turned into UTC. Months have English
/// names, and a year of two digits lies from 1950 to 2049.
pub fn parse_date(text: &str, order: DateOrder) -> Option<DateTime> {
    let text = text.get(..text.len().min(80))?.trim().to_ascii_lowercase();
    // A zone's name adds nothing to the offset or the local time before it.
    let text = text.split_once('[').filter(|_| text.ends_with(']')).map_or(&*text, |parts| parts.0);
    // C's `ctime` has the year after the time.
    let words: Vec<_> = if text.starts_with(char::is_alphabetic) {
        text.split_whitespace().collect()
    } else {
        Vec::new()
    };
    if let [weekday, month, day, clock, year] = words[..]
        && clock.contains(':')
        && year.bytes().all(|byte| byte.is_ascii_digit())
    {
        return parse_date(&[weekday, month, day, year, clock].join(" "), order);
    }
    let text = with_colons(text);
    let Some(colon) = text.find(':') else { return Some(day(&text, order)?.into()) };
    if text[..colon].bytes().all(|byte| byte.is_ascii_digit()) {
        return DateTime::from(UNDATED).checked_add(since_midnight(&text)?).ok();
    }
    let digits = text[..colon].bytes().rev().take(2).take_while(u8::is_ascii_digit).count();
    let (date, clock) = text.split_at(colon - digits);
    let is_in_day = clock.split(':').next()?.parse::<u8>().ok()? < 24 || clock.starts_with("24:00");
    DateTime::from(day(date, order)?).checked_add(since_midnight(clock).filter(|_| is_in_day)?).ok()
}

/// The minutes by which a time is written ahead of UTC, if it says.
pub(crate) fn offset_minutes(text: &str) -> Option<i16> {
    let text = text.split('[').next()?.trim().to_ascii_lowercase();
    let clock = text.find(':').or_else(|| text.find('t'))?;
    let Some(sign) = text.rfind(['+', '-']).filter(|&sign| sign > clock) else {
        return ["z", "utc", "gmt"].iter().any(|zone| text.ends_with(zone)).then_some(0);
    };
    (-since_midnight(&format!("0:00{}", &text[sign..]))?.as_mins()).try_into().ok()
}

/// A date in ISO form, with its time unless that is midnight.
pub(crate) fn iso_text(date: DateTime) -> String {
    let format = if date.time() == Time::midnight() { "%F" } else { "%F %T%.f" };
    date.strftime(format).to_string()
}

/// `20240305t13:07:09` for ISO 8601's basic form, `20240305t130709`.
fn with_colons(text: &str) -> Cow<'_, str> {
    if [12, 14].contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit()) {
        return with_colons(&format!("{}t{}", &text[..8], &text[8..])).into_owned().into();
    }
    let Some((date, clock)) = text.split_once('t') else { return text.into() };
    let digits = clock.bytes().take_while(u8::is_ascii_digit).count();
    if !date.ends_with(|c: char| c.is_ascii_digit()) || clock[digits..].starts_with(':') {
        return text.into();
    }
    match digits {
        2 => format!("{date}t{}:00{}", &clock[..2], &clock[2..]).into(),
        4 => format!("{date}t{}:{}", &clock[..2], &clock[2..]).into(),
        6 => format!("{date}t{}:{}:{}", &clock[..2], &clock[2..4], &clock[4..]).into(),
        _ => text.into(),
    }
}

/// Whether a text is a date in some order.
pub fn looks_like_date(text: &str) -> bool {
    DateOrder::ALL.into_iter().any(|order| parse_date(text, order).is_some())
}

fn day(text: &str, order: DateOrder) -> Option<Date> {
    let Parts { numbers, month, unit } = parts(text)?;
    let year = |(value, digits): (i32, usize)| match digits {
        4 => Some(value),
        2 => Some(value + if value < 50 { 2000 } else { 1900 }),
        _ => None,
    };
    let is_year_first =
        |last: usize| numbers[0].1 == 4 || (order == DateOrder::YearFirst && last != 4);
    let (year, month, day) = match (&numbers[..], month, unit) {
        (&[(year, 4), (week, 2), (weekday, 1)], None, Some(('w', 1))) => {
            return week_day(year, week, weekday);
        }
        (&[(year, 4), (both, 3)], None, Some(('w', 1))) => {
            return week_day(year, both / 10, both % 10);
        }
        (&[(year, 4), (day, 3)], None, None) if text.contains('-') => {
            return day_of_year(year, day);
        }
        (&[a, b], None, Some((unit, before))) => {
            let (year, part) =
                if before == 0 || b.1 == 4 { (year(b)?, a.0) } else { (year(a)?, b.0) };
            match unit {
                'w' => return week_day(year, part, 1),
                'd' => return day_of_year(year, part),
                _ => (year, 3 * part - 2, 1),
            }
        }
        (_, _, Some(_)) => return None,
        (&[a, b, c], None, _) if is_year_first(c.1) => (year(a)?, b.0, c.0),
        (&[a, b, c], None, _) if order == DateOrder::MonthFirst => (year(c)?, a.0, b.0),
        (&[a, b, c], None, _) => (year(c)?, b.0, a.0),
        (&[a, b], Some(month), _) if is_year_first(b.1) => (year(a)?, month, b.0),
        (&[a, b], Some(month), _) => (year(b)?, month, a.0),
        (&[only], Some(month), _) => (year(only)?, month, 1),
        (&[(year, 4), (month, _)] | &[(month, _), (year, 4)], None, _) => (year, month, 1),
        (&[(all, 8)], None, _) => (all / 10_000, all / 100 % 100, all % 100),
        (&[(all, 6)], None, _) => (all / 100, all % 100, 1),
        _ => return None,
    };
    Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()
}

fn week_day(year: i32, week: i32, weekday: i32) -> Option<Date> {
    let weekday = Weekday::from_monday_one_offset(weekday.try_into().ok()?).ok()?;
    Some(ISOWeekDate::new(year.try_into().ok()?, week.try_into().ok()?, weekday).ok()?.date())
}

fn day_of_year(year: i32, day: i32) -> Option<Date> {
    let first = Date::new(year.try_into().ok()?, 1, 1).ok()?;
    first.with().day_of_year(day.try_into().ok()?).build().ok()
}

fn parts(text: &str) -> Option<Parts> {
    let kind = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic());
    let mut parts = Parts::default();
    for token in text.as_bytes().chunk_by(|a, b| kind(a) == kind(b)) {
        let token = str::from_utf8(token).ok()?;
        let is_month = |name: &&str| token.len() >= 3 && name.starts_with(token);
        let is_filler =
            |word: &&str| token == *word || (token.starts_with(word) && token.ends_with("day"));
        match (kind(&token.as_bytes()[0]), MONTHS.iter().position(is_month)) {
            ((true, _), _) if token.len() <= 8 => {
                parts.numbers.push((token.parse().ok()?, token.len()))
            }
            (_, Some(month)) if parts.month.is_none() => parts.month = Some(month as i32 + 1),
            _ if ["q", "w", "d"].contains(&token) => {
                parts.unit = Some((token.chars().next()?, parts.numbers.len()))
            }
            _ if FILLERS.iter().any(is_filler)
                || token.chars().all(|c| "-/., '年月日년월일".contains(c)) => {}
            _ => return None,
        }
    }
    Some(parts)
}

/// A time of day in UTC, which may lie on the day before or after.
fn since_midnight(text: &str) -> Option<SignedDuration> {
    let end = text.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(text.len());
    let (mut fields, rest) = (text[..end].splitn(3, ':'), text[end..].trim());
    let mut hour: u32 = fields.next()?.parse().ok()?;
    let minute: u8 = fields.next()?.parse().ok()?;
    let seconds: f64 =
        fields.next().map_or(Some(0.0), |field| field.replace(',', ".").parse().ok())?;
    let mut zone = rest;
    for (mark, added) in [("am", 0), ("pm", 12)] {
        if let Some(rest) = zone.strip_prefix(mark) {
            (hour, zone) = (hour % 12 + added, rest.trim());
        }
    }
    let zone = ["z", "utc", "gmt"].iter().find_map(|name| zone.strip_prefix(name)).unwrap_or(zone);
    let offset = match (zone.replace(':', "").parse::<i64>(), zone.len()) {
        (_, 0) => 0,
        (Ok(hours), 2 | 3) if zone.starts_with(['+', '-']) => 60 * hours,
        (Ok(both), 5 | 6) if zone.starts_with(['+', '-']) => 60 * (both / 100) + both % 100,
        _ => return None,
    };
    let minutes = 60 * i64::from(hour) + i64::from(minute) - offset;
    let microseconds = SignedDuration::from_micros((seconds * 1e6).round() as i64);
    (minute < 60 && seconds < 60.0).then(|| SignedDuration::from_mins(minutes) + microseconds)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> [Option<String>; 3] {
        DateOrder::ALL.map(|order| Some(parse_date(text, order)?.strftime("%F %T").to_string()))
    }

    #[test]
    fn unambiguous_spellings_are_read_in_every_order() {
        let cases = [
            ("2024-03-05 00:00:00", &["2024-03-05", "2024/3/5", "20240305", "5 March 2024"][..]),
            (
                "2024-03-05 00:00:00",
                &["Tuesday, Mar 5th, 2024", "05-MAR-2024", "2024-03-05T00:00Z"],
            ),
            ("2024-04-01 00:00:00", &["2024-04", "04/2024", "Apr-24", "2024M04", "202404"]),
            ("2024-04-01 00:00:00", &["2024Q2", "Q2 2024", "2024-W14", "2024 D92"]),
            ("2024-03-05 13:07:09", &["2024-03-05 1:07:09 PM", "2024-03-05T14:37:09.25+01:30"]),
            ("2000-01-01 00:30:00", &["0:30", "12:30 am"]),
            ("2000-01-05 04:00:00", &["100:00:00"]),
            ("2024-03-05 00:00:00", &["2024-03-04 24:00", "2024-W10-2", "2024W102", "2024-065"]),
            ("2024-03-05 13:07:00", &["20240305T130700", "20240305T1407+0100", "2024-03-05T1307Z"]),
            ("2024-03-05 13:07:00", &["202403051307", "Tue Mar  5 13:07:00 2024"]),
            ("2024-03-05 13:07:00", &["2024-03-05T14:07+01:00[Europe/Paris]"]),
        ];
        for (expected, spellings) in cases {
            for text in spellings {
                assert_eq!(read(text), [(); 3].map(|()| Some(expected.into())), "{text}");
            }
        }
    }

    #[test]
    fn the_order_settles_the_rest() {
        let days = |text| {
            read(text).map(|reading| reading.map(|iso| iso[..10].to_owned()).unwrap_or_default())
        };
        assert_eq!(days("01/02/03"), ["2003-02-01", "2003-01-02", "2001-02-03"]);
        assert_eq!(days("31.12.1999"), ["1999-12-31", "", "1999-12-31"]);
    }

    #[test]
    fn other_text_is_no_date() {
        for text in [
            "",
            "May",
            "12",
            "1-2",
            "2024-13-01",
            "2023-02-29",
            "run 2024",
            "2024-03-05 25:00",
            "1:60",
            "é:",
            "Q9 2024",
        ] {
            assert!(!looks_like_date(text), "{text}");
        }
    }
}

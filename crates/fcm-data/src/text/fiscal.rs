//! Fiscal years, such as `2023/24` and `FY24`, with or without a quarter.
//!
//! Nobody outside the firm knows when one begins, so each counts as the calendar year that it names first.

use std::ops::Range;

use jiff::civil::Date;

/// Where a text has its numbers.
struct Parts {
    year: Range<usize>,
    next_year: Option<Range<usize>>,
    quarter: Option<Range<usize>>,
}

fn parts(text: &str) -> Option<Parts> {
    let (mut years, mut quarter, mut word, mut has_prefix, mut at) =
        (Vec::new(), None, String::new(), false, 0);
    let kind = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic());
    for token in text.as_bytes().chunk_by(|a, b| kind(a) == kind(b)) {
        match (kind(&token[0]), token.len()) {
            ((true, _), 1) if word == "q" && quarter.is_none() => quarter = Some(at..at + 1),
            ((true, _), 2 | 4) => years.push(at..at + token.len()),
            ((_, true), _) => {
                word = text[at..at + token.len()].to_ascii_lowercase();
                has_prefix |= word == "fy";
                ["fy", "q"].contains(&word.as_str()).then_some(())?;
            }
            ((false, false), _)
                if text[at..at + token.len()].chars().all(|mark| " -/–'".contains(mark)) => {}
            _ => return None,
        }
        at += token.len();
    }
    let (year, next_year) = (years.first()?.clone(), years.get(1).cloned());
    let is_plain = has_prefix || (year.len() == 4 && next_year.is_some());
    (years.len() <= 2 && is_plain).then_some(Parts { year, next_year, quarter })
}

/// The first day of the year or quarter.
pub(crate) fn read(text: &str) -> Option<Date> {
    let Parts { year, next_year, quarter } = parts(text)?;
    let number = |range: Range<usize>| text[range].parse::<i16>().ok();
    let first = number(year).map(|year| match year {
        0..50 => year + 2000,
        50..100 => year + 1900,
        _ => year,
    })?;
    next_year
        .and_then(number)
        .is_none_or(|next| [first + 1, (first + 1) % 100].contains(&next))
        .then_some(())?;
    Date::new(first, (3 * quarter.and_then(number).unwrap_or(1) - 2) as i8, 1).ok()
}

/// Whether these different texts are fiscal years, but for a footer. Two could be months.
pub(crate) fn are_years(levels: &[String]) -> bool {
    let count = levels.iter().filter(|text| read(text).is_some()).count();
    count >= 3
        && levels.iter().all(|text| read(text).is_some() || !crate::looks_like_date(text))
        && 2 * count > levels.len()
}

/// A date in the form of an example.
pub(crate) fn write(example: &str, date: Date) -> Option<String> {
    let (Parts { year, next_year, quarter }, mut text) = (parts(example)?, example.to_owned());
    let numbers = [
        (Some(year), date.year()),
        (next_year, date.year() + 1),
        (quarter, i16::from(date.month() + 2) / 3),
    ];
    for (place, number) in numbers.into_iter().filter_map(|(place, number)| Some((place?, number)))
    {
        let digits = format!("{number:04}");
        text.replace_range(place.clone(), &digits[digits.len() - place.len()..]);
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;

    use super::*;

    #[test]
    fn the_next_one_is_written_alike() {
        for (text, months, next) in [
            ("1998/99", 12, "1999/00"),
            ("2023–2024", 12, "2024–2025"),
            ("FY24", 12, "FY25"),
            ("Q4 FY2024", 3, "Q1 FY2025"),
            ("2023-24 Q2", 3, "2023-24 Q3"),
        ] {
            assert_eq!(write(text, read(text).unwrap() + months.months()).unwrap(), next);
        }
        assert!(
            ["2023/25", "2023", "23/24", "FY24 Q5", "2023-24-25"]
                .iter()
                .all(|text| read(text).is_none())
        );
    }
}

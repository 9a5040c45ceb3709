//! The pattern of a date attribute, in the letters of Java's `SimpleDateFormat`.

use jiff::civil::Time;
use jiff::fmt::strtime::{self, BrokenDownTime};

use crate::error::quoted;
use crate::table::times;
use crate::{Error, Result};

pub(super) struct DatePattern {
    declared: String,
    /// The same in `strptime`'s letters.
    format: String,
}

impl DatePattern {
    pub(super) fn new(declared: &str) -> Result<Self> {
        let (mut format, mut is_literal) = (String::new(), false);
        let letters: Vec<_> = declared.chars().collect();
        for run in letters.chunk_by(|a, b| a == b) {
            let text: String = run.iter().collect();
            if run[0] == '\'' {
                format.push_str(&"'".repeat(run.len() / 2));
                is_literal ^= run.len() % 2 == 1;
            } else if is_literal || !run[0].is_ascii_alphabetic() {
                format.push_str(&text.replace('%', "%%"));
            } else {
                format.push_str(directive(run[0], run.len()).ok_or_else(|| {
                    let (text, declared) = (quoted(&text), quoted(declared));
                    Error::malformed(format!(
                        "{text} in the date pattern {declared} is not supported; write the dates \
                         as yyyy-MM-dd, or declare a string"
                    ))
                })?);
            }
        }
        Ok(Self { declared: declared.to_owned(), format })
    }

    pub(super) fn to_iso(&self, text: &str) -> Result<String> {
        let parse = |text: &str| strtime::parse(&self.format, text).ok();
        let in_utc = |offset| parse(&format!("{}{offset}", text.strip_suffix('Z')?));
        let fields = parse(text).or_else(|| in_utc("+00:00")).or_else(|| in_utc("+0000"));
        fields.and_then(iso).ok_or_else(|| {
            let (text, declared) = (quoted(text), quoted(&self.declared));
            Error::malformed(format!("{text} is not a date of the declared form {declared}"))
        })
    }
}

fn directive(letter: char, count: usize) -> Option<&'static str> {
    Some(match (letter, count) {
        ('y', 2) => "%y",
        ('y', _) => "%Y",
        ('M', ..=2) => "%m",
        ('M', 3) => "%b",
        ('M', _) => "%B",
        ('d', _) => "%d",
        ('D', _) => "%j",
        ('E', ..=3) => "%a",
        ('E', _) => "%A",
        ('H', _) => "%H",
        ('h', _) => "%I",
        ('a', _) => "%p",
        ('m', _) => "%M",
        ('s', _) => "%S",
        ('S', 3..) => "%f",
        ('Z', _) | ('X', 2) => "%z",
        ('X', 3) => "%:z",
        _ => return None,
    })
}

/// A month stands for its first day. Without a year, only a time of day can be meant.
fn iso(mut fields: BrokenDownTime) -> Option<String> {
    let time = if fields.hour().is_some() { fields.to_time().ok()? } else { Time::midnight() };
    if fields.year().is_none() {
        return (fields.month().is_none() && fields.day().is_none()).then(|| time.to_string());
    } else if fields.day_of_year().is_none() {
        fields.set_month(fields.month().or(Some(1))).ok()?;
        fields.set_day(fields.day().or(Some(1))).ok()?;
    }
    let date = fields.to_date().ok()?;
    Some(match fields.offset() {
        Some(_) => format!("{date} {time}{}", fields.to_string("%:z").ok()?),
        None => times::moment(date.to_datetime(time)),
    })
}

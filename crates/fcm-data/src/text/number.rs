//! Numbers as people and spreadsheets write them.

use std::borrow::Cow;

/// The decimal mark that a table's unambiguous numbers use. It settles those like `1,234`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decimal {
    /// No number shows it.
    #[default]
    Unknown,
    /// As in `0.5`.
    Point,
    /// As in `0,5`.
    Comma,
    /// Some numbers have one mark and some the other.
    Mixed,
}

/// Why a text is not a usable number. The message follows the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NumberError {
    /// It is some other text.
    #[error("is not a number; write one such as 0.5 or -1")]
    NotANumber,
    /// It is NaN, infinite or too large.
    #[error("is not a finite number; write one such as 0.5 or -1")]
    NotFinite,
    /// Its mark could be decimal or separate thousands.
    #[error(
        "could have a decimal mark or a thousands separator; \
         add a 0 after the decimals, or remove the separator"
    )]
    Ambiguous,
}

/// Reads a finite number with a decimal point or comma, thousands separators, a typographic minus
/// or a percent sign. `1.234` has a decimal point unless the table has decimal commas; `1,234`
/// needs the table to settle it.
///
/// ```
/// use fcm_data::{Decimal, parse_number};
///
/// assert_eq!(parse_number("1.234,5", Decimal::Unknown), Ok(1234.5));
/// assert!(parse_number("1,234", Decimal::Unknown).is_err());
/// ```
///
/// # Errors
/// If the text is no finite number, or has two readings.
pub fn parse_number(text: &str, decimal: Decimal) -> Result<f64, NumberError> {
    let (text, is_percent) = tidy(text);
    let plain = match (Marks::of(&text), decimal) {
        (Marks::Either('.'), Decimal::Comma | Decimal::Mixed)
        | (Marks::Either(','), Decimal::Unknown | Decimal::Mixed) => {
            return Err(NumberError::Ambiguous);
        }
        (Marks::Comma, _) | (Marks::Either(','), Decimal::Comma) => {
            Cow::Owned(ungrouped(&text, ',', '.')?.replace(',', "."))
        }
        _ => ungrouped(&text, '.', ',')?,
    };
    match plain.parse::<f64>() {
        Ok(number) if !number.is_finite() => Err(NumberError::NotFinite),
        Ok(number) => Ok(if is_percent { number / 100.0 } else { number }),
        Err(_) => Err(NumberError::NotANumber),
    }
}

/// Whether a text is a finite number under some decimal mark.
pub fn looks_like_number(text: &str) -> bool {
    parse_number(text, Decimal::Point).is_ok()
}

impl Decimal {
    /// What is known after also seeing `text`.
    #[must_use]
    pub fn after(self, text: &str) -> Self {
        let shown = match Marks::of(&tidy(text).0) {
            Marks::Point => Self::Point,
            Marks::Comma => Self::Comma,
            Marks::None | Marks::Either(_) => return self,
        };
        if self == shown || !looks_like_number(text) { self } else { self.and(shown) }
    }

    /// What two parts of a table show together.
    pub(crate) fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unknown, shown) | (shown, Self::Unknown) => shown,
            _ if self == other => self,
            _ => Self::Mixed,
        }
    }

    /// Whether it is one mark.
    pub(crate) fn is_settled(self) -> bool {
        matches!(self, Self::Point | Self::Comma)
    }
}

/// What a number's own spelling says of its decimal mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Marks {
    None,
    Point,
    Comma,
    /// One mark, placed where a thousands separator could be.
    Either(char),
}

impl Marks {
    pub(crate) fn of(text: &str) -> Self {
        let Some(at) = text.bytes().rposition(|byte| matches!(byte, b'.' | b',')) else {
            return Self::None;
        };
        let last = char::from(text.as_bytes()[at]);
        // A mark that comes twice can only separate thousands.
        let is_repeated = text[..at].contains(last);
        match (last, is_repeated) {
            (_, false) if is_grouped(text, last) => Self::Either(last),
            ('.', false) | (',', true) => Self::Point,
            _ => Self::Comma,
        }
    }
}

fn tidy(text: &str) -> (Cow<'_, str>, bool) {
    let text = text.trim();
    let (text, is_percent) = text.strip_suffix('%').map_or((text, false), |t| (t.trim_end(), true));
    match text.strip_prefix(['\u{2212}', '\u{2013}']) {
        Some(digits) => (Cow::Owned(format!("-{digits}")), is_percent),
        None => (Cow::Borrowed(text), is_percent),
    }
}

/// Whether this is a whole number in groups of three, such as `-12,345`.
fn is_grouped(text: &str, separator: char) -> bool {
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = text.strip_prefix(['-', '+']).unwrap_or(text).split(separator);
    let first = groups.next().unwrap_or_default();
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && digits(first)
        && groups.all(|group| group.len() == 3 && digits(group))
}

fn ungrouped(text: &str, mark: char, separator: char) -> Result<Cow<'_, str>, NumberError> {
    if !text.contains(separator) {
        return Ok(Cow::Borrowed(text));
    }
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    if is_grouped(whole, separator) && !fraction.contains(separator) {
        Ok(Cow::Owned(text.replace(separator, "")))
    } else {
        Err(NumberError::NotANumber)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ALL: [Decimal; 4] = [Decimal::Unknown, Decimal::Point, Decimal::Comma, Decimal::Mixed];

    #[test]
    fn unambiguous_spellings_are_read_in_any_table() {
        let cases = [
            (" +0.5 ", 0.5),
            ("-,5", -0.5),
            ("0,125", 0.125),
            ("0.125", 0.125),
            ("1234,567", 1234.567),
            ("\u{2212}2,5E-1", -0.25),
            ("12,5 %", 0.125),
            ("1,234.5", 1234.5),
            ("-1.234,5", -1234.5),
            ("1,234,567", 1_234_567.0),
            ("1.234.567", 1_234_567.0),
        ];
        for (text, expected) in cases {
            assert_eq!(ALL.map(|decimal| parse_number(text, decimal)), [Ok(expected); 4], "{text}");
        }
    }

    #[test]
    fn three_decimals_are_settled_by_the_table_or_refused() {
        let read = |text| ALL.map(|decimal| parse_number(text, decimal).ok());
        assert_eq!(read("1,234"), [None, Some(1234.0), Some(1.234), None]);
        assert_eq!(read("1.234"), [Some(1.234), Some(1.234), None, None]);
    }

    #[test]
    fn other_text_is_refused() {
        for text in ["", "%", "-", "1,2,3", "1.2.3", "1,23.4", "(0.5)", "0.5-", "1.5,000", "é,"] {
            assert_eq!(parse_number(text, Decimal::Point), Err(NumberError::NotANumber), "{text}");
        }
        for text in ["NaN", "-inf", "1e999"] {
            assert_eq!(parse_number(text, Decimal::Point), Err(NumberError::NotFinite));
        }
    }

    #[test]
    fn only_clear_numbers_count_as_evidence() {
        let seen = |texts: &[&str]| texts.iter().fold(Decimal::Unknown, |d, text| d.after(text));
        assert_eq!(seen(&["1", "1,234", "a, b", "v1.x"]), Decimal::Unknown);
        assert_eq!(seen(&["1.234", "0,5"]), Decimal::Comma);
        assert_eq!(seen(&["0.5", "0,5", "0.5"]), Decimal::Mixed);
    }
}

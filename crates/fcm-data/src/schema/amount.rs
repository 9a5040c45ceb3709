//! Splits an amount, such as `($1 200.50)` or `12,5 kg`, into a plain number and its unit.

use std::borrow::Cow;

use crate::text::number::Marks;
use crate::{Decimal, NumberError, parse_number};

const CURRENCY_SIGNS: &str = "$€£¥₹₩₽₺₪฿₫₴₦₱¢";
/// Other letters before a number make a name, as in `LOT 12`.
const CURRENCY_CODES: [&str; 21] = [
    "USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "AUD", "CAD", "NZD", "SEK", "NOK", "DKK",
    "PLN", "CZK", "BRL", "MXN", "ZAR", "kr", "Rs", "Rp",
];
const SPACES: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\u{2009}'];
const APOSTROPHES: [char; 2] = ['\'', '\u{2019}'];
const MINUSES: [char; 3] = ['-', '\u{2212}', '\u{2013}'];
const LONGEST_UNIT: usize = 12;

#[derive(Debug, PartialEq)]
pub(super) struct Amount<'a> {
    /// Without a sign. Its only marks are points and commas.
    digits: Cow<'a, str>,
    is_negative: bool,
    pub(super) marks: Marks,
    /// What a letter after a sum of money stands for, as in `$2.4M`.
    scale: f64,
    pub(super) unit: Cow<'a, str>,
}

/// Whether a text is a number under some decimal mark, perhaps with a currency or a unit.
pub fn looks_like_amount(text: &str) -> bool {
    Amount::of(text).is_some_and(|amount| amount.value(Decimal::Point).is_ok())
}

pub(super) fn is_currency(unit: &str) -> bool {
    unit.contains(|c| CURRENCY_SIGNS.contains(c))
        || CURRENCY_CODES.contains(&unit.trim_end_matches('.'))
}

/// Whether two units differ at most in letter case or a plural. In short ones, such as `mW`, both count.
pub(super) fn is_same_unit(a: &str, b: &str) -> bool {
    // Nearly every cell has none, and comparing two empty strings is slow on some processors.
    if a.is_empty() || b.is_empty() {
        return a.len() == b.len();
    }
    let stem = |unit: &str| unit.trim_end_matches('.').trim_end_matches('s').to_lowercase();
    a == b
        || [["$", "USD"], ["€", "EUR"], ["£", "GBP"]]
            .iter()
            .any(|pair| pair.contains(&a) && pair.contains(&b))
        || (a.len().max(b.len()) > 2 && stem(a).len() > 1 && stem(a) == stem(b))
}

impl<'a> Amount<'a> {
    pub(super) fn of(text: &'a str) -> Option<Self> {
        let (is_negative, digits) = unsigned(text);
        // Nearly every cell is this plain.
        if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
            return Some(Self::plain(digits.into(), is_negative));
        }
        // Exports wrap a number in a formula, to keep a spreadsheet from rounding it.
        let text = text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(text);
        let Some(start) = text.find(|c: char| c.is_ascii_digit()) else {
            // Accountants write a dash for nothing.
            let currency = text.trim_matches(|c| MINUSES.contains(&c) || c == ' ');
            let is_nothing =
                text.contains(MINUSES) && currency.chars().count() == 1 && is_currency(currency);
            return is_nothing
                .then(|| Self { unit: currency.into(), ..Self::plain("0".into(), false) });
        };
        let is_abbreviated = text[..start].trim_end_matches('.').ends_with(char::is_alphabetic);
        let (before, rest) = text
            .split_at(start - usize::from(text[..start].ends_with(['.', ',']) && !is_abbreviated));
        let (number, after) = rest.split_at(number_length(rest));
        // `12,-` is a round sum.
        let round = after.strip_prefix(MINUSES).filter(|_| number.ends_with([',', '.']));
        let after = round.unwrap_or(after);
        let (is_negative, prefix, suffix) = signed(before, after)?;
        let amount = Self::plain(ungrouped(number)?, is_negative);
        match (prefix, suffix) {
            ("", unit) if unit.is_empty() || is_unit(unit) => {
                Some(Self { unit: unit.into(), ..amount })
            }
            ("%", "") => Some(Self { unit: prefix.into(), ..amount }),
            _ if !is_currency(prefix) || prefix.chars().count() > 4 => None,
            (_, period) if period.strip_prefix('/').is_some_and(is_unit) => {
                Some(Self { unit: format!("{prefix}{period}").into(), ..amount })
            }
            _ => Some(Self { unit: prefix.into(), scale: scale(suffix)?, ..amount }),
        }
    }

    fn plain(digits: Cow<'a, str>, is_negative: bool) -> Self {
        Self { marks: Marks::of(&digits), digits, is_negative, scale: 1.0, unit: "".into() }
    }

    /// The number as it is written, so 20 for `20%`.
    pub(super) fn value(&self, decimal: Decimal) -> Result<f64, NumberError> {
        let size = match self.marks {
            Marks::None | Marks::Point if let Ok(size) = self.digits.parse::<f64>() => {
                Some(size).filter(|size| size.is_finite()).ok_or(NumberError::NotFinite)?
            }
            _ => parse_number(&self.digits, decimal)?,
        };
        Ok(self.scale * if self.is_negative { -size } else { size })
    }

    /// Whether it has more digits than a number can keep.
    pub(super) fn is_too_long(&self) -> bool {
        self.digits.len() > 15 && self.digits.bytes().all(|byte| byte.is_ascii_digit())
    }
}

fn unsigned(text: &str) -> (bool, &str) {
    match text.strip_prefix(MINUSES) {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

/// Whether the texts around a number hold a minus or brackets, and what is left of them.
fn signed<'a>(before: &'a str, after: &'a str) -> Option<(bool, &'a str, &'a str)> {
    let is_sign = |c: char| MINUSES.contains(&c) || "+( ".contains(c);
    let minuses =
        before.matches(|c| MINUSES.contains(&c) || c == '(').count() + usize::from(after == "-");
    let suffix = match after {
        "-" => "",
        _ if before.contains('(') => after.strip_suffix(')').or(after.strip_prefix(')'))?,
        _ => after,
    };
    (minuses < 2).then(|| (minuses == 1, before.trim_matches(is_sign).trim(), suffix.trim()))
}

fn scale(letters: &str) -> Option<f64> {
    let scales = [("", 1.0), ("k", 1e3), ("m", 1e6), ("b", 1e9), ("bn", 1e9)];
    scales
        .into_iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(letters))
        .map(|(_, scale)| scale)
}

/// The bytes of digits, marks, separators and an exponent with which a text begins.
fn number_length(text: &str) -> usize {
    let begins_with_digit = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == ',');
        let exponent =
            rest.strip_prefix(['e', 'E']).map(|tail| tail.strip_prefix(['-', '+']).unwrap_or(tail));
        let next = exponent.or(rest.strip_prefix(SPACES)).or(rest.strip_prefix(APOSTROPHES));
        match next.filter(|next| begins_with_digit(next)) {
            Some(next) => rest = next,
            None => return text.len() - rest.len(),
        }
    }
}

/// Such as `°C`, `m3/h`, `l/100km` and `sq ft`.
fn is_unit(text: &str) -> bool {
    let is_sign = |c: char| c.is_alphabetic() || "%‰°+".contains(c) || CURRENCY_SIGNS.contains(c);
    let is_word = |word: &str| {
        let word = word.strip_suffix(['2', '3']).filter(|word| word.ends_with('m')).unwrap_or(word);
        word.starts_with(is_sign) && word.chars().all(|c| is_sign(c) || "²³·.".contains(c))
    };
    let (measure, per) =
        text.split_once('/').map_or((text, None), |(measure, per)| (measure, Some(per)));
    let is_phrase = || {
        measure
            .split(' ')
            .all(|word| word.len() <= 3 && is_word(word) && !word.contains(char::is_uppercase))
    };
    text.chars().count() <= LONGEST_UNIT
        && (is_word(measure) || is_phrase())
        && per.is_none_or(|per| {
            per.trim_start_matches(|c: char| c.is_ascii_digit()).split('/').all(is_word)
        })
}

/// Takes out spaces and apostrophes between thousands, and the commas of India's `12,34,567`.
fn ungrouped(number: &str) -> Option<Cow<'_, str>> {
    let is_separator = |c: char| SPACES.contains(&c) || APOSTROPHES.contains(&c);
    let has_groups = |whole: &str, is_separator: &dyn Fn(char) -> bool, inner: usize| {
        let lengths: Vec<_> = whole.split(is_separator).map(str::len).collect();
        matches!(&lengths[..], [first, middle @ .., 3]
            if (1..=inner).contains(first) && middle.iter().all(|&length| length == inner))
            && !whole.starts_with('0')
    };
    if number.contains(is_separator) {
        let (whole, fraction) = number.split_once(['.', ',']).unwrap_or((number, ""));
        let is_grouped = has_groups(whole, &is_separator, 3) && !fraction.contains(is_separator);
        return is_grouped.then(|| number.replace(is_separator, "").into());
    }
    let whole = number.split_once('.').map_or(number, |parts| parts.0);
    let is_indian = whole.matches(',').count() > 1 && has_groups(whole, &|c| c == ',', 2);
    Some(if is_indian { number.replace(',', "").into() } else { number.into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_give_their_number_and_unit() {
        for (text, value, unit) in [
            ("-1.5e-3", -0.0015, ""),
            (".5", 0.5, ""),
            ("1 234,5", 1234.5, ""),
            ("1\u{202f}234\u{202f}567", 1_234_567.0, ""),
            ("CHF 1'200.50", 1200.5, "CHF"),
            ("Rs.12,34,567", 1_234_567.0, "Rs."),
            ("($1,200.00)", -1200.0, "$"),
            ("-US$3", -3.0, "US$"),
            ("€-0,5", -0.5, "€"),
            ("12.5 kg/m3", 12.5, "kg/m3"),
            ("\u{2212}4°C", -4.0, "°C"),
            ("20 %", 20.0, "%"),
            ("3eV", 3.0, "eV"),
            ("$(193.25)", -193.25, "$"),
            ("(4,5) €", -4.5, "€"),
            ("1.476,81-", -1476.81, ""),
            ("950,- kr", 950.0, "kr"),
            ("8.728,-", 8728.0, ""),
            ("$ -", 0.0, "$"),
            ("$2.5M", 2.5e6, "$"),
            ("$900/mo", 900.0, "$/mo"),
            ("%12,5", 12.5, "%"),
            ("=\"123\"", 123.0, ""),
            ("785 sq ft", 785.0, "sq ft"),
            ("7.4 l/100km", 7.4, "l/100km"),
        ] {
            let amount = Amount::of(text).expect(text);
            assert_eq!(
                (amount.value(Decimal::Unknown), &*amount.unit),
                (Ok(value), unit),
                "{text}"
            );
        }
    }

    #[test]
    fn names_ranges_and_dates_are_no_amounts() {
        let texts = "P21|LOT 12|12-15|3/4|<0.5|12 34|0 123|5 May 2024|1:30|2024Q1|1.2.3|--1|(5|12 Main St|é|$";
        texts.split('|').for_each(|text| assert!(!looks_like_amount(text), "{text}"));
    }
}

//! Weights and signs that are written as words, letters or symbols.

use std::collections::BTreeMap;
use std::str::FromStr;

use fcm_core::name_key;
use fcm_data::{Decimal, looks_like_number, parse_number};

use crate::error::quoted;
use crate::{Error, Result};

const BLANK_MARKS: [&str; 5] = ["NA", "N/A", "NaN", "<NA>", "null"];
const DASHES: [char; 4] = ['-', '\u{2212}', '\u{2013}', '\u{2014}'];

/// What words stand for, as in `weak=0.25,strong=1` or `yes=+,no=-`. Letter case does not count.
///
/// A word may be signed: with `M=0.5`, each of `-M`, `M-` and `M negative` is -0.5, and with
/// `++=1`, `--` is -1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WordScale(BTreeMap<String, f64>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sign {
    Positive,
    Negative,
}

impl WordScale {
    /// The value of a word, with any sign that it carries.
    pub fn value(&self, text: &str) -> Option<f64> {
        if self.0.is_empty() {
            return None;
        }
        let key = word_key(text);
        let signed = || {
            let (sign, word) = split_sign(&key)?;
            self.0.get(&word).filter(|&&value| value >= 0.0).map(|value| sign.factor() * value)
        };
        self.0.get(&key).copied().or_else(signed)
    }

    /// The sign that a text has on this scale, or else names by itself.
    pub(crate) fn sign(&self, text: &str) -> Option<Sign> {
        self.value(text).map(Sign::of_number).or_else(|| Sign::of(text))
    }

    /// Whether a text could stand in a weight's cell, which tells weights from names and remarks.
    pub(crate) fn is_weight(&self, text: &str) -> bool {
        looks_like_number(text)
            || is_blank_mark(text)
            || Sign::of_symbols(text).is_some()
            || self.value(text).is_some()
    }
}

impl FromStr for WordScale {
    type Err = Error;

    /// With semicolons between the entries, their values may have decimal commas.
    fn from_str(text: &str) -> Result<Self> {
        let mut values = BTreeMap::new();
        for entry in text.split_terminator(if text.contains(';') { ';' } else { ',' }) {
            let pair = entry.rsplit_once('=').and_then(|(word, value)| {
                let number = parse_number(value, Decimal::Unknown).ok();
                Some((word_key(word), number.or(Sign::of(value).map(Sign::factor))?))
            });
            let Some((word, value)) = pair.filter(|(word, _)| !word.is_empty()) else {
                let message = format!("{} is not WORD=VALUE, as weak=0.25 is", quoted(entry));
                return Err(Error::malformed(message));
            };
            if values.insert(word, value).is_some() {
                return Err(Error::malformed(format!("{} repeats a word", quoted(entry))));
            }
        }
        Ok(Self(values))
    }
}

impl Sign {
    /// The sign that a text names, and nothing more.
    pub(crate) fn of(text: &str) -> Option<Self> {
        match word_key(text).as_str() {
            "1" | "+1" | "1.0" | "same" => Some(Self::Positive),
            "-1" | "-1.0" | "opposite" => Some(Self::Negative),
            key => Self::of_word(key).or_else(|| Self::of_symbols(key)),
        }
    }

    /// The sign in a text such as `strongly negative`.
    pub(crate) fn within(text: &str) -> Option<Self> {
        split_sign(&word_key(text)).map(|(sign, _)| sign)
    }

    /// The sign of a run such as `+` or `--`.
    pub(crate) fn of_symbols(text: &str) -> Option<Self> {
        match text {
            "" => None,
            _ if text.chars().all(|symbol| symbol == '+') => Some(Self::Positive),
            _ if text.chars().all(|symbol| DASHES.contains(&symbol)) => Some(Self::Negative),
            _ => None,
        }
    }

    pub(crate) fn of_number(number: f64) -> Self {
        if number < 0.0 { Self::Negative } else { Self::Positive }
    }

    pub(crate) fn factor(self) -> f64 {
        match self {
            Self::Positive => 1.0,
            Self::Negative => -1.0,
        }
    }

    fn of_word(key: &str) -> Option<Self> {
        match key {
            "+" | "plus" | "pos" | "positive" | "positively" => Some(Self::Positive),
            "-" | "minus" | "neg" | "negative" | "negatively" => Some(Self::Negative),
            _ => None,
        }
    }
}

/// Whether this is how a program writes an empty cell.
pub(crate) fn is_blank_mark(text: &str) -> bool {
    BLANK_MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(text))
}

pub(crate) fn is_blank(text: &str) -> bool {
    text.is_empty() || is_blank_mark(text)
}

/// Whether this is how a spreadsheet shows a failed formula, such as `#N/A`, `#REF!` or `#NAME?`.
pub(crate) fn is_cell_error(text: &str) -> bool {
    let code = text.strip_prefix('#').and_then(|rest| rest.strip_suffix(['!', '?']));
    text == "#N/A" || code.is_some_and(|code| code.len() > 2 && code == code.to_uppercase())
}

pub(crate) fn is_dash(text: &str) -> bool {
    text.strip_prefix(DASHES) == Some("")
}

pub(crate) fn word_key(text: &str) -> String {
    name_key(&text.replace(DASHES, "-").replace(['_', '(', ')'], " "))
}

/// The sign that a key carries, and the key without it.
fn split_sign(key: &str) -> Option<(Sign, String)> {
    if let Some(sign) = Sign::of_symbols(key) {
        return Some((sign, key.replace('-', "+")));
    }
    let (signs, rest): (Vec<_>, Vec<_>) =
        key.split(' ').partition(|word| Sign::of_word(word).is_some());
    if let [sign] = signs[..] {
        return Some((Sign::of_word(sign)?, rest.join(" ")));
    }
    let stripped = |symbol| key.strip_prefix(symbol).or_else(|| key.strip_suffix(symbol));
    let positive = stripped('+').map(|word| (Sign::Positive, word.to_owned()));
    positive.or_else(|| stripped('-').map(|word| (Sign::Negative, word.to_owned())))
}

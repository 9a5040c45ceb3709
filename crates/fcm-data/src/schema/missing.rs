//! Marks and codes that stand for a missing value.

use serde::{Deserialize, Serialize};

use super::{Range, Spelling};

/// How other programs write a missing value.
const MARKS: [&str; 6] = ["na", "n/a", "nan", "#n/a", "null", "?"];
/// Among text, these are ordinary labels.
const MARKS_AMONG_NUMBERS: [&str; 6] = ["none", "-", ".", "--", "\u{2013}", "\u{2014}"];

/// Where a column departs from the usual marks for a missing value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Missing {
    /// Further texts or numbers that stand for one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<String>,
    /// Those that do not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub except: Vec<String>,
}

/// How sure it is that a number such as -999 stands for a missing value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verdict {
    Code,
    Unclear,
    Value,
}

/// A number that is written like a code, beside the column's other values.
#[derive(Clone, Copy, Debug)]
pub(super) struct Suspect {
    pub(super) number: f64,
    pub(super) count: usize,
    pub(super) verdict: Verdict,
    pub(super) others: Range,
}

/// Whether a cell among numbers is blank, or has one of the usual marks for a missing value.
pub fn is_missing_mark(text: &str) -> bool {
    !text.ends_with(|c: char| c.is_ascii_digit())
        && (text.is_empty() || is_among(text, &MARKS) || is_among(text, &MARKS_AMONG_NUMBERS))
}

/// Whether a cell is what a device or a spreadsheet writes where it has no reading.
pub fn is_error_mark(text: &str) -> bool {
    text.starts_with('#')
        || is_among(text, &["err", "error", "invalid", "timeout", "inf", "-inf", "---"])
}

impl Missing {
    /// With the user's marks added.
    pub(super) fn with(mut self, spelling: &Spelling) -> Self {
        self.also.retain(|mark| !is_among(mark, &spelling.not_missing));
        self.except.retain(|mark| !is_among(mark, &spelling.missing));
        for (marks, given) in
            [(&mut self.also, &spelling.missing), (&mut self.except, &spelling.not_missing)]
        {
            marks.extend(given.iter().cloned());
            marks.sort();
            marks.dedup();
        }
        self
    }

    pub(super) fn is_usual(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn marks_number(&self, text: &str) -> bool {
        is_missing_mark(text) || is_among(text, &self.also)
    }

    pub(super) fn marks_label(&self, text: &str) -> bool {
        text.is_empty()
            || is_among(text, &self.also)
            || (is_among(text, &MARKS) && !self.except.iter().any(|label| label == text))
    }

    /// Whether the user or the training rows have settled what this number is: a code, or a value.
    pub(super) fn verdict(&self, number: f64) -> Option<Verdict> {
        let is_listed = |marks: &[String]| marks.iter().any(|mark| mark.parse() == Ok(number));
        let code = is_listed(&self.also).then_some(Verdict::Code);
        code.or(is_listed(&self.except).then_some(Verdict::Value))
    }
}

/// `NA` where it is a label, as beside `EU` and `AS`: all the others are codes in capitals too. Likewise
/// `Na` beside `K` and `Ca`.
pub(super) fn na_as_label(levels: &[String]) -> Option<&'static str> {
    let others: Vec<_> = levels.iter().filter(|level| !is_among(level, &MARKS)).collect();
    let has = |label: &str| levels.iter().any(|level| level == label);
    let is_code =
        |level: &&String| level.len() <= 5 && level.bytes().all(|byte| byte.is_ascii_uppercase());
    let are_codes = others.iter().all(is_code)
        && !others.iter().any(|level| is_among(level, &["yes", "off", "true", "ok"]))
        && (others.iter().any(|level| level.len() == 2)
            || others.iter().filter(|level| level.len() > 3).count() > 1);
    let are_symbols = 2 * others.iter().filter(|level| level.len() <= 2).count() > others.len();
    (has("NA") && are_codes).then_some("NA").or((has("Na") && are_symbols).then_some("Na"))
}

/// Each number that is written like a code, with what the other values say of it.
pub(super) fn suspects(numbers: &[f64]) -> Vec<Suspect> {
    let mut codes: Vec<_> =
        numbers.iter().copied().filter(|&number| is_like_code(number)).collect();
    if codes.is_empty() {
        return Vec::new();
    }
    let is_other = |number: &f64| !number.is_nan() && !is_like_code(*number);
    let mut others: Vec<_> = numbers.iter().copied().filter(is_other).collect();
    let Some(range) = Range::of(&others).filter(|range| range.width() > 0.0) else {
        return Vec::new();
    };
    let mut decile = |tenths: usize| {
        let place = others.len() * tenths / 10;
        *others.select_nth_unstable_by(place, f64::total_cmp).1
    };
    let (usual_low, usual_high) = (decile(1), decile(9));
    // In incomes or debits, one value may well be many times the next. Prices end in 9 anyway.
    let are_prices = || {
        2 * others.iter().filter(|other| other.to_string().ends_with('9')).count() > others.len()
    };
    let is_plausible = |number: f64| match number < 0.0 {
        true => range.low < 0.0 && usual_low - range.low > usual_high - usual_low,
        false => range.high - usual_high > 2.0 * (usual_high - range.low) || others.len() < 10,
    };
    codes.sort_by(f64::total_cmp);
    let suspect = |same: &[f64]| {
        let (number, count) = (same[0], same.len());
        let distance = range.widths_outside(number);
        let is_rare = 4 * count < numbers.len();
        let is_only_negative = number < -90.0 && range.low >= 0.0;
        let verdict = match number < 0.0 {
            true if is_negative_code(number, count, range) => Verdict::Code,
            true if is_only_negative && (count > 1 || number < -900.0 || distance > 1.0) => {
                Verdict::Unclear
            }
            true if distance > 1.0 && count > 1 && !is_plausible(number) => Verdict::Unclear,
            false if distance <= 3.0 || are_prices() => Verdict::Value,
            false if distance > 10.0 && count > 1 => {
                if is_rare {
                    Verdict::Code
                } else {
                    Verdict::Unclear
                }
            }
            false if !is_plausible(number) => Verdict::Unclear,
            _ => Verdict::Value,
        };
        Suspect { number, count, verdict, others: range }
    };
    codes.chunk_by(|a, b| a == b).map(suspect).collect()
}

/// Whether a number that occurs so often is a code, beside values in this range.
pub(super) fn is_negative_code(number: f64, count: usize, others: Range) -> bool {
    let distance = others.widths_outside(number);
    let is_apart = match others.low >= 0.0 {
        true if count > 1 => distance > 1.0 || number < -900.0,
        true => distance > if number < -900.0 { 1.0 } else { 3.0 },
        false => distance > if count > 1 { 3.0 } else { 10.0 },
    };
    number < 0.0 && is_like_code(number) && is_apart && (count > 1 || number < -90.0)
}

/// Whether a number is written as codes for a missing value are, such as -9, 99, 998, -999.9 and -9999.
pub fn is_like_code(number: f64) -> bool {
    let size = number.abs();
    if !(9.0..1e12).contains(&size) {
        return false;
    }
    let mut power = 10.0;
    while power < size {
        power *= 10.0;
    }
    let short = power - size;
    let is_near = |wanted: f64| (short - wanted).abs() < 1e-6;
    if power == 10.0 { number == -9.0 } else { [1.0, 2.0, 3.0, 0.1, 0.01].into_iter().any(is_near) }
}

fn is_among(text: &str, marks: &[impl AsRef<str>]) -> bool {
    marks.iter().any(|mark| mark.as_ref().eq_ignore_ascii_case(text))
}

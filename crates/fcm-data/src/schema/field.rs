//! One column's part of a schema.

use serde::{Deserialize, Serialize};

use super::missing::{Verdict, is_negative_code};
use super::numbers::Plain;
use super::{Case, DateFormat, Missing, NumberFormat, Role};
use crate::{Decimal, Error, Fault, Result, Row, Timeline};

/// What one column is, and how its cells are written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    /// Its heading.
    pub name: String,
    /// What it is.
    pub role: Role,
    /// How its values are written.
    pub notation: Notation,
    /// How it writes a missing value.
    #[serde(default, skip_serializing_if = "Missing::is_usual")]
    pub missing: Missing,
    /// Where its numbers lie.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
}

/// How a column's values are written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Notation {
    /// As numbers.
    Number(NumberFormat),
    /// As labels.
    Label(Case),
    /// As dates or times.
    Date(DateFormat),
}

/// The least and the greatest of some numbers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Range {
    /// The least.
    pub low: f64,
    /// The greatest.
    pub high: f64,
}

impl Field {
    /// A field of which only the kind is known. It has no codes for missing values, and reads `20%` as 0.2.
    pub fn new(name: &str, notation: Notation) -> Self {
        let (role, notation) = match notation {
            Notation::Number(format) => {
                (Role::Number, Notation::Number(NumberFormat { plain: Plain::Unitless, ..format }))
            }
            Notation::Label(_) => (Role::Category, notation),
            Notation::Date(_) => (Role::Time, notation),
        };
        Self { name: name.to_owned(), role, notation, missing: Missing::default(), range: None }
    }

    /// [`new`](Self::new), for numbers.
    pub fn numbers(name: &str) -> Self {
        Self::new(name, Notation::Number(NumberFormat::default()))
    }

    /// Whether letter case tells its labels apart.
    pub fn case(&self) -> Case {
        if let Notation::Label(case) = self.notation { case } else { Case::Ignore }
    }

    /// One cell of a row as a number, or `None` if it is missing. A date counts in [`Timeline::seconds`].
    /// `shown` is the decimal mark that the table has shown so far.
    pub fn number(&self, row: &Row, column: usize, shown: Decimal) -> Result<Option<f64>> {
        let text = row.text(column);
        if self.missing.marks_number(text) {
            return Ok(None);
        }
        let is_stored = row.is_stored_number(column);
        let number = match &self.notation {
            Notation::Number(format) if format.decimal.is_settled() || !shown.is_settled() => {
                format.read(text, is_stored)
            }
            Notation::Number(format) => {
                NumberFormat { decimal: shown, ..format.clone() }.read(text, is_stored)
            }
            Notation::Label(_) => NumberFormat::default().read(text, is_stored),
            Notation::Date(format) => format
                .read(text)
                .map(Timeline::seconds)
                .ok_or_else(|| Fault::NotADate { found: text.chars().take(60).collect() }),
        };
        let number =
            number.map_err(|fault| Error::At { place: row.place(column), fault: fault.into() })?;
        // Early in a stream the range is still narrow, so -99 may well be a value.
        let is_code =
            self.is_code(number) && (number < -900.0 || self.missing.verdict(number).is_some());
        Ok((!is_code).then_some(number))
    }

    /// One cell of a row as a label, or `None` if it is missing.
    pub fn label<'a>(&self, row: &'a Row, column: usize) -> Option<&'a str> {
        Some(row.text(column)).filter(|text| !self.missing.marks_label(text))
    }

    /// Stretches its range to hold a number.
    pub fn widen(&mut self, number: f64) {
        if number.is_nan() {
            return;
        }
        let Range { low, high } = self.range.unwrap_or(Range { low: number, high: number });
        self.range = Some(Range { low: low.min(number), high: high.max(number) });
    }

    /// Whether a number in a new row stands for a missing value.
    pub(super) fn is_code(&self, number: f64) -> bool {
        match self.missing.verdict(number) {
            Some(verdict) => verdict == Verdict::Code,
            None => self
                .range
                .is_some_and(|range| number < range.low && is_negative_code(number, 1, range)),
        }
    }
}

impl Range {
    /// Widened to round numbers, so that its ends are no row's values. Doing so again changes nothing.
    pub fn blurred(self) -> Self {
        // An end that is round but for its last bits stays.
        const SLACK: f64 = 1e-9;
        let step = 10_f64.powf((self.width().log10() + SLACK).floor());
        if !step.is_normal() {
            return self;
        }
        let slack = SLACK + 4.0 * f64::EPSILON * self.low.abs().max(self.high.abs()) / step;
        let low = self.low.min((self.low / step + slack).floor() * step);
        let high = self.high.max((self.high / step - slack).ceil() * step);
        // A wider range may have a coarser step.
        if (Self { low, high }) == self { self } else { Self { low, high }.blurred() }
    }

    /// The range of those numbers that are not NaN.
    pub(crate) fn of(numbers: &[f64]) -> Option<Self> {
        let widen = |range: Self, &number: &f64| Self {
            low: range.low.min(number),
            high: range.high.max(number),
        };
        let range =
            numbers.iter().fold(Self { low: f64::INFINITY, high: f64::NEG_INFINITY }, widen);
        (range.low <= range.high).then_some(range)
    }

    pub(crate) fn width(self) -> f64 {
        self.high - self.low
    }

    /// How far a number lies outside, in the range's own widths.
    pub(super) fn widths_outside(self, number: f64) -> f64 {
        let distance = (self.low - number).max(number - self.high);
        if distance > 0.0 { distance / self.width() } else { 0.0 }
    }

    /// Whether a number could be of the same kind as those in the range.
    pub(super) fn is_near(self, number: f64) -> bool {
        self.widths_outside(number) <= 0.5 && (self.low <= 0.0 || 10.0 * number > self.low)
    }
}

#[test]
fn a_range_is_blurred_only_once() {
    let mut random = crate::Random::new(1);
    for case in 0..20_000 {
        let unit = 10_f64.powi(case % 13 - 6);
        let low = unit * random.signed() * [1.0, 100.0, 1e9][case as usize % 3];
        let range = Range { low, high: low + unit * random.uniform() };
        let blurred = range.blurred();
        assert!(
            blurred.low <= range.low
                && range.high <= blurred.high
                && blurred.width() < 4.0 * range.width()
        );
        assert_eq!(blurred.blurred(), blurred);
    }
}

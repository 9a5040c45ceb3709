//! Reads a column of cells as numbers, and finds how they are written.

use serde::{Deserialize, Serialize};

use super::amount::{Amount, is_currency, is_same_unit};
use super::{Missing, Range};
use crate::text::number::Marks;
use crate::{Cells, Decimal, Fault, NumberError};

const PERCENT: &str = "%";
/// A column's survey lists no more units than this.
const MOST_UNITS: usize = 8;

/// How a column's numbers are written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct NumberFormat {
    /// The mark that settles a number such as `1,234`.
    pub decimal: Decimal,
    /// The currency or unit, if any. A percentage is read as a fraction.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub unit: String,
    /// How the table at hand, which a later one need not follow, writes that unit.
    #[serde(skip)]
    pub(super) plain: Plain,
}

/// What a number without a unit means beside those that have one.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Plain {
    /// It must be 0, unless the unit is a currency.
    #[default]
    Unsettled,
    /// It has no unit, so 0.2 is `20%`.
    Unitless,
    /// It has this unit.
    Unit(String),
}

impl Plain {
    /// What the user says that it means.
    pub(super) fn given(unit: &str) -> Self {
        if unit.is_empty() { Self::Unitless } else { Self::Unit(unit.to_owned()) }
    }
}

/// What one pass over a column's cells shows.
#[derive(Debug, Default)]
pub(super) struct Survey {
    /// Each cell as it is written, with a point as the decimal mark. NaN if it is no amount.
    pub(super) numbers: Vec<f64>,
    pub(super) amounts: usize,
    /// The rows whose cell is neither an amount nor missing.
    pub(super) text_rows: Vec<usize>,
    pub(super) shown: Decimal,
    /// Each unit, with its count. Plain numbers other than 0 have the empty one.
    units: Vec<(String, usize)>,
    /// The cells such as `1.234`, and those such as `1,234`.
    unclear_points: usize,
    unclear_commas: usize,
    /// Whole numbers from 100 to 999, which would need no thousands separator.
    hundreds: usize,
    has_leading_zeros: bool,
    has_long_digits: bool,
}

impl NumberFormat {
    /// A number as this format reads it back. Its unit stands where that of the `example` cell does.
    pub fn write(&self, number: f64, example: &str) -> String {
        // A product with 100 would bring in rounding, as in 7.000000000000001.
        let in_percent = || format!("{}e2", number.abs()).parse().unwrap_or(f64::NAN);
        let size = if self.unit == PERCENT { in_percent() } else { number.abs() };
        let is_extreme = size != 0.0 && !(1e-9..1e21).contains(&size);
        let digits = if is_extreme { format!("{size:e}") } else { size.to_string() };
        let digits = if self.decimal == Decimal::Comma { digits.replace('.', ",") } else { digits };
        let (sign, unit) = (if number < 0.0 { "-" } else { "" }, &self.unit);
        let (measure, per) = unit.split_at(unit.find('/').unwrap_or(unit.len()));
        let gap = if example.contains(&format!(" {unit}")) { " " } else { "" };
        if Amount::of(example).is_some_and(|amount| amount.unit.is_empty())
            && self.plain != Plain::Unsettled
        {
            format!("{sign}{digits}")
        } else if is_currency(measure) && !example.ends_with(unit.as_str()) {
            format!("{sign}{measure}{digits}{per}")
        } else {
            format!("{sign}{digits}{}{unit}", if unit.is_empty() { "" } else { gap })
        }
    }

    /// One cell that is not missing.
    pub(super) fn read(&self, text: &str, is_stored: bool) -> Result<f64, Fault> {
        // Nearly every cell is a plain number, and a stream reads them one by one.
        let is_plain = self.decimal == Decimal::Point && self.unit.is_empty();
        if is_plain
            && let Ok(number) = text.parse::<f64>()
            && number.is_finite()
        {
            return Ok(number);
        }
        let found = || text.chars().take(60).collect();
        let fault = |problem| match problem {
            NumberError::Ambiguous => Fault::UnclearDecimal { found: found() },
            _ => Fault::Number { found: found(), problem },
        };
        let is_infinite = || text.parse::<f64>().is_ok();
        let amount = Amount::of(text).ok_or_else(|| {
            fault(if is_infinite() { NumberError::NotFinite } else { NumberError::NotANumber })
        })?;
        let value = match (amount.marks, self.decimal) {
            _ if is_stored => amount.value(Decimal::Point),
            (Marks::Either('.'), Decimal::Comma) => {
                amount.value(Decimal::Point).map(|value| (1e3 * value).round())
            }
            _ => amount.value(self.decimal),
        };
        self.in_unit(value.map_err(fault)?, &amount.unit).ok_or_else(|| Fault::OtherUnit {
            found: found(),
            unit: amount.unit.to_string(),
            expected: self.unit.clone(),
        })
    }

    /// A number with this unit, as the column's others are read.
    fn in_unit(&self, value: f64, written: &str) -> Option<f64> {
        let plain = if let Plain::Unit(unit) = &self.plain { unit } else { "" };
        let unit = if written.is_empty() { plain } else { written };
        let expected = if self.unit.is_empty() { plain } else { &self.unit };
        let is_unitless = self.plain == Plain::Unitless;
        match (unit, expected) {
            _ if is_same_unit(unit, expected) => {
                Some(if self.unit == PERCENT { value / 100.0 } else { value })
            }
            (PERCENT, "") if is_unitless => Some(value / 100.0),
            ("", _) if is_unitless || value == 0.0 || is_currency(expected) => Some(value),
            (_, "") if is_currency(unit) => Some(value),
            _ => None,
        }
    }

    /// The format of training cells. `table` is the mark that the other columns show.
    pub(super) fn infer(survey: &Survey, table: Decimal) -> Self {
        let unit = survey.usual_unit().to_owned();
        let decimal =
            if survey.shown == Decimal::Unknown { survey.decimal_by(table) } else { survey.shown };
        Self { decimal, unit, plain: Plain::Unsettled }
    }

    /// This format, which a model has stored with its `range`, for the cells of a new table.
    pub(super) fn adapted(
        &self,
        cells: &Cells,
        survey: &Survey,
        table: Decimal,
        range: Range,
    ) -> Self {
        let mut format = Self { decimal: Self::infer(survey, table).decimal, ..self.clone() };
        if !self.unit.is_empty() && self.unit != PERCENT {
            format.plain = Plain::Unit(self.unit.clone());
        }
        let has_percent = survey.units.iter().any(|(unit, _)| unit == PERCENT);
        if self.unit == PERCENT || has_percent {
            let readings = [Plain::Unit(PERCENT.into()), Plain::Unitless];
            let readings = readings.map(|plain| Self { plain, ..format.clone() });
            format = only_fitting(readings, cells, range).unwrap_or(format);
        }
        if survey.shown == Decimal::Unknown && survey.has_unclear_marks() {
            let readings =
                [Decimal::Point, Decimal::Comma].map(|decimal| Self { decimal, ..format.clone() });
            let fitting = only_fitting(readings, cells, range).map(|fitting| fitting.decimal);
            format.decimal = match (table.is_settled(), self.decimal.is_settled(), fitting) {
                // What the new table shows outranks what the training table did.
                (true, ..) => table,
                (_, true, Some(fitting))
                    if fitting != self.decimal && survey.decimal_by(table) != self.decimal =>
                {
                    Decimal::Mixed
                }
                (_, true, _) => self.decimal,
                _ => fitting.unwrap_or(format.decimal),
            };
        } else if format.decimal == Decimal::Unknown {
            format.decimal = self.decimal;
        }
        format
    }

    /// Whether it reads numbers with and without a percent sign alike.
    pub(super) fn implies_percent(&self) -> bool {
        matches!(&self.plain, Plain::Unit(unit) if unit == PERCENT)
    }

    /// Whether it reads the cells as their survey did, which saves a second pass.
    pub(super) fn agrees_with(&self, survey: &Survey) -> bool {
        let is_point = match self.decimal {
            Decimal::Point => true,
            Decimal::Unknown => survey.unclear_commas == 0,
            _ => !survey.has_unclear_marks(),
        };
        is_point && self.unit.is_empty() && survey.units.iter().all(|(unit, _)| unit.is_empty())
    }
}

/// Of two readings, the one under which the cells in which they differ lie in the training range.
fn only_fitting(readings: [NumberFormat; 2], cells: &Cells, range: Range) -> Option<NumberFormat> {
    let (mut differing, mut inside) = (0, [0, 0]);
    for (row, text) in cells.iter().enumerate() {
        let values =
            readings.each_ref().map(|format| format.read(text, cells.is_stored_number(row)).ok());
        if let [Some(first), Some(second)] = values
            && first != second
        {
            differing += 1;
            inside[0] += usize::from(range.is_near(first));
            inside[1] += usize::from(range.is_near(second));
        }
    }
    let fits = |at: usize| 2 * inside[at] > differing && 2 * inside[1 - at] < inside[at];
    readings.into_iter().enumerate().find(|(at, _)| fits(*at)).map(|(_, format)| format)
}

impl Survey {
    pub(super) fn of(cells: &Cells, missing: &Missing) -> Self {
        let mut survey = Self { numbers: Vec::with_capacity(cells.len()), ..Self::default() };
        for (row, text) in cells.iter().enumerate() {
            let is_marked = !missing.also.is_empty() && missing.marks_number(text);
            let amount = Amount::of(text).filter(|_| !is_marked);
            let value = amount.as_ref().and_then(|amount| amount.value(Decimal::Point).ok());
            match amount.zip(value) {
                Some((amount, value)) => {
                    survey.count(text, &amount, value, cells.is_stored_number(row))
                }
                None if missing.marks_number(text) => {}
                None => survey.text_rows.push(row),
            }
            survey.numbers.push(value.unwrap_or(f64::NAN));
        }
        survey
    }

    fn count(&mut self, text: &str, amount: &Amount<'_>, value: f64, is_stored: bool) {
        self.amounts += 1;
        match amount.marks {
            _ if is_stored => {}
            Marks::Point => self.shown = self.shown.and(Decimal::Point),
            Marks::Comma => self.shown = self.shown.and(Decimal::Comma),
            Marks::Either('.') => self.unclear_points += 1,
            Marks::Either(_) => self.unclear_commas += 1,
            Marks::None => {
                self.hundreds += usize::from((100.0..1000.0).contains(&value.abs()));
                self.has_leading_zeros |= text.len() > 1 && text.starts_with('0');
                self.has_long_digits |= amount.is_too_long();
            }
        }
        if value == 0.0 && amount.unit.is_empty() {
            return;
        }
        match self.units.iter().position(|(unit, _)| is_same_unit(unit, &amount.unit)) {
            Some(at) => self.units[at].1 += 1,
            None if self.units.len() < MOST_UNITS => self.units.push((amount.unit.to_string(), 1)),
            None => {}
        }
    }

    /// Whether different cells could be read as one number, as `01` and `1` are.
    pub(super) fn may_merge_cells(&self) -> bool {
        (self.has_leading_zeros || self.has_long_digits)
            && self.shown == Decimal::Unknown
            && !self.has_unclear_marks()
    }

    /// Whether several endings each come more than once, as in `1st` and `2nd`, or `4` and `5+`.
    pub(super) fn has_several_endings(&self) -> bool {
        let is_measure = |unit: &str| unit == PERCENT || is_currency(unit);
        self.units.iter().filter(|(_, count)| *count > 1).count() > 1
            && !is_measure(self.usual_unit())
    }

    /// Whether whole numbers have one letter for a unit, which may as well make names, as in `4G`.
    pub(super) fn could_be_names(&self, cells: &Cells) -> bool {
        let is_letter =
            |unit: &str| unit.len() == 1 && unit.bytes().all(|byte| byte.is_ascii_alphabetic());
        is_letter(self.usual_unit()) && !cells.iter().any(|text| text.contains([' ', '.', ',']))
    }

    /// Whether the endings are too many to be units, as in `12AB` and `7XY`.
    pub(super) fn has_countless_endings(&self) -> bool {
        self.units.len() == MOST_UNITS && self.has_mostly_units()
    }

    /// Whether the most common way to write the amounts is with a unit.
    pub(super) fn has_mostly_units(&self) -> bool {
        2 * self
            .units
            .iter()
            .filter(|(unit, _)| !unit.is_empty())
            .map(|(_, count)| count)
            .sum::<usize>()
            > self.amounts
    }

    fn usual_unit(&self) -> &str {
        let written = self.units.iter().rev().filter(|(unit, _)| !unit.is_empty());
        let usual = written.max_by_key(|(_, count)| count).map_or("", |(unit, _)| unit);
        // A slip such as `12x` is no unit.
        if self.has_mostly_units() || usual == PERCENT || is_currency(usual) { usual } else { "" }
    }

    fn has_unclear_marks(&self) -> bool {
        self.unclear_points + self.unclear_commas > 0
    }

    /// The mark of a column that does not show one. [`Decimal::Mixed`] refuses the unclear cells.
    fn decimal_by(&self, table: Decimal) -> Decimal {
        let unit = self.usual_unit();
        // Decimals do not stop at 999, and whole numbers among them would have three too.
        let is_grouped = |unclear: usize| unclear > 1 && self.hundreds > 1;
        match (table, self.unclear_points, self.unclear_commas) {
            // A narrow column, such as 1.800 to 1.829, is as likely from another source.
            (Decimal::Comma, 1.., _) if self.is_narrow() => Decimal::Mixed,
            (Decimal::Point | Decimal::Unknown, points, 0)
                if is_grouped(points) && self.has_gap_below_hundreds() =>
            {
                Decimal::Mixed
            }
            (Decimal::Point | Decimal::Comma, ..) => table,
            (_, 0, commas @ 1..) if is_grouped(commas) || unit.contains(['$', '£']) => {
                Decimal::Point
            }
            (Decimal::Mixed, points, 0) if is_grouped(points) => Decimal::Comma,
            (_, 1.., _) if is_currency(unit) && !unit.contains(['$', '£']) => Decimal::Mixed,
            _ => table,
        }
    }

    /// Whether, read with a decimal point, the numbers with one would be far smaller than those without.
    fn has_gap_below_hundreds(&self) -> bool {
        let fractions = self.numbers.iter().filter(|number| number.fract().abs() > 0.0);
        2 * fractions.filter(|number| number.abs() < 100.0).count() > self.unclear_points
    }

    fn is_narrow(&self) -> bool {
        self.unclear_points == self.amounts
            && Range::of(&self.numbers)
                .is_some_and(|range| range.width() < range.low.abs() && range.low.abs() < 10.0)
    }
}

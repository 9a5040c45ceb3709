//! Reads the cells that hold one table's weights.

use fcm_data::{Decimal, NumberError, Row, parse_number};

use crate::error::{Within, shortened};
use crate::words::{Sign, is_blank_mark, is_dash};
use crate::{Doubt, Error, ReadOptions, Result};

pub(super) struct WeightCells<'a> {
    options: &'a ReadOptions,
    decimal: Decimal,
    symbols: Symbols,
}

/// What `+` and `-` mean in a table, where the user has not said.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Symbols {
    /// Dashes stand among weights, and nothing has a plus.
    DashIsBlank,
    /// There are only `+` and `-`, which are 1 and -1.
    UnitWeights,
    Unclear,
}

impl Symbols {
    pub(super) fn of<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let (mut has_plus, mut has_runs, mut has_weights) = (false, false, false);
        for text in texts.filter(|text| !text.is_empty() && !is_dash(text)) {
            match Sign::of_symbols(text) {
                Some(_) if text == "+" => has_plus = true,
                Some(_) => has_runs = true,
                None if has_weights => {}
                None => {
                    has_weights =
                        !is_blank_mark(text) && parse_number(text, Decimal::Point) != Ok(0.0);
                }
            }
        }
        match (has_plus, has_runs, has_weights) {
            (false, false, true) => Self::DashIsBlank,
            (true, false, false) => Self::UnitWeights,
            _ => Self::Unclear,
        }
    }
}

impl<'a> WeightCells<'a> {
    pub(super) fn new(options: &'a ReadOptions, decimal: Decimal, symbols: Symbols) -> Self {
        Self { options, decimal, symbols }
    }

    /// One weight, or `None` if the cell is blank or says so.
    pub(super) fn read(&self, row: &Row, column: usize) -> Result<Option<f64>> {
        let text = row.text(column);
        let weight = match self.options.weight_words.value(text) {
            Some(weight) => Ok(Some(weight)),
            None => match row.number(column, self.decimal) {
                Ok(number) => Ok(number),
                Err(_) if is_blank_mark(text) => Ok(None),
                Err(error) if error.problem == NumberError::NotANumber && is_wording(text) => {
                    self.unscaled_word(text)
                }
                Err(error) => return Err(error.into()),
            },
        };
        let checked = |weight| self.options.weights.check(weight);
        weight.and_then(|weight| weight.map(checked).transpose()).within(row.place(column))
    }

    /// The sign of a weight, or `None` if it is 0, blank or unreadable. A plain number shows its sign
    /// without being parsed, which long lists would otherwise pay for twice.
    pub(super) fn sign(&self, row: &Row, column: usize) -> Option<Sign> {
        let text = row.text(column);
        let digits = text.strip_prefix('-').unwrap_or(text);
        let is_plain = digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','))
            && digits.bytes().any(|byte| matches!(byte, b'1'..=b'9'));
        if is_plain && self.options.weight_words.value(text).is_none() {
            return Some(if digits == text { Sign::Positive } else { Sign::Negative });
        }
        self.read(row, column).ok().flatten().filter(|&weight| weight != 0.0).map(Sign::of_number)
    }

    pub(super) fn note(&self) -> Option<String> {
        (self.symbols == Symbols::UnitWeights && self.options.weight_words.value("+").is_none())
            .then(|| "the edges have signs and no strengths, so each is +1 or -1".to_owned())
    }

    fn unscaled_word(&self, text: &str) -> Result<Option<f64>> {
        match self.symbols {
            Symbols::UnitWeights if let Some(sign) = self.options.sign_words.sign(text) => {
                Ok(Some(sign.factor()))
            }
            Symbols::DashIsBlank if is_dash(text) => Ok(None),
            _ if is_dash(text) => Err(Doubt::Dash.into()),
            _ => Err(Error::from(Doubt::WeightWord(shortened(text)))),
        }
    }
}

/// Why a cell that is neither a number nor on the scale cannot be read.
pub(super) fn not_a_weight(row: &Row, column: usize) -> Error {
    match row.number(column, Decimal::Point) {
        Err(error) if !is_wording(row.text(column)) => error.into(),
        _ => Error::from(Doubt::WeightWord(shortened(row.text(column)))).within(row.place(column)),
    }
}

/// Dates, mistyped numbers and a spreadsheet's errors are not on anyone's scale.
fn is_wording(text: &str) -> bool {
    !text.starts_with('#') && !text.contains(|digit: char| digit.is_ascii_digit())
}

pub(super) fn blanks_note(count: usize) -> Option<String> {
    (count > 0).then(|| format!("cells such as NA, NaN or - were read as no edge: {count}"))
}

//! The start values and clamps of grey and intuitionistic maps, as people write them.

use std::fmt;
use std::str::FromStr;

use fcm_data::{Decimal, NumberError, Row, looks_like_number, parse_number};

use crate::error::quoted;
use crate::{Error, Result};

/// A number, or two that say how imprecise it is.
///
/// ```
/// use fcm_io::ImpreciseValue;
///
/// assert_eq!("0.2..0.6".parse::<ImpreciseValue>()?, ImpreciseValue::Interval(0.2, 0.6));
/// assert_eq!("(0,6; 0,3)".parse::<ImpreciseValue>()?, ImpreciseValue::Pair(0.6, 0.3));
/// # Ok::<(), fcm_io::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ImpreciseValue {
    /// One number.
    Number(f64),
    /// `LOW..HIGH`, or `[LOW, HIGH]`.
    Interval(f64, f64),
    /// A membership and a non-membership: `MU/NU`, or `(MU, NU)`.
    Pair(f64, f64),
}

impl ImpreciseValue {
    fn parse(text: &str, decimal: Decimal) -> Result<Self, NumberError> {
        let text = text.trim();
        let bracketed = |open, close| {
            let inner = text.strip_prefix(open)?.strip_suffix(close)?;
            inner
                .split_once(';')
                .or_else(|| inner.split_once(", "))
                .or_else(|| inner.split_once(','))
        };
        let number = |text: &str| parse_number(text.trim(), decimal);
        if let Some((low, high)) = bracketed('[', ']').or_else(|| text.split_once("..")) {
            Ok(Self::Interval(number(low)?, number(high)?))
        } else if let Some((holds, fails)) = bracketed('(', ')').or_else(|| text.split_once('/')) {
            Ok(Self::Pair(number(holds)?, number(fails)?))
        } else {
            number(text).map(Self::Number)
        }
    }

    /// Whether a cell holds a value of any kind.
    pub(super) fn is_spelt(text: &str) -> bool {
        looks_like_number(text) || Self::has_two_numbers(text)
    }

    /// A name such as `2024/25` does not count.
    pub(super) fn has_two_numbers(text: &str) -> bool {
        match Self::parse(text, Decimal::Point) {
            Ok(Self::Interval(..)) => true,
            Ok(Self::Pair(holds, fails)) => holds.max(fails) <= 1.0,
            _ => false,
        }
    }
}

impl FromStr for ImpreciseValue {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text, Decimal::Unknown).map_err(|problem| refusal(text, problem))
    }
}

impl fmt::Display for ImpreciseValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Interval(low, high) => write!(f, "{low}..{high}"),
            Self::Pair(holds, fails) => write!(f, "{holds}/{fails}"),
        }
    }
}

/// A cell's value, and its first number.
pub(super) fn cell(row: &Row, column: usize, decimal: Decimal) -> Result<(ImpreciseValue, f64)> {
    use ImpreciseValue::{Interval, Number, Pair};
    let text = row.text(column);
    // A workbook's number has a decimal point, whatever its text cells have.
    let value = match row.number(column, decimal) {
        Ok(number) => Number(number.unwrap_or_default()),
        Err(_) => ImpreciseValue::parse(text, decimal)
            .map_err(|problem| refusal(text, problem).within(row.place(column)))?,
    };
    let (Number(first) | Interval(first, _) | Pair(first, _)) = value;
    Ok((value, first))
}

fn refusal(text: &str, problem: NumberError) -> Error {
    let others = match problem {
        NumberError::NotANumber => ", an interval such as 0.2..0.6, or a pair such as 0.6/0.3",
        _ => "",
    };
    Error::malformed(format!("{} {problem}{others}", quoted(text)))
}

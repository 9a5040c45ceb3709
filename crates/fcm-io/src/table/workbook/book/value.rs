//! What one cell of a workbook holds.

use calamine::{CellErrorType, Data, ExcelDateTime};
use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time};

use crate::CellFault;
use crate::table::times;

const DAY_MILLISECONDS: f64 = 86_400_000.0;
/// The serial number of the day after 9999-12-31.
const LAST_DAY: f64 = 2_958_466.0;

#[derive(Clone, PartialEq)]
pub(super) enum Value {
    Number(f64),
    Text(Box<str>),
    /// Such as `#REF!`. `#N/A` is text, since it marks a missing value.
    Error(Box<str>),
    /// A formula that no spreadsheet has computed.
    Uncomputed,
}

impl Value {
    /// `None` if the cell is blank.
    pub(super) fn of(data: &Data) -> Option<Self> {
        let text = match data {
            Data::Empty => return None,
            Data::Int(number) => return Some(Self::Number(*number as f64)),
            Data::Float(number) => return Some(Self::Number(*number)),
            Data::String(text) => text.clone(),
            Data::Bool(value) => if *value { "TRUE" } else { "FALSE" }.into(),
            Data::DateTime(serial) => serial_text(serial).unwrap_or_else(|| "#DATE!".into()),
            Data::DateTimeIso(text) => text.parse().map_or_else(|_| text.clone(), times::moment),
            Data::DurationIso(text) => text.parse().map_or_else(|_| text.clone(), times::duration),
            Data::Error(CellErrorType::NA) => "#N/A".into(),
            Data::Error(error) => return Some(Self::Error(error.to_string().into())),
        };
        (!text.trim().is_empty()).then(|| Self::Text(text.into()))
    }

    pub(super) fn is_number(&self) -> bool {
        matches!(self, Self::Number(_))
    }

    /// What stands in the table, if it is no number.
    pub(super) fn text(&self) -> &str {
        match self {
            Self::Number(_) => "",
            Self::Text(text) | Self::Error(text) => text,
            // Left blank, it would pass for 0.
            Self::Uncomputed => "#FORMULA WITHOUT A SAVED RESULT",
        }
    }

    /// Why it must not be read, if so.
    pub(super) fn fault(&self) -> Option<CellFault> {
        match self {
            Self::Number(_) | Self::Text(_) => None,
            Self::Error(text) => Some(CellFault::Error(text.to_string())),
            Self::Uncomputed => Some(CellFault::Uncomputed),
        }
    }
}

fn serial_text(serial: &ExcelDateTime) -> Option<String> {
    let days = Some(serial.as_f64()).filter(|days| days.abs() < LAST_DAY)?;
    if serial.is_duration() {
        let length = SignedDuration::from_millis((days * DAY_MILLISECONDS).round() as i64);
        return Some(times::duration(length));
    } else if days < 0.0 {
        return None;
    }
    let (year, month, day, hour, minute, second, milli) = serial.to_ymd_hms_milli();
    let time =
        Time::new(hour as i8, minute as i8, second as i8, i32::from(milli) * 1_000_000).ok()?;
    if days < 1.0 {
        return Some(time.to_string());
    }
    let date = Date::new(year as i16, month as i8, day as i8).ok()?;
    Some(times::moment(DateTime::from_parts(date, time)))
}

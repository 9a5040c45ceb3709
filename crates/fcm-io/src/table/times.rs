//! One spelling for the dates and times that a file stores as such: ISO 8601.

use jiff::civil::{DateTime, Time};

/// The date alone at midnight, and a fraction of a second only where there is one.
pub(super) fn moment(moment: DateTime) -> String {
    match moment.time() == Time::midnight() {
        true => moment.date().to_string(),
        false => format!("{} {}", moment.date(), moment.time()),
    }
}

/// `H:MM:SS`, with hours past 24.
#[cfg(feature = "workbook")]
pub(super) fn duration(length: jiff::SignedDuration) -> String {
    let (sign, length) = (if length.is_negative() { "-" } else { "" }, length.unsigned_abs());
    let seconds = length.as_secs();
    let fraction = format!(".{:09}", length.subsec_nanos());
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    format!("{sign}{}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

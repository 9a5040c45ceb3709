//! Where a series ends, and the times that come next.

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use super::open::OpenTimes;
use super::step::date_at;
use super::{Calendar, DAY, EPOCH, TimeStep};
use crate::DateOrder;
use crate::text::fiscal;

/// Where a series ends, and how it goes on. A date counts in [`seconds`](Self::seconds).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Timeline {
    /// The heading of the times. `None` if the rows are merely counted.
    pub name: Option<String>,
    /// The last row's time, in UTC if it has an offset.
    pub last: f64,
    /// Counted from that time.
    pub calendar: Calendar,
    /// How its dates were read, if that matters.
    pub order: Option<DateOrder>,
    /// The minutes by which the last row's time was written ahead of UTC.
    pub offset: Option<i16>,
    /// Whether its steps are even on the local clock, as opening hours are, and not in UTC.
    pub(in crate::series) is_local: bool,
    /// Whether its steps are even in UTC, and yet its daily pattern keeps to the local clock.
    pub(in crate::series) has_local_day: bool,
    /// A fiscal year as it was written, whose form the next ones take.
    pub(in crate::series) fiscal: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    name: Option<String>,
    last: f64,
    step: StoredStep,
    order: Option<DateOrder>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    open: Option<OpenTimes>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    offset: Option<i16>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_local: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    has_local_day: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fiscal: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum StoredStep {
    /// The only open times that format version 1 knows.
    WorkingDays,
    #[serde(untagged)]
    Grid(TimeStep),
}

impl Timeline {
    /// One that counts in steps of 1.
    pub(in crate::series) fn new(name: Option<String>, last: f64) -> Self {
        let calendar = Calendar { step: TimeStep::Number(1.0), open: None };
        Self {
            name,
            last,
            calendar,
            order: None,
            offset: None,
            is_local: false,
            has_local_day: false,
            fiscal: None,
        }
    }

    /// How many steps lead to the end of a later one with the same calendar.
    pub fn steps_until(&self, later: &Self) -> usize {
        let time = |line: &Self| {
            line.last
                + 60.0 * f64::from(if self.is_local { line } else { self }.offset.unwrap_or(0))
        };
        if time(later) <= time(self) {
            return 0;
        }
        let ticks = self.calendar.ticks(&[time(self), time(later)]);
        let tick = ticks.map_or(
            ((time(later) - time(self)) / self.calendar.step.size()).round() as u64,
            |ticks| ticks[1],
        );
        (self.calendar.open_before(tick.saturating_add(1)) - self.calendar.open_before(1)) as usize
    }

    /// A date as a time.
    pub fn seconds(date: DateTime) -> f64 {
        date.duration_since(EPOCH.into()).as_secs_f64()
    }

    /// The time so many steps after the last, or before it, with dates in ISO form. `None` beyond the year 9999.
    pub fn label(&self, steps: i64) -> Option<String> {
        let (last, step) =
            (self.last + 60.0 * f64::from(self.offset.unwrap_or(0)), self.calendar.step);
        let time = self.calendar.after(last, steps)?;
        if let TimeStep::Number(size) = step {
            // Tenths do not add up exactly.
            let unit = 10_f64.powf((6.0 - size.log10().floor()).max(0.0));
            return Some(((time * unit).round() / unit).to_string());
        } else if let Some(example) = &self.fiscal {
            return fiscal::write(example, date_at(time)?.date());
        }
        let size = if let TimeStep::Seconds(size) = step { size } else { DAY };
        let are_whole = |unit: f64| last % unit == 0.0 && size % unit == 0.0;
        let format = match step {
            _ if !are_whole(1.0) => "%F %T%.6f",
            _ if !are_whole(DAY) || self.offset.is_some_and(|minutes| minutes != 0) => "%F %T",
            TimeStep::Months { day: 1, roll: None, .. } => "%Y-%m",
            _ => "%F",
        };
        let text = date_at(time)?.strftime(format).to_string();
        let zone = self.offset.filter(|_| text.contains(' ')).map(|minutes| {
            match minutes.unsigned_abs() {
                0 => "Z".to_owned(),
                size => format!(
                    "{}{:02}:{:02}",
                    if minutes < 0 { '-' } else { '+' },
                    size / 60,
                    size % 60
                ),
            }
        });
        Some(zone.map_or_else(|| text.clone(), |zone| text.replace(' ', "T") + &zone))
    }
}

impl From<Timeline> for Stored {
    fn from(timeline: Timeline) -> Self {
        let Timeline {
            name,
            last,
            calendar: Calendar { step, open },
            order,
            offset,
            is_local,
            has_local_day,
            fiscal,
        } = timeline;
        Self {
            name,
            last,
            step: StoredStep::Grid(step),
            order,
            open,
            offset,
            is_local,
            has_local_day,
            fiscal,
        }
    }
}

impl TryFrom<Stored> for Timeline {
    type Error = crate::Error;

    fn try_from(stored: Stored) -> Result<Self, crate::Error> {
        let Stored { name, last, step, order, open, offset, is_local, has_local_day, fiscal } =
            stored;
        let calendar = match step {
            StoredStep::WorkingDays => {
                Calendar { step: TimeStep::Seconds(DAY), open: OpenTimes::working_days(last) }
            }
            StoredStep::Grid(step) => Calendar { step, open },
        };
        let is_valid =
            calendar.step.size() > 0.0 && calendar.open.as_ref().is_none_or(OpenTimes::is_valid);
        is_valid
            .then_some(Self {
                name,
                last,
                calendar,
                order,
                offset,
                is_local,
                has_local_day,
                fiscal,
            })
            .ok_or(crate::Error::Damaged)
    }
}

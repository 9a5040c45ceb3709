//! What a model sees of a date.

use std::f64::consts::TAU;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use crate::Timeline;

/// So many different days make it worth telling all seven weekdays apart.
const DAYS_FOR_WEEKDAYS: usize = 21;
const SECONDS_IN_A_YEAR: f64 = 365.2425 * 86_400.0;

/// A number that is made from a date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DatePart {
    /// The date itself, in years, such as 2024.5.
    Trend,
    /// A category: its index among the [`WEEKDAYS`](Self::WEEKDAYS).
    Weekday,
    /// The day of the year, from 1 to 366.
    Season,
    /// The time of day, in hours.
    Hour,
    /// 1 on the weekday with this index, and otherwise 0.
    On(u8),
    /// 1 on Saturday and Sunday.
    Weekend,
    /// A daily wave that peaks at six.
    Morning,
    /// A daily wave that peaks at midnight.
    Midnight,
    /// A yearly wave that peaks in April.
    Spring,
    /// A yearly wave that peaks at New Year.
    Winter,
}

impl DatePart {
    /// The levels of [`Weekday`](Self::Weekday).
    pub const WEEKDAYS: [&str; 7] =
        ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

    /// Its value for a date that is counted in [`Timeline::seconds`].
    pub fn of(self, seconds: f64) -> f64 {
        let since = SignedDuration::try_from_secs_f64(seconds).unwrap_or_default();
        let date = DateTime::from(crate::series::EPOCH).saturating_add(since);
        let hour = f64::from(date.hour()) + f64::from(date.minute()) / 60.0;
        let (day, weekday) = (TAU * hour / 24.0, date.weekday().to_monday_zero_offset());
        let year = TAU * f64::from(date.day_of_year()) / f64::from(date.days_in_year());
        match self {
            _ if seconds.is_nan() => f64::NAN,
            Self::Trend => 1970.0 + seconds / SECONDS_IN_A_YEAR,
            Self::Weekday => weekday.into(),
            Self::Season => date.day_of_year().into(),
            Self::Hour => hour,
            Self::On(index) => f64::from(weekday.cast_unsigned() == index),
            Self::Weekend => f64::from(weekday >= 5),
            Self::Morning => day.sin(),
            Self::Midnight => day.cos(),
            Self::Spring => year.sin(),
            Self::Winter => year.cos(),
        }
    }

    /// The date, such as `2024-06-30`, at which the [`Trend`](Self::Trend) has this value.
    pub fn day_of_trend(years: f64) -> String {
        let since = SignedDuration::try_from_secs_f64((years - 1970.0) * SECONDS_IN_A_YEAR + 1.0);
        let date = DateTime::from(crate::series::EPOCH).saturating_add(since.unwrap_or_default());
        date.date().to_string()
    }

    /// Its name, in lower case.
    pub fn name(self) -> String {
        match self {
            Self::On(index) => Self::WEEKDAYS[usize::from(index) % 7].to_lowercase(),
            _ => format!("{self:?}").to_lowercase(),
        }
    }

    /// The parts that vary among some dates. A model that bends takes them raw, and another as waves.
    pub(super) fn useful_for(dates: &[DateTime], is_raw: bool) -> Vec<Self> {
        let mut days: Vec<_> = dates.iter().map(|date| date.date()).collect();
        days.sort_unstable();
        days.dedup();
        let is_monthly = days.iter().all(|day| day.day() == days[0].day());
        let mut parts = match is_raw {
            true => vec![Self::Weekday],
            false if days.len() < DAYS_FOR_WEEKDAYS || is_monthly => vec![Self::Weekend],
            false => (0..7).map(Self::On).collect(),
        };
        if dates.iter().any(|date| date.time() != dates[0].time()) {
            parts.extend(if is_raw { &[Self::Hour][..] } else { &[Self::Morning, Self::Midnight] });
        }
        // The season needs most of a year, or it would stand for the date itself.
        let ends = dates.iter().min().zip(dates.iter().max());
        let span =
            ends.map_or(0.0, |(&first, &last)| Timeline::seconds(last) - Timeline::seconds(first));
        if span > 300.0 * 86_400.0 {
            parts.extend(if is_raw { &[Self::Season][..] } else { &[Self::Spring, Self::Winter] });
        }
        parts.extend((days.len() > 1).then_some(Self::Trend));
        parts
    }
}

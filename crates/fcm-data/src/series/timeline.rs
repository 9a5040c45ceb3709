//! The step of a series in time, and the times that come next.

use jiff::civil::{Date, DateTime, date};
use jiff::{SignedDuration, ToSpan};
use serde::{Deserialize, Serialize};

use crate::DateOrder;
use crate::statistics::median;

const DAY: f64 = 86_400.0;
/// A Monday, so that weeks can be counted from it.
pub(crate) const EPOCH: Date = date(1970, 1, 5);
/// Between two working days, this many may be holidays.
const HOLIDAYS: f64 = 2.0;
/// Months differ in length and loggers jitter, so a step may be this many times the usual one.
const SLACK: f64 = 1.34;

/// Where a series ends, and how it goes on. A date counts in [`seconds`](Self::seconds).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Timeline {
    /// The heading of the times. `None` if the rows are merely counted.
    pub name: Option<String>,
    /// The last row's time.
    pub last: f64,
    /// From one row to the next.
    pub step: TimeStep,
    /// How its dates were read, if that matters.
    pub order: Option<DateOrder>,
}

/// From one row to the next.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TimeStep {
    /// Times are plain numbers, such as years.
    Number(f64),
    /// Hours, days, weeks or any other fixed span.
    Seconds(f64),
    /// Monday to Friday.
    WorkingDays,
    /// Calendar months.
    Months {
        /// How many.
        count: u16,
        /// The day in each, or its last if it is shorter.
        day: i8,
    },
}

impl TimeStep {
    /// The usual step between rising times, of which there must be two.
    pub fn between(times: &[f64], are_dates: bool) -> Option<Self> {
        let spans = || times.windows(2).map(|pair| pair[1] - pair[0]);
        let usual = median(spans())?;
        if !are_dates {
            return Some(Self::Number(usual));
        }
        let dates = || times.iter().filter_map(|&time| date_at(time));
        let day = dates().map(|date| date.day()).max()?;
        let keeps_day = dates().all(|date| date.day() == day.min(date.days_in_month()));
        if usual >= 27.0 * DAY && (keeps_day || spans().any(|span| span % usual != 0.0)) {
            let months = times.windows(2).map(|pair| month(pair[1]) - month(pair[0]));
            // Days that differ, as the first or last working days do, stand for the month's edge.
            let day = if keeps_day { day } else { [1, 31][usize::from(day > 25)] };
            return Some(Self::Months { count: median(months)?.max(1.0) as u16, day });
        }
        let skips_weekends = (usual / DAY - 1.0).abs() < 0.05
            && dates().all(|date| date.weekday().to_monday_zero_offset() < 5)
            && spans().any(|span| span > 2.5 * DAY);
        Some(if skips_weekends { Self::WorkingDays } else { Self::Seconds(usual) })
    }

    /// The places among rising times whose time comes too soon or too late after the one before.
    pub fn breaks(times: &[f64], are_dates: bool) -> Vec<usize> {
        let allowed = match Self::between(times, are_dates) {
            None => return Vec::new(),
            Some(Self::Number(size) | Self::Seconds(size)) => size / SLACK..=size * SLACK,
            Some(Self::WorkingDays) => DAY / SLACK..=DAY * (3.1 + HOLIDAYS),
            Some(Self::Months { count, .. }) => {
                let size = f64::from(count) * DAY * 365.25 / 12.0;
                size / SLACK..=size * SLACK
            }
        };
        (1..times.len()).filter(|&at| !allowed.contains(&(times[at] - times[at - 1]))).collect()
    }

    /// How many steps lead from one time to a later one. `None` if it lies between two, so that the
    /// times to come could not be told.
    pub fn count(self, from: f64, to: f64) -> Option<usize> {
        let is_off =
            |size: f64, most: f64| (to - from - size * ((to - from) / size).round()).abs() > most;
        let steps = match self {
            // A fixed step would drift away from half months, or from months that are counted in days.
            Self::Seconds(size) if is_off(size, 1.05 * DAY) => return None,
            Self::Number(size) if (28.0..=31.0).contains(&size) && is_off(size, 1.5) => {
                return None;
            }
            Self::Number(size) | Self::Seconds(size) => (to - from) / size,
            Self::Months { count, .. } => (month(to) - month(from)) / f64::from(count),
            Self::WorkingDays if (to / DAY).rem_euclid(7.0) >= 5.0 => return None,
            Self::WorkingDays => {
                let days = working_day(to) - working_day(from);
                if days <= 1.0 + HOLIDAYS { days.min(1.0) } else { days }
            }
        };
        (steps.round() >= 1.0 && (steps - steps.round()).abs() < 0.25)
            .then(|| steps.round() as usize)
    }

    /// The steps in a day, a week or a year: the shortest of these that holds several.
    pub fn season(self) -> Option<usize> {
        let cycles = match self {
            Self::Number(_) => vec![],
            Self::WorkingDays => vec![5.0],
            Self::Months { count, .. } => vec![12.0 / f64::from(count)],
            Self::Seconds(size) => [1.0, 7.0, 364.0].map(|days| days * DAY / size).into(),
        };
        let found = cycles.into_iter().find(|&steps| steps >= 2.0)?;
        (found.fract() == 0.0 && found <= 400.0).then_some(found as usize)
    }
}

impl Timeline {
    /// A date as a time.
    pub fn seconds(date: DateTime) -> f64 {
        date.duration_since(EPOCH.into()).as_secs_f64()
    }

    /// The time so many steps after the last, with dates in ISO form. `None` beyond the year 9999.
    pub fn label(&self, steps: usize) -> Option<String> {
        let ahead = steps as f64;
        let time = match self.step {
            TimeStep::Number(size) => {
                // Tenths do not add up exactly.
                let unit = 10_f64.powf((6.0 - size.log10().floor()).max(0.0));
                return Some((((self.last + ahead * size) * unit).round() / unit).to_string());
            }
            TimeStep::Seconds(size) => date_at(self.last + ahead * size)?,
            TimeStep::WorkingDays => {
                let day = working_day(self.last) + ahead;
                date_at(DAY * (day + 2.0 * day.div_euclid(5.0)) + self.last.rem_euclid(DAY))?
            }
            TimeStep::Months { count, day } => {
                let months = jiff::Span::new().try_months(steps as i64 * i64::from(count)).ok()?;
                let first = date_at(self.last)?.first_of_month().checked_add(months).ok()?;
                first.checked_add((day.clamp(1, first.days_in_month()) - 1).days()).ok()?
            }
        };
        let size = if let TimeStep::Seconds(size) = self.step { size } else { DAY };
        let are_whole = |unit: f64| self.last % unit == 0.0 && size % unit == 0.0;
        let format = match self.step {
            _ if !are_whole(1.0) => "%F %T%.6f",
            _ if !are_whole(DAY) => "%F %T",
            TimeStep::Months { day: 1, .. } => "%Y-%m",
            _ => "%F",
        };
        Some(time.strftime(format).to_string())
    }
}

fn date_at(seconds: f64) -> Option<DateTime> {
    let since = SignedDuration::from_micros((seconds * 1e6).round() as i64);
    DateTime::from(EPOCH).checked_add(since).ok()
}

fn month(seconds: f64) -> f64 {
    date_at(seconds)
        .map_or(f64::NAN, |date| 12.0 * f64::from(date.year()) + f64::from(date.month()))
}

fn working_day(seconds: f64) -> f64 {
    let day = seconds.div_euclid(DAY);
    day - 2.0 * day.div_euclid(7.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse_date;

    #[test]
    fn months_and_working_days_have_no_breaks() {
        assert_eq!(TimeStep::breaks(&[1.0, 2.0, 3.0, 5.0], false), [3]);
        let breaks = |dates: &[DateTime]| {
            TimeStep::breaks(
                &dates.iter().map(|&date| Timeline::seconds(date)).collect::<Vec<_>>(),
                true,
            )
        };
        let first = DateTime::from(date(2024, 1, 1));
        assert_eq!(breaks(&first.series(1.month()).take(30).collect::<Vec<_>>()), [0; 0]);
        let mut days: Vec<_> = first.series(1.day()).take(30).collect();
        days.remove(9);
        assert_eq!(breaks(&days), [9]);
        days.retain(|day| day.weekday().to_monday_zero_offset() < 5);
        assert_eq!(breaks(&days), [0; 0]);
    }

    #[test]
    fn dates_go_on_in_their_own_step() {
        for (dates, next, season) in [
            ("2023-10,2023-11,2023-12", "2024-01,2024-02", Some(12)),
            ("2023-11-30,2023-12-31,2024-01-31", "2024-02-29,2024-03-31", Some(12)),
            ("2023-07-15,2023-08-15", "2023-09-15,2023-10-15", Some(12)),
            ("2023Q2,2023Q3,2023Q4", "2024-01,2024-04", Some(4)),
            (
                "1969-12-19,1969-12-22,1969-12-23,1969-12-24,1969-12-25",
                "1969-12-26,1969-12-29",
                Some(5),
            ),
            ("2024-02-26,2024-02-27,2024-02-28", "2024-02-29,2024-03-01", Some(7)),
            ("2024-01-01,2024-01-29,2024-02-26", "2024-03-25,2024-04-22", Some(13)),
            (
                "2024-01-01 21:00,2024-01-01 22:00",
                "2024-01-01 23:00:00,2024-01-02 00:00:00",
                Some(24),
            ),
        ] {
            let time = |text| Timeline::seconds(parse_date(text, DateOrder::YearFirst).unwrap());
            let times: Vec<_> = dates.split(',').map(time).collect();
            let step = TimeStep::between(&times, true).unwrap();
            let line = Timeline { name: None, last: times[times.len() - 1], step, order: None };
            assert_eq!([1, 2].map(|ahead| line.label(ahead).unwrap()).join(","), next);
            assert_eq!(step.season(), season, "{dates}");
            assert!(times.windows(2).all(|pair| step.count(pair[0], pair[1]) == Some(1)));
        }
    }
}

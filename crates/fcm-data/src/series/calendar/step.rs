//! The even grid on which a series' times lie.

use jiff::civil::{Date, DateTime};
use jiff::{SignedDuration, Span, ToSpan};
use serde::{Deserialize, Serialize};

use super::{DAY, EPOCH};
use crate::statistics::median;

/// Sets of weekdays, with Monday in the lowest bit: to Friday, to Saturday, and from Sunday to Thursday.
const WORKING_WEEKS: [u8; 3] = [0b001_1111, 0b011_1111, 0b100_1111];

/// From one time of the grid to the next.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TimeStep {
    /// Times are plain numbers, such as years.
    Number(f64),
    /// Hours, days, weeks or any other fixed span.
    Seconds(f64),
    /// Calendar months.
    Months {
        /// How many.
        count: u16,
        /// The day in each, or its last if it is shorter.
        day: i8,
        /// Where it moves from there, as to the last working day or the first Monday.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        roll: Option<Roll>,
    },
}

/// Moves a date to the nearest of some weekdays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Roll {
    /// With Monday in the lowest bit.
    weekdays: u8,
    is_forward: bool,
}

impl TimeStep {
    /// The steps that rising times may have, the likelier first: the usual one, and the longest that
    /// divides them all.
    pub(super) fn candidates(times: &[f64], are_dates: bool) -> Vec<Self> {
        let spans = || times.windows(2).map(|pair| pair[1] - pair[0]);
        let Some(usual) = median(spans()) else { return Vec::new() };
        let fixed = if are_dates { Self::Seconds } else { Self::Number };
        let mut steps = Vec::from_iter([usual].into_iter().chain(divisor(spans())).map(fixed));
        if are_dates && spans().all(|span| span >= 24.0 * DAY) {
            let dates: Vec<_> =
                times.iter().filter_map(|&time| Some(date_at(time)?.date())).collect();
            let (day, roll, is_kept) = day_of_month(&dates);
            let months = || dates.windows(2).map(|pair| month(pair[1]) - month(pair[0]));
            let counts = median(months()).into_iter().chain(divisor(months()));
            // Four weeks, or a retailer's 4, 4 and 5, are no months.
            let place = if is_kept || spans().any(|span| span % (7.0 * DAY) != 0.0) {
                0
            } else {
                steps.len()
            };
            steps.splice(
                place..place,
                counts.map(|count| Self::Months { count: count.max(1.0) as u16, day, roll }),
            );
        }
        steps.dedup();
        steps
    }

    pub(in crate::series) fn is_daily_or_finer(self) -> bool {
        matches!(self, Self::Seconds(size) if size <= DAY)
    }

    /// About how long it is.
    pub(super) fn size(self) -> f64 {
        match self {
            Self::Number(size) | Self::Seconds(size) => size,
            Self::Months { count, .. } => f64::from(count) * DAY * 365.25 / 12.0,
        }
    }

    /// How many steps lead from the first of some rising times to each. An error has the place of one that
    /// lies between two, so that the times to come could not be told.
    pub(super) fn ticks(self, times: &[f64]) -> Result<Vec<u64>, usize> {
        let (size, most_drift) = match self {
            // A fixed step would drift away from half months, or from months that are counted in days.
            Self::Seconds(size) => (size, 1.05 * DAY),
            Self::Number(size) => {
                (size, if (28.0..=31.0).contains(&size) { 1.5 } else { f64::MAX })
            }
            Self::Months { count, .. } => (f64::from(count), f64::MAX),
        };
        let place = |&time: &f64| match self {
            Self::Months { .. } => date_at(time).map_or(f64::NAN, |date| month(date.date())),
            _ => time,
        };
        let (places, mut ticks): (Vec<_>, _) = (times.iter().map(place).collect(), vec![0_u64]);
        for (at, pair) in places.windows(2).enumerate() {
            let steps = (pair[1] - pair[0]) / size;
            if !((1.0..1e12).contains(&steps.round())
                && (steps - steps.round()).abs() < 0.25_f64.min(most_drift / size))
            {
                return Err(at + 1);
            }
            ticks.push(ticks[at].saturating_add(steps.round() as u64));
        }
        Ok(ticks)
    }

    /// The time so many steps after another. `None` outside the years up to 9999.
    pub(super) fn after(self, time: f64, steps: i64) -> Option<f64> {
        let Self::Months { count, day, roll } = self else {
            return Some(time + steps as f64 * self.size());
        };
        let (from, months) =
            (date_at(time)?, Span::new().try_months(steps.checked_mul(count.into())?).ok()?);
        let date = in_month(from.date().first_of_month().checked_add(months).ok()?, day, roll)?;
        Some(super::Timeline::seconds(date.to_datetime(from.time())))
    }
}

pub(in crate::series) fn date_at(seconds: f64) -> Option<DateTime> {
    let since = SignedDuration::from_micros((seconds * 1e6).round() as i64);
    DateTime::from(EPOCH).checked_add(since).ok()
}

fn month(date: Date) -> f64 {
    12.0 * f64::from(date.year()) + f64::from(date.month())
}

/// The greatest common divisor, if all are whole.
fn divisor(mut spans: impl Iterator<Item = f64>) -> Option<f64> {
    let common = |mut a: f64, mut b: f64| {
        (b.fract() == 0.0).then_some(())?;
        while b != 0.0 {
            (a, b) = (b, a % b);
        }
        Some(a)
    };
    spans.try_fold(0.0, common).filter(|&divisor| divisor > 0.0)
}

/// The day in the month of `date`.
fn in_month(date: Date, day: i8, roll: Option<Roll>) -> Option<Date> {
    let start = date.with().day(day.clamp(1, date.days_in_month())).build().ok()?;
    let Some(Roll { weekdays, is_forward }) = roll else { return Some(start) };
    let mut days = start.series((if is_forward { 1 } else { -1 }).days()).take(7);
    days.find(|day| weekdays >> day.weekday().to_monday_zero_offset() & 1 == 1)
}

/// The rule that gives most of these dates, and whether they keep to it but for a few holidays. If they
/// do not, they stand for the month's nearer edge.
fn day_of_month(dates: &[Date]) -> (i8, Option<Roll>, bool) {
    let kept =
        |day, roll| dates.iter().filter(|&&date| in_month(date, day, roll) == Some(date)).count();
    let latest = dates.iter().map(|date| date.day()).max().unwrap_or(1);
    if dates.iter().all(|date| date.day() == latest.min(date.days_in_month())) {
        return (latest, None, true);
    }
    let usual = median(dates.iter().map(|date| f64::from(date.day()))).map_or(1, |day| day as i8);
    let own_weekday = 1 << dates[0].weekday().to_monday_zero_offset();
    let rolls = |weekdays| [true, false].map(|is_forward| Roll { weekdays, is_forward });
    let working = [31, 1, usual]
        .into_iter()
        .flat_map(|day| WORKING_WEEKS.into_iter().flat_map(rolls).map(move |roll| (day, roll)));
    let counted =
        [1, 8, 15, 22, 31].map(|day| (day, Roll { weekdays: own_weekday, is_forward: day < 31 }));
    let best =
        working.chain(counted).min_by_key(|&(day, roll)| dates.len() - kept(day, Some(roll)));
    match best.filter(|&(day, roll)| 5 * kept(day, Some(roll)) >= 4 * dates.len()) {
        Some((day, roll)) => (day, Some(roll), true),
        None => (if latest > 25 { 31 } else { 1 }, None, false),
    }
}

//! Which times of the grid a series keeps: its working week, its opening hours, or its months of the year.
//!
//! A time is closed if it is absent far more steadily than chance would have it.

use serde::{Deserialize, Serialize};
use statrs::distribution::{Binomial, DiscreteCDF};

use super::{DAY, TimeStep};
use crate::statistics::median;

/// The chance that any time is closed in a series that only has holes.
const FALSE_CLOSURE: f64 = 0.01;
/// A time that was absent so often in a row has been given up.
const GIVEN_UP: usize = 8;
/// The most steps in a week that has closed times.
const LONGEST_CYCLE: u64 = 700_000;

/// The open steps in a cycle, such as a week.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct OpenTimes {
    pub(super) cycle: u64,
    /// Rising, and counted from the calendar's own time.
    pub(super) places: Vec<u64>,
    /// How many are open on each day that has any, if that is always the same.
    pub(super) in_day: Option<usize>,
}

/// How often one place of a cycle was seen.
#[derive(Clone, Copy, Default)]
struct Attendance {
    seen: usize,
    /// The cycles with any row in which it could have been.
    chances: usize,
    /// Of its last chances, how many in a row it missed or took.
    missed_lately: usize,
    seen_lately: usize,
}

impl OpenTimes {
    /// From the rising `ticks` of a series that begins at the time `first`. `None` if all times are open.
    pub(super) fn learn(step: TimeStep, first: f64, ticks: &[u64]) -> Option<Self> {
        if *ticks.last()? + 1 == ticks.len() as u64 {
            return None;
        }
        let in_cycle = |length: f64| {
            Some(length / step.size())
                .filter(|steps| steps.fract() == 0.0)
                .map(|steps| steps as u64)
        };
        let cycle = match step {
            TimeStep::Months { count, .. } if 12 % count == 0 => u64::from(12 / count),
            TimeStep::Seconds(size) if size <= DAY => {
                return Self::of_week(first, ticks, in_cycle(DAY)?);
            }
            TimeStep::Seconds(_) if in_cycle(7.0 * DAY) == Some(1) => 13,
            _ => return None,
        };
        Self::from_closed(&closed(&attendance(ticks, cycle), 2), None)
    }

    /// Monday to Friday, from this time on.
    pub(super) fn working_days(time: f64) -> Option<Self> {
        let weekday = time.div_euclid(DAY).rem_euclid(7.0) as usize;
        Self::from_closed(&Vec::from_iter((weekday..weekday + 7).map(|day| day % 7 >= 5)), Some(1))
    }

    /// A short series shows its hours and its weekdays before it shows each hour of each weekday.
    fn of_week(first: f64, ticks: &[u64], in_day: u64) -> Option<Self> {
        let cycle = Some(7 * in_day).filter(|&cycle| cycle <= LONGEST_CYCLE)?;
        // Counted from a Monday's first step, a tick shows its weekday.
        let start = (first.rem_euclid(7.0 * DAY) / DAY * in_day as f64 + 1e-6) as u64;
        let ticks: Vec<_> = ticks.iter().map(|tick| tick.saturating_add(start)).collect();
        let mut days: Vec<_> = ticks.iter().map(|tick| tick / in_day).collect();
        days.dedup();
        let never = |all: &[Attendance]| -> Vec<bool> {
            closed(all, 2)
                .into_iter()
                .zip(all)
                .map(|(is_closed, place)| is_closed && place.seen == 0)
                .collect()
        };
        let by_weekday = attendance(&days, 7);
        let (hours, mut weekdays) = (never(&attendance(&ticks, in_day)), never(&by_weekday));
        // One weekend is evidence enough.
        if by_weekday[5..].iter().all(|day| day.seen == 0 && day.chances > 0) {
            weekdays[5..].fill(true);
        }
        let mut week = closed(&attendance(&ticks, cycle), 3);
        let in_day = in_day as usize;
        (0..week.len())
            .for_each(|place| week[place] |= hours[place % in_day] || weekdays[place / in_day]);
        let mut counts: Vec<_> = week
            .chunks(in_day)
            .map(|day| day.iter().filter(|is_closed| !**is_closed).count())
            .collect();
        counts.retain(|&count| count > 0);
        counts.dedup();
        week.rotate_left((start % cycle) as usize);
        Self::from_closed(&week, counts.first().copied().filter(|_| counts.len() == 1))
    }

    fn from_closed(closed: &[bool], in_day: Option<usize>) -> Option<Self> {
        let places: Vec<_> = (0..)
            .zip(closed)
            .filter(|(_, is_closed)| !**is_closed)
            .map(|(place, _)| place)
            .collect();
        (1..closed.len()).contains(&places.len()).then_some(Self {
            cycle: closed.len() as u64,
            places,
            in_day,
        })
    }

    pub(super) fn is_valid(&self) -> bool {
        self.cycle <= LONGEST_CYCLE
            && self.places.is_sorted_by(|a, b| a < b)
            && self.places.last().is_some_and(|&last| last < self.cycle)
    }

    pub(super) fn contains(&self, tick: u64) -> bool {
        self.places.binary_search(&(tick % self.cycle)).is_ok()
    }

    /// How many open ticks lie before this one.
    pub(super) fn before(&self, tick: u64) -> u64 {
        tick / self.cycle * self.places.len() as u64
            + self.places.partition_point(|&place| place < tick % self.cycle) as u64
    }

    /// The open tick that has so many before it. Those below 0 lie before the calendar's time.
    pub(super) fn nth(&self, count: i64) -> Option<i64> {
        let open = self.places.len() as i64;
        count
            .div_euclid(open)
            .checked_mul(self.cycle as i64)?
            .checked_add(self.places[count.rem_euclid(open) as usize] as i64)
    }

    /// The same, counted from a later tick.
    pub(super) fn counted_from(&self, tick: u64) -> Self {
        let mut places: Vec<_> = self
            .places
            .iter()
            .map(|place| (place + self.cycle - tick % self.cycle) % self.cycle)
            .collect();
        places.sort_unstable();
        Self { places, ..*self }
    }
}

fn attendance(ticks: &[u64], cycle: u64) -> Vec<Attendance> {
    let (mut all, span) =
        (vec![Attendance::default(); cycle as usize], ticks[0]..=ticks[ticks.len() - 1]);
    for present in ticks.chunk_by(|a, b| a / cycle == b / cycle) {
        let (start, mut present) = (present[0] / cycle * cycle, present.iter().peekable());
        for (tick, place) in (start..).zip(&mut all).filter(|(tick, _)| span.contains(tick)) {
            let is_seen = present.next_if_eq(&&tick).is_some();
            *place = Attendance {
                seen: place.seen + usize::from(is_seen),
                chances: place.chances + 1,
                missed_lately: if is_seen { 0 } else { place.missed_lately + 1 },
                seen_lately: if is_seen { place.seen_lately + 1 } else { 0 },
            };
        }
    }
    all
}

/// Whether each place is closed: hardly ever seen, or given up.
fn closed(all: &[Attendance], least_chances: usize) -> Vec<bool> {
    let used = || all.iter().filter(|place| place.seen > 0);
    let absence = |place: &Attendance| 1.0 - place.seen as f64 / place.chances as f64;
    // The chance of a hole, which places that are rarely used must not inflate.
    let usual = median(used().map(absence)).unwrap_or(0.0);
    let regular = || used().filter(|place| absence(place) <= usual + 0.5);
    let [seen, chances] = [
        regular().map(|place| place.seen).sum::<usize>(),
        regular().map(|place| place.chances).sum(),
    ];
    let hole = ((chances - seen) as f64 + 0.5) / (chances as f64 + 1.0);
    let is_unlikely = |seen: usize, chances: usize| {
        Binomial::new(1.0 - hole, chances as u64)
            .is_ok_and(|law| law.cdf(seen as u64) < FALSE_CLOSURE / all.len() as f64)
    };
    let is_closed = |place: &Attendance| {
        let is_rare = place.chances >= least_chances
            && 4 * place.seen <= place.chances
            && place.seen_lately < 2;
        (is_rare && is_unlikely(place.seen, place.chances))
            || (place.missed_lately >= GIVEN_UP && is_unlikely(0, place.missed_lately))
    };
    all.iter().map(is_closed).collect()
}

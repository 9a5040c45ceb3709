//! The times at which a series has its steps, learned from its stamps.

pub(super) mod clock_changes;
mod open;
mod step;
mod timeline;

use jiff::civil::{Date, date};
use open::OpenTimes;
pub(super) use step::date_at;
pub use step::{Roll, TimeStep};
pub use timeline::Timeline;

const DAY: f64 = 86_400.0;
/// A Monday, so that weeks can be counted from it.
pub(crate) const EPOCH: Date = date(1970, 1, 5);
/// Where a gap would end a run, so many working days in a row may be holidays.
const HOLIDAYS: u64 = 2;
/// Months differ in length and loggers jitter, so a step may be this many times the usual one.
const SLACK: f64 = 1.34;
/// Where an absent time means 0, a series may have so many steps for each of its rows.
const MOST_STEPS_A_ROW: u64 = 1000;
const MOST_STEPS: u64 = 20_000_000;
/// The most steps in a season, and in a long one.
const LONGEST_SEASONS: [usize; 2] = [400, 700];

/// An even grid, and those of its times that are open. It counts *ticks* of the grid from a time of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Calendar {
    step: TimeStep,
    open: Option<OpenTimes>,
}

/// Why times make no series. Each has the place of the time after the step that shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Misfit {
    Uneven(usize),
    Sparse(usize),
}

impl Calendar {
    /// The calendar of two or more rising times, counted from the first, and the tick of each.
    pub(super) fn learn(
        times: &[f64],
        are_dates: bool,
        is_absence_zero: bool,
    ) -> Result<(Self, Vec<u64>), Misfit> {
        let mut misfit = None;
        for step in TimeStep::candidates(times, are_dates) {
            let found = step.ticks(times).map_err(Misfit::Uneven).and_then(|ticks| {
                let calendar = Self { step, open: OpenTimes::learn(step, times[0], &ticks) };
                calendar.check_gaps(&ticks, is_absence_zero).map(|()| (calendar, ticks))
            });
            match (found, misfit) {
                (Ok(found), _) => return Ok(found),
                (Err(first), None) | (Err(first @ Misfit::Sparse(_)), Some(Misfit::Uneven(_))) => {
                    misfit = Some(first)
                }
                _ => {}
            }
        }
        Err(misfit.unwrap_or(Misfit::Uneven(times.len() - 1)))
    }

    /// Closes the times at which rows keep coming without a value. `valued` has the ticks of the others.
    pub(super) fn close_blank_times(&mut self, first: f64, valued: &[u64]) {
        self.open = OpenTimes::learn(self.step, first, valued).or(self.open.take());
    }

    /// The steps in an hour, if it has whole ones around the clock.
    pub(super) fn hour(&self) -> Option<usize> {
        let TimeStep::Seconds(size) = self.step else { return None };
        (self.open.is_none() && 3600.0 % size == 0.0).then_some((3600.0 / size) as usize)
    }

    /// Up to half of the steps may be missing, or a tenth if the grid is finer than the rows ever show.
    fn check_gaps(&self, ticks: &[u64], is_absence_zero: bool) -> Result<(), Misfit> {
        let (rows, steps) = (ticks.len() as u64, self.open_before(ticks[ticks.len() - 1]) + 1);
        let is_shown =
            5 * ticks.windows(2).filter(|pair| pair[1] - pair[0] == 1).count() >= ticks.len() - 1;
        let most = match (is_absence_zero, is_shown) {
            (true, _) => most_steps(rows),
            (false, true) => 2 * rows,
            (false, false) => rows + rows / 10,
        };
        if steps <= most {
            return Ok(());
        }
        let widest = (1..ticks.len()).max_by_key(|&at| ticks[at] - ticks[at - 1]).unwrap_or(0);
        Err(if is_shown { Misfit::Sparse(widest) } else { Misfit::Uneven(widest) })
    }

    /// The places among rising times whose time does not follow the one before by a step.
    pub(crate) fn breaks(times: &[f64], are_dates: bool) -> Vec<usize> {
        let Some(&usual) = TimeStep::candidates(times, are_dates).first() else {
            return Vec::new();
        };
        let spans = 1..times.len();
        let is_odd = |&at: &usize| {
            !(usual.size() / SLACK..=usual.size() * SLACK).contains(&(times[at] - times[at - 1]))
        };
        let odd: Vec<_> = spans.clone().filter(is_odd).collect();
        match (!odd.is_empty()).then(|| Self::learn(times, are_dates, false)) {
            Some(Ok((calendar @ Self { open: Some(_), .. }, ticks))) => {
                let allowed = 1 + if calendar.has_working_days() { HOLIDAYS } else { 0 };
                spans
                    .filter(|&at| {
                        calendar.open_before(ticks[at]) - calendar.open_before(ticks[at - 1])
                            > allowed
                    })
                    .collect()
            }
            _ => odd,
        }
    }

    /// From one time of its grid to the next.
    pub fn step(&self) -> TimeStep {
        self.step
    }

    /// The steps in a day, a week or a year: the shortest of these that holds several.
    pub fn season(&self) -> Option<usize> {
        self.seasons().next().filter(|&steps| steps <= LONGEST_SEASONS[0])
    }

    /// The steps in a week, if its season is a day.
    pub fn long_season(&self) -> Option<usize> {
        self.seasons().nth(1).filter(|&steps| self.step.size() < DAY && steps <= LONGEST_SEASONS[1])
    }

    /// Whether a model that was fitted on one suits the other.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.step.size() == other.step.size() && self.season() == other.season()
    }

    fn seasons(&self) -> impl Iterator<Item = usize> {
        let cycles = match (self.step, &self.open) {
            (TimeStep::Number(_), _) => vec![],
            (TimeStep::Seconds(size), Some(open)) if size > DAY => {
                vec![(4 * open.places.len()) as f64]
            }
            (_, Some(open)) => open
                .in_day
                .into_iter()
                .chain([open.places.len()])
                .map(|steps| steps as f64)
                .collect(),
            (TimeStep::Months { count, .. }, None) => vec![12.0 / f64::from(count)],
            (TimeStep::Seconds(size), None) => {
                [1.0, 7.0, 364.0].map(|days| days * DAY / size).into()
            }
        };
        cycles
            .into_iter()
            .filter(|&steps| steps >= 2.0)
            .take_while(|steps| steps.fract() == 0.0)
            .map(|steps| steps as usize)
    }

    /// Says which times are open, unless all are.
    pub(super) fn note(&self) -> Option<crate::Note> {
        let cycle = match self.step {
            TimeStep::Months { .. } => "year",
            step if step.is_daily_or_finer() => "week",
            _ => "quarter",
        };
        self.open.as_ref().map(|open| crate::Note::OpenTimes { count: open.places.len(), cycle })
    }

    fn has_working_days(&self) -> bool {
        self.open.is_some() && self.step == TimeStep::Seconds(DAY)
    }

    pub(super) fn ticks(&self, times: &[f64]) -> Result<Vec<u64>, Misfit> {
        self.step.ticks(times).map_err(Misfit::Uneven)
    }

    pub(super) fn is_open(&self, tick: u64) -> bool {
        self.open.as_ref().is_none_or(|open| open.contains(tick))
    }

    /// How many open ticks lie before this one.
    pub(super) fn open_before(&self, tick: u64) -> u64 {
        self.open.as_ref().map_or(tick, |open| open.before(tick))
    }

    /// The same, counted from a later tick.
    pub(super) fn counted_from(&self, tick: u64) -> Self {
        Self { step: self.step, open: self.open.as_ref().map(|open| open.counted_from(tick)) }
    }

    /// The open time so many steps after its own `time`, or before it.
    fn after(&self, time: f64, steps: i64) -> Option<f64> {
        let ticks = self
            .open
            .as_ref()
            .map_or(Some(steps), |open| open.nth(open.before(1) as i64 - 1 + steps))?;
        if ticks == 0 { Some(time) } else { self.step.after(time, ticks) }
    }
}

/// The most steps that so many rows may stand for.
pub(super) fn most_steps(rows: u64) -> u64 {
    (MOST_STEPS_A_ROW * rows).min(MOST_STEPS).max(2 * rows)
}

#[cfg(test)]
mod tests;

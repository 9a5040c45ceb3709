//! Orders the rows by their time, and finds where it jumps or repeats.

use fcm_data::{Column, DateOrder, Frame, Spacing, Timeline, parse_date, spread_indices};
use jiff::civil::DateTime;

use super::place;
use super::time_columns::{Kind, Part, combined, first_word, wraps_around};
use crate::error::quoted;
use crate::{Error, Problem, Result};

/// When each row was observed.
pub(super) struct Clock<'a> {
    frame: &'a Frame,
    /// Together they give the time, such as a date and a time of day.
    parts: Vec<Part<'a>>,
    /// Dates such as 01/02/03 have several readings.
    readings: Vec<Times>,
    /// Then the times mean their local days, which UTC would shift.
    is_all_midnights: bool,
}

#[derive(PartialEq)]
enum Times {
    Numbers(Vec<f64>),
    Dates(Vec<DateTime>),
}

impl<'a> Clock<'a> {
    /// The best of these columns to go by. A mere index shows gaps and new runs, but only if it rises:
    /// a table that was sorted by time may carry it in any order.
    pub(super) fn choose(
        frame: &'a Frame,
        mut found: Vec<(Kind, &'a Column)>,
    ) -> Result<Option<Self>> {
        found.sort_by_key(|own| own.0);
        let rises =
            |all: &[f64]| all.windows(2).all(|pair| pair[1] >= pair[0] || pair[1] == all[0]);
        let is_usable = |(kind, own): &&(Kind, &Column)| match kind {
            Kind::Index | Kind::Counter => own.values.numbers().is_some_and(rises),
            _ => !wraps_around(own),
        };
        let single = || found.iter().find(is_usable).map(|own| vec![("", own.1, "")]);
        combined(&found).or_else(single).map(|parts| Self::new(frame, parts)).transpose()
    }

    pub(super) fn new(frame: &'a Frame, parts: Vec<Part<'a>>) -> Result<Self> {
        let mut own = Self { frame, parts, readings: Vec::new(), is_all_midnights: false };
        own.is_all_midnights = (0..frame.rows()).all(|row| midnight_date(&own.text(row)).is_some());
        let is_missing = |&row: &usize| own.parts.iter().any(|part| part.1.values.is_missing(row));
        if let Some(row) = (0..frame.rows()).find(is_missing) {
            return Err(own
                .at(row, Error::malformed("this row has no time; fill it in, or remove the row")));
        }
        let numbers = own.parts[0].1.values.numbers().filter(|_| own.parts.len() == 1);
        // Only the heading can tell 202401 from a count.
        let may_be_dates = numbers.is_none()
            || ["date", "month", "day", "period"]
                .contains(&first_word(&own.parts[0].1.name).as_str());
        let mut furthest = 0;
        for order in DateOrder::ALL.into_iter().filter(|_| may_be_dates) {
            let dates: Vec<_> =
                (0..frame.rows()).map_while(|row| parse_date(&own.text(row), order)).collect();
            furthest = furthest.max(dates.len());
            let (is_whole, times) = (dates.len() == frame.rows(), Times::Dates(dates));
            if is_whole && !own.readings.contains(&times) {
                own.readings.push(times);
            }
        }
        if own.readings.is_empty() {
            let message = || {
                format!(
                    "{} is not a date like the others; write one such as 2024-12-31",
                    quoted(&own.text(furthest))
                )
            };
            let numbers = numbers.ok_or_else(|| own.at(furthest, Error::malformed(message())))?;
            own.readings.push(Times::Numbers(numbers.to_vec()));
        }
        Ok(own)
    }

    /// Each run's rows, oldest first. A time that begins again from its first value begins a new run.
    pub(super) fn order(
        &self,
        runs: Vec<Vec<usize>>,
        splits: bool,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Vec<usize>>> {
        let given = runs.len();
        let runs: Vec<_> = runs.into_iter().flat_map(|rows| self.restarted(rows)).collect();
        notes.extend(
            (runs.len() > given)
                .then(|| format!("the time begins again, so there are {} runs", runs.len())),
        );
        let spacings = self.best_spacings(&runs)?;
        let mut stretches = Vec::new();
        for (rows, spacing) in runs.iter().zip(&spacings) {
            let sorted: Vec<_> = spacing.order.iter().map(|&at| rows[at]).collect();
            let pair =
                |at: usize| (quoted(&self.text(sorted[at])), self.frame.lines()[sorted[at - 1]]);
            if let Some(&at) = spacing.repeats.first() {
                let (time, line) = pair(at);
                return Err(self.at(
                    sorted[at],
                    Problem::UnclearRuns(format!("the time {time} is also in row {line}")).into(),
                ));
            }
            if let Some(&at) = spacing.gaps.first().filter(|_| !splits) {
                let ((time, line), before) = (pair(at), quoted(&self.text(sorted[at - 1])));
                let message =
                    format!("the step to {time} from {before} in row {line} is unlike the others");
                return Err(self.at(sorted[at], Problem::UnevenTime(message).into()));
            }
            let edges: Vec<_> =
                [0].into_iter().chain(spacing.gaps.iter().copied()).chain([sorted.len()]).collect();
            stretches.extend(edges.windows(2).map(|edge| sorted[edge[0]..edge[1]].to_vec()));
        }
        let sorted = format!("the rows were put in order of {}", quoted(&self.parts[0].1.name));
        let remarks = [
            (spacings.iter().any(|own| !own.is_sorted()), sorted.as_str()),
            (spacings.iter().any(|own| own.skips_weekends), "the steps are working days"),
            (stretches.len() > runs.len(), "each gap in time ended a run"),
        ];
        notes.extend(remarks.into_iter().filter(|own| own.0).map(|own| own.1.to_owned()));
        Ok(stretches)
    }

    fn restarted(&self, rows: Vec<usize>) -> Vec<Vec<usize>> {
        let first = self.text(rows[0]);
        let parts: Vec<_> =
            rows.chunk_by(|_, &next| self.text(next) != first).map(<[usize]>::to_vec).collect();
        let goes_on_alike =
            |part: &Vec<usize>| part.len() > 1 && self.text(part[1]) == self.text(rows[1]);
        if parts.iter().all(goes_on_alike) { parts } else { vec![rows] }
    }

    /// The spacing of each run, under the reading of the dates that makes them most regular.
    fn best_spacings(&self, runs: &[Vec<usize>]) -> Result<Vec<Spacing>> {
        let spacing = |times: &Times, rows: &[usize]| match times {
            Times::Numbers(all) => {
                Spacing::of_numbers(&rows.iter().map(|&row| all[row]).collect::<Vec<_>>())
            }
            Times::Dates(all) => {
                Spacing::of_dates(&rows.iter().map(|&row| all[row]).collect::<Vec<_>>())
            }
        };
        let faults = |all: &Vec<Spacing>| {
            all.iter().map(|own| own.gaps.len() + own.repeats.len()).sum::<usize>()
        };
        let each = self
            .readings
            .iter()
            .map(|times| runs.iter().map(|rows| spacing(times, rows)).collect());
        let mut all: Vec<Vec<Spacing>> = each.collect();
        all.sort_by_key(faults);
        let orders = |at: usize| all[at].iter().map(|own| &own.order);
        if (1..all.len()).any(|at| faults(&all[at]) == faults(&all[0]) && !orders(at).eq(orders(0)))
        {
            return Err(self.at(0, Problem::UnclearDates.into()));
        }
        Ok(all.swap_remove(0))
    }

    /// Each reading's times, with the orders of a date that give it. Plain numbers have none.
    pub(super) fn readings(&self) -> Vec<(Vec<f64>, Vec<DateOrder>)> {
        let sample = spread_indices(self.frame.rows(), 500);
        let reading = |times: &Times| match times {
            Times::Numbers(all) => (all.clone(), Vec::new()),
            Times::Dates(all) => {
                let gives = |order: &DateOrder| {
                    sample.iter().all(|&row| parse_date(&self.text(row), *order) == Some(all[row]))
                };
                (
                    all.iter().map(|&own| Timeline::seconds(own)).collect(),
                    DateOrder::ALL.into_iter().filter(gives).collect(),
                )
            }
        };
        self.readings.iter().map(reading).collect()
    }

    pub(super) fn name(&self) -> String {
        self.parts.iter().map(|own| own.1.name.as_str()).collect::<Vec<_>>().join(" ")
    }

    pub(super) fn text(&self, row: usize) -> String {
        let part =
            |(before, own, after): &Part<'_>| format!("{before}{}{after}", own.values.text(row));
        let text: String = self.parts.iter().map(part).collect();
        midnight_date(&text).filter(|_| self.is_all_midnights).map(str::to_owned).unwrap_or(text)
    }

    pub(super) fn at(&self, row: usize, error: Error) -> Error {
        error.within(place(self.frame, row, self.parts[0].1))
    }
}

/// The date of a text such as `2024-03-01T00:00:00+01:00`.
fn midnight_date(text: &str) -> Option<&str> {
    let (date, rest) = text.split_once("00:00")?;
    let zone = rest.trim_start_matches([':', '0', '.', ' ']);
    date.strip_suffix(['T', ' ']).filter(|_| zone.starts_with(['+', '-']))
}

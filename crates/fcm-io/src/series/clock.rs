//! Recognises the columns that tell time, and orders the rows by them.

use fcm_core::name_key;
use fcm_data::{Column, DateOrder, Frame, Spacing, Values, looks_like_date, parse_date};
use jiff::civil::DateTime;

use super::{TimeColumn, place};
use crate::error::quoted;
use crate::{Error, Problem, Result};

const TIME_HEADINGS: [&str; 24] = [
    "date",
    "datetime",
    "timestamp",
    "time",
    "year",
    "quarter",
    "month",
    "week",
    "day",
    "hour",
    "minute",
    "second",
    "period",
    "step",
    "timestep",
    "iteration",
    "tick",
    "t",
    "index",
    "idx",
    "id",
    "row",
    "no",
    "unnamed",
];

/// When each row was observed.
pub(super) struct Clock<'a> {
    frame: &'a Frame,
    /// Together they give the time, such as a date and a time of day.
    columns: Vec<&'a Column>,
    /// Dates such as 01/02/03 have several readings.
    readings: Vec<Times>,
}

#[derive(PartialEq)]
enum Times {
    Numbers(Vec<f64>),
    Dates(Vec<DateTime>),
}

impl<'a> Clock<'a> {
    /// Takes every date and index out of `columns`, and returns the best of them to order the rows by.
    pub(super) fn take(
        columns: &mut Vec<&'a Column>,
        frame: &'a Frame,
        position: Option<usize>,
        choice: &TimeColumn,
        notes: &mut Vec<String>,
    ) -> Result<Option<Self>> {
        let is_taken = |own: &mut &Column| {
            is_dates(own)
                || position == Some(own.position)
                || (*choice != TimeColumn::Absent && is_index(own))
        };
        let mut found: Vec<_> = columns.extract_if(.., is_taken).collect();
        let name = |own: &Column| {
            if own.name.is_empty() { (own.position + 1).to_string() } else { quoted(&own.name) }
        };
        notes.extend(found.iter().map(|own| {
            format!("column {} is a time or an index, so it is not learned", name(own))
        }));
        found.retain(|own| {
            *choice != TimeColumn::Absent && position.is_none_or(|at| at == own.position)
        });
        let rank =
            |own: &Column| TIME_HEADINGS.iter().position(|word| *word == first_word(&own.name));
        found.sort_by_key(|own| (!is_dates(own), rank(own).unwrap_or(usize::MAX)));

        let headed = |word: &str| found.iter().copied().find(|own| first_word(&own.name) == word);
        let day = found.iter().copied().find(|own| is_dates(own) && !is_clock(own));
        let chosen = match (
            day,
            found.iter().copied().find(|own| is_clock(own)),
            headed("year"),
            headed("month"),
        ) {
            (Some(day), Some(clock), ..) => vec![day, clock],
            (None, _, Some(year), Some(month)) => {
                [Some(year), Some(month), headed("day")].into_iter().flatten().collect()
            }
            _ => found
                .into_iter()
                .filter(|own| position.is_some() || !wraps_around(own))
                .take(1)
                .collect(),
        };
        (!chosen.is_empty()).then(|| Self::new(frame, chosen)).transpose()
    }

    fn new(frame: &'a Frame, columns: Vec<&'a Column>) -> Result<Self> {
        let mut own = Self { frame, columns, readings: Vec::new() };
        let is_missing =
            |&row: &usize| own.columns.iter().any(|column| column.values.is_missing(row));
        if let Some(row) = (0..frame.rows()).find(is_missing) {
            return Err(own
                .at(row, Error::malformed("this row has no time; fill it in, or remove the row")));
        }
        let numbers = own.columns[0].values.numbers().filter(|_| own.columns.len() == 1);
        // Only the heading can tell 202401 from a count.
        let may_be_dates = numbers.is_none()
            || ["date", "month", "day", "period"]
                .contains(&first_word(&own.columns[0].name).as_str());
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
        let remarks = [
            (spacings.iter().any(|own| !own.is_sorted()), "the rows were put in order of time"),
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
            let message = "the dates could be day-first or month-first; write them as 2024-12-31";
            return Err(self.at(0, Error::malformed(message)));
        }
        Ok(all.swap_remove(0))
    }

    fn text(&self, row: usize) -> String {
        self.columns.iter().map(|own| own.values.text(row)).collect::<Vec<_>>().join(" ")
    }

    fn at(&self, row: usize, error: Error) -> Error {
        error.within(place(self.frame, row, self.columns[0]))
    }
}

/// `time` for "Time (s)".
pub(super) fn first_word(heading: &str) -> String {
    let key = name_key(heading);
    key.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default().to_owned()
}

fn is_clock(column: &Column) -> bool {
    column.values.text(0).find(':').is_some_and(|at| at <= 2)
}

/// Whether it is a month or an hour that passes its last value in mid-run, and so cannot order rows.
fn wraps_around(column: &Column) -> bool {
    let is_cyclic =
        ["quarter", "month", "week", "day", "hour"].contains(&first_word(&column.name).as_str());
    let wraps = |falls: usize, is_first_least: bool| {
        !is_first_least && falls > 0 && 4 * falls <= column.values.len()
    };
    match &column.values {
        Values::Numbers(all) => {
            let falls = all.windows(2).filter(|pair| pair[1] < pair[0]).count();
            is_cyclic && wraps(falls, all.iter().all(|&own| own >= all[0]))
        }
        Values::Labels(_) if is_clock(column) => {
            let all: Vec<_> = (0..column.values.len())
                .map(|row| parse_date(&column.values.text(row), DateOrder::DayFirst))
                .collect();
            wraps(
                all.windows(2).filter(|pair| pair[1] < pair[0]).count(),
                all.iter().all(|own| *own >= all[0]),
            )
        }
        Values::Labels(_) => !is_dates(column),
    }
}

fn is_dates(column: &Column) -> bool {
    let Values::Labels(labels) = &column.values else { return false };
    let sample = &labels.levels()[..labels.levels().len().min(50)];
    2 * sample.iter().filter(|text| looks_like_date(text)).count() > sample.len()
}

/// A counter under any heading, or numbers that behave like time under a heading that says so.
fn is_index(column: &Column) -> bool {
    let word = first_word(&column.name);
    let Some(numbers) = column.values.numbers() else { return word == "month" };
    let steps = || numbers.windows(2).map(|pair| pair[1] - pair[0]);
    let counts = |by: f64| {
        let is_next = |pair: &[f64]| pair[1] == pair[0] + by || pair[1] == numbers[0];
        numbers.len() > 3
            && numbers[0].fract() == 0.0
            && numbers[1] == numbers[0] + by
            && numbers.windows(2).all(is_next)
            && steps().filter(|&step| step == by).count() > numbers.len() / 2
    };
    if counts(1.0) || counts(-1.0) {
        return true;
    }
    let is_headed = word.is_empty() || TIME_HEADINGS.contains(&word.as_str());
    if !is_headed || column.name.split_whitespace().count() > 3 {
        return false;
    }
    let mut different: Vec<_> = numbers.iter().copied().filter(|own| !own.is_nan()).collect();
    different.sort_by(f64::total_cmp);
    different.dedup();
    let is_even = Spacing::of_numbers(&different).gaps.len() * 10 <= different.len()
        && (numbers.len() > 2 || different.iter().all(|own| own.fract() == 0.0));
    let is_monotone = steps().all(|step| step > 0.0) || steps().all(|step| step < 0.0);
    // "T" is as often a temperature, whose whole degrees are even too, but go up and down.
    let rises = 10 * steps().filter(|&step| step > 0.0).count() >= 5 * numbers.len();
    if word == "t" {
        is_even
            && (rises || is_monotone || steps().all(|step| step >= 0.0))
            && numbers[0].min(numbers[numbers.len() - 1]) == different[0]
    } else {
        is_even || is_monotone
    }
}

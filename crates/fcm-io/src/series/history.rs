//! Reads the one unbroken series that a forecast needs, and mends what it safely can.

use fcm_data::{Column, DateOrder, Frame, Samples, Step, Timeline};

use super::clock::Clock;
use super::time_columns::{self, Kind};
use super::{Reading, SeriesOptions, TimeColumn, place, read_frame};
use crate::error::{Within, quoted};
use crate::{Error, FrameReader, Input, LoadedFrame, Problem, Result};

/// At most one row in so many may be filled in, and in any case two.
const FILLED_AMONG: usize = 5;

/// Choices that a file cannot make for itself. A column is named by its heading or number.
#[derive(Clone, Debug, Default)]
pub struct HistoryOptions {
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// Which column orders the rows.
    pub time: TimeColumn,
    /// The variables, in this order. By default, every column of numbers.
    pub columns: Vec<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// How dates are written, where they allow several readings.
    pub order: Option<DateOrder>,
    /// A series that this one continues. Rows up to its end are left out.
    pub after: Option<Timeline>,
}

/// A series in equal steps, oldest first.
#[derive(Clone, Debug)]
pub struct History {
    /// The variables.
    pub names: Vec<String>,
    /// A row for each step.
    pub values: Samples,
    /// Where it ends.
    pub timeline: Timeline,
    /// The file and sheet, as messages name them.
    pub place: String,
    /// Whatever the reader mended, skipped or assumed, for the user to see.
    pub notes: Vec<String>,
}

/// The file's row for each step. A missing step repeats the row before.
struct Layout {
    rows: Vec<usize>,
    timeline: Timeline,
    filled: usize,
    notes: Vec<String>,
}

struct Mender<'a> {
    frame: &'a Frame,
    variables: &'a [&'a Column],
    options: &'a HistoryOptions,
}

/// Reads a series. Rows are sorted by time and exact repeats dropped. A missing row or value repeats
/// the one before, so that nothing comes from the future.
pub fn read_history(input: Input, options: &HistoryOptions) -> Result<History> {
    let reader = FrameReader::open(input, options.sheet.as_deref())?;
    let time = match options.after.as_ref().map(|own| &own.name) {
        Some(None) => TimeColumn::Absent,
        Some(Some(name)) if reader.find(name).is_ok() => TimeColumn::Named(name.clone()),
        _ => options.time.clone(),
    };
    let (ignore, keep) = (options.ignore.clone(), options.columns.clone());
    let plain = SeriesOptions { time, ignore, keep, ..SeriesOptions::default() };
    let (LoadedFrame { frame, place, mut notes }, named) = read_frame(reader, &plain)?;
    let mut reading = Reading { frame: &frame, options: &plain, named, notes: &mut notes };
    let (clock, variables) = reading.time_and_variables().within(&place)?;
    let mender = Mender { frame: &frame, variables: &variables, options };
    let layout = match &clock {
        Some(clock) => mender.by_time(clock),
        None => mender.in_file_order(),
    };
    let layout = layout.within(&place)?;
    notes.extend(layout.notes);
    let values = mender.values(&layout.rows, &mut notes).within(&place)?;
    let names = variables.iter().map(|own| own.name.clone()).collect();
    Ok(History { names, values, timeline: layout.timeline, place, notes })
}

impl<'a> Reading<'a, '_> {
    fn time_and_variables(&mut self) -> Result<(Option<Clock<'a>>, Vec<&'a Column>)> {
        let mut columns = self.filled_columns();
        // Beside a date, a lone column is the variable even if it counts by 1.
        if let ([time, only], []) = (&columns[..], &self.named.kept[..])
            && time_columns::kind(time) == Some(Kind::Dates)
            && time_columns::kind(only) == Some(Kind::Counter)
        {
            self.named.kept.push(only.position);
        }
        let known = self.notes.len();
        let clock = self.take_clock(&mut columns)?;
        // The result is headed by a lone time, so that needs no note.
        if clock.is_some() && self.notes.len() == known + 1 {
            self.notes.pop();
        }
        if !self.named.kept.is_empty() {
            let find = |&at: &usize| columns.iter().copied().find(|own| own.position == at);
            let chosen: Option<Vec<_>> = self.named.kept.iter().map(find).collect();
            columns = chosen.ok_or_else(|| Error::malformed("a chosen column has no values"))?;
        }
        let all = [(0..self.frame.rows()).collect()];
        let runs = if clock.is_some() { &[] } else { &all[..] };
        Ok((clock, self.variables(columns, runs)?))
    }
}

impl Mender<'_> {
    fn in_file_order(&self) -> Result<Layout> {
        let after = self.options.after.as_ref();
        if let Some(name) = after.and_then(|own| own.name.as_ref()) {
            return Err(Error::malformed(format!("there is no column of times {}", quoted(name))));
        }
        let mut notes = vec!["there is no time, so the rows are equal steps, oldest first".into()];
        let rows = self.trimmed((0..self.frame.rows()).collect(), &mut notes)?;
        let last = after.map_or(0.0, |own| own.last) + rows.len() as f64;
        let timeline = Timeline { name: None, last, step: Step::Number(1.0), order: None };
        Ok(Layout { rows, timeline, filled: 0, notes })
    }

    /// The layout under the reading of the dates that leaves the fewest gaps.
    fn by_time(&self, clock: &Clock<'_>) -> Result<Layout> {
        let wanted = self.options.order.or(self.options.after.as_ref().and_then(|own| own.order));
        let mut readings = clock.readings();
        let is_wanted = |orders: &[DateOrder]| wanted.is_some_and(|own| orders.contains(&own));
        if readings.iter().any(|own| is_wanted(&own.1)) {
            readings.retain(|own| is_wanted(&own.1));
        }
        let each = readings.iter().map(|(times, orders)| self.layout(clock, times, orders));
        let mut all: Vec<_> = each.collect();
        let faults = |own: &Result<Layout>| own.as_ref().map_or(usize::MAX, |own| own.filled);
        all.sort_by_key(faults);
        if all.get(1).is_some_and(|own| own.is_ok() && faults(own) == faults(&all[0])) {
            return Err(clock.at(0, Problem::UnclearDates.into()));
        }
        all.swap_remove(0)
    }

    /// Plain numbers have no `orders`.
    fn layout(&self, clock: &Clock<'_>, times: &[f64], orders: &[DateOrder]) -> Result<Layout> {
        let (after, mut notes) = (self.options.after.as_ref(), Vec::new());
        let mut rows = self.sorted(clock, times, &mut notes)?;
        let known =
            rows.extract_if(.., |row| after.is_some_and(|own| times[*row] <= own.last)).count();
        notes.extend((known > 0).then(|| {
            format!("rows up to the model's last time were skipped, whatever they hold: {known}")
        }));
        let rows = self.trimmed(rows, &mut notes)?;
        let rising: Vec<_> = rows.iter().map(|&row| times[row]).collect();
        let step = after.map(|own| own.step).or_else(|| Step::between(&rising, !orders.is_empty()));
        let step =
            step.ok_or_else(|| Error::malformed("the series is too short: it has one row"))?;
        if let (Step::Months { count: 13, .. }, Some(&row)) = (step, rows.first()) {
            let message = format!(
                "{} may be a month or a fiscal year; write the year alone",
                quoted(&clock.text(row))
            );
            return Err(clock.at(row, Error::malformed(message)));
        }
        if let Some((after, &row)) = after.zip(rows.first())
            && step.count(after.last, times[row]) != Some(1)
        {
            let [found, next] = [clock.text(row), after.label(1).unwrap_or_default()];
            let message = format!(
                "the new rows begin at {}, and the model needs {next} next",
                quoted(&found)
            );
            return Err(clock.at(row, Error::malformed(message)));
        }

        let (mut steps, mut filled) = (Vec::from_iter(rows.first().copied()), 0_usize);
        for pair in rows.windows(2) {
            let span = || {
                format!("from {} to {}", quoted(&clock.text(pair[0])), quoted(&clock.text(pair[1])))
            };
            let fault = |message: String| clock.at(pair[1], Problem::UnevenTime(message).into());
            let count = step.count(times[pair[0]], times[pair[1]]);
            let missing = count
                .ok_or_else(|| fault(format!("the step {} is unlike the others", span())))?
                - 1;
            if missing > 0 && filled == 0 {
                notes.push(format!("missing rows repeat the one before, first {}", span()));
            }
            filled = filled.saturating_add(missing);
            if filled > most_filled(rows.len()) {
                return Err(fault(format!(
                    "too many rows are missing to fill in, such as {}",
                    span()
                )));
            }
            steps.extend(std::iter::repeat_n(pair[0], missing).chain([pair[1]]));
        }
        notes.extend((step == Step::WorkingDays).then(|| "the steps are working days".into()));
        let own = Timeline {
            name: Some(clock.name()),
            last: rising.last().copied().or(after.map(|own| own.last)).unwrap_or_default(),
            step,
            order: orders.first().copied().filter(|_| orders.len() < DateOrder::ALL.len()),
        };
        let timeline =
            after.map_or(own.clone(), |after| Timeline { last: own.last, ..after.clone() });
        Ok(Layout { rows: steps, timeline, filled, notes })
    }

    /// The rows in order of time, each time once.
    fn sorted(
        &self,
        clock: &Clock<'_>,
        times: &[f64],
        notes: &mut Vec<String>,
    ) -> Result<Vec<usize>> {
        let mut rows: Vec<_> = (0..times.len()).collect();
        rows.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        let sorted = || format!("the rows were put in order of {}", quoted(&clock.name()));
        notes.extend((!rows.is_sorted()).then(sorted));
        let differ = |pair: &&[usize]| {
            let differs = |own: &&Column| own.values.text(pair[0]) != own.values.text(pair[1]);
            times[pair[0]] == times[pair[1]] && self.variables.iter().any(differs)
        };
        if let Some(pair) = rows.windows(2).find(differ) {
            let (time, line) = (quoted(&clock.text(pair[1])), self.frame.lines()[pair[0]]);
            let message = format!("the time {time} is also in row {line}, with other values");
            return Err(clock.at(pair[1], Problem::UnclearRuns(message).into()));
        }
        rows.dedup_by_key(|row| times[*row]);
        let repeats = times.len() - rows.len();
        notes.extend((repeats > 0).then(|| format!("repeated rows were dropped: {repeats}")));
        Ok(rows)
    }

    /// Without the rows before every variable has begun, and those after all have ended.
    fn trimmed(&self, mut rows: Vec<usize>, notes: &mut Vec<String>) -> Result<Vec<usize>> {
        let (given, lacks) = (rows.len(), |row: usize| {
            self.variables.iter().map(move |own| own.values.is_missing(row))
        });
        while rows.pop_if(|row| lacks(*row).all(|own| own)).is_some() {}
        let begins = |own: &&Column| {
            (rows.iter().take_while(|&&row| own.values.is_missing(row)).count(), own.position)
        };
        let (late, column) = self.variables.iter().map(begins).max().unwrap_or_default();
        if late > 0 && (self.options.after.is_some() || 2 * late > rows.len()) {
            let place = fcm_data::Place { row: self.frame.lines()[rows[0]], column: column + 1 };
            return Err(Error::from(Problem::Gap(
                "this column begins later than the others".into(),
            ))
            .within(place));
        }
        rows.drain(..late);
        let cut = given - rows.len();
        notes.extend(
            (cut > 0)
                .then(|| format!("rows without values at the start or end were dropped: {cut}")),
        );
        Ok(rows)
    }

    fn values(&self, rows: &[usize], notes: &mut Vec<String>) -> Result<Samples> {
        let width = self.variables.len();
        let mut all = Samples::from_fn(rows.len(), width, |_, _| 0.0);
        for (at, column) in self.variables.iter().enumerate() {
            let (numbers, mut last) = (column.values.numbers().unwrap_or_default(), 0.0);
            for (values, &row) in all.rows_mut().zip(rows) {
                last = if numbers[row].is_nan() { last } else { numbers[row] };
                values[at] = last;
            }
            let gaps: Vec<_> = rows.iter().filter(|&&row| numbers[row].is_nan()).collect();
            let (Some(&&first), name) = (gaps.first(), quoted(&column.name)) else { continue };
            if gaps.len() > most_filled(rows.len()) {
                let message = format!(
                    "{name} lacks {} of {} values, too many to fill in",
                    gaps.len(),
                    rows.len()
                );
                return Err(
                    Error::from(Problem::Gap(message)).within(place(self.frame, first, column))
                );
            }
            let line = self.frame.lines()[first];
            notes.push(format!(
                "missing values of {name} repeat the one before: {}, first in row {line}",
                gaps.len()
            ));
        }
        Ok(all)
    }
}

fn most_filled(rows: usize) -> usize {
    (rows / FILLED_AMONG).max(2)
}

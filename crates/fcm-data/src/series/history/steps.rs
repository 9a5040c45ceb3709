//! Gives each of a series' values its step.

use super::local_day::{self, ClockChange};
use super::ordering::{Entry, Placed};
use super::{Histories, History, LearnedPart, SeriesHistory, Timeline};
use crate::resume::{Conflict, Ledger, LedgerEntry};
use crate::{Error, Fault, Note, Result, Samples};

/// Variables are kept together if they begin within so small a part of the earliest one's steps.
const ABOUT_TOGETHER: u64 = 10;
/// Between an earlier table and new rows that do not overlap it, so many steps or a season may be missing.
const LEAST_PAUSE: u64 = 2;

/// Some variables, and the entries of a [`Placed`] from their first value to their last.
struct Span {
    variables: Vec<usize>,
    entries: std::ops::Range<usize>,
}

impl Histories {
    /// One series. Its rows are sorted by time, and exact repeats dropped. A time of its calendar that no
    /// row has is missing, as a blank is.
    ///
    /// # Errors
    /// If a cell cannot be read, the times have no even step, two rows disagree about one, or too much is missing.
    pub fn series(&self, series: usize) -> Result<SeriesHistory> {
        if let Some(error) = &self.rows.series[series].fault {
            return Err(Error::clone(error));
        }
        let (mut notes, key) = (Vec::new(), self.key(series));
        let entries = self.sorted(series, &mut notes)?;
        let mut parts = match self.earlier_parts(series) {
            [] if !self.learned.parts.is_empty() => {
                return Err(Error::Unsupported(
                    "the saved forecaster does not know this series".into(),
                ));
            }
            [] => self.first_parts(key, &entries, &mut notes)?,
            earlier => {
                let continued =
                    |&part: &usize| self.continued(&self.learned.parts[part], &entries, &mut notes);
                earlier.iter().map(continued).collect::<Result<_>>()?
            }
        };
        align(&mut parts);
        Ok(SeriesHistory { parts, notes })
    }

    fn first_parts(
        &self,
        key: &[String],
        entries: &[Entry],
        notes: &mut Vec<Note>,
    ) -> Result<Vec<History>> {
        let placed = self.place(entries, None, notes)?;
        let (mut spans, tick) = (Vec::new(), |at: usize| placed.entries[at].1);
        for variable in 0..self.names.len() {
            let entries = self.span(&placed, &[variable]).ok_or_else(|| {
                let fault = Fault::Gap { column: self.names[variable].clone() };
                self.rows.error_at(&self.rows.variables[variable], entries[0].row, fault)
            })?;
            spans.push(Span { variables: vec![variable], entries });
        }
        spans.sort_by_key(|span| (std::cmp::Reverse(span.entries.end), span.entries.start));
        spans.dedup_by(|later, Span { variables, entries }| {
            let (first, last) = (tick(entries.start), tick(entries.end - 1));
            let joins = later.entries.end == entries.end
                && ABOUT_TOGETHER * (tick(later.entries.start) - first) <= last - first;
            variables.extend(later.variables.iter().filter(|_| joins));
            joins
        });
        let used =
            spans.iter().map(|span| span.entries.start).min().unwrap_or(0)..spans[0].entries.end;
        let unused =
            used.start + if self.rows.known.is_empty() { entries.len() - used.end } else { 0 };
        notes.extend((unused > 0).then_some(Note::Trimmed { count: unused }));
        let part = |mut span: Span| {
            span.variables.sort_unstable();
            let names =
                span.variables.iter().map(|&variable| self.names[variable].clone()).collect();
            let before = LearnedPart {
                key: key.to_vec(),
                names,
                timeline: placed.timeline.clone(),
                ledger: Ledger::default(),
                lacks_rows: false,
            };
            let first_step = placed.timeline.calendar.open_before(tick(span.entries.start));
            let history = self.history(&placed, &span, first_step, before, notes)?;
            self.check_gaps(&history, &span, &placed).map(|()| history)
        };
        spans.into_iter().map(part).collect()
    }

    fn continued(
        &self,
        before: &LearnedPart,
        entries: &[Entry],
        notes: &mut Vec<Note>,
    ) -> Result<History> {
        let place =
            |name: &String| self.names.iter().position(|known| known == name).ok_or(Error::Damaged);
        let (variables, timeline) =
            (before.names.iter().map(place).collect::<Result<Vec<_>>>()?, &before.timeline);
        if before.lacks_rows {
            return self.afresh(before, variables, entries, notes);
        }
        let is_unrecorded = before.ledger.is_empty() && timeline.name.is_some();
        let ledger =
            if is_unrecorded { Ledger::until(timeline.last) } else { before.ledger.clone() };
        let known = self.count_known(&ledger, entries, &variables).map_err(Box::new)?;
        let count = entries[..known].iter().filter(|entry| entry.is_own).count();
        notes.extend((count > 0).then_some(Note::KnownRows { count }));
        let is_past = |entry: &&Entry| {
            self.rows
                .clock
                .as_ref()
                .is_some_and(|clock| clock.times.values[entry.row] <= timeline.last)
        };
        let blank = entries[known..]
            .iter()
            .take_while(|entry| is_past(entry) && self.ledger_entry(**entry, &variables).is_none());
        let placed = self.place(&entries[known + blank.count()..], Some(timeline), notes)?;

        let (calendar, end) =
            (&timeline.calendar, self.span(&placed, &variables).map_or(0, |span| span.end));
        let pause = placed.entries[..end]
            .first()
            .map_or(0, |&(_, tick)| calendar.open_before(tick) - calendar.open_before(1));
        let allowed = calendar
            .long_season()
            .or(calendar.season())
            .filter(|_| calendar.step().is_daily_or_finer());
        if let Some(clock) = &self.rows.clock
            && count == 0
            && !self.learned.is_missing_zero
            && pause > allowed.map_or(0, |steps| LEAST_PAUSE.max(steps as u64))
        {
            let (row, needed) = (placed.entries[0].0.row, timeline.label(1).unwrap_or_default());
            return Err(self.rows.error_at(
                &clock.times,
                row,
                Fault::NotNext { found: clock.text(row), needed },
            ));
        }
        let before = LearnedPart { ledger, ..before.clone() };
        self.history(
            &placed,
            &Span { variables, entries: 0..end },
            calendar.open_before(1),
            before,
            notes,
        )
    }

    /// All the rows that a table has of a part, for a model that has forgotten its own.
    fn afresh(
        &self,
        before: &LearnedPart,
        variables: Vec<usize>,
        entries: &[Entry],
        notes: &mut Vec<Note>,
    ) -> Result<History> {
        let refusal = || {
            Error::Unsupported(
                "the forecaster lacks its file of rows, and these are too few to show its calendar"
                    .into(),
            )
        };
        let placed =
            (entries.len() > 1).then(|| self.place(entries, None, notes)).ok_or_else(refusal)??;
        let own = &placed.timeline.calendar;
        let entries = self
            .span(&placed, &variables)
            .filter(|_| own.is_like(&before.timeline.calendar))
            .ok_or_else(refusal)?;
        let first_step = own.open_before(placed.entries[entries.start].1);
        let part = LearnedPart {
            timeline: placed.timeline.clone(),
            ledger: Ledger::default(),
            ..before.clone()
        };
        self.history(&placed, &Span { variables, entries }, first_step, part, notes)
    }

    fn count_known(
        &self,
        ledger: &Ledger,
        entries: &[Entry],
        variables: &[usize],
    ) -> Result<usize, Conflict> {
        // A ledger has only the rows that have a value.
        let filled: Vec<_> = entries
            .iter()
            .enumerate()
            .filter_map(|(at, &entry)| Some((at, self.ledger_entry(entry, variables)?)))
            .collect();
        let line = |at: usize| self.rows.line(entries[at].row);
        let head: Vec<_> = filled.iter().map(|&(_, entry)| entry).collect();
        let (mut overlap, mut known) = (
            ledger.overlap(
                &head,
                filled.first().map_or(0, |&(at, _)| line(at)),
                self.known_rows,
            )?,
            0,
        );
        for &(at, entry) in &filled {
            if !overlap.is_known(entry, line(at))? {
                break;
            }
            known = at + 1;
        }
        overlap.finish().map(|()| known)
    }

    fn ledger_entry(&self, entry: Entry, variables: &[usize]) -> Option<LedgerEntry> {
        let numbers = variables.iter().map(|&variable| self.value(entry, variable));
        let time = self.rows.clock.as_ref().map(|clock| clock.times.values[entry.row]);
        numbers.clone().any(|number| !number.is_nan()).then(|| LedgerEntry::new(time, numbers, ""))
    }

    fn value(&self, entry: Entry, variable: usize) -> f64 {
        if entry.is_own { self.rows.variables[variable].values[entry.row] } else { f64::NAN }
    }

    /// The entries from the variables' first value to their last. Where missing means 0 they go on to the
    /// table's end, or to where its plans begin.
    fn span(&self, placed: &Placed, variables: &[usize]) -> Option<std::ops::Range<usize>> {
        let has_value = |&(entry, _): &(Entry, u64)| {
            variables.iter().any(|&variable| !self.value(entry, variable).is_nan())
        };
        let is_zero = |(entry, _): &(Entry, u64)| {
            self.learned.is_missing_zero && (!entry.is_own || self.rows.known.is_empty())
        };
        let last = placed.entries.iter().rposition(|entry| has_value(entry) || is_zero(entry))?;
        Some(placed.entries.iter().position(has_value).unwrap_or(0)..last + 1)
    }

    /// `first_step` is the number of open times before the history's first.
    fn history(
        &self,
        placed: &Placed,
        span: &Span,
        first_step: u64,
        before: LearnedPart,
        notes: &mut Vec<Note>,
    ) -> Result<History> {
        let (calendar, entries) =
            (&placed.timeline.calendar, &placed.entries[span.entries.clone()]);
        let steps_to = |entries: &[(Entry, u64)]| {
            entries
                .last()
                .map_or(0, |&(_, tick)| (calendar.open_before(tick + 1) - first_step) as usize)
        };
        let step_of = |&(entry, tick): &(Entry, u64)| {
            calendar
                .is_open(tick)
                .then(|| (entry, (calendar.open_before(tick) - first_step) as usize))
        };
        let (steps, absent) =
            (steps_to(entries), if self.learned.is_missing_zero { 0.0 } else { f64::NAN });
        crate::TooLarge::check(
            "values in the series",
            steps.saturating_mul(span.variables.len()),
            200_000_000,
        )?;
        let mut values = Samples::from_fn(steps, span.variables.len(), |_, _| absent);
        for (entry, step) in entries.iter().filter_map(step_of) {
            let cells = values.row_mut(step).iter_mut().zip(&span.variables);
            cells.for_each(|(cell, &variable)| {
                *cell = Some(self.value(entry, variable))
                    .filter(|value| !value.is_nan())
                    .unwrap_or(absent)
            });
        }
        let onward = &placed.entries[span.entries.start..];
        let width = self.learned.known.iter().map(super::KnownColumn::width).sum();
        let known = (width > 0).then(|| {
            let mut known = Samples::from_fn(steps_to(onward), width, |_, _| f64::NAN);
            for (entry, step) in onward.iter().filter_map(step_of).filter(|(entry, _)| entry.is_own)
            {
                let inputs = self
                    .learned
                    .known
                    .iter()
                    .zip(&self.rows.known)
                    .flat_map(|(known, numbers)| known.inputs(numbers.values[entry.row]));
                known.row_mut(step).iter_mut().zip(inputs).for_each(|(cell, input)| *cell = input);
            }
            known
        });
        let changes = self.clock_changes(entries, placed, first_step);
        let mut learned = self.learned_after(before, entries, &span.variables);
        if let (Some(hour), true) = (calendar.hour(), !placed.is_continued) {
            learned.timeline.has_local_day =
                local_day::follows_clock(&values, 24 * hour, hour, &changes);
        }
        self.note_gaps(&learned, &values, notes);
        let mut closed = entries
            .iter()
            .filter(|(entry, tick)| self.rows.has_value(*entry) && !calendar.is_open(*tick));
        notes.extend(closed.next().map(|(entry, _)| Note::ClosedRows {
            count: 1 + closed.count(),
            line: self.rows.line(entry.row),
        }));
        if !learned.timeline.has_local_day || changes.is_empty() {
            return Ok(History { learned, values, known, steps_behind: 0 });
        }
        let local = |rows: &Samples| local_day::on_local_days(rows, &changes);
        Ok(History {
            learned,
            values: local(&values),
            known: known.as_ref().map(local),
            steps_behind: 0,
        })
    }

    /// Where the local clock jumps by an hour between these entries, or after an earlier table's end.
    fn clock_changes(
        &self,
        entries: &[(Entry, u64)],
        placed: &Placed,
        first_step: u64,
    ) -> Vec<ClockChange> {
        let timeline = &placed.timeline;
        let (Some(clock), Some(hour)) = (&self.rows.clock, timeline.calendar.hour()) else {
            return Vec::new();
        };
        let local = |time: f64, offset: Option<i16>| {
            (time + 60.0 * f64::from(offset.unwrap_or(0))) / 3600.0
        };
        let lead = |&(entry, tick): &(Entry, u64)| {
            local(clock.times.values[entry.row], clock.offsets.get(entry.row).copied())
                - tick as f64 / hour as f64
        };
        let mut before = placed.is_continued.then(|| local(timeline.last, timeline.offset));
        let change = |entry: &(Entry, u64)| {
            let hours = (lead(entry) - before.replace(lead(entry))?).round() as isize;
            (hours.abs() == 1).then(|| ClockChange {
                step: (entry.1 - first_step) as usize,
                shift: hours * hour as isize,
            })
        };
        entries.iter().filter_map(change).collect()
    }

    fn learned_after(
        &self,
        before: LearnedPart,
        entries: &[(Entry, u64)],
        variables: &[usize],
    ) -> LearnedPart {
        let LearnedPart { key, names, mut timeline, mut ledger, .. } = before;
        let (clock, mut stamped) =
            (self.rows.clock.as_ref(), Vec::from_iter(entries.iter().map(|&(entry, _)| entry)));
        // An hour that came twice is recorded in the order of its stamps.
        clock.iter().for_each(|clock| {
            stamped.sort_by(|a, b| clock.times.values[a.row].total_cmp(&clock.times.values[b.row]))
        });
        stamped
            .into_iter()
            .filter_map(|entry| self.ledger_entry(entry, variables))
            .for_each(|entry| ledger.record(entry));
        if let Some(&(entry, tick)) = entries.last() {
            timeline = Timeline {
                last: clock
                    .map_or(timeline.last + tick as f64, |clock| clock.times.values[entry.row]),
                offset: timeline.offset.map(|offset| {
                    clock.and_then(|clock| clock.offsets.get(entry.row).copied()).unwrap_or(offset)
                }),
                calendar: timeline.calendar.counted_from(tick),
                ..timeline
            };
        }
        LearnedPart { key, names, timeline, ledger, lacks_rows: false }
    }

    fn note_gaps(&self, learned: &LearnedPart, values: &Samples, notes: &mut Vec<Note>) {
        for (at, column) in learned.names.iter().enumerate() {
            let mut gaps = values.column(at).enumerate().filter(|(_, value)| value.is_nan());
            if let Some((step, _)) = gaps.next() {
                let time = learned
                    .timeline
                    .label(step as i64 + 1 - values.len() as i64)
                    .unwrap_or_default();
                notes.push(Note::MissingValues {
                    column: column.clone(),
                    count: 1 + gaps.count(),
                    time,
                });
            }
        }
    }

    fn check_gaps(&self, history: &History, span: &Span, placed: &Placed) -> Result<()> {
        for (at, &variable) in span.variables.iter().enumerate() {
            let (missing, rows) = (
                history.values.column(at).filter(|value| value.is_nan()).count(),
                history.values.len(),
            );
            if 2 * missing > rows {
                let fault = Fault::ManyGaps { column: self.names[variable].clone(), missing, rows };
                return Err(self.rows.error_at(
                    &self.rows.variables[variable],
                    placed.entries[span.entries.start].0.row,
                    fault,
                ));
            }
        }
        Ok(())
    }
}

/// Tells each part by how many steps it ends before the latest.
fn align(parts: &mut [History]) {
    let ends = parts
        .iter()
        .map(|part| &part.learned.timeline)
        .max_by(|a, b| a.last.total_cmp(&b.last))
        .cloned();
    for part in parts {
        part.steps_behind =
            ends.as_ref().map_or(0, |latest| part.learned.timeline.steps_until(latest));
    }
}

//! Puts one series' rows in order of time, and on their calendar.

use super::rows::{Rows, Stamps};
use super::{Histories, Timeline};
use crate::series::calendar::clock_changes::{follow_local_clock, on_local_clock, without_changes};
use crate::series::calendar::{Calendar, Misfit, most_steps};
use crate::{Error, Fault, Note, Result};

/// One time of a series.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    /// The table's row that has this time.
    pub(super) row: usize,
    /// If not, the row is another series', and this one has no values then.
    pub(super) is_own: bool,
}

/// Times on a calendar.
pub(super) struct Placed {
    /// The calendar counts from the first entry, or from the end of what was learned before.
    pub(super) timeline: Timeline,
    /// Each with its tick, oldest first.
    pub(super) entries: Vec<(Entry, u64)>,
    /// Whether it counts from such an end.
    pub(super) is_continued: bool,
}

impl Histories {
    /// A series' rows by their stamps, each time once.
    pub(super) fn sorted(&self, series: usize, notes: &mut Vec<Note>) -> Result<Vec<Entry>> {
        let (table, mut rows) = (&self.rows, Vec::from_iter(self.rows.series[series].rows()));
        let own = |row| Entry { row, is_own: true };
        let Some(clock) = &table.clock else { return Ok(rows.into_iter().map(own).collect()) };
        let time = |row: &usize| clock.times.values[*row];
        if !rows.is_sorted_by_key(time) {
            notes.push(Note::Sorted { column: clock.name.clone() });
            // Of two equal times, a table that is newest first has the earlier one second.
            if rows.first().map(time) > rows.last().map(time) {
                rows.reverse();
            }
            rows.sort_by(|a, b| time(a).total_cmp(&time(b)));
        }
        let given = rows.len();
        if rows.windows(2).any(|pair| time(&pair[0]) == time(&pair[1])) {
            rows = table.without_repeats(clock, &rows)?;
        }
        notes.extend(
            (rows.len() < given).then_some(Note::DroppedRepeats { count: given - rows.len() }),
        );
        let mut entries: Vec<_> = rows.iter().copied().map(own).collect();
        let begins = rows.first().map_or(f64::MIN, time);
        let is_absent = |row: &&usize| {
            time(row) > begins
                && rows.binary_search_by(|own| time(own).total_cmp(&time(row))).is_err()
        };
        let earlier = self
            .earlier_parts(series)
            .iter()
            .map(|&part| self.learned.parts[part].timeline.last)
            .reduce(f64::min);
        let is_absent = |row: &&usize| match earlier {
            Some(last) => time(row) > last && (time(row) < begins || is_absent(row)),
            None => is_absent(row),
        };
        entries.extend(
            table.shared_times.iter().filter(is_absent).map(|&row| Entry { row, is_own: false }),
        );
        if entries.len() > rows.len() {
            entries.sort_by(|a, b| time(&a.row).total_cmp(&time(&b.row)));
        }
        Ok(entries)
    }

    /// Learns the entries' calendar, or puts them on the one that goes on `after` an earlier table.
    pub(super) fn place(
        &self,
        entries: &[Entry],
        after: Option<&Timeline>,
        notes: &mut Vec<Note>,
    ) -> Result<Placed> {
        let Some(clock) = &self.rows.clock else { return Ok(self.rows.counted(entries, after)) };
        if after.is_none() && entries.len() < 2 {
            return Err(Error::Unsupported("the series is too short: it has one row".into()));
        }
        let (mut timeline, times) = clock.even_times(entries, after);
        let lead = usize::from(after.is_some());
        let mut order: Vec<_> = (0..times.len()).collect();
        order[lead..].sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        let stamp = |at: usize| clock.times.values[entries[at - lead].row];
        let is_changed = |&at: &usize| {
            clock.offsets.is_empty()
                && at > lead
                && times[at] - stamp(at) != times[at - 1] - stamp(at - 1)
        };
        notes.extend(
            (0..times.len())
                .find(is_changed)
                .map(|at| Note::ClockChange { time: clock.text(entries[at - lead].row) }),
        );
        let (times, entries): (Vec<_>, Vec<_>) = (
            order.iter().map(|&at| times[at]).collect(),
            order[lead..].iter().map(|at| entries[at - lead]).collect(),
        );

        let ticks = match after {
            Some(after) => after.calendar.ticks(&times).and_then(|ticks| {
                let widest =
                    (1..ticks.len()).max_by_key(|&at| ticks[at] - ticks[at - 1]).unwrap_or(0);
                (after.calendar.open_before(ticks[entries.len()]) <= most_steps(times.len() as u64))
                    .then_some(ticks)
                    .ok_or(Misfit::Sparse(widest))
            }),
            None => Calendar::learn(&times, clock.are_dates, self.learned.is_missing_zero).map(
                |(mut calendar, ticks)| {
                    let valued = entries
                        .iter()
                        .zip(&ticks)
                        .filter(|(entry, _)| self.rows.has_value(**entry));
                    let valued: Vec<_> = valued.map(|(_, &tick)| tick).collect();
                    if valued.len() < ticks.len() && !self.learned.is_missing_zero {
                        calendar.close_blank_times(times[0], &valued);
                    }
                    notes.extend(calendar.note());
                    timeline.calendar = calendar;
                    ticks
                },
            ),
        };
        let ticks = ticks.map_err(|misfit| {
            let (Misfit::Uneven(at) | Misfit::Sparse(at)) = misfit;
            let row = entries[at - lead].row;
            let from = (at - lead).checked_sub(1).map(|before| clock.text(entries[before].row));
            let (from, to) =
                (from.or_else(|| after?.label(0)).unwrap_or_default(), clock.text(row));
            let fault = if misfit == Misfit::Uneven(at) {
                Fault::UnevenTime { from, to }
            } else {
                Fault::ManyMissingRows { from, to }
            };
            self.rows.error_at(&clock.times, row, fault)
        })?;
        Ok(Placed {
            timeline,
            is_continued: after.is_some(),
            entries: entries.into_iter().zip(ticks.into_iter().skip(lead)).collect(),
        })
    }
}

impl Rows {
    pub(super) fn has_value(&self, entry: Entry) -> bool {
        entry.is_own && self.variables.iter().any(|column| !column.values[entry.row].is_nan())
    }

    fn without_repeats(&self, clock: &Stamps, rows: &[usize]) -> Result<Vec<usize>> {
        let entries: Vec<_> = rows.iter().map(|&row| Entry { row, is_own: true }).collect();
        let times: Vec<_> = if clock.offsets.is_empty() {
            clock.even_times(&entries, None).1
        } else {
            rows.iter().map(|&row| clock.times.values[row]).collect()
        };
        let mut kept = vec![rows[0]];
        for (pair, times) in rows.windows(2).zip(times.windows(2)) {
            let is_same = |column: &super::rows::Numbers| {
                column.values[pair[0]].total_cmp(&column.values[pair[1]]).is_eq()
            };
            if times[0] != times[1] {
                kept.push(pair[1]);
            } else if !self.variables.iter().chain(&self.known).all(is_same) {
                let (row, line) = (pair[0].max(pair[1]), self.line(pair[0].min(pair[1])));
                return Err(self.error_at(
                    &clock.times,
                    row,
                    Fault::RepeatedTime { time: clock.text(row), line, differs: true },
                ));
            }
        }
        Ok(kept)
    }

    /// Without a time, each row is a step. So is an empty line, unless the table is spaced out.
    fn counted(&self, entries: &[Entry], after: Option<&Timeline>) -> Placed {
        let lines = || entries.iter().map(|entry| self.line(entry.row) as u64);
        let (first, lead) = (lines().next().unwrap_or(0), u64::from(after.is_some()));
        let gaps = lines().zip(lines().skip(1)).filter(|(above, below)| below - above > 1).count();
        let is_few = 2 * gaps < entries.len() - entries.len().min(1)
            && lines().next_back().unwrap_or(0) - first < 2 * entries.len() as u64;
        let tick = |(at, line): (u64, u64)| {
            lead + if self.are_empty_lines_missing && is_few { line - first } else { at }
        };
        let timeline = after.cloned().unwrap_or_else(|| Timeline::new(None, 1.0));
        Placed {
            timeline,
            is_continued: after.is_some(),
            entries: entries.iter().copied().zip((0..).zip(lines()).map(tick)).collect(),
        }
    }
}

impl Stamps {
    /// The times in which the steps are even, after that of an earlier table's end, if there is one. The
    /// timeline is that table's, or else has no calendar yet.
    fn even_times(&self, entries: &[Entry], after: Option<&Timeline>) -> (Timeline, Vec<f64>) {
        let times: Vec<_> = after
            .map(|after| after.last)
            .into_iter()
            .chain(entries.iter().map(|entry| self.times.values[entry.row]))
            .collect();
        let own = entries.iter().filter_map(|entry| self.offsets.get(entry.row).copied());
        let offsets: Vec<_> =
            after.map(|after| after.offset.unwrap_or(0)).into_iter().chain(own).collect();
        let timeline = after.cloned().unwrap_or_else(|| Timeline {
            order: self.order,
            offset: offsets.first().copied(),
            is_local: !offsets.is_empty() && follow_local_clock(&times, &offsets),
            fiscal: self.fiscal.clone(),
            ..Timeline::new(Some(self.name.clone()), 0.0)
        });
        let times = match timeline.offset {
            _ if self.offsets.is_empty() => {
                if self.are_dates {
                    without_changes(&times)
                } else {
                    times
                }
            }
            Some(_) if timeline.is_local => on_local_clock(&times, &offsets),
            // Any one offset keeps the steps even, and this one keeps the weekdays about right.
            offset => on_local_clock(&times, &vec![offset.unwrap_or(0); times.len()]),
        };
        (timeline, times)
    }
}

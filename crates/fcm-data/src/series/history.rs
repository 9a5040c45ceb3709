//! Makes the one unbroken series that a forecast needs, and mends what it safely can.

use super::clock::Clock;
use super::variables::Columns;
use super::{TimeStep, Timeline};
use crate::resume::{KnownRows, Ledger, LedgerEntry};
use crate::schema::{ColumnChoice, Hints, Inferred, Notation, Schema, Spelling};
use crate::{Column, Error, Fault, Frame, Note, Result, Samples};

/// At most one row in so many may be filled in, and in any case two.
const FILLED_AMONG: usize = 5;

/// Choices that a table cannot make for itself. Columns go by name.
#[derive(Clone, Debug, Default)]
pub struct HistoryHints {
    /// How it is written.
    pub spelling: Spelling,
    /// Which column orders the rows. With none, they are equal steps as they stand.
    pub time: ColumnChoice,
    /// The variables, in this order. By default, every column of numbers.
    pub columns: Vec<String>,
    /// A series that this one continues. Its rows are left out.
    pub after: Option<Learned>,
    /// What becomes of those rows, where that is unclear.
    pub known_rows: Option<KnownRows>,
}

/// What a model remembers of the series that it has learned.
#[derive(Clone, Debug, PartialEq)]
pub struct Learned {
    /// Where it ends.
    pub timeline: Timeline,
    /// How its time and its variables are written. It may be empty.
    pub schema: Schema,
    /// Its rows. It may be empty.
    pub ledger: Ledger,
}

/// A series in equal steps, oldest first.
#[derive(Clone, Debug)]
pub struct History {
    /// The variables.
    pub names: Vec<String>,
    /// A row for each step.
    pub values: Samples,
    /// What a model must remember of it, to go on later.
    pub learned: Learned,
    /// What each of the table's columns is.
    pub schema: Schema,
    /// What was mended, left out or assumed.
    pub notes: Vec<Note>,
}

struct Mender<'a> {
    frame: &'a Frame,
    variables: Vec<&'a Column>,
    clock: Option<Clock<'a>>,
    hints: &'a HistoryHints,
    ledger: Ledger,
    notes: Vec<Note>,
}

/// Rows are sorted by time and exact repeats dropped. A missing row or value repeats the one before, so
/// that nothing comes from the future.
///
/// # Errors
/// If the times have no even step, two rows disagree about one time, or a variable has a cell that is no number.
pub fn history(frame: &Frame, hints: &HistoryHints) -> Result<History> {
    let table = read(frame, hints)?;
    let time = match hints.after.as_ref().map(|after| &after.timeline.name) {
        Some(None) => ColumnChoice::Absent,
        Some(Some(name)) if table.frame.find(name).is_ok() => ColumnChoice::Named(name.clone()),
        _ => hints.time.clone(),
    };
    let (columns, mut notes) = (Columns::new(&table, &hints.columns, &time)?, table.notes.clone());
    let clock = columns.clock(&[])?;
    let mut used = clock.as_ref().map_or_else(Vec::new, |clock| clock.columns.clone());
    used.iter().try_for_each(|&index| table.check(index).map(drop))?;
    let order = used.iter().find_map(|&index| match table.schema.fields[index].notation {
        Notation::Date(format) => format.order,
        _ => None,
    });
    if let (Some((index, count)), ColumnChoice::Recognised, None) = (columns.turns(), &time, &clock)
    {
        return Err(columns.unclear_runs(index, count));
    }
    let variables = match &columns.kept[..] {
        [] => columns.variables(&used, clock.is_none().then_some(1), &mut notes)?,
        kept => columns.check(kept, &mut notes).map(|()| kept.to_vec())?,
    };
    used.extend(&variables);
    let variables: Vec<_> = variables.iter().map(|&index| columns.get(index)).collect();
    let names = variables.iter().map(|column| column.title()).collect();
    let ledger = hints.after.as_ref().map_or_else(Ledger::default, Learned::ledger);
    let mut mender = Mender { frame: &table.frame, variables, clock, hints, ledger, notes };
    let rows = mender.new_rows()?;
    let (rows, timeline) = mender.steps(rows)?;
    let values = mender.values(&rows)?;
    let (timeline, schema) = match &hints.after {
        Some(after) => {
            (Timeline { last: timeline.last, ..after.timeline.clone() }, after.schema.clone())
        }
        None => (
            Timeline { order, ..timeline },
            Schema {
                fields: used.iter().map(|&index| table.schema.fields[index].clone()).collect(),
            },
        ),
    };
    let Mender { ledger, notes, .. } = mender;
    Ok(History {
        names,
        values,
        learned: Learned { timeline, schema, ledger },
        schema: table.schema.clone(),
        notes,
    })
}

/// A continuation is written as the series was.
fn read(frame: &Frame, hints: &HistoryHints) -> Result<Inferred> {
    let mut table =
        Hints { spelling: hints.spelling.clone(), keep: hints.columns.clone(), ..Hints::default() };
    let Some(after) = &hints.after else { return Schema::infer(frame, &table) };
    table.spelling.date_order = table.spelling.date_order.or(after.timeline.order);
    let present = after
        .schema
        .fields
        .iter()
        .map(|field| field.name.as_str())
        .filter(|name| frame.find(name).is_ok());
    let reading = after.schema.only(present).read(frame, &table.spelling)?;
    table
        .spelling
        .not_missing
        .extend(after.schema.fields.iter().flat_map(|field| field.missing.except.clone()));
    let mut inferred = Schema::infer(&reading.frame, &table)?;
    inferred.notes.splice(..0, reading.notes);
    Ok(inferred)
}

impl Learned {
    fn ledger(&self) -> Ledger {
        let is_unrecorded = self.ledger.is_empty() && self.timeline.name.is_some();
        if is_unrecorded { Ledger::until(self.timeline.last) } else { self.ledger.clone() }
    }
}

impl Mender<'_> {
    fn after(&self) -> Option<&Timeline> {
        self.hints.after.as_ref().map(|after| &after.timeline)
    }

    /// The rows that the model has not learned, oldest first, without those before every variable has
    /// begun and those after all have ended.
    fn new_rows(&mut self) -> Result<Vec<usize>> {
        let mut rows = self.sorted()?;
        let given = rows.len();
        while rows
            .pop_if(|row| self.variables.iter().all(|column| column.values.is_missing(*row)))
            .is_some()
        {}
        let ended = given - rows.len();
        let entry = |&row: &usize| {
            let numbers = self
                .variables
                .iter()
                .map(|column| column.values.numbers().map_or(0.0, |numbers| numbers[row]));
            LedgerEntry::new(self.clock.as_ref().map(|clock| clock.times[row]), numbers, "")
        };
        let entries: Vec<_> = rows.iter().map(entry).collect();
        let known = self.count_known(&rows, &entries).map_err(Box::new)?;
        entries[known..].iter().for_each(|&entry| self.ledger.record(entry));
        self.notes.extend((known > 0).then_some(Note::KnownRows { count: known }));
        rows.drain(..known);

        let blanks =
            |column: &Column| rows.iter().take_while(|&&row| column.values.is_missing(row)).count();
        let latest = self.variables.iter().max_by_key(|column| blanks(column));
        let late = latest.map_or(0, |column| blanks(column));
        if let Some(column) =
            latest.filter(|_| late > 0 && (self.after().is_some() || 2 * late > rows.len()))
        {
            return Err(self.frame.error_at(column, rows[0], Fault::LateColumn));
        }
        rows.drain(..late);
        self.notes.extend((ended + late > 0).then_some(Note::Trimmed { count: ended + late }));
        Ok(rows)
    }

    fn count_known(
        &self,
        rows: &[usize],
        entries: &[LedgerEntry],
    ) -> Result<usize, crate::resume::Conflict> {
        let (lines, mut known) = (self.frame.lines(), 0);
        let mut overlap = self.ledger.overlap(
            entries,
            rows.first().map_or(0, |&row| lines[row]),
            self.hints.known_rows,
        )?;
        while known < rows.len() && overlap.is_known(entries[known], lines[rows[known]])? {
            known += 1;
        }
        overlap.finish().map(|()| known)
    }

    /// The rows in order of time, each time once.
    fn sorted(&mut self) -> Result<Vec<usize>> {
        let all: Vec<_> = (0..self.frame.rows()).collect();
        let Some(clock) = &self.clock else {
            if let Some(name) = self.after().and_then(|after| after.name.clone()) {
                return Err(Error::NoColumn(name));
            }
            self.notes.push(Note::FileOrder);
            return Ok(all);
        };
        let mut rows = clock.sorted(&all);
        self.notes.extend((rows != all).then(|| Note::Sorted { column: clock.name() }));
        let differ = |pair: &&[usize]| {
            let differs =
                |column: &&Column| column.values.text(pair[0]) != column.values.text(pair[1]);
            clock.times[pair[0]] == clock.times[pair[1]] && self.variables.iter().any(differs)
        };
        if let Some(pair) = rows.windows(2).find(differ) {
            return Err(clock.repeated(pair[0], pair[1], true));
        }
        rows.dedup_by_key(|row| clock.times[*row]);
        self.notes.extend(
            (rows.len() < all.len())
                .then_some(Note::DroppedRepeats { count: all.len() - rows.len() }),
        );
        Ok(rows)
    }

    /// The table's row for each step, where a missing step repeats the row before.
    fn steps(&mut self, rows: Vec<usize>) -> Result<(Vec<usize>, Timeline)> {
        let last_before = self.after().map_or(0.0, |after| after.last);
        let Some(clock) = &self.clock else {
            let last = last_before + rows.len() as f64;
            return Ok((
                rows,
                Timeline { name: None, last, step: TimeStep::Number(1.0), order: None },
            ));
        };
        let (step, times) = (self.step(clock, &rows)?, &clock.times);
        let (mut steps, mut filled) = (Vec::from_iter(rows.first().copied()), 0_usize);
        for pair in rows.windows(2) {
            let missing = step
                .count(times[pair[0]], times[pair[1]])
                .ok_or_else(|| clock.uneven(pair[0], pair[1]))?
                - 1;
            if missing > 0 {
                let (from, to) = (clock.text(pair[0]), clock.text(pair[1]));
                self.notes.extend(
                    (filled == 0).then(|| Note::FilledRows { from: from.clone(), to: to.clone() }),
                );
                filled = filled.saturating_add(missing);
                if filled > most_filled(rows.len()) {
                    return Err(clock.error_at(pair[1], Fault::ManyMissingRows { from, to }));
                }
            }
            steps.extend(std::iter::repeat_n(pair[0], missing).chain([pair[1]]));
        }
        self.notes.extend((step == TimeStep::WorkingDays).then_some(Note::WorkingDays));
        let last = rows.last().map_or(last_before, |&row| times[row]);
        Ok((steps, Timeline { name: Some(clock.name()), last, step, order: None }))
    }

    fn step(&self, clock: &Clock<'_>, rows: &[usize]) -> Result<TimeStep> {
        let first = rows.first().copied().unwrap_or(0);
        let Some(after) = self.after() else {
            let times: Vec<_> = rows.iter().map(|&row| clock.times[row]).collect();
            return match TimeStep::between(&times, clock.are_dates) {
                None => Err(Error::Unsupported("the series is too short: it has one row".into())),
                Some(TimeStep::Months { count: 13, .. }) => {
                    Err(clock.error_at(first, Fault::FiscalYear { found: clock.text(first) }))
                }
                Some(step) => Ok(step),
            };
        };
        if !rows.is_empty() && after.step.count(after.last, clock.times[first]) != Some(1) {
            let needed = after.label(1).unwrap_or_default();
            return Err(clock.error_at(first, Fault::NotNext { found: clock.text(first), needed }));
        }
        Ok(after.step)
    }

    fn values(&mut self, rows: &[usize]) -> Result<Samples> {
        let mut all = Samples::from_fn(rows.len(), self.variables.len(), |_, _| 0.0);
        for (at, column) in self.variables.iter().enumerate() {
            let (numbers, mut last) = (column.values.numbers().unwrap_or_default(), 0.0);
            for (values, &row) in all.rows_mut().zip(rows) {
                last = if numbers[row].is_nan() { last } else { numbers[row] };
                values[at] = last;
            }
            let gaps: Vec<_> = rows.iter().filter(|&&row| numbers[row].is_nan()).collect();
            let Some(&&first) = gaps.first() else { continue };
            if gaps.len() > most_filled(rows.len()) {
                let fault = Fault::ManyGaps {
                    column: column.title(),
                    missing: gaps.len(),
                    rows: rows.len(),
                };
                return Err(self.frame.error_at(column, first, fault));
            }
            self.notes.push(Note::FilledValues {
                column: column.title(),
                count: gaps.len(),
                line: self.frame.lines()[first],
            });
        }
        Ok(all)
    }
}

fn most_filled(rows: usize) -> usize {
    (rows / FILLED_AMONG).max(2)
}

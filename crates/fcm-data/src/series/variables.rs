//! Tells which of a series' columns are its variables.

use super::clock::Clock;
use super::runs::{count_in_blocks, count_in_turns};
use crate::schema::roles::{cycle, is_epoch, is_regular, is_unnamed};
use crate::schema::{ColumnChoice, Inferred, Role};
use crate::{Column, Error, Fault, Note, Result, Values, looks_like_number};

/// A series' table, and the columns that the user calls variables.
pub(super) struct Columns<'a> {
    pub(super) table: &'a Inferred,
    pub(super) kept: Vec<usize>,
    pub(super) time: &'a ColumnChoice,
}

impl<'a> Columns<'a> {
    pub(super) fn new(
        table: &'a Inferred,
        keep: &[String],
        time: &'a ColumnChoice,
    ) -> Result<Self> {
        let kept = keep.iter().map(|name| table.frame.find(name)).collect::<Result<_>>()?;
        Ok(Self { table, kept, time })
    }

    pub(super) fn get(&self, index: usize) -> &'a Column {
        &self.table.frame.columns()[index]
    }

    pub(super) fn role(&self, index: usize) -> Role {
        self.table.schema.fields[index].role
    }

    /// The columns that have a value, and that the user has not called variables.
    pub(super) fn free(&self) -> impl Iterator<Item = usize> {
        (0..self.table.frame.columns().len())
            .filter(|index| self.role(*index) != Role::Empty && !self.kept.contains(index))
    }

    /// The clock, unless it would take the only column of numbers.
    pub(super) fn clock(&self, taken: &[usize]) -> Result<Option<Clock<'a>>> {
        let free: Vec<_> = self.free().filter(|index| !taken.contains(index)).collect();
        let mut numeric = free.iter().filter(|&&index| self.get(index).values.numbers().is_some());
        let is_lone_counter =
            numeric.next().is_some_and(|&index| self.role(index) == Role::Counter)
                && numeric.next().is_none();
        let free: Vec<_> = free
            .iter()
            .copied()
            .filter(|&index| {
                !(is_lone_counter && self.kept.is_empty() && self.role(index) == Role::Counter)
            })
            .collect();
        Clock::find(self.table, self.time, &free)
    }

    /// The variables among the columns that are not `taken`. `runs` is how many the table is known to have,
    /// if other columns might name them.
    pub(super) fn variables(
        &self,
        taken: &[usize],
        runs: Option<usize>,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<usize>> {
        let mut variables = Vec::new();
        for index in (0..self.table.frame.columns().len()).filter(|index| !taken.contains(index)) {
            match self.why_no_variable(index, runs)? {
                Some(Note::LeftOut { role: Role::Empty, .. })
                    if is_unnamed(&self.get(index).name) => {}
                Some(note) => notes.push(note),
                None => variables.push(index),
            }
        }
        Ok(variables)
    }

    /// Refuses variables that cannot be read.
    pub(super) fn check(&self, variables: &[usize], notes: &mut Vec<Note>) -> Result<()> {
        for &index in variables {
            notes.extend_from_slice(self.table.check(index)?);
        }
        self.check_kinds(variables)
    }

    /// Refuses variables that hold no numbers.
    pub(super) fn check_kinds(&self, variables: &[usize]) -> Result<()> {
        for &index in variables {
            let column = self.get(index);
            if column.values.numbers().is_none() {
                return Err(self.table.frame.error_at(
                    column,
                    0,
                    Fault::UnreadValue { found: column.excerpt(0) },
                ));
            } else if self.role(index) == Role::Empty {
                self.table.check(index)?;
                return Err(self.table.frame.error_at(
                    column,
                    0,
                    Fault::Gap { column: column.title() },
                ));
            }
        }
        if variables.is_empty() {
            Err(Error::Empty("column that holds the numbers of a variable"))
        } else {
            Ok(())
        }
    }

    fn why_no_variable(&self, index: usize, runs: Option<usize>) -> Result<Option<Note>> {
        let (column, role) = (self.get(index), self.role(index));
        if self.kept.contains(&index) {
            return Ok(None);
        }
        let named = count_in_blocks(column).filter(|_| role != Role::Time && runs.is_some());
        match (named, runs) {
            (Some(count), Some(1)) => return Err(self.unclear_runs(index, count)),
            (Some(count), Some(runs)) if count == runs => {
                return Ok(Some(Note::NamesRuns { column: column.title() }));
            }
            _ => {}
        }
        let no_variable = Note::NoVariable { column: column.title() };
        Ok(match (&column.values, role) {
            (_, Role::Empty) => self
                .table
                .check(index)
                .map(|_| Some(Note::LeftOut { column: column.title(), role }))?,
            (Values::Numbers(_), _) if *self.time == ColumnChoice::Absent => None,
            // A time that is not the clock and is uneven, such as that of each lap, is a measurement.
            (Values::Numbers(numbers), Role::Time) => (cycle(&column.name).is_some()
                || is_regular(numbers)
                || is_epoch(numbers)
                || numbers.iter().all(|number| *number == numbers[0]))
            .then_some(no_variable),
            (Values::Numbers(_), Role::Id) | (Values::Dates(_), _) => Some(no_variable),
            (Values::Numbers(_), _) => None,
            // With no time wanted, text that never repeats may be one that could not be read.
            (_, Role::Id) if *self.time == ColumnChoice::Absent => Some(no_variable),
            _ => self
                .refuse_data(column)
                .map(|()| Some(Note::LeftOut { column: column.title(), role }))?,
        })
    }

    /// A column of text whose values take turns, and how many there are.
    pub(super) fn turns(&self) -> Option<(usize, usize)> {
        self.free().find_map(|index| Some((index, count_in_turns(self.get(index))?)))
    }

    pub(super) fn unclear_runs(&self, index: usize, count: usize) -> Error {
        let column = self.get(index);
        self.table.frame.error_at(column, 0, Fault::UnclearRuns { column: column.title(), count })
    }

    /// Remarks are skipped. Text that looks like data is refused.
    fn refuse_data(&self, column: &Column) -> Result<()> {
        let labels = column.values.as_labels();
        let is_numeric = |text: &str| {
            text.trim_start_matches(['$', '€', '£', '<', '>', '~', '-', '(', ' '])
                .starts_with(|c: char| c.is_ascii_digit())
        };
        let is_odd = |text: &String| is_numeric(text) && !looks_like_number(text);
        let is_mostly_numeric = 2 * labels.levels().iter().filter(|text| is_numeric(text)).count()
            > labels.levels().len();
        match labels.levels().iter().position(is_odd).filter(|_| is_mostly_numeric) {
            Some(level) => {
                let row = labels.first_row(level);
                Err(self.table.frame.error_at(
                    column,
                    row,
                    Fault::UnreadValue { found: column.excerpt(row) },
                ))
            }
            None => Ok(()),
        }
    }
}

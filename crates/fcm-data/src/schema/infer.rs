//! The one function that guesses what a table's columns are.

use rayon::prelude::*;

use super::column::{Extent, Trouble, Typed};
use super::notation::{type_as_labels, type_columns};
use super::{Hints, Notation, Range, Role, Schema, Together, Totals, roles, target};
use crate::pipeline::TaskKind;
use crate::{Error, Fault, Frame, Note, NumberError, Result, Values};

/// So many measurements hardly rise without a tie.
const SORTED_ROWS: usize = 30;

/// A table that has been read by the schema that it shows.
#[derive(Clone, Debug)]
pub struct Inferred {
    /// It has a field for each of the frame's columns.
    pub schema: Schema,
    /// The records, without totals and footers. A cell that cannot be read is missing, so
    /// [`check`](Self::check) each column that is used.
    pub frame: Frame,
    /// What the targets are, if there are any.
    pub task: Option<TaskKind>,
    /// What was assumed of the table as a whole.
    pub notes: Vec<Note>,
    pub(crate) targets: Vec<usize>,
    /// The rows that have every target.
    pub(crate) labelled: Vec<usize>,
    pub(crate) together: Together,
    findings: Vec<Findings>,
}

#[derive(Clone, Debug)]
struct Findings {
    trouble: Option<Trouble>,
    unread_rows: Vec<usize>,
    notes: Vec<Note>,
}

impl Schema {
    /// Works out what each column is and how it is written, and reads the table by that.
    ///
    /// # Errors
    /// If a hint names no column, or the rows themselves are in doubt, as totals may be. A fault in one
    /// column waits for [`Inferred::check`].
    pub fn infer(frame: &Frame, hints: &Hints) -> Result<Inferred> {
        let find = |names: &[String]| {
            names.iter().map(|name| frame.find(name)).collect::<Result<Vec<_>>>()
        };
        let (targets, mut kept) = (find(&hints.targets)?, find(&hints.keep)?);
        let is_category = |&index: &usize| matches!(&frame.columns()[index].values, Values::Labels(labels) if labels.is_exact());
        kept.extend((0..frame.columns().len()).filter(|_| frame.is_typed()).filter(is_category));
        for given in &hints.spelling.units {
            frame.find(&given.column)?;
        }
        // A stream tells its totals row by row.
        let totals = if hints.is_beginning { Some(Totals::Keep) } else { hints.spelling.totals };
        let (source, mut typed, mut notes) =
            super::read::records(frame, totals, |frame| type_columns(frame, hints, &targets))?;
        typed.par_iter_mut().enumerate().for_each(|(index, Typed { field, column, .. })| {
            field.role = roles::role(column, kept.contains(&index) || targets.contains(&index));
        });
        let task = (!targets.is_empty()).then(|| task_kind(&typed, &targets, hints, &mut notes));
        if let (Some(TaskKind::Classification), &[index]) = (task, &targets[..])
            && matches!(&typed[index].field.notation, Notation::Number(format) if !format.unit.is_empty())
        {
            typed[index] = type_as_labels(&source, &source.columns()[index], hints);
        }
        let mut inferred = Inferred::new(&source, typed, targets, task, notes);
        inferred.hide_sorted_counters(&kept);
        inferred.doubt_sorted_numbers(&kept);
        inferred.together = inferred.find_groups(&hints.group, &kept)?;
        for (field, column) in inferred.schema.fields.iter_mut().zip(inferred.frame.columns()) {
            field.range =
                column.values.numbers().and_then(Range::of).filter(|_| field.role.is_informative());
        }
        Ok(inferred)
    }
}

fn task_kind(typed: &[Typed], targets: &[usize], hints: &Hints, notes: &mut Vec<Note>) -> TaskKind {
    let (None, &[index]) = (hints.task, targets) else {
        return hints.task.unwrap_or(TaskKind::Regression);
    };
    let inputs = typed
        .iter()
        .enumerate()
        .filter(|(at, other)| *at != index && other.field.role == Role::Number);
    let inputs: Vec<_> = inputs.filter_map(|(_, other)| other.column.values.numbers()).collect();
    let values = &typed[index].column.values;
    let kind = target::kind(values, &inputs, hints.is_beginning);
    if let Some(numbers) = values.numbers().filter(|numbers| target::could_be_classes(numbers)) {
        notes.extend(match (kind, roles::distinct(numbers).len()) {
            (_, 0) | (TaskKind::Classification, ..=2) => None,
            (TaskKind::Classification, count) => Some(Note::TargetTakenAsClasses { count }),
            (TaskKind::Regression, _) => Some(Note::TargetTakenAsAmounts),
        });
    }
    kind
}

impl Inferred {
    fn new(
        source: &Frame,
        typed: Vec<Typed>,
        targets: Vec<usize>,
        task: Option<TaskKind>,
        notes: Vec<Note>,
    ) -> Self {
        let split = |Typed { field, column, trouble, notes, unread_rows }| {
            (field, column, Findings { trouble, unread_rows, notes })
        };
        let (fields, columns, findings): (_, Vec<_>, _) = typed.into_iter().map(split).collect();
        let has_targets =
            |&row: &usize| targets.iter().all(|&index| !columns[index].values.is_missing(row));
        let labelled = (0..source.rows()).filter(has_targets).collect();
        let (schema, frame) = (Schema { fields }, source.with_columns(columns));
        Self { schema, frame, task, notes, targets, labelled, together: Together::None, findings }
    }

    /// Refuses a column that has a cell which cannot be read, or two readings. Otherwise it gives what
    /// was assumed of that column.
    pub fn check(&self, column: usize) -> Result<&[Note]> {
        self.check_from(column, Extent::Calendar)
    }

    /// As [`check`](Self::check), for a column of which only the order counts.
    pub(crate) fn check_order(&self, column: usize) -> Result<&[Note]> {
        self.check_from(column, Extent::Cells)
    }

    /// As [`check`](Self::check), but single cells may be unreadable, as in a stream.
    pub fn check_notation(&self, column: usize) -> Result<&[Note]> {
        self.check_from(column, Extent::Column)
    }

    /// Adds what an earlier reading of a column found.
    pub(super) fn add_findings(&mut self, column: usize, earlier: Typed) {
        let findings = &mut self.findings[column];
        findings.notes.splice(..0, earlier.notes);
        if earlier.trouble.is_some() {
            findings.trouble = earlier.trouble;
            findings.unread_rows = earlier.unread_rows;
            findings.unread_rows.retain(|&row| row < self.frame.rows());
        }
    }

    /// What was assumed of a column.
    pub(crate) fn notes_on(&self, column: usize) -> &[Note] {
        &self.findings[column].notes
    }

    /// The rows that stand in a column's way, each with its error, and the first error first. `source` is the
    /// table that was read. A fault that lies in no single rows is an error.
    pub(crate) fn faulty_rows(&self, source: &Frame, index: usize) -> Result<Vec<(usize, Error)>> {
        let Findings { trouble: Some(Trouble { error, .. }), unread_rows, .. } =
            &self.findings[index]
        else {
            return Ok(Vec::new());
        };
        let Error::At { place, fault } = error else { return Err(error.clone()) };
        let (column, in_source) =
            (&self.frame.columns()[index], Vec::from_iter(self.frame.rows_in(source)));
        let first = self.frame.lines().partition_point(|&line| line < place.row);
        let at = |row: usize, fault: Fault| (row, self.frame.error_at(column, row, fault));
        let unread = unread_rows.iter().map(|&row| {
            let found = source.columns()[index].excerpt(in_source[row]);
            at(
                row,
                match &**fault {
                    _ if row == first => Fault::clone(fault),
                    Fault::NotADate { .. } => Fault::NotADate { found },
                    _ => Fault::Number { found, problem: NumberError::NotANumber },
                },
            )
        });
        match (&**fault, column.values.numbers()) {
            (Fault::Number { .. } | Fault::NotADate { .. } | Fault::OtherUnit { .. }, _)
                if !unread_rows.is_empty() =>
            {
                Ok(unread.collect())
            }
            (Fault::UnclearCode { .. }, Some(numbers)) => {
                let coded = (0..numbers.len()).filter(|&row| numbers[row] == numbers[first]);
                Ok(coded.map(|row| at(row, Fault::clone(fault))).chain(unread).collect())
            }
            _ => Err(error.clone()),
        }
    }

    fn check_from(&self, column: usize, least: Extent) -> Result<&[Note]> {
        match &self.findings[column] {
            Findings { trouble: Some(trouble), .. } if trouble.extent >= least => {
                Err(trouble.error.clone())
            }
            Findings { notes, .. } => Ok(notes),
        }
    }

    /// The columns other than the targets that a model can learn from.
    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        let is_input = |index: &usize| {
            !self.targets.contains(index) && self.schema.fields[*index].role.is_informative()
        };
        (0..self.schema.fields.len()).filter(is_input)
    }

    /// Whole numbers that rise in every row of a file that was sorted by class may be a counter with gaps.
    fn doubt_sorted_numbers(&mut self, kept: &[usize]) {
        let columns = self.frame.columns();
        let rises =
            |numbers: &[f64]| numbers.is_sorted_by(|a, b| a < b) && roles::are_whole(numbers);
        let is_doubtful = |index: &usize| {
            self.schema.fields[*index].role == Role::Number
                && !kept.contains(index)
                && columns[*index].values.numbers().is_some_and(rises)
        };
        let doubtful = self.inputs().find(is_doubtful);
        if let (Some(task @ TaskKind::Classification), Some(index)) = (self.task, doubtful)
            && self.inputs().count() > 1
            && self.frame.rows() >= SORTED_ROWS
            && target::sorts_rows(&columns[self.targets[0]], task)
        {
            let error = self.frame.error_at(
                &columns[index],
                0,
                Fault::UnclearCounter { column: columns[index].title() },
            );
            self.findings[index].trouble.get_or_insert(Trouble { extent: Extent::Column, error });
        }
    }

    /// In a file that was sorted by its target, a counter gives that away. A lone one is what the user
    /// means to learn from, and so is a lone index.
    fn hide_sorted_counters(&mut self, kept: &[usize]) {
        let Some(task) = self.task else { return };
        let columns = self.frame.columns();
        let rises = |index: &usize| {
            columns[*index]
                .values
                .numbers()
                .is_some_and(|numbers| roles::counter_step(numbers).is_some())
        };
        let is_counter = |index: &usize| {
            self.schema.fields[*index].role == Role::Counter && !kept.contains(index)
        };
        let counters: Vec<_> = self.inputs().filter(is_counter).filter(rises).collect();
        let is_sorted =
            || self.targets.iter().any(|&index| target::sorts_rows(&columns[index], task));
        if (1..self.inputs().count()).contains(&counters.len()) && is_sorted() {
            counters.iter().for_each(|&index| self.schema.fields[index].role = Role::Id);
        }
        let indices: Vec<_> = (0..columns.len())
            .filter(|index| !self.targets.contains(index))
            .filter(rises)
            .collect();
        if let (0, &[only]) = (self.inputs().count(), &indices[..]) {
            self.schema.fields[only].role = Role::Counter;
        }
    }
}

impl Frame {
    /// The frame with every cell read as its column shows, and what was assumed. Dates and labels that
    /// have two readings stay as they were written, for a model's schema to settle.
    pub fn typed(&self, spelling: &super::Spelling) -> Result<(Self, Vec<Note>)> {
        let hints = Hints { spelling: spelling.clone(), ..Hints::default() };
        let (source, typed, mut notes) =
            super::read::records(self, spelling.totals, |frame| type_columns(frame, &hints, &[]))?;
        let mut columns = Vec::new();
        for (typed, written) in typed.into_iter().zip(source.columns()) {
            columns.push(match (typed.trouble, &typed.column.values) {
                (Some(trouble), Values::Numbers(_)) => return Err(trouble.error),
                (Some(_), _) => {
                    written.with(Values::Labels(written.values.as_labels().into_owned()))
                }
                (None, _) => typed.column,
            });
            notes.extend(typed.notes);
        }
        Ok((source.with_columns(columns), notes))
    }
}

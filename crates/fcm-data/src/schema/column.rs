//! Reads one column by its field, and keeps what stood in the way.

use std::borrow::Cow;

use super::dates::{self, DateFormat};
use super::labels::usual_spellings;
use super::numbers::{NumberFormat, Survey};
use super::{Case, Field, Missing, Notation, is_error_mark};
use crate::{Cells, Column, Error, Fault, Frame, Labels, Note, NumberError, Values};

/// The spellings of one column that get a note.
const MOST_MERGES: usize = 3;

/// A column that has been read as far as it can be. A cell that cannot is missing.
#[derive(Debug)]
pub(super) struct Typed {
    pub(super) field: Field,
    pub(super) column: Column,
    pub(super) unread_rows: Vec<usize>,
    pub(super) trouble: Option<Trouble>,
    pub(super) notes: Vec<Note>,
}

/// Why a column cannot be used as it stands.
#[derive(Clone, Debug)]
pub(super) struct Trouble {
    pub(super) extent: Extent,
    pub(super) error: Error,
}

/// What a trouble spoils, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Extent {
    /// Which days the dates are, though not their order.
    Calendar,
    /// Some rows.
    Cells,
    Column,
}

impl Typed {
    pub(super) fn new(
        source: &Column,
        notation: Notation,
        missing: Missing,
        values: Values,
    ) -> Self {
        let field =
            Field { notation: notation.clone(), missing, ..Field::new(&source.name, notation) };
        Self {
            field,
            column: source.with(values),
            unread_rows: Vec::new(),
            trouble: None,
            notes: Vec::new(),
        }
    }

    pub(super) fn numbers(
        frame: &Frame,
        (source, cells): (&Column, &Cells),
        survey: Survey,
        format: NumberFormat,
        missing: Missing,
    ) -> Self {
        let read = |row: usize| format.read(cells.get(row), cells.is_stored_number(row));
        let is_surveyed = format.agrees_with(&survey);
        let Survey { mut numbers, text_rows: mut unread_rows, .. } = survey;
        for (row, number) in numbers.iter_mut().enumerate().filter(|_| !is_surveyed) {
            if !number.is_nan() {
                *number = read(row).unwrap_or(f64::NAN);
                unread_rows.extend(number.is_nan().then_some(row));
            }
        }
        unread_rows.sort_unstable();
        let fault = unread_rows.first().and_then(|&row| Some((row, read(row).err()?)));
        let mut typed =
            Self::new(source, Notation::Number(format), missing, Values::Numbers(numbers));
        typed.unread_rows = unread_rows;
        if let Some((row, fault)) = fault {
            // A device's errors come and go. Any other text that keeps coming is a kind of row.
            let texts =
                typed.unread_rows.iter().filter(|&&row| !is_error_mark(cells.get(row))).count();
            let extent =
                if texts > 2 && 10 * texts > cells.len() { Extent::Column } else { Extent::Cells };
            typed.refuse(extent, frame.error_at(source, row, fault));
        }
        typed
    }

    /// Labels where numbers are needed.
    pub(super) fn no_numbers(frame: &Frame, source: &Column) -> Self {
        let values = Values::Numbers(vec![f64::NAN; frame.rows()]);
        let mut typed = Self::new(
            source,
            Notation::Number(NumberFormat::default()),
            Missing::default(),
            values,
        );
        if let Some(row) = (0..frame.rows()).find(|&row| !source.values.is_missing(row)) {
            let fault =
                Fault::Number { found: source.excerpt(row), problem: NumberError::NotANumber };
            typed.refuse(Extent::Column, frame.error_at(source, row, fault));
        }
        typed
    }

    /// Labels that are one by `case` get their most common spelling.
    pub(super) fn labels(source: &Column, labels: &Labels, case: Case, missing: Missing) -> Self {
        if labels.is_exact() {
            return Self::new(
                source,
                Notation::Label(case),
                missing,
                Values::Labels(labels.clone()),
            );
        }
        let (levels, usual) = (labels.levels(), usual_spellings(labels, case));
        let merged = labels.renamed(|level| Some(&levels[usual[level]]));
        let mut typed = Self::new(source, Notation::Label(case), missing, Values::Labels(merged));
        let note = |level: usize| Note::MergedLabel {
            column: source.title(),
            spelling: levels[level].clone(),
            label: levels[usual[level]].clone(),
        };
        typed.notes.extend(
            (0..levels.len()).filter(|&level| usual[level] != level).take(MOST_MERGES).map(note),
        );
        typed
    }

    pub(super) fn dates(
        frame: &Frame,
        source: &Column,
        labels: &Labels,
        format: DateFormat,
        missing: Missing,
    ) -> Self {
        let resolved = dates::resolve(labels, format);
        let dates: Vec<_> =
            labels.codes().iter().map(|&code| resolved.dates[code? as usize]).collect();
        let is_unread = |&row: &usize| dates[row].is_none() && labels.codes()[row].is_some();
        let unread_rows: Vec<_> = (0..dates.len()).filter(is_unread).collect();
        let mut typed =
            Self::new(source, Notation::Date(resolved.format), missing, Values::Dates(dates));
        if let Some(&row) = unread_rows.first() {
            let fault = Fault::NotADate { found: source.excerpt(row) };
            typed.refuse(Extent::Cells, frame.error_at(source, row, fault));
        }
        if let Some(rival) = resolved.rival {
            let row = labels.first_row(rival.level);
            let extent = if rival.reorders { Extent::Column } else { Extent::Calendar };
            let fault = Fault::UnclearDates { found: source.excerpt(row) };
            typed.refuse(extent, frame.error_at(source, row, fault));
        }
        typed.unread_rows = unread_rows;
        typed
    }

    /// Of several troubles, the widest counts, and then the first.
    pub(super) fn refuse(&mut self, extent: Extent, error: Error) {
        if self.trouble.as_ref().is_none_or(|trouble| trouble.extent < extent) {
            self.trouble = Some(Trouble { extent, error });
        }
    }

    /// Makes the numbers that its field takes for codes missing.
    pub(super) fn blank_codes(&mut self) {
        let Values::Numbers(numbers) = &mut self.column.values else { return };
        let mut codes = Vec::new();
        for number in numbers.iter_mut().filter(|number| self.field.is_code(**number)) {
            codes.push(std::mem::replace(number, f64::NAN));
        }
        codes.sort_by(f64::total_cmp);
        self.notes.extend(codes.chunk_by(|a, b| a == b).map(|same| Note::MissingCode {
            column: self.column.title(),
            code: same[0],
            count: same.len(),
        }));
    }
}

/// A column as labels, without the cells that mark a missing value. Typed labels have no such marks.
pub(super) fn marked_labels<'a>(
    values: &'a Values,
    is_missing: impl Fn(&str) -> bool,
) -> Cow<'a, Labels> {
    let labels = values.as_labels();
    if matches!(values, Values::Labels(_)) || !labels.levels().iter().any(|text| is_missing(text)) {
        return labels;
    }
    Cow::Owned(
        labels.renamed(|level| Some(&*labels.levels()[level]).filter(|text| !is_missing(text))),
    )
}

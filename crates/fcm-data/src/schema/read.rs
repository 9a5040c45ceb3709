//! Reads new rows by the schema of those that a model has learned.

use std::borrow::Cow;
use std::collections::HashMap;

use rayon::prelude::*;

use super::column::{Extent, Typed, marked_labels};
use super::notation::survey_columns;
use super::numbers::{NumberFormat, Plain, Survey};
use super::summaries::Rows;
use super::{DateFormat, Field, Hints, Inferred, Notation, Schema, Spelling, Totals};
use crate::{Cells, Column, Decimal, Frame, Note, Result, Values};

/// A value that lies so many widths of the training range outside it gets a note, and counts as lying there.
pub(crate) const FAR: f64 = 1.0;

/// A table that has been read by a stored schema.
#[derive(Clone, Debug)]
pub struct Reading {
    /// Its records. A column without a field is as it was.
    pub frame: Frame,
    /// What was assumed or left out.
    pub notes: Vec<Note>,
}

impl Schema {
    /// Reads the columns that have a field, and refuses a table that lacks one. What the table shows of
    /// its own decimal mark or order of dates outranks the schema's.
    ///
    /// # Errors
    /// [`Error::NoColumn`](crate::Error::NoColumn), or [`Error::At`](crate::Error::At) for a cell that its field cannot read.
    pub fn read(&self, frame: &Frame, spelling: &Spelling) -> Result<Reading> {
        let fields = self.fields_of(frame)?;
        let (source, typed, mut notes) =
            records(frame, spelling.totals, |frame| read_columns(frame, &fields, spelling))?;
        let mut columns = Vec::new();
        for typed in typed {
            if let Some(trouble) = typed.trouble {
                return Err(trouble.error);
            }
            notes.extend(typed.notes);
            columns.push(typed.column);
        }
        Ok(Reading { frame: source.with_columns(columns), notes })
    }

    /// Reads the columns that have a field, and infers the others. Faults wait for [`Inferred::check`].
    pub(crate) fn infer_further(&self, frame: &Frame, hints: &Hints) -> Result<Inferred> {
        let (fields, spelling) = (self.fields_of(frame)?, &hints.spelling);
        let (source, typed, notes) =
            records(frame, spelling.totals, |frame| read_columns(frame, &fields, spelling))?;
        let read = source.with_columns(typed.iter().map(|typed| typed.column.clone()).collect());
        let spelling = Spelling { totals: Some(Totals::Keep), ..spelling.clone() };
        let mut inferred = Self::infer(&read, &Hints { spelling, ..hints.clone() })?;
        inferred.notes.splice(..0, notes);
        typed
            .into_iter()
            .enumerate()
            .for_each(|(index, typed)| inferred.add_findings(index, typed));
        Ok(inferred)
    }

    /// This schema as it reads a stream that begins with these rows.
    pub fn adapted(&self, beginning: &Frame, spelling: &Spelling) -> Result<Self> {
        let fields = self.fields_of(beginning)?;
        let typed = read_columns(beginning, &fields, spelling);
        let adapt = |field: &Field| match &typed[beginning.find(&field.name)?] {
            Typed {
                trouble: Some(trouble),
                field: Field { notation: Notation::Number(_), .. },
                ..
            } if trouble.extent == Extent::Column => Err(trouble.error.clone()),
            typed => Ok(typed.field.clone()),
        };
        Ok(Self { fields: self.fields.iter().map(adapt).collect::<Result<_>>()? })
    }

    /// A note for each column of a table that has been read, if it has numbers far outside its range.
    pub(crate) fn far_values(&self, frame: &Frame) -> Vec<Note> {
        let note = |(column, field): (&Column, Option<&Field>)| {
            let range = field?.range.filter(|range| range.width() > 0.0)?;
            let numbers = column.values.numbers()?;
            let mut far =
                (0..numbers.len()).filter(|&row| range.widths_outside(numbers[row]) > FAR);
            let row = far.next()?;
            let (place, value, count) = (frame.place(column, row), numbers[row], 1 + far.count());
            Some(Note::FarOutside { place, value, low: range.low, high: range.high, count })
        };
        frame
            .columns()
            .iter()
            .zip(self.fields_of(frame).unwrap_or_default())
            .filter_map(note)
            .collect()
    }

    /// The field of each of a frame's columns.
    fn fields_of(&self, frame: &Frame) -> Result<Vec<Option<&Field>>> {
        let mut fields = vec![None; frame.columns().len()];
        let exact: HashMap<_, _> = frame
            .columns()
            .iter()
            .enumerate()
            .rev()
            .map(|(at, column)| (&column.name, at))
            .collect();
        for field in &self.fields {
            fields
                [exact.get(&field.name).map_or_else(|| frame.find(&field.name), |&at| Ok(at))?] =
                Some(field);
        }
        Ok(fields)
    }
}

/// A frame's records as they were written and as `read` reads them, and a note for each other row.
pub(super) fn records(
    frame: &Frame,
    totals: Option<Totals>,
    read: impl Fn(&Frame) -> Vec<Typed>,
) -> Result<(Cow<'_, Frame>, Vec<Typed>, Vec<Note>)> {
    let typed = read(frame);
    let (others, notes): (Vec<_>, Vec<_>) =
        Rows::new(frame, &typed).non_records(totals)?.into_iter().unzip();
    if others.is_empty() {
        return Ok((Cow::Borrowed(frame), typed, notes));
    }
    // Those rows have had a say in how the columns are read.
    drop(typed);
    let frame = frame.pick(
        &(0..frame.rows()).filter(|row| others.binary_search(row).is_err()).collect::<Vec<_>>(),
    );
    let typed = read(&frame);
    Ok((Cow::Owned(frame), typed, notes))
}

fn read_columns(frame: &Frame, fields: &[Option<&Field>], spelling: &Spelling) -> Vec<Typed> {
    let with_marks =
        |field: &Field| Field { missing: field.missing.clone().with(spelling), ..field.clone() };
    let fields: Vec<_> = fields.iter().map(|field| field.map(with_marks)).collect();
    let (surveys, table) = survey_columns(frame, |index| {
        fields[index]
            .as_ref()
            .filter(|field| matches!(field.notation, Notation::Number(_)))
            .map(|field| &field.missing)
    });
    let each =
        frame.columns().par_iter().zip(fields).zip(surveys).map(|((source, field), survey)| {
            let Some(field) = field else {
                return unchanged(source, &Field::numbers(&source.name));
            };
            let mut typed = match (&field.notation, &source.values, survey) {
                (Notation::Number(stored), Values::Cells(cells), Some(survey)) => {
                    let format = number_format(stored, &field, (cells, &survey), table, spelling);
                    let is_guessed =
                        format.implies_percent() && spelling.plain_unit(&field.name).is_none();
                    let mut typed = Typed::numbers(
                        frame,
                        (source, cells),
                        survey,
                        format,
                        field.missing.clone(),
                    );
                    typed
                        .notes
                        .extend(is_guessed.then(|| Note::Percentages { column: source.title() }));
                    typed
                }
                (Notation::Number(_), Values::Numbers(_), _)
                | (Notation::Date(_), Values::Dates(_), _) => unchanged(source, &field),
                (Notation::Number(_), ..) => Typed::no_numbers(frame, source),
                (Notation::Date(format), values, _) => {
                    let labels = marked_labels(values, |text| field.missing.marks_number(text));
                    let is_alike = format
                        .separator
                        .zip(labels.levels().first())
                        .is_none_or(|(mark, text)| text.contains(mark));
                    let format = DateFormat {
                        order: spelling.date_order.or(format.order.filter(|_| is_alike)),
                        ..*format
                    };
                    Typed::dates(frame, source, &labels, format, field.missing.clone())
                }
                (Notation::Label(_), values, _) => {
                    let labels = marked_labels(values, |text| field.missing.marks_label(text));
                    Typed::new(
                        source,
                        field.notation.clone(),
                        field.missing.clone(),
                        Values::Labels(labels.into_owned()),
                    )
                }
            };
            typed.field = Field { notation: typed.field.notation, ..field };
            typed.blank_codes();
            typed
        });
    each.collect()
}

fn unchanged(source: &Column, field: &Field) -> Typed {
    Typed::new(source, field.notation.clone(), field.missing.clone(), source.values.clone())
}

fn number_format(
    stored: &NumberFormat,
    field: &Field,
    (cells, survey): (&Cells, &Survey),
    table: Decimal,
    spelling: &Spelling,
) -> NumberFormat {
    let mut format = match field.range {
        Some(range) => stored.adapted(cells, survey, table, range),
        None => {
            NumberFormat { decimal: NumberFormat::infer(survey, table).decimal, ..stored.clone() }
        }
    };
    format.decimal = spelling.decimal.unwrap_or(format.decimal);
    format.plain = spelling.plain_unit(&field.name).map_or(format.plain, Plain::given);
    format
}

//! Reads a stream's columns from each row, by the model's schema.

use fcm_data::resume::LedgerEntry;
use fcm_data::schema::{Case, Field, Notation, Role, Schema, Spelling};
use fcm_data::{Decimal, Fault, Row};
use fcm_efs::MAX_VALUE;
use fcm_efs::stream::{ColumnKind, Stream, Truth};
use fcm_io::StreamReader;

use super::record::Record;
use super::tally::{Tally, Topic};
use crate::{About, Note, NoteKind, Result};

/// Why one row cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum RowFault {
    /// The reader's own message, which names its table.
    #[error("{0}")]
    Unreadable(String),
    /// The same, for text in another encoding.
    #[error("{0}")]
    Undecodable(String),
    #[error(transparent)]
    Cell(#[from] fcm_data::Error),
    #[error("row {line}: {error}")]
    Refused { line: usize, error: fcm_data::Error },
    #[error("row {line} is empty")]
    Empty { line: usize },
    #[error("row {line}: the model needs earlier rows")]
    TooEarly { line: usize },
}

/// Where a layout's columns are in a table, and how that table writes them.
pub(crate) struct Columns {
    /// `None` for a column that has never had a value, and that this table lacks.
    inputs: Vec<Option<Located>>,
    /// Empty if the table lacks any of them.
    targets: Vec<Located>,
    time: Option<Located>,
    has_classes: bool,
}

/// A column, and how it is written.
pub(crate) struct Located {
    pub(crate) position: usize,
    pub(crate) field: Field,
}

/// 1 for true, yes or on, and 0 for false, no or off, which count as numbers.
pub(crate) fn flag(text: &str) -> Option<f64> {
    let words = ["false", "true", "no", "yes", "off", "on"];
    words.iter().position(|word| word.eq_ignore_ascii_case(text)).map(|at| (at % 2) as f64)
}

impl Columns {
    /// Finds a stream's columns by name. The targets may be absent, unless `needs_targets`. A stream without a
    /// schema reads plain numbers.
    pub(crate) fn find(
        stream: &Stream,
        reader: &StreamReader,
        spelling: &Spelling,
        needs_targets: bool,
    ) -> Result<Self> {
        let (layout, schema) = (stream.layout(), &stream.source().schema);
        let (first_target, width) =
            (layout.columns.len(), layout.columns.len() + layout.targets.len());
        let needs_targets =
            needs_targets || layout.inputs.iter().any(|input| input.column >= first_target);
        let has_targets =
            needs_targets || layout.targets.iter().all(|name| reader.find_named(name).is_ok());
        let locate = |index: usize, name: &String| {
            let position = reader.find_named(name)?;
            let has_labels = (layout.has_classes && index == first_target)
                || stream.kind(index) == ColumnKind::Category;
            let field = match schema.fields.get(index) {
                Some(field) if field.role != Role::Empty || !has_labels => field.clone(),
                _ if has_labels => Field::new(name, Notation::Label(Case::Ignore)),
                _ => Field::numbers(name),
            };
            Ok(Located {
                position,
                field: Field { name: reader.names()[position].clone(), ..field },
            })
        };
        let input = |(index, name)| match locate(index, name) {
            Err(_) if stream.kind(index) == ColumnKind::Unseen => Ok(None),
            located => located.map(Some),
        };
        let targets = (first_target..).zip(&layout.targets).filter(|_| has_targets);
        let mut columns = Self {
            inputs: layout.columns.iter().enumerate().map(input).collect::<fcm_io::Result<_>>()?,
            targets: targets
                .map(|(index, name)| locate(index, name))
                .collect::<fcm_io::Result<_>>()?,
            time: schema.fields.get(width).and_then(|time| locate(width, &time.name).ok()),
            has_classes: layout.has_classes,
        };

        // Any value may yet come in a column that has had none.
        let inputs = columns.inputs.iter_mut().enumerate().filter_map(|(index, input)| {
            input.as_mut().filter(|input| {
                stream.kind(index) != ColumnKind::Unseen || input.field.role != Role::Empty
            })
        });
        let all: Vec<_> = inputs.chain(&mut columns.targets).chain(&mut columns.time).collect();
        let stored = Schema { fields: all.iter().map(|located| located.field.clone()).collect() };
        let adapted =
            stored.adapted(&reader.preview(&[])?, &reader.named_in(spelling)?).about("data")?;
        all.into_iter().zip(adapted.fields).for_each(|(located, field)| located.field = field);
        Ok(columns)
    }

    /// Reads a row into `record`. A cell that cannot be read is missing, and goes into the tally as a missing input does.
    pub(crate) fn read(
        &self,
        row: &Row,
        shown: Decimal,
        stream: &Stream,
        record: &mut Record,
        tally: &mut Tally,
    ) -> Result<(), RowFault> {
        if row.is_blank() {
            return Err(RowFault::Empty { line: row.line() });
        }
        record.time = self.time.as_ref().and_then(|time| time.number(row, shown).ok().flatten());
        record.inputs.clear();
        record.labels.resize(self.inputs.len(), String::new());
        for (index, (input, label)) in self.inputs.iter().zip(&mut record.labels).enumerate() {
            label.clear();
            let (Some(input), kind) = (input, stream.kind(index)) else {
                record.inputs.push(f64::NAN);
                continue;
            };
            let is_text = || input.field.role == Role::Empty && input.number(row, shown).is_err();
            if kind == ColumnKind::Category || (kind == ColumnKind::Unseen && is_text()) {
                label.push_str(input.field.label(row, input.position).unwrap_or_default());
                record.inputs.push(f64::NAN);
            } else {
                record.inputs.push(input.number_or_nan(
                    row,
                    shown,
                    kind == ColumnKind::Numbers,
                    tally,
                ));
            }
        }
        record.targets.clear();
        if self.has_classes {
            let label =
                self.targets.first().and_then(|target| target.field.label(row, target.position));
            record.class = label.map(str::to_owned);
        } else {
            record.targets.extend(
                self.targets.iter().map(|target| target.number_or_nan(row, shown, false, tally)),
            );
        }
        Ok(())
    }

    /// Whether a target of numbers has other text in this row.
    pub(crate) fn has_word_for_number(&self, row: &Row, shown: Decimal) -> bool {
        !self.has_classes && self.targets.iter().any(|target| target.number(row, shown).is_err())
    }

    /// Stretches the ranges, by which a code such as -999 is known whenever it first comes.
    pub(crate) fn widen(&mut self, record: &Record) {
        let columns =
            self.inputs.iter_mut().map(Option::as_mut).chain(self.targets.iter_mut().map(Some));
        for (column, number) in columns.zip(record.numbers()) {
            column.into_iter().for_each(|column| column.field.widen(number));
        }
    }

    /// A record as a ledger knows it, unless it has nothing to learn.
    pub(crate) fn entry(&self, record: &Record) -> Option<LedgerEntry> {
        let entry = || {
            let labels = self.inputs.iter().map(Option::as_ref).zip(&record.labels);
            let labels = labels.chain([self.targets.first()].into_iter().zip(&record.class));
            let key = |(column, label): (Option<&Located>, &String)| {
                Some(column.filter(|_| !label.is_empty())?.field.case().key(label))
            };
            LedgerEntry::new(
                record.time,
                record.numbers(),
                &labels.filter_map(key).collect::<Vec<_>>().join("\t"),
            )
        };
        (record.truth() != Truth::Unknown).then(entry)
    }
}

impl RowFault {
    pub(crate) fn unreadable(error: &fcm_io::Error) -> Self {
        match error.problem() {
            fcm_io::FileProblem::Encoding => Self::Undecodable(error.to_string()),
            _ => Self::Unreadable(error.to_string()),
        }
    }

    pub(crate) fn note(self, kind: fn(Self) -> NoteKind) -> Note {
        Note {
            argument: (!matches!(self, Self::Unreadable(_) | Self::Undecodable(_)))
                .then_some("data"),
            kind: kind(self),
        }
    }
}

impl Located {
    pub(crate) fn number(&self, row: &Row, shown: Decimal) -> fcm_data::Result<Option<f64>> {
        let number = self.field.number(row, self.position, shown);
        number.or_else(|error| flag(row.text(self.position)).map(Some).ok_or(error))
    }

    fn number_or_nan(&self, row: &Row, shown: Decimal, is_missed: bool, tally: &mut Tally) -> f64 {
        let note = |kind| Note { argument: Some("data"), kind };
        let at = |fault: Fault| fcm_data::Error::At {
            place: row.place(self.position),
            fault: fault.into(),
        };
        let error = match self.number(row, shown) {
            Ok(Some(number)) if number.abs() <= MAX_VALUE => return number,
            Ok(Some(_)) => {
                at(Fault::UnreadValue { found: row.text(self.position).chars().take(60).collect() })
            }
            Ok(None) if is_missed => {
                let missing = || {
                    note(NoteKind::MissingInput {
                        line: row.line(),
                        column: self.field.name.clone(),
                    })
                };
                tally.add(Topic::Missing(self.position), missing);
                return f64::NAN;
            }
            Ok(None) => return f64::NAN,
            Err(error) => error,
        };
        tally.add(Topic::Unreadable(self.position), || note(NoteKind::CellAsMissing(error)));
        f64::NAN
    }
}

/// The position of each of these columns.
pub(crate) fn positions(table: &StreamReader, names: &[String]) -> Result<Vec<usize>> {
    names.iter().map(|name| Ok(table.find(name)?)).collect()
}

/// The heading of a figure for each target. With only one, that is not named.
pub(crate) fn headings_for(figure: &str, targets: &[String]) -> Vec<String> {
    match targets {
        [_] => vec![figure.into()],
        several => several.iter().map(|target| format!("{figure} {target}")).collect(),
    }
}

//! Reads a stream's columns from each row, by the model's schema.

use fcm_data::resume::LedgerEntry;
use fcm_data::schema::{Case, Field, Notation, Schema, Spelling};
use fcm_data::{Decimal, Fault, Row};
use fcm_efs::stream::{Layout, Truth};
use fcm_io::StreamReader;

use crate::{About, Note, NoteKind, Result};

/// Why one row cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum RowFault {
    /// The reader's own message, which names its table.
    #[error("{0}")]
    Unreadable(String),
    #[error(transparent)]
    Cell(#[from] fcm_data::Error),
    #[error("row {line}: {error}")]
    Refused { line: usize, error: fcm_data::Error },
    #[error("row {line}: the model needs earlier rows")]
    TooEarly { line: usize },
}

/// Where a layout's columns are in a table, and how that table writes them.
pub(crate) struct Columns {
    inputs: Vec<Located>,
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

/// What one row holds.
#[derive(Default)]
pub(crate) struct Record {
    pub(crate) inputs: Vec<f64>,
    /// Empty unless every target is a number that is known.
    targets: Vec<f64>,
    class: Option<String>,
    pub(super) time: Option<f64>,
}

/// 1 for true, yes or on, and 0 for false, no or off, which count as numbers.
pub(crate) fn flag(text: &str) -> Option<f64> {
    let words = ["false", "true", "no", "yes", "off", "on"];
    words.iter().position(|word| word.eq_ignore_ascii_case(text)).map(|at| (at % 2) as f64)
}

impl Columns {
    /// Finds a layout's columns by name. The targets may be absent, unless `needs_targets`. An empty `schema`
    /// reads plain numbers.
    pub(crate) fn find(
        layout: &Layout,
        schema: &Schema,
        reader: &StreamReader,
        spelling: &Spelling,
        needs_targets: bool,
    ) -> Result<Self> {
        let (first_target, width) =
            (layout.columns.len(), layout.columns.len() + layout.targets.len());
        let needs_targets =
            needs_targets || layout.inputs.iter().any(|input| input.column >= first_target);
        let has_targets =
            needs_targets || layout.targets.iter().all(|name| reader.find_named(name).is_ok());
        let locate = |(index, name): (usize, &String)| {
            let position = reader.find_named(name)?;
            let field = match schema.fields.get(index) {
                Some(field) => field.clone(),
                None if layout.has_classes && index == first_target => {
                    Field::new(name, Notation::Label(Case::Ignore))
                }
                None => Field::numbers(name),
            };
            Ok(Located {
                position,
                field: Field { name: reader.names()[position].clone(), ..field },
            })
        };
        let names = layout.columns.iter().chain(layout.targets.iter().filter(|_| has_targets));
        let mut all = names.enumerate().map(locate).collect::<fcm_io::Result<Vec<_>>>()?;
        let count = all.len();
        all.extend(schema.fields.get(width).and_then(|time| locate((width, &time.name)).ok()));

        let stored = Schema { fields: all.iter().map(|located| located.field.clone()).collect() };
        let adapted =
            stored.adapted(&reader.preview(&[])?, &reader.named_in(spelling)?).about("data")?;
        all.iter_mut().zip(adapted.fields).for_each(|(located, field)| located.field = field);
        let time = all.drain(count..).next();
        Ok(Self {
            targets: all.split_off(first_target),
            inputs: all,
            time,
            has_classes: layout.has_classes,
        })
    }

    /// Reads a row into `record`. With any target missing, all count as unknown.
    pub(crate) fn read(
        &self,
        row: &Row,
        shown: Decimal,
        record: &mut Record,
    ) -> fcm_data::Result<()> {
        record.time = self.time.as_ref().and_then(|time| time.number(row, shown).ok().flatten());
        record.inputs.clear();
        record.targets.clear();
        for input in &self.inputs {
            let gap = || fcm_data::Error::At {
                place: row.place(input.position),
                fault: Fault::Gap { column: input.field.name.clone() }.into(),
            };
            record.inputs.push(input.number(row, shown)?.ok_or_else(gap)?);
        }
        if self.has_classes {
            record.class = self
                .targets
                .first()
                .and_then(|target| target.field.label(row, target.position))
                .map(str::to_owned);
            return Ok(());
        }
        for target in &self.targets {
            record.targets.extend(target.number(row, shown)?);
        }
        if record.targets.len() < self.targets.len() {
            record.targets.clear();
        }
        Ok(())
    }

    /// Stretches the ranges, by which a code such as -999 is known whenever it first comes.
    pub(crate) fn widen(&mut self, record: &Record) {
        let columns = self.inputs.iter_mut().chain(&mut self.targets);
        columns.zip(record.numbers()).for_each(|(column, number)| column.field.widen(number));
    }

    /// A record as a ledger knows it, unless it has nothing to learn.
    pub(crate) fn entry(&self, record: &Record) -> Option<LedgerEntry> {
        let class = record.class.as_ref().map(|class| self.targets[0].field.case().key(class));
        let entry = || {
            LedgerEntry::new(record.time, record.numbers(), class.as_deref().unwrap_or_default())
        };
        (record.truth() != Truth::Unknown).then(entry)
    }
}

impl RowFault {
    pub(crate) fn note(self, kind: fn(Self) -> NoteKind) -> Note {
        Note {
            argument: (!matches!(self, Self::Unreadable(_))).then_some("data"),
            kind: kind(self),
        }
    }
}

impl Located {
    pub(crate) fn number(&self, row: &Row, shown: Decimal) -> fcm_data::Result<Option<f64>> {
        let number = self.field.number(row, self.position, shown);
        number.or_else(|error| flag(row.text(self.position)).map(Some).ok_or(error))
    }
}

impl Record {
    pub(crate) fn truth(&self) -> Truth<'_> {
        match (&self.class, &self.targets[..]) {
            (Some(class), _) => Truth::Class(class),
            (None, []) => Truth::Unknown,
            (None, targets) => Truth::Values(targets),
        }
    }

    /// The inputs, and then any targets that are numbers.
    pub(crate) fn numbers(&self) -> impl Iterator<Item = f64> {
        self.inputs.iter().chain(&self.targets).copied()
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

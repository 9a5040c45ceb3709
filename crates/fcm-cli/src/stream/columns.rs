//! Reads a stream's columns from each row, by the model's schema.

use fcm_data::resume::Entry;
use fcm_data::schema::{Case, Field, Notation, Schema, Spelling};
use fcm_data::{Decimal, Fault, Row};
use fcm_efs::stream::{Layout, Truth};
use fcm_io::StreamReader;

use crate::failure::Failure;
use crate::table_advice::Use;

/// Where a layout's columns are in a table, and how that table writes them.
#[derive(Clone)]
pub struct Columns {
    inputs: Vec<Located>,
    /// Empty if the table lacks any of them.
    targets: Vec<Located>,
    time: Option<Located>,
    has_classes: bool,
}

#[derive(Clone)]
struct Located {
    position: usize,
    field: Field,
}

/// What one row holds.
#[derive(Default)]
pub struct Record {
    pub inputs: Vec<f64>,
    /// Empty unless every target is a number that is known.
    pub targets: Vec<f64>,
    class: Option<String>,
    pub time: Option<f64>,
}

/// 1 for true, yes or on, and 0 for false, no or off, which count as numbers.
pub fn flag(text: &str) -> Option<f64> {
    let words = ["false", "true", "no", "yes", "off", "on"];
    words.iter().position(|word| word.eq_ignore_ascii_case(text)).map(|at| (at % 2) as f64)
}

impl Columns {
    /// Finds a layout's columns by name. The targets may be absent, unless `needs_targets`. An empty `schema`
    /// reads plain numbers.
    pub fn find(
        layout: &Layout,
        schema: &Schema,
        reader: &StreamReader,
        spelling: &Spelling,
        needs_targets: bool,
    ) -> Result<Self, Failure> {
        let (first_target, width) =
            (layout.columns.len(), layout.columns.len() + layout.targets.len());
        let needs_targets =
            needs_targets || layout.inputs.iter().any(|input| input.column >= first_target);
        let has_targets =
            needs_targets || layout.targets.iter().all(|name| reader.find_named(name).is_ok());
        let locate = |(at, name): (usize, &String)| {
            let position = reader.find_named(name)?;
            let is_class = layout.has_classes && at == first_target;
            let plain = || {
                if is_class {
                    Field::new(name, Notation::Label(Case::Ignore))
                } else {
                    Field::numbers(name)
                }
            };
            let field = Field {
                name: reader.names()[position].clone(),
                ..schema.fields.get(at).cloned().unwrap_or_else(plain)
            };
            Ok(Located { position, field })
        };
        let names = layout.columns.iter().chain(layout.targets.iter().filter(|_| has_targets));
        let mut all = names.enumerate().map(locate).collect::<fcm_io::Result<Vec<_>>>()?;
        let count = all.len();
        all.extend(schema.fields.get(width).and_then(|time| locate((width, &time.name)).ok()));

        let stored = Schema { fields: all.iter().map(|located| located.field.clone()).collect() };
        let adapted = stored.adapted(&reader.preview(&[])?, &reader.named_in(spelling)?);
        let adapted = adapted.map_err(|error| Use::Stream.failure(reader.place(), &error))?;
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
    pub fn read(&self, row: &Row, shown: Decimal, record: &mut Record) -> fcm_data::Result<()> {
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
    pub fn widen(&mut self, record: &Record) {
        let columns = self.inputs.iter_mut().chain(&mut self.targets);
        columns.zip(record.numbers()).for_each(|(column, number)| column.field.widen(number));
    }

    /// A record as a ledger knows it, unless it has nothing to learn.
    pub fn entry(&self, record: &Record) -> Option<Entry> {
        let class = record.class.as_ref().map(|class| self.targets[0].field.case().key(class));
        let entry =
            || Entry::new(record.time, record.numbers(), class.as_deref().unwrap_or_default());
        (record.truth() != Truth::Unknown).then(entry)
    }
}

impl Located {
    fn number(&self, row: &Row, shown: Decimal) -> fcm_data::Result<Option<f64>> {
        let number = self.field.number(row, self.position, shown);
        number.or_else(|error| flag(row.text(self.position)).map(Some).ok_or(error))
    }
}

impl Record {
    pub fn truth(&self) -> Truth<'_> {
        match (&self.class, &self.targets[..]) {
            (Some(class), _) => Truth::Class(class),
            (None, []) => Truth::Unknown,
            (None, targets) => Truth::Values(targets),
        }
    }

    /// The inputs, and then any targets that are numbers.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.inputs.iter().chain(&self.targets).copied()
    }
}

//! Reads a rule base's inputs from each row: numbers, categories and the parts of dates.

use std::collections::{HashMap, HashSet};

use fcm_data::schema::{Case, DateFormat, Field, LabelIndex, Notation, Schema, Spelling};
use fcm_data::{Decimal, Fault, Row};
use fcm_efs::inference::{RuleBase, Variable};
use fcm_io::StreamReader;

use crate::stream::columns::Located;
use crate::{About, Result};

/// Where a rule base's inputs are in a table.
pub(super) struct Inputs<'a>(Vec<Input<'a>>);

struct Input<'a> {
    variable: &'a Variable,
    column: Located,
    levels: LabelIndex,
}

impl<'a> Inputs<'a> {
    pub(super) fn find(
        base: &'a RuleBase,
        reader: &StreamReader,
        spelling: &Spelling,
    ) -> Result<Self> {
        let mut indicated = HashMap::<_, Vec<_>>::new();
        for indicator in base.inputs.iter().flat_map(|input| &input.indicator) {
            indicated.entry(&indicator.column).or_default().push(&indicator.level);
        }
        let locate = |variable: &'a Variable| {
            let source = variable.indicator.as_ref().map(|indicator| &indicator.column);
            let name = source
                .or(variable.date.as_ref().map(|date| &date.column))
                .unwrap_or(&variable.name);
            let levels: Vec<_> = source.map_or_else(
                || variable.levels.iter().collect(),
                |column| indicated[column].clone(),
            );
            let position = reader.find_named(name)?;
            // Levels that differ only in their case show that it counts.
            let folded: HashSet<_> = levels.iter().map(|level| Case::Ignore.key(level)).collect();
            let case = if folded.len() < levels.len() { Case::Keep } else { Case::Ignore };
            let heading = &reader.names()[position];
            let field = match (&variable.date, &levels[..]) {
                (Some(_), _) => Field::new(heading, Notation::Date(DateFormat::default())),
                (None, []) => Field::numbers(heading),
                (None, _) => Field::new(heading, Notation::Label(case)),
            };
            let own = variable.indicator.iter().map(|indicator| &indicator.level);
            let levels = LabelIndex::new(own.chain(&variable.levels).map(String::as_str), case);
            Ok(Input { variable, column: Located { position, field }, levels })
        };
        let mut inputs = base.inputs.iter().map(locate).collect::<fcm_io::Result<Vec<_>>>()?;
        let plain =
            Schema { fields: inputs.iter().map(|input| input.column.field.clone()).collect() };
        let adapted =
            plain.adapted(&reader.preview(&[])?, &reader.named_in(spelling)?).about("data")?;
        inputs.iter_mut().zip(adapted.fields).for_each(|(input, field)| input.column.field = field);
        Ok(Self(inputs))
    }

    /// `shown` is the decimal mark that the table has shown so far.
    pub(super) fn read(&self, row: &Row, shown: Decimal) -> fcm_data::Result<Vec<f64>> {
        self.0.iter().map(|input| input.read(row, shown)).collect()
    }
}

impl Input<'_> {
    fn read(&self, row: &Row, shown: Decimal) -> fcm_data::Result<f64> {
        let Located { position, field } = &self.column;
        let label = field.label(row, *position);
        let value = match (&self.variable.date, &field.notation) {
            (Some(date), _) => self.column.number(row, shown)?.map(|seconds| date.part.of(seconds)),
            (None, Notation::Label(_)) if self.variable.indicator.is_some() => (!row.is_blank())
                .then(|| f64::from(self.levels.find(label.unwrap_or("")).is_some())),
            (None, Notation::Label(_)) => {
                self.levels.find(label.unwrap_or("")).map(|level| level as f64)
            }
            (None, _) => self.column.number(row, shown)?,
        };
        let fault = || match label.filter(|_| matches!(field.notation, Notation::Label(_))) {
            Some(found) => Fault::UnknownLevel { found: found.chars().take(60).collect() },
            None => Fault::Gap { column: field.name.clone() },
        };
        // A row without any value is no record to guess at.
        let value =
            value.or((self.variable.takes_unknown() && !row.is_blank()).then_some(f64::NAN));
        value.ok_or_else(|| fcm_data::Error::At {
            place: row.place(*position),
            fault: fault().into(),
        })
    }
}

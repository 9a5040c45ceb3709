//! A stream whose records name their own values, as dictionaries do.

use std::collections::HashMap;

use fcm_data::TooLarge;
use fcm_data::params::Params;
use fcm_data::schema::{Case, Field, Notation};
use fcm_efs::stream::{ColumnKind, Layout, Stream, Truth, Value};
use fcm_efs::{MAX_INPUTS, Online};

use super::Checkpoint;
use crate::registry::Kind;
use crate::{About, ErrorKind, Registry, Result};

/// Learns records whose names may come in any order, be absent, or be new. An absent one is a missing value.
///
/// ```
/// use fcm_efs::stream::{Truth, Value};
/// use fcm_tasks::{Registry, stream::NamedStream};
///
/// let record = |flow: f64| [("Flow", Value::Number(flow))];
/// let (params, truth) = (Default::default(), Truth::Values(&[0.0]));
/// let mut stream = NamedStream::start("rls", &params, None, &record(0.0), truth, &Registry::built_in())?;
/// for flow in (0..50).map(|row| f64::from(row % 7)) {
///     stream.learn(&record(flow), Truth::Values(&[2.0 * flow]))?;
/// }
/// assert!((stream.predict(&record(2.5))?.prediction().unwrap()[0] - 5.0).abs() < 0.01);
/// # Ok::<(), fcm_tasks::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct NamedStream {
    checkpoint: Checkpoint,
    columns: HashMap<String, usize>,
}

impl NamedStream {
    /// A stream for records like this one, which is still to be learned. Its target is called `y`.
    ///
    /// # Errors
    /// For an unknown learner or setting, or a record without any value.
    pub fn start(
        model: &str,
        params: &Params,
        seed: Option<u64>,
        first: &[(&str, Value<'_>)],
        truth: Truth<'_>,
        registry: &Registry,
    ) -> Result<Self> {
        let method = registry
            .stream_learner(model, &registry.find(Kind::Stream, model)?.seeded(params, seed))?;
        let known = by_name(first.iter());
        if known.is_empty() {
            return Err(ErrorKind::NoStreamInputs.into());
        }
        let mut target = "y".to_owned();
        while known.iter().any(|(name, _)| name.eq_ignore_ascii_case(&target)) {
            target.push('_');
        }
        let is_label = |value: &Value<'_>| matches!(value, Value::Label(_));
        let has_classes = matches!(truth, Truth::Class(_));
        let mut fields: Vec<_> =
            known.iter().map(|(name, value)| field(name, is_label(value))).collect();
        fields.push(field(&target, has_classes));
        let kind = |(_, value): &(_, _)| {
            if is_label(value) { ColumnKind::Category } else { ColumnKind::Numbers }
        };
        let plain =
            Layout::new(known.iter().map(|(name, _)| (*name).into()).collect(), vec![target]);
        let layout = Layout { has_classes, kinds: known.iter().map(kind).collect(), ..plain };
        let mut stream = Stream::new(layout, &method.state)?;
        stream.source_mut().schema.fields = fields;
        Ok(Self::resume(Checkpoint { name: method.name, params: method.params, stream }))
    }

    /// Goes on from a saved stream.
    pub fn resume(checkpoint: Checkpoint) -> Self {
        let columns = checkpoint.stream.layout().columns.iter().cloned().zip(0..).collect();
        Self { checkpoint, columns }
    }

    /// The model as it stands.
    pub fn checkpoint(&self) -> &Checkpoint {
        &self.checkpoint
    }

    /// Whether its classes get probabilities.
    pub fn has_probabilities(&self) -> bool {
        self.checkpoint.stream.model().has_probabilities()
    }

    /// Gives the stream with its prediction for a record that is the next to come. Nothing is learned.
    ///
    /// # Errors
    /// If a value is infinite, or a label where numbers were or the other way round.
    pub fn predict(&mut self, record: &[(&str, Value<'_>)]) -> Result<&Stream> {
        let (values, _) = self.in_order(record);
        self.checkpoint.stream.peek(&values).about("x")?;
        Ok(&self.checkpoint.stream)
    }

    /// Learns a record.
    ///
    /// # Errors
    /// As [`predict`](Self::predict), or if there are too many names or classes.
    pub fn learn(&mut self, record: &[(&str, Value<'_>)], truth: Truth<'_>) -> Result<()> {
        let (mut values, has_new_names) = self.in_order(record);
        let is_new = |(name, _): &&(&str, _)| has_new_names && !self.columns.contains_key(*name);
        for (name, value) in by_name(record.iter().filter(is_new)) {
            TooLarge::check("features", values.len() + 1, MAX_INPUTS)
                .map_err(fcm_data::Error::from)
                .about("x")?;
            self.checkpoint.stream.add_column(field(name, matches!(value, Value::Label(_))));
            self.columns.insert(name.into(), values.len());
            values.push(value);
        }
        let stream = &mut self.checkpoint.stream;
        stream.step(&values, truth)?;
        if stream.glitch().is_none() {
            for (field, value) in stream.source_mut().schema.fields.iter_mut().zip(values) {
                if let Value::Number(number) = value {
                    field.widen(number);
                }
            }
        }
        Ok(())
    }

    /// A value for each column, and whether the record has other names too.
    fn in_order<'a>(&self, record: &[(&str, Value<'a>)]) -> (Vec<Value<'a>>, bool) {
        let (mut values, mut has_others) = (vec![Value::Missing; self.columns.len()], false);
        for &(name, value) in record {
            match self.columns.get(name) {
                Some(&column) => values[column] = value,
                None => has_others = true,
            }
        }
        (values, has_others)
    }
}

/// Those that have a value. They are sorted, so that a record's own order changes no result.
fn by_name<'a, 'b: 'a>(
    record: impl Iterator<Item = &'a (&'b str, Value<'b>)>,
) -> Vec<(&'b str, Value<'b>)> {
    let mut known: Vec<_> = record.copied().filter(|(_, value)| *value != Value::Missing).collect();
    known.sort_by_key(|&(name, _)| name);
    known
}

fn field(name: &str, has_labels: bool) -> Field {
    if has_labels { Field::new(name, Notation::Label(Case::Keep)) } else { Field::numbers(name) }
}

//! Runs a rule base, or a stream's model as it stands, over a table. A row may get no answer.

use std::path::Path;
use std::time::Duration;

use fcm_data::schema::Schema;
use fcm_data::{Row, argmax};
use fcm_efs::inference::RuleBase;
use fcm_efs::stream::{Layout, Stream};
use fcm_efs::{Online, Prediction};
use fcm_io::{Arrival, StreamReader};
use serde_json::Value;

use crate::args::TableFlags;
use crate::console::Console;
use crate::failure::Failure;
use crate::stream::columns::{Columns, Record};
use crate::table_advice;

pub enum System {
    Rules(RuleBase),
    Stream(Box<Stream>),
}

/// What a system makes of one row.
#[derive(Default)]
pub struct Answer {
    /// A class, or a value for each output. Null where there is none.
    pub cells: Vec<Value>,
    /// Each rule's weight. Empty if the row could not be used.
    pub weights: Vec<f64>,
}

impl System {
    pub fn rules(&self) -> RuleBase {
        match self {
            Self::Rules(own) => own.clone(),
            Self::Stream(own) => own.rules(),
        }
    }

    /// The names of what it predicts.
    pub fn targets(&self) -> Vec<String> {
        match self {
            Self::Rules(RuleBase { target: Some(name), .. }) => vec![name.clone()],
            Self::Rules(own) => own.outputs.iter().map(|own| own.name.clone()).collect(),
            Self::Stream(own) => own.layout().targets.clone(),
        }
    }

    pub fn open(
        path: &Path,
        flags: &TableFlags,
        console: &Console,
    ) -> Result<StreamReader, Failure> {
        let reader = StreamReader::open_with(console.open(path)?, &flags.options())?;
        table_advice::note(reader.place(), reader.notes(), console);
        Ok(reader)
    }

    /// Hands over each row with its answer. Rows that get none are noted.
    pub fn run(
        mut self,
        mut reader: StreamReader,
        flags: &TableFlags,
        console: &Console,
        mut take: impl FnMut(&Row, Answer),
    ) -> Result<(), Failure> {
        let (layout, schema) = match &mut self {
            Self::Rules(rules) => (
                Layout::new(
                    rules.inputs.iter().map(|input| input.name.clone()).collect(),
                    Vec::new(),
                ),
                Schema::default(),
            ),
            Self::Stream(stream) => {
                stream.interrupt();
                (stream.layout().clone(), stream.source().schema.clone())
            }
        };
        let columns = Columns::find(&layout, &schema, &reader, &flags.spelling(), false)?;
        let (width, mut notes, mut answered) = (self.targets().len(), Vec::new(), 0);
        loop {
            let (row, answer) = match reader.next(Duration::MAX)? {
                Arrival::Row(row) => {
                    let answer = self.answer(&columns, &reader, &row);
                    (row, answer)
                }
                Arrival::Fault(error) => (Row::default(), Err(error.into())),
                Arrival::Pause | Arrival::End => break,
            };
            let mut answer = answer.inspect(|_| answered += 1).unwrap_or_else(|why| {
                notes.push(format!("{why}; the row gets no prediction"));
                Answer::default()
            });
            if answer.cells.contains(&Value::Null) {
                notes.push(format!("{}: row {}: no rule fired", reader.place(), row.line()));
            }
            answer.cells.resize(width, Value::Null);
            take(&row, answer);
        }
        console.notes(&notes);
        if answered == 0 {
            Err(Failure::at(reader.place(), "no row could be used"))
        } else {
            Ok(())
        }
    }

    fn answer(
        &mut self,
        columns: &Columns,
        reader: &StreamReader,
        row: &Row,
    ) -> Result<Answer, Failure> {
        let mut record = Record::default();
        columns
            .read(row, reader.decimal(), &mut record)
            .map_err(|error| Failure::at(reader.place(), error))?;
        let (values, truth) = (&record.inputs[..], record.truth());
        let place = || format!("{}: row {}", reader.place(), row.line());
        let in_row = |error| Failure::at(place(), error);
        match self {
            Self::Rules(own) => {
                let cells = match own.target {
                    Some(_) => vec![
                        own.classify(values)
                            .map_err(in_row)?
                            .map(|at| own.outputs[at].name.as_str())
                            .into(),
                    ],
                    None => {
                        own.infer(values).map_err(in_row)?.into_iter().map(Value::from).collect()
                    }
                };
                Ok(Answer { cells, weights: own.strengths(values)? })
            }
            Self::Stream(own) => {
                own.pass(values, truth).map_err(in_row)?;
                let inputs = own
                    .inputs()
                    .ok_or_else(|| Failure::at(place(), "the model needs earlier rows"))?;
                let mut prediction = Prediction::default();
                own.model().predict(inputs, &mut prediction)?;
                let cells = match own.layout().has_classes {
                    true => vec![
                        own.output_names()
                            .get(argmax(&prediction.values))
                            .map(String::as_str)
                            .into(),
                    ],
                    false => prediction.values.into_iter().map(Value::from).collect(),
                };
                Ok(Answer { cells, weights: prediction.weights })
            }
        }
    }
}

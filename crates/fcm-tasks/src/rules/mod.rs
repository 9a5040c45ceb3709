//! Predicts and explains with a rule base, or with a stream's model as it stands. A row may get no answer.
//!
//! ```
//! use fcm_io::{Input, StreamReader};
//! use fcm_tasks::Context;
//! use fcm_tasks::rules::RuleModel;
//!
//! let model = RuleModel::Rules("input x\noutput y\nALWAYS y = 1 + 2 * x".parse()?);
//! let mut rows = StreamReader::open(Input::from_bytes("rows.csv", "x\n3\n"), None)?;
//! let table = model.predict(&mut rows, &[], &Default::default(), &mut Context::default())?;
//! assert_eq!(table.columns[0].cells, [7.0.into()]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod explanation;
mod inputs;

use std::time::Duration;

pub use explanation::{DIGITS_SHOWN, Firings, MOST_SHOWN, RowFiring, RuleListing};
use fcm_data::schema::Spelling;
use fcm_data::{Row, argmax};
use fcm_efs::inference::{CheckedRules, RuleBase};
use fcm_efs::stream::Stream;
use fcm_efs::{Online, Prediction};
use fcm_io::{Arrival, StreamReader};
use fcm_plot::{Cell, ResultTable, Style};
use inputs::Inputs;

use crate::stream::columns::{Columns, Record, headings_for, positions};
use crate::stream::{Checkpoint, RowFault};
use crate::{About, Context, ErrorKind, Note, NoteKind, Result};

/// A model that reads plain rows, one at a time.
#[derive(Clone, Debug)]
pub enum RuleModel {
    /// Rules that were written or exported.
    Rules(RuleBase),
    /// A stream's model, which learns nothing here.
    Stream(Box<Checkpoint>),
}

/// A model, and where its columns are in a table.
enum Runner<'a> {
    Rules(&'a RuleBase, CheckedRules<'a>, Inputs<'a>),
    /// A copy that has forgotten any recent rows.
    Stream(Box<Stream>, Box<Columns>),
}

impl RuleModel {
    /// The names of what it predicts.
    pub fn targets(&self) -> Vec<String> {
        match self {
            Self::Rules(RuleBase { target: Some(name), .. }) => vec![name.clone()],
            Self::Rules(base) => base.outputs.iter().map(|output| output.name.clone()).collect(),
            Self::Stream(saved) => saved.stream.layout().targets.clone(),
        }
    }

    /// Its rules.
    pub fn listing(&self) -> RuleListing {
        match self {
            Self::Rules(base) => RuleListing::new(None, base.clone(), true),
            Self::Stream(saved) => {
                let is_exact = saved.stream.model().has_exact_rules();
                RuleListing::new(Some(saved.name()), saved.stream.rules(), is_exact)
            }
        }
    }

    /// A row for each record: the columns in `copy`, and then the predictions. Where there is none, a note says why.
    ///
    /// # Errors
    /// If a column is missing, or no row can be used.
    pub fn predict(
        &self,
        table: &mut StreamReader,
        copy: &[String],
        spelling: &Spelling,
        context: &mut Context<'_>,
    ) -> Result<ResultTable> {
        let (copied, mut rows) = (positions(table, copy)?, Vec::new());
        self.answer_each(table, spelling, context, &mut |row, answer| {
            let copies = copied.iter().map(|&position| row.text(position).into());
            rows.push(copies.chain(answer.prediction).collect::<Vec<_>>());
        })?;
        let copies = copied.iter().map(|&position| table.names()[position].clone());
        let styles =
            copied.iter().map(|_| Style::Label).chain(std::iter::repeat(Style::Significant));
        Ok(ResultTable::from_rows(copies.chain(headings_for("prediction", &self.targets())), rows)
            .styled(styles))
    }

    /// How strongly each rule fires on each record.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    pub fn fire(
        &self,
        table: &mut StreamReader,
        spelling: &Spelling,
        context: &mut Context<'_>,
    ) -> Result<Firings> {
        let mut rows = Vec::new();
        self.answer_each(table, spelling, context, &mut |_, answer| rows.push(answer))?;
        Ok(Firings { rules: self.listing().rules, rows })
    }

    fn answer_each(
        &self,
        table: &mut StreamReader,
        spelling: &Spelling,
        context: &mut Context<'_>,
        take: &mut dyn FnMut(&Row, RowFiring),
    ) -> Result<()> {
        let mut runner = self.prepared_for(table, spelling)?;
        let (width, mut notes, mut has_answered) = (self.targets().len(), Vec::new(), false);
        for number in 1.. {
            fcm_data::observer::report(context.watch(), 0.0)?;
            let (answer, row) = match table.next(Duration::MAX)? {
                Arrival::Row(row) => (runner.answer(&row, table), row),
                Arrival::Fault(error) => {
                    (Err(RowFault::Unreadable(error.to_string())), Row::default())
                }
                Arrival::Pause | Arrival::End => break,
            };
            has_answered |= answer.is_ok();
            let mut answer = answer.unwrap_or_else(|fault| {
                notes.push(fault.note(NoteKind::RowNotPredicted));
                RowFiring::default()
            });
            if answer.prediction.contains(&Cell::Empty) {
                notes.push(Note {
                    argument: Some("data"),
                    kind: NoteKind::NoRuleFired { line: row.line() },
                });
            }
            answer.prediction.resize(width, Cell::Empty);
            take(&row, RowFiring { row: number, ..answer });
        }
        context.tell(notes);
        has_answered.then_some(()).ok_or(ErrorKind::NoUsableRow).about("data")
    }

    fn prepared_for(&self, table: &StreamReader, spelling: &Spelling) -> Result<Runner<'_>> {
        Ok(match self {
            Self::Rules(base) => Runner::Rules(
                base,
                base.checked().about("saved")?,
                Inputs::find(base, table, spelling)?,
            ),
            Self::Stream(saved) => {
                let mut stream = saved.stream.clone();
                stream.interrupt();
                let columns = Columns::find(
                    stream.layout(),
                    &stream.source().schema,
                    table,
                    spelling,
                    false,
                )?;
                Runner::Stream(stream.into(), columns.into())
            }
        })
    }
}

impl Runner<'_> {
    fn answer(&mut self, row: &Row, table: &StreamReader) -> Result<RowFiring, RowFault> {
        let (mut record, line) = (Record::default(), row.line());
        let answer = match self {
            Self::Rules(base, rules, inputs) => {
                by_rules(base, *rules, &inputs.read(row, table.decimal())?).map(Some)
            }
            Self::Stream(stream, columns) => {
                columns.read(row, table.decimal(), &mut record)?;
                by_stream(stream, &record)
            }
        };
        answer
            .map_err(|error| RowFault::Refused { line, error })?
            .ok_or(RowFault::TooEarly { line })
    }
}

fn by_rules(
    base: &RuleBase,
    rules: CheckedRules<'_>,
    inputs: &[f64],
) -> fcm_data::Result<RowFiring> {
    let weights = rules.strengths(inputs)?;
    let values = rules.values(inputs, &weights);
    let prediction = match base.target {
        Some(_) => {
            vec![CheckedRules::winner(&values).map(|class| &base.outputs[class].name).into()]
        }
        None => values.into_iter().map(Cell::from).collect(),
    };
    Ok(RowFiring { row: 0, prediction, weights })
}

/// `None` until the lags are filled.
fn by_stream(stream: &mut Stream, record: &Record) -> fcm_data::Result<Option<RowFiring>> {
    stream.pass(&record.inputs, record.truth())?;
    let Some(inputs) = stream.inputs() else { return Ok(None) };
    let mut answer = Prediction::default();
    stream.model().predict(inputs, &mut answer)?;
    let prediction = match stream.layout().has_classes {
        true => vec![stream.output_names().get(argmax(&answer.values)).into()],
        false => answer.values.iter().map(Cell::from).collect(),
    };
    Ok(Some(RowFiring { row: 0, prediction, weights: answer.weights }))
}

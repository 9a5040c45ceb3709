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
mod figure;
mod inputs;

use std::time::Duration;

pub(crate) use explanation::export;
pub use explanation::{DIGITS_SHOWN, Firings, MOST_SHOWN, RowFiring, RuleListing};
use fcm_data::Row;
use fcm_data::schema::Spelling;
use fcm_efs::inference::{Answer, CheckedRules, Fallback, Premise, RuleBase};
use fcm_efs::stream::Stream;
use fcm_efs::{Online, Prediction};
use fcm_io::{Arrival, StreamReader};
use fcm_plot::{Cell, ResultTable, Style};
use figure::Figure;
use inputs::Inputs;

use crate::stream::columns::{Columns, headings_for, positions};
use crate::stream::record::Record;
use crate::stream::tally::{Tally, Topic};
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
    /// With the last row's values.
    Rules(&'a RuleBase, CheckedRules<'a>, Inputs<'a>, Vec<Option<f64>>),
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

    /// Sets what a rule base's outputs are where no rule fires. A stream's model has no such setting.
    pub fn set_fallback(&mut self, fallback: Fallback) {
        if let Self::Rules(base) = self {
            base.outputs.iter_mut().for_each(|output| output.fallback = fallback);
        }
    }

    /// Its sets and its control surface, as an SVG document. `source` names it in the title.
    ///
    /// # Errors
    /// If a rule base fails its check.
    pub fn figure(&self, source: &str) -> Result<String> {
        let base = &self.listing().rule_base;
        let (rules, outputs) = (base.checked().about("saved")?, base.outputs.len());
        let respond = |inputs: &[f64]| {
            let values = match self {
                Self::Rules(_) => (rules.answer(inputs, &[]).ok()).map(|answer| {
                    answer.values.iter().map(|value| value.unwrap_or(f64::NAN)).collect()
                }),
                Self::Stream(saved) => saved
                    .stream
                    .model()
                    .predict(inputs, &mut Prediction::default())
                    .ok()
                    .flatten()
                    .map(<[_]>::to_vec),
            };
            values.unwrap_or_else(|| vec![f64::NAN; outputs])
        };
        let ranges = (0..base.inputs.len()).map(|input| self.range(base, input)).collect();
        Ok(Figure { base, ranges, respond: &respond }.to_svg(source))
    }

    /// Where an input's values lie: in a stream's rows, in its own range and sets, or around its prototypes.
    fn range(&self, base: &RuleBase, input: usize) -> Option<[f64; 2]> {
        let seen = match self {
            Self::Stream(saved) => saved.stream.range(input),
            Self::Rules(_) => None,
        };
        let axes = base.rules.iter().flat_map(|rule| match &rule.premise {
            Premise::Near(prototype) => &prototype.axes[..],
            _ => &[],
        });
        let ends = axes
            .filter(|axis| axis.0 == input)
            .flat_map(|&(_, [centre, width])| [centre - 2.0 * width, centre + 2.0 * width]);
        let is_valid =
            |[low, high]: &[f64; 2]| low < high && base.inputs[input].indicator.is_none();
        seen.filter(is_valid)
            .or_else(|| figure::range(&base.inputs[input]))
            .or_else(|| Some(figure::span(ends)).filter(is_valid))
    }

    /// A row for each record: the columns in `copy`, the predictions, and any probabilities. Where there is none, a note says why.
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
        let classes = match self {
            Self::Stream(saved) if saved.stream.model().has_probabilities() => {
                saved.stream.output_names()
            }
            _ => &[],
        };
        self.answer_each(table, spelling, context, &mut |row, answer| {
            let copies = copied.iter().map(|&position| row.text(position).into());
            let probabilities =
                (0..classes.len()).map(|class| answer.probabilities.get(class).copied().into());
            rows.push(copies.chain(answer.prediction).chain(probabilities).collect::<Vec<_>>());
        })?;
        let copies = copied.iter().map(|&position| table.names()[position].clone());
        let styles =
            copied.iter().map(|_| Style::Label).chain(std::iter::repeat(Style::Significant));
        let headings = copies.chain(headings_for("prediction", &self.targets()));
        let headings = headings.chain(classes.iter().map(|class| format!("probability {class}")));
        Ok(ResultTable::from_rows(headings, rows).styled(styles))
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
        let (width, mut tally, mut has_answered) = (self.targets().len(), Tally::default(), false);
        for number in 1.. {
            fcm_data::observer::report(context.watch(), 0.0)?;
            let (answer, row) = match table.next(Duration::MAX)? {
                Arrival::Row(row) => (runner.answer(&row, table, &mut tally), row),
                Arrival::Fault(error) => (Err(RowFault::unreadable(&error)), Row::default()),
                Arrival::Pause | Arrival::End => break,
            };
            has_answered |= answer.is_ok();
            let mut answer = answer.unwrap_or_else(|fault| {
                tally.add(Topic::UnusableRow, || fault.note(NoteKind::RowNotPredicted));
                RowFiring::default()
            });
            if answer.prediction.contains(&Cell::Empty) {
                tally.add(Topic::NoRuleFired, || {
                    on_data(NoteKind::NoRuleFired { line: row.line() })
                });
            }
            answer.prediction.resize(width, Cell::Empty);
            take(&row, RowFiring { row: number, ..answer });
        }
        tally.tell(true, context);
        has_answered.then_some(()).ok_or(ErrorKind::NoUsableRow).about("data")
    }

    fn prepared_for(&self, table: &StreamReader, spelling: &Spelling) -> Result<Runner<'_>> {
        Ok(match self {
            Self::Rules(base) if base.rules.is_empty() => {
                return Err(ErrorKind::NoRules).about("saved");
            }
            Self::Rules(base) => Runner::Rules(
                base,
                base.checked().about("saved")?,
                Inputs::find(base, table, spelling)?,
                Vec::new(),
            ),
            Self::Stream(saved) => {
                let mut stream = saved.stream.clone();
                stream.interrupt();
                let columns = Columns::find(&stream, table, spelling, false)?;
                Runner::Stream(stream.into(), columns.into())
            }
        })
    }
}

impl Runner<'_> {
    fn answer(
        &mut self,
        row: &Row,
        table: &StreamReader,
        tally: &mut Tally,
    ) -> Result<RowFiring, RowFault> {
        let (line, refused) = (row.line(), |error| RowFault::Refused { line: row.line(), error });
        match self {
            Self::Rules(base, rules, inputs, previous) => {
                let Answer { strengths, values, has_fallback } =
                    rules.answer(&inputs.read(row, table.decimal())?, previous).map_err(refused)?;
                if has_fallback {
                    tally.add(Topic::Fallback, || on_data(NoteKind::Fallback { line }));
                }
                let prediction = match base.target {
                    Some(_) => vec![
                        CheckedRules::winner(&values).map(|class| &base.outputs[class].name).into(),
                    ],
                    None => values.iter().copied().map(Cell::from).collect(),
                };
                *previous = values;
                Ok(RowFiring { prediction, weights: strengths, ..RowFiring::default() })
            }
            Self::Stream(stream, columns) => {
                let mut record = Record::default();
                columns.read(row, table.decimal(), stream, &mut record, tally)?;
                stream.pass(&record.values(), record.truth()).map_err(refused)?;
                let (values, weights) = stream
                    .prediction()
                    .zip(stream.rule_weights())
                    .ok_or(RowFault::TooEarly { line })?;
                let prediction = match stream.layout().has_classes {
                    true => vec![stream.predicted_class().into()],
                    false => values
                        .iter()
                        .map(|&value| (!value.is_nan()).then_some(value).into())
                        .collect(),
                };
                let probabilities = stream.probabilities().unwrap_or_default();
                Ok(RowFiring { row: 0, prediction, probabilities, weights: weights.to_vec() })
            }
        }
    }
}

fn on_data(kind: NoteKind) -> Note {
    Note { argument: Some("data"), kind }
}

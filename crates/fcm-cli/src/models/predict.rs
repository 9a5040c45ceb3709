//! `fcm predict`.

use std::io::{self, BufWriter, Write};

use fcm_data::model::Predictor;
use fcm_data::pipeline::Pipeline;
use fcm_data::{Frame, Samples, argmax};
use fcm_io::native::Document;
use fcm_io::{FrameReader, Input, spreadsheet_text};
use fcm_ml::Model;
use serde_json::{Map, Value, json};

use super::{load, tables};
use crate::args::{OutputFormat, Predict, check_one_pipe};
use crate::console::{Console, printable};
use crate::failure::{Failure, csv_to_io};
use crate::text::{self, Column, fixed, significant};

/// One column of the result.
enum Cells<'a> {
    Copied(&'a fcm_data::Values),
    Class(Vec<&'a str>),
    Value(usize),
    Probability(usize),
}

struct Results<'a> {
    columns: Vec<(String, Cells<'a>)>,
    /// Probabilities, if the model has them.
    scores: Samples,
}

pub fn run(args: &Predict, console: &Console) -> Result<(), Failure> {
    check_one_pipe(&[&args.model, &args.data])?;
    let pipeline = load(&Document::open(Input::open(&args.model)?)?, &args.model)?;
    let reader = FrameReader::open(Input::open(&args.data)?, args.sheet.as_deref())?;
    let copied = args.copy.iter().map(|own| reader.find(own)).collect::<Result<Vec<_>, _>>()?;
    let (place, frame) = tables::read_with(&pipeline, reader, false, &copied, console)?;
    if let Some(pair) = frame.lines().windows(2).find(|pair| pair[1] > pair[0] + 1) {
        let note = format!("rows without a record get no prediction, such as row {}", pair[1] - 1);
        tables::note(&place, &[note], console);
    }
    let encoded = pipeline.encode(&frame).map_err(|error| Failure::at(&place, error))?;
    tables::note(&place, &encoded.notes, console);
    let scores = console.while_busy(|| pipeline.model().predict(&encoded.features))?;
    let results = Results::new(&pipeline, &frame, &copied, scores);

    let mut out = BufWriter::new(io::stdout().lock());
    match args.format {
        OutputFormat::Csv => results.csv(&mut out).map_err(csv_to_io)?,
        OutputFormat::Table => results.print(&mut out)?,
        OutputFormat::Json => results.json(&mut out)?,
    }
    Ok(out.flush()?)
}

impl<'a> Results<'a> {
    fn new(
        pipeline: &'a Pipeline<Model>,
        frame: &'a Frame,
        copied: &[usize],
        mut scores: Samples,
    ) -> Self {
        let copies =
            copied.iter().filter_map(|&at| frame.columns().iter().find(|own| own.position == at));
        let mut columns: Vec<_> =
            copies.map(|own| (own.name.clone(), Cells::Copied(&own.values))).collect();
        let names = pipeline.output_names().iter().enumerate();
        match pipeline.classes() {
            Some(classes) => {
                columns.push((
                    "prediction".into(),
                    Cells::Class(scores.rows().map(|own| &*classes[argmax(own)]).collect()),
                ));
                if scores.rows_mut().all(|own| pipeline.model().to_probabilities(own)) {
                    columns.extend(
                        names.map(|(at, name)| {
                            (format!("probability {name}"), Cells::Probability(at))
                        }),
                    );
                }
            }
            None if scores.width() == 1 => columns.push(("prediction".into(), Cells::Value(0))),
            None => columns
                .extend(names.map(|(at, name)| (format!("prediction {name}"), Cells::Value(at)))),
        }
        Self { columns, scores }
    }

    fn cell(&self, cells: &Cells<'_>, row: usize) -> Value {
        match *cells {
            Cells::Copied(values) => {
                values.numbers().map_or_else(|| values.text(row).into(), |all| all[row].into())
            }
            Cells::Class(ref all) => all[row].into(),
            Cells::Value(at) | Cells::Probability(at) => self.scores.row(row)[at].into(),
        }
    }

    fn csv(&self, out: &mut impl Write) -> csv::Result<()> {
        let mut out = csv::Writer::from_writer(out);
        out.write_record(self.columns.iter().map(|own| spreadsheet_text(&own.0).into_owned()))?;
        for row in 0..self.scores.len() {
            out.write_record(self.columns.iter().map(|own| match self.cell(&own.1, row) {
                Value::String(text) if text.parse::<f64>().is_ok() => text,
                Value::String(text) => spreadsheet_text(&text).into_owned(),
                Value::Null => String::new(),
                number => number.to_string(),
            }))?;
        }
        Ok(out.flush()?)
    }

    fn json(&self, out: &mut impl Write) -> io::Result<()> {
        for row in 0..self.scores.len() {
            let cells: Map<_, _> =
                self.columns.iter().map(|own| (own.0.clone(), self.cell(&own.1, row))).collect();
            write!(out, "{}{}", if row == 0 { "{\"rows\":[\n" } else { ",\n" }, json!(cells))?;
        }
        writeln!(out, "\n]}}")
    }

    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let column = |(name, cells): &(String, Cells<'_>)| {
            let (name, rows) = (printable(name), 0..self.scores.len());
            match *cells {
                Cells::Copied(values) => {
                    Column::text(&name, rows.map(|row| printable(&values.text(row)).into_owned()))
                }
                Cells::Class(ref all) => {
                    Column::text(&name, all.iter().map(|own| printable(own).into_owned()))
                }
                Cells::Value(at) => Column::numbers(&name, self.scores.column(at).map(significant)),
                Cells::Probability(at) => {
                    Column::numbers(&name, self.scores.column(at).map(|own| fixed(own, 3, "")))
                }
            }
        };
        text::print(out, &self.columns.iter().map(column).collect::<Vec<_>>())
    }
}

//! `fcm predict`.

use std::io::{self, BufWriter, Write};

use fcm_data::argmax;
use fcm_data::model::Predictor;
use fcm_data::pipeline::Pipeline;
use fcm_io::FrameReader;
use serde_json::{Map, Value, json};

use super::any::{Model, Saved};
use super::tables::{Also, NewRows};
use crate::args::{OutputFormat, Predict, check_one_pipe};
use crate::console::{Console, printable};
use crate::failure::{Failure, csv_to_io};
use crate::text::{self, Column, csv_cell, fixed, significant};
use fcm_tasks::rules::RuleModel;

/// The result's columns.
struct Results(Vec<(String, Kind, Vec<Value>)>);

#[derive(Clone, Copy)]
enum Kind {
    Copied,
    Predicted,
    Probability,
}

pub fn run(args: &Predict, console: &Console) -> Result<(), Failure> {
    check_one_pipe(&[&args.model, &args.data])?;
    let results = match Saved::open(&args.model)? {
        Saved::Fitted(pipeline) => by_pipeline(&pipeline, args, console)?,
        Saved::Rules(model) => by_rules(model, args, console)?,
        Saved::Forecaster(_) => return Err(crate::forecast::predict(&args.model)),
    };
    let mut out = BufWriter::new(io::stdout().lock());
    match args.format {
        OutputFormat::Csv => results.csv(&mut out).map_err(csv_to_io)?,
        OutputFormat::Table => results.print(&mut out)?,
        OutputFormat::Json => results.json(&mut out)?,
    }
    Ok(out.flush()?)
}

fn by_pipeline(
    pipeline: &Pipeline<Model>,
    args: &Predict,
    console: &Console,
) -> Result<Results, Failure> {
    let reader = FrameReader::open_with(console.open(&args.data)?, &args.table.options())?;
    let copied = args.copy.iter().map(|own| reader.find(own)).collect::<Result<Vec<_>, _>>()?;
    let table = NewRows::read(pipeline, reader, &args.table, Also::Copies(&copied), console)?;
    let encoded = table.encode(pipeline, console)?;
    let frame = &encoded.frame;
    if let Some(pair) = frame.lines().windows(2).find(|pair| pair[1] > pair[0] + 1) {
        console.note(format!(
            "{}: lines without a record get no prediction, such as {}",
            table.place,
            pair[1] - 1
        ));
    }
    let mut scores = console.while_busy(|| pipeline.model().predict(&encoded.features))?;

    let copy = |own: &fcm_data::Column| {
        let cell = |row| {
            own.values.numbers().map_or_else(|| own.values.text(row).into(), |all| all[row].into())
        };
        (own.name.clone(), Kind::Copied, (0..frame.rows()).map(cell).collect())
    };
    let mut columns: Vec<_> = copied
        .iter()
        .filter_map(|&at| frame.columns().iter().find(|own| own.position == at))
        .map(copy)
        .collect();
    let (names, kind) = match pipeline.classes() {
        Some(classes) => {
            columns.push((
                "prediction".into(),
                Kind::Predicted,
                scores.rows().map(|own| classes[argmax(own)].as_str().into()).collect(),
            ));
            let has_chances = scores.rows_mut().all(|own| pipeline.model().to_probabilities(own));
            (
                classes
                    .iter()
                    .filter(|_| has_chances)
                    .map(|name| format!("probability {name}"))
                    .collect(),
                Kind::Probability,
            )
        }
        None => (headings(pipeline.target_names()), Kind::Predicted),
    };
    columns.extend(
        names
            .into_iter()
            .enumerate()
            .map(|(at, name)| (name, kind, scores.column(at).map(Value::from).collect())),
    );
    Ok(Results(columns).with_blanks(frame.lines(), &table.blank_records))
}

fn by_rules(model: RuleModel, args: &Predict, console: &Console) -> Result<Results, Failure> {
    let table = super::by_rules::predict(model, &args.data, &args.copy, &args.table, console)?;
    let column = |column: fcm_plot::ResultColumn| {
        let kind = if column.is_text() { Kind::Copied } else { Kind::Predicted };
        (column.name, kind, column.cells.iter().map(|cell| json!(cell)).collect())
    };
    Ok(Results(table.columns.into_iter().map(column).collect()))
}

fn headings(targets: &[String]) -> Vec<String> {
    let heading =
        |name| if targets.len() == 1 { "prediction".into() } else { format!("prediction {name}") };
    targets.iter().map(heading).collect()
}

impl Results {
    /// With an empty row for each record without a value, so that the others keep their places.
    fn with_blanks(mut self, lines: &[usize], blank_lines: &[usize]) -> Self {
        for (_, _, cells) in self.0.iter_mut().filter(|_| !blank_lines.is_empty()) {
            let blanks = blank_lines.iter().map(|line| (line, Value::Null));
            let mut all: Vec<_> = lines.iter().zip(cells.drain(..)).chain(blanks).collect();
            all.sort_by_key(|(line, _)| **line);
            cells.extend(all.into_iter().map(|(_, cell)| cell));
        }
        self
    }

    fn rows(&self) -> std::ops::Range<usize> {
        0..self.0[0].2.len()
    }

    fn csv(&self, out: &mut impl Write) -> csv::Result<()> {
        let mut out = csv::Writer::from_writer(out);
        out.write_record(self.0.iter().map(|own| csv_cell(own.0.as_str().into())))?;
        self.rows().try_for_each(|row| {
            out.write_record(self.0.iter().map(|own| csv_cell(own.2[row].clone())))
        })?;
        Ok(out.flush()?)
    }

    fn json(&self, out: &mut impl Write) -> io::Result<()> {
        for row in self.rows() {
            let cells: Map<_, _> =
                self.0.iter().map(|own| (own.0.clone(), own.2[row].clone())).collect();
            write!(out, "{}{}", if row == 0 { "{\"rows\":[\n" } else { ",\n" }, json!(cells))?;
        }
        writeln!(out, "\n]}}")
    }

    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let column = |(name, kind, cells): &(String, Kind, Vec<Value>)| {
            let texts = cells.iter().map(|cell| match (cell.as_f64(), kind) {
                (Some(number), Kind::Copied) => number.to_string(),
                (Some(number), Kind::Predicted) => significant(number),
                (Some(number), Kind::Probability) => fixed(number, 3, ""),
                (None, Kind::Predicted) if cell.is_null() => "none".into(),
                (None, _) => printable(cell.as_str().unwrap_or_default()).into_owned(),
            });
            match matches!(kind, Kind::Copied) || cells.iter().any(Value::is_string) {
                true => Column::text(&printable(name), texts),
                false => Column::numbers(&printable(name), texts),
            }
        };
        text::print(out, &self.0.iter().map(column).collect::<Vec<_>>())
    }
}

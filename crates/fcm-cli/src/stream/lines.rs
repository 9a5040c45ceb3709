//! Prints a line of results for each row.

use std::io::{self, BufWriter, StdoutLock, Write};

use fcm_data::Row;
use fcm_efs::Online;
use fcm_efs::stream::{Stream, Truth};
use fcm_io::StreamReader;
use serde_json::{Value, json};

use super::summary;
use crate::args::OutputFormat;
use crate::failure::{Failure, csv_to_io};
use crate::text::csv_cell;

pub struct Lines {
    out: csv::Writer<BufWriter<StdoutLock<'static>>>,
    format: OutputFormat,
    headings: Vec<String>,
    copied: Vec<usize>,
    cells: Vec<Value>,
    has_begun: bool,
    /// Whether the stream goes on if nobody reads its results.
    outlives_reader: bool,
    is_closed: bool,
}

impl Lines {
    pub fn new(
        stream: &Stream,
        reader: &StreamReader,
        copy: &[String],
        format: OutputFormat,
        outlives_reader: bool,
    ) -> Result<Self, Failure> {
        let copied = copy.iter().map(|own| reader.find(own)).collect::<Result<Vec<_>, _>>()?;
        let targets = &stream.layout().targets;
        let each = |word: String| {
            targets.iter().map(move |name| {
                if targets.len() == 1 { word.clone() } else { format!("{word} {name}") }
            })
        };
        let score = summary::measure(stream).to_lowercase();
        let scores = [score.clone(), format!("{score}_last_value"), format!("{score}_rls")];
        let own =
            ["prediction", "actual"].map(String::from).into_iter().chain(scores).flat_map(each);
        let headings: Vec<_> = copied
            .iter()
            .map(|&at| reader.names()[at].clone())
            .chain(own)
            .chain(["rules".into()])
            .collect();
        let mut out = csv::Writer::from_writer(BufWriter::new(io::stdout().lock()));
        if let OutputFormat::Csv = format {
            out.write_record(headings.iter().map(|own| csv_cell(own.as_str().into())))
                .map_err(csv_to_io)?;
        }
        Ok(Self {
            out,
            format,
            headings,
            copied,
            cells: Vec::new(),
            has_begun: false,
            outlives_reader,
            is_closed: false,
        })
    }

    /// `truth` is `None` for a row that could not be used.
    pub fn write(
        &mut self,
        stream: &Stream,
        row: Option<&Row>,
        truth: Option<Truth<'_>>,
    ) -> io::Result<()> {
        if self.is_closed || matches!(self.format, OutputFormat::Table) {
            return Ok(());
        }
        let written = self.write_line(stream, row, truth);
        self.unless_closed(written)
    }

    fn unless_closed(&mut self, written: io::Result<()>) -> io::Result<()> {
        self.is_closed |= self.outlives_reader
            && written.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe);
        if self.is_closed { Ok(()) } else { written }
    }

    fn write_line(
        &mut self,
        stream: &Stream,
        row: Option<&Row>,
        truth: Option<Truth<'_>>,
    ) -> io::Result<()> {
        let (cells, targets) = (&mut self.cells, stream.layout().targets.len());
        cells.extend(self.copied.iter().map(|&at| row.map(|row| row.text(at)).into()));
        match stream.prediction().filter(|_| truth.is_some()) {
            Some(_) if stream.layout().has_classes => cells.push(stream.predicted_class().into()),
            Some(values) => cells.extend(values.iter().map(|&own| own.into())),
            None => cells.resize(cells.len() + targets, Value::Null),
        }
        match truth {
            Some(Truth::Values(values)) => cells.extend(values.iter().map(|&own| own.into())),
            Some(Truth::Class(name)) => cells.push(name.into()),
            _ => cells.resize(cells.len() + targets, Value::Null),
        }
        cells.extend((0..3).flat_map(|rival| {
            (0..targets).map(move |target| summary::scores(stream, target)[rival].into())
        }));
        cells.push(stream.model().rule_count().into());
        if let OutputFormat::Csv = self.format {
            return self.out.write_record(cells.drain(..).map(csv_cell)).map_err(csv_to_io);
        }
        let row: serde_json::Map<_, _> =
            self.headings.iter().cloned().zip(cells.drain(..)).collect();
        let before = if std::mem::replace(&mut self.has_begun, true) { "," } else { "{\"rows\":[" };
        writeln!(io::stdout(), "{before}{}", json!(row))
    }

    pub fn flush(&mut self) -> io::Result<()> {
        let flushed = self.out.flush();
        self.unless_closed(flushed)
    }

    pub fn finish(
        mut self,
        stream: &Stream,
        place: &str,
        faults: u64,
        roles: Value,
    ) -> io::Result<()> {
        let before = if self.has_begun { "" } else { "{\"rows\":[" };
        let written = match self.format {
            OutputFormat::Csv => self.flush(),
            OutputFormat::Json => writeln!(
                io::stdout(),
                "{before}],\"summary\":{}}}",
                summary::json(stream, faults, roles)
            ),
            OutputFormat::Table => summary::print(&mut io::stdout(), stream, place),
        };
        self.unless_closed(written)
    }
}

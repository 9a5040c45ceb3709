//! Prints a line of results for each row.

use std::collections::BTreeMap;
use std::io::{self, StdoutLock, Write};

use fcm_tasks::stream::{Session, StreamSummary};

use crate::args::OutputFormat;
use crate::console::printable;
use crate::print::{self, CsvRows};

const JSON_START: &str = "{\"rows\":[";

pub struct Lines {
    csv: CsvRows<StdoutLock<'static>>,
    format: OutputFormat,
    headings: Vec<String>,
    has_begun: bool,
    /// Whether the stream goes on if nobody reads its results.
    outlives_reader: bool,
    is_closed: bool,
}

impl Lines {
    pub fn new(
        headings: &[String],
        format: OutputFormat,
        outlives_reader: bool,
    ) -> io::Result<Self> {
        let (mut csv, headings) = (CsvRows::new(io::stdout().lock()), headings.to_vec());
        if let OutputFormat::Csv = format {
            csv.headings(&headings)?;
        }
        Ok(Self { csv, format, headings, has_begun: false, outlives_reader, is_closed: false })
    }

    /// The line of the session's last row.
    pub fn write(&mut self, session: &mut Session) -> io::Result<()> {
        let written = match self.format {
            _ if self.is_closed => Ok(()),
            OutputFormat::Table => Ok(()),
            OutputFormat::Csv => self.csv.row(session.line()),
            OutputFormat::Json => {
                let row: BTreeMap<_, _> = self.headings.iter().zip(session.line()).collect();
                let before =
                    if std::mem::replace(&mut self.has_begun, true) { "," } else { JSON_START };
                writeln!(io::stdout(), "{before}{}", serde_json::to_string(&row)?)
            }
        };
        self.unless_closed(written)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        let flushed = self.csv.flush();
        self.unless_closed(flushed)
    }

    pub fn finish(mut self, summary: &StreamSummary, place: &str) -> io::Result<()> {
        let (out, before) = (&mut io::stdout(), if self.has_begun { "" } else { JSON_START });
        let written = match self.format {
            OutputFormat::Csv => self.flush(),
            OutputFormat::Json => {
                writeln!(out, "{before}],\"summary\":{}}}", serde_json::to_value(summary)?)
            }
            OutputFormat::Table => writeln!(out, "{}: {}", printable(place), summary.headline())
                .and_then(|()| {
                    if summary.scored > 0 { print::table(out, &summary.table()) } else { Ok(()) }
                }),
        };
        self.unless_closed(written)
    }

    fn unless_closed(&mut self, written: io::Result<()>) -> io::Result<()> {
        self.is_closed |= self.outlives_reader
            && written.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe);
        if self.is_closed { Ok(()) } else { written }
    }
}

//! `fcm stream`.

mod chart;
pub mod columns;
mod lines;
mod resume;
mod setup;
mod summary;

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, Instant};

use columns::{Columns, Record};
use fcm_data::resume::Overlap;
use fcm_data::schema::{Inferred, RunningTotals, Totals};
use fcm_data::{Note, Row};
use fcm_efs::stream::{Stream, Trace};
use fcm_io::native::{self, Document};
use fcm_io::{Arrival, StreamReader};
use lines::Lines;

use crate::args::{self, OutputFormat, check_one_pipe};
use crate::console::Console;
use crate::failure::Failure;
use crate::output::{Kind, OutputFile};
use crate::plot::PlotFile;
use crate::{interrupt, table_advice};

/// The `kind` of a saved stream's file.
pub const KIND: &str = "stream";
const SAVE_EVERY: Duration = Duration::from_secs(5);
/// How often a quiet stream looks for Ctrl-C.
const TICK: Duration = Duration::from_millis(100);

struct Run<'a> {
    args: &'a args::Stream,
    console: &'a Console<'a>,
    output: Option<OutputFile<'a>>,
    reader: StreamReader,
    columns: Columns,
    stream: Stream,
    lines: Lines,
    trace: Trace<chart::Point>,
    record: Record,
    overlap: Overlap,
    summaries: Summaries,
    counts: Counts,
    /// The rows at the last checkpoint, and its time.
    saved: (u64, Instant),
}

#[derive(Clone, Copy, Default)]
struct Counts {
    rows: u64,
    faults: u64,
    /// Those that a resumed model had learned before.
    known: u64,
}

/// Tells the rows that sum up others.
struct Summaries {
    /// Those that the first rows show.
    lines: HashSet<usize>,
    /// `None` if the user wants every row learned.
    totals: Option<RunningTotals>,
    numbers: Vec<f64>,
}

pub fn run(args: &args::Stream, console: &Console) -> Result<(), Failure> {
    let inputs: Vec<&Path> =
        [&args.data].into_iter().chain(&args.resume).map(AsRef::as_ref).collect();
    check_one_pipe(&inputs)?;
    let output = args.output.as_deref().map(|path| {
        OutputFile::resuming(path, Kind::Checkpoint, &[&args.data], args.resume.as_deref(), console)
    });
    let output = output.transpose()?;
    let plot = PlotFile::asked(args.plot.as_deref(), &inputs, console)?;
    let resumed = args
        .resume
        .as_deref()
        .map(|path| load(&Document::open(console.open(path)?)?, path))
        .transpose()?;
    let reader = StreamReader::open_with(console.open(&args.data)?, &args.inputs.table.options())?;
    table_advice::note(reader.place(), reader.notes(), console);
    let (stream, table) = match resumed {
        Some(stream) => {
            resume::check(&stream, args, &reader, console).map(|table| (stream, table))?
        }
        None => {
            setup::begin(args, &reader, console).map(|(stream, table)| (stream, Some(table)))?
        }
    };
    let spelling = args.inputs.table.spelling();
    let columns =
        Columns::find(stream.layout(), &stream.source().schema, &reader, &spelling, true)?;
    let mut run = Run {
        overlap: resume::overlap(&stream, &columns, &reader, args)?,
        // Whoever stops reading the results still wants the whole model or plot.
        lines: Lines::new(
            &stream,
            &reader,
            &args.copy,
            args.format,
            output.is_some() || plot.is_some(),
        )?,
        summaries: Summaries::new(table.as_ref(), spelling.totals),
        trace: Trace::new(chart::MOST_POINTS),
        record: Record::default(),
        counts: Counts::default(),
        saved: (0, Instant::now()),
        args,
        output,
        console,
        reader,
        columns,
        stream,
    };
    interrupt::catch();
    // Whatever ends the stream, what it has learned is saved.
    let ended = run.follow();
    if ended.is_ok() || run.counts.rows > run.counts.known + run.counts.faults {
        run.save()?;
    }
    ended?;
    if let Some(plot) = plot {
        plot.save(chart::draw(&run.trace, &run.stream, run.reader.place()))?;
    }
    run.report(table.as_ref())
}

pub fn load(document: &Document, path: &Path) -> Result<Stream, Failure> {
    let stream: Stream = document.content(KIND)?;
    stream.check().map(|()| stream).map_err(|error| Failure::at(path.display(), error))
}

impl Summaries {
    fn new(table: Option<&Inferred>, totals: Option<Totals>) -> Self {
        let line = |note: &Note| if let Note::Summary { line } = note { Some(*line) } else { None };
        Self {
            lines: table.iter().flat_map(|table| &table.notes).filter_map(line).collect(),
            totals: (totals != Some(Totals::Keep)).then(RunningTotals::default),
            numbers: Vec::new(),
        }
    }

    fn has(&mut self, row: &Row, record: &Record) -> bool {
        self.numbers.clear();
        self.numbers.extend(record.numbers());
        self.lines.contains(&row.line())
            || self
                .totals
                .as_mut()
                .is_some_and(|totals| totals.is_total(row.text(0), &self.numbers))
    }
}

impl Run<'_> {
    fn follow(&mut self) -> Result<(), Failure> {
        let mut patience = Duration::ZERO;
        while !interrupt::is_interrupted() {
            match self.reader.next(std::mem::take(&mut patience))? {
                Arrival::End => {
                    return self
                        .overlap
                        .finish()
                        .map_err(|conflict| resume::failure(&self.reader, conflict));
                }
                Arrival::Row(row) => self.step(&row)?,
                Arrival::Fault(error) => self.refuse(None, error)?,
                Arrival::Pause => {
                    self.lines.flush()?;
                    patience = TICK;
                }
            }
            let is_due = match self.args.checkpoint {
                Some(rows) => self.counts.rows - self.saved.0 >= rows,
                // The first checkpoint comes at once, so that a path that cannot be written shows early.
                None => self.saved.0 == 0 || self.saved.1.elapsed() >= SAVE_EVERY,
            };
            if is_due
                && self.output.is_some()
                && self.counts.rows > self.counts.known + self.counts.faults
            {
                self.lines.flush()?;
                self.save()?;
            }
        }
        Ok(())
    }

    fn step(&mut self, row: &Row) -> Result<(), Failure> {
        let place = self.reader.place();
        if let Err(error) = self.columns.read(row, self.reader.decimal(), &mut self.record) {
            return self.refuse(Some(row), format!("{place}: {error}"));
        } else if self.summaries.has(row, &self.record) {
            return self.refuse(
                Some(row),
                format!("{place}: row {} sums up other rows (see --totals)", row.line()),
            );
        }
        let (record, entry) = (&self.record, self.columns.entry(&self.record));
        let is_known = match entry {
            Some(entry) => self
                .overlap
                .is_known(entry, row.line())
                .map_err(|conflict| resume::failure(&self.reader, conflict))?,
            None => self.overlap.is_within(record.time),
        };
        if is_known {
            self.counts.rows += 1;
            self.counts.known += 1;
            return Ok(self.lines.write(&self.stream, Some(row), None)?);
        }
        if let Err(error) = self.stream.step(&record.inputs, record.truth()) {
            return self.refuse(Some(row), format!("{place}: row {}: {error}", row.line()));
        }
        let glitch = self.stream.glitch();
        let source = self.stream.source_mut();
        entry.into_iter().for_each(|entry| source.ledger.record(entry));
        match glitch {
            Some(name) => self.console.note(format!(
                "{place}: row {}: {name:?} lies far outside its range, so the row was not learned",
                row.line()
            )),
            None => {
                source
                    .schema
                    .fields
                    .iter_mut()
                    .zip(record.numbers())
                    .for_each(|(field, number)| field.widen(number));
                self.columns.widen(record);
            }
        }
        self.counts.rows += 1;
        self.trace.offer(|| chart::Point::new(self.counts.rows, &self.stream, record.truth()));
        Ok(self.lines.write(&self.stream, Some(row), Some(record.truth()))?)
    }

    fn refuse(&mut self, row: Option<&Row>, why: impl std::fmt::Display) -> Result<(), Failure> {
        self.console.note(format!("{why}; the row was not used"));
        self.counts.rows += 1;
        self.counts.faults += 1;
        Ok(self.lines.write(&self.stream, row, None)?)
    }

    fn report(self, table: Option<&Inferred>) -> Result<(), Failure> {
        let Self {
            args,
            console,
            reader,
            stream,
            lines,
            counts: Counts { rows, faults, known },
            ..
        } = self;
        let roles =
            table_advice::roles(table.map_or(&stream.source().schema, |table| &table.schema));
        lines.finish(&stream, reader.place(), faults, roles)?;
        if rows == faults && !interrupt::is_interrupted() {
            let why = if rows == 0 {
                "there are no rows below the header"
            } else {
                "no row could be used"
            };
            return Err(Failure::at(reader.place(), why));
        }
        if stream.counts()[0] == 0 && (args.output.is_some() || !interrupt::is_interrupted()) {
            let why = "no row had all of its inputs and a target, so there is no model";
            return Err(Failure::at(reader.place(), why));
        }
        if known > 0 {
            table_advice::note(
                reader.place(),
                &[Note::KnownRows { count: known as usize }],
                console,
            );
        }
        (faults > 0)
            .then(|| console.note(format!("rows that could not be used: {faults} of {rows}")));
        if !matches!(args.format, OutputFormat::Table) {
            [summary::counts(&stream)]
                .into_iter()
                .chain(summary::sentences(&stream))
                .for_each(|sentence| console.note(sentence));
        }
        Ok(())
    }

    /// Until a row has been learned, a model that is already there is left alone.
    fn save(&mut self) -> Result<(), Failure> {
        let has_news = self.counts.rows > self.saved.0 && self.stream.counts()[0] > 0;
        let Some(output) = self.output.filter(|_| has_news) else { return Ok(()) };
        output.save(native::save(KIND, &self.stream))?;
        self.saved = (self.counts.rows, Instant::now());
        Ok(())
    }
}

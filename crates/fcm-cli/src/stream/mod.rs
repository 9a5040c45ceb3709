//! `fcm stream`.

mod chart;
pub mod columns;
mod lines;
mod summary;

use std::path::Path;
use std::time::{Duration, Instant};

use columns::Columns;
use fcm_data::Row;
use fcm_efs::stream::{Stream, Trace};
use fcm_io::native::{self, Document};
use fcm_io::{Arrival, StreamReader};
use lines::Lines;

use crate::args::{self, OutputFormat, check_one_pipe};
use crate::console::Console;
use crate::failure::Failure;
use crate::interrupt;
use crate::output::{Kind, OutputFile};
use crate::plot::PlotFile;

/// The `kind` of a saved stream's file.
pub const KIND: &str = "stream";
const SAVE_EVERY: Duration = Duration::from_secs(5);
/// How often a quiet stream looks for Ctrl-C.
const TICK: Duration = Duration::from_millis(100);

struct Run<'a> {
    args: &'a args::Stream,
    console: &'a Console,
    output: Option<OutputFile<'a>>,
    reader: StreamReader,
    columns: Columns,
    stream: Stream,
    lines: Lines,
    trace: Trace<chart::Point>,
    rows: u64,
    faults: u64,
    /// The rows at the last checkpoint, and its time.
    saved: (u64, Instant),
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
    let reader = StreamReader::open(console.open(&args.data)?, args.inputs.sheet.as_deref())?;
    crate::models::note(reader.place(), reader.notes(), console);
    let stream = match resumed {
        Some(stream) => check_resumed(&stream, args, &reader, console).map(|()| stream)?,
        None => begin(args, &reader, console)?,
    };
    let (columns, lines) = (
        Columns::find(stream.layout(), &reader, true)?,
        Lines::new(&stream, &reader, &args.copy, args.format)?,
    );
    let trace = Trace::new(chart::MOST_POINTS);
    let mut run = Run {
        args,
        console,
        output,
        reader,
        columns,
        stream,
        lines,
        trace,
        rows: 0,
        faults: 0,
        saved: (0, Instant::now()),
    };
    interrupt::catch();
    // Whatever ends the stream, what it has learned is saved.
    let ended = run.follow();
    run.save().and(ended)?;
    let Run { reader, stream, lines, trace, rows, faults, .. } = run;
    if let Some(plot) = plot {
        plot.save(chart::draw(&trace, &stream, reader.place()))?;
    }
    lines.finish(&stream, reader.place(), faults)?;
    if rows == faults && !interrupt::is_interrupted() {
        return Err(Failure::at(
            reader.place(),
            if rows == 0 { "there are no rows below the header" } else { "no row could be used" },
        ));
    }
    if stream.counts()[0] == 0 && (args.output.is_some() || !interrupt::is_interrupted()) {
        return Err(Failure::at(
            reader.place(),
            "no row had all of its inputs and a target, so there is no model",
        ));
    }
    (faults > 0).then(|| console.note(format!("rows that could not be used: {faults} of {rows}")));
    if !matches!(args.format, OutputFormat::Table) {
        [summary::counts(&stream)]
            .into_iter()
            .chain(summary::sentences(&stream))
            .for_each(|own| console.note(own));
    }
    Ok(())
}

pub fn load(document: &Document, path: &Path) -> Result<Stream, Failure> {
    let stream: Stream = document.content(KIND)?;
    stream.check().map(|()| stream).map_err(|error| Failure::at(path.display(), error))
}

fn begin(args: &args::Stream, reader: &StreamReader, console: &Console) -> Result<Stream, Failure> {
    let (name, mut flags) = (args.model.unwrap_or_default(), args.flags.clone());
    let method = name.method(&mut flags, args.seed.unwrap_or(fcm_core::DEFAULT_SEED));
    flags.note_unused(&format!("--model {}", name.name()), console);
    let layout =
        columns::choose(reader, &args.target, &args.inputs, method.needs_classes(), console)?;
    Stream::new(layout, &method).map_err(|error| Failure::at(reader.place(), error))
}

/// Flags may be given again, as by a script that restarts, but must not ask for another model.
fn check_resumed(
    stream: &Stream,
    args: &args::Stream,
    reader: &StreamReader,
    console: &Console,
) -> Result<(), Failure> {
    let (layout, kind, flags) = (stream.layout(), stream.model().learner().name(), &args.inputs);
    let refuse = |what: String| {
        Err(Failure::Input(format!(
            "the saved model {what}; to change that, begin without --resume"
        )))
    };
    let mut targets =
        args.target.iter().map(|own| reader.find(own)).collect::<Result<Vec<_>, _>>()?;
    targets.retain(|&own| {
        !layout.targets.iter().any(|name| reader.find_named(name).is_ok_and(|at| at == own))
    });
    if let Some(&other) = targets.first() {
        return refuse(format!(
            "predicts {:?}, not {:?}",
            layout.targets.join(", "),
            reader.names()[other]
        ));
    } else if let Some(other) = args.model.filter(|own| own.name() != kind) {
        return refuse(format!("is {kind}, not {}", other.name()));
    }
    Columns::find(layout, reader, true)?;
    let asked =
        columns::choose(reader, &layout.targets, flags, layout.has_classes, &Console::new(true))
            .ok();
    let (own, asked_names) =
        (layout.input_names(), asked.iter().flat_map(|own| own.input_names()).collect::<Vec<_>>());
    let lacks = |all: &[String], name: &str| {
        !all.iter().any(|own| fcm_core::name_key(own) == fcm_core::name_key(name))
    };
    let has_lags = flags.lags.is_some() || flags.past_only || !flags.lag.is_empty();
    let is_lagged = |name: &&String| name.contains("[t-");
    let is_refused = asked.is_some_and(|own| own.has_classes != layout.has_classes)
        || (has_lags
            && (own.iter().filter(is_lagged).any(|name| lacks(&asked_names, name))
                || asked_names.iter().filter(is_lagged).any(|name| lacks(&own, name))));
    if is_refused {
        return refuse(format!(
            "predicts {} from {}",
            if layout.has_classes { "classes" } else { "numbers" },
            own.join(", ")
        ));
    }
    for name in asked_names.iter().filter(|name| !is_lagged(name) && lacks(&layout.columns, name)) {
        console.note(format!("the saved model does not read the column {name:?}"));
    }
    args.flags.note_unused("--resume, as the model keeps its settings", console);
    Ok(())
}

impl Run<'_> {
    fn follow(&mut self) -> Result<(), Failure> {
        let mut patience = Duration::ZERO;
        while !interrupt::is_interrupted() {
            match self.reader.next(std::mem::take(&mut patience))? {
                Arrival::End => break,
                Arrival::Row(row) => self.step(&row)?,
                Arrival::Fault(error) => self.refuse(None, error)?,
                Arrival::Pause => {
                    self.lines.flush()?;
                    patience = TICK;
                }
            }
            let is_due = match self.args.checkpoint {
                Some(rows) => self.rows - self.saved.0 >= rows,
                // The first checkpoint comes at once, so that a path that cannot be written shows early.
                None => self.saved.0 == 0 || self.saved.1.elapsed() >= SAVE_EVERY,
            };
            if is_due && self.args.output.is_some() {
                self.lines.flush()?;
                self.save()?;
            }
        }
        Ok(())
    }

    fn step(&mut self, row: &Row) -> Result<(), Failure> {
        let place = self.reader.place();
        let (values, truth) = match self.columns.read(&self.reader, row) {
            Ok(read) => read,
            Err(error) => return self.refuse(Some(row), error),
        };
        if let Err(error) = self.stream.step(values, truth) {
            return self.refuse(Some(row), format!("{place}: row {}: {error}", row.line()));
        }
        if let Some(name) = self.stream.glitch() {
            self.console.note(format!("{place}: row {}: {name:?} lies far outside its range, so the row was neither learned nor scored", row.line()));
        }
        self.rows += 1;
        self.trace.offer(|| chart::Point::new(self.rows, &self.stream, truth));
        Ok(self.lines.write(&self.stream, Some(row), Some(truth))?)
    }

    fn refuse(&mut self, row: Option<&Row>, why: impl std::fmt::Display) -> Result<(), Failure> {
        self.console.note(format!("{why}; the row was not used"));
        (self.rows, self.faults) = (self.rows + 1, self.faults + 1);
        Ok(self.lines.write(&self.stream, row, None)?)
    }

    /// Until a row has been learned, a model that is already there is left alone.
    fn save(&mut self) -> Result<(), Failure> {
        let has_news = self.rows > self.saved.0 && self.stream.counts()[0] > 0;
        let Some(output) = self.output.filter(|_| has_news) else { return Ok(()) };
        output.save(native::save(KIND, &self.stream))?;
        self.saved = (self.rows, Instant::now());
        Ok(())
    }
}

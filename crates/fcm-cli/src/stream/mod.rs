//! `fcm stream`: reads rows as they come, prints a line for each, and saves the model from time to time.

mod lines;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::{Duration, Instant};

use fcm_data::observer::Progress;
use fcm_io::native::Document;
use fcm_io::{Arrival, StreamReader};
use fcm_tasks::registry::Kind::Stream;
use fcm_tasks::stream::{Checkpoint, DEFAULT_MODEL, Session, StreamRequest};
use fcm_tasks::{About, FileKind, NoteKind};
use lines::Lines;

use crate::args::{self, OutputFormat, check_one_pipe};
use crate::console::Console;
use crate::failure::Failure;
use crate::interrupt;
use crate::models::{load_with_rows, open_rows};
use crate::output::OutputFile;
use crate::plot::PlotFile;
use crate::progress::TaskBar;

const SAVE_EVERY: Duration = Duration::from_secs(5);
/// How often a quiet stream looks for Ctrl-C.
const TICK: Duration = Duration::from_millis(100);

struct Run<'a> {
    console: &'a Console<'a>,
    reader: StreamReader,
    session: Session,
    lines: Lines,
    output: Option<OutputFile<'a>>,
    /// The rows between checkpoints, unless they go by the clock.
    rows_between_saves: Option<u64>,
    rows_at_save: u64,
    last_save: Instant,
}

pub fn run(args: &args::Stream, console: &Console) -> Result<(), Failure> {
    let inputs: Vec<&Path> =
        [&args.data].into_iter().chain(&args.resume).map(AsRef::as_ref).collect();
    check_one_pipe(&inputs)?;
    let output = args.output.as_deref().map(|path| {
        OutputFile::resuming(
            path,
            FileKind::Checkpoint,
            &[&args.data],
            args.resume.as_deref(),
            console,
        )
    });
    let output = output.transpose()?;
    let plot = PlotFile::new(args.plot.as_deref(), &inputs, console)?;
    let (reader, session) = begin(args, console)?;
    // Whoever stops reading the results still wants the whole model or plot.
    let lines = Lines::new(session.headings(), args.format, output.is_some() || plot.is_wanted())?;
    let (rows_between_saves, last_save) = (args.checkpoint, Instant::now());
    let mut run = Run {
        console,
        reader,
        session,
        lines,
        output,
        rows_between_saves,
        rows_at_save: 0,
        last_save,
    };
    interrupt::catch();
    let is_beside_results =
        io::stdout().is_terminal() && !matches!(args.format, OutputFormat::Table);
    let has_bar = run.reader.share_given().is_some() && !is_beside_results;
    // Whatever ends the stream, what it has learned is saved.
    let ended = run.follow(if has_bar { console.task_bar() } else { TaskBar::hidden() });
    if ended.is_ok() || run.session.counts().used() > 0 {
        run.save()?;
    }
    ended.inspect_err(|_| run.session.tell(&mut console.context()))?;
    plot.draw(|| run.session.chart(run.reader.place()).to_svg())?;
    run.report(args.format)
}

fn begin(args: &args::Stream, console: &Console) -> Result<(StreamReader, Session), Failure> {
    let (request, context) = (args.request(), &mut console.context());
    // Only one learner has had a radius, so that flag chooses it.
    let implied =
        if args.params.flags().any(|flag| flag == "radius") { "layered" } else { DEFAULT_MODEL };
    let model = console.registry().find(Stream, args.model.as_deref().unwrap_or(implied));
    let model = model.map_err(|error| console.failure(error))?;
    let load = |path: &Path| {
        console.name_input("saved", path.display());
        load_with_rows(path, &Document::open(console.open(path)?)?, console, Checkpoint::load)
    };
    let saved = args.resume.as_deref().map(load).transpose()?;
    let reader = open_rows(&args.data, &args.inputs.table, console)?;
    let session = match saved {
        Some(saved) => request.resume(saved, &reader, context).inspect(|_| {
            for flag in args.params.flags() {
                console.note(format!(
                    "--{flag} has no effect with --resume, as the model keeps its settings"
                ));
            }
        }),
        None => {
            let params = args.params.given(model, console)?;
            StreamRequest { model: Some(model.name().into()), params, ..request }
                .start(&reader, context)
        }
    };
    Ok((reader, session.map_err(|error| console.failure(error))?))
}

impl Run<'_> {
    fn follow(&mut self, bar: TaskBar) -> Result<(), Failure> {
        let (console, mut patience) = (self.console, Duration::ZERO);
        let (context, failure) = (&mut console.context(), |error| console.failure(error));
        while !interrupt::is_interrupted() {
            bar.report(Progress { done: self.reader.share_given().unwrap_or(0.0), loss: None });
            let waited = std::mem::take(&mut patience);
            match self.reader.next(waited)? {
                Arrival::End => return self.session.end_of_rows().map_err(failure),
                Arrival::Row(row) => {
                    self.session.step(&row, self.reader.decimal()).map_err(failure)?;
                    self.lines.write(&mut self.session)?;
                }
                Arrival::Fault(error) => {
                    self.session.skip(&error);
                    self.lines.write(&mut self.session)?;
                }
                Arrival::Pause => {
                    self.lines.flush()?;
                    // A live stream may never end, so its notes cannot wait for that.
                    if waited == TICK {
                        bar.suspend(|| self.session.tell(context));
                    }
                    patience = TICK;
                }
            }
            if self.output.is_some() && self.is_save_due() {
                self.lines.flush()?;
                self.save()?;
            }
        }
        Ok(())
    }

    fn is_save_due(&self) -> bool {
        let counts = self.session.counts();
        let is_due = match self.rows_between_saves {
            Some(rows) => counts.given - self.rows_at_save >= rows,
            // The first checkpoint comes at once, so that a path that cannot be written shows early.
            None => self.rows_at_save == 0 || self.last_save.elapsed() >= SAVE_EVERY,
        };
        is_due && counts.used() > 0
    }

    /// Until a row has been learned, a model that is already there is left alone.
    fn save(&mut self) -> Result<(), Failure> {
        let rows = self.session.counts().given;
        if let (Some(output), Ok(checkpoint)) = (self.output, self.session.checkpoint())
            && rows > self.rows_at_save
        {
            self.console.name_input("output", output.path().display());
            let files = checkpoint.to_files(self.console.registry()).about("output");
            output.write_both(&files.map_err(|error| self.console.failure(error))?)?;
            (self.rows_at_save, self.last_save) = (rows, Instant::now());
        }
        Ok(())
    }

    fn report(self, format: OutputFormat) -> Result<(), Failure> {
        let Self { console, reader, mut session, lines, output, .. } = self;
        let (summary, is_interrupted) = (session.summary(), interrupt::is_interrupted());
        lines.finish(&summary, reader.place())?;
        let failure = |error| console.failure(error);
        session.conclude(is_interrupted, &mut console.context()).map_err(failure)?;
        if output.is_some() && session.checkpoint().map_err(failure)?.is_made_of_rows() {
            console.note(NoteKind::HoldsRows(summary.models.model.clone()));
        }
        if !matches!(format, OutputFormat::Table) {
            console.note(summary.headline());
            summary.sentences().for_each(|sentence| console.note(sentence));
        }
        Ok(())
    }
}

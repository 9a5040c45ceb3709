//! `fcm simulate`.

mod text;

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::Path;

use fcm_io::ScenarioColumns;
use fcm_tasks::scenario::ScenarioTable;
use fcm_tasks::simulate::{ScenarioRun, SimulateRequest, Simulation};

use crate::advice::note_in_words;
use crate::args::{self, OutputFormat, check_one_pipe};
use crate::console::Console;
use crate::failure::Failure;
use crate::plot::PlotFile;
use crate::print::CsvRows;

/// Prints results as they come, so that any number of them fits in memory.
trait Printer {
    fn begin(&mut self, simulation: &Simulation) -> io::Result<()>;
    fn scenario(&mut self, simulation: &Simulation, result: &ScenarioRun) -> io::Result<()>;
    fn end(&mut self, simulation: &Simulation) -> io::Result<()>;
}

pub fn run(args: &args::Simulate, console: &Console) -> Result<(), Failure> {
    let request = SimulateRequest {
        clamp: args.inputs.clamp.clone(),
        set: args.inputs.set.clone(),
        stored: args.stored.clone(),
        trajectory: args.trajectory,
        reasoning: args.reasoning.request()?,
    };
    let table_path = args.scenarios.as_deref().or(args.starts.as_deref());
    let inputs: Vec<&Path> = [&*args.map].into_iter().chain(table_path).collect();
    check_one_pipe(&inputs)?;
    let plot = PlotFile::asked(args.shown.plot.as_deref(), &inputs, console)?;
    let (file, source) = args.reading.open(&args.map, console)?;
    let table = table_path.map(|path| console.open(path)).transpose()?.map(|input| ScenarioTable {
        input,
        sheet: args.scenario_sheet.clone(),
        columns: args.starts.as_ref().map_or(ScenarioColumns::Clamps, |_| ScenarioColumns::Starts),
    });

    let out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let mut printer: Box<dyn Printer> = match args.shown.format {
        OutputFormat::Table => Box::new(text::TextPrinter::new(&source, &file.map, out)),
        OutputFormat::Csv => Box::new(CsvPrinter(CsvRows::new(out).guarding_all_text(), console)),
        OutputFormat::Json => Box::new(JsonPrinter(out)),
    };
    let mut printed = Ok(());
    let mut print = |simulation: &Simulation, result: &ScenarioRun| {
        // Printing waits for the first result, so that a fault in an ordinary file leaves no output.
        let begun = if simulation.runs.is_empty() { printer.begin(simulation) } else { Ok(()) };
        printed = begun.and_then(|()| printer.scenario(simulation, result));
        if printed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let simulation = console
        .perform_beside_results(|context| request.run_each(&file, table, context, &mut print))?;
    if simulation.runs.is_empty() {
        printed = printer.begin(&simulation);
    }
    let printed = printed.and_then(|()| printer.end(&simulation)).map_err(Failure::from);
    // A reader such as `head` may stop early, and the chart is still wanted.
    if let Some(plot) = plot.filter(|_| printed.as_ref().err().is_none_or(Failure::is_closed_pipe))
    {
        plot.save(simulation.chart(&source))?;
    }
    printed.map(|()| simulation.remarks.iter().for_each(|note| console.note(note_in_words(note))))
}

/// A row for each run, or for each step of each run. The settings go to a note.
struct CsvPrinter<'a, W: Write>(CsvRows<W>, &'a Console<'a>);

impl<W: Write> Printer for CsvPrinter<'_, W> {
    fn begin(&mut self, simulation: &Simulation) -> io::Result<()> {
        let Self(out, console) = self;
        console.note(format!("settings: {}", simulation.settings));
        console.notes(simulation.ranges_in_words.as_slice());
        out.headings(simulation.headings())?;
        self.scenario(simulation, &simulation.baseline)
    }

    fn scenario(&mut self, _: &Simulation, result: &ScenarioRun) -> io::Result<()> {
        result.rows().try_for_each(|row| self.0.row(row))
    }

    fn end(&mut self, _: &Simulation) -> io::Result<()> {
        self.0.flush()
    }
}

/// One JSON object, with each run on a line of its own.
struct JsonPrinter<W>(W);

impl<W: Write> Printer for JsonPrinter<W> {
    fn begin(&mut self, simulation: &Simulation) -> io::Result<()> {
        let concepts = serde_json::to_value(&simulation.concepts)?;
        let ids = serde_json::to_value(&simulation.ids)?;
        let settings = serde_json::to_value(&simulation.settings)?;
        let baseline = serde_json::to_string(&simulation.baseline)?;
        writeln!(self.0, "{{\"concepts\":{concepts},\n\"ids\":{ids},\n\"settings\":{settings},")?;
        write!(self.0, "\"baseline\":{baseline},\n\"runs\":[")
    }

    fn scenario(&mut self, simulation: &Simulation, result: &ScenarioRun) -> io::Result<()> {
        self.0.write_all(if simulation.runs.is_empty() { b"\n" } else { b",\n" })?;
        Ok(serde_json::to_writer(&mut self.0, result)?)
    }

    fn end(&mut self, _: &Simulation) -> io::Result<()> {
        self.0.write_all(b"\n]}\n")?;
        self.0.flush()
    }
}

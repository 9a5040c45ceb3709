//! `fcm simulate`.

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::Path;

use fcm_core::Map;
use fcm_tasks::panel::Scenarios;
use fcm_tasks::simulate::{
    ImpreciseSimulation, RunTables, ScenarioRun, SimulateRequest, Simulation,
};

use crate::advice::note_in_words;
use crate::args::{self, OutputFormat, check_one_pipe};
use crate::console::{Console, printable};
use crate::failure::Failure;
use crate::panel;
use crate::print::{self, CsvRows};

/// Prints results as they come, so that any number of them fits in memory.
trait Printer {
    fn begin(&mut self, simulation: &Simulation) -> io::Result<()>;
    fn scenario(&mut self, simulation: &Simulation, result: &ScenarioRun) -> io::Result<()>;
    fn end(&mut self, simulation: &Simulation) -> io::Result<()>;
}

pub fn run(args: &args::Simulate, console: &Console) -> Result<(), Failure> {
    if args.each || args.people.is_panel() {
        return panel::simulate(
            args,
            args.people.reading.sheet.clone().filter(|_| args.each),
            console,
        );
    }
    let (path, imprecise) = (&args.people.paths[0], args.imprecise()?);
    let inputs: Vec<&Path> = [&**path].into_iter().chain(args.table_path()).collect();
    check_one_pipe(&inputs)?;
    let (plot, figure) = (args.shown.plot(&inputs, console)?, args.figure.request());
    let (loaded, source) =
        args.people.reading.load(path, "--sheet, or run all with --each", console)?;
    let (file, table) =
        (loaded.file, args.table_path().map(|path| console.open(path)).transpose()?);
    console.perform(|_| figure.chosen(&file.map))?;
    if imprecise.is_called_for(&file) {
        let table = table.map(|input| args.table(input));
        check_imprecise_flags(args)?;
        let found = console.perform(|context| imprecise.run(&file, table, context))?;
        plot.try_draw(|| console.perform(|_| found.chart(&figure, &source)))?;
        return show_imprecise(&found, &print::map_in_words(&source, &file.map), args, console);
    }
    let Scenarios { clamp, set, combine } = args.scenarios()?;
    let request = SimulateRequest {
        clamp,
        set,
        combine,
        stored: args.stored.clone(),
        trajectory: args.trajectory,
        prefer: args.prefer.clone(),
        amounts: args.amounts,
        amount: args.amount.clone(),
        reasoning: imprecise.reasoning,
    };

    let out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let mut printer: Box<dyn Printer> = match args.shown.format {
        OutputFormat::Table => {
            let (map, tables) = (&file.map, RunTables::new(&file.map));
            Box::new(TextPrinter { source: &source, map, tables, out })
        }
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
    let mut names_another_concept = false;
    let simulation = console.perform_beside_results(|context| {
        let found =
            request.run_each(&file, table.map(|input| args.table(input)), context, &mut print);
        found.inspect_err(|error| names_another_concept = error.is_unknown_concept())
    });
    let simulation = match simulation {
        // One table of scenarios serves a whole panel, so it may name what only the others have.
        Err(failure)
            if names_another_concept
                && loaded.sheet.is_some()
                && inputs.iter().all(|path| path.is_file()) =>
        {
            return panel::simulate(args, loaded.sheet, &console.quiet()).map_err(|_| failure);
        }
        found => found?,
    };
    if simulation.runs.is_empty() {
        printed = printer.begin(&simulation);
    }
    let printed = printed.and_then(|()| printer.end(&simulation)).map_err(Failure::from);
    // A reader such as `head` may stop early, and the chart is still wanted.
    if printed.as_ref().err().is_none_or(Failure::is_closed_pipe) {
        plot.try_draw(|| console.perform(|_| simulation.chart(&figure, &source)))?;
    }
    printed.map(|()| simulation.remarks.iter().for_each(|note| console.note(note_in_words(note))))
}

fn check_imprecise_flags(args: &args::Simulate) -> Result<(), Failure> {
    let lists = [&args.combinations.combine, &args.prefer, &args.amount];
    if args.amounts || lists.iter().any(|list| !list.is_empty()) {
        let message = "--combine, --prefer and amounts need one number for each state, and cannot go with intervals or pairs";
        return Err(Failure::Usage(message.into()));
    }
    Ok(())
}

fn show_imprecise(
    found: &ImpreciseSimulation,
    header: &str,
    args: &args::Simulate,
    console: &Console,
) -> Result<(), Failure> {
    if args.shown.is_csv() {
        console.note(format!("settings: {}", found.settings));
    }
    let text = |out: &mut dyn Write| {
        writeln!(out, "{header}")?;
        print::compact(out, &found.blocks())
    };
    print::show_long(args.shown.format, found, found.tables(), text)
}

struct TextPrinter<'a, W> {
    source: &'a str,
    map: &'a Map,
    tables: RunTables<'a>,
    out: W,
}

impl<W: Write> TextPrinter<'_, W> {
    /// How a run ended and, if they were kept, its steps.
    fn headline(&mut self, title: &str, result: &ScenarioRun) -> io::Result<()> {
        writeln!(self.out, "{}: {}", printable(title), result.outcome_in_words())?;
        self.tables.steps(result).map_or(Ok(()), |steps| print::table(&mut self.out, &steps))
    }
}

impl<W: Write> Printer for TextPrinter<'_, W> {
    fn begin(&mut self, simulation: &Simulation) -> io::Result<()> {
        writeln!(self.out, "{}", print::map_in_words(self.source, self.map))?;
        writeln!(self.out, "Settings: {}", simulation.settings)?;
        simulation.ranges_in_words.iter().try_for_each(|words| writeln!(self.out, "{words}"))?;
        self.headline("Baseline", &simulation.baseline)
    }

    fn scenario(&mut self, _: &Simulation, result: &ScenarioRun) -> io::Result<()> {
        writeln!(self.out)?;
        let name = result.scenario.name.trim();
        self.headline(if name.is_empty() { "Scenario" } else { name }, result)?;
        if result.trajectory.is_some() {
            return Ok(());
        }
        print::table(&mut self.out, &self.tables.changes(result))
    }

    fn end(&mut self, simulation: &Simulation) -> io::Result<()> {
        if simulation.runs.is_empty() && simulation.baseline.trajectory.is_none() {
            print::table(&mut self.out, &self.tables.levels(&simulation.baseline))?;
        }
        print::compact(&mut self.out, simulation.ranking().as_slice())?;
        self.out.flush()
    }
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
        result.figures().try_for_each(|figures| {
            result.texts().into_iter().try_for_each(|text| self.0.text(text))?;
            self.0.row(figures)
        })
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

//! `fcm simulate`.

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::Path;

use fcm_core::Map;
use fcm_tasks::panel::Scenarios;
use fcm_tasks::simulate::{
    ImpreciseSimulation, RunTables, ScenarioRun, SimulateRequest, Simulation,
};
use rayon::prelude::*;

use crate::advice::note_in_words;
use crate::args::{self, OutputFormat, check_one_pipe};
use crate::console::{Console, printable};
use crate::failure::Failure;
use crate::panel;
use crate::print::{self, CsvRows};

/// Prints results as they come, so that any number of them fits in memory.
trait Printer: Sync {
    fn begin(&self, out: &mut dyn Write, simulation: &Simulation) -> io::Result<()>;
    /// `are_first` says whether no scenario came before these.
    fn scenarios(
        &self,
        out: &mut Vec<u8>,
        results: &[ScenarioRun],
        are_first: bool,
    ) -> io::Result<()>;
    fn end(&self, out: &mut dyn Write, simulation: &Simulation) -> io::Result<()>;
}

/// The results that one thread puts into text at a time.
const RESULTS_IN_PIECE: usize = 64;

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

    let out = &mut BufWriter::with_capacity(1 << 14, io::stdout().lock());
    let printer: &dyn Printer = match args.shown.format {
        OutputFormat::Table => &TextPrinter { source: &source, map: &file.map },
        OutputFormat::Csv => &CsvPrinter,
        OutputFormat::Json => &JsonPrinter,
    };
    let begin = |out: &mut dyn Write, simulation: &Simulation| {
        if args.shown.is_csv() {
            console.note(format!("settings: {}", simulation.settings));
            console.notes(simulation.ranges_in_words.as_slice());
        }
        printer.begin(out, simulation)
    };
    let (mut printed, mut pieces) = (Ok(()), Vec::new());
    let mut print = |simulation: &Simulation, results: &[ScenarioRun]| {
        // Printing waits for the first result, so that a fault in an ordinary file leaves no output.
        let are_first = simulation.runs.is_empty();
        let begun = if are_first { begin(out, simulation) } else { Ok(()) };
        printed =
            begun.and_then(|()| print_in_pieces(out, printer, results, are_first, &mut pieces));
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
        printed = begin(out, &simulation);
    }
    let printed = printed
        .and_then(|()| printer.end(out, &simulation))
        .and_then(|()| out.flush())
        .map_err(Failure::from);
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

/// Writing numbers takes longer than finding them, so all threads do it. `pieces` is memory for their text.
fn print_in_pieces(
    out: &mut dyn Write,
    printer: &dyn Printer,
    results: &[ScenarioRun],
    are_first: bool,
    pieces: &mut Vec<Vec<u8>>,
) -> io::Result<()> {
    pieces.resize_with(results.len().div_ceil(RESULTS_IN_PIECE), Vec::new);
    let each = pieces.par_iter_mut().zip(results.par_chunks(RESULTS_IN_PIECE)).enumerate();
    each.try_for_each(|(number, (piece, results))| {
        piece.clear();
        printer.scenarios(piece, results, are_first && number == 0)
    })?;
    pieces.iter().try_for_each(|piece| out.write_all(piece))
}

struct TextPrinter<'a> {
    source: &'a str,
    map: &'a Map,
}

/// How a run ended and, if they were kept, its steps.
fn headline(
    out: &mut dyn Write,
    title: &str,
    result: &ScenarioRun,
    tables: &RunTables<'_>,
) -> io::Result<()> {
    writeln!(out, "{}: {}", printable(title), result.outcome_in_words())?;
    tables.steps(result).map_or(Ok(()), |steps| print::table(out, &steps))
}

impl Printer for TextPrinter<'_> {
    fn begin(&self, out: &mut dyn Write, simulation: &Simulation) -> io::Result<()> {
        writeln!(out, "{}", print::map_in_words(self.source, self.map))?;
        writeln!(out, "Settings: {}", simulation.settings)?;
        simulation.ranges_in_words.iter().try_for_each(|words| writeln!(out, "{words}"))?;
        headline(out, "Baseline", &simulation.baseline, &RunTables::new(self.map))
    }

    fn scenarios(&self, out: &mut Vec<u8>, results: &[ScenarioRun], _: bool) -> io::Result<()> {
        let mut tables = RunTables::new(self.map);
        for result in results {
            out.push(b'\n');
            let name = result.scenario.name.trim();
            headline(out, if name.is_empty() { "Scenario" } else { name }, result, &tables)?;
            if result.trajectory.is_none() {
                let changes = tables.changes(result);
                print::table(out, &changes)?;
                tables.recycle(changes);
            }
        }
        Ok(())
    }

    fn end(&self, out: &mut dyn Write, simulation: &Simulation) -> io::Result<()> {
        if simulation.runs.is_empty() && simulation.baseline.trajectory.is_none() {
            print::table(out, &RunTables::new(self.map).levels(&simulation.baseline))?;
        }
        print::compact(out, simulation.ranking().as_slice())
    }
}

/// A row for each run, or for each step of each run.
struct CsvPrinter;

fn write_rows(mut rows: CsvRows<impl Write>, results: &[ScenarioRun]) -> io::Result<()> {
    for result in results {
        result.figures().try_for_each(|figures| {
            result.texts().into_iter().for_each(|text| rows.text(text));
            rows.row(figures)
        })?;
    }
    rows.flush()
}

impl Printer for CsvPrinter {
    fn begin(&self, out: &mut dyn Write, simulation: &Simulation) -> io::Result<()> {
        let mut rows = CsvRows::new(out).guarding_all_text();
        rows.headings(simulation.headings())?;
        write_rows(rows, std::slice::from_ref(&simulation.baseline))
    }

    fn scenarios(&self, out: &mut Vec<u8>, results: &[ScenarioRun], _: bool) -> io::Result<()> {
        write_rows(CsvRows::new(out).guarding_all_text(), results)
    }

    fn end(&self, _: &mut dyn Write, _: &Simulation) -> io::Result<()> {
        Ok(())
    }
}

/// One JSON object, with each run on a line of its own.
struct JsonPrinter;

impl Printer for JsonPrinter {
    fn begin(&self, out: &mut dyn Write, simulation: &Simulation) -> io::Result<()> {
        let concepts = serde_json::to_value(&simulation.concepts)?;
        let ids = serde_json::to_value(&simulation.ids)?;
        let settings = serde_json::to_value(&simulation.settings)?;
        let baseline = serde_json::to_string(&simulation.baseline)?;
        writeln!(out, "{{\"concepts\":{concepts},\n\"ids\":{ids},\n\"settings\":{settings},")?;
        write!(out, "\"baseline\":{baseline},\n\"runs\":[")
    }

    fn scenarios(
        &self,
        out: &mut Vec<u8>,
        results: &[ScenarioRun],
        are_first: bool,
    ) -> io::Result<()> {
        for (at, result) in results.iter().enumerate() {
            out.extend_from_slice(if are_first && at == 0 { b"\n" } else { b",\n" });
            serde_json::to_writer(&mut *out, result)?;
        }
        Ok(())
    }

    fn end(&self, out: &mut dyn Write, _: &Simulation) -> io::Result<()> {
        out.write_all(b"\n]}\n")
    }
}

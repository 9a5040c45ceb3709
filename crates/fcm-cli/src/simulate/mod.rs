//! `fcm simulate`.

mod chart;
mod csv;
mod forgetting;
mod json;
mod remarks;
mod scenarios;
mod table;

use std::io::{self, BufWriter, Write};
use std::path::Path;

use chart::Chart;
use fcm_core::{Outcome, Run, Scenario, Simulator};
use remarks::Remarks;

use crate::args::{OutputFormat, Simulate, check_one_pipe, source_name};
use crate::console::Console;
use crate::failure::Failure;
use crate::plot::PlotFile;
use crate::settings::settings_in_words;
use crate::text::counted;

/// What every way of showing results needs to know.
struct Context<'a> {
    /// The file, and the sheet if it has several.
    source: String,
    simulator: Simulator<'a>,
    shows_steps: bool,
}

/// One run, ready to show.
struct Finished<'a> {
    scenario: &'a Scenario,
    run: &'a Run,
    /// Every state, if the steps are shown.
    trajectory: Option<Vec<Vec<f64>>>,
}

/// Prints results as they come, so that any number of them fits in memory.
trait Printer {
    fn begin(&mut self, baseline: &Finished<'_>, is_alone: bool) -> io::Result<()>;
    fn scenario(&mut self, finished: &Finished<'_>) -> io::Result<()>;
    fn end(&mut self) -> io::Result<()>;
}

pub fn run(args: &Simulate, console: &Console) -> Result<(), Failure> {
    args.reasoning.check()?;
    let inputs = [Some(&args.map), args.scenarios.as_ref(), args.starts.as_ref()];
    let inputs: Vec<&Path> = inputs.into_iter().flatten().map(AsRef::as_ref).collect();
    check_one_pipe(&inputs)?;
    let chart =
        args.plot.as_deref().map(|path| PlotFile::new(path, &inputs)).transpose()?.map(Chart::new);

    let loaded = args.reading.load(&args.map, console)?;
    let source = source_name(&args.map, &loaded);
    let mut file = loaded.file;
    let stored = scenarios::chosen_stored(args, &file, console)?;
    let mut spec = scenarios::common_settings(args, &file.settings, &stored)?;
    args.reasoning.impose(&mut file.map, &mut spec, console)?;
    let simulator = spec.resolve().and_then(|settings| Simulator::new(&file.map, &settings));
    let simulator = simulator.map_err(|error| Failure::at(&source, error))?;
    let context = Context { source, simulator, shows_steps: args.trajectory };

    let shared = scenarios::from_flags(args, &context.simulator)?;
    let is_start_forgotten =
        !console.is_quiet() && forgetting::is_proved(args, &stored, &shared, &context.simulator)?;
    let queue = scenarios::queue(args, stored, shared, &context, console)?;
    if matches!(args.format, OutputFormat::Csv) {
        console.note(format!("settings: {}", context.settings_in_words()));
    }
    let out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let printer = context.printer(args.format, out);
    report(&context, queue, printer, chart, console)?;
    if is_start_forgotten {
        console.note(forgetting::NOTE);
    }
    Ok(())
}

fn report(
    context: &Context<'_>,
    queue: scenarios::Queue<'_>,
    mut printer: Box<dyn Printer + '_>,
    mut chart: Option<Chart<'_>>,
    console: &Console,
) -> Result<(), Failure> {
    let (simulator, nothing) = (&context.simulator, Scenario::new("baseline"));
    let baseline = context.finished(&nothing, simulator.baseline())?;
    let mut remarks = Remarks::new(simulator);
    let mut progress = console.progress_beside_results(queue.estimated_len);
    // Printing waits for the first result, so that a fault in an ordinary file leaves no output.
    let mut count = 0;
    let printed = simulator.run_each(queue.scenarios, |scenario, run| {
        let finished = context.finished(scenario, run)?;
        remarks.observe(scenario, run);
        chart.iter_mut().for_each(|chart| chart.add(&finished));
        progress.advance();
        count += 1;
        if count == 1 {
            printer.begin(&baseline, false)?;
        }
        Ok::<_, Failure>(printer.scenario(&finished)?)
    });
    drop(progress);
    let printed = printed.and_then(|()| {
        if count == 0 {
            printer.begin(&baseline, true)?;
        }
        Ok(printer.end()?)
    });
    // A reader such as `head` may stop early, and the chart is still wanted.
    if let Some(chart) =
        chart.filter(|_| printed.as_ref().err().is_none_or(Failure::is_closed_pipe))
    {
        chart.save(context)?;
    }
    printed?;
    remarks.notes().into_iter().for_each(|note| console.note(note));
    Ok(())
}

impl Context<'_> {
    fn printer<'a>(&'a self, format: OutputFormat, out: impl Write + 'a) -> Box<dyn Printer + 'a> {
        match format {
            OutputFormat::Table => Box::new(table::TablePrinter::new(self, out)),
            OutputFormat::Csv => Box::new(csv::CsvPrinter::new(self, out)),
            OutputFormat::Json => Box::new(json::JsonPrinter::new(self, out)),
        }
    }

    fn finished<'a>(&self, scenario: &'a Scenario, run: &'a Run) -> Result<Finished<'a>, Failure> {
        let trajectory = self.shows_steps.then(|| self.simulator.trajectory(scenario, run.steps));
        Ok(Finished { scenario, run, trajectory: trajectory.transpose()? })
    }

    fn labels(&self) -> &[String] {
        self.simulator.map().labels()
    }

    fn settings_in_words(&self) -> String {
        let (simulator, settings) = (&self.simulator, self.simulator.settings());
        let mut words = settings_in_words(simulator.map(), settings);
        if simulator.is_nudged() {
            words += &format!(", start nudged with seed {}", settings.conventions.seed);
        }
        words
    }

    /// A baseline that is only as far from 0 as the run is from settling has no percentage.
    fn percent_change(&self, run: &Run) -> Vec<Option<f64>> {
        let resolution =
            (100.0 * self.simulator.settings().conventions.tolerance).clamp(1e-9, 0.01);
        run.percent_change_from(self.simulator.baseline(), resolution)
    }
}

fn outcome_in_words(run: &Run) -> String {
    let steps = counted(run.steps, "step");
    match run.outcome {
        Outcome::FixedPoint => format!("fixed point after {steps}"),
        Outcome::Cycle { period } => format!("cycle of period {period}, found after {steps}"),
        Outcome::Undecided => format!("undecided after {steps}"),
    }
}

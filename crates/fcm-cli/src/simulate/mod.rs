//! `fcm simulate`.

mod chart;
mod csv;
mod forgetting;
mod json;
mod ranges;
mod remarks;
mod scenarios;
mod table;

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use chart::Chart;
use fcm_core::{Outcome, Run, Scenario, Simulator};
use fcm_theory::Ranges;
use ranges::Uncertain;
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
    uncertain: Option<Uncertain<'a>>,
    baseline: Run,
}

/// One run, ready to show.
struct Finished<'a> {
    scenario: &'a Scenario,
    run: Cow<'a, Run>,
    /// If the weights are ranges.
    ranges: Option<Ranges>,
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
    let chart = PlotFile::asked(args.shown.plot.as_deref(), &inputs, console)?.map(Chart::new);

    let loaded = args.reading.load(&args.map, console)?;
    let source = source_name(&args.map, &loaded);
    let mut file = loaded.file;
    let stored = scenarios::chosen_stored(args, &file, console)?;
    let mut spec = scenarios::common_settings(args, &file.settings, &stored)?;
    args.reasoning.impose(&mut file.map, &mut spec, console)?;
    let centred = file.map.crisp_lags().is_err().then(|| file.map.centred()).transpose()?;
    let uncertain = centred
        .as_ref()
        .map(|_| Uncertain { map: &file.map, is_fcmconfr: args.reasoning.is_fcmconfr() });
    if uncertain.as_ref().is_some_and(|own| own.is_fcmconfr) && args.trajectory {
        return Err(Failure::Usage("--trajectory shows the run of the weights' centres, which is not fcmconfr's; leave out one of them".into()));
    }
    let simulator = spec
        .resolve()
        .and_then(|settings| Simulator::new(centred.as_ref().unwrap_or(&file.map), &settings));
    let simulator = simulator.map_err(|error| Failure::at(&source, error))?;
    let own = uncertain
        .iter()
        .map(|own| own.run(simulator.settings(), &Scenario::default()))
        .next()
        .transpose()?;
    let baseline = own.and_then(|own| own.1).unwrap_or_else(|| simulator.baseline().clone());
    let context = Context { source, simulator, shows_steps: args.trajectory, uncertain, baseline };

    let shared = crate::args::scenario(&args.clamp, &args.set, &context.simulator)?;
    let is_start_forgotten =
        !console.is_quiet() && forgetting::is_proved(args, &stored, &shared, &context.simulator)?;
    let queue = scenarios::queue(args, stored, shared, &context, console)?;
    if matches!(args.shown.format, OutputFormat::Csv) {
        console.note(format!("settings: {}", context.settings_in_words()));
        context.uncertain.iter().for_each(|own| console.note(own.in_words()));
    }
    let out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let printer = context.printer(args.shown.format, out);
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
        remarks.observe(scenario, &finished.run);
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
        let (ranges, own) = self
            .uncertain
            .as_ref()
            .map(|own| own.run(self.simulator.settings(), scenario))
            .transpose()?
            .unzip();
        Ok(Finished {
            scenario,
            run: own.flatten().map_or(Cow::Borrowed(run), Cow::Owned),
            ranges,
            trajectory: trajectory.transpose()?,
        })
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
        run.percent_change_from(&self.baseline, resolution)
    }
}

pub fn outcome_in_words(run: &Run) -> String {
    let steps = counted(run.steps, "step");
    match run.outcome {
        Outcome::FixedPoint => format!("fixed point after {steps}"),
        Outcome::Cycle { period } => format!("cycle of period {period}, found after {steps}"),
        Outcome::Undecided => format!("undecided after {steps}"),
    }
}

//! `fcm forecast`, and what `predict` and `explain` do with a saved forecaster.

use std::io::{self, Write};
use std::path::Path;

use fcm_io::native::Document;
use fcm_io::{HistoryOptions, LoadedHistory, read_history};
use fcm_plot::numbers::counted;
use fcm_tasks::forecast::{Forecast, ForecastRequest, KIND, SLOPE_MEANING, SavedForecaster};
use fcm_tasks::{FileKind, registry};

use crate::args::{Explain, Forecast as Flags, check_one_pipe, column_choice};
use crate::console::{Console, printable};
use crate::failure::Failure;
use crate::output::OutputFile;
use crate::plot::PlotFile;
use crate::print::{compact, show, table};

pub fn run(args: &Flags, console: &Console) -> Result<(), Failure> {
    let (resume, format) = (args.resume.as_deref(), args.shown.format);
    let data: Vec<&Path> =
        [&args.series].into_iter().chain(&args.prior).map(AsRef::as_ref).collect();
    let inputs: Vec<_> = data.iter().copied().chain(resume).collect();
    check_one_pipe(&inputs)?;
    let output = |path| OutputFile::resuming(path, FileKind::Forecaster, &data, resume, console);
    let output = args.output.as_deref().map(output).transpose()?;
    let plot = args.shown.plot(&inputs, console)?;
    let request = request(args, console)?;
    let open = |path| load(&Document::open(console.open(path)?)?, path, console);
    let resumed = resume.map(open).transpose()?;
    let LoadedHistory { history: series, place } = read(args, resumed.as_ref(), console)?;
    console.name_input("series", &place);
    let heading = format!("{}: {}", printable(&place), counted(series.values.len(), "row"));
    if args.backtest {
        let report = console.perform(|context| request.backtest(&series, context))?;
        plot.draw(|| report.chart(&place).to_svg())?;
        let text = |out: &mut dyn Write| compact(out, &report.blocks(&heading));
        return show(format, &report, || report.table(), text);
    }
    let forecast = console.perform(|context| match resumed {
        Some(saved) => request.resume(saved, &series, context),
        None => request.run(&series, context),
    })?;
    if let Some(output) = output {
        let bytes = forecast.forecaster.to_bytes(console.registry());
        output.write(&bytes.map_err(|error| Failure::at(output.path().display(), error))?)?;
    }
    plot.draw(|| forecast.chart(&place).to_svg())?;
    show(format, &forecast, || forecast.table(), |out| print_forecast(out, &heading, &forecast))
}

/// `predict` gives a row for each record, which a forecaster does not.
pub fn predict(model: &Path) -> Failure {
    let advice = "this is a forecaster; give it to: fcm forecast SERIES --resume MODEL";
    Failure::at(model.display(), advice)
}

pub fn explain(
    args: &Explain,
    document: &Document,
    plot: &PlotFile<'_>,
    console: &Console,
) -> Result<(), Failure> {
    if args.data.is_some() || args.output.is_some() {
        let problem = "a forecaster is explained without a table and without -o";
        return Err(Failure::Usage(problem.into()));
    }
    let saved = load(document, &args.model, console)?;
    let result = console.perform(|_| saved.explain())?;
    let source = args.model.to_string_lossy();
    plot.draw(|| result.chart(&source).to_svg())?;
    let text = |out: &mut dyn Write| {
        let (strongest, count) = (result.strongest_table(), result.influences.len());
        writeln!(out, "Model: {}", saved.fitted().chosen())?;
        writeln!(out, "{SLOPE_MEANING} (the strongest {} of {count}):", strongest.rows())?;
        table(out, &strongest)
    };
    show(args.shown.format, &result, || result.table(), text)
}

fn read(
    args: &Flags,
    saved: Option<&SavedForecaster>,
    console: &Console,
) -> Result<LoadedHistory, Failure> {
    let hints = saved.map(SavedForecaster::hints).unwrap_or_default();
    let options = HistoryOptions {
        table: args.table.options(),
        spelling: args.table.spelling(),
        time: column_choice(args.time.as_deref()),
        columns: [hints.columns, args.column.clone()].concat(),
        ignore: args.ignore.clone(),
        after: hints.after,
        known_rows: args.resuming.known_rows,
    };
    read_history(console.open(&args.series)?, &options).map_err(|error| console.failure(error))
}

fn load(document: &Document, path: &Path, console: &Console) -> Result<SavedForecaster, Failure> {
    console.name_input(KIND, path.display());
    console.perform(|context| SavedForecaster::load(document, context.registry()))
}

fn request(args: &Flags, console: &Console) -> Result<ForecastRequest, Failure> {
    let find = |name| console.registry().find(registry::Kind::Forecast, name);
    let model = args.model.as_deref().map(find).transpose();
    let params = args.params.given_to(model.map_err(|error| console.failure(error))?, console)?;
    let prior = args.weights.prior(&args.prior, &args.prior_sheet, console)?;
    let Flags { horizon, interval, look_back, season, seed, .. } = *args;
    let (model, prior) = (args.model.clone(), prior.map(|file| file.map));
    Ok(ForecastRequest { horizon, interval, model, params, look_back, season, seed, prior })
}

fn print_forecast(out: &mut dyn Write, heading: &str, forecast: &Forecast) -> io::Result<()> {
    writeln!(out, "{heading}, up to {}", forecast.last_time)?;
    writeln!(out, "Model: {}\n", forecast.forecaster.fitted().chosen())?;
    table(out, &forecast.rounded_table())?;
    let caveat = "--backtest is the fairer test";
    writeln!(out, "\nRMSE in the validation that chose the model ({caveat}):")?;
    table(out, &forecast.validation_table())
}

//! `fcm forecast`, and what `predict` and `explain` do with a saved forecaster.

use std::io::Write;
use std::path::Path;

use fcm_io::native::Document;
use fcm_io::{HistoryOptions, LoadedHistory, read_history};
use fcm_tasks::forecast::{FailedSeries, ForecastRequest, KIND, SLOPE_MEANING, SavedForecaster};
use fcm_tasks::{FileKind, registry};

use crate::args::{Explain, Forecast as Flags, check_one_pipe, column_choice};
use crate::console::Console;
use crate::failure::Failure;
use crate::output::OutputFile;
use crate::plot::PlotFile;
use crate::print::{compact, show, show_long, table};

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
    let LoadedHistory { histories, place } = read(args, resumed.as_ref(), console)?;
    console.name_input("series", &place);
    if args.backtest {
        let report = console.perform(|context| request.backtest(&histories, context))?;
        plot.draw(|| report.chart(&place).to_svg())?;
        show(format, &report, || report.table(), |out| compact(out, &report.blocks(&place)))?;
        return name_failed(report.failed, histories.count(), console);
    }
    let forecast = console.perform(|context| match resumed {
        Some(saved) => request.resume(saved, &histories, context),
        None => request.run(&histories, context),
    })?;
    if let Some(output) = output {
        let files = forecast.forecaster.to_files(console.registry());
        output.write_both(&files.map_err(|error| Failure::at(output.path().display(), error))?)?;
    }
    plot.draw(|| forecast.chart(&place).to_svg())?;
    show_long(format, &forecast, forecast.tables(), |out| compact(out, &forecast.blocks(&place)))?;
    name_failed(forecast.failed, histories.count(), console)
}

fn name_failed(failed: Vec<FailedSeries>, among: usize, console: &Console) -> Result<(), Failure> {
    let count = failed.len();
    failed.into_iter().for_each(|series| console.error(console.failure(series.error)));
    if count == 0 {
        Ok(())
    } else {
        Err(Failure::Partial(format!("{count} of {among} series failed")))
    }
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
        writeln!(out, "Model: {}", saved.in_words())?;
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
    let options = HistoryOptions {
        table: args.table.options(),
        spelling: args.table.spelling(),
        time: column_choice(args.time.as_deref()),
        columns: args.column.clone(),
        series: args.series_columns.clone(),
        known: (!args.known.is_empty())
            .then(|| args.known.iter().filter(|name| *name != "none").cloned().collect()),
        is_missing_zero: args.missing_as_zero,
        ignore: args.ignore.clone(),
        after: saved.map(|saved| saved.learned().clone()),
        known_rows: args.resuming.known_rows,
    };
    read_history(console.open(&args.series)?, &options).map_err(|error| console.failure(error))
}

fn load(document: &Document, path: &Path, console: &Console) -> Result<SavedForecaster, Failure> {
    console.name_input(KIND, path.display());
    crate::models::load_with_rows(path, document, console, SavedForecaster::load)
}

fn request(args: &Flags, console: &Console) -> Result<ForecastRequest, Failure> {
    let find = |name| console.registry().find(registry::Kind::Forecast, name);
    let model = args.model.as_deref().map(find).transpose();
    let params = args.params.given_to(model.map_err(|error| console.failure(error))?, console)?;
    let prior = args.weights.prior(&args.prior, &args.prior_sheet, console)?;
    let Flags {
        horizon,
        interval,
        look_back,
        season,
        seed,
        outliers,
        allow_negative,
        share_lstcn,
        ..
    } = *args;
    let (model, prior) = (args.model.clone(), prior.map(|file| file.map));
    let keep_forecaster = args.output.is_some();
    Ok(ForecastRequest {
        horizon,
        interval,
        model,
        params,
        look_back,
        season,
        seed,
        prior,
        outliers,
        allow_negative,
        share_lstcn,
        keep_forecaster,
    })
}

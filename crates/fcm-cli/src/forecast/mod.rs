//! `fcm forecast`.

mod backtest;
pub mod explain;
mod outlook;

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::Path;

use fcm_data::Timeline;
use fcm_io::native::{self, Document};
use fcm_io::{History, HistoryOptions, Problem, read_history};
use fcm_ml::forecast::{Family, Outlook, Plan, Prior};
use serde::{Deserialize, Serialize};

use crate::args::{Forecast, ForecasterName, check_one_pipe, time_column};
use crate::console::Console;
use crate::failure::Failure;
use crate::output::{Kind, OutputFile};
use crate::plot::PlotFile;

/// The `kind` of a saved forecaster's file.
pub const KIND: &str = "forecaster";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    names: Vec<String>,
    timeline: Timeline,
    outlook: Outlook,
}

pub fn run(args: &Forecast, console: &Console) -> Result<(), Failure> {
    let data: Vec<&Path> =
        [&args.series].into_iter().chain(&args.prior).map(AsRef::as_ref).collect();
    let inputs: Vec<_> = data.iter().copied().chain(args.resume.as_deref()).collect();
    check_one_pipe(&inputs)?;
    let output = args.output.as_deref().map(|path| {
        OutputFile::resuming(path, Kind::Forecaster, &data, args.resume.as_deref(), console)
    });
    let output = output.transpose()?;
    let plot = PlotFile::asked(args.shown.plot.as_deref(), &inputs, console)?;
    let load = |path: &Path| Saved::load(&Document::open(console.open(path)?)?, path);
    let resumed = args.resume.as_deref().map(load).transpose()?;
    let history = read(args, resumed.as_ref(), console)?;
    let in_file = |error| Failure::at(&history.place, error);

    let (mut out, mut progress) =
        (BufWriter::new(io::stdout().lock()), console.progress(Some(100)));
    let watch = &mut move |done: f64| {
        progress.reach(done, String::new);
        ControlFlow::Continue(())
    };
    let saved = match resumed {
        Some(mut own) => {
            let horizon = own.outlook.horizon();
            if args.horizon.is_some_and(|asked| usize::from(asked) != horizon) {
                return Err(Failure::Usage(format!(
                    "the model's horizon is {horizon}; fit a new one for another"
                )));
            } else if !history.values.is_empty() {
                own.outlook.update(&history.values).map_err(in_file)?;
            }
            Saved { timeline: history.timeline.clone(), ..own }
        }
        None if args.backtest => {
            let plan = plan(args, &history, console)?;
            let found =
                fcm_ml::forecast::backtest(&history.values, &plan, args.interval / 100.0, watch);
            backtest::report(&mut out, args, (&history, &found.map_err(in_file)?), plot)?;
            return Ok(out.flush()?);
        }
        None => Saved {
            outlook: Outlook::fit(&history.values, &plan(args, &history, console)?, watch)
                .map_err(in_file)?,
            names: history.names.clone(),
            timeline: history.timeline.clone(),
        },
    };
    for column in saved.outlook.unsettled() {
        let name = &saved.names[column];
        console.note(format!("{name:?} has just jumped as never before; its interval holds both the old and the new level"));
    }
    let report = outlook::Report::new(&saved, &history, args.interval)?;
    if let Some(output) = output {
        output.save(native::save(KIND, &saved))?;
    }
    if let Some(plot) = plot {
        plot.save(report.chart().to_svg())?;
    }
    report.write(&mut out, args.shown.format)?;
    Ok(out.flush()?)
}

impl Saved {
    fn load(document: &Document, path: &Path) -> Result<Self, Failure> {
        let own: Self = document.content(KIND)?;
        match own.outlook.check() {
            Ok(()) if own.names.len() == own.outlook.recent().width() => Ok(own),
            _ => Err(Failure::at(path.display(), fcm_data::Error::Damaged)),
        }
    }
}

fn read(args: &Forecast, resumed: Option<&Saved>, console: &Console) -> Result<History, Failure> {
    let options = HistoryOptions {
        sheet: args.sheet.clone(),
        time: time_column(args.time.as_deref()),
        columns: resumed.map_or(&args.column, |own| &own.names).clone(),
        ignore: args.ignore.clone(),
        order: args.date_order,
        after: resumed.map(|own| own.timeline.clone()),
    };
    let history = read_history(console.open(&args.series)?, &options).map_err(|error| {
        let advice = match error.problem() {
            Problem::UnclearDates => "choose with --date-order",
            Problem::Gap(_) => "fill it in, or leave it out with --ignore COLUMN",
            Problem::UnevenTime(_) => {
                "correct the times, or take the rows as equal steps with --time none"
            }
            Problem::UnclearRuns(_) => {
                "give each series its own column or, if the clocks changed, add --time none"
            }
            _ => return error.into(),
        };
        Failure::Input(format!("{error}; {advice}"))
    })?;
    history.notes.iter().for_each(|own| console.note(format!("{}: {own}", history.place)));
    Ok(history)
}

fn plan(args: &Forecast, history: &History, console: &Console) -> Result<Plan, Failure> {
    let family = args.model.map(|name| match name {
        ForecasterName::Lstcn => Family::Lstcn,
        ForecasterName::Hfcm => Family::Hfcm,
        ForecasterName::WaveletHfcm => Family::WaveletHfcm,
        ForecasterName::EmdHfcm => Family::EmdHfcm,
        ForecasterName::CmeansHfcm => Family::CmeansHfcm,
        ForecasterName::RHfcm => Family::RandomisedHfcm,
        ForecasterName::Linear => Family::Linear,
        ForecasterName::SeasonalNaive => Family::SeasonalNaive,
        ForecasterName::LastValue => Family::LastValue,
    });
    let mut plan = Plan {
        family,
        look_back: args.look_back.map(usize::from),
        season: args.season.map(usize::from).or(history.timeline.step.season()),
        regression: args.regression.unwrap_or_default(),
        seed: args.seed,
        ..Plan::new(args.horizon.map_or(1, usize::from))
    };
    if let Some(path) = &args.prior {
        let map = args.weights.load(path, (&args.prior_sheet, "--prior-sheet"), console)?.file.map;
        plan.prior = Prior::from_map(&map, &history.names)
            .map_err(|error| Failure::at(path.display(), error))?;
        plan.family = Some(Family::Lstcn);
    }
    Ok(plan)
}

//! `fcm forecast`.

mod backtest;
pub mod explain;
mod outlook;

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::Path;

use fcm_data::Timeline;
use fcm_data::resume::Ledger;
use fcm_data::schema::Schema;
use fcm_data::series::Learned;
use fcm_io::native::{self, Document};
use fcm_io::{History, HistoryOptions, read_history};
use fcm_ml::forecast::{Family, Outlook, Plan, Prior};
use serde::{Deserialize, Serialize};

use crate::args::{Forecast, ForecasterName, check_one_pipe, column_choice};
use crate::console::Console;
use crate::failure::Failure;
use crate::output::{Kind, OutputFile};
use crate::plot::PlotFile;
use crate::table_advice::{self, Use};

/// The `kind` of a saved forecaster's file.
pub const KIND: &str = "forecaster";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    names: Vec<String>,
    timeline: Timeline,
    /// Format version 1 has neither of these.
    #[serde(default, skip_serializing_if = "Schema::is_empty")]
    schema: Schema,
    #[serde(default, skip_serializing_if = "Ledger::is_empty")]
    ledger: Ledger,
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
    let (names, outlook) = match resumed {
        Some(Saved { names, mut outlook, .. }) => {
            let horizon = outlook.horizon();
            if args.horizon.is_some_and(|asked| usize::from(asked) != horizon) {
                return Err(Failure::Usage(format!(
                    "the model's horizon is {horizon}; fit a new one for another"
                )));
            } else if !history.values.is_empty() {
                outlook.update(&history.values).map_err(in_file)?;
            }
            (names, outlook)
        }
        None if args.backtest => {
            let plan = plan(args, &history, console)?;
            let found =
                fcm_ml::forecast::backtest(&history.values, &plan, args.interval / 100.0, watch);
            backtest::report(&mut out, args, (&history, &found.map_err(in_file)?), plot)?;
            return Ok(out.flush()?);
        }
        None => {
            let outlook = Outlook::fit(&history.values, &plan(args, &history, console)?, watch);
            (history.names.clone(), outlook.map_err(in_file)?)
        }
    };
    let Learned { timeline, schema, ledger } = history.learned.clone();
    let saved = Saved { names, timeline, schema, ledger, outlook };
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
        table: args.table.options(),
        spelling: args.table.spelling(),
        time: column_choice(args.time.as_deref()),
        columns: resumed.map_or(&args.column, |saved| &saved.names).clone(),
        ignore: args.ignore.clone(),
        after: resumed.map(|saved| Learned {
            timeline: saved.timeline.clone(),
            schema: saved.schema.clone(),
            ledger: saved.ledger.clone(),
        }),
        known_rows: args.resuming.known_rows,
    };
    let history = read_history(console.open(&args.series)?, &options)
        .map_err(|error| Use::Forecast.file_failure(error))?;
    table_advice::note(&history.place, &history.notes, console);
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

//! `fcm cluster`, and what `fit`, `evaluate` and `predict` do with whole series.

use std::io::Write;

use fcm_io::FrameReader;
use fcm_plot::ResultTable;
use fcm_tasks::registry::Kind;
use fcm_tasks::whole_series::{
    DEFAULT_SERIES_MODEL, SeriesFitRequest, SeriesPredictRequest, WholeSeriesModel,
};

use super::open_table;
use crate::args::{Cluster, Fit, Predict, Training, column_choice};
use crate::console::{Console, printable};
use crate::failure::Failure;
use crate::output::OutputFile;
use crate::plot::PlotFile;
use crate::print;

pub fn cluster(args: &Cluster, console: &Console) -> Result<(), Failure> {
    let plot = args.shown.plot(&[&args.data], console)?;
    let (data, place) = open_table("data", &args.data, &args.table.options(), console)?;
    let found = console.perform(|context| args.request().run(data, context))?;
    plot.draw(|| found.chart(&place).to_svg())?;
    let text = |out: &mut dyn Write| {
        print::compact(out, &found.blocks(&place))?;
        console.note("--format csv lists each series' cluster");
        Ok(())
    };
    print::show(args.shown.format, &found, || found.table(), text)
}

/// The request for whole series, if the flags, the model or the file speak of those.
pub fn request(
    args: &Training,
    data: &FrameReader,
    console: &Console,
) -> Result<Option<SeriesFitRequest>, Failure> {
    let find = |name| console.registry().find(Kind::Series, name);
    let is_named = args.model.as_deref().is_some_and(|name| find(name).is_ok());
    if !(is_named || args.series.are_given() || data.series_column().is_some()) {
        return Ok(None);
    }
    refuse([
        ("a second --target", args.target.len() > 1),
        ("--prior", args.prior.is_some()),
        ("--weight", args.weight.is_some()),
        ("--tune", args.tune),
        ("--oversample", args.oversample),
        ("--categorical", !args.categorical.is_empty()),
        ("--task regression", args.task == Some(fcm_data::pipeline::TaskKind::Regression)),
        ("--split", args.is_blocked.is_some()),
    ])?;
    let model = console.perform(|_| find(args.model.as_deref().unwrap_or(DEFAULT_SERIES_MODEL)))?;
    Ok(Some(SeriesFitRequest {
        target: args.target.concat(),
        model: args.model.clone(),
        params: args.params.given(model, console)?,
        seed: args.seed,
        group: args.group.clone().filter(|column| !column.eq_ignore_ascii_case("none")),
        columns: args.series.columns(&args.ignore, &args.keep, &args.table),
    }))
}

pub fn fit(
    args: &Fit,
    request: &SeriesFitRequest,
    data: FrameReader,
    (output, plot): (OutputFile<'_>, &PlotFile<'_>),
    console: &Console,
) -> Result<(), Failure> {
    refuse([("--intervals", args.intervals)])?;
    let (place, path) = (data.place().to_owned(), args.output.display());
    let fitted = console.perform(|context| request.run(data, context))?;
    let bytes = fitted.model.to_bytes(console.registry());
    output.write(&bytes.map_err(|error| Failure::at(&path, error.kind))?)?;
    console.note(super::fit::NEXT_STEP);

    plot.draw(|| fitted.chart(&place).to_svg())?;
    let text = |out: &mut dyn Write| {
        writeln!(out, "{}", printable(&format!("{place}: {}", fitted.training)))?;
        writeln!(out, "Model: {}, saved to {path}", fitted.name)?;
        print::compact(out, &fitted.blocks())
    };
    print::show(args.shown.format, &fitted, || fitted.table(), text)
}

pub fn predict(
    args: &Predict,
    model: &WholeSeriesModel,
    console: &Console,
) -> Result<ResultTable, Failure> {
    refuse([
        ("--copy", !args.copy.is_empty()),
        ("--threshold", args.threshold.is_some()),
        ("--interval", args.interval.is_some()),
    ])?;
    let series = match &args.series.series[..] {
        [] => None,
        [none] if none.eq_ignore_ascii_case("none") => Some(Vec::new()),
        columns => Some(columns.to_vec()),
    };
    let (time, spelling) = (column_choice(args.series.time.as_deref()), args.table.spelling());
    let request = SeriesPredictRequest { series, time, spelling };
    let (data, _) = open_table("data", &args.data, &args.table.options(), console)?;
    Ok(console.perform(|context| request.run(model, data, context))?.table())
}

/// Each flag comes with whether it was given.
fn refuse<const N: usize>(flags: [(&str, bool); N]) -> Result<(), Failure> {
    match flags.iter().find(|(_, is_given)| *is_given) {
        Some((flag, _)) => {
            Err(Failure::Usage(format!("{flag} cannot go with classes of whole series")))
        }
        None => Ok(()),
    }
}

//! `fcm learn`.

mod chart;
mod machine;
pub mod method;
mod setup;
mod table;

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::Path;

use fcm_core::{Concept, Map, Matrix};
use fcm_data::Series;
use fcm_data::schema::Schema;
use fcm_io::{Format, LoadedSeries, MapFile};
use fcm_learn::{Learned, Progress, Scale, Setup};

use crate::args::{Learn, Method, OutputFormat, check_one_pipe};
use crate::console::Console;
use crate::failure::{Failure, csv_to_io};
use crate::interrupt;
use crate::output::{Kind, OutputFile};
use crate::plot::PlotFile;
use crate::settings::settings_in_words;
use crate::table_advice::{Use, advised};
use crate::text::{counted, significant};

/// Everything that is shown.
struct Findings {
    source: String,
    series: Series,
    schema: Schema,
    setup: Setup,
    method: &'static str,
    learned: Learned,
}

pub fn run(args: &Learn, console: &Console) -> Result<(), Failure> {
    args.reasoning.check()?;
    method::check(args)?;
    let inputs: Vec<&Path> =
        args.series.iter().chain(&args.knowledge.prior).map(AsRef::as_ref).collect();
    check_one_pipe(&inputs)?;
    let plot = PlotFile::asked(args.shown.plot.as_deref(), &inputs, console)?;
    let output =
        args.output.as_deref().map(|path| destination(path, args, &inputs, console)).transpose()?;

    let LoadedSeries { series, schema, .. } = read(args, console)?;
    // The columns as a map, by which flags find concepts as they do everywhere else.
    let columns = Map::new(
        Concept::numbered(series.names()),
        vec![Matrix::sparse(series.width(), [])?.into()],
    )?;
    let setup = setup::build(args, &columns, console)?;
    interrupt::catch();
    let learner = method::build(args, &columns, console)?;

    let mut bar = console.progress(Some(1000));
    let watch = &mut |Progress { done, loss }| {
        let loss = || loss.map(|loss| format!(", loss {}", significant(loss))).unwrap_or_default();
        bar.reach(done, || format!("{}; Ctrl-C keeps the best map so far", loss()));
        if interrupt::is_interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let learned = fcm_learn::learn(&series, &setup, learner.as_ref(), args.holdout, watch)?;
    drop(bar);
    console.notes(&learned.fit.remarks);
    if learned.fit.is_cancelled {
        console.note("learning was interrupted; this is the best map so far");
    }
    match output {
        Some((output, format)) => save(&learned, output, format, console)?,
        None => console.note("the map was not saved; add -o MAP.json"),
    }

    let source = match &args.series[..] {
        [only] => only.display().to_string(),
        all => counted(all.len(), "file"),
    };
    let findings = Findings { source, series, schema, setup, method: learner.name(), learned };
    if let Some(plot) = plot {
        plot.save(chart::draw(&findings)?)?;
    }
    let mut out = BufWriter::new(io::stdout().lock());
    match args.shown.format {
        OutputFormat::Table => table::print(&mut out, &findings)?,
        OutputFormat::Json => writeln!(out, "{}", machine::json(&findings))?,
        OutputFormat::Csv => {
            console.note(format!("settings: {}", findings.settings_in_words()));
            machine::csv(&mut out, &findings).map_err(csv_to_io)?;
        }
    }
    Ok(out.flush()?)
}

impl Findings {
    fn settings_in_words(&self) -> String {
        settings_in_words(&self.learned.fit.map, &self.learned.fit.settings)
    }

    /// Each `(lag, cause, effect, weight)`, with lags from 1.
    fn edges(&self) -> impl Iterator<Item = (usize, usize, usize, f64)> {
        let lags = (1..).zip(self.learned.fit.map.lags());
        lags.flat_map(|(lag, own)| {
            own.parts()[0].edges().map(move |(from, to, weight)| (lag, from, to, weight))
        })
    }
}

/// The output's format, checked before any time is spent on a map that it could not hold.
fn destination<'a>(
    path: &'a Path,
    args: &Learn,
    inputs: &[&Path],
    console: &Console,
) -> Result<(OutputFile<'a>, Format), Failure> {
    let usage = |why: &str| Failure::Usage(format!("-o {}: {why}", path.display()));
    let format = Format::from_path(path).ok_or_else(|| usage("end it in .json"))?;
    let is_plain = match args.method {
        Method::Nonsynaptic => false,
        Method::Nhl | Method::Ahl => true,
        _ => args.no_bias && args.scale == Scale::None && args.order == 1,
    };
    if format != Format::Json && !is_plain {
        return Err(usage(
            "only .json holds a learned map's bias, scaling and lags; \
             other formats need --scale none --no-bias, or `fcm convert --force` afterwards",
        ));
    }
    Ok((OutputFile::new(path, Kind::Map, inputs, console)?, format))
}

fn read(args: &Learn, console: &Console) -> Result<LoadedSeries, Failure> {
    let inputs = args.series.iter().map(|path| console.open(path));
    let loaded = fcm_io::read_series(inputs, &args.reading.options());
    let loaded = loaded.map_err(|error| Use::Learning.file_failure(error))?;
    console
        .notes(&loaded.notes.iter().map(|(place, note)| advised(place, note)).collect::<Vec<_>>());
    let kept: Vec<_> = loaded
        .series
        .lengths()
        .map(|rows| if rows > args.order.into() { rows } else { 0 })
        .collect();
    let short = kept.iter().filter(|&&rows| rows == 0).count();
    if !args.reading.split_at_gaps || short == 0 || short == kept.len() {
        return Ok(loaded);
    }
    console.note(format!("too short to learn from, and left out: {}", counted(short, "run")));
    Ok(LoadedSeries { series: loaded.series.heads(&kept)?, ..loaded })
}

fn save(
    learned: &Learned,
    output: OutputFile<'_>,
    format: Format,
    console: &Console,
) -> Result<(), Failure> {
    let path = output.path();
    let file =
        MapFile { settings: learned.fit.settings.spec(), ..MapFile::new(learned.fit.map.clone()) };
    if let Some(loss) = format.losses(&file).into_iter().find(|loss| loss.changes_the_model()) {
        return Err(Failure::Input(format!("{} cannot hold {loss}; write .json", path.display())));
    }
    output.save(format.write(&file))?;
    let flags = crate::convert::flags(&fcm_tasks::convert::overrides_to_run(&file, format));
    if !flags.is_empty() {
        console.note(format!("simulate {} with: {flags}", path.display()));
    }
    Ok(())
}

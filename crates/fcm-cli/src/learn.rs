//! `fcm learn`.

use std::io::Write;
use std::path::Path;

use fcm_io::{Format, Input, LoadedSeries, MapFile, SeriesOptions};
use fcm_plot::XyChart;
use fcm_tasks::FileKind;
use fcm_tasks::learn::{JointInput, LearnInput};

use crate::advice::table_note;
use crate::args::{Learn, check_one_pipe};
use crate::console::Console;
use crate::failure::Failure;
use crate::output::OutputFile;
use crate::plot::PlotFile;
use crate::{interrupt, print, sites};

const BEYOND_WEIGHTS: &str = "only .json holds a learned map's bias, scaling and lags; \
     other formats need --scale none --no-bias, or `fcm convert --force` afterwards";

pub fn run(args: &Learn, console: &Console) -> Result<(), Failure> {
    // No file is read, and no time spent, for a request or a destination that cannot work.
    let request = args.request(&console.quiet())?;
    let learner = request.learner(console.registry(), args.knowledge.prior.is_some());
    let learner = learner.map_err(|error| console.failure(error))?;
    let json_only = match learner.learns_curves() {
        true => Some("only .json holds edges that are curves"),
        false => (!request.gives_plain_map(&*learner)).then_some(BEYOND_WEIGHTS),
    };
    let inputs: Vec<_> = args
        .series
        .iter()
        .chain(&args.knowledge.prior)
        .chain(&args.ranges)
        .chain(&args.from)
        .map(AsRef::as_ref)
        .collect();
    check_one_pipe(&inputs)?;
    let plot = args.shown.plot(&inputs, console)?;
    let output = args.output.as_deref().map(|path| destination(path, json_only, &inputs, console));
    let output = output.transpose()?;

    let mut first = console.open(&args.series[0]).map_err(|error| console.failure(error))?;
    let is_joint = first.is_saved();
    let files =
        [Ok(first)].into_iter().chain(args.series[1..].iter().map(|path| console.open(path)));
    if is_joint {
        return join(args, files, (output, plot), console);
    }
    let input = read(args, files, console)?;
    interrupt::catch();
    let request = args.request(console)?;
    let result =
        console.perform(|context| request.run(input, context).or_else(|error| error.best_map()))?;
    if result.learned.fit.is_cancelled {
        console.note("learning was interrupted; this is the best map so far");
    }
    save(&result.map_file(), output, console)?;

    let source = sites::source_of(&args.series);
    plot.try_draw(|| console.perform(|_| Ok(XyChart::stacked(&result.charts(&source)?))))?;
    if args.shown.is_csv() {
        console.note(format!("settings: {}", result.settings()));
    }
    let text = |out: &mut dyn Write| print::compact(out, &result.blocks(&source));
    print::show(args.shown.format, &result, || result.table(), text)
}

/// Learns from the sites' summaries.
fn join(
    args: &Learn,
    files: impl Iterator<Item = fcm_io::Result<Input>>,
    (output, plot): (Option<(OutputFile<'_>, Format)>, PlotFile<'_>),
    console: &Console,
) -> Result<(), Failure> {
    let (ranges, prior) =
        (sites::read_ranges(args.ranges.as_deref(), console)?, read_prior(args, console)?);
    let (request, starts) = (args.request(console)?, read_starts(args, console)?);
    let result = console.perform(|context| {
        request.run_summaries(
            JointInput { ranges, prior, starts, ..JointInput::read(files)? },
            context,
        )
    })?;
    save(&result.map_file(), output, console)?;
    plot.draw(|| result.chart().to_svg())?;
    if args.shown.is_csv() {
        console.note(format!("settings: {}", result.settings()));
    }
    print::show(
        args.shown.format,
        &result,
        || result.table(),
        |out| print::compact(out, &result.blocks()),
    )
}

fn destination<'a>(
    path: &'a Path,
    json_only: Option<&str>,
    inputs: &[&Path],
    console: &Console,
) -> Result<(OutputFile<'a>, Format), Failure> {
    let usage = |why: &str| Failure::Usage(format!("-o {}: {why}", path.display()));
    let format = Format::from_path(path).ok_or_else(|| usage("end it in .json"))?;
    if let Some(why) = json_only.filter(|_| format != Format::Json) {
        return Err(usage(why));
    }
    Ok((OutputFile::new(path, FileKind::Map, inputs, console)?, format))
}

fn read(
    args: &Learn,
    files: impl Iterator<Item = fcm_io::Result<Input>>,
    console: &Console,
) -> Result<LearnInput, Failure> {
    let ranges = sites::read_ranges(args.ranges.as_deref(), console)?;
    let concepts = ranges.iter().map(|range| range.concept.clone()).collect();
    let loaded = console.wait_for(|| {
        fcm_io::read_series(files, &SeriesOptions { concepts, ..args.reading.options() })
    });
    let LoadedSeries { series, schema, notes } = loaded.map_err(|error| console.failure(error))?;
    console.notes(&notes.iter().map(|(place, note)| table_note(place, note)).collect::<Vec<_>>());
    let starts = read_starts(args, console)?;
    Ok(LearnInput { series, schema, prior: read_prior(args, console)?, ranges, starts })
}

fn read_starts(args: &Learn, console: &Console) -> Result<Vec<fcm_core::Map>, Failure> {
    args.from.iter().map(|path| Ok(sites::read_learned(path, console)?.map)).collect()
}

fn read_prior(
    Learn { knowledge: known, .. }: &Learn,
    console: &Console,
) -> Result<Option<MapFile>, Failure> {
    known.weights.prior(&known.prior, &known.prior_sheet, console)
}

fn save(
    file: &MapFile,
    output: Option<(OutputFile<'_>, Format)>,
    console: &Console,
) -> Result<(), Failure> {
    let Some((output, format)) = output else {
        console.note("the map was not saved; add -o MAP.json");
        return Ok(());
    };
    let path = output.path().display();
    if let Some(loss) = format.losses(file).into_iter().find(|loss| loss.changes_the_model()) {
        return Err(Failure::Input(format!("{path} cannot hold {loss}; write .json")));
    }
    output.save(format.write(file))?;
    let flags = crate::convert::flags(&fcm_tasks::convert::overrides_to_run(file, format));
    if !flags.is_empty() {
        console.note(format!("simulate {path} with: {flags}"));
    }
    Ok(())
}

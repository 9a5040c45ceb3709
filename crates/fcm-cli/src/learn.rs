//! `fcm learn`.

use std::io::Write;
use std::path::Path;

use fcm_io::{Format, LoadedSeries, MapFile};
use fcm_plot::XyChart;
use fcm_plot::numbers::counted;
use fcm_tasks::FileKind;
use fcm_tasks::learn::LearnInput;

use crate::advice::table_note;
use crate::args::{Learn, check_one_pipe};
use crate::console::Console;
use crate::failure::Failure;
use crate::output::OutputFile;
use crate::{interrupt, print};

pub fn run(args: &Learn, console: &Console) -> Result<(), Failure> {
    // No file is read, and no time spent, for a request or a destination that cannot work.
    let request = args.request(&console.quiet())?;
    let learner = request.learner(console.registry(), args.knowledge.prior.is_some());
    let is_plain = request.gives_plain_map(&*learner.map_err(|error| console.failure(error))?);
    let inputs: Vec<_> =
        args.series.iter().chain(&args.knowledge.prior).map(AsRef::as_ref).collect();
    check_one_pipe(&inputs)?;
    let plot = args.shown.plot(&inputs, console)?;
    let output = args.output.as_deref().map(|path| destination(path, is_plain, &inputs, console));
    let output = output.transpose()?;

    let input = read(args, console)?;
    interrupt::catch();
    let request = args.request(console)?;
    let result =
        console.perform(|context| request.run(input, context).or_else(|error| error.best_map()))?;
    if result.learned.fit.is_cancelled {
        console.note("learning was interrupted; this is the best map so far");
    }
    match output {
        Some((output, format)) => save(&result.map_file(), output, format, console)?,
        None => console.note("the map was not saved; add -o MAP.json"),
    }

    let source = match &args.series[..] {
        [only] => only.display().to_string(),
        all => counted(all.len(), "file"),
    };
    plot.try_draw(|| console.perform(|_| Ok(XyChart::stacked(&result.charts(&source)?))))?;
    if args.shown.is_csv() {
        console.note(format!("settings: {}", result.settings()));
    }
    let text = |out: &mut dyn Write| print::compact(out, &result.blocks(&source));
    print::show(args.shown.format, &result, || result.table(), text)
}

fn destination<'a>(
    path: &'a Path,
    is_plain: bool,
    inputs: &[&Path],
    console: &Console,
) -> Result<(OutputFile<'a>, Format), Failure> {
    let usage = |why: &str| Failure::Usage(format!("-o {}: {why}", path.display()));
    let format = Format::from_path(path).ok_or_else(|| usage("end it in .json"))?;
    if format != Format::Json && !is_plain {
        return Err(usage(
            "only .json holds a learned map's bias, scaling and lags; \
             other formats need --scale none --no-bias, or `fcm convert --force` afterwards",
        ));
    }
    Ok((OutputFile::new(path, FileKind::Map, inputs, console)?, format))
}

fn read(args: &Learn, console: &Console) -> Result<LearnInput, Failure> {
    let inputs = args.series.iter().map(|path| console.open(path));
    let loaded = fcm_io::read_series(inputs, &args.reading.options());
    let LoadedSeries { series, schema, notes } = loaded.map_err(|error| console.failure(error))?;
    console.notes(&notes.iter().map(|(place, note)| table_note(place, note)).collect::<Vec<_>>());
    let known = &args.knowledge;
    let prior = known.weights.prior(&known.prior, &known.prior_sheet, console)?;
    Ok(LearnInput { series, schema, prior })
}

fn save(
    file: &MapFile,
    output: OutputFile<'_>,
    format: Format,
    console: &Console,
) -> Result<(), Failure> {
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

//! `fcm share`, `fcm key`, `fcm deal` and `fcm federate`.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use fcm_io::native::Document;
use fcm_io::{ReadOptions, WeightRange};
use fcm_learn::ConceptRange;
use fcm_plot::numbers::counted;
use fcm_tasks::share::{self, DealRequest, Opener, ShareInput, Shared};

use crate::args::{Deal, Federate, Key, Share, check_one_pipe};
use crate::console::Console;
use crate::convert::MapOutput;
use crate::failure::Failure;
use crate::output::OutputFile;
use crate::{merge, print};

pub fn share(args: &Share, console: &Console) -> Result<(), Failure> {
    let request = args.request()?;
    request.check().map_err(|error| console.failure(error))?;
    let inputs = args.series.iter().chain(&args.ranges).chain(&args.key).chain(&args.peer);
    let inputs: Vec<_> = inputs.map(AsRef::as_ref).collect();
    check_one_pipe(&inputs)?;
    let kind = Shared::expected(args.key.is_some(), !args.peer.is_empty()).kind();
    if fcm_io::is_standard_output(&args.output) {
        return Err(Failure::Usage(
            "-o: name a file, since what is printed beside the summary is for this site alone"
                .into(),
        ));
    }
    let output = OutputFile::new(&args.output, kind, &inputs, console)?;
    if request.round.is_some() && args.output.is_file() && !console.is_forced() {
        let problem = "this may be an earlier round's summary, which cannot be made again; choose another name, or replace it with --force";
        return Err(Failure::at(args.output.display(), problem));
    }
    let mut seen = HashSet::new();
    let mut is_again = |path: &&PathBuf| path.canonicalize().is_ok_and(|path| !seen.insert(path));
    if let Some(path) = args.series.iter().find(&mut is_again) {
        return Err(Failure::at(
            path.display(),
            "this table is given twice, so its rows would count twice",
        ));
    }

    let source = source_of(&args.series);
    console.name_input("series", &source);
    let input = ShareInput {
        series: args
            .series
            .iter()
            .map(|path| Box::new(|| console.open(path)) as Opener<'_>)
            .collect(),
        reading: args.reading.options(),
        ranges: read_ranges(args.ranges.as_deref(), console)?,
        key: args.key.clone(),
        peers: args
            .peer
            .iter()
            .map(|path| Document::open(console.open(path)?))
            .collect::<Result<_, _>>()?,
    };
    let result = console.perform(|context| request.run(input, context))?;
    output.write(&result.bytes)?;
    let text = |out: &mut dyn Write| print::compact(out, &result.blocks(&source));
    print::show(args.format, &result, || result.table(), text)
}

pub fn key(args: &Key, console: &Console) -> Result<(), Failure> {
    let result = console.perform(|_| share::key(&args.name))?;
    print::show(
        args.format,
        &result,
        || result.table(),
        |out| print::compact(out, &result.blocks()),
    )
}

pub fn deal(args: &Deal, console: &Console) -> Result<(), Failure> {
    let request = DealRequest { steps: args.steps, form: args.form.request()? };
    let site = |path: &PathBuf| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok((name, read_ranges(Some(path), console)?))
    };
    let (sites, folder) = (
        args.ranges.iter().map(site).collect::<Result<Vec<_>, Failure>>()?,
        args.output.clone().unwrap_or_default(),
    );
    let result = console.perform(|context| request.run(&sites, &folder, context))?;
    print::show(
        args.format,
        &result,
        || result.table(),
        |out| print::compact(out, &result.blocks()),
    )
}

pub fn federate(args: &Federate, console: &Console) -> Result<(), Failure> {
    let inputs: Vec<_> = args.maps.iter().map(AsRef::as_ref).collect();
    check_one_pipe(&inputs)?;
    if inputs.iter().any(|path| merge::is_model(path)) {
        return merge::run(args, &inputs, console);
    } else if args.overlap.is_some() {
        return Err(Failure::Usage("--overlap is for stream models, and these are not".into()));
    }
    let (plot, output) = (
        args.shown.plot(&inputs, console)?,
        MapOutput::new(args.output.as_deref(), &inputs, console)?,
    );
    let read = |path: &PathBuf| Ok((path.display().to_string(), read_learned(path, console)?));
    let files = args.maps.iter().map(read).collect::<Result<Vec<_>, Failure>>()?;
    let result = console.perform(|_| args.request().run(&files))?;
    output.save(&result.file, console)?;
    plot.draw(|| result.chart().to_svg())?;
    print::show(
        args.shown.format,
        &result,
        || result.table(),
        |out| print::compact(out, &result.blocks()),
    )
}

/// A map whose weights may be of any size.
pub fn read_learned(path: &Path, console: &Console) -> Result<fcm_io::MapFile, Failure> {
    let options = ReadOptions { weights: WeightRange::Any, ..ReadOptions::default() };
    let loaded = fcm_io::read_map(console.open(path)?, &options)?;
    if loaded.is_first_of_several {
        return Err(Failure::at(path.display(), "this holds several maps; give each its own file"));
    }
    console.notes_in(&path.display().to_string(), &loaded.notes);
    Ok(loaded.file)
}

/// There are none without a file.
pub fn read_ranges(path: Option<&Path>, console: &Console) -> Result<Vec<ConceptRange>, Failure> {
    let Some(path) = path else { return Ok(Vec::new()) };
    console.name_input("ranges", path.display());
    share::read_ranges(console.open(path)?).map_err(|error| console.failure(error))
}

/// What results call some tables.
pub fn source_of(series: &[PathBuf]) -> String {
    match series {
        [only] => only.display().to_string(),
        all => counted(all.len(), "file"),
    }
}

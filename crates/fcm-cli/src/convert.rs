//! `fcm convert`, and how other commands save a map.

use std::io::{self, Write};
use std::path::Path;

use fcm_io::{Format, MapFile};
use fcm_tasks::convert::{ConvertRequest, Export, Override};
use fcm_tasks::present::listed;
use fcm_tasks::{ErrorKind, FileKind};

use crate::args;
use crate::console::{Console, printable};
use crate::failure::Failure;
use crate::output::OutputFile;

pub fn run(args: &args::Convert, console: &Console) -> Result<(), Failure> {
    let request = ConvertRequest { force: args.force, reasoning: args.reasoning.request()? };
    let (format, is_piped) = (chosen_format(args)?, fcm_io::is_standard_output(&args.output));
    let (file, _) = args.reading.open(&args.input, console)?;
    console.name_input("output", args.output.display());
    let export =
        console.perform(|context| Ok(request.run(file, format, context)))?.map_err(|error| {
            let forcing =
                if matches!(*error.kind, ErrorKind::Lossy(_)) { ", or add --force" } else { "" };
            Failure::Input(format!("{}{forcing}", console.failure(error)))
        })?;
    if is_piped {
        io::stdout().write_all(&export.bytes)?;
    } else {
        let inputs: Vec<_> =
            args.reading.nodes.as_deref().into_iter().chain([&*args.input]).collect();
        OutputFile::new(&args.output, FileKind::Map, &inputs, console)?.write(&export.bytes)?;
    }
    if !export.losses.is_empty() {
        console.note(format!("{} cannot hold {}", args.output.display(), listed(&export.losses)));
    }
    if !export.overrides.is_empty() {
        let is_changed = export.losses.iter().any(|loss| loss.changes_the_model());
        let (goal, flags) =
            (if is_changed { "settings" } else { "results" }, flags(&export.overrides));
        let advice = format!("For the source's {goal}, simulate it with: {}", printable(&flags));
        if is_piped { console.note(advice) } else { writeln!(io::stdout(), "{advice}")? }
    }
    Ok(())
}

fn chosen_format(args: &args::Convert) -> Result<Format, Failure> {
    let named = args.to.as_deref().and_then(Format::from_extension);
    let format = named.or_else(|| Format::from_path(&args.output)).ok_or_else(|| {
        Failure::Usage(format!(
            "{} does not tell the format; end it in, or give --to, one of {}",
            args.output.display(),
            Format::extensions().join(", ")
        ))
    })?;
    let format = if args.edges { format.as_edge_list() } else { Some(format) };
    format.ok_or_else(|| Failure::Usage("--edges is for csv, tsv and xlsx".into()))
}

/// The format of a map's `-o`.
pub fn format_of(path: &Path) -> Result<Format, Failure> {
    Format::from_path(path).ok_or_else(|| {
        let endings = Format::extensions().join(", ");
        Failure::Usage(format!("-o {}: end it in one of {endings}", path.display()))
    })
}

/// Saves a map that a command made, and notes the flags that stand in for its settings.
pub fn save(
    file: &MapFile,
    format: Format,
    output: OutputFile<'_>,
    console: &Console,
) -> Result<(), Failure> {
    let path = output.path().display();
    console.name_input("output", &path);
    let export = console.perform(|_| Export::intact(file, format))?;
    output.write(&export.bytes)?;
    if !export.overrides.is_empty() {
        let flags = flags(&export.overrides);
        console.note(format!("{path} holds no settings; for these, simulate it with: {flags}"));
    }
    Ok(())
}

/// Where a command's map goes, if it was told.
pub struct MapOutput<'a>(Option<(Format, OutputFile<'a>)>);

impl<'a> MapOutput<'a> {
    pub fn new(
        path: Option<&'a Path>,
        inputs: &[&Path],
        console: &Console,
    ) -> Result<Self, Failure> {
        let checked = |path| {
            Ok::<_, Failure>((
                format_of(path)?,
                OutputFile::new(path, FileKind::Map, inputs, console)?,
            ))
        };
        path.map(checked).transpose().map(Self)
    }

    pub fn save(self, file: &MapFile, console: &Console) -> Result<(), Failure> {
        let Some((format, output)) = self.0 else {
            console.note("the map was not saved; add -o MAP.json");
            return Ok(());
        };
        save(file, format, output, console)
    }
}

pub fn flags(overrides: &[Override]) -> String {
    let words = overrides.iter().flat_map(|Override { name, value }| {
        [format!("--{}", name.replace('_', "-"))].into_iter().chain(value.clone())
    });
    words.collect::<Vec<_>>().join(" ")
}

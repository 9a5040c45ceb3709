//! `fcm convert`.

use std::io::Write;

use fcm_core::Weights;
use fcm_io::{Format, Loss, MapFile};

use crate::args::{self, flags_between};
use crate::console::{Console, printable};
use crate::failure::Failure;
use crate::output::{Kind, OutputFile};

pub fn run(args: &args::Convert, console: &Console) -> Result<(), Failure> {
    args.reasoning.check()?;
    let format = format(args)?;
    let is_piped = fcm_io::is_standard_output(&args.output);
    let mut file = args.reading.load(&args.input, console)?.file;
    file.settings = args.reasoning.apply(&file.settings);
    for own in file.scenarios.iter_mut().filter_map(|stored| stored.settings.as_mut()) {
        *own = args.reasoning.apply(own);
        args.reasoning.choose_lambda(&file.map, own)?;
    }
    args.reasoning.impose(&mut file.map, &mut file.settings, console)?;

    let (output, losses) = (args.output.display(), format.losses(&file));
    let grave: Vec<_> = losses.iter().copied().filter(|loss| loss.changes_the_model()).collect();
    if !grave.is_empty() && !args.force {
        return Err(Failure::Input(format!(
            "{output} cannot hold {}, so it would be another model; \
             write .json to keep everything, or add --force",
            listed(&grave)
        )));
    }
    let bytes = format.write(&file).map_err(|error| error.within(&output))?;
    if is_piped {
        std::io::stdout().write_all(&bytes)?;
    } else {
        let nodes = args.reading.nodes.as_deref();
        let inputs: Vec<_> = nodes.into_iter().chain([args.input.as_path()]).collect();
        OutputFile::new(&args.output, Kind::Map, &inputs, console)?.write(&bytes)?;
    }
    if !losses.is_empty() {
        console.note(format!("{output} cannot hold {}", listed(&losses)));
    }
    let flags = flags_to_run(&file, format).join(" ");
    if !flags.is_empty() {
        let goal = if grave.is_empty() { "results" } else { "settings" };
        let advice = format!("For the source's {goal}, simulate it with: {}", printable(&flags));
        if is_piped {
            console.note(advice);
        } else {
            writeln!(std::io::stdout(), "{advice}")?;
        }
    }
    Ok(())
}

fn format(args: &args::Convert) -> Result<Format, Failure> {
    let named = args.to.as_deref().and_then(Format::from_extension);
    let format = named.or_else(|| Format::from_path(&args.output)).ok_or_else(|| {
        Failure::Usage(format!(
            "{} does not tell the format; end it in, or give --to, one of {}",
            args.output.display(),
            Format::extensions().join(", ")
        ))
    })?;
    if !args.edges {
        return Ok(format);
    }
    format.as_edge_list().ok_or_else(|| Failure::Usage("--edges is for csv, tsv and xlsx".into()))
}

pub fn flags_to_run(file: &MapFile, format: Format) -> Vec<String> {
    let Some(implied) = format.settings_on_reading(file) else { return Vec::new() };
    let mut flags = flags_between(&implied, &file.settings);
    let parts = file.map.lags().iter().flat_map(Weights::parts);
    if format != Format::Json && parts.flat_map(|part| part.edges()).any(|edge| edge.2.abs() > 1.0)
    {
        flags.push("--any-weights".into());
    }
    flags
}

fn listed(losses: &[Loss]) -> String {
    losses.iter().map(Loss::to_string).collect::<Vec<_>>().join("; ")
}

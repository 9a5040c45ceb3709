//! `fcm aggregate`.

use std::io::{self, Write};
use std::path::Path;

use fcm_analysis::report;
use fcm_io::{COMBINED, Format, MapFile};

use super::Gathered;
use crate::args::Aggregate;
use crate::console::Console;
use crate::failure::Failure;
use crate::output::{Kind, OutputFile};
use crate::plot::{PlotFile, title};
use crate::text::counted;

pub fn run(args: &Aggregate, console: &Console) -> Result<(), Failure> {
    let (format, maps) =
        (format(&args.output)?, Gathered::read(&args.maps, Some(&args.reasoning), &[], console)?);
    let output = OutputFile::new(&args.output, Kind::Map, &maps.inputs(), console)?;
    let (plot, positions) =
        (PlotFile::asked(args.plot.as_deref(), &maps.inputs(), console)?, maps.positions());
    let mut file = MapFile {
        settings: maps.spec(&args.reasoning, console)?,
        ..MapFile::new(maps.combined.clone())
    };
    file.details.info.insert(
        COMBINED.into(),
        format!(
            "{}, as {}",
            counted(maps.panel.people().len(), "map"),
            maps.panel.pooling_in_words(maps.pooling)
        ),
    );
    positions
        .iter()
        .enumerate()
        .for_each(|(at, &own)| file.details.concepts.entry(at).or_default().position = own);
    save(&file, format, output, console)?;
    if let Some(plot) = plot {
        plot.save(
            report::network(
                &file.map,
                &positions,
                &[],
                title("Map", &args.output.display().to_string()),
            )?
            .to_svg(),
        )?;
    }
    let real = |path: &Path| path.canonicalize().ok();
    if format != Format::Json
        && args.maps.paths.iter().any(|own| {
            real(own) == real(&args.output).and_then(|own| Some(own.parent()?.to_owned()))
        })
    {
        console.note(format!(
            "{} now lies among the maps, and would count as one of them; move it out",
            args.output.display()
        ));
    }
    if maps.panel.people().len() > 1 && args.maps.absent.is_none() {
        console.note(format!("the choice for absent edges can change results severalfold; --absent sets it. The other is {}", maps.pooling.otherwise()));
    }
    Ok(writeln!(io::stdout(), "{}\nSaved to {}", maps.in_words(), args.output.display())?)
}

pub(super) fn format(path: &Path) -> Result<Format, Failure> {
    Format::from_path(path).ok_or_else(|| {
        Failure::Usage(format!(
            "-o {}: end it in one of {}",
            path.display(),
            Format::extensions().join(", ")
        ))
    })
}

/// A format that cannot hold the weights' ranges as a matrix gets an edge list.
pub(super) fn save(
    file: &MapFile,
    format: Format,
    output: OutputFile<'_>,
    console: &Console,
) -> Result<(), Failure> {
    let path = output.path();
    let grave =
        |format: &Format| format.losses(file).into_iter().find(|own| own.changes_the_model());
    let format = [format]
        .into_iter()
        .chain(format.as_edge_list())
        .find(|own| grave(own).is_none())
        .unwrap_or(format);
    if let Some(loss) = grave(&format) {
        return Err(Failure::Input(format!("{} cannot hold {loss}; write .json", path.display())));
    }
    output.save(format.write(file))?;
    let flags = crate::convert::flags_to_run(file, format).join(" ");
    (!flags.is_empty()).then(|| {
        console.note(format!(
            "{} holds no settings; for these, simulate it with: {flags}",
            path.display()
        ))
    });
    Ok(())
}

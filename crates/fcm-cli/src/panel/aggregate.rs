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
    let format = format(&args.output)?;
    let maps = Gathered::read_several(&args.maps, &args.reasoning, console)?;
    let output = OutputFile::new(&args.output, Kind::Map, &maps.inputs(), console)?;
    let plot = PlotFile::asked(args.plot.as_deref(), &maps.inputs(), console)?;
    let positions = maps.positions();
    let mut file = MapFile {
        settings: maps.spec(&args.reasoning, console)?,
        ..MapFile::new(maps.combined.clone())
    };
    let count = counted(maps.panel.people().len(), "map");
    let origin = format!("{count}, as {}", maps.panel.pooling_in_words(maps.pooling));
    file.details.info.insert(COMBINED.into(), origin);
    for (at, &position) in positions.iter().enumerate() {
        file.details.concepts.entry(at).or_default().position = position;
    }
    save(&file, format, output, console)?;
    if let Some(plot) = plot {
        let title = title("Map", &args.output.display().to_string());
        plot.save(report::network(&file.map, &positions, &[], title)?.to_svg())?;
    }
    if format != Format::Json && args.maps.paths.iter().any(|path| lies_in(&args.output, path)) {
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

fn lies_in(file: &Path, folder: &Path) -> bool {
    let [file, folder] = [file, folder].map(|path| path.canonicalize().ok());
    file.as_deref().and_then(Path::parent) == folder.as_deref()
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
        |format: &Format| format.losses(file).into_iter().find(|loss| loss.changes_the_model());
    let format = [format]
        .into_iter()
        .chain(format.as_edge_list())
        .find(|format| grave(format).is_none())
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

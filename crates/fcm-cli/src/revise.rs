//! `fcm revise`.

use std::io::Write;

use fcm_io::Format;

use crate::args::{Revise, check_one_pipe};
use crate::console::Console;
use crate::convert::MapOutput;
use crate::failure::Failure;
use crate::print;

pub fn run(args: &Revise, console: &Console) -> Result<(), Failure> {
    let mut request = args.request()?;
    let inputs = [&args.map, &args.statements, &args.targets, &args.reading.nodes];
    let inputs: Vec<_> = inputs.into_iter().filter_map(|path| path.as_deref()).collect();
    check_one_pipe(&inputs)?;
    let (plot, output) = (
        args.shown.plot(&inputs, console)?,
        MapOutput::new(args.output.as_deref(), &inputs, console)?,
    );
    if let Some(path) = &args.statements {
        console.name_input("expect", path.display());
        request.add_statements(console.open(path)?).map_err(|error| console.failure(error))?;
    }
    if let Some(path) = &args.targets {
        console.name_input("target", path.display());
        request.add_targets(console.open(path)?).map_err(|error| console.failure(error))?;
    }
    let (file, source) =
        args.map.as_deref().map(|path| args.reading.open(path, console)).transpose()?.unzip();
    let source = source.unwrap_or("a new map".into());
    let heading = file.as_ref().map(|file| print::map_in_words(&source, &file.map));
    let result = console.perform(|context| request.run(file, context))?;

    output.save(&result.file, console)?;
    if args.output.as_deref().is_some_and(|path| Format::from_path(path) != Some(Format::Json)) {
        console
            .note("only .json keeps what the map meets, so that a later revision does not undo it");
    }
    plot.draw(|| result.chart(&source).to_svg())?;
    if args.shown.is_csv() {
        let unmet = result
            .statements
            .iter()
            .filter_map(|unmet| Some(format!("{:?}: {}", unmet.statement, unmet.why.as_ref()?)));
        let unproved = result
            .targets
            .iter()
            .filter(|target| !target.proved)
            .map(|target| format!("{:?} is not proved", target.concept));
        console.notes(&Vec::from_iter([result.verdict()].into_iter().chain(unmet).chain(unproved)));
    }
    let text = |out: &mut dyn Write| {
        writeln!(
            out,
            "{}",
            heading.unwrap_or_else(|| print::map_in_words(&source, &result.file.map))
        )?;
        print::compact(out, &result.blocks())
    };
    print::show(args.shown.format, &result, || result.table(), text)
}

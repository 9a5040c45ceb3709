//! `fcm fit`.

use fcm_tasks::fit::Fitted;

use super::{open_table, print_relevance};
use crate::args::{Fit, check_one_pipe};
use crate::console::{Console, printable};
use crate::failure::Failure;
use crate::output::{Kind, OutputFile};
use crate::plot::PlotFile;
use crate::print;

pub fn run(args: &Fit, console: &Console) -> Result<(), Failure> {
    let (training, inputs, path) = (&args.training, args.training.inputs(), args.output.display());
    check_one_pipe(&inputs)?;
    let output = OutputFile::new(&args.output, Kind::Model, &inputs, console)?;
    let plot = PlotFile::asked(args.shown.plot.as_deref(), &inputs, console)?;
    let request = training.request(console)?;
    let (data, place) = open_table("data", &training.data, &training.table.options(), console)?;
    let fitted = console.perform(|context| request.run(data, context))?;
    let Fitted { model, summary, training } = &fitted;
    let bytes =
        model.to_bytes(console.registry()).map_err(|error| Failure::at(&path, error.kind))?;
    output.write(&bytes)?;
    console.note("to see how well it predicts, give the same flags to: fcm evaluate");

    if let Some(plot) = plot {
        plot.save(summary.chart(&path.to_string()).to_svg())?;
    }
    print::show(
        args.shown.format,
        &fitted,
        || summary.table(),
        |out| {
            writeln!(out, "{}", printable(&format!("{place}: {training}")))?;
            writeln!(out, "Model: {}, saved to {path}\n", model.name())?;
            print_relevance(out, summary)
        },
    )
}

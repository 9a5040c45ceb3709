//! `fcm fit`.

use std::io::Write;

use fcm_tasks::FileKind;
use fcm_tasks::fit::{FitRequest, Fitted};

use super::{open_table, whole_series};
use crate::args::{Fit, check_one_pipe};
use crate::console::{Console, printable};
use crate::failure::Failure;
use crate::output::OutputFile;
use crate::print;

pub const NEXT_STEP: &str = "to see how well it predicts, give the same flags to: fcm evaluate";

pub fn run(args: &Fit, console: &Console) -> Result<(), Failure> {
    let (training, inputs, path) = (&args.training, args.training.inputs(), args.output.display());
    check_one_pipe(&inputs)?;
    let output = OutputFile::new(&args.output, FileKind::Model, &inputs, console)?;
    let plot = args.shown.plot(&inputs, console)?;
    let (data, place) = open_table("data", &training.data, &training.table.options(), console)?;
    if let Some(request) = whole_series::request(training, &data, console)? {
        return whole_series::fit(args, &request, data, (output, &plot), console);
    }
    let request = FitRequest { intervals: args.intervals, ..training.request(console)? };
    let fitted = console.perform(|context| request.run(data, context))?;
    let Fitted { model, summary, training } = &fitted;
    let bytes =
        model.to_bytes(console.registry()).map_err(|error| Failure::at(&path, error.kind))?;
    output.write(&bytes)?;
    console.note(NEXT_STEP);

    plot.draw(|| summary.chart(&path.to_string()).to_svg())?;
    let text = |out: &mut dyn Write| {
        writeln!(out, "{}", printable(&format!("{place}: {training}")))?;
        writeln!(out, "Model: {}, saved to {path}", model.name())?;
        print::compact(out, &summary.blocks())
    };
    print::show(args.shown.format, &fitted, || summary.table(), text)
}

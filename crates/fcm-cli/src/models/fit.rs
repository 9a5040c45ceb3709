//! `fcm fit`.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use fcm_data::pipeline::Pipeline;

use super::{any, method, relevance, tables, targets_in_words};
use crate::args::{Fit, OutputFormat, check_one_pipe};
use crate::console::{Console, printable};
use crate::failure::{Failure, csv_to_io};
use crate::output::{Kind, OutputFile};
use crate::plot::PlotFile;
use crate::text::counted;

pub fn run(args: &Fit, console: &Console) -> Result<(), Failure> {
    let training = &args.training;
    let inputs: Vec<&Path> =
        [&training.data].into_iter().chain(&training.flags.prior).map(AsRef::as_ref).collect();
    check_one_pipe(&inputs)?;
    let output = OutputFile::new(&args.output, Kind::Model, &inputs, console)?;
    let plot = PlotFile::asked(args.shown.plot.as_deref(), &inputs, console)?;
    let method = method::chosen(training, console)?;
    let (place, task) = tables::read_task(training, console)?;
    let pipeline = console
        .while_busy(|| Pipeline::fit(&task, &method))
        .map_err(|error| Failure::at(&place, error))?;
    any::save(&pipeline, output)?;
    console.note("to see how well it predicts, give the same flags to: fcm evaluate");

    if let Some(plot) = plot {
        plot.save(relevance::chart(&pipeline, &args.output).to_svg())?;
    }
    let mut out = BufWriter::new(io::stdout().lock());
    match args.shown.format {
        OutputFormat::Table => {
            let (rows, columns) =
                (counted(task.rows().len(), "row"), counted(task.columns(), "column"));
            let targets = targets_in_words(task.target_names(), pipeline.classes().map(<[_]>::len));
            writeln!(out, "{}: {rows}, {columns} to predict {targets}", printable(&place))?;
            writeln!(
                out,
                "Model: {}, saved to {}\n",
                training.model.name(),
                args.output.display()
            )?;
            relevance::print(&mut out, &pipeline)?;
        }
        OutputFormat::Json => {
            let mut all = relevance::json(&pipeline);
            all["roles"] = crate::table_advice::roles(task.schema());
            writeln!(out, "{all}")?;
        }
        OutputFormat::Csv => relevance::csv(&mut out, &pipeline).map_err(csv_to_io)?,
    }
    Ok(out.flush()?)
}

//! `fcm explain`.

mod rules;

use std::io::{self, Write};
use std::path::Path;

use fcm_io::Format;
use fcm_plot::numbers::counted;
use fcm_tasks::explain::{ExplainRequest, Explanation};
use fcm_tasks::{Model, Saved};

use super::{open_saved, open_table, print_relevance};
use crate::args::{Explain, check_one_pipe};
use crate::console::{Console, printable};
use crate::failure::Failure;
use crate::output::{Kind, OutputFile};
use crate::plot::PlotFile;
use crate::print;

const MOST_EDGES: usize = 10;

pub fn run(args: &Explain, console: &Console) -> Result<(), Failure> {
    let inputs: Vec<&Path> =
        [&args.model].into_iter().chain(&args.data).map(AsRef::as_ref).collect();
    check_one_pipe(&inputs)?;
    let plot = PlotFile::asked(args.shown.plot.as_deref(), &inputs, console)?;
    let output = |kind| {
        args.output.as_deref().map(|path| output_file(path, kind, &inputs, console)).transpose()
    };
    let model = match open_saved(&args.model, console)? {
        Saved::Model(model) => model,
        Saved::Rules(model) => {
            return rules::explain(model, args, output(Kind::Rules)?, plot, console);
        }
        Saved::Forecaster(document) => {
            return output(Kind::Map)
                .and_then(|_| crate::forecast::explain(args, &document, plot, console));
        }
    };
    let explanation = console.perform(|_| model.explain())?;
    if let Some(output) = output(if explanation.rules.is_some() { Kind::Rules } else { Kind::Map })?
    {
        export(&explanation, output, console)?;
    }
    if let Some(data) = &args.data {
        return explain_rows(&model, data, args, plot, console);
    }
    let (summary, path) = (&explanation.summary, args.model.display().to_string());
    if let Some(plot) = plot {
        plot.save(summary.chart(&path).to_svg())?;
    }
    print::show(
        args.shown.format,
        &explanation,
        || summary.table(),
        |out| {
            let targets = summary.targets_in_words();
            writeln!(out, "{path}: {}, which predicts {}\n", summary.model, printable(&targets))?;
            print_relevance(out, summary)?;
            print_parts(out, &explanation)
        },
    )
}

fn output_file<'a>(
    path: &'a Path,
    kind: Kind,
    inputs: &[&Path],
    console: &Console,
) -> Result<OutputFile<'a>, Failure> {
    let advice = match (kind, Format::from_path(path) == Some(Format::Json)) {
        (Kind::Rules, true) => "rules are text, so end it in .txt",
        (Kind::Map, false) => "end it in .json, which holds the map's scaling",
        _ => return OutputFile::new(path, kind, inputs, console),
    };
    Err(Failure::Usage(format!("-o {}: {advice}", path.display())))
}

fn export(
    explanation: &Explanation,
    output: OutputFile<'_>,
    console: &Console,
) -> Result<(), Failure> {
    if let Some(rules) = console.perform(|context| explanation.rule_file(context))? {
        return output.write(rules.as_bytes());
    }
    output.save(Format::Json.write(&console.perform(|_| explanation.map_file())?))?;
    if let Some(inner) = &explanation.inner_map {
        let flag = if inner.clamps_features { "--clamp" } else { "--set" };
        let (path, steps) = (output.path().display(), counted(inner.steps, "step"));
        console.note(format!(
            "to follow the model, give `fcm simulate {path}` a row with {flag}; the model takes {steps}"
        ));
    }
    Ok(())
}

fn print_parts(out: &mut dyn Write, explanation: &Explanation) -> io::Result<()> {
    let mut edges = explanation.edges();
    if edges.rows() > 0 {
        writeln!(out, "\nThe strongest of the inner map's {}:", counted(edges.rows(), "edge"))?;
        edges.columns.iter_mut().for_each(|column| column.cells.truncate(MOST_EDGES));
        print::table(out, &edges)?;
    }
    if let Some(listing) = &explanation.rules {
        writeln!(out)?;
        rules::print(out, listing)?;
    }
    Ok(())
}

fn explain_rows(
    model: &Model,
    data: &Path,
    args: &Explain,
    plot: Option<PlotFile<'_>>,
    console: &Console,
) -> Result<(), Failure> {
    let request = ExplainRequest { rows: args.rows(), spelling: args.table.spelling() };
    let (data, place) = open_table("data", data, &args.table.options(), console)?;
    let found = console.perform(|context| request.run(model, data, context))?;
    if let Some(plot) = plot {
        plot.save(found.chart(&place).to_svg())?;
    }
    print::show(
        args.shown.format,
        &found,
        || found.table(),
        |out| {
            found.rows.iter().enumerate().try_for_each(|(at, row)| {
                writeln!(out, "{}{}", if at == 0 { "" } else { "\n" }, printable(&row.heading()))?;
                print::table(out, &found.breakdown(row))
            })
        },
    )
}

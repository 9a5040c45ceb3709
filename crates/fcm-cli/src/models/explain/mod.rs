//! `fcm explain`.

mod rules;

use std::io::Write;
use std::path::Path;

use fcm_io::Format;
use fcm_plot::numbers::counted;
use fcm_tasks::explain::{ExplainRequest, Explanation};
use fcm_tasks::{FileKind, Model, Saved};

use super::{open_saved, open_table};
use crate::args::{Explain, check_one_pipe};
use crate::console::{Console, printable};
use crate::failure::Failure;
use crate::output::{OutputFile, has_extension};
use crate::plot::PlotFile;
use crate::print;

pub fn run(args: &Explain, console: &Console) -> Result<(), Failure> {
    let inputs: Vec<&Path> = [&args.model]
        .into_iter()
        .chain(&args.data)
        .chain(&args.background)
        .map(AsRef::as_ref)
        .collect();
    check_one_pipe(&inputs)?;
    let plot = args.shown.plot(&inputs, console)?;
    let output = |kind| {
        args.output.as_deref().map(|path| output_file(path, kind, &inputs, console)).transpose()
    };
    let model = match open_saved(&args.model, console)? {
        Saved::Model(model) => model,
        Saved::Rules(model) => {
            return rules::explain(model, args, output(FileKind::Rules)?, &plot, console);
        }
        Saved::Series(_) => {
            let problem =
                "a classifier of whole series cannot be explained; `fcm predict` applies it";
            return Err(Failure::at(args.model.display(), problem));
        }
        Saved::Forecaster(document) => {
            return output(FileKind::Map)
                .and_then(|_| crate::forecast::explain(args, &document, &plot, console));
        }
    };
    let explanation = console.perform(|_| model.explain())?;
    if let Some(output) = output(if model.has_rules() { FileKind::Rules } else { FileKind::Map })? {
        export(&model, &explanation, output, console)?;
    }
    if let Some(data) = &args.data {
        return explain_rows(&model, data, args, &plot, console);
    }
    let (summary, path) = (&explanation.summary, args.model.display().to_string());
    plot.draw(|| explanation.figure(&path))?;
    let text = |out: &mut dyn Write| {
        let targets = summary.targets_in_words();
        writeln!(out, "{path}: {}, which predicts {}", summary.model, printable(&targets))?;
        print::compact(out, &explanation.blocks())?;
        explanation.rules.iter().try_for_each(|listing| rules::print(out, listing))
    };
    print::show(args.shown.format, &explanation, || summary.table(), text)
}

fn output_file<'a>(
    path: &'a Path,
    kind: FileKind,
    inputs: &[&Path],
    console: &Console,
) -> Result<OutputFile<'a>, Failure> {
    let advice = match (kind, Format::from_path(path) == Some(Format::Json)) {
        (FileKind::Rules, true) => {
            "rules are text, so end it in .txt; for an inner map, fit with --model rltcn"
        }
        (FileKind::Rules, _) if has_extension(path, &["fcl", "fml", "xml"]) => {
            "fcm writes rules as .txt, .fis or .fll"
        }
        (FileKind::Map, false) => "end it in .json, which holds the map's scaling",
        _ => return OutputFile::new(path, kind, inputs, console),
    };
    Err(Failure::Usage(format!("-o {}: {advice}", path.display())))
}

fn export(
    model: &Model,
    explanation: &Explanation,
    output: OutputFile<'_>,
    console: &Console,
) -> Result<(), Failure> {
    if let Some(rules) =
        console.perform(|context| model.rule_file(rules::format_of(output), context))?
    {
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

fn explain_rows(
    model: &Model,
    data: &Path,
    args: &Explain,
    plot: &PlotFile<'_>,
    console: &Console,
) -> Result<(), Failure> {
    let request = ExplainRequest { rows: args.rows(), spelling: args.table.spelling() };
    let (data, place) = open_table("data", data, &args.table.options(), console)?;
    let open = |path| open_table("background", path, &args.table.options(), console);
    let background = args.background.as_deref().map(open).transpose()?;
    let found = console.perform(|context| match background {
        Some((background, _)) => request.run_against(model, data, background, context),
        None => request.run(model, data, context),
    })?;
    plot.draw(|| found.chart(&place).to_svg())?;
    let text = |out: &mut dyn Write| {
        found.rows.iter().enumerate().try_for_each(|(at, row)| {
            writeln!(out, "{}{}", if at == 0 { "" } else { "\n" }, printable(&row.heading()))?;
            print::table(out, &found.breakdown(row))
        })
    };
    print::show(args.shown.format, &found, || found.table(), text)
}

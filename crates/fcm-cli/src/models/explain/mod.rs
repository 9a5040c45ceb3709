//! `fcm explain`.

mod rows;
mod rules;

use std::io::{self, BufWriter, Write};
use std::path::Path;

use fcm_data::pipeline::Pipeline;
use fcm_io::{Format, MapFile};
use fcm_ml::InnerMap;

use super::any::{self, Model, Saved};
use super::{relevance, targets_in_words};
use crate::args::{Explain, OutputFormat, check_one_pipe};
use crate::console::{Console, printable};
use crate::failure::{Failure, csv_to_io};
use crate::output::{Kind, OutputFile};
use crate::plot::PlotFile;
use crate::text::{self, Column, counted, fixed};

const MOST_EDGES: usize = 10;

pub fn run(args: &Explain, console: &Console) -> Result<(), Failure> {
    let inputs: Vec<&Path> =
        [&args.model].into_iter().chain(&args.data).map(AsRef::as_ref).collect();
    check_one_pipe(&inputs)?;
    let plot = PlotFile::asked(args.shown.plot.as_deref(), &inputs, console)?;
    let saved = Saved::open(&args.model)?;
    let has_rules = match &saved {
        Saved::Fitted(own) => matches!(own.model(), Model::Fuzzy(_)),
        own => !matches!(own, Saved::Forecaster(_)),
    };
    if let Some(path) = args
        .output
        .as_ref()
        .filter(|own| (Format::from_path(own) == Some(Format::Json)) == has_rules)
    {
        let advice = if has_rules {
            "rules are text, so end it in .txt"
        } else {
            "end it in .json, which holds the map's scaling"
        };
        return Err(Failure::Usage(format!("-o {}: {advice}", path.display())));
    }
    let kind = if has_rules { Kind::Rules } else { Kind::Map };
    let output = args.output.as_deref().map(|path| OutputFile::new(path, kind, &inputs, console));
    let output = output.transpose()?;
    let pipeline = match saved {
        Saved::Fitted(pipeline) => pipeline,
        Saved::Rules(model) => return rules::explain(model, args, output, plot, console),
        Saved::Forecaster(own) => return crate::forecast::explain(args, &own, plot, console),
    };
    let (rules, inner) = match pipeline.model() {
        Model::Map(own) => (
            None,
            own.inner_map(
                &pipeline.feature_names(),
                pipeline.output_names(),
                pipeline.target_names(),
            )?,
        ),
        Model::Fuzzy(_) => (any::rules(&pipeline), None),
    };
    match (output, &inner, &rules) {
        (None, ..) => {}
        (Some(output), Some(inner), _) => export(inner, output, console)?,
        (Some(output), _, Some(rules)) => {
            output.write(rules.export().map_err(|error| console.failure(error))?.as_bytes())?;
            let mut derived = pipeline.feature_names();
            derived.retain(|name| pipeline.columns().all(|own| own.0 != name));
            if let Some(name) = derived.first() {
                console.note(format!(
                    "the rules have inputs such as {name:?}, which the model makes from your \
                     columns; to run the rule file, a table needs them as columns"
                ));
            }
        }
        _ => {
            return Err(Failure::at(
                args.model.display(),
                format!("a model of the kind {} has no map", pipeline.model().name()),
            ));
        }
    }
    let mut out = BufWriter::new(io::stdout().lock());
    if let Some(data) = &args.data {
        rows::explain(&mut out, args, (&pipeline, data), plot, console)?;
        return Ok(out.flush()?);
    }
    if let Some(plot) = plot {
        plot.save(relevance::chart(&pipeline, &args.model).to_svg())?;
    }
    match args.shown.format {
        OutputFormat::Table => {
            print(&mut out, &args.model, &pipeline, inner.as_ref())?;
            if let Some(rules) = &rules {
                writeln!(out)?;
                rules::print(&mut out, rules)?;
            }
        }
        OutputFormat::Json => {
            let mut all = relevance::json(&pipeline);
            if let Some(rules) = &rules {
                all["rules"] = rules.rules.clone().into();
            }
            writeln!(out, "{all}")?;
        }
        OutputFormat::Csv => relevance::csv(&mut out, &pipeline).map_err(csv_to_io)?,
    }
    Ok(out.flush()?)
}

fn export(inner: &InnerMap, output: OutputFile<'_>, console: &Console) -> Result<(), Failure> {
    let file = MapFile { settings: inner.settings.spec(), ..MapFile::new(inner.map.clone()) };
    output.save(Format::Json.write(&file))?;
    let (flag, steps) =
        (if inner.clamps_features { "--clamp" } else { "--set" }, counted(inner.steps, "step"));
    console.note(format!(
        "to follow the model, give `fcm simulate {}` a row with {flag}; the model takes {steps}",
        output.path().display()
    ));
    Ok(())
}

fn print(
    out: &mut impl Write,
    path: &Path,
    pipeline: &Pipeline<Model>,
    inner: Option<&InnerMap>,
) -> io::Result<()> {
    let targets = targets_in_words(pipeline.target_names(), pipeline.classes().map(<[_]>::len));
    writeln!(out, "{}: {}, which predicts {targets}\n", path.display(), pipeline.model().name())?;
    relevance::print(out, pipeline)?;
    let Some(InnerMap { map, .. }) = inner else { return Ok(()) };
    let mut edges: Vec<_> =
        map.lags()[0].parts()[0].edges().filter(|edge| edge.0 != edge.1).collect();
    if edges.is_empty() {
        return Ok(());
    }
    writeln!(out, "\nThe strongest of the inner map's {}:", counted(edges.len(), "edge"))?;
    edges.sort_by(|a, b| b.2.abs().total_cmp(&a.2.abs()));
    edges.truncate(MOST_EDGES);
    let name = |concept: usize| printable(&map.labels()[concept]).into_owned();
    let columns = [
        Column::text("From", edges.iter().map(|edge| name(edge.0))),
        Column::text("To", edges.iter().map(|edge| name(edge.1))),
        Column::numbers("Weight", edges.iter().map(|edge| fixed(edge.2, 3, "+"))),
    ];
    text::print(out, &columns)
}

//! `fcm evaluate`.

mod show;

use std::io::{self, BufWriter, Write};
use std::path::Path;

use fcm_data::model::Targets;
use fcm_data::pipeline::{Evaluation, Pipeline, Task, cross_validate};
use fcm_io::FrameReader;

use super::any::Method;
use super::tables::{self, Also, NewRows};
use super::{method, targets_in_words};
use crate::args::{AnyName, Evaluate, ModelName, OutputFormat, TableFlags, check_one_pipe};
use crate::console::{Console, printable};
use crate::failure::{Failure, csv_to_io};
use crate::plot::PlotFile;
use crate::table_advice::{self, Use};
use crate::text::counted;

/// Above this, the slower baselines are left out.
const FEW_ROWS: usize = 20_000;

const TRIVIAL: AnyName = AnyName::Map(ModelName::Trivial);

/// Everything that is shown.
struct Findings {
    source: String,
    /// What was predicted, and how it was tested.
    about: [String; 2],
    split: &'static str,
    targets: Vec<String>,
    roles: serde_json::Value,
    /// The chosen model first, and the trivial one last.
    results: Vec<(String, Evaluation)>,
}

pub fn run(args: &Evaluate, console: &Console) -> Result<(), Failure> {
    let training = &args.training;
    let inputs = [&training.data].into_iter().chain(&args.test).chain(&training.flags.prior);
    let inputs: Vec<&Path> = inputs.map(AsRef::as_ref).collect();
    check_one_pipe(&inputs)?;
    let plot = PlotFile::asked(args.shown.plot.as_deref(), &inputs, console)?;
    let chosen = method::chosen(training, console)?;
    let (place, task) = tables::read_task(training, console)?;
    let classes =
        if let Targets::Classes { names, .. } = task.targets() { Some(names.len()) } else { None };

    let mut methods =
        vec![(training.model.name() + if training.tune { " (tuned)" } else { "" }, chosen)];
    for model in baselines(args, &task, classes) {
        let trivial = if classes.is_some() { "majority" } else { "mean" };
        methods.push((
            if model == TRIVIAL { trivial.into() } else { model.name() },
            method::plain(model)?,
        ));
    }
    let in_file = |error| Failure::at(&place, error);
    let (split, how, results) = match &args.test {
        Some(path) => {
            let (how, results) =
                on_test_table(&task, (path, &training.table), &methods, console, in_file)?;
            ("test", how, results)
        }
        None => {
            let folds = task.folds(args.folds.into(), training.seed);
            let each =
                methods.iter().map(|own| cross_validate(&task, &folds, &own.1).map_err(in_file));
            let split = match task.is_ordered() {
                _ if task.is_grouped() => "grouped",
                true => "blocked",
                false => "stratified",
            };
            (split, format!("{} {split} folds", folds.count()), each.collect::<Result<_, _>>()?)
        }
    };
    let (rows, columns) = (counted(task.rows().len(), "row"), counted(task.columns(), "column"));
    let findings = Findings {
        source: printable(&place).into_owned(),
        about: [
            format!(
                "{rows}, {columns} to predict {}",
                targets_in_words(task.target_names(), classes)
            ),
            how,
        ],
        split,
        roles: table_advice::roles(task.schema()),
        targets: task.target_names().to_vec(),
        results: methods.into_iter().map(|own| own.0).zip(results).collect(),
    };
    if let Some(plot) = plot {
        plot.save(show::chart(&findings).to_svg())?;
    }
    let mut out = BufWriter::new(io::stdout().lock());
    match args.shown.format {
        OutputFormat::Table => show::print(&mut out, &findings)?,
        OutputFormat::Json => writeln!(out, "{}", show::json(&findings))?,
        OutputFormat::Csv => show::csv(&mut out, &findings).map_err(csv_to_io)?,
    }
    Ok(out.flush()?)
}

fn baselines(args: &Evaluate, task: &Task, classes: Option<usize>) -> Vec<AnyName> {
    let mut models = args.baseline.clone();
    if models.is_empty() {
        models.push(AnyName::Map(if classes.is_some() {
            ModelName::Lda
        } else {
            ModelName::Linear
        }));
        if task.rows().len() <= FEW_ROWS && classes.is_none_or(|count| count <= 30) {
            models
                .extend([ModelName::LinearSvm, ModelName::Knn, ModelName::Tree].map(AnyName::Map));
        }
    }
    models.retain(|&own| own != TRIVIAL);
    models.push(TRIVIAL);
    models.retain(|&own| own != args.training.model);
    models
}

fn on_test_table(
    task: &Task,
    (path, flags): (&Path, &TableFlags),
    methods: &[(String, Method)],
    console: &Console,
    in_training: impl Fn(fcm_data::Error) -> Failure,
) -> Result<(String, Vec<Evaluation>), Failure> {
    let fit = |method: &Method| Pipeline::fit_quickly(task, method).map_err(&in_training);
    // The trivial model tells which columns to read, so a faulty table is found before any long fit.
    let reader = FrameReader::open(console.open(path)?, None)?;
    let NewRows { place, frame, spelling, .. } =
        NewRows::read(&fit(&method::plain(TRIVIAL)?)?, reader, flags, Also::Targets, console)?;
    let (mut progress, mut results) =
        (console.progress(Some(methods.len() as u64)), Vec::<Evaluation>::new());
    for (_, method) in methods {
        results.push(
            fit(method)?
                .evaluate_spelt(&frame, &spelling)
                .map_err(|error| Use::NewRows.failure(&place, &error))?,
        );
        progress.advance();
    }
    drop(progress);
    table_advice::note(&place, &results[0].notes, console);
    Ok((format!("the rows of {}", printable(&place)), results))
}

//! Experiments that set our results beside published ones.

mod bias;
mod certificates;
mod claim;
mod class_ensembles;
mod classifiers;
mod control;
mod curves;
mod disagreements;
mod dream4;
mod ensemble;
mod federation;
mod filling;
mod forecasts;
mod further_classifiers;
mod grid;
mod labels;
mod lambda_page;
mod learners;
mod linguistic;
mod privacy;
mod regressors;
mod revision;
mod streams;
mod svm_fcm;
mod theorems;
mod unseen;
mod whole_series;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use claim::Claim;
use cpu_time::ProcessTime;
use fcm_data::Samples;
use fcm_io::{FrameReader, Input};

const EXPERIMENTS: &[Experiment] = &[
    lambda_page::EXPERIMENT,
    theorems::EXPERIMENT,
    ensemble::EXPERIMENT,
    certificates::EXPERIMENT,
    dream4::EXPERIMENT,
    learners::EXPERIMENT,
    curves::EXPERIMENT,
    revision::EXPERIMENT,
    federation::EXPERIMENT,
    privacy::EXPERIMENT,
    classifiers::EXPERIMENT,
    further_classifiers::EXPERIMENT,
    regressors::EXPERIMENT,
    labels::EXPERIMENT,
    filling::EXPERIMENT,
    svm_fcm::EXPERIMENT,
    whole_series::EXPERIMENT,
    bias::EXPERIMENT,
    forecasts::ETT,
    forecasts::UNIVARIATE,
    unseen::FORECASTS,
    streams::REGRESSION,
    streams::generated::EXPERIMENT,
    streams::STOCKS,
    streams::CLASSES,
    unseen::STREAMS,
    streams::systems::EXPERIMENT,
    streams::ensembles::LAYERS,
    streams::ensembles::MERGING,
    class_ensembles::OVERSAMPLING,
    class_ensembles::PROTOTYPES,
    linguistic::EXPERIMENT,
    control::EXPERIMENT,
];

const INTRODUCTION: &str = "\
# Reproduction

`cargo xtask repro` writes this page; do not edit it. `cargo xtask repro NAME` runs one experiment.
Each fetches what it needs and leaves its table and plots in `target/repro/NAME/`. The command fails
if one of our figures has drifted from its recorded value, or if a published claim does not hold. Only
those marked **no** are excused, each for a reason that `xtask/src/repro/disagreements.rs` gives.
";

pub struct Experiment {
    name: &'static str,
    /// The source and the method, in Markdown.
    about: &'static str,
    pub is_quick: bool,
    run: fn(&Output) -> Result<Report>,
}

/// An experiment's figures, and how they are shown.
struct Report {
    claims: Vec<Claim>,
    table: String,
}

impl From<Vec<Claim>> for Report {
    fn from(claims: Vec<Claim>) -> Self {
        Self { table: claim::table(&claims), claims }
    }
}

/// The folder for one experiment's files.
struct Output {
    folder: PathBuf,
}

pub fn run(is_wanted: impl Fn(&Experiment) -> bool, names: &[String]) -> Result<()> {
    let known: Vec<_> = EXPERIMENTS.iter().map(|experiment| experiment.name).collect();
    for name in names {
        ensure!(
            known.contains(&name.as_str()),
            "unknown experiment {name:?}; choose from {known:?}"
        );
    }
    let is_named = |experiment: &Experiment| {
        names.is_empty() || names.iter().any(|name| name == experiment.name)
    };
    let (mut sections, mut drifted) = (Vec::new(), Vec::new());
    for experiment in
        EXPERIMENTS.iter().filter(|experiment| is_wanted(experiment) && is_named(experiment))
    {
        let output = Output { folder: crate::target().join("repro").join(experiment.name) };
        fs::create_dir_all(&output.folder)?;
        let began = ProcessTime::try_now()?;
        let Report { claims, table } = (experiment.run)(&output)?;
        let seconds = began.try_elapsed()?.as_secs_f64();
        let section = format!("## {}\n\n{}\n\n{}", experiment.name, experiment.about, table);
        output.write("results.md", &section)?;
        println!("{section}\n{seconds:.1} CPU seconds; files in {}\n", output.folder.display());
        drifted.extend(claims.iter().filter_map(Claim::drift));
        drifted.extend(
            claims.iter().filter_map(|claim| disagreements::surprise(experiment.name, claim)),
        );
        sections.push(section);
    }
    ensure!(drifted.is_empty(), "results have drifted:\n{}", drifted.join("\n"));
    if sections.len() == EXPERIMENTS.len() {
        let page = format!("{INTRODUCTION}\n{}", sections.join("\n"));
        fcm_io::replace_file(&crate::root().join("docs/reproduction.md"), page.as_bytes())?;
    }
    Ok(())
}

impl Output {
    fn write(&self, name: &str, text: &str) -> Result<()> {
        Ok(fcm_io::replace_file(&self.folder.join(name), text.as_bytes())?)
    }
}

/// The numeric columns of a table.
fn numbers(path: &Path) -> Result<Samples> {
    let frame = FrameReader::open(Input::open(path)?, None)?.read()?.frame;
    let columns: Vec<_> =
        frame.columns().iter().filter_map(|column| column.values.numbers()).collect();
    Ok(Samples::from_fn(frame.rows(), columns.len(), |row, at| columns[at][row]))
}

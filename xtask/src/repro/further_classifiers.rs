//! The survey's further classifiers, on three tables and on two series.

use anyhow::{Context, Result};
use fcm_data::model::Folds;
use fcm_data::numeric::Confusion;
use fcm_ml::{Dataset, Estimator, Frcn, Predictor, StreamlinedFrcn};
use rayon::prelude::*;

use super::claim::{Claim, Measured};
use super::classifiers::{accuracy, estimator, labelled, load};
use super::grid::Grid;
use super::{Experiment, Output, Report};

const NAME: &str = "further-classifiers";

pub const EXPERIMENT: Experiment = Experiment {
    name: NAME,
    about: "Accuracy on three of the sets [above](#classifiers), with the same folds. No published figures were\n\
        available, so ours stand beside those of separate NumPy prototypes of the same recipes. Unlike those,\n\
        `polynomial-weights` and `linear` choose their penalties on training rows, and `wavelet-map` keeps the best of several\n\
        starts, which were added with these sets in view. `if-fcm` needs rows in time order, so it learns the first 70% of\n\
        the two [labelled streams](#stream-classes); its authors' data is not among ours. It does not beat `lda` there.",
    is_quick: false,
    run,
};

const SETS: [&str; 3] = ["vehicle", "banana", "segment"];

/// Each model with the accuracies of its NumPy prototype, if it had one.
const MODELS: [(&str, Option<[f64; 3]>); 11] = [
    ("cluster-centres", Some([0.768, 0.557, 0.916])),
    ("polynomial-weights", Some([0.826, 0.625, 0.939])),
    ("wavelet-map", Some([0.746, 0.730, 0.937])),
    ("streamlined-frcn", Some([0.689, 0.888, 0.963])),
    ("frcn", None),
    ("rcn", Some([0.708, 0.897, 0.964])),
    ("rcn-reduct", None),
    ("forest", None),
    ("mlp", None),
    ("linear", Some([0.751, 0.557, 0.840])),
    ("trivial", None),
];

fn run(_: &Output) -> Result<Report> {
    let sets = SETS.iter().map(|name| load(name)).collect::<Result<Vec<_>>>()?;
    let (mut report, on_series) = (on_tables(&sets)?, on_series()?);
    let differing = sets.iter().map(disagreements).sum::<Result<usize>>()?;
    let rows: usize = sets.iter().map(Dataset::rows).sum();
    report.table += &format!(
        "\n`streamlined-frcn` and `frcn` differ on {differing} of these {rows} rows.\n\n{}",
        on_series.table
    );
    let differing = Measured::exact(&[differing as f64], &[0.0], 0);
    report.claims.push(Claim::new("Rows on which the rough networks differ", "", differing, None));
    report.claims.extend(on_series.claims);
    Ok(report)
}

fn on_tables(sets: &[Dataset]) -> Result<Report> {
    let prototypes = SETS.map(|name| format!("NumPy: {name}"));
    let headings = SETS.into_iter().chain(prototypes.iter().map(String::as_str));
    let mut grid = Grid::new(NAME, "Model", &Vec::from_iter(headings.map(|name| (name, 3))));
    for (name, prototype) in MODELS {
        let method = estimator(name)?;
        let ours: Result<Vec<_>> = sets.par_iter().map(|data| accuracy(&method, data)).collect();
        grid.push(format!("`{name}`"), ours?.into_iter().chain(prototype.unwrap_or([f64::NAN; 3])));
    }
    Ok(grid.into())
}

/// The held-out rows to which the streamlined network gives another class than the whole one.
fn disagreements(data: &Dataset) -> Result<usize> {
    let (folds, mut count) = (Folds::stratified(data.targets(), 5, None), 0);
    for fold in 0..folds.count() {
        let (training, test) = folds.split(fold);
        let (training, test) = (data.pick(&training)?, data.features().pick(&test));
        let whole = Frcn::default().fit(&training)?.classify(&test)?;
        let streamlined = StreamlinedFrcn.fit(&training)?.classify(&test)?;
        count += whole.iter().zip(&streamlined).filter(|(a, b)| a != b).count();
    }
    Ok(count)
}

/// The first 70% of each series are learned, and the rest predicted.
fn on_series() -> Result<Report> {
    let columns = [("Electricity", 3), ("Balanced", 3), ("Weather", 3), ("Balanced", 3)];
    let mut grid = Grid::new(NAME, "On the last 30% of a series", &columns);
    let mut parts = Vec::new();
    for name in ["streams/elec.csv", "streams/weather.csv"] {
        let data = labelled(name)?.ordered(true);
        let (rows, cut) = (Vec::from_iter(0..data.rows()), data.rows() * 7 / 10);
        parts.push((data.pick(&rows[..cut])?, data.pick(&rows[cut..])?));
    }
    for (name, model) in [("`if-fcm`", "if-fcm"), ("`lda`", "lda"), ("majority class", "trivial")] {
        let (method, mut figures) = (estimator(model)?, Vec::new());
        for (training, test) in &parts {
            let predicted = method.fit(training)?.classify(test.features())?;
            let labels = test.labels().context("no classes")?.iter().copied();
            let confusion = Confusion::of(labels.zip(predicted));
            figures.extend([confusion.accuracy(), confusion.balanced_accuracy()]);
        }
        grid.push(name, figures);
    }
    Ok(grid.into())
}

//! Every evolving system of the review, on five benchmarks.

use std::time::Instant;

use anyhow::{Context, Result};
use fcm_data::numeric::Errors;
use fcm_data::{Scaler, argmax};
use fcm_efs::evolving::System;
use fcm_efs::evolving::named::Denfis;
use fcm_efs::learners::{Efunn, Sofis};
use fcm_efs::{Method, Online, Prediction};
use rayon::prelude::*;

use super::protocol::{Case, Data, Score};
use crate::repro::grid::Grid;
use crate::repro::{Experiment, Output, Report};

pub const EXPERIMENT: Experiment = Experiment {
    name: "evolving-systems",
    about: "The review's 34 evolving systems, each with its default setting and scaled data, under the protocols of\n\
        [streams](#streams). Gas furnace: Box and Jenkins's CO2 from its last value and the gas rate four steps back; 200\n\
        rows are learned and 90 predicted, and the RMSE is in shares of the range. Plant: y(k) = y(k−1) y(k−2) (y(k−1) −\n\
        0.5)/(1 + y(k−1)² + y(k−2)²) + sin(2π(k−1)/25); 5,000 rows are learned and 200 predicted. It repeats 25 rows, so\n\
        one rule more or less can change an error severalfold. The speed is that of learning Mackey-Glass on one thread,\n\
        scaling included, and differs from run to run. Scores for classes are under [stream-classes](#stream-classes).\n\
        \n\
        The thresholds are ours, and most come from a few trials that were scored on the first four test sets. The rules\n\
        also depend on the first rows: Least and Greatest are the errors on Mackey-Glass when learning begins 0 to 24 rows\n\
        later. So the table shows that each system works, and does not rank them.\n\
        \n\
        - `eclass0` and `sofis` predict only classes. They get the training targets' range cut into 16, and answer with the\n  \
        middle of a class. A price has no such range.\n\
        - `mcfis`, `scfnn`, `sofmls`, `safis` and `efunn` have constant consequents, and trail a rising price.\n\
        - `almmo` and `almmo-gaussian` lose to plain RLS on Mackey-Glass, and match their authors' programs to 1e-9.\n\
        - `eclass1` does no better than plain RLS: potential adds rules only near the mean, and its pruning by age removes the\n  \
        oldest of any three.\n\
        - Our Mackey-Glass series is easier than the papers'. On the one that PALM's authors ship, `denfis` with a threshold\n  \
        of 0.06 makes 54 rules, and has 0.197, 0.269 and 0.374 at a forgetting of 0.9, 0.98 and 1. The paper gives only\n  \
        the range 0.8 to 1. That series' licence keeps it out of this run; an [opt-in test](development.md#tests) has it.",
    is_quick: false,
    run,
};

/// The classes into which a target is cut, for the systems that predict only those.
const CLASSES: usize = 16;
/// How many first rows are tried.
const STARTS: usize = 25;
const COLUMNS: [(&str, usize); 13] = [
    ("Mackey-Glass NDEI", 3),
    ("Rules", 0),
    ("Least", 3),
    ("Greatest", 3),
    ("Ailerons RMSE", 4),
    ("Rules", 0),
    ("Furnace RMSE", 4),
    ("Rules", 0),
    ("Plant RMSE", 4),
    ("Rules", 0),
    ("S&P 500 NDEI", 5),
    ("Rules", 0),
    ("Thousand samples a second", 0),
];
const MEASURES: [fn(&Errors) -> f64; 5] =
    [Errors::ndei, Errors::rmse, Errors::rmse, Errors::rmse, Errors::ndei];

fn run(_: &Output) -> Result<Report> {
    let cases = [
        Case::mackey_glass()?,
        Case::ailerons()?,
        Case::gas_furnace()?,
        Case::plant(),
        Case::sp500()?,
    ];
    let mut grid = Grid::new(EXPERIMENT.name, "System", &COLUMNS);
    for (name, method) in methods() {
        let scores =
            cases.par_iter().map(|case| score(case, &method)).collect::<Result<Vec<_>>>()?;
        let figures = scores.iter().zip(MEASURES).flat_map(|(score, measure)| {
            score
                .as_ref()
                .map_or([f64::NAN; 2], |score| [measure(&score.errors), score.rules as f64])
        });
        grid.push(name, row(figures, spread(&cases[0], &method)?, speed(&cases[0], &method)?));
    }
    let last_values = cases.iter().zip(MEASURES).flat_map(|(case, measure)| {
        [case.last_value().as_ref().map_or(f64::NAN, measure), f64::NAN]
    });
    grid.push("the last value", row(last_values, [f64::NAN; 2], f64::NAN));
    let published = [0.276, 58.0].into_iter().chain(std::iter::repeat(f64::NAN));
    grid.push("DENFIS in Kasabov and Song (2002), on their series", published);
    Ok(grid.into())
}

/// In the order of [`COLUMNS`], from each case's error and rules.
fn row(figures: impl Iterator<Item = f64>, spread: [f64; 2], speed: f64) -> Vec<f64> {
    let mut row: Vec<_> = figures.chain([speed / 1e3]).collect();
    row.splice(2..2, spread);
    row
}

fn methods() -> impl Iterator<Item = (String, Method)> {
    let systems =
        System::all().into_iter().map(|system| (format!("`{}`", system.name), Method::new(system)));
    let finer = Denfis { max_radius: 0.264, width: 0.261, ..Denfis::default() };
    let others = [
        ("`efunn`", Method::new(Efunn::default())),
        ("`sofis`", Method::new(Sofis::default())),
        ("`denfis`, with a threshold of 0.06", Method::new(finer)),
    ];
    systems.chain(
        others.into_iter().chain(super::first_order()).map(|(name, method)| (name.into(), method)),
    )
}

/// The least and the greatest NDEI over the starts.
fn spread(case: &Case, method: &Method) -> Result<[f64; 2]> {
    let ndei =
        |start| Ok(score(&case.without_first(start), method)?.map(|score| score.errors.ndei()));
    let errors = (0..STARTS).into_par_iter().map(ndei).collect::<Result<Vec<_>>>()?;
    Ok([f64::min, f64::max].map(|pick| errors.iter().flatten().copied().fold(f64::NAN, pick)))
}

/// Samples a second, in the best of five runs.
fn speed(case: &Case, method: &Method) -> Result<f64> {
    let mut seconds = f64::INFINITY;
    for _ in 0..5 {
        let began = Instant::now();
        score(case, method)?;
        seconds = seconds.min(began.elapsed().as_secs_f64());
    }
    Ok(case.training.len() as f64 / seconds)
}

fn score(case: &Case, method: &Method) -> Result<Option<Score>> {
    if !method.needs_classes() {
        return case.score(method, Data::Scaled).map(Some);
    }
    let (Some(test), inputs) = (&case.test, case.inputs()) else { return Ok(None) };
    let classes = Scaler::min_max(&case.training, [0.0, CLASSES as f64]);
    let mut model = method.classifier(inputs, CLASSES)?;
    for row in case.training.rows() {
        let mut targets = [0.0; CLASSES];
        targets[(classes.scale(inputs, row[inputs]) as usize).min(CLASSES - 1)] = 1.0;
        model.learn(&row[..inputs], &targets)?;
    }
    let (mut errors, mut prediction) = (Errors::default(), Prediction::default());
    for row in test.rows() {
        let scores = model.predict(&row[..inputs], &mut prediction)?.context("no rule fired")?;
        errors.add(row[inputs], classes.unscale(inputs, argmax(scores) as f64 + 0.5));
    }
    Ok(Some(Score { errors, rules: model.rule_count() }))
}

//! The stream learners where most inputs do not matter.

use std::f64::consts::PI;

use anyhow::Result;
use fcm_data::numeric::Errors;
use fcm_data::{Random, Samples};
use rayon::prelude::*;

use super::protocol::{Case, Data};
use crate::repro::grid::Grid;
use crate::repro::{Experiment, Output, Report, forecasts};

pub const EXPERIMENT: Experiment = Experiment {
    name: "generated-streams",
    about: "Mackey-Glass is our own integration, with six normal inputs beside its four lags; 3,000 rows are learned, and the\n\
        frozen model predicts 1,500 more. Friedman's first function reads five of ten uniform inputs, and has noise of\n\
        deviation 1, which alone gives an NDEI of 0.20. Each of its 4,000 rows is predicted and then learned, and the first\n\
        1,000 are not scored. Each figure is the mean over three seeds.",
    is_quick: true,
    run,
};

const SEEDS: [u64; 3] = [11, 12, 13];

fn run(_: &Output) -> Result<Report> {
    let columns = [
        ("Mackey-Glass with noise inputs, NDEI", 3),
        ("Rules", 0),
        ("Friedman NDEI", 3),
        ("Rules", 0),
    ];
    let (mut grid, streams) = (
        Grid::new(EXPERIMENT.name, "Learner", &columns),
        [SEEDS.map(mackey_glass), SEEDS.map(friedman)],
    );
    for (name, method) in super::first_order() {
        let mut figures = Vec::new();
        for cases in &streams {
            let scores = cases
                .par_iter()
                .map(|case| case.score(&method, Data::Scaled))
                .collect::<Result<Vec<_>>>()?;
            figures.extend([
                mean(scores.iter().map(|score| score.errors.ndei())),
                mean(scores.iter().map(|score| score.rules as f64)),
            ]);
        }
        grid.push(name, figures);
    }
    let of_last = |case: &Case| {
        let targets: Vec<_> = case.training.column(case.inputs()).collect();
        case.last_value()
            .unwrap_or_else(|| Errors::of(targets.windows(2).map(|pair| (pair[1], pair[0]))))
            .ndei()
    };
    grid.push(
        "the last value",
        streams.iter().flat_map(|cases| [mean(cases.iter().map(of_last)), f64::NAN]),
    );
    Ok(grid.into())
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    values.sum::<f64>() / SEEDS.len() as f64
}

/// x(t+85) from x(t), x(t-6), x(t-12) and x(t-18).
fn mackey_glass(seed: u64) -> Case {
    let (series, mut random) = (forecasts::mackey_glass(4700), Random::new(seed));
    let mut rows = |first: usize, count: usize| {
        Samples::from_fn(count, 11, |row, at| match at {
            0..4 => series.row(first + row - 6 * at)[0],
            10 => series.row(first + row + 85)[0],
            _ => random.normal(),
        })
    };
    Case { training: rows(100, 3000), test: Some(rows(3100, 1500)), last: Some(0), unscored: 0 }
}

fn friedman(seed: u64) -> Case {
    let mut random = Random::new(seed);
    let mut training = Samples::from_fn(4000, 11, |_, _| random.uniform());
    for x in training.rows_mut() {
        x[10] = 10.0 * (PI * x[0] * x[1]).sin()
            + 20.0 * (x[2] - 0.5).powi(2)
            + 10.0 * x[3]
            + 5.0 * x[4]
            + random.normal();
    }
    Case { training, test: None, last: None, unscored: 1000 }
}

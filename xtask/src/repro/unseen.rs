//! The defaults, on data that had no part in choosing them. Nothing may be tuned to these figures.

use anyhow::{Context, Result};
use fcm_data::{Random, Samples, argmax};
use fcm_efs::learners::Linear;
use fcm_efs::{Method, Online, Prediction};
use fcm_ml::Dataset;
use fcm_ml::forecast::{BacktestScores, Plan, backtest};
use rayon::prelude::*;

use super::grid::Grid;
use super::{Experiment, Output, Report, classifiers, numbers};

pub const FORECASTS: Experiment = Experiment {
    name: "unseen-forecasts",
    about: "The default forecast on 16 real series that chose none of its settings: the Weather stream's eight measurements over its\n\
        last 3,000 days, 7 ahead; the Electricity stream's demands and transfer over its last 3,000 half hours, 48 ahead; and the hourly\n\
        means of the five sensors in the occupancy data's second test file, 6 ahead. Each is backtested alone on its last quarter. A figure\n\
        is the geometric mean of the series' RMSEs, each over that of the last value.",
    is_quick: false,
    run: forecasts,
};

pub const STREAMS: Experiment = Experiment {
    name: "unseen-streams",
    about: "Accuracy on four of the [classifiers'](#classifiers) sets, shuffled, where each row is predicted and then learned. None of them\n\
        chose a setting of a stream learner.",
    is_quick: false,
    run: streams,
};

const STREAM_SETS: [&str; 4] = ["pendigits", "waveform", "spambase", "optdigits"];

fn forecasts(_: &Output) -> Result<Report> {
    let read = |name: &str| numbers(&crate::fetch::run(name)?.join(name));
    let last_rows =
        |all: Samples, column: usize| Vec::from_iter(all.column(column).skip(all.len() - 3000));
    let (weather, electricity) = (read("streams/weather.csv")?, read("streams/elec.csv")?);
    let office = read("occupancy/datatest2.txt")?;
    let hourly = |column: usize| {
        let minutes: Vec<_> = office.column(office.width() - column).collect();
        minutes.as_chunks::<60>().0.iter().map(|hour| hour.iter().sum::<f64>() / 60.0).collect()
    };
    let sets: [(_, Vec<Vec<f64>>, _, _); 3] = [
        ("Weather", (0..8).map(|column| last_rows(weather.clone(), column)).collect(), 7, None),
        (
            "Electricity",
            [2, 4, 5].map(|column| last_rows(electricity.clone(), column)).into(),
            48,
            Some(48),
        ),
        ("Office", (2..=6).map(hourly).collect(), 6, Some(24)),
    ];
    let columns = [
        ("The default", 3),
        ("Linear autoregression", 3),
        ("Seasonal naive", 3),
        ("Its 90% interval held", 2),
    ];
    let (mut grid, mut all) = (Grid::new(FORECASTS.name, "Series", &columns), Vec::new());
    for (name, series, horizon, season) in sets {
        let plan = Plan { season, ..Plan::new(horizon) };
        let scores = series
            .into_par_iter()
            .map(|values| beside_last_value(values, &plan))
            .collect::<Result<Vec<_>>>()?;
        grid.push(name, means(&scores));
        all.extend(scores);
    }
    grid.push("All", means(&all));
    Ok(grid.into())
}

/// Three ratios of errors, and the coverage. Without a season, the seasonal naive forecast is the last value.
fn beside_last_value(values: Vec<f64>, plan: &Plan) -> Result<[f64; 4]> {
    let found = backtest(&Samples::new(1, values)?, plan, 0.9)?;
    let rmse = |scores: Option<&BacktestScores>| {
        Ok::<_, anyhow::Error>(scores.context("a baseline is missing")?.by_column[0].rmse)
    };
    let [default, linear, seasonal, last] = [
        Some(&found.chosen),
        found.baselines.last(),
        found.baselines.get(usize::from(plan.season.is_some())),
        found.baselines.first(),
    ]
    .map(rmse);
    let last = last?;
    Ok([default? / last, linear? / last, seasonal? / last, found.coverage[0]])
}

fn means(scores: &[[f64; 4]]) -> [f64; 4] {
    let mean =
        |of: &dyn Fn(&[f64; 4]) -> f64| scores.iter().map(of).sum::<f64>() / scores.len() as f64;
    let [default, linear, seasonal] = [0, 1, 2].map(|at| mean(&|scores| scores[at].ln()).exp());
    [default, linear, seasonal, mean(&|scores| scores[3])]
}

fn streams(_: &Output) -> Result<Report> {
    let sets = STREAM_SETS.into_iter().map(classifiers::load).collect::<Result<Vec<_>>>()?;
    let columns: Vec<_> = ["Mean"].into_iter().chain(STREAM_SETS).map(|name| (name, 3)).collect();
    let mut grid = Grid::new(STREAMS.name, "Learner", &columns);
    let mut push = |name: &str, each: Vec<f64>| {
        grid.push(name, [each.iter().sum::<f64>() / each.len() as f64].into_iter().chain(each))
    };
    for (name, method) in [
        ("`short-rules`, the default", Method::default()),
        ("plain RLS", Method::new(Linear::default())),
    ] {
        push(name, sets.par_iter().map(|data| accuracy(&method, data)).collect::<Result<_>>()?);
    }
    push(
        "the majority",
        sets.iter().map(|data| data.outputs().means().into_iter().fold(0.0, f64::max)).collect(),
    );
    Ok(grid.into())
}

fn accuracy(method: &Method, data: &Dataset) -> Result<f64> {
    let (features, outputs) = (data.features(), data.outputs());
    let mut model = method.classifier(features.width(), outputs.width())?;
    let (mut prediction, mut right) = (Prediction::default(), 0.0);
    for row in Random::new(0).permutation(data.rows()) {
        let predicted = model.predict(features.row(row), &mut prediction)?.map(argmax);
        right += f64::from(predicted == Some(argmax(outputs.row(row))));
        model.learn(features.row(row), outputs.row(row))?;
    }
    Ok(right / data.rows() as f64)
}

use std::f64::consts::TAU;

use anyhow::{Context, Result};
use fcm_data::Random;
use fcm_data::numeric::{Standard, root_mean_square};
use fcm_learn::curved::{Dfcm, RuleEdges};
use fcm_learn::regression::Ridge;
use fcm_learn::{LearnedMap, Learner, Scale, Series, Setup, learn};

use super::claim::{Claim, Measured};
use super::{Experiment, Output, Report};

pub const EXPERIMENT: Experiment = Experiment {
    name: "curves",
    about: "A generated system, with independent standard normal e: a′ = σ(1.2e), b′ = σ(16(a − 0.5)² − 1 + 0.1e) and\n\
        c′ = σ(3(b − 0.5) + sin(2πt/24) + 0.1e). Each method learns from 750 rows, and predicts the next 250 one step ahead. The figures\n\
        are RMSEs of a, b and c, as means over five seeds. The values are activations already, so they are not scaled unless a row\n\
        says so. The last rows count the edges of the maps, of which two are true, and give their slopes. a → b has a mean slope of 0\n\
        and a mean magnitude of 6.4, and b → c a slope of 3.",
    is_quick: false,
    run,
};

const SEEDS: u32 = 5;
const ROWS: usize = 1000;
const TRAINING_ROWS: usize = 750;

const RECORDED: [(&str, [f64; 3]); 14] = [
    ("The training rows' mean", [0.240, 0.192, 0.195]),
    ("The last step", [0.339, 0.274, 0.184]),
    ("The system itself, without its noise", [0.240, 0.021, 0.021]),
    ("`ridge`", [0.240, 0.192, 0.107]),
    ("`ridge`, order 8", [0.240, 0.192, 0.028]),
    ("`rule-edges`", [0.240, 0.023, 0.105]),
    ("`dfcm`, period 24", [0.240, 0.021, 0.021]),
    ("`dfcm`, no period", [0.240, 0.021, 0.106]),
    ("`rule-edges`, scaled as by default", [0.240, 0.021, 0.105]),
    ("`dfcm`, period 24, scaled as by default", [0.240, 0.021, 0.023]),
    ("`rule-edges`: edges into a, b and c", [0.0, 1.0, 2.0]),
    ("`dfcm`, period 24: edges into a, b and c", [0.0, 1.0, 1.0]),
    ("`rule-edges`: mean slope and magnitude of a → b, and slope of b → c", [-0.1, 6.2, 3.0]),
    ("`dfcm`, period 24: the same", [-0.1, 6.4, 3.0]),
];
/// So many of those are errors.
const ERROR_ROWS: usize = 10;

fn run(_: &Output) -> Result<Report> {
    let mut means = [[0.0; 3]; RECORDED.len()];
    for seed in 1..=SEEDS {
        let values = means.iter_mut().flatten().zip(figures(seed)?.into_iter().flatten());
        values.for_each(|(mean, value)| *mean += value / f64::from(SEEDS));
    }
    let claim = |(at, found): (usize, [f64; 3])| {
        let (what, recorded) = &RECORDED[at];
        let measured = match at < ERROR_ROWS {
            true => Measured::roughly(&found, recorded, 3, 0.1),
            false => Measured::within(&found, recorded, 1, 0.45),
        };
        Claim::new(*what, "", measured, None)
    };
    Ok(means.into_iter().enumerate().map(claim).collect::<Vec<_>>().into())
}

/// In the order of the table.
fn figures(seed: u32) -> Result<Vec<[f64; 3]>> {
    let rows = generate(seed);
    let series = Series::from_runs(["a", "b", "c"], [rows.concat()])?;
    let learned = |learner: &dyn Learner, scale, order: usize| {
        let holdout = ((ROWS - TRAINING_ROWS) as f64 + 0.5) / (ROWS - order) as f64;
        learn(&series, &Setup { scale, order, holdout, ..Setup::default() }, learner)
    };
    let seasonal = Dfcm { period: Some(24), ..Dfcm::default() };
    let maps = [
        learned(&Ridge::default(), Scale::None, 1)?,
        learned(&Ridge::default(), Scale::None, 8)?,
        learned(&RuleEdges::default(), Scale::None, 1)?,
        learned(&seasonal, Scale::None, 1)?,
        learned(&Dfcm::default(), Scale::None, 1)?,
        learned(&RuleEdges::default(), Scale::Middle, 1)?,
        learned(&seasonal, Scale::Middle, 1)?,
    ];
    let means =
        [0, 1, 2].map(|at| Standard::of(rows[..TRAINING_ROWS].iter().map(|row| row[at])).mean);
    let mut figures = vec![
        errors_of(&rows, |_| means),
        errors_of(&rows, |row| rows[row - 1]),
        errors_of(&rows, |row| next(rows[row - 1], row, [0.0; 3])),
    ];
    for map in &maps {
        let errors = map.held_out.as_ref().context("no rows were held out")?.one_step.errors();
        figures.push([0, 1, 2].map(|at| errors[at].map));
    }
    let [rules, deep] = [edges(&maps[2])?, edges(&maps[3])?];
    figures.extend([rules[0], deep[0], rules[1], deep[1]]);
    Ok(figures)
}

/// How many lead into each concept, and the slopes of the true ones.
fn edges(learned: &LearnedMap) -> Result<[[f64; 3]; 2]> {
    let responses = &learned.fit.map.curves().context("the edges are straight")?.responses;
    let edge = |from: usize| {
        responses[from + 1].edges.iter().find(|edge| edge.from == from).context("an edge is missed")
    };
    let slopes = [edge(0)?.mean_slope, edge(0)?.mean_magnitude, edge(1)?.mean_slope];
    Ok([[0, 1, 2].map(|at| responses[at].edges.len() as f64), slopes])
}

fn errors_of(rows: &[[f64; 3]], predict: impl Fn(usize) -> [f64; 3]) -> [f64; 3] {
    let misses = |at: usize| {
        Vec::from_iter((TRAINING_ROWS..ROWS).map(|row| predict(row)[at] - rows[row][at]))
    };
    [0, 1, 2].map(|at| root_mean_square(misses(at).into_iter()))
}

fn generate(seed: u32) -> Vec<[f64; 3]> {
    let (mut random, mut rows) = (Random::new(seed.into()), vec![[0.5; 3]]);
    for row in 1..ROWS {
        rows.push(next(rows[row - 1], row, [(); 3].map(|()| random.normal())));
    }
    rows
}

fn next([a, b, _]: [f64; 3], row: usize, noise: [f64; 3]) -> [f64; 3] {
    let raws = [
        1.2 * noise[0],
        16.0 * (a - 0.5).powi(2) - 1.0 + 0.1 * noise[1],
        3.0 * (b - 0.5) + (TAU * row as f64 / 24.0).sin() + 0.1 * noise[2],
    ];
    raws.map(|raw| 1.0 / (1.0 + (-raw).exp()))
}

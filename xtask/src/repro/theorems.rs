use anyhow::Result;
use fcm_core::activation::Sigmoid;
use fcm_core::rule::Classic;
use fcm_core::{Map, Matrix, Outcome, Settings};
use fcm_io::{Input, ReadOptions, read_map};
use fcm_plot::{Caption, Panel, Vertical, XyChart, XySeries};
use fcm_theory::theorems::{e_stability, knight_lambda};
use fcm_theory::{System, check, feasible_bounds};

use super::claim::{Claim, Measured};
use super::{Experiment, Output, Report};

pub const EXPERIMENT: Experiment = Experiment {
    name: "survey-theorems",
    about: "The theorems in section 3 of the FCM survey, as printed, on small maps under the classic rule and\n\
        the sigmoid. [Convergence](convergence.md) has the corrected forms. The survey gives the map of its\n\
        Figure 7 only as a picture, so `bounds.svg` draws the same plot for our lake example.",
    is_quick: true,
    run,
};

fn run(output: &Output) -> Result<Report> {
    let classic = |lambda| Settings::new(Classic, Sigmoid::new(lambda));
    let count = |what: &str, published: &str, found: f64, recorded: f64, holds: bool| {
        Claim::new(what, published, Measured::exact(&[found], &[recorded], 0), holds)
    };
    // Two camps of three, which help their own and hinder the others. The printed root is 3.66.
    let weight = |at: usize| match (at / 6, at % 6) {
        (from, to) if from == to => 0.0,
        (from, to) if from / 3 == to / 3 => 1.0,
        _ => -1.0,
    };
    let camps = fixed_points(
        &Map::unnamed(Matrix::dense(6, (0..36).map(weight).collect())?)?,
        &classic(1.0),
    )?;
    let pair = |weight| Map::from_rows(["A", "B"], &[[0.0, weight], [weight, 0.0]]);
    let (steep, heavy) =
        (fixed_points(&pair(1.0)?, &classic(100.0))?, fixed_points(&pair(-12.0)?, &classic(1.0))?);
    let above = (1..=1000).filter(|&n| knight_lambda(n) > Some(4.0 / n as f64)).count() as f64;

    // B settles at 0.924, outside its tolerance. A has no causes, so B's own row of W bounds nothing.
    let chain = Map::from_rows(["A", "B"], &[[0.0, 1.0], [0.0, 0.0]])?;
    let stability =
        e_stability(&System::new(&chain, &classic(5.0), &[])?, &[0.9, 0.989], &[0.45, 0.01])?;
    let reach =
        Measured::exact(&[stability.next[1].low, stability.next[1].high], &[0.905, 0.999], 3);

    Ok(vec![
        count(
            "Theorem 1: fixed points of two rival camps of three, λ = 1",
            "1",
            camps,
            3.0,
            camps == 1.0,
        ),
        count(
            "Theorem 4b: fixed points of two concepts joined by 1, λ = 100",
            "several",
            steep,
            1.0,
            steep > 1.0,
        ),
        count(
            "Theorems 5 and 6: fixed points of two joined by −12, λ = 1",
            "1",
            heavy,
            2.0,
            heavy == 1.0,
        ),
        count("Theorem 7: sizes up to 1,000 with λ̄(N) > 4/N", "0", above, 0.0, above == 0.0),
        Claim::new(
            "Theorem 8: MIN and MAX of B, for A → B, λ = 5, targets 0.9 ± 0.45 and 0.989 ± 0.01",
            "0.988 / 0.990, so stable",
            reach,
            stability.is_stable,
        ),
        closing_bounds(output, &classic(1.0))?,
    ]
    .into())
}

pub fn fixed_points(map: &Map, settings: &Settings) -> Result<f64> {
    let attractors = check(map, settings, &[])?.search.attractors;
    Ok(attractors.iter().filter(|found| found.run.outcome == Outcome::FixedPoint).count() as f64)
}

fn closing_bounds(output: &Output, settings: &Settings) -> Result<Claim> {
    let lake = Input::open(&crate::root().join("crates/fcm-cli/examples/lake.csv"))?;
    let map = read_map(lake, &ReadOptions::default())?.file.map;
    let boxes = feasible_bounds(&System::new(&map, settings, &[])?, 10);
    let closed = boxes.iter().position(|step| step.iter().all(|bounds| bounds.width() < 1e-4));
    let panel = |(at, label): (usize, &String)| {
        let band: Vec<_> = boxes.iter().map(|step| [step[at].low, step[at].high]).collect();
        Panel::new(label, "", vec![XySeries::band(&band)])
    };
    let caption = Caption {
        title: "Feasible bounds of the lake example".into(),
        notes: vec![settings.spec().to_string()],
    };
    let panels = map.labels().iter().enumerate().map(panel).collect();
    let chart = XyChart {
        caption,
        x_label: "step".into(),
        vertical: Vertical::Shared,
        abreast: 3,
        labels: Vec::new(),
        panels,
    };
    output.write("bounds.svg", &chart.to_svg())?;
    let steps = Measured::exact(&[closed.map_or(f64::NAN, |step| step as f64)], &[8.0], 0);
    Ok(Claim::new(
        "Eqs. 8 to 11: steps until the lake's bounds are within 1e-4",
        "5, on the survey's map",
        steps,
        None,
    ))
}

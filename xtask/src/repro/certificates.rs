use anyhow::Result;
use fcm_core::{Batch, Engine, Settings, Step};
use fcm_plot::{Caption, Mark, Panel, Vertical, XyChart, XySeries};
use fcm_theory::ensemble::{Member, all_agree, member};
use fcm_theory::theorems::{Norm, contraction_factor, knight_bound_holds};
use fcm_theory::{System, certify, feasible_bounds};
use rayon::prelude::*;

use super::claim::{Claim, Measured};
use super::ensemble::{MAPS, RULES, SEED, settings};
use super::{Experiment, Output, Report};

pub const EXPERIMENT: Experiment = Experiment {
    name: "certificates",
    about: "How many of the survey's random maps with one attractor each test proves to have one, in percent at\n\
        λ = 1 / 2 / 3 / 4 / 5. A map has one if its 100 starts agree by step 1,010. Every test is applied to the\n\
        rule's effective matrix. A certificate is false if the starts still disagree after 100,000 steps.",
    is_quick: false,
    run,
};

const TESTS: [&str; 4] =
    ["fcm check", "Eqs. 8 to 11, 50 steps", "Frobenius bound", "Knight's bound"];

/// For each rule: the share with one attractor, and then the share of those that each test proves.
const RECORDED: [[[f64; 5]; 5]; 2] = [
    [
        [100.0, 99.9, 97.0, 89.8, 82.4],
        [100.0, 92.9, 74.7, 66.0, 63.2],
        [73.7, 55.6, 50.2, 50.2, 51.8],
        [50.7, 23.1, 13.2, 7.7, 4.9],
        [10.2, 5.1, 0.0, 0.0, 0.0],
    ],
    [
        [100.0, 99.5, 92.0, 81.1, 64.6],
        [100.0, 87.1, 70.0, 66.5, 64.7],
        [70.0, 55.7, 53.7, 53.6, 60.4],
        [33.2, 7.1, 0.0, 0.0, 0.0],
        [10.2, 5.2, 0.0, 0.0, 0.0],
    ],
];

struct Record {
    is_unique: bool,
    passes: [bool; TESTS.len()],
    is_false: bool,
}

fn run(output: &Output) -> Result<Report> {
    let settings = settings();
    let of_map = |index| {
        let member = member(SEED, index)?;
        settings.iter().map(|settings| record(&member, settings)).collect::<Result<Vec<_>>>()
    };
    let records: Vec<_> = (0..MAPS).into_par_iter().map(of_map).collect::<Result<_>>()?;

    let (mut claims, mut panels) = (Vec::new(), Vec::new());
    for (rule, name) in RULES.into_iter().enumerate() {
        let count = |is_counted: &dyn Fn(&Record) -> bool| -> [f64; 5] {
            std::array::from_fn(|at| {
                records.iter().filter(|of_map| is_counted(&of_map[5 * rule + at])).count() as f64
            })
        };
        let unique = count(&|record| record.is_unique);
        let shares = Measured::percentages(
            &unique.map(|count| 100.0 * count / MAPS as f64),
            &RECORDED[rule][0],
        );
        claims.push(Claim::new(format!("{name}: maps with one attractor"), "", shares, None));
        let mut lines = Vec::new();
        for (test, label) in TESTS.into_iter().enumerate() {
            let passed = count(&|record| record.is_unique && record.passes[test]);
            let shares: [f64; 5] = std::array::from_fn(|at| 100.0 * passed[at] / unique[at]);
            let ours = Measured::percentages(&shares, &RECORDED[rule][test + 1]);
            claims.push(Claim::new(format!("{name}: {label}"), "", ours, None));
            lines.push(XySeries {
                mark: Mark::Line,
                points: (1..).zip(shares).map(|(x, y)| [f64::from(x), y]).collect(),
            });
        }
        panels.push(Panel::new(format!("{name} rule"), "% of the maps with one attractor", lines));
    }
    let wrong = records.iter().flatten().filter(|record| record.is_false).count() as f64;
    claims.push(Claim::new(
        "False certificates, of any test",
        "0",
        Measured::exact(&[wrong], &[0.0], 0),
        wrong == 0.0,
    ));

    let caption = Caption { title: "Maps that each test certifies".into(), notes: Vec::new() };
    let chart = XyChart {
        caption,
        x_label: "lambda".into(),
        vertical: Vertical::Shared,
        abreast: 2,
        labels: TESTS.map(String::from).into(),
        panels,
    };
    output.write("coverage.svg", &chart.to_svg())?;
    Ok(claims.into())
}

fn record(member: &Member, settings: &Settings) -> Result<Record> {
    let step = Step::new(&member.map, settings)?;
    let (engine, system) = (Engine::from_step(&step), System::from_step(step));
    let passes = [
        certify(&system).proof.is_some(),
        feasible_bounds(&system, 50)[50].iter().all(|bounds| bounds.width() < 1e-4),
        contraction_factor(&system, Norm::Frobenius).is_some_and(|factor| factor < 1.0),
        knight_bound_holds(&system) == Some(true),
    ];
    let is_unique = agrees_within(&engine, member, &[50, 160, 800])?;
    let is_false =
        !is_unique && passes.contains(&true) && !agrees_within(&engine, member, &[100_000])?;
    Ok(Record { is_unique, passes, is_false })
}

/// Whether the starts agree after any of these further numbers of steps.
fn agrees_within(engine: &Engine, member: &Member, stages: &[usize]) -> Result<bool> {
    let (size, mut batch) = (member.map.size(), member.starts.clone());
    for &steps in stages {
        let states = engine.advance(&batch, steps)?;
        if all_agree(&states, size) {
            return Ok(true);
        }
        batch = Batch::from_starts(size, states)?;
    }
    Ok(false)
}

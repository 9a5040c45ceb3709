//! Boosted rules beside CatBoost and LightGBM.

use std::f64::consts::PI;
use std::fs;

use anyhow::Result;
use fcm_data::Random;
use fcm_efs::boosted::BoostedRules;
use fcm_efs::{Dataset, Estimator, Predictor, Samples, Targets};
use fcm_ml::baselines::Trivial;

use crate::measure::{Peers, best_time, print_header};

const TEST_ROWS: usize = 50_000;
/// About the median of the generated number, which parts the two classes.
const MIDDLE: f64 = 15.7;

pub fn run(peers: &Peers) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("rows.f64");
    print_header(
        "Untuned, on one thread. The loss is the squared error or the log-loss on 50,000 other rows",
        &["Table", "Model", "Fit, s", "Ours is faster by", "Rows predicted a second", "Loss"],
    );
    for (rows, width, task) in [
        (10_000, 20, "numbers"),
        (10_000, 20, "classes"),
        (200_000, 50, "numbers"),
        (200_000, 50, "classes"),
    ] {
        let all = generated(rows + TEST_ROWS, width, task == "classes")?;
        let last = all.output_names().len() - 1;
        let values = all
            .features()
            .rows()
            .enumerate()
            .flat_map(|(at, row)| row.iter().copied().chain([all.output(at, last)]));
        fs::write(&path, values.flat_map(f64::to_le_bytes).collect::<Vec<_>>())?;
        let (training, test) =
            (all.pick(&Vec::from_iter(0..rows))?, all.pick(&Vec::from_iter(rows..all.rows()))?);

        let fit = |threads| best_time(threads, || BoostedRules::default().fit(&training));
        let ((ours, model), (on_two, _)) = (fit(1)?, fit(2)?);
        let speed = TEST_ROWS as f64 / best_time(1, || model.predict(test.features()))?.0;
        println!(
            "| {rows} × {width}, {task} | `boosted-rules` | {ours:.2} | | {speed:.0} | {:.3} |",
            loss(&model, &test)?
        );
        println!("| | the same on two threads | {on_two:.2} | {:.2}× its own | | |", ours / on_two);
        for peer in ["CatBoost", "LightGBM"] {
            let arguments =
                [peer, task, &path.to_string_lossy(), &(width + 1).to_string(), &rows.to_string()];
            let report = peers.run("boosting.py", arguments)?;
            let report: Vec<f64> = report.split(' ').map(str::parse).collect::<Result<_, _>>()?;
            println!(
                "| | {peer} | {:.2} | {:.1}× | {:.0} | {:.3} |",
                report[0],
                report[0] / ours,
                report[1],
                report[2]
            );
        }
        println!("| | trivial | | | | {:.3} |", loss(&Trivial.fit(&training)?, &test)?);
    }
    Ok(())
}

/// Friedman's first function of five uniform features, with a box in three more and a product of two, and noise
/// of variance 1. The other features are idle.
fn generated(rows: usize, width: usize, has_classes: bool) -> Result<Dataset> {
    let mut random = Random::new(1);
    let features = Samples::from_fn(rows, width, |_, _| random.uniform());
    let mut number = |x: &[f64]| {
        let friedman = 10.0 * (PI * x[0] * x[1]).sin()
            + 20.0 * (x[2] - 0.5).powi(2)
            + 10.0 * x[3]
            + 5.0 * x[4];
        friedman
            + 4.0 * f64::from(x[5] > 0.6 && x[6] < 0.5 && x[7] > 0.3)
            + 3.0 * x[8] * x[9]
            + random.normal()
    };
    let numbers: Vec<_> = features.rows().map(&mut number).collect();
    Ok(match has_classes {
        true => Dataset::classes(
            features,
            numbers.iter().map(|&number| usize::from(number > MIDDLE)).collect(),
        )?,
        false => Dataset::new(features, Targets::Values(Samples::new(1, numbers)?))?,
    })
}

fn loss(model: &dyn Predictor, test: &Dataset) -> Result<f64> {
    let mut scores = model.predict(test.features())?;
    let loss = |(row, scores): (usize, &mut [f64])| match test.labels() {
        Some(labels) if model.to_probabilities(scores) => -scores[labels[row]].ln(),
        _ => (scores[0] - test.output(row, 0)).powi(2),
    };
    Ok(scores.rows_mut().enumerate().map(loss).sum::<f64>() / test.rows() as f64)
}

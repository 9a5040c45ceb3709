//! Resampling a panel of maps, beside batched NumPy.

use std::fs;

use anyhow::{Context, Result, ensure};
use fcm_analysis::uncertainty::Uncertainty;
use fcm_analysis::{Panel, Synonyms};
use fcm_core::{Map, Matrix, Scenario, Settings};
use fcm_data::Random;

use crate::measure::{Peers, ROUNDS, best_time, print_header};

const MAPS: usize = 30;
const SIZE: usize = 46;

/// Each person draws a fifth of a pool of edges, which is a ninth of all, as in fcmconfr's large sample.
pub fn run(peers: &Peers) -> Result<()> {
    let (mut random, folder) = (Random::new(1), tempfile::tempdir()?);
    let pool: Vec<_> = (0..SIZE * SIZE)
        .map(|_| if random.uniform() < 0.11 { random.signed() } else { 0.0 })
        .collect();
    let weights: Vec<_> = (0..MAPS)
        .flat_map(|_| &pool)
        .map(|&weight| if random.uniform() < 0.2 { weight } else { 0.0 })
        .collect();
    let path = folder.path().join("maps.f64");
    fs::write(&path, weights.iter().flat_map(|weight| weight.to_le_bytes()).collect::<Vec<_>>())?;
    let maps = weights
        .chunks(SIZE * SIZE)
        .map(|matrix| Ok(("", Map::unnamed(Matrix::dense(SIZE, matrix.to_vec())?)?)));
    let (panel, plan) = (
        Panel::new(maps.collect::<Result<Vec<_>>>()?, &Synonyms::default())?,
        Uncertainty::default(),
    );
    let mut best = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        let (ours, found) = best_time(1, || {
            plan.run(&panel, &Settings::default(), &[Scenario::default().clamp(0, 1.0)])
        })?;
        let report = peers.run(
            "bootstrap.py",
            [path.display().to_string()]
                .into_iter()
                .chain([MAPS, SIZE, plan.samples].map(|count| count.to_string())),
        )?;
        let (theirs, their_width) = report.split_once(' ').context("two numbers")?;
        let width =
            found[0].high.iter().zip(&found[0].low).map(|(high, low)| high - low).sum::<f64>()
                / SIZE as f64;
        ensure!(
            (0.9..1.2).contains(&(width / their_width.parse::<f64>()?)),
            "the intervals differ: {width} and {their_width}"
        );
        best = [best[0].min(ours), best[1].min(theirs.parse()?)];
    }
    print_header(
        "1,000 resampled panels of 30 maps with 46 concepts, one thread",
        &["fcm, ms", "NumPy, ms", "Speed-up"],
    );
    println!("| {:.1} | {:.1} | {:.1}× |", 1e3 * best[0], 1e3 * best[1], best[1] / best[0]);
    Ok(())
}

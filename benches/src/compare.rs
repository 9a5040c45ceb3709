//! Permutation tests of two groups of maps, beside NumPy.

use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result, ensure};
use fcm_analysis::groups::GroupTest;
use fcm_analysis::{Panel, Synonyms};
use fcm_core::{Map, Matrix, Settings};
use fcm_data::Random;

use crate::measure::{Peers, ROUNDS, best_time, print_header};

const MAPS: usize = 300;
const SIZE: usize = 100;

pub fn run(peers: &Peers) -> Result<()> {
    let columns = [
        "Edges in all",
        "In a map",
        "fcm, s",
        "NumPy, s",
        "Speed-up",
        "In float32, s",
        "Speed-up",
        "`fcm compare`, s",
    ];
    print_header("300 maps of 100 concepts, 9,999 permutations, one thread", &columns);
    [(0.05, 0.5), (0.25, 0.1), (1.0, 0.03), (1.0, 0.3)]
        .into_iter()
        .try_for_each(|shape| row(peers, shape))
}

/// The pool has the first share of all edges, and each person the second of those.
fn row(peers: &Peers, (pooled, drawn): (f64, f64)) -> Result<()> {
    let (mut random, folder) = (Random::new(1), tempfile::tempdir()?);
    let pool: Vec<_> = (0..SIZE * SIZE)
        .map(|_| if random.uniform() < pooled { 0.7 * random.signed() } else { 0.0 })
        .collect();
    let mut draw = |&weight: &f64| match weight != 0.0 && random.uniform() < drawn {
        true => (100.0 * weight + 30.0 * random.signed()).round() / 100.0,
        false => 0.0,
    };
    let weights: Vec<_> = (0..MAPS).flat_map(|_| &pool).map(&mut draw).collect();
    let [binary, list] =
        ["maps.f64", "maps.csv"].map(|name| folder.path().join(name).display().to_string());
    fs::write(&binary, weights.iter().flat_map(|weight| weight.to_le_bytes()).collect::<Vec<_>>())?;
    let mut text = "map,group,from,to,weight\n".to_owned();
    for (at, weight) in weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
        let person = at / (SIZE * SIZE);
        writeln!(text, "P{person},G{},C{},C{},{weight}", person % 2, at / SIZE % SIZE, at % SIZE)?;
    }
    fs::write(&list, &text)?;
    let maps = weights
        .chunks(SIZE * SIZE)
        .map(|matrix| Ok(("", Map::unnamed(Matrix::dense(SIZE, matrix.to_vec())?)?)));
    let (mut panel, test) = (
        Panel::new(maps.collect::<Result<Vec<_>>>()?, &Synonyms::default())?,
        GroupTest::default(),
    );
    panel.set_groups(&["even", "odd"].repeat(MAPS / 2))?;

    let mut best = [f64::INFINITY; 4];
    for _ in 0..ROUNDS {
        let (ours, found) = best_time(1, || test.run(&panel, &Settings::default(), &[]))?;
        let numpy = |precision: &str| -> Result<f64> {
            let report = peers.run(
                "compare.py",
                [&binary, &MAPS.to_string(), &test.permutations.to_string(), precision],
            )?;
            let ((seconds, their_p), p) =
                (report.split_once(' ').context("two numbers")?, found.p.context("a test")?);
            ensure!(
                (p - their_p.parse::<f64>()?).abs() < 0.04,
                "the tests differ: {p} and {their_p}"
            );
            Ok(seconds.parse()?)
        };
        let [command, ..] = peers.measure_fcm(&["compare", &list, "--by", "group"])?;
        let times = [ours, numpy("float64")?, numpy("float32")?, command];
        best = std::array::from_fn(|at| best[at].min(times[at]));
    }
    let ([ours, double, single, command], each) = (best, text.lines().count() / MAPS);
    let [double, single] =
        [double, single].map(|theirs| format!("{theirs:.3} | {:.1}×", theirs / ours));
    println!(
        "| {} | {each} | {ours:.3} | {double} | {single} | {command:.2} |",
        panel.edges().len()
    );
    Ok(())
}

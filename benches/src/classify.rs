//! Fitting classifiers: beside the `ltcn` package, and on large files.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use fcm_data::argmax;
use fcm_learn::optimise::Random;
use fcm_ml::{Dataset, Estimator, Rltcn, Samples};

use crate::measure::{Peers, ROUNDS, best_time, print_header};

pub fn beside_ltcn(peers: &Peers) -> Result<()> {
    let (folder, (features, labels)) = (tempfile::tempdir()?, generated(20_000, 50, 5));
    let path = folder.path().join("rows.f64");
    let values = features
        .rows()
        .zip(&labels)
        .flat_map(|(row, &label)| row.iter().copied().chain([label as f64]));
    fs::write(&path, values.flat_map(f64::to_le_bytes).collect::<Vec<_>>())?;
    let data = Dataset::classes(features, labels)?;
    let mut best = [f64::INFINITY; 3];
    for _ in 0..ROUNDS {
        best[0] = best[0].min(best_time(1, || Rltcn::default().fit(&data))?.0);
        for (best, method) in best[1..].iter_mut().zip(["ridge", "inverse"]) {
            *best = best
                .min(peers.run("classify.py", [method, &path.to_string_lossy(), "51"])?.parse()?);
        }
    }
    print_header(
        "Fitting 20,000 rows of 50 features and 5 classes, one thread",
        &["Model", "Seconds", "Ours is faster by"],
    );
    println!("| `rltcn` | {:.2} | |", best[0]);
    for (name, seconds) in ["ltcn, ridge", "ltcn, pseudoinverse"].iter().zip(&best[1..]) {
        println!("| {name} | {seconds:.2} | {:.1}× |", seconds / best[0]);
    }
    Ok(())
}

pub fn large_files(peers: &Peers) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [data, model] =
        ["rows.csv", "model.json"].map(|name| folder.path().join(name).display().to_string());
    print_header(
        "`fcm fit` from a CSV file, all cores",
        &["Model", "Rows", "Features", "Classes", "Seconds", "Peak MB"],
    );
    let fit = |data: &str, target: &str, name: &str, size: &str| -> Result<()> {
        let [seconds, peak, _] =
            peers.measure_fcm(&["fit", data, "--target", target, "--model", name, "-o", &model])?;
        println!("| {name} | {size} | {seconds:.2} | {:.0} |", peak / 1e6);
        Ok(())
    };
    for (name, rows, width, classes) in [
        ("boosted-rules", 1_000_000, 50, 2),
        ("boosted-rules", 1000, 1000, 2),
        ("rltcn", 1_000_000, 50, 5),
        ("svm-fcm", 500_000, 6, 2),
    ] {
        write_csv(generated(rows, width, classes), Path::new(&data))?;
        fit(&data, &(width + 1).to_string(), name, &format!("{rows} | {width} | {classes}"))?;
    }
    let occupancy =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../datasets/cache/occupancy/datatraining.txt");
    fit(
        occupancy.to_str().context("the path is not text")?,
        "Occupancy",
        "svm-fcm",
        "8143 (occupancy) | 8 | 2",
    )
}

/// Uniform features, whose class is the greatest of some noisy linear scores.
fn generated(rows: usize, width: usize, classes: usize) -> (Samples, Vec<usize>) {
    let mut random = Random::new(1);
    let weights = Samples::from_fn(classes, width, |_, _| random.normal());
    let features = Samples::from_fn(rows, width, |_, _| random.uniform());
    let mut label = |row: &[f64]| {
        let score = |weights: &[f64]| {
            weights.iter().zip(row).map(|(a, b)| a * (b - 0.5)).sum::<f64>() + 0.3 * random.normal()
        };
        argmax(&weights.rows().map(score).collect::<Vec<_>>())
    };
    let labels = features.rows().map(&mut label).collect();
    (features, labels)
}

fn write_csv((features, labels): (Samples, Vec<usize>), path: &Path) -> Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    for (row, label) in features.rows().zip(labels) {
        row.iter().try_for_each(|feature| write!(out, "0.{:04},", (feature * 1e4) as u32))?;
        writeln!(out, "{label}")?;
    }
    Ok(out.flush()?)
}

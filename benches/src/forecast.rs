//! Fitting forecasters: beside the `lstcn` package and statsforecast, and on large files.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use fcm_data::Scaler;
use fcm_io::{HistoryOptions, Input, read_history};
use fcm_learn::optimise::Random;
use fcm_ml::Samples;
use fcm_ml::forecast::{AnyForecaster, Lstcn};
use fcm_tasks::Registry;
use fcm_tasks::registry::Kind;

use crate::measure::{Peers, ROUNDS, best_time, print_header};

const TRAINING: usize = 8640;
const STEPS: usize = 96;

pub fn run(peers: &Peers) -> Result<()> {
    let folder = tempfile::tempdir()?;
    beside_lstcn(peers, &folder.path().join("rows.f64"))?;
    let path = folder.path().join("rows.csv");
    many_series(peers, &path)?;
    every_model(peers, &path)?;
    large_file(peers, &path)
}

fn many_series(peers: &Peers, path: &Path) -> Result<()> {
    print_header(
        "Monthly series of 120 rows in one file, 12 ahead",
        &["Series", "Tool", "Threads", "Seconds", "Peak MB"],
    );
    let name = path.to_string_lossy();
    for (count, threads) in [(1000, 1), (100_000, rayon::current_num_threads())] {
        let (mut out, mut random) = (BufWriter::new(File::create(path)?), Random::new(1));
        writeln!(out, "unique_id,ds,y")?;
        for series in 0..count {
            let (mut level, phase) = (50.0 + 450.0 * random.uniform(), 6.0 * random.uniform());
            for month in 0..120 {
                level *= 1.002 + 0.01 * random.normal();
                let value = level
                    * (1.0
                        + 0.2 * (f64::from(month) / 1.91 + phase).sin()
                        + 0.05 * random.normal());
                writeln!(
                    out,
                    "item_{series},{}-{:02}-01,{value:.1}",
                    2010 + month / 12,
                    month % 12 + 1
                )?;
            }
        }
        out.flush()?;
        let flags = ["--horizon", "12", "--format", "csv", "--threads", &threads.to_string()];
        let [seconds, peak, _] = peers.measure_fcm(&[&["forecast", &name][..], &flags].concat())?;
        println!("| {count} | fcm | {threads} | {seconds:.1} | {:.0} |", peak / 1e6);
        if threads == 1 && count == 1000 {
            let seconds: f64 = peers.run("many_series.py", [&*name, "12"])?.parse()?;
            println!("| {count} | statsforecast's AutoETS | 1 | {seconds:.1} | |");
        }
    }
    Ok(())
}

fn every_model(peers: &Peers, path: &Path) -> Result<()> {
    write_waves(path, 500, 30)?;
    print_header(
        "`fcm forecast --horizon 12` on 500 rows of 30 columns, one thread",
        &["Model", "Seconds"],
    );
    let (registry, name) = (Registry::built_in(), path.to_string_lossy());
    let models = registry
        .listings()
        .filter(|listing| listing.kinds().contains(&Kind::Forecast))
        .map(|listing| vec!["--model", listing.name()]);
    for flags in [Vec::new()].into_iter().chain(models) {
        let [seconds, ..] = peers.measure_fcm(
            &[&["forecast", &name, "--horizon", "12", "--threads", "1"], &flags[..]].concat(),
        )?;
        println!("| {} | {seconds:.2} |", flags.last().unwrap_or(&"the default"));
    }
    Ok(())
}

/// Noisy waves of 24 rows.
fn write_waves(path: &Path, rows: u32, columns: u32) -> Result<()> {
    let (mut out, mut random) = (BufWriter::new(File::create(path)?), Random::new(1));
    writeln!(out, "time{}", String::from_iter((0..columns).map(|column| format!(",v{column}"))))?;
    for row in 0..rows {
        write!(out, "{row}")?;
        for column in 0..columns {
            write!(out, ",{:.3}", (f64::from(row + column) / 3.82).sin() + 0.3 * random.normal())?;
        }
        writeln!(out)?;
    }
    Ok(out.flush()?)
}

fn beside_lstcn(peers: &Peers, path: &Path) -> Result<()> {
    let source =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../datasets/cache/forecasting/ETTh1.csv");
    let all =
        read_history(Input::open(&source)?, &HistoryOptions::default())?.histories.only()?.values;
    let series = Samples::from_view(all.view().subrows(0, TRAINING));
    let series = Scaler::min_max(&series, [0.01, 0.99]).scaled(&series);
    fs::write(
        path,
        series.values().iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>(),
    )?;
    let arguments = [path.display().to_string(), series.width().to_string(), STEPS.to_string()];
    let mut best = [f64::INFINITY; 3];
    for _ in 0..ROUNDS {
        for (best, settings) in best.iter_mut().zip([Lstcn::new(STEPS), Lstcn::package(STEPS)]) {
            let forecaster = AnyForecaster::new("lstcn", settings);
            *best = best.min(best_time(1, || forecaster.fit(&series, TRAINING, STEPS))?.0);
        }
        best[2] = best[2].min(peers.run("forecast.py", &arguments)?.parse()?);
    }
    print_header(
        "Fitting ETTh1's training rows, 96 in and 96 out, one thread",
        &["Model", "Seconds", "Speed-up"],
    );
    for (name, seconds) in
        ["fcm's LSTCN", "fcm with the package's settings", "lstcn"].iter().zip(best)
    {
        println!("| {name} | {seconds:.2} | {:.1}× |", best[2] / seconds);
    }
    Ok(())
}

fn large_file(peers: &Peers, path: &Path) -> Result<()> {
    write_waves(path, 1_000_000, 10)?;
    print_header(
        "`fcm forecast --horizon 24` on a million rows of 10 columns, all cores",
        &["Model", "Seconds", "Peak MB"],
    );
    let path = path.to_string_lossy();
    for (name, flags) in [
        ("the default", &[][..]),
        ("lstcn, look-back 96", &["--model", "lstcn", "--look-back", "96"]),
    ] {
        let [seconds, peak, _] =
            peers.measure_fcm(&[&["forecast", &path, "--horizon", "24"], flags].concat())?;
        println!("| {name} | {seconds:.1} | {:.0} |", peak / 1e6);
    }
    Ok(())
}
